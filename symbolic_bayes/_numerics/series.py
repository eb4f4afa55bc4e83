"""Functions on balls and on Taylor series of balls, where flint's own are missing or fail."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from flint import arb, arb_series, ctx

from ..errors import InvalidInput
from .balls import NAN, current_bits, precision
from .bessel import scaled_bessel_i
from .ladder import GUARD_BITS

NARROW_BITS = 40  # on a ball so accurate, one call is about as tight as one at each end
SLOW_BESSEL_K = 8  # below this argument, Arb sums a series and loses few bits
Ball = arb | arb_series
SameBall = TypeVar("SameBall", arb, arb_series)  # a ball for a ball, and a series for a series
Bessel = Callable[[arb, arb], arb]


def value_of(z: Ball) -> arb:
    """Return a ball itself, or the constant term of a series."""
    return z[0] if isinstance(z, arb_series) else z


def undefined(like: arb_series) -> arb_series:
    """Return the series that says nothing."""
    return arb_series([NAN] * like.prec, prec=like.prec)


def compose(coefficients: Sequence[arb], z: arb_series) -> arb_series:
    """Return f(z), given the Taylor coefficients of f at the constant term of z."""
    step = arb_series([0, *z.coeffs()[1:]], prec=z.prec)
    return arb_series(list(coefficients), prec=z.prec)(step)


def at_ends(function: Callable[[arb], arb], z: arb) -> arb:
    """Enclose a monotone function by its values at the two ends of a ball."""
    if z.rel_accuracy_bits() > NARROW_BITS:
        return function(z)
    return function(z.lower()).union(function(z.upper()))


def divide(top: Ball, bottom: Ball) -> Ball:
    """Return top/bottom; flint raises if a series may be 0 below."""
    if isinstance(bottom, arb_series):
        return top * (1 / bottom if bottom[0] != 0 else undefined(bottom))
    return top * (1 / bottom) if isinstance(top, arb_series) else top / bottom


def integer_power(z: Ball, n: int) -> Ball:
    """Return z**n by squaring, since flint's own power is NaN on a ball around 0."""
    if n == 2:
        return z * z
    if n < 0:
        return integer_power(divide(arb(1), z), -n)
    if n < 2:
        return z if n else arb(1)
    half = integer_power(z, n // 2)
    return half * half * z if n % 2 else half * half


def power(base: Ball, exponent: Ball) -> Ball:
    """Return base**exponent for a base that is known not to be negative."""
    if type(base) is arb and type(exponent) is arb and base.contains(0) and exponent > 0:
        return base if base.is_zero() else (base.upper() ** exponent).union(0)
    return (base.log() * exponent).exp()


def square_root(z: SameBall) -> SameBall:
    """Return the root of a value that is known not to be negative, though its ball may touch 0."""
    return (z.nonnegative_part() if type(z) is arb and z.contains(0) else z).sqrt()


def absolute(z: arb_series) -> arb_series:
    """Return |z|, which has no derivatives at 0."""
    if z[0] > 0:
        return z
    return -z if z[0] < 0 else undefined(z)


def log_sum_exp(logs: Sequence[Ball]) -> Ball:
    """Return log(sum(exp(logs))), scaled by the largest so that wide balls keep their sign."""
    top = max(logs, key=lambda log: value_of(log).mid())
    rest: Ball = sum(((log - top).exp() for log in logs if log is not top), start=arb(0))
    if isinstance(rest, arb):
        return top + rest.log1p()
    return top + arb_series([rest[0].log1p(), *(1 + rest).log().coeffs()[1:]], prec=rest.prec)


def scaled_bessel_k(order: arb, z: arb) -> arb:
    """Return exp(z)*K(order, z) for z > 0.

    Short of its expansion for large z, Arb turns to quadrature, which takes milliseconds. There K
    is found from two series for I (DLMF 10.27.4), at the precision that their cancelling needs.
    """
    bits = current_bits() + GUARD_BITS
    if not SLOW_BESSEL_K < z.mid() < current_bits() / 2 + 1:
        return z.bessel_k(order, scaled=True)
    with precision(2 * bits + 3 * math.ceil(float(z))):
        x, n = z.mid(), (order.mid() + arb(2) ** -bits).mid()  # the formula fails at whole orders
        below, above = ((x / 2) ** k * (x * x / 4).hypgeom_0f1(k + 1, True) for k in (-n, n))
        value = (below - above) * x.exp() * arb.pi() / (2 * n.sin_pi())
        shift = abs(z - x) + abs(order - n)
    steepest = (2 * abs(order) + 2) / z  # bounds the slope of the log in each argument
    return value * arb(0, (steepest * shift).upper()).exp()


def bessel_i(order: arb, z: SameBall) -> SameBall:
    """Return the modified Bessel function I."""
    if isinstance(z, arb_series):
        return _bessel_series(bessel_i, order, z, 1, 1)
    if z > 0 and (order >= 0 or order.is_integer()):  # it rises, and Arb is slow on wide balls
        return at_ends(lambda t: scaled_bessel_i(order, t) * t.exp(), z)
    return z.bessel_i(order)


def bessel_k(order: arb, z: SameBall) -> SameBall:
    """Return the modified Bessel function K."""
    if isinstance(z, arb_series):
        return _bessel_series(bessel_k, order, z, -1, -1)
    if z > 0:
        return at_ends(lambda t: scaled_bessel_k(order, t) * (-t).exp(), z)
    return z.bessel_k(order)


def cylinder(function: Bessel, order: arb, z: SameBall) -> SameBall:
    """Return J or Y, given as ``arb.bessel_j`` or ``arb.bessel_y``."""
    if isinstance(z, arb_series):
        return _bessel_series(partial(cylinder, function), order, z, 1, -1)
    return function(z, order)


def _bessel_series(function: Bessel, order: arb, z: arb_series, down: int, up: int) -> arb_series:
    """Expand an f for which 2*f' = down*f(order - 1) + up*f(order + 1) (DLMF 10.6.1, 10.29.1)."""
    near = {k: function(order + k, z[0]) for k in range(1 - z.prec, z.prec)}
    coefficients = []
    for k in range(z.prec):
        terms = (down ** (k - j) * up**j * math.comb(k, j) * near[2 * j - k] for j in range(k + 1))
        coefficients.append(sum(terms, arb(0)) / (2**k * math.factorial(k)))
    return compose(coefficients, z)


def log_bessel_i(order: arb, z: SameBall) -> SameBall:
    """Return log I, tight on wide balls."""
    if isinstance(z, arb) or not (z[0] > 2 and order >= 0):
        return bessel_i(order, z).log()
    ratio = at_ends(lambda t: scaled_bessel_i(order + 1, t) / scaled_bessel_i(order, t), z[0])
    value = at_ends(lambda t: scaled_bessel_i(order, t).log() + t, z[0])
    return _log_bessel_series(value, ratio + order / z[0], order, z)


def log_bessel_k(order: arb, z: SameBall) -> SameBall:
    """Return log K, tight on wide balls."""
    if isinstance(z, arb) or not (z[0] > 0 and order >= 0):
        return bessel_k(order, z).log()

    def slope(t: arb) -> arb:
        return order / t - scaled_bessel_k(order + 1, t) / scaled_bessel_k(order, t)

    value = at_ends(lambda t: scaled_bessel_k(order, t).log() - t, z[0])
    return _log_bessel_series(value, at_ends(slope, z[0]), order, z)


def _log_bessel_series(value: arb, slope: arb, order: arb, z: arb_series) -> arb_series:
    """Expand log I or log K, whose slope r solves r' = 1 + (order/z)**2 - r/z - r**2."""
    slopes, inverse = [slope], 1 / arb_series([z[0], 1], prec=z.prec)
    for k in range(1, z.prec - 1):
        known = arb_series(slopes, prec=k)
        derivative = 1 + inverse * inverse * order * order - known * (inverse + known)
        slopes.append(derivative[k - 1] / k)
    return compose([value, *(term / k for k, term in enumerate(slopes, 1))], z)


def stepwise(function: Callable[[arb], arb], z: arb_series) -> arb_series:
    """Return a step function of a series, which has no derivatives at a step."""
    step = function(z[0])
    return arb_series([step], prec=z.prec) if step.is_exact() else undefined(z)


def unit_step(z: arb, at_zero: arb) -> arb:
    """Return Heaviside's function."""
    return at_zero if z.is_zero() else (z.sgn() + 1) / 2


def larger(first: Ball, second: Ball) -> Ball:
    """Return the larger of two series; it has no derivatives where they may cross."""
    gap = first - second
    if value_of(gap) > 0:
        return first
    if value_of(gap) < 0:
        return second
    return undefined(gap) if isinstance(gap, arb_series) else NAN


def arccotangent(z: arb) -> arb:
    """Return SymPy's acot, which jumps from -pi/2 to pi/2 at 0."""
    if z >= 0:
        return arb.pi() / 2 - z.atan() if z < 1 else (1 / z).atan()
    return (1 / z).atan() if z < 0 else arb(0, arb.pi() / 2)


def exponential_integral(order: arb, z: arb) -> arb:
    """Return the integral of exp(-z*t)/t**order for t > 1, which falls for z > 0."""
    return at_ends(lambda t: t.expint(order), z) if z > 0 else z.expint(order)


def log_gamma(z: arb_series) -> arb_series:
    """Return log gamma. On a wide ball Arb's series is loose, but each derivative is monotone."""
    if z[0].rel_accuracy_bits() > NARROW_BITS or not z[0] > 0:
        return z.lgamma()
    first, last = (
        arb_series([end, 1], prec=z.prec).lgamma() for end in (z[0].lower(), z[0].upper())
    )
    return compose([z[0].lgamma(), *(first[k].union(last[k]) for k in range(1, z.prec))], z)


def polygamma(order: arb, z: SameBall) -> SameBall:
    """Return a derivative of log gamma, read off its Taylor series."""
    count = int(float(order)) + 1
    length = z.prec if isinstance(z, arb_series) else 1
    with precision(current_bits()):  # which puts flint's limit on the length of a series back
        ctx.cap = count + length
        series = arb_series([value_of(z), 1], prec=count + length).lgamma()
        for _ in range(count):
            series = series.derivative()
    return compose(series.coeffs(), z) if isinstance(z, arb_series) else series[0]


def zeta(s: Ball, shift: Ball | int = 1) -> Ball:
    """Return Hurwitz's zeta function, where one of its arguments is a series."""
    if not isinstance(shift, arb_series):
        return s.zeta(shift)
    if isinstance(s, arb_series):
        raise InvalidInput("zeta may have the variable in one of its arguments, not in both")
    terms = [
        (-1) ** k * s.rising(k) * (s + k).zeta(shift[0]) / math.factorial(k)
        for k in range(shift.prec)
    ]
    return compose(terms, shift)
