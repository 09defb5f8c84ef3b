"""Many runs of Q-learning or SARSA on one MDP, a step of every run in each NumPy call.

A run here draws the same random numbers and does the same arithmetic as the readable loop with
the same seed, so the results are equal to the last bit. Time goes by the number of NumPy calls,
so all that can be is looked up in flat tables: by *cell* (a run's state), by *entry* (a cell's
action), by *slot* (a run's episode) or by *outcome*. Finished runs leave between *stretches*.
"""

from functools import cache, reduce

import numpy as np

from lessons_lib._base.checks import generator
from lessons_lib._base.progress import Progress
from lessons_lib.learning._engine.environments import CHOICES, MOVES, STARTS
from lessons_lib.learning._engine.experiments import Experiment
from lessons_lib.learning._settings import fits
from lessons_lib.learning.exploration import TIE, epsilon_greedy_rows
from lessons_lib.learning.learned import Learned

_STRETCH = 100  # the steps in a stretch
_BLOCK = 1_010  # how many steps' random numbers to draw at a time
_FEW = 8  # up to this many actions, a set of them is a binary number to look a choice up by


class Draws:
    """A row of `width` uniform numbers a step, from each run's own stream."""

    def __init__(self, seeds: range, purpose: int, width: int) -> None:
        self.stream = cache(lambda run: generator(seeds[run], purpose))
        self.blocks, self.used = np.empty((len(seeds), _BLOCK, width)), np.full(len(seeds), _BLOCK)
        self.windows = np.lib.stride_tricks.sliding_window_view(self.blocks, _STRETCH, axis=1)

    def next(self, runs: np.ndarray, steps: int) -> np.ndarray:
        """The next numbers of these runs, by place in the row, step and run."""
        for run in runs[self.used[runs] + _STRETCH > _BLOCK].tolist():
            block, used, self.used[run] = self.blocks[run], self.used[run], 0
            block[: _BLOCK - used] = block[used:]
            self.stream(run).random(out=block[_BLOCK - used :])
        self.used[runs] += steps
        return self.windows[runs, self.used[runs] - steps, :, :steps].transpose(1, 2, 0)


def ticket(draws: np.ndarray, n_actions: int) -> np.ndarray:
    """A small whole number that settles ``int(draw * k)`` for every k up to `n_actions`."""
    sizes = range(n_actions // 2 + 1, n_actions + 1)  # what holds for 2k settles k too
    return reduce(np.add, ((draws * k).astype(np.intp) for k in sizes))


class Batch:
    """The tables and scores of all the runs, and the positions of those still going."""

    def __init__(self, experiment: Experiment, on_policy: bool) -> None:
        world, seeds, runs = experiment.world, experiment.seeds, len(experiment.seeds)
        self.experiment, self.on_policy, self.simulator = experiment, on_policy, world.simulator
        self.S, self.A = S, A = world.q.shape
        fits("The batch of runs", runs, world.q.size + _BLOCK)
        self.choices, self.moves = Draws(seeds, CHOICES, 2), Draws(seeds, MOVES, 1)
        self.q = np.ascontiguousarray(np.tile(world.q.T, runs))  # by action and cell
        self.top, self.alphas = self.q.max(axis=0), np.array(experiment.alpha(1))
        self.updates = np.zeros(0 if experiment.fixed_alpha else self.q.size, dtype=np.intp)
        self.pairs = np.tile(np.arange(S * A).reshape(S, A).T, runs).ravel()
        if self.simulator.certain is not None:
            self.pairs = self.simulator.certain[self.pairs]  # a pair's only outcome stands for it
        if A <= _FEW:
            draws, tickets = (np.arange(840) + 0.5) / 840, A * A  # these draws get every ticket
            inside = np.arange(2**A)[:, None] & 2 ** np.arange(A) > 0
            chosen = np.zeros((2**A, tickets), dtype=np.intp)  # by set of actions and ticket
            for members, row in zip(inside[1:], chosen[1:], strict=True):
                picked = np.flatnonzero(members)[(draws * members.sum()).astype(int)]
                row[ticket(draws, A)] = picked * runs * S
            self.chosen = np.append(chosen, np.tile(chosen[-1], 2**A))  # then any action at all
            self.bits = tickets * 2.0 ** np.arange(A)
            self.available = self.bits.dot(self.q > -np.inf).astype(np.intp)
            self.best = self.available.copy()

        self.width = experiment.length + _STRETCH  # a finished run plays on to the stretch's end
        self.epsilons = np.tile(np.pad(experiment.chances, (0, _STRETCH)), runs)
        self.plain = A <= _FEW and len(set(experiment.chances)) == 1 and world.env.available.all()
        self.due = np.tile([n in experiment.kept for n in range(self.width)], runs)
        self.scores = np.zeros(runs * self.width, dtype=complex)  # the return, plus i for each step
        self.truncated = np.zeros(runs * self.width, dtype=bool)
        self.runs, self.slots = np.arange(runs), np.arange(runs) * self.width
        first, last = world.simulator.begin([0, np.nextafter(1, 0)])
        starts, self.one_start = np.full((runs, self.width), first), bool(first == last)
        if not self.one_start:
            starts = world.simulator.begin([generator(s, STARTS).random(self.width) for s in seeds])
        self.starts = (starts + S * self.runs[:, None]).ravel()
        self.cells, self.entries = self.starts[self.slots], np.zeros(runs, dtype=np.intp)

        pairs, _, after, rewards = self.simulator.outcomes  # an ending leads on to a start
        self.ends = world.env.terminal[after]
        self.ends_at_once = np.isin(pairs[self.ends] // A, starts).any()
        after, gammas = np.where(self.ends, starts[0, 0], after), world.gamma * ~self.ends
        self.outcomes = after, rewards, rewards + 1j, gammas, self.ends.astype(np.intp)

    def learn(self) -> Learned:
        """Play stretches until the slowest run has finished."""
        episodes, stops = self.experiment.length, np.array(sorted(self.experiment.kept))
        self._keep()
        if self.on_policy:
            first = (rows[0] for rows in self._numbers(self.runs, 1))
            self.entries = self._choose(self.cells, self.slots, *first)
        with Progress(self.experiment.progress, f"{episodes} episodes") as progress:
            while len(done := self.slots % self.width):
                progress.share(done.min() / episodes)
                self._play((stops[stops.searchsorted(done, "right")] - done).min() <= _STRETCH)
                going = self.slots % self.width < episodes
                self.runs, self.slots = self.runs[going], self.slots[going]
                self.cells, self.entries = self.cells[going], self.entries[going]
        record = np.stack([self.scores.real, self.scores.imag, self.truncated], axis=1)
        self.experiment.scores = record.reshape(-1, self.width, 3)[:, :episodes]
        return self.experiment.result()

    def _play(self, near_a_stop: bool) -> None:
        """A stretch of choosing, moving and updating. An episode that ends makes way at once."""
        q, table, top, choose = self.q, self.q.reshape(-1), self.top, self._choose
        cells, slots, entries, offsets = self.cells, self.slots, self.entries, self.runs * self.S
        (next_states, rewards, scores, gammas, ends), tie = self.outcomes, np.array(TIE)
        numbers, alarm = self._numbers(self.runs, _STRETCH), 0
        (columns, tied), limit = np.empty((2, self.A, len(cells))), self.experiment.world.max_steps
        chance = self.moves.next(self.runs, _STRETCH)[0] if self.simulator.certain is None else None
        for t, coins, picks in zip(range(_STRETCH), *numbers, strict=True):
            taken = entries if self.on_policy else choose(cells, slots, coins, picks)
            outcomes = self.pairs[taken]
            if chance is not None:
                outcomes = self.simulator.draw(outcomes, chance[t])
            after = next_states[outcomes] + offsets
            self.scores[slots] = self.scores[slots] + scores[outcomes]
            slots += ends[outcomes]
            if not self.one_start:
                np.putmask(after, self.ends[outcomes], self.starts[slots])
            if self.on_policy:  # a terminal state needs no choice: its numbers serve the next start
                entries = choose(after, slots, coins, picks)
            old, future = table[taken], table[entries] if self.on_policy else top[after]
            alphas = self.alphas if self.experiment.fixed_alpha else self._scheduled_alphas(taken)
            table[taken] = old + alphas * (rewards[outcomes] + gammas[outcomes] * future - old)
            top[cells] = best = np.maximum.reduce(q.take(cells, 1, columns, "clip"))
            if self.A <= _FEW:
                np.greater_equal(columns, best - tie * abs(best), tied)
                self.best[cells] = self.bits.dot(tied).astype(np.intp)
            cells = after
            if self.on_policy and self.ends_at_once:  # a first action must see this update
                np.putmask(entries, self.ends[outcomes], choose(cells, slots, coins, picks))
            if t >= alarm:  # the earliest step at which an episode can reach the limit
                self.truncated[slots] = cut = self.scores.imag[slots] == limit
                slots += cut
                np.putmask(cells, cut, self.starts[slots])
                alarm = t + limit - int(self.scores.imag[slots].max())
                if self.on_policy and cut.any():  # its choice was used up, so it needs another
                    for rows, new in zip(numbers, self._numbers(self.runs[cut], 1), strict=True):
                        rows[t:, cut] = np.concatenate([rows[t + 1 :, cut], new])
                    np.putmask(entries, cut, choose(cells, slots, coins, picks))
            if near_a_stop and np.count_nonzero(self.due[slots]):
                self._keep()
        self.cells, self.entries = cells, entries

    def _numbers(self, runs: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
        """The two numbers of each choice, with as much worked out as can be beforehand."""
        coins, picks = self.choices.next(runs, steps)
        picks = ticket(picks, self.A) if self.A <= _FEW else picks
        if self.plain:  # with one ε and no action barred, the ticket can say to explore
            picks += (coins < self.epsilons[0]) * (len(self.chosen) // 2)
        return coins, np.ascontiguousarray(picks)

    def _choose(
        self, cells: np.ndarray, slots: np.ndarray, coins: np.ndarray, picks: np.ndarray
    ) -> np.ndarray:
        """The entries that `epsilon_greedy` takes in these cells."""
        if self.plain:
            return self.chosen[self.best[cells] + picks] + cells
        explore = coins < self.epsilons[slots]
        if self.A <= _FEW:
            sets = np.where(explore, self.available[cells], self.best[cells])
            return self.chosen[sets + picks] + cells
        return epsilon_greedy_rows(self.q.take(cells, 1).T, explore, picks) * len(self.top) + cells

    def _scheduled_alphas(self, entries: np.ndarray) -> np.ndarray:
        earlier = self.updates[entries]
        self.updates[entries] = earlier + 1
        if (known := self.alphas.size) <= earlier.max() + 1:
            more = map(self.experiment.alpha, range(known + 1, known + _STRETCH))
            self.alphas = np.append(self.alphas, list(more))
        return self.alphas[earlier]

    def _keep(self) -> None:
        """Take the snapshots that are due. The last is a run's final Q."""
        for slot in self.slots[self.due[self.slots]].tolist():
            run, n = divmod(slot, self.width)
            self.experiment.kept[n][run] = self.q[:, run * self.S : (run + 1) * self.S].T
            self.due[slot] = False
