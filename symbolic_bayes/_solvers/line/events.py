"""The probability of a given set or condition on the line, exactly.

Call these at the base precision. With symbols, call them inside a case split.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cmp_to_key
from itertools import chain, pairwise

import sympy
from sympy import Expr, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from ..._exact.forms import substitute
from ..._exact.quantities import Value, compare, from_expr, less, sign, symbols_in, to_expr, total
from ..._exact.stand_ins import floor
from ..._exact.taylor import WITH_CORNERS
from ..._exact.tidying import factored
from ..._roots.formulas import SmoothInterval, by_intervals
from ..._roots.tables import Span, joined
from ..._roots.terms import X, overlay
from ...distributions.univariate import Univariate
from ...errors import InvalidInput, Undecided

_WITHOUT_SLOPE = *WITH_CORNERS, sympy.Piecewise, sympy.Mod


def probability_of(event: Boolean | sympy.Set, distribution: Univariate, x: Symbol) -> Value:
    """Return the probability that ``x`` lies in a set, or meets a condition."""
    return total([distribution.mass_between(*span) for span in spans_of(event, distribution, x)])


def spans_of(event: Boolean | sympy.Set, distribution: Univariate, x: Symbol) -> list[Span]:
    """Return the ascending intervals that make up an event, within the support of a class.

    For a discrete class, each holds the whole numbers from its low end to below its high end.
    """
    if isinstance(event, sympy.Set):
        condition = membership(event, distribution.discrete)
    else:
        condition = event.xreplace({x: X})
    points, groups = overlay(distribution.terms)
    support = joined([span for span, terms in zip(pairwise(points), groups) if terms])
    find = _whole_numbers if distribution.discrete else _intervals
    return joined([span for low, high in support for span in find(condition, low, high)])


def _intervals(condition: Boolean, low: Value, high: Value) -> Iterator[Span]:
    is_negated = isinstance(condition, sympy.Not)
    union = ~condition if is_negated else condition
    if isinstance(union, sympy.Or) and _is_numeric_and_plain(union, low, high):
        covered = _covered([span for part in union.args for span in _intervals(part, low, high)])
        ends = [low, *chain(*covered), high]
        gaps = (gap for gap in zip(ends[::2], ends[1::2]) if less(*gap))
        yield from gaps if is_negated else covered
        return
    for span, holds in by_intervals(lambda interval: interval.holds(condition), low, high):
        if holds:
            yield span


def _is_numeric_and_plain(condition: Boolean, low: Value, high: Value) -> bool:
    """Whether its parts can be solved apart: sorting asks nothing, and each is defined all over."""
    if condition.free_symbols != {X} or symbols_in(low) or symbols_in(high):
        return False
    return all(side.is_polynomial(X) for rel in condition.atoms(Relational) for side in rel.args)


def _covered(spans: list[Span]) -> list[Span]:
    """Return the union of some intervals, in ascending order."""
    found: list[Span] = []
    for low, high in sorted(spans, key=lambda span: cmp_to_key(compare)(span[0])):
        if not found or less(found[-1][1], low):
            found.append((low, high))
        elif less(found[-1][1], high):
            found[-1] = found[-1][0], high
    return found


def _whole_numbers(condition: Boolean, low: Value, high: Value) -> Iterator[Span]:
    """Test the open intervals between roots, and each root that may be a whole number."""

    def holds_on(interval: SmoothInterval) -> bool:
        for relation in condition.atoms(Relational):
            # A double root changes no sign, but is a point of its own.
            for factor in sympy.Mul.make_args(factored(relation.lhs - relation.rhs)):
                base, _ = factor.as_base_exp()
                if base.is_polynomial(X) and base.has(X):
                    interval.sign(base)
                elif base.is_Add and base.free_symbols == {X} and not base.has(*_WITHOUT_SLOPE):
                    with suppress(InvalidInput, Undecided):
                        interval.sign(base.diff(X))  # it can touch 0 only where it turns
        return interval.holds(condition)

    first = low
    for (start, stop), holds in by_intervals(holds_on, low, high):
        if type(start) is not float:
            after = floor(start) + 1
            if symbols_in(start):
                holds_there = _holds_at(condition, start)
            else:
                holds_there = less(first, after) and _holds_at(condition, first)
            if holds_there:
                yield first, after
            first = after
        last = stop if type(stop) is float or stop is high else -floor(-stop)
        # In symbols, an empty run has no mass and is not worth a case, but at the end of a support.
        needs_check = last is high or not (symbols_in(first) or symbols_in(last))
        if holds and (not needs_check or less(first, last)):
            yield first, last
        first = last


def _holds_at(condition: Boolean, point: Value) -> bool:
    truths = {}
    for relation in condition.atoms(Relational):
        gap = substitute(relation.lhs - relation.rhs, {X: to_expr(point)})
        if gap.has(S.NaN, S.ComplexInfinity):
            raise InvalidInput(
                f"{relation} is not defined at {to_expr(point)}; clear its fractions and logarithms"
            )
        side = sympy.sign(gap) if gap.is_infinite else sign(from_expr(gap))
        truths[relation] = relation.func(side, 0)
    return bool(condition.xreplace(truths))


def membership(region: sympy.Set, discrete: bool) -> Boolean:
    """Return a set as a condition on ``X``. To a continuous class, whole numbers are a null set."""
    if region in (S.Reals, S.UniversalSet, S.EmptySet, sympy.Range(0)):
        return S(not region.is_empty)
    if isinstance(region, sympy.Interval):
        return _between(region.start, region.end, region.left_open, region.right_open)
    if isinstance(region, sympy.FiniteSet):
        return sympy.Or(*(sympy.Eq(X, point, evaluate=False) for point in region.args))
    if isinstance(region, sympy.Range) and abs(region.step) != 1 and region.is_finite_set:
        return membership(sympy.FiniteSet(*region), discrete)
    is_run = isinstance(region, sympy.Range) and abs(region.step) == 1
    if is_run or region in (S.Integers, S.Naturals, S.Naturals0):
        return _between(region.inf, region.sup, False, False) if discrete else S.false
    if isinstance(region, sympy.Union | sympy.Intersection | sympy.Complement):
        parts = [membership(part, discrete) for part in region.args]
        if isinstance(region, sympy.Complement):
            return sympy.And(parts[0], sympy.Not(parts[1]))
        return sympy.Or(*parts) if isinstance(region, sympy.Union) else sympy.And(*parts)
    raise InvalidInput(
        f"the set {region} is not made of intervals and points; write it as a condition"
    )


def _between(low: Expr, high: Expr, low_open: bool, high_open: bool) -> Boolean:
    bounds = []
    if not low.is_infinite:
        bounds.append((sympy.Gt if low_open else sympy.Ge)(X, low, evaluate=False))
    if not high.is_infinite:
        bounds.append((sympy.Lt if high_open else sympy.Le)(X, high, evaluate=False))
    return sympy.And(*bounds)
