"""The textbook streams and the small functions round them."""

import inspect
import pickle
import subprocess
import sys

import numpy as np
import pytest

from lessons_lib import ModelError, evaluate, planning, solve, worlds
from lessons_lib.planning import take
from tests.planning.support import SOLVERS, model, stored_sparse


@pytest.mark.parametrize("name", [n for n in planning.__all__ if n.endswith(("_sweeps", "_steps"))])
def test_a_stream_is_short_enough_to_print(name):
    assert 5 <= len(inspect.getsourcelines(getattr(planning, name))[0]) <= 12


def test_one_sweep_of_evaluation_is_value_iteration():
    mdp = worlds.slippery_grid()
    modified = take(planning.modified_policy_steps(mdp, sweeps=1, start=3), 15)
    assert np.allclose(modified, take(planning.value_sweeps(mdp, 3), 15), rtol=0, atol=1e-11)


def test_evaluation_starts_from_the_previous_values():
    steps = planning.modified_policy_steps(worlds.stay_or_go(1, 0, 0.5), sweeps=2)
    assert [values[0] for values in take(steps, 3)] == [0, 1.5, 1.875]


@pytest.mark.parametrize("store", [lambda mdp: mdp, stored_sparse])
@pytest.mark.parametrize("order", [["s1", "s0"], [1, 0, 2], range(2, -1, -1)])
def test_gauss_seidel_uses_new_values_at_once(order, store):
    sweeps = take(planning.gauss_seidel_sweeps(store(worlds.three_states()), order=order), 2)
    assert np.array(sweeps).tolist() == [[0, 0, 0], [9, 10, 0]]


def test_ways_to_give_a_start():
    mdp, start = worlds.three_states(), np.array([1.0, 2.0, 0.0])
    assert next(planning.value_sweeps(mdp, 50)).tolist() == [50, 50, 0]
    assert next(planning.value_sweeps(mdp, {"s1": 2})).tolist() == [0, 2, 0]
    take(planning.gauss_seidel_sweeps(mdp, start), 3)
    assert start.tolist() == [1, 2, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda mdp: next(planning.value_sweeps(mdp, [1, 2])), "each of the 3 states"),
        (lambda mdp: next(planning.value_sweeps(mdp, [0, np.nan, 0])), r"\['s1'\] is nan"),
        (
            lambda mdp: next(planning.gauss_seidel_sweeps(mdp, order=["s0"])),
            "leaves out state 's1'",
        ),
        (lambda mdp: next(planning.modified_policy_steps(mdp, 0)), "sweeps must be"),
        (lambda mdp: planning.modified_policy_iteration(mdp, sweeps=1.5), "sweeps must be"),
        (lambda mdp: take(planning.value_sweeps(mdp), -1), "n must be"),
        (lambda mdp: planning.distance([1, 2], [1]), "different shapes"),
        (lambda mdp: planning.error_bound(0.1, 1), "gamma < 1"),
        (lambda mdp: planning.loss_bound(-1, 0.5), "error must be"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call(worlds.three_states())


def test_rounding_is_a_tie_and_no_reason_to_switch():
    mdp = model([("s", "a", "end", 1, 0.3), ("s", "b", "end", 1, 0.1 + 0.2)])
    assert planning.greedy_policy(mdp, [0, 0])[0] == 0
    assert planning.action_gaps(mdp, [0, 0])[0] == 0
    for action in "ab":
        assert len(list(planning.policy_steps(mdp, {"s": action}))) == 1


def test_a_small_real_gain_is_no_tie():
    mdp = model([("s", "a", "end", 1, 1), ("s", "b", "end", 1, 1 + 1e-10)])
    assert planning.greedy_policy(mdp, [0, 0])[0] == 1
    assert planning.best_actions(mdp, [0, 0], tol=1e-6)[0].all()


def test_no_gap_without_a_choice():
    mdp = model([("s", "a", "t", 1, 0), ("s", "b", "end", 1, 0), ("t", "a", "end", 1, 2)])
    gaps = planning.action_gaps(mdp, solve(mdp).values)
    assert gaps[0] == 2 and np.isnan(gaps[1:]).all()


def test_policy_steps_from_the_random_policy():
    mdp = worlds.corner_grid()
    values = [v for _, v in planning.policy_steps(mdp, mdp.uniform_policy())]
    assert [v[3] for v in values] == [-22, -3]


@pytest.mark.parametrize("start", [None, {"here": "go"}, [[0.5, 0.5], [1, 0]]])
@pytest.mark.parametrize("go", [-2, 2])
def test_policy_steps_weigh_staying_for_ever(start, go):
    *_, (_, values) = planning.policy_steps(worlds.stay_or_go(0, go, 1), start)
    assert values[0] == max(go, 0)


def test_a_policy_that_never_ends():
    mdp = worlds.corner_grid()
    with pytest.raises(ModelError, match=r"\(0, 1\) is unbounded below.*never ends"):
        evaluate(mdp, np.zeros(16, dtype=int))
    assert evaluate(worlds.stay_or_go(0, 1, 1), {"here": "stay"}).tolist() == [0, 0]


def test_the_textbook_bounds_hold():
    mdp = worlds.slippery_grid()
    optimum = solve(mdp).values
    sweeps = take(planning.value_sweeps(mdp), 20)
    for old, new in zip(sweeps[:-1], sweeps[1:], strict=True):
        error = planning.distance(new, optimum)
        assert error <= planning.error_bound(planning.distance(old, new), 0.9)
        earned = evaluate(mdp, planning.greedy_policy(mdp, new))
        assert planning.distance(earned, optimum) <= planning.loss_bound(error, 0.9)
    assert planning.stopping_threshold(1, gamma=0) == np.inf


def test_a_solution_shows_itself_and_pickles():
    solution = pickle.loads(pickle.dumps(solve(model([("<b>", "go", "end", 1, 2)]))))
    assert (solution.value("<b>"), solution.action("<b>"), solution.action("end")) == (
        2,
        "go",
        None,
    )
    assert "&lt;b&gt;" in solution._repr_html_()
    assert "<b>" in repr(solution)
    with pytest.raises(ValueError, match="nowhere"):
        solution.value("nowhere")


@pytest.mark.parametrize("solver", SOLVERS)
def test_progress_is_shown_only_on_request(solver, capsys):
    solver(worlds.slippery_grid())
    assert capsys.readouterr() == ("", "")
    solver(worlds.slippery_grid(), progress=True)
    assert "100%" in capsys.readouterr().err


def test_small_models_do_not_import_scipy():
    code = """
import sys
from lessons_lib import evaluate, planning, solve, worlds
for mdp in worlds.corner_grid(), worlds.slippery_grid(), worlds.wave_maze(1):
    evaluate(mdp, solve(mdp).policy), planning.policy_iteration(mdp), planning.gauss_seidel(mdp)
print(sorted({"scipy", "tqdm", "matplotlib"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_largest_small_models_are_solved_where_there_is_no_scipy():
    code = """
import sys
sys.modules["scipy"] = None
import numpy as np
from lessons_lib import MDP, evaluate, solve, worlds
cells = np.random.default_rng(0).choice([".", "P"], (10, 25), p=[0.9, 0.1])
cells[-1, -1] = "G"
rows = ["".join(row) for row in cells]
walk = [(s, "on", s + move, 0.5, -1) for s in range(1, 499) for move in (-1, 1)]
models = [worlds.grid(rows, step_reward=step) for step in (0, -1)]
for mdp in *models, MDP.from_transitions(walk, terminal=[0, 499]):
    assert mdp.n_states**2 * mdp.n_actions == 250_000
    for gamma in 0.9, 1 - 1e-10, 1:
        solution = solve(mdp.with_gamma(gamma), 1e-10)
        assert abs(evaluate(solution.mdp, solution.policy) - solution.values).max() <= 1e-10
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", [n for n in planning.__all__ if n.endswith(("_sweeps", "_steps"))])
def test_a_stream_names_what_it_was_given_in_place_of_a_model(name):
    needed = {"evaluation_sweeps": [[0]], "modified_policy_steps": [2]}.get(name, [])
    with pytest.raises(TypeError, match="an MDP, not ndarray"):
        next(getattr(planning, name)(np.eye(1), *needed))
