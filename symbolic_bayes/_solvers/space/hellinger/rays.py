"""Integrals from 0 to i*infinity of many analytic functions at once.

Up the imaginary axis a transform oscillates, and may decay only as a power. So each ray is turned
to the side on which its function dies exponentially, and the trapezoid rule is used in a variable
v with |u| = scale * exp(v - exp(-v)) (Takahasi and Mori 1974).
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...._numerics.doubles import Complexes, Doubles, Indices

LogFunction = Callable[[Indices, Complexes], Complexes]
TURN = math.pi / 8  # midway between the axis and the edge of the sector where a Gaussian decays
PROBE_STEP = 0.5  # in v
PROBES_AT_ONCE = 6
LAST_PROBE = 60.0  # enough for the slowest decay, which is as one over the root of u
NODES_AT_ONCE = 16  # even, so that every other node makes a coarser rule
MAX_HALVINGS = 4


class RayIntegrals(NamedTuple):
    """For each ray: the integral, its error, and the integrals of |f| and of |u f|."""

    values: Complexes
    errors: Doubles
    sizes: Doubles
    moments: Doubles


def integrate_rays(
    log_f: LogFunction, scales: Doubles, power: int, accuracy: float
) -> RayIntegrals:
    """Integrate u**power * f(u) du along each ray, to an accuracy relative to the size of f.

    ``log_f(rows, u)`` is 0 at u = 0 and is analytic above the real axis. No singularity is much
    nearer to 0 than the ray's scale. An error is infinite if the function does not die.
    """
    depth = -math.log(accuracy)
    turns, ends = _courses(log_f, scales, power, depth)
    origins, start = scales * turns, -math.log((depth + 3) / (power + 1))
    step = 2 * math.pi * TURN / depth

    def trapezoid(rows: Indices, first: float, step: float) -> tuple[Complexes, Doubles, Doubles]:
        """Return the sums over the even and the odd nodes, and the two sizes."""
        sums, (sizes, moments) = np.zeros((len(rows), 2), complex), np.zeros((2, len(rows)))
        v = first + step * np.arange(NODES_AT_ONCE)
        while (alive := np.flatnonzero(ends[rows] > v[0])).size:
            u = np.outer(origins[rows[alive]], np.exp(v - np.exp(-v)))
            terms = np.exp(log_f(rows[alive], u)) * u ** (power + 1) * (step * (1 + np.exp(-v)))
            terms[v >= ends[rows[alive], None]] = 0
            sums[alive] += terms.reshape(len(alive), -1, 2).sum(axis=1)
            sizes[alive] += np.abs(terms).sum(axis=1)
            moments[alive] += np.abs(terms * u).sum(axis=1)
            v = v + step * NODES_AT_ONCE
        return sums, sizes, moments

    sums, sizes, moments = trapezoid(np.arange(len(scales)), start, step)
    values, changes = sums.sum(axis=1), np.abs(sums[:, 0] - sums[:, 1])
    for _ in range(MAX_HALVINGS):
        # A change of the square root of the accuracy is what the step was chosen for.
        rows = np.flatnonzero(changes > 30 * math.sqrt(accuracy) * sizes)
        between = trapezoid(rows, start + step / 2, step)[0].sum(axis=1)
        changes[rows] = np.abs(between - values[rows]) / 2
        values[rows] = (values[rows] + between) / 2
        step /= 2
    errors = sizes * (accuracy + np.square(changes / sizes))
    return RayIntegrals(values, np.where(ends > start, errors, np.inf), sizes, moments)


def _courses(
    log_f: LogFunction, scales: Doubles, power: int, depth: float
) -> tuple[Complexes, Doubles]:
    """Return the direction of each ray, and the v at which its function is dead; -inf if never.

    The better side is that on which the function dies sooner, without growing much first.
    """
    count = len(scales)
    sides = 1j * np.exp(1j * np.array([TURN, -TURN]))
    ends, peaks = np.full((2, count), np.inf), np.zeros((2, count))
    for first in np.arange(1, LAST_PROBE, PROBE_STEP * PROBES_AT_ONCE):
        v = first + PROBE_STEP * np.arange(PROBES_AT_ONCE)
        lengths = np.exp(v - np.exp(-v))
        for side, turn in enumerate(sides):
            is_open = np.isinf(ends[side]) & (peaks[side] < depth)
            rows = np.flatnonzero(is_open & (first + peaks[side] < (ends + peaks)[1 - side]))
            if not rows.size:
                continue
            u = np.outer(scales[rows] * turn, lengths)
            heights = log_f(rows, u).real + (power + 1) * np.log(lengths)
            is_past = np.logical_or.accumulate(heights < -depth, axis=1)
            highest = heights.max(axis=1, where=~is_past, initial=0)
            peaks[side, rows] = np.maximum(peaks[side, rows], highest)
            ends[side, rows] = np.where(is_past[:, -1], v[is_past.argmax(axis=1)], np.inf)
    better = np.nan_to_num(ends + peaks, nan=np.inf, posinf=np.inf).argmin(axis=0)
    chosen = ends[better, np.arange(count)]
    return sides[better], np.where(np.isfinite(chosen), chosen, -np.inf)
