"""The working precision, and the conversion of balls to other numbers."""

import math
import threading
from collections.abc import Callable
from numbers import Integral
from typing import TypeVar

from flint import arb, ctx, fmpq
from mpmath.libmp import dps_to_prec
from sympy import Float

from ..errors import InvalidInput

T = TypeVar("T")
MAX_DIGITS = 10_000
MAX_BITS = 1 << 16
SERIES_LENGTH = 256  # flint cuts every Taylor series off at so many terms
EPSILON = 2.0**-53  # the largest relative error in rounding to a double
LN2 = math.log(2)  # from bits to natural logarithms: 2**-bits is exp(-LN2 * bits)
NAN = arb("nan")
_LOCK = threading.RLock()


class precision:
    """Work at so many bits inside a ``with`` block, then put flint's settings back.

    flint keeps one precision for the whole process, so threads take turns.
    """

    __slots__ = ("bits", "saved")

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def __enter__(self) -> None:
        _LOCK.acquire()
        self.saved = ctx.prec, ctx.cap
        ctx.prec, ctx.cap = self.bits, SERIES_LENGTH

    def __exit__(self, *failure: object) -> None:
        ctx.prec, ctx.cap = self.saved
        _LOCK.release()


def current_bits() -> int:
    """Return the working precision."""
    return ctx.prec


def at_each_precision(compute: Callable[[], T]) -> Callable[[], T]:
    """Return a function that computes again only when the working precision has changed."""
    bits: int | None = None
    value: T

    def recall() -> T:
        nonlocal bits, value
        if bits != ctx.prec:
            value, bits = compute(), ctx.prec
        return value

    return recall


def bits_for(digits: object) -> int:
    """Check a requested number of digits, and return the bits of a ``Float`` that holds them."""
    if (
        not isinstance(digits, (int, Integral))  # int first, as the other test is slow
        or isinstance(digits, bool)
        or not 1 <= int(digits) <= MAX_DIGITS
    ):
        raise InvalidInput(f"digits must be a whole number from 1 to {MAX_DIGITS}, not {digits!r}")
    return dps_to_prec(int(digits))


def has_bits(ball: arb, bits: int) -> bool:
    """Return whether a ball is good to the decimal digits that a ``Float`` of so many bits shows.

    Such a ``Float`` holds over three bits more than it shows, so the last two need not be right.
    """
    return ball.is_finite() and ball.rad() <= abs(ball.mid()) * arb(2) ** (2 - bits)


def to_float(ball: arb, bits: int) -> Float:
    """Round the middle of a ball to a SymPy ``Float`` of so many bits."""
    mantissa, exponent = map(int, ball.mid().man_exp())
    unrounded = int(mantissa < 0), abs(mantissa), exponent, mantissa.bit_length()
    return Float._new(unrounded, bits, zero=False)


def to_fraction(ball: arb) -> fmpq:
    """Return the middle of a ball as an exact fraction."""
    return ball.mid().fmpq()


def magnitude(ball: arb) -> int:
    """Return about log2 of the size of a ball's middle."""
    mantissa, exponent = ball.mid().man_exp()
    return int(exponent) + mantissa.bit_length() if mantissa else -MAX_BITS
