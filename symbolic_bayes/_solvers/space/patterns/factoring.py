"""Recognise classes that are all the pairs of one class from each of two smaller problems."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...._exact import matrices
from ...._numerics.doubles import Doubles
from ....distributions.continuous import Normal
from ....distributions.distribution import Distribution
from ....distributions.multivariate.normal import MultivariateNormal
from ..statistics import marginals
from .blocks import Block, blocks_of, linked_to, numbered
from .constellation import Constellation


class Factoring(NamedTuple):
    """Class ``grid[a, b]`` is class a of the first problem, with class b of the second.

    The first row and the first column of ``grid`` ascend from 0. ``misfit`` is 0 if this holds
    exactly, and otherwise as in ``Constellation.misfit``.
    """

    grid: NDArray[np.intp]
    classes: tuple[Sequence[Distribution], Sequence[Distribution]]
    misfit: float = 0.0


def factoring_of(classes: Sequence[Distribution]) -> Factoring | None:
    """Return the classes as a product, along the coordinates or else in any directions."""
    count = len(classes)
    if all(count % size for size in range(2, count)):
        return None
    return _along_coordinates(classes) or _in_any_directions(classes)


def _grid(rows: Sequence[int], columns: Sequence[int]) -> NDArray[np.intp] | None:
    """Return the class at each row and column, if there is just one at each, of several."""
    shape = max(rows) + 1, max(columns) + 1
    if min(shape) < 2 or shape[0] * shape[1] != len(rows):
        return None
    grid = np.full(shape, -1, np.intp)
    grid[rows, columns] = range(len(rows))
    if (grid < 0).any():
        return None
    return grid[np.ix_(grid[:, 0].argsort(), grid[0].argsort())]


def _along_coordinates(classes: Sequence[Distribution]) -> Factoring | None:
    others = [block for block in blocks_of(classes) if not block.is_shared]
    if len(others) < 2:
        return None
    chosen = [others.pop(0)]
    for block in chosen:  # it grows, by each block whose law is tied to that of one in it
        tied = [other for other in others if not _vary_freely(block, other)]
        others = [other for other in others if _vary_freely(block, other)]
        chosen += tied
    if not others:
        return None
    rows, columns = (numbered(zip(*(b.levels for b in side))) for side in (chosen, others))
    if (grid := _grid(rows, columns)) is None:
        return None
    first, second = (
        marginals([classes[i] for i in members], sorted(k for block in side for k in block.axes))
        for members, side in ((grid[:, 0], chosen), (grid[0], others))
    )
    return Factoring(grid, (first, second))


def _vary_freely(first: Block, second: Block) -> bool:
    """Whether each law of one block occurs with each law of the other."""
    pairs = set(zip(first.levels, second.levels))
    return len(pairs) == (max(first.levels) + 1) * (max(second.levels) + 1)


def _in_any_directions(classes: Sequence[Distribution]) -> Factoring | None:
    """Factor normal classes with one covariance, whose means are sums of two orthogonal parts."""
    if (constellation := Constellation.of(classes)) is None:
        return None
    if (grid := _orthogonal_grid(constellation)) is None:
        return None
    sides = grid[:, 0], grid[0]
    if not constellation.fits(_summed(grid, *(constellation.squares[np.ix_(s, s)] for s in sides))):
        return None
    if _is_exact(constellation, grid):
        first, second = ([classes[i] for i in side] for side in sides)
        return Factoring(grid, (first, second))
    if constellation.has_symbols or classes[0].dimension == 2:  # polygons need no pattern
        return None
    means = [_in_own_span(constellation.points[side], constellation.tolerance) for side in sides]
    squares = (((own - own[:, None]) ** 2).sum(axis=2) for own in means)
    first, second = ([_standard_normal(mean) for mean in own] for own in means)
    return Factoring(grid, (first, second), constellation.misfit(_summed(grid, *squares)))


def _orthogonal_grid(constellation: Constellation) -> NDArray[np.intp] | None:
    """Guess the grid from the edges at the first mean, each of which lies within one factor.

    A mean with a part in each factor is reached by two steps at a right angle, and is no edge.
    """
    products, tolerance = constellation.inner_products, constellation.tolerance
    is_corner = np.abs(products - products.diagonal()) <= tolerance
    (edges,) = np.nonzero(is_corner.sum(axis=1) == 2)  # the two ends always count as corners
    if len(edges) < 2:
        return None
    is_oblique = np.abs(products[:, edges]) > tolerance
    in_first = linked_to(0, is_oblique[edges])
    sides = (~is_oblique[:, others].any(axis=1) for others in (~in_first, in_first))
    rows, columns = (constellation.squares[:, side].argmin(axis=1).tolist() for side in sides)
    return _grid(rows, columns)


def _summed(grid: NDArray[np.intp], first: Doubles, second: Doubles) -> Doubles:
    """Return the squared distances in a product, given those in each factor."""
    rows, columns = np.unravel_index(grid.argsort(axis=None), grid.shape)
    return first[np.ix_(rows, rows)] + second[np.ix_(columns, columns)]


def _is_exact(constellation: Constellation, grid: NDArray[np.intp]) -> bool:
    gaps = constellation.gaps
    if not matrices.equal(gaps[grid[1:, 1:]], gaps[grid[1:, :1]] + gaps[grid[:1, 1:]]):
        return False
    products = constellation.exact_inner_products(grid[1:, 0].tolist(), grid[0, 1:].tolist())
    return products is not None and all(map(matrices.vanishes, products.flat))


def _in_own_span(points: Doubles, tolerance: float) -> Doubles:
    """Return the coordinates of some points along the directions in which they spread."""
    _, lengths, directions = np.linalg.svd(points, full_matrices=False)
    return points @ directions[lengths**2 > tolerance].T


def _standard_normal(mean: Doubles) -> Distribution:
    return MultivariateNormal(mean, np.eye(len(mean))) if len(mean) > 1 else Normal(mean[0], 1)
