"""Turn a map into a model, with array operations only."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lessons_lib._base import checks
from lessons_lib._base.memory import require_room_for_model
from lessons_lib.language import Term, _
from lessons_lib.model import MDP, Labels, ModelError
from lessons_lib.model.assemble import even_matrix
from lessons_lib.model.labels import CellLabels
from lessons_lib.model.layout import FLOOR, START, STEPS, WALL, make_layout, state_numbers
from lessons_lib.model.outcomes import TablePayoffs
from lessons_lib.model.pairs import Pairs
from lessons_lib.worlds.typed_maps import drawn_as, read_map, visible

ACTIONS = Labels([Term("up"), Term("right"), Term("down"), Term("left")])


def grid(
    text: Any,
    gamma: float = 0.9,
    slip: float = 0.1,
    step_reward: float = 0.0,
    exits: Mapping[str, float] | None = None,
    *,
    floor: str = FLOOR,
    wall: str = WALL,
) -> MDP:
    """A grid world from a map: ``.`` is floor, ``#`` a wall and ``S`` the start.

    The keys of `exits` are terminal cells; by default ``G`` pays 10 and ``P`` pays -8. Every move
    pays `step_reward`, plus the exit's reward when it enters one. A move goes sideways with
    probability `slip` to each side, and a blocked move stays put. States are labelled
    ``(row, column)``. `text` may also be a list of rows or the ``Path`` of a file.
    `floor` and `wall` give other symbols for those cells, as in ``floor="F "``.

    >>> world = grid('''
    ...     S . G
    ...     . # P
    ... ''', slip=0.2)
    >>> world.states
    ((0, 0), (0, 1), (0, 2), (1, 0), (1, 2))
    """
    gamma, slip = checks.fraction(gamma, "gamma"), checks.real(slip, "slip", 0, 0.5)
    step_reward = checks.real(step_reward, "step_reward")
    prizes = _checked_exits({"G": 10, "P": -8} if exits is None else exits)
    rows = read_map(text, prizes, floor, wall)
    n_states = sum(len(row) - row.count(WALL) for row in rows)
    if n_states == 0:
        raise ModelError(_("The map has only walls."))
    require_room_for_grid(n_states, slip)
    layout = make_layout(rows, {drawn_as(x): prizes[x] for x in prizes}, slip, step_reward)

    numbers = state_numbers(layout)
    terminal, arrival = np.zeros(n_states, dtype=bool), np.full(n_states, step_reward)
    for cell, (symbol, prize) in layout.exits.items():
        terminal[numbers[cell]] = True
        name = _("The reward at {symbol!r}").format(symbol=symbol)
        arrival[numbers[cell]] = checks.real(step_reward + prize, name)
    P = _slippery_matrix(_destinations(numbers, terminal), slip)
    rewards = (P @ arrival).reshape(n_states, len(ACTIONS))
    rewards[terminal] = 0
    return MDP(
        states=CellLabels(layout.cells),
        actions=ACTIONS,
        pairs=Pairs.of_every_action(P, rewards),
        gamma=gamma,
        terminal=terminal,
        payoffs=TablePayoffs(arrival),
        start=layout.start,
        layout=layout,
    )


def require_room_for_grid(n_states: int, slip: float) -> None:
    """Refuse a grid that cannot fit in memory."""
    require_room_for_model(n_states, len(ACTIONS), n_states * len(ACTIONS) * (3 if slip else 1))


def _checked_exits(exits: Mapping[str, float]) -> dict[str, float]:
    if not isinstance(exits, Mapping):
        raise ModelError(f"exits maps symbols to rewards, as in {{'G': 10}}, not {exits!r}.")
    exits = {visible(symbol): reward for symbol, reward in exits.items()}
    for symbol in exits:
        if not isinstance(symbol, str) or len(symbol) != 1 or not symbol.strip():
            raise ModelError(f"An exit's symbol must be one visible character, not {symbol!r}.")
    if START in exits:
        raise ModelError(_("S cannot be an exit: it marks the start."))
    return {key: checks.real(exits[key], f"The reward of exit {key!r}") for key in exits}


def _destinations(numbers: np.ndarray, terminal: np.ndarray) -> np.ndarray:
    """Where a step in each direction leads from each state, as a (4, S) array."""
    height, width = numbers.shape
    free, fenced = numbers >= 0, np.pad(numbers, 1, constant_values=-1)
    beside = [fenced[1 + dr : 1 + dr + height, 1 + dc : 1 + dc + width][free] for dr, dc in STEPS]
    return np.where((np.array(beside) < 0) | terminal, numbers[free], beside)


def _slippery_matrix(destinations: np.ndarray, slip: float) -> Any:
    """The transition matrix of moves that go ahead, or slip to either side."""
    A, S = destinations.shape
    chances = {turn: p for turn, p in ((-1, slip), (0, 1 - 2 * slip), (1, slip)) if p > 0}
    columns = destinations.T[:, (np.arange(A)[:, None] + list(chances)) % A].reshape(A * S, -1)
    return even_matrix(columns, np.tile(list(chances.values()), (A * S, 1)), S)
