"""Check the policies that a reader writes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lessons_lib._base import checks
from lessons_lib._base.checks import ModelError, check_probabilities, check_totals, float_copy
from lessons_lib.model.labels import tidy
from lessons_lib.model.values import by_label

Policy = Any  # action indices, an (S, A) table of probabilities, or a dictionary of labels
Model = Any  # an `MDP`, whose own file imports this one
Entries = tuple[np.ndarray, np.ndarray, np.ndarray]  # states, actions and their chances


def chosen_pairs(mdp: Model, policy: Any) -> Entries:
    """Where each state's picks start, the pairs that `policy` picks, and their chances."""
    s, a, chances = checked_policy(mdp, policy)
    live, ends = ~mdp.terminal[s], np.flatnonzero(mdp.terminal)
    taken = np.append(mdp.pairs.find(s[live], a[live]), mdp.pairs.starts[ends])
    order = np.argsort(taken, kind="stable")
    taken, chances = taken[order], np.append(chances[live], np.ones(len(ends)))[order]
    return taken.searchsorted(mdp.pairs.starts), taken, chances


def checked_policy(mdp: Model, policy: Any) -> Entries:
    """The states, actions and chances of a policy in any form."""
    if isinstance(policy, Mapping):
        return _checked_chances(mdp, *_from_labels(mdp, policy))
    if hasattr(policy, "iloc") and policy.ndim == 2:
        policy = by_label(policy.fillna(0), "the policy", 0.0, state=mdp.states, action=mdp.actions)
    elif hasattr(policy, "iloc"):
        policy = by_label(_action_indices(mdp, policy), "the policy", np.nan, state=mdp.states)
    try:
        array = float_copy(policy, "A policy")
    except ModelError as error:
        raise ModelError(f"{error}. To use labels, give a dict: {{state: action}}.") from None
    if array.shape == (mdp.n_states,):
        return _checked_indices(mdp, array)
    if array.shape == (mdp.n_states, mdp.n_actions):
        s, a = np.nonzero(array)
        return _checked_chances(mdp, s, a, array[s, a])
    raise ModelError(
        f"A policy is {mdp.n_states} action indices, a {mdp.n_states}×{mdp.n_actions} table of "
        f"probabilities or a dict from states to actions. This one has shape {array.shape}."
    )


def _action_indices(mdp: Model, series: Any) -> Any:
    """A pandas Series of actions, given by label or by index, as indices."""
    named = {name for name in map(tidy, series) if name is not None}
    are_indices = all(name in range(mdp.n_actions) for name in named)
    if are_indices and not all(name in mdp.actions for name in named):
        return series
    indices = {name: mdp.actions.locate(name, "action") for name in named}
    if are_indices and any(name != index for name, index in indices.items()):
        raise ModelError(
            "The Series could hold actions' labels or indices. Give a dict or an array."
        )
    return series.astype(object).map(lambda name: indices.get(tidy(name), np.nan))


def _barred(mdp: Model, s: np.ndarray, a: np.ndarray) -> np.ndarray:
    """Whether each action is unavailable in its state."""
    return (mdp.pairs.find(s, a) < 0) & (np.broadcast_to(mdp.pairs.unlisted, mdp.n_states)[s] < 0)


def _checked_indices(mdp: Model, choices: np.ndarray) -> Entries:
    valid = (choices >= 0) & (choices < mdp.n_actions) & (choices == np.floor(choices))
    for s in np.flatnonzero(~valid & ~mdp.terminal)[:1]:
        raise ModelError(
            f"The policy chooses {choices[s]:g} in state {mdp.states[s]!r}. "
            f"An action index is a whole number from 0 to {mdp.n_actions - 1}."
        )
    states, indices = np.arange(mdp.n_states), np.where(valid, choices, 0).astype(np.intp)
    barred = _barred(mdp, states, indices)
    for s in np.flatnonzero(barred & ~mdp.terminal)[:1]:
        raise _unavailable(mdp, s, indices[s])
    indices[barred] = mdp.pairs.actions[mdp.pairs.starts[:-1][barred]]  # at an end, any will do
    return states, indices, np.ones(mdp.n_states)


def _checked_chances(mdp: Model, s: np.ndarray, a: np.ndarray, chances: np.ndarray) -> Entries:
    def place(at: int) -> str:
        return f"action {mdp.actions[a[at]]!r} in the policy for state {mdp.states[s[at]]!r}"

    # Nothing is chosen in a terminal state, so its row may be blank.
    barred, ended = _barred(mdp, s, a), mdp.terminal[s]
    chances[ended] = np.where(~barred & (chances > 0), chances.clip(max=1), 0)[ended]
    check_probabilities(chances, place)
    totals = np.bincount(s, chances, mdp.n_states)
    wanted = np.where(mdp.terminal, 1, totals)
    check_totals(wanted, lambda state: f"the policy in state {mdp.states[state]!r}")
    kept = chances > 0
    for at in np.flatnonzero(kept & barred)[:1]:
        raise _unavailable(mdp, s[at], a[at])
    return s[kept], a[kept], chances[kept] / totals[s[kept]]


def _from_labels(mdp: Model, policy: Mapping[Any, Any]) -> Entries:
    chances, covered = {}, mdp.terminal.copy()
    for state, choice in policy.items():
        s = mdp.states.locate(state, "state")
        covered[s] = True
        if choice is None and mdp.terminal[s]:
            continue
        for action, chance in choice.items() if isinstance(choice, Mapping) else [(choice, 1)]:
            name = f"The probability of action {action!r} in state {state!r}"
            chances[s, mdp.actions.locate(action, "action")] = checks.real(chance, name)
    if not covered.all():
        raise ModelError(f"The policy has no action for state {mdp.states[covered.argmin()]!r}.")
    states, actions = np.array(list(chances), dtype=np.intp).reshape(-1, 2).T
    return states, actions, np.array(list(chances.values()), dtype=float)


def _unavailable(mdp: Model, s: int, a: int) -> ModelError:
    return ModelError(
        f"The policy takes action {mdp.actions[a]!r} in state {mdp.states[s]!r}, "
        "where it is not available."
    )
