"""The plain table, in HTML and in text. Models and solutions show themselves with it."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from lessons_lib.language import NOISE, _, label, number

Digits = int | None | Sequence[int | None]

MAX_ROWS = 30  # of a model or a solution; the rest are cut, and the table says so


@dataclass(frozen=True, repr=False)
class Table:
    """Rows of text under headings. Columns of numbers are aligned to the right."""

    columns: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    caption: str = ""

    def __repr__(self) -> str:
        lines = [self.columns, *self.rows] if any(self.columns) else self.rows
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        pads = [str.rjust if numeric else str.ljust for numeric in self.numeric]
        text = [
            "  ".join(pad(cell, width) for cell, pad, width in zip(line, pads, widths, strict=True))
            for line in lines
        ]
        return "\n".join(line.rstrip() for line in [self.caption, *text] if line)

    def _repr_html_(self) -> str:
        caption = f"<caption>{escape(self.caption)}</caption>" if self.caption else ""
        head = f"<thead>{self._html_row(self.columns, 'th')}</thead>" if any(self.columns) else ""
        body = "\n".join(self._html_row(row, "td") for row in self.rows)
        return f'<table class="lesson-table">{caption}{head}\n<tbody>{body}</tbody></table>'

    def _html_row(self, cells: list[str], tag: str) -> str:
        sides = ["right" if numeric else "left" for numeric in self.numeric]
        row = "".join(
            f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{row}</tr>"


def escape(text: str) -> str:
    """Keep text from being read as HTML or, by isolating ``$`` and ``\\``, as mathematics."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(text))


def _is_band(cell: object) -> bool:
    """Whether this is a `learning.Band`, told without loading the learners."""
    return isinstance(cell, tuple) and hasattr(cell, "margin")


def _is_number(cell: object) -> bool:
    return _is_band(cell) or (isinstance(cell, Real) and not isinstance(cell, bool))


def _text(cell: Any, digits: int | None) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, bool | np.bool_):
        return _("yes") if cell else _("no")
    if _is_band(cell):
        return f"{number(cell.mean, digits)} ± {number(cell.margin, digits)}"
    if _is_number(cell):
        return number(cell, None if isinstance(cell, int | np.integer) else digits)
    return label(cell)


def telling(digits: int | None, numbers: Any) -> int | None:
    """`digits`, or None if these numbers are so tiny that all of them would be written as 0."""
    size = np.max(np.abs(numbers), where=np.isfinite(numbers), initial=0)
    return None if digits is not None and NOISE < size < 0.5 * 0.1 ** max(digits, 2) else digits


def places_of(names: Any, keys: Any) -> list[int]:
    """Where each of `names` is among the data's own `keys`. New names rename them, in order."""
    if not {*names} <= {*keys} and {*map(_loosely, names)} <= {*map(_loosely, keys)}:
        names, keys = [*map(_loosely, names)], [*map(_loosely, keys)]  # "Next state" for next_state
    found = {key: place for place, key in enumerate(keys)}
    if len(found) == len(keys) and len(set(names)) == len(names):
        if all(name in found for name in names):
            return [found[name] for name in names]
        if any(isinstance(x, str) and found.get(x, i) != i for i, x in enumerate(names)):
            raise ValueError(f"The names {list(names)} only partly match the labels {list(keys)}.")
    return list(range(len(keys)))


def _loosely(name: Any) -> Any:
    return name.casefold().replace("_", " ") if isinstance(name, str) else name


def cells_in_order(rows: Any, columns: Sequence[object]) -> Iterator[list[Any]]:
    """Each row's cells. Rows with the same labels give them in the same order."""
    orders: dict[frozenset[Any], list[Any]] = {}
    for row in (row._asdict() if hasattr(row, "_asdict") else row for row in rows):
        if not hasattr(row, "keys"):
            yield list(row)
            continue
        keys = list(row.keys())
        if (labels := frozenset(keys)) not in orders:
            orders[labels] = [keys[place] for place in places_of(columns, keys)]
        yield [row[key] for key in orders[labels]]


def table(rows: Any, columns: Sequence[object], digits: Digits = None, caption: str = "") -> Table:
    """A table of anything. `digits` gives the decimals of floats, for all columns or for each.

    If every float would then read 0, tiny ones get the digits that they need. A result of
    `learning.mean_band` is written as its mean ± its margin.

    >>> table([("walk", 2.5), ("bus", -1 / 3)], ["Action", "Worth"], digits=2)
    Action  Worth
    walk     2.50
    bus     −0.33
    """
    if hasattr(rows, "iloc"):  # a heading too many is for the frame's index
        rows = rows.to_frame() if rows.ndim == 1 else rows
        named = rows.index.names
        if len(columns) == rows.shape[1] and {None, *rows}.isdisjoint(named):
            columns = [*named, *columns]
            digits = [*[None] * len(named), *digits] if isinstance(digits, Sequence) else digits
        rows = (rows.reset_index() if len(columns) > rows.shape[1] else rows).to_dict("records")
    elif isinstance(rows, Mapping):
        raise TypeError("A table takes rows, not a dict. Pass its items(), or zip its columns.")
    cells = list(cells_in_order(rows, columns))
    places: list[Any] = list(digits) if isinstance(digits, Sequence) else [digits] * len(columns)
    for row in [places, *cells]:
        if len(row) != len(columns):
            raise ValueError(f"{row} has {len(row)} entries, but there are {len(columns)} columns.")
    means = [cell.mean if _is_band(cell) else cell for row in cells for cell in row]
    floats = [cell for cell in means if isinstance(cell, float | np.floating)]
    places = [telling(d, floats) for d in places]
    return Table(
        [label(column) for column in columns],
        [[_text(cell, d) for cell, d in zip(row, places, strict=True)] for row in cells],
        [any(_is_number(row[j]) for row in cells) for j in range(len(columns))],
        caption,
    )
