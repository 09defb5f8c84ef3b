"""Grid worlds, drawn with their values and arrows."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from lessons_lib.language import _, ngettext
from lessons_lib.model.layout import Cell
from lessons_lib.model.mdp import MDP, require_model
from lessons_lib.model.values import by_label
from lessons_lib.plots import style
from lessons_lib.plots.picture import Picture, canvas, summary
from lessons_lib.plots.scales import cell_unit, colour_bar, compact, ink_on, ramp, signed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ARROWS = {(-1, 0): "↑", (0, 1): "→", (1, 0): "↓", (0, -1): "←"}
_MAX_SIDE = 16  # a larger grid is drawn as colours only
_MAX_PIXELS = 256  # along a side; of a still larger grid, evenly spaced cells are drawn


def grid(
    mdp: MDP,
    values: ArrayLike | None = None,
    arrows: Any = None,
    *,
    digits: int = 2,
    mark: Iterable[Cell] = (),
    robot: Cell | None = None,
    route: Iterable[Cell] = (),
    coordinates: bool = False,
    title: str = "",
    are_values: bool = True,
    alt: str = "",
) -> Picture:
    """Draw a grid world, with a number and arrows in each cell if they are given.

    `arrows` is a policy, or the table of `planning.best_actions`, which shows ties. Less
    likely moves are fainter.
    Cells are ``(row, column)``: `mark` outlines some, `robot` draws a robot in one, and `route`
    joins a list of them with arrows. `coordinates` enlarges and names the rows' and columns'
    numbers. ``are_values=False`` colours the numbers as something other than values, such as
    gaps. A grid over 16 cells on a side has no numbers or policy arrows, only colours.
    """
    sheets = None if values is None else {title: values}
    extra: dict[str, Any] = {"digits": digits, "are_values": are_values, "alt": alt}
    extra |= {"mark": {title: mark}, "robot": {title: robot}, "route": {title: route}}
    return grids(mdp, sheets, {title: arrows}, coordinates=coordinates, **extra)


def grids(
    mdp: MDP | Mapping[str, MDP],
    values: Mapping[str, ArrayLike] | None = None,
    arrows: Mapping[str, Any] | None = None,
    *,
    digits: int = 2,
    mark: Mapping[str, Iterable[Cell]] | None = None,
    robot: Mapping[str, Cell | None] | None = None,
    route: Mapping[str, Iterable[Cell]] | None = None,
    coordinates: bool = False,
    are_values: bool = True,
    alt: str = "",
) -> Picture:
    """Draw several panels on one colour scale. Each argument maps a panel's title to its part."""
    values = {} if values is None else values
    arrows, mark, robot, route = arrows or {}, mark or {}, robot or {}, route or {}
    named = [*(mdp if isinstance(mdp, Mapping) else ()), *values, *arrows, *robot, *route]
    titles = list(dict.fromkeys(named)) or [""]
    worlds = {title: mdp[title] if isinstance(mdp, Mapping) else mdp for title in titles}
    for world in worlds.values():
        require_model(world)
    shapes = [world.layout.shape for world in worlds.values() if world.layout]
    if len(shapes) < len(worlds):
        raise ValueError("This model is not a grid world. Draw it with plots.diagram.")
    n_rows, n_columns = shapes[0]
    sheets = {t: by_label(v, "values", np.nan, state=worlds[t].states) for t, v in values.items()}
    numbers = np.concatenate([[], *(sheet[~worlds[t].terminal] for t, sheet in sheets.items())])
    unit, times = cell_unit(numbers, digits)
    shades = ramp(numbers / unit, style.VALUE_RAMP if are_values else style.OTHER_RAMP)

    across, down = _arrangement(len(titles), n_rows, n_columns)
    side = min(0.72, style.WIDTH / (across * (n_columns + 0.5)), 5 / n_rows)  # inches per cell
    width = max((n_columns + 0.5) * side + 0.4 * coordinates, 2.0)
    headings = {title: fill(f"{title} {times}".strip(), int(10 * width)) for title in titles}
    lines = max(len(heading.splitlines()) for heading in headings.values())
    height = n_rows * side + 0.28 + 0.25 * lines + 0.35 * coordinates
    with canvas(across * width, down * height) as figure:
        data = []
        for k, (title, world) in enumerate(worlds.items(), start=1):
            axes = figure.add_subplot(down, across, k, title=headings[title])
            sheet = sheets[title] / unit if title in sheets else None
            panel = _Panel(axes, world, sheet, arrows.get(title), shades, side)
            panel.draw(digits, coordinates, key=_("Value") if are_values else "")
            pointed = panel.point(mark.get(title, ()), robot.get(title), route.get(title, ()))
            data += [f"{title} {times}".strip(), panel.as_text(digits), *pointed]
        rows = ngettext("{count} row", "{count} rows", n_rows).format(count=n_rows)
        columns = ngettext("{count} column", "{count} columns", n_columns).format(count=n_columns)
        default = _("A grid of {rows} and {columns}.").format(rows=rows, columns=columns)
        return Picture.of(figure, alt or default, "\n".join(filter(None, data)), down)


def _arrangement(panels: int, n_rows: int, n_columns: int) -> tuple[int, int]:
    """Panels across and down: the most pixels to a cell, on a phone and on a slide alike."""
    shapes = [(across, math.ceil(panels / across)) for across in range(1, panels + 1)]
    return max(shapes, key=lambda n: min(340 / n[0] / (n_columns + 0.5), 570 / n[1] / (n_rows + 1)))


class _Panel:
    """One grid on one pair of axes."""

    def __init__(
        self, axes: Axes, mdp: MDP, sheet: np.ndarray | None, arrows: Any, shades: Any, side: float
    ) -> None:
        self.axes, self.mdp, self.sheet, self.shades = axes, mdp, sheet, shades
        assert mdp.layout is not None
        self.layout = mdp.layout
        self.points = 72 * side  # the side of a cell, in the unit of font sizes
        self.small = max(self.layout.shape) <= _MAX_SIDE
        self.chosen = None
        if arrows is not None:
            is_mask = np.ndim(arrows) == 2 and np.asarray(arrows).dtype == bool
            names = {"state": mdp.states, "action": mdp.actions}
            table = by_label(arrows, "arrows", 0, **names) if is_mask else mdp.policy_table(arrows)
            self.chosen = table / np.maximum(table.max(axis=1, keepdims=True), 1e-300)

    def draw(self, digits: int, coordinates: bool, key: str) -> None:
        colours = self._colours()
        n_rows, n_columns = self.layout.shape
        step = math.ceil(max(n_rows, n_columns) / _MAX_PIXELS)
        edges = (-0.5, n_columns - 0.5, n_rows - 0.5, -0.5)
        self.axes.imshow(colours[::step, ::step], interpolation="nearest", extent=edges)
        self._frame(coordinates)
        if not self.small:
            if self.sheet is not None:
                colour_bar(self.axes, self.shades, key)
            return
        for s, (row, column) in enumerate(self.layout.cells.tolist()):
            if (row, column) in self.layout.exits:
                self._write_exit((row, column))
            elif (row, column) not in self.layout.hazards:
                self._fill_cell(s, (row, column), digits, ink_on(colours[row, column]))
        for row, column in self.layout.hazards:
            self._write((row, column), "×", style.PAPER, 0.4)

    def point(self, mark: Iterable[Cell], robot: Cell | None, route: Iterable[Cell]) -> list[str]:
        """Draw what the text points at, and return the robot and the route in words."""
        from matplotlib.patches import FancyArrowPatch, Rectangle

        for row, column in map(self._on_map, mark):
            outline = Rectangle((column - 0.46, row - 0.46), 0.92, 0.92, fill=False, zorder=0.5)
            self.axes.add_patch(outline).set(edgecolor=style.MARK, linewidth=3)
        cells = list(map(self._on_map, route))
        gap, width = self.points * (0.2 if self.sheet is None else 0.34), min(2.5, self.points / 10)
        arrow: Any = {"arrowstyle": "-|>", "lw": width, "mutation_scale": 5 * width}
        for here, there in pairwise(cells):
            short = 0.42 * self.points if there in self.layout.exits else gap  # clear of its prize
            ends = FancyArrowPatch(here[::-1], there[::-1], shrinkA=gap, shrinkB=short, **arrow)
            self.axes.add_artist(ends).set(color=style.SERIES[1], zorder=2)
        said = [" → ".join(map(str, cells))]
        if robot is not None:
            (row, column), alone = self._on_map(robot), self.sheet is None and self.chosen is None
            place = (row, column) if alone else (row - 0.31, column + 0.31)  # clear of a number
            size = max(4, self.points * (0.66 if alone else 0.3))
            self.axes.plot(*place[::-1], "o", ms=size, color=style.MARK, mec=style.INK, zorder=3)
            self._write(place, "••", style.INK, 0.36 if alone else 0.18)
            said.append(f"● {(row, column)}")
        return said

    def _on_map(self, cell: Any) -> Cell:
        if np.shape(cell) != (2,) or min(cell) < 0 or np.any(np.array(cell) >= self.layout.shape):
            raise ValueError(f"{cell!r} is not a (row, column) of this map.")
        return int(cell[0]), int(cell[1])

    def _colours(self) -> np.ndarray:
        from matplotlib.colors import to_rgba

        colours = np.full((*self.layout.shape, 4), to_rgba(style.FLOOR), dtype=np.float32)
        if self.sheet is not None:
            on_map = self.sheet[: len(self.layout.cells)]  # a model may add a state for the end
            colours[tuple(self.layout.cells.T)] = self.shades.to_rgba(on_map)
        colours[self.layout.walls] = to_rgba(style.WALL)
        goals = self.layout.goals()
        for cell in (*self.layout.exits, *self.layout.hazards):
            colours[cell] = to_rgba(style.GOAL if cell in goals else style.PIT)
        return colours

    def _frame(self, coordinates: bool) -> None:
        n_rows, n_columns = self.layout.shape
        axes, numbered = self.axes, self.small
        axes.spines[:].set_visible(False)
        axes.set_xticks(range(n_columns) if numbered else [])
        axes.set_yticks(range(n_rows) if numbered else [])
        axes.tick_params(length=0, pad=2, labelsize=9, labeltop=True, labelbottom=False)
        if coordinates:
            axes.tick_params(labelsize=13)
            axes.set(xlabel=_("column"), ylabel=_("row"))
            axes.xaxis.set_label_position("top")
        if self.small:
            lines: dict[str, Any] = {"colors": style.FAINT, "lw": 1, "clip_on": False}
            axes.hlines(np.arange(n_rows + 1) - 0.5, -0.5, n_columns - 0.5, **lines)
            axes.vlines(np.arange(n_columns + 1) - 0.5, -0.5, n_rows - 0.5, **lines)

    def _write(self, place: Any, text: str, ink: str, size: float, room: float = 0.88) -> None:
        """Write at `size`, or smaller to fit the `room`. Both are shares of a cell's side."""
        width = sum(0.32 if c in ".,\u202f" else 0.84 if c in "+−" else 0.64 for c in text)
        points = min(17, self.points * min(size, room / width))
        drawn = self.axes.text(place[1], place[0], text, color=ink, size=points)
        drawn.set(ha="center", va="center_baseline", in_layout=False)

    def _write_exit(self, cell: Cell) -> None:
        (row, column), symbol, reward = cell, self.layout.exits[cell][0], self.layout.prize(cell)
        self._write((row - 0.19 * bool(reward), column), symbol, style.PAPER, 0.38)
        if reward:
            self._write((row + 0.22, column), signed(reward), style.PAPER, 0.32)

    def _fill_cell(self, s: int, cell: Cell, digits: int, ink: str) -> None:
        row, column = cell
        if self.sheet is not None:
            room = 0.88 if self.chosen is None else 0.68
            self._write(cell, compact(self.sheet[s], digits), ink, 0.38, room)
        if cell == self.layout.start:
            alone = self.sheet is None and self.chosen is None
            shift = 0 if alone else 0.32
            self._write((row - shift, column - shift), "S", ink, 0.38 if alone else 0.26)
        for step, share in self._steps(s):
            self._arrow(cell, step, (ink, 0.25 + 0.75 * share))

    def _steps(self, s: int) -> list[tuple[Cell, float]]:
        """The chosen moves, each with its chance as a share of the likeliest's."""
        shares = () if self.chosen is None else self.chosen[s]
        return [move for move in zip(self.layout.steps, shares, strict=False) if move[1] > 0]

    def _arrow(self, cell: Cell, step: Cell, ink: tuple[str, float]) -> None:
        """A whole arrow in an empty cell; only its head, at the edge, beside a number."""
        centre, ahead = np.array(cell[::-1]), np.array(step[::-1])
        aside = ahead[::-1]
        tip = centre + (0.4 if self.sheet is None else 0.47) * ahead
        base = tip - (0.18 if self.sheet is None else 0.13) * ahead
        head = np.transpose([tip, base + 0.11 * aside, base - 0.11 * aside])
        self.axes.fill(*head, color=ink, lw=0, in_layout=False)
        if self.sheet is None:
            self.axes.plot(*np.transpose([centre, base]), color=ink, lw=1.6, in_layout=False)

    def as_text(self, digits: int) -> str:
        """The panel in characters: what a terminal shows and nbval compares."""
        if not self.small:
            return summary("cells", ~self.layout.walls if self.sheet is None else self.sheet)
        cells = np.where(self.layout.walls, "#", "×").astype(object)
        for s, (row, column) in enumerate(self.layout.cells.tolist()):
            text = "" if self.sheet is None else compact(self.sheet[s], digits)
            text += "".join(_ARROWS[step] for step, _share in self._steps(s))
            if (row, column) in self.layout.exits:
                text = self.layout.exits[row, column][0]
            if (row, column) not in self.layout.hazards:
                cells[row, column] = text or "."
        return "\n".join(" ".join(line) for line in cells)
