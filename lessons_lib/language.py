"""The language in which tables, plots and labs write their labels and numbers."""

import gettext
import io
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from numbers import Integral
from typing import NamedTuple

_LOCALE = os.path.join(os.path.dirname(__file__), "locale")
NOISE = 1e-12  # a number this small is shown as 0: it is rounding, and differs between computers


class _Language(NamedTuple):
    code: str
    catalogue: gettext.NullTranslations
    decimal_mark: str


_everywhere = _ENGLISH = _Language("en", gettext.NullTranslations(), ".")
_in_block: ContextVar[_Language] = ContextVar("language")  # each thread has its own


def set_language(language: str) -> None:
    """Write labels and numbers in `language` from now on, such as ``"it"`` or ``"pt_BR"``."""
    global _everywhere
    if _in_block.get(None):
        _in_block.set(_load(language))
    else:
        _everywhere = _load(language)


@contextmanager
def using_language(language: str) -> Iterator[None]:
    """Use `language` inside a ``with`` block only, and in this thread only."""
    token = _in_block.set(_load(language))
    try:
        yield
    finally:
        _in_block.reset(token)


@cache
def _load(language: str) -> _Language:
    if language == "en":
        return _ENGLISH
    from babel.messages import mofile, pofile
    from babel.numbers import get_decimal_symbol

    known = ["en", *_translated()]
    if language not in known:
        raise ValueError(f"There is no catalogue for {language!r}. Choose from {known}.")
    compiled = io.BytesIO()
    with open(os.path.join(_LOCALE, f"{language}.po"), "rb") as file:
        mofile.write_mo(compiled, pofile.read_po(file, locale=language))
    compiled.seek(0)
    return _Language(language, gettext.GNUTranslations(compiled), get_decimal_symbol(language))


def _translated() -> list[str]:
    return sorted(name[:-3] for name in os.listdir(_LOCALE) if name.endswith(".po"))


@cache
def translations(message: str) -> list[str]:
    """One of the library's labels in each language that has a catalogue."""
    return [_load(language).catalogue.gettext(message) for language in _translated()]


def current_language() -> str:
    """The code of the language in use."""
    return _in_block.get(_everywhere).code


def decimal_mark() -> str:
    """The point or comma that the language in use writes in 0.5."""
    return _in_block.get(_everywhere).decimal_mark


def _(message: str) -> str:
    """Translate one of the library's own labels."""
    return _in_block.get(_everywhere).catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: float) -> str:
    """Translate a label that holds a `count`, in the form that the count calls for."""
    whole = int(count) if count % 1 == 0 else 2  # gettext has no form for fractions
    return _in_block.get(_everywhere).catalogue.ngettext(singular, plural, whole)


def by_count(write: Callable[[int], str]) -> dict[str, str]:
    """A label for a count that only the browser knows: its ``"usual"`` form, and the exceptions.

    Plural rules repeat with every hundred, so look a count over 199 up as 100 + count % 100.
    """
    forms = {str(count): write(count) for count in range(200)}
    return {n: form for n, form in forms.items() if form != forms["100"]} | {"usual": forms["100"]}


class Term(str):
    """A name from one of the book's worlds: English in code, translated on display."""

    __slots__ = ()


def label(name: object) -> str:
    """The text shown for a state or an action. A reader's own names are shown as typed."""
    if isinstance(name, Term):
        return _(str(name))
    if isinstance(name, tuple):
        return "(" + ", ".join(label(part) for part in name) + ")"
    if isinstance(name, float):
        return number(name)
    return str(name)


def number(value: float, digits: int | None = None) -> str:
    """Write a number with `digits` decimals, or with as few as it needs, up to six.

    Halves round away from zero, as at school, and the last bits of a float never
    decide a digit, so every computer prints the same.

    >>> number(-0.125, 2), number(-1e-17, 1), number(2.50), number(1234567)
    ('−0.13', '0.0', '2.5', '1\\u202f234\\u202f567')
    """
    value = value if isinstance(value, Integral) else float(value)
    digits = None if digits is None else int(digits)
    if isinstance(value, Integral):
        text = f"{abs(int(value)):,}" + ("." + "0" * digits if digits else "")
    elif not math.isfinite(value):
        text = "–" if math.isnan(value) else "∞"
    elif abs(value) >= 1e15:  # a float has no more digits than that
        return scientific(value, 3)
    elif digits is None and NOISE < abs(value) < 1e-4:
        return scientific(value)
    else:
        places = min(6, 15 - len(f"{abs(value):.0f}")) if digits is None else digits
        text = f"{abs(value) + 10.0 ** -(places + 6):,.{places}f}"
        if digits is None and places > 0:
            text = text.rstrip("0").rstrip(".")
    sign = "−" if value < 0 and text.strip("0.,") else ""
    # A thin space groups digits: a comma or a point would be misread in some language.
    separator = "\u202f" if abs(value) >= 10_000 else ""
    return sign + text.replace(",", separator).replace(".", decimal_mark())


def scientific(value: float, digits: int = 1) -> str:
    """Write a very large or very small number as a multiple of a power of ten.

    >>> scientific(0.000025)
    '2.5 × 10⁻⁵'
    """
    if value == 0 or not math.isfinite(value):
        return number(value)
    mantissa, exponent = f"{value * (1 + 1e-9):.{int(digits)}e}".split("e")
    return f"{number(float(mantissa), digits)} × {power_of_ten(int(exponent))}"


def power_of_ten(exponent: int) -> str:
    """Write 10 with a raised exponent."""
    return "10" + str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
