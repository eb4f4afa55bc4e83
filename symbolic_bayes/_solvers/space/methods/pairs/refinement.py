"""Twenty digits of the spectrum from a few products of doubles, where ball matrices would be slow.

The eigenvectors found in doubles are taken as exact, both covariances are carried onto them with error-free
products (Ozaki's splitting), and what is left off the diagonal is removed to first order.
"""

import math
from fractions import Fraction

import numpy as np

from ....._exact.quantities import to_double, to_value
from ....._numerics import arb, precision
from .....distributions.multivariate.normal import MultivariateNormal
from .spectra import Spectrum

GAIN = 2.0**-18  # the most by which the blur of doubles is taken to shrink
Pair = tuple[np.ndarray, np.ndarray]  # a sum of two arrays of doubles, the second much the smaller


def _halves(a: np.ndarray) -> Pair:
    high = (scaled := a * (2**27 + 1)) - (scaled - a)
    return high, a - high


def decimal_remainders(floats: np.ndarray) -> np.ndarray:
    """Return each double's shortest decimal less the double itself.

    >>> float(decimal_remainders(np.array([0.1]))[0])
    -5.551115123125783e-18
    """
    sizes, found = np.abs(floats), np.zeros(floats.shape)
    usual = (sizes > 1e-200) & (sizes < 1e200) & (np.abs(np.frexp(floats)[0]) != 0.5)
    x = floats[usual]
    logs, gap = np.log10(np.abs(x)), np.abs(np.spacing(x)) / 2
    places, index = np.unique(np.floor(logs).astype(int), return_inverse=True)
    rest, doubtful = np.zeros(len(x)), np.abs(logs - np.round(logs)) < 1e-12
    for digits in (17, 16, 15):
        powers = [Fraction(10) ** (digits - 1 - int(place)) for place in places]
        high, low = np.reshape(
            [(float(p), float(p - Fraction(float(p)))) for p in powers], (-1, 2)
        )[index].T
        (a, b), (c, d), product = _halves(x), _halves(high), x * high
        excess = (product - np.round(product)) + (
            (((a * c - product) + a * d + b * c) + b * d) + x * low
        )
        excess -= np.round(excess)
        step = -excess / high
        rest = np.where(np.abs(step) < gap, step, rest)
        doubtful |= (np.abs(np.abs(step) / gap - 1) < 1e-9) | (np.abs(excess) > 0.5 - 1e-9)
    found[usual] = rest
    usual[usual] = ~doubtful
    awkward, index = np.unique(floats[~usual], return_inverse=True)
    found[~usual] = np.array([float(Fraction(repr(v)) - Fraction(v)) for v in awkward.tolist()])[
        index
    ]
    return found


def _pairs(law: MultivariateNormal) -> list[Pair]:
    """Return the mean, as a column, and the covariance."""
    found = []
    for given, high in zip(law.given, law.arrays):
        if given.dtype == object:
            low = [
                to_double(v - to_value(Fraction(h)))
                for v, h in zip(given.flat, high.ravel().tolist())
            ]
        rest = np.array(low) if given.dtype == object else decimal_remainders(high)
        found.append((high.reshape(len(high), -1), rest.reshape(len(high), -1)))
    return found


def _difference(first: Pair, second: Pair) -> Pair:
    high = first[0] - second[0]
    back = high - first[0]
    return high, (first[0] - (high - back)) - (second[0] + back) + (first[1] - second[1])


def _times(left: np.ndarray, right: Pair) -> Pair:
    """Multiply matrices, with the leading bits of rows and columns multiplied exactly."""

    def leading(matrix: np.ndarray, axis: int) -> np.ndarray:
        exponents = np.frexp(np.abs(matrix).max(axis=axis, keepdims=True))[1]
        unit = np.ldexp(1.0, exponents - (53 - math.ceil(math.log2(len(left)))) // 2)
        return np.round(matrix / unit) * unit

    a, b = leading(left, 1), leading(right[0], 0)
    return a @ b, (left - a) @ b + left @ ((right[0] - b) + right[1])


def sharpened(
    first: MultivariateNormal, second: MultivariateNormal, rough: Spectrum
) -> Spectrum | None:
    """Return the spectrum as exact balls with a smaller blur; None if eigenvalues are too close for that."""
    (near, own), (far, other) = _pairs(first), _pairs(second)
    scale = np.ldexp(1.0, -np.frexp(own[0].diagonal())[1] // 2)[:, None]
    rows = rough.rows / scale.T

    def carried(matrix: Pair) -> Pair:
        high, low = _times(rows, (matrix[0] * scale * scale.T, matrix[1] * scale * scale.T))
        return _times(rows, (high.T, low.T))

    metric, change, gap = carried(own), carried(_difference(other, own)), _difference(far, near)
    means = _times(rows, (gap[0] * scale, gap[1] * scale))
    with precision(128):
        a, b, m = (
            np.array([arb(h) + arb(v) for h, v in zip(high.tolist(), low.tolist())])
            for high, low in (
                map(np.diagonal, metric),
                map(np.diagonal, change),
                map(np.ravel, means),
            )
        )
        excess, squares = b / a, m * m / a
        values, shifts, overlaps = excess.astype(float), m.astype(float), metric[0] + metric[1]
        np.fill_diagonal(overlaps, 0)
        coupling = (change[0] + change[1]) - overlaps * np.add.outer(values, values) / 2
        np.fill_diagonal(coupling, 0)
        with np.errstate(all="ignore"):
            gaps = np.subtract.outer(values, values)
            turns = np.where(coupling == 0, 0, (coupling + coupling.T) / 2 / gaps)
        if not np.abs(turns).max() < GAIN:
            return None
        squares += 2 * shifts * ((turns - overlaps / 2) @ shifts)
    gain = max(GAIN, 1000 * rough.blur)
    return Spectrum(excess, squares, rough.blur * gain, rough.drift * gain)
