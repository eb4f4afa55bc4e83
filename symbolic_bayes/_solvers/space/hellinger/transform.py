"""What a family of classes must give for its Hellinger transform to be inverted."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]
Complexes = NDArray[np.complex128]
Rows = NDArray[np.intp]


class Lines(Protocol):
    """The transform along several lines s = c + u * direction, for complex u."""

    def log_ratio(self, rows: Rows, u: Complexes) -> Complexes:
        """Return log(H(s)/H(c)) on some of the lines. ``u`` has a row for each of them.

        It must be analytic where the imaginary part of u is positive.
        """


class Tilt(Protocol):
    """The transform about real exponents c.

    The product of g_i**c_i, divided by H(c), is a density. Under it, log(H(c + v)/H(c)) is the
    cumulant function of the vector of log(g_i), for v that add to 0.
    """

    @property
    def log_value(self) -> float:
        """log H(c)."""

    @property
    def gradient(self) -> Doubles:
        """The mean of each log(g_i)."""

    @property
    def hessian(self) -> Doubles:
        """Their covariance."""

    @property
    def rounding(self) -> Doubles:
        """About how far doubles have moved each log(g_i)."""

    @property
    def cost(self) -> int:
        """About the operations that one value of ``Lines.log_ratio`` takes."""

    def along(self, directions: Doubles) -> Lines:
        """Return the transform along each row of directions, whose entries add to 0."""

    def is_negative(self, direction: Doubles) -> bool:
        """Whether the sum of direction[i] * log(g_i) is surely below 0 at every point."""


class HellingerTransform(Protocol):
    """H(s) for some weighted classes."""

    def tilt(self, exponents: Doubles) -> Tilt | None:
        """Return the transform about real exponents that add to 1; None if it is infinite there."""
