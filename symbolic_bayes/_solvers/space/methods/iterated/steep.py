"""Estimate the mass that goes astray at a boundary which is vertical to within a few roundings.

An exactly vertical boundary is the edge of a strip, and a slanted one is found along the lines. One
in between is too steep for a search along y, and is not quite on the edge that stands for it.
"""

import numpy as np

from ....._numerics import EPSILON
from ....._numerics.arithmetic import Arithmetic, to_doubles
from ...rule import argmax_with_ties
from .strips import CLEAR_OF_AN_EDGE, SAME_EDGE, Strips
from .switches import resolution

HEIGHTS = np.linspace(-3.9, 4.1, 17)  # in scales from each ridge, and off its centre
WINDOW = 2.0**-27  # relative to x; cuts are well placed on a boundary that strays further
JUMP = 1e-3  # scores that change by more across so narrow a window are at a jump of a density
ROUNDED_BITS = 3  # of the place of an edge, which the arithmetic loses anyway
MARGIN = 4  # for the coarseness of the heights, and for the tails beyond them


def steep_masses(strips: Strips, edges: np.ndarray, arithmetic: Arithmetic) -> np.ndarray:
    """Return how much of each class (a row) may be given wrongly to or from each decision.

    ``edges`` are those of the strips, in the arithmetic.
    """
    partition, x = strips.partition, strips.edges[:, None]
    y = np.sort(partition.scales.along(strips.edges, HEIGHTS), axis=1)
    sizes = np.abs(x) + strips.unit
    left, right = (partition.decisions.rough(x + side * WINDOW * sizes, y) for side in (-1, 1))
    before, after = argmax_with_ties(left), argmax_with_ties(right)
    masses = np.zeros((len(partition.integrand.densities), len(left)))
    lines, heights = np.nonzero(before != after)
    if not len(lines):
        return masses
    steps = np.gradient(y, axis=1)[lines, heights]
    before, after, y = (part[lines, heights] for part in (before, after, y))
    x, sizes, columns = x[lines, 0], sizes[lines, 0], np.arange(len(lines))

    def gaps(offsets: np.ndarray) -> np.ndarray:
        points = edges[lines] + arithmetic.array(offsets), arithmetic.array(y)
        scores = partition.decisions.fine(*points, arithmetic)
        return to_doubles(scores[after, columns] - scores[before, columns])

    rises = gaps(WINDOW * sizes) - gaps(-WINDOW * sizes)
    offsets = -gaps(0 * sizes) / rises * 2 * WINDOW * sizes
    distances = np.abs(offsets)
    is_off = (np.abs(rises) < JUMP) & (distances > sizes * 2.0 ** (ROUNDED_BITS - arithmetic.bits))
    # Inside a narrow strip the lines follow the boundary, but only to the rounding of doubles.
    widths = np.diff(np.r_[-np.inf, strips.edges, np.inf])[strips.edges.searchsorted(x + offsets)]
    clearance = np.where(widths < WINDOW * sizes, CLEAR_OF_AN_EDGE, 2 * SAME_EDGE)
    is_followed = distances > clearance * resolution(x, strips.unit)
    distances = np.where(is_followed, 2 * EPSILON * sizes, distances)
    astray = np.exp(partition.integrand.logs(x, y)) * distances * steps
    for decisions in (before, after):
        np.add.at(masses.T, decisions[is_off], astray.T[is_off])
    return MARGIN * masses
