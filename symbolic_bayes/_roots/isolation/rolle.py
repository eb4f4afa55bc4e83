"""Bracket every root by Rolle's theorem: between two turning points there is at most one.

Dividing a sum by one of its parts and differentiating leaves a sum with one part fewer, and at last
a polynomial. So the roots of each sum cut the interval into pieces on which the one before is
monotone. This is the argument behind Laguerre's rule of signs for exponential sums. It needs no
search, and no scale troubles it, but it stops at a multiple root. For two classes of different
families it takes a third of the time of the search, which is why both are here.
"""

import contextlib
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

import sympy

from ..._exact.quantities import BASE_BITS, ONE, ZERO, Value, as_fraction, rough_ball
from ..._numerics import (
    arb,
    arb_poly,
    current_bits,
    fmpq,
    fmpq_poly,
    precision,
    precisions,
)
from ..._numerics.roots import Function, narrowed, widen
from ...errors import Undecided
from ..bases import LOG_X
from ..bisection import SPLIT_FRACTIONS
from ..polynomials import MAX_DEGREE
from ..terms import Exponent, Term, is_plain
from .difference import ScaledDifference
from .exp_polynomials import (
    LINE,
    NOUGHT,
    UNIT,
    Sum,
    Summand,
    Unsettled,
    as_function,
    collected,
    constant,
    derivative,
    leading_term,
    parts_of,
    product,
)

HIGH_BITS = 320  # what is not settled at this precision is left to the search
MAX_PARTS = 5  # the degrees double with each part that is removed
MAX_STRIDES = 150  # each four times the last, which reaches 1e90
RootBracket = tuple[arb, arb, bool]  # two exact points with one root between, and whether it rises


def brackets_by_rolle(
    difference: ScaledDifference, low: Value, high: Value
) -> tuple[list[RootBracket], int] | None:
    """Return a bracket for each change of sign, and the last sign; None if the method fails."""
    if len(difference.terms) > MAX_PARTS or not {type(low), type(high)} <= {float, fmpq}:
        return None
    for bits in precisions(BASE_BITS, HIGH_BITS, growth=4):
        with contextlib.suppress(Unsettled, Undecided), precision(bits):
            interval = _Interval(low, high)
            if difference.is_ratio:
                return interval.of_ratio(difference.exponents[0], difference.at)
            return interval.of_sum(collected(map(_as_part, difference.terms)), difference.at)
    return None


def _as_part(term: Term) -> Summand:
    weight, kernel = term
    polynomial, basis_functions = kernel.exponent
    power = basis_functions.get(LOG_X, ZERO)
    is_rational = all(type(number) is fmpq for number in (power, *polynomial))
    if not (is_rational and is_plain(term) and basis_functions.keys() <= {LOG_X}):
        raise Unsettled
    exponent = fmpq_poly(list(map(as_fraction, polynomial)))
    return Summand(UNIT, as_fraction(power), exponent, 0, weight * kernel.scale * kernel.norm)


def _slope(ratio: Exponent) -> tuple[Sum, Sum]:
    """Return the derivative of a log ratio as a fraction whose denominator is positive."""
    plain, logarithms = [], []
    for k, coefficient in enumerate(ratio.polynomial[1:], 1):
        plain += product(constant(coefficient), [Summand(UNIT.left_shift(k))])
    for basis_function, coefficient in ratio.basis_functions.items():
        if isinstance(basis_function, sympy.log) and basis_function != LOG_X:
            logarithms.append((constant(coefficient), parts_of(basis_function.args[0])))
        else:
            plain += product(constant(coefficient), parts_of(basis_function))
    top, bottom = collected(derivative(plain)), [Summand(UNIT)]
    for factor, base in logarithms:
        top = collected(product(top, base) + product(product(factor, derivative(base)), bottom))
        bottom = product(bottom, base)
    return top, bottom


def _sign(value: arb) -> int:
    if not (value > 0 or value < 0):
        raise Unsettled
    return 1 if value > 0 else -1


class _Interval:
    """An open interval whose ends are fractions or infinite."""

    def __init__(self, low: Value, high: Value) -> None:
        self.ends = (low, -1), (high, 1)
        self.low, self.high = rough_ball(low), rough_ball(high)
        self.share = arb(2) ** -(current_bits() // 2)

    def of_ratio(self, ratio: Exponent, function: Function) -> tuple[list[RootBracket], int]:
        """A log ratio tends to infinity where its slope has no finite integral."""
        top, bottom = _slope(ratio)
        signs = []
        for end, side in self.ends:
            (growth, slope), (unit, _) = (
                leading_term(top, end, side),
                leading_term(bottom, end, side),
            )
            # In t, the slope of a finite limit falls faster than 1/t, or grows more slowly than t.
            border = unit._replace(power=unit.power + (-1 if type(end) is float else 1))
            if growth.versus(border) >= 0:
                signs.append(side * slope)
            else:
                signs.append(_sign(function(rough_ball(end))))
        return self._brackets(function, self.roots(top), *signs), signs[1]

    def of_sum(self, parts: Sum, function: Function) -> tuple[list[RootBracket], int]:
        """Return the brackets of a sum, and its last sign; ``function`` has the sum's sign."""
        first, last = (leading_term(parts, *end)[1] for end in self.ends)
        degree = max(part.polynomial.degree() for part in parts)
        if len(parts) > MAX_PARTS + 1 or degree > MAX_DEGREE:
            raise Unsettled
        pivot = min(parts, key=lambda part: (-part.logs, part.polynomial.degree()))
        # The slope of the sum over the pivot, times the square of the pivot's polynomial.
        divisor, rest = pivot.polynomial, [part for part in parts if part is not pivot]
        others = product(rest, [Summand(UNIT, -pivot.power, -pivot.exponent)])
        slope = product(derivative(others), [Summand(divisor)])
        slope += product(others, [Summand(-divisor.derivative())])
        if pivot.logs:
            square = pivot.logs * divisor * divisor
            slope.append(Summand(square, -ONE, NOUGHT, pivot.logs - 1, pivot.size))
        cuts = self.roots(collected(slope)) + self._polynomial_roots(divisor)
        return self._brackets(function, cuts, first, last), last

    def roots(self, parts: Sum) -> list[arb]:
        """Return balls that hold every change of sign of a sum."""
        common = reduce(fmpq_poly.gcd, [part.polynomial for part in parts], NOUGHT)
        if common.degree() > MAX_DEGREE:
            raise Unsettled
        roots = self._polynomial_roots(common)
        if len(parts) > 1 or any(part.logs for part in parts):
            if common.degree():
                parts = [part._replace(polynomial=part.polynomial // common) for part in parts]
            function = as_function(parts)
            roots += self._narrowed(function, self.of_sum(parts, function)[0])
        return roots

    def _narrowed(self, function: Function, brackets: Sequence[RootBracket]) -> list[arb]:
        return [
            arb.union(*narrowed(function, low, high, rising, self.share, (high - low) * self.share))
            for low, high, rising in brackets
        ]

    def _polynomial_roots(self, polynomial: fmpq_poly) -> list[arb]:
        if polynomial.degree() < 1:
            return []
        polynomial //= polynomial.gcd(polynomial.derivative())
        for end, _ in self.ends:
            if type(end) is fmpq and not polynomial(end):
                polynomial //= LINE - end
        if polynomial.degree() > 2:
            function, parts = arb_poly(polynomial), [Summand(polynomial)]
            signs = (leading_term(parts, *end)[1] for end in self.ends)
            turns = self._polynomial_roots(polynomial.derivative())
            return self._narrowed(function, self._brackets(function, turns, *signs))
        c, b, a = polynomial[0], polynomial[1], polynomial[2]
        if not a:
            roots = [arb(-c / b)] if b else []
        elif (discriminant := b * b - 4 * a * c) > 0:
            large = -(arb(discriminant).sqrt() * (1 if b > 0 else -1) + b) / 2
            roots = [large / a, c / large]
        else:
            roots = []
        return [root for root in roots if _sign(root - self.low) > 0 > _sign(root - self.high)]

    def _brackets(
        self, function: Function, cuts: list[arb], first: int, last: int
    ) -> list[RootBracket]:
        """Bracket each change of sign of a function that has at most one between two cuts."""
        if not cuts:
            if first == last:
                return []
            cuts = [self._inside()]
        cuts.sort(key=arb.mid)
        inner = [(cut, _sign(function(cut))) for cut in cuts]
        signed = [(self.low, first), *inner, (self.high, last)]
        brackets = []
        for (left, before), (right, after) in pairwise(signed):
            if before == after:
                continue
            if left is self.low:
                right, left = self._outwards(function, right.mid(), left, before)
            elif right is self.high:
                left, right = self._outwards(function, left.mid(), right, after)
            brackets.append((left.mid(), right.mid(), after > 0))
        return brackets

    def _inside(self) -> arb:
        low, high = self.low, self.high
        if not low.is_finite():
            low = high - 2 * abs(high) - 2 if high.is_finite() else arb(-1)
        if not high.is_finite():
            high = low + abs(low) + 2
        return (low + (high - low) * SPLIT_FRACTIONS[0]).mid()

    def _outwards(self, function: Function, start: arb, end: arb, sign: int) -> tuple[arb, arb]:
        """Stride towards an end until the sign is that of the end, and return the last stride."""
        before = start

        def point_at(distance: int) -> arb:
            if end.is_finite():
                return (end + (start - end) / (1 + 3 * distance)).mid()
            return (start + distance * (abs(start) / 2 + 1 + SPLIT_FRACTIONS[0]) * end.sgn()).mid()

        def is_past(distance: int) -> bool:
            nonlocal before
            point = point_at(distance)
            if not self.low < point < self.high:
                raise Unsettled
            value = function(point) * sign
            if value < 0:
                before = point
            return value > 0

        distances = widen(is_past, 0, 1, growth=4, max_strides=MAX_STRIDES)
        if distances is None:
            raise Unsettled
        return before, point_at(distances[1])
