"""Enclosures of the normal, gamma and beta distribution functions that keep both tails."""

from collections.abc import Callable

from flint import arb, arb_series

from .balls import NAN, at_each_precision, current_bits, magnitude, precision
from .series import SameBall, at_ends, compose
from .summation import falling_sum

# Beyond these shapes a series may cost more than quadrature.
LARGE_GAMMA_SHAPE, LARGE_BETA_SHAPES = 10**6, 3000
KUMMER_SHAPE = 30  # below this, Kummer's series is twice as quick as Arb's gamma_lower
SLOW_BETA_SHAPES = 100  # above this Arb turns to quadrature, which can take many seconds
FAR_NORMAL_TAIL = 1000  # this far out Arb's erfc gives only a bound
FAR_GAMMA_TAIL = 10**5  # this far out Arb stalls on an inexact argument
_minus_root_half = at_each_precision(lambda: -arb(2).rsqrt())


def normal_cdf(z: SameBall) -> SameBall:
    """Return Phi(z)."""
    if type(z) is arb and z < -FAR_NORMAL_TAIL:
        return gamma_tail(arb(0.5), z * z / 2, upper=True) / 2
    return (z * _minus_root_half()).erfc() / 2


def log_normal_cdf(z: SameBall) -> SameBall:
    """Return log Phi(z), tight on wide balls.

    It and its first two derivatives are monotone (Sampford, 1953), so the ends bound them.
    """
    if isinstance(z, arb) and z < -FAR_NORMAL_TAIL:  # a ball round Phi itself may reach 0
        rest = at_ends(lambda w: w.hypgeom_u(0.5, 0.5), z * z / 2) / (2 * arb.pi().sqrt())
        return rest.log() - z * z / 2
    if isinstance(z, arb) or not z[0].is_finite():
        return normal_cdf(z).log()
    return _log_normal_series(z)


def _log_normal_series(z: arb_series) -> arb_series:
    centre = z[0]
    with precision(current_bits() + 4 * max(0, magnitude(centre))):
        first, last = (_log_normal_slopes(end, 2) for end in (centre.lower(), centre.upper()))
        slopes = [*map(arb.union, first, last), *_log_normal_slopes(centre, z.prec - 1)[2:]]
    value = at_ends(log_normal_cdf, centre)
    return compose([value, *(term / k for k, term in enumerate(slopes, 1))], z)


def _log_normal_slopes(t: arb, count: int) -> list[arb]:
    """Return Taylor coefficients of r = (log Phi)', which solves r' = -r*(t + r)."""
    found = [(-t * t / 2).exp() / ((2 * arb.pi()).sqrt() * normal_cdf(t))]
    for k in range(1, count):
        r = arb_series(found, prec=k)
        found.append(-(r * (r + arb_series([t, 1], prec=k)))[k - 1] / k)
    return found


def normal_quantile(p: arb) -> arb:
    """Return the inverse of Phi."""
    return -arb(2).sqrt() * (2 * p).erfcinv()


def gamma_tail(a: arb, z: arb, upper: bool) -> arb:
    """Return the regularised incomplete gamma function: Q(a, z) if ``upper``, or else P(a, z)."""
    tail, is_upper = _nearer_gamma_tail(a, z, upper)
    return tail if is_upper == upper else 1 - tail


def _nearer_gamma_tail(a: arb, z: arb, upper: bool) -> tuple[arb, bool]:
    """Return the tail that is easier to find, and whether it is the upper one."""
    if a < KUMMER_SHAPE and 0 < z < a + 10:
        return z.hypgeom_1f1(1, a + 1, True) * (a * z.log() - z).exp(), False
    if a > LARGE_GAMMA_SHAPE and z > 0:
        return _outer_tail(lambda t: (a - 1) * t.log() - t - a.lgamma(), z, a - 1, arb.pos_inf())
    if 0 < z < a + 1:  # Arb turns to quadrature here
        series = falling_sum(lambda k: z / (a + (k + 1)), arb(0))
        return series * (a * z.log() - z - (a + 1).lgamma()).exp(), False
    if z > FAR_GAMMA_TAIL + 30 * a and z.is_finite():  # z**(1 - a)*U is nearly flat here
        drift = arb(0, (z.rad() * (abs(a) + 2) / z.lower()).upper()).exp()
        return (-z).exp() * z.mid().hypgeom_u(1 - a, 1 - a) * drift * a.rgamma(), True
    if upper or z > a:
        return z.gamma_upper(a, regularized=1), True
    return z.gamma_lower(a, regularized=1), False


def _outer_tail(log_density: Callable[[arb], arb], z: arb, mode: arb, top: arb) -> tuple[arb, bool]:
    """Integrate a one-peaked density on (0, top) from z away from its mode; say if that is up."""
    from .quadrature import definite_integral

    start, upward = z.mid(), z.mid() > mode.mid()
    points = [lambda: start, lambda: top] if upward else [arb, lambda: start]
    tail = definite_integral(lambda t: log_density(t).exp(), points).ball
    return tail + log_density(z).exp() * (z - start), upward


def beta_cdf(a: arb, b: arb, z: arb) -> arb:
    """Return the regularised incomplete beta function I_z(a, b)."""

    def log_density(t: arb) -> arb:
        log_beta = a.lgamma() + b.lgamma() - (a + b).lgamma()
        return (a - 1) * t.log() + (b - 1) * (-t).log1p() - log_beta

    if z.is_zero() or z == 1:
        return z
    if z.contains(0) and z < 1:
        return beta_cdf(a, b, z.upper()).union(0)
    if z.contains(1) and z > 0:
        return 1 - beta_cdf(b, a, 1 - z)
    if not 0 < z < 1:
        return NAN
    is_series_quicker = a + b < LARGE_GAMMA_SHAPE and _is_short(z) and _is_short(1 - z)
    if a + b > LARGE_BETA_SHAPES and a > 1 and b > 1 and not is_series_quicker:
        tail, is_upper = _outer_tail(log_density, z, a / (a + b), arb(1))
        return 1 - tail if is_upper else tail
    is_slow = a + b > SLOW_BETA_SHAPES
    if z > (a + 1) / (a + b + 2) and (z > 0.5 or is_slow):
        return 1 - beta_cdf(b, a, 1 - z)
    if is_slow and _is_short(z) and z * (a + b) < a + 1:
        series = falling_sum(lambda k: z * (a + b + k) / (a + (k + 1)), z)
        return series * log_density(z).exp() * z * (1 - z) / a
    return z.beta_lower(a, b, regularized=1)


def _is_short(z: arb) -> bool:
    """Whether the series of the beta function, of about bits/(1 - z) terms, is short enough."""
    return (1 - z) * 10**4 > current_bits()


def lambert_w(z: SameBall, branch: arb | int = 0) -> SameBall:
    """Return a real branch of Lambert W, 0 or -1; NaN for any other."""
    if branch == 0:
        return z.lambertw()
    return z.lambertw(-1) if branch == -1 else z * NAN
