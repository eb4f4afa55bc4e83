"""Working precision, and the loop that raises it until a ball has the digits asked for."""

import operator
import threading
from collections.abc import Callable
from typing import Any

from flint import arb, ctx, fmpq
from mpmath.libmp import dps_to_prec, from_man_exp
from sympy import Float

from ..errors import InvalidInput, Undecided

MAX_DIGITS = 10_000
MAX_BITS = 1 << 16
SERIES_LENGTH = 32
NAN = arb("nan")
_LOCK = threading.RLock()


class NotFinite(Undecided):
    """No precision gave a finite real value."""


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


def bits_for(digits: Any) -> int:
    """Check a requested number of digits, and return the bits of a ``Float`` that holds them."""
    if (
        not hasattr(digits, "__index__")
        or isinstance(digits, bool)
        or not 1 <= digits <= MAX_DIGITS
    ):
        raise InvalidInput(f"digits must be a whole number from 1 to {MAX_DIGITS}, not {digits!r}")
    return dps_to_prec(operator.index(digits))


def converge(evaluate: Callable[[], arb], bits: int, what: object = "a number") -> arb:
    """Call ``evaluate`` at rising precision until its ball has ``bits`` of relative accuracy."""
    working = max(bits + 27, 80)
    while True:
        with precision(working):
            ball = evaluate()
        accuracy = ball.rel_accuracy_bits()
        if accuracy >= bits + 4 and ball.is_finite():
            return ball
        if working > MAX_BITS + bits:
            failure = Undecided if ball.is_finite() else NotFinite
            raise failure(
                f"{str(what)[:200]} did not settle to {bits} bits at a precision of {working}"
            )
        working += bits + 32 - accuracy if accuracy > 8 else working


def to_float(ball: arb, bits: int) -> Float:
    """Round the middle of a ball to a SymPy ``Float`` of so many bits."""
    mantissa, exponent = ball.mid().man_exp()
    return Float._new(from_man_exp(int(mantissa), int(exponent), bits, "n"), bits, zero=False)


def to_fraction(ball: arb) -> fmpq:
    """Return the middle of a ball as an exact fraction."""
    return ball.mid().fmpq()


def magnitude(ball: arb) -> int:
    """Return about log2 of the size of a ball's middle."""
    mantissa, exponent = ball.mid().man_exp()
    return int(exponent) + mantissa.bit_length() if mantissa else -MAX_BITS
