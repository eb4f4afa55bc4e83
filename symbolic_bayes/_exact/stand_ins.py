"""Stand-ins for powers, floors and absolute values in symbols, which SymPy's own get wrong under ``subs``."""

from typing import Any

import sympy
from sympy import Expr, Function, S
from sympy.printing.precedence import PRECEDENCE

from .._numerics import enclose, fmpq, precision, to_fraction
from .forms import Exp, height, power
from .guards import Disguised, Guarded
from .nodes import is_unreal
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


class Power(Disguised, Function):
    """base**exponent. SymPy would work out (3/7)**(10**16) in full; this holds it when the values arrive."""

    precedence = PRECEDENCE["Pow"]

    @classmethod
    def eval(cls, base: Expr, exponent: Expr) -> Expr | None:
        if exponent.has(S.NaN, S.ComplexInfinity) or base.has(S.NaN, S.ComplexInfinity):
            return S.NaN
        safe = exponent.is_number and (base.is_number or height(exponent) <= 100)
        return power(base, exponent) if safe or base is S.One else None

    def unguarded(self) -> Expr:
        """The plain power."""
        return sympy.Pow(*self.args, evaluate=False)

    plain = unguarded

    def doit(self, **hints: Any) -> Expr:
        return sympy.Pow(*(part.doit(**hints) for part in self.args))

    def _eval_rewrite(self, rule: Any, args: Any, **hints: Any) -> Expr:
        return sympy.Pow(*args)

    def fdiff(self, argindex: int = 1) -> Expr:
        base, exponent = self.args
        return self * (exponent / base if argindex == 1 else sympy.log(base))

    def _pythoncode(self, printer: Any) -> str:
        return f"(1.0*{printer.parenthesize(self.args[0], PRECEDENCE['Pow'])})**({printer._print(self.args[1])})"

    _numpycode = _mpmathcode = _pythoncode


def with_stand_ins(expr: Any) -> Any:
    """Replace each power and exponential that could make SymPy hang once the symbols have values."""
    expr = expr.replace(
        lambda part: part.is_Pow and part.exp.free_symbols, lambda part: Power(*part.args)
    )
    return expr.replace(
        lambda part: isinstance(part, sympy.exp) and part.has(sympy.log), lambda part: Exp(part.exp)
    )


class Compared(Guarded):
    """One side of a case's condition. Where it is undefined it counts as 0, so that ``subs`` does not raise.

    Another part of the condition is false there, but SymPy may have moved that part elsewhere.
    """

    @classmethod
    def eval(cls, inner: Expr) -> Expr | None:
        if is_unreal(inner):
            return S.Zero
        if not inner.is_number:
            return inner if inner.is_polynomial() else None
        with precision(512):
            return Guarded(inner) if enclose(inner).is_finite() else S.Zero


class Floor(Disguised, sympy.floor):
    """The floor, right even when its argument is a whole number in disguise, such as log(9)/log(3)."""

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        if is_unreal(z):
            return S.NaN
        with precision(BASE_BITS):
            return to_expr(floor(from_expr(z))) if z.is_number and not z.is_infinite else None

    def _eval_is_integer(self) -> bool:
        return True

    def plain(self) -> Expr:
        return sympy.floor(*self.args, evaluate=False)

    def _pythoncode(self, printer: Any) -> str:
        return printer._print(sympy.floor(self.args[0] + sympy.Float(1e-12), evaluate=False))

    _numpycode = _mpmathcode = _pythoncode


def floor(value: Value) -> Value:
    """Return the exact floor of a value."""
    if type(value) is not Quantity:
        return fmpq(value.floor())
    if symbols_in(value):
        return from_expr(Floor(to_expr(value)))
    if (
        not value.ball.is_finite() and type(value := from_expr(to_expr(value))) is fmpq
    ):  # symbols cancelled
        return floor(value)
    size = int(abs(accurate_ball(value, 8)).max(1).log().upper().ceil().unique_fmpz())
    nearest = fmpq((to_fraction(accurate_ball(value, 2 * size + 8)) + HALF).floor())
    return nearest - less(value, nearest)


class RealAbs(Disguised, sympy.Abs):
    """|z| for a z that is real though SymPy has not been told so; ``diff`` then works on it."""

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        return sympy.Abs(z) if z.is_extended_real else None

    def _eval_derivative(self, symbol: sympy.Symbol) -> Expr:
        return sympy.sign(self.args[0]) * self.args[0].diff(symbol)

    def doit(self, **hints: Any) -> Expr:
        return sympy.Abs(self.args[0].doit(**hints))

    def plain(self) -> Expr:
        return sympy.Abs(*self.args, evaluate=False)

    _pythoncode = _numpycode = _mpmathcode = Disguised._sympystr
