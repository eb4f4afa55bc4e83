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


def log_ratio(
    first: MultivariateNormal, second: MultivariateNormal, odds: Value = ONE
) -> QuadraticForm:
    """Return the coefficients of log(odds * f_first/f_second)."""
    matrix, vector, constant = (a - b for a, b in zip(first.exponent, second.exponent))
    volumes = matrices.simplified(second.determinant / first.determinant)
    return QuadraticForm(matrix, vector, constant + log(volumes) / 2 + log(odds))
