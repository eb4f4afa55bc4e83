"""A log ratio of factorials, on whole numbers: the ratio of successive terms says where it rises.

exp(h(x + 1) - h(x)) is a rational function, so the roots of a polynomial cut the range into
intervals on which h is monotone. Each holds at most one change of sign, and halving finds it.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import pairwise, zip_longest
from typing import NamedTuple

import sympy

from .._exact.forms import substitute
from .._exact.quantities import (
    HALF,
    ONE,
    ZERO,
    Quantity,
    Value,
    as_fraction,
    exp,
    from_expr,
    less,
    rough_ball,
    sign,
    to_ball,
)
from .._exact.stand_ins import floor
from .._numerics import arb, fmpq, precision
from .._numerics.roots import first_whole, widen
from ..errors import Undecided
from .polynomials import coefficients_of, multiply, polynomial_rule
from .tables import alternating
from .terms import Exponent, X

MAX_FACTORS = 8  # the degree of the polynomial whose roots are the turns
FURTHEST = 10**1000  # a count beyond this is too long to work with
Factorial = tuple[int, fmpq, int]  # count*loggamma(offset + side*x)


class OutOfReach(Undecided):
    """The sign may change again beyond ``FURTHEST``."""

    def __init__(self) -> None:
        super().__init__(
            "two nearly equal classes may cross beyond 1e1000; make them equal, or less alike"
        )


class Stepped(NamedTuple):
    """exp(h(x + 1) - h(x)) is rate times the lines ``above`` over those ``below``.

    h is monotone between the whole numbers in ``turns``. Each of the ``points`` is half way
    between two whole numbers.
    """

    rate: Value
    above: Sequence[Sequence[Value]]
    below: Sequence[Sequence[Value]]
    turns: Sequence[int]
    points: Sequence[Value]
    signs: Sequence[int]


def step_rule(ratio: Exponent, low: Value, high: Value) -> Stepped | None:
    """Return the signs on the whole numbers between two points."""
    factorials = _factorials(ratio)
    if not factorials or len(ratio.polynomial) > 2:
        return None
    if type(low) is not fmpq or type(high) is Quantity:
        return None
    constant, slope = (*ratio.polynomial, ZERO)[:2]
    if not (rough_ball(constant) + rough_ball(slope)).is_finite():
        return None
    above: list[Sequence[Value]] = []
    below: list[Sequence[Value]] = []
    for count, offset, side in factorials:
        line = (offset, 1) if side > 0 else (offset - 1, -1)
        (above if count * side > 0 else below).extend([line] * abs(count))
    rate = exp(slope)
    top, bottom = reduce(multiply, [[rate], *above]), reduce(multiply, [[ONE], *below])
    gap = [a - b for a, b in zip_longest(top, bottom, fillvalue=ZERO)]
    if not any(map(sign, gap[-2:])):  # h levels off, and its limit is not known
        return None
    if (steps := polynomial_rule(gap)) is None:
        return None
    first = int(low.ceil())
    last = FURTHEST if type(high) is float else int(as_fraction(high).floor())
    if type(high) is float and steps.points and less(FURTHEST, steps.points[-1]):
        raise OutOfReach
    inside = (turn for turn in steps.points if less(first, turn) and less(turn, last - 1))
    turns = sorted({int(as_fraction(floor(turn))) + 1 for turn in inside})
    sign_at = partial(_sign_at, ratio, factorials)
    if type(high) is float:
        last = _far_enough(sign_at, max([first, *turns]), steps.signs[-1])
    signed = [(k, sign_at(k)) for k in (first, *turns, last)]
    points = [
        _change(sign_at, a, b, side) for (a, side), (b, other) in pairwise(signed) if side != other
    ]
    return Stepped(rate, above, below, turns, points, alternating(len(points), signed[-1][1]))


def _factorials(ratio: Exponent) -> list[Factorial]:
    """Return the basis functions if all are whole multiples of loggamma(a ± x), or else none."""
    found = []
    for basis_function, count in ratio.basis_functions.items():
        is_factorial = isinstance(basis_function, sympy.loggamma)
        line = coefficients_of(basis_function.args[0]) if is_factorial else None
        if not line or line[1:] not in ((1,), (-1,)) or Quantity in (type(count), type(line[0])):
            return []
        multiple, offset, side = map(as_fraction, (count, *line))
        if multiple.q != 1:
            return []
        found.append((int(multiple), offset, int(side)))
    return found if sum(abs(count) for count, _, _ in found) <= MAX_FACTORS else []


def _sign_at(ratio: Exponent, factorials: list[Factorial], k: int) -> int:
    """A tie counts as positive, and so goes to the earlier class."""
    with precision(80 + 64 * (k.bit_length() // 32)):
        ball = sum(to_ball(c) * k**n for n, c in enumerate(ratio.polynomial))
        ball += sum(count * arb(offset + side * k).lgamma() for count, offset, side in factorials)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        return sign(from_expr(substitute(ratio.expr(), {X: sympy.Integer(k)}))) or 1


def _far_enough(sign_at: Callable[[int], int], start: int, heading: int) -> int:
    """Return a whole number at which h has the sign of its steps, and so keeps it for ever."""
    if sign_at(start) == heading:
        return start
    ends = widen(lambda k: sign_at(k) == heading, start, 4, 4, FURTHEST.bit_length() // 2)
    if ends is None:
        raise OutOfReach
    return ends[1]


def _change(sign_at: Callable[[int], int], left: int, right: int, side: int) -> Value:
    """Return the point half way between the two whole numbers at which the sign leaves ``side``."""
    return first_whole(lambda k: sign_at(k) != side, left, right) - HALF
