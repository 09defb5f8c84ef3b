"""Does a log of transitions show that something is missing from the state?

If the state is complete, then among the rows that share a state and an action, nothing else
known at the time helps to predict what comes next. So shuffling the suspect column within
those rows should change nothing. The check measures how well the column predicts, and counts
how often a shuffled column does as well.

A log is any table with headings that `learning.read_log` reads, such as a dict of lists or a
pandas frame. It needs a state, an action and a next state, and its rows are in time order.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from lessons_lib._base import checks
from lessons_lib._base.memory import require_memory
from lessons_lib.language import Term
from lessons_lib.model.readers.sequences import final_rows, read_records, with_sequels

__all__ = [
    "Group",
    "MarkovCheck",
    "check_column",
    "check_history",
    "evidence",
    "rush_hour_log",
    "shuffle_test",
    "widen",
]

MAX_VALUES = 100  # different values of the suspect, or outcomes, after one state and action


class Group(NamedTuple):
    """The rows of a log that share a state, an action and a `value` of the suspect variable.

    There are `rows` of them, and ``shares[outcome]`` is the share that had that outcome.
    """

    state: Hashable
    action: Hashable
    value: Hashable
    rows: int
    shares: dict[Hashable, float]


@dataclass(frozen=True)
class MarkovCheck:
    """The result of a check.

    `statistic` is the log's `evidence`, `shuffled` the same for each shuffled copy, and `p_value`
    the share of all of these that reach it. `groups` holds the frequencies that were compared.
    """

    p_value: float
    statistic: float
    false_alarm_rate: float
    shuffled: np.ndarray = field(repr=False)
    groups: list[Group] = field(repr=False)

    @property
    def alarm(self) -> bool:
        """Whether the state was found wanting. No alarm is no proof that it is complete."""
        return self.p_value <= self.false_alarm_rate


def check_column(
    log: Any,
    column: str,
    *,
    outcome: str = "next_state",
    false_alarm_rate: float = 0.05,
    shuffles: int = 999,
    seed: int = 0,
) -> MarkovCheck:
    """Check whether `column` predicts the next state beyond what the state and action do.

    The column must hold a few repeated values, each known before its step was taken. With
    ``outcome="reward"`` the check is made on that column in place of the next state.

    >>> log = rush_hour_log()
    >>> check_column(log, "time").alarm, check_column(widen(log, "time"), "time").alarm
    (True, False)
    """
    names = "state", "action", str(column), outcome
    rows = [[row[name] for name in names] for row in read_records(log, *names)]
    if column == outcome:
        raise ValueError(f"{column!r} is the outcome itself. Name a column known before the step.")
    return _check(rows, f"column {column!r}", false_alarm_rate, shuffles, seed)


def check_history(
    log: Any,
    *,
    outcome: str = "next_state",
    false_alarm_rate: float = 0.05,
    shuffles: int = 999,
    seed: int = 0,
) -> MarkovCheck:
    """Check whether the previous state predicts the next one, which needs no extra column.

    A row follows the one above if it starts where that one ended, and in the same
    episode, which a ``"done"`` column may end. Other rows have no history and are left out.
    Shuffling treats the rows as unrelated, so the false-alarm rate is approximate: it is met in
    long logs, and short ones tend to give fewer alarms.
    """
    steps = with_sequels(read_records(log, "state", "action", "next_state", outcome))
    rows = [(now["state"], now["action"], was["state"], now[outcome]) for was, now in steps if now]
    return _check(rows, "the previous state", false_alarm_rate, shuffles, seed)


def widen(log: Any, column: str) -> dict[str, list[Any]]:
    """A copy of the log whose states are pairs (state, value of `column`).

    The next state takes its value from the next row, so an episode that was cut short loses its
    last row. A state in which one ends keeps its name.
    """
    name, wide = str(column), []
    rows = read_records(log, "state", "next_state", name)
    for (now, then), is_final in zip(with_sequels(rows, name), final_rows(rows), strict=True):
        if then or is_final:
            after = (now["next_state"], then[name]) if then else now["next_state"]
            wide.append(now | {"state": (now["state"], now[name]), "next_state": after})
    return {heading: [row.get(heading) for row in wide] for heading in wide[0]}


def evidence(counts: np.ndarray) -> np.ndarray:
    """The G statistic of a table of counts, or of each in a stack: 0 if all rows agree."""
    rows, columns = counts.sum(axis=-1, keepdims=True), counts.sum(axis=-2, keepdims=True)
    expected = rows * (columns / rows.sum(axis=-2, keepdims=True))
    return 2 * (counts * np.log(np.where(counts > 0, counts / expected, 1))).sum(axis=(-2, -1))


def shuffle_test(
    tables: Sequence[np.ndarray], shuffles: int, rng: np.random.Generator
) -> tuple[float, float, np.ndarray]:
    """The p-value, evidence and shuffled evidence, from one table per state and action."""
    from scipy.stats import random_table

    observed, shuffled = 0.0, np.zeros(shuffles)
    for counts in tables:
        observed += float(evidence(counts))
        # Shuffling a column gives a random table with the same row and column totals.
        totals = counts.sum(axis=1), counts.sum(axis=0)
        shuffled += evidence(random_table.rvs(*totals, size=shuffles, random_state=rng))
    as_strong = int(np.sum(shuffled >= observed - 1e-7))
    return (1 + as_strong) / (1 + shuffles), observed, shuffled


def rush_hour_log(steps: int = 5000, effect: float = 0.4, seed: int = 0) -> dict[str, list[Any]]:
    """A simulated log of a driver whose state says only whether the road is clear or jammed.

    The driver tosses a coin between the main road and a side street. Off-peak, the chance of a
    jam at the next step is 0.1 (main road) or 0.2 (side street) from a clear road, and 0.5 or
    0.3 from a jam. Rush hour adds `effect` to each. It begins with chance 0.025 a step and
    ends with chance 0.05, and is logged as ``"time"``. The column ``"radio"`` affects nothing.
    """
    steps, effect = checks.whole(steps, "steps"), checks.real(effect, "effect", 0, 0.5)
    require_memory(400 * steps, f"A log of {steps:,} steps")
    roads, routes = (Term("clear"), Term("jammed")), (Term("main road"), Term("side street"))
    times, radio = (Term("off-peak"), Term("rush hour")), (Term("music"), Term("news"))
    jam_chance, time_changes = ((0.1, 0.2), (0.5, 0.3)), (0.025, 0.05)
    rows, jammed, rush = [], False, False
    for coin, dial, traffic, clock in np.random.default_rng(seed).random((steps, 4)).tolist():
        side = coin < 0.5
        jam_next = traffic < jam_chance[jammed][side] + effect * rush
        rows.append((roads[jammed], routes[side], roads[jam_next], times[rush], radio[dial < 0.5]))
        jammed, rush = jam_next, rush != (clock < time_changes[rush])
    names = "state", "action", "next_state", "time", "radio"
    return {name: [row[i] for row in rows] for i, name in enumerate(names)}


def _check(rows: list[Any], suspect: str, rate: float, shuffles: int, seed: int) -> MarkovCheck:
    """Count rows of (state, action, value, outcome) into tables, and test those."""
    rate = checks.fraction(rate, "false_alarm_rate")
    shuffles = checks.whole(shuffles, "shuffles")
    if 1 / (1 + shuffles) > rate:
        raise ValueError(f"{shuffles} shuffles can never raise an alarm at a rate of {rate}.")
    seen: dict[Any, dict[Any, Counter]] = defaultdict(lambda: defaultdict(Counter))
    for state, action, value, outcome in rows:
        seen[state, action][value][outcome] += 1
    tables, groups = [], []
    for (state, action), by_value in seen.items():
        outcomes = list(dict.fromkeys(o for counter in by_value.values() for o in counter))
        if max(len(by_value), len(outcomes)) > MAX_VALUES:
            raise ValueError(
                f"In state {state!r} under action {action!r}, {suspect} takes {len(by_value)} "
                f"values and the outcome {len(outcomes)}. Group them into at most {MAX_VALUES}."
            )
        counts = np.array([[counter[o] for o in outcomes] for counter in by_value.values()])
        if min(counts.shape) > 1:  # otherwise every shuffle gives the same table
            tables.append(counts)
        for value, row in zip(by_value, counts.tolist(), strict=True):
            shares = {o: n / sum(row) for o, n in zip(outcomes, row, strict=True)}
            groups.append(Group(state, action, value, sum(row), shares))
    if len(groups) == len(rows):
        raise ValueError(
            f"No two rows share a state, an action and a value of {suspect}, so there is "
            "nothing to compare. Log more steps, or group the values into bands."
        )
    largest = max((counts.size for counts in tables), default=1)
    require_memory(40 * shuffles * largest, f"A test with {shuffles:,} shuffles")
    p_value, statistic, shuffled = shuffle_test(tables, shuffles, np.random.default_rng(seed))
    return MarkovCheck(p_value, statistic, rate, shuffled, groups)
