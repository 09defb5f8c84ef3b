"""Where the states of a grid world lie."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from lessons_lib._base import ties

Cell = tuple[int, int]
FLOOR, WALL, START = ".", "#", "S"
STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))  # clockwise, so an action's neighbours are its sides


class Layout(NamedTuple):
    """The map behind a grid world. Cells are ``(row, column)`` from the top left.

    `walls` is a Boolean array of the map's `shape`, and `exits` maps each terminal cell to its
    symbol and reward. `cells` has one row for each state. `text` is the map, tidied. `hazards`
    are the cells that send the agent back to `start`. Walls are not states, nor are hazards
    except in Gymnasium's cliff. `steps` has the move that each action intends. An exit is
    `unpriced` if, after `with_rewards`, the moves into it pay different amounts.
    """

    shape: tuple[int, int]
    walls: np.ndarray
    exits: Mapping[Cell, tuple[str, float]]
    start: Cell | None
    cells: np.ndarray
    text: str
    slip: float
    step_reward: float
    hazards: frozenset[Cell] = frozenset()
    steps: tuple[Cell, ...] = STEPS
    unpriced: frozenset[Cell] = frozenset()

    def prize(self, cell: Cell) -> float:
        """The reward to write on an exit, or 0 for none."""
        return 0.0 if cell in self.unpriced else self.exits[cell][1]

    def goals(self) -> set[Cell]:
        """The exits that pay, or that are free where none pays. The others are drawn as pits."""
        best = max((reward for _symbol, reward in self.exits.values()), default=0)
        return {cell for cell, (_, paid) in self.exits.items() if paid > 0 or paid == best == 0}

    def repriced(self, arrivals: np.ndarray, rewards: np.ndarray) -> Self:
        """The same map, if the moves that arrive in these states pay these rewards."""
        low, high = np.full(len(self.cells), np.inf), np.full(len(self.cells), -np.inf)
        np.minimum.at(low, arrivals, rewards)
        np.maximum.at(high, arrivals, rewards)
        numbers = state_numbers(self)
        ordinary = rewards[~np.isin(arrivals, [numbers[cell] for cell in self.exits])]
        step = float(np.median(ordinary)) if len(ordinary) else self.step_reward
        is_sure = abs(high - low) <= ties.margin(abs(high).clip(max=abs(rewards).max(initial=0)))
        sure = {cell for cell in self.exits if is_sure[numbers[cell]]}
        exits = {
            cell: (symbol, float(high[numbers[cell]]) - step if cell in sure else prize)
            for cell, (symbol, prize) in self.exits.items()
        }
        return self._replace(exits=exits, step_reward=step, unpriced=frozenset(exits.keys() - sure))

    def __repr__(self) -> str:
        return f"Layout({self.shape[0]}×{self.shape[1]}, slip={self.slip})"


def state_numbers(layout: Layout) -> np.ndarray:
    """An array of the map's shape with each cell's state index, or -1 where it is no state."""
    numbers = np.full(layout.shape, -1, dtype=np.int32)
    numbers[tuple(layout.cells.T)] = np.arange(len(layout.cells))
    return numbers


def make_layout(
    rows: list[str], prizes: Mapping[str, float], slip: float, step_reward: float, hazard: str = ""
) -> Layout:
    """The layout of a tidy map, in which the symbol `hazard` marks the hazards."""
    symbols = np.array(rows).view("U1").reshape(len(rows), -1)

    def cells_of(symbol: str) -> list[tuple[int, int]]:
        return [(row, column) for row, column in np.argwhere(symbols == symbol).tolist()]

    exits = {cell: (key, prize) for key, prize in prizes.items() for cell in cells_of(key)}
    walls = symbols == WALL
    cells = np.argwhere(~walls & (symbols != hazard)).astype(np.int32)
    walls.flags.writeable = cells.flags.writeable = False
    start, hazards = next(iter(cells_of(START)), None), cells_of(hazard) if hazard else ()
    exits, text = dict(sorted(exits.items())), "\n".join(rows)
    shape = len(rows), len(rows[0])
    return Layout(shape, walls, exits, start, cells, text, slip, step_reward, frozenset(hazards))
