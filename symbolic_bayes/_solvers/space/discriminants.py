"""The log ratio of two weighted normal densities: equation 15 of Tài and Dũng (2009).

Neither class may be singular.
"""

from ..._exact import matrices
from ..._exact.quadratic_forms import QuadraticForm
from ..._exact.quantities import ONE, Value, log
from ...distributions.multivariate.normal import MultivariateNormal


def log_ratio(
    first: MultivariateNormal, second: MultivariateNormal, odds: Value = ONE
) -> QuadraticForm:
    """Return the coefficients of log(odds * f_first/f_second)."""
    matrix, vector, constant = (a - b for a, b in zip(first.exponent, second.exponent))
    volumes = matrices.simplified(second.determinant / first.determinant)
    return QuadraticForm(matrix, vector, constant + log(volumes) / 2 + log(odds))
