"""The parts of a rule that exported code calls, written as those of ``portable`` are."""

from math import expm1, fabs, inf, isfinite, isnan, log, log1p

from .._exact.functions.portable import ln, log_gamma, log_sum, raised

Point = list[float]  # the coordinates of one point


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
