"""The two measures of a rule that can be swept or solved for: its error and its risk."""

from enum import StrEnum

import numpy as np
from sympy import Expr, Float

from .._exact.quantities import to_double
from .._solvers.reporting import DISPLAY_TOLERANCE, reported_error
from .._solvers.solution import DEFAULT_DIGITS
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..problem import Problem


class Criterion(StrEnum):
    """The probability of naming a wrong class, or the expected loss."""

    ERROR = "error"
    RISK = "risk"

    def _is_error(self, problem: Problem) -> bool:
        return self is Criterion.ERROR or problem.spec.costs.is_plain

    def formula(self, problem: Problem) -> Expr:
        """Return it as a formula in the problem's symbols."""
        return problem.error if self._is_error(problem) else problem.risk

    def digits(self, problem: Problem, digits: int | None = None) -> Float:
        """Return its digits for a numeric problem, or raise ``Undecided``."""
        if self._is_error(problem):
            return problem.error_value(digits)
        try:
            return Float(problem.risk.evalf(digits or DEFAULT_DIGITS), digits or DEFAULT_DIGITS)
        except NoClosedForm as refusal:
            raise Undecided(f"the risk has no digits: {refusal}") from None

    def digits_or_estimate(self, problem: Problem) -> tuple[float, float]:
        """Return it with a standard error, which is 0 unless there are no digits to be had."""
        try:
            return float(self.digits(problem)), 0.0
        except Undecided:
            if not self._is_error(problem):
                return _estimated_risk(problem)
        reported = reported_error(problem.solution)
        return float(reported.value), reported.standard_error


def read_criterion(of: object) -> Criterion:
    """Return the criterion of this name."""
    if of not in ("error", "risk"):
        raise InvalidInput(f"of must be 'error' or 'risk', not {of!r:.40}")
    return Criterion(str(of))


def _estimated_risk(problem: Problem) -> tuple[float, float]:
    """Weigh the simulated confusion matrix. Its standard error is roughly the error's, in costs."""
    spec, count = problem.spec, len(problem.labels)
    costs = np.array([list(map(to_double, spec.costs.row(k, count))) for k in range(count)])
    priors = np.array(list(map(to_double, spec.priors)))
    estimate = problem.error_estimate(DISPLAY_TOLERANCE)
    risk = priors @ (costs * estimate.confusion).sum(axis=1)
    return float(risk), max(estimate.standard_error, DISPLAY_TOLERANCE) * float(np.ptp(costs))
