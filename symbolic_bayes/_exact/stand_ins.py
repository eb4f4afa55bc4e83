"""Stand-ins for powers, floors and absolute values, which SymPy's own get wrong under ``subs``."""

import math
from typing import ClassVar

import sympy
from sympy import Basic, Expr, Function, S
from sympy.printing.printer import Printer

from .._numerics import enclose, fmpq, precision, to_fraction
from .cancellation_safe import CancellationSafe
from .constants import is_unreal
from .forms import Exp, height, power, without_floats
from .prints_as import StandIn
from .quantities import (
    BASE_BITS,
    HALF,
    Quantity,
    Value,
    accurate_ball,
    from_expr,
    less,
    symbols_in,
    to_expr,
)

MAX_EXPONENT_HEIGHT = 100  # SymPy raises a product's coefficient to a rational power in full
DEFINED_BITS = 512  # a side of a condition whose ball is still not finite counts as undefined


class Power(StandIn, Function):
    """base**exponent. SymPy would work out (3/7)**(10**16) in full; this holds such a number."""

    original = sympy.Pow

    @classmethod
    def eval(cls, base: Expr, exponent: Expr) -> Expr | None:
        if exponent.has(S.NaN, S.ComplexInfinity) or base.has(S.NaN, S.ComplexInfinity):
            return S.NaN
        safe = exponent.is_number and (base.is_number or height(exponent) <= MAX_EXPONENT_HEIGHT)
        return power(base, exponent) if safe or base is S.One else None

    def _eval_is_positive(self) -> bool | None:
        base, exponent = self.args
        return (base.is_positive and exponent.is_real) or None

    def fdiff(self, argindex: int = 1) -> Expr:
        base, exponent = self.args
        return self * (exponent / base if argindex == 1 else sympy.log(base))

    def _python(self, printer: Printer) -> str:
        base, exponent = map(printer._print, self.args)
        return f"((1.0*({base}))**({exponent}))"  # NumPy refuses negative powers of integers


def with_stand_ins(expr: Basic) -> Basic:
    """Replace each part that could make SymPy hang or err once symbols have values."""
    expr = expr.replace(
        lambda part: part.is_Pow and part.exp.free_symbols, lambda part: Power(*part.args)
    )
    expr = expr.replace(
        lambda part: isinstance(part, sympy.exp) and part.has(sympy.log), lambda part: Exp(part.exp)
    )
    return expr.replace(
        lambda part: isinstance(part, StepFunction), lambda step: step.replace(sympy.log, Log)
    )


class ConditionSide(CancellationSafe):
    """One side of a case's condition, which counts as 0 where it is undefined.

    Another part of the condition is false there, but SymPy would raise before it came to that.
    """

    @classmethod
    def eval(cls, inner: Expr) -> Expr | None:
        if is_unreal(inner):
            return S.Zero
        if not inner.is_number:
            return inner if inner.is_polynomial() else None
        with precision(DEFINED_BITS):
            return CancellationSafe(inner) if enclose(inner).is_finite() else S.Zero


class Log(StandIn, Function):
    """A logarithm within a floor. At 0 it is NaN, where SymPy's 1/log(0) = 0 would pass unseen."""

    original = sympy.log

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        if z.has(S.NaN, S.ComplexInfinity) or z is S.Zero:
            return S.NaN
        return sympy.log(z) if z.is_number else None

    def fdiff(self, argindex: int = 1) -> Expr:
        return 1 / self.args[0]


class StepFunction(StandIn):
    """A floor or a ceiling, right even of a whole number in disguise, such as log(9)/log(3)."""

    is_removable = False
    doit = Basic.doit  # SymPy's own would not be exact
    side: ClassVar[int]  # the step is side*floor(side*z)

    @classmethod
    def eval(cls: type[Expr], z: Expr) -> Expr | None:
        if z.has(S.NaN, S.ComplexInfinity) or (z.is_number and is_unreal(z)):
            return S.NaN
        if z.is_number and not z.is_infinite:
            with precision(BASE_BITS):
                return cls.side * to_expr(floor(from_expr(cls.side * without_floats(z))))
        whole, rest = sympy.sift(sympy.Add.make_args(z), _is_plainly_whole, binary=True)
        return sympy.Add(*whole) + cls(sympy.Add(*rest)) if whole else None

    def _eval_is_integer(self) -> bool:
        return True

    def _eval_derivative(self, symbol: sympy.Symbol) -> Expr:
        """Between its steps it is flat."""
        return S.Zero

    def _eval_rewrite(self: Expr, rule: object, args: list[Expr], **hints: object) -> Expr:
        return self.func(*args)

    def _beside(self: Expr, x: sympy.Symbol, cdir: int) -> Expr | None:
        """Return the value on one side of x = 0, where SymPy may not see that there is a step."""
        from .taylor import sign_beside  # few results are ever expanded

        centre = self.subs(x, 0)
        if not centre.is_Integer:
            return None
        gap = sign_beside(self.args[0] - centre, x, -1 if cdir == -1 else 1)
        if gap is None:
            return None
        return centre if gap == self.side else centre - self.side

    def _eval_nseries(self, x: sympy.Symbol, n: int, logx: Expr | None, cdir: int = 0) -> Expr:
        value = self._beside(x, cdir)
        return super()._eval_nseries(x, n, logx, cdir) if value is None else value

    def _eval_as_leading_term(self, x: sympy.Symbol, logx: Expr | None, cdir: int) -> Expr:
        value = self._beside(x, cdir)
        return super()._eval_as_leading_term(x, logx, cdir) if value is None else value


def _is_plainly_whole(term: Expr) -> bool:
    return bool(term.is_polynomial() and term.is_integer)


class Floor(StepFunction, sympy.floor):
    """The greatest whole number that is not above z."""

    original, side = sympy.floor, 1


class Ceiling(StepFunction, sympy.ceiling):
    """The least whole number that is not below z."""

    original, side = sympy.ceiling, -1


def floor(value: Value) -> Value:
    """Return the exact floor of a value."""
    if not isinstance(value, Quantity):
        return fmpq(fmpq(value).floor())
    if symbols_in(value):
        return from_expr(Floor(to_expr(value)))
    if not value.ball.is_finite():  # it had symbols, which cancelled
        value = from_expr(to_expr(value))
        if type(value) is fmpq:
            return floor(value)
    size = math.ceil(float(abs(accurate_ball(value, 8)).max(1).log().upper()))
    nearest = fmpq((to_fraction(accurate_ball(value, 2 * size + 8)) + HALF).floor())
    return nearest - less(value, nearest)


class RealAbs(StandIn, sympy.Abs):
    """|z| for a z that is real though SymPy has not been told so; ``diff`` then works on it."""

    original = sympy.Abs
    is_removable = False

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        return sympy.Abs(z) if z.is_extended_real else None

    def _eval_derivative(self: Expr, symbol: sympy.Symbol) -> Expr:
        return self.args[0] / self * self.args[0].diff(symbol)

    def _eval_rewrite(self, rule: object, args: list[Expr], **hints: object) -> Expr:
        (z,) = args
        by_cases = rule == sympy.Piecewise
        return sympy.Piecewise((z, z >= 0), (-z, True)) if by_cases else RealAbs(z)
