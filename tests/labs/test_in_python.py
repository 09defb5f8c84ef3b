"""Labs as Python objects: settings, results, outputs and refusals."""

import json

import ipywidgets
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter

from lessons_lib import bikes, labs, learning, stopping, worlds
from tests.labs.driving import made

VIEW = "application/vnd.jupyter.widget-view+json"


@pytest.mark.parametrize("name", labs.__all__)
def test_a_misspelt_setting_raises(name):
    with pytest.raises(AttributeError, match="no setting 'gama'"):
        made(name).gama = 0.2


@pytest.mark.parametrize("name", labs.__all__)
def test_the_docstring_names_every_setting_and_result(name):
    lab, text = made(name), getattr(labs, name).__doc__
    assert [key for key in [*lab.settings, *vars(lab.results)] if f"``{key}``" not in text] == []


def test_settings_are_traits_that_link_to_other_widgets():
    lab, slider = labs.grid(), ipywidgets.FloatSlider(0.9, min=0, max=0.99, step=0.01)
    ipywidgets.link((slider, "value"), (lab, "gamma"))
    slider.value = 0.1 + 0.2
    assert lab.gamma == lab.results.world.gamma == 0.3
    assert labs.grid().gamma == 0.9


def test_settings_take_numpy_numbers_and_lists():
    lab = labs.grid()
    lab.slip, lab.sweep, lab.pit, lab.cell = np.float32(0.15), np.int64(4), [0, 1], np.array([2, 0])
    assert (lab.slip, lab.sweep, lab.pit, lab.cell) == (0.15, 4, (0, 1), (2, 0))
    assert lab.results.world.layout.exits == {(0, 1): ("P", -8), (0, 4): ("G", 10)}


@pytest.mark.parametrize(
    ("name", "value"),
    [("gamma", 1.1), ("gamma", "0.9"), ("sweep", -1), ("view", "Q"), ("pit", (1, 1))],
)
def test_a_bad_setting_is_refused_by_name(name, value):
    lab = labs.grid()
    before = lab.settings
    with pytest.raises(ValueError, match=f"{name} can be"):
        setattr(lab, name, value)
    assert lab.settings == before


def test_results_at_leaves_the_controls_alone():
    lab = labs.grid()
    assert lab.results_at(sweep="final").values[0] == pytest.approx(5.0952, abs=5e-5)
    assert (lab.sweep, lab.results.values[0]) == (3, 0)
    with pytest.raises(TypeError, match="no setting 'gama'"):
        lab.results_at(gama=0.5)


def test_a_notebook_gets_a_widget_a_small_picture_and_stable_text():
    first, second = (labs.grid()._repr_mimebundle_()[0] for _ in range(2))
    assert set(first) == {VIEW, "image/png", "text/plain"}
    assert first["text/plain"] == second["text/plain"]
    assert "7.91" in first["text/plain"]
    assert len(json.dumps(first)) < 50_000


def test_the_picture_is_kept_where_widgets_display_themselves(monkeypatch):
    monkeypatch.setattr(ipywidgets.Widget, "_ipython_display_", lambda _: None, raising=False)
    assert set(DisplayFormatter().format(labs.grid())[0]) == {VIEW, "image/png", "text/plain"}


def test_the_site_gets_html_and_no_widget_state(monkeypatch):
    monkeypatch.setenv("LESSONS_LIB_STATIC", "1")
    lab = labs.grid()
    lab.slip = 0.2
    assert lab.comm is None
    output = lab._repr_mimebundle_()[0]
    assert set(output) == {"text/html", "image/png", "text/plain"}
    stored = json.loads(output["text/html"].split('json">')[1].split("</script>")[0])
    assert [c["value"] for c in stored["controls"] if c["name"] == "slip"] == [0.2]


def test_contraction_on_the_corner_grid():
    lab = labs.contraction(worlds.corner_grid(gamma=0.9), start=50)
    errors = [round(lab.results_at(sweep=k).error, 2) for k in range(1, 7)]
    assert errors == [46.71, 41.31, 36.45, 32.08, 28.14, 24.60]


def test_the_tiger_at_another_discount():
    lab = labs.tiger(gamma=0.95, accuracies=[])
    assert lab.results.value == pytest.approx(19.3714, abs=2e-4)


def test_a_readers_own_station():
    station = bikes.Station(capacity=3, max_delivery=11, fare=5, city_demand=[80, 160, 40])
    lab = labs.bike_station(station, stock=2, costs=[], capacities=[1, 4])
    assert lab.results.profits["optimal"] == pytest.approx(station.plan().value(0, 2))
    assert lab.results_at(capacity=4).policy.shape == (3, 5)


def test_the_log_on_show_is_one_of_the_trials():
    lab = labs.sample_size(sizes=[1], trials=10)
    for n in (1, 5):
        for log in range(1, 11):
            now = lab.results_at(n=n, log=log)
            assert now.grade.wrong.tolist() == now.trials.wrong[log - 1].tolist()


def test_the_run_on_show_is_a_plain_run_of_the_learner():
    world = worlds.grid("S..\n.PG", step_reward=-1)
    lab = labs.cliff(world, epsilons=[], runs=3)
    alone = learning.sarsa(world, episodes=40, alpha=0.5, epsilon=0.1, seed=1)
    np.testing.assert_array_equal(lab.results_at(episode=40, run=2).q["sarsa"], alone.q)


def test_the_robot_in_a_maze_where_moves_cost():
    lab = labs.agent(worlds.grid("...G\n.#..\n..#.\nS...", slip=0, step_reward=-1))
    assert (lab.results.state, lab.results.fewest_moves, lab.results.best_total) == ((3, 0), 6, 4)
    lab.moves = ["left", *["up"] * 3, *["right"] * 3, "down"]
    assert (lab.results.total, lab.results.over, len(lab.results.rows)) == (3, True, 7)
    assert lab.results.rows[-1] == ((0, 2), "right", 9, (0, 3))


@pytest.mark.parametrize(
    ("world", "best"),
    [
        (worlds.cliff(), (-13, 13)),
        (worlds.grid("PS..G"), (10, 3)),
        (worlds.grid("PS.........G", step_reward=-3), (-11, 1)),
        (worlds.grid("S.G", step_reward=1), (np.inf, None)),
    ],
)
def test_the_best_episode_need_not_take_the_nearest_exit(world, best):
    now = labs.agent(world).results
    assert (now.best_total, now.fewest_moves) == best


def test_the_robot_slips_as_often_as_it_is_told_to():
    lab = labs.agent(worlds.grid("..G\n.S.\n...", slip=0.2))
    ends = [lab.results_at(moves=["up"], attempt=k).state for k in range(997)]
    shares = [ends.count(cell) / 997 for cell in [(0, 1), (1, 0), (1, 2)]]
    assert shares == pytest.approx([0.6, 0.2, 0.2], abs=0.04)


def test_a_policy_that_never_ends_is_not_offered():
    lab = labs.evaluation(worlds.grid("..G", gamma=1, slip=0, step_reward=-1))
    assert lab.definition.controls[1].values == ["random", "best"]


@pytest.mark.parametrize("gamma", [1, 0.9])
def test_the_stopping_lab_follows_the_librarys_sweeps(gamma):
    lab = labs.stopping(stopping.fair_walk([-1, 3, 0.5, 2, 7, 1], gamma, -0.3), post=2)
    assert (lab.height, lab.cost) == (0.5, 0.3)
    walk = stopping.fair_walk([-1, 3, 4, 2, 7, 1], gamma, -0.1)
    for sweep, values in zip(range(7), stopping.stopping_sweeps(walk), strict=False):
        assert lab.results_at(height=4, cost=0.1, sweep=sweep).values == pytest.approx(values)
    final, best = lab.results_at(height=4, cost=0.1, sweep="final"), stopping.solve_stopping(walk)
    assert final.values == pytest.approx(best.values)
    assert final.stop == np.flatnonzero(best.stop).tolist()


@pytest.mark.parametrize("world", [worlds.random_walk(), worlds.three_states()])
@pytest.mark.parametrize("method", ["monte_carlo", "td_zero"])
def test_the_step_size_lab_runs_the_librarys_learners(world, method):
    now = labs.step_size(world, runs=3, seed=5).results_at(episodes=30, alpha=0.3, initial=1)
    plain = getattr(learning, method)(world, episodes=30, alpha=0.3, initial=1, runs=3, seed=5)
    assert now.values[method] == pytest.approx(plain.values[0])
    assert now.error[method] == pytest.approx(plain.errors[:, -1].mean())


def test_the_n_step_lab_runs_the_librarys_learner():
    world = worlds.three_states()
    now = labs.n_step(world, runs=3, seed=5).results_at(episodes=5, n=2, alpha=0.3)
    plain = learning.n_step_td(world, episodes=5, alpha=0.3, n=2, initial=0.5, runs=3, seed=5)
    assert now.values == pytest.approx(plain.values[0])
    assert now.error == pytest.approx(plain.errors[:, -1].mean())


def test_the_optimism_lab_runs_the_librarys_learner():
    now = labs.optimism(length=3, runs=2, seed=5).results_at(episodes=5, bonus=0.1)
    plain = learning.optimistic_learning(
        worlds.river(length=3), 5, 0.1, runs=2, max_steps=50, seed=5
    )
    assert now.q == pytest.approx(plain.q[0])
    assert now.earned == pytest.approx(plain.returns.sum() / 2)


def test_a_block_holds_the_mean_of_its_cells():
    now = labs.features(worlds.grid("S...G", gamma=0.5, slip=0)).results
    assert now.values == pytest.approx([1.875, 1.875, 7.5, 7.5, 0])  # of 1.25, 2.5, 5 and 10
    assert (now.stored, now.best) == (2, 1.25)
    # By hand: four moves tie in the first cell and three in the third, so the start earns 0.25.
    assert now.lost == pytest.approx(1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: labs.grid("S..G"), "Expected an MDP, not str"),
        (lambda: labs.grid(worlds.three_states()), "needs a grid world"),
        (lambda: labs.grid(worlds.random_maze(21)), "at most 20 rows"),
        (lambda: labs.grid(worlds.grid("GP")), "no free cell"),
        (lambda: labs.grid(worlds.cliff()), "map does not show"),
        (
            lambda: labs.grid(worlds.wave_maze().with_rewards(lambda *o: o[3] - o[1])),
            "does not show",
        ),
        (lambda: labs.grid(worlds.grid(".#G", gamma=1, step_reward=-1)), r"\(0, 0\) is still"),
        (lambda: labs.grid(view="Q"), "view can be"),
        (lambda: labs.discount(worlds.random_walk()), "offers 1"),
        (lambda: labs.discount(worlds.random_mdp(1001, 2, 2)), "at most 1000 states"),
        (lambda: labs.policy_iteration(worlds.corner_grid()), "needs gamma < 1"),
        (lambda: labs.policy_iteration(first="north"), "first can be"),
        (lambda: labs.agent(worlds.grid("S#G")), "a way out"),
        (lambda: labs.agent(start=(0, 3)), "a free cell"),
        (lambda: labs.agent(slip=0.6), "slip must be"),
        (lambda: labs.agent().results_at(moves="up"), "must be a list"),
        (lambda: labs.agent().results_at(moves=["north"]), "moves can be"),
        (lambda: labs.stopping([0, 1, 0]), "not list. Build one with stopping.fair_walk"),
        (lambda: labs.stopping(stopping.secretary_problem(5)), "as stopping.fair_walk makes"),
        (lambda: labs.stopping(post=7), "post must be"),
        (lambda: labs.step_size(alpha=0), "alpha must be"),
        (lambda: labs.step_size(worlds.cliff()), "at most 30 states"),
        (lambda: labs.features(worlds.corner_grid()), "needs gamma < 1"),
        (lambda: labs.contraction(start=float("nan")), "start must be"),
        (lambda: labs.cliff(runs=2.5), "runs must be"),
        (lambda: labs.tiger(accuracy=1), "strictly between"),
        (lambda: labs.cliff(worlds.slippery_grid()), "with a start"),
        (lambda: labs.bike_station(worlds.cliff()), "a bikes.Station, not MDP"),
    ],
)
def test_refusals_name_the_cause(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_the_policy_labs_chart_does_not_run_ahead_of_the_reader():
    chart = next(p for p in labs.policy_iteration().definition.panels if p.get("type") == "chart")
    _best, path, _dot = chart["layers"]["cases"][2]  # with every arrow first pointing down
    assert [len(path["cases"][step]["x"]) for step in (0, 1, 2, 17)] == [1, 1, 2, 9]
