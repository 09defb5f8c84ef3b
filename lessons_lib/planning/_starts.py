"""Where the textbook algorithms begin: a first policy, and the order of a sweep."""

from collections.abc import Hashable, Iterable
from numbers import Integral
from typing import Any

import numpy as np

from lessons_lib.model.mdp import MDP, require_model
from lessons_lib.planning._undiscounted import policy_that_ends

Order = Iterable[Hashable] | None


def starting_policy(mdp: MDP, policy: Any) -> np.ndarray:
    """A first policy, as action indices unless it is random.

    The default takes the first available action. Without a discount that policy might never
    end and have no values, so there the default heads for the nearest end.
    """
    require_model(mdp)
    if policy is None:
        return policy_that_ends(mdp) if mdp.gamma == 1 else mdp.available.argmax(axis=1)
    table = mdp.policy_table(policy)
    is_random = (np.count_nonzero(table, axis=1) > 1) & ~mdp.terminal
    return table if is_random.any() else table.argmax(axis=1)


def held_policy(mdp: MDP, policy: Any) -> np.ndarray:
    """A policy to improve on. Plain indices may pick unavailable actions, which are never kept."""
    is_plain = not hasattr(policy, "keys") and np.shape(policy) == (mdp.n_states,)
    if is_plain and np.isin(policy, range(mdp.n_actions)).all():
        return np.asarray(policy, dtype=int)
    return starting_policy(mdp, policy)


def sweep_order(mdp: MDP, order: Order) -> list[int]:
    """State indices in the order of a sweep, given as state labels or else as indices."""
    if order is None:
        return list(range(mdp.n_states))
    items: list[Any] = list(order)
    are_indices = all(isinstance(s, Integral) and 0 <= int(s) < mdp.n_states for s in items)
    if are_indices and not set(items) <= set(mdp.states):
        states = [int(s) for s in items]
    else:
        states = [mdp.state_index(state) for state in items]
    missing = ~mdp.terminal
    missing[states] = False
    if missing.any():
        raise ValueError(
            f"order leaves out state {mdp.states[int(missing.argmax())]!r}, "
            "whose value would never be updated."
        )
    return states
