"""Read a model or a log from labelled rows, and catch the slips that would silently change it."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lessons_lib._base.checks import NOISE, ROUNDING, ModelError, written
from lessons_lib._base.numerals import has_decimal_comma, read_flag, read_number
from lessons_lib.language import _
from lessons_lib.model.assemble import Parts, assemble
from lessons_lib.model.labels import Labels, meant, plain, refuse_mask, suggestion, tidy
from lessons_lib.model.outcomes import Transitions
from lessons_lib.model.readers.columns import read_table
from lessons_lib.model.readers.headings import spoken
from lessons_lib.model.readers.misspellings import refuse_split_states, twins
from lessons_lib.model.readers.numbering import PAY_ON_ENTRY, among, end_episodes, number_labels
from lessons_lib.model.values import is_default_index

COLUMNS = ("state", "action", "next_state", "probability", "reward")
FLAGS = ("terminated", "done", "truncated")


class Row(NamedTuple):
    number: int
    state: Hashable
    action: Hashable
    next_state: Hashable
    probability: float  # 1 in a log
    reward: float
    done: bool


def read_transitions(table: Any, terminal: Any, start: Any) -> Parts:
    """See `MDP.from_transitions`."""
    rows = read_rows(table, COLUMNS)
    states, actions, outcomes, ends = number_rows(rows, terminal)
    done = np.array([row.done for row in rows])
    states, outcomes, ends = end_episodes(states, outcomes, done, ends, strict=True)
    for s in np.flatnonzero(~ends & ~among(states, outcomes.states))[:1]:
        row = rows[(outcomes.next_states == s).argmax()].number
        hint = suggestion(states[s], (name for name in states if name != states[s]))
        message = _(
            "Row {row} leads to state {state!r}, which has no rows of its own.{hint} If "
            "the episode ends there, name it in terminal."
        )
        raise ModelError(message.format(row=row, state=states[s], hint=hint))
    start = tidy(start) if isinstance(start, str) else start
    refuse_split_states(states, outcomes, start)
    question = " " + _("Are {one!r} and {other!r} meant to be the same?")
    alike = [(labels[i], labels[j]) for labels in (states, actions) for i, j in twins(labels)[:1]]
    advice = "".join(question.format(one=one, other=other) for one, other in alike)
    return {**assemble(states, actions, outcomes, ends, advice), "start": start}


def read_rows(table: Any, columns: Sequence[str]) -> list[Row]:
    """The checked rows of a table with these `columns`, and with any that end an episode."""
    raw = read_table(table, columns, FLAGS)
    commas = any(has_decimal_comma(cells.get(name)) for _n, cells in raw for name in COLUMNS[3:])
    rows = [_read_row(number, cells, commas) for number, cells in raw]
    for name in FLAGS:  # a blank means no, unless other rows say no in words
        said = {cells.get(name) for _number, cells in raw}
        if None in said and any(read_flag(cell) is False for cell in said - {None}):
            number = next(number for number, cells in raw if cells.get(name) is None)
            message = _("Row {row} does not say whether the episode is {flag}.")
            raise ModelError(message.format(row=number, flag=spoken(name)))
    return rows


def _read_row(number: int, cells: dict[str, Any], decimal_commas: bool) -> Row:
    state, action, after = cells["state"], cells["action"], cells["next_state"]
    for column in COLUMNS[:3]:
        if cells[column] is None and column != "next_state":
            message = _(
                "Row {row} has no {column}: the cell is blank or NaN. None counts as blank."
            )
            raise ModelError(message.format(row=number, column=spoken(column)))
        if not _is_hashable(cells[column]):
            raise ModelError(f"Row {number}: the {column} {cells[column]!r} is not hashable.")

    def error(column: str, problem: object) -> ModelError:
        row = _("Row {row} (state {state!r}, action {action!r})")
        place = row.format(row=number, state=state, action=action)
        message = _("{place}: the {column} {problem}.")
        return ModelError(message.format(place=place, column=spoken(column), problem=problem))

    def read(column: str) -> float:
        try:
            return read_number(cells.get(column, 1), decimal_commas)
        except ValueError as problem:
            raise error(column, problem) from None

    def flag(column: str) -> bool:
        if (said := cells.get(column) is not None and read_flag(cells[column])) is None:
            raise error(column, _("cell is {cell!r}, not True or False").format(cell=cells[column]))
        return said

    probability = read("probability")
    reward = math.nan if probability == 0 and cells["reward"] is None else read("reward")
    if not -NOISE <= probability <= 1 + ROUNDING:
        problem = _("is {value}. It must be from 0 to 1")
        raise error("probability", problem.format(value=written(probability)))
    if probability == 0 and not reward < math.inf:
        reward = 0.0  # never paid
    if "probability" not in cells and not math.isfinite(reward):
        raise error("reward", _("is {value}, not a finite number").format(value=reward))
    if not reward < math.inf:
        problem = _("is {value}. It must be finite, or -inf for an unavailable action")
        raise error("reward", problem.format(value=reward))
    return Row(number, state, action, after, probability, reward, is_end(cells, flag))


def is_end(cells: dict[str, Any], flag: Callable[[str], bool]) -> bool:
    """Whether a row's flags end the episode. Old Gym's "done" is also set by a time limit."""
    done = flag("done") and cells.get("terminated") is None and not flag("truncated")
    return flag("terminated") or done


def number_rows(rows: list[Row], terminal: Any) -> tuple[Labels, Labels, Transitions, np.ndarray]:
    """The states, the actions, the rows as indices, and which states are named in `terminal`."""
    origins = dict.fromkeys(row.state for row in rows)
    reached = dict.fromkeys(row.next_state for row in rows)
    terminal = _terminal_labels(terminal, {*origins, *reached, *map(meant, reached)})
    if None in reached and None not in terminal:
        for row in (row for row in rows if row.next_state is None and not row.done):
            message = _(
                "Row {row} has no next_state: the cell is blank or NaN. If that marks the end of "
                "an episode, give terminal=[None]."
            )
            raise ModelError(message.format(row=row.number))
    states, numbers = number_labels(origins, [*reached, *terminal], reached.keys() & terminal)
    refuse_mask(terminal, len(states), "terminal")
    actions, moves = number_labels(row.action for row in rows)
    indices = [(numbers[row.state], moves[row.action], numbers[row.next_state]) for row in rows]
    outcomes = Transitions(*np.array(indices).T, *np.array([row[4:6] for row in rows]).T)
    ends = among(states, np.array([numbers[name] for name in terminal], dtype=int))
    for s in np.flatnonzero(ends & ~among(states, np.r_[outcomes.states, outcomes.next_states])):
        _check_unused_terminal(states[s], [states[live] for live in np.flatnonzero(~ends)])
    return states, actions, outcomes, ends


def _is_hashable(name: Any) -> bool:
    try:
        hash(name)
    except TypeError:
        return False
    return True


def _terminal_labels(terminal: Any, known: set[Any]) -> list[Any]:
    """A list of labels from a collection of them, or from one alone."""
    if terminal is None:
        return []
    if hasattr(terminal, "iloc") and terminal.ndim == 1:  # its index may name the states
        is_listing = terminal.dtype != bool and all(tidy(name) in known for name in terminal)
        is_keyed = not (is_listing or is_default_index(terminal.index)) or terminal.dtype == bool
        terminal = terminal.to_dict() if is_keyed else terminal
    if isinstance(terminal, Mapping):
        if all(isinstance(plain(said), bool) for said in terminal.values()):
            terminal = [name for name, said in terminal.items() if said]
        elif any(terminal.values()):
            raise ModelError(f"terminal gives rewards to its states, {PAY_ON_ENTRY}")
    if isinstance(terminal, str | bytes) or not isinstance(terminal, Iterable):
        terminal = [terminal]
    elif isinstance(terminal, set | frozenset):
        terminal = sorted(terminal, key=repr)
    elif isinstance(terminal, tuple) and terminal and _is_hashable(terminal) and terminal in known:
        if all(part in known for part in terminal):
            raise ModelError(f"terminal={terminal!r} may be one state or several. Give a list.")
        terminal = [terminal]
    names = [tidy(name) for name in terminal]
    for name in names:
        is_mask = isinstance(name, bool) and not any(state is name for state in known)
        is_stray = (name is None or callable(name)) and name not in known
        if is_mask or is_stray or not _is_hashable(name):
            message = _("terminal must list state labels, and {name!r} is not one.")
            raise ModelError(message.format(name=name))
    return names


def _check_unused_terminal(name: Any, live: list[Any]) -> None:
    """A terminal state that no row mentions is harmless, unless it misspells a live one."""
    stem = re.sub(r"\d", "", str(name))  # "room 5" is no misspelling of "room 4"
    others = {x: re.sub(r"\d", "", str(x)) for x in live}  # nor is "paid" one of "unpaid"
    alike = (x for x, text in others.items() if not (text.endswith(stem) or stem.endswith(text)))
    if hint := suggestion(name, alike):
        message = _("terminal names {name!r}, which no row mentions.{hint}")
        raise ModelError(message.format(name=name, hint=hint))
