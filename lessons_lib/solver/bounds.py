"""Error bounds that cost one sweep, rounding included."""

import math
from functools import cached_property

import numpy as np

from lessons_lib._base import ties
from lessons_lib.model import MDP
from lessons_lib.model.pairs import Pairs
from lessons_lib.solution import Solution

EPS = 2.0**-52  # the gap between 1 and the next float
TINY = 1e-305  # covers whatever is lost to underflow


def reward_unit(mdp: MDP) -> float:
    """The size of the rewards that matter. The largest optimal value is at least half of it."""
    rewards = mdp.pairs.rewards
    unit = np.abs(mdp.pairs.top(rewards)).max()
    return float(unit or -rewards.max(where=rewards < 0, initial=-1.0))


class Bounds:
    """Brackets the optimal values, and those of a policy, given any estimate of them."""

    def __init__(self, mdp: MDP, pairs: Pairs | None = None) -> None:
        self.mdp, P = mdp, (pairs or mdp.pairs).P
        self.terms = mdp.n_states if isinstance(P, np.ndarray) else int(np.diff(P.indptr).max())

    def horizon(self, size: float) -> float:
        """By how much a residual may be multiplied in the error of values as large as `size`."""
        gamma, toll = self.mdp.gamma, self.toll if self.mdp.gamma > 0.999 else None
        steps = 2 * (toll[1] + size) / toll[0] + 20 if toll else math.inf
        return min(steps, 1 / (1 - gamma) if gamma < 1 else math.inf)

    def tie_margin(self, size: float, tol: float) -> float:
        """Gains below this are ties: they may be rounding, and together cannot use up `tol`."""
        return max(min(ties.margin(size), tol / self.horizon(size) / 8), 4 * EPS * size)

    def rounding(self, size: float) -> float:
        """The most that rounding adds to a sweep over values as large as `size`."""
        return 2 * (self.terms + 3) * EPS * size + TINY

    def bracket(
        self, values: np.ndarray, best: np.ndarray, chosen: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """An estimate, and the width of a band round it that holds both sets of true values.

        `best` and `chosen` look one step ahead of `values`, with the best action and with the
        policy's. The width is infinite if nothing can be proved.
        """
        gamma = self.mdp.gamma
        noise = self.rounding(max(values.max(), -values.min(), best.max(), -best.min()))
        rise, fall = (best - values).max() + noise, (chosen - values).min() - noise
        estimate, width = values, math.inf
        if gamma < 1:
            # Each later sweep changes the values by between γⁿ · fall and γⁿ · rise.
            low, high = gamma / (1 - gamma) * fall, gamma / (1 - gamma) * rise
            estimate = best + min(max(0.0, low), high)
            estimate[self.mdp.terminal] = 0.0
            width = high - low + (best - chosen).max() + 2 * noise + 4 * EPS * abs(high)
        if gamma > 0.999 and self.toll is not None:
            # If every step costs something, the values themselves limit the steps left.
            cost, prize = self.toll
            residual = max(rise, 0.0) + max(-fall, 0.0)
            steps = (prize - values.min()) / (0.9 * cost)  # dividing first avoids underflow
            other = residual * steps
            if residual < 0.05 * cost and other < width:
                estimate, width = values, other + noise
        return estimate, float(width) if width < math.inf else math.inf

    def solution(
        self, sweep: tuple[np.ndarray, ...], policy: np.ndarray, rounds: int, method: str
    ) -> Solution:
        """What a `sweep`, the arguments of `bracket`, proves of the pairs in `policy`."""
        estimate, width = self.bracket(*sweep)
        actions = self.mdp.pairs.actions[policy].astype(np.intp)
        return Solution(self.mdp, estimate + 0.0, actions, width, rounds, method)

    @cached_property
    def toll(self) -> tuple[float, float] | None:
        """A cost and a prize such that no episode pays more than prize − cost × steps, if any."""
        pairs, terminal = self.mdp.pairs, self.mdp.terminal
        if not terminal.any():
            return None
        live = pairs.spread(~terminal)
        ending, rewards = (pairs.P @ terminal.astype(float))[live], pairs.rewards[live]
        ends = ending > 0
        if not ends.any():
            return None
        cost = 1.0 if ends.all() else -rewards[~ends].max()
        prize = ((rewards[ends] + cost) / ending[ends]).max(initial=0.0)
        return (cost, prize) if cost > 0 else None
