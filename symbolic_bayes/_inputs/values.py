"""Read a user's number as one of the exact values that the solvers compute with."""

import math

from .._exact.quantities import Quantity, Value, from_expr
from .._numerics import fmpq
from .numbers import exact

_TEN = fmpq(10)


def to_value(number: object, what: str = "a number") -> Value:
    """Return a number, a formula or text as a value. A float means its shortest decimal.

    >>> to_value(0.1), to_value("2/6")
    (1/10, 1/3)
    """
    if type(number) is int:
        return fmpq(number)
    if isinstance(number, float) and math.isfinite(number):
        mantissa, _, exponent = float.__repr__(number).partition("e")
        units, _, decimals = mantissa.partition(".")
        return int(units + decimals) * _TEN ** (int(exponent or 0) - len(decimals))
    if isinstance(number, fmpq | Quantity):
        return number
    return from_expr(exact(number, what))
