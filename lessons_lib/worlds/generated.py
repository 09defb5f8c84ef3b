"""Seeded random models of any size, for experiments and tests."""

import numpy as np

from lessons_lib._base import checks
from lessons_lib._base.memory import require_room_for_model
from lessons_lib.model import MDP, ModelError
from lessons_lib.model.assemble import even_matrix
from lessons_lib.model.layout import FLOOR, START, WALL
from lessons_lib.worlds.grid_world import grid, require_room_for_grid


def random_maze(
    size: int,
    seed: int = 0,
    gamma: float = 0.99,
    slip: float = 0.1,
    step_reward: float = -1.0,
    walls: float = 0.2,
) -> MDP:
    """A slippery `size` × `size` maze in which every free cell can reach the goal.

    The start is at the top left, and the goal, which pays 10, at the bottom right. Each cell is a
    wall with probability `walls`; one random path is then cleared, and cut-off cells are filled.

    >>> random_maze(8, seed=1).layout.shape
    (8, 8)
    """
    from scipy.ndimage import label

    size, walls = checks.whole(size, "size", 2), checks.fraction(walls, "walls")
    require_room_for_grid(size * size, slip)
    rng = np.random.default_rng(seed)
    free = rng.random((size, size)) >= walls
    downward = rng.permutation(np.arange(2 * (size - 1)) % 2)
    free[0, 0] = free[downward.cumsum(), (1 - downward).cumsum()] = True
    regions = label(free)[0]
    symbols = np.where(regions == regions[-1, -1], FLOOR, WALL)
    symbols[0, 0], symbols[-1, -1] = START, "G"
    rows = symbols.view(f"U{size}").ravel().tolist()
    return grid(rows, gamma, slip, step_reward, exits={"G": 10})


def random_mdp(
    n_states: int, n_actions: int, successors: int | None = None, gamma: float = 0.9, seed: int = 0
) -> MDP:
    """A model in which each action leads to `successors` different random states, or to all.

    Their probabilities are random, rewards are uniform from 0 to 1, and no state is terminal.

    >>> random_mdp(100, 3, successors=5)
    MDP(100 states, 3 actions, gamma=0.9)
    """
    S, A = checks.whole(n_states, "n_states"), checks.whole(n_actions, "n_actions")
    k = S if successors is None else checks.whole(successors, "successors")
    if k > S:
        raise ModelError(f"There cannot be {k} different successors among {S} states.")
    require_room_for_model(S, A, A * S * k)
    rng = np.random.default_rng(seed)
    columns = _distinct_choices(rng, A * S, k, S)
    probabilities = 1 - rng.random((A * S, k))
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    P = even_matrix(columns, probabilities, S)
    return MDP.from_arrays(P, rng.random((S, A)), gamma, first_axis="action")


def _distinct_choices(rng: np.random.Generator, rows: int, k: int, n: int) -> np.ndarray:
    """For each of `rows` rows, `k` different numbers below `n`, with all such sets alike."""
    if 4 * k > n:
        everything = np.tile(np.arange(n, dtype=np.int32), (rows, 1))
        return everything if k == n else rng.permuted(everything, axis=1)[:, :k]
    choices = rng.integers(n, size=(rows, k), dtype=np.int32)
    while True:
        choices.sort(axis=1)
        repeated = choices[:, 1:] == choices[:, :-1]
        if not repeated.any():
            return choices
        choices[:, 1:][repeated] = rng.integers(n, size=repeated.sum())
