"""Twenty digits of the spectrum from a few products of doubles, where ball matrices would be slow.

The eigenvectors found in doubles are taken as exact. Both covariances are carried onto them by
error-free products (Ozaki et al. 2012), and what is left off the diagonal is removed to first order
(Ogita and Aishima 2018).
"""

import math
from fractions import Fraction

import numpy as np

from ....._exact.quantities import to_double
from ....._inputs.shortest import decimal_remainders
from ....._inputs.values import to_value
from ....._numerics import precision
from ....._numerics.arithmetic import to_balls
from ....._numerics.double_double.pairs import PAIR_BITS, Pair, subtract
from .....distributions.multivariate.elliptical import Elliptical
from .spectra import Spectrum

GAIN = 2.0**-18  # the most by which the error of doubles is taken to shrink
SECOND_ORDER = 1000  # an error e of the doubles leaves up to this times e**2


def _parameters(law: Elliptical) -> list[Pair]:
    """Return the mean, as a column, and the covariance."""
    found = []
    for given, high in zip(law.given, law.arrays):
        if given.dtype == object:
            pairs = zip(given.flat, high.ravel().tolist())
            low = np.array([to_double(value - to_value(Fraction(near))) for value, near in pairs])
        else:
            low = decimal_remainders(high)
        found.append((high.reshape(len(high), -1), low.reshape(len(high), -1)))
    return found


def _times(left: np.ndarray, right: Pair) -> Pair:
    """Multiply matrices, with the leading bits of rows and columns multiplied exactly."""
    kept_bits = (53 - math.ceil(math.log2(len(left)))) // 2

    def leading(matrix: np.ndarray, axis: int) -> np.ndarray:
        exponents = np.frexp(np.abs(matrix).max(axis=axis, keepdims=True))[1]
        unit = np.ldexp(1.0, exponents - kept_bits)
        return np.round(matrix / unit) * unit

    high, low = right
    a, b = leading(left, 1), leading(high, 0)
    return a @ b, (left - a) @ b + left @ ((high - b) + low)


def _scaled(matrix: Pair, powers_of_two: np.ndarray) -> Pair:
    return matrix[0] * powers_of_two, matrix[1] * powers_of_two


def refined(first: Elliptical, second: Elliptical, rough: Spectrum) -> Spectrum | None:
    """Return the spectrum in exact balls with smaller errors; None if eigenvalues are too close."""
    (near, own), (far, other) = _parameters(first), _parameters(second)
    scale = np.ldexp(1.0, -np.frexp(own[0].diagonal())[1] // 2)[:, None]
    transform = rough.transform / scale.T

    def on_axes(matrix: Pair) -> Pair:
        high, low = _times(transform, _scaled(_scaled(matrix, scale), scale.T))
        return _times(transform, (high.T, low.T))

    metric, difference = on_axes(own), on_axes(subtract(other, own))
    gap = _times(transform, _scaled(subtract(far, near), scale))
    with precision(PAIR_BITS):
        variances = to_balls(np.diagonal(metric, axis1=1, axis2=2)).sum(axis=0)
        changes = to_balls(np.diagonal(difference, axis1=1, axis2=2)).sum(axis=0) / variances
        means = to_balls(np.hstack(gap)).sum(axis=1)
        values, rough_means = changes.astype(float), means.astype(float)
        overlaps = np.add(*metric)
        np.fill_diagonal(overlaps, 0)
        coupling = np.add(*difference) - overlaps * np.add.outer(values, values) / 2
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
