"""Read a model from dense or sparse arrays: in either axis order, or a row for each pair."""

from collections.abc import Mapping
from itertools import product
from numbers import Number
from typing import Any

import numpy as np

from lessons_lib._base.checks import ModelError, float_copy, whole
from lessons_lib._base.memory import require_room_for_model
from lessons_lib.model.assemble import Parts, assemble_matrix, is_sparse
from lessons_lib.model.labels import Labels, given_labels, move_name
from lessons_lib.model.values import by_label, is_default_index, require_same_index

_ACTION_LAST = (
    " If it is S×S×A, as P[s, s', a], pass np.moveaxis(P, 2, 0) with first_axis='action', "
    "and the same for an R of that shape."
)


def read_arrays(
    P: Any, R: Any, first_axis: str, state_names: Any, action_names: Any, start: Any
) -> Parts:
    """See `MDP.from_arrays`."""
    if first_axis not in ("state", "action"):
        raise ModelError(
            "first_axis must be 'state' for P[s, a, s'] or 'action' for P[a, s, s'], "
            f"not {first_axis!r}."
        )
    _refuse_none(P, "P", depth=2)
    _refuse_none(R, "R", depth=2)
    shape = _shape(P, "P")
    S, A = _sizes(shape, first_axis)
    require_room_for_model(S, A, _stored_entries(P))
    states, actions = given_labels(state_names, S, "state"), given_labels(action_names, A, "action")
    _check_repeats(P, R)
    try:
        P, R = (_aligned(x, name, states, actions, first_axis) for x, name in ((P, "P"), (R, "R")))
    except ModelError as error:
        advice = " To use labels, give states= and actions=."
        is_unnamed = state_names is None or action_names is None
        raise ModelError(f"{error}{advice * is_unnamed}") from None
    moves = _state_major(P, "P", S, A, first_axis)
    rewards = _reward_matrix(R, shape, S, A, first_axis)
    try:
        return {**assemble_matrix(states, actions, moves, rewards), "start": start}
    except ModelError as error:
        raise ModelError(f"{error}{_axes_advice(P)}") from None


def read_pairs(
    s_indices: Any, a_indices: Any, P: Any, R: Any, state_names: Any, action_names: Any, start: Any
) -> Parts:
    """See `MDP.from_pairs`."""
    shape = _shape(P, "P")
    if len(shape) != 2 or 0 in shape:
        raise ModelError(f"P needs a row for each pair and a column for each state, not {shape}.")
    count, S = shape
    if action_names is not None:
        action_names = given_labels(action_names, None, "action")
    s = _indices(s_indices, "s_indices", count, S)
    a = _indices(a_indices, "a_indices", count, len(action_names) if action_names else 2**31)
    A = len(action_names) if action_names else int(a.max()) + 1
    states, actions = given_labels(state_names, S, "state"), given_labels(action_names, A, "action")
    require_room_for_model(S, A, _stored_entries(P), pairs=count)
    if _shape(R, "R") not in ((count,), (count, 1), shape):
        raise ModelError(
            f"R needs a reward for each of the {count} pairs, or the shape of P, {shape}. "
            f"It has shape {_shape(R, 'R')}."
        )
    _check_repeats(P, R)
    require_same_index([s_indices, a_indices, P, R])
    if not (hasattr(s_indices, "iloc") or hasattr(a_indices, "iloc")):  # nothing names the rows
        P, R = (_by_pair(x, name, states, s, actions, a) for x, name in ((P, "P"), (R, "R")))
    P, R = _by_next_state(P, "P", states), _by_next_state(R, "R", states)
    order = np.argsort(s * A + a, kind="stable")
    keys = (s * A + a)[order]
    for at in np.flatnonzero(keys[1:] == keys[:-1])[:1]:
        raise ModelError(
            f"Rows {order[at]} and {order[at + 1]} of P are both for "
            f"{move_name(states, actions, *divmod(keys[at], A))}. Give each pair one row."
        )
    P, R = _matrix(P, "P", count)[order], _matrix(R, "R", count)[order]
    return {**assemble_matrix(states, actions, P, R, keys), "start": start}


def _indices(given: Any, name: str, count: int, stop: int) -> np.ndarray:
    """`count` whole numbers below `stop`."""
    array = float_copy(given, name)
    if array.shape != (count,):
        raise ModelError(f"P has {count} rows, but {name} has shape {array.shape}.")
    for at in np.flatnonzero(~((array >= 0) & (array < stop) & (array == np.floor(array))))[:1]:
        whole(array[at].item(), f"{name}[{at}]", 0, stop - 1)
    return array.astype(np.int64)


def _check_repeats(P: Any, R: Any) -> None:
    if _shape(R, "R") == _shape(P, "P") and _repeats_entries(R) and _repeats_entries(P):
        raise ModelError(
            "P and R store some successor twice, and a sparse matrix would add its two rewards. "
            "List the outcomes with MDP.from_transitions, or give R as expected rewards."
        )


def _by_pair(table: Any, name: str, states: Labels, s: Any, actions: Labels, a: Any) -> Any:
    """A Series or frame whose index is (state, action), with its rows in the order of the pairs."""
    if not hasattr(table, "iloc") or is_default_index(table.index):
        return table
    pairs = [(states[i], actions[j]) for i, j in zip(s.tolist(), a.tolist(), strict=True)]
    if set(table.index) != set(pairs):
        raise ModelError(
            f"The index of {name} does not list the pairs as (state, action). Give s_indices as "
            f"a Series with the same index, or pass {name}.to_numpy() to read it in order."
        )
    return table.loc[pairs]


def _by_next_state(table: Any, name: str, states: Labels) -> Any:
    """A frame with a column for each next state, as an array with them in order."""
    if not hasattr(table, "columns") or table.shape[1] != len(states):
        return table
    rows = Labels(range(len(table)))
    return by_label(table.reset_index(drop=True).T, name, None, state=states, row=rows).T


def _aligned(given: Any, name: str, states: Labels, actions: Labels, first_axis: str) -> Any:
    """`given` with each pandas Series or frame, and a dict of rewards, put in the labels' order."""
    outer, inner = (states, actions) if first_axis == "state" else (actions, states)
    if _is_list(given) and _holds_labels(given, depth=2):
        first, second = ("state", "action") if first_axis == "state" else ("action", "state")
        axes = {first: outer, second: inner, "next_state": states}
        is_table = name == "R" and len(_shape(given, name)) == 2
        axes = {"state": states, "action": actions} if is_table else axes
        return by_label(list(given), name, None, **axes)
    if not (hasattr(given, "iloc") or isinstance(given, Mapping)):
        return given
    is_dict = isinstance(given, Mapping)
    if all(isinstance(x, Number | str) for x in given.values()) if is_dict else given.ndim == 1:
        return by_label(given, name, None, state=states)
    if name == "R" and (is_dict or given.shape == (len(states), len(actions))):
        return by_label(given, name, None, state=states, action=actions)
    if len(given) != len(states) * len(actions) or given.shape[1] != len(states):
        return given  # its shape will be refused
    rows = states if len(actions) == 1 else Labels(product(outer, inner))
    return by_label(given, name, None, row=rows, next_state=states)


def _holds_labels(parts: Any, depth: int) -> bool:
    """Whether nested lists have a pandas Series or frame among their rows."""
    inside = (part for part in parts if depth > 1 and _is_list(part))
    return any(hasattr(part, "iloc") for part in parts) or any(_holds_labels(x, 1) for x in inside)


def _is_list(array: Any) -> bool:
    boxed = isinstance(array, np.ndarray) and array.dtype == object and array.ndim == 1
    return boxed or isinstance(array, list | tuple)


def _stored_entries(array: Any) -> int | None:
    """How many entries sparse input holds, or None if it is dense."""
    if is_sparse(array):
        return int(array.nnz)
    if _is_list(array) and any(map(is_sparse, array)):
        return sum(int(part.nnz if is_sparse(part) else np.size(part)) for part in array)
    return None


def _repeats_entries(array: Any) -> bool:
    """Whether sparse input stores two numbers in the same place."""
    if _is_list(array):
        return any(_repeats_entries(part) for part in array if is_sparse(part))
    if getattr(array, "has_canonical_format", True):
        return False
    merged = array.copy()
    merged.sum_duplicates()
    return bool(merged.nnz < array.nnz)


def _refuse_none(array: Any, name: str, depth: int) -> None:
    """Refuse a None in the first two axes, where other tools put it for an unavailable action."""
    is_nested = isinstance(array, list | tuple) or getattr(array, "dtype", None) == np.dtype(object)
    parts = array if is_nested and depth and getattr(array, "ndim", 1) else ()
    for position, part in enumerate(parts):
        if part is None:
            raise ModelError(
                f"{name}[{position}] is None. Give an unavailable action a row of zeros in P and "
                "the reward -inf, or list only the available ones with MDP.from_pairs."
            )
        _refuse_none(part, f"{name}[{position}]", depth - 1)


def _shape(array: Any, name: str) -> tuple[int, ...]:
    """The shape of an array or of nested lists, found without converting them."""
    if not _is_list(array):
        return tuple(getattr(array, "shape", ()))
    if len(array) == 0:
        return (0,)
    first = _shape(array[0], f"{name}[0]")
    for position, part in enumerate(array if first else ()):
        own = (len(part), *first[1:]) if _is_list(part) else _shape(part, name)
        if own != first:
            raise ModelError(f"{name}[{position}] has shape {own}, but {name}[0] has {first}.")
    return (len(array), *first)


def _sizes(shape: tuple[int, ...], first_axis: str) -> tuple[int, int]:
    """The numbers of states and actions. Two axes mean that the first two were stacked."""
    if 0 in shape:
        raise ModelError(f"P has shape {shape}. A model needs at least one state and one action.")
    if len(shape) == 2 and shape[0] % shape[1] == 0:
        return shape[1], shape[0] // shape[1]
    advice = "" if shape else " Give a dict of matrices as a list, and P[s][a] to from_gymnasium."
    if len(shape) == 3:
        S, A = shape[:2] if first_axis == "state" else shape[1::-1]
        if shape[2] == S:
            return S, A
        if shape[2] == A:
            advice = f" Did you mean first_axis={'action' if first_axis == 'state' else 'state'!r}?"
        elif shape[0] == shape[1]:
            advice = _ACTION_LAST
    wanted = "(S, A, S)" if first_axis == "state" else "(A, S, S)"
    raise ModelError(f"With first_axis={first_axis!r}, P has shape {wanted}, not {shape}.{advice}")


def _axes_advice(P: Any) -> str:
    """Advice for a dense P whose probabilities add up to 1 along the wrong axis."""
    if _stored_entries(P) is not None or (table := float_copy(P, "P")).ndim != 3:
        return ""
    if np.allclose(table.sum(axis=2), 1) or not np.allclose(table.sum(axis=1), 1):
        return ""
    by_column = " If it is P[a, s', s], pass np.swapaxes(P, 1, 2) with first_axis='action'."
    return _ACTION_LAST * (len(set(table.shape)) == 1) + by_column


def _matrix(array: Any, name: str, n_rows: int) -> Any:
    """A copy with so many rows: CSR if `array` is sparse, and dense if it is dense."""
    if _stored_entries(array) is None:
        return float_copy(array, name).reshape(n_rows, -1)
    from scipy import sparse

    parts = [array.reshape(n_rows, -1)] if is_sparse(array) else array
    if any(np.iscomplexobj(part) for part in parts):
        raise ModelError(f"{name} must hold real numbers, not complex ones.")
    stacked = sparse.vstack([sparse.csr_array(part) for part in parts], format="csr", dtype=float)
    if max(*stacked.shape, stacked.nnz) < 2**31:
        stacked.indices = stacked.indices.astype(np.int32, copy=False)
        stacked.indptr = stacked.indptr.astype(np.int32, copy=False)
    stacked.sum_duplicates()
    return stacked


def _state_major(array: Any, name: str, S: int, A: int, first_axis: str) -> Any:
    """A copy with shape (S·A, S), in which row ``s * A + a`` is for state s and action a."""
    if first_axis == "state":
        return _matrix(array, name, A * S)
    if type(array) is np.ndarray and array.ndim > 1:  # one copy is enough
        return _matrix(array.reshape(A, S, S).swapaxes(0, 1), name, A * S)
    return _matrix(array, name, A * S)[np.arange(S * A).reshape(A, S).T.ravel()]


def _reward_matrix(R: Any, P_shape: tuple[int, ...], S: int, A: int, first_axis: str) -> Any:
    """Rewards with a row for each row of P, and one column or else S of them."""
    shape = _shape(R, "R")
    if shape in ((S, A), (S,), (S, 1)):
        table = float_copy(R.toarray() if is_sparse(R) else R, "R").reshape(S, -1)
        return np.broadcast_to(table, (S, A)).copy().reshape(S * A, 1)
    if shape in (P_shape, (S, A, S) if first_axis == "state" else (A, S, S)):
        require_room_for_model(S, A, _stored_entries(R))
        return _state_major(R, "R", S, A, first_axis)
    advice = " Pass its transpose, whatever first_axis is." if shape == (A, S) else ""
    if shape == (S, S):
        advice = f" If it is R[s, s'], pass np.stack([R] * {A}, axis={int(first_axis == 'state')})."
    elif shape == (S, S, A):
        advice = f" If it is R[s, s', a], pass np.moveaxis(R, 2, {int(first_axis == 'state')})."
    raise ModelError(
        f"R must have shape {(S, A)}, states by actions, or the shape of P, {P_shape}. "
        f"It has shape {shape}.{advice}"
    )
