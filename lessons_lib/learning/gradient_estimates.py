"""One-episode estimates of the policy gradient, to measure against the exact one (chapter 17)."""

from itertools import count
from typing import Any

import numpy as np

from lessons_lib._base import checks
from lessons_lib.learning._engine.walkers import Walkers
from lessons_lib.learning.policy_gradient import live_states
from lessons_lib.model import MDP, ModelError
from lessons_lib.model.values import Start, starting_values

LONGEST = 100_000  # moves in an episode


def gradient_estimates(
    mdp: MDP,
    logits: Any,
    episodes: int = 1000,
    seed: int = 0,
    *,
    values: Start = None,
    bootstrap: bool = False,
) -> np.ndarray:
    """An (S, A) estimate of `policy_gradient` from each episode. A seed fixes the episodes.

    :param values: a fixed baseline: one number, or one for each state.
    :param bootstrap: use `values` as an actor–critic does, in the TD error.
    """
    episodes, rng = checks.whole(episodes, "episodes"), checks.generator(seed)
    walkers = Walkers(mdp, None, logits, episodes, (rng.random((3, episodes)) for _ in count()))
    guess, playing = starting_values(mdp, values) * live_states(mdp), np.ones(episodes, dtype=bool)
    scores, estimates = np.zeros_like(walkers.theta), np.zeros_like(walkers.theta)
    for _ in range(LONGEST):
        move = walkers.move()
        discount, own = move.discount * playing, -guess[move.state]
        if bootstrap:
            own += move.reward + mdp.gamma * guess[move.next_state]
        else:
            scores += move.score
            estimates += np.einsum("n,nsa->nsa", discount * move.reward, scores)
        estimates += np.einsum("n,nsa->nsa", discount * own, move.score)
        playing &= ~move.ended
        if not playing.any():
            return estimates
    raise ModelError(f"An episode lasted over {LONGEST:,} moves. Use smaller logits or gamma.")
