"""The error by other routes than its method's: quadrature on the line, and simulation."""

from sympy import Float

from .._inputs.options import read_tolerance
from .._solvers.estimates import Estimate
from .._solvers.solution import Solution
from .._solvers.solve import solve
from .._solvers.statistic import on_line_if_possible
from ..errors import InvalidInput

DEFAULT_TOLERANCE = 1e-4  # four decimals, which simulation reaches in a second or so


def error_by_quadrature(solution: Solution, digits: int) -> Float:
    """Return the integral of the losing densities, on the line or in a statistic."""
    line = solution.line or solve(on_line_if_possible(solution.spec)).line
    if line is None:
        raise InvalidInput(
            "error_by_quadrature is for one dimension, and no one statistic tells these classes "
            "apart; here use error_estimate"
        )
    return line.error_by_quadrature(digits)


def error_estimate(
    solution: Solution, tolerance: float | None, seed: int, relative: float | None
) -> Estimate:
    """Return the error with a standard error. The arguments are those of the ``Problem``'s."""
    if relative is not None:
        relative = read_tolerance(relative, "relative")
    if tolerance is None:
        tolerance = DEFAULT_TOLERANCE if relative is None else 1.0
    return solution.error_estimate(read_tolerance(tolerance), seed, relative)
