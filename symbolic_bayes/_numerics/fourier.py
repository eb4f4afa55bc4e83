"""Fourier sums of scattered masses, and the limit of a Fourier series that converges slowly."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]
Complexes = NDArray[np.complex128]

OVERSAMPLING = 3  # grid points for each frequency
SPREAD, REACH = 1.7, 14  # the deviation of the Gaussian and where it is cut, in grid steps
STEEPNESS = 12  # of a window, which is then 1 at the start and 0 at the end, to within rounding
WINDOWS, RATIO = 9, math.sqrt(2)  # each window is so many times longer than the last
SAFETY = 6  # what is left of an error that falls as 1/sqrt(length), over its last change
MAX_POWER = 4  # an error that falls faster needs no extrapolation


def fourier_sums(places: Doubles, masses: Doubles, step: float, count: int) -> Complexes:
    """Return the sum of masses * exp(i t places) at t = 0, step, 2*step, and so on.

    Each mass is spread over a grid as a Gaussian, whose transform is then divided out (Greengard
    and Lee 2004). The later sums are rougher, by less than a window of ``windowed_sum`` takes off.

    >>> fourier_sums(np.array([0.0, np.pi]), np.array([1.0, 2.0]), 1.0, 40)[:3].real.round(12)
    array([ 3., -1.,  3.])
    """
    from scipy import fft

    size = fft.next_fast_len(max(OVERSAMPLING * count, 4 * REACH), real=True)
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
    return fft.rfft(periodic)[:count].conj() / (gaussian * (SPREAD * math.sqrt(2 * math.pi)))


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
