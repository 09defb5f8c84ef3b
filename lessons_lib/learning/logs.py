"""Logs of transitions: the data from which a model is estimated."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lessons_lib._base import checks
from lessons_lib.learning import _settings
from lessons_lib.learning.sampling import MAX_STEPS, discount, sample_episodes
from lessons_lib.learning.simulator import Simulator
from lessons_lib.model import MDP, Labels, Layout, ModelError, Transitions
from lessons_lib.model.mdp import require_model
from lessons_lib.model.readers.misspellings import refuse_twins
from lessons_lib.model.readers.numbering import END, PAY_ON_ENTRY, among, end_episodes
from lessons_lib.model.readers.rows import Row, number_rows, read_rows

_COLUMNS = ("state", "action", "reward", "next_state")
_MISSING = re.compile(r"\\N|(?i:nan|n/a|<na>|#n/a|#[a-z/0]+[!?])")
_VAGUE = re.compile(r"na|none|null|[-–—?]+", re.IGNORECASE)  # a real state, unless it is a dead end
_IF_REAL = " If that is a real label, rename it or give like=an_mdp."


@dataclass(frozen=True, eq=False)
class Frame:
    """What is known of a world without any data: everything but probabilities and rewards."""

    states: Labels
    actions: Labels
    terminal: np.ndarray
    available: np.ndarray
    gamma: float
    start: np.ndarray | None = None
    layout: Layout | None = None

    @classmethod
    def of(cls, mdp: MDP, gamma: float | None = None) -> Self:
        """The frame of an MDP."""
        require_model(mdp)
        known = mdp.states, mdp.actions, mdp.terminal, mdp.available
        return cls(*known, discount(mdp, gamma), mdp.start, mdp.layout)


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    """Observed transitions, as four parallel arrays. States and actions are indices."""

    frame: Frame
    states: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    next_states: np.ndarray

    def __len__(self) -> int:
        return len(self.states)

    @property
    def counts(self) -> np.ndarray:
        """How often each action was tried in each state."""
        counts = np.zeros(self.frame.available.shape, dtype=int)
        np.add.at(counts, (self.states, self.actions), 1)
        return counts

    @property
    def rows(self) -> list[tuple[Any, Any, float, Any]]:
        """One row of (state, action, reward, next state) for each transition, in labels."""
        states, actions = self.frame.states, self.frame.actions
        columns = self.states, self.actions, self.rewards, self.next_states
        return [
            (states[s], actions[a], reward, states[after])
            for s, a, reward, after in zip(*(column.tolist() for column in columns), strict=True)
        ]

    def __repr__(self) -> str:
        return f"Log({len(self)} transitions)"


def log_each_pair(mdp: MDP, n: int, *, seed: int = 0) -> Log:
    """Try every available action `n` times in every state that is not terminal."""
    simulator, n = Simulator(mdp), checks.whole(n, "n")
    pairs = np.flatnonzero(mdp.available & ~mdp.terminal[:, None])
    _settings.fits("The log", len(pairs), n, 4)
    pairs = pairs.repeat(n)
    next_states, rewards = simulator.moves(pairs, checks.generator(seed).random(len(pairs)))
    states, actions = np.divmod(pairs, mdp.n_actions)
    return Log(Frame.of(mdp), states, actions, rewards, next_states)


def log_policy(
    mdp: MDP,
    policy: Any = None,
    *,
    episodes: int,
    start: Hashable | None = None,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
) -> Log:
    """Record some episodes of a policy. The arguments are those of `sample_episodes`."""
    played = sample_episodes(
        mdp, policy, episodes=episodes, start=start, max_steps=max_steps, seed=seed
    )
    return _log(Frame.of(mdp), [step[:4] for episode in played for step in episode.steps])


def read_log(
    rows: Any, *, gamma: float | None = None, terminal: Any = (), like: MDP | None = None
) -> Log:
    """Make a log from labelled rows of (state, action, reward, next state).

    `rows` is any table that `MDP.from_transitions` reads, and may have a ``done`` column. Give
    either `gamma` and the `terminal` states, or an MDP that the world is `like`, which lends its
    labels, terminal states, available actions, discount and map, but not its probabilities or
    rewards.

    >>> read_log([("in", "flip", 1, "in"), ("in", "flip", 0, "out")], gamma=1, terminal="out")
    Log(2 transitions)
    """
    if like is None and gamma is None:
        raise ValueError("A log does not say how to discount. Give gamma, or like=an_mdp.")
    if like is not None and np.size(terminal):
        raise ValueError("Give terminal or like, not both: the MDP knows its terminal states.")
    table = read_rows(rows, _COLUMNS)
    if like is None:
        log = _own_log(table, checks.fraction(gamma, "gamma"), terminal)
    else:
        frame = Frame.of(like, gamma)
        log = _log(frame, [_step(row, frame) for row in table])
    over, offered = log.frame.terminal[log.states], log.frame.available[log.states, log.actions]
    idle = (log.next_states == log.states) & (log.rewards == 0)
    for i in np.flatnonzero(np.where(over, ~idle, ~offered))[:1]:
        number, state, action = table[i][:3]
        why = "terminal" if over[i] else "a state where it is not available"
        end = f". It pays a reward, {PAY_ON_ENTRY}" if over[i] and log.rewards[i] else "."
        raise ModelError(f"Row {number} takes {action!r} in {state!r}, which is {why}{end}")
    return log


def _log(frame: Frame, steps: list[Any]) -> Log:
    states, actions, rewards, next_states = np.array(steps, dtype=float).reshape(-1, 4).T
    return Log(frame, states.astype(int), actions.astype(int), rewards, next_states.astype(int))


def _step(row: Row, frame: Frame) -> tuple[int, int, float, int]:
    """A row in the indices of a known world."""
    states = frame.states
    try:
        s, a = states.locate(row.state, "state"), frame.actions.locate(row.action, "action")
        after = states.locate(row.next_state, "state")
    except ModelError as error:
        raise ModelError(f"Row {row.number}: {error}") from None
    if row.done and not frame.terminal[after] and END in states:
        after = states.index(END)
    if row.done and not frame.terminal[after]:
        raise ModelError(
            f"Row {row.number} ends an episode in {row.next_state!r}, which is not terminal. "
            "If time ran out, say so in a column named truncated."
        )
    return s, a, row.reward, after


def _own_log(rows: list[Row], gamma: float, terminal: Any) -> Log:
    """A log whose rows are all that is known of the world."""
    states, actions, seen, ends = number_rows(rows, terminal)
    numbers, advice = [row.number for row in rows], " or give like=an_mdp"
    refuse_twins(states, np.column_stack([seen.states, seen.next_states]), numbers, advice)
    refuse_twins(actions, seen.actions[:, None], numbers, advice)
    states, seen, ends = end_episodes(states, seen, np.array([row.done for row in rows]), ends)
    _refuse_gaps(states, actions, seen, ends, numbers)
    _settings.fits("The table of counts", len(states), len(actions))
    frame = Frame(states, actions, ends, np.ones((len(states), len(actions)), dtype=bool), gamma)
    return Log(frame, seen.states, seen.actions, seen.rewards, seen.next_states)


def _refuse_gaps(
    states: Labels, actions: Labels, seen: Transitions, ends: np.ndarray, numbers: list[int]
) -> None:
    """Refuse a cell such as N/A. NA and NULL are real only beside other names in capitals."""
    is_left, names = among(states, seen.states), list(map(str, states))
    has_codes = any(re.search("[A-Z]{2}", x) for x in {*names} - {"NA", "NULL"})
    for s in np.flatnonzero(~ends).tolist():
        is_gap = _MISSING.fullmatch(names[s]) or (names[s] in ("NA", "NULL") and not has_codes)
        if is_gap or (not is_left[s] and _VAGUE.fullmatch(names[s])):
            row = ((seen.states == s) | (seen.next_states == s)).argmax()
            column = "state" if seen.states[row] == s else "next_state"
            raise ModelError(f"Row {numbers[row]} has no {column}, only {names[s]!r}.{_IF_REAL}")
    for a, name in enumerate(map(str, actions)):
        if _MISSING.fullmatch(name) or re.fullmatch(r"(?i:na)|NULL|\?+", name):
            number = numbers[(seen.actions == a).argmax()]
            raise ModelError(f"Row {number} has no action, only {name!r}.{_IF_REAL}")
