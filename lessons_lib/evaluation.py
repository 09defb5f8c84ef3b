"""Policy evaluation (chapter 4): the values of a policy satisfy V = r + γPV."""

import numpy as np

from lessons_lib._base.memory import refusing_if_memory_ends
from lessons_lib.model import MDP, ModelError
from lessons_lib.model.mdp import require_model
from lessons_lib.model.policies import Policy, chosen_pairs
from lessons_lib.model.values import Estimates, Start, starting_values
from lessons_lib.solver.bounds import EPS
from lessons_lib.solver.exact.careful import require_finite, too_slow
from lessons_lib.solver.exact.choices import Choices, expected_rewards, safe_scale
from lessons_lib.solver.exact.loops import end_components
from lessons_lib.solver.exact.system import System, TooSlow


def evaluation_sweeps(mdp: MDP, policy: Policy, start: Start = None) -> Estimates:
    """Iterative policy evaluation: yield the start, then the values after each sweep."""
    values = starting_values(mdp, start)
    P, r = mdp.follow(policy)
    while True:
        yield values
        values = r + mdp.gamma * (P @ values)


def evaluate(mdp: MDP, policy: Policy) -> np.ndarray:
    """The expected return of `policy` from each state, exact but for the final rounding.

    `policy` is S action indices, an (S, A) table of probabilities, or a dictionary by label.
    With γ = 1 a loop that pays nothing is worth 0, and any other loop that the policy never
    leaves raises a `ModelError` that names a state on it.

    >>> from lessons_lib import worlds
    >>> mdp = worlds.corner_grid()
    >>> evaluate(mdp, mdp.uniform_policy())[:4].tolist()
    [0.0, -14.0, -20.0, -22.0]
    """
    require_model(mdp)
    with refusing_if_memory_ends("The linear system of this policy"), np.errstate(all="ignore"):
        P, r = mdp.follow(policy)
        if mdp.gamma == 1:
            r = _fair_rewards(mdp, policy)
        scale, V = safe_scale(r), np.zeros(mdp.n_states)
        chain = Choices.from_rows(P, r * scale, mdp.gamma, np.arange(mdp.n_states))

        # A state from which no reward can be reached is worth 0, so it leaves the equations.
        live = chain.steps_to(r != 0)[:-1] >= 0
        if not live.any():
            return V
        chain = chain.among(live)
        if mdp.gamma == 1:
            _require_an_end(mdp, chain)  # or else I − P has no inverse

        try:
            V[live] = System(chain).solve() / scale  # (I − γP) V = r
        except TooSlow as slow:
            raise too_slow(mdp, chain.origins[slow.node]) from None
    require_finite(mdp, V)
    return V + 0.0


def _require_an_end(mdp: MDP, chain: Choices) -> None:
    """Refuse the chain of a policy if it goes on for ever from some node."""
    stuck = chain.steps_to()[:-1] < 0
    if not stuck.any():
        return
    repeated, labels = end_components(chain, stuck)
    loop = repeated[labels[repeated] == labels[repeated[0]]]
    rewards = chain.rewards[loop]
    if rewards.min() < 0 < rewards.max():
        verdict = "is unbounded or undefined"
    else:
        verdict = "is unbounded" if rewards.max() > 0 else "is unbounded below"
    name = mdp.states[chain.origins[loop[(rewards != 0).argmax()]]]
    raise ModelError(
        f"With gamma = 1 the value of state {name!r} {verdict}: from there the policy never "
        "ends, and the rewards never stop. Use gamma < 1, or a policy that ends."
    )


def _fair_rewards(mdp: MDP, policy: Policy) -> np.ndarray:
    """The rewards of `policy`, in which a fair mix of gains and losses comes to exactly 0."""
    starts, taken, chances = chosen_pairs(mdp, policy)
    terms = chances * expected_rewards(mdp)[taken]
    rewards, sizes = np.add.reduceat([terms, np.abs(terms)], starts[:-1], axis=1)
    return np.where(np.abs(rewards) < 4 * EPS * sizes, 0.0, rewards)
