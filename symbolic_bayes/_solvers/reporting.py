"""The one rule for what to show of an error: its digits, or else an estimate."""

from dataclasses import dataclass

from sympy import Float

from .._numerics.status import Status
from ..errors import Undecided
from .solution import Solution

DISPLAY_TOLERANCE = 1e-3  # a standard error that takes a moment, and is finer than a plot shows


@dataclass(frozen=True)
class ReportedError:
    """An error as it is shown. Unless it is estimated, every digit of ``value`` is right."""

    value: Float
    standard_error: float
    status: Status

    @property
    def is_estimate(self) -> bool:
        """Whether the value is simulated."""
        return self.status is Status.ESTIMATED


def reported_error(solution: Solution) -> ReportedError:
    """Return the digits of a numeric problem's error if they come quickly, or else an estimate."""
    if solution.is_quick:
        try:
            return ReportedError(solution.error_value(None), 0.0, solution.status)
        except Undecided:
            pass
    value, standard_error = solution.error_estimate(DISPLAY_TOLERANCE, 0, None)
    return ReportedError(Float(value), standard_error, Status.ESTIMATED)
