"""A small rectifier network in numpy, and the optimiser that fits it."""

from itertools import pairwise

import numpy as np

MOMENTUM = 0.95
MEMORY = 0.99
WEIGHT_DECAY = 0.01
REFRESH_EVERY = 50


class Layer:
    """Weights, with the bias as the last row, fitted by SOAP (Vyas and others, 2024).

    That is Adam, run in the eigenbasis of the gradient's covariance. The inputs of a backgammon
    network are strongly correlated, which is the case that it is made for.
    """

    def __init__(self, inputs, outputs, spread, rng):
        shape = (inputs + 1, outputs)
        self.weights = rng.normal(0, spread, shape).astype(np.float32)
        self.weights[-1] = 0
        self.momentum = np.zeros(shape, np.float32)
        self.variance = np.zeros(shape, np.float32)
        self.covariances = [np.zeros((n, n), np.float32) for n in shape]
        self.bases = [np.eye(n, dtype=np.float32) for n in shape]
        self.steps = 0

    def step(self, gradient, rate):
        if self.steps % 4 == 0:
            for covariance, side in zip(self.covariances, (gradient, gradient.T), strict=True):
                covariance *= 0.97
                # The small diagonal keeps unused inputs away from slow subnormal numbers.
                covariance += side @ side.T
                covariance.flat[:: len(covariance) + 1] += 1e-12
        if self.steps % REFRESH_EVERY == 0:
            self._refresh_bases()
        self.steps += 1
        left, right = self.bases
        turned = left.T @ gradient @ right
        self.momentum += (1 - MOMENTUM) * (turned - self.momentum)
        self.variance += (1 - MEMORY) * (turned * turned + 1e-16 - self.variance)
        rate *= min(1.0, self.steps / 200)
        correction = (1 - MEMORY**self.steps) ** 0.5 / (1 - MOMENTUM**self.steps)
        update = self.momentum / (np.sqrt(self.variance) + 1e-7)
        self.weights *= 1 - rate * WEIGHT_DECAY
        self.weights -= left @ (rate * correction * update) @ right.T

    def _refresh_bases(self):
        new = [np.linalg.eigh(c.astype(np.float64))[1].astype(np.float32) for c in self.covariances]
        left, right = (after.T @ before for after, before in zip(new, self.bases, strict=True))
        for turn in (left, right, *new):
            turn[np.abs(turn) < 1e-8] = 0
        self.momentum = left @ self.momentum @ right.T
        self.variance = left**2 @ self.variance @ right.T**2
        self.bases = new


class Learner:
    def __init__(self, widths, rng):
        # Only about 64 inputs are not zero at a time, however many there are.
        self.layers = [Layer(a, b, (1 / min(a, 64)) ** 0.5, rng) for a, b in pairwise(widths)]
        self.layers[-1].weights *= 0.1

    def forward(self, inputs):
        """Each layer's inputs, and last the outputs."""
        values = [inputs]
        for layer in self.layers:
            sums = values[-1] @ layer.weights[:-1]
            sums += layer.weights[-1]
            values.append(sums if layer is self.layers[-1] else np.maximum(sums, 0, out=sums))
        return values

    def backward(self, values, error, rate):
        """Takes one step, given the loss's gradient by the outputs."""
        for n in reversed(range(len(self.layers))):
            layer = self.layers[n]
            gradient = np.vstack([values[n].T @ error, error.sum(axis=0)])
            if n:
                error = error @ layer.weights[:-1].T
                error *= values[n] > 0
            layer.step(gradient, rate)
