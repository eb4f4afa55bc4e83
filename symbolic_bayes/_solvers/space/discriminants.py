"""The log ratio of two weighted normal densities: equation 15 of Tài and Dũng (2009).

Neither class may be singular.
"""

from collections.abc import Sequence

import numpy as np
import sympy
from sympy import Expr, Symbol

from ..._exact import matrices, tidying
from ..._exact.quadratic_forms import QuadraticForm
from ..._exact.quantities import ONE, Value, log, to_expr
from ...distributions.multivariate.normal import MultivariateNormal
from ..pointwise import with_short_logarithms


def _exponent_difference(first: MultivariateNormal, second: MultivariateNormal) -> QuadraticForm:
    return QuadraticForm(*(a - b for a, b in zip(first.exponent, second.exponent)))


def log_ratio(
    first: MultivariateNormal, second: MultivariateNormal, odds: Value = ONE
) -> QuadraticForm:
    """Return the coefficients of log(odds * f_first/f_second)."""
    matrix, vector, constant = _exponent_difference(first, second)
    volumes = matrices.simplified(second.determinant / first.determinant)
    return QuadraticForm(matrix, vector, constant + log(volumes) / 2 + log(odds))


def log_ratio_expr(
    first: MultivariateNormal, second: MultivariateNormal, odds: Value, variables: Sequence[Symbol]
) -> Expr:
    """Write log(odds * f_first/f_second) out, term by term."""
    matrix, vector, constant = _exponent_difference(first, second)
    terms = [matrices.short_expr(2 * b) * x for b, x in zip(vector, variables)]
    for i, j in np.argwhere(np.tril(matrix != 0)):
        factor = matrices.short_expr(matrix[i, j] * (1 if i == j else 2))
        terms.append(sympy.Mul(factor, variables[i], variables[j]))
    volumes = matrices.short_expr(second.determinant / first.determinant)
    shortest_odds = tidying.shortest(to_expr(odds), matrices.short_expr(odds))
    logs = sympy.log(volumes) / 2 + sympy.log(shortest_odds)
    return sympy.Add(*terms, matrices.short_expr(constant), with_short_logarithms(logs))
