"""Two normal classes in the plane with one mean and one determinant, as with correlations ±r.

Their densities are equal on two lines through the mean. Where one class is standard, the other has
variances λ and 1/λ, and wins two wedges of half-angle atan(1/√λ). So each class is mistaken with
probability acos(r)/π, for r = (λ − 1)/(λ + 1).
"""

import sympy
from sympy import Expr, S

from ....._exact import matrices
from ....._exact.quantities import Value, sign, to_expr
from ....._exact.tidying import factored
from .....distributions.multivariate.normal import MultivariateNormal


def are_wedges(first: MultivariateNormal, second: MultivariateNormal) -> bool:
    """Whether two classes are of that kind, whatever their symbols stand for."""
    if first.dimension != 2 or first.shares_shape(second):
        return False
    has_one_mean = matrices.equal(first.mean_values, second.mean_values)
    return has_one_mean and matrices.vanishes(first.determinant - second.determinant)


def wedge_probability(
    first: MultivariateNormal, second: MultivariateNormal, truth: int, cut: Value, side: int
) -> Expr | None:
    """Return P(side * (f1/f0 - cut) > 0) under one class; None unless the regions are wedges."""
    if not (matrices.vanishes(cut - 1) and are_wedges(first, second)):
        return None
    trace = (first.precision_values * second.values[1]).sum()  # λ + 1/λ
    if not sign(trace - 2):
        return None
    correlation = matrices.real_root(factored(to_expr((trace - 2) / (trace + 2))))
    return sympy.acos(side * (1 - 2 * truth) * correlation) / S.Pi
