"""Find the sign of a difference of densities: cancel what is shared, then try the rules in turn."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy
from sympy import S

from .._exact.forms import substitute
from .._exact.quantities import (
    INFINITY,
    ONE,
    ZERO,
    Value,
    exp,
    from_expr,
    no_closed_form,
    sign,
    symbols_in,
)
from .._numerics import fmpq
from .exponentials import exponential_rule
from .isolation import Isolated, isolation_rule, unimodal_rule
from .isolation.bessel_terms import is_log_bessel
from .kde.nodes import KernelSlope
from .periodic import periodic_rule
from .polynomials import ConstantSign, polynomial_rule
from .products import product_rule, rational_rule
from .scanning import PointwiseDensity, Scanned, scan_rule
from .steps import step_rule
from .substitution import substitution_rule
from .tables import Signs, Span
from .terms import (
    Exponent,
    Term,
    X,
    is_plain,
    log_ratio,
    log_ratio_of,
    negated,
    relative,
    size_ratio,
)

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
        return self.rule.unsearched if isinstance(self.rule, (Isolated, Scanned)) else ()

    @property
    def is_scanned(self) -> bool:
        """Whether the changes of sign were only sought on a grid, and so are not proved."""
        return isinstance(self.rule, Scanned)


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
    if len(first) == 1 == len(second) and _is_positive(first[0]) and _is_positive(second[0]):
        pair = first[0], Term(-second[0].weight, second[0].kernel)
        return _solve_ratio(pair, log_ratio(first[0], second[0]), low, high, depth, work, discrete)
    terms = [*first, *negated(second)]
    if any(isinstance(kernel.factor, KernelSlope) for _, kernel in terms):
        from .kde.roots import kde_rule, written_out  # they load NumPy

        if (record := kde_rule(terms)) is not None:
            return Equation(terms, None, record)
        return solve(written_out(first), written_out(second), low, high, depth, work)

    terms = _cancelled(terms)
    signs = [sign(term.weight) if is_plain(term) else 0 for term in terms]
    if abs(sum(signs)) == len(signs):
        return Equation(terms, None, ConstantSign(ZERO, (signs[0] if signs else 0,)))
    if signs in ([1, -1], [-1, 1]):
        return _solve_ratio(terms, log_ratio_of(terms), low, high, depth, work, discrete)
    if all(signs):
        rule = next(filter(None, (attempt(terms) for attempt in SUM_RULES)), None)
    elif any(kernel.factor.has(PointwiseDensity) for _, kernel in terms):
        _require_numbers(terms, low, high)
        rule = scan_rule(terms, low, high, discrete)
    else:
        unit = Term(ONE, terms[0].kernel)
        rule = periodic_rule(sympy.Add(*(relative(term, unit) for term in terms)), low, high)
    return Equation(terms, None, rule or _isolated(terms, None, low, high, depth, work))


def _is_positive(term: Term) -> bool:
    weight, kernel = term
    return kernel.factor is S.One and (weight.p > 0 if type(weight) is fmpq else sign(weight) > 0)


def _solve_ratio(
    terms: Sequence[Term],
    ratio: Exponent,
    low: Value,
    high: Value,
    depth: int,
    work: int,
    discrete: bool,
) -> Equation:
    """Try each rule for the signs of a log ratio, until one applies."""
    rule = None if ratio.basis_functions else polynomial_rule(ratio.polynomial)
    if rule is None and not any(
        map(is_log_bessel, ratio.basis_functions)
    ):  # no formula solves those
        rule = next(filter(None, (attempt(ratio) for attempt in RATIO_RULES)), None)
    if rule is None and discrete:
        rule = step_rule(ratio, low, high) or _at_one_count(ratio, low, high)
    if rule is None:
        rule = unimodal_rule(terms, ratio, low, high)
    if rule is None and any(
        basis_function.has(sympy.sin, sympy.cos) for basis_function in ratio.basis_functions
    ):
        rule = periodic_rule(ratio.expr(), low, high)
    return Equation(terms, ratio, rule or _isolated(terms, ratio, low, high, depth, work))


def _at_one_count(ratio: Exponent, low: Value, high: Value) -> ConstantSign | None:
    """Return the sign at the only whole number between two points; None if there are more."""
    if not (isinstance(low, fmpq) and isinstance(high, fmpq) and low.ceil() == high.floor()):
        return None
    value = from_expr(substitute(ratio.expr(), {X: S(int(low.ceil()))}))
    return ConstantSign(value, (sign(value),))


def _isolated(
    terms: Sequence[Term], ratio: Exponent | None, low: Value, high: Value, depth: int, work: int
) -> Isolated:
    _require_numbers(terms, low, high)
    return isolation_rule(terms, ratio, low, high, depth, work)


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
        polynomial, basis_functions = kernel.exponent
        values += [weight, kernel.scale, kernel.norm, *polynomial, *basis_functions.values()]
        for part in (kernel.factor, *basis_functions):
            symbols |= part.free_symbols - {X}
    symbols.update(*map(symbols_in, values))
    if symbols:
        raise no_closed_form(symbols, "no rule solves the boundary equation in closed form")
