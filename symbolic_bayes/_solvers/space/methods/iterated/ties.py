"""Estimate the mass on which rounding hides which of two decisions is the better.

That mass is large where two classes share a part that no ``components`` take out. It leaves the
risk as it is, and makes the entries of the confusion matrix uncertain.
"""

import numpy as np

from ...rule import argmax_with_ties
from .partition import LinePartition
from .switches import resolution

MAX_POINTS = 128  # of the grid along each axis, as only the order of the mass is wanted
MARGIN = 4  # for the coarseness of that grid
# A boundary is well placed if the gap between the scores changes by more than this across a cell.
STEEP_IN_DOUBLES, STEEP_IF_POLISHED = 2.0**-7, 2.0**-18
TYPED_ROUNDING = 32  # a magnified score shows the rounding of the mass of a typed formula
CLEARLY_APART = 16  # times the rounding; scores that are exactly equal never differ by so much
TIED_CORNERS = 2  # of a cell; one alone may just lie on a boundary
HIDDEN_WINNER = (
    "two classes agree to rounding on a region, which hides the one that wins there; "
    "write what they share as a component of a Mixture"
)


def hidden_masses(partition: LinePartition, magnified: bool, in_doubles: bool) -> np.ndarray:
    """Return how much of each class (a row) may be given wrongly to or from each decision.

    Between its break curves a density is analytic. So two decisions that tie all over such a piece
    are taken to tie exactly, and those that differ somewhere on it can tie only by rounding.
    """
    integrand = partition.integrand
    if not integrand.rule:
        return np.zeros((len(integrand.densities), 1))
    x = _thinned(partition.x_grid)
    y = _thinned(np.sort(partition.scales.along(x, partition.y_steps), axis=1))
    x = x[:, None]
    scores = integrand.magnified_scores(x, y) if magnified else integrand.scores(x, y)
    logs = integrand.logs(x, y)
    scores = np.where(logs.max(axis=0) > -np.inf, scores, -np.inf)  # no tie where no class is
    rounding = resolution(scores.max(axis=0), 1)
    if magnified and integrand.is_typed:
        rounding *= TYPED_ROUNDING

    # Each cell of the grid goes to the best decision at its first corner.
    best = argmax_with_ties(scores)[:-1, :-1]
    leads = np.stack([np.take_along_axis(c, best[None], axis=0) - c for c in _corners(scores)])
    # A corner off a support has an endless score, whose rounding says nothing of the others.
    gaps, noise = np.fmax.reduce(np.abs(leads)), np.fmin.reduce(_corners(rounding))
    is_rival = np.fmin.reduce(leads) <= noise
    # The edge of a region of ties is a corner of the gap, which no polishing moves, however steep.
    tied_corners = (np.abs(leads) <= noise).sum(axis=0)
    is_edge = (tied_corners >= TIED_CORNERS) & (gaps > CLEARLY_APART * noise)
    is_rival &= is_edge | (gaps < (STEEP_IN_DOUBLES if in_doubles else STEEP_IF_POLISHED))
    np.put_along_axis(is_rival, best[None], False, axis=0)
    hidden = np.zeros((len(integrand.densities), len(scores)))
    if not is_rival.any():
        return hidden

    areas = np.diff(x, axis=0) * np.diff(y[:-1], axis=1)
    masses = np.exp(logs)[:, :-1, :-1] * areas
    shares = np.fmin(noise / gaps, 1)  # of a cell, on which the gap is within rounding of 0
    pieces = _pieces(partition, x, y)
    rivals, *cells = np.nonzero(is_rival)
    cell_pieces = pieces[:-1, :-1]
    pairs_by_piece = np.stack([best[tuple(cells)], rivals, cell_pieces[tuple(cells)]], axis=1)
    for own, rival, piece in set(map(tuple, pairs_by_piece.tolist())):
        are_apart = np.abs(scores[own] - scores[rival]) > CLEARLY_APART * rounding
        uncertain = is_rival if are_apart[pieces == piece].any() else is_edge
        at = uncertain[rival] & (best == own) & (cell_pieces == piece)
        hidden[:, [own, rival]] += (masses[:, at] @ shares[rival, at])[:, None]
    return MARGIN * hidden


def _corners(grid: np.ndarray) -> list[np.ndarray]:
    """Return the values at the four corners of every cell."""
    return [grid[..., :-1, :-1], grid[..., 1:, :-1], grid[..., :-1, 1:], grid[..., 1:, 1:]]


def _thinned(grid: np.ndarray) -> np.ndarray:
    return grid[..., :: 1 + grid.shape[-1] // MAX_POINTS]


def _pieces(partition: LinePartition, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Give one number to the points that are on the same side of every break curve."""
    pieces = np.zeros(y.shape, int)
    for curve in partition.integrand.curves:
        sides = 2 * pieces + (partition.integrand.on_curve(curve, x, y) > 0)
        pieces = np.unique(sides, return_inverse=True)[1].reshape(y.shape)
    return pieces
