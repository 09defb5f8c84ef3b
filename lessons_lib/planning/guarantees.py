"""What the contraction argument promises about an estimate."""

import math
from typing import Any

import numpy as np

from lessons_lib._base import checks
from lessons_lib.model.values import in_order


def distance(u: Any, v: Any) -> float:
    """The largest difference between two estimates in any one state.

    >>> distance([0, 10, 0], [9, 10, 0])
    9.0
    """
    if hasattr(u, "align") and hasattr(v, "iloc"):  # two pandas objects meet by their labels
        u, v = u.align(v)
        if np.isnan(u).any(axis=None) or np.isnan(v).any(axis=None):
            raise ValueError("The two estimates have different labels, or a gap.")
    elif hasattr(u, "keys") and hasattr(v, "keys"):
        if set(u.keys()) != set(v.keys()):
            raise ValueError("The two estimates have different labels.")
        return float(np.max([distance(part, v[label]) for label, part in u.items()]))
    else:
        u, v = (in_order(x, "an estimate") if hasattr(x, "keys") else x for x in (u, v))
    u, v = checks.float_copy(u, "An estimate"), checks.float_copy(v, "An estimate")
    if u.ndim and v.ndim and u.shape != v.shape:
        raise ValueError(f"The two estimates have different shapes, {u.shape} and {v.shape}.")
    differ = u != v  # an unavailable action is worth -inf in both, which is no difference
    return float(np.abs(np.subtract(u, v, where=differ, out=np.zeros(differ.shape))).max())


def error_bound(residual: float, gamma: float) -> float:
    """The most that values can be wrong *after* a sweep that changed them by `residual`.

    This is γ · residual / (1 − γ).

    >>> round(error_bound(0.01, gamma=0.9), 6)
    0.09
    """
    residual, gamma = _checked("residual", residual, gamma)
    return gamma * residual / (1 - gamma)


def loss_bound(error: float, gamma: float) -> float:
    """The most that a policy can lose by being greedy for values that are wrong by `error`.

    This is 2γ · error / (1 − γ).

    >>> round(loss_bound(0.01, gamma=0.9), 6)
    0.18
    """
    error, gamma = _checked("error", error, gamma)
    return 2 * gamma * error / (1 - gamma)


def stopping_threshold(loss: float, gamma: float) -> float:
    """Once a sweep changes the values by less than this, their greedy policy loses under `loss`.

    This is loss · (1 − γ) / (2γ).

    >>> round(stopping_threshold(0.18, gamma=0.9), 6)
    0.01
    """
    loss, gamma = _checked("loss", loss, gamma)
    return loss * (1 - gamma) / (2 * gamma) if gamma else math.inf


def _checked(name: str, size: Any, gamma: float) -> tuple[Any, float]:
    """One size or an array of them, and the discount."""
    sizes, gamma = checks.float_copy(size, name), checks.fraction(gamma, "gamma")
    if gamma == 1:
        raise ValueError("This bound needs a discount with gamma < 1.")
    if not (sizes >= 0).all():
        raise ValueError(f"{name} must be 0 or more, not {size!r}.")
    return sizes if sizes.ndim else float(sizes), gamma
