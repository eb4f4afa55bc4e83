"""Fourier sums of scattered masses, and limits and bounds for series that converge slowly."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial, chebyshev

from .doubles import Complexes, Doubles, Indices

FEW_PLACES = 100  # so few are summed directly, which is quicker than a fast Fourier transform
# Against a term in a product of matrices: one that is picked out, and a whole sum by gridding.
GATHERING_COST, GRIDDING_COST = 40, 800
MAX_GATHERED = 1 << 16  # terms at once, which stay in the cache
MAX_CORRECTION = 3.3  # of the ``corrections``
SERIES_BELOW = 1e-2  # where their closed forms cancel, and three terms of their series are enough
SERIES = (
    Polynomial([0, -1 / 3, 0, -1 / 45, 0, -2 / 945]),
    Polynomial([0, 1 / 6, 0, 7 / 360, 0, 31 / 15120]),
)
OVERSAMPLING = 3  # grid points for each frequency
SPREAD, REACH = 1.7, 14  # the deviation of the Gaussian and where it is cut, in grid steps
STEEPNESS = 12  # of a window, which is then 1 at the start and 0 at the end, to within rounding
WINDOWS, RATIO = 9, math.sqrt(2)  # each window is so many times longer than the last
BLOCKS, BLOCK_NODES = 1024, 12  # on so many blocks, the shortest window is such a polynomial
CELLS_A_PLACE, TAYLOR_TERMS = 64, 5  # in a table of sums, which then gives about 13 digits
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
        sums = _by_gridding(places, masses, step, first, end)
        return sums if len(multiples) == span else sums[multiples - first]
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


def _by_gridding(places: Doubles, masses: Doubles, step: float, start: int, end: int) -> Complexes:
    """Return the sums at a range of multiples, by a fast Fourier transform.

    Each mass is spread over a grid as a Gaussian, whose transform is then divided out (Greengard
    and Lee 2004). The later sums are rougher, by less than a window of ``windowed_sum`` takes off.
    """
    from scipy.fft import next_fast_len

    size = next_fast_len(max(OVERSAMPLING * end, 4 * REACH), real=True)
    positions = places * (step * size / (2 * math.pi))
    nearest = np.rint(positions)
    offsets, first = positions - nearest, nearest.min()
    cells = ((nearest - first) % size).astype(np.intp)
    used = int(cells.max()) + 1
    grid = np.zeros(size + 2 * REACH)
    central = masses * np.exp(-np.square(offsets / SPREAD) / 2)
    grid[REACH : REACH + used] = np.bincount(cells, central)
    for side in (1, -1):
        heights, growth = central.copy(), np.exp(side * offsets / SPREAD**2)
        for distance in range(1, REACH + 1):
            heights *= growth
            at, fall = REACH + side * distance, math.exp(-((distance / SPREAD) ** 2) / 2)
            grid[at : at + used] += fall * np.bincount(cells, heights)
    grid[: len(grid) - size] += grid[size:]
    periodic = np.roll(grid[:size], (int(first) - REACH) % size)
    gaussian = np.exp(-2 * np.square(np.arange(start, end) * (math.pi * SPREAD / size)))
    # SciPy's transform would keep a plan for each size, as long as the grid.
    sums = np.fft.rfft(periodic)[start:end].conj()
    sums *= 1 / (gaussian * (SPREAD * math.sqrt(2 * math.pi)))
    return sums


class LatticeSums:
    """``fourier_sums`` for places that rise by even gaps, read from a table over one period."""

    def __init__(self, first: float, gap: float, masses: Doubles) -> None:
        peak = int(masses.argmax())
        self.origin, self.gap = first + peak * gap, gap
        self.size = 1 << (CELLS_A_PLACE * len(masses)).bit_length()
        offsets, spread = np.arange(len(masses)) - peak, np.zeros(self.size, complex)
        self._taylor = np.empty((TAYLOR_TERMS, self.size), complex)
        spread[offsets] = masses
        for k in range(TAYLOR_TERMS):
            self._taylor[k] = np.fft.ifft(spread, norm="forward")
            spread[offsets] *= offsets * (1j * math.tau / self.size / (k + 1))
        self._ceilings = 0.5 ** np.arange(TAYLOR_TERMS) @ np.abs(self._taylor)

    def _positions(self, step: float, multiples: np.ndarray) -> Doubles:
        return multiples * (step * self.gap * self.size / math.tau)

    def ceilings(self, step: float, multiples: np.ndarray) -> Doubles:
        """Return close bounds on the moduli of the sums, which are far quicker than the sums."""
        cells = np.rint(self._positions(step, multiples)).astype(np.intp)
        return self._ceilings.take(cells & (self.size - 1))

    def about_origin(self, step: float, multiples: Indices) -> Complexes:
        """Return the sums, with the places measured from ``origin``."""
        positions = self._positions(step, multiples)
        nearest = np.rint(positions)
        cells, sums = nearest.astype(np.intp) & (self.size - 1), np.zeros(len(multiples), complex)
        rest = (positions - nearest).astype(complex)
        for coefficients in self._taylor[::-1]:
            sums *= rest
            sums += coefficients.take(cells)
        return sums


def phases(angle: float, multiples: Indices) -> Complexes:
    """Return exp(i * angle * multiples), for rising multiples, from two short tables."""
    if not len(multiples):
        return np.zeros(0, complex)
    bits = int(multiples[-1]).bit_length() // 2
    first = int(multiples[0]) >> bits
    coarse = np.exp(1j * angle * (np.arange(first, (int(multiples[-1]) >> bits) + 1) << bits))
    fine = np.exp(1j * angle * np.arange(1 << bits))
    return coarse.take((multiples >> bits) - first) * fine.take(multiples & ((1 << bits) - 1))


def windowed_sum(terms: Complexes, angle: float = 0.0) -> tuple[float, float]:
    """Return the real part of the sum of terms[k] * exp(i k angle) over all k, and about its error.

    A smooth window sums terms that oscillate, faster than any power of its length. Terms that do
    not oscillate leave an error in powers of the length, which is extrapolated away (Richardson
    1911). The imaginary parts must settle too: they show a slow oscillation that the real hide.
    """
    lengths = len(terms) / RATIO ** np.arange(WINDOWS)[::-1]
    places, weights = _condensed(terms, angle)
    sums = np.array([_under_window(places / length, weights) for length in lengths])
    before, last = np.abs(np.diff(sums[-3:]))
    found = [(SAFETY * last + before / 100, sums[-1].real)]
    for first, stride in itertools.product(np.arange(0.5, MAX_POWER + 0.5, 0.5), (0.5, 1)):
        column = sums
        for power in first + stride * np.arange(WINDOWS - 3):
            column = column[1:] + np.diff(column) / (RATIO**power - 1)
            found.append((SAFETY * np.abs(column[-3:-1] - column[-1]).max(), column[-1].real))
    error, value = min(found)
    return float(value), float(error)


def _condensed(terms: Complexes, angle: float) -> tuple[Doubles, Complexes]:
    """Return few rising places and weights that any window sums as it would the turned terms.

    On a short block of terms a window is a polynomial, which its values at a few nodes determine.
    """
    length = len(terms) // BLOCKS
    if length <= 2 * BLOCK_NODES:
        indices = np.arange(len(terms))
        return indices.astype(float), terms * np.exp(1j * angle * indices)
    nodes, within = chebyshev.chebpts1(BLOCK_NODES), np.arange(length)
    at_nodes, at_terms = (
        chebyshev.chebvander(own, BLOCK_NODES - 1) for own in (nodes, np.linspace(-1, 1, length))
    )
    lagrange = at_terms @ np.linalg.inv(at_nodes) * np.exp(1j * angle * within)[:, None]
    # The few terms past the last whole block lie where every window is 0.
    starts = length * np.arange(len(terms) // length)
    weights = terms[: length * len(starts)].reshape(-1, length) @ lagrange
    weights *= np.exp(1j * angle * starts)[:, None]
    return np.add.outer(starts, (nodes + 1) * (length - 1) / 2).ravel(), weights.ravel()


def _under_window(shares: Doubles, weights: Complexes) -> complex:
    """Return a sum under a window, given the rising places as shares of its length."""
    from scipy.special import erfc

    end = shares.searchsorted(1)
    return complex((weights[:end] * erfc(STEEPNESS * (shares[:end] - 0.5))).sum() / 2)


class Corrections(NamedTuple):
    """Rows a and b that bound a jump and a kink by trigonometric polynomials (Vaaler 1985).

    The periodic function with coefficients 1/(i t) lies between those with coefficients
    1/(i t) + (a/i -+ b)/T, at the frequencies t = u T for u from 0 to below 1, and with no others.
    Coefficients 1/t**2 become 1/t**2 + (a -+ b)/T**2. There the upper polynomial touches the
    function at the kink and at equal steps from it, and the lower one midway between.
    """

    jump: tuple[Doubles, Doubles]
    kink: tuple[Doubles, Doubles]


def corrections(u: Doubles) -> Corrections:
    """Return the corrections at some rising shares u of the highest frequency."""
    cotangent, cosecant, cotangent_slope, cosecant_slope = _less_poles(math.pi * u)
    rest = math.pi * (1 - u)
    upper, lower = cotangent - rest * cotangent_slope, cosecant - rest * cosecant_slope
    kink = (upper + lower) * (math.pi / 2), (upper - lower) * (math.pi / 2)
    return Corrections((rest * cotangent, rest), kink)


def _less_poles(x: Doubles) -> list[Doubles]:
    """Return cot(x) - 1/x and 1/sin(x) - 1/x, and their derivatives, for rising x."""
    near, far = np.split(x, [x.searchsorted(SERIES_BELOW)])
    half, inverse = np.tan(far / 2), 1 / far
    cotangent, cosecant = (1 / half - half) / 2, (1 / half + half) / 2
    found = [cotangent - inverse, cosecant - inverse]
    found += [inverse * inverse - cosecant * own for own in (cosecant, cotangent)]
    if not len(near):
        return found
    series = [*SERIES, *(own.deriv() for own in SERIES)]
    return [np.r_[own(near), rest] for own, rest in zip(series, found)]
