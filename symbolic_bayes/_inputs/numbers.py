"""Read any kind of number or formula exactly. A float means its shortest decimal."""

import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal

import mpmath
import sympy
from sympy import Expr, Rational, S, Symbol

from .._exact.constants import is_unreal
from .._exact.forms import MAX_DECIMAL_EXPONENT, without_floats
from ..errors import InvalidInput
from .foreign import is_array


def exact(value: object, what: str = "a number", infinite: bool = False) -> Expr:
    """Return a number, a SymPy expression or text as an exact, real SymPy expression.

    >>> exact(0.3), exact("1/3"), exact(sympy.Symbol("a") * 0.25)
    (3/10, 1/3, a/4)
    """
    expr = _convert(value, what)
    if not isinstance(expr, Expr) or expr.is_Matrix:
        raise InvalidInput(f"{what} must be a number or a formula, not {str(value)[:60]}")
    if expr.is_Rational:
        return expr
    if expr.has(S.NaN, S.ComplexInfinity):
        raise InvalidInput(f"{what} is NaN or undefined; give a finite number")
    if not infinite and expr.has(S.Infinity, S.NegativeInfinity) and expr.is_infinite:
        raise InvalidInput(f"{what} is infinite; give a finite number")
    if expr.has(S.ImaginaryUnit) or (expr.is_number and is_unreal(expr)):
        raise InvalidInput(f"{what} must be real, not {expr}")
    return expr


def exact_coordinates(point: Iterable[object]) -> tuple[Expr, ...]:
    """Return the coordinates at which a formula is asked for. SymPy's own are taken as they are.

    >>> exact_coordinates([Symbol("x"), 0.5, "t^2"])
    (x, 1/2, t**2)
    """
    return tuple(
        x if isinstance(x, Expr) else exact(x, "a coordinate", infinite=True) for x in point
    )


def from_text(text: str, symbols: Mapping[str, Symbol] | None = None) -> object:
    """Return what a text spells. Through this call, the parser is loaded only if it is needed."""
    from .parsing import parse

    return parse(text, symbols)


def decimal_fraction(number: Decimal) -> Rational:
    """Return a finite decimal as a fraction."""
    if max(abs(number.adjusted()), len(number.as_tuple().digits)) > MAX_DECIMAL_EXPONENT:
        raise InvalidInput(
            f"{number:.3e} has more than {MAX_DECIMAL_EXPONENT} places; rescale or round it"
        )
    return Rational(*number.as_integer_ratio())


def _convert(value: object, what: str) -> object:
    if isinstance(value, str):
        return from_text(value)
    if isinstance(value, sympy.Basic):
        return without_floats(value)
    if isinstance(value, bool):
        raise InvalidInput(f"{what} must be a number, not {value}")
    if isinstance(value, numbers.Rational):
        return Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, mpmath.mpf | type(mpmath.pi)):
        bits = max(mpmath.mp.prec, value.bc)
        return without_floats(sympy.Float(value, precision=bits))
    if isinstance(value, numbers.Real | Decimal):
        number = Decimal(str(value))
        return decimal_fraction(number) if number.is_finite() else sympy.sympify(float(number))
    if is_array(value) and value.shape == () and value.dtype.kind in "iuf":
        cell = value[()]
        return S.NaN if is_array(cell) else _convert(cell, what)  # a masked cell stays an array
    raise InvalidInput(
        f"{what} must be a real number or a formula, not {type(value).__name__} {value!r:.60}"
    )
