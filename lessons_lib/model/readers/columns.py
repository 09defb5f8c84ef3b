"""Find the columns of a model or a log, whatever kind of object holds the table."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import zip_longest
from typing import Any

from lessons_lib._base.checks import ModelError
from lessons_lib._base.numerals import is_number
from lessons_lib.language import _, ngettext
from lessons_lib.model.labels import tidy
from lessons_lib.model.readers import headings
from lessons_lib.model.values import require_same_index

Rows = list[tuple[int, dict[Any, Any]]]

_BOOLEANS = ("true", "false")  # a further 1 or 0 could be anything
_TOTAL = re.compile(r"(grand |sub-?)?total\w?:?|sum", re.IGNORECASE)
_AMOUNT = re.compile(r"\W*\d[\d.,]*\D{0,9}")  # such as $3, 1,200 or 5 min


def read_table(
    table: Any, wanted: Sequence[str], optional: Sequence[str] = (), strict: bool = True
) -> Rows:
    """Each row's number, from 1, and its tidy cells under the `wanted` and any other headings.

    If `strict`, other columns than the `optional` must be harmless. There may then be no header:
    the `wanted` columns come in order, and a last True or False is the first `optional` one.
    """
    rows: Rows = []
    header, title, is_named = None, None, False
    names, needed = list(wanted), len(wanted)
    for number, is_names, cells in _lines(table, wanted):
        filled, is_first = [cell for cell in cells if cell is not None], not (header or rows)
        if not is_names and (not filled or cells == header or _is_remark(cells, filled, wanted)):
            continue
        is_header = is_names or (not is_named and _is_header(filled, wanted, is_first))
        is_above = is_first and not is_header and (not strict or _is_prose(cells, wanted))
        if is_above or (is_first and _is_title(filled)):
            title = title or (number, cells)  # provided that a header follows
            if strict and headings.gives_a_discount(filled):
                message = _("Row {row} gives a discount factor. Delete it, and give it as gamma.")
                raise ModelError(message.format(row=number))
        elif is_header:
            names = _names(cells, wanted, optional, strict)
            header, title, is_named = cells, None, is_names
            needed = 1 + max(i for i, name in enumerate(names) if name in (*wanted, *optional))
        elif title:
            break
        else:
            row, beyond = dict(zip_longest(names, cells[: len(names)])), cells[len(names) :]
            if optional and not header and beyond and str(beyond[0]).lower() in _BOOLEANS:
                row[optional[0]] = beyond.pop(0)
            if len(cells) < needed or any(cell is not None for cell in beyond):
                raise _wrong_length(number, cells, header or wanted)
            for place, (name, cell) in enumerate(zip(names, cells, strict=False) if strict else ()):
                if name not in wanted and name not in optional:
                    _check_extra(name, place, cell, number, is_log="probability" not in wanted)
            rows.append((number, row))
    if not (strict or header):
        advice = _delimiter_advice(title[1]) if title else ""
        raise ModelError(f"The table needs a header that names {', '.join(wanted)}.{advice}")
    if title:
        raise _wrong_length(*title, wanted)
    if not rows:
        raise ModelError(_("There are no rows. A reader or a generator can be read only once."))
    _check_totals(rows := _without_remarks(rows), wanted)
    return rows if header else _without_column_numbers(rows, wanted)


def delimiter(lines: Sequence[str], cells: int) -> str:
    """The mark that cuts most of the `lines` into at least so many `cells`."""
    fitting = {mark: sum(line.count(mark) >= cells - 1 for line in lines) for mark in "\t;,|"}
    for mark in "\t;":  # decimal commas can make commas fit as well, so these go first
        if 2 * fitting[mark] >= max(fitting[","], fitting["|"], 1):
            return mark
    if any(fitting.values()):
        return max(",|", key=fitting.__getitem__)
    return max(",\t;|", key="".join(lines).count)


def _without_column_numbers(rows: Rows, wanted: Sequence[str]) -> Rows:
    """Drop the first line 0, 1, 2, ... that pandas saves, or refuse it if it could be a row."""
    number, first = rows[0]
    if len(rows) == 1 or any(first[name] != str(k) for k, name in enumerate(wanted)):
        return rows
    rest = rows[1:]
    has_words = any(not any(is_number(row[name]) for _n, row in rest) for name in wanted[:2])
    if has_words or "probability" in wanted:  # which cannot be 3
        return rest
    raise ModelError(
        f"Row {number} is 0, 1, 2, 3, which may be the headings that pandas gave to the columns. "
        f"If so, delete it. If it is data, put the header {','.join(wanted)} above it."
    )


def _without_remarks(rows: Rows) -> Rows:
    """Drop each row that begins with ``#`` and another row's state, unless a move leads there."""
    is_first = next(iter(rows[0][1])) == "state"
    states = {str(row["state"]) for _number, row in rows} if is_first else set()
    remarks = {x for x in states if x.startswith("#") and x[1:].strip() in states}
    if not remarks:
        return rows
    remarks -= {str(row.get("next_state")) for _number, row in rows}
    return [(number, row) for number, row in rows if str(row["state"]) not in remarks]


def _check_totals(rows: Rows, wanted: Sequence[str]) -> None:
    """Refuse a row headed "Total", unless other rows show that this is a label."""
    for number, row in rows[1:]:
        head = next((cell for cell in row.values() if cell is not None), None)
        if isinstance(head, str) and _TOTAL.fullmatch(head):
            if any(other[name] == head for n, other in rows if n != number for name in wanted):
                return
            message = _("Row {row} is a {name!r} of the rows above it. Delete it.")
            raise ModelError(message.format(row=number, name=head))


def _check_extra(name: Any, place: int, cell: Any, row: int, is_log: bool) -> None:
    """Refuse to leave out a number, or a yes or no, that may be part of the problem."""
    if headings.is_bookkeeping(name, place == 0, is_log):
        return
    is_telling = isinstance(cell, str) and (_AMOUNT.fullmatch(cell) or headings.is_flag_word(cell))
    if is_telling or is_number(cell):
        named = _("the column {name!r}").format(name=name)
        column = _("a column with no heading") if name is None else named
        message = _(
            "Row {row} has {cell!r} in {column}, which would be left out. If it matters, work it "
            "into the state or the reward. If not, drop the column, or put 'note' in its heading."
        )
        raise ModelError(message.format(row=row, cell=cell, column=column))


def _lines(table: Any, wanted: Sequence[str]) -> Iterator[tuple[int, bool, list[Any]]]:
    """Each row's number and tidy cells. Names that rows carry come first, marked with True."""
    rows = table
    if hasattr(table, "itertuples"):  # a pandas frame
        has_names = set(table.index.names) - {None, *table.columns}
        if has_names or any(_TOTAL.match(str(last)) for last in table.index[-1:]):
            table = table.reset_index(allow_duplicates=True)
        yield 0, True, [tidy(name) for name in table.columns]
        rows = table.itertuples(index=False, name=None)
    elif isinstance(table, Mapping) and all(map(_is_column, table.values())):
        lengths = {name: len(column) for name, column in table.items()}
        if len(set(lengths.values())) > 1:
            raise ModelError(f"The columns differ in length: {lengths}.")
        require_same_index(table.values())
        yield 0, True, [tidy(name) for name in table]
        rows = zip(*table.values(), strict=True)
    elif _is_dict_of_dicts(table) and _is_header(list(table), wanted):  # as frame.to_dict() is
        places = dict.fromkeys(place for column in table.values() for place in column)
        rows = ({name: column.get(place) for name, column in table.items()} for place in places)
    elif hasattr(table, "fetchone") and table.description:  # a database's cursor
        yield 0, True, [column[0] for column in table.description]
    elif isinstance(table, str | bytes | os.PathLike | Mapping) or not isinstance(table, Iterable):
        raise ModelError(
            f"Expected rows of ({', '.join(wanted)}), not a {type(table).__name__}. For a file, "
            "pass csv.reader(file) or pandas.read_csv(path); for P[s][a], use MDP.from_gymnasium."
        )
    previous = None
    padded: dict[Any, str] = {}
    for number, row in enumerate(rows, start=1):
        names = getattr(row, "_fields", None) or getattr(getattr(row, "dtype", None), "names", None)
        if hasattr(row, "keys"):
            # A csv.DictReader gathers cells beyond its header in a list, under the key None.
            record = dict(row)
            surplus = record.pop(None, [])
            names, row = list(record), [*record.values(), *surplus]
        elif isinstance(row, str | bytes) or not (names or isinstance(row, Iterable)):
            row = [row]
        if names and names != previous:
            yield number, True, [tidy(name) for name in names]
            previous = names
        cells = [tidy(cell) for cell in _unless_boards(row, padded)]
        if len(cells) == 1 and str(cells[0]).startswith("#"):  # perhaps the header of np.savetxt
            words = re.findall(r"[^#\s]+", cells[0])
            cells = words if len(words) == len(wanted) and _is_header(words, wanted) else cells
        yield number, False, cells


def _unless_boards(row: Iterable[Any], padded: dict[Any, str]) -> Iterator[Any]:
    """The cells. Refuses "X  " and " X " in one column, where the spaces must be blank squares."""
    for place, cell in enumerate(row):
        if isinstance(cell, str) and len(core := cell.strip()) + 1 < len(cell) and core:
            other = padded.setdefault((place, core, len(cell)), cell)
            if other != cell and not is_number(core):
                message = _("{one!r} and {other!r} differ only in spaces. Write a blank as '.'.")
                raise ModelError(message.format(one=other, other=cell))
        yield cell


def _is_column(cells: Any) -> bool:
    return isinstance(cells, Sized) and not isinstance(cells, str | Mapping)


def _is_dict_of_dicts(table: Any) -> bool:
    return isinstance(table, Mapping) and all(isinstance(x, Mapping) for x in table.values())


def _is_remark(cells: list[Any], filled: list[Any], wanted: Sequence[str]) -> bool:
    """Whether a row is a remark after ``#``, and not the row of a state with such a name."""
    if not (isinstance(cells[0], str) and cells[0].startswith("#")):
        return False
    return len(filled) < len(wanted) and not any(map(is_number, filled[1:]))


def _is_title(filled: list[Any]) -> bool:
    return sum(not str(cell).startswith("Unnamed: ") for cell in filled) < 3


def _is_prose(cells: list[Any], wanted: Sequence[str]) -> bool:
    """Whether a row has no number and stops short of the last column."""
    return not any(cells[len(wanted) - 1 :]) and not any(map(is_number, cells))


def _is_header(filled: list[Any], wanted: Sequence[str], is_first: bool = False) -> bool:
    """Whether a row has no number, and names every column or, at the top, at least two."""
    if not all(isinstance(cell, str) for cell in filled) or any(map(is_number, filled[::-1])):
        return False
    least = 2 if is_first else len(wanted)
    spellings = ({*filled, *headings.meanings(filled, foreign)} for foreign in (False, True))
    return any(len(words & {*wanted}) >= least for words in spellings)


def _names(cells: list[Any], wanted: Sequence[str], optional: Sequence[str], strict: bool) -> Any:
    """`headings.renamed`, with advice on a header that may be data, or not yet split."""
    try:
        return headings.renamed(cells, wanted, optional, strict)
    except ModelError as error:
        hint = _("If the file has no header, use csv.reader or pandas.read_csv(path, header=None).")
        advice = f" {hint}" if any(map(is_number, cells)) else _delimiter_advice(cells)
        message = _("In the header, {fault}{advice}")
        raise ModelError(message.format(fault=error, advice=advice)) from None


def _delimiter_advice(cells: Sequence[Any]) -> str:
    line = " ".join(cell for cell in cells if isinstance(cell, str))
    mark = delimiter([line], 4)
    advice = _("Split the cells with csv.reader(file, delimiter={mark!r}).")
    return " " + advice.format(mark=mark) if line.count(mark) >= 3 else ""


def _wrong_length(number: int, cells: list[Any], names: Sequence[Any]) -> ModelError:
    while cells and cells[-1] is None:
        cells = cells[:-1]
    place = _("Row {row}").format(row=number) if number else _("The header")
    expected = headings.spoken(*filter(None, names))
    fault = ngettext(
        "{place} has {count} cell, {cells}, where {names} were expected.",
        "{place} has {count} cells, {cells}, where {names} were expected.",
        len(cells),
    ).format(place=place, count=len(cells), cells=cells, names=expected)
    surplus = " " + _("Name any other in a header.") if len(cells) > len(names) else ""
    return ModelError(fault + (_delimiter_advice(cells) or surplus))
