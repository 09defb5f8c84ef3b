import gc
import unicodedata

import numpy as np
import pandas as pd
import pytest

from booktools import project
from lessons_lib import MDP, check, evaluate, planning, solve, worlds
from lessons_lib.check import NotYet
from lessons_lib.language import using_language


@pytest.mark.parametrize("answer", [-2.5, "-2.5", "−2,5", " -2.5 ", np.float32(-2.5)])
def test_a_number_is_read_as_people_type_it(answer):
    assert check.number(answer, "x") == -2.5


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (..., "no answer yet"),
        (None, "return missing"),
        ((2, 5), "with a point"),
        ("many", "only numbers"),
        (np.nan, "only numbers"),
        (np.inf, "too large"),
    ],
)
def test_what_is_not_a_number_gets_advice(answer, advice):
    with pytest.raises(NotYet, match=advice):
        check.number(answer, "x", high=10)


def test_a_number_is_not_spread_over_an_array():
    with pytest.raises(NotYet, match="shape"):
        check.close(0, [0, 0], "x")


def test_a_hidden_test_keeps_the_right_answer_to_itself():
    def test():
        from lessons_lib import check

        check.close({"a": 4}, {"a": 12345}, "x", mistakes={"A hint.": {"a": 4}})

    with pytest.raises(NotYet) as failure:
        check.hidden_test(test)
    assert str(failure.value) == "x['a'] is not right. A hint."


def test_every_tied_action_is_accepted_and_no_other():
    world = worlds.corner_grid()
    for action in ("up", " LEFT "):
        check.best_action(action, world, (1, 1), "x")
    with pytest.raises(NotYet, match="not one of the best"):
        check.best_action("down", world, (1, 1), "x")


def test_any_optimal_policy_is_accepted_and_no_other():
    world = worlds.corner_grid()
    best = planning.best_actions(world, solve(world).values)
    check.optimal_policy(best.argmax(axis=1), world, "x")
    check.optimal_policy(3 - best[:, ::-1].argmax(axis=1), world, "x")
    with pytest.raises(NotYet, match="not a best one"):
        check.optimal_policy(world.uniform_policy(), world, "x")


def test_a_policy_that_ties_but_never_ends_is_not_optimal():
    rows = [("in", "stay", "in", 1, 0), ("in", "go", "out", 1, 1)]
    world = MDP.from_transitions(rows, gamma=1, terminal=["out"])
    check.optimal_policy({"in": "go"}, world, "x")
    with pytest.raises(NotYet):
        check.optimal_policy({"in": "stay"}, world, "x")


def test_models_are_compared_by_label():
    def coin(heads, order=1):
        rows = [("a", "flip", "b", heads, 0), ("a", "flip", "a", 1 - heads, 0)]
        return MDP.from_transitions([*rows, ("b", "wait", "a", 1, 1)][::order])

    check.same_model(coin(0.3, order=-1), coin(0.3), "x")
    with pytest.raises(NotYet, match="probabilities of flip"):
        check.same_model(coin(0.7), coin(0.3), "x")


def test_own_work_sees_through_an_alias_but_allows_the_model():
    mine = solve
    with check.own_work(allow=["evaluate"]):
        world = worlds.slippery_grid()
        world.lookahead(evaluate(world, world.uniform_policy()))
    with pytest.raises(NotYet, match="solve"), check.own_work():
        mine(world)
    with pytest.raises(NotYet, match="lookahead"), check.own_work(forbid=["lookahead"]):
        world.lookahead(np.zeros(world.n_states))


def test_own_work_does_not_blame_a_student_for_collected_garbage():
    stream = planning.value_sweeps(worlds.three_states())
    next(stream)
    cycle = [stream]
    cycle.append(cycle)
    gc.collect()
    del stream, cycle
    with check.own_work():
        kept = [[] for _ in range(500_000)]  # enough to set off a full collection
    assert kept and gc.isenabled()


def test_numbers_in_a_list_are_read_as_people_type_them():
    assert check.numbers(["−2,5", 1], "x").tolist() == [-2.5, 1]


@pytest.mark.parametrize("typed", ["giù", "giu", "Giu'", "giu’", "giu\u0300"])
def test_a_word_is_known_without_its_accent(typed):
    with using_language("it"):
        assert check.choice(typed, worlds.corner_grid().actions, "x") == "down"


@pytest.mark.parametrize("typed", ["(3, 5)", "3,5", "[3,5]"])
def test_a_cell_may_be_typed_in_quotes(typed):
    assert check.choice(typed, [(5, 3), (35,), (3, 5)], "x") == (3, 5)


def test_options_that_differ_only_in_an_accent_are_told_apart():
    assert [check.choice(word, ["e", "è"], "x") for word in ("è", "e")] == ["è", "e"]


def test_a_self_check_after_a_failed_answer_cell_gives_advice(capsys):
    exec("with check.self_check():\n    check.number(best_move, 'x')", {"check": check})
    assert capsys.readouterr().out.startswith("✗ best_move is not defined. Run the cells above")


def test_a_slip_inside_a_students_function_keeps_its_traceback():
    cell = "def sweep():\n    return [gama for _ in 'a']\nwith check.self_check():\n    sweep()"
    with pytest.raises(NameError, match="gama"):
        exec(cell, {"check": check})


@pytest.mark.parametrize(
    ("typed", "value"), [("1/4", 0.25), ("25%", 0.25), ("1,500.5", 1500.5), ("0,125", 0.125)]
)
def test_an_answer_is_read_as_a_table_cell_is(typed, value):
    assert check.number(typed, "x") == value
    assert check.numbers([[typed], [1]], "x").tolist() == [[value], [1]]


def test_a_comma_is_read_the_only_way_that_could_be_meant():
    check.close("18,516", 18.516, "x")
    check.close({"a": ["18,516"]}, {"a": [18516]}, "x")
    assert check.number("18,516", "x", high=100) == 18.516
    with pytest.raises(NotYet, match="should be 19"):
        check.close("18,516", 19, "x")


def test_a_comma_that_could_be_either_mark_gets_advice():
    with pytest.raises(NotYet, match="comma of 1,500 is ambiguous"):
        check.number("1,500", "x")


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_marks_do_not_depend_on_the_scale_of_rewards(scale):
    def world(worst=0.2):
        pays = {"sum": 0.1 * scale + 0.2 * scale, "whole": 0.3 * scale, "less": worst * scale}
        rows = [("in", action, "out", 1, reward) for action, reward in pays.items()]
        return MDP.from_transitions([*rows, ("in", "stay", "in", 1, 0)], 1, terminal=["out"])

    for values in (None, [0, 0]):
        for action in ("sum", "whole"):
            check.best_action(action, world(), "in", "x", values)
        with pytest.raises(NotYet, match="not one of the best"):
            check.best_action("less", world(), "in", "x", values)
    check.optimal_policy({"in": "whole"}, world(), "x")
    with pytest.raises(NotYet, match="for ever"):
        check.optimal_policy({"in": "stay"}, world(), "x")
    check.same_model(world(0.3 - 0.1), world(), "x")
    with pytest.raises(NotYet, match="rewards of less"):
        check.same_model(world(0.1), world(), "x")


def test_a_series_is_marked_by_its_labels():
    right = {"a": 1, "b": 5}
    for form in (dict, pd.Series):
        check.close(pd.Series({"b": 5, "a": 1}), form(right), "x")
        with pytest.raises(NotYet, match="should be 1"):
            check.close(pd.Series({"b": 1, "a": 5}), form(right), "x")
    check.close(pd.Series({1: 5, 0: 1}), [1, 5], "x")
    check.close(pd.DataFrame({2: {2: 4, 1: 2}, 1: {2: 3, 1: 1}}), [[1, 2], [3, 4]], "x")
    check.close(pd.Series({"b": 5, "a": 1}), [1, 5], "x", labels=["a", "b"])
    with pytest.raises(NotYet, match="labels are not read"):
        check.close(pd.Series({"b": 5, "a": 1}), [1, 5], "x")
    values = pd.Series({"s2": 0, "s1": -5, "s0": 9})
    check.best_action("stay", worlds.three_states(), "s0", "x", values)
    check.optimal_policy(pd.Series({"s1": "down", "s0": "up"}), worlds.three_states(), "x")


@pytest.mark.parametrize("language", project.languages())
@pytest.mark.parametrize(("typed", "word"), [("ano", "año"), ("мои", "мой")])
def test_another_word_is_not_taken_for_the_answer(language, typed, word):
    with using_language(language):
        assert check.choice(unicodedata.normalize("NFD", word.upper()), [typed, word], "x") == word
        with pytest.raises(NotYet):
            check.choice(typed, [word], "x")


def test_a_number_typed_as_text_picks_its_option():
    assert [check.choice(typed, [0.5, 0.9], "g") for typed in ("0,9", " 0.90", "1/2")] == [
        0.9,
        0.9,
        0.5,
    ]
    with pytest.raises(check.NotYet):
        check.choice("0.8", [0.5, 0.9], "g")


def test_a_dict_is_compared_by_the_labels_given():
    check.close({"high": 5, "low": 3}, [3, 5], "v", labels=["low", "high"])
    with pytest.raises(check.NotYet, match="should be 3"):
        check.close({"high": 3, "low": 5}, [3, 5], "v", labels=["low", "high"])
