"""Functions on balls and on Taylor series of balls, where flint's own are missing or fail."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from flint import arb, arb_series, ctx

from ..errors import InvalidInput
from .balls import NAN, current_bits, precision
from .bessel import scaled_bessel_i
from .ladder import GUARD_BITS

NARROW_BITS = 40  # on a ball so accurate, one call is about as tight as one at each end
SLOW_BESSEL_K = 8  # below this argument, Arb sums a series and loses few bits
Ball = Any  # an arb, or an arb_series


def value_of(z: Ball) -> arb:
    """Return a ball itself, or the constant term of a series."""
    return z[0] if type(z) is arb_series else z


def undefined(like: Ball) -> Ball:
    """Return the ball or series that says nothing."""
    return arb_series([NAN] * like.prec, prec=like.prec) if type(like) is arb_series else NAN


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
    if type(top) is not arb_series and type(bottom) is not arb_series:
        return top / bottom
    return top * (1 / bottom) if value_of(bottom) != 0 else top * undefined(bottom)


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


def square_root(z: Ball) -> Ball:
    """Return the root of a value that is known not to be negative, though its ball may touch 0."""
    return (z.nonnegative_part() if type(z) is arb and z.contains(0) else z).sqrt()


def absolute(z: Ball) -> Ball:
    """Return |z|; a series has no such form across 0."""
    if type(z) is arb:
        return abs(z)
    if z[0] > 0:
        return z
    return -z if z[0] < 0 else undefined(z)


def log_sum_exp(logs: Sequence[Ball]) -> Ball:
    """Return log(sum(exp(logs))), scaled by the largest so that wide balls keep their sign."""
    top = max(logs, key=lambda log: value_of(log).mid())
    rest: Ball = sum((log - top).exp() for log in logs if log is not top)
    if type(rest) is arb:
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


def bessel(name: str, order: arb, z: Ball) -> Ball:
    """Return a Bessel function; its derivatives sum nearby orders (DLMF 10.6.7, 10.29.5)."""
    if type(z) is arb:
        if name == "bessel_i" and z > 0 and (order >= 0 or order.is_integer()):
            # It rises, and Arb is slow on wide balls.
            return at_ends(lambda t: scaled_bessel_i(order, t) * t.exp(), z)
        if name == "bessel_k" and z > 0:
            return at_ends(lambda t: scaled_bessel_k(order, t) * (-t).exp(), z)
        return getattr(z, name)(order)
    near = {k: bessel(name, order + k, z[0]) for k in range(1 - z.prec, z.prec)}
    within, overall = {"bessel_i": (1, 1), "bessel_k": (1, -1)}.get(name, (-1, 1))
    coefficients = []
    for k in range(z.prec):
        total = sum(within**j * math.comb(k, j) * near[2 * j - k] for j in range(k + 1))
        coefficients.append(overall**k * total / (2**k * math.factorial(k)))
    return compose(coefficients, z)


def log_bessel(name: str, order: arb, z: Ball) -> Ball:
    """Return log I or log K, tight on wide balls.

    Its slope r solves r' = 1 + (order/z)**2 - r/z - r**2.
    """
    centre, growth = value_of(z), 1 if name == "bessel_i" else -1
    if type(z) is arb or not (centre > 1 + growth and order >= 0):
        return bessel(name, order, z).log()

    def scaled(t: arb, step: int = 0) -> arb:
        if growth > 0:
            return scaled_bessel_i(order + step, t)
        return scaled_bessel_k(order + step, t)

    def slope(t: arb) -> arb:  # monotone, once order/z is taken out of that of I
        return growth * scaled(t, 1) / scaled(t) + (order / t if growth < 0 else 0)

    slopes = [at_ends(slope, centre) + (order / centre if growth > 0 else 0)]
    inverse = 1 / arb_series([centre, 1], prec=z.prec)
    for k in range(1, z.prec - 1):
        known = arb_series(slopes, prec=k)
        slopes.append(
            (1 + inverse * inverse * order * order - known * (inverse + known))[k - 1] / k
        )
    value = at_ends(lambda t: growth * t + scaled(t).log(), centre)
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
    return second if value_of(gap) < 0 else undefined(gap)


def arccotangent(z: arb) -> arb:
    """Return SymPy's acot, which jumps from -pi/2 to pi/2 at 0."""
    if z >= 0:
        return arb.pi() / 2 - z.atan() if z < 1 else (1 / z).atan()
    return (1 / z).atan() if z < 0 else arb(0, arb.pi() / 2)


def polygamma(order: arb, z: Ball) -> Ball:
    """Return a derivative of log gamma, read off its Taylor series."""
    count = int(float(order)) + 1
    length = z.prec if isinstance(z, arb_series) else 1
    with precision(current_bits()):  # which puts flint's limit on the length of a series back
        ctx.cap = count + length
        series = arb_series([value_of(z), 1], prec=count + length).lgamma()
        for _ in range(count):
            series = series.derivative()
    return compose(series.coeffs(), z) if isinstance(z, arb_series) else series[0]


def zeta(s: Ball, shift: Ball = 1) -> arb_series:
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
