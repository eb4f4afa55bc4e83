"""A log ratio that turns at most once, as for two Weibull, two Gumbel or two Rice laws.

In u = log(x), or u = x, it is h(u) = c + m*u + the sum of b*exp(p*u), and perhaps ``bessel_terms``.
Its slope has no more roots than its coefficients have changes of sign (Laguerre, 1883). With one
change at most, h has two roots at most. So they can be guessed in doubles, and each proved by one
step of the interval Newton method (Moore, 1966).
"""

import math
import operator
from itertools import pairwise
from typing import NamedTuple

from ..._exact.quantities import ZERO, Value, less, rough_ball, sign
from ..._numerics import arb, fmpq
from ...errors import Undecided
from ..bases import EXP_X, InBase, in_base
from ..terms import Exponent, X
from .bessel_terms import BesselCurve, BesselTerm, bessel_term, slope_signs

MAX_STEPS = 90  # of a search in doubles; more would pass their last bit
FIRST_STRIDE = 0.75  # about a doubling of x
LAST_STEP = 2.0**-21  # after a Newton step this short, the error is about its square
NEWTON_RADIUS = 2.0**-36  # must hold the true root; the proved ball is far narrower
MAX_LOGARITHM = 200  # beyond it, a bracket in x would have too many digits


class ProvedRoot(NamedTuple):
    """A ball round a root, and two fractions between which it is the only one.

    If it ``is_far`` from 1, all three are in log(x).
    """

    ball: arb
    low: fmpq
    high: fmpq
    rising: bool
    is_far: bool


class _Shape(NamedTuple):
    """The parts of h, and the signs in its slope: of terms that matter at -oo, and of the rest."""

    is_logarithm: bool  # whether u is log(x)
    constant: Value
    slope: Value
    powers: list[tuple[fmpq, Value]]
    bessels: list[BesselTerm]
    early_signs: list[int]
    late_signs: list[int]

    @property
    def signs(self) -> list[int]:
        return self.early_signs + self.late_signs


def unimodal_roots(ratio: Exponent, low: Value) -> tuple[list[ProvedRoot], int] | None:
    """Return the roots and the sign after the last; None if the method fails from ``low`` on."""
    shape = _shape_of(ratio, low)
    if shape is None or not (shape.late_signs or sign(shape.slope)):
        return None
    signs = shape.signs
    if sum(map(operator.ne, signs, signs[1:])) > 1:
        return None
    curve = _Curve(shape)
    try:
        first, last = -signs[0] if shape.early_signs else curve.limit_sign(), signs[-1]
        if first == last == signs[0]:  # it only moves away from 0
            return [], last
        roots = [curve.proved(*guess, shape.is_logarithm) for guess in curve.guesses(first, last)]
    except (OverflowError, Undecided):
        return None
    return roots, last


def trend_of(ratio: Exponent, low: Value) -> int | None:
    """Return 1 or -1 if the rule of signs shows that a log ratio rises or falls from ``low`` on."""
    shape = _shape_of(ratio, low)
    return shape.signs[0] if shape is not None and len(set(shape.signs)) == 1 else None


def _shape_of(ratio: Exponent, low: Value) -> _Shape | None:
    form, bessels = _parts(ratio)
    if form is None or form.base not in (X, EXP_X) or sign(form.logs[2]):
        return None
    is_logarithm = form.base == X
    powers = sorted([(p, b) for p, b in form.powers if type(p) is fmpq], key=operator.itemgetter(0))
    if len(powers) < len(form.powers) or (is_logarithm and less(low, ZERO)):
        return None
    if any(first[0] == second[0] for first, second in pairwise(powers)):
        return None
    constant, slope, _ = form.logs
    for term in bessels:
        if term.order:
            slope = slope + term.weight * term.order * term.power
    late = slope_signs(bessels, slope, powers) if bessels else []
    if late is None or not (powers or bessels):
        return None
    early = [-sign(b) for power, b in powers if power < 0] + [sign(slope)]
    late += [sign(b) for power, b in powers if power > 0]
    return _Shape(is_logarithm, constant, slope, powers, bessels, list(filter(None, early)), late)


def _parts(ratio: Exponent) -> tuple[InBase | None, list[BesselTerm]]:
    """Take the Bessel terms out of a log ratio, and write the rest in one base."""
    bessels, rest = [], {}
    for basis_function, weight in ratio.basis_functions.items():
        if term := bessel_term(basis_function, weight):
            bessels.append(term)
        else:
            rest[basis_function] = weight
    return in_base(Exponent(ratio.polynomial, rest), X if bessels else None), bessels


class _Curve:
    """h(u) = constant + slope*u + the sum of b*exp(p*u) over the pairs (p, b) + Bessel terms."""

    def __init__(self, shape: _Shape) -> None:
        self.bessels = list(map(BesselCurve, shape.bessels))
        self.constant = sum([part.constant for part in self.bessels], rough_ball(shape.constant))
        self.slope = rough_ball(shape.slope)
        self.powers = [(arb(p), rough_ball(b)) for p, b in shape.powers]
        self.line = float(self.constant), float(self.slope)
        self.doubles = [(float(p), float(b)) for p, b in self.powers]

    def limit_sign(self) -> int:
        """Return the sign of the constant, to which h tends at -oo if all its terms die away."""
        if self.constant.contains(0):
            raise Undecided("the curve may start from 0")
        return 1 if self.constant > 0 else -1

    def at(self, u: float) -> tuple[float, float]:
        """Return the value and the slope in doubles."""
        constant, slope = self.line
        value = constant + slope * u
        for p, b in self.doubles:
            term = b * math.exp(p * u)
            value, slope = value + term, slope + p * term
        for part in self.bessels:
            term, rate = part.in_doubles(u)
            value, slope = value + term, slope + rate
        return value, slope

    def guesses(self, first: int, last: int) -> list[tuple[float, bool]]:
        """Return each root in doubles and whether h rises there, given the signs at the ends."""
        if first != last:
            return [(self._root_from(0.0, self.at(0.0), last > 0), last > 0)]
        low, high, middle = -math.inf, math.inf, 0.0
        for _ in range(MAX_STEPS):  # go towards the turn, but only until the sign is the other
            value, slope = self.at(middle)
            if value * last < 0:
                ways = last < 0, last > 0
                return [(self._root_from(middle, (value, slope), way), way) for way in ways]
            low, high = (middle, high) if slope * last < 0 else (low, middle)
            if math.isinf(low) or math.isinf(high):
                middle = 2 * middle + (0.5 if math.isinf(high) else -0.5)
            else:
                middle = (low + high) / 2
        raise Undecided("the curve does not seem to cross")

    def _root_from(self, u: float, height: tuple[float, float], rising: bool) -> float:
        """Take Newton's steps from a point. Where they fail, stride further out, or bisect."""
        low, high, stride = -math.inf, math.inf, FIRST_STRIDE
        for _ in range(MAX_STEPS):
            value, slope = height
            low, high = (low, u) if (value > 0) == rising else (u, high)
            step = -value / slope if slope and (slope > 0) == rising else math.nan
            if abs(step) < LAST_STEP * (1 + abs(u)):
                return u + step
            if low < u + step < high and abs(step) < stride:
                u, stride = u + step, max(abs(step) * 0.9, LAST_STEP)
            elif math.isinf(high - low):
                stride = max(stride, abs(u) / 2, FIRST_STRIDE)
                u += stride if math.isinf(high) else -stride
            else:
                u, stride = (low + high) / 2, (high - low) / 2
            height = self.at(u)
        raise Undecided("the root is not settled in doubles")

    def proved(self, guess: float, rising: bool, is_logarithm: bool) -> ProvedRoot:
        """Prove that one root lies near a guess: Newton's step maps an interval into itself."""
        reach = NEWTON_RADIUS * max(abs(guess), 1.0)
        u, radius = arb(guess), arb(0, reach)
        value, derivative = self.constant + self.slope * u, self.slope
        for p, b in self.powers:
            term = b * (p * u).exp()
            value, derivative = value + term, derivative + p * term * (p * radius).exp()
        for part in self.bessels:
            term, slope = part.in_balls(u, radius)
            value, derivative = value + term, derivative + slope
        step = -value / derivative
        if not (radius.contains_interior(2 * step) and (derivative > 0) == rising):
            raise Undecided("the guess is not proved")
        # The root is within half the radius, so the rounding of doubles leaves it between these.
        ball, low, high = u + step, guess - 0.75 * reach, guess + 0.75 * reach
        is_far = is_logarithm and abs(guess) > MAX_LOGARITHM
        if is_logarithm and not is_far:
            ball, low, high = ball.exp(), math.exp(low), math.exp(high)
        return ProvedRoot(ball, arb(low).fmpq(), arb(high).fmpq(), rising, is_far)
