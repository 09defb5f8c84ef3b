"""Models and logs share a reader, so most cases here are tried on both."""

import csv
import io
import sqlite3
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

from lessons_lib import MDP, ModelError, chains, learning, markov_check, solve, worlds

CS747 = Path(__file__).resolve().parents[3] / "shared" / "data" / "cs747"
LOG = "state,action,reward,next_state\n0,0,5,1\n1,0,7,0\n"
MODEL = "state,action,reward,next_state,probability\n0,0,5,1,1\n1,0,7,0,1\n"
READERS = {
    "reader": lambda text: csv.reader(io.StringIO(text)),
    "dicts": lambda text: csv.DictReader(io.StringIO(text)),
    "frame": lambda text: pd.read_csv(io.StringIO(text)),
}
every_reader = pytest.mark.parametrize("read", READERS.values(), ids=READERS)


def model(rows, gamma=0.9, **options):
    return MDP.from_transitions(rows, gamma, **options)


def estimated(rows, gamma=0.9, **options):
    return learning.estimate_model(learning.read_log(rows, gamma=gamma, **options)).mdp


both = pytest.mark.parametrize(("build", "text"), [(model, MODEL), (estimated, LOG)])


def with_column(text, name, *cells):
    return "".join(f"{a},{b}\n" for a, b in zip(text.split(), (name, *cells), strict=True))


@both
@every_reader
@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text,
        lambda text: text.replace("next_state", "next"),
        lambda text: text.replace("state,action,reward,next_state", "s,a,r,sp"),
        lambda text: text.replace("state,action,reward,next_state", "obs,act,Reward (EUR),NextObs"),
        lambda text: text.replace("state,action,reward,next_state", "stato,a,ricompensa,s'"),
        lambda text: text.replace("state,action,reward,next_state", "s_t,a_t,r_t,s_t+1"),
        lambda text: with_column(text, "episode", 1, 1),
        lambda text: "#," + text.strip().replace("\n", "\n7,"),
        lambda text: with_column(text, "source", "survey", "guess"),
        lambda text: with_column(text, "account", "mine", "yours"),
        lambda text: with_column(text, "truncated", "TRUE", "TRUE"),
        lambda text: with_column(with_column(text, "done", 0, 1), "truncated", 0, 1),
        lambda text: text.replace("\n1,0,7", "\n1.0,0.0,7"),
        lambda text: text + text.split()[0],
    ],
)
def test_headings_are_read_by_name(build, text, read, edit):
    assert solve(build(read(edit(text)))).values == pytest.approx([59.47, 60.53], abs=0.005)


@both
@pytest.mark.parametrize("read", ["reader", "frame"])
def test_a_title_and_a_decimal_comma(build, text, read):
    text = "My table" + "," * text.split()[0].count(",") + "\n" + text.replace("5", '"1,5"')
    assert build(READERS[read](text)).rewards.ravel().tolist() == [1.5, 7]


@both
@every_reader
@pytest.mark.parametrize(
    "name", ["cost", "Unit costs", "weight", "n", "visitCount", "discount", "game_over", "payoff"]
)
def test_a_column_that_would_change_the_model_is_not_dropped(build, text, read, name):
    with pytest.raises(ModelError, match=name):
        build(read(with_column(text, name, 1, 0)))


@both
@every_reader
@pytest.mark.parametrize("name", ["state", "reward", "next_state"])
def test_an_unknown_heading_is_not_read_by_position(build, text, read, name):
    with pytest.raises(ModelError, match=f"no column named '{name}'.*'thing'"):
        build(read(text.replace(name, "thing", 1)))


def test_headings_that_pandas_lost_or_took_from_the_data_are_not_guessed():
    swapped = pd.DataFrame({"s": [0], "a": [0], "next state": [1], "the reward": [5]})
    for rows in (swapped.itertuples(), READERS["frame"]("0,1,2,3\n1,0,1,0")):
        with pytest.raises(ModelError, match="no column named"):
            estimated(rows)


def test_true_and_false_may_be_states():
    assert estimated([(True, "flip", 1, False), (False, "flip", 0, True)]).states == [True, False]


def test_a_model_is_not_a_log():
    with pytest.raises(ModelError, match="from_transitions"):
        estimated(READERS["frame"](MODEL))
    with pytest.raises(ModelError, match="Row 1 has 5 cells"):
        estimated([(0, 0, 1, 1, 1)])


def test_a_log_may_be_a_dict_of_columns():
    assert (
        len(learning.read_log({**markov_check.rush_hour_log(), "r": [0] * 5000}, gamma=0.9)) == 5000
    )


@every_reader
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("High,go,1,low", "Row [45] has 'High'. Did you mean 'high'"),
        ("low,Go,1,low", "Row [45] has 'Go'"),
        ("low,go.,1,low", "Row [45] has 'go.'"),
        ("low,ｇｏ,1,low", "Row [45] has 'ｇｏ'"),
        ("hihg,go,1,low", "Row [45] has 'hihg'. Did you mean 'high'"),
        ("low,go,1,hgih", "Row [45] has 'hgih'. Did you mean 'high'"),
        ("hgh,go,1,low", "Row [45] has 'hgh'. Did you mean 'high'"),
        ("low,go,1,loow", "Row [45] has 'loow'. Did you mean 'low'"),
        ("low,??,1,low", "Row [45] has no action"),
        ("low,Na,1,low", "Row [45] has no action"),
        ("low,#N/A,1,low", "Row [45] has no action"),
        ('"(a,1)",go,1,low\n"(a, 1)",go,1,low', "Did you mean '.a, ?1.'"),
        ("low,go,1,", "Row [45] has no next_state"),
        ("low,go,1,N/A", "Row [45] has no next_state"),
        ("low,go,1,#REF!", "Row [45] has no next_state"),
        ("low,go,1,—", "Row [45] has no next_state"),
        ("low,go,1,hi\u200bgh", "Row [45] has 'hi"),
        ("low,go on,1,low\nlow,go-on,1,low", "'go.on'. Did you mean 'go.on'"),
        ("Total,2,3,2\nAverage,1,1,1", "Row [45] is a 'Total'"),
        ("Total,,3,", "Row [45] is a 'Total'"),
        ("Totale,-,3,x", "Row [45] is a 'Totale'"),
    ],
)
def test_a_slip_in_a_log_is_no_new_state(read, row, message):
    with pytest.raises(ModelError, match=message):
        estimated(read(f"s,a,r,sp\nhigh,go,1,low\nlow,go,1,high\nlow,go,1,high\n{row}\n"))


def test_labels_that_only_look_alike_stay_apart():
    assert estimated([("1_11", "go", 1, "11_1"), ("-1", "go", 1, "1")]).n_states == 4
    assert estimated([("X__O_", "go", 1, "X_O__"), ("1, 1", "go", 1, "1, 10")]).n_states == 4
    assert estimated([("a", "go", 1, "total"), ("total", "go", 1, "a")]).n_states == 2


@pytest.mark.parametrize(
    "labels",
    [
        ["bin a", "bin b", "rest", "reset", "move_n", "move_ne", "stage i", "stage ii"],
        ["HTHH", "HHTH", "xox_o", "xxo_o", "room 123", "room 132"],
        ["abcd", "abdc", "acbd"],
        ["20/10", "16/8", "4,1", "4,10", "0", "00", "01", "001"],
    ],
)
def test_a_rare_label_is_not_taken_for_a_slip(labels):
    rows = [(labels[0], labels[0], 1, label) for label in labels]
    assert estimated(rows).n_states == len(labels)
    assert estimated([("s", x, 1, "s") for x in [*labels, "none"]]).n_actions == len(labels) + 1


@pytest.mark.parametrize(
    "names",
    [
        "N NE NNE E ENE north south northeast northwest east west",
        "move_n move_ne move_nw go-up go-down stage_ii stage_iii gradeA gradeAA grade",
        "left lift pick pack stop step slow low snow hold old cold full fall room1 room11",
        "plan plant",
        "new news close closed",
        "ABC ABCD ABD AAA AA hhtt hht",
    ],
)
def test_real_names_pass_however_often_each_is_used(names):
    for rare in (labels := names.split()):
        rows = [(x, x, 1, x) for x in labels if x != rare] * 3
        mdp = estimated([*rows, (labels[rare == labels[0]], rare, 1, rare)])
        assert mdp.n_states == mdp.n_actions == len(labels)


def test_a_rare_action_may_be_a_letter_from_another():
    assert estimated([("s", "rest", 1, "s")] * 5 + [("s", "reset", 1, "s")]).n_actions == 2


def test_among_codes_that_are_often_a_letter_apart_a_rare_one_is_meant():
    rows = [("acd", "go", 1, "abcd"), ("abcd", "go", 1, "acd")] * 3
    assert estimated([*rows, ("acd", "go", 1, "abd")]).n_states == 3


def test_a_word_that_is_used_twice_is_meant():
    rows = [("idle", "trial", 1, "idle")] * 3 + [("idle", "trail", 0, "idle")] * 2
    assert estimated(rows).actions == ["trial", "trail"]
    with pytest.raises(ModelError, match=r"Row 4 has 'trail'. Did you mean 'trial'"):
        estimated(rows[:4])


def test_a_start_or_an_end_that_resembles_a_state_is_no_slip():
    rows = [("Aa", "cross", "AA", 1, 0), ("AA", "keep", "AA", 1, 1)]
    assert solve(model(rows, start={"Aa": 1})).value("Aa") == pytest.approx(9)
    assert estimated([("unpaid", "remind", -1, "unpaid")], terminal=["paid"]).n_states == 2


@pytest.mark.parametrize("other", ["1200,50", "1.200,50", "1 200,50", "-1.200.000"])
def test_a_point_is_doubtful_beside_any_sign_of_decimal_commas(other):
    with pytest.raises(ModelError, match=r"'1.500' is ambiguous"):
        model([("a", "x", "a", 1, "1.500"), ("a", "y", "a", 1, other)])
    with pytest.raises(ModelError, match=r"'1.500' is ambiguous"):
        chains.Chain(np.eye(2), rewards=["1.500", other])


def test_a_misspelt_state_takes_no_action_from_a_model():
    rows = [("home", "walk", "work", 1, -3), ("hmoe", "bus", "work", 1, -1)]
    with pytest.raises(ModelError, match=r"leads to 'hmoe'. Did you mean 'home'"):
        model(rows, terminal="work", start="home")


@pytest.mark.parametrize("first", ["a", 7])
def test_the_numbers_that_pandas_saves_as_headings_are_no_row(first):
    for build, row in (estimated, (first, "go", 1, first)), (model, (first, "go", first, 1, 1)):
        mdp = build(READERS["reader"](pd.DataFrame([row]).to_csv(index=False)))
        assert (mdp.states, solve(mdp).values[0]) == ([str(first)], pytest.approx(10))


def test_a_first_line_that_may_be_headings_or_a_row_is_not_guessed_at():
    with pytest.raises(ModelError, match="Row 1 is 0, 1, 2, 3.*state,action,reward,next_state"):
        estimated(READERS["reader"]("0,1,2,3\n3,1,2,0"))
    assert estimated(READERS["reader"]("s,a,r,sp\n0,1,2,3\n3,1,2,0")).n_states == 2
    assert estimated([(0, 1, 2, 3), (3, 1, 2, 0)]).n_states == 2
    saved = pd.DataFrame([(0, 0, 0, 1, 1)]).to_csv(index=False)
    assert solve(model(READERS["reader"](saved))).values == pytest.approx([10])


def test_a_sum_that_floats_missed_is_no_new_state():
    with pytest.raises(ModelError, match="Did you mean 0.3"):
        estimated([(0.3, "go", 1, 0.3), (0.3, "go", 1, 0.1 + 0.2)])


def test_headings_are_found_wherever_a_tool_puts_them():
    names, rows = "state action next_state reward", [(0, 0, 1, 5), (1, 0, 0, 7)]
    np.savetxt(saved := io.StringIO(), rows, "%d", ",", header=names)
    database = sqlite3.connect(":memory:")
    database.execute(f"create table log({names.replace(' ', ', ')})")
    database.executemany("insert into log values (?, ?, ?, ?)", rows)
    for table in (
        database.execute("select * from log"),
        READERS["reader"](saved.getvalue()),
        READERS["reader"]("My log, March, by Ann,\n" + LOG),
        READERS["reader"](LOG.replace(",1\n", ', "1"\n')),
    ):
        assert solve(estimated(table)).values == pytest.approx([59.47, 60.53], abs=0.005)
    database.close()


@every_reader
@pytest.mark.parametrize("gap", [" ", ""])
def test_cells_of_a_grid_survive_a_file(read, gap):
    world = worlds.grid("S.G", slip=0)
    frame = pd.DataFrame(learning.log_each_pair(world, 1).rows, columns=["s", "a", "r", "sp"])
    text = frame.to_csv(index=False).replace(", ", "," + gap)
    for mdp in (
        estimated(read(text), terminal=[(0, 2)]),
        estimated(read(text), terminal=(0, 2)),
        estimated(read(text), like=world),
    ):
        assert mdp.n_states == 3 and solve(mdp).value((0, 0)) == pytest.approx(9)


def test_a_rule_is_no_terminal_state():
    with pytest.raises(ModelError, match="must list state labels"):
        estimated([("a", "go", 1, "b")], terminal=lambda state: state == "b")


@pytest.mark.parametrize("options", [{"terminal": "end"}, {"like": worlds.stay_or_go(1, 20)}])
def test_a_terminal_states_reward_in_a_log_is_not_dropped(options):
    with pytest.raises(ModelError, match="Row 2.*moves into that state"):
        estimated([("here", "go", 20, "end"), ("end", "go", -500, "end")], **options)


@pytest.mark.parametrize("seed", range(20))
def test_a_random_log_with_ends_has_the_values_of_its_own_averages(seed):
    rng = np.random.default_rng(seed)
    s, a, r, after = rng.integers([5, 2, 9, 5], size=(200, 4)).T
    done, values = rng.random(200) < 0.3, np.zeros(5)
    for _ in range(100):
        targets = r + 0.9 * ~done * values[after]
        means = np.bincount(2 * s + a, targets) / np.bincount(2 * s + a)
        values = means.reshape(5, 2).max(axis=1)
    frame = pd.DataFrame({"s": s, "a": a, "r": r, "sp": after, "done": done})
    text = frame[rng.permutation(frame.columns)].to_csv()
    best = solve(estimated(list(READERS.values())[seed % 3](text)))
    assert best.values[:5] == pytest.approx(values, abs=1e-5)


@both
def test_the_total_that_pandas_adds_is_no_row(build, text):
    frame = READERS["frame"](text)
    frame.loc["Total"] = frame.sum()
    with pytest.raises(ModelError, match="Row 3 is a 'Total'"):
        build(frame)


def cliff_frame():
    table = gym.make("CliffWalking-v1").unwrapped.P
    rows = [(s, a, *entry) for s in table for a in table[s] for entry in table[s][a]]
    return pd.DataFrame(rows, columns=["s", "a", "p", "next", "r", "done"])


@every_reader
@pytest.mark.parametrize("name", ["done", "Terminated"])
@pytest.mark.parametrize(
    "words", [(True, False), ("TRUE", "FALSE"), (1.0, 0.0), ("yes", ""), ("VERO", "FALSO")]
)
def test_the_end_of_an_episode(read, name, words):
    frame = cliff_frame()
    frame[name] = [words[not done] for done in frame.pop("done")]
    for build, table in ((model, frame), (estimated, frame.drop(columns="p"))):
        best = solve(build(read(table.to_csv(index=False))))
        assert best.values[36] == pytest.approx(-7.458, abs=5e-4) == best.value(36)


def test_a_table_with_ends_may_also_name_its_terminal_state():
    mdp = model(cliff_frame(), terminal=47)
    assert mdp.n_states == 48 and solve(mdp).value(36) == pytest.approx(-7.458, abs=5e-4)


@pytest.mark.parametrize("after", ["b", "a", None, "end"])
def test_a_last_cell_of_true_ends_the_episode(after):
    best = solve(estimated([("a", "go", 1, "end", False), ("end", "go", 2, after, True)]))
    assert (best.value("a"), best.value("end")) == pytest.approx((2.8, 2))


@both
@pytest.mark.parametrize(("cells", "message"), [(("maybe", 1), "'maybe'"), (("", 0), "Row 2")])
def test_an_unclear_end_is_refused(build, text, cells, message):
    with pytest.raises(ModelError, match=message):
        build(READERS["reader"](with_column(text, "done", *cells)))


def test_a_log_like_a_model_must_end_where_the_model_does():
    walk = worlds.random_walk()
    assert len(learning.read_log([("E", "step", 1, "right", True)], like=walk)) == 1
    with pytest.raises(ModelError, match="Row 1 ends an episode in 'D'.*truncated"):
        learning.read_log([("E", "step", 0, "D", True)], like=walk)


def test_numbers_from_a_file_match_numbers_in_code():
    log = learning.read_log(READERS["reader"](LOG), like=model(READERS["frame"](MODEL)))
    assert log.rows == [(0, 0, 5, 1), (1, 0, 7, 0)]
    mdp = estimated(READERS["reader"]("s,a,r,sp\n1,0,5,3.0\n3,0,0,3"), terminal=[3])
    assert mdp.states == ["1", "3"] and mdp.terminal.tolist() == [False, True]


@pytest.mark.parametrize("typed", [int, float, str, "{:02}".format])
def test_whole_numbers_go_in_numerical_order(typed):
    rows = [(10, 1, 0, 7), (10, 0, 0, 2), (9, 1, 0, 1), (9, 0, 0, 3)]
    rows = [(typed(s), typed(a), typed(to), r) for s, a, to, r in rows]
    for mdp in (
        model([(s, a, to, 1, r) for s, a, to, r in rows], 1, terminal=[typed(0)]),
        estimated([(s, a, r, to) for s, a, to, r in rows], 1, terminal=[typed(0)]),
    ):
        best = solve(mdp)
        assert best.values == pytest.approx([0, 3, 7]) and best.policy[1:].tolist() == [0, 1]


def test_words_come_after_numbers_only_if_they_are_terminal():
    assert model([(2, 0, "out", 1, 1), (1, 0, 2, 1, 1)], terminal="out").states == [1, 2, "out"]
    assert model([("in", 0, 2, 1, 1), (2, 0, 1, 1, 1)], terminal=1).states == ["in", 2, 1]


def test_a_terminal_states_reward_is_not_dropped():
    rows = [("warm", "slow", "warm", 1, 1), ("warm", "fast", "fire", 1, 20)]
    message = "'fire' has the reward -500.*moves into that state"
    with pytest.raises(ModelError, match=message):
        model([*rows, ("fire", "exit", "fire", 1, -500)], terminal=["fire"])
    with pytest.raises(ModelError, match=message):
        model([(*rows[0], False), (*rows[1], True), ("fire", "exit", "out", 1, -500, True)])
    with pytest.raises(ModelError, match="moves into that state"):
        model(rows, terminal={"fire": -500})
    best = solve(model([*rows, ("fire", "exit", "out", 1, -500)], terminal="out"))
    assert (best.action("warm"), best.value("warm")) == ("slow", pytest.approx(10))


@pytest.mark.parametrize(("unvisited", "unknown"), [("avoid", -12), (-100, -100)])
def test_guesses_count_without_a_discount_or_a_terminal_state(unvisited, unknown):
    rows = [("a", "safe", -3, "b"), ("b", "go", -1, "c"), ("a", "jump", -1, "unknown")]
    log = learning.read_log([*rows, ("c", "rest", 0, "c")], gamma=1)
    estimate = learning.estimate_model(log, unvisited=unvisited)
    best = solve(estimate.mdp)
    assert best.action("a") == "safe" and estimate.counts.shape == best.q.shape
    assert (best.value("a"), best.value("unknown")) == pytest.approx((-4, unknown))


@pytest.mark.skipif(not CS747.exists(), reason="no copy of the files of IIT Bombay's CS 747")
@pytest.mark.parametrize("name", ["continuing-mdp-10-5.txt", "episodic-mdp-10-5.txt"])
def test_published_values_in_the_files_order(name):
    lines = [line.split() for line in (CS747 / name).read_text().splitlines()]
    facts = {word: rest for word, *rest in lines}
    rows = [(s, a, to, p, r) for _, s, a, to, r, p in (x for x in lines if x[0] == "transition")]
    ends = [int(s) for s in facts["end"] if s != "-1"]
    best = solve(model(rows, facts["discount"][0], terminal=ends), tol=1e-7)
    values, policy = np.loadtxt(CS747 / f"sol-{name}", unpack=True)
    assert best.values == pytest.approx(values, abs=1e-6)
    assert best.policy.tolist() == policy.tolist()


def test_english_tables_need_no_other_library():
    lines = with_column(with_column(MODEL, "note", "x", "y"), "done", "no", 1).split()
    code = f"""
import csv, sys
from lessons_lib import MDP
MDP.from_transitions(csv.reader({lines}))
MDP.from_gymnasium([[[(1, 0, 5, True)]]])
MDP.from_pairs([0], [0], [[1]], [1])
print(sorted({{"babel", "gymnasium", "pandas", "scipy"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@both
@every_reader
@pytest.mark.parametrize("mark", ["# ", "#"])
def test_a_row_behind_a_hash_is_a_remark(build, text, read, mark):
    old = mark + text.split()[1].replace("0,5", "9,-999")
    assert solve(build(read(text + old))).values == pytest.approx([59.47, 60.53], abs=0.005)


def test_a_label_may_begin_with_a_hash():
    assert estimated([("#1", "go", 1, "1"), ("#2", "go", 1, "1")]).n_states == 3
    assert estimated([("#1", "go", 1, "home"), ("home", "go", 1, "home")]).n_states == 2
    assert estimated([("# 101", "go", 1, "open"), ("open", "go", 1, "open")]).n_states == 2
    noted = "note,s,a,r,sp\n,a,go,1,b\n# b,b,go,5,a"
    assert len(learning.read_log(READERS["reader"](noted), gamma=0.9)) == 2
    assert estimated([("# .", "go", 1, ". #"), (". #", "go", 1, "# .")]).n_states == 2


@both
@pytest.mark.parametrize("line", ["gamma,0.5", "Discount factor,1/2,,", "γ,0.5"])
def test_a_discount_above_the_header_is_not_dropped(build, text, line):
    with pytest.raises(ModelError, match="Row 1 gives a discount factor"):
        build(READERS["reader"](f"{line}\n{text}"))


@both
@pytest.mark.parametrize("cells", [("", "game over"), ("MID", "LAST"), ("", "Episode ended")])
def test_an_end_in_words_is_not_dropped(build, text, cells):
    with pytest.raises(ModelError, match="Row 3 has.*'event'"):
        build(READERS["reader"](with_column(text, "event", *cells)))


@both
def test_a_frame_may_come_as_its_own_dict(build, text):
    columns = READERS["frame"](text).to_dict()
    columns["reward"] = dict(reversed(columns["reward"].items()))
    assert solve(build(columns)).values == pytest.approx([59.47, 60.53], abs=0.005)


@pytest.mark.parametrize("written", [lambda cell: tuple(np.array(cell)), list])
def test_a_cell_is_one_state_however_it_was_saved(written):
    rows = [((0, 0), 0, 1, written((0, 1))), ((0, 1), 0, 1, written((0, 0)))]
    saved = pd.DataFrame(rows, columns=["s", "a", "r", "sp"]).to_csv(index=False)
    best = solve(estimated(READERS["frame"](saved)))
    assert best.values == pytest.approx([10, 10]) and best.mdp.states == ["(0, 0)", "(0, 1)"]


@pytest.mark.parametrize("gap", ["NA", "nan", "<NA>", "NULL", "\\N"])
def test_a_missing_reading_within_an_episode_is_no_state(gap):
    with pytest.raises(ModelError, match="Row 1 has no next_state"):
        estimated([("high", "wait", 2, gap), (gap, "wait", 2, "low")])
    with pytest.raises(ModelError, match="Row 2 has no action"):
        estimated([("high", "wait", 2, "low"), ("low", gap, 2, "low")])


def test_na_is_a_label_among_codes_and_none_where_it_has_rows():
    for one, other in (("EMEA", "NA"), ("K", "Na"), ("READY", "NULL"), ("1", "?")):
        assert estimated([(one, "go", 1, other), (other, "go", 1, one)]).n_states == 2
    assert estimated([("some", "null", 1, "none"), ("none", "-", 1, "some")]).n_states == 2


@both
@pytest.mark.parametrize("cell", ["Terminal B", "finished goods", "over 65", "BALLAST"])
def test_other_words_and_titles_are_left_out(build, text, cell):
    table = "Discount campaign,2024\n" + with_column(text, "category", "", cell)
    assert build(READERS["reader"](table)).n_states == 2


def test_an_empty_dict_is_no_table():
    with pytest.raises(ModelError):
        model({})


@both
@pytest.mark.parametrize("name", ["end_reason", "Termination cause"])
def test_a_reason_for_ending_is_not_dropped(build, text, name):
    with pytest.raises(ModelError, match="the end of an episode"):
        build(READERS["reader"](with_column(text, name, "", "goal")))
