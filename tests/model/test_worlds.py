import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csgraph, csr_array

from lessons_lib import MDP, ModelError, evaluate, solve, worlds

MAP = "S..G\n.#.P\n...."


@pytest.mark.parametrize(
    "text",
    [
        "\n\n    S..G\n    .#.P\n    ....\n    \n",
        "S..G\n\t\t.#.P  \n\t\t....",
        "\ufeff" + MAP.replace("\n", "\r\n"),
        MAP.replace("\n", "\r"),
        MAP.replace("\n", "\n\n"),
        MAP.lower(),
        *(
            "\n".join(gap.join(row) for row in MAP.split())
            for gap in (" ", "  ", "\t", "\xa0", ",")
        ),
        '"S";".";".";"G"\n".";"#";".";"P"\n".";".";".";"."\n;;;',
        "| S | . | . | G |\n| . | # | . | P |\n| . | . | . | . |",
        "S..G\n.#.P\n….",
        MAP.split(),
        [list(row) for row in MAP.split()],
    ],
)
def test_a_map_as_people_type_it(text):
    world, clean = worlds.grid(text), worlds.grid(MAP)
    assert world.layout.text == MAP and np.array_equal(world.P, clean.P)


def test_a_map_from_a_file(tmp_path):
    path = tmp_path / "map.txt"
    path.write_text(MAP, encoding="utf-8-sig", newline="\r\n")
    assert worlds.grid(path).layout.text == MAP
    path.write_text(MAP, encoding="utf-16")
    with pytest.raises(ModelError, match="Save it as UTF-8"):
        worlds.grid(path)


def test_exact_symbols_win_over_other_readings():
    layout = worlds.grid("gG,s]", exits={"g": 1, "G": 2, ",": 3, "s": 4, "]": 5}).layout
    assert [prize for _, prize in layout.exits.values()] == [1, 2, 3, 4, 5] and not layout.start


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("S..G\n.#.\n....", {}, "ragged at line 2, column 4"),
        ("S...G\n.#..\n....", {}, "ragged at line 1, column 5"),
        ("\n  S . G\n  . x .", {}, "'x' at line 3, column 5"),
        ("S.G\n.s.", {}, "two starts, at line 1, column 1 and at line 2, column 2"),
        ("#S #\n# G#", {}, "blank cell at line 1, column 3"),
        ("S,,G\n.,,.", {}, "blank cell at line 1, column 3"),
        ([["S", "", "G"]], {}, "blank cell at line 1"),
        (" \n", {}, "empty"),
        ("##", {}, "only walls"),
        (None, {}, "not NoneType"),
        (MAP, {"slip": 0.6}, "slip.*0.6"),
        (MAP, {"step_reward": np.nan}, "step_reward.*nan"),
        (MAP, {"exits": {"G": np.inf, "P": 0}}, "exit 'G'.*inf"),
        (MAP, {"exits": {"GO": 1}}, "one visible character"),
        (MAP, {"exits": {"#": 1}}, "more than one of floor, wall and exits"),
        (MAP, {"exits": {"S": 1}}, "cannot be an exit"),
    ],
)
def test_a_wrong_map_is_refused(text, options, message):
    with pytest.raises(ModelError, match=message):
        worlds.grid(text, **options)


@pytest.mark.parametrize("size", [5, 22])  # dense, then sparse
@pytest.mark.parametrize("slip", [0, 0.1, 0.5])
def test_a_grid_agrees_with_its_rules_cell_by_cell(size, slip):
    rows = np.random.default_rng(size).choice(list("......#GP"), (size, size + 1))
    world = worlds.grid(rows, slip=slip, step_reward=-1)
    steps = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
    cells = {cell: s for s, cell in enumerate(world.states)}
    assert isinstance(world.P, np.ndarray) == (size == 5)
    for (row, column), s in cells.items():
        for a, (dr, dc) in enumerate(steps[name] for name in world.actions):
            wanted = {}
            for p, (i, j) in ((1 - 2 * slip, (dr, dc)), (slip, (dc, dr)), (slip, (-dc, -dr))):
                to = (row + i, column + j) if (row + i, column + j) in cells else (row, column)
                outcome = cells[to], {"G": 9, "P": -9, ".": -1}[rows[to]]
                outcome = outcome if rows[row, column] == "." else (s, 0)
                if p:
                    wanted[outcome] = wanted.get(outcome, 0) + p
            after, chances, paid = world.outcomes(s, a)
            assert [(t, r) for t, r in zip(after, paid, strict=True)] == sorted(wanted)
            assert max(abs(chances - [wanted[key] for key in sorted(wanted)])) < 1e-12
            assert abs(world.rewards[s, a] - chances @ paid) < 1e-12


def test_cell_labels_behave_like_a_tuple():
    world = worlds.grid("S#\n.G")
    cells = [(0, 0), (1, 0), (1, 1)]
    assert world.states == cells and tuple(cells) == world.states and world.states != cells[:2]
    assert world.states[-1] == (1, 1) and world.states[1:] == ((1, 0), (1, 1))
    assert [world.states.index(cell) for cell in cells] == [0, 1, 2]
    assert world.state_index(np.array([1, 0])) == 1
    assert not any(name in world.states for name in [(0, 1), (-1, -1), (2, 0), "S", 0, ("a", 1)])


def test_a_large_grid_is_lean():
    tracemalloc.start()
    world = worlds.grid(["." * 300] * 299 + ["." * 299 + "G"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak / world.n_states < 320
    assert world.P.indices.dtype == world.P.indptr.dtype == np.int32


@pytest.mark.parametrize(
    "build",
    [
        lambda: worlds.grid(["." * 10**7] * 10**5),
        lambda: worlds.random_maze(10**6),
        lambda: worlds.random_mdp(10**7, 10),
    ],
)
def test_a_world_too_large_is_refused(build):
    with pytest.raises(ModelError, match="the limit here is"):
        build()


def test_the_named_worlds_have_their_known_values():
    assert solve(worlds.three_states()).values == pytest.approx([9, 10, 0], abs=1e-6)
    corner = worlds.corner_grid()
    assert evaluate(corner, corner.uniform_policy())[:4] == pytest.approx([0, -14, -20, -22])
    assert solve(worlds.wave_maze()).value((3, 0)) == pytest.approx(0.59049, abs=1e-6)
    assert solve(worlds.slippery_grid()).value((4, 0)) == pytest.approx(3.0301, abs=1e-4)
    assert solve(worlds.dash_or_detour(0.9)).q[0] == pytest.approx([2.5, 5.935], abs=1e-6)
    assert evaluate(worlds.random_walk(), [0] * 7)[:6] == pytest.approx(np.arange(6) / 6)
    assert solve(worlds.stay_or_go(1, 2, 0)).action("here") == "go"


def test_the_cliff():
    world = worlds.cliff()
    assert solve(world).value((3, 0)) == pytest.approx(-13, abs=1e-6)
    assert world.layout.hazards == {(3, column) for column in range(1, 11)}
    after, _, paid = world.outcomes(world.state_index((2, 5)), world.action_index("down"))
    assert (world.states[after[0]], paid[0]) == ((3, 0), -100)
    assert not worlds.wave_maze().layout.hazards


@pytest.mark.parametrize(("size", "walls"), [(2, 1), (9, 0.5), (40, 0.2), (40, 0.45)])
def test_every_cell_of_a_maze_reaches_the_goal(size, walls):
    maze = worlds.random_maze(size, seed=3, walls=walls)
    moves = csr_array(maze.follow(maze.uniform_policy())[0])
    (goal,) = np.flatnonzero(maze.terminal)
    assert len(csgraph.breadth_first_order(moves.T, goal)[0]) == maze.n_states
    assert maze.layout.shape == (size, size) and maze.layout.start == (0, 0)
    assert maze.layout.text == worlds.random_maze(size, seed=3, walls=walls).layout.text


@pytest.mark.parametrize(("n_states", "successors"), [(6, 6), (6, 4), (40, 10), (500, 5)])
def test_a_random_model_has_the_successors_asked_for(n_states, successors):
    mdp = worlds.random_mdp(n_states, 3, successors, seed=1)
    assert ((mdp.P > 0).sum(axis=1) == successors).all()
    assert (mdp.rewards == worlds.random_mdp(n_states, 3, successors, seed=1).rewards).all()
    assert (mdp.rewards != worlds.random_mdp(n_states, 3, successors, seed=2).rewards).all()


OPEN = ["S   ", " #  ", "   G"]
BLANKS = [
    "\n".join(OPEN),
    "\r\n".join(OPEN) + "\r\n",
    "\n" + "".join(f"        {row}\n" for row in OPEN) + "    ",
    OPEN,
    [list(row) for row in OPEN],
    "\n".join(f"|{row}|" for row in OPEN),
    "\n+---+---+\n".join(f"  | {' | '.join(row)} |" for row in OPEN),
    "\n├─┼─┤\n".join(f"│{'│'.join(row)}│" for row in OPEN),
    "\n".join("|".join(row) for row in OPEN),
    pd.DataFrame(map(list, OPEN)),
    *("\n".join(mark.join(row).replace(" ", "") for row in OPEN) for mark in ",;\t"),
]


@pytest.mark.parametrize("text", BLANKS)
def test_a_blank_cell_is_floor_if_so_named_and_otherwise_an_error(text):
    assert worlds.grid(text, floor=" ").layout.text == "S...\n.#..\n...G"
    with pytest.raises(ModelError, match="blank cell at line.*floor=' '"):
        worlds.grid(text)


@pytest.mark.parametrize(
    "text",
    [
        "S  G",
        "S. \n .G",
        "S,.,\n,.,G",
        "|S|.| |\n|.|G| |",
        "S,.\n,\n.,G",
        "###\n#S G#",
        "S. G\n.. .",
        "S..\n   \n..G",
    ],
)
def test_no_blank_cell_vanishes(text):
    with pytest.raises(ModelError, match="blank cell"):
        worlds.grid(text)


@pytest.mark.parametrize(
    ("text", "options", "meant"),
    [
        ("\n  SFFG\n  fHFF\n", {"floor": "F ", "exits": {"G": 1, "H": 0}}, "S..G\n.H.."),
        ("\n\n  %%%%%\n  %S G% \n  %%%%%\n\n", {"floor": " ", "wall": "%"}, "#####\n#S.G#\n#####"),
        ("+--+\n|SG|\n+--+", {"wall": "+-|"}, "####\n#SG#\n####"),
        (np.array([[0, 1], [0, 2]]), {"floor": "0", "wall": "1", "exits": {"2": 1}}, ".#\n.2"),
        (np.eye(2), {"floor": "0", "wall": "1"}, "#.\n.#"),
        (np.asarray(["SF", "FG"], dtype="c"), {"floor": "F"}, "S.\n.G"),
        (" |S|#\n |G|#", {"floor": " "}, ".S#\n.G#"),
        (" S\n G\n  ", {"floor": " "}, ".S\n.G\n.."),
        ("S#.G", {"floor": "#", "wall": "."}, "S.#G"),
        (",,,\n,S,.,\n,.,G,\n,,,", {}, "S.\n.G"),
    ],
)
def test_other_peoples_maps(text, options, meant):
    assert worlds.grid(text, **options).layout.text == meant


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("SFFG", {}, "'F' at line 1, column 2.*floor='.F'"),
        ("SF.G", {"floor": "F"}, r"'\.' at line 1, column 3"),
        ("S  \n G", {"floor": " "}, "ragged"),
        ("S  \n\n  G", {"floor": " "}, "ragged at line 2"),
        ("S..\n---\n..G", {}, "'-' at line 2"),
        ([["S", 10], [".", 10]], {"floor": ".0", "exits": {"1": 1}}, "cell '10' on line 1"),
        (pd.DataFrame([[".", "."]], columns=["S", "G"]), {}, "header=None"),
        ("\n S \n  G\n", {"floor": " "}, "margin"),
        ("S.G", {"floor": ".G"}, "'G' is in more than one"),
    ],
)
def test_a_map_in_other_symbols_is_not_guessed_at(text, options, message):
    with pytest.raises(ModelError, match=message):
        worlds.grid(text, **options)


def test_exits_scaled_by_the_discount_pay_as_if_a_step_later():
    text, gamma = "...G\n.#.P\nS...", 0.9
    ours = worlds.grid(text, gamma, step_reward=-0.1, exits={"G": 1, "P": -1})
    s, a, after, p, _ = ours.all_outcomes()
    rows = [(*row, -0.1) for row in zip(s, a, after, p, strict=True) if not ours.terminal[row[0]]]
    rows += [(ours.state_index(cell), 0, 11, 1, r) for cell, (_, r) in ours.layout.exits.items()]
    later = solve(MDP.from_transitions(rows, gamma, terminal=11)).values[:11]
    scaled = solve(worlds.grid(text, gamma, step_reward=-0.1, exits={"G": gamma, "P": -gamma}))
    assert scaled.values[~ours.terminal] == pytest.approx(later[~ours.terminal], abs=2e-6)


@pytest.mark.parametrize(("prize", "shown"), [(".", "•"), ("#", "♯")])
def test_the_usual_floor_or_wall_may_be_an_exit(prize, shown):
    text = f"%%%%%%\n%S  {prize}%\n%%%%%%"
    world = worlds.grid(text, slip=0, exits={prize: 10}, floor=" ", wall="%")
    assert solve(world).values == pytest.approx([8.1, 9, 10, 0])
    assert world.layout.text.splitlines()[1] == f"#S..{shown}#"


def test_spaces_between_cells_make_no_holes_in_a_wall():
    with pytest.raises(ModelError, match="spaces between its cells"):
        worlds.grid("# # # # #\n# S   G #\n# # # # #", floor=" ")


def test_a_map_may_have_no_break_spaces_or_numbers_for_symbols():
    assert worlds.grid("S\xa0.\xa0G\n. # .").layout.text == "S.G\n.#."
    world = worlds.grid(np.array([[0, 1], [0, 2]]), slip=0, exits={2: 10}, floor=0, wall=1)
    assert solve(world).values == pytest.approx([9, 10, 0])
