"""Read a number, or a probability, for each label.

A list or an array is read in the labels' order. A dict, or a pandas Series or frame, is read by
its own labels; pandas' default index 0, 1, 2, ... names nothing, and is read in order.
Each keyword names an axis: ``numbers(R, "R", state=states, action=actions)``.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from lessons_lib._base import checks
from lessons_lib._base.checks import ModelError
from lessons_lib.model.labels import Labels, meant, own_labels

Start = float | Iterable[float] | Mapping[Any, float] | None
Estimates = Iterator[np.ndarray]


def by_label(given: Any, name: str, missing: float | None, /, **axes: Labels) -> np.ndarray:
    """A new array of floats, finite or not. Labels left out get `missing`, or raise if it is None.

    >>> by_label({"b": "1/4"}, "rewards", 0, state=Labels("ab")).tolist()
    [0.0, 0.25]
    """
    shape = tuple(map(len, axes.values()))
    (kind, labels), *inner = axes.items()
    if isinstance(given, Mapping):
        keys, parts = list(given), list(given.values())
    elif hasattr(given, "iloc"):
        keys, parts = given.index, given.to_numpy()
        if given.ndim == 2 and inner:
            parts = [row for _, row in given.iterrows()]
    else:
        keys, parts = None, given.toarray() if hasattr(given, "toarray") else given
    places = _places(keys, name, kind, labels, complete=missing is None)
    if isinstance(parts, list | tuple) and inner and len(parts) == len(places):
        rows = zip(places, parts, strict=True)
        parts = [by_label(row, f"{name}[{labels[i]!r}]", missing, **dict(inner)) for i, row in rows]
    found = checks.float_copy(parts, name)
    if len(places) and found.shape != (len(places), *shape[1:]):
        wanted = " × ".join(f"{len(axis)} {key.replace('_', ' ')}s" for key, axis in axes.items())
        raise ModelError(
            f"{name} needs one number for each of the {wanted}, but its shape is {found.shape}."
        )
    if keys is None:
        return found
    table = np.full(shape, missing, dtype=float)
    table[places] = found.reshape(-1, *shape[1:])
    return table


def numbers(given: Any, name: str, /, **axes: Labels) -> np.ndarray:
    """A read-only table of finite numbers. With one axis, the labels left out get 0."""
    table = by_label(given, name, 0.0 if len(axes) == 1 else None, **axes)
    if not np.isfinite(table).all():
        entry = int(np.isfinite(table).argmin())
        place = _place(name, axes.values())(entry)
        raise ModelError(f"{place} is {table.flat[entry]}, not a finite number.")
    table.flags.writeable = False
    return table


def probabilities(given: Any, name: str, /, **axes: Labels) -> np.ndarray:
    """A read-only table that adds up to 1 along the last axis. Rounding is mended."""
    table = by_label(given, name, 0.0, **axes)
    checks.check_probabilities(table, _place(name, axes.values()))
    totals = table.sum(axis=-1, keepdims=True)
    checks.check_totals(totals.ravel(), _place(name, list(axes.values())[:-1]))
    table /= totals
    table.flags.writeable = False
    return table


def distribution(given: Any, name: str, states: Labels) -> np.ndarray:
    """A probability for each state. One state's label stands for certainty about it."""
    is_row = isinstance(given, tuple) and not any(isinstance(state, tuple) for state in states)
    is_label = isinstance(given, Hashable) and not is_row
    return probabilities({given: 1} if is_label else given, name, state=states)


def in_order(given: Any, name: str) -> Any:
    """Entries that no model labels, such as a bandit's means. Numbered keys give the order.

    >>> in_order({2: 30, 1: 50}, "rewards"), in_order({"red": 0.8, "blue": 0.2}, "means")
    ([50, 30], [0.8, 0.2])
    """
    if hasattr(given, "iloc"):
        if "Unnamed: 0" in getattr(given, "columns", ()):
            raise ModelError(f"The first column of {name} is a saved index. Use index_col=0.")
        if given.ndim == 1 and given.index.is_unique and own_labels(given) != list(given.index):
            raise ModelError(
                f"The index of {name} is out of order. Use .sort_index() to follow the index, or "
                ".to_numpy() to follow the rows."
            )
        return given.to_numpy()
    if isinstance(given, str | set | frozenset) or not np.iterable(given):
        raise ModelError(f"{name} must be a list, not {given!r}.")
    if isinstance(given, Mapping):
        keys = own_labels(given)
        places = [meant(key) for key in keys]
        if all(isinstance(place, int) for place in places) and (np.diff(places) != 1).any():
            raise ModelError(f"The keys of {name} skip a number. Fill the gap, or give a list.")
        return [given[key] for key in keys]
    return given


def over_time(given: Any, name: str) -> Any:
    """`in_order` for one entry a step. An index with a name, such as "year", may skip none."""
    if has_named_index(given):
        in_order(given.to_dict(), name)
    return in_order(given, name)


def state_values(model: Any, values: Any, name: str = "values") -> np.ndarray:
    """One finite number for each of ``model.states``. A plain array of them is not copied."""
    states, is_plain = _states(model), type(values) is np.ndarray and values.dtype == float
    if is_plain and values.shape == (len(states),) and np.isfinite(values).all():
        return values
    return numbers(values, name, state=states)


def starting_values(model: Any, start: Start) -> np.ndarray:
    """A fresh first estimate: zeros, one number for every non-terminal state, or a number each."""
    if start is None or np.isscalar(start) or getattr(start, "shape", None) == ():
        level = 0.0 if start is None else checks.real(start, "start")
        return np.where(getattr(model, "terminal", False), 0.0, np.full(len(_states(model)), level))
    return state_values(model, start, "start").copy()


def _states(model: Any) -> Labels:
    if not isinstance(states := getattr(model, "states", None), Labels):
        raise TypeError(f"Expected a model, such as an MDP, not {type(model).__name__}.")
    return states


def is_default_index(index: Any) -> bool:
    """Whether this is the numbering that pandas gives to rows or columns with no names."""
    return type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)


def has_named_index(given: Any) -> bool:
    """Whether this is a Series whose index means something, and is not just a frame's rows."""
    return hasattr(given, "iloc") and given.ndim == 1 and given.index.name is not None


def require_same_index(columns: Iterable[Any]) -> None:
    """Refuse columns to be read side by side if pandas would match their rows otherwise."""
    indexes = [column.index for column in columns if hasattr(column, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise ModelError("The pandas indexes differ, so row i may not be the same row in each.")


def _places(keys: Any, name: str, kind: str, labels: Labels, complete: bool) -> Any:
    """The position among `labels` of each of the `keys`."""
    kind, in_order = kind.replace("_", " "), range(len(labels))
    if keys is None:
        return in_order
    if is_default_index(keys) and len(keys) == len(labels):
        if labels == in_order or not all(key in labels for key in keys):
            return in_order
        raise ModelError(
            f"The index 0, 1, ... of {name} could be positions or labels, since the {kind}s are "
            f"{labels!r}. Use .to_numpy() for positions, or a dict for labels."
        )
    try:
        places = np.array([labels.locate(key, kind) for key in keys], dtype=int)
    except ModelError as error:
        are_pairs = all(isinstance(key, tuple) and key[:1] and key[0] in labels for key in keys)
        advice = f" Nest the keys, as in {{{kind}: {{action: number}}}}, or unstack a Series."
        raise ModelError(f"In {name}: {error}{advice * are_pairs}") from None
    times = np.bincount(places, minlength=len(labels))
    for i in np.flatnonzero((times > 1) | (complete & (times == 0)))[:1]:
        raise ModelError(f"{name} has {times[i]} entries for {kind} {labels[i]!r}. Give it one.")
    return places


def _place(name: str, axes: Iterable[Labels]) -> checks.Place:
    """Names an entry of a flattened table by its labels, as in ``P['a', 'b']``."""
    axes = list(axes)

    def place(entry: int) -> str:
        index = np.unravel_index(entry, [len(labels) for labels in axes])
        keys = ", ".join(repr(labels[i]) for labels, i in zip(axes, index, strict=True))
        return f"{name}[{keys}]"

    return place if axes else lambda _: name
