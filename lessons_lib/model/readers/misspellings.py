"""Labels that were meant to be one: "High" beside "high", or a lone "hihg" or "hgh"."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lessons_lib._base.checks import ModelError
from lessons_lib._base.numerals import is_number, read_number
from lessons_lib.language import _
from lessons_lib.model.labels import Labels
from lessons_lib.model.outcomes import Transitions

_UNSEEN = re.compile(r"[\0\xad\u200b-\u200f\u2060\ufeff]")
_JOINER = re.compile(r"(?<=[^\W_])_(?=[^\W_])|(?<=[^\W\d_])[-–](?=[^\W\d_])")  # not a board's __
_CODE = re.compile(r"[ /,]|^0[01]+$")  # "20/10", "4,10" and "001" are labels with parts
_WORD = re.compile(r"[^\W\d_][^\W\d_A-Z]{3,}")


def twins(labels: Labels) -> list[tuple[int, int]]:
    """Pairs of labels that differ only in how they were typed."""
    first: dict[Any, int] = {}
    forms = map(_gist, labels)
    return [(i, j) for j, form in enumerate(forms) if (i := first.setdefault(form, j)) != j]


def _gist(name: Any) -> str:
    """A label apart from case, spacing, hyphens, a full stop and the spelling of a number."""
    text = unicodedata.normalize("NFKC", str(name)).casefold().replace("’", "'")
    text = " ".join(_JOINER.sub(" ", _UNSEEN.sub("", text)).split()).rstrip(". ")
    if not _CODE.search(text) and (len(text) < 16 or "." in text) and is_number(text):
        return f"{read_number(text) + 0.0:.15g}"  # 0.1 + 0.2 is 0.3
    return text.replace(", ", ",")


def _typos(labels: Labels, uses: np.ndarray) -> list[tuple[int, int]]:
    """Pairs of words, one used only once, with two letters swapped or with one left out.

    A changed letter shows no slip: "left" and "lift" are both actions. A letter left out counts
    only in states, which fill two columns of `uses`: a real one is mostly both reached and left.
    """
    counts = np.bincount(uses.ravel(), minlength=len(labels))
    words = {i: name for i, name in enumerate(labels) if _is_word(name)}
    return _swaps(words, counts) + (_omissions(labels, words, counts) if uses.shape[1] > 1 else [])


def _is_word(name: Any) -> bool:
    """Codes such as "hthh" have few letters, so that any two are near."""
    return isinstance(name, str) and len(name) > 3 and len({*filter(str.isalpha, name)}) > 2


def _swaps(words: dict[int, str], counts: np.ndarray) -> list[tuple[int, int]]:
    """Letters that come in many orders, as in "abcd", "abdc" and "acbd", are a code."""
    anagrams = defaultdict(list)
    for i, name in words.items():
        anagrams["".join(sorted(name))].append(i)
    pairs = (group for group in anagrams.values() if len(group) == 2 and min(counts[group]) == 1)
    return [(i, j) for i, j in pairs if _is_swap(words[i], words[j])]


def _omissions(labels: Labels, words: dict[int, str], counts: np.ndarray) -> list[tuple[int, int]]:
    """If two labels a letter apart both recur, as "abcd" and "abd" may, all such are a code."""
    found = ((i, labels.find(short)) for i, name in words.items() for short in _shortened(name))
    pairs = [(i, j) for i, j in found if j is not None]
    if any(min(counts[i], counts[j]) != 1 for i, j in pairs):
        return []
    return [(i, j) for i, j in pairs if max(counts[i], counts[j]) > 2]


def _shortened(name: str) -> list[str]:
    """`name` less each inner letter in turn. An ending may make another word: "plan", "plant"."""
    places = (k for word in _WORD.finditer(name) for k in range(word.start() + 1, word.end() - 1))
    return [name[:k] + name[k + 1 :] for k in places]


def _is_swap(one: str, other: str) -> bool:
    first, *rest = (k for k, (a, b) in enumerate(zip(one, other, strict=True)) if a != b)
    return first > 0 and rest == [first + 1] and one[first : first + 2].isalpha()


def refuse_twins(labels: Labels, uses: np.ndarray, numbers: Sequence[int], advice: str) -> None:
    """Refuse "High" beside "high". In a log, no sum of probabilities would give the slip away.

    Each row of `uses` has the indices of the labels in one row of the log.
    """
    for pair in twins(labels) + _typos(labels, uses):
        usual, rare = sorted(pair, key=lambda i: -(uses == i).sum())
        raise ModelError(
            f"Row {numbers[(uses == rare).any(axis=1).argmax()]} has {labels[rare]!r}. "
            f"Did you mean {labels[usual]!r}? If they differ, rename one{advice}."
        )


def refuse_split_states(states: Labels, outcomes: Transitions, start: Any) -> None:
    """Refuse rows that give some actions to "home" and others to an unreachable "Home"."""
    origins, actions, targets = outcomes[:3]
    for pair in twins(states) + _typos(states, np.column_stack([origins, targets])):
        one, other = (set(actions[origins == s].tolist()) for s in pair)
        is_word = len(str(states[pair[0]])) > 1 and re.search(r"[^\W\d]", str(states[pair[0]]))
        for s, twin in (pair[::-1], pair) if is_word and one and other and not one & other else ():
            is_start = states[s] in (start if isinstance(start, Mapping) else [str(start)])
            if not is_start and not ((targets == s) & (origins != s)).any():
                message = _(
                    "No other state leads to {state!r}. Did you mean {twin!r}? If they are "
                    "different states, make their names less alike."
                )
                raise ModelError(message.format(state=states[s], twin=states[twin]))
