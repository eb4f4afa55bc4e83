"""The Hellinger transform of classes on the line, cell by cell of their common support."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Mul, Pow, Rational

from ..._exact.forms import power, substitute
from ..._exact.quantities import ONE, Value, ascending, from_expr, to_ball, to_double, to_expr
from ..._numerics import Diverges, arb, ball_function, converge, current_bits, fmpq, precision
from ..._numerics.caching import cached_property
from ..._numerics.quadrature import SPARED_BITS, definite_integral
from ..._numerics.ranges import RangeFunction, range_function
from ..._numerics.summation import MAX_TERMS, sum_from_peak
from ..._roots.terms import Term, X, is_plain, overlay, shown
from ...distributions.evaluation.tails import breakpoints_inside
from ...distributions.formulas.geometric_means import MAX_WRITTEN_TERMS, geometric_mean_mass
from ...distributions.univariate import Univariate
from ...errors import InvalidInput, NoClosedForm, Undecided
from .least_formula import least_of
from .transform import HellingerTransform, Weights

MAX_SOLVED_CELLS = 8  # with more, the least of a sum of numbers is too long a formula to read


class _SharedCell(NamedTuple):
    """An interval on which every class has mass, and the terms of each there."""

    low: Value
    high: Value
    terms: Sequence[list[Term]]

    @property
    def points(self) -> list[Value]:
        """Its ends, with every class's peaks between."""
        kernels = (kernel for own in self.terms for _, kernel in own)
        peaks = breakpoints_inside(kernels, self.low, self.high)
        return [self.low, *ascending(peaks), self.high]

    @property
    def is_simple(self) -> bool:
        """Whether each class is a single exponential here."""
        return all(len(own) == 1 and is_plain(own[0]) for own in self.terms)

    @property
    def constants(self) -> list[Expr]:
        """The factor before the kernel of each class, where each has one term."""
        return [to_expr(weight * kernel.scale * kernel.norm) for ((weight, kernel),) in self.terms]

    def geometric_mean_mass(self, exponents: Sequence[Value], discrete: bool) -> Expr | None:
        """Return H over the cell, without the ``constants``, if it has a formula."""
        if not self.is_simple:
            return None
        kernels = [own[0].kernel for own in self.terms]
        try:
            with suppress(NoClosedForm):
                return geometric_mean_mass(kernels, exponents, self.low, self.high, discrete)
        except Diverges:  # H is at most 1, so no values of the symbols reach this case
            raise InvalidInput("no values of the symbols make all the classes densities") from None
        return None


class LineTransform(HellingerTransform):
    """In closed form where each class is one exponential, and otherwise by sums or quadrature."""

    def __init__(self, classes: Sequence[Univariate]) -> None:
        super().__init__(classes)
        self.laws, self.discrete = classes, classes[0].discrete

    def __reduce__(self) -> tuple[object, ...]:
        return LineTransform, (self.laws,)

    @cached_property
    def cells(self) -> list[_SharedCell]:
        """The cells of the common support, from left to right."""
        weighted = [law.weighted(ONE) for law in self.laws]
        # Terms are told apart by identity, as two classes may share their kernels.
        owners = {id(term): index for index, own in enumerate(weighted) for term in own}
        points, groups = overlay([term for own in weighted for term in own])
        cells = []
        for (low, high), group in zip(pairwise(points), groups):
            terms = [[t for t in group if owners[id(t)] == k] for k in range(len(weighted))]
            if all(terms):
                cells.append(_SharedCell(low, high, terms))
        return cells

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

    def enclose(self, exponents: Sequence[fmpq], bits: int) -> arb:
        return converge(partial(self._total, exponents), bits, "the Hellinger integral")

    @cached_property
    def _densities(self) -> list[Callable[[arb], list[arb]]]:
        return [_remembered(cell) for cell in self.cells]

    def _total(self, exponents: Sequence[fmpq]) -> arb:
        total = arb(0)
        for cell, densities in zip(self.cells, self._densities):
            blend = partial(_blend, densities, exponents)
            if self.discrete:
                total += _sum(blend, list(map(to_double, cell.points)))
            else:
                points = [partial(to_ball, x) for x in cell.points]
                with precision(current_bits() - SPARED_BITS):  # it has guard bits of its own
                    part = definite_integral(blend, points, ranges=_ranges(cell, exponents))
                total += part.ball
        return total


def _ranges(cell: _SharedCell, exponents: Sequence[fmpq]) -> RangeFunction | None:
    """Return bounds on the product of the powers, by which quadrature finds its peaks."""
    powers = (Pow(shown(own), to_expr(s), evaluate=False) for own, s in zip(cell.terms, exponents))
    return range_function(Mul(*powers, evaluate=False), X)


def _remembered(cell: _SharedCell) -> Callable[[arb], list[arb]]:
    """Return the densities as one function, which keeps its values for the next exponents."""
    functions = [ball_function(shown(own), [X]) for own in cell.terms]
    known: dict[tuple[arb, arb, int], list[arb]] = {}

    def densities(x: arb) -> list[arb]:
        key = x.mid(), x.rad(), current_bits()
        if key not in known:
            known[key] = [function(x) for function in functions]
        return known[key]

    return densities


def _blend(densities: Callable[[arb], list[arb]], exponents: Sequence[fmpq], x: arb) -> arb:
    """Enclose the product of the powers, also where a density's ball reaches down to 0."""
    values = densities(x)
    is_positive = all(value > 0 for value in values)
    if not is_positive:
        values = [value.abs_upper() for value in values]
        if any(value.is_zero() for value in values):
            return arb(0)
    product = math.prod(map(pow, values, exponents), start=arb(1))
    return product if is_positive else product.union(0)


def _sum(term: Callable[[arb], arb], points: Sequence[float]) -> arb:
    """Add every term between the outermost peaks, as there may be dips; beyond, they only fall."""
    low, *peaks, high = points
    inner = peaks or [end for end in (low, high - 1) if math.isfinite(end)][:1] or [0]
    first, last = math.floor(inner[0]), math.floor(inner[-1])
    if last - first > MAX_TERMS:
        raise Undecided(
            f"the classes spread over more than {MAX_TERMS:,} values; use continuous ones"
        )
    below = sum_from_peak(lambda k: term(arb(k)), first - 1, low, first)
    above = sum_from_peak(lambda k: term(arb(k)), last, last, high)
    return below + sum(term(arb(k)) for k in range(first, last)) + above
