"""Twenty digits of the spectrum from a few products of doubles, where ball matrices would be slow.

The eigenvectors found in doubles are taken as exact. Both covariances are carried onto them by
error-free products (Ozaki et al. 2012), and what is left off the diagonal is removed to first order
(Ogita and Aishima 2018).
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ....._exact.quantities import to_double
from ....._inputs.shortest import decimal_remainders
from ....._inputs.values import to_value
from ....._numerics import arb, precision
from .....distributions.multivariate.elliptical import Elliptical
from .spectra import Spectrum

GAIN = 2.0**-18  # the most by which the error of doubles is taken to shrink
SECOND_ORDER = 1000  # an error e of the doubles leaves up to this times e**2


class _TwoParts(NamedTuple):
    """An array held as the sum of two arrays of doubles, the second much the smaller."""

    high: np.ndarray
    low: np.ndarray

    def scaled(self, powers_of_two: np.ndarray) -> "_TwoParts":
        return _TwoParts(self.high * powers_of_two, self.low * powers_of_two)

    def minus(self, other: "_TwoParts") -> "_TwoParts":
        """Subtract, keeping the rounding of the leading parts by Knuth's two-sum."""
        high = self.high - other.high
        back = high - self.high
        rounding = (self.high - (high - back)) - (other.high + back)
        return _TwoParts(high, rounding + (self.low - other.low))


def _parameters(law: Elliptical) -> list[_TwoParts]:
    """Return the mean, as a column, and the covariance."""
    found = []
    for given, high in zip(law.given, law.arrays):
        if given.dtype == object:
            pairs = zip(given.flat, high.ravel().tolist())
            low = np.array([to_double(value - to_value(Fraction(near))) for value, near in pairs])
        else:
            low = decimal_remainders(high)
        found.append(_TwoParts(high.reshape(len(high), -1), low.reshape(len(high), -1)))
    return found


def _times(left: np.ndarray, right: _TwoParts) -> _TwoParts:
    """Multiply matrices, with the leading bits of rows and columns multiplied exactly."""
    kept_bits = (53 - math.ceil(math.log2(len(left)))) // 2

    def leading(matrix: np.ndarray, axis: int) -> np.ndarray:
        exponents = np.frexp(np.abs(matrix).max(axis=axis, keepdims=True))[1]
        unit = np.ldexp(1.0, exponents - kept_bits)
        return np.round(matrix / unit) * unit

    a, b = leading(left, 1), leading(right.high, 0)
    return _TwoParts(a @ b, (left - a) @ b + left @ ((right.high - b) + right.low))


def _balls(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    return np.array([arb(a) + arb(b) for a, b in zip(high.tolist(), low.tolist())])


def refined(first: Elliptical, second: Elliptical, rough: Spectrum) -> Spectrum | None:
    """Return the spectrum in exact balls with smaller errors; None if eigenvalues are too close."""
    (near, own), (far, other) = _parameters(first), _parameters(second)
    scale = np.ldexp(1.0, -np.frexp(own.high.diagonal())[1] // 2)[:, None]
    transform = rough.transform / scale.T

    def on_axes(matrix: _TwoParts) -> _TwoParts:
        high, low = _times(transform, matrix.scaled(scale).scaled(scale.T))
        return _times(transform, _TwoParts(high.T, low.T))

    metric, difference = on_axes(own), on_axes(other.minus(own))
    gap = _times(transform, far.minus(near).scaled(scale))
    with precision(128):
        variances, means = _balls(*map(np.diagonal, metric)), _balls(*map(np.ravel, gap))
        changes = _balls(*map(np.diagonal, difference)) / variances
        values, rough_means = changes.astype(float), means.astype(float)
        overlaps = metric.high + metric.low
        np.fill_diagonal(overlaps, 0)
        coupling = (difference.high + difference.low) - overlaps * np.add.outer(values, values) / 2
        np.fill_diagonal(coupling, 0)
        with np.errstate(all="ignore"):
            gaps = np.subtract.outer(values, values)
            angles = np.where(coupling == 0, 0, (coupling + coupling.T) / 2 / gaps)
        if not np.abs(angles).max() < GAIN:
            return None
        corrections = 2 * rough_means * ((angles - overlaps / 2) @ rough_means)
        squared_means = means * means / variances + corrections
    gain = max(GAIN, SECOND_ORDER * rough.covariance_error)
    return Spectrum(changes, squared_means, rough.covariance_error * gain, rough.mean_error * gain)
