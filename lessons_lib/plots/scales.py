"""Axes and colour scales that write their numbers and names in the book's way."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from numbers import Number
from typing import TYPE_CHECKING, Any

import numpy as np

from lessons_lib.language import NOISE, label, number, power_of_ten, scientific
from lessons_lib.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.cm import ScalarMappable


def number_ticks(axis: Axis, whole: bool = False) -> None:
    """Label an axis in the current language; with `whole`, at whole numbers only."""
    from matplotlib.ticker import MaxNLocator, NullFormatter

    if axis.get_scale() != "log":
        span = np.ptp(axis.get_view_interval())
        most, (unit, times) = 14 if whole and span <= 13 else 6, common_unit(span, 3)
        axis.set_major_locator(MaxNLocator(most, integer=whole, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda value, position: number(round(value / unit, 12)))
        axis.set_label_text(f"{axis.get_label_text()} {times}".strip())
        return
    low, high = axis.get_view_interval()
    axis.set_major_formatter(_log_tick)
    axis.set_minor_formatter(_round_log_tick if high < 30 * low else NullFormatter())


def places_for(lists: Iterable[Any]) -> dict[Any, float]:
    """Where the items of lists that are not numbers go: dates by the day, and names in turn."""
    named = (items for items in lists if not all(isinstance(item, Number) for item in items))
    names = list(dict.fromkeys(name for items in named for name in items))
    if not _are_dates(names):
        return {name: place for place, name in enumerate(names)}
    from matplotlib.dates import date2num

    return {day: date2num(day) for day in names}


def place_ticks(axis: Axis, places: dict[Any, float]) -> None:
    """Label an axis on which dates or names have these `places`."""
    if not _are_dates(places):
        return name_ticks(axis, list(places))
    from matplotlib.dates import DateFormatter

    low, high = min(places.values()), max(places.values())
    axis.set_ticks(np.linspace(low, high, 3))
    axis.set_major_formatter(DateFormatter("%Y-%m-%d" + "\n%H:%M" * int(high - low < 4)))


def _are_dates(items: Collection[Any]) -> bool:
    return bool(items) and all(isinstance(item, date | np.datetime64) for item in items)


def name_ticks(axis: Axis, names: Sequence[object]) -> None:
    """Label the places 0, 1, 2, … of an axis with `names`, or with as many as fit."""
    places = range(0, len(names), 1 + len(names) // 13)
    texts = [footnoted(axis.figure, label(names[k]), 20) for k in places]
    is_tight = axis is axis.axes.xaxis and len(texts) * max(map(len, texts)) > 40
    axis.set_ticks(places, texts, rotation=90 * is_tight)


def footnoted(figure: Any, text: str, room: int) -> str:
    """`text` if it fits the `room`, or else a number that is explained under the figure."""
    if len(text) <= room:
        return text
    notes = vars(figure).setdefault("footnotes", {})
    if text not in notes:
        notes[text] = len(notes) + 1
        lines = [textwrap.fill(f"[{k}] {note}", 54) for note, k in notes.items()]
        figure.supxlabel("\n".join(lines), x=0.02, ha="left", size=10)
        figure.set_figheight(figure.get_figheight() + 0.18 * len(lines[-1].splitlines()))
    return f"[{notes[text]}]"


def common_unit(numbers: Any, digits: int) -> tuple[float, str]:
    """A power of ten and its text, if `numbers` would be all zeros or very long without one."""
    size = np.max(np.abs(numbers), where=np.isfinite(numbers), initial=0)
    if not (NOISE < size < 0.1 ** max(digits, 2) or size >= 1e6):
        return 1.0, ""
    exponent = math.floor(math.log10(size) + 1e-9) - max(2 - digits, 0)  # keeps three digits
    return 10.0**exponent, f"(× {power_of_ten(exponent)})"


def cell_unit(numbers: np.ndarray, digits: int) -> tuple[float, str]:
    """`common_unit`, unless a huge penalty would make ordinary numbers read 0."""
    unit, times = common_unit(numbers, digits)
    steps = abs(numbers) * 10.0**digits  # of the last decimal
    return (1.0, "") if ((steps >= 0.5) & (steps < unit / 2)).any() else (unit, times)


def compact(value: float, digits: int | None = None) -> str:
    """A number in little room."""
    return number(value, digits) if abs(value) < 1e6 else scientific(value, 2)


def signed(reward: float) -> str:
    """A reward with its sign, in little room."""
    return "+" * bool(reward > 0) + compact(reward)


def _log_tick(value: float, position: float) -> str:
    return number(value) if 1e-3 <= value <= 1e4 else power_of_ten(round(math.log10(value)))


def _round_log_tick(value: float, position: float) -> str:
    """On a short logarithmic axis, also label 2, 5, 20, 50, …"""
    return number(value) if f"{value:.0e}"[0] in "25" else ""


def ramp(numbers: np.ndarray, colours: Sequence[str]) -> ScalarMappable:
    """A colour scale from the smallest of `numbers` to the largest."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import LinearSegmentedColormap, Normalize

    finite = numbers[np.isfinite(numbers)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 1.0)
    shades = LinearSegmentedColormap.from_list("ramp", colours).with_extremes(bad=style.FLOOR)
    high = high if high - low > NOISE else low + max(1, abs(low))
    return ScalarMappable(Normalize(low, high), shades)


def colour_bar(axes: Axes, shades: ScalarMappable, title: str, whole: bool = False) -> None:
    """Put the key to a colour scale beside `axes`."""
    bar = axes.figure.colorbar(shades, ax=axes, label=title, shrink=0.85)
    number_ticks(bar.ax.yaxis, whole)


def ink_on(colour: Any) -> str:
    """Dark or light, whichever is easier to read on `colour`."""
    luminance = np.power(colour[:3], 2.2) @ [0.2126, 0.7152, 0.0722]
    return "black" if luminance > 0.18 else style.PAPER
