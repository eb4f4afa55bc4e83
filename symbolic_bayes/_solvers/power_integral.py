"""The integral of a product of powers of densities on the line, in balls."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sympy import Expr, Mul, Pow

from .._exact.quantities import Value, ascending, to_ball, to_double, to_expr
from .._numerics import Diverges, arb, ball_function, converge, current_bits, fmpq, precision
from .._numerics.caching import cached_property
from .._numerics.quadrature import SPARED_BITS, definite_integral
from .._numerics.ranges import RangeFunction, range_function
from .._numerics.summation import MAX_TERMS, sum_from_peak
from .._roots.terms import Term, X, is_plain, shown
from ..distributions.evaluation.tails import breakpoints_inside
from ..distributions.formulas.geometric_means import geometric_mean_mass
from ..errors import InvalidInput, NoClosedForm, Undecided


class SharedCell(NamedTuple):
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


class PowerIntegral:
    """The integral, or for counts the sum, over the cells of the classes' common support."""

    def __init__(self, cells: Sequence[SharedCell], discrete: bool) -> None:
        self.cells, self.discrete = cells, discrete

    def enclose(self, exponents: Sequence[fmpq], bits: int) -> arb:
        """Enclose it to so many bits, with an exponent for each class."""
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


def _ranges(cell: SharedCell, exponents: Sequence[fmpq]) -> RangeFunction | None:
    """Return bounds on the product of the powers, by which quadrature finds its peaks."""
    powers = (Pow(shown(own), to_expr(s), evaluate=False) for own, s in zip(cell.terms, exponents))
    return range_function(Mul(*powers, evaluate=False), X)


def _remembered(cell: SharedCell) -> Callable[[arb], list[arb]]:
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
