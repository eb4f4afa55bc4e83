"""The two measures of a rule that can be swept, averaged or solved for: its error and its risk."""

from enum import StrEnum

import numpy as np
from mpmath.libmp import prec_to_dps
from sympy import Expr, Float

from .._exact.internals import binary_form
from .._exact.quantities import to_double
from .._solvers.reporting import DISPLAY_TOLERANCE
from .._solvers.solution import DEFAULT_DIGITS, Solution
from .._solvers.spec import ProblemSpec
from ..errors import InvalidInput, NoClosedForm, TooFewDigits, Undecided


class Criterion(StrEnum):
    """The probability of naming a wrong class, or the expected loss."""

    ERROR = "error"
    RISK = "risk"

    @classmethod
    def least_in(cls, spec: ProblemSpec) -> "Criterion":
        """Return what the Bayes rule makes least: with the default costs, that is the error."""
        return cls.ERROR if spec.costs.is_plain else cls.RISK

    def _is_error(self, solution: Solution) -> bool:
        return self is Criterion.ERROR or solution.spec.costs.is_plain

    def formula(self, solution: Solution) -> Expr:
        """Return it as a formula in the problem's symbols."""
        return solution.error if self._is_error(solution) else solution.risk

    def digits(self, solution: Solution, digits: int | None = None) -> Float:
        """Return its digits for a numeric problem, or raise ``Undecided``."""
        if self._is_error(solution):
            return solution.error_value(digits)
        try:
            risk = solution.risk.evalf(digits or DEFAULT_DIGITS)
        except NoClosedForm as refusal:
            raise Undecided(f"the risk has no digits: {refusal}") from None
        if not risk.is_Float:
            return Float(risk, digits or DEFAULT_DIGITS)
        settled = prec_to_dps(binary_form(risk)[1])  # evalf gives those that it can
        if digits is not None and settled < digits:
            raise TooFewDigits(f"only {settled} digits of the risk settle; ask for those", settled)
        return risk

    def estimate(self, solution: Solution, relative: float | None = None) -> tuple[float, float]:
        """Return it by simulation, with a standard error.

        The risk weighs the simulated confusion matrix. Its standard error is roughly the error's,
        in units of the costs.
        """
        estimate = solution.error_estimate(DISPLAY_TOLERANCE, 0, relative)
        if self._is_error(solution):
            return estimate.value, estimate.standard_error
        costs = solution.spec.costs_in_doubles()
        priors = np.array(list(map(to_double, solution.spec.priors)))
        risk = priors @ (costs * estimate.confusion).sum(axis=1)
        return float(risk), max(estimate.standard_error, DISPLAY_TOLERANCE) * float(np.ptp(costs))


def read_criterion(of: object) -> Criterion:
    """Return the criterion of this name."""
    if of not in ("error", "risk"):
        raise InvalidInput(f"of must be 'error' or 'risk', not {of!r:.40}")
    return Criterion(str(of))
