"""A log ratio that turns at most once, as for two Weibull, two Gumbel or two Rice laws.

In u = log(x), or u = x, it is h(u) = c + m*u + the sum of b*exp(p*u), and perhaps ``bessel_terms``.
Its slope has no more roots than its coefficients have changes of sign (Laguerre, 1883). With one
change at most, h has two roots at most. So they can be guessed in doubles, and each proved by one
step of the interval Newton method (Moore, 1966).
"""

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

from ..._exact.quantities import (
    BASE_BITS,
    ZERO,
    Operation,
    Quantity,
    Value,
    exp,
    rough_ball,
    sign,
    symbols_in,
    to_ball,
    to_expr,
)
from ..._numerics import arb, fmpq, precision
from ..._numerics.bessel import log_first_term, log_series_in_doubles, series_and_slope
from ..._numerics.caching import cached_property
from ..._numerics.roots import NewtonSearch
from ...errors import Undecided
from ..bases import EXP_X, in_base
from ..tables import alternating
from ..terms import Exponent, Term, X
from .bessel_terms import BesselTerm, bessel_term, slope_signs
from .difference import ScaledDifference
from .exact_roots import ExactRoots, Isolated

MAX_STEPS = 90  # of a search in doubles; more would pass their last bit
FIRST_STRIDE = 0.75  # about a doubling of x
GUESS_ERROR = 2.0**-41  # relative; a guess this good leaves the proved ball about 72 bits
NEWTON_RADIUS = 2.0**-36  # must hold the true root; the proved ball is far narrower
MAX_LOGARITHM = 200  # beyond it, a bracket in x would have too many digits


class _Shape(NamedTuple):
    """The parts of h, and the signs in its slope: of terms that matter at -oo, and of the rest."""

    is_logarithm: bool  # whether u is log(x)
    constant: Value
    slope: Value
    powers: list[tuple[fmpq, Value]]
    bessels: list[BesselTerm]
    early_signs: list[int]
    late_signs: list[int]


def unimodal_rule(
    terms: Sequence[Term], ratio: Exponent, low: Value, high: Value
) -> Isolated | None:
    """Return the signs of a log ratio, if it is free of symbols and turns once at most."""
    for number in (low, high, *ratio.polynomial, *ratio.basis_functions.values()):
        if type(number) is Quantity and symbols_in(number):
            return None
    shape = _shape_of(ratio, low)
    if shape is None or not (shape.late_signs or sign(shape.slope)):
        return None
    signs = shape.early_signs + shape.late_signs
    if sum(map(operator.ne, signs, signs[1:])) > 1:
        return None
    curve, last, points = _Curve(shape), signs[-1], []
    try:
        first = -signs[0] if shape.early_signs else curve.limit_sign()
        only_moves_away = first == last == signs[0]
        for guess, rising in () if only_moves_away else curve.guesses(first, last):
            root = _Root(terms, ratio, guess, rising, shape.is_logarithm)
            points.append(root.value(curve.proved(guess, root.reach, rising)))
    except (OverflowError, Undecided):
        return None
    return Isolated(points, alternating(len(points), last), by_rolle=True)


def trend_of(ratio: Exponent, low: Value) -> int | None:
    """Return 1 or -1 if the rule of signs shows that a log ratio rises or falls from ``low`` on."""
    shape = _shape_of(ratio, low)
    signs = {*shape.early_signs, *shape.late_signs} if shape else set()
    return signs.pop() if len(signs) == 1 else None


def _shape_of(ratio: Exponent, low: Value) -> _Shape | None:
    bessels, rest = [], {}
    for basis_function, weight in ratio.basis_functions.items():
        if term := bessel_term(basis_function, weight):
            bessels.append(term)
        else:
            rest[basis_function] = weight
    form = in_base(Exponent(ratio.polynomial, rest), X if bessels else None)
    if form is None or form.base not in (X, EXP_X) or not (form.powers or bessels):
        return None
    constant, slope, square = form.logs
    is_logarithm = form.base is not EXP_X
    if sign(square) or (is_logarithm and sign(low) < 0):
        return None
    powers = sorted([(p, b) for p, b in form.powers if type(p) is fmpq], key=operator.itemgetter(0))
    if len(powers) < len(form.powers):
        return None
    for term in bessels:
        if term.order:
            slope = slope + term.weight * term.order * term.power
    late = slope_signs(bessels, slope, powers) if bessels else []
    if late is None:
        return None
    early, previous = [], ZERO
    for power, b in powers:
        if not power or power == previous:
            return None
        if power.p < 0:
            early.append(-sign(b))
        else:
            late.append(sign(b))
        previous = power
    if side := sign(slope):
        early.append(side)
    return _Shape(is_logarithm, constant, slope, powers, bessels, early, late)


class _Root:
    """The one root within half of ``reach`` from a guess in u.

    Its bracket is built only if more digits or a formula are wanted.
    """

    def __init__(
        self, terms: Sequence[Term], ratio: Exponent, guess: float, rising: bool, is_logarithm: bool
    ) -> None:
        self.terms, self.ratio, self.guess, self.rising = terms, ratio, guess, rising
        self.is_logarithm, self.reach = is_logarithm, NEWTON_RADIUS * max(abs(guess), 1.0)

    def value(self, u: arb) -> Value:
        """Return the root in x, given a ball round it in u."""
        if not self.is_logarithm and abs(self.guess) < self.reach:  # it may be exactly 0
            return self.bracketed
        operation = Operation(lambda: to_ball(self.bracketed), lambda: to_expr(self.bracketed))
        return Quantity(operation, (), u.exp() if self.is_logarithm else u)

    @cached_property
    def bracketed(self) -> Value:
        # The last quarter of the reach is room for the rounding of doubles.
        low, high = self.guess - 0.75 * self.reach, self.guess + 0.75 * self.reach
        is_far = self.is_logarithm and abs(self.guess) > MAX_LOGARITHM
        with precision(BASE_BITS):
            difference = ScaledDifference(self.terms, self.ratio)
            if is_far:
                difference = difference.in_new_variable(EXP_X)
            elif self.is_logarithm:
                low, high = math.exp(low), math.exp(high)
            ends = arb(low).fmpq(), arb(high).fmpq()
            root = ExactRoots(difference).between(*ends, self.rising, BASE_BITS)
            return exp(root) if is_far else root


class _Curve:
    """h(u) = constant + slope*u + the sum of b*exp(p*u) + the sum of weight*log F(scale*exp(p*u)).

    F is a Bessel function over its first term. Each part is held in balls and in doubles.
    """

    def __init__(self, shape: _Shape) -> None:
        self.constant, self.slope = rough_ball(shape.constant), rough_ball(shape.slope)
        self.powers = [(arb(p), rough_ball(b)) for p, b in shape.powers]
        self.bessels = [tuple(map(rough_ball, term)) for term in shape.bessels]
        for weight, order, scale, _ in self.bessels:
            if not order.is_zero():
                self.constant += weight * log_first_term(order, scale)
        self.rough_line = float(self.constant), float(self.slope)
        self.rough_powers = [(float(p), float(b)) for p, b in self.powers]
        self.rough_bessels = [tuple(map(float, balls)) for balls in self.bessels]

    def limit_sign(self) -> int:
        """Return the sign of the constant, to which h tends at -oo if all its terms die away."""
        if self.constant.contains(0):
            raise Undecided("the curve may start from 0")
        return 1 if self.constant > 0 else -1

    def at(self, u: float) -> tuple[float, float]:
        """Return the value and the slope in doubles."""
        constant, slope = self.rough_line
        value = constant + slope * u
        for p, b in self.rough_powers:
            term = b * math.exp(p * u)
            value, slope = value + term, slope + p * term
        for weight, order, scale, p in self.rough_bessels:
            term, rate = log_series_in_doubles(order, scale * math.exp(p * u))
            value, slope = value + weight * term, slope + weight * p * rate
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
        """Step to the root of a + b*exp(k*u), fitted to the value and the last two slopes.

        With one slope, that is Newton's step.
        """
        search, last_u, last_slope = NewtonSearch(FIRST_STRIDE), u, 0.0
        for _ in range(MAX_STEPS):
            value, slope = height
            step = -value / slope if slope and (slope > 0) == rising else math.nan
            error = step * step
            if slope * last_slope > 0 and u != last_u:
                k = math.log(slope / last_slope) / (u - last_u)
                if k and k * step > -1:
                    step, error = math.log1p(k * step) / k, error * min(abs(u - last_u), 1)
            if error < GUESS_ERROR * (1 + abs(u)):
                return u + step
            last_u, last_slope = u, slope
            u = search.after(u, (value > 0) == rising, step)
            height = self.at(u)
        raise Undecided("the root is not settled in doubles")

    def proved(self, guess: float, reach: float, rising: bool) -> arb:
        """Enclose the one root near a guess: Newton's step maps an interval into its inner half."""
        u, radius = arb(guess), arb(0, reach)
        value, derivative = self.constant + self.slope * u, self.slope
        for p, b in self.powers:
            term = b * (p * u).exp()
            value, derivative = value + term, derivative + p * term * (p * radius).exp()
        for weight, order, scale, p in self.bessels:
            series, slope = series_and_slope(order, scale * (p * u).exp())
            value += weight * series.log()
            derivative += weight * p * slope / series * (2 * p * radius).exp()
        step = -value / derivative
        if not (radius.contains_interior(2 * step) and (derivative > 0) == rising):
            raise Undecided("the guess is not proved")
        return u + step
