"""Find points that part all the switches of the decision along lines, for mixtures of normals.

Along a line, the gap between the risks of two decisions is a sum of Gaussians with signs. A cell
is cut until bounds on that sum show that the best decision changes in it once at most.
"""

from typing import NamedTuple

import numpy as np

from ....._numerics.arithmetic import DOUBLES
from .components import Components
from .integrand import Integrand
from .switches import ROUNDING, GridTooCoarse

FIRST_CELLS, PARTS = 16, 4  # of each line, and of each cell that is cut
NARROWEST = 2.0**-26  # finest scales; in a narrower sliver the gap is below rounding
MAX_CELLS = 500  # on one line at a time; more show that the sums cancel too closely for the bounds
DEEPEST = 600.0  # logs are clipped here, as exp is slow on lower ones
SINGLE_ROUNDING, SINGLE_UNDERFLOW = 2.0**-14, 2.0**-120  # of exp in single precision
OPERATIONS = 80  # on each component in each cell, for the work limit


class Exponents(NamedTuple):
    """Quadratics in t, which runs from -1 to 1 over a cell: a row a term, and a column a cell."""

    constant: np.ndarray
    linear: np.ndarray
    square: np.ndarray

    def of_cells(self, cells: np.ndarray) -> "Exponents":
        """Return some of the columns."""
        return Exponents(*(part.take(cells, axis=1) for part in self))

    def less_the_largest(self) -> "Exponents":
        """Divide each sum by its largest term at t = 0. That keeps its sign, and flattens it."""
        largest = self.constant.argmax(axis=0), np.arange(self.constant.shape[1])
        return Exponents(*(part - part[largest] for part in self))

    def lowest(self) -> np.ndarray:
        """Return a lower bound on each."""
        return self.constant - np.abs(self.linear) + np.minimum(self.square, 0)

    def highest(self) -> np.ndarray:
        """Return an upper bound on each."""
        return self.constant + np.abs(self.linear) + np.maximum(self.square, 0)


def parting_points(
    integrand: Integrand, x: np.ndarray, floor: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return lines and places, in order. Between two, the decision changes once at most.

    Nothing is claimed where all the log densities are below ``floor``.
    """
    normals = integrand.normals(DOUBLES)
    log_wholes, means = normals.along(x)
    log_peaks = log_wholes - np.log(normals.y_scale * np.sqrt(2 * np.pi))
    log_tops = normals.log_peak - np.log(normals.y_scale)
    reach = 2 * (normals.y_scale * np.sqrt(2 * np.maximum(log_tops - floor, 0))).max()
    bottom, top = means.min(axis=0) - reach, means.max(axis=0) + reach

    lines, middles, radii = np.arange(len(x)), (bottom + top) / 2, (top - bottom) / 2
    found, parts = [(lines, bottom), (lines, top)], FIRST_CELLS
    while len(lines):
        offsets = np.arange(1 - parts, parts, 2) / parts
        middles = (middles[:, None] + np.outer(radii, offsets)).ravel()
        lines, radii, parts = lines.repeat(parts), radii.repeat(parts) / parts, PARTS
        if np.bincount(lines).max() > MAX_CELLS:
            raise GridTooCoarse
        integrand.spend(len(lines) * len(means) * OPERATIONS)
        z, widths = (means.take(lines, axis=1) - middles) / normals.y_scale, radii / normals.y_scale
        logs = Exponents(
            log_peaks.take(lines, axis=1) - z * z / 2, z * widths, widths * widths / -2
        )
        switches = _most_switches(logs, integrand.components, integrand.scales.condition)

        is_faint = logs.highest().max(axis=0) < floor
        is_cut = (switches > 1) & ~is_faint & (radii > NARROWEST * normals.y_scale.min())
        kept = (switches > 0) & ~is_cut
        found += [(lines[kept], middles[kept] + side * radii[kept]) for side in (-1, 1)]
        lines, middles, radii = lines[is_cut], middles[is_cut], radii[is_cut]
    lines, places = map(np.concatenate, zip(*found))
    order = np.lexsort((places, lines))
    return lines[order], places[order]


def _most_switches(logs: Exponents, components: Components, condition: float) -> np.ndarray:
    """Return 0 or 1 for each cell with at most so many switches, and more if that is not known."""
    relative, costs = logs.less_the_largest(), components.costs(DOUBLES)
    if components.may_cancel:
        best = components.scores(logs.constant, DOUBLES).argmax(axis=0)
    else:
        best = (costs.T @ _exp(relative.constant)).argmin(axis=0)
    least = costs.T @ _exp_below(relative.lowest())
    most = (costs.T @ _exp_above(relative.highest()))[best, np.arange(len(best))]
    rivals, cells = np.nonzero(~(least > most))
    differ = (costs[:, :, None] != costs[:, None]).any(axis=0)[rivals, best[cells]]
    rivals, cells = rivals[differ], cells[differ]
    savings = costs.take(rivals, axis=1) - costs.take(best[cells], axis=1)
    log_savings = np.log(np.abs(costs[:, :, None] - costs[:, None])).reshape(len(costs), -1)
    terms = logs.of_cells(cells)
    terms.constant[:] += log_savings.take(rivals * costs.shape[1] + best[cells], axis=1)
    return np.bincount(cells, _most_zeros(np.sign(savings), terms, condition), len(best))


def _most_zeros(signs: np.ndarray, terms: Exponents, condition: float) -> np.ndarray:
    """Return for each sum of signs * exp(terms) 0 if it is positive, 1 if monotone, or 2."""
    rounding = ROUNDING * (1 + condition + np.abs(terms.constant.max(axis=0)))
    terms = terms.less_the_largest()
    middle = _exp(terms.constant)
    lowest, highest = _exp_below(terms.lowest()), _exp_above(terms.highest())
    rounding *= middle.sum(axis=0)
    value, slope = (signs * middle).sum(axis=0), (signs * middle * terms.linear).sum(axis=0)
    turn = 2 * np.abs(terms.square)
    curvature = (highest * ((np.abs(terms.linear) + turn) ** 2 + turn)).sum(axis=0)

    by_terms = (lowest * (signs > 0) - highest * (signs < 0)).sum(axis=0)
    by_taylor = value - np.abs(slope) - curvature / 2
    is_positive = np.fmax(by_terms, by_taylor) > rounding
    is_monotone = np.abs(slope) > curvature + rounding * np.abs(middle * terms.linear).sum(axis=0)
    return np.where(is_positive, 0, 2 - is_monotone)


def _exp(logs: np.ndarray) -> np.ndarray:
    return np.exp(np.maximum(logs, -DEEPEST))


def _exp_below(logs: np.ndarray) -> np.ndarray:
    """Return a lower bound on exp of numbers up to 0. Single precision is four times as quick."""
    return np.exp(logs, dtype=np.float32) * (1 - SINGLE_ROUNDING) - SINGLE_UNDERFLOW


def _exp_above(logs: np.ndarray) -> np.ndarray:
    """Return an upper bound on exp, which may be infinite."""
    return np.exp(logs, dtype=np.float32) * (1 + SINGLE_ROUNDING) + SINGLE_UNDERFLOW
