"""How numbers are rounded for display."""

import sympy
from mpmath.libmp import prec_to_dps
from sympy import Basic, Expr, Float, Mul

from .._exact.constants import Constant, HeldRational, as_decimal
from .._exact.forms import build, height
from .._exact.internals import binary_form
from .terminal import plain

MAX_FORMULA = 200  # characters; a longer formula is left to the attribute that holds it
MAX_TYPED = 1000  # a fraction or a root with a larger whole number in it was computed
MAX_PLACES = 12  # a fraction with a longer decimal was not typed as one


def significant(number: Expr | float, digits: int = 6) -> str:
    """Return a number as text, to so many digits, however far beyond a double's range it lies.

    >>> significant(sympy.pi, 3), significant(sympy.exp(-2000), 3)
    ('3.14', '2.58e-869')
    """
    value = sympy.N(number, digits + 3)
    double = float(value)
    if not (value.is_Float and value) or 1e-300 < abs(double) < 1e300:
        return f"{double:.{digits}g}"
    return plain(value.evalf(digits))


def typed(number: Expr) -> Expr:
    """Return a fraction as a decimal if that is exact and short, as 3/10 was typed 0.3."""
    return as_decimal(number) if number.is_Rational and 10**MAX_PLACES % number.q == 0 else number


def parameter(number: Expr) -> Expr:
    """Return a number as it was typed; one that was computed, and so is long, to six digits."""
    if number.is_Integer or not number.is_number:
        return number
    shown = as_decimal(number) if number.is_Rational else number
    was_typed = len(plain(shown)) <= MAX_PLACES if shown.is_Float else height(number) <= MAX_TYPED
    return shown if was_typed else number.evalf(6)


def at_most(value: Float, digits: int) -> Float:
    """Return a decimal to so many digits, or to its own if it has fewer."""
    return Float(value, min(digits, prec_to_dps(binary_form(value)[1])))


def short(number: Expr, digits: int = 8) -> Expr:
    """Return a number as it is, if that is about as short as so many digits, and else rounded."""
    if number.is_Rational and number.q > 100:
        number = as_decimal(number)
    if not number.is_number:
        return number
    stays = not has_unknowns(number) and len(plain(number)) < 2 * digits
    return number if stays else number.evalf(digits)


def rounded(formula: Basic, digits: int = 6) -> Basic:
    """Round the decimals in a formula, and keep its brackets."""
    if isinstance(formula, Float):
        return Float(formula, digits)
    if not formula.args or not formula.has(Float):
        return formula
    parts = [rounded(part, digits) for part in formula.args]
    return Mul(*parts, evaluate=False) if formula.is_Mul else build(formula.func, *parts)


def has_unknowns(formula: Basic) -> bool:
    """Whether a formula holds a number known by its digits only, such as an isolated root."""
    return any(not isinstance(atom, HeldRational) for atom in formula.atoms(Constant))


def readable(formula: Expr) -> bool:
    """Whether a formula is short enough to print."""
    return (
        height(formula) < 10**12
        and sympy.count_ops(formula) < 120
        and len(plain(formula)) <= MAX_FORMULA
    )
