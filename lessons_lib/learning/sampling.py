"""Playing a fixed policy in an MDP: whole episodes, or only their returns."""

import math
from bisect import bisect_right
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any

import numpy as np

from lessons_lib._base import checks, graph
from lessons_lib.learning._settings import fits
from lessons_lib.learning.simulator import Simulator, Step, start_probabilities, thresholds
from lessons_lib.model import MDP
from lessons_lib.model.mdp import require_model

MAX_STEPS = 1_000  # where an episode is cut, unless the caller says otherwise
NEGLIGIBLE = 1e-12  # a discount below which later rewards no longer count
_PATIENCE = 100_000  # the most steps that `sample_returns` waits for an episode to end


@dataclass(frozen=True)
class Episode:
    """One run through an MDP. `steps` holds indices; the other views hold labels."""

    mdp: MDP = field(repr=False, compare=False)
    start: int
    steps: tuple[Step, ...]

    def __len__(self) -> int:
        return len(self.steps)

    @property
    def states(self) -> list[Any]:
        """The states in the order visited, from the first to the last."""
        visited = [self.start, *(step.next_state for step in self.steps)]
        return [self.mdp.states[state] for state in visited]

    @property
    def actions(self) -> list[Any]:
        """The actions taken."""
        return [self.mdp.actions[step.action] for step in self.steps]

    @property
    def rewards(self) -> list[float]:
        """The rewards received."""
        return [step.reward for step in self.steps]

    @property
    def rows(self) -> list[tuple[Any, Any, float, Any]]:
        """One row of (state, action, reward, next state) for each move."""
        states = self.states
        return list(zip(states[:-1], self.actions, self.rewards, states[1:], strict=True))

    @property
    def truncated(self) -> bool:
        """Whether the episode was cut before it reached a terminal state."""
        return bool(self.steps) and self.steps[-1].truncated

    @property
    def total(self) -> float:
        """The sum of the rewards, undiscounted."""
        return math.fsum(self.rewards)

    def discounted_return(self, gamma: float | None = None) -> float:
        """The discounted sum of the rewards; `gamma` is the MDP's unless given."""
        gamma = discount(self.mdp, gamma)
        return math.fsum(gamma**t * reward for t, reward in enumerate(self.rewards))


def discount(mdp: MDP, gamma: float | None) -> float:
    """`gamma`, checked, or the MDP's own if it is None."""
    return mdp.gamma if gamma is None else checks.fraction(gamma, "gamma")


def episodes(
    mdp: MDP,
    policy: Any = None,
    *,
    start: Hashable | None = None,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
) -> Iterator[Episode]:
    """An endless stream of episodes. The arguments are those of `sample_episode`."""
    simulator, bars = Simulator(mdp, start), thresholds(policy_probabilities(mdp, policy))
    max_steps, rng = checks.whole(max_steps, "max_steps"), checks.generator(seed)

    def play() -> Episode:
        state = first = int(simulator.begin(rng.random()))
        steps: list[Step] = []
        while not mdp.terminal[state] and len(steps) < max_steps:
            action = bisect_right(bars[state], rng.random())
            steps.append(simulator.move(state, action, rng.random()))
            state = steps[-1].next_state
        if not mdp.terminal[state]:
            steps[-1] = steps[-1]._replace(truncated=True)
        return Episode(mdp, first, tuple(steps))

    return (play() for _ in count())


_stream = episodes  # for the functions whose argument `episodes` hides it


def sample_episode(
    mdp: MDP,
    policy: Any = None,
    *,
    start: Hashable | None = None,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
) -> Episode:
    """Follow `policy` until a terminal state, or for `max_steps` moves if none comes.

    `policy` is anything `evaluate` takes; None chooses among the available actions at random.
    `start` is a state's label. Without it the MDP's own start is used, and if it has none,
    any state that is not terminal.

    >>> from lessons_lib import worlds
    >>> episode = sample_episode(worlds.three_states(), {"s0": "up", "s1": "down"}, start="s0")
    >>> episode.rewards, episode.discounted_return(), episode.truncated
    ([0.0, 10.0], 9.0, False)
    """
    return next(episodes(mdp, policy, start=start, max_steps=max_steps, seed=seed))


def sample_episodes(
    mdp: MDP,
    policy: Any = None,
    *,
    episodes: int,
    start: Hashable | None = None,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
) -> list[Episode]:
    """A list of independent episodes, the first of which is `sample_episode`'s."""
    stream = _stream(mdp, policy, start=start, max_steps=max_steps, seed=seed)
    return list(islice(stream, checks.whole(episodes, "episodes")))


def sample_returns(
    mdp: MDP,
    policy: Any = None,
    *,
    episodes: int,
    start: Hashable | None = None,
    gamma: float | None = None,
    horizon: int | None = None,
    seed: int = 0,
) -> np.ndarray:
    """The discounted returns of many independent episodes, played side by side.

    Their mean estimates the policy's value at `start`. Each episode runs until it ends or the
    discount falls below 1e-12; one that does neither in 100,000 steps is an error. With a
    `horizon`, only that many rewards count.

    >>> from lessons_lib import learning, worlds
    >>> returns = sample_returns(worlds.corner_grid(), episodes=10_000, start=(0, 1))
    >>> band = learning.mean_band(returns)
    >>> band.low < -14 < band.high
    True
    """
    simulator, rng = Simulator(mdp, start), checks.generator(seed)
    table, gamma = policy_probabilities(mdp, policy), discount(mdp, gamma)
    bars, episodes = thresholds(table), checks.whole(episodes, "episodes")
    fits("The episodes", episodes, mdp.n_actions)
    limit = _PATIENCE if horizon is None else checks.whole(horizon, "horizon")
    over = mdp.terminal
    if horizon is None and gamma == 1:
        over, endless = fates(mdp, table)
        for s in np.flatnonzero(endless & (start_probabilities(mdp, start) > 0))[:1]:
            raise ValueError(
                f"From {mdp.states[s]!r} this policy may never end, so at gamma = 1 it has "
                "no return. Give a horizon, or a gamma below 1."
            )

    returns, playing, weight = np.zeros(episodes), np.arange(episodes), 1.0
    states = simulator.begin(rng.random(episodes))
    for _ in range(limit):
        choice, chance = rng.random((2, len(playing)))
        actions = (bars[states] > choice[:, None]).argmax(axis=1)
        states, rewards = simulator.moves(states * mdp.n_actions + actions, chance)
        returns[playing] += weight * rewards
        weight *= gamma
        playing, states = playing[~over[states]], states[~over[states]]
        if not len(playing) or weight < NEGLIGIBLE:
            return returns
    if horizon is None:
        raise ValueError(f"An episode was still going after {limit:,} steps. Give a horizon.")
    return returns


def policy_probabilities(mdp: MDP, policy: Any) -> np.ndarray:
    """Any policy as a table of probabilities. None stands for the uniformly random one."""
    require_model(mdp)
    return mdp.policy_table(mdp.uniform_policy() if policy is None else policy)


def fates(mdp: MDP, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two masks of states under the policy `table`: the spent and the endless.

    Nothing is paid after a spent state. An endless one may never lead to a spent one.
    """
    states, actions, next_states, _, rewards = mdp.all_outcomes()
    used = table[states, actions] > 0
    arrows, paid = (states[used], next_states[used]), states[used & (rewards != 0)]
    spent = graph.steps_to(np.bincount(paid, minlength=mdp.n_states) > 0, *arrows) < 0
    trapped = graph.steps_to(spent, *arrows) < 0
    return spent, graph.steps_to(trapped, *arrows) >= 0
