"""Areas under a ROC, from its formula, from its corners, or from its false alarms by level."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import TypeVar

import sympy
from sympy import Expr, S, Symbol

from .._exact.forms import power
from .._exact.inverse_tails import INVERSE_OF
from .._exact.prints_as import unguarded
from .._exact.quantities import HALF, Value, from_expr, guarded, sign, to_expr
from .._exact.special import BetaI, GammaP, GammaQ, Phi, PhiInverse
from .._exact.tidying import factored, tidy
from .._numerics import LN2, arb, enclose, precision
from .._numerics.balls import magnitude
from .._numerics.ladder import SPARE_BITS
from .._questions.averaging.closed_forms import joint_below
from ..errors import Undecided
from .chebyshev import panels
from .results import Test

MAX_AREA_BITS = 536  # about 150 digits; the work grows as the cube of this
Number = TypeVar("Number", Value, arb)
# Given two neighbouring marks, returns the false alarm as a function of the log level between them.
FalseAlarms = Callable[[arb, arb], Callable[[arb], arb]]


def area_under(detection: Expr, false_alarm: Symbol, limit: Expr) -> Expr | None:
    """Integrate a binormal, bigamma or power ROC from 0 to a limit; None for any other."""
    if not detection.has(false_alarm):
        return detection * limit
    if isinstance(detection, sympy.Min | sympy.Piecewise):
        return None
    if isinstance(detection, Phi):
        z = sympy.Dummy(real=True)
        quantiles = {PhiInverse(false_alarm): z, PhiInverse(1 - false_alarm): -z}
        line = sympy.expand_mul(detection.args[0].xreplace(quantiles))
        slope = tidy(line.diff(z))
        if line.has(false_alarm) or slope.has(z):
            return None
        side = 1 if limit == 1 else sign(from_expr(limit - S.Half))
        area = joint_below(PhiInverse(limit), tidy(line.xreplace({z: 0})), slope, side)
        return area if limit == 1 else to_expr(guarded(from_expr(area)))
    if isinstance(detection, GammaP) and limit == 1:
        return _gamma_area(detection, false_alarm)
    curve = unguarded(detection)
    if (k := _exponent(curve, false_alarm)) is not None:
        return power(limit, tidy(1 + k)) * tidy(1 / (1 + k))
    if (k := _exponent(1 - curve.subs(false_alarm, 1 - false_alarm), false_alarm)) is not None:
        if limit == 1:
            return tidy(k / (1 + k))
        return to_expr(guarded(from_expr(limit - (1 - power(1 - limit, 1 + k)) / (1 + k))))
    return None


def _gamma_area(detection: GammaP, false_alarm: Symbol) -> Expr | None:
    """Return the area for two gamma laws, whose share of their sum has a beta law."""
    shape, argument = detection.args
    factor, quantile = argument.as_independent(false_alarm, as_Add=False)
    if quantile.func is not INVERSE_OF[detection.func] or quantile.args[1] != false_alarm:
        return None
    if isinstance(detection, GammaQ):
        return BetaI(quantile.args[0], shape, tidy(1 / (1 + factor)))
    return BetaI(shape, quantile.args[0], tidy(factor / (1 + factor)))


def _exponent(curve: Expr, base: Symbol) -> Expr | None:
    """Return k if the curve is base**k."""
    product = sympy.expand_power_base(factored(curve), force=True)
    found, exponent = sympy.powsimp(product, force=True).as_base_exp()
    return to_expr(from_expr(exponent)) if found == base and not exponent.has(base) else None


def trapezoids(
    steps: Iterable[Sequence[Number]], limit: Number, less: Callable[[Number, Number], bool]
) -> Number:
    """Return the area up to a false alarm, from the two masses of each level, the highest first."""
    false_alarm = detection = area = 0 * limit
    is_partial = less(limit, 1 + area)
    for width, rise in steps:
        if is_partial and less(limit, false_alarm + width):
            rest = limit - false_alarm
            return area + rest * (detection + HALF * rise * rest / width)
        area += width * (detection + HALF * rise)
        false_alarm, detection = false_alarm + width, detection + rise
    return area


def absolute_bits(test: Test | None, bits: int) -> int:
    """Return the absolute accuracy that gives an area so many bits of its own."""
    if test is not None:  # a concave curve holds at least half of its rectangle
        with precision(64):
            bits -= magnitude(enclose(test.false_alarm * test.detection))
    bits = 8 * math.ceil((bits + SPARE_BITS) / 8)  # few steps, as each starts afresh
    if bits > MAX_AREA_BITS:
        raise Undecided("an AUC with no formula is found to 150 places at most; ask for fewer")
    return bits


def area_by_levels(
    false_alarms: FalseAlarms, kinks: Iterable[arb], test: Test | None, bits: int
) -> arb:
    """Return the area under the ROC of the likelihood ratio, to within 2**-bits.

    It ends at a Neyman-Pearson test of size m, detection D and threshold L, or else at (1, 1),
    where L = 0. As the ROC has the level for its slope, the area is m D - m**2 L/2, less half the
    integral of the squared false alarm over the levels above L. ``kinks`` are the log levels at
    which the false alarm is not smooth.
    """
    far = arb(LN2 * bits + 4)  # the integrand is below exp(-|log level|)
    start, area = -far, arb(1)
    if test is not None:
        size, level = enclose(test.false_alarm), enclose(test.threshold)
        area = size * enclose(test.detection) - size * size * level / 2
        if level > 0:
            start = level.log().max(-far).min(far).mid()
    marks = sorted({start, far, *(kink for kink in kinks if start < kink < far)})
    for low, high in pairwise(marks):
        area -= _half_integral(false_alarms(low, high), low, high, bits)
    return area + arb(0, arb(2) ** -bits)


def _half_integral(false_alarm: Callable[[arb], arb], low: arb, high: arb, bits: int) -> arb:
    """Integrate in a variable that slows at both ends, and so smooths a square root there."""

    def integrand(s: arb, half_width: arb) -> list[arb]:
        t = (low + (high - low) * s * s * (3 - 2 * s)).mid()
        return [false_alarm(t) ** 2 * t.exp() * (high - low) * 3 * s * (1 - s) * half_width]

    found = panels(integrand, arb(0), arb(1), attrgetter("error"), bits)
    return sum((series.integral for (series,) in found), arb(0))
