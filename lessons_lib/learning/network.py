"""A small neural network in NumPy, with its gradient and an optimiser."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lessons_lib._base import checks
from lessons_lib.learning._settings import fits


class Network:
    """Layers of tanh units, then a linear layer with one output for each action.

    `sizes` runs from the number of inputs to the number of outputs. Every weight and bias is
    a view into the one vector `parameters`.

    >>> Network([2, 16, 4]).parameters.size
    116
    """

    def __init__(self, sizes: Sequence[int], seed: int = 0) -> None:
        self.sizes = [checks.whole(size, "A layer's size") for size in sizes]
        if len(self.sizes) < 2:
            raise ValueError(f"A network needs sizes for its inputs and outputs, not {sizes!r}.")
        count = sum((inputs + 1) * outputs for inputs, outputs in pairwise(self.sizes))
        fits("The network", count)
        self.parameters, rng = np.zeros(count), checks.generator(seed)
        self.layers, rest = [], self.parameters
        for inputs, outputs in pairwise(self.sizes):
            block, rest = np.split(rest, [(inputs + 1) * outputs])
            block[:] = rng.uniform(-1, 1, len(block)) * np.sqrt(6 / inputs)
            self.layers.append((block[:-outputs].reshape(inputs, outputs), block[-outputs:]))
        for part in self.layers[-1]:
            part *= 0.01  # the first guesses are all close to 0

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """The outputs for one row of inputs, or for each of many."""
        return self.forward(inputs)[-1]

    def forward(self, inputs: np.ndarray) -> list[np.ndarray]:
        """What each layer holds, from the inputs to the outputs."""
        held = [inputs]
        for weights, bias in self.layers[:-1]:
            held.append(np.tanh(held[-1] @ weights + bias))
        weights, bias = self.layers[-1]
        return [*held, held[-1] @ weights + bias]

    def loss(self, inputs: np.ndarray, actions: np.ndarray, targets: np.ndarray) -> float:
        """Half the mean squared gap between the targets and the outputs for these actions."""
        return float(np.mean((self(inputs)[np.arange(len(actions)), actions] - targets) ** 2) / 2)

    def gradient(self, inputs: np.ndarray, actions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The gradient of `loss` in the `parameters`, by backpropagation."""
        *held, outputs = self.forward(inputs)
        taken = np.arange(len(actions)), actions
        blame = np.zeros(outputs.shape)
        blame[taken] = (outputs[taken] - targets) / len(actions)
        pieces: list[np.ndarray] = []
        for (weights, _), below in zip(self.layers[::-1], held[::-1], strict=True):
            pieces = [(below.T @ blame).ravel(), blame.sum(axis=0), *pieces]
            if below is not inputs:
                blame = (blame @ weights.T) * (1 - below**2)  # the slope of tanh is 1 - tanh²
        return np.concatenate(pieces)


def gradient_error(network: Network, *, seed: int = 0) -> float:
    """Check backpropagation against central differences, on a random batch.

    The result is the largest disagreement as a share of the largest slope. Below 1e-6 is a
    pass; its digits are rounding noise, so do not print them.

    >>> gradient_error(Network([2, 8, 8, 4])) < 1e-6
    True
    """
    rng, nudge = checks.generator(seed), 1e-5
    inputs, targets = rng.normal(size=(8, network.sizes[0])), rng.normal(size=8)
    batch = inputs, rng.integers(network.sizes[-1], size=8), targets
    slopes = np.empty(network.parameters.size)
    for i, value in enumerate(network.parameters.tolist()):
        network.parameters[i] = value + nudge
        above = network.loss(*batch)
        network.parameters[i] = value - nudge
        slopes[i] = (above - network.loss(*batch)) / (2 * nudge)
        network.parameters[i] = value
    return float(abs(network.gradient(*batch) - slopes).max() / abs(slopes).max())


class Adam:
    """Gradient descent with momentum, each parameter's step scaled by its usual slope."""

    def __init__(self, parameters: np.ndarray) -> None:
        self.parameters, self.steps = parameters, 0
        self.mean, self.square = np.zeros((2, parameters.size))

    def step(self, gradient: np.ndarray, rate: float) -> None:
        """Move the parameters downhill, each by about `rate` at most."""
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.001 * (gradient**2 - self.square)
        mean, square = self.mean / (1 - 0.9**self.steps), self.square / (1 - 0.999**self.steps)
        self.parameters -= rate * mean / (np.sqrt(square) + 1e-8)
