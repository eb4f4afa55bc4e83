"""The formulas of fitted classes in many dimensions, whose exact inverses take seconds to write."""

from collections.abc import Iterator, Sequence

import sympy
from sympy import Expr, Float, Function

from .._exact.forms import split_logarithm
from ..distributions.distribution import Distribution
from ..distributions.multivariate.elliptical import Elliptical
from ..problem import Problem
from .densities import standard_density
from .problems import DOUBLE_DIGITS, BayesRule, with_decimals
from .scores import Definition, SumOfSquares

LEAST_DIMENSION = 9  # a smaller quadratic form is quick to write out, and easier to read so


def large_fitted_classes(classes: Sequence[Distribution]) -> list[Elliptical] | None:
    """Return the classes if all are regular, elliptical, large and given by computed floats."""
    laws = [law for law in classes if isinstance(law, Elliptical) and not law.free_symbols]
    if len(laws) < len(classes) or laws[0].dimension < LEAST_DIMENSION:
        return None
    return laws if all(law.is_rounded and not law.is_singular for law in laws) else None


class WhitenedRule(BayesRule):
    """Defines each class's squared distance as a sum of squares, with coefficients in doubles."""

    def __init__(self, problem: Problem, laws: Sequence[Elliptical]) -> None:
        super().__init__(problem)
        self.laws = laws

    def definitions(self) -> list[Definition]:
        squares = (SumOfSquares(law.whitening.matrix.tolist()) for law in self.laws)
        found = [Definition(f"square{k}", self.variables, each) for k, each in enumerate(squares)]
        return found + super().definitions()

    def _discriminants(self, digits: int) -> Iterator[Expr]:
        unknown = sympy.Dummy(positive=True)
        for k, (law, prior) in enumerate(zip(self.laws, self.problem.priors)):
            gaps = (
                x - with_decimals(centre, digits) for x, centre in zip(self.variables, law.location)
            )
            radial = split_logarithm(standard_density(law, unknown))
            constant = sympy.log(prior) - Float(law.whitening.log_determinant / 2, DOUBLE_DIGITS)
            yield constant + radial.xreplace({unknown: Function(f"square{k}")(*gaps)})
