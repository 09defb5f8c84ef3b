"""The error that bad input raises, and one rule each for numbers and probabilities."""

import math
from collections.abc import Callable
from numbers import Integral, Number
from typing import Any

import numpy as np

from lessons_lib._base.numerals import has_decimal_comma, read_number
from lessons_lib.language import _, decimal_mark

ROUNDING = 1.001e-4  # probabilities that miss 1 by at most 0.0001 were rounded: rescale them
NOISE = 1e-12  # 1 - 0.9 - 0.1 is negative in floating point, and means 0

Place = Callable[[int], str]  # says in words where an array's entry came from


class ModelError(ValueError):
    """A model, a policy or a setting cannot be used. The message says where and why."""


def require_kind(value: object, kind: type, wanted: str, advice: str) -> None:
    """Refuse anything but a `kind`, which the error calls `wanted`."""
    if not isinstance(value, kind):
        raise TypeError(f"Expected {wanted}, not {type(value).__name__}. {advice}")


def real(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    """One finite number from `low` to `high`. It may be typed as text, or alone in an array.

    >>> real("1/4", "p"), real(np.array([[0.9]]), "gamma", 0, 1)
    (0.25, 0.9)
    """
    number = _one_number(value, name)
    if not (math.isfinite(number) and low <= number <= high):
        message = _("{name} must be a finite number{span}, not {value!r}.")
        raise ModelError(message.format(name=name, span=_span(low, high), value=value))
    return number


def whole(value: Any, name: str, low: int = 1, high: float = math.inf) -> int:
    """A whole number from `low` to `high`. A whole float such as 1e4 is welcome."""
    number = _one_number(value, name)
    if not (number.is_integer() and low <= number <= high):
        message = _("{name} must be a whole number{span}, not {value!r}.")
        raise ModelError(message.format(name=name, span=_span(low, high), value=value))
    return int(value) if isinstance(value, Integral) else int(number)


def fraction(value: Any, name: str) -> float:
    """A number from 0 to 1, such as a chance or a discount."""
    return real(value, name, 0, 1)


def positive(value: Any, name: str) -> float:
    """A finite number above 0, such as a tolerance."""
    number = _one_number(value, name)
    if not 0 < number < math.inf:
        raise ModelError(f"{name} must be a positive, finite number, not {value!r}.")
    return number


def generator(seed: Any, *purpose: int) -> "np.random.Generator":
    """A private source of random numbers. Each `purpose` gives an independent one."""
    return np.random.default_rng(np.random.SeedSequence(whole(seed, "seed", 0), spawn_key=purpose))


def _one_number(value: Any, name: str) -> float:
    """`value` as a float, or NaN if it is not one real number. True and False are not."""
    if isinstance(value, np.generic | np.ndarray) and value.size == 1:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, Number | str):
        return math.nan
    try:
        return read_number(value)
    except ValueError as problem:
        message = _("{name} must be a finite number, but {problem}.")
        raise ModelError(message.format(name=name, problem=problem)) from None


def written(value: float) -> str:
    """A number in an error message, with enough digits to show what is wrong with it."""
    return f"{value:.10g}".replace(".", decimal_mark())


def _span(low: float, high: float) -> str:
    marks = str.maketrans(".,", ",\u202f") if decimal_mark() == "," else {}
    least, most = (f"{bound:,.15g}".translate(marks) for bound in (low, high))
    if high < math.inf:
        return " " + _("from {low} to {high}").format(low=least, high=most)
    return " " + _("of at least {low}").format(low=least) if low > -math.inf else ""


def float_copy(values: Any, name: str) -> np.ndarray:
    """A new array of floats, from numbers or from numerals such as "1/4"."""
    if _is_masked(values):
        raise ModelError(f"{name} has masked entries. Fill them in first.")
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufOUS":
            raise TypeError(f"its type is {array.dtype}")
        try:
            return np.array(array, dtype=float, order="C")
        except ValueError:
            cells = np.array(values, object, order="C")
            commas = any(map(has_decimal_comma, cells.flat))
            return np.vectorize(read_number, otypes=[float])(cells, commas)
    except (TypeError, ValueError, OverflowError) as error:
        raise ModelError(f"{name} must be a rectangular array of real numbers: {error}") from None


def _is_masked(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return bool(values) and not np.isscalar(values[0]) and any(map(_is_masked, values))
    return getattr(values, "mask", None) is not None and np.ma.is_masked(values)


def finite_copy(values: Any, name: str) -> np.ndarray:
    """`float_copy` for a list or a table in which every number must be finite."""
    array = np.atleast_1d(float_copy(values, name))
    for at in np.argwhere(~np.isfinite(array))[:1].tolist():
        raise ModelError(f"{name}{at} is {array[*at]}, not a finite number.")
    return array


def check_probabilities(probabilities: np.ndarray, place: Place) -> None:
    """Refuse entries that are not probabilities, and clear negative noise in place."""
    lowest, highest = probabilities.min(initial=0), probabilities.max(initial=0)
    if not (lowest >= -NOISE and highest <= 1 + ROUNDING):  # NaN fails both
        entry = int(probabilities.argmax() if lowest >= -NOISE else probabilities.argmin())
        message = _("The probability of {place} is {value}. It must be from 0 to 1.")
        value = written(probabilities.flat[entry])
        raise ModelError(message.format(place=place(entry), value=value))
    if lowest < 0:
        np.maximum(probabilities, 0, out=probabilities)


def check_totals(totals: np.ndarray, place: Place, advice: str = "") -> None:
    """Refuse distributions whose totals are further from 1 than rounding explains."""
    for at in np.flatnonzero(~(np.abs(totals - 1) <= ROUNDING))[:1].tolist():
        message = _("The probabilities of {place} add up to {total}, not 1.{advice}")
        raise ModelError(message.format(place=place(at), total=written(totals[at]), advice=advice))


def check_rewards(rewards: np.ndarray, place: Place) -> None:
    """Refuse NaN and +inf. A reward of -inf marks an unavailable action."""
    if rewards.size and not rewards.max() < np.inf:
        entry = int(np.argmin(rewards < np.inf))
        message = _(
            "The reward of {place} is {value}. It must be a finite number, or -inf for an "
            "unavailable action."
        )
        raise ModelError(message.format(place=place(entry), value=rewards.flat[entry]))
