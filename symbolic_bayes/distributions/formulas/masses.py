"""Give the terms of a typed formula their masses, and check that it could be a density."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby, pairwise, product

import sympy
from sympy import Expr, S

from ..._exact.compiling import value_function
from ..._exact.derivatives import derivative
from ..._exact.quantities import (
    INFINITY,
    ONE,
    ZERO,
    Quantity,
    Value,
    accurate_ball,
    ascending,
    compare,
    from_expr,
    less,
    rough_ball,
    sign,
    symbols_in,
    to_double,
    to_expr,
)
from ..._inputs.probabilities import in_brief
from ..._numerics import MAX_BITS, Diverges, arb, ball_function, to_fraction
from ..._numerics.balls import magnitude
from ..._roots.formulas import constant_sign, signs_of, terms_of
from ..._roots.polynomials import coefficients_of
from ..._roots.terms import Exponent, ExpTerm, Term, X, overlay, shown
from ...errors import InvalidInput, Undecided
from ..evaluation.tails import Tails, area, breakpoints_inside, mass_of
from .antiderivatives import antiderivative
from .antiderivatives.record import Antiderivative, middle_of
from .known_families import family_terms
from .symmetry import even_part

MODE_SEARCH_WORK = 3000  # about 300 halvings; quadrature has its own, rougher search for peaks
TURN_BITS = 160  # enough to hit a peak that is 1e-45 of its distance from 0 wide
# Where these hinder the search for turning points, those of the rest of the exponent must do.
BESSELS = sympy.besseli, sympy.besselk  # slow to search
WAVES = sympy.sin, sympy.cos  # may turn for ever
SAMPLE_POWERS = sorted(range(-40, 120, 2), key=abs)  # of 2: from 1e-12 to 1e35 away from a peak
Mass = Callable[[Value, Value], Value]


def typed_terms(expr: Expr, low: Value, high: Value) -> list[Term]:
    """Return the terms of a formula in ``X`` between two points; refuse it if ever negative."""
    if low == -INFINITY and high == INFINITY and (terms := family_terms(expr)):
        return terms
    terms = _terms_with_masses(expr, low, high)
    for _, kernel in terms:
        _require_positive_gammas(kernel)
    if all(kernel.factor.is_nonnegative and sign(weight) > 0 for weight, kernel in terms):
        return terms
    place = _negative_in_tail(terms) or _negative_interval(terms, low, high)
    if place:
        raise InvalidInput(f"{expr} is negative {place}; correct it, or give it a support")
    return terms


def _require_positive_gammas(kernel: ExpTerm) -> None:
    """Refuse a gamma function of a negative number, whose logarithm would lose its sign."""
    for function in kernel.exponent.basis_functions:
        if isinstance(function, sympy.loggamma) and function.free_symbols == {X}:
            (z,) = function.args
            if z.is_polynomial(X) and constant_sign(z, kernel.low, kernel.high) != 1:
                raise Undecided(
                    f"the formula holds gamma({z}), whose argument is negative on part of the "
                    "support; write it with positive arguments, by gamma(z) = gamma(z + 1)/z"
                )


def _negative_interval(terms: list[Term], low: Value, high: Value) -> str | None:
    """Say where a sum is negative, if the search for its changes of sign finds such a place."""
    points, signs = signs_of(terms, low, high)
    for (start, stop), side in zip(pairwise([low, *points, high]), signs):
        if side < 0:
            return f"for {in_brief(start)} < x < {in_brief(stop)}"
    return None


def _negative_in_tail(terms: list[Term]) -> str | None:
    """Say where a sum with waves is negative, if it is so at a sample of an endless interval.

    The search leaves out a tail of waves by its mass, in which negative parts would cancel.
    """
    ends, cells = overlay(terms)
    for (low, high), cell in zip(pairwise(ends), cells):
        formula = shown(cell)
        is_endless = float in (type(low), type(high))
        if not (is_endless and formula.has(*WAVES) and formula.free_symbols == {X}):
            continue
        density = ball_function(formula, [X])
        marks = {0.0, *map(to_double, breakpoints_inside((k for _, k in cell), low, high))}
        start, stop = rough_ball(low), rough_ball(high)
        for power, mark, side in product(SAMPLE_POWERS, sorted(marks), (1, -1)):
            x = mark + side * arb(2) ** power
            if start < x < stop and density(x) < 0:
                return f"at x = {float(x):.12g}"
    return None


def _terms_with_masses(expr: Expr, low: Value, high: Value) -> list[Term]:
    terms = terms_of(expr, low, high)
    for _, cell in groupby(terms, key=lambda term: id(term.kernel.low)):
        give_masses(list(cell))
    return terms


def give_masses(terms: list[Term]) -> None:
    """Give the terms on one interval their ``mass`` and ``breakpoints``, each found on demand."""
    masses = cache(partial(_masses, terms))
    for index, (_, kernel) in enumerate(terms):
        kernel.breakpoints = cache(partial(_breakpoints, kernel))
        kernel.mass = lambda low, high, index=index: masses()[index](low, high)


def _masses(terms: list[Term]) -> list[Mass]:
    """Return the mass of each term's kernel, or else that of their sum, all put on the first term.

    Quadrature has no relative accuracy on a term that changes sign, which may integrate to 0. If
    there is one, the sum is integrated. So it is if infinite masses may cancel, as in
    1/x**2 - exp(-x**2)/x**2, or if the mass of the whole interval comes from an even part.
    """
    kernels = [term.kernel for term in terms]
    weight, first = terms[0]
    even = None
    try:
        closed = list(map(closed_mass, kernels))
        if not all(closed):
            even = even_part(shown(terms), first.low, first.high)
        if even is None and (masses := _separate_masses(terms, closed)):
            return masses
    except Diverges:
        if not _may_cancel(terms):
            raise
    marks = cache(lambda: ascending([mark for kernel in kernels for mark in kernel.breakpoints()]))
    whole = replace(first, shown=partial(shown, terms), breakpoints=marks)
    even_terms = [] if even is None else _terms_with_masses(even, first.low, first.high)

    def mass_of_sum(low: Value, high: Value) -> Value:
        if even_terms and compare(low, first.low) == 0 == compare(high, first.high):
            return mass_of(even_terms, low, high) / (ONE * weight)
        return area(whole, low, high) / (ONE * weight)

    return [mass_of_sum, *(lambda low, high: ZERO for _ in terms[1:])]


def _separate_masses(terms: list[Term], closed: list[Mass | None]) -> list[Mass] | None:
    """Return a mass for each term, unless one that has no closed form may change sign."""
    kernels = [term.kernel for term in terms]
    if not all(mass or kernel.factor.is_nonnegative for mass, kernel in zip(closed, kernels)):
        return None
    masses = [mass or partial(area, kernel) for mass, kernel in zip(closed, kernels)]
    if _may_cancel(terms):
        for mass, kernel in zip(masses, kernels):
            mass(kernel.low, kernel.high)  # which raises if it is infinite
    return masses


def _may_cancel(terms: list[Term]) -> bool:
    return any(sign(term.weight) < 0 for term in terms)


def closed_mass(kernel: ExpTerm) -> Mass | None:
    """Return the mass by a distribution function, or by one for each side of the middle."""
    if tails := _tails(kernel):
        return partial(_mass, tails)
    middle = middle_of(kernel)
    if not (less(kernel.low, middle) and less(middle, kernel.high)):
        return None
    halves = [replace(kernel, high=middle), replace(kernel, low=middle)]
    terms = [
        Term(ONE, replace(half, mass=partial(_mass, tails)))
        for half in halves
        if (tails := _tails(half))
    ]
    return partial(mass_of, terms) if len(terms) == 2 else None


def _mass(found: Tails, low: Value, high: Value) -> Value:
    if (type(low) is float and found.start is None) or (type(high) is float and found.end is None):
        raise Diverges("the integral is infinite")
    return found.mass(low, high)


def _tails(kernel: ExpTerm) -> Tails | None:
    found = antiderivative(kernel)
    if found is None:
        return None
    found = found.times(to_expr(kernel.scale))
    start = _vanishing_end(found, found.start, kernel.low)
    end = _vanishing_end(found, found.end, kernel.high)
    below, above, centre = (
        value_function(part, [X]) for part in (found.below, found.above, found.centre)
    )
    return Tails(below, above, from_expr(found.whole), centre, (), start, end)


def _vanishing_end(found: Antiderivative, zero: Expr | None, end: Value) -> Value | None:
    """Return an end of the support if it is the ``zero`` of a tail. Refuse one that is a pole."""
    if zero is not None and compare(from_expr(zero), end) == 0:
        return end
    if type(end) is not float:
        value = found.below.xreplace({X: to_expr(end)})
        if value.has(S.ComplexInfinity, S.NaN, S.Infinity):
            raise Diverges(f"the integral is infinite at {in_brief(end)}")
    return None


def _breakpoints(kernel: ExpTerm) -> list[Value]:
    """Return the exponent's turning points, and the centre of each line and parabola."""
    marks: list[Value] = []
    for part in sympy.preorder_traversal(kernel.shown()):
        coefficients = coefficients_of(part) if part.is_Add else None
        if coefficients and len(coefficients) in (2, 3):
            degree = len(coefficients) - 1
            marks.append(-coefficients[-2] / (ONE * degree * coefficients[-1]))
    polynomial, basis_functions = kernel.exponent
    plain = {f: c for f, c in basis_functions.items() if not f.has(*BESSELS, *WAVES)}
    turns = _turning_points(kernel.exponent, kernel.low, kernel.high)
    if turns is None and len(plain) < len(basis_functions):
        turns = _turning_points(Exponent(polynomial, plain), kernel.low, kernel.high)
    return ascending([*marks, *(turns or ())])


def _as_breakpoint(turn: Value) -> Value:
    """Round an irrational point, whose formula would have to be solved again for each integral."""
    if not isinstance(turn, Quantity) or symbols_in(turn):
        return turn
    ball = accurate_ball(turn, TURN_BITS)
    return to_fraction(ball) if abs(magnitude(ball)) < MAX_BITS else turn  # or it would not fit


def _turning_points(exponent: Exponent, low: Value, high: Value) -> Sequence[Value] | None:
    """Return where an exponent turns, or None if that is not found quickly."""
    if exponent.expr().has(*BESSELS):
        return None
    try:
        slope = terms_of(derivative(exponent.expr(), X), low, high)
        turns = signs_of(slope, low, high, MODE_SEARCH_WORK).points
        return list(map(_as_breakpoint, turns))
    except (Undecided, InvalidInput):
        return None
