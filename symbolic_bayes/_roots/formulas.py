"""Cut any formula in ``X`` into analytic pieces, and each piece into terms."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise, product
from typing import TypeVar

import sympy
from sympy import Add, Expr, Mul, S
from sympy.core.relational import Relational

from .._exact.cases.relations import SIGNS_OF
from .._exact.forms import substitute
from .._exact.quantities import HALF, ONE, Value, from_expr, less, sign, to_expr
from .._exact.special import Phi
from .._numerics import fmpq
from ..errors import InvalidInput
from .factoring import REWRITES, exponent_of, factorise, rewritten
from .polynomials import coefficients_of, polynomial_rule
from .sigmoids import without_cancelling
from .solver import DEPTH, MAX_WORK, solve
from .substitution import substitution_rule
from .tables import Signs, SignTable, Span, join, restrict
from .terms import Exponent, ExpTerm, Term, X, overlay

MAX_TERMS = 20_000
TOO_LONG = f"the formula has more than {MAX_TERMS} terms or pieces; simplify it"
Result = TypeVar("Result")
SWITCHES = (
    sympy.Piecewise,
    sympy.Abs,
    sympy.Heaviside,
    sympy.sign,
    sympy.Max,
    sympy.Min,
    sympy.floor,
    sympy.ceiling,
)
POSITIVE_X = sympy.Dummy(positive=True)


class _SignChanges(Exception):
    """Something changes sign at these points, so the interval must be cut there first."""


def by_intervals(
    job: Callable[["SmoothInterval"], Result], low: Value, high: Value
) -> Iterator[tuple[Span, Result]]:
    """Run a job between two points, cutting wherever something whose sign it asks changes sign."""
    pending = [(low, high)]
    while pending:
        span = pending.pop()
        try:
            result = job(SmoothInterval(*span))
        except _SignChanges as changes:
            pending += reversed(list(pairwise([span[0], *changes.args, span[1]])))
        else:
            yield span, result
        if len(pending) > MAX_TERMS:
            raise InvalidInput(TOO_LONG)


def constant_sign(expr: Expr, low: Value, high: Value) -> int | None:
    """Return the sign of an expression between two points, or None if anything in it changes."""
    try:
        return SmoothInterval(low, high).sign(expr)
    except _SignChanges:
        return None


def terms_of(expr: Expr, low: Value, high: Value) -> list[Term]:
    """Return terms that add up to ``expr`` between two points, each on its own interval."""
    terms: list[Term] = []
    for _, found in by_intervals(lambda interval: interval.terms(expr), low, high):
        terms += found
        if len(terms) > MAX_TERMS:
            raise InvalidInput(TOO_LONG)
    return terms


def signs_of(terms: Sequence[Term], low: Value, high: Value, work: int = MAX_WORK) -> SignTable:
    """Return the sign table of a sum of terms between two points."""
    points, cells = overlay(terms)
    return join(
        (start, restrict(solve(cell, [], start, stop, DEPTH, work).rule, start, stop))
        for (start, stop), cell in zip(pairwise(points), cells)
        if less(start, high) and less(low, stop)
    )


class SmoothInterval:
    """An interval on which no switch flips and no base vanishes; ``by_intervals`` sees to that."""

    def __init__(self, low: Value, high: Value) -> None:
        self.low, self.high = low, high

    def sign(self, expr: Expr) -> int:
        """Return the one sign of an expression here."""
        if not expr.has(X):
            return sign(from_expr(expr))
        if rule := self._rule_for(expr):
            points, signs = restrict(rule, self.low, self.high)
        else:
            points, signs = signs_of(self.terms(expr, opaque=expr), self.low, self.high)
        if points:
            raise _SignChanges(*points)
        return signs[0]

    def _rule_for(self, expr: Expr) -> Signs | None:
        """Solve a polynomial, or a sum with logarithms that has the shape of a log ratio."""
        if coefficients := coefficients_of(expr):
            return polynomial_rule(coefficients)
        if not expr.has(sympy.log) or expr.has(sympy.exp):
            return None
        _, multiples, _ = factorise(sympy.exp(expr, evaluate=False), self.side)
        ratio = _exact_exponent(multiples)
        return substitution_rule(ratio) if ratio.basis_functions else None

    def side(self, base: Expr) -> int:
        """Return the sign of the base of a power, or 0 where it is better left as a factor."""
        if base.is_polynomial(X):
            return self.sign(base)
        right_of_zero = type(self.low) is fmpq and self.low >= 0
        here = base.xreplace({X: POSITIVE_X}) if right_of_zero else base
        if isinstance(base, Phi) or here.is_positive:
            return 1
        if isinstance(base, sympy.besseli) and base.order == 0:
            return 1
        if isinstance(base, sympy.besseli | sympy.besselk):
            return int(self.sign(base.argument) > 0)
        if isinstance(base, sympy.log):
            return self.sign(base.args[0] - 1)
        is_sum = base.is_Add and not _is_wave(base) and not base.has(sympy.sin, sympy.cos)
        return self.sign(base) if is_sum else 0

    def holds(self, condition: sympy.Basic) -> bool:
        """Return the one truth value of a condition here."""
        if isinstance(condition, Relational):
            if (difference := _plain_difference(condition)) is None:
                difference = self.resolved(condition.lhs) - self.resolved(condition.rhs)
                if difference.has(S.Infinity, S.NegativeInfinity):
                    return bool(condition.func(sympy.sign(difference), 0))
            return self.sign(difference) in SIGNS_OF[type(condition)]
        if isinstance(condition, sympy.Symbol):
            raise InvalidInput(f"{condition} is not a condition; write a comparison such as x > 0")
        truths = map(self.holds, condition.args)
        if isinstance(condition, sympy.And):
            return all(truths)
        if isinstance(condition, sympy.Or):
            return any(truths)
        return bool(condition.func(*truths) if condition.args else condition)

    def resolved(self, expr: Expr) -> Expr:
        """Return the branch of ``expr`` that is in force here."""
        if isinstance(expr, sympy.Piecewise):
            branches = (value for value, case in expr.args if self.holds(case))
            return self.resolved(next(branches, S.Zero))
        if not expr.has(X) or not expr.has(*SWITCHES):
            return expr
        switches = (part for part in expr.args if isinstance(part, SWITCHES))
        if expr.is_Mul and any(self.resolved(switch) == 0 for switch in switches):
            return S.Zero
        parts = [self.resolved(part) for part in expr.args]
        if isinstance(expr, sympy.Max | sympy.Min):
            best, order = parts[0], 1 if isinstance(expr, sympy.Max) else -1
            for part in parts[1:]:
                best = part if self.sign(part - best) == order else best
            return best
        if isinstance(expr, sympy.floor | sympy.ceiling):
            return self._step(expr.func, parts[0])
        if isinstance(expr, sympy.Abs):
            return self.sign(parts[0]) * parts[0]
        if isinstance(expr, SWITCHES):
            return expr.func(self.sign(parts[0]), *parts[1:])
        rebuilt = substitute(expr, dict(zip(expr.args, parts)))
        return self.resolved(rebuilt) if rebuilt != expr else rebuilt

    def _step(self, rounding: type, line: Expr) -> Expr:
        if len(coefficients_of(line) or ()) != 2 or float in (type(self.low), type(self.high)):
            raise InvalidInput(
                f"{rounding(line)} needs a straight line inside it, and a finite support"
            )
        whole = sympy.floor(line.xreplace({X: to_expr(HALF * (self.low + self.high))}))
        self.sign((line - whole) * (whole + 1 - line))
        return whole + 1 if rounding is sympy.ceiling else whole

    def terms(self, expr: Expr, opaque: Expr | None = None) -> list[Term]:
        """Return the terms of ``expr``. The sign of ``opaque`` is sought, so cannot be asked."""
        terms = []
        infinite = [side for side, end in ((-1, self.low), (1, self.high)) if type(end) is float]
        formula = without_cancelling(self.resolved(expr), infinite, self.sign)
        for part in _collected(_summands(formula)):
            if part.has(S.Infinity, S.NegativeInfinity, S.NaN, S.ComplexInfinity, S.ImaginaryUnit):
                raise InvalidInput(
                    f"the formula is {part} on part of its support; make it finite and real"
                )
            summands = _in_standard_functions(part)
            for summand in summands:
                constant, basis_functions, factor = factorise(
                    summand, lambda base: base != opaque and self.side(base)
                )
                size = from_expr(constant)
                if not (side := sign(size)):
                    continue
                shown = partial(Add, side * (part if len(summands) == 1 else summand))
                exponent = _exact_exponent(basis_functions)
                kernel = ExpTerm(side * size, ONE, exponent, factor, self.low, self.high, shown)
                terms.append(Term(side * ONE, kernel))
        return terms


def _exact_exponent(multiples: dict[Expr, Expr]) -> Exponent:
    return exponent_of({function: from_expr(c) for function, c in multiples.items() if c != 0})


@lru_cache(maxsize=4096)
def _plain_difference(relation: Relational) -> Expr | None:
    """Return the left side less the right, if that is finite and the same on every interval."""
    is_plain = not relation.has(*SWITCHES, S.Infinity, S.NegativeInfinity)
    return relation.lhs - relation.rhs if is_plain else None


def _is_wave(expr: Expr) -> bool:
    """Whether an expression is a polynomial in x, sines and cosines."""
    waves = dict.fromkeys(expr.atoms(sympy.sin, sympy.cos), sympy.Dummy())
    return bool(expr.xreplace(waves).is_polynomial(X))


def _in_standard_functions(product: Expr) -> list[Expr]:
    """Return the summands of a product, once it is written in exponentials and gamma functions.

    The two halves of a cosh or a sinh are no simpler than it, unless it is of a polynomial. So
    then they are not multiplied out, and an exponent is left as it is.
    """
    if all(call.args[0].is_polynomial(X) for call in product.atoms(sympy.cosh, sympy.sinh)):
        return list(_summands(rewritten(product, REWRITES)))
    kept, others = sympy.sift(Mul.make_args(product), _has_hyperbolic_exponent, binary=True)
    return [Mul(*kept, rewritten(Mul(*others), REWRITES))]


def _has_hyperbolic_exponent(factor: Expr) -> bool:
    return isinstance(factor, sympy.exp) and factor.has(sympy.cosh, sympy.sinh)


def _collected(summands: Iterable[Expr]) -> Iterator[Expr]:
    """Join the summands that differ only by polynomials, as they could cancel in a tail."""
    groups: dict[Expr, list[Expr]] = {}
    for summand in summands:
        rest = Mul(*(part for part in Mul.make_args(summand) if not part.is_polynomial(X)))
        groups.setdefault(rest, []).append(summand)
    for rest, group in groups.items():
        yield group[0] if len(group) == 1 else Add(*(summand / rest for summand in group)) * rest


def _summands(expr: Expr) -> Iterator[Expr]:
    """Multiply out the sums in an expression, save polynomials and waves, which stay whole."""
    if expr.is_Add and not _is_wave(expr):
        for part in expr.args:
            yield from _summands(part)
    elif expr.is_Mul and any(part.is_Add for part in expr.args):
        for count, parts in enumerate(product(*(list(_summands(part)) for part in expr.args))):
            if count > MAX_TERMS:
                raise InvalidInput(TOO_LONG)
            yield Mul(*parts)
    elif expr != 0:
        yield expr
