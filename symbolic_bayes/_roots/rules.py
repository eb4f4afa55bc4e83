"""Try the rules in turn on an equation that has no textbook solution as it stands."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import sympy
from sympy import S

from .._exact.forms import substitute
from .._exact.quantities import (
    INFINITY,
    ONE,
    ZERO,
    Value,
    as_fraction,
    exp,
    from_expr,
    no_closed_form,
    sign,
    symbols_in,
)
from .._numerics import fmpq
from .._numerics.roots import widen
from .exponentials import exponential_rule
from .isolation import isolate
from .isolation.unimodal import unimodal_rule
from .kde.nodes import KernelSlope
from .periodic import periodic_rule
from .polynomials import ConstantSign
from .products import product_rule, rational_rule
from .scanning import PointwiseDensity, scan_rule
from .steps import OutOfReach, step_rule
from .substitution import textbook_rule
from .tables import Equation, SearchRange, Signs
from .terms import (
    Exponent,
    Term,
    X,
    is_negligible,
    is_plain,
    log_ratio_of,
    relative,
    size_ratio,
)

# Each returns its record, or None if the equation is not of its shape.
RATIO_RULES: list[Callable[[Exponent], Signs | None]] = [product_rule]
SUM_RULES: list[Callable[[Sequence[Term]], Signs | None]] = [rational_rule, exponential_rule]


def solve_sum(terms: Sequence[Term], where: SearchRange) -> Equation:
    """Return the signs of a sum of terms, having cancelled what they share."""
    if any(isinstance(kernel.factor, KernelSlope) for _, kernel in terms):
        from .kde.roots import kde_rule, written_out  # they load NumPy

        if crossings := kde_rule(terms):
            return Equation(terms, None, crossings)
        terms = written_out(terms)

    terms = _cancelled(terms)
    signs = [sign(term.weight) if is_plain(term) else 0 for term in terms]
    if abs(sum(signs)) == len(signs):
        return Equation(terms, None, ConstantSign(ZERO, (signs[0] if signs else 0,)))
    if signs in ([1, -1], [-1, 1]):
        ratio = log_ratio_of(terms)
        rule = textbook_rule(ratio)
        return Equation(terms, ratio, rule) if rule else solve_ratio(terms, ratio, where)
    if all(signs):
        for attempt in SUM_RULES:
            if rule := attempt(terms):
                return Equation(terms, None, rule)
    elif any(kernel.factor.has(PointwiseDensity) for _, kernel in terms):
        _require_numbers(terms, where)
        return Equation(terms, None, scan_rule(terms, where), is_scanned=True)
    else:
        unit = Term(ONE, terms[0].kernel)
        waves = sympy.Add(*(relative(term, unit) for term in terms))
        if rule := periodic_rule(waves, where.low, where.high):
            return Equation(terms, None, rule)
    _require_numbers(terms, where)
    return isolate(terms, None, where)


def solve_ratio(terms: Sequence[Term], ratio: Exponent, where: SearchRange) -> Equation:
    """Return the signs of two terms, one of each sign, from their log ratio."""
    low, high, rule = where.low, where.high, None
    for attempt in RATIO_RULES:
        rule = rule or attempt(ratio)
    if rule is None and where.discrete:
        try:
            rule = step_rule(ratio, low, high) or _at_one_count(ratio, low, high)
        except OutOfReach:
            if (cut := _start_of_negligible_tail(terms, where)) is None:
                raise
            near = solve_ratio(terms, ratio, where._replace(high=cut))
            return near._replace(unsearched=[*near.unsearched, (cut, high)])
    if rule is None:
        rule = unimodal_rule(terms, ratio, low, high)
    if rule is None and any(f.has(sympy.sin, sympy.cos) for f in ratio.basis_functions):
        rule = periodic_rule(ratio.expr(), low, high)
    if rule is not None:
        return Equation(terms, ratio, rule)
    _require_numbers(terms, where)
    return isolate(terms, ratio, where)


def _start_of_negligible_tail(terms: Sequence[Term], where: SearchRange) -> fmpq | None:
    """Return a count beyond which no term has a mass that matters; None if none is in reach."""

    def is_past(count: fmpq) -> bool:
        return all(is_negligible(term, count, where.high, where.depth) for term in terms)

    ends = widen(is_past, fmpq(as_fraction(where.low).ceil()), ONE, growth=4)
    return None if ends is None else ends[1]


def _at_one_count(ratio: Exponent, low: Value, high: Value) -> ConstantSign | None:
    """Return the sign at the only whole number between two points; None if there are more."""
    if not (isinstance(low, fmpq) and isinstance(high, fmpq) and low.ceil() == high.floor()):
        return None
    value = from_expr(substitute(ratio.expr(), {X: S(int(low.ceil()))}))
    return ConstantSign(value, (sign(value),))


def _cancelled(terms: Sequence[Term]) -> list[Term]:
    """Add up the terms of one shape, and drop a factor that all share and that keeps its sign."""
    shapes: dict[object, Term] = {}
    for term in terms:
        key = term.kernel.exponent.key(), term.kernel.factor
        shapes[key] = _added(shapes[key], term) if key in shapes else term
    left = [term for term in shapes.values() if sign(term.weight)]
    factors = {term.kernel.factor for term in left}
    if len(factors) == 1 and S.One not in factors and _never_negative(*factors):
        return [Term(weight, replace(kernel, factor=S.One)) for weight, kernel in left]
    return left


def _added(first: Term, second: Term) -> Term:
    """Return the sum of two terms that differ only by a constant factor."""
    weight = second.weight
    if first.kernel is not second.kernel:
        shift = second.kernel.exponent.polynomial[0] - first.kernel.exponent.polynomial[0]
        weight = size_ratio(second, Term(ONE, first.kernel)) * exp(shift)
    return Term(first.weight + weight, first.kernel)


def _never_negative(factor: sympy.Expr) -> bool:
    if factor.is_nonnegative:
        return True
    rule = periodic_rule(factor, -INFINITY, INFINITY)
    return rule is not None and list(rule.signs) == [1]


def _require_numbers(terms: Sequence[Term], where: SearchRange) -> None:
    values, symbols = [where.low, where.high], set()
    for weight, kernel in terms:
        polynomial, basis_functions = kernel.exponent
        values += [weight, kernel.scale, kernel.norm, *polynomial, *basis_functions.values()]
        for part in (kernel.factor, *basis_functions):
            symbols |= part.free_symbols - {X}
    symbols.update(*map(symbols_in, values))
    if symbols:
        raise no_closed_form(symbols, "no rule solves the boundary equation in closed form")
