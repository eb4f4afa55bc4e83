"""The Hellinger transform of classes on the line, cell by cell of their common support."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import sympy
from sympy import Add, Expr, Mul, Rational

from ..._exact.forms import power, substitute
from ..._exact.quantities import ONE, from_expr, to_expr
from ..._numerics import arb, fmpq
from ..._numerics.caching import cached_property
from ..._roots.terms import X, shown
from ..._solvers.line.common_cells import terms_by_cell
from ..._solvers.power_integral import PowerIntegral, SharedCell
from ...distributions.formulas.geometric_means import MAX_WRITTEN_TERMS
from ...distributions.univariate import Univariate
from ...errors import NoClosedForm
from .least_formula import least_of
from .transform import HellingerTransform, Weights

MAX_SOLVED_CELLS = 8  # with more, the least of a sum of numbers is too long a formula to read


class LineTransform(HellingerTransform):
    """In closed form where each class is one exponential, and otherwise by sums or quadrature."""

    def __init__(self, classes: Sequence[Univariate]) -> None:
        super().__init__(classes)
        self.laws, self.discrete = classes, classes[0].discrete

    def __reduce__(self) -> tuple[object, ...]:
        return LineTransform, (self.laws,)

    @cached_property
    def cells(self) -> list[SharedCell]:
        """The cells of the common support, from left to right."""
        cells = terms_by_cell(self.laws)
        return [SharedCell(low, high, terms) for low, high, terms in cells if all(terms)]

    def affinity_formula(self) -> Expr | None:
        if len(self.cells) > MAX_WRITTEN_TERMS and not any(law.free_symbols for law in self.laws):
            return None
        if not (self.discrete or all(cell.is_simple for cell in self.cells)):
            return None
        count, parts = len(self.laws), []
        for cell in self.cells:
            mass = cell.geometric_mean_mass([ONE / count] * count, self.discrete)
            size = to_expr(cell.high) - to_expr(cell.low)
            if mass is not None:
                parts.append(mass * power(Mul(*cell.constants), Rational(1, count)))
            elif self.discrete and size.is_Integer and size <= MAX_WRITTEN_TERMS:
                mean = Mul(*(power(shown(own), Rational(1, count)) for own in cell.terms))
                parts += [substitute(mean, {X: to_expr(cell.low) + k}) for k in range(size)]
            else:
                return None
        return Add(*parts)

    def least_formula(self, weights: Weights) -> Expr | None:
        if not all(cell.is_simple for cell in self.cells):
            return None
        has_symbols = any(part.free_symbols for part in (*self.laws, *weights))
        if len(self.cells) > (MAX_WRITTEN_TERMS if has_symbols else MAX_SOLVED_CELLS):
            return None
        with suppress(NoClosedForm):
            return least_of(partial(self._in_exponent, weights), partial(self.at_half, weights))
        return None

    def _in_exponent(self, weights: Weights, s: sympy.Symbol) -> Expr | None:
        """Return the integral of (w0 f0)**s * (w1 f1)**(1 - s) as a formula."""
        parts = []
        for cell in self.cells:
            mass = cell.geometric_mean_mass((from_expr(s), 1 - from_expr(s)), self.discrete)
            if mass is None:
                return None
            null, other = map(Mul, weights, cell.constants)
            parts.append(mass * other * power(null / other, s))
        return Add(*parts)

    @cached_property
    def _integral(self) -> PowerIntegral:
        return PowerIntegral(self.cells, self.discrete)

    def enclose(self, exponents: Sequence[fmpq], bits: int) -> arb:
        return self._integral.enclose(exponents, bits)
