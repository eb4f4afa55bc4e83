"""Isolate the crossings of kernel sums with NumPy, and leave their digits to balls.

Write the difference as P - Q, both positive. The logarithm of a sum of normal kernels has a second
derivative of at least -1/h**2, for the narrowest h. So its values and slopes at the two ends of an
interval bound it, and its slope, on the whole interval. Each double carries a bound on its
rounding.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np
import sympy

from ..._exact.constants import Root
from ..._exact.quantities import (
    BASE_BITS,
    HALF,
    INFINITY,
    ZERO,
    Value,
    from_expr,
    log,
    sign,
    symbols_in,
    to_ball,
    to_double,
    to_expr,
    total,
)
from ..._inputs.values import to_value
from ..._numerics import EPSILON, arb, fmpq, precision
from ...errors import Undecided
from ..bisection import SPLIT_FRACTIONS, sign_changes
from ..guessing import simple_numbers
from ..tables import alternating
from ..terms import Exponent, ExpTerm, Term, X, divided, shown
from .nodes import KernelSlope, KernelSum

BASE_POINTS, POINTS_PER_KERNEL = 3000, 20  # the budget of a search
LOST_EXPONENT = 60  # a kernel this far below the largest, in its log, is lost in the rounding
LOST_SLOPE = 1e-25  # above exp(-LOST_EXPONENT): what such kernels may still add to a slope
LEAST_EXPONENT = -200  # far below -LOST_EXPONENT; exp is slow where it underflows
FIRST_REACH = 1.37  # widths past the last centre; off the round numbers, where crossings may lie
MAX_DOUBLINGS = 60  # of that reach; further out, doubles cannot tell the centres apart
MAX_NARROWINGS = 45  # halvings of a bracket; doubles cannot prove many more
TAIL_MARGIN = 1e-9  # in a log, for the rounding of the height of the outermost kernel
NORM = from_expr(1 / sympy.sqrt(2 * sympy.pi))


class KernelCrossings(NamedTuple):
    """The changes of sign of a difference of kernel sums, each proved to be simple."""

    points: Sequence[Value]
    signs: Sequence[int]


class _Unsettled(Exception):
    """Doubles cannot prove what is needed."""


class _Log(NamedTuple):
    """The logarithm of one side at a point, and its slope, each with a bound on its error."""

    value: float
    error: float
    slope: float
    slope_error: float


class _SignedPoint(NamedTuple):
    x: float
    logs: tuple[_Log, _Log]
    sign: int  # 0 if it is not proved


class _Side:
    """The kernels of one sign."""

    def __init__(self, rows: np.ndarray) -> None:
        self.widths, self.centres, self.log_heights = rows.copy()
        self.narrowest = self.widths.min()
        self.curvature = (1 + 32 * EPSILON) / self.narrowest**2
        self.furthest, self.tallest = np.abs(self.centres).max(), np.abs(self.log_heights).max()

    def exponents(self, x: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the logarithm of each kernel, and its slope."""
        z = (self.centres - x) / self.widths
        return self.log_heights - z * z / 2, z / self.widths

    def outermost(self, way: int) -> tuple[float, float, float]:
        """Return the width, ``way`` times the centre, and the log height of the last kernel."""
        index = np.where(self.widths == self.widths.max(), way * self.centres, -np.inf).argmax()
        return self.widths[index], way * self.centres[index], self.log_heights[index]

    def at(self, x: float) -> _Log:
        exponents, slopes = self.exponents(x)
        top = exponents.max()
        sizes = np.exp(np.maximum(exponents - top, LEAST_EXPONENT))
        whole = sizes.sum()
        z = math.sqrt(2 * (abs(top) + self.tallest + LOST_EXPONENT))  # the furthest that counts
        # A double stands for its shortest decimal, which is this many widths away at most.
        shift = EPSILON * (self.furthest + abs(x)) / self.narrowest
        error = 8 * EPSILON * (z * z + len(sizes)) + 2 * shift * (z + shift)
        # The slope is a weighted mean, so wrong weights move it only within its terms' range.
        spread = np.ptp(slopes[exponents > top - LOST_EXPONENT - 2 * error])
        slope_error = (
            min(4 * error, 1) * spread + (2 * shift + 8 * EPSILON * len(sizes) * z) / self.narrowest
        )
        slope_error += LOST_SLOPE * len(sizes) * np.abs(slopes).max()
        return _Log(top + math.log(whole), error, sizes @ slopes / whole, slope_error)


class _KernelSearch:
    def __init__(self, positive: _Side, negative: _Side) -> None:
        self.sides = positive, negative
        kernel_count = len(positive.centres) + len(negative.centres)
        self.budget = BASE_POINTS + POINTS_PER_KERNEL * kernel_count

    def at(self, x: float) -> _SignedPoint:
        self.budget -= 1
        if self.budget < 0:
            raise _Unsettled
        first, second = (side.at(x) for side in self.sides)
        gap = first.value - second.value
        is_proved = abs(gap) > first.error + second.error
        return _SignedPoint(x, (first, second), int(np.sign(gap)) if is_proved else 0)

    def between(self, low: float, high: float) -> _SignedPoint:
        """Return a point near the middle whose sign is proved."""
        for fraction in SPLIT_FRACTIONS:
            x = low + (high - low) * fraction
            if low < x < high and (point := self.at(x)).sign:
                return point
        raise _Unsettled

    def last_point(self, way: int) -> _SignedPoint:
        """Return a point beyond which one kernel outweighs all those of the other sign."""
        keys = [side.outermost(way) for side in self.sides]
        (width, centre, height), loser = max(keys), int(keys[0] > keys[1])
        rivals = self.sides[loser]
        edge = max((way * side.centres).max() for side in self.sides)
        for doubling in range(MAX_DOUBLINGS):
            point = self.at(way * (edge + FIRST_REACH * width * 2.0**doubling))
            z, rival = (way * point.x - centre) / width, point.logs[loser]
            z_error = 8 * EPSILON * (z + (abs(point.x) + abs(centre) + rivals.furthest) / width)
            falling = (way * rivals.exponents(point.x)[1]).max() < -(z + z_error) / width
            least = height - (z + z_error) ** 2 / 2 - TAIL_MARGIN
            if point.sign and falling and least > rival.value + rival.error:
                return point
        raise _Unsettled

    def is_simple(self, left: _SignedPoint, right: _SignedPoint) -> bool:
        """Whether the interval provably holds no root, or log(P/Q) is monotone on it."""
        width, curvature = right.x - left.x, max(side.curvature for side in self.sides)
        for a, b in ((0, 1), (1, 0)):
            ours, theirs = left.logs[a], right.logs[b]
            gap = ours.slope - ours.slope_error - theirs.slope - theirs.slope_error
            if gap > curvature * width:
                return True
        if left.sign != right.sign:
            return False
        a, b = (0, 1) if left.sign > 0 else (1, 0)
        sag = (curvature + self.sides[b].curvature) * width * width / 8
        ceiling = sum(point.logs[b].value + point.logs[b].error for point in (left, right)) / 2
        # From each end to the middle, a floor under one side must clear a ceiling over the other.
        ends = ((left.logs[a], 1), (right.logs[a], -1))
        floors = (
            end.value - end.error + (way * end.slope - end.slope_error) * width / 2
            for end, way in ends
        )
        return min(floors) - ceiling > sag

    def narrowed(self, left: _SignedPoint, right: _SignedPoint) -> tuple[float, float]:
        """Shrink the interval round a root for as long as doubles can prove signs."""
        with suppress(_Unsettled):
            for _ in range(MAX_NARROWINGS):
                middle = self.between(left.x, right.x)
                left, right = (middle, right) if middle.sign == left.sign else (left, middle)
        return left.x, right.x

    def split(self, left: _SignedPoint, right: _SignedPoint) -> _SignedPoint | None:
        """Return a point at which to split an interval, or None if it is simple."""
        return None if self.is_simple(left, right) else self.between(left.x, right.x)

    def run(self) -> tuple[list[tuple[float, float]], list[int]]:
        """Return a bracket for each change of sign, and the signs around them."""
        first, last = self.last_point(-1), self.last_point(1)
        brackets = [self.narrowed(*ends) for ends in sign_changes(first, last, self.split)]
        return brackets, alternating(len(brackets), last.sign)


def _kernel_rows(terms: Sequence[Term], bandwidth: sympy.Expr) -> np.ndarray:
    """Return the widths, centres, log heights and signs. Kernels at one centre add up exactly."""
    estimates = ((weight, kernel.factor.kernels) for weight, kernel in terms)
    own = [(weight, kde) for weight, kde in estimates if kde.bandwidth == bandwidth]
    centres = np.unique(np.concatenate([kernels.centres for _, kernels in own]))
    counts = np.zeros((len(own), len(centres)), int)
    for row, (_, kernels) in zip(counts, own):
        row[centres.searchsorted(kernels.centres)] = kernels.counts

    @cache
    def signed_log(*times: int) -> complex:
        shares = [w * fmpq(n, kernels.size) for (w, kernels), n in zip(own, times)]
        weight = divided(total(shares), from_expr(bandwidth))
        return complex(to_double(log(side * weight)), side) if (side := sign(weight)) else 0

    rows = np.fromiter(map(signed_log, *counts.tolist()), complex)
    return np.array([np.full(len(centres), float(bandwidth)), centres, rows.real, rows.imag])


def _is_root(terms: Sequence[Term], x: fmpq) -> bool:
    """Exponentials of distinct fractions are independent (Lindemann), so each must cancel alone."""
    with precision(BASE_BITS):
        heights = (to_ball(w) * kernel.factor.kernels.height(arb(x)) for w, kernel in terms)
        if sum(heights) != 0:
            return False
    groups: dict[str, Value] = {}
    for weight, kernel in terms:
        kernels, width = kernel.factor.kernels, from_expr(kernel.factor.kernels.bandwidth)
        for centre, count in kernels.exactly():
            key = abs((x - centre) / width).str()
            groups[key] = groups.get(key, ZERO) + weight * count / (kernels.size * width)
    return not any(map(sign, groups.values()))


def _root(equation: sympy.Expr, terms: Sequence[Term], low: float, high: float) -> Value:
    bracket = arb(low).union(arb(high))
    for guess in simple_numbers(bracket.mid(), bracket.rad()):
        if guess.is_Rational and low < guess < high and _is_root(terms, fmpq(guess.p, guess.q)):
            return from_expr(guess)
    return from_expr(Root(equation, X, *(to_expr(to_value(end)) for end in (low, high))))


def _is_bare_sum(kernel: ExpTerm) -> bool:
    """Whether a kernel is a ``KernelSum`` at ``X`` itself, with nothing that multiplies it."""
    factor = kernel.factor
    return isinstance(factor, KernelSum) and factor.args == (X,) and kernel.shown() == factor


def kde_rule(terms: Sequence[Term]) -> KernelCrossings | None:
    """Return the signs of a sum of ``KernelSum`` terms; None if doubles cannot prove them."""
    if not all(_is_bare_sum(kernel) and not symbols_in(w) for w, kernel in terms):
        return None
    bandwidths = {kernel.factor.kernels.bandwidth for _, kernel in terms}
    rows = np.hstack([_kernel_rows(terms, bandwidth) for bandwidth in bandwidths])
    above, below = (rows[:3, rows[3] == way] for way in (1, -1))
    if not (above.size and below.size):
        return KernelCrossings((), (bool(above.size) - bool(below.size),))
    try:
        with np.errstate(all="ignore"):
            brackets, signs = _KernelSearch(_Side(above), _Side(below)).run()
    except _Unsettled:
        return None
    positive = [term for term in terms if sign(term.weight) > 0]
    negative = [Term(-weight, kernel) for weight, kernel in terms if sign(weight) < 0]
    equation = sympy.log(shown(positive)) - sympy.log(shown(negative))
    points = [_root(equation, terms, *ends) for ends in brackets]
    return KernelCrossings(points, signs)


def written_out(terms: Sequence[Term]) -> list[Term]:
    """Return the terms with each kernel of a bare ``KernelSum`` on its own, for other rules."""
    found = []
    for weight, kernel in terms:
        if any(node.order for node in kernel.factor.atoms(KernelSlope)):
            raise Undecided("the turns of a kernel density are not found; fit a family instead")
        if _is_bare_sum(kernel):
            kde = kernel.factor.kernels
            width, unit = from_expr(kde.bandwidth), divided(weight, kde.size)
            found += [Term(unit * count, _normal(centre, width)) for centre, count in kde.exactly()]
        else:
            found.append(Term(weight, kernel))
    return found


def _normal(centre: Value, width: Value) -> ExpTerm:
    curvature = divided(1, width * width)
    slope = centre * curvature
    exponent = Exponent([-HALF * centre * slope, slope, -HALF * curvature], {})

    def written() -> sympy.Expr:
        return sympy.exp(exponent.expr()) * to_expr(divided(NORM, width))

    return ExpTerm(divided(1, width), NORM, exponent, sympy.S.One, -INFINITY, INFINITY, written)
