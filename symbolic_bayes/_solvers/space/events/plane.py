"""The mass that a normal class gives to a region of the plane that lines and conics bound.

A quadric is, up to a positive factor, the log ratio of a normal class to a moved, stretched and
weighted copy of it. So where some quadrics are all positive is that class's Bayes region among
their copies, and the methods for Bayes regions give its mass.
"""

from collections.abc import Mapping, Sequence

import sympy
from sympy import Expr, S
from sympy.core.relational import Relational

from ...._exact import matrices
from ...._exact.quantities import ONE, Value, exp, sqrt
from ....distributions.multivariate.normal import MultivariateNormal
from ....errors import Undecided
from ..methods.plane.conics import exact_regions
from ..rule import Rule
from .event import Event, QuadraticFunction, cells_of


def plane_probability(event: Event, law: MultivariateNormal) -> Expr:
    """Return the probability of an event that compares scores with 0."""
    cells = (_positive_sides(cell, event) for cell in cells_of(event.condition))
    return sympy.Add(*(_cell_mass(sides, law) for sides in cells if sides is not None))


def _positive_sides(
    cell: Mapping[Relational, bool], event: Event
) -> list[QuadraticFunction] | None:
    """Return the quadrics that are positive on a cell; None if it lies on a curve."""
    quadrics = []
    for relation, holds in cell.items():
        sides = [side for side in (1, -1) if bool(relation.func(side, 0)) == holds]
        if not sides:
            return None
        if len(sides) == 1:
            quadrics.append(event.scores[relation.lhs].scaled(sides[0]))
    return quadrics


def _cell_mass(quadrics: Sequence[QuadraticFunction], law: MultivariateNormal) -> Expr:
    if not quadrics:
        return S.One
    copies, gains = zip(*(_rival(quadric, law) for quadric in quadrics))
    method = exact_regions([law, *copies], Rule.plain([ONE, *gains]))
    if method is None:
        raise Undecided("too many conics bound this region")
    return method.entry(0, 0)


def _rival(quadric: QuadraticFunction, law: MultivariateNormal) -> tuple[MultivariateNormal, Value]:
    """Return the class and the weight that beat a normal class just where a quadric is negative."""
    centred, covariance = quadric.shifted(law.mean_values), law.values[1]
    volume: Value = ONE
    if centred.matrix is not None:
        centred = centred.scaled(ONE / centred.curvature_bound(law.arrays[1]))
        assert centred.matrix is not None
        covariance = matrices.solve(law.precision_values + 2 * centred.matrix, matrices.identity(2))
        volume = sqrt(matrices.determinant(covariance) / law.determinant)
    pull = covariance @ centred.slopes
    gain = exp(centred.slopes @ pull / 2 - centred.constant)
    rival = law.with_parameters(law.mean_values - pull, covariance)
    return rival, gain if centred.matrix is None else gain * volume
