"""Policy iteration, half a round at a time."""

from typing import Any, NamedTuple

import numpy as np

from lessons_lib import MDP, planning, plots, worlds
from lessons_lib.labs import controls, panels
from lessons_lib.labs.definition import Definition, Lab
from lessons_lib.labs.lab_worlds import given
from lessons_lib.labs.panels import Part, figure, layer, line, varying
from lessons_lib.language import _, number


class _Stage(NamedTuple):
    round: int
    policy: np.ndarray
    values: np.ndarray
    changed: np.ndarray
    story: str


def policy_iteration(world: MDP | None = None, first: str = "down") -> Lab:
    """Evaluate and improve in turn on a grid world, by default the slippery grid.

    Settings: ``first``, the direction of every arrow in the first policy, and ``step``: even
    steps evaluate and odd steps improve, until the method stops.
    Results: ``policy``, ``values``, ``round``.

    >>> lab = policy_iteration(worlds.grid("S.G", slip=0), first="left")
    >>> lab.step = 2
    >>> lab.results.values.round(6).tolist()
    [0.0, 10.0, 0.0]
    """
    world = given(world, worlds.slippery_grid(), discounted=True)
    directions = {"up": _("up"), "right": _("right"), "down": _("down"), "left": _("left")}
    start = controls.choice("first", _("At first, every arrow points"), directions, first)
    stages = {name: _stages(world, name) for name in directions}
    names = (_("round {n}: evaluate"), _("round {n}: improve"))
    texts = {k: names[k % 2].format(n=k // 2 + 1) for k in range(max(map(len, stages.values())))}
    step = controls.player("step", _("Step"), texts, 0, pace=1100)
    step = step.having(last=varying(lambda first: len(stages[first]) - 1, start))
    free = ~world.terminal
    scale = np.array([stage.values[free] for run in stages.values() for stage in run])

    def at(first: str, step: int) -> _Stage:
        return stages[first][min(step, len(stages[first]) - 1)]

    def results(first: str, step: int) -> dict[str, Any]:
        now = at(first, step)
        return {"policy": now.policy.copy(), "values": now.values.copy(), "round": now.round}

    def layers(first: str) -> list[Part]:
        means = [stage.values[free].mean() for stage in stages[first][::2]]
        rounds = np.arange(len(means)) + 1

        def so_far(k: int) -> Part:  # later rounds would give a prediction away
            n = at(first, k).round
            path = line(rounds[:n], means[:n], "blue", _("Each round's policy"))
            return {"path": path, "dot": layer("dot", "blue", x=n, y=means[n - 1])}

        best = line([1, len(texts) // 2], [means[-1]] * 2, "orange", _("The best possible"), True)
        return [best, *panels.varying_parts(so_far, step).values()]

    def numbers(first: str, k: int) -> Part:
        now = at(first, k)
        return panels.figures(
            figure("round", _("Round"), number(now.round)),
            figure("mean", _("Average value"), number(now.values[free].mean(), 2)),
            figure("changed", _("Arrows just changed"), number(int(now.changed.sum()))),
        )

    def drawn(first: str, k: int) -> Part:
        now = at(first, k)
        arrows, rings = panels.arrows(world, now.policy), panels.squares(world, now.changed)
        return {**panels.shaded(world, now.values, scale), "arrows": arrows, "rings": rings}

    last = len(texts) // 2
    parts = panels.varying_parts(drawn, start, step)
    title = _("The policy and its values")
    board = panels.board("board", title, world, ringed=_("arrow changed"), **parts)
    story = panels.note(varying(lambda first, k: at(first, k).story, start, step))
    rounds = panels.axis(1, last, _("Round"), range(1, last + 1, 1 + last // 8))
    means, curves = panels.axis_around(scale.mean(axis=1)), varying(layers, start)
    chart = panels.chart(_("Average value"), rounds, means, curves, half=True, height=230)
    shown = stages[start.match(first)]
    ends = {_("First policy"): shown[0], _("Last policy"): shown[-1]}
    sheets = {name: stage.values for name, stage in ends.items()}
    policies = {name: stage.policy for name, stage in ends.items()}
    alt = _("The first policy and the last, with their values: no cell has lost value.")
    return Definition(
        name="policy_iteration",
        title=_("Evaluate, then improve"),
        controls=[step, start],
        panels=[story, board, chart, varying(numbers, start, step)],
        still=plots.grids(world, sheets, policies, digits=1, alt=alt),
        results=results,
    ).open()


def _stages(world: MDP, direction: str) -> list[_Stage]:
    """Two stages for each round: just evaluated, and just improved."""
    first = np.full(world.n_states, world.action_index(direction))
    rounds = list(planning.policy_steps(world, first))
    evaluated = _("Evaluate: the numbers are now exactly what these arrows earn.")
    improved = _("Improve: each framed cell found a better move, judging by the old numbers.")
    done = _("Improve: no cell finds a better move. This policy is optimal, and the method stops.")
    stages = []
    for n, (policy, values) in enumerate(rounds, start=1):
        better = rounds[min(n, len(rounds) - 1)][0]
        changed = (better != policy) & ~world.terminal
        stages.append(_Stage(n, policy, values, np.zeros_like(changed), evaluated))
        stages.append(_Stage(n, better, values, changed, improved if changed.any() else done))
    return stages
