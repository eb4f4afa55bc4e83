"""Find the sign of a difference of densities: cancel what is shared, then try the rules in turn."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy
from sympy import S

from .._exact.quantities import INFINITY, ONE, ZERO, Value, exp, no_closed_form, sign, symbols_in
from .exponentials import exponential_rule
from .isolation import Isolated, isolation_rule
from .kde.nodes import KernelSlope
from .periodic import periodic_rule
from .polynomials import ConstantSign, polynomial_rule
from .products import product_rule, rational_rule
from .steps import step_rule
from .substitution import substitution_rule
from .tables import Signs, Span
from .terms import Exponent, Term, X, is_plain, log_ratio, negated, relative, size_ratio

DEPTH = 160  # a search may leave out a mass of 2**-DEPTH, which is below the 45th digit
MAX_WORK = 400_000  # intervals of a search, each counted as ten plus a quarter of its terms
# Each returns its record, or None if the equation is not of its shape.
RATIO_RULES: list[Callable[[Exponent], Signs | None]] = [substitution_rule, product_rule]
SUM_RULES: list[Callable[[Sequence[Term]], Signs | None]] = [rational_rule, exponential_rule]


class Equation(NamedTuple):
    """What is left of first - second, and the record of the rule that found its signs.

    ``ratio`` is the log of the positive term over the negative one, when just those two are left.
    """

    terms: Sequence[Term]
    ratio: Exponent | None
    rule: Signs

    @property
    def unsearched(self) -> Sequence[Span]:
        """Intervals with next to no mass, which may hold changes of sign that are not listed."""
        return self.rule.unsearched if isinstance(self.rule, Isolated) else ()


def solve(
    first: Sequence[Term],
    second: Sequence[Term],
    low: Value,
    high: Value,
    depth: int = DEPTH,
    work: int = MAX_WORK,
    discrete: bool = False,
) -> Equation:
    """Return the signs of first - second between ``low`` and ``high``; the table may reach further.

    If ``discrete``, they need be right only at whole numbers.
    """
    terms = [*first, *negated(second)]
    if _has_kernel_density(terms):
        from .kde.roots import kde_rule, written_out  # they load NumPy

        if (record := kde_rule(terms)) is not None:
            return Equation(terms, None, record)
        return solve(written_out(first), written_out(second), low, high, depth, work)

    if not (len(first) == len(second) == 1 and all(signs := _term_signs(terms))):
        terms = _cancelled(terms)
        signs = _term_signs(terms)
    if abs(sum(signs)) == len(signs):
        return Equation(terms, None, ConstantSign(ZERO, (signs[0] if signs else 0,)))

    ratio = None
    if signs in ([1, -1], [-1, 1]):
        positive, negative = terms if signs[0] > 0 else reversed(terms)
        ratio = log_ratio(positive, Term(-negative.weight, negative.kernel))
        rule = _solve_ratio(ratio, low, high, discrete)
    elif all(signs):
        rule = next(filter(None, (attempt(terms) for attempt in SUM_RULES)), None)
    else:
        unit = Term(ONE, terms[0].kernel)
        rule = periodic_rule(sympy.Add(*(relative(term, unit) for term in terms)), low, high)
    if rule is None:
        _require_numbers(terms, low, high)
        rule = isolation_rule(terms, low, high, depth, work)
    return Equation(terms, ratio, rule)


def _has_kernel_density(terms: Sequence[Term]) -> bool:
    return any(isinstance(kernel.factor, KernelSlope) for _, kernel in terms)


def _term_signs(terms: Sequence[Term]) -> list[int]:
    """Return the sign of each term, and 0 for one whose factor may change sign."""
    return [sign(term.weight) if is_plain(term) else 0 for term in terms]


def _solve_ratio(ratio: Exponent, low: Value, high: Value, discrete: bool) -> Signs | None:
    """Return the record of the first rule that finds the signs of a log ratio."""
    if not ratio.features and (rule := polynomial_rule(ratio.polynomial)):
        return rule
    for attempt in RATIO_RULES:
        if rule := attempt(ratio):
            return rule
    if discrete and (rule := step_rule(ratio, low, high)):
        return rule
    if any(feature.has(sympy.sin, sympy.cos) for feature in ratio.features):
        return periodic_rule(ratio.expr(), low, high)
    return None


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


def _require_numbers(terms: Sequence[Term], *ends: Value) -> None:
    values, symbols = list(ends), set()
    for weight, kernel in terms:
        polynomial, features = kernel.exponent
        values += [weight, kernel.scale, kernel.norm, *polynomial, *features.values()]
        for part in (kernel.factor, *features):
            symbols |= part.free_symbols - {X}
    symbols.update(*map(symbols_in, values))
    if symbols:
        raise no_closed_form(symbols, "no rule solves the boundary equation in closed form")
