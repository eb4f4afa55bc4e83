"""Arrays of hardware floats or of balls behind one face, so that each integral is written once."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import arb, precision

EPSILON = 2.0**-53
_MIDDLE = np.frompyfunc(lambda ball: arb(ball).mid(), 1, 1)
_TAIL = np.frompyfunc(lambda z: (z / arb(2).sqrt()).erfc() / 2, 1, 1)


@dataclass(frozen=True)
class Arithmetic:
    """Numbers of so many bits. With the type ``object`` they are balls, and need that working precision."""

    dtype: Any
    bits: int

    @property
    def in_balls(self) -> bool:
        return self.dtype is object

    @property
    def cost(self) -> int:
        """About how many operations on doubles one operation is worth."""
        return 300 if self.in_balls else 6 if self.bits > 53 else 1

    def array(self, numbers: Any) -> np.ndarray:
        """Convert floats or balls, in any shape."""
        given = np.asarray(numbers)
        if self.in_balls:
            return np.array([to_arb(number) for number in given.flat], object).reshape(given.shape)
        if given.dtype != object:
            return given.astype(self.dtype)
        high = given.astype(float)
        if self.bits <= 53:
            return high
        with precision(128):
            low = [
                float(b - h) if math.isfinite(h) else 0
                for b, h in zip(given.flat, high.ravel().tolist())
            ]
        return high.astype(self.dtype) + np.reshape(low, given.shape)

    def zeros(self, *shape: int) -> np.ndarray:
        """Return an array of zeros."""
        return np.full(shape, arb(0) if self.in_balls else 0, self.dtype)

    def middle(self, numbers: np.ndarray) -> np.ndarray:
        """Drop the radii, which would blur comparisons."""
        return _MIDDLE(numbers) if self.in_balls else numbers

    def normal_tail(self, z: np.ndarray) -> np.ndarray:
        """Return Phi(-z)."""
        if self.in_balls:
            return _TAIL(z)
        if self.bits <= 53:
            from scipy.special import ndtr

            return ndtr(-z)
        # The midpoint rule on erfc's integral, with the residue of its pole (Matta and Reichel 1971).
        size, step, pi = np.abs(z).clip(max=1e3), 0.625, 4 * np.arctan(self.dtype(1))
        square, nodes = size * size, np.square(np.arange(0.5, 16, dtype=self.dtype) * step)
        total = sum(height / (node + square) for node, height in zip(nodes, np.exp(-nodes / 2)))
        residue = (size < 2 * pi / step) / (1 + np.exp(2 * pi / step * size))
        tail = total * size * np.exp(-square / 2) * (step / pi) + residue
        return np.where(z < 0, 1 - tail, tail)


def to_arb(number: Any) -> arb:
    """Convert one float, of any width, or one ball."""
    if not isinstance(number, np.generic):
        return arb(number)
    if not np.isfinite(number) or not isinstance(number, np.floating):
        return arb(float(number))
    mantissa, exponent = np.frexp(number)
    return (arb(float(mantissa)) + float(mantissa - float(mantissa))) * arb(2) ** int(exponent)


def with_errors(values: Any, errors: Any) -> np.ndarray:
    """Return balls from rows of values and of their errors, each floats or balls."""
    return np.array([to_arb(value) + arb(0, to_arb(error)) for value, error in zip(values, errors)])


def log_sum(logs: np.ndarray) -> np.ndarray:
    """Return log(sum(exp(logs))) down the first axis, several times quicker than ``logaddexp``."""
    top = logs.max(axis=0).clip(-1e300, 1e300)
    with np.errstate(divide="ignore"):
        return top + np.log(np.exp(logs - top).sum(axis=0))


DOUBLES = Arithmetic(np.float64, 53)
EXTENDED = Arithmetic(
    np.longdouble, np.finfo(np.longdouble).nmant + 1
)  # on some machines, doubles again
