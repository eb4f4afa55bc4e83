"""The functions that exported code calls, in the small Python that ``translation`` reads.

A program takes those it needs, so each must spell out its own constants. None raises or turns
complex: they give inf and nan, as C does.
"""

from math import erfc, exp, expm1, fabs, floor, inf, isfinite, isnan, lgamma, log, log1p, nan, sqrt

Point = list[float]  # the coordinates of one point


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


def squared_distance(x: Point, table: list[float], start: int, size: int) -> float:
    """Mahalanobis's. The table has the centre, its rounding error, and a whitening triangle."""
    total = 0.0
    place: int = start + 2 * size
    for i in range(size):
        white = 0.0
        for j in range(i + 1):
            white += table[place + j] * (x[j] - table[start + j] - table[start + size + j])
        place += i + 1
        total += white * white
    return total


def linear(x: Point, centre: list[float], table: list[float], start: int, size: int) -> float:
    """A linear function of x - centre. The table has its constant, then its slopes."""
    total = table[start]
    for j in range(size):
        total += table[start + 1 + j] * (x[j] - centre[j])
    return total


def all_finite(x: Point, size: int) -> bool:
    total = 0.0
    for k in range(size):
        total += 0 * x[k]
    return total == 0


def beats(ours: float, theirs: float, margin: float) -> bool:
    """Whether a score leads by more than a fraction of its size. A negative margin passes ties."""
    if isfinite(ours) and isfinite(theirs):
        return ours - theirs > margin * (1 + fabs(ours))
    return ours > theirs or (isnan(theirs) and ours > -inf) or (margin < 0 and not ours < theirs)


def largest(scores: list[float], count: int, margin: float) -> int:
    """The position of the largest score, and the first on a tie."""
    best: int = 0
    for k in range(count):
        if beats(scores[k], scores[best], margin):
            best = k
    return best


def saving(logs: list[float], costs: list[float], count: int, ours: int, theirs: int) -> float:
    """The logarithm of what one decision saves over another, on the classes where it costs less."""
    total = -inf
    for k in range(count):
        gain = costs[theirs * count + k] - costs[ours * count + k]
        if gain > 0:
            total = log_sum([1.0, gain], [total, logs[k]], 2)
    return total


def least_risk(
    logs: list[float], costs: list[float], count: int, decisions: int, margin: float
) -> int:
    """The decision of least expected cost, and the first on a tie. Each has a row of costs."""
    best: int = 0
    for k in range(decisions):
        if beats(saving(logs, costs, count, k, best), saving(logs, costs, count, best, k), margin):
            best = k
    return best


def cell_of(x: float, ends: list[float], count: int) -> int:
    """How many of some ascending numbers are at most x."""
    low: int = 0
    while low < count:
        middle: int = (low + count) // 2
        if ends[middle] <= x:
            low = middle + 1
        else:
            count = middle
    return low


def winner_at(
    x: float, rounding: float, ends: list[float], count: int, winners: list[int], start: int
) -> int:
    """The winner of the cell that holds x. Within rounding of an end, the earlier class wins."""
    left: int = winners[start + cell_of(x - rounding * fabs(x), ends, count)]
    right: int = winners[start + cell_of(x + rounding * fabs(x), ends, count)]
    return left if right < 0 or (left >= 0 and left < right) else right


def product_error(a: float, b: float) -> float:
    """What rounding takes from a*b (Dekker, 1971)."""
    high_a = 134217729.0 * a - (134217729.0 * a - a)
    high_b = 134217729.0 * b - (134217729.0 * b - b)
    low_a = a - high_a
    low_b = b - high_b
    return high_a * high_b - a * b + high_a * low_b + low_a * high_b + low_a * low_b


def sum_of_products(factors: list[float], terms: int, width: int) -> float:
    """The sum of the products of each run of so many factors, as if in twice the precision."""
    total = 0.0
    lost = 0.0
    for i in range(terms):
        product = 1.0
        rest = 0.0
        for j in range(width):
            factor = factors[i * width + j]
            rest = rest * factor + product_error(product, factor)
            product *= factor
        after = total + product
        moved = after - total
        lost += (total - (after - moved)) + (product - moved) + rest
        total = after
    return total + lost if isfinite(lost) else total


def stable_sum(a: float, b: float, squares: float) -> float:
    """a + b with no cancellation, given a*a - b*b."""
    if (a > 0 and b < 0) or (a < 0 and b > 0):
        return squares / (a - b)
    return a + b


def log_ratio(top: float, bottom: float, gap: float) -> float:
    """The logarithm of top/bottom, right even next to 1, given top - bottom."""
    if fabs(gap) < fabs(bottom) / 2:
        return log1p(gap / bottom)
    return ln(top) - ln(bottom)


def log_gamma_ratio(a: float, b: float, gap: float) -> float:
    """The logarithm of gamma(a)/gamma(b), given a - b, by a difference of Stirling's series."""
    if not fabs(gap) < b / 2:
        return log_gamma(a) - log_gamma(b)
    total = 0.0
    while b < 30:
        total -= log1p(gap / b)
        b += 1
    step = log1p(gap / b)
    series = [12.0, -360.0, 1260.0, -1680.0]
    for k in range(4):
        total += expm1(-(2 * k + 1) * step) * raised(b, -1.0 - 2 * k) / series[k]
    return total + (b - 0.5) * step - gap + gap * log(b + gap)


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
