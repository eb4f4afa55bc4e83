"""Give the terms of a typed formula their masses, and check that it could be a density."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cmp_to_key, partial
from itertools import pairwise

import sympy
from sympy import Expr, S

from ..certified.quadrature import Diverges
from ..crossings.formulas import signs_of, terms_of
from ..crossings.polynomials import coefficients_of
from ..crossings.rolle import turning_points
from ..crossings.terms import Kernel, Term, X
from ..errors import InvalidInput, Undecided
from ..symbolic.quantities import (
    INFINITY,
    ONE,
    Value,
    compare,
    from_expr,
    less,
    sign,
    to_expr,
    value_function,
)
from .antiderivatives import antiderivative, middle_of
from .distribution import mass_of, short
from .tails import Tails, area

MODE_SEARCH_WORK = 3000


def typed_terms(expr: Expr, low: Value, high: Value) -> list[Term]:
    """Return the terms of a formula in ``X`` between two points, refusing one that is ever negative."""
    terms = terms_of(expr, low, high)
    for _, kernel in terms:
        with_masses(kernel)
    if not all(kernel.factor.is_nonnegative and sign(weight) > 0 for weight, kernel in terms):
        points, signs = signs_of(terms, low, high)
        for (start, stop), side in zip(pairwise([low, *points, high]), signs):
            if side < 0:
                raise InvalidInput(
                    f"{expr} is negative for {short(start)} < x < {short(stop)}; "
                    "correct it, or give it a support"
                )
    return terms


def with_masses(kernel: Kernel) -> Kernel:
    """Give a kernel its ``mass`` and its ``landmarks``, each worked out when first needed."""
    kernel.landmarks = cache(partial(_landmarks, kernel))
    mass = cache(partial(_mass_function, kernel))
    kernel.mass = lambda low, high: mass()(low, high)
    return kernel


def _mass_function(kernel: Kernel) -> Callable[[Value, Value], Value]:
    """Use a distribution function, or one for each side of the middle, or else quadrature."""
    if tails := _tails(kernel):
        return partial(_mass, tails)
    middle = middle_of(kernel)
    if less(kernel.low, middle) and less(middle, kernel.high):
        halves = [replace(kernel, high=middle), replace(kernel, low=middle)]
        found = [tails for tails in map(_tails, halves) if tails]
        if len(found) == 2:
            terms = [Term(ONE, replace(half, mass=partial(_mass, own))) for half, own in zip(halves, found)]
            return partial(mass_of, terms)
    return partial(area, kernel)


def _mass(found: Tails, low: Value, high: Value) -> Value:
    if (type(low) is float and found.start is None) or (type(high) is float and found.end is None):
        raise Diverges("the integral is infinite")
    return found.mass(low, high)


def _tails(kernel: Kernel) -> Tails | None:
    if (found := antiderivative(kernel)) is None:
        return None
    found = found.times(to_expr(kernel.scale))
    ends = []
    for natural, end in ((found.start, kernel.low), (found.end, kernel.high)):
        ends.append(end if natural is not None and compare(from_expr(natural), end) == 0 else None)
        inside = ends[-1] is None and type(end) is not float
        if inside and found.below.xreplace({X: to_expr(end)}).has(S.ComplexInfinity, S.NaN, S.Infinity):
            raise Diverges(f"the integral is infinite at {short(end)}")
    below, above, centre = (value_function(part, [X]) for part in (found.below, found.above, found.centre))
    return Tails(below, above, from_expr(found.whole), centre, (), *ends)


def _landmarks(kernel: Kernel) -> list[Value]:
    """Return the turning points of the exponent, and the centre of each line and parabola in the formula."""
    marks = []
    for part in sympy.preorder_traversal(kernel.shown()):
        if part.is_Add and len(coefficients := coefficients_of(part) or ()) in (2, 3):
            marks.append(-coefficients[-2] / (coefficients[-1] * (len(coefficients) - 1)))
    if (turns := turning_points(kernel.exponent, kernel.low, kernel.high)) is not None:
        marks += turns
    elif not (exponent := kernel.exponent.expr()).has(sympy.besseli, sympy.besselk):  # slow, with one peak
        with contextlib.suppress(Undecided, InvalidInput):  # the check of the whole mass is the second guard
            slope = terms_of(exponent.diff(X), kernel.low, kernel.high)
            marks += signs_of(slope, kernel.low, kernel.high, MODE_SEARCH_WORK).points
    marks.sort(key=cmp_to_key(compare))
    return [mark for last, mark in pairwise([-INFINITY, *marks]) if less(last, mark)]
