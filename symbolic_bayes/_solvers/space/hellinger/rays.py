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

# Of some rays, and of values of u with a column for each of them.
RayFunction = Callable[[Indices, Complexes], Complexes]
TURN = math.pi / 8  # midway between the axis and the edge of the sector where a Gaussian decays
PROBE_STEP = 0.5  # in v
PROBES_AT_ONCE = 6
LAST_PROBE = 60.0  # enough for the slowest decay, which is as one over the root of u
NODES_AT_ONCE = 16  # even, so that every other node makes a coarser rule
EVEN_AND_ODD = np.tile(np.eye(2), NODES_AT_ONCE // 2)  # two rows that pick those nodes
MAX_HALVINGS = 4


class RayIntegrals(NamedTuple):
    """By kernel and ray: the integral, its error, and the integrals of |f| and of |u f|."""

    values: Complexes
    errors: Doubles
    sizes: Doubles
    moments: Doubles


def integrate_rays(
    log_transform: RayFunction, kernels: RayFunction, scales: Doubles, power: int, accuracy: float
) -> RayIntegrals:
    """Integrate u**power * f(u) du along each ray, to an accuracy relative to the size of f.

    f is the transform times a kernel, and the first axis of ``kernels`` lists these. Each is 1 at
    u = 0 and is analytic above the real axis. No singularity is much nearer to 0 than the ray's
    scale. An error is infinite if the function does not die.
    """

    def log_size(rows: Indices, u: Complexes) -> Doubles:
        return log_transform(rows, u).real + np.log(np.abs(kernels(rows, u)).max(axis=0))

    depth = -math.log(accuracy)
    turns, ends = _courses(log_size, scales, power, depth)
    origins, start = scales * turns, -math.log((depth + 3) / (power + 1))
    step, count = 2 * math.pi * TURN / depth, len(kernels(np.arange(1), np.zeros((1, 1), complex)))

    def trapezoid(rows: Indices, first: float, step: float) -> tuple[Complexes, Doubles]:
        """Return the sums over the even and the odd nodes, and the two sizes, each unscaled."""
        sums, sizes = np.zeros((count, 2, len(rows)), complex), np.zeros((count, 2, len(rows)))
        v = first + step * np.arange(NODES_AT_ONCE)
        while (alive := np.flatnonzero(ends[rows] > v[0])).size:
            own, lengths = rows[alive], np.exp(v - np.exp(-v))
            u, weights = np.outer(lengths, origins[own]), lengths ** (power + 1) * (1 + np.exp(-v))
            transform = np.where(v[:, None] < ends[own], np.exp(log_transform(own, u)), 0)
            terms = kernels(own, u) * transform
            sums[..., alive] += (EVEN_AND_ODD * weights @ terms.view(float)).view(complex)
            sizes[..., alive] += np.array([weights, weights * lengths]) @ np.abs(terms)
            v = v + step * NODES_AT_ONCE
        sums *= step
        return sums.swapaxes(0, 1), step * sizes.swapaxes(0, 1)

    (even, odd), (sizes, moments) = trapezoid(np.arange(len(scales)), start, step)
    values, changes = even + odd, np.abs(even - odd)
    for _ in range(MAX_HALVINGS):
        # A change of the square root of the accuracy is what the step was chosen for.
        rows = np.flatnonzero((changes > 30 * math.sqrt(accuracy) * sizes).any(axis=0))
        if not rows.size:
            break
        between = trapezoid(rows, start + step / 2, step)[0].sum(axis=0)
        changes[:, rows] = np.abs(between - values[:, rows]) / 2
        values[:, rows] = (values[:, rows] + between) / 2
        step /= 2
    errors = np.where(ends > start, sizes * (accuracy + np.square(changes / sizes)), np.inf)
    units = scales ** (power + 1)
    return RayIntegrals(
        values * origins ** (power + 1), errors * units, sizes * units, moments * units * scales
    )


def _courses(
    log_size: Callable[[Indices, Complexes], Doubles], scales: Doubles, power: int, depth: float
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
            u = np.outer(lengths, scales[rows] * turn)
            heights = log_size(rows, u).T + (power + 1) * np.log(lengths)
            is_past = np.logical_or.accumulate(heights < -depth, axis=1)
            highest = heights.max(axis=1, where=~is_past, initial=0)
            peaks[side, rows] = np.maximum(peaks[side, rows], highest)
            ends[side, rows] = np.where(is_past[:, -1], v[is_past.argmax(axis=1)], np.inf)
    better = np.nan_to_num(ends + peaks, nan=np.inf, posinf=np.inf).argmin(axis=0)
    chosen = ends[better, np.arange(count)]
    return sides[better], np.where(np.isfinite(chosen), chosen, -np.inf)
