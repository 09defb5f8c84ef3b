import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

from lessons_lib import MDP, learning
from lessons_lib.learning._engine.spaces import Numbering

BOTH = pytest.mark.parametrize("learner", [learning.q_learning, learning.sarsa])
SPACES = [
    spaces.Discrete(3, start=-1),
    spaces.Discrete(2, start=10),
    spaces.Tuple([spaces.Discrete(2, start=5), spaces.Tuple([spaces.Discrete(3)])]),
    spaces.MultiDiscrete([[2, 1], [1, 3]], start=[[1, 0], [-4, 2]]),
    spaces.MultiBinary(2),
    spaces.Dict(a=spaces.Discrete(2, start=1), b=spaces.MultiBinary(1)),
]


class Loop(gym.Env):
    """One state; every step pays 1 and ends the episode in the way asked."""

    def __init__(self, terminated=False, truncated=True, masks=None, reward=1.0):
        self.observation_space, self.action_space = spaces.Discrete(1), spaces.Discrete(2)
        self.outcome, self.masks = (0, reward, terminated, truncated), masks or (None, None)

    def reset(self, *, seed=None, options=None):
        return 0, {"action_mask": self.masks[0]}

    def step(self, action):
        return *self.outcome, {"action_mask": self.masks[1]}


class Echo(gym.Env):
    """Pays 1 for repeating the observation."""

    def __init__(self, space):
        self.observation_space = self.action_space = space

    def reset(self, *, seed=None, options=None):
        if seed is not None:
            self.observation_space.seed(seed)
        self.shown = self.observation_space.sample()
        return self.shown, {}

    def step(self, action):
        assert action in self.action_space
        said, shown = (spaces.flatten(self.action_space, x) for x in (action, self.shown))
        return self.shown, float((said == shown).all()), True, False, {}


@BOTH
def test_ties_are_broken_at_random_so_the_lake_is_learned(learner):
    env = gym.make("FrozenLake-v1", is_slippery=False)
    learned = learner(env, episodes=500, epsilon=0.1, runs=3)
    assert (learned.returns[:, -100:].mean(axis=1) > 0.7).all()
    assert (learning.grade(MDP.from_gymnasium(env), learned).value > 0.9).all()


def test_the_cliff_in_gymnasium_is_graded_against_solve():
    env = gym.make("CliffWalking-v1")
    learned = learning.q_learning(env, episodes=500, alpha=0.5, epsilon=0.1, gamma=1.0, seed=0)
    grade = learning.grade(MDP.from_gymnasium(env, gamma=1), learned)
    assert (grade.value, grade.best, grade.promised) == pytest.approx((-13, -13, -13))


@BOTH
@pytest.mark.parametrize(
    ("terminated", "truncated", "value"), [(False, True, 10), (True, False, 1), (True, True, 1)]
)
def test_truncation_is_told_from_termination(learner, terminated, truncated, value):
    learned = learner(Loop(terminated, truncated), 900, alpha=0.5, epsilon=1, gamma=0.9)
    assert learned.q == pytest.approx(value, abs=1e-3)
    assert (learned.truncated == (not terminated)).all()


def test_an_environments_own_longer_time_limit_is_kept():
    endless = Loop(truncated=False)
    assert learning.q_learning(endless, 1).lengths == 1_000
    assert learning.q_learning(gym.wrappers.TimeLimit(endless, 1_200), 1).lengths == 1_200


@pytest.mark.parametrize("space", SPACES, ids=str)
def test_every_kind_of_discrete_space_is_learned(space):
    learned = learning.q_learning(Echo(space), 400, alpha=1, epsilon=1)
    assert np.array_equal(learned.q, np.eye(len(learned.q)))


def test_blackjack_has_a_tuple_of_observations():
    assert learning.sarsa(gym.make("Blackjack-v1"), 20).q.shape == (32 * 11 * 2, 2)


@BOTH
def test_taxis_action_mask_is_respected(learner):
    learned = learner(gym.make("Taxi-v4"), 5, epsilon=1)
    assert (learned.returns >= -learned.lengths).all()  # an illegal pickup would cost 10
    assert np.isneginf(learned.q).any() and not np.isnan(learned.q).any()


def test_a_mask_for_each_part_of_an_action():
    allowed = Numbering(spaces.MultiDiscrete([2, 3]), "action").allowed(([0, 1], [1, 0, 1]))
    assert np.flatnonzero(allowed).tolist() == [3, 5]


def test_an_empty_mask_after_termination_is_ignored():
    env = Loop(terminated=True, masks=([0, 1], [0, 0]))
    assert learning.sarsa(env, 3, alpha=1).q.tolist() == [[-np.inf, 1]]


def test_a_seed_fixes_the_environments_chance_too():
    env = gym.make("FrozenLake-v1")
    both, second = learning.q_learning(env, 30, runs=2), learning.q_learning(env, 30, seed=1)
    assert both.lengths[1].tolist() == second.lengths.tolist() != both.lengths[0].tolist()


@pytest.mark.parametrize(
    ("env", "message"),
    [
        (gym.make("CartPole-v1"), "discrete observations.*Box"),
        (Echo(spaces.MultiDiscrete([100] * 9)), "limit"),
        (Loop(masks=([1, 1], [0, 1])), "has changed"),
        (Loop(masks=([0, 0], [0, 0])), "allows no action"),
        (Loop(masks=([1], [1])), "needs 2 flags"),
        (Loop(reward=np.nan), "reward must be a finite"),
        ("FrozenLake-v1", "gymnasium.make"),
        (gym.make_vec("FrozenLake-v1", 2), "single environment"),
    ],
)
def test_what_cannot_be_learned_is_refused_with_the_reason(env, message):
    with pytest.raises((ValueError, TypeError), match=message):
        learning.q_learning(env, 2)


@BOTH
@pytest.mark.parametrize("wrap", [lambda env: env, gym.wrappers.RecordEpisodeStatistics])
def test_an_mdp_handed_out_as_an_environment_keeps_its_discount(learner, wrap, forever):
    env = wrap(forever.to_gymnasium(max_episode_steps=5))
    assert learner(env, alpha=0.5).q == pytest.approx(10)
    assert learner(env, alpha=0.5, gamma=0.5).q == pytest.approx(2)
    with pytest.raises(ValueError, match="no terminal state"):
        learner(env, gamma=1)


def test_a_first_guess_is_not_graded_as_a_terminal_states_value():
    mdp = MDP.from_transitions([("s", "go", "end", 1, 1)], terminal=["end"])
    learned = learning.q_learning(mdp.to_gymnasium(), 5, alpha=1, initial=7)
    assert learning.grade(mdp, learned).believed.tolist() == [1, 0]


@pytest.mark.parametrize("wrap", [lambda env: env, gym.Wrapper])
@pytest.mark.parametrize(
    "old",
    [
        {"reset": lambda self: 0},
        {"reset": lambda self, **settings: 0},
        {"reset": lambda self, **settings: (0, 0)},
        {"step": lambda self, action: (0, 1.0, True, {})},
    ],
)
def test_the_old_gym_interface_is_refused_with_the_fix(old, wrap):
    with pytest.raises(TypeError, match=r"old Gym.*reset\(seed=None\)"):
        learning.q_learning(wrap(type("Old", (Loop,), old)()))


@pytest.mark.parametrize("learn", [learning.q_learning, learning.sarsa])
def test_a_models_own_environment_bars_actions_in_states_never_visited(learn):
    rows = [("a", "x", "e", 1, 1), ("b", "y", "e", 1, -1)]
    mdp = MDP.from_transitions(rows, terminal="e", start="a")
    assert learn(mdp.to_gymnasium(10), episodes=5).policy[:2].tolist() == [0, 1]
