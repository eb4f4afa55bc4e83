"""Masses of the Rice and noncentral chi-square laws, by the series for Marcum's Q function.

Both laws are gamma laws whose shape grows by a Poisson count. Each tail is then a sum of positive
terms: a term of one Poisson-like series times a running total of another.
"""

import math
from functools import lru_cache
from itertools import accumulate, repeat
from operator import mul, truediv

from flint import arb, arb_poly, ctx

from .balls import LN2
from .tails import gamma_tail

MAX_SIZE = 20_000  # of a level or a mean, and so about the count of terms; quadrature goes further
FAR_LEVEL = 16  # times the mean; each term of the series in Bessel functions then gains two bits
ROUNDING_BITS = 16  # of the guard bits may go to rounding, and to the terms that are left out
STRIDE = 4  # terms are counted by fours
KEPT_STEP = 64  # coefficients are kept in multiples of this count, so that sums share them
_ZERO, _ONE = arb(0), arb(1)


def rice_mass(low: arb, high: arb, nu: arb, sigma: arb) -> arb | None:
    """Return the mass between two points; None if the sums would be long."""
    unit = 2 * sigma * sigma
    last = high * high / unit if high.is_finite() else high
    return _mass(low * low / unit, last, _ONE, nu * nu / unit)


def noncentral_chi_squared_mass(low: arb, high: arb, dof: arb, noncentrality: arb) -> arb | None:
    """Return the mass between two points; None if the sums would be long."""
    return _mass(low / 2, high / 2 if high.is_finite() else high, dof / 2, noncentrality / 2)


def _mass(low: arb, high: arb, shape: arb, mean: arb) -> arb | None:
    """Return a mass of Gamma(shape + N, 1), for N Poisson with this mean, from the nearer tails."""
    ones, mass = 0, _ZERO
    rough_shape, rough_mean = float(shape), float(mean)
    for side, level in ((1, low), (-1, high)):
        rough = float(level)
        if level.is_zero():
            ones += side
        elif side < 0 and rough == math.inf and level.is_exact():
            continue
        elif not (level > _ZERO and rough_mean * (rough + rough_mean) + rough_shape < MAX_SIZE**2):
            if not (shape == _ONE and level > FAR_LEVEL * mean > _ZERO):
                return None
            mass += side * _far_rice_tail(level, mean)
        elif rough > rough_shape + rough_mean:
            mass += side * _upper_tail(level, shape, mean)
        else:
            ones += side
            mass -= side * _lower_tail(level, shape, mean)
    return mass + ones


def _upper_tail(level: arb, shape: arb, mean: arb) -> arb:
    """Return the sum over j of P(N = j)*GammaQ(shape + j, level)."""
    if shape == _ONE:
        return (-level - mean).exp() * _nested_sum(mean, _ZERO, level, _ZERO, _ZERO)
    density = ((shape - 1) * level.log() - level - shape.lgamma()).exp()
    lead = gamma_tail(shape, level, upper=True) / density - 1
    return (-mean).exp() * density * _nested_sum(mean, _ZERO, level, shape - 1, lead)


def _far_rice_tail(level: arb, mean: arb) -> arb:
    """Return exp(-level - mean) times the sum over k of r**k*I_k(z), in which I_k falls with k."""
    r, z = (mean / level).sqrt(), 2 * (mean * level).sqrt()
    total = _ZERO
    for k in range(ctx.prec):
        term = r**k * z.bessel_i(k, scaled=True)
        if not term > total * arb(2) ** -ctx.prec:
            break
        total += term
    rest = (term / (1 - r)).union(_ZERO)
    return (z - level - mean).exp() * (total + rest)


def _lower_tail(level: arb, shape: arb, mean: arb) -> arb:
    """Return the sum over j of P(N <= j)*(GammaP(shape + j, level) - the same at j + 1)."""
    first = (shape * level.log() - level - mean - (shape + 1).lgamma()).exp()
    return first * _nested_sum(level, shape, mean, _ZERO, _ZERO)


def _nested_sum(x: arb, a: arb, y: arb, b: arb, lead: arb) -> arb:
    """Return the sum over j of t(x, a, j)*(lead + the sum over i <= j of t(y, b, i)).

    Here t(x, a, j) is x**j/((a + 1)*...*(a + j)), and ``lead`` is above -1.
    """
    count = _length(float(x), float(a), float(y), float(b))
    inner = list(map(mul, accumulate(repeat(y, count - 1), mul, initial=_ONE), _factors(b, count)))
    inner[0] += lead
    coefficients = list(map(mul, accumulate(inner), _factors(a, count)))
    # The rest is at most a geometric series from the last term, which takes it in.
    ratio = x / (a + count) * (_ONE + y / (b + count))
    coefficients[-1] /= (_ONE - ratio).union(_ONE)
    return arb_poly(coefficients)(x)


def _factors(a: arb, count: int) -> list[arb]:
    """Return t(1, a, j) for j < count, and perhaps for more."""
    rough = float(a)
    if a == rough:
        return _known_factors(rough, KEPT_STEP * (1 + count // KEPT_STEP), ctx.prec)
    return _new_factors(a, count)


def _new_factors(a: arb, count: int) -> list[arb]:
    return list(accumulate((a + j for j in range(1, count)), truediv, initial=_ONE))


@lru_cache(maxsize=64)
def _known_factors(a: float, count: int, bits: int) -> list[arb]:
    return _new_factors(arb(a), count)


def _length(x: float, a: float, y: float, b: float) -> int:
    """Return after how many terms that sum has fallen from its peak by the working precision."""
    count, fall, goal = 0, 0.0, (ROUNDING_BITS - ctx.prec) * LN2 / STRIDE
    while fall > goal:
        count += STRIDE
        ratio = x / (a + count) * (1 + y / (b + count))
        if ratio < 1:
            fall += math.log(ratio) if ratio else goal
    return count + STRIDE // 2
