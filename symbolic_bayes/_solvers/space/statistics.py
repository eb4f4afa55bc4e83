"""Sufficient statistics of classes in space, which the error and every other question share.

Each function here looks for one kind. A mixture has a statistic if all its components do.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import sympy
from sympy import Expr, S

from ..._exact import matrices
from ..._exact.forms import power
from ...distributions.continuous import Gamma
from ...distributions.distribution import Distribution
from ...distributions.independent import Independent
from ...distributions.mixtures import map_leaves
from ...distributions.multivariate.elliptical import Elliptical, quadratic_terms
from ...distributions.multivariate.normal import all_regular
from ...distributions.vectors.observations import Observations, split
from ...distributions.vectors.repeated import listed_statistic, repeated, single_of
from ...errors import NoClosedForm
from . import reduction
from .patterns.blocks import blocks_of

Point = Sequence[Expr]
Result = TypeVar("Result")
MAX_DIRECTIONS = 8  # of a projection; the exact search for more is slow, and would simplify little
MAX_CONVERTED = 40  # independent normal coordinates that are written as one covariance matrix


class StatisticMap(NamedTuple):
    """The ``laws`` of a statistic under the classes. ``at`` writes its coordinates at a point."""

    laws: Sequence[Distribution]
    at: Callable[[Point], Point]
    description: str


def smallest_statistic(classes: Sequence[Distribution]) -> StatisticMap | None:
    """Take one statistic of another for as long as coordinates go; None if none do."""
    kinds = (
        on_common_support,
        of_each_observation,
        of_like_coordinates,
        of_differing_coordinates,
        _of_normals,
    )
    outer = next(filter(None, (kind(classes) for kind in kinds)), None)
    if outer is None or outer.laws[0].dimension == 1:
        return outer
    inner = smallest_statistic(outer.laws)
    if inner is None:
        return outer
    return inner._replace(at=partial(composed, inner.at, outer.at))


def composed(
    second: Callable[[Point], Result], first: Callable[[Point], Point], point: Point
) -> Result:
    """Return a statistic of a statistic at a point."""
    return second(first(point))


def on_common_support(classes: Sequence[Distribution]) -> StatisticMap | None:
    """Return the coordinates that fix the others, if the classes lie on one affine subspace."""
    first = classes[0]
    with suppress(NoClosedForm):  # whether they do depends on the symbols
        if first.is_singular and first.rank and len(reduction.by_support(classes)) == 1:
            return _of_axes(classes, first.independent_axes, "that the others follow from")
    return None


def singles_of(classes: Sequence[Distribution]) -> tuple[list[Distribution], int] | None:
    """Return the laws of one observation and their number, if some class is ``Observations``."""
    count = next((law.count for law in classes if isinstance(law, Observations)), None)
    if count is None:
        return None
    singles = [single for law in classes if (single := single_of(law, S(count)))]
    return (singles, count) if len(singles) == len(classes) else None


def of_each_observation(classes: Sequence[Distribution]) -> StatisticMap | None:
    """Return the statistic of one observation, taken of each of several."""
    if (found := singles_of(classes)) is None:
        return None
    singles, count = found
    if (each := smallest_statistic(singles)) is None:
        return None
    laws = [repeated(law, S(count)) for law in each.laws]
    words = f"{each.description}, for each observation"
    return StatisticMap(laws, partial(_of_each, each.at, count), words)


def _of_each(at: Callable[[Point], Point], count: int, point: Point) -> Point:
    return [formula for observation in split(point, count) for formula in at(observation)]


def of_like_coordinates(classes: Sequence[Distribution]) -> StatisticMap | None:
    """Return a sum over independent coordinates of one law, or the largest or least of them."""
    if not all(isinstance(law, Independent) for law in classes):
        return None
    found = listed_statistic(classes, sympy.symbols(f"x:{classes[0].dimension}"))
    return found and StatisticMap(found.laws, partial(_summary, classes), found.description)


def _summary(classes: Sequence[Distribution], point: Point) -> Point:
    statistic = listed_statistic(classes, point)
    assert statistic is not None
    return [statistic.formula]


def differing_axes(classes: Sequence[Distribution]) -> list[int]:
    """Return all coordinates but those that are independent of the rest, with one law in all."""
    shared = (block for block in blocks_of(reduction.parts_of(classes)) if block.is_shared)
    dropped = {axis for block in shared for axis in block.axes}
    return [axis for axis in range(classes[0].dimension) if axis not in dropped]


def of_differing_coordinates(classes: Sequence[Distribution]) -> StatisticMap | None:
    """Leave out the shared coordinates, which multiply every density by one factor."""
    axes = differing_axes(classes) or [0]
    return _of_axes(classes, axes, "that the classes differ in")


def marginals(classes: Sequence[Distribution], axes: Sequence[int]) -> list[Distribution]:
    """Return the laws of some coordinates; those of a single one as classes on the line."""
    return [map_leaves(law, lambda part: _plainest(part.marginal(axes))) for law in classes]


def _plainest(law: Distribution) -> Distribution:
    if isinstance(law, Elliptical) and law.dimension == 1:
        return law.on_line(law.location[0], power(law.shape[0], S.Half))
    return law


def _of_axes(
    classes: Sequence[Distribution], axes: Sequence[int], which: str
) -> StatisticMap | None:
    if len(axes) == classes[0].dimension:
        return None
    words = "the one coordinate" if len(axes) == 1 else "the coordinates"
    return StatisticMap(marginals(classes, axes), partial(_chosen, axes), f"{words} {which}")


def _chosen(axes: Sequence[int], point: Point) -> Point:
    return [point[axis] for axis in axes]


def _of_normals(classes: Sequence[Distribution]) -> StatisticMap | None:
    dimension = classes[0].dimension
    if dimension <= MAX_CONVERTED:
        classes = [
            map_leaves(law, lambda part: reduction.as_elliptical(part) or part) for law in classes
        ]
    parts = reduction.parts_of(classes)
    if not all_regular(parts):
        return None
    if basis := reduction.span(parts, min(dimension - 1, MAX_DIRECTIONS)):
        return projection(classes, parts, basis)
    return squared_radius(classes)


def projection(
    classes: Sequence[Distribution], parts: Sequence[Elliptical], basis: list[np.ndarray]
) -> StatisticMap:
    """Return the coordinates along the ``span`` of the differences between the classes' parts."""
    laws = reduction.regrouped(classes, map(_plainest, reduction.project(parts, basis)))
    words = "the projection on the directions in which the classes differ"
    return StatisticMap(laws, partial(projected_point, parts[0], basis), words)


def projected_point(origin: Elliptical, basis: list[np.ndarray], point: Point) -> Point:
    """Return the coordinates whose laws ``reduction.project`` gives."""

    def along(direction: np.ndarray) -> Expr:
        terms = (matrices.short_expr(weight) * x for weight, x in zip(direction, point))
        return sympy.Add(*terms, matrices.short_expr(-(direction @ origin.mean_values)))

    return [along(direction) for direction in origin.solve(np.array(basis).T).T]


def squared_radius(classes: Sequence[Distribution]) -> StatisticMap | None:
    """Return the squared distance from the one mean of normals with proportional covariances."""
    parts = reduction.parts_of(classes)
    if not all_regular(parts) or not reduction.are_concentric(parts):
        return None
    shape = sympy.Rational(parts[0].dimension, 2)
    laws = reduction.regrouped(classes, (Gamma(shape, 2 * part.shape[0, 0]) for part in parts))
    words = "the squared distance from the common mean"
    return StatisticMap(laws, partial(_squared_distance, parts[0]), words)


def _squared_distance(origin: Elliptical, point: Point) -> Point:
    """The unit of length is that of the first coordinate."""
    gaps = [x - centre for x, centre in zip(point, origin.location)]
    metric = origin.precision_values * np.array(origin.values[1][0, 0], object)
    return [sympy.Add(*quadratic_terms(metric, gaps))]
