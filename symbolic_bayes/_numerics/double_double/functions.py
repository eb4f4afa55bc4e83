"""Elementary functions and the normal tail on pairs of doubles, to ``BITS`` bits."""

from functools import cache

import numpy as np
from flint import arb

from ..balls import LN2, precision
from ..doubles import Doubles
from . import pairs
from .pairs import PAIR_BITS, Pair, add, divide, multiply, negative, of_doubles, subtract

BITS = 75
EXP_STEP_BITS = 12
EXP_STEPS = 1 << EXP_STEP_BITS  # entries in the table of exp, for each power of 2
EXP_LIMIT = 708.0  # beyond, exp is at an end of the range of doubles, and has only their bits
EXPONENT_BIAS, FRACTION_BITS = 1023, 52  # the layout of a double
TAYLOR_STEPS = 32  # Taylor polynomials for each unit of the argument
TAYLOR_TERMS = 12  # (1/64)**12/12! is far below 2**-BITS, and so is Mills's slower decay
TERMS_IN_PAIRS = 4  # the later terms are below 2**-24, so doubles hold them to BITS
MILLS_TABLE_END = 16  # from here the continued fraction is short
MILLS_FRACTION_TERMS = 16
NEAR_ZERO = 0.125  # below this, an inverse hyperbolic function would lose bits as a logarithm
ARCTANH_TERMS = 14  # NEAR_ZERO**(2*14) is below 2**-BITS
ONE, HALF = of_doubles(1.0), of_doubles(0.5)


def _taken(table: Pair, index: np.ndarray | int) -> Pair:
    return table[0][index], table[1][index]


@cache
def _constants() -> tuple[Pair, Pair]:
    """Return pi/2 and 1/sqrt(2 pi)."""
    with precision(PAIR_BITS):
        found = pairs.of_balls([arb.pi() / 2, (2 * arb.pi()).rsqrt()])
    return _taken(found, 0), _taken(found, 1)


@cache
def _powers_of_two() -> Pair:
    """Return 2**(k/EXP_STEPS) for each k below EXP_STEPS, as the products of two short tables."""
    with precision(PAIR_BITS):
        coarse = pairs.of_balls(2 ** (arb(k) / 64) for k in range(64))
        fine = pairs.of_balls(2 ** (arb(k) / EXP_STEPS) for k in range(64))
    k = np.arange(EXP_STEPS)
    return multiply(_taken(coarse, k // 64), _taken(fine, k % 64))


@cache
def _exp_step() -> tuple[float, float, float]:
    """Return log(2)/EXP_STEPS in three parts. Any count of steps times the first two is exact."""
    with precision(PAIR_BITS):
        step = arb.const_log2() / EXP_STEPS
        first = float(np.float32(float(step)))
        second = float(np.float32(float(step - first)))
        return first, second, float(step - first - second)


def exp(a: Pair) -> Pair:
    """Take out a tabulated power of 2, and sum the short series of what is left (Tang 1989)."""
    in_range = np.abs(a[0]) < EXP_LIMIT
    if not in_range.all():
        high, low = exp((np.where(in_range, a[0], 0.0), np.where(in_range, a[1], 0.0)))
        return np.where(in_range, high, np.exp(a[0])), low
    steps, (first, second, third) = np.rint(a[0] * (EXP_STEPS / LN2)), _exp_step()
    r_high, r_low = a[0] - steps * first - steps * second, a[1] - steps * third
    r = r_high + r_low
    series = r_low + r * r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r / 120)))
    linear = 1 + r_high
    series += r_high - (linear - 1)
    rest = pairs.normalised(linear, series)
    whole_steps = steps.astype(np.int64)
    high, low = multiply(_taken(_powers_of_two(), whole_steps & (EXP_STEPS - 1)), rest)
    exponent = whole_steps >> EXP_STEP_BITS
    scale = ((exponent + EXPONENT_BIAS) << FRACTION_BITS).view(np.float64)  # quicker than ldexp
    return high * scale, low * scale


def log(a: Pair) -> Pair:
    """Take one step of Newton's method from the logarithm in doubles."""
    rough = np.log(a[0])
    ratio = multiply(a, exp(of_doubles(-rough)))
    step = (ratio[0] - 1) + ratio[1]
    return add(of_doubles(rough), of_doubles(np.where(np.isfinite(step), step, 0.0)))


def power(base: Pair, exponent: Pair) -> Pair:
    size = exp(multiply(log(pairs.absolute(base)), exponent))
    rough = np.power(base[0], exponent[0])  # it has the sign, and knows the special cases
    is_ordinary = np.isfinite(size[0]) & np.isfinite(rough)
    sign = np.sign(rough)
    return np.where(is_ordinary, sign * size[0], rough), np.where(is_ordinary, sign * size[1], 0.0)


def cosh(a: Pair) -> Pair:
    return multiply(add(exp(a), exp(negative(a))), HALF)


def sinh(a: Pair) -> Pair:
    return multiply(subtract(exp(a), exp(negative(a))), HALF)


def tanh(a: Pair) -> Pair:
    sign = of_doubles(np.sign(a[0]))
    small = exp(multiply(pairs.absolute(a), of_doubles(-2.0)))
    return multiply(sign, divide(subtract(ONE, small), add(ONE, small)))


def _where(condition: np.ndarray, a: Pair, b: Pair) -> Pair:
    return np.where(condition, a[0], b[0]), np.where(condition, a[1], b[1])


def _arctanh_near_zero(a: Pair) -> Pair:
    """Sum a + a**3/3 + a**5/5 + ..."""
    square, total = multiply(a, a), of_doubles(0.0)
    for n in reversed(range(ARCTANH_TERMS)):
        total = add(divide(ONE, of_doubles(2.0 * n + 1)), multiply(total, square))
    return multiply(a, total)


def arctanh(a: Pair) -> Pair:
    far = multiply(log(divide(add(ONE, a), subtract(ONE, a))), HALF)
    return _where(np.abs(a[0]) < NEAR_ZERO, _arctanh_near_zero(a), far)


def _hypotenuse(a: Pair) -> Pair:
    return pairs.sqrt(add(ONE, multiply(a, a)))


def arcsinh(a: Pair) -> Pair:
    """Away from 0 it is log(a) + log(1 + sqrt(1 + 1/a**2)), in which nothing overflows."""
    size = pairs.absolute(a)
    far = add(log(size), log(add(ONE, _hypotenuse(divide(ONE, size)))))
    near = _arctanh_near_zero(divide(a, _hypotenuse(a)))
    return _where(size[0] < NEAR_ZERO, near, multiply(of_doubles(np.sign(a[0])), far))


def arccosh(a: Pair) -> Pair:
    """Use cosh(2 t) = 1 + 2 sinh(t)**2, which keeps the bits of an argument near 1."""
    half = arcsinh(pairs.sqrt(multiply(subtract(a, ONE), HALF)))
    return add(half, half)


def _from_table(table: list[Pair], a: Pair) -> Pair:
    """Evaluate the Taylor polynomial about the nearest tabulated point, which must be in range."""
    steps = np.rint(np.where(np.isfinite(a[0]), a[0], 0.0) * TAYLOR_STEPS)
    index = steps.astype(np.intp).clip(0, len(table[0][0]) - 1)
    h = add(of_doubles(a[0] - steps / TAYLOR_STEPS), of_doubles(a[1]))
    small_terms: Doubles = np.zeros(())
    for high, _ in reversed(table[TERMS_IN_PAIRS:]):
        small_terms = (small_terms + high[index]) * h[0]
    value = add(_taken(table[TERMS_IN_PAIRS - 1], index), of_doubles(small_terms))
    for coefficient in reversed(table[: TERMS_IN_PAIRS - 1]):
        value = add(_taken(coefficient, index), multiply(value, h))
    return value


@cache
def _sine_table() -> list[Pair]:
    with precision(PAIR_BITS):
        points = [arb(k) / TAYLOR_STEPS for k in range(7 * TAYLOR_STEPS)]  # past 2 pi
        table = [pairs.of_balls(map(arb.sin, points)), pairs.of_balls(map(arb.cos, points))]
    for n in range(2, TAYLOR_TERMS):
        table.append(divide(table[-2], of_doubles(-n * (n - 1.0))))
    return table


def sin(a: Pair) -> Pair:
    period, size = multiply(_constants()[0], of_doubles(4.0)), pairs.absolute(a)
    reduced = subtract(size, multiply(pairs.floor(divide(size, period)), period))
    return multiply(of_doubles(np.sign(a[0])), _from_table(_sine_table(), reduced))


def cos(a: Pair) -> Pair:
    return sin(add(a, _constants()[0]))


def tan(a: Pair) -> Pair:
    return divide(sin(a), cos(a))


def arctan2(y: Pair, x: Pair) -> Pair:
    """Turn the point back by its angle in doubles; the angle that is left equals its tangent."""
    rough = of_doubles(np.arctan2(y[0], x[0]))
    across = subtract(multiply(y, cos(rough)), multiply(x, sin(rough)))
    return pairs.normalised(rough[0], across[0] / np.hypot(x[0], y[0]))


def arctan(a: Pair) -> Pair:
    return arctan2(a, ONE)


def _other_leg(a: Pair) -> Pair:
    return pairs.sqrt(multiply(subtract(ONE, a), add(ONE, a)))


def arcsin(a: Pair) -> Pair:
    return arctan2(a, _other_leg(a))


def arccos(a: Pair) -> Pair:
    return arctan2(_other_leg(a), a)


@cache
def _mills_table() -> list[Pair]:
    """Return the Taylor coefficients of m, which solves m' = z m - 1/sqrt(2 pi)."""
    points = np.arange(MILLS_TABLE_END * TAYLOR_STEPS + 1) / TAYLOR_STEPS
    with precision(PAIR_BITS):
        scaled = [arb(z) / arb(2).sqrt() for z in points.tolist()]
        table = [pairs.of_balls(t.erfc() * (t * t).exp() / 2 for t in scaled)]
    before = negative(_constants()[1])
    for n in range(1, TAYLOR_TERMS):
        derivative = add(multiply(of_doubles(points), table[-1]), before)
        before = table[-1]
        table.append(divide(derivative, of_doubles(float(n))))
    return table


def scaled_normal_tail(z: Pair) -> Pair:
    """Return m(z) = Phi(-z) exp(z**2/2) for z >= 0: Mills's ratio over sqrt(2 pi)."""
    high, low = (np.array(part) for part in _from_table(_mills_table(), z))
    is_far = z[0] > MILLS_TABLE_END
    if is_far.any():
        high[is_far], low[is_far] = _continued_fraction((z[0][is_far], z[1][is_far]))
    return high, low


def _continued_fraction(z: Pair) -> Pair:
    """Return m(z) by Laplace's fraction 1/(z + 1/(z + 2/(z + ...))), its deep levels in doubles."""
    deep = z[0]
    for n in range(MILLS_FRACTION_TERMS, TERMS_IN_PAIRS, -1):
        deep = z[0] + n / deep
    bottom = of_doubles(deep)
    for n in range(TERMS_IN_PAIRS, 0, -1):
        bottom = add(z, divide(of_doubles(float(n)), bottom))
    return divide(_constants()[1], bottom)
