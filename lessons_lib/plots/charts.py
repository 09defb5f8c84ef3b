"""Curves, bars and maps of numbers."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import cycle
from numbers import Number
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from lessons_lib._base import checks
from lessons_lib._base.typeset import cells_in_order, places_of
from lessons_lib.language import NOISE, _, label, number, scientific
from lessons_lib.model.values import has_named_index, is_default_index
from lessons_lib.plots import scales, style
from lessons_lib.plots.picture import Picture, canvas, summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_BARS = 500


def curves(
    series: Mapping[str, ArrayLike],
    x: ArrayLike | Mapping[str, ArrayLike] | None = None,
    *,
    xlabel: str,
    ylabel: str,
    bands: Mapping[str, tuple[ArrayLike, ArrayLike]] | None = None,
    levels: Mapping[str, float] | None = None,
    marks: Mapping[str, float] | None = None,
    dashed: Collection[str] = (),
    dots: Collection[str] = (),
    log: str = "",
    ylim: tuple[float, float] | None = None,
    alt: str = "",
) -> Picture:
    """Plot named curves against `x`: one list for all, one for each name, or 0, 1, 2, …

    `x` may hold dates or names, and a Series or a dictionary brings its own.
    `bands` gives a curve a shaded (low, high) range. `levels` and `marks` are named horizontal
    and vertical lines. Curves named in `dashed` are dashed, and those in `dots` are not
    joined. `log` names the logarithmic axes: ``"x"``, ``"y"`` or ``"xy"``. A curve that is a
    result of `learning.mean_band` brings its own band.
    """
    _require_names(series)
    dashed, dots = ([names] if isinstance(names, str) else names for names in (dashed, dots))
    means: dict[str, Any] = {name: y for name, y in series.items() if hasattr(y, "margin")}
    bands = {**{name: (y.low, y.high) for name, y in means.items()}, **(bands or {})}
    series = {**series, **{name: y.mean for name, y in means.items()}}
    for name in (name for name in (*bands, *dashed, *dots) if name not in series):
        raise ValueError(f"There is no curve {name!r}. The curves are {list(series)}.")
    entries = [label(name) for name in (*series, *(levels or {}), *(marks or {}))]
    alongs = {name: _along(name, x, y) for name, y in series.items()}
    categories = scales.places_for(sorted(alongs.values(), key=len, reverse=True))
    with canvas(height=3.1 + sum(0.13 + 0.25 * (len(name) // 44) for name in entries)) as figure:
        axes = figure.add_subplot(xlabel=fill(xlabel, 50), ylabel=fill(ylabel, 32))
        data, whole, hidden = [], True, 0
        looks = zip(cycle(style.SERIES), cycle(style.MARKERS))
        for (name, numbers), (colour, marker) in zip(series.items(), looks, strict=False):
            xs, y = _points(name, along := alongs[name], numbers, categories)
            whole &= bool(np.all(xs == np.round(xs)))
            hidden += int(np.sum((xs <= 0) & ("x" in log) | (y <= 0) & ("y" in log)))
            (line,) = axes.plot(xs, y, color=colour, lw=1.8, ms=4.5)
            crowded = np.isfinite(y).sum() > 25 and name not in dots
            line.set(marker=marker, markevery=0.15 if crowded else 1)
            if name in dashed:
                line.set(linestyle="--", marker="")
            if name in dots:
                line.set(linestyle="", markersize=7 if len(y) <= 25 else 3, zorder=3)
            if name in bands:
                low, high = (_points(name, along, edge, categories)[1] for edge in bands[name])
                axes.fill_between(xs, low, high, color=colour, alpha=0.2, lw=0)
                data.append(summary(f"{name} (band)", [low, high]))
            data.append(summary(label(name), y))
        guides: list[Any] = [(axes.axhline, at) for at in (levels or {}).values()]
        for at in (marks or {}).values():  # 10 marks "10", as a csv reader gives it
            guides.append((axes.axvline, categories.get(at, categories.get(str(at), at))))
        for (draw, at), dash in zip(guides, cycle([":", "--", "-."])):
            draw(at, color=style.WALL, lw=1.2, ls=dash)
        data += [summary("guides", [at for _draw, at in guides])] if guides else []
        _finish_axes(axes, log, whole, ylim)
        if hidden:  # a logarithmic axis has no place for them
            data.append(_("Points at or below 0, not drawn: {n}").format(n=hidden))
            axes.set_title(data[-1], loc="right", size=9)
        if categories:
            scales.place_ticks(axes.xaxis, categories)
        if len(entries) > 1:
            longest, names = max(map(len, entries)), [fill(name, 44) for name in entries]
            columns = 3 if longest <= 11 else 2 if longest <= 22 else 1
            figure.legend(axes.get_lines(), names, loc="outside upper center", ncols=columns)
        default = _("{y} against {x}.").format(y=ylabel, x=xlabel)
        return Picture.of(figure, alt or default, "\n".join(data))


def _require_names(data: Any) -> None:
    if not hasattr(data, "items"):
        kind = type(data).__name__
        raise TypeError(f"Expected names with the numbers, as in {{'a': ...}}, not a bare {kind}.")


def _along(name: str, x: Any, y: Any) -> Any:
    """What a curve runs along: `x`, or else its own keys, or else 0, 1, 2, …"""
    if x is not None:
        return x[name] if isinstance(x, Mapping) else x
    return list(y.keys()) if hasattr(y, "keys") else range(np.size(y))


def _points(name: str, x: Any, y: Any, categories: dict[Any, Any]) -> tuple[np.ndarray, np.ndarray]:
    """A curve as two arrays of numbers. Names and dates in `x` have places in `categories`."""
    if hasattr(y, "keys"):
        keys, y = y.keys(), [value for _key, value in y.items()]
        if hasattr(x, "iloc") and set(x.index) == set(keys):  # two columns of one frame
            y = [y[place] for place in places_of(x.index, keys)]
        elif not is_default_index(keys):
            y = [y[place] for place in places_of(x, keys)]
    if np.ndim(y) != 1:
        raise ValueError(f"The curve {name!r} must be one list of numbers, as in {{'a': [1, 2]}}.")
    x = list(x)
    if len(x) != len(y):
        raise ValueError(f"The curve {name!r} has {len(y)} numbers, but x has {len(x)}.")
    if not all(isinstance(each, Number) for each in x):
        if len(set(x)) < len(x):
            raise ValueError(f"A name occurs twice in the x of {name!r}. Give each its own.")
        x = [categories[each] for each in x]
    return np.asarray(x, dtype=float), np.asarray(y, dtype=float)


def _finish_axes(axes: Axes, log: str, whole: bool, ylim: tuple[float, float] | None) -> None:
    if "x" in log:
        axes.set_xscale("log", nonpositive="mask")
    if "y" in log:
        if not axes.dataLim.y1 > 0:  # nothing to draw, and a logarithm needs some range
            axes.set_ylim(NOISE, 1)
        axes.set_yscale("log", nonpositive="mask")
    axes.autoscale_view()
    axes.set_ylim(ylim)
    scales.number_ticks(axes.xaxis, whole)
    scales.number_ticks(axes.yaxis)
    axes.grid(True)


def convergence(
    errors: Mapping[str, ArrayLike],
    bounds: Mapping[str, ArrayLike] | None = None,
    *,
    start: int = 0,
    xlabel: str = "",
    ylabel: str = "",
    alt: str = "",
) -> Picture:
    """Errors by sweep, counted from `start`, on a logarithmic scale. `bounds` are dashed.

    A dictionary, or a Series whose index has a name, brings its own sweeps.
    """
    _require_names(errors)
    sizes, sweeps = {}, {}
    named: dict[str, Any] = {**errors, **(bounds or {})}
    for name, given in named.items():
        is_keyed = isinstance(given, Mapping) or has_named_index(given)
        y = np.asarray([x for _key, x in given.items()] if is_keyed else given, dtype=float)
        sizes[name] = np.where(y > NOISE, y, np.nan)
        sweeps[name] = list(given.keys()) if is_keyed else start + np.arange(len(y))
    return curves(
        sizes,
        sweeps,
        xlabel=xlabel or _("Sweep"),
        ylabel=ylabel or _("Largest error"),
        dashed=bounds or (),
        log="y",
        alt=alt,
    )


def bars(heights: Mapping[Any, float], *, xlabel: str, digits: int = 2, alt: str = "") -> Picture:
    """One horizontal bar for each name, with its number at the end."""
    _require_names(heights)
    checks.whole(len(heights), "The number of bars", 1, MAX_BARS)
    names = [label(name) for name, _height in heights.items()]
    numbers = np.array([height for _name, height in heights.items()], dtype=float)
    _unit, times = scales.common_unit(numbers, digits)
    extreme = [times and scales.common_unit(value, digits)[1] for value in numbers]
    texts = [(scientific if extreme[k] else number)(x, digits) for k, x in enumerate(numbers)]
    wrapped = [fill(name, 22) for name in names]
    lines = max(name.count("\n") + 1 for name in wrapped)
    with canvas(height=0.9 + 0.19 * max(lines, 2) * len(names)) as figure:
        axes = figure.add_subplot(xlabel=fill(xlabel, 36))
        lengths = np.where(np.isfinite(numbers), numbers, 0)
        drawn = axes.barh(range(len(names)), lengths, color=style.SERIES[0], height=0.65)
        axes.bar_label(drawn, texts, padding=4)
        axes.set_yticks(range(len(names)), wrapped)
        axes.invert_yaxis()
        axes.margins(x=0.75 if times else 0.22)
        scales.number_ticks(axes.xaxis)
        data = "\n".join(f"{name}: {text}" for name, text in zip(names, texts, strict=True))
        return Picture.of(figure, alt or data.replace("\n", "; "), data)


def heatmap(
    numbers: ArrayLike,
    *,
    xlabel: str = "",
    ylabel: str = "",
    key: str = "",
    columns: Sequence[object] | None = None,
    rows: Sequence[object] | None = None,
    digits: int | None = None,
    are_values: bool = False,
    alt: str = "",
) -> Picture:
    """A table of numbers as colours, row 0 at the bottom. `digits` also writes each number.

    A frame brings its own labels. -inf, as in ``solution.q``, is crossed out as unavailable.
    """
    cells, rows, columns = _cells(numbers, rows, columns)
    shades = scales.ramp(cells.ravel(), style.VALUE_RAMP if are_values else style.OTHER_RAMP)
    colours, barred = shades.to_rgba(cells), np.isneginf(cells)
    colours[barred] = 0.75, 0.75, 0.75, 1
    with canvas(height=min(4.0, 1.3 + 0.32 * len(cells)) + 0.4 * barred.any()) as figure:
        room = int(11 * figure.get_figheight())
        axes = figure.add_subplot(xlabel=fill(xlabel, 40))
        axes.set_ylabel(scales.footnoted(figure, ylabel, room))
        axes.imshow(colours, origin="lower", aspect="auto", interpolation="nearest")
        for axis, names in ((axes.xaxis, columns), (axes.yaxis, rows)):
            scales.number_ticks(axis, whole=True)
            if names is not None:
                scales.name_ticks(axis, list(names))
        data = summary(key, cells)
        if barred.any():
            size = min(8, 200 / max(cells.shape))
            crosses = axes.plot(*np.nonzero(barred)[::-1], "x", color=style.WALL, ms=size)
            figure.legend(crosses, [_("Not available")], loc="outside upper right")
            data += f"\n{_('Not available')}: {barred.sum()}"
        if digits is None:
            whole = bool(np.all(cells == np.round(cells)))
            scales.colour_bar(axes, shades, scales.footnoted(figure, key, room), whole)
        else:
            unit, times = scales.cell_unit(cells, digits)
            axes.set_title(fill(f"{key} {times}", 44))
            for row, column in np.argwhere(~barred):
                text, ink = scales.compact(cells[row, column] / unit, digits), colours[row, column]
                size = min(9, 480 / cells.shape[1] / len(text))
                drawn = axes.text(column, row, text, size=size, color=scales.ink_on(ink))
                drawn.set(ha="center", va="center_baseline", in_layout=False)
        return Picture.of(figure, alt or key, data)


def _cells(numbers: Any, rows: Any, columns: Any) -> tuple[np.ndarray, Any, Any]:
    """A heat map's numbers, with the names of its rows and columns."""
    if isinstance(numbers, list) and numbers and hasattr(numbers[0], "keys"):  # rows with labels
        columns = list(numbers[0].keys()) if columns is None else columns
        numbers = list(cells_in_order(numbers, columns))
    cells = np.atleast_2d(checks.float_copy(numbers, "A heat map"))
    if cells.ndim > 2:
        raise ValueError(f"A heat map has rows and columns, not the shape {cells.shape}.")
    if hasattr(numbers, "iloc"):
        frame = numbers if numbers.ndim == 2 else numbers.to_frame().T
        rows = frame.index if rows is None else rows
        columns = frame.columns if columns is None else columns
        cells = cells[np.ix_(places_of(rows, frame.index), places_of(columns, frame.columns))]
    for names, count, kind in zip((rows, columns), cells.shape, ("rows", "columns"), strict=True):
        if names is not None and len(names) != count:
            raise ValueError(f"There are {count} {kind}, but {len(names)} names for them.")
    return cells, rows, columns
