"""A log ratio of powers of x that turns at most once, as for two Weibull or two Gumbel laws.

In u = log(x), or u = x, it is h(u) = c + m*u + the sum of b*exp(p*u). Its slope has no more roots
than its coefficients have changes of sign (Laguerre, 1883). With one change at most, h has two
roots at most. So they can be guessed in doubles, and each proved by one step of the interval Newton
method (Moore, 1966).
"""

import math
from itertools import pairwise
from typing import NamedTuple

from ..._exact.quantities import rough_ball, sign
from ..._numerics import arb, fmpq
from ..._numerics.roots import find_root, widen
from ...errors import Undecided
from ..bases import EXP_X, in_base
from ..terms import Exponent, X

GUESS_BITS = 44  # asked of doubles; their last steps usually give more
NEWTON_RADIUS = 2.0**-40  # must hold the true root; the proved ball is about the square of this


class ProvedRoot(NamedTuple):
    """A ball round a root, and two fractions between which it is the only one."""

    ball: arb
    low: fmpq
    high: fmpq
    rising: bool


def unimodal_roots(ratio: Exponent) -> tuple[list[ProvedRoot], int] | None:
    """Return the roots in x and the sign after the last; None if the method does not apply."""
    form = in_base(ratio)
    if form is None or form.base not in (X, EXP_X) or sign(form.logs[2]):
        return None
    powers = sorted({p: b for p, b in form.powers if isinstance(p, fmpq)}.items())
    if not powers or len(powers) < len(form.powers):
        return None
    constant, slope, _ = form.logs
    signs = [-sign(b) for power, b in powers if power < 0] + [sign(slope)]
    signs = [side for side in (*signs, *(sign(b) for power, b in powers if power > 0)) if side]
    has_infinite_ends = sign(slope) or powers[0][0] < 0 < powers[-1][0]
    if not has_infinite_ends or sum(a != b for a, b in pairwise(signs)) > 1:
        return None
    curve = _Curve(
        rough_ball(constant), rough_ball(slope), [(arb(p), rough_ball(b)) for p, b in powers]
    )
    first, last = -signs[0], signs[-1]
    try:
        roots = [
            curve.proved(u, rising, form.base == X) for u, rising in curve.guesses(first, last)
        ]
    except (OverflowError, Undecided):
        return None
    if len(roots) == 2 and not roots[0].high < roots[1].low:
        return None
    return roots, last


class _Curve:
    """h(u) = constant + slope*u + the sum of b*exp(p*u) over the pairs (p, b)."""

    def __init__(self, constant: arb, slope: arb, powers: list[tuple[arb, arb]]) -> None:
        self.balls = constant, slope, powers
        self.constant, self.slope = float(constant), float(slope)
        self.powers = [(float(p), float(b)) for p, b in powers]

    def value(self, u: float) -> float:
        total = self.constant + self.slope * u
        for p, b in self.powers:
            total += b * math.exp(p * u)
        return total

    def derivative(self, u: float) -> float:
        total = self.slope
        for p, b in self.powers:
            total += p * b * math.exp(p * u)
        return total

    def guesses(self, first: int, last: int) -> list[tuple[float, bool]]:
        """Return each root in doubles and whether h rises there, given the signs at the ends."""
        if first != last:
            side = 1 if self.value(0.0) * last < 0 else -1
            return [(self._root_from(0.0, side), last > 0)]
        low, high, middle = -math.inf, math.inf, 0.0
        for _ in range(GUESS_BITS):  # go towards the turn, but only until the sign is the other
            if self.value(middle) * last < 0:
                return [
                    (self._root_from(middle, -1), last < 0),
                    (self._root_from(middle, 1), last > 0),
                ]
            low, high = (middle, high) if self.derivative(middle) * last < 0 else (low, middle)
            if math.isinf(low) or math.isinf(high):
                middle = 2 * middle + (0.5 if math.isinf(high) else -0.5)
            else:
                middle = (low + high) / 2
        raise Undecided("the curve does not seem to cross")

    def _root_from(self, start: float, side: int) -> float:
        is_negative = self.value(start) < 0
        ends = widen(lambda u: (self.value(u) < 0) != is_negative, start, side / 2)
        if ends is None:
            raise Undecided("the root is beyond doubles")
        rising = is_negative == (side > 0)
        return find_root(
            self.value,
            min(ends),
            max(ends),
            rising=rising,
            bits=GUESS_BITS,
            floor=1.0,
            slope=self.derivative,
        )

    def proved(self, guess: float, rising: bool, is_logarithm: bool) -> ProvedRoot:
        """Prove that one root lies near a guess: Newton's step maps an interval into itself."""
        constant, derivative, powers = self.balls
        u = arb(guess)
        radius = arb(0, NEWTON_RADIUS * max(abs(guess), 1.0))
        value = constant + derivative * u
        for p, b in powers:
            term = b * (p * u).exp()
            value, derivative = value + term, derivative + p * term * (p * radius).exp()
        step = -value / derivative
        if not (radius.contains_interior(2 * step) and (derivative > 0) == rising):
            raise Undecided("the guess is not proved")
        ball, ends = u + step, [u - radius.rad() * 0.75, u + radius.rad() * 0.75]
        if is_logarithm:
            ball, ends = ball.exp(), [end.exp() for end in ends]
        return ProvedRoot(ball, ends[0].mid().fmpq(), ends[1].mid().fmpq(), rising)
