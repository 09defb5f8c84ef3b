"""Guards and seeds that the learners share, kept apart so that the algorithms stay short."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from lessons_lib._base.checks import whole
from lessons_lib._base.memory import require_memory
from lessons_lib.model import MDP


def fits(what: str, *shape: int) -> None:
    """Refuse an array of this shape, before it is made, unless there is room for four such."""
    require_memory(min(4 * 8 * math.prod(shape), 1e30), what)


def largest_reward(mdp: MDP) -> float:
    """The largest size of a reward, or 1 if nothing is paid: the unit of a learner's defaults."""
    return float(abs(mdp.pair_outcomes().rewards).max()) or 1.0


def seeds(seed: int, runs: int | None) -> range:
    """The seed of each run. With `runs` None there is one."""
    first = whole(seed, "seed", 0)
    return range(first, first + (1 if runs is None else whole(runs, "runs", 1, 1e15)))


@contextmanager
def watching_for_divergence(
    advice: str = "The weights diverged. Try a smaller step size, or features of about size 1.",
) -> Iterator[None]:
    """Turn an overflow into an error that names the cause, before it becomes a table of NaN."""
    try:
        with np.errstate(over="raise", invalid="raise"):
            yield
    except FloatingPointError as error:
        raise OverflowError(advice) from error
