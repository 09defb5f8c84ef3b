"""The names of states and actions."""

import ast
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np

from lessons_lib._base.checks import ModelError
from lessons_lib._base.numerals import whole_number
from lessons_lib.language import _

_PANDAS_BLANKS = ("NAType", "NaTType")
_SHOWN = 30  # labels in a repr
_SEARCHED = 20_000  # labels compared with a mistyped one


class Labels(Sequence[Any]):
    """Names in index order: read-only, and equal to the list or the tuple of them.

    >>> states = Labels(["home", "work"])
    >>> states == ["home", "work"], states.index("work")
    (True, 1)
    """

    def __init__(self, names: Iterable[Any]) -> None:
        self._names: Any = names if isinstance(names, range) else tuple(map(plain, names))

    @cached_property
    def _positions(self) -> dict[Any, int]:
        return {name: position for position, name in enumerate(self._names)}

    def find(self, name: Any) -> int | None:
        """The index of `name`, or None."""
        name = plain(name)
        if isinstance(self._names, range):
            known = isinstance(name, int | float) and name % 1 == 0 and int(name) in self._names
            return self._names.index(int(name)) if known else None
        try:
            return self._positions.get(name)
        except TypeError:  # not hashable, so not a label
            return None

    def locate(self, name: Any, kind: str) -> int:
        """The index of `name`. The error calls it a `kind` and suggests a near miss.

        3 and "3" stand for each other, as do (0, 1) and "(0, 1)": a CSV file does not say which.
        """
        position = self.find(name)
        if position is None:
            value = meant(plain(name))
            spellings = value, str(value), str(value).replace(", ", ",")
            position = next((self.find(x) for x in spellings if x in self), None)
        if position is None:
            hint = suggestion(name, self) or f" The {kind}s are {self!r}."
            raise ModelError(f"There is no {kind} {plain(name)!r}.{hint}")
        return position

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        position = self.locate(value, "label")
        if position not in range(len(self))[start:stop]:
            raise ValueError(f"{value!r} is not in that part of the labels.")
        return position

    def __contains__(self, name: object) -> bool:
        return self.find(name) is not None

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, index: Any) -> Any:
        return tuple(self._names[index]) if isinstance(index, slice) else self._names[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._names)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Labels | list | tuple | range):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        if len(self) <= _SHOWN:
            return repr(tuple(self))
        return f"({', '.join(map(repr, self[:5]))}, ..., {self[-1]!r})"


class CellLabels(Labels):
    """The ``(row, column)`` labels of a grid, made on demand from an array in reading order."""

    def __init__(self, cells: np.ndarray) -> None:
        self._names = cells

    def find(self, name: Any) -> int | None:
        name = plain(name)
        if not isinstance(name, tuple) or not all(isinstance(x, int | float) for x in name):
            return None
        position = bisect_left(self, name)
        return position if position < len(self) and self[position] == name else None

    def __getitem__(self, index: Any) -> Any:
        cells = self._names[index].tolist()
        return tuple(map(tuple, cells)) if isinstance(index, slice) else tuple(cells)

    def __iter__(self) -> Iterator[Any]:
        for first in range(0, len(self), 4096):
            yield from self[first : first + 4096]


def plain(name: Any) -> Any:
    """A label in plain Python: NumPy scalars unwrapped, lists and arrays as tuples."""
    if isinstance(name, np.generic | np.ndarray):
        name = name.tolist()
    return tuple(map(plain, name)) if type(name) in (tuple, list) else name


def meant(name: Any) -> Any:
    """The number or the tuple that a label spells, as "3.0" and "(0,1)" do, or else the label."""
    if (number := whole_number(name)) is not None:
        return number
    if isinstance(name, str) and re.fullmatch(r"-?\d+\.\d*[1-9]|[(\[][^{]*,[^{]*[)\]]", name):
        text = re.sub(r"np\.\w+\(([^()]*)\)", r"\1", name)  # as NumPy writes a tuple's numbers
        with suppress(ValueError, SyntaxError):
            value = ast.literal_eval(text)
            return plain(value) if str(value).replace(" ", "") == text.replace(" ", "") else name
    return name


def tidy(cell: Any) -> Any:
    """A cell without stray spaces or a byte-order mark, or None if it is blank."""
    cell = plain(cell)
    if isinstance(cell, str):
        text = unicodedata.normalize("NFC", cell.lstrip("\ufeff").strip())
        if cell.startswith(("\ufeff", " ")):  # either hides an opening quote from a csv reader
            text = re.sub(r'^"(.*)"$', r"\1", text).strip()
        return (cell if text == cell else text) or None  # an unchanged Term stays a Term
    is_missing = cell != cell if isinstance(cell, float) else type(cell).__name__ in _PANDAS_BLANKS
    return None if is_missing else cell


def given_labels(names: Any, count: int | None, kind: str) -> Labels:
    """The caller's distinct names, `count` of them if that is known, or else the numbers from 0."""
    if names is None and count is not None:
        return Labels(range(count))
    if isinstance(names, set | frozenset):
        raise ModelError(f"A set has no order. Give the {kind} labels as a list.")
    index = list(names.index) if hasattr(names, "iloc") else []
    if _are_places(index) and index != sorted(index):
        raise ModelError(f"The index of the {kind} labels is out of order. Give a list.")
    if index and all(isinstance(x, str) for x in index) and _are_places(list(names)):
        names = names.to_dict()
    if isinstance(names, Mapping):  # as {"home": 0} or {0: "home"}, in any order
        if _are_places(list(names.values())):
            names = sorted(names, key=names.__getitem__)
        elif _are_places(list(names)) and all(isinstance(x, str | tuple) for x in names.values()):
            names = [names[i] for i in sorted(names)]
    labels = Labels(() if names is None else names)
    if count is None and not labels:
        raise ModelError(f"There are no {kind}s.")
    if count not in (None, len(labels)):
        raise ModelError(f"There are {count} {kind}s but {len(labels)} {kind} labels.")
    for position, name in enumerate(labels):
        if labels.find(name) != position:
            raise ModelError(f"The {kind} label {name!r} is repeated, or is not hashable.")
    return labels


def _are_places(items: list[Any]) -> bool:
    """Whether these number a list, from 0 or from 1, in any order."""
    are_whole = all(isinstance(item, Integral) for item in items)
    return are_whole and sorted(items) in ([*range(len(items))], [*range(1, len(items) + 1)])


def own_labels(given: Any) -> Labels:
    """The keys of a dict, or a pandas index. Whole numbers, even as text, go in numerical order."""
    names = Labels(getattr(given, "index", given))
    are_whole = all(isinstance(meant(name), int) for name in names)
    return Labels(sorted(names, key=meant)) if are_whole else names


def refuse_mask(names: list[Any], n_states: int, what: str) -> None:
    """Refuse a 0 or 1 for every state where labels are wanted: it would name states 0 and 1."""
    if len(names) == n_states > 2 and {*names} == {0, 1}:
        raise ModelError(f"{what} has a 0 or 1 for each state. List the states' labels instead.")


def suggestion(name: Any, known: Iterable[Any]) -> str:
    """A sentence that offers the known label most like `name`, or nothing."""
    from difflib import get_close_matches

    spellings = {str(other).casefold(): other for other in islice(known, _SEARCHED)}
    typed = str(name).strip().casefold()
    close = get_close_matches(typed, spellings, n=1, cutoff=0.6 if isinstance(name, str) else 1)
    return " " + _("Did you mean {name!r}?").format(name=spellings[close[0]]) if close else ""


def move_name(states: Labels, actions: Labels, s: int, a: int, s_next: int | None = None) -> str:
    """A state, an action and perhaps a next state, by their labels, for an error message."""
    words = _("state {state!r}, action {action!r}")
    pair = words.format(state=states[int(s)], action=actions[int(a)])
    if s_next is None:
        return pair
    return _("{pair}, next state {state!r}").format(pair=pair, state=states[int(s_next)])
