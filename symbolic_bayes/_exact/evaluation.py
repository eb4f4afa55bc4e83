"""Evaluate a formula by cases at one point, in balls, raising the precision where it cancels."""

import math
import numbers
import operator
from collections.abc import Callable, Sequence
from decimal import Decimal

import mpmath
import sympy
from sympy import Basic, Expr, S, Symbol
from sympy.core.logic import fuzzy_and, fuzzy_or

from .._numerics import NAN, arb, ball_function, fmpq, has_bits, precision, precisions, to_float
from ..errors import InvalidInput, Undecided
from .compiling import value_function
from .containers import Sourced
from .internals import binary_form
from .quantities import sign, to_expr
from .stand_ins import Step

DOUBLE_BITS = 56  # a few more than a double has, so that its rounding is nearly always right
GUARD_BITS = 40, 1400  # the first rung, and the last, which tells the least double from 0
UNDEFINED_BITS = 400  # beyond the result's; no cancellation among doubles leaves a NaN at so many
UNDERFLOW = arb(2) ** -1075

Point = Sequence[fmpq]
RELATIONS: dict[type, Callable[..., bool]] = {
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
}


class _CaseUnknown(Exception):
    """The working precision does not show which case holds."""


class PointFunction:
    """A formula as a function of real numbers, with every digit right; NaN where it is undefined.

    A float means its shortest decimal, as it does in ``subs``.

    >>> x = Symbol("x")
    >>> PointFunction((sympy.exp(x) - 1) / x - 1, [x])(1e-20)
    5e-21
    """

    def __init__(self, formula: Expr, symbols: Sequence[Symbol]) -> None:
        self.formula, self.symbols = formula, tuple(symbols)
        self._ball = self._value(formula)
        self._has_steps = formula.has(Step)

    def __reduce__(self) -> tuple[object, ...]:
        return PointFunction, (self.formula, self.symbols)

    def __call__(self, *values: float) -> float:
        """Return the double nearest the value."""
        if not all(map(math.isfinite, values)):
            limit = self._exactly(list(map(S, values)), DOUBLE_BITS)
            return float(limit)
        return float(self._evaluate(list(map(_fraction, values)), DOUBLE_BITS, UNDERFLOW))

    def in_mpmath(self, *values: object) -> mpmath.mpf:
        """Return the value at mpmath's working precision."""
        given = [sympy.Float(mpmath.mpf(value), precision=mpmath.mp.prec) for value in values]
        if all(number.is_finite for number in given):
            point = [_fraction(sympy.Rational(number)) for number in given]
            value = self._evaluate(point, mpmath.mp.prec, arb(0))
        else:
            value = self._exactly(given, mpmath.mp.prec)
        return mpmath.mpf(binary_form(value)[0] if value.is_Float else float(value))

    def _evaluate(self, point: Point, bits: int, negligible: arb) -> Expr:
        for guard in precisions(*GUARD_BITS, growth=4):
            with precision(bits + guard):
                try:
                    ball = self._ball(point)
                except _CaseUnknown:
                    continue
            if has_bits(ball, bits):
                return to_float(ball, bits)
            if abs(ball) < negligible:
                return S.Zero
            if not ball.is_finite() and guard > UNDEFINED_BITS and not self._has_more_to_say(point):
                return S.NaN
        return self._exactly(list(map(to_expr, point)), bits)

    def _has_more_to_say(self, point: Point) -> bool:
        """Whether exact substitution may give a value where balls give none."""
        source = self.formula.source if isinstance(self.formula, Sourced) else None
        values = dict(zip(self.symbols, map(to_expr, point))) if source else {}
        return self._has_steps or (source is not None and source.is_at_end(values))

    def _exactly(self, values: Sequence[Expr], bits: int) -> Expr:
        try:
            value = self.formula.subs(dict(zip(self.symbols, values))).evalf(bits // 3 + 2)
        except (TypeError, Undecided):  # SymPy's TypeError is for comparing what is not real
            return S.NaN
        return value if value.is_Number else S.NaN

    def _value(self, expr: Expr) -> Callable[[Point], arb]:
        if not isinstance(expr, sympy.Piecewise):
            function = ball_function(expr, self.symbols)
            return lambda point: function(*map(arb, point))
        cases = [(self._value(value), self._truth(case)) for value, case in expr.args]

        def choose(point: Point) -> arb:
            for value, truth in cases:
                holds = truth(point)
                if holds is None:
                    raise _CaseUnknown
                if holds:
                    return value(point)
            return NAN

        return choose

    def _truth(self, condition: Basic) -> Callable[[Point], bool | None]:
        """Compile a condition to a function that gives None where it cannot tell."""
        if condition in (S.true, S.false):
            return lambda _: bool(condition)
        if isinstance(condition, sympy.And | sympy.Or):
            parts = list(map(self._truth, condition.args))
            join = fuzzy_and if isinstance(condition, sympy.And) else fuzzy_or
            return lambda point: join(part(point) for part in parts)
        if type(condition) not in RELATIONS:
            raise InvalidInput(f"the condition {condition} is not a comparison")
        relation, gap = RELATIONS[type(condition)], condition.lhs - condition.rhs
        is_exact = gap.is_polynomial() and all(z.is_Rational or z.is_Symbol for z in gap.atoms())
        if is_exact and not gap.has(sympy.Function) and not _has_radical(gap):
            exact = value_function(gap, self.symbols)
            return lambda point: relation(sign(exact(point)), 0)
        enclosed = self._value(gap)

        def compare(point: Point) -> bool | None:
            ball = enclosed(point)
            return relation(ball, 0) if ball > 0 or ball < 0 or ball.is_zero() else None

        return compare


def _has_radical(expr: Expr) -> bool:
    return any(not power.exp.is_Integer for power in expr.atoms(sympy.Pow))


def _fraction(value: float) -> fmpq:
    if isinstance(value, numbers.Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    return fmpq(*Decimal(repr(float(value))).as_integer_ratio())
