"""A simulator on a budget, for the methods that plan on the spot, and what they hand back."""

import math
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, count
from typing import Any

import numpy as np

from lessons_lib._base import checks
from lessons_lib.learning._settings import fits, seeds
from lessons_lib.learning.exploration import epsilon_greedy
from lessons_lib.learning.sampling import MAX_STEPS, policy_probabilities
from lessons_lib.learning.simulator import Simulator, Step, thresholds
from lessons_lib.model import MDP


@dataclass(frozen=True, eq=False)
class Decision:
    """One choice made by simulation. With many runs, the run is an extra first axis."""

    action: Any  #: the index of the action with the best mean return; ties go at random
    q: np.ndarray  #: the mean return of each first action; -inf where it is unavailable
    tries: np.ndarray  #: how many simulations began with each action
    calls: Any  #: how many moves were simulated, never more than the budget


class Imagination:
    """Imagined moves from `root`, each of which costs one call."""

    def __init__(self, mdp: MDP, state: Hashable, calls: int, depth: int | None, policy: Any):
        table = policy_probabilities(mdp, policy)
        self.mdp, self.root, self.simulator = mdp, mdp.state_index(state), Simulator(mdp, state)
        if mdp.terminal[self.root]:
            raise ValueError(f"{state!r} is terminal, so there is nothing to decide.")
        if depth is None:  # until the discount has fallen to 1 %
            far = math.log(0.01) / math.log(mdp.gamma) if 0 < mdp.gamma < 1 else mdp.gamma * 1e9
            depth = max(1, min(math.ceil(far), MAX_STEPS))
        self.depth, self.budget = checks.whole(depth, "depth"), checks.whole(calls, "calls")
        self.actions = cache(lambda s: np.flatnonzero(mdp.available[s]).tolist())
        self._bars = cache(lambda s: thresholds(table[s]).tolist())
        if self.budget < (least := self.depth * len(self.actions(self.root))):
            raise ValueError(
                f"Trying each action once, {self.depth} moves deep, may take {least} calls. "
                "Give more calls, or a smaller depth."
            )

    def can_afford_more(self) -> bool:
        """Whether another simulation is sure to stay within the budget."""
        return self.calls + self.depth <= self.budget

    def move(self, state: int, action: int) -> Step:
        """One call to the simulator."""
        self.calls += 1
        return self.simulator.move(state, action, self.draw())

    def habit(self, state: int) -> int:
        """An action of the base policy."""
        return bisect_right(self._bars(state), self.draw())

    def decide(
        self, think: Callable[["Imagination"], tuple[Any, Any]], runs: int | None, seed: int
    ) -> Decision:
        """Let `think` total the returns and the tries of the root's actions, in each run."""
        each, offered = seeds(seed, runs), self.actions(self.root)
        fits("The decisions", len(each), self.mdp.n_actions)
        q = np.full((len(each), self.mdp.n_actions), -np.inf)
        tries, (actions, calls) = np.zeros(q.shape, int), np.zeros((2, len(each)), int)
        for run, rng in enumerate(map(checks.generator, each)):
            self.calls, self.draw = 0, _uniforms(rng).__next__
            totals, tries[run, offered] = think(self)
            q[run, offered] = np.divide(totals, tries[run, offered])
            actions[run], calls[run] = epsilon_greedy(q[run], 0, rng), self.calls
        if runs is None:
            return Decision(int(actions[0]), q[0], tries[0], int(calls[0]))
        return Decision(actions, q, tries, calls)


def _uniforms(rng: np.random.Generator) -> Iterator[float]:
    return chain.from_iterable(rng.random(256).tolist() for _ in count())
