"""Problems with a deadline, whose rules may change from one step to the next.

Such a problem is a list of MDPs with the same states and actions, one for each step: write
``[mdp] * 5`` for five steps under fixed rules. Time counts up from 0. Steps × states may be at
most 200 million.

`final_values`, a list or ``{state: value}``, is what each state is worth when time runs out.
It is 0 unless given, and a terminal state that is given one collects it then too.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from lessons_lib import MDP
from lessons_lib._base import checks
from lessons_lib._base.memory import require_memory
from lessons_lib.model.assemble import assemble
from lessons_lib.model.labels import Labels
from lessons_lib.model.outcomes import Transitions
from lessons_lib.model.values import distribution, numbers, over_time
from lessons_lib.planning import greedy_policy

__all__ = [
    "Plan",
    "backward_induction",
    "discounted_return",
    "effective_horizon",
    "evaluate_plan",
    "state_distributions",
    "with_clock",
]

MAX_ENTRIES = 2 * 10**8  # steps × states


def discounted_return(rewards: Iterable[float], gamma: float) -> float:
    """The first reward, plus γ times the second, plus γ² times the third, and so on.

    >>> discounted_return([0, 0, 8], gamma=0.5)
    2.0
    """
    rewards, gamma = over_time(rewards, "rewards"), checks.fraction(gamma, "gamma")
    return math.fsum(gamma**t * checks.real(r, f"Reward {t}") for t, r in enumerate(rewards))


def effective_horizon(gamma: float) -> float:
    """1/(1−γ): the sum of all the weights 1, γ, γ², ..."""
    gamma = checks.fraction(gamma, "gamma")
    return 1 / (1 - gamma) if gamma < 1 else math.inf


@dataclass(frozen=True, eq=False)
class Plan:
    """The optimal ``values[t, s]`` and action indices ``policy[t, s]`` at each time t.

    `values` has one more row than there are steps: the final values.
    """

    models: Sequence[MDP] = field(repr=False)
    values: np.ndarray = field(repr=False)
    policy: np.ndarray = field(repr=False)

    @property
    def q(self) -> np.ndarray:
        """``q[t, s, a]``: the worth of taking action a, and then following the plan."""
        require_memory(16 * self.policy.size * self.models[0].n_actions, "The table of Q-values")
        return np.array([mdp.lookahead(self.values[t + 1]) for t, mdp in enumerate(self.models)])

    def value(self, time: int, state: Hashable) -> float:
        """What is still to be earned from `state` at `time`."""
        t = checks.whole(time, "time", 0, len(self.models))
        return float(self.values[t, self.models[0].state_index(state)])

    def action(self, time: int, state: Hashable) -> Hashable:
        """The plan's action in `state` at `time`."""
        t = checks.whole(time, "time", 0, len(self.models) - 1)
        return self.models[t].actions[self.policy[t, self.models[t].state_index(state)]]


def backward_induction(models: Sequence[MDP], final_values: Any = None) -> Plan:
    """The optimal plan, worked out from the last step backwards. Ties go to the first action.

    >>> from lessons_lib import worlds
    >>> plan = backward_induction([worlds.three_states()] * 2)
    >>> plan.value(0, "s0"), plan.value(1, "s0")
    (9.0, 0.0)
    """
    values = _blank_values(models, final_values)  # the last row holds the final values
    policy = np.zeros_like(values[:-1], dtype=int)
    for t in reversed(range(len(models))):
        values[t] = models[t].lookahead(values[t + 1]).max(axis=1)
        policy[t] = greedy_policy(models[t], values[t + 1])
    return Plan(tuple(models), values, policy)


def evaluate_plan(models: Sequence[MDP], policies: Any, final_values: Any = None) -> np.ndarray:
    """The exact ``values[t, s]`` of using ``policies[t]`` at each time t.

    For a policy that ignores the clock, pass ``[policy] * len(models)``.
    """
    values = _blank_values(models, final_values)
    for t in reversed(range(len(models))):
        P, rewards = _follow(models, policies, t)
        values[t] = rewards + models[t].gamma * (P @ values[t + 1])
    return values


def state_distributions(models: Sequence[MDP], policies: Any, start: Any) -> np.ndarray:
    """The chance of each state at each time, from a state's label or a list of probabilities."""
    _check_models(models)
    rows = [distribution(start, "start", models[0].states)]
    for t in range(len(models)):
        rows.append(rows[-1] @ _follow(models, policies, t)[0])
    return np.array(rows)


def with_clock(models: Sequence[MDP], final_values: Any = None) -> MDP:
    """One ordinary MDP whose states are pairs (time, state), and which ends when time runs out."""
    final = _blank_values(models, final_values)[-1]
    steps, states, gamma = len(models), models[0].states, models[0].gamma
    listed = sum(len(mdp.all_outcomes()[0]) * times for mdp, times in Counter(models).items())
    require_memory(400 * listed, f"A model with a clock and {listed:,} outcomes")
    index = {label: n for n, label in enumerate(product(range(steps), states))}
    rows = []
    for t, mdp in enumerate(models):
        if mdp.gamma != gamma:
            raise ValueError(f"One MDP has one gamma, but step {t} has {mdp.gamma}, not {gamma}.")
        for s, a in np.argwhere(mdp.available).tolist():
            for s_next, p, r in zip(*mdp.outcomes(s, a), strict=True):
                reward = r + gamma * final[s_next] if t == steps - 1 else r
                target = index.setdefault((t + 1, states[s_next]), len(index))
                rows.append((index[t, states[s]], a, target, p, reward))
    outcomes = Transitions(*map(np.array, zip(*rows, strict=True)))
    ends = np.array([t == steps for t, _ in index])
    parts = assemble(Labels(index), models[0].actions, outcomes, ends)
    if models[0].start is not None:  # the states of time 0 come first
        parts["start"] = np.pad(models[0].start, (0, len(index) - len(states)))
    return MDP(**parts, gamma=gamma)


def _check_models(models: Sequence[MDP]) -> None:
    if not isinstance(models, Sequence) or not models:
        raise ValueError("Give a list with one MDP for each step, such as [mdp] * 5.")
    for t, mdp in enumerate(models):
        if not isinstance(mdp, MDP):
            raise ValueError(f"Step {t} needs an MDP, not a {type(mdp).__name__}.")
        if (mdp.states, mdp.actions) != (models[0].states, models[0].actions):
            raise ValueError(f"Step {t} must list the same states and actions as step 0, in order.")
    what = f"A plan of {len(models):,} steps × {models[0].n_states:,} states"
    if (entries := len(models) * models[0].n_states) > MAX_ENTRIES:
        raise checks.ModelError(f"{what} is too large: the limit is {MAX_ENTRIES:,} in all.")
    require_memory(16 * entries, what)


def _blank_values(models: Sequence[MDP], final_values: Any) -> np.ndarray:
    _check_models(models)
    values = np.zeros((len(models) + 1, models[0].n_states))
    if final_values is not None:
        values[-1] = numbers(final_values, "final_values", state=models[0].states)
    return values


def _follow(models: Sequence[MDP], policies: Any, t: int) -> tuple[Any, np.ndarray]:
    is_list = isinstance(policies, Sequence | np.ndarray)
    if not is_list or len(policies) != len(models) or np.isscalar(policies[t]):
        raise ValueError(f"Give one policy for each of the {len(models)} steps: [policy] * steps.")
    try:
        return models[t].follow(policies[t])
    except ValueError as error:
        raise ValueError(f"At step {t}: {error}") from None
