"""Evaluate a formula by cases at one point, in balls, raising the precision where it cancels."""

import math
from collections.abc import Sequence
from functools import cache

import mpmath
import sympy
from sympy import Expr, S, Symbol

from .._exact.containers import HasOrigin
from .._exact.internals import binary_form
from .._exact.quantities import as_fraction, from_expr, to_expr
from .._inputs.values import to_value
from .._numerics import NAN, arb, current_bits, fmpq, has_bits, precision, precisions, to_float
from .._numerics.caching import cached_property
from ..errors import Undecided
from .fractions import JUMPS, ExactNumbers, Number, Truth
from .tape import Compiled, Tape

DOUBLE_BITS = 56  # a few more than a double has, so that its rounding is nearly always right
GUARD_BITS = 40, 1400  # the first rung, and the last, which tells the least double from 0
UNDEFINED_BITS = 400  # beyond the result's; no cancellation among doubles leaves a NaN at so many
UNDERFLOW = arb(2) ** -1075

Point = Sequence[fmpq]


class PointFunction:
    """A formula as a function of real numbers, with every digit right; NaN where it is undefined.

    A float means its shortest decimal, as it does in ``subs``.

    >>> x = Symbol("x")
    >>> PointFunction((sympy.exp(x) - 1) / x - 1, [x])(1e-20)
    5e-21
    """

    def __init__(self, formula: Expr, symbols: Sequence[Symbol]) -> None:
        self.formula, self.symbols = formula, tuple(symbols)
        self._source = formula.source if isinstance(formula, HasOrigin) else None
        self._pairs = formula.args if formula.is_Piecewise else [(formula, S.true)]
        self._compiled = cache(lambda tape, bits: Compiled(tape, ExactNumbers()))

    def __reduce__(self) -> tuple[object, ...]:
        return PointFunction, (self.formula, self.symbols)

    @cached_property
    def cases(self) -> list[tuple[Tape, Tape | None]]:
        """The condition and the formula of each case; None for one that is undefined for good."""
        cases = []
        for value, condition in self._pairs:
            is_undefined = value is S.NaN and self._source is None
            tape = None if is_undefined else Tape(value, self.symbols)
            cases.append((Tape(condition, self.symbols), tape))
        return cases

    @cached_property
    def _may_jump(self) -> bool:
        return any(value.has(sympy.Piecewise, *JUMPS) for value, _ in self._pairs)

    def __call__(self, *values: float) -> float:
        """Return the double nearest the value."""
        if not all(map(math.isfinite, values)):
            return float(self._exactly(list(map(S, values)), DOUBLE_BITS))
        point = [as_fraction(to_value(+value)) for value in values]  # +True is 1
        ball = self._settle(point, DOUBLE_BITS, UNDERFLOW)
        return float(
            self._exactly(list(map(to_expr, point)), DOUBLE_BITS) if ball is None else ball
        )

    def in_mpmath(self, *values: object) -> mpmath.mpf:
        """Return the value at mpmath's working precision."""
        given = [sympy.Float(mpmath.mpf(value), precision=mpmath.mp.prec) for value in values]
        bits, ball = mpmath.mp.prec, None
        if all(number.is_finite for number in given):
            given = list(map(sympy.Rational, given))
            ball = self._settle([as_fraction(from_expr(number)) for number in given], bits, arb(0))
        if ball is None:
            value = self._exactly(given, bits)
        else:
            value = to_float(ball, bits) if ball.is_finite() else S.NaN
        return mpmath.mpf(binary_form(value)[0] if value.is_Float else float(value))

    def _settle(self, point: Point, bits: int, negligible: arb) -> arb | None:
        """Return the value to so many bits, or NaN; None if only exact substitution can say."""
        # The exponential of a vast square has no finite ball until the square's units are known.
        undefined_bits = UNDEFINED_BITS + 2 * max((x.height_bits() for x in point), default=0)
        for guard in precisions(*GUARD_BITS, growth=4):
            with precision(bits + guard):
                ball = self._enclose(point)
            if ball is None:
                continue
            if has_bits(ball, bits):
                return ball
            if abs(ball) < negligible:
                return arb(0)
            if not ball.is_finite() and guard > undefined_bits and not self._has_more_to_say(point):
                return NAN
        return None

    def _has_more_to_say(self, point: Point) -> bool:
        """Whether exact substitution may give a value where balls give none."""
        if self._may_jump or self._source is None:
            return self._may_jump
        return self._source.is_at_end(dict(zip(self.symbols, map(to_expr, point))))

    def _exactly(self, values: Sequence[Expr], bits: int) -> Expr:
        try:
            value = self.formula.subs(dict(zip(self.symbols, values))).evalf(bits // 3 + 2)
        except (TypeError, Undecided):  # SymPy's TypeError is for comparing what is not real
            return S.NaN
        return value if value.is_Number else S.NaN

    def _enclose(self, point: Point) -> arb | None:
        """Return the value at the working precision; None if that does not show the case."""
        for condition, value in self.cases:
            holds = self._run(condition, point)
            if holds is None:
                return None
            if holds:
                return NAN if value is None else arb(self._run(value, point))
        return NAN

    def _run(self, tape: Tape, point: Point) -> Number | Truth:
        return self._compiled(tape, current_bits())(point)
