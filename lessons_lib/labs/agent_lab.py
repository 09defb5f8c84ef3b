"""The reader is the agent. The browser replays their moves: see front/agentlab.js."""

import math
from typing import Any

import numpy as np

from lessons_lib import MDP, plots, worlds
from lessons_lib._base import checks, ties
from lessons_lib.labs import controls, panels
from lessons_lib.labs.definition import Definition, Lab
from lessons_lib.labs.lab_worlds import given, likeliest_steps, rebuilt, require_plain
from lessons_lib.language import _, ngettext, number

_ROLLS, _STRIDE = 997, 101  # slips are drawn ahead, and each attempt starts further down the list


def agent(
    world: MDP | None = None,
    start: tuple[int, int] | None = None,
    slip: float | None = None,
    seed: int = 0,
) -> Lab:
    """Steer a robot through a grid world, by default the wave maze, one move at a time.

    It starts at `start`, or else at the map's S, or else at the bottom left. On the slippery
    floor a move goes to each side with chance `slip`: by default the world's own, or else 0.1.

    Settings: ``floor`` (``"dry"`` or ``"slippery"``), the ``moves`` so far, such as
    ``["up", "right"]``, and the ``attempt``, from 0, which decides where the robot slips.
    Results: ``rows`` of (state, action, reward, new state), the robot's ``state``, its
    ``total``, whether the episode is ``over``, and ``slip``. For the dry floor, the
    ``best_total`` of an episode and the ``fewest_moves`` that earn it.

    >>> lab = agent(worlds.grid("S.G", slip=0, step_reward=-1))
    >>> lab.results_at(moves=["up", "right", "right"]).total, lab.results.best_total
    (7.0, 8.0)
    """
    world = given(world, worlds.wave_maze())
    layout = panels.layout_of(world)
    slip = checks.real((layout.slip or 0.1) if slip is None else slip, "slip", 0, 0.5)
    if layout.slip:
        require_plain(world)
    ahead, paid = likeliest_steps(rebuilt(world, slip=0) if layout.slip else world)
    free = [cell for cell in world.states if cell not in layout.exits]
    corner = max(free, key=lambda cell: (cell[0], -cell[1]))
    first = world.state_index((layout.start or corner) if start is None else start)
    best_total, fewest_moves = _best_episode(world, ahead, paid, first)
    rng = checks.generator(seed)
    turns = rng.choice([0, 1, 3], _ROLLS, p=[1 - 2 * slip, slip, slip])  # quarter turns clockwise

    def results(floor: str, moves: tuple[str, ...], attempt: int) -> dict[str, Any]:
        s, rows = first, []
        for t, move in enumerate(moves):
            if world.terminal[s]:
                break
            turn = turns[(attempt * _STRIDE + t) % _ROLLS] if floor == "slippery" else 0
            step = s, (world.action_index(move) + turn) % 4
            rows.append((world.states[s], move, float(paid[step]), world.states[ahead[step]]))
            s = ahead[step]
        return {
            "rows": rows,
            "state": world.states[s],
            "total": math.fsum(row[2] for row in rows),
            "over": bool(world.terminal[s]),
            "slip": slip,
            "best_total": best_total,
            "fewest_moves": fewest_moves,
        }

    floors = {"dry": _("Dry"), "slippery": _("Slippery")}
    floor = controls.choice("floor", _("The floor"), floors, "slippery" if layout.slip else "dry")
    square = panels.squares(world, slice(None))
    rule = _("Each move gives a reward of {reward}. An exit adds the number written on it.")
    caption = rule.format(reward=number(layout.step_reward))
    alt = _("The robot's world. It starts in the framed cell, and an episode ends at an exit.")
    return Definition(
        name="agent",
        title=_("You are the robot"),
        controls=[
            floor.having(resets={"moves": []}),
            controls.sequence("moves", list(world.actions)),
            controls.count("attempt"),
        ],
        panels=[],
        still=plots.grid(world, mark=[world.states[first]], alt=alt),
        results=results,
        world=panels.board("board", _("Tap a cell next to the robot"), world, caption=caption)
        | {
            "start": square[first],
            "actions": list(world.actions),
            "steps": {
                square[s]: [(square[to], r) for to, r in zip(ahead[s], paid[s], strict=True)]
                for s in range(world.n_states)
            },
            "turns": turns.tolist(),
            "stride": _STRIDE,
            "words": _words(slip),
        },
    ).open()


def _best_episode(world: MDP, ahead: np.ndarray, paid: np.ndarray, first: int) -> tuple[float, Any]:
    """The best total of a walk to an exit, and its length: (inf, None) if circling pays."""
    best = np.where(world.terminal, 0, -np.inf)
    totals = [best[first]]  # item k is the best total within k moves
    for _k in range(2 * world.n_states):
        best = np.where(world.terminal, 0, (paid + best[ahead]).max(axis=1))
        totals.append(best[first])
    if world.terminal[first] or totals[-1] == -np.inf:
        raise ValueError(f"The start, {world.states[first]}, must be a free cell with a way out.")
    fewest = int(ties.is_best(np.array(totals)).argmax())
    return (float(totals[-1]), fewest) if fewest < world.n_states else (math.inf, None)


def _words(slip: float) -> dict[str, str]:
    slippery = ngettext(
        "On this floor, {share} move in 100 slips to one side or the other.",
        "On this floor, {share} moves in 100 slip to one side or the other.",
        round(200 * slip, 6),
    )
    return {
        "state": _("State"),
        "action": _("Action"),
        "reward": _("Reward"),
        "next": _("New state"),
        "move": _("Move"),
        "moves": _("Moves made"),
        "total": _("Total reward"),
        "history": _("Your moves"),
        "again": _("Start again"),
        "begin": _("Press a button to move. After that, the arrow keys work too."),
        "chose": _("You chose “{action}”."),
        "slipped": _("You slipped and went “{direction}”."),
        "stayed": _("You are still at {next}, and the reward is {reward}."),
        "moved": _("You are now at {next}, and the reward is {reward}."),
        "over": _("This is an exit, so the episode is over."),
        "dry": _("On this floor, no move slips."),
        "cells": _("A state is written as (row, column)."),
        "slippery": slippery.format(share=number(200 * slip)),
    }
