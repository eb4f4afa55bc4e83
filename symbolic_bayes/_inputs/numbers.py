"""Read any kind of number or formula exactly. A float means its shortest decimal."""

import numbers
from decimal import Decimal
from typing import Any

import mpmath
import sympy
from mpmath.libmp import from_str, to_str
from sympy import Expr, Rational, S

from .._exact.forms import substitute
from .._exact.nodes import is_unreal
from ..errors import InvalidInput
from .parsing import decimal_fraction, parse

NEARLY_ONE = Rational(1, 10**9)  # priors and masses this close to 1 are rescaled


def exact(value: Any, what: str = "a number", infinite: bool = False) -> Expr:
    """Return a number, a SymPy expression or text as an exact, real SymPy expression.

    >>> exact(0.3), exact("1/3"), exact(sympy.Symbol("a") * 0.25)
    (3/10, 1/3, a/4)
    """
    expr = _convert(value, what)
    if not isinstance(expr, Expr) or expr.is_Matrix:
        raise InvalidInput(f"{what} must be a number or a formula, not {str(value)[:60]}")
    if expr.has(S.NaN, S.ComplexInfinity):
        raise InvalidInput(f"{what} is NaN or undefined; give a finite number")
    if not infinite and expr.has(S.Infinity, S.NegativeInfinity) and expr.is_infinite:
        raise InvalidInput(f"{what} is infinite; give a finite number")
    if expr.has(S.ImaginaryUnit) or (expr.is_number and is_unreal(expr)):
        raise InvalidInput(f"{what} must be real, not {expr}")
    return expr


def without_floats(expr: Any) -> Any:
    """Replace each ``Float`` in a SymPy object by its shortest decimal."""
    return substitute(
        expr, {part: _shortest(part._mpf_, part._prec) for part in expr.atoms(sympy.Float)}
    )


def _convert(value: Any, what: str) -> Any:
    if isinstance(value, str):
        return parse(value)
    if isinstance(value, sympy.Basic):
        return without_floats(value)
    if isinstance(value, bool):
        raise InvalidInput(f"{what} must be a number, not {value}")
    if isinstance(value, numbers.Rational):
        return Rational(int(value.numerator), int(value.denominator))
    if hasattr(value, "_mpf_"):
        return _shortest(value._mpf_, max(mpmath.mp.prec, value._mpf_[3]))
    if isinstance(value, numbers.Real | Decimal):
        number = Decimal(str(value))
        return decimal_fraction(number) if number.is_finite() else sympy.sympify(float(number))
    if getattr(value, "shape", None) == () and value.dtype.kind in "iuf":
        return _convert(value[()], what)
    raise InvalidInput(
        f"{what} must be a real number or a formula, not {type(value).__name__} {value!r:.60}"
    )


def _shortest(binary: tuple[int, int, int, int], bits: int) -> Expr:
    """Return the shortest decimal that rounds to this binary number at its own precision."""
    if not binary[1]:
        return sympy.sympify(float(mpmath.mpf(binary))) if binary[2] else S.Zero
    digits = max(1, int((bits - 1) * 0.30103))
    while from_str(text := to_str(binary, digits), bits, "n") != binary:
        digits += 1
    return decimal_fraction(Decimal(text))
