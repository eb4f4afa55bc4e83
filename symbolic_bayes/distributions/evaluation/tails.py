"""The mass between two points: from the nearer tail, or else by quadrature or summation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple

import sympy
from sympy import Expr, S

from ..._exact.compiling import value_function
from ..._exact.computed import NumericConstant, fingerprint
from ..._exact.constants import NumericIntegral
from ..._exact.forms import substitute
from ..._exact.quantities import (
    BASE_BITS,
    ONE,
    Quantity,
    Value,
    from_expr,
    guarded,
    less,
    no_closed_form,
    rough_ball,
    symbols_in,
    to_ball,
    to_double,
    to_expr,
    total,
)
from ..._numerics import arb, ball_function, converge, precision, to_float
from ..._numerics.summation import sum_from_peak
from ..._roots.polynomials import rational_polynomial
from ..._roots.terms import ExpTerm, Term, X

MAX_LINES = 6  # changes of variable that are tried for the shortest integrand
MAX_WRITTEN_TERMS = 12  # a longer sum is given as one number
Function = Callable[[Sequence[Value]], Value]


class Tails(NamedTuple):
    """The masses below and above a point, as functions of (point, *parameters).

    They add up to ``whole``. ``cdf`` is 0 at ``start`` and ``sf`` is 0 at ``end``; either of those
    may be None. A finite point given to ``mass`` must be that very object to count as that end.
    """

    cdf: Function
    sf: Function
    whole: Value
    centre: Function
    parameters: Sequence[Value]
    start: Value | None
    end: Value | None

    def mass(self, low: Value, high: Value) -> Value:
        """Return the mass between two points."""
        first, last = (low, *self.parameters), (high, *self.parameters)
        to_end = high is self.end or type(high) is float
        if low is self.start or type(low) is float:
            if to_end:
                return self.whole
            mass = self.cdf(last)
        elif to_end:
            mass = self.sf(first)
        elif rough_ball(low) > rough_ball(self.centre(first)):
            mass = self.sf(first) - self.sf(last)
        else:
            mass = self.cdf(last) - self.cdf(first)
        # With symbols the nearer tail is not known, so the formula is guarded against cancellation.
        return guarded(mass) if type(mass) is Quantity and not mass.ball.is_finite() else mass


def mass_of(terms: Sequence[Term], low: Value, high: Value) -> Value:
    """Return the mass of some terms between two points, the lower first."""
    masses = []
    for weight, kernel in terms:
        start, stop = kernel.low, kernel.high
        # An infinite end cuts off nothing, and needs no comparison.
        if type(low) is not float and (type(start) is float or less(start, low)):
            start = low
        if type(high) is not float and (type(stop) is float or less(high, stop)):
            stop = high
        if (start is low and stop is high) or less(start, stop):
            assert kernel.mass
            mass = kernel.mass(start, stop)
            masses.append(mass if weight is ONE else weight * mass)
    return total(masses)


def area(kernel: ExpTerm, low: Value, high: Value) -> Value:
    """Return the mass of a kernel that has no distribution function."""
    density = kernel.shown()
    if symbols := (density.free_symbols - {X}) | symbols_in(low) | symbols_in(high):
        raise no_closed_form(symbols, "a density has no distribution function in closed form")
    points = [to_expr(point) for point in breakpoints_between(kernel, low, high)]
    if low is kernel.low and high is kernel.high:
        return from_expr(_standard_area(density, points))
    return from_expr(NumericIntegral(density, X, *points))


def summed(kernel: ExpTerm, low: Value, high: Value) -> Value:
    """Return the mass at low <= x < high of a discrete kernel with one peak and no cdf."""
    formula = kernel.shown()
    if symbols := (formula.free_symbols - {X}) | symbols_in(low) | symbols_in(high):
        raise no_closed_form(symbols, "a count has no distribution function in closed form")
    start, stop = to_double(low), to_double(high)
    if stop - start <= MAX_WRITTEN_TERMS:
        probability = value_function(formula, [X])
        return total([probability([ONE * k]) for k in range(int(start), int(stop))])
    marks = kernel.breakpoints()
    centre = to_double(marks[len(marks) // 2])
    peak = int(min(max(centre, start), stop - 1))
    evaluate = partial(_sum_to_bits, formula, peak, start, stop)
    return from_expr(NumericConstant("Sum", fingerprint(formula, start, stop), evaluate))


def _sum_to_bits(formula: Expr, peak: int, start: float, stop: float, bits: int) -> arb:
    probability = ball_function(formula, [X])
    return converge(lambda: sum_from_peak(lambda k: probability(arb(k)), peak, start, stop), bits)


def _standard_area(density: Expr, points: list[Expr]) -> Expr:
    """Integrate in the variable that makes the formula shortest, so that a shape has one mass."""
    areas = []
    for offset, slope in sorted(set(_lines_in(density)))[:MAX_LINES] or [(S.Zero, S.One)]:
        for side in (1, -1):
            formula = substitute(density, {X: (side * X - offset) / slope})
            ends = [side * (slope * point + offset) for point in points]
            if side * slope < 0:
                ends.reverse()
            size, shape = (formula / abs(slope)).as_independent(X, as_Add=False)
            text = str(shape)
            order = sympy.count_ops(shape), ends[0].is_infinite, len(text), text, str(ends[0])
            areas.append((order, size, shape, ends))
    _, size, shape, ends = min(areas, key=itemgetter(0))
    return size * NumericIntegral(shape, X, *ends)


def _lines_in(expr: Expr) -> Iterator[tuple[Expr, ...]]:
    """Yield the offset and the slope of each largest part of a formula that is a line in ``X``."""
    line = rational_polynomial(expr)
    if line is not None and line.degree() == 1:
        yield tuple(map(to_expr, line.coeffs()))
    else:
        for part in expr.args:
            yield from _lines_in(part)


def breakpoints_inside(kernels: Iterable[ExpTerm], low: Value, high: Value) -> list[Value]:
    """Return the breakpoints of some kernels that lie strictly between two ends, unsorted."""
    marks = (mark for kernel in kernels for mark in kernel.breakpoints())
    return [mark for mark in marks if less(low, mark) and less(mark, high)]


def breakpoints_between(kernel: ExpTerm, low: Value, high: Value) -> list[Value]:
    """Return the two ends, and the kernel's breakpoints between them."""
    return [low, *breakpoints_inside([kernel], low, high), high]


def narrow_features(terms: Sequence[Term]) -> list[float]:
    """Return where a density has spikes, dips or steps away from the breakpoints of its terms."""
    from ..._numerics.quadrature import hidden_features

    with precision(BASE_BITS):
        masses = [kernel.mass(kernel.low, kernel.high) for _, kernel in terms if kernel.mass]
    if not any(to_expr(mass).has(NumericIntegral) for mass in masses):
        return []  # the shapes that have a distribution function have no such features
    places = []
    for weight, kernel in terms:
        points = [partial(to_ball, x) for x in breakpoints_between(kernel, kernel.low, kernel.high)]
        size = to_float(rough_ball(weight), 53)
        places += hidden_features(sympy.Mul(size, kernel.shown(), evaluate=False), X, points)
    return places
