"""What the heading of a column means, in English or in any language that has a catalogue."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from lessons_lib._base.checks import ModelError
from lessons_lib._base.numerals import is_number, read_flag, read_number
from lessons_lib.language import Term, _, current_language, translations

# For each column, a label that the catalogues translate, and further English spellings.
_SPELLINGS = {
    "state": (Term("State"), "s st stateid from fromstate currentstate source obs observation"),
    "action": (Term("Action"), "a at act actionid actiontaken"),
    "next_state": (
        Term("Next state"),
        "next to tostate newstate target successor state' s' sp sprime snext nexts s2 nextobs "
        "nextobservation st1 statenext nextstateid resultingstate",
    ),
    "probability": (Term("Probability"), "prob p chance"),
    "reward": (Term("Reward"), "r rt rt1 rew payoff"),
    "terminated": (Term("Terminated"), "terminal isterminal isterminated termination"),
    "done": (Term("Done"), "d isdone end episodeend endofepisode"),
    "truncated": (Term("Truncated"), "truncation timeout"),
}
_COSTS = Term("cost loss penalty fee bonus")
_WEIGHTS = Term("count weight frequency freq n")
_ENDINGS = Term("done ended over finished terminal terminated termination endreason")
_DISCOUNTS = Term("discount gamma")
# Words that show that a column would change the model, with what to do instead.
_MEANINGFUL = {
    _COSTS: Term("costs or prizes. Put them in reward, a cost with a minus"),
    _WEIGHTS: Term("weights. Repeat each row, or give its probability"),
    _DISCOUNTS: Term("a discount. Give one for the whole model, as gamma"),
    _ENDINGS: Term("the end of an episode. Name it done"),
}
# A column only keeps track of the rows if its heading has one of the notes, or only counters.
_NOTES = Term("note comment remark description source id")
_COUNTERS = Term("index idx row line episode ep trial run seed")
_NUMBERS = Term("number num no")  # alone, and not in front, these may count repeats
_CLOCKS = Term("step timestep timestamp date")
_TIMES = Term("t time")  # in a model, these and the clocks may be durations
_EPISODES = Term("episode ep run trajectory")
_SUBJECTS = Term("user customer patient session trip game")  # each id has an episode of its own


def key(name: Any) -> str:
    """A heading without case, accents, spaces, punctuation or a unit in brackets."""
    text = unicodedata.normalize("NFKD", str(name).casefold())
    return re.sub(r"(?<=.)[(\[].*|[^\w']|_", "", re.sub("[′’]", "'", text))


@cache
def _meanings(foreign: bool) -> dict[str, str]:
    return {
        key(word): column
        for column, (label, others) in _SPELLINGS.items()
        for word in (label, *others.split(), *(translations(label) if foreign else ()))
    }


def meanings(names: Iterable[Any], foreign: bool) -> list[str]:
    """The column that each heading names, or else its `key`. Only `foreign` loads catalogues."""
    known = _meanings(foreign)
    return [known.get(word, known.get(word.removesuffix("s"), word)) for word in map(key, names)]


def spoken(*columns: Any) -> str:
    """Columns as an error names them: as in code or, in another language, by their headings."""
    is_foreign = current_language() != "en"
    return ", ".join(
        _(_SPELLINGS[name][0]).lower() if is_foreign and name in _SPELLINGS else str(name)
        for name in columns
    )


def is_nameless(name: Any) -> bool:
    """Whether this is what pandas or a named tuple calls a column that has no heading."""
    return re.fullmatch(r"_?\d", str(name)) is not None


def renamed(
    names: Sequence[Any], wanted: Sequence[str], optional: Sequence[str], strict: bool
) -> list[Any]:
    """The headings, with the `wanted` and `optional` ones so spelt. See `read_table`."""
    foreign = not set(wanted) <= {*map(str, names), *meanings(names, foreign=False)}
    found = meanings(names, foreign)
    found = [str(x) if str(x) in wanted else meant for x, meant in zip(names, found, strict=True)]
    nameless = [i for i, name in enumerate(names) if is_nameless(name)]
    missing = [column for column in wanted if column not in found]
    placed = [dict(zip(nameless, missing, strict=False)).get(i, x) for i, x in enumerate(found)]
    # A named tuple renames "Next state" to _2. In a log, "0", "1", "2", "3" may be the first row.
    is_plain = missing in (list(wanted), ["next_state"]) and list(names[-4:]) != list("0123")
    is_in_order = len(nameless) == len(missing) and [x for x in placed if x in wanted] == [*wanted]
    found = placed if is_plain and is_in_order else found
    for name, meaning in zip(names, found, strict=True):
        if strict and meaning not in (*wanted, *optional):
            _check_harmless(name, meaning, foreign, is_extra=set(wanted) <= set(found))
    if absent := [column for column in wanted if column not in found]:
        message = _("no column named {column!r} is among {found}. Name the columns {wanted}.")
        column, expected = spoken(absent[0]), spoken(*wanted)
        raise ModelError(message.format(column=column, found=list(names), wanted=expected))
    spelt = list(names)
    for column in (*wanted, *optional):
        matches = [i for i, meaning in enumerate(found) if meaning == column]
        if column in ("state", "action", "next_state"):  # "source" may be a note beside "state"
            matches = [i for i in matches if key(names[i]) == key(column)] or matches
        if len(matches) > 1:
            message = _("the columns {one!r} and {other!r} mean the same.")
            raise ModelError(message.format(one=names[matches[0]], other=names[matches[1]]))
        if matches:
            spelt[matches[0]] = column
    return spelt


@cache
def is_bookkeeping(name: Any, is_first: bool, is_log: bool) -> bool:
    """Whether a column only numbers, dates or explains the rows, as a saved index does."""
    if name in (None, "#") or str(name).startswith("Unnamed: "):
        return is_first or str(name).startswith("Unnamed: 0")
    words = _words(name)
    for foreign in (False, True):
        kinds = [_COUNTERS, _CLOCKS, _TIMES] if is_log else [_COUNTERS]
        counters = {x for kind in kinds for x in _known(kind, foreign, "")}  # "trials" are counts
        if is_first or words & counters:
            counters |= _known(_NUMBERS, foreign, plural="")
        if words & _known(_NOTES, foreign) or (words and words <= counters):
            return True
    return False


@cache
def names_an_episode(name: Any) -> bool:
    """Whether rows with different cells under this heading belong to different episodes."""
    words = _words(name) - {"idx", "index", *_known(_NUMBERS, foreign=True, plural="")}
    kinds = (_EPISODES, _SUBJECTS) if "id" in words else (_EPISODES,)
    return any(words - {"id"} == {x} for kind in kinds for x in _known(kind, True, plural=""))


def is_clock(name: Any) -> bool:
    """Whether a column rises through an episode. "t" may count down, and "time" may be the hour."""
    return key(name) in _known(_CLOCKS, foreign=True, plural="")


@cache
def is_flag_word(cell: str) -> bool:
    """Whether a cell says yes or no, or that an episode is over."""
    word = re.sub("^(game|episode)", "", key(cell))
    return read_flag(cell) is not None or word in _known(_ENDINGS, True) or cell == "LAST"


def gives_a_discount(cells: Sequence[Any]) -> bool:
    """Whether the filled cells of a row are a name for γ and its value."""
    is_pair = len(cells) == 2 and is_number(cells[1]) and 0 <= read_number(cells[1]) <= 1
    return is_pair and bool(_words(cells[0]) & {"γ", *_known(_DISCOUNTS, foreign=True)})


def _words(name: Any) -> set[str]:
    return set(map(key, re.findall(r"[A-Z]?[^\W\d_A-Z]{2,}|[A-Z]{2,}|Id|^.$", str(name))))


def _known(words: str, foreign: bool, plural: str = "s") -> set[str]:
    """These words and their plurals, in English or in every language."""
    spelled = " ".join([words, *(translations(words) if foreign else ())]).split()
    return {key(word) + ending for word in spelled for ending in ("", plural)}


def _check_harmless(name: Any, meaning: str, foreign: bool, is_extra: bool) -> None:
    """Refuse to leave out a column that would change the model."""
    if meaning == "probability":
        raise ModelError(f"a log has no column {name!r}. For a model, use MDP.from_transitions.")
    if is_extra and is_nameless(name):
        message = _("the extra column {name!r} has no heading. Name it, or drop it.")
        raise ModelError(message.format(name=name))
    for signs, advice in _MEANINGFUL.items():
        if {key(name), *_words(name)} & _known(signs, foreign):
            message = _("the column {name!r} seems to hold {what}. If it does not, drop it.")
            raise ModelError(message.format(name=name, what=_(advice)))
