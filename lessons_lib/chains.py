"""Markov chains: what is left of an MDP once a policy makes every choice."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from lessons_lib._base import checks, graph
from lessons_lib._base.elimination import eliminate
from lessons_lib._base.memory import require_memory
from lessons_lib.model.labels import Labels, given_labels, own_labels
from lessons_lib.model.mdp import MDP, require_model
from lessons_lib.model.values import distribution, is_default_index, numbers, probabilities

__all__ = [
    "Chain",
    "average_reward",
    "distribution_after",
    "induced_chain",
    "long_run_matrix",
    "long_run_shares",
    "period",
    "recurrent_classes",
    "sample_path",
]

MAX_STATES = 3000  # a chain is held as a full table
_HOW = "Build a chain with Chain(P), or with induced_chain(mdp, policy)."


class Chain:
    """A Markov chain of up to 3,000 states.

    ``P[i, j]`` is the chance of moving from state i to state j, and ``rewards[i]`` the expected
    reward of a step from i. Wherever a `start` is asked for, give a state's label, a list of
    probabilities or ``{state: probability}``. The chain's own `start` is the default. If `P` is
    a pandas frame or a dict of dicts, it names the states itself.

    >>> swing = Chain([[0, 1], [1, 0]], states=["left", "right"], rewards=[0, 10])
    >>> distribution_after(swing, 3, start="left").tolist()
    [0.0, 1.0]
    >>> long_run_shares(swing).tolist(), average_reward(swing)
    ([0.5, 0.5], 5.0)
    """

    def __init__(
        self,
        P: Any,
        states: Iterable[Hashable] | None = None,
        rewards: Any = None,
        start: Any = None,
    ) -> None:
        checks.require_kind(P, Iterable, "a table of chances", _HOW)
        size = P.shape[0] if hasattr(P, "shape") else len(P)
        checks.whole(size, "The number of states in a chain", 1, MAX_STATES)
        if states is None and hasattr(P, "keys"):
            has_bare_rows = hasattr(P, "columns") and is_default_index(P.index)
            states = P.columns if has_bare_rows else _own_states(P, rewards, start)
        self.states = given_labels(states, size, "state")
        self.P = probabilities(P, "P", state=self.states, next_state=self.states)
        self.rewards = numbers({} if rewards is None else rewards, "rewards", state=self.states)
        self.start = None if start is None else distribution(start, "start", self.states)

    def __repr__(self) -> str:
        return f"Chain({len(self.states)} states)"


def induced_chain(mdp: MDP, policy: Any) -> Chain:
    """The chain that `mdp` becomes when `policy` chooses the actions."""
    require_model(mdp)
    P, rewards = mdp.follow(policy)
    return Chain(P, mdp.states, rewards, mdp.start)


def distribution_after(chain: Chain, steps: int, start: Any = None) -> np.ndarray:
    """The chance of being in each state after exactly `steps` steps."""
    steps = checks.whole(steps, "steps", 0)
    chances, jump = _start(chain, start).copy(), chain.P
    while steps > len(chain.states):  # half as many jumps, each twice as long
        if steps % 2:
            chances = chances @ jump
        steps, jump = steps // 2, jump @ jump
        jump /= jump.sum(axis=1, keepdims=True)  # or squaring would double the rounding error
    for _ in range(steps):
        chances = chances @ jump
    return chances


def sample_path(chain: Chain, steps: int, start: Any = None, seed: int = 0) -> list[Hashable]:
    """One random run: the first state and the `steps` states that follow it."""
    steps = checks.whole(steps, "steps", 0)
    require_memory(40 * steps, f"A path of {steps:,} steps")
    totals, path = _start(chain, start).cumsum(), []
    for draw in checks.generator(seed).random(steps + 1):
        state = totals.searchsorted(draw * totals[-1], side="right")
        path.append(chain.states[state])
        totals = chain.P[state].cumsum()
    return path


def recurrent_classes(chain: Chain) -> list[list[Hashable]]:
    """The groups of states that the chain tours for ever once it has entered them."""
    return [[chain.states[i] for i in members] for members in closed_classes(chain)]


def period(chain: Chain, state: Hashable) -> int:
    """The largest number that divides the length of every trip from `state` back to itself.

    It is 0 if no such trip exists.
    """
    require_chain(chain)
    is_home = np.arange(len(chain.states)) == chain.states.locate(state, "state")
    i, j = np.nonzero(chain.P)
    out, back = graph.steps_to(is_home, j, i), graph.steps_to(is_home, i, j)
    on_a_trip = (out[i] >= 0) & (back[j] >= 0)
    return int(np.gcd.reduce((out[i] + 1 - out[j])[on_a_trip]))


def long_run_matrix(chain: Chain) -> np.ndarray:
    """Row i holds the share of time spent in each state, in the long run, starting from i.

    This is the limit of the average of I, P, P², ..., which exists for every finite chain,
    even a periodic one, whose powers never settle.
    """
    classes, P = closed_classes(chain), chain.P
    shares = np.zeros((len(classes), len(P)))  # one row for each class
    ends = np.zeros((len(P), len(classes)))  # the chance of ending up in each class
    for c, members in enumerate(classes):
        inside = eliminate(P[np.ix_(members, members)], np.zeros(len(members)), keep=1)
        shares[c, members], ends[members, c] = inside.shares(), 1
    if len(classes) == 1:
        return np.repeat(shares, len(P), axis=0)
    passing = ~ends.any(axis=1)
    exits = P[passing] @ ends
    ends[passing] = eliminate(P[np.ix_(passing, passing)], exits.sum(axis=1)).totals(exits)
    return ends @ shares


def long_run_shares(chain: Chain, start: Any = None) -> np.ndarray:
    """The expected share of time spent in each state in the long run.

    A start is needed only if the chain has several recurrent classes.
    """
    if start is None and len(closed_classes(chain)) == 1:
        return long_run_matrix(chain)[0].copy()
    return _start(chain, start) @ long_run_matrix(chain)


def average_reward(chain: Chain, start: Any = None) -> float:
    """The expected reward per step in the long run."""
    return float(long_run_shares(chain, start) @ chain.rewards)


def closed_classes(chain: Chain) -> list[np.ndarray]:
    """The indices of each recurrent class, in the order of their first states."""
    require_chain(chain)
    group = graph.closed_components(len(chain.P), *np.nonzero(chain.P))
    return [np.flatnonzero(group == g) for g in dict.fromkeys(group.tolist()) if g >= 0]


def require_chain(chain: object) -> None:
    """Refuse anything but a `Chain`, and say how to make one."""
    checks.require_kind(chain, Chain, "a Chain", _HOW)


def _own_states(P: Any, *others: Any) -> Labels:
    """The labels of P's rows. If they had to be sorted, nothing else may come as a bare list."""
    states, is_frame = own_labels(P), hasattr(P, "columns")
    parts = [*others, *([] if is_frame else P.values())]
    is_bare = is_frame and is_default_index(P.columns) and set(states) != set(P.columns)
    is_bare = is_bare or any(isinstance(part, list | tuple | np.ndarray) for part in parts)
    if is_bare and states != list(P.index if is_frame else P):
        raise checks.ModelError(
            f"The rows of P are not in the states' order, {states!r}, so numbers without labels "
            "could follow either. Give states= to say which."
        )
    return states


def _start(chain: Chain, start: Any) -> np.ndarray:
    require_chain(chain)
    if start is not None:
        return distribution(start, "start", chain.states)
    if chain.start is None:
        raise ValueError(
            f"The answer depends on where the chain starts: pass, say, start={chain.states[0]!r}."
        )
    return chain.start
