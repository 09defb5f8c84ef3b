"""Many runs of a softmax policy, side by side. Each begins a new episode when its last one ends."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from lessons_lib._base import checks
from lessons_lib.learning._settings import fits, largest_reward, seeds, watching_for_divergence
from lessons_lib.learning.features import checked_features, one_hot
from lessons_lib.learning.learned import PolicyLearned
from lessons_lib.learning.policy_gradient import checked_logits, live_states, softmax
from lessons_lib.learning.simulator import Simulator, thresholds
from lessons_lib.model import MDP
from lessons_lib.model.mdp import require_model

NEGLIGIBLE = 1e-9  # an episode is cut once its discount is below this
MOMENTS = 20


class Move(NamedTuple):
    """One move of every run. The run is the first axis."""

    state: np.ndarray
    reward: np.ndarray
    next_state: np.ndarray
    score: np.ndarray  # the gradient of log π(action | state), shaped like theta
    discount: np.ndarray  # γᵗ, where t counts the moves of this episode
    ended: np.ndarray


class Walkers:
    """Runs whose logits are ``initial + features @ theta``. A learner changes `theta`."""

    def __init__(
        self, mdp: MDP, features: Any, initial: Any, count: int, draws: Iterator[np.ndarray]
    ) -> None:
        self.mdp, self.features, self._draws = mdp, features_or_table(mdp, features), draws
        self._paying = live_states(mdp)
        logits = checked_logits(mdp, {} if initial is None else initial)
        with np.errstate(over="ignore"):  # huge logits would swallow every small change
            self.initial = logits - logits.max(axis=1, keepdims=True)
        fits("The runs' weights", 2 * count, self.features.shape[1], mdp.n_actions)
        self.theta = np.zeros((count, self.features.shape[1], mdp.n_actions))
        self._dice = Simulator(mdp)
        self._states, self._discounts = self._dice.begin(next(draws)[2]), np.ones(count)

    def move(self) -> Move:
        """Every run draws an action from its own policy, and takes it."""
        states, discounts = self._states, self._discounts
        for_action, for_outcome, for_start = next(self._draws)
        seen = self.features[states]
        chances = softmax(self.initial[states] + np.einsum("nk,nka->na", seen, self.theta))
        actions = (thresholds(chances) > for_action[:, None]).argmax(axis=1)
        after, rewards = self._dice.moves(states * self.mdp.n_actions + actions, for_outcome)
        taken = actions[:, None] == np.arange(self.mdp.n_actions)
        score = np.einsum("nk,na->nka", seen, taken - chances)
        ended = ~self._paying[after] | (discounts * self.mdp.gamma < NEGLIGIBLE)
        self._states = np.where(ended, self._dice.begin(for_start), after)
        self._discounts = np.where(ended, 1, discounts * self.mdp.gamma)
        return Move(states, rewards, after, score, discounts, ended)

    def policies(self) -> np.ndarray:
        """Each run's (S, A) table of probabilities."""
        return softmax(self.initial + self.features @ self.theta)


class Critic:
    """Each run's linear estimate of its policy's values, learned by TD(0) from 0."""

    def __init__(self, walkers: Walkers, features: Any, alpha: float) -> None:
        mdp, count = walkers.mdp, len(walkers.theta)
        seen = features_or_table(mdp, features) * live_states(mdp)[:, None]
        self.features = seen / _longest(seen)  # so that no estimate overshoots its target
        self.alpha, self.gamma = checks.fraction(alpha, "critic_alpha"), mdp.gamma
        fits("The critic's weights", count, self.features.shape[1])
        self.weights = np.zeros((count, self.features.shape[1]))

    def value(self, states: np.ndarray) -> np.ndarray:
        """Each run's estimate for its own state."""
        return np.einsum("nk,nk->n", self.features[states], self.weights)

    def learn(self, move: Move) -> np.ndarray:
        """Learn from a move, and return its TD error."""
        error = move.reward + self.gamma * self.value(move.next_state) - self.value(move.state)
        self.weights += self.alpha * error[:, None] * self.features[move.state]
        return error


def features_or_table(mdp: MDP, features: Any) -> np.ndarray:
    """The checked features. With none, each state has its own."""
    return checked_features(mdp, one_hot(mdp) if features is None else features)


def step_unit(mdp: MDP, features: Any) -> float:
    """What a step in the logits grows with: the largest reward, and the features' length twice."""
    return _longest(features_or_table(mdp, features)) ** 2 * largest_reward(mdp)


def _longest(features: np.ndarray) -> float:
    return float(np.linalg.norm(features, axis=1).max()) or 1.0


def train(
    learner: Callable[[Walkers, Critic, np.ndarray], Iterator[None]],
    mdp: MDP,
    steps: int,
    alpha: Any,
    seed: int,
    runs: int | None,
    actor: tuple[Any, Any],
    critic: tuple[Any, float],
) -> PolicyLearned:
    """Run a learner for each step size and seed. All step sizes get the same random numbers."""
    steps, sources = checks.whole(steps, "steps"), seeds(seed, runs)
    sizes = [checks.positive(size, "alpha") for size in (alpha if np.ndim(alpha) else [alpha])]
    count = checks.whole(len(sizes), "The number of step sizes") * len(sources)
    require_model(mdp)
    fits("The policies", count, MOMENTS + 1, mdp.n_states, mdp.n_actions)
    walkers = Walkers(mdp, *actor, count, _draws(sources, len(sizes)))
    stream = learner(walkers, Critic(walkers, *critic), np.repeat(sizes, len(sources)))
    moments = np.unique([math.ceil(steps * k / MOMENTS) for k in range(MOMENTS + 1)])
    kept = [walkers.policies()]
    with watching_for_divergence():
        for gap in np.diff(moments).tolist():
            list(islice(stream, gap))
            kept.append(walkers.policies())
    axes = (len(sizes),) * np.ndim(alpha) + (len(sources),) * (runs is not None)
    return PolicyLearned(moments, np.stack(kept, axis=1).reshape(*axes, -1, *mdp.available.shape))


def _draws(sources: range, copies: int) -> Iterator[np.ndarray]:
    generators = [checks.generator(seed) for seed in sources]
    while True:
        for block in np.stack([rng.random((128, 3)) for rng in generators], axis=-1):
            yield np.tile(block, copies)
