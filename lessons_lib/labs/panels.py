"""What a lab shows, described as plain data for the front end to draw.

Any part of a description can be `varying`: it is then worked out for every position of
some controls, and the front end only looks the right case up.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lessons_lib.labs.controls import Control
from lessons_lib.language import ngettext, number
from lessons_lib.model import MDP

Part = dict[str, Any]

MAX_SIDE = 20


def varying(compute: Callable[..., Any], *controls: Control) -> Part:
    """The result of `compute` for every combination of the controls' values."""

    def cases(chosen: tuple[Any, ...]) -> Any:
        if len(chosen) == len(controls):
            return compute(*chosen)
        return [cases((*chosen, value)) for value in controls[len(chosen)].values]

    return {"by": [control.name for control in controls], "cases": cases(())}


def varying_parts(compute: Callable[..., Part], *controls: Control) -> Part:
    """Like `varying`, for a function that returns several named parts at once."""
    once = cache(compute)

    def part(key: str) -> Part:
        return varying(lambda *values: once(*values)[key], *controls)

    return {key: part(key) for key in once(*(control.values[0] for control in controls))}


def figure(name: str, label: str, text: str | Part) -> Part:
    """One labelled number, for `figures`."""
    return {"name": name, "label": label, "text": text}


def figures(*items: Part) -> Part:
    """A row of labelled numbers."""
    return {"type": "figures", "name": "figures", "items": items}


def note(text: str | Part) -> Part:
    """A sentence that says what to notice. Screen readers announce it when it changes."""
    return {"type": "note", "name": "note", "text": text}


def means_of(runs: int) -> str:
    """The caption of curves with bands."""
    return ngettext(
        "The mean of {runs} run. The shading shows its 95 % margin.",
        "Means of {runs} runs. The shading shows their 95 % margins.",
        runs,
    ).format(runs=runs)


def bars(title: str, heights: dict[str, tuple[str, float]], scale: ArrayLike) -> Part:
    """A bar from 0 for each name's (label, number), on an axis that holds all of `scale`."""
    low, high = min(0, np.min(scale)), max(0, np.max(scale))

    def share(x: float) -> float:
        return round((x - low) / (high - low or 1), 4)

    items = [
        figure(name, label, number(height, 2))
        | {"end": share(height), "colour": "orange" if height < 0 else "soft" if k else "blue"}
        for k, (name, (label, height)) in enumerate(heights.items())
    ]
    return {"type": "bars", "name": "bars", "title": title, "zero": share(0), "items": items}


def table(title: str | Part, columns: dict[str, Any], **parts: Any) -> Part:
    """A column of texts under each heading."""
    listed = [{"label": label, "cells": cells} for label, cells in columns.items()]
    return {"type": "table", "name": "table", "title": title, "columns": listed, **parts}


# Boards


def layout_of(world: MDP) -> Any:
    """The layout of a grid world that is small enough for a lab."""
    layout = getattr(world, "layout", None)
    if layout is None or not isinstance(world.states[0], tuple):  # Gymnasium's are numbers
        raise ValueError("This lab needs a grid world, such as one made by worlds.grid.")
    if max(layout.shape) > MAX_SIDE:
        rows, columns = layout.shape
        raise ValueError(
            f"A lab shows at most {MAX_SIDE} rows and columns, and this grid has {rows} and "
            f"{columns}. Draw it with plots.grid."
        )
    if world.terminal.all():
        raise ValueError("This grid has no free cell, so a lab has nothing to show.")
    return layout


def tiles(world: MDP) -> list[Part]:
    """The fixed part of each square, row by row."""
    layout = layout_of(world)
    goals = layout.goals()

    def tile(cell: tuple[int, ...]) -> Part:
        if cell in layout.exits:
            symbol, reward = layout.exits[cell]
            paid = "+" * (reward > 0) + number(reward) if layout.prize(cell) else ""
            kind = "goal" if cell in goals else "pit"
            return {"kind": kind, "symbol": symbol, "text": paid, "reward": float(reward)}
        if cell in layout.hazards:
            return {"kind": "pit", "symbol": "×", "text": ""}
        if cell == layout.start:
            return {"kind": "floor", "symbol": "S"}
        return {"kind": "wall" if layout.walls[cell] else "floor"}

    return [tile(cell) for cell in np.ndindex(layout.shape)]


def squares(world: MDP, states: Any) -> list[int]:
    """The squares, numbered row by row, of some state indices or of a mask of states."""
    layout = layout_of(world)
    return np.ravel_multi_index(tuple(layout.cells[states].T), layout.shape).tolist()


def _spread(world: MDP, items: Iterable[Any], blank: Any) -> list[Any]:
    """One item per state, laid out as one per square."""
    found = dict(zip(squares(world, slice(None)), items, strict=True))
    return [found.get(k, blank) for k in range(layout_of(world).walls.size)]


def texts(world: MDP, numbers: ArrayLike, digits: int = 2) -> list[str]:
    """A board's numbers, from one per state."""
    return _spread(world, [number(value, digits) for value in np.asarray(numbers)], "")


def shades(world: MDP, numbers: ArrayLike, scale: ArrayLike) -> list[int]:
    """A board's shades, running from the least to the greatest number in `scale`."""
    low, high = np.min(scale), np.max(scale)
    shares = np.clip((np.nan_to_num(numbers) - low) / (high - low or 1), 0, 1)
    return _spread(world, np.rint(100 * shares).astype(int).tolist(), 0)


def shaded(world: MDP, numbers: ArrayLike, scale: ArrayLike, digits: int = 2) -> Part:
    """A board's `texts` and `shades` for the same numbers."""
    return {"texts": texts(world, numbers, digits), "shades": shades(world, numbers, scale)}


def arrows(world: MDP, chosen: np.ndarray) -> list[int]:
    """A board's arrows, from a policy or from an (S, A) table of best actions."""
    masks = 2**chosen if chosen.ndim == 1 else chosen @ 2 ** np.arange(world.n_actions)
    return _spread(world, masks.tolist(), 0)


def board(name: str, title: str | Part, world: MDP, ramp: str = "value", **parts: Any) -> Part:
    """A grid world with any of: texts, shades, arrows, rings, ringed, route, caption.

    `block` outlines squares of that many cells a side. `picks` names the setting that a click sets.
    """
    rows, columns = layout_of(world).shape
    frame = {"rows": rows, "columns": columns, "half": columns <= 7, "tiles": tiles(world)}
    return {"type": "board", "name": name, "title": title, "ramp": ramp, **frame, **parts}


# Charts


def coordinates(numbers: ArrayLike) -> Any:
    """Positions need no more than a pixel's precision."""
    return np.vectorize(lambda x: float(f"{x:.4g}"), otypes=[float])(numbers).tolist()


def axis(low: float, high: float, label: str = "", ticks: Sequence[float] | None = None) -> Part:
    """A linear axis, with round ticks unless some are given."""
    from matplotlib.ticker import MaxNLocator

    high = high if high > low else low + 1
    if ticks is None:
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)
    marks = [(float(t), number(round(t, 12))) for t in ticks if low - 1e-12 <= t <= high + 1e-12]
    return {"low": float(low), "high": float(high), "label": label, "ticks": marks}


def axis_around(numbers: ArrayLike) -> Part:
    """A linear axis that holds all the numbers, with a little room to spare."""
    low, high = float(np.min(numbers)), float(np.max(numbers))
    room = 0.06 * (high - low)
    return axis(low - room, high + room)


def layer(kind: str, colour: str = "soft", label: str = "", **places: ArrayLike) -> Part:
    """A "band" (x, low, high), "zone" (low, high), "rule" (x), "dot" or "posts" (x, y)."""
    numbers = {key: coordinates(place) for key, place in places.items()}
    return {"type": kind, "colour": colour, "label": label, **numbers}


def line(x: ArrayLike, y: ArrayLike, colour: str, label: str = "", dashed: bool = False) -> Part:
    """A curve of a chart. Colours are "blue", "orange", "green", "purple" and "soft"."""
    return layer("line", colour, label, x=x, y=y) | {"dashed": dashed}


def chart(title: str, x: Part, y: Part, layers: Sequence[Part] | Part, **parts: Any) -> Part:
    """Layers on a pair of axes. The title names what the vertical axis measures."""
    frame = {"type": "chart", "name": "chart", "title": title, "height": 200}
    return {**frame, "x": x, "y": y, "layers": layers, **parts}
