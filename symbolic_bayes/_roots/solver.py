"""Find the sign of a difference of densities: cancel what is shared, then try the rules in turn."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy
from sympy import S

from .._exact.quantities import ONE, ZERO, Value, exp, no_closed_form, sign, symbols_in
from .exponentials import exponential_rule
from .periodic import periodic_rule
from .polynomials import Constant, polynomial_rule
from .products import product_rule, rational_rule
from .steps import step_rule
from .substitution import substitution_rule
from .tables import Signs
from .terms import Exponent, Term, X, is_plain, log_ratio, negated, relative, size_ratio

DEPTH = 160
MAX_WORK = 400_000  # boxes of an isolation, each counted as ten plus its terms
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


def solve(
    first: Sequence[Term],
    second: Sequence[Term],
    low: Value,
    high: Value,
    depth: int = DEPTH,
    work: int = MAX_WORK,
    discrete: bool = False,
) -> Equation:
    """Return the signs of first - second, right between ``low`` and ``high``; the table may reach further.

    If ``discrete``, they need be right only at whole numbers.
    """
    terms = [*first, *negated(second)]
    if any(
        term.kernel.factor is not S.One and hasattr(term.kernel.factor, "kernels") for term in terms
    ):
        from .kde.roots import kernel_rule, written_out

        if crossings := kernel_rule(terms):
            return Equation(terms, None, crossings)
        return solve(written_out(first), written_out(second), low, high, depth, work)
    pair = len(first) == len(second) == 1 and is_plain(first[0]) and is_plain(second[0])
    sides = [sign(first[0].weight), -sign(second[0].weight)] if pair else [0]
    if 0 in sides:
        terms = _cancelled(terms)
        sides = [sign(term.weight) if is_plain(term) else 0 for term in terms]
    if abs(sum(sides)) == len(sides):
        return Equation(terms, None, Constant(ZERO, (sides[0] if sides else 0,)))
    ratio = rule = None
    if sides in ([1, -1], [-1, 1]):
        above, below = terms[:: sides[0]]
        ratio = log_ratio(above, Term(-below.weight, below.kernel))
        rule = None if ratio.features else polynomial_rule(ratio.polynomial)
        rule = rule or next(filter(None, (attempt(ratio) for attempt in RATIO_RULES)), None)
        if rule is None and discrete:
            rule = step_rule(ratio, low, high)
        if rule is None and any(feature.has(sympy.sin, sympy.cos) for feature in ratio.features):
            rule = periodic_rule(ratio.expr(), low, high)
    elif 0 not in sides:
        rule = next(filter(None, (attempt(terms) for attempt in SUM_RULES)), None)
    else:
        rule = periodic_rule(
            sympy.Add(*(relative(term, Term(ONE, terms[0].kernel)) for term in terms)), low, high
        )
    if rule is None:
        from .isolation import isolation_rule

        _require_numbers(terms, low, high)
        rule = isolation_rule(terms, low, high, depth, work)
    return Equation(terms, ratio, rule)


def _cancelled(terms: Sequence[Term]) -> list[Term]:
    """Add up the terms of one shape, and drop a factor that all share and that keeps its sign."""
    shapes: dict[object, Term] = {}
    for term in terms:
        key = term.kernel.exponent.key(), term.kernel.factor
        if (like := shapes.get(key)) is not None:
            extra = term.weight
            if like.kernel is not term.kernel:
                shift = term.kernel.exponent.polynomial[0] - like.kernel.exponent.polynomial[0]
                extra = size_ratio(term, Term(ONE, like.kernel)) * exp(shift)
            term = Term(like.weight + extra, like.kernel)
        shapes[key] = term
    left = [term for term in shapes.values() if sign(term.weight)]
    factors = {term.kernel.factor for term in left}
    if len(factors) == 1 and (factor := factors.pop()) is not S.One and _never_negative(factor):
        return [Term(weight, replace(kernel, factor=S.One)) for weight, kernel in left]
    return left


def _never_negative(factor: sympy.Expr) -> bool:
    rule = None if factor.is_nonnegative else periodic_rule(factor, -float("inf"), float("inf"))
    return bool(factor.is_nonnegative or (rule and list(rule.signs) == [1]))


def _require_numbers(terms: Sequence[Term], *ends: Value) -> None:
    symbols = set().union(*map(symbols_in, ends))
    for weight, kernel in terms:
        polynomial, features = kernel.exponent
        symbols.update(
            *map(symbols_in, (weight, kernel.scale, kernel.norm, *polynomial, *features.values()))
        )
        symbols.update(*(part.free_symbols - {X} for part in (kernel.factor, *features)))
    if symbols:
        raise no_closed_form(symbols, "no rule solves the boundary equation in closed form")
