"""Repeating "log, estimate, solve" many times, to see what luck does to the policy."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from lessons_lib._base import checks
from lessons_lib._base.progress import counting
from lessons_lib.learning._engine.model_stacks import allowed_error, can_stack, solve_stack
from lessons_lib.learning._settings import fits
from lessons_lib.learning.estimation import estimate_model
from lessons_lib.learning.grading import Grade, grade_policies
from lessons_lib.learning.logs import log_each_pair, log_policy
from lessons_lib.learning.sampling import MAX_STEPS
from lessons_lib.learning.simulator import Simulator
from lessons_lib.model import MDP
from lessons_lib.model.mdp import require_model
from lessons_lib.solver import solve

_STACKED = 1_000_000  # numbers to handle in one call


def estimation_trials(
    mdp: MDP, n: int, trials: int = 1_000, *, start: Hashable | None = None, seed: int = 0
) -> Grade:
    """Estimate `mdp` from `n` tries of each state and action, solve, and grade; many times.

    Trial i uses the data of ``log_each_pair(mdp, n, seed=seed + i)``. In the result,
    `share_wrong` and `loss` have a number for each trial, and `instability` is the map of
    how often each state's action came out wrong.

    >>> from lessons_lib import worlds
    >>> result = estimation_trials(worlds.slippery_grid(), n=20, trials=50)
    >>> result.loss.shape, result.instability.shape
    ((50,), (22,))
    """
    simulator, n, trials = Simulator(mdp), checks.whole(n, "n"), checks.whole(trials, "trials")
    seed = checks.whole(seed, "seed", 0)
    fits("The policies", trials, mdp.n_states)
    fits("The log", mdp.available.size, n, 4)
    shape, size = (trials, mdp.n_states), mdp.available.size * max(mdp.n_states, n)
    policies, values, errors = np.empty(shape, dtype=int), np.empty(shape), np.full(trials, np.inf)
    group = 1 + _STACKED // size
    for some in (slice(i, i + group) for i in range(0, trials, group) if can_stack(mdp)):
        P, r = _estimate_stack(simulator, n, range(seed, seed + trials)[some])
        policies[some], values[some], errors[some] = solve_stack(P, r, mdp.gamma)
    for i in np.flatnonzero(~(errors <= allowed_error(mdp))).tolist():
        policies[i], values[i] = _plan(estimate_model(log_each_pair(mdp, n, seed=seed + i)).mdp)
    return grade_policies(mdp, policies, values, start)


def offline_trials(
    mdp: MDP,
    policy: Any,
    episodes: int,
    penalties: Sequence[float] = (0.0,),
    trials: int = 100,
    *,
    unvisited: float | str = "avoid",
    start: Hashable | None = None,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
    progress: bool = False,
) -> Grade:
    """Log an old `policy`, plan on the estimate with each penalty, and grade; many times.

    `loss` and `promised` have a row for each trial and a column for each penalty. A row's
    columns share one log, so compare them by their difference.
    """
    require_model(mdp)
    trials, seed = checks.whole(trials, "trials"), checks.whole(seed, "seed", 0)
    if np.ndim(penalties) != 1 or not len(penalties):
        raise ValueError(f"penalties must be a list of numbers, not {penalties!r}.")
    shape = trials, len(penalties), mdp.n_states
    fits("The policies", *shape)
    policies, values = np.empty(shape, dtype=int), np.empty(shape)
    for n in counting(trials, "trial", progress):
        log = log_policy(
            mdp, policy, episodes=episodes, start=start, max_steps=max_steps, seed=seed + n - 1
        )
        for column, penalty in enumerate(penalties):
            estimate = estimate_model(log, penalty=penalty, unvisited=unvisited)
            policies[n - 1, column], values[n - 1, column] = _plan(estimate.mdp)
    return grade_policies(mdp, policies, values, start)


def _plan(estimate: MDP) -> tuple[np.ndarray, np.ndarray]:
    """An optimal policy and its values. Counts often tie: a stack then takes the first action."""
    if can_stack(estimate):
        P = estimate.P.reshape(1, -1, estimate.n_states, estimate.n_states).swapaxes(1, 2)
        (policy,), (values,), (error,) = solve_stack(P, estimate.rewards[None], estimate.gamma)
        if error <= allowed_error(estimate):
            return policy, values
    solution = solve(estimate)
    return solution.policy, solution.values


def _estimate_stack(simulator: Simulator, n: int, seeds: range) -> tuple[np.ndarray, np.ndarray]:
    """The estimates ``P[trial, s, a, s']`` and ``r[trial, s, a]``, without building any log."""
    mdp, outcomes = simulator.mdp, simulator.outcomes
    S, A = mdp.n_states, mdp.n_actions
    tried = np.flatnonzero(mdp.available & ~mdp.terminal[:, None])
    draws = np.array([checks.generator(seed).random((len(tried), n)) for seed in seeds])
    P = np.zeros((len(seeds), S * A, S))
    r = np.tile(np.where(mdp.available, 0.0, -np.inf).ravel(), (len(seeds), 1))
    for column, pair in enumerate(tried):
        below = np.zeros(len(seeds))  # the share of the draws that earlier outcomes took
        for outcome in range(*outcomes.pairs.searchsorted([pair, pair + 1])):
            upto = (draws[:, column] < outcomes.thresholds[outcome]).mean(axis=1)
            P[:, pair, outcomes.next_states[outcome]] += upto - below
            r[:, pair] += (upto - below) * outcomes.rewards[outcome]
            below = upto
    return P.reshape(-1, S, A, S), r.reshape(-1, S, A)
