"""Read a map as people type it, and say where a wrong one goes wrong."""

import os
import re
from collections import Counter
from collections.abc import Collection
from numbers import Integral
from typing import Any

from lessons_lib.language import _
from lessons_lib.model import ModelError, require_memory
from lessons_lib.model.labels import tidy
from lessons_lib.model.layout import FLOOR, START, WALL

_BLANK, _UNNAMED = "\0", "\1"  # a blank cell; a "." or "#" where floor and wall are otherwise
_INVISIBLE = "\ufeff\u200b\ufe0f"  # a byte-order mark, a zero-width space, an emoji's tail
_SEPARATORS = ",;|│\"'"  # what a spreadsheet or a table puts around cells
_ELLIPSIS = "…"  # what a word processor makes of three floor cells
_LINE_END = re.compile(r"\r\n?|[\n\x85\u2028\u2029]")
_RULE = re.compile(r"[\s|+:┌-╋]*(--|─)[-\s|+:─┌-╋]*")  # a line between the rows of a drawn table
_BYTES_PER_CHARACTER = 24  # for its copies, and for the arrays that have the map's shape


def read_map(source: Any, exits: Collection[str], floor: str, wall: str) -> list[str]:
    """The rows of a map, with one character for each cell, and with the usual floor and wall."""
    spellings = _spellings(exits, floor := visible(floor), wall := visible(wall))
    typed = [line.replace("\xa0", " ") for line in _lines(source)]
    text = "\n".join(typed)
    has_floor, mark = FLOOR in text.translate(spellings), _delimiter(text, spellings)
    if (
        any(bar in text and spellings[ord(bar)] == " " for bar in "|│")
        and ord("-") not in spellings
    ):
        typed = ["" if _RULE.fullmatch(line) else line for line in typed]
    if mark:
        typed = _mark_empty_cells(typed, mark, spellings, padded=has_floor and " " not in floor)
    elif " " in floor:
        typed = _mark_spaces(typed, spellings, has_floor)
    lines = dict(enumerate(typed, start=1))
    packed = {number: "".join(line.translate(spellings).split()) for number, line in lines.items()}
    rows = {number: row for number, row in packed.items() if row}
    if not rows:
        raise ModelError(_("The map is empty."))
    page = _Page(lines, rows, spellings)
    page.check_symbols(floor, wall, list(exits))
    if not mark and " " not in floor:
        page.check_gaps(has_floor)
    page.check_widths()
    page.check_start()
    return list(rows.values())


def visible(symbols: Any) -> Any:
    """Symbols as text, without the unseen characters that come with an emoji or a paste."""
    symbols = str(symbols) if isinstance(symbols, Integral) else symbols
    return re.sub(f"[{_INVISIBLE}]", "", symbols) if isinstance(symbols, str) else symbols


def drawn_as(symbol: str) -> str:
    """An exit's symbol on the tidy map, where "." and "#" always mean floor and wall."""
    return {FLOOR: "•", WALL: "♯"}.get(symbol, symbol)


def _lines(source: Any) -> list[str]:
    if isinstance(source, str) and re.fullmatch(r".*\w\.(txt|csv|map|lay)", source):
        raise ModelError(f"Text is read as the map itself. For a file, give Path({source!r}).")
    if isinstance(source, os.PathLike):
        try:
            with open(source, encoding="utf-8-sig") as file:
                source = file.read()
        except UnicodeDecodeError:
            raise ModelError(f"{os.fspath(source)} is not UTF-8 text. Save it as UTF-8.") from None
    if hasattr(source, "columns"):
        if any(isinstance(name, str) for name in source.columns):
            raise ModelError("The frame's headings may be the map's top row. Use header=None.")
        source = source.to_numpy()
    try:
        lines = _LINE_END.split(source) if isinstance(source, str) else list(source)
        length = sum(map(len, lines))
        require_memory(length * _BYTES_PER_CHARACTER, f"A map of {length:,} characters")
        return [line if isinstance(line, str) else _joined(line) for line in lines]
    except TypeError:
        kind = type(source).__name__
        raise ModelError(f"A map is text, a list of rows of text or a Path, not {kind}.") from None


def _joined(cells: Any) -> str:
    """A row of cells as a line of a table. An array may hold b"F" for F, and 1.0 or True for 1."""
    cells = (cell.decode() if isinstance(cell, bytes) else tidy(cell) for cell in cells)
    cells = (f"{cell:g}" if isinstance(cell, int | float) else cell for cell in cells)
    return "\t".join("" if cell is None else str(cell) for cell in cells)


def _spellings(exits: Collection[str], floor: str, wall: str) -> dict[int, str]:
    """A translation table from what may be typed to the symbols meant. Exact symbols win."""
    if not (isinstance(floor, str) and isinstance(wall, str)) or " " in wall:
        raise ModelError(
            _('floor and wall are symbols, as in floor="F ". Only floor may be a space.')
        )
    for twice in sorted({*floor} & {*wall} | {*floor, *wall} & {*exits}):
        message = _("{symbol!r} is in more than one of floor, wall and exits.")
        raise ModelError(message.format(symbol=twice))
    symbols = {symbol: drawn_as(symbol) for symbol in (START, *exits)}
    symbols |= dict.fromkeys(floor.replace(" ", _BLANK), FLOOR) | dict.fromkeys(wall, WALL)
    table = dict.fromkeys(_SEPARATORS, " ") | dict.fromkeys(_INVISIBLE, "")
    table |= dict.fromkeys(FLOOR + WALL, _UNNAMED) | {_ELLIPSIS: symbols.get(".", _UNNAMED) * 3}
    table |= {typed.swapcase(): symbols[typed] for typed in symbols if len(typed.swapcase()) == 1}
    return {ord(typed): meant for typed, meant in (table | symbols).items()}


def _delimiter(text: str, spellings: dict[int, str]) -> str:
    """The mark that stands between the cells, if the map is a table."""
    found = {mark for mark in "|│;," if re.search(rf"\S *\{mark} *\S", text)}
    found |= {"\t"} if re.search(r"\S *\t", text) else set()
    return next((x for x in "|│;,\t" if x in found and spellings.get(ord(x), " ") == " "), "")


def _mark_empty_cells(
    lines: list[str], mark: str, spellings: dict[int, str], padded: bool
) -> list[str]:
    """Mark the empty cells of a table. A spreadsheet may have `padded` it with more, all round."""
    table = {i: line.split(mark) for i, line in enumerate(lines) if mark in line or line.strip()}
    is_filled = [[bool(cell.translate(spellings).strip()) for cell in x] for x in table.values()]
    used = [i for i, filled in zip(table, is_filled, strict=True) if any(filled)]
    left = min((filled.index(True) for filled in is_filled if any(filled)), default=0)
    is_framed = mark in "|│" and not any(filled[0] or filled[-1] for filled in is_filled)
    marked = list(lines)
    for (i, cells), filled in zip(table.items(), is_filled, strict=True):
        first, stop = 0, len(cells)
        for cell in cells if sum(filled) > 1 else ():
            if len(cell.translate(spellings).strip()) > 1:
                message = _("The map has the cell {cell!r} on line {line}. Give each one symbol.")
                raise ModelError(message.format(cell=cell.strip(), line=i + 1))
        if is_framed:  # an outer bar has no cell beyond it
            first, stop = 1, stop - 1
        elif padded and any(filled):
            first, stop = left, stop - filled[::-1].index(True)
        elif padded and not used[0] < i < used[-1]:
            stop = 0
        ends = (_BLANK if first <= j < stop and not filled[j] else " " for j in range(len(cells)))
        marked[i] = "".join(cell + end for cell, end in zip(cells, ends, strict=True))
    return marked


def _mark_spaces(lines: list[str], spellings: dict[int, str], has_floor: bool) -> list[str]:
    """Mark each space as a cell, apart from the margin of an indented map."""
    drawn = [line for line in lines if line.strip()]
    margin = min((len(line) - len(line.lstrip()) for line in drawn), default=0)
    cores = [line[margin:].rstrip().translate(spellings) for line in drawn]
    is_spaced = not "".join(core[1::2] for core in cores).strip()
    if is_spaced and cores and re.fullmatch("#( #){2,}", cores[0]) and cores[-1] == cores[0]:
        raise ModelError(_("The map has spaces between its cells, so write '.' for floor."))
    is_solid = has_floor and len({*map(len, cores)}) == 1 and " " not in "".join(cores)
    if is_solid or all(core[:1] == WALL == core[-1:] for core in cores):
        return [line[:margin] + line[margin:].rstrip().replace(" ", _BLANK) for line in lines]
    if lines[0] or lines[-1].strip():
        margin = 0
    elif margin - len(lines[-1]) in (0, 4):  # in triple quotes, indented as code is
        lines[-1] = ""
    else:
        raise ModelError(
            _(
                "The map's margin cannot be told from blank cells. Line up its first column "
                "with the closing quotes, or give a list of rows."
            )
        )
    # An editor may have trimmed a row of blanks to nothing. Leave it one, to be found too short.
    inner = range(lines.index(drawn[0]), len(lines) - lines[::-1].index(drawn[-1]))
    lines = [line.ljust(margin + 1) if i in inner else line for i, line in enumerate(lines)]
    return [line[:margin] + line[margin:].replace(" ", _BLANK) for line in lines]


class _Page:
    """The `lines` as typed and the `rows` read from them, both keyed by line number."""

    def __init__(self, lines: dict[int, str], rows: dict[int, str], spellings: dict[int, str]):
        self.lines, self.rows, self.spellings = lines, rows, spellings

    def column(self, number: int, cell: int) -> int:
        """Where a cell was typed, counted from 1 as an editor does."""
        columns = [
            column
            for column, typed in enumerate(self.lines[number], start=1)
            for _ in typed.translate(self.spellings).strip()
        ]
        return columns[cell] if cell < len(columns) else columns[-1] + 1

    def place(self, number: int, cell: int) -> str:
        column = self.column(number, cell)
        return _("line {line}, column {column}").format(line=number, column=column)

    def check_symbols(self, floor: str, wall: str, exits: list[str]) -> None:
        known = "".join([FLOOR, WALL, START, *map(drawn_as, exits)])
        unknown = re.compile(f"[^{re.escape(known)}]")
        for number, row in self.rows.items():
            if found := unknown.search(row):
                column = self.column(number, found.start())
                if (symbol := self.lines[number][column - 1]) == _BLANK:
                    raise _blank_cell(number, column)
                message = _(
                    "The map has an unknown symbol {symbol!r} at line {line}, column {column}. "
                    "If it is floor, give floor={floor!r}; if a wall, wall={wall!r}. If the "
                    "episode ends there, add it to exits, now {exits}."
                )
                ways = {"floor": floor + symbol, "wall": wall + symbol, "exits": exits}
                raise ModelError(message.format(symbol=symbol, line=number, column=column, **ways))

    def check_gaps(self, has_floor: bool) -> None:
        """Refuse spaces that stand for cells: dropping them would silently shrink the map."""
        lines = {number: self.lines[number].translate(self.spellings) for number in self.rows}
        margin = min(len(line) - len(line.lstrip()) for line in lines.values())
        is_block = len({*map(len, lines.values())}) == 1
        shapes = {re.sub(r"\S", "x", line[margin:].rstrip()) for line in lines.values()}
        for number in set(range(min(lines), max(lines))) - lines.keys() if is_block else ():
            if self.lines[number] == " " * len(lines[min(lines)]):  # a whole row of blanks
                raise _blank_cell(number, margin + 1)
        spaced = r"x+|x(\s+x)+" if has_floor else r"x+|x(\sx)+"
        if len(shapes) == 1 and re.fullmatch(spaced, min(shapes)):
            return  # a steady margin, and a gap between all cells or between none
        for number, line in lines.items() if is_block or not has_floor else ():
            if gap := re.search(r"\s", line[margin:]):
                raise _blank_cell(number, margin + gap.start() + 1)

    def check_widths(self) -> None:
        usual = Counter(map(len, self.rows.values())).most_common(1)[0][0]
        model = next(number for number, row in self.rows.items() if len(row) == usual)
        for number, row in self.rows.items():
            if len(row) != usual:
                message = _(
                    "The map is ragged at {place}: that row is {width} cells wide, but the "
                    "one on line {line} is {usual}."
                )
                at = self.place(number, min(len(row), usual))
                raise ModelError(message.format(place=at, width=len(row), line=model, usual=usual))

    def check_start(self) -> None:
        starts = [(n, at.start()) for n, row in self.rows.items() for at in re.finditer(START, row)]
        if len(starts) > 1:
            message = _("The map has two starts, at {one} and at {other}.")
            one, other = (self.place(*start) for start in starts[:2])
            raise ModelError(message.format(one=one, other=other))


def _blank_cell(line: int, column: int) -> ModelError:
    message = _(
        "The map has a blank cell at line {line}, column {column}. Write '.' for floor, "
        "or give floor=' ' to say that a blank is floor."
    )
    return ModelError(message.format(line=line, column=column))
