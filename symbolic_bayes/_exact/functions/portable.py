"""Functions of doubles for exported code, in the small Python that ``exporting`` translates.

A program takes those it needs, so each must spell out its own constants. None raises or turns
complex: they give inf and nan, as C does.
"""

from math import erfc, exp, expm1, fabs, floor, inf, isfinite, lgamma, log, log1p, nan, sqrt


def ln(z: float) -> float:
    """The logarithm of |z|."""
    if z == 0:
        return -inf
    return log(fabs(z))


def exponential(z: float) -> float:
    """exp(z), or inf past the logarithm of the largest double."""
    if z > 709.782712893384:
        return inf
    return exp(z)


def root(z: float) -> float:
    if z < 0:
        return nan
    return sqrt(z)


def square(z: float) -> float:
    return z * z


def raised(base: float, exponent: float) -> float:
    if base < 0 and exponent != floor_of(exponent):
        return nan
    if exponent != 0 and exponent * ln(base) > 709.78:
        return -inf if base < 0 and exponent != 2 * floor_of(exponent / 2) else inf
    return base**exponent


def divide(top: float, bottom: float) -> float:
    if bottom == 0:
        return top * inf
    return top / bottom


def floor_of(z: float) -> float:
    if not isfinite(z):
        return z
    return 1.0 * floor(z)


def whole_part(z: float) -> float:
    """The floor of a number that rounding may have pushed just below a whole one."""
    nearest = floor_of(z + 0.5)
    if fabs(z - nearest) <= 1e-14 * (1 + fabs(z)):
        return nearest
    return floor_of(z)


def times(count: float, logarithm: float) -> float:
    """The logarithm of a power, with 0**0 = 1."""
    if count == 0:
        return 0.0
    return count * logarithm


def log_sum(weights: list[float], logs: list[float], count: int) -> float:
    """The logarithm of |sum of weight*exp(log)|, with no overflow or underflow."""
    top = -inf
    for k in range(count):
        if weights[k] != 0 and logs[k] > top:
            top = logs[k]
    if not isfinite(top):
        return top
    total = 0.0
    for k in range(count):
        if weights[k] != 0 and logs[k] > -inf:
            total += weights[k] * exp(logs[k] - top)
    return top + ln(total)


def sign_of_sum(weights: list[float], logs: list[float], count: int) -> float:
    """The sign of the sum of weight*exp(log)."""
    size = log_sum(weights, logs, count)
    total = 0.0
    for k in range(count):
        if weights[k] != 0 and isfinite(size):
            total += weights[k] * exponential(logs[k] - size)
    return 0.0 if total == 0 else total / fabs(total)


def log_gamma(z: float) -> float:
    if z <= 0 or z > 1e305:
        return inf
    return lgamma(z)


def log_phi(z: float) -> float:
    """The logarithm of the standard normal distribution function."""
    if z > -30:
        return log(erfc(-z / sqrt(2.0)) / 2)
    fraction = -z
    for k in range(20):
        fraction = (20 - k) / fraction - z
    return -z * z / 2 - 0.9189385332046728 - log(fraction)


def log_bessel_i(order: float, z: float) -> float:
    """The logarithm of I(order, |z|): its series, or Hankel's expansion far out."""
    z = fabs(z)
    term = 1.0
    total = 1.0
    if z > 30 + order * order:
        for k in range(30):
            term *= (square(2.0 * k + 1) - 4 * order * order) / (8 * z * (k + 1))
            total += term
        return z - log(6.283185307179586 * z) / 2 + log(total)
    scale = times(order, ln(z / 2)) - log_gamma(order + 1)
    step = 0.0
    while term > 1e-17:
        step += 1
        term *= z * z / (4 * step * (step + order))
        scale += log1p(term)
        term /= 1 + term
    return scale


def log_bessel_k(order: float, z: float) -> float:
    """The logarithm of K(order, z), by the trapezoid rule on its integral (DLMF 10.32.9)."""
    if not (z > 1e-300 and z < inf):
        return -ln(z) if z >= 0 else nan
    step = min(0.1, 0.3 / sqrt(z + fabs(order)))
    total = log(0.5)
    term = 0.0
    angle = 0.0
    while term > total - 40:
        angle += step
        term = log_sum([0.5, 0.5], [order * angle, -order * angle], 2)
        term += z * expm1(angle) * expm1(-angle) / 2
        total = log_sum([1.0, 1.0], [total, term], 2)
    return total + log(step) - z


def lambert_w(factor: float, exponent: float, branch: float) -> float:
    """The real Lambert W of factor*exp(exponent), on branch 0 or -1, even past all doubles."""
    level = ln(factor) + exponent
    if branch == 0 and level < -40:
        return factor * exp(exponent)
    if not isfinite(level):
        return level
    if not factor > 0 and level >= -1:
        return -1.0 if level < -0.999999999999 else nan
    w = level
    if factor > 0:
        w = level if level > 1 else exp(level) / (1 + exp(level))
    else:
        depth = -1 - level
        w = -1 - sqrt(2 * depth) - 2 * depth / 3
        if branch == 0:
            w = sqrt(2 * depth) - 1 - 2 * depth / 3 if depth < 0.3 else -exp(level)
    "Newton's method on w + log|w| = level."
    for _ in range(12):
        w -= (w + log(fabs(w)) - level) * (w / (w + 1))
    return w
