"""Tables and plots of a reader's own data: long names, labelled numbers, money of any size."""

import warnings
from fractions import Fraction
from itertools import combinations

import gymnasium
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.text import Text

from lessons_lib import MDP, learning, plots, solve, tables, worlds
from lessons_lib.language import number

LONG = "The warehouse is nearly empty and the supplier is late again today!"
AXES = {"xlabel": "x", "ylabel": "y"}
THREE, MAZE, ICE = worlds.three_states(), worlds.wave_maze(), worlds.slippery_grid()


@pytest.fixture
def drawn(monkeypatch):
    """The figures that are turned into pictures, laid out."""
    figures, render = [], plots.Picture.of

    def keep(figure, *words):
        picture = render(figure, *words)
        FigureCanvasAgg(figure).draw()
        figures.append(figure)
        return picture

    monkeypatch.setattr(plots.Picture, "of", keep)
    return figures


def texts(figure):
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]


def place_of(figure, words):
    return next(text.get_position() for text in texts(figure) if text.get_text() == words)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "draw",
    [
        lambda: plots.bars({LONG: 1, "b": 2}, xlabel=LONG),
        lambda: plots.curves({LONG: [1, 2], "b": [2, 1]}, xlabel=LONG, ylabel=LONG),
        lambda: plots.curves({"a": [1, 2]}, [LONG, "b"], **AXES),
        lambda: plots.heatmap([[1, 2]], rows=[LONG], columns=[LONG, "b"], ylabel=LONG, key=LONG),
        lambda: plots.diagram(MDP.from_transitions([(LONG, LONG, "b", 1, 1)], terminal="b")),
        lambda: plots.grid(MAZE, title=LONG),
        lambda: plots.network([2, 3], [LONG, "b"]),
    ],
)
def test_a_long_label_is_shown_whole_inside_the_picture(drawn, draw):
    draw()
    shown = [text for text in texts(drawn[0]) if LONG in " ".join(text.get_text().split())]
    assert shown
    for text in shown:
        assert text.get_size() >= 10
        assert all(drawn[0].bbox.padded(2).contains(*c) for c in text.get_window_extent().corners())


def test_curves_can_run_along_names(drawn):
    plots.curves({"a": [1, 2], "b": pd.Series({"Feb": 5, "Jan": 3})}, ["Jan", "Feb"], **AXES)
    (axes,) = drawn[0].axes
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["Jan", "Feb"]
    assert [line.get_ydata().tolist() for line in axes.lines] == [[1, 2], [3, 5]]
    plots.curves({"a": pd.Series({2030: 5, 2040: 3})}, **AXES)
    assert drawn[1].axes[0].lines[0].get_xdata().tolist() == [2030, 2040]


def test_names_keep_their_order_and_dates_their_distances(drawn):
    plots.curves({"a": {"Feb": 2, "Mar": 3}, "b": {"Jan": 1, "Feb": 5, "Mar": 0}}, **AXES)
    assert [tick.get_text() for tick in drawn[0].axes[0].get_xticklabels()] == ["Jan", "Feb", "Mar"]
    days = pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-31"])
    plots.curves({"a": pd.Series([1, 2, 3], days)}, **AXES)
    assert np.diff(drawn[1].axes[0].lines[0].get_xdata()).tolist() == [1, 29]
    assert drawn[1].axes[0].get_xticklabels()[-1].get_text() == "2020-01-31"


def test_a_small_bar_beside_a_huge_one_keeps_its_number():
    assert plots.bars({"a": 1.2e7, "b": -3}, xlabel="x").data == "a: 1.20 × 10⁷\nb: −3.00"


def test_an_unavailable_action_is_not_drawn_as_a_value(drawn):
    assert "Not available: 4" in plots.heatmap(solve(THREE).q).data
    colours = drawn[0].axes[0].images[0].get_array()
    assert colours[0, 2].tolist() != colours[2, 0].tolist()  # -inf, and a value of 0


def test_labelled_numbers_are_read_by_their_labels():
    values = pd.Series({"s2": 0.0, "s0": 9.0, "s1": 10.0})
    for show in (
        lambda v: tables.values(THREE, {"V": v}),
        lambda v: tables.sweeps(THREE, [v]),
        lambda v: tables.backup(THREE, v, "s0"),
    ):
        assert repr(show(values)) == repr(show(dict(values))) == repr(show([9.0, 10.0, 0.0]))
    q = pd.DataFrame(solve(THREE).q, list(THREE.states), list(THREE.actions))
    assert tables.action_values(THREE, q.iloc[::-1, ::-1]) == tables.action_values(THREE, q.values)
    assert plots.bars(values, xlabel="V", digits=0).data == "s2: 0\ns0: 9\ns1: 10"
    assert tables.table([{"b": 2, "a": 1}], ["a", "b"]).rows == [["1", "2"]]
    sheet = pd.Series(solve(MAZE).values, list(MAZE.states))
    assert plots.grid(MAZE, sheet[::-1]).data == plots.grid(MAZE, sheet.to_numpy()).data


def test_names_select_or_rename_labelled_data_but_never_swap_it(drawn):
    sales = pd.Series({"Feb": 5, "Jan": 3, "Mar": 9})
    assert "first 3, last 5" in plots.curves({"a": sales}, ["Jan", "Feb"], **AXES).data
    assert "first 3, last 5" in plots.heatmap(sales, columns=["Jan", "Feb"]).data
    assert "first 5, last 3" in plots.curves({"a": pd.Series([5, 3])}, [1, 0], **AXES).data
    plots.curves({"a": pd.Series([5, 3])[::-1]}, pd.Series([10, 20]), **AXES)
    assert drawn[-1].axes[0].lines[0].get_xydata().tolist() == [[10, 5], [20, 3]]
    assert tables.table(sales.to_frame(), ["Month", "Sold"]).rows[0] == ["Feb", "5"]
    for show in (
        lambda names: plots.curves({"a": sales}, names, **AXES),
        lambda names: plots.heatmap(sales.to_frame(), rows=names),
        lambda names: tables.table([sales], names),
    ):
        with pytest.raises(ValueError, match="only partly match"):
            show(["Jan", "Feb", "March"])


@pytest.mark.parametrize(
    ("show", "message"),
    [
        (lambda: tables.values(THREE, {"V": [1, 2]}), "each of the 3 states"),
        (lambda: tables.table({"ab": [1], "cd": [2]}, ["ab", "cd"]), "not a dict"),
        (lambda: plots.curves({"a": np.ones((3, 2))}, **AXES), "one list of numbers"),
        (lambda: plots.heatmap(np.ones((2, 2, 2))), "rows and columns"),
        (lambda: plots.curves([1, 2], **AXES), "not a bare list"),
        (lambda: plots.convergence(np.ones(2)), "not a bare ndarray"),
        (lambda: plots.bars([1, 2], xlabel="x"), "not a bare list"),
        (lambda: plots.grid(solve(worlds.wave_maze())), "an MDP, not Solution"),
        (lambda: plots.diagram(solve(THREE)), "an MDP, not Solution"),
    ],
)
def test_data_of_the_wrong_shape_is_named(show, message):
    with pytest.raises((ValueError, TypeError), match=message):
        show()


@pytest.mark.parametrize(("scale", "power"), [(1e-9, "10⁻⁹"), (1e20, "10²⁰")])
def test_money_of_any_size_keeps_its_digits(scale, power):
    world = ICE.with_rewards(lambda s, a, s_next, r: scale * r)
    best = solve(world)
    assert tables.solution(best).rows[3][1].startswith("7.91") and power in repr(best)
    for picture in (plots.grid(world, best.values), plots.bars({"a": 7.91 * scale}, xlabel="x")):
        assert "7.91" in picture.data and power in picture.data
    assert number(1e12 + 0.1) == "1\u202f000\u202f000\u202f000\u202f000.1"


def test_a_lake_is_drawn_with_its_own_directions_and_its_holes_as_pits(drawn):
    lake = MDP.from_gymnasium(gymnasium.make("FrozenLake-v1", is_slippery=False), 0.9)
    rows = plots.grid(lake, arrows=solve(lake).policy).data.splitlines()
    assert rows[3] == "H → → G" and rows[1] == "↓ H ↓ H"
    assert np.allclose(drawn[0].axes[0].images[0].get_array()[1, 1], to_rgba(plots.style.PIT))


def test_up_goes_up_and_down_goes_down(drawn):
    plots.diagram(THREE)
    low, high, end = (place_of(drawn[0], state)[1] for state in THREE.states)
    assert high > low + 1 and high > end + 1


@pytest.mark.parametrize("world", [worlds.random_walk(), learning.baird_mdp()], ids=repr)
def test_no_label_of_a_busy_diagram_covers_another(drawn, world):
    plots.diagram(world)
    boxes = [text.get_window_extent() for text in drawn[0].axes[0].texts]
    assert len(boxes) >= 7 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_paired_grids_are_legible_on_a_phone(drawn):
    best = solve(ICE)
    plots.grids(ICE, dict.fromkeys("ab", best.values), dict.fromkeys("ab", best.policy))
    size = min(text.get_size() for text in texts(drawn[0]) if "." in text.get_text())
    assert size / 72 * 340 / drawn[0].get_figwidth() >= 14  # pixels


def test_a_grid_shows_a_robot_and_a_route(drawn):
    picture = plots.grid(MAZE, robot=(3, 0), route=[(3, 0), (2, 0), (2, 1)], coordinates=True)
    assert picture.data.endswith("(3, 0) → (2, 0) → (2, 1)\n● (3, 0)")
    assert place_of(drawn[0], "••") == (0, 3) and drawn[0].axes[0].get_ylabel() == "row"
    with pytest.raises(ValueError, match=r"\(4, 0\) is not"):
        plots.grid(MAZE, robot=(4, 0))


def test_every_table_takes_a_caption():
    best, words = solve(THREE), {"caption": "<b>Mine"}
    for shown in (
        tables.action_values(THREE, best.q, **words),
        tables.backup(THREE, best.values, "s0", **words),
        tables.facts({"a": 1}, **words),
        tables.solution(best, **words),
        tables.source(solve, **words),
        tables.sweeps(THREE, [best.values], **words),
        tables.transitions(ICE, **words),
        tables.values(THREE, {"V": best.values}, **words),
    ):
        assert repr(shown).startswith("<b>Mine")
    assert "first 30 rows" in tables.transitions(ICE, **words).caption


@pytest.mark.parametrize("option", [{"dashed": ["B"]}, {"dots": "B"}, {"bands": {"B": ([0], [2])}}])
def test_an_option_for_a_curve_that_is_not_there_is_refused(option):
    with pytest.raises(ValueError, match=r"no curve 'B'.*\['b'\]"):
        plots.curves({"b": [1]}, **option, **AXES)


def test_one_name_dashes_only_its_own_curve(drawn):
    plots.curves({"bound": [1, 2], "b": [2, 1]}, dashed="bound", **AXES)
    assert [line.get_linestyle() for line in drawn[0].axes[0].get_lines()] == ["--", "-"]


@pytest.mark.parametrize(("log", "hidden"), [("", 0), ("x", 1), ("y", 2), ("xy", 3)])
def test_points_that_a_logarithmic_axis_cannot_hold_are_counted(drawn, log, hidden):
    plots.curves({"a": [5, -1, 0, 3, np.nan]}, log=log, **AXES)
    notes = [text.get_text() for text in texts(drawn[0]) if "not drawn" in text.get_text()]
    assert notes == [f"Points at or below 0, not drawn: {hidden}"] * bool(hidden)


def test_a_letter_that_the_books_font_lacks_comes_from_a_spare_one(monkeypatch):
    with pytest.warns(UserWarning, match="missing from font"):
        monkeypatch.setattr(plots.style, "SPARE_FONTS", ())
        plots.bars({"\N{MATHEMATICAL SCRIPT CAPITAL A}": 1}, xlabel="x")
    monkeypatch.setattr(plots.style, "SPARE_FONTS", ("No Such Font", "STIXGeneral"))  # Matplotlib's
    with warnings.catch_warnings(action="error"):
        plots.bars({"\N{MATHEMATICAL SCRIPT CAPITAL A}": 1}, xlabel="x")


def test_headings_find_their_columns_whatever_their_case_or_order(drawn):
    frame = pd.DataFrame({"value": [1.5], "next_state": [7]}, pd.Index(["low"], name="state"))
    assert tables.table(frame, ["State", "Next state", "Value"]).rows == [["low", "7", "1.5"]]
    assert tables.table(frame, frame.columns, [2, 0]).rows == [["low", "1.50", "7"]]
    assert tables.table(frame.value, ["State", "Value"]).rows == [["low", "1.5"]]
    rows = [{"a": 1, "b": 2}, {"b": 4, "a": 3}]
    assert tables.table(rows, ["First", "Second"]).rows == [["1", "2"], ["3", "4"]]
    assert plots.heatmap([*map(pd.Series, rows)]).data == plots.heatmap([[1, 2], [3, 4]]).data


def test_any_kind_of_number_can_be_shown():
    assert tables.facts({"v": Fraction(1, 3)}, digits=3.0).rows == [["v", "0.333"]]
    assert plots.bars({"v": 2e9}, xlabel="x", digits=1.0).data == "v: 2.0 × 10⁹"


def test_a_huge_penalty_does_not_make_other_numbers_read_zero(drawn):
    plots.heatmap([[3, 5], [-1e9, 2]], digits=1)
    assert {"3.0", "5.0", "2.0", "−1.00 × 10⁹"} <= {text.get_text() for text in texts(drawn[0])}
    picture = plots.grid(worlds.grid("S..G"), [6.31, -2.5e8, 0, 0])
    assert picture.data == "6.31 −2.50 × 10⁸ 0.00 G"


@pytest.mark.parametrize("kind", [dict, lambda x: pd.Series(x).rename_axis("sweep")])
def test_errors_are_drawn_at_their_own_sweeps(drawn, kind):
    plots.convergence({"a": kind({10: 1, 20: 0.1})})
    assert drawn[0].axes[0].get_lines()[0].get_xdata().tolist() == [10, 20]


def test_the_row_numbers_of_a_frame_are_no_sweeps(drawn):
    plots.convergence({"a": pd.Series([1, 0.1], index=[5, 6])}, start=1)
    assert drawn[0].axes[0].get_lines()[0].get_xdata().tolist() == [1, 2]


def test_a_mark_finds_its_number_among_numerals(drawn):
    plots.curves({"a": [1, 2, 3]}, ["1", "10", "100"], marks={"m": 10}, **AXES)
    assert drawn[0].axes[0].get_lines()[1].get_xdata()[0] == 1


def test_many_curves_can_be_told_apart(drawn):
    plots.curves({str(k): [k, k] for k in range(20)}, **AXES)
    assert len({(x.get_color(), x.get_marker()) for x in drawn[0].axes[0].get_lines()}) == 20


def test_a_rare_move_has_a_fainter_arrow(drawn):
    plots.grid(worlds.grid("SG"), None, [[0.1, 0.9, 0, 0]] * 2)
    strengths = [patch.get_facecolor()[3] for patch in drawn[0].axes[0].patches]
    assert strengths == pytest.approx([1 / 3, 1])


def test_too_many_bars_are_refused():
    with pytest.raises(ValueError, match="number of bars.*500"):
        plots.bars(dict.fromkeys(range(2000), 1), xlabel="x")
