import csv
import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from lessons_lib import learning, solve
from lessons_lib import markov_check as check

LOG = check.rush_hour_log()


def test_rush_hour_is_exposed_and_widening_the_state_mends_it():
    assert check.check_column(LOG, "time").p_value == 0.001
    assert check.check_history(LOG).p_value == 0.001
    assert not check.check_column(LOG, "radio").alarm
    wide = check.widen(LOG, "time")
    assert wide["next_state"][:-1] == wide["state"][1:]
    assert not check.check_column(wide, "time").alarm
    assert not check.check_history(wide).alarm


def test_the_groups_recover_the_simulated_chances():
    groups = check.check_column(LOG, "time").groups
    jam = {group[:3]: group.shares["jammed"] for group in groups}
    assert sum(group.rows for group in groups) == 5000
    assert jam["clear", "main road", "off-peak"] == approx(0.1, abs=0.03)
    assert jam["jammed", "main road", "rush hour"] == approx(0.9, abs=0.05)


def confounded_log(seed, steps):
    """Markov, but the column follows the state and steers the policy, and some states are rare."""
    rng = np.random.default_rng(seed)
    cumulative = rng.dirichlet([1, 1, 0.5], size=(3, 2)).cumsum(axis=-1)
    rows, state, mood = [], 0, 0
    for u, v, w in rng.random((steps, 3)):
        mood = state if u < 0.3 else mood
        action = int(v < 0.2 + 0.3 * mood)
        rows.append((state, action, mood, state := int(cumulative[state, action].searchsorted(w))))
    return dict(
        zip(["state", "action", "mood", "next_state"], zip(*rows, strict=True), strict=True)
    )


@pytest.mark.parametrize("steps", [60, 400])
@pytest.mark.parametrize("suspect", ["mood", "history"])
def test_false_alarms_come_at_the_stated_rate(suspect, steps):
    p_values = []
    for seed in range(300):
        log, options = confounded_log(seed, steps), {"shuffles": 39, "seed": 1000 + seed}
        if suspect == "history":
            p_values.append(check.check_history(log, **options).p_value)
        else:
            p_values.append(check.check_column(log, suspect, **options).p_value)
    for rate in (0.05, 0.25):
        low, high = stats.binom.interval(0.999, 300, rate)
        assert low <= np.sum(np.array(p_values) <= rate) <= high


def test_one_table_agrees_with_the_classical_tests():
    counts = np.array([[8, 4], [4, 8]])
    p_value, statistic, _ = check.shuffle_test([counts], 20_000, np.random.default_rng(0))
    g = stats.chi2_contingency(counts, correction=False, lambda_="log-likelihood").statistic
    assert statistic == approx(g)
    assert p_value == approx(stats.fisher_exact(counts).pvalue, abs=0.01)


def test_a_variable_that_only_moves_the_reward():
    log = {**LOG, "reward": [float(radio == "news") for radio in LOG["radio"]]}
    assert check.check_column(log, "radio", outcome="reward").alarm


def test_history_stops_at_the_end_of_an_episode():
    log = {"state": [0] * 6, "action": [0] * 6, "next_state": [0] * 6, "episode": list("aaabbb")}
    assert [group.rows for group in check.check_history(log).groups] == [4]


def test_arrays_give_the_same_result_as_lists():
    arrays = {name: np.array(column) for name, column in LOG.items()}
    assert check.check_column(arrays, "radio").p_value == check.check_column(LOG, "radio").p_value


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (LOG, "no column named 'x'"),
        ({**LOG, "x": [1, 2]}, "differ in length.*'x': 2"),
        ({**LOG, "x": [1.0] * 4999 + [np.nan]}, "'x' has no usable value in row 5000"),
        ({**LOG, "x": range(5000)}, "Group them"),
        (
            {"state": [0, 0], "action": [1, 1], "next_state": [0, 1], "x": [1, 2]},
            "nothing to compare",
        ),
        ([(0, 0, 0)], "needs a header"),
        ({**LOG, "x": LOG["time"], "state": [*LOG["state"][1:], "Clear"]}, "Row 5000 has 'Clear'"),
    ],
)
def test_bad_logs_are_named(log, message):
    with pytest.raises(ValueError, match=message):
        check.check_column(log, "x")


@pytest.mark.parametrize("reader", [csv.reader, csv.DictReader, pd.read_csv])
def test_a_saved_log_with_other_headings_gives_the_same_result(reader):
    log = confounded_log(1, 300)
    frame = pd.DataFrame(log).astype({"next_state": float})
    text = frame.set_axis(["State", "A", "source", "sp"], axis=1).to_csv()
    saved = check.check_column(reader(io.StringIO(text)), "source")
    assert saved.p_value == check.check_column(log, "mood").p_value
    assert check.check_history(reader(io.StringIO(text))).statistic == approx(
        check.check_history(log).statistic
    )


def test_history_stops_at_a_row_that_is_done():
    log = {"s": [0] * 6, "a": [0] * 6, "next": [0] * 6, "done": [0, 0, 1, 0, 0, 1]}
    assert [group.rows for group in check.check_history(log).groups] == [4]


def test_a_check_that_could_never_alarm_is_refused():
    with pytest.raises(ValueError, match="never raise an alarm"):
        check.check_history(LOG, false_alarm_rate=0.0001)


def test_counts_too_large_for_memory_are_refused():
    with pytest.raises(ValueError, match="too large"):
        check.rush_hour_log(steps=10**12)
    with pytest.raises(ValueError, match="too large"):
        check.check_column(check.rush_hour_log(100), "time", shuffles=10**12)


def test_a_log_as_a_file_gives_it():
    header, rows = ("s", "a", "r", "sp", "sky", "done"), []
    for sky, reward in [("wet", "1"), ("dry", "1.0")] * 9:
        rows += [("a", "go", reward, "b", sky, "no"), ("b", "go", "0", "", sky, "yes")]
    assert check.check_column([header, *rows], "sky", outcome="reward").p_value == 1
    assert check.check_history([header, *rows]).p_value == 1
    with pytest.raises(ValueError, match="'done' has no usable value in row 2"):
        check.check_history([header, ("a", "go", "1", "b", "wet", "maybe"), *rows])


TWO_TRIPS = {"state": list("abab"), "action": ["go"] * 4, "next_state": list("baba")}


@pytest.mark.parametrize("name", ["episode", "episode_id", "Run no.", "customerId", "episodio"])
def test_no_history_crosses_from_one_episode_to_the_next(name):
    log = {**TWO_TRIPS, name: [1, 1, 2, 2], "sky": ["sun", "sun", "rain", "rain"]}
    assert check.widen(log, "sky")["next_state"] == [("b", "sun"), ("b", "rain")]
    with pytest.raises(ValueError, match="one episode after another"):
        check.check_history({**log, name: [1, 2, 1, 2]})


@pytest.mark.parametrize("name", ["row_id", "time", "t", "step", "patients", "player", "trial"])
def test_other_columns_break_no_history(name):
    log = {**TWO_TRIPS, name: [23, 0, 5, 1], "sky": ["sun"] * 4}
    assert len(check.widen(log, "sky")["state"]) == 3


@pytest.mark.parametrize(
    "clock", [{"step": range(5000)}, {"date": pd.date_range("2020-01-01", periods=5000)}]
)
def test_a_log_with_the_newest_row_first_is_refused(clock):
    frame = pd.DataFrame({**LOG, **clock})
    assert check.check_history(frame).p_value == check.check_history(LOG).p_value
    with pytest.raises(ValueError, match="time order"):
        check.check_history(frame[::-1])


@pytest.mark.parametrize("flags", [{"done": [False, True]}, {}])
def test_widening_keeps_the_last_reward(flags):
    log = {"state": ["a", "b"], "action": ["go"] * 2, "next_state": ["b", "goal"], **flags}
    wide = check.widen({**log, "reward": [0, 10], "sky": ["sun"] * 2}, "sky")
    estimate = learning.estimate_model(learning.read_log(wide, gamma=0.9, terminal="goal"))
    assert solve(estimate.mdp).values == approx([9, 10, 0])


@pytest.mark.parametrize("flags", [{"terminated": [False] * 4}, {"truncated": [0, 0, 0, 1]}])
def test_widening_takes_no_time_limit_for_an_end(flags):
    log = {**TWO_TRIPS, "sky": ["sun"] * 4, "done": [0, 0, 0, 1], **flags}
    assert check.widen(log, "sky")["next_state"] == [("b", "sun"), ("a", "sun"), ("b", "sun")]
