"""One rule for each kind of number, wherever it is asked for."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from lessons_lib import ModelError, chains, learning, planning, worlds
from lessons_lib._base import checks, ties

SWING = chains.Chain([[0, 1], [1, 0]], start=0)
COUNTERS = {
    "take": lambda n: len(planning.take(planning.value_sweeps(worlds.three_states()), n)),
    "episodes": lambda n: len(learning.sample_episodes(worlds.three_states(), episodes=n)),
    "steps": lambda n: len(chains.sample_path(SWING, n)) - 1,
    "states": lambda n: worlds.random_mdp(n, 1).n_states,
}


@pytest.mark.parametrize("count", COUNTERS.values(), ids=COUNTERS)
def test_every_count_follows_one_rule(count):
    assert [count(n) for n in (100, 1e2, np.int8(100), "100")] == [100] * 4
    for bad in (2.5, True, -1, np.nan, np.inf, None, [3], 3j):
        with pytest.raises(ModelError, match="must be a"):
            count(bad)


@pytest.mark.parametrize("quarter", [Fraction(1, 4), Decimal("0.25"), "0,25", "25 %", [[0.25]]])
def test_a_number_may_come_in_any_exact_form(quarter):
    given = np.array(quarter) if isinstance(quarter, list) else quarter
    assert checks.fraction(given, "gamma") == 0.25


def test_an_ambiguous_number_is_refused():
    with pytest.raises(ModelError, match="bonus .* '1,500' is ambiguous"):
        checks.real("1,500", "bonus")


@pytest.mark.parametrize("scale", [1e-200, 1e-9, 1, 1e12])
def test_ties_do_not_depend_on_the_unit(scale):
    scores = scale * np.array([0.1 + 0.2, 0.3, 0.3 - 1e-9, -np.inf])
    assert ties.is_best(scores).tolist() == [True, True, False, False]
