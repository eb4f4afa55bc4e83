"""Large or many elliptical classes for Maple, Mathematica and LaTeX, as sums of squares.

Their coefficients go straight to text, where SymPy would take a millisecond for each.
"""

from collections.abc import Iterator, Sequence
from typing import Self

import sympy
from sympy import Expr, Float, Function, S

from .._documents.printers import added, as_latex
from .._exact.forms import split_logarithm
from .._exact.internals import unevaluated
from .._exact.matrices import complete_squares, is_rational
from .._exact.naming import unused_stem
from .._exact.quantities import as_fraction, to_expr
from .._numerics.caching import cached_property
from ..distributions.distribution import Distribution
from ..distributions.multivariate.elliptical import Elliptical
from ..problem import Problem
from .class_formulas import DOUBLE_DIGITS, LATEX_DIGITS, ClassFormulas, with_decimals
from .densities import SQUARE, standard_density
from .scores import Definition, SumOfSquares, broken_equation

LEAST_WHITENED = 9  # dimensions; a smaller quadratic form is quick to write out, and easier to read
MAX_WRITTEN_OUT = 12  # classes; more than these would take a second in full


class SquareFormulas(ClassFormulas):
    """Defines each class's squared distance once, in fractions if ``is_exact``, or in doubles."""

    def __init__(self, problem: Problem, laws: Sequence[Elliptical], is_exact: bool) -> None:
        super().__init__(problem)
        self.laws, self.is_exact = laws, is_exact

    @classmethod
    def attempt(cls, problem: Problem) -> Self | None:
        """Return the formulas, if the classes are too many or too large to be written in full."""
        laws = [law for law in problem.classes if isinstance(law, Elliptical) and _is_regular(law)]
        are_many = len(laws) > MAX_WRITTEN_OUT
        if len(laws) < len(problem.classes) or not (
            are_many or laws[0].dimension >= LEAST_WHITENED
        ):
            return None
        if any(map(_has_long_inverse, laws)):
            return cls(problem, laws, is_exact=False)
        if are_many and all(is_rational(law.values[1]) for law in laws):
            return cls(problem, laws, is_exact=True)
        return None

    @cached_property
    def _radial_logs(self) -> list[Expr]:
        """The log density of the standard law of each class, at the squared distance ``SQUARE``."""
        logs: list[Expr] = []
        for k, law in enumerate(self.laws):
            is_alike = k > 0 and law.shares_generator(self.laws[k - 1])
            logs.append(logs[-1] if is_alike else split_logarithm(standard_density(law)))
        return logs

    def _log_weight(self, index: int) -> Expr:
        """Return the logarithm of a prior over the root of the determinant."""
        law, log_prior = self.laws[index], self.log_prior(index)
        if not self.is_exact:
            return log_prior - Float(law.whitening.log_determinant / 2, DOUBLE_DIGITS)
        determinant = to_expr(law.determinant)
        if determinant == 1:
            return log_prior
        return log_prior - S.Half * unevaluated(sympy.log, determinant)

    def discriminants(self, digits: int | None) -> Iterator[Expr]:
        for k, (law, radial) in enumerate(zip(self.laws, self._radial_logs)):
            gaps = (x - centre for x, centre in zip(self.variables, self._centre(law, digits)))
            square = unevaluated(Function(f"square{k}"), *gaps)
            yield self._log_weight(k) + radial.xreplace({SQUARE: square})

    def _centre(self, law: Elliptical, digits: int | None) -> Sequence[Expr]:
        return with_decimals(sympy.Tuple(*map(to_expr, law.mean_values)), digits)

    def with_parts(self, definitions: list[Definition]) -> list[Definition]:
        squares = enumerate(map(self._squares, self.laws))
        return [Definition(f"square{k}", self.variables, each) for k, each in squares] + definitions

    def _squares(self, law: Elliptical) -> SumOfSquares:
        if not self.is_exact:
            return SumOfSquares(law.whitening.matrix.tolist(), [1] * law.dimension)
        pivots, basis = complete_squares(law.values[1])
        return SumOfSquares(basis.tolist(), [1 / as_fraction(pivot) for pivot in pivots])

    def lines(self, digits: int | None) -> list[str]:
        lines, names = [], list(map(as_latex, self.variables))
        taken = [*self.variables, *self.problem.parameters]
        r, u, z = (unused_stem(letters, taken) for letters in ("rd", "uv", "zw"))
        radial_parts = {log: _radial_part(log, r) for log in set(self._radial_logs)}
        for k, (label, law) in enumerate(zip(self.labels, self.laws)):
            radial, constant = radial_parts[self._radial_logs[k]]
            weight = (self._log_weight(k) + constant).evalf(LATEX_DIGITS)
            lines += broken_equation(rf"\ln g_{{{label}}}", added([radial, as_latex(weight)]), "=")
            lines.append(rf"\text{{where }} {r}^2 &= \sum_{{j=1}}^{{{law.dimension}}} {z}_j^2")
            for j, (x, centre) in enumerate(zip(names, self._centre(law, digits)), 1):
                lines.append(f"{u}_{{{j}}} &= {added([x, as_latex(-centre)]) if centre else x}")
            for j, row in enumerate(law.whitening.matrix.tolist(), 1):
                lines += _linear_form(f"{z}_{{{j}}}", row, u)
        return lines


def _is_regular(law: Distribution) -> bool:
    return not law.free_symbols and not law.is_singular


def _radial_part(log: Expr, r: str) -> tuple[str, Expr]:
    """Return a standard log density as LaTeX in the distance r, and its constant term."""
    constant, rest = log.as_independent(SQUARE, as_Add=True)
    return as_latex(rest.xreplace({SQUARE: sympy.Symbol(r) ** 2}).evalf(LATEX_DIGITS)), constant


def _has_long_inverse(law: Elliptical) -> bool:
    """Whether the exact quadratic form would be written in decimals in any case."""
    if law.is_rounded:
        return True
    inverse = law.precision_values
    return is_rational(inverse) and any(entry.q > 10**DOUBLE_DIGITS for entry in inverse.flat)


def _linear_form(name: str, weights: Sequence[float], u: str) -> list[str]:
    """Return name = the sum of weight*u_j in LaTeX, without the seconds that SymPy would take."""
    terms = []
    for j, weight in enumerate(weights, 1):
        digits, _, exponent = f"{weight:.{LATEX_DIGITS}g}".partition("e")
        power = rf" \cdot 10^{{{int(exponent)}}}" if exponent else ""
        if weight:
            terms.append(f"{digits}{power} {u}_{{{j}}}")
    return broken_equation(name, added(terms), r"\approx")
