"""Find the stationary points of the difference of two scores that come near to 0.

Round a peak there may be a small island of one decision, and at a saddle a narrow neck. A grid
misses both, and a vertical line through the point does not.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .partition import LinePartition
from .switches import resolution

WITHIN = 12  # scales from a bump, beyond which an island holds no mass
MAX_STARTS = 40  # for one pair of decisions on one ridge; more are the noise of a plateau
NEWTON_STEPS = 8
DIFFERENCE_STEP = 2.0**-17  # the cube root of rounding, which suits a central difference
CONVERGED = 1e-3  # of that step
NEAR_TIE = 2.0**-20  # beside a larger gap, polishing mends what the search misses
MARGIN = 2  # on the mass in doubt, of which up to half was seen to be lost


class StationaryPoints(NamedTuple):
    """Their ascending ``x``, and the masses by class and decision that are in ``doubt`` there.

    Where two scores nearly tie they are flat, so rounding hides the better on a wider region.
    """

    x: np.ndarray
    doubt: np.ndarray | float


NO_POINTS = StationaryPoints(np.zeros(0), 0.0)


def stationary_points(partition: LinePartition) -> StationaryPoints:
    """Return those points, for every pair of decisions."""
    if not partition.integrand.rule:
        return NO_POINTS
    scales, starts = partition.scales, []
    distances = np.abs(partition.x_grid[:, None] - scales.x_centres) / scales.x_scales
    x = partition.x_grid[distances.min(axis=1) < WITHIN]
    grids = scales.along(x, partition.y_steps[np.abs(partition.y_steps) < WITHIN])
    for y in np.split(grids, scales.ridge_count, axis=1):
        scores = partition.decisions.rough(x[:, None], y)
        lower, upper = np.sort(np.argsort(scores, axis=0)[-2:], axis=0)[[0, -1]]
        for a, b in zip(*np.divmod(np.unique(lower * len(scores) + upper), len(scores))):
            are_best = ((lower == a) & (upper == b))[1:-1, 1:-1]
            points = np.argwhere(are_best & _may_turn_at_zero(scores[a] - scores[b]))
            starts += [(x[i], y[i, j], a, b) for i, j in points[:MAX_STARTS] + 1]
    return _by_newton(partition, *map(np.array, zip(*starts))) if starts else NO_POINTS


def _may_turn_at_zero(gap: np.ndarray) -> np.ndarray:
    """Whether, about each inner point of a grid, both slopes change sign and 0 is within reach."""
    inner = gap[1:-1, 1:-1]
    turns, variation = np.ones(inner.shape, bool), np.zeros(inner.shape)
    for axis in (0, 1):
        around = sliding_window_view(np.diff(gap, axis=axis), inner.shape)
        least, most = around.min(axis=(0, 1)), around.max(axis=(0, 1))
        turns &= (least < 0) & (most > 0)
        variation += np.maximum(-least, most)
    return turns & (np.abs(inner) < 4 * variation)


def _by_newton(
    partition: LinePartition, x: np.ndarray, y: np.ndarray, a: np.ndarray, b: np.ndarray
) -> StationaryPoints:
    """Refine stationary points of score a less score b, by differences on a 3 by 3 stencil."""
    h, k = partition.scales.x_unit * DIFFERENCE_STEP, partition.scales.y_unit * DIFFERENCE_STEP
    across, up = np.meshgrid([0, h, -h], [0, k, -k], indexing="ij")
    points = np.arange(len(x))
    for _ in range(NEWTON_STEPS):
        scores = partition.decisions.rough(x[:, None, None] + across, y[:, None, None] + up)
        f = np.moveaxis(scores[a, points] - scores[b, points], 0, 2)
        fx, fy = (f[1, 0] - f[-1, 0]) / 2, (f[0, 1] - f[0, -1]) / 2
        fxx, fyy = f[1, 0] + f[-1, 0] - 2 * f[0, 0], f[0, 1] + f[0, -1] - 2 * f[0, 0]
        fxy = (f[1, 1] + f[-1, -1] - f[1, -1] - f[-1, 1]) / 4
        determinant = fxx * fyy - fxy * fxy
        step = (fyy * fx - fxy * fy) / determinant
        x, y = x - h * step, y - k * (fxx * fy - fxy * fx) / determinant
    logs = partition.integrand.logs(x, y)
    is_found = (np.abs(step) < CONVERGED) & (logs.max(axis=0) > partition.scan.floor)
    found = np.flatnonzero(is_found)[x[is_found].argsort()]
    found = found[np.diff(x[found], prepend=-np.inf) > h]

    gaps, rounding = np.abs(f[0, 0]), resolution(scores[a, points, 0, 0], 1)
    areas = rounding * np.sqrt(np.minimum(rounding / gaps, 1) / np.abs(determinant)) * h * k
    doubt = np.zeros((len(logs), len(scores)))
    for i in found[gaps[found] < NEAR_TIE]:
        doubt[:, [a[i], b[i]]] += MARGIN * areas[i] * np.exp(logs[:, [i]])
    return StationaryPoints(x[found], doubt)
