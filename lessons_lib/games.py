"""Zero-sum games: one player picks a row, the other a column, and what one wins the other loses."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lessons_lib._base import checks, ties
from lessons_lib._base.accuracy import first_within
from lessons_lib._base.decimals import decimals, precision
from lessons_lib.language import Term
from lessons_lib.model.labels import Labels, given_labels, own_labels
from lessons_lib.model.values import in_order, numbers, probabilities, starting_values, state_values

__all__ = [
    "Game",
    "GameSolution",
    "MatrixSolution",
    "attack_and_defence",
    "matrix_game",
    "shapley_sweeps",
    "solve_game",
]

MAX_SIDE = 2000
MAX_IN_DECIMALS = 40_000  # payoffs in a game that floats cannot solve


class MatrixSolution(NamedTuple):
    """The `value` of a one-round game, and how often to play each `row` and each `column`."""

    value: float
    row: np.ndarray
    column: np.ndarray


def matrix_game(payoffs: Any) -> MatrixSolution:
    """Solve the game in which the column player pays the row player ``payoffs[row][column]``.

    Where several mixes are optimal, one of them is returned. Each is checked against every reply.

    >>> value, row, column = matrix_game([[0, 3], [1, 0]])
    >>> round(value, 2), row.round(2).tolist(), column.round(2).tolist()
    (0.75, [0.25, 0.75], [0.75, 0.25])
    """
    rows = in_order(payoffs, "payoffs")
    if isinstance(rows, list) and rows and hasattr(rows[0], "keys"):  # match columns by name
        rows = numbers(rows, "payoffs", row=Labels(range(len(rows))), column=own_labels(rows[0]))
    table = checks.finite_copy(rows, "payoffs")
    if table.ndim != 2 or table.size == 0:
        raise ValueError("payoffs must be a table of what the row player wins, one number a cell.")
    i, j = table.min(axis=1).argmax(), table.max(axis=0).argmin()
    sure, most = table[i].min(), table[:, j].max()
    if sure == most:  # neither player needs to mix
        row, column = map(np.zeros, table.shape)
        row[i] = column[j] = 1
        return MatrixSolution(float(table[i, j]), row, column)
    checks.whole(min(table.shape), "The shorter side of a game that needs mixing", 2, MAX_SIDE)
    digits = 40 + 2 * int(np.ptp(np.log10(abs(table[table != 0]))))
    with np.errstate(all="ignore"), precision(digits):
        mild = table.clip(sure - 1e3 * (most - sure), most + 1e3 * (most - sure))  # no huge penalty
        if table.size > 400 and _holds(table, found := _simplex(mild, 1e-11)):
            return found
        if table.size <= MAX_IN_DECIMALS:
            found = _simplex(decimals(table), Decimal(10) ** (15 - digits))
            if _holds(table, found):
                return found
    raise checks.ModelError(
        f"Rounding spoils the solution of this game: its {table.size:,} payoffs run from "
        f"{table.min():g} to {table.max():g}. Use milder penalties, or leave barred moves out."
    )


def _simplex(table: np.ndarray, noise: Any) -> MatrixSolution:
    """Shift the payoffs A so that the game's value is positive, and maximise Σy with Ay ≤ 1.

    Then y is the column mix but for a factor, and the prices of the limits are the row mix.
    """
    m, n = table.shape
    sure, most = table.min(axis=1).max(), table.max(axis=0).min()
    T = np.full((m + 1, n + 1), noise / noise)  # ones, in floats or in decimals
    T[:m, :n] += (table - sure) / (most - sure)
    T[m] *= [-1] * n + [0]
    basic, others = np.arange(m), np.arange(m, m + n)  # rows are 0 to m − 1, and columns follow
    for _ in range(50 * (m + n)):
        j = T[m, :n].argmin()
        limits = np.flatnonzero(T[:m, j] > noise)
        if not (T[m, j] < -noise and len(limits)):
            break
        i = limits[((T[limits, n] + noise) / T[limits, j]).argmin()]  # on a tie, the firmest pivot
        factors, pivot = T[:, j].copy(), T[i, j]
        T[:, j], T[i, j], factors[i] = 0, 1, 0
        T[i] /= pivot
        T -= np.outer(factors, T[i])
        basic[i], others[j] = others[j], basic[i]
    x, y = np.zeros((2, m + n), dtype=T.dtype)
    x[others], y[basic] = T[m, :n], T[:m, n]
    row, column = (np.where(mix > noise, mix, 0 * noise) for mix in (x[:m], y[m:]))
    row, column = row / row.sum(), column / column.sum()
    return MatrixSolution(float(row @ table @ column), row.astype(float), column.astype(float))


def _holds(table: np.ndarray, found: MatrixSolution) -> bool:
    """Whether each mix makes sure of the value against every reply, but for rounding."""
    value, row, column = found
    shortfalls = np.append(value - row @ table, table @ column - value)
    sizes = np.append(row @ abs(table), abs(table) @ column) + row @ abs(table) @ column
    return bool((shortfalls <= ties.margin(sizes)).all())


class Game:
    """A stochastic game: an MDP in which two opponents act at the same moment.

    In state s, if they choose row i and column j, the row player expects ``rewards[s, i, j]``
    from the other, and play moves to s' with probability ``P[s, i, j, s']``. `gamma` is a
    discount or, equally, the chance that the game goes on for another round.
    """

    def __init__(
        self,
        states: Iterable[Hashable],
        row_actions: Iterable[Hashable],
        column_actions: Iterable[Hashable],
        P: ArrayLike,
        rewards: ArrayLike,
        gamma: float,
    ) -> None:
        self.states = given_labels(states, None, "state")
        self.row_actions = given_labels(row_actions, None, "row action")
        self.column_actions = given_labels(column_actions, None, "column action")
        axes = {"state": self.states, "row": self.row_actions, "column": self.column_actions}
        self.P = probabilities(P, "P", **axes, next_state=self.states)
        self.rewards = numbers(rewards, "rewards", **axes)
        self.gamma = checks.fraction(gamma, "gamma")

    def lookahead(self, values: np.ndarray) -> np.ndarray:
        """One matrix game for each state: this round's reward, plus the value of what follows."""
        return self.rewards + self.gamma * (self.P @ state_values(self, values))

    def __repr__(self) -> str:
        return f"Game({len(self.states)} states, gamma={self.gamma:g})"


@dataclass(frozen=True, eq=False)
class GameSolution:
    """The game's `values`, within `error_bound`, and each player's mix of actions in each state.

    Neither mix lets the opponent do better than `values` by more than `error_bound`.
    """

    game: Game
    values: np.ndarray = field(repr=False)
    row_policy: np.ndarray = field(repr=False)
    column_policy: np.ndarray = field(repr=False)
    error_bound: float
    iterations: int

    def value(self, state: Hashable) -> float:
        """What a state is worth to the row player, by label."""
        return float(self.values[self.game.states.locate(state, "state")])


def shapley_sweeps(game: Game, start: Any = None) -> Iterator[np.ndarray]:
    """Value iteration, with the value of a matrix game in place of the maximum over actions."""
    values = starting_values(game, start)
    while True:
        yield values
        values = np.array([matrix_game(table).value for table in game.lookahead(values)])


def solve_game(game: Game, tol: float | None = None) -> GameSolution:
    """Run Shapley's iteration until the values are within `tol`, whose default is as for `solve`.

    The bound comes from what each player's mix guarantees against every reply, so it does
    not rest on the accuracy of the matrix games.
    """
    checks.require_kind(game, Game, "a Game", "For one table of payoffs, use matrix_game.")
    if game.gamma == 1:
        raise ValueError("solve_game needs gamma < 1. For a deadline, use shapley_sweeps.")
    return first_within(tol, _bounded_sweeps(game))


def _bounded_sweeps(game: Game) -> Iterator[tuple[GameSolution, float]]:
    values, ahead = np.zeros(len(game.states)), 1 / (1 - game.gamma)
    rounding = (max(game.P.shape) + 4) * 2.0**-52  # as a share of the terms of a sum
    for sweep in count(1):
        tables = game.lookahead(values)
        new, rows, columns = map(np.array, zip(*map(matrix_game, tables), strict=True))
        noise = rounding * (abs(game.rewards) + game.P @ abs(values))
        low = (np.einsum("si,sij->sj", rows, tables - noise).min(axis=1) - values).min()
        high = (np.einsum("sij,sj->si", tables + noise, columns).max(axis=1) - values).max()
        middle = values + ahead * (low + high) / 2
        size = abs(middle).max()
        bound = float(ahead * ((high - low) / 2 + rounding * size))
        yield GameSolution(game, middle, rows, columns, bound, sweep), size
        values = new


def attack_and_defence(gamma: float = 0.9) -> Game:
    """A football drill. The attacker (rows) picks a route, and the defender guards one.

    In midfield nothing is scored. An unguarded run reaches the box: always through the centre,
    half the time down the wing. A guarded run stays in midfield, and in the centre it also
    gives away 1 point. In the box an unguarded shot scores 3 from the centre or 1 from the
    wing, and a guarded one nothing. Play then returns to midfield.
    """
    midfield, box, either = [1, 0], [0, 1], [0.5, 0.5]
    return Game(
        states=[Term("midfield"), Term("box")],
        row_actions=[Term("centre"), Term("wing")],
        column_actions=[Term("guard centre"), Term("guard wing")],
        P=np.array([[[midfield, box], [either, midfield]], [[midfield] * 2] * 2]),
        rewards=[[[-1, 0], [0, 0]], [[0, 3], [1, 0]]],
        gamma=gamma,
    )
