"""Fourier sums of scattered masses, and limits and bounds for series that converge slowly."""

import itertools
import math

import numpy as np

from .doubles import Complexes, Doubles, Indices

FEW_PLACES = 100  # so few are summed directly, which is quicker than a fast Fourier transform
# Against a term in a product of matrices: one that is picked out, and a whole sum by gridding.
GATHERING_COST, GRIDDING_COST = 40, 800
MAX_GATHERED = 1 << 16  # terms at once, which stay in the cache
MAX_CORRECTION = 3.3  # of ``jump_corrections`` and ``kink_corrections``
SERIES_BELOW = 1e-2  # where their closed forms cancel, and three terms of their series are enough
OVERSAMPLING = 3  # grid points for each frequency
SPREAD, REACH = 1.7, 14  # the deviation of the Gaussian and where it is cut, in grid steps
STEEPNESS = 12  # of a window, which is then 1 at the start and 0 at the end, to within rounding
WINDOWS, RATIO = 9, math.sqrt(2)  # each window is so many times longer than the last
SAFETY = 6  # what is left of an error that falls as 1/sqrt(length), over its last change
MAX_POWER = 4  # an error that falls faster needs no extrapolation


def fourier_sums(places: Doubles, masses: Doubles, step: float, multiples: Indices) -> Complexes:
    """Return the sum of masses * exp(i t places), for t some rising multiples of a step.

    >>> fourier_sums(np.array([0.0, np.pi]), np.array([1.0, 2.0]), 1.0, np.arange(3)).real
    array([ 3., -1.,  3.])
    """
    if not len(multiples):
        return np.zeros(0, complex)
    first, end = int(multiples[0]), int(multiples[-1]) + 1
    span, terms = end - first, len(multiples) * len(places)
    work_for_all = span * min(len(places) + GATHERING_COST, GRIDDING_COST)
    is_sparse = GATHERING_COST * terms < work_for_all
    if len(places) > FEW_PLACES and not is_sparse:
        return _by_gridding(places, masses, step, end)[multiples]
    width = math.isqrt(span) + 1
    if len(multiples) <= 2 * width:
        return np.dot(np.exp(1j * step * np.outer(multiples, places)), masses)
    # Each t is a coarse step and a fine one, so its phases are products from two short tables.
    coarse = masses * np.exp(1j * step * np.outer(first + width * np.arange(width), places))
    fine = np.exp(1j * step * np.outer(np.arange(width), places))
    if not is_sparse:
        sums = np.dot(coarse, fine.T).ravel()
        return sums[:span] if len(multiples) == span else sums[multiples - first]
    parts = np.array_split(multiples - first, 1 + terms // MAX_GATHERED)
    return np.concatenate(
        [np.einsum("ij,ij->i", coarse[part // width], fine[part % width]) for part in parts]
    )


def _by_gridding(places: Doubles, masses: Doubles, step: float, count: int) -> Complexes:
    """Return the sums at the first multiples, by a fast Fourier transform.

    Each mass is spread over a grid as a Gaussian, whose transform is then divided out (Greengard
    and Lee 2004). The later sums are rougher, by less than a window of ``windowed_sum`` takes off.
    """
    from scipy.fft import next_fast_len

    size = next_fast_len(max(OVERSAMPLING * count, 4 * REACH), real=True)
    positions = places * (step * size / (2 * math.pi))
    nearest = np.rint(positions)
    offsets, first = positions - nearest, nearest.min()
    cells = ((nearest - first) % size).astype(np.intp)
    used = int(cells.max()) + 1
    grid = np.zeros(2 * size)
    central = masses * np.exp(-np.square(offsets / SPREAD) / 2)
    grid[REACH : REACH + used] = np.bincount(cells, central)
    for side in (1, -1):
        heights, growth = central.copy(), np.exp(side * offsets / SPREAD**2)
        for distance in range(1, REACH + 1):
            heights *= growth
            start, fall = REACH + side * distance, math.exp(-((distance / SPREAD) ** 2) / 2)
            grid[start : start + used] += fall * np.bincount(cells, heights)
    periodic = np.roll(grid[:size] + grid[size:], (int(first) - REACH) % size)
    gaussian = np.exp(-2 * np.square(np.arange(count) * (math.pi * SPREAD / size)))
    # SciPy's transform would keep a plan for each size, as long as the grid.
    return np.fft.rfft(periodic)[:count].conj() / (gaussian * (SPREAD * math.sqrt(2 * math.pi)))


def windowed_sum(terms: Complexes) -> tuple[float, float]:
    """Return the real part of the sum of a series from its first terms, and about its error.

    A smooth window sums terms that oscillate, faster than any power of its length. Terms that do
    not oscillate leave an error in powers of the length, which is extrapolated away (Richardson
    1911). The imaginary parts must settle too: they show a slow oscillation that the real hide.
    """
    lengths = len(terms) / RATIO ** np.arange(WINDOWS)[::-1]
    sums = np.array([_under_window(terms, length) for length in lengths])
    before, last = np.abs(np.diff(sums[-3:]))
    found = [(SAFETY * last + before / 100, sums[-1].real)]
    for first, stride in itertools.product(np.arange(0.5, MAX_POWER + 0.5, 0.5), (0.5, 1)):
        column = sums
        for power in first + stride * np.arange(WINDOWS - 3):
            column = column[1:] + np.diff(column) / (RATIO**power - 1)
            found.append((SAFETY * np.abs(column[-3:-1] - column[-1]).max(), column[-1].real))
    error, value = min(found)
    return float(value), float(error)


def _under_window(terms: Complexes, length: float) -> complex:
    from scipy.special import erfc

    shares = np.arange(int(length)) / length
    return complex((terms[: len(shares)] * erfc(STEEPNESS * (shares - 0.5))).sum() / 2)


def jump_corrections(u: Doubles) -> Doubles:
    """Return two rows a and b that bound a sawtooth by trigonometric polynomials (Vaaler 1985).

    The periodic function with coefficients 1/(i t) lies between those with coefficients
    1/(i t) + (a/i -+ b)/T, at the frequencies t = u T for u from 0 to below 1, and with no others.
    """
    cotangent, _, _, _ = _less_poles(u)
    return np.array([(1 - u) * cotangent, math.pi * (1 - u)])


def kink_corrections(u: Doubles) -> Doubles:
    """Return the same for coefficients 1/t**2, which become 1/t**2 + (a -+ b)/T**2.

    The upper polynomial touches the function at the kink and at equal steps from it, and the lower
    one midway between.
    """
    cotangent, cosecant, cotangent_slope, cosecant_slope = _less_poles(u)
    upper = cotangent - (1 - u) * cotangent_slope
    lower = cosecant - (1 - u) * cosecant_slope
    return np.array([upper + lower, upper - lower]) / 2


def _less_poles(u: Doubles) -> Doubles:
    """Return pi cot(pi u) - 1/u and pi/sin(pi u) - 1/u, and their derivatives."""
    x = math.pi * u
    is_small = x < SERIES_BELOW
    far, near = np.where(is_small, 1, x), x[is_small]
    cotangent, cosecant, inverse = 1 / np.tan(far), 1 / np.sin(far), 1 / far
    found = np.array([cotangent, cosecant, -cosecant * cosecant, -cosecant * cotangent])
    found[:2] -= inverse
    found[2:] += inverse * inverse
    for row, terms in enumerate(([-1 / 3, -1 / 45, -2 / 945], [1 / 6, 7 / 360, 31 / 15120])):
        series = np.polynomial.Polynomial([0, terms[0], 0, terms[1], 0, terms[2]])
        found[row, is_small], found[row + 2, is_small] = series(near), series.deriv()(near)
    return found * np.array([[math.pi], [math.pi], [math.pi**2], [math.pi**2]])
