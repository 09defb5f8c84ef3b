"""Large models: look ahead, improve the values in whichever way is cheapest, and repeat."""

import math
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from lessons_lib._base.progress import Progress
from lessons_lib.model import MDP
from lessons_lib.model.pairs import Pairs
from lessons_lib.solution import Solution
from lessons_lib.solver import factors
from lessons_lib.solver.bounds import Bounds
from lessons_lib.solver.fast.backwards import backward_values
from lessons_lib.solver.fast.evaluator import ALMOST_1, Evaluator, product_cost
from lessons_lib.solver.fast.shortlist import Shortlist
from lessons_lib.solver.fast.window import Window, distances, heading_down, least_cost

POLICIES = 8  # about how many it takes to reach the best, unless news has far to travel
SWEEPS = 40  # for each step of the horizon: what sweeps alone would cost at worst
RISK = 20  # no guess may cost more than this many times the work done so far
BEELINES = (20, 40, 80, 160)  # the rounds after which one is tried
PATIENCE = 1000  # lookaheads; the residual must fall tenfold for each such amount of work


class Search:
    """The state of the search between rounds."""

    def __init__(self, mdp: MDP, pairs: Pairs, bounds: Bounds) -> None:
        self.mdp, self.pairs, self.bounds, self.shortlist = mdp, pairs, bounds, Shortlist(pairs)
        some, self.look_cost = self.shortlist.pairs, product_cost(pairs.P)
        self.values = some.top(some.rewards)
        policy = self.shortlist.numbers(some.first(some.rewards, self.values))
        self.evaluator = Evaluator(pairs, mdp.gamma, bool(mdp.terminal.any()), policy)
        self.sparse = not isinstance(pairs.P, np.ndarray)
        self.window: Window | None = None
        self.heading: np.ndarray | None = None
        self.window_cost = least_cost(pairs, bounds.terms) if self.sparse else math.inf
        self.spans: list[float] = []  # of the residuals, after each round
        self.slides, self.checked = 0, (0, 0.0)

    def run(self, tol: float, progress: Progress) -> Solution:
        """Go on until the bound meets `tol`, or rounding or slow progress makes that hopeless."""
        mdp, shortlist, evaluator = self.mdp, self.shortlist, self.evaluator
        residuals = evaluator.ahead(self.values)
        self.values += evaluator.correction(residuals, np.ptp(self.values) / 30, shortlist.cost)
        while True:
            pairs, values = shortlist.pairs, self.values
            q = pairs.lookahead(values, mdp.gamma)
            best, size = pairs.top(q), max(values.max(), -values.min())
            noise, enough = self.bounds.rounding(size), tol / self.bounds.horizon(size) / 3
            floor = best - self.bounds.tie_margin(size, tol)
            picks, span = pairs.first(q, floor), float(np.ptp(best - values))
            chosen, policy = q.take(picks), shortlist.numbers(picks)
            evaluator.work += shortlist.cost
            progress.bound(span, enough)
            width = self.bounds.bracket(values, best, chosen)[1] if span <= tol else math.inf
            stuck = span <= noise and span >= min(self.spans, default=math.inf) / 2
            done = width <= tol or stuck or not span < math.inf or self._crawls(span)
            if shortlist.renew_if_stale(values, span, done):
                continue
            if done:
                break
            self.spans.append(span)
            if self._slid(2 * enough):
                continue
            shortlist.narrow(q, best, values, span, noise)
            residuals = chosen - values
            gain = span if not np.array_equal(policy, evaluator.policy) else 0.0
            evaluator.follow(policy)
            pace = span / self.spans[-2:][0]  # near the end, each policy is a great leap
            goal = max(gain * min(pace**2, 1 / 30), enough, noise / 16)
            self.values = values + evaluator.correction(residuals, goal, 2 * shortlist.cost)
            if len(self.spans) in BEELINES and span > self.spans[-10] / 10:
                self._try_a_beeline(policy)

        if (evaluator.ends or self.window) and pairs is self.pairs and self.sparse:
            # Too far out for the values to tell any action from another, head for the best state.
            lost = (-pairs.top(-q) >= floor) & (pairs.counts > 1) & ~mdp.terminal
            if lost.any():
                heading = self._beeline(policy) if self.heading is None else self.heading
                policy = np.where(lost, heading, policy)
                chosen = q.take(policy)
        method = "modified policy iteration" if evaluator.solver is None else "policy iteration"
        method = "block Gauss-Seidel" if self.slides and self.window else method
        return self.bounds.solution((values, best, chosen), policy, len(self.spans) + 1, method)

    def _beeline(self, policy: np.ndarray) -> np.ndarray:
        """`policy`, except that every state that can heads for the best one."""
        steps = distances(self.pairs, self.values == self.values[~self.mdp.terminal].max())
        heading = heading_down(self.pairs, np.where(steps < 0, len(steps), steps))[0]
        return np.where(steps > 0, heading, policy)

    def _try_a_beeline(self, policy: np.ndarray) -> None:
        """News may be moving one state a round. Head for the best state wherever that pays."""
        if self.sparse and (price := self.evaluator.price()) < self.evaluator.work:
            self.values = self._worth(policy)
            beeline = self._beeline(policy)
            if factors.price(self.pairs.P[beeline])[0] <= 4 * price:
                self.values = np.maximum(self.values, self._worth(beeline))

    def _worth(self, policy: np.ndarray) -> np.ndarray:
        chain = self.pairs.P[policy] * min(self.mdp.gamma, ALMOST_1)
        return factors.factorise(chain)(self.pairs.rewards[policy])

    def _crawls(self, span: float) -> bool:
        """Whether much work, over many rounds, has done little."""
        (then, work), spans = self.checked, self.spans
        if len(spans) < then + 30 or self.evaluator.work < work + PATIENCE * self.look_cost + 1e8:
            return False
        self.checked = len(spans), self.evaluator.work
        return not min(span, *spans[then:]) < min(spans[: then + 1]) / 10

    def _slid(self, settled: float) -> bool:
        """Slide the window if that looks cheaper than going on, and for as long as it gains."""
        spans, window = self.spans, self.window if self.slides else self._window_if_cheaper()
        if window is None:
            return False
        gains = self.slides < 4 or spans[-1] < max(spans[-4:-1]) / 4
        if gains and (values := window.slide(settled, self._rest())) is not None:
            self.values, self.slides = values, self.slides + 1
            return True
        self.window, self.window_cost = None, math.inf
        return False

    def _window_if_cheaper(self) -> Window | None:
        """The window starts afresh, so it is only for a search that has got almost nowhere."""
        mdp, spans, stake = self.mdp, self.spans, RISK * self.evaluator.work
        stalled = self.evaluator.stalls and spans[-1] > max(spans[-2:][0] / 2, spans[0] / 1e4)
        if not (stalled and self.window_cost < stake and self.window_cost < self._rest()):
            return None
        if self.window is None:
            self.window = Window(self.pairs, mdp.gamma, mdp.terminal, self.bounds.terms)
            self.window_cost, self.heading = self.window.cost, self.window.heading
        return self.window if self.window_cost < min(stake, self._rest()) else None

    def _rest(self) -> float:
        """What it might cost to finish without the window: by sweeps, or by factorisations."""
        evaluator, sweeps = self.evaluator, SWEEPS * self.bounds.horizon(np.abs(self.values).max())
        return min(sweeps * evaluator.sweep_cost, evaluator.work + POLICIES * evaluator.price())


def search(mdp: MDP, tol: float, progress: Progress) -> Solution | None:
    """Work backwards if possible, or else run a `Search`, unless nothing could be proved."""
    pairs = mdp.pairs
    if isinstance(P := pairs.P, np.ndarray):
        sample = P[:: len(P) // 31 + 1]
        if np.count_nonzero(sample) < sample.size / 10 or mdp.gamma == 1:
            pairs = replace(pairs, P=csr_array(P))
    bounds = Bounds(mdp, pairs)
    if mdp.terminal.all() or (mdp.gamma > 1 - 1e-9 and bounds.toll is None):
        return None
    if mdp.gamma == 1 and (distances(pairs, mdp.terminal) < 0).any():
        return None
    return _by_induction(mdp, pairs, bounds, tol) or Search(mdp, pairs, bounds).run(tol, progress)


def _by_induction(mdp: MDP, pairs: Pairs, bounds: Bounds, tol: float) -> Solution | None:
    is_dense = isinstance(pairs.P, np.ndarray)
    if is_dense or (values := backward_values(pairs, mdp.gamma, mdp.terminal)) is None:
        return None
    best = pairs.top(q := pairs.lookahead(values, mdp.gamma))
    policy = pairs.first(q, best - bounds.tie_margin(np.abs(values).max(), tol))
    return bounds.solution((values, best, q[policy]), policy, 1, "backward induction")
