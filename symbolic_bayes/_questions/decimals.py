"""Long exact numbers that print as short decimals, and still evaluate to any precision."""

from functools import lru_cache
from typing import TypeVar

import sympy
from sympy import Basic, Expr, Float, S
from sympy.printing.printer import Printer

from .._exact.cancellation_safe import CancellationSafe
from .._exact.computed import NumericConstant
from .._exact.constants import Constant, HeldRational, NumericIntegral
from .._exact.containers import interval, union
from .._exact.forms import height, piecewise
from .._exact.special import Tail
from .._roots.kde.nodes import KernelMass

DIGITS = 6
# In a formula, a fraction within these is as easy to read as a decimal, and is left as it is.
SHORT_NUMERATOR, SHORT_DENOMINATOR = 1000, 12
Result = TypeVar("Result", Basic, sympy.Matrix)


class Rounded(HeldRational):
    """A positive number that prints as six digits. ``N`` gives more, and ``doit`` its formula.

    >>> number = Rounded(sympy.Rational(10**20, 3 * 10**19 + 1))
    >>> 2 * number, sympy.N(number, 22), number.doit()
    (2*3.33333, 3.333333333333333333222, 100000000000000000000/30000000000000000001)
    """

    __slots__ = ()

    def _shown(self) -> Expr:
        return _six_digits(self.value)

    def _mpmathcode(self, printer: Printer) -> str:
        return Constant._mpmathcode(self, printer)

    def _algebra(self, printer: Printer) -> str:
        """Maple and Mathematica get the exact formula."""
        return f"({printer._print(self.value)})"

    def doit(self, **hints: object) -> Expr:
        return self.value


@lru_cache(maxsize=1024)  # a printer asks for each number many times
def _six_digits(number: Expr) -> Float:
    return Float(Rounded(number).evalf(DIGITS + 6), DIGITS)


def _is_long(number: Expr) -> bool:
    if number.has(S.Infinity, S.NegativeInfinity, S.ComplexInfinity):  # is_infinite is slow
        return False
    fractions = number.atoms(sympy.Rational)
    is_long = any(abs(part.p) > SHORT_NUMERATOR or part.q > SHORT_DENOMINATOR for part in fractions)
    return is_long or number.has(HeldRational, NumericIntegral)


def _is_probability(number: Expr) -> bool:
    """Whether a number is made of distribution functions, whose names should still show."""
    return number.has(Tail, NumericConstant, KernelMass)


@lru_cache(maxsize=1024)  # a boundary stands in the mass of each class beside it
def _rounded(number: Expr) -> Expr:
    if isinstance(number, Rounded) or (number.is_Integer and abs(number) < 10**DIGITS):
        return number
    sign = sympy.sign(
        number if number.is_Rational else CancellationSafe(number, evaluate=False).evalf(3)
    )
    return sign * Rounded(sign * number.replace(CancellationSafe, lambda inner: inner))


def shortened(result: Result) -> Result:
    """Return an equal object with each long constant ``Rounded``. A lone short fraction stays."""
    if isinstance(result, sympy.MatrixBase):
        return result.applyfunc(shortened)
    if isinstance(result, sympy.Tuple):
        return result.func(*map(shortened, result))
    return result if result.is_Rational and height(result) <= SHORT_NUMERATOR else _short(result)


def _short(expr: Basic) -> Basic:
    if isinstance(expr, Expr) and expr.is_number and not _is_probability(expr):
        return _rounded(expr) if _is_long(expr) else expr
    if not expr.args or isinstance(expr, sympy.Range):
        return expr
    if expr.is_Add or expr.is_Mul:
        plain = [part for part in expr.args if part.is_number and not _is_probability(part)]
        others = [_short(part) for part in expr.args if part not in plain]
        return expr.func(_short(expr.func(*plain)), *others)
    if expr.is_Piecewise:
        return piecewise((_short(value), _short(condition)) for value, condition in expr.args)
    parts = list(map(_short, expr.args))
    if isinstance(expr, sympy.Interval):
        return interval(*parts[:2], *map(bool, parts[2:]))
    if isinstance(expr, sympy.Union):
        return union(parts)
    return expr.func(*parts, evaluate=False) if expr.is_Relational else expr.func(*parts)
