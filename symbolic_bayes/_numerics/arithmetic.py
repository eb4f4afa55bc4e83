"""Arrays of doubles, double-doubles or balls behind one face, so that logic is written once."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from flint import arb

from .double_double import functions, pairs
from .double_double.array import DoubleDouble

LARGEST = 1e300  # a finite stand-in for infinity, with room to add and to double
_MIDDLE = np.frompyfunc(lambda ball: arb(ball).mid(), 1, 1)
_TAIL = np.frompyfunc(lambda z: (z / arb(2).sqrt()).erfc() / 2, 1, 1)


@dataclass(frozen=True)
class Arithmetic(ABC):
    """A kind of array whose numbers have so many ``bits``.

    One operation on them is worth about ``cost`` operations on doubles.
    """

    bits: int
    cost: ClassVar[int]
    in_balls: ClassVar[bool] = False

    @abstractmethod
    def array(self, numbers: object) -> np.ndarray:
        """Convert doubles, double-doubles or balls, in any shape."""

    def zeros(self, *shape: int) -> np.ndarray:
        """Return an array of zeros."""
        return self.array(np.zeros(shape))

    def middle(self, numbers: np.ndarray) -> np.ndarray:
        """Drop any radii, which would leave comparisons undecided."""
        return numbers

    def rough(self, numbers: np.ndarray) -> np.ndarray:
        """Return the numbers in the cheapest form that has their range, for judging sizes."""
        return to_doubles(numbers)

    def sum_by(self, groups: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
        """Add up the rows that belong to each of ``count`` groups."""
        return sum_by(groups, rows, count)

    @abstractmethod
    def upper_tail(self, z: np.ndarray, log_factor: np.ndarray | float = 0.0) -> np.ndarray:
        """Return Phi(-z) exp(log_factor) for z >= 0, though either factor alone may underflow."""

    def normal_tail(self, z: np.ndarray) -> np.ndarray:
        """Return Phi(-z)."""
        tail = self.upper_tail(np.abs(z))
        return np.where(z < 0, 1 - tail, tail)


@dataclass(frozen=True)
class _InDoubles(Arithmetic):
    """Hardware floats."""

    cost = 1

    def array(self, numbers: object) -> np.ndarray:
        return to_doubles(numbers).copy()

    def upper_tail(self, z: np.ndarray, log_factor: np.ndarray | float = 0.0) -> np.ndarray:
        from scipy.special import erfcx

        return erfcx(z / np.sqrt(2)) / 2 * np.exp(log_factor - z * z / 2)

    def normal_tail(self, z: np.ndarray) -> np.ndarray:
        from scipy.special import ndtr

        return ndtr(-z)


@dataclass(frozen=True)
class _InDoubleDoubles(Arithmetic):
    """Pairs of doubles, with the range of doubles. They have only the elementary functions."""

    cost = 12

    def array(self, numbers: object) -> np.ndarray:
        if isinstance(numbers, DoubleDouble):
            return numbers.copy()
        given = np.asarray(numbers)
        if given.dtype != object:
            return DoubleDouble.of(pairs.of_doubles(given))
        return DoubleDouble.of(pairs.of_balls(given.flat)).reshape(given.shape)

    def sum_by(self, groups: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
        assert isinstance(rows, DoubleDouble)
        sizes = sum_by(groups, np.abs(rows.high), count)[groups]
        found = pairs.total((rows.high, rows.low), sizes, lambda part: sum_by(groups, part, count))
        return DoubleDouble.of(found)

    def upper_tail(self, z: np.ndarray, log_factor: np.ndarray | float = 0.0) -> np.ndarray:
        assert isinstance(z, DoubleDouble)
        with np.errstate(all="ignore"):
            scaled = DoubleDouble.of(functions.scaled_normal_tail((z.high, z.low)))
        return scaled * np.exp(log_factor - z * z * 0.5)


@dataclass(frozen=True)
class Balls(Arithmetic):
    """Arrays of ``arb`` objects. The caller sets the working precision."""

    cost = 300
    in_balls = True

    def array(self, numbers: object) -> np.ndarray:
        return to_balls(numbers)

    def middle(self, numbers: np.ndarray) -> np.ndarray:
        return _MIDDLE(numbers)

    def rough(self, numbers: np.ndarray) -> np.ndarray:
        return _MIDDLE(numbers)

    def upper_tail(self, z: np.ndarray, log_factor: np.ndarray | float = 0.0) -> np.ndarray:
        return _TAIL(z) * np.exp(log_factor)

    def normal_tail(self, z: np.ndarray) -> np.ndarray:
        return _TAIL(z)


DOUBLES = _InDoubles(53)
DOUBLE_DOUBLES = _InDoubleDoubles(functions.BITS)


def to_doubles(numbers: object) -> np.ndarray:
    """Round an array in any arithmetic to doubles."""
    return numbers.high if isinstance(numbers, DoubleDouble) else np.asarray(numbers, float)


def to_balls(numbers: object) -> np.ndarray:
    """Convert an array in any arithmetic to balls, at the working precision."""
    if isinstance(numbers, DoubleDouble):
        return to_balls(numbers.high) + to_balls(numbers.low)
    given = np.asarray(numbers)
    return np.array([arb(number) for number in given.ravel().tolist()], object).reshape(given.shape)


def with_errors(values: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Return balls from an array of values and one of their errors, each in any arithmetic."""
    return np.frompyfunc(lambda value, error: value + arb(0, error), 2, 1)(
        to_balls(values), to_balls(errors)
    )


def sum_by(groups: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Add up the rows, of doubles or of balls, that belong to each of ``count`` groups."""
    sums = np.full((count, *rows.shape[1:]), arb(0) if rows.dtype == object else 0.0)
    np.add.at(sums, groups, rows)
    return sums


def log_sum(logs: np.ndarray) -> np.ndarray:
    """Return log(sum(exp(logs))) down the first axis, several times quicker than ``logaddexp``."""
    top = logs.max(axis=0).clip(-LARGEST, LARGEST)
    with np.errstate(divide="ignore"):
        return top + np.log(np.exp(logs - top).sum(axis=0))
