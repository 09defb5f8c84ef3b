"""Read a log with all its columns, and find which of its rows carry on from the one above."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise, product
from typing import Any

import numpy as np

from lessons_lib._base.numerals import read_flag
from lessons_lib.model.readers import headings
from lessons_lib.model.readers.columns import read_table
from lessons_lib.model.readers.misspellings import refuse_twins
from lessons_lib.model.readers.numbering import number_labels
from lessons_lib.model.readers.rows import FLAGS, is_end

Record = dict[Any, Any]

_READING = re.compile(r"\d+(\.0)?|\d{4}-\d\d-\d\d.*")  # a count, or a date with its year first


def read_records(log: Any, *names: str) -> list[Record]:
    """The rows, with no gaps in the named columns, and one spelling for each value in them."""
    wanted = list(dict.fromkeys(names))
    numbers, rows = zip(*read_table(log, wanted, ("episode", *FLAGS), strict=False), strict=True)
    for number, row in zip(numbers, rows, strict=True):
        unclear = [flag for flag in FLAGS if read_flag(row.get(flag) or False) is None]
        needed = [name for name in wanted if name != "next_state" or not _says(row, *FLAGS)]
        blank = [name for name in (*needed, "episode") if name in row and row[name] is None]
        for name in unclear + blank:
            raise ValueError(f"Column {name!r} has no usable value in row {number}.")
    places = [name for name in ("state", "next_state") if name in wanted]
    for columns in [places] + [[name] for name in wanted if name not in places]:
        cells = [[row[name] for name in columns] for row in rows]
        labels, index = number_labels(chain(*(x[:1] for x in cells)), chain(*cells))
        refuse_twins(labels, np.array([[index[cell] for cell in x] for x in cells]), numbers, "")
        for row, name in product(rows, columns):
            row[name] = labels[index[row[name]]]
    return list(rows)


def with_sequels(rows: list[Record], suspect: str = "") -> list[tuple[Record, Record | None]]:
    """Each row with the next, or with None. The `suspect` column is no clock, and no episode."""
    others = [name for name in rows[0] if name != suspect]
    episode = list(filter(headings.names_an_episode, others))

    def carries_on(now: Record, then: Record) -> bool:
        is_same = all(now.get(name) == then.get(name) for name in episode)
        return is_same and now["next_state"] == then["state"] and not _says(now, *FLAGS)

    sequels = [then if carries_on(now, then) else None for now, then in pairwise(rows)]
    steps = list(zip(rows, [*sequels, None], strict=True))
    advice = "Put the log in time order, one episode after another."
    if not any(sequels):
        raise ValueError(f"No row starts where the row above ended. {advice}")
    for name in filter(headings.is_clock, others):
        if _runs_backwards((now.get(name), then.get(name)) for now, then in steps if then):
            raise ValueError(f"The column {name!r} only falls. {advice} Or drop that column.")
    return steps


def final_rows(rows: list[Record]) -> Iterator[bool]:
    """Whether nothing can follow each row: it is done, or leads to a state that is never left."""
    left = {row["state"] for row in rows}
    for row in rows:
        is_flagged = _says(row, *FLAGS)  # as over, or else as cut short
        yield is_end(row, partial(_says, row)) if is_flagged else row["next_state"] not in left


def _says(row: Record, *flags: str) -> bool:
    return any(read_flag(row[flag]) for flag in flags if row.get(flag) is not None)


def _runs_backwards(readings: Iterator[tuple[Any, Any]]) -> bool:
    """Whether a clock falls in some of these pairs of readings, and rises in none."""
    falls = False
    for pair in readings:
        now, then = ([*map(int, re.findall(r"\d+", str(cell)))] for cell in pair)
        if not all(_READING.fullmatch(str(cell)) for cell in pair) or then > now:
            return False
        falls |= then != now
    return falls
