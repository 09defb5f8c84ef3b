"""The gain and the bias of one policy, by cutting its chain at one state of each recurrent class.

From such an anchor back to itself is a cycle, and the gain is a cycle's reward over its length.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from lessons_lib._base import graph
from lessons_lib._base.memory import fits_in_memory
from lessons_lib.solver import factors
from lessons_lib.solver.bounds import EPS
from lessons_lib.solver.exact.choices import Choices
from lessons_lib.solver.exact.precise import Pair, two_sum
from lessons_lib.solver.exact.system import System


def crowding(P: Any) -> np.ndarray:
    """Roughly how often a chain visits each state. A rarely visited one makes a poor anchor."""
    crowd, patience = np.ones(P.shape[0]), 1 - 1e-13
    if isinstance(P, np.ndarray):
        return np.linalg.solve(np.eye(len(P)) - patience * P.T, crowd)
    back = (patience * P.T).tocsr()
    time, space = min(factors.price(back), factors.price(back, reorder=True))
    if time < 3000 * (P.nnz + 2 * len(crowd)) and fits_in_memory(2 * space):
        return factors.factorise(back)(crowd)
    for _ in range(300):  # a chain too tangled to factorise mixes quickly
        crowd += back @ crowd
    return crowd


def surplus(choices: Choices, gain: np.ndarray, bias: Pair, above: float | None = None) -> Pair:
    """Each choice's r − g + E[h(next)] − h, and a bound on the rounding in it."""
    rewards, lost = two_sum(choices.rewards, -gain[choices.owners])
    found, noise = replace(choices, rewards=rewards).advantages(bias, above)
    return found + lost, noise


class LongRun:
    """A chain with one choice for each state, anchored where `crowd` is greatest."""

    def __init__(self, chain: Choices, crowd: np.ndarray) -> None:
        n, tails, heads = chain.n, chain.tails, chain.heads
        group = graph.closed_components(n, tails, heads)
        recurrent = np.flatnonzero(group >= 0)
        ranked = recurrent[np.argsort(-crowd[recurrent], kind="stable")]
        self.chain, self.anchors = chain, ranked[np.unique(group[ranked], return_index=True)[1]]
        self.at_anchors = chain.take(self.anchors)
        self.system = System(replace(chain, heads=np.where(np.isin(tails, self.anchors), n, heads)))
        self.horizon = self.system.steps()[0].max()
        self.lengths = self._per_cycle(np.ones(n))

    def _to_anchor(self, rewards: np.ndarray) -> Pair:
        """The expected total of `rewards` before the first visit to an anchor."""
        rewards = rewards.copy()
        rewards[self.anchors] = 0
        return self.system.values(share=1e-18 / self.horizon, rewards=rewards)[0]

    def _per_cycle(self, rewards: np.ndarray) -> np.ndarray:
        first = replace(self.at_anchors, rewards=rewards[self.anchors])
        return first.advantages(self._to_anchor(rewards))[0]

    def spread(self, levels: np.ndarray) -> tuple[Pair, float]:
        """From each state, the expected level of the class that it ends in; and the error."""
        n = self.chain.n
        if np.ptp(levels) == 0:
            return (np.append(np.full(n, levels[0]), 0), np.zeros(n + 1)), 0.0
        expected, residual = self.system.values(rewards=np.bincount(self.anchors, levels, n))
        return expected, 1.1 * residual * self.horizon

    def split(self, rewards: np.ndarray) -> tuple[np.ndarray, Pair, float]:
        """The gain and the bias of `rewards`, and a bound on the error of the gain."""
        chain = replace(self.chain, rewards=rewards)
        levels, (high, low) = np.zeros(len(self.anchors)), np.zeros((2, chain.n + 1))
        gain, left = np.zeros(chain.n), rewards
        for _ in range(4):
            levels = levels + self._per_cycle(left) / self.lengths
            earlier, (spread, doubt) = gain, self.spread(levels)
            gain = spread[0][:-1]
            high, low = _add((high, low), self._to_anchor(left - (gain - earlier)))
            left, noise = surplus(chain, gain, (high, low))
            if (np.abs(left) <= 2 * EPS * np.abs(gain).max() + noise.max()).all():
                break
        offset = self.spread(-self._per_cycle(high[:-1]) / self.lengths)[0]
        error = (np.abs(left) + noise + EPS * np.abs(gain)).max() + doubt
        return gain, _add((high, low), offset), float(error)


def _add(a: Pair, b: Pair) -> Pair:
    high, lost = two_sum(a[0], b[0])
    return two_sum(high, lost + a[1] + b[1])
