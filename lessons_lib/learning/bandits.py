"""The many-armed bandit (chapter 13): exploration with no states to get in the way."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lessons_lib._base import checks, ties
from lessons_lib.learning._settings import fits
from lessons_lib.learning.exploration import epsilon_greedy_rows
from lessons_lib.learning.schedules import Schedule, as_schedule, one_over_n, step_sizes
from lessons_lib.model.values import in_order


@dataclass(frozen=True, eq=False)
class BanditRuns:
    """What happened in each run (rows) at each pull (columns)."""

    arms: np.ndarray  #: the arm pulled
    rewards: np.ndarray  #: what it paid
    best: np.ndarray  #: whether it was truly a best arm
    regret: np.ndarray  #: the mean reward given up so far, against always pulling the best
    estimates: np.ndarray  #: by run and arm: the last estimate of the arm's mean
    counts: np.ndarray  #: by run and arm: how often it was pulled


def bandit(
    means: ArrayLike,
    steps: int = 1_000,
    epsilon: float | Schedule = 0.1,
    *,
    runs: int = 100,
    noise: float | None = None,
    alpha: float | Schedule = one_over_n,
    initial: float = 0.0,
    seed: int = 0,
) -> BanditRuns:
    """Play ε-greedily on arms with these true `means`: one list, or one row for each run.

    An arm pays 1 with its mean as the chance, and otherwise 0. Given a `noise`, it pays its
    mean plus a normal error of that standard deviation. A schedule for `epsilon` counts pulls.

    >>> played = bandit([0.2, 0.8], steps=200, runs=50)
    >>> played.rewards.shape, bool(played.best[:, -1].mean() > 0.8)
    ((50, 200), True)
    """
    exploration = as_schedule("epsilon", epsilon)

    def score(estimates: np.ndarray, _: np.ndarray, t: int, rng: np.random.Generator) -> Any:
        return estimates, rng.random(len(estimates)) < exploration(t)

    return pull_arms(score, means, steps, runs, seed, noise, alpha, initial)


def pull_arms(
    score: Callable[[np.ndarray, np.ndarray, int, np.random.Generator], tuple[np.ndarray, Any]],
    means: ArrayLike,
    steps: int,
    runs: int,
    seed: int,
    noise: float | None = None,
    alpha: float | Schedule = one_over_n,
    initial: float = 0.0,
) -> BanditRuns:
    """Pull the arm of best score, or any arm in the runs that explore.

    ``score(estimates, counts, t, rng)`` gives the scores at pull t, and which runs explore.
    """
    steps, runs = checks.whole(steps, "steps"), checks.whole(runs, "runs")
    noise = None if noise is None else checks.real(noise, "noise", 0)
    truth = _true_means(means, runs, noise)
    fits("The record of pulls", runs, 4 * steps + truth.shape[1])
    schedule = step_sizes(alpha)
    alphas = np.array([schedule(n) for n in range(1, steps + 1)])
    rng, run = checks.generator(seed), np.arange(runs)

    estimates = np.full(truth.shape, checks.real(initial, "initial"))
    counts = np.zeros(truth.shape, dtype=int)
    arms, rewards = np.empty((runs, steps), dtype=int), np.empty((runs, steps))
    for t in range(steps):
        scores, explore = score(estimates, counts, t + 1, rng)
        arm = epsilon_greedy_rows(scores, np.full(runs, explore), rng.random(runs))
        mean = truth[run, arm]
        reward = rng.random(runs) < mean if noise is None else rng.normal(mean, noise)
        estimates[run, arm] += alphas[counts[run, arm]] * (reward - estimates[run, arm])
        counts[run, arm] += 1
        arms[:, t], rewards[:, t] = arm, reward

    pulled = run[:, None], arms
    regret = (truth.max(axis=1, keepdims=True) - truth[pulled]).cumsum(axis=1)
    return BanditRuns(arms, rewards, ties.is_best(truth)[pulled], regret, estimates, counts)


def _true_means(means: ArrayLike, runs: int, noise: float | None) -> np.ndarray:
    truth = checks.finite_copy(in_order(means, "means"), "means")
    if truth.shape[:-1] not in ((), (runs,)) or not truth.size:
        raise ValueError(
            f"means must list the arms, once or for each of the {runs} runs; "
            f"its shape is {truth.shape}."
        )
    if noise is None and (truth.min() < 0 or truth.max() > 1):
        raise ValueError("Arms that pay 0 or 1 need means from 0 to 1. For others, give a noise.")
    return np.broadcast_to(truth, (runs, truth.shape[-1]))
