"""Extra columns, pandas' labels and new rewards all reach the model, or are refused."""

import csv
import io
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

from lessons_lib import (
    MDP,
    ModelError,
    constraints,
    games,
    horizon,
    learning,
    planning,
    plots,
    solve,
    tables,
    worlds,
)
from lessons_lib.labs import panels

MODEL = {
    "state": ["a", "a"],
    "action": ["go", "wait"],
    "next": ["b", "a"],
    "p": [1, 1],
    "reward": [2, 0],
}
LOG = {name: column for name, column in MODEL.items() if name != "p"}


@pytest.mark.parametrize("name", ["fuel", "travel_time", "last step", "crashed", "reward2", ""])
@pytest.mark.parametrize(
    "cells",
    [[3, 4.5], [None, 1], [True, False], ["no", "yes"], ["on", "done"], ["$3", ""], ["", "5 min"]],
)
def test_an_unknown_column_of_numbers_is_refused_by_name(name, cells):
    for read, table in [(MDP.from_transitions, MODEL), (learning.read_log, LOG)]:
        text = pd.DataFrame({**table, name: cells}).to_csv(index=False)
        with pytest.raises(ModelError, match="drop the column") as refusal:
            read(csv.reader(io.StringIO(text)), gamma=0.9, terminal="b")
        assert (name or "no heading") in str(refusal.value)


@pytest.mark.parametrize(
    "name", ["Episode", "user_id", "note fuel", "runId", "episodio", "Row no."]
)
def test_a_column_that_keeps_track_of_rows_is_left_out(name):
    text = pd.DataFrame({**MODEL, name: [1, 2], "weather": ["wet", "dry"]}).to_csv()
    for rows in (csv.reader(io.StringIO(text)), pd.read_csv(io.StringIO(text))):
        assert solve(MDP.from_transitions(rows, terminal="b")).value("a") == pytest.approx(2)


def test_time_is_a_clock_in_a_log_but_may_be_a_duration_in_a_model():
    assert len(learning.read_log({**LOG, "time": [1, 2]}, gamma=0.9, terminal="b")) == 2
    with pytest.raises(ModelError, match="'time'"):
        MDP.from_transitions({**MODEL, "time": [1, 2]}, terminal="b")


def test_terminal_is_read_by_its_labels():
    rows = [(0, "go", 1, 1, 5), (1, "go", 2, 1, 1), (2, "go", 0, 1, 0)]
    for ends in (pd.Series({2: True, 0: False, 1: False}), {2: True, 0: False}, pd.Series([2])):
        assert MDP.from_transitions(rows, terminal=ends).terminal.tolist() == [False, False, True]
    with pytest.raises(ModelError, match="must list state labels"):
        MDP.from_transitions(rows, terminal=np.array([False, False, True]))
    with pytest.raises(ModelError, match="gives rewards"):
        MDP.from_transitions(rows, terminal=pd.Series({2: -500}))


def test_series_in_arrays_are_read_by_their_labels():
    names = {"states": ["a", "b"], "actions": ["x", "y"], "first_axis": "state"}
    P = [[pd.Series({"b": 0.25, "a": 0.75})] * 2] * 2
    by_action = [pd.Series({"y": 2, "x": 1}), pd.Series({"y": 4, "x": 3})]
    mdp = MDP.from_arrays(P, by_action, **names)
    assert mdp.rewards.tolist() == [[1, 2], [3, 4]] and mdp.P[0].tolist() == [0.75, 0.25]
    by_state = pd.Series({"b": 5, "a": 1})
    assert MDP.from_arrays(P, by_state, **names).rewards.tolist() == [[1, 1], [5, 5]]


def test_arrays_may_hold_fractions_and_rewards_by_name():
    R = {"b": {"y": 4, "x": 3}, "a": {"x": 1, "y": 2}}
    mdp = MDP.from_arrays(
        [[["1/4", "3/4"]] * 2] * 2, R, first_axis="state", states="ab", actions="xy"
    )
    assert mdp.rewards.tolist() == [[1, 2], [3, 4]] and mdp.P[0].tolist() == [0.25, 0.75]


def test_series_beside_pairs_are_read_by_their_labels():
    pairs = [0, 0, 1], [0, 1, 0], np.full((3, 2), 0.5)
    R = pd.Series({("b", 0): 3, ("a", 1): 2, ("a", 0): 1})
    assert MDP.from_pairs(*pairs, R, states="ab").rewards.tolist() == [[1, 2], [3, -np.inf]]
    with pytest.raises(ModelError, match="index of R"):
        MDP.from_pairs(*pairs, pd.Series([3, 2, 1], index=[2, 1, 0]))


def test_the_planners_read_series_by_their_labels():
    values, world = pd.Series({"s2": 0, "s1": 10, "s0": 9}), worlds.three_states()
    assert planning.distance(values, values[::-1] + 1) == 1
    with pytest.raises(ValueError, match="different labels"):
        planning.distance(values, values.rename({"s0": "S0"}))
    policy = pd.Series({"s1": 3, "s0": 0, "s2": 0})
    assert planning.improve(world, policy, values).tolist() == [0, 2, 0]


def test_columns_with_different_indexes_are_refused():
    columns = {name: pd.Series(column) for name, column in MODEL.items()}
    with pytest.raises(ModelError, match="indexes differ"):
        MDP.from_transitions({**columns, "reward": columns["reward"][::-1]}, terminal="b")


def test_arrows_and_bands_are_read_by_their_labels():
    world = worlds.grid("S.G")
    mask = pd.DataFrame(np.eye(3, 4, dtype=bool), list(world.states), list(world.actions))
    assert plots.grid(world, arrows=mask.iloc[::-1, ::-1]).data == "↑ → G"
    y, low = pd.Series({"Jan": 1, "Feb": 5}), pd.Series({"Feb": 4, "Jan": 0})
    drawn = plots.curves({"y": y}, bands={"y": (low, y)}, xlabel="", ylabel="")
    assert "y (band): n 4, first 0, last 5" in drawn.data


def test_exits_show_their_new_prizes():
    def priced(prizes, step):
        return worlds.grid("S.G\n..P", step_reward=step, exits=prizes)

    turned = priced({"G": 10, "P": -8}, -1).with_rewards(lambda s, a, s_next, r: -2 * r)
    assert plots.grid(turned).png == plots.grid(priced({"G": -20, "P": 16}, 2)).png
    assert [tile["text"] for tile in panels.tiles(turned) if "text" in tile] == ["−20", "+16"]


def test_an_exit_whose_prize_depends_on_the_move_shows_none():
    world = worlds.grid("S.G").with_rewards(lambda s, a, s_next, r: r * (1 + a))
    assert panels.tiles(world)[2]["text"] == ""
    assert plots.grid(world).png == plots.grid(worlds.grid("S.G", exits={"G": 0})).png


def test_tiny_values_are_not_shown_as_zero():
    mdp = worlds.three_states().with_rewards(lambda s, a, s_next, r: 1e-9 * r)
    best = solve(mdp)
    for table in (
        tables.solution(best),
        tables.values(mdp, {"V": best.values}, digits=2),
        tables.sweeps(mdp, [np.zeros(3), best.values], digits=1),
        tables.action_values(mdp, best.q, digits=2),
        tables.backup(mdp, best.values, "s0", digits=2),
        tables.facts({"value": best.value("s0")}, digits=4),
    ):
        assert "9.0" in repr(table) and "10⁻⁹" in repr(table)


def test_rounding_beside_ordinary_numbers_is_still_zero():
    assert tables.table([(2.5, 1e-9)], "ab", digits=2).rows == [["2.50", "0.00"]]
    assert tables.table([(1e-16,)], "a", digits=2).rows == [["0.00"]]


@pytest.mark.parametrize("states", [{"b": 1, "a": 0}, {1: "b", 0: "a"}])
def test_a_dict_of_labels_gives_their_indices(states):
    mdp = MDP.from_arrays([np.eye(2)], [[1], [2]], first_axis="action", states=states)
    assert solve(mdp).value("b") == pytest.approx(20)


def test_the_named_parts_of_an_outcome_are_read_by_name():
    Outcome = namedtuple("Outcome", "prob reward next_state done")
    entries = [Outcome(1, 1, 0, False), {"done": False, "r": 1, "next": 0, "p": 1}]
    for entry in entries:
        table = {0: {0: [entry]}, 1: {0: [(1, 1, 0, True)]}}
        assert solve(MDP.from_gymnasium(table, 0.9)).values == pytest.approx([10, 0])
    with pytest.raises(ModelError, match="have the names"):
        MDP.from_gymnasium({0: {0: [{"p": 1, "reward": 1, "cost": 2, "done": False}]}})


@pytest.mark.parametrize(
    "names", [{"sell": 1, "keep": 0}, {"sell": 2, "keep": 1}, {1: "sell", 0: "keep"}]
)
def test_the_actions_of_pairs_may_be_a_dict(names):
    assert (
        solve(MDP.from_pairs([0, 0], [0, 1], [[1], [1]], [1, 0], actions=names)).action(0) == "keep"
    )


def test_labels_in_a_series_out_of_order_are_refused():
    with pytest.raises(ModelError, match="out of order"):
        MDP.from_arrays(np.eye(2), [1, 0], first_axis="state", states=pd.Series({1: "b", 0: "a"}))


@pytest.mark.parametrize("name", ["cost", "truncated", "gain"])
def test_an_outcome_with_an_unknown_name_is_refused(name):
    outcome = {"prob": 1, "next_state": 0, "reward": 5, "done": False}
    outcome[name] = outcome.pop("done" if name == "truncated" else "reward")
    with pytest.raises(ModelError, match=name):
        MDP.from_gymnasium({0: {0: [outcome]}})


@pytest.mark.parametrize("name", ["times", "Number", "trials", "num_rows"])
def test_a_column_of_counts_is_not_taken_for_a_counter(name):
    with pytest.raises(ModelError, match=name):
        learning.read_log({**LOG, name: [99, 1]}, gamma=0.9)


def test_a_mask_of_noughts_and_ones_does_not_name_states_0_and_1():
    rows = [(0, "x", 1, 1, 0), (1, "x", 2, 1, 0), (2, "x", 3, 1, 5), (3, "x", 3, 1, 0)]
    with pytest.raises(ModelError, match="0 or 1 for each state"):
        MDP.from_transitions(rows, terminal=np.array([0, 0, 0, 1]))
    with pytest.raises(ModelError, match="0 or 1 for each state"):
        constraints.chance_of_entering(MDP.from_transitions(rows), [0, 0, 0, 1])


def test_a_saved_index_is_no_strategy():
    saved = pd.DataFrame([[3, 1], [2, 4]]).to_csv()
    with pytest.raises(ModelError, match="saved index"):
        games.matrix_game(pd.read_csv(io.StringIO(saved)))
    assert games.matrix_game(pd.read_csv(io.StringIO(saved), index_col=0)).value == 2.5


def test_the_numbered_keys_of_json_give_the_order():
    assert horizon.discounted_return({"1": 8, "0": 0}, 0.5) == 4


def test_keys_that_are_pairs_get_advice():
    with pytest.raises(ModelError, match="Nest the keys"):
        MDP.from_arrays([[[1], [1]]], {(0, 0): 1, (0, 1): 2}, first_axis="state")


def test_one_named_cost_may_have_a_bare_limit():
    world = worlds.dash_or_detour(gamma=0.5)
    costs = {"falls": constraints.chance_of_entering(world, ["pit"])}
    assert constraints.solve_constrained(world, costs, 0.1).value == pytest.approx(1.225)


def test_an_emoji_is_one_cell_with_or_without_its_selector():
    symbols = {"floor": "⬜\ufe0f", "wall": "⬛\ufe0f", "exits": {"⭐\ufe0f": 10}}
    for text in ("S⬜\ufe0f⭐\ufe0f⬛\ufe0f", "S⬜⭐⬛"):
        assert solve(worlds.grid(text, slip=0, **symbols)).values == pytest.approx([9, 10, 0])


def test_a_files_name_is_not_read_as_a_map():
    with pytest.raises(ModelError, match=r"Path\('maze.txt'\)"):
        worlds.grid("maze.txt")


def test_the_blank_squares_of_a_board_are_not_stripped_in_silence():
    rows = [("X  ", "right", " X ", 1, -1), (" X ", "exit", "end", 1, 9)]
    with pytest.raises(ModelError, match="'X  ' and ' X ' differ only in spaces"):
        MDP.from_transitions(rows, terminal="end")
    aligned = [("a   ", "go", "   b", "  1", " 1 "), ("b   ", "go", "   a", "1  ", "  1")]
    assert MDP.from_transitions(aligned).states == ["a", "b"]


def test_a_mask_on_a_row_of_a_list_is_not_dropped():
    R = [np.ma.array([1.0, 99.0], mask=[False, True]), np.ma.array([0.0, 0.0])]
    P = np.full((2, 2, 2), 0.5)
    for moves, rewards in ((P, R), (P, [R, R]), ([[R[0] / 100, P[0, 0]]] * 2, np.eye(2))):
        with pytest.raises(ModelError, match="masked entries"):
            MDP.from_arrays(moves, rewards, first_axis="state")
    assert MDP.from_arrays(P, [R[1], R[1] + 1], first_axis="state").rewards.sum() == 2


def test_a_skipped_year_does_not_bring_later_rewards_forward():
    paid = pd.DataFrame({"year": [0, 1, 3], "reward": [0, 0, 8]}, index=[4, 6, 8])
    with pytest.raises(ModelError, match="skip a number"):
        horizon.discounted_return(paid.set_index("year").reward, 0.5)
    assert horizon.discounted_return(paid.reward, 0.5) == 2  # rows picked out of a larger frame


def test_a_series_of_indices_names_the_states():
    names = pd.Series({"rain": 1, "sun": 0})
    mdp = MDP.from_arrays([np.eye(2)], [[1], [2]], first_axis="action", states=names)
    assert mdp.states == ["sun", "rain"]
    with pytest.raises(ModelError, match="no state 'rain'.*give states="):
        MDP.from_arrays([np.eye(2)], names, first_axis="action")


def test_a_policy_may_leave_unused_actions_blank_but_not_list_several():
    mdp = worlds.three_states()
    pivoted = pd.DataFrame({"s0": {"up": 1}, "s1": {"down": 1}}).T
    assert mdp.policy_table(pivoted)[:2].argmax(axis=1).tolist() == [0, 2]
    with pytest.raises(ModelError, match="no action .'up', 'stay'."):
        mdp.policy_table({"s0": ["up", "stay"], "s1": "down"})
