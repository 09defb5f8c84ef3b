"""Methods in ordinary floats. Their answer stands only if `bounds` can prove it."""

import numpy as np

from lessons_lib._base import ties
from lessons_lib._base.progress import Progress
from lessons_lib.model import MDP
from lessons_lib.solution import Solution
from lessons_lib.solver.bounds import Bounds

SMALL_MATRIX = 250_000  # up to this many entries, exact policy iteration is quick


def attempt(mdp: MDP, tol: float, progress: Progress) -> Solution | None:
    """A solution whose bound may or may not meet `tol`; None if none could be proved."""
    if isinstance(mdp.pairs.P, np.ndarray) and mdp.pairs.P.size <= SMALL_MATRIX:
        return _small(mdp, tol) if mdp.gamma <= 1 - 1e-9 else None
    from lessons_lib.solver.fast.rounds import search  # which imports SciPy

    return search(mdp, tol, progress)


def _small(mdp: MDP, tol: float) -> Solution:
    """Policy iteration in NumPy alone, exact but for rounding."""
    pairs, S, gamma = mdp.pairs, mdp.n_states, mdp.gamma
    q, rounds = pairs.rewards, 0
    while True:
        rounds += 1
        for _ in range(min(S // 8 + 2, 30 // rounds)):  # cheaper than the rounds that they save
            q = pairs.lookahead(pairs.top(q), gamma)
        policy = pairs.first(q, pairs.top(q))
        # Inverting the transpose needs no row swaps, so a value that is 0 comes out as 0.
        visits = np.linalg.inv((np.eye(S) - gamma * pairs.P[policy]).T).T
        values, sizes = visits @ pairs.rewards[policy], visits @ np.abs(pairs.rewards[policy])
        q = pairs.lookahead(values, gamma)
        best = pairs.top(q)
        floor = best - np.minimum(ties.margin(sizes), tol * (1 - gamma) / 4)
        if not (q[policy] < floor).any() or rounds == 30:
            break
    policy = pairs.first(q, floor)
    return Bounds(mdp).solution((values, best, q[policy]), policy, rounds, "policy iteration")
