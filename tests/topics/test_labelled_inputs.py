"""Whatever takes a number for each state reads it in the same way."""

import numpy as np
import pandas as pd
import pytest

from lessons_lib import MDP, beliefs, chains, games, horizon, learning, planning, shaping, stopping
from lessons_lib._base.checks import ModelError
from lessons_lib.chains import Chain

STATES = ["a", "b"]
P = np.array([[0.9, 0.1], [0.4, 0.6]])
CHAIN = Chain(P, STATES)
GAME = games.Game(STATES, ["r"], ["c"], P[:, None, None], np.zeros((2, 1, 1)), 0.9)
POMDP = beliefs.POMDP(STATES, ["wait"], ["x", "y"], [P], [P], [[0], [1]], 0.9)


def model(start=None):
    return MDP.from_arrays([P], [[1], [0]], first_axis="action", states=STATES, start=start)


READERS = {
    "rewards": lambda x: Chain(P, STATES, rewards=x).rewards,
    "chain start": lambda x: chains.distribution_after(CHAIN, 1, x),
    "model start": lambda x: model(x).start,
    "payoffs": lambda x: stopping.StoppingProblem(CHAIN, x).payoffs,
    "potential": lambda x: shaping.shape(model(), x).rewards,
    "final values": lambda x: horizon.backward_induction([model()], x).values,
    "plan start": lambda x: horizon.state_distributions([model()], [[0, 0]], x),
    "belief": lambda x: beliefs.update_belief(POMDP, x, "wait", "x"),
    "lookahead": lambda x: model().lookahead(x),
    "game lookahead": lambda x: GAME.lookahead(x),
    "waiting": lambda x: stopping.StoppingProblem(CHAIN, [0, 0]).waiting(x),
    "sweeps": lambda x: next(planning.value_sweeps(model(), x)),
    "game sweeps": lambda x: next(games.shapley_sweeps(GAME, x)),
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_labels_are_read_and_unknown_ones_refused(read):
    by_name = {"b": 0.75, "a": 0.25}
    for form in (by_name, pd.Series(by_name), pd.Series([0.25, 0.75]), ("1/4", "75%")):
        assert np.array_equal(read(form), read(np.array([0.25, 0.75])))
    with pytest.raises(ModelError, match="no state 'B'. Did you mean 'b'"):
        read(pd.Series({"a": 0.25, "B": 0.75}))
    with pytest.raises(ModelError, match="2 entries for state 'a'"):
        read(pd.Series([0.25, 0.75], index=["a", "a"]))


def test_a_frame_is_read_by_its_rows_and_its_columns():
    frame = pd.DataFrame(P, STATES, STATES)
    assert np.array_equal(Chain(frame.iloc[::-1], STATES).P, P)
    for table in (frame[["b", "a"]], frame.T.to_dict(), frame.reset_index(drop=True)):
        chain = Chain(table)
        assert chain.states == STATES
        assert np.array_equal(chain.P, P)
    hidden = beliefs.POMDP(STATES, ["wait"], "xy", [frame[["b", "a"]]], [P], [[0], [1]], 0.9)
    assert np.array_equal(hidden.P[0], P)


def test_a_default_index_that_could_be_labels_is_refused():
    assert Chain(P, [1, 2], rewards=pd.Series([5, 7])).rewards.tolist() == [5, 7]
    with pytest.raises(ModelError, match="positions or labels"):
        Chain(P, [1, 0], rewards=pd.Series([5, 7]))


def test_a_table_of_rewards_may_not_leave_a_label_out():
    rewards = pd.DataFrame({"wait": {"a": 1}})
    with pytest.raises(ModelError, match="0 entries for state 'b'"):
        beliefs.POMDP(STATES, ["wait"], "xy", [P], [P], rewards, 0.9)


@pytest.mark.parametrize(
    "build",
    [
        lambda P: MDP.from_arrays([P], np.ones((3, 1)), first_axis="action"),
        Chain,
        lambda P: beliefs.POMDP("abc", "w", "xyz", [P], [P], np.ones((3, 1)), 0.9),
        lambda P: games.Game("abc", "r", "c", P[:, None, None], np.ones((3, 1, 1)), 0.9),
    ],
)
def test_one_tolerance_for_probabilities(build):
    assert build(np.full((3, 3), 0.3333)).P.sum(axis=-1) == pytest.approx(1, abs=1e-15)
    with pytest.raises(ModelError, match=r"add up to 0\.999,"):
        build(np.full((3, 3), 0.333))


UNLABELLED = {
    "return": lambda x: horizon.discounted_return(x, 0.5),
    "bandit": lambda x: learning.bandit(x, 20, runs=2).rewards,
    "step sizes": lambda x: learning.n_step_trials(model(), [1], x, 1, runs=1).values,
}


@pytest.mark.parametrize("read", UNLABELLED.values(), ids=UNLABELLED)
def test_without_a_model_numbered_keys_give_the_order(read):
    forms = {1: 0.75, 0: 0.25}, {"z": 0.25, "a": 0.75}, pd.Series([0.25, 0.75], [17, 20])
    for form in (*forms, ["1/4", "75%"]):
        assert np.array_equal(read(form), read([0.25, 0.75]))
    for form, cause in [
        (pd.Series({1: 0.75, 0: 0.25}), "sort_index"),
        ({0: 0.25, 3: 0.75}, "skip a number"),
        ({0.25, 0.75}, "must be a list"),
    ]:
        with pytest.raises(ModelError, match=cause):
            read(form)


def test_a_games_columns_are_matched_by_name():
    rows = {"r": {"x": 0, "y": "3/1"}, "s": {"y": 0, "x": 1}}
    for form in (rows, [pd.Series(row) for row in rows.values()], pd.DataFrame(rows).T):
        value, row, column = games.matrix_game(form)
        assert [value, *row, *column] == pytest.approx([0.75, 0.25, 0.75, 0.75, 0.25])


def test_a_chains_own_numbers_go_in_order():
    for table in (pd.DataFrame(P).iloc[::-1], {1: {1: 0.6, 0: 0.4}, 0: {0: 0.9, 1: 0.1}}):
        assert chains.long_run_shares(Chain(table)) == pytest.approx([0.8, 0.2])


@pytest.mark.parametrize("other", [P, model()])
def test_only_a_chain_will_do(other):
    for call in (chains.long_run_shares, lambda x: stopping.StoppingProblem(x, [0, 1])):
        with pytest.raises(TypeError, match="Expected a Chain"):
            call(other)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (Chain, "induced_chain"),
        (stopping.solve_stopping, r"StoppingProblem\(chain, payoffs\)"),
        (games.solve_game, "matrix_game"),
        (beliefs.solve_beliefs, "use solve"),
    ],
)
def test_an_mdp_is_not_taken_for_another_kind_of_problem(call, advice):
    with pytest.raises(TypeError, match=f"not MDP. .*{advice}"):
        call(model())


def test_the_filter_reads_labels_and_numerals():
    after = beliefs.update_belief(POMDP, "1/4", "wait", "x")
    assert after == pytest.approx([0.4725 / 0.6625, 0.19 / 0.6625])
    assert beliefs.bayes_filter(POMDP, pd.Series({"b": 0.75, "a": 0.25}), 0, 0) == pytest.approx(
        after
    )
    with pytest.raises(ValueError, match="must list pairs"):
        beliefs.track_belief(POMDP, 0.5, ("wait", "x"))


def test_estimates_meet_by_label():
    assert planning.distance({"a": 1, "b": 5}, pd.Series({"b": 3, "a": 1})) == 2
    assert planning.distance({"a": {"x": 1, "y": 2}}, {"a": {"y": 2, "x": "1/2"}}) == 0.5
    with pytest.raises(ValueError, match="different labels"):
        planning.distance({"a": 1}, {"a": 1, "b": 2})
    with pytest.raises(ModelError, match="out of order"):
        planning.distance(pd.Series({1: 2, 0: 1}), [1, 2])


def test_settings_may_be_numerals():
    assert planning.error_bound(["1/2", 1], "80%") == pytest.approx([2, 4])
    assert planning.stopping_threshold("1/2", "0.8") == pytest.approx(0.0625)
    assert horizon.effective_horizon("3/4") == 4
    assert learning.mean_band(["1/2", 1], "95%") == learning.mean_band([0.5, 1])


def test_improving_checks_the_policy_but_mends_an_unavailable_action():
    mdp = MDP.from_arrays([P, P], [[-np.inf, 1], [0, 0]], first_axis="action")
    assert planning.improve(mdp, [0.0, 1.0], [0, 0]).tolist() == [1, 1]
    for policy in ([1, -1], [1, 7], [1]):
        with pytest.raises(ModelError, match="policy"):
            planning.improve(mdp, policy, [0, 0])


def test_bare_numbers_beside_rows_out_of_order_are_not_guessed_at():
    rows = [[0.9, 0.1], [0.5, 0.5]]
    for P, rewards in (
        (dict(zip([2, 1], rows, strict=True)), None),
        (pd.DataFrame(rows, index=[2, 1]), None),
        (pd.DataFrame(rows, index=[2, 1], columns=[2, 1]), [10, 0]),
    ):
        with pytest.raises(ModelError, match="Give states="):
            chains.Chain(P, rewards=rewards)
        chain = chains.Chain(P, states=[2, 1], rewards=[12, 0])
        assert chains.average_reward(chain) == pytest.approx(10)


def test_a_dict_of_values_meets_a_list_in_order():
    assert planning.distance({"a": 1, "b": 5}, [1, 2]) == 3


def test_a_game_too_large_to_mix_is_refused_unless_it_needs_no_mixing():
    with pytest.raises(ModelError, match="shorter side.*2,000"):
        games.matrix_game(np.eye(2001))
    assert games.matrix_game(np.ones((2001, 2001))).value == 1
