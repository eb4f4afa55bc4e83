"""Read the settings that many functions share: seeds, tolerances, digits and sizes."""

import numbers
from decimal import Decimal
from typing import TYPE_CHECKING

from sympy import Expr

from .._numerics import bits_for
from ..errors import InvalidInput
from .numbers import exact

if TYPE_CHECKING:
    import numpy as np


def read_seed(seed: object) -> "np.random.Generator":
    """Return NumPy's generator for a seed. Its ``spawn`` gives independent streams."""
    import numpy as np

    try:
        return np.random.default_rng(seed)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InvalidInput(f"seed must be a whole number from 0 up, not {seed!r:.60}") from None


def read_tolerance(tolerance: object, what: str = "tolerance") -> float:
    """Return a positive double.

    >>> read_tolerance("1e-3")
    0.001
    """
    if isinstance(tolerance, numbers.Real | Decimal | Expr | str) and type(tolerance) is not bool:
        number = exact(tolerance, what, infinite=True)
        if number.is_number and float(number) > 0:
            return float(number)
    raise InvalidInput(f"{what} must be a positive number, not {tolerance!r:.60}")


def read_digits(digits: object) -> int:
    """Return a number of significant digits that is within the limit."""
    count = read_whole_number(digits, "digits", least=1)
    bits_for(count)
    return count


def read_whole_number(given: object, what: str, least: int = 0, most: int | None = None) -> int:
    """Return a size or a count. A float such as 1e6 will do if it is whole.

    >>> read_whole_number(1e6, "size")
    1000000
    """
    if isinstance(given, numbers.Real | Decimal | Expr) and type(given) is not bool:
        number = given if type(given) is int else exact(given, what)
        whole = isinstance(number, numbers.Integral)
        if whole and number >= least and (most is None or number <= most):
            return int(number)
    span = f"from {least} up" if most is None else f"from {least} to {most}"
    raise InvalidInput(f"{what} must be a whole number {span}, not {given!r:.60}")
