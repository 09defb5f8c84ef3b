"""The checks in assignments: self-checks that a student runs, and the teacher's hidden tests.

A check that fails raises `NotYet` with a sentence for the student. In a hidden test that
sentence never contains the right answer.

>>> with self_check():
...     close(0.5 * 8, 5, "worth", mistakes={"Add the reward.": 4})
✗ worth is 4, but should be 5. Add the reward.
"""

import builtins
import inspect
import os
import sys
import traceback
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from contextvars import ContextVar
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lessons_lib import MDP, evaluate, language, planning, solve
from lessons_lib._base import cell_watch, numerals, ties
from lessons_lib._call_watch import algorithms_called
from lessons_lib.language import _, label
from lessons_lib.model.values import state_values

__all__ = [
    "NotYet",
    "best_action",
    "choice",
    "close",
    "hidden_test",
    "number",
    "numbers",
    "optimal_policy",
    "own_work",
    "same_model",
    "self_check",
    "that",
]

_hidden = ContextVar("hidden", default=False)
_advising = ContextVar("advising", default=False)
cell_watch.start()


class NotYet(AssertionError):
    """An answer is missing or wrong. The message is written for the student."""


def that(condition: object, message: str) -> None:
    """Fail with `message` unless `condition` holds."""
    if not condition:
        raise NotYet(message)


def numbers(answer: Any, name: str, shape: tuple[int, ...] | None = None) -> NDArray[np.float64]:
    """Check that `answer` holds numbers, in the given `shape` if any, and return them."""
    _filled(answer, name)
    for axis, labels in enumerate(answer.axes if hasattr(answer, "iloc") else []):
        answer = answer.sort_index(axis=axis) if labels.dtype.kind in "iuf" else answer
    try:
        array = np.array(_read(answer, name), dtype=float)
    except (TypeError, ValueError):
        raise NotYet(_("{name} should contain only numbers.").format(name=name)) from None
    if shape == () and array.shape != ():  # Python reads 2,5 as a pair
        message = _("{name} should be one number. Write decimals with a point (2.5), not a comma.")
        raise NotYet(message.format(name=name))
    if shape is not None and array.shape != shape:
        message = _("{name} should have shape {wanted}, not {shape}.")
        raise NotYet(message.format(name=name, wanted=shape, shape=array.shape))
    that(not np.isnan(array).any(), _("{name} should contain only numbers.").format(name=name))
    return array


def number(answer: Any, name: str, low: float = -np.inf, high: float = np.inf) -> float:
    """Check that `answer` is one number from `low` to `high`, and return it."""
    if plausible := [x for x in _readings(answer) if low <= x <= high]:
        answer = plausible[0] if len(plausible) == 1 else answer
    value = float(numbers(answer, name, ()))
    that(value >= low, _("{name} is too small to be right.").format(name=name))
    that(value <= high, _("{name} is too large to be right.").format(name=name))
    return value


def close(
    answer: Any,
    right: Any,
    name: str,
    tol: float = 1e-6,
    mistakes: Mapping[str, Any] | None = None,
    labels: Iterable[Hashable] = (),
) -> None:
    """Check a number, an array or a dictionary of them against `right`, to within `tol`.

    `mistakes` maps a hint to the result of the mistake it is for. A Series or a frame is
    compared by its labels. For a `right` that has none, `labels` names its rows.
    """
    labels = list(labels)
    if hasattr(answer, "iloc") and set(labels) == set(answer.index):
        answer = answer.loc[labels].to_numpy()
    elif labels and isinstance(answer, Mapping) and not hasattr(right, "keys"):
        answer = [answer[key] for key in labels] if set(labels) == set(answer) else answer
    wrong = _difference(answer, right, name, tol)
    if wrong:
        known = (mistakes or {}).items()
        hints = [hint for hint, result in known if not _difference(answer, result, name, tol)]
        raise NotYet(" ".join([wrong, *hints[:1]]))


def choice(answer: Any, options: Iterable[Any], name: str) -> Any:
    """Check that `answer` is one of `options`, whatever its case or language, and return that."""
    _filled(answer, name)
    options = list(options)
    if isinstance(answer, str):  # of two options that look alike, the one that was typed
        options.sort(key=lambda option: answer not in (option, label(option)))
    # Translators: spellings that count as one in an answer. List none that makes another word.
    for alike in ("", _("a=à=á e=è=é i=ì=í=ï o=ò=ó u=ù=ú")):
        for option in options:
            if _plain(answer, alike) in (_plain(option, alike), _plain(label(option), alike)):
                return option
    if isinstance(answer, str):  # a number or a cell in quotes, such as "0,9" or "(3, 5)"
        typed = numerals.read_number(text) if numerals.is_number(text := answer.strip()) else None
        parts = [part.strip() for part in answer.strip("()[] ").split(",")]
        for option in options:
            is_cell = isinstance(option, tuple) and parts == list(map(str, option))
            if is_cell or (type(option) in (int, float) and option == typed):
                return option
    that(not _hidden.get(), _("{name} is not right.").format(name=name))
    listed = ", ".join(repr(label(each) if isinstance(each, str) else each) for each in options)
    raise NotYet(_("{name} should be one of {options}.").format(name=name, options=listed))


def best_action(answer: Any, mdp: MDP, state: Hashable, name: str, values: Any = None) -> None:
    """Check that an action is a best one in `state`: optimal, or greedy for `values` if given."""
    action = mdp.action_index(choice(answer, mdp.actions, name))
    best = _best(mdp, values)[mdp.state_index(state), action]
    that(best, _("{name} is not one of the best actions.").format(name=name))


def optimal_policy(answer: Any, mdp: MDP, name: str, values: Any = None) -> None:
    """Check that a policy takes only best actions: optimal, or greedy for `values` if given."""
    _filled(answer, name)
    try:
        taken = mdp.policy_table(answer) > 0
    except (TypeError, ValueError, KeyError) as error:
        message = _("{name} is not a policy for this world: {reason}")
        raise NotYet(message.format(name=name, reason=error)) from None
    poor = (taken & ~_best(mdp, values))[~mdp.terminal]
    that(not poor.any(), _("{name} takes an action that is not a best one.").format(name=name))
    if mdp.gamma == 1 and values is None:  # a free loop ties with the way out, yet earns nothing
        best = solve(mdp)
        slack = 2 * best.error_bound + _slack(best.values, 1e-6)
        earns = np.allclose(evaluate(mdp, answer), best.values, atol=slack)
        that(earns, _("{name} can circle for ever.").format(name=name))


def same_model(answer: Any, right: MDP, name: str) -> None:
    """Check that an MDP has the rules of `right`, in any order of states and actions."""
    _filled(answer, name)
    that(isinstance(answer, MDP), _("{name} should be an MDP.").format(name=name))
    mine, theirs = _rules(answer), _rules(right)
    message = _("{name} does not have the states and actions described.")
    same = set(answer.states) == set(right.states) and mine.keys() == theirs.keys()
    that(same, message.format(name=name))
    close(answer.gamma, right.gamma, f"{name}.gamma")
    slack = _slack(right.rewards[right.available], 1e-6)
    for (state, action), (reward, moves) in theirs.items():
        my_reward, my_moves = mine[state, action]
        where = {"state": label(state), "action": label(action)}
        errors = [abs(my_moves.get(t, 0) - moves.get(t, 0)) for t in {*moves, *my_moves}]
        message = _("In {state}, the probabilities of {action} are not right.")
        that(max(errors) <= 1e-6, message.format(**where))
        message = _("In {state}, the rewards of {action} are not right.")
        that(abs(my_reward - reward) <= ties.margin(abs(reward), slack), message.format(**where))


@contextmanager
def own_work(allow: Iterable[str] = (), forbid: Iterable[str] = ()) -> Iterator[None]:
    """Fail if the code run in this block calls one of the library's algorithms.

    Models and worlds may be used. `allow` and `forbid` name further functions, methods or
    classes, such as ``allow=["evaluate"]`` or ``forbid=["lookahead"]``.
    """
    with algorithms_called(set(allow), set(forbid)) as used:
        yield
    if used:
        message = _("Your code calls the library's {function}. The task is to write it yourself.")
        raise NotYet(message.format(function=used[0]))


@contextmanager
def self_check() -> Iterator[None]:
    """Run some checks and print how they went, without stopping the notebook.

    If an answer's cell failed when it was last run, Python still holds the answer before.
    The verdict is then the advice on that slip, whatever the checks make of the old answer.
    """
    if slip := cell_watch.slip_behind(sys._getframe(2).f_code):
        with suppress(Exception):
            yield
        print("✗", slip, _("Put that right, run its cell, and check again."))
        return
    token = _advising.set(True)
    try:
        yield
    except NotYet as problem:
        print("✗", problem)
    except NotImplementedError:
        print("✗", _("Replace the line raise NotImplementedError with your code."))
    except NameError as error:
        if any(not f.name.startswith("<") for f in traceback.extract_tb(error.__traceback__)[1:]):
            raise  # from inside a student's function, where the traceback is the best help
        advice = _(
            "{name} is not defined. Run the cells above, and put right any error they show. "
            'Write words in quotes ("up"), decimals with a point (2.5) and powers with ** (2**3).'
        )
        print("✗", advice.format(name=error.name))
    else:
        print("✓", _("The self-check passes. The marks come from further tests."))
    finally:
        _advising.reset(token)


def hidden_test(test: Any) -> None:
    """Run a test at once, silently, on the notebook's answers that its parameters name.

    The test sees nothing else of the notebook, so a student's own ``max`` cannot upset it.
    """
    answers = {name: test.__globals__.get(name, ...) for name in inspect.signature(test).parameters}
    apart = FunctionType(test.__code__, {"__builtins__": builtins, "__name__": "__main__"})
    token = _hidden.set(True)
    try:
        for name, answer in answers.items():
            that(answer is not ..., _("{name} has no answer yet.").format(name=name))
        with open(os.devnull, "w", encoding="utf-8") as nowhere:  # noqa: SIM117
            with redirect_stdout(nowhere), redirect_stderr(nowhere):
                apart(**answers)
    except NotImplementedError:
        raise NotYet(_("The function has not been written yet.")) from None
    finally:
        _hidden.reset(token)


def _filled(answer: Any, name: str) -> None:
    parts = answer if isinstance(answer, list | tuple) else [answer]
    that(all(part is not ... for part in parts), _("{name} has no answer yet.").format(name=name))
    that(answer is not None, _("{name} is None. Is a return missing?").format(name=name))


def _read(answer: Any, name: str) -> Any:
    """An answer with each number that was typed as text, such as "−2,5" or "1/4", read."""
    if isinstance(answer, list | tuple):
        return [_read(part, name) for part in answer]
    if not isinstance(answer, str):
        return answer
    text = answer.strip()
    if readings := _readings(text):
        message = _("In {name}, the comma of {text} is ambiguous. Write it like 1500 or 1.5.")
        that(_hidden.get() or _advising.get(), message.format(name=name, text=text))
        print(message.format(name=name, text=text))  # as advice only, since `close` accepts it
        return readings[0]
    return numerals.read_number(text)


def _readings(answer: Any) -> list[float]:
    """The two numbers that text such as "1,500" may mean, the decimal first. Otherwise none."""
    if not isinstance(answer, str) or numerals.is_number(answer.strip()):
        return []
    texts = [answer.strip().replace(",", mark) for mark in (".", "")]
    return list(map(numerals.read_number, texts)) if all(map(numerals.is_number, texts)) else []


def _as_meant(answer: Any, wanted: Any) -> Any:
    """Read "18,516" as the nearer to `wanted`: nobody means the one a thousand times off."""
    if np.ndim(wanted) == 0:
        return min(_readings(answer), key=lambda x: abs(x - wanted), default=answer)
    if isinstance(answer, list | tuple) and len(answer) == len(wanted):
        return list(map(_as_meant, answer, wanted))
    return answer


def _as_dict(table: Any) -> Any:
    """A pandas Series as a dictionary, and a frame as a dictionary of its rows."""
    return table.T.to_dict() if hasattr(table, "iloc") else table


def _plain(answer: Any, alike: str) -> Any:
    """An answer without the differences that don't count: case, spaces, the spellings `alike`."""
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    if isinstance(answer, list | tuple):
        return tuple(_plain(part, alike) for part in answer)
    if isinstance(answer, str):
        answer = unicodedata.normalize("NFC", " ".join(answer.casefold().replace("’", "'").split()))
        for usual, *others in (group.split("=") for group in alike.split()):
            for other in others:
                answer = answer.replace(other, usual)
    return answer


def _difference(answer: Any, right: Any, name: str, tol: float) -> str:
    """A sentence on the first difference from `right`, or "" if there is none."""
    if hasattr(answer, "keys") and hasattr(right, "keys"):
        answer, right = _as_dict(answer), _as_dict(right)
    if isinstance(right, Mapping):
        _filled(answer, name)
        for key, value in right.items():
            message = _("{name} should be a dictionary with an entry for {key}.")
            present = isinstance(answer, Mapping) and key in answer
            that(present, message.format(name=name, key=repr(key)))
            if wrong := _difference(answer[key], value, f"{name}[{key!r}]", tol):
                return wrong
        return ""
    wanted = np.asarray(right, dtype=float)
    found = numbers(_as_meant(answer, wanted), name, wanted.shape)
    places = np.argwhere(~np.isclose(found, wanted, rtol=1e-12, atol=tol))
    if len(places) == 0:
        return ""
    if hasattr(answer, "iloc") and answer.index.dtype.kind not in "iuf":
        message = _("{name} is not right in the order of its rows. Its labels are not read here.")
        return message.format(name=name)
    if _hidden.get():
        return _("{name} is not right.").format(name=name)
    place = tuple(places[0].tolist())
    return _("{name} is {found}, but should be {wanted}.").format(
        name=f"{name}{list(place) or ''}",
        found=language.number(found[place]),
        wanted=language.number(wanted[place]),
    )


def _slack(amounts: Any, usual: float) -> float:
    """The `usual` tolerance, or less where all the `amounts` are small."""
    return usual * min(1.0, np.abs(amounts).max())


def _best(mdp: MDP, values: Any) -> NDArray[np.bool_]:
    if values is None:
        best = solve(mdp)
        return planning.best_actions(mdp, best.values, 2 * best.error_bound)
    values = state_values(mdp, values)
    return planning.best_actions(mdp, values, _slack(values, 1e-7))


def _rules(mdp: MDP) -> dict[tuple[Hashable, Hashable], tuple[float, dict[Hashable, float]]]:
    """For each state and action on offer, the expected reward and each successor's chance."""
    rules = {}
    for s, a in np.argwhere(mdp.available & ~mdp.terminal[:, None]):
        moves: dict[Hashable, float] = {}
        for t, p, _reward in zip(*mdp.outcomes(s, a), strict=True):
            moves[mdp.states[t]] = moves.get(mdp.states[t], 0.0) + p
        rules[mdp.states[s], mdp.actions[a]] = (float(mdp.rewards[s, a]), moves)
    return rules
