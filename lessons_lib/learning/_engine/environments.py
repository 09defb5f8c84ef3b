"""One face for an MDP and for a Gymnasium environment: `reset`, `step` and a blank table."""

import inspect
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from lessons_lib._base import checks
from lessons_lib.learning._engine.spaces import Numbering
from lessons_lib.learning._settings import fits
from lessons_lib.learning.sampling import MAX_STEPS
from lessons_lib.learning.simulator import Simulator, Step
from lessons_lib.model import MDP, ModelError
from lessons_lib.model.gym.audit import unwrap

STARTS, MOVES, CHOICES, REPLAYS = range(4)  # a run's independent streams of random numbers
GYMNASIUM_GAMMA = 0.99  # for an environment with no MDP behind it, and so no discount
_OLD_GYM = (
    "This environment follows the old Gym interface. Make reset(seed=None) return (observation, "
    "info), and step return (observation, reward, terminated, truncated, info)."
)


@dataclass(eq=False)
class World:
    """An MDP as a learner sees it in one run. Cuts episodes at `max_steps`, and keeps scores."""

    env: Any
    seed: int
    gamma: Any = None
    start: Hashable | None = None
    max_steps: Any = None
    initial: float = 0.0

    def __post_init__(self) -> None:
        self.initial = checks.real(self.initial, "initial")
        self.q, mdp, limit = self._open()
        self.max_steps = limit if self.max_steps is None else self.max_steps
        self.max_steps = checks.whole(self.max_steps, "max_steps")
        own = mdp.gamma if isinstance(mdp, MDP) else GYMNASIUM_GAMMA
        self.gamma = checks.fraction(own if self.gamma is None else self.gamma, "gamma")
        if self.gamma == 1 and isinstance(mdp, MDP) and not mdp.terminal.any():
            raise ValueError("This MDP has no terminal state, so learning needs a gamma below 1.")
        self.starts, self.moves, self.choices, self.replays = (
            checks.generator(self.seed, purpose) for purpose in (STARTS, MOVES, CHOICES, REPLAYS)
        )
        self.scores: list[tuple[float, int, bool]] = []

    def reset(self) -> int:
        """Begin an episode and return its first state."""
        self.state, self.length, self.total = self._begin(), 0, 0.0
        return self.state

    def step(self, action: int) -> Step:
        """Act once. A step that terminates at the time limit counts as terminated only."""
        step = self._move(action)
        self.state = step.next_state
        self.length += 1
        self.total += step.reward
        cut = not step.terminated and (step.truncated or self.length >= self.max_steps)
        if cut or step.terminated:
            self.scores.append((self.total, self.length, cut))
        return step if step.truncated == cut else step._replace(truncated=cut)

    def _open(self) -> tuple[np.ndarray, Any, int]:
        """The learner's blank table, the MDP behind the world if any, and the time limit."""
        self.simulator = Simulator(self.env, self.start)
        guess = np.where(self.env.terminal[:, None], 0.0, self.initial)
        return np.where(self.env.available, guess, -np.inf).copy(), self.env, MAX_STEPS

    def _begin(self) -> int:
        return int(self.simulator.begin(self.starts.random()))

    def _move(self, action: int) -> Step:
        return self.simulator.move(self.state, action, self.moves.random())


class GymnasiumWorld(World):
    """A Gymnasium environment with discrete spaces, its states and actions numbered from 0."""

    def _open(self) -> tuple[np.ndarray, Any, int]:
        env, core = self.env, getattr(self.env, "unwrapped", self.env)
        if not all(hasattr(env, name) for name in ("observation_space", "action_space", "step")):
            raise TypeError(
                f"A learner needs an MDP or a Gymnasium environment, not {type(env).__name__}. "
                "gymnasium.make(name) makes an environment."
            )
        if hasattr(env, "num_envs"):
            raise TypeError("A learner needs a single environment, not a vector of them.")
        try:
            inspect.signature(core.reset).bind(seed=0)
        except TypeError:
            raise TypeError(_OLD_GYM) from None
        if self.start is not None:
            raise ValueError("A Gymnasium environment chooses its own start: leave start out.")
        self.states = Numbering(env.observation_space, "observation")
        self.actions = Numbering(env.action_space, "action")
        fits("The table of Q-values", self.states.size, self.actions.size)
        self._masked: set[int] = set()
        limit = MAX_STEPS
        with suppress(AttributeError):  # found also if it was wrapped and not registered
            limit = env.get_wrapper_attr("_max_episode_steps") or limit
        q = np.full((self.states.size, self.actions.size), self.initial)
        mdp = getattr(core, "mdp", None)
        with suppress(ModelError):  # unless a wrapper changes it, the model knows unvisited states
            if isinstance(mdp, MDP) and unwrap(env).mdp.available.shape == q.shape:
                q[~mdp.available] = -np.inf
        return q, mdp, limit

    def _begin(self) -> int:
        began = self.env.reset(seed=None if self.scores else self.seed)  # once, or episodes repeat
        if not (isinstance(began, tuple | list) and len(began) == 2 and isinstance(began[1], dict)):
            raise TypeError(_OLD_GYM)
        state = self.states.index(began[0])
        self._apply_mask(state, began[1])
        return state

    def _move(self, action: int) -> Step:
        outcome = self.env.step(self.actions.element(action))
        if len(outcome) != 5:
            raise TypeError(_OLD_GYM)
        observation, reward, terminated, truncated, info = outcome
        reward = checks.real(float(reward), "The environment's reward")
        after = self.states.index(observation)
        if not terminated:
            self._apply_mask(after, info)
        return Step(self.state, action, reward, after, bool(terminated), bool(truncated))

    def _apply_mask(self, state: int, info: dict[str, Any]) -> None:
        if info.get("action_mask") is None:
            return
        allowed = self.actions.allowed(info["action_mask"])
        if not allowed.any():
            problem = "allows no action, though the episode has not terminated"
        elif state in self._masked and (allowed != (self.q[state] > -np.inf)).any():
            problem = "has changed. Whatever decides the mask belongs in the observation"
        else:
            self._masked.add(state)
            self.q[state, ~allowed] = -np.inf
            return
        raise ValueError(f"The action mask of {self.states.element(state)!r} {problem}.")
