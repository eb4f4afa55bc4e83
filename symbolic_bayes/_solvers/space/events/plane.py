"""The mass of a region of the plane that lines and conics bound.

A quadric is, up to a positive factor, the log ratio of a normal class to a moved, stretched and
weighted copy of it. So where some quadrics are all positive is that class's Bayes region among
their copies, and the methods for Bayes regions give its mass.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import sympy
from sympy import Expr, S
from sympy.core.relational import Relational

from ...._exact import matrices
from ...._exact.quantities import ONE, ZERO, Value, exp, sqrt
from ....distributions.distribution import Distribution
from ....distributions.multivariate.normal import MultivariateNormal
from ..methods.iterated.integral import IteratedIntegral
from ..methods.plane.conics import Conics
from ..methods.plane.polygons import Polygons
from ..rule import Rule
from .event import Event, Quadric, cells_of


def plane_probability(event: Event, law: Distribution) -> Expr:
    """Return the probability of an event that compares scores with 0."""
    cells = (_positive_sides(cell, event) for cell in cells_of(event.condition))
    return sympy.Add(*(_cell_mass(sides, law) for sides in cells if sides is not None))


def _positive_sides(cell: Mapping[Relational, bool], event: Event) -> list[Quadric] | None:
    """Return the quadrics that are positive on a cell; None if it lies on a curve."""
    quadrics = []
    for relation, holds in cell.items():
        sides = [side for side in (1, -1) if bool(relation.func(side, 0)) == holds]
        if not sides:
            return None
        if len(sides) == 1:
            quadrics.append(event.scores[relation.lhs].scaled(sides[0]))
    return quadrics


def _cell_mass(quadrics: Sequence[Quadric], law: Distribution) -> Expr:
    if not quadrics:
        return S.One
    reference = law if isinstance(law, MultivariateNormal) else _normal_like(law)
    copies, gains = zip(*(_rival(quadric, reference) for quadric in quadrics))
    classes, priors = [reference, *copies], [ONE, *gains]
    if reference is not law:  # it is measured, but takes no part in the rule
        classes, priors = [*classes, law], [*priors, ZERO]
    count = len(classes)
    costs = matrices.zero_unless(~np.eye(count, dtype=bool), ONE)
    rule = Rule(np.array(priors, object), costs, tuple(range(count)))
    method = Polygons.attempt(classes, rule) or Conics.attempt(classes, rule)
    method = method or IteratedIntegral(classes, rule)
    return method.entry(0 if reference is law else count - 1, 0)


def _normal_like(law: Distribution) -> MultivariateNormal:
    """Return a normal class that lies where another does."""
    bump = law.bumps[0]
    scales = [2.0 ** math.frexp(scale)[1] for scale in (bump.x_scale, bump.y_scale)]
    mean = [round(centre / scale) * scale for centre, scale in zip((bump.x, bump.y), scales)]
    return MultivariateNormal(mean, np.diag(np.square(scales)))


def _rival(quadric: Quadric, law: MultivariateNormal) -> tuple[MultivariateNormal, Value]:
    """Return the class and the weight that beat a normal class just where a quadric is negative."""
    centred, covariance = quadric.shifted(law.mean_values), law.values[1]
    volume: Value = ONE
    if centred.matrix is not None:
        centred = centred.scaled(ONE / centred.curvature_bound(law.arrays[1]))
        covariance = matrices.solve(law.precision_values + 2 * centred.matrix, matrices.identity(2))
        volume = sqrt(matrices.determinant(covariance) / law.determinant)
    pull = covariance @ centred.slopes
    gain = exp(centred.slopes @ pull / 2 - centred.constant)
    rival = law.with_parameters(law.mean_values - pull, covariance)
    return rival, gain if centred.matrix is None else gain * volume
