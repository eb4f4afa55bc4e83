"""Find the signs of a sum in which some density can be evaluated only at points.

Such a density has no Taylor series on balls, so nothing is proved. The sum is scanned on a grid
that follows the breakpoints of its terms, and each dip towards 0 is searched for a pair of roots.
The roots are then refined to any precision, and have the status ``CONVERGED``.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Expr

from .._exact.computed import NumericConstant, fingerprint
from .._exact.constants import Certified
from .._exact.printing import in_brief
from .._exact.quantities import HALF, Value, as_fraction, from_expr, to_double, to_expr
from .._inputs.values import to_value
from .._numerics import arb, ball_function, converge, precision
from .._numerics.roots import Bracket, first_whole
from .._numerics.series import value_of
from ..errors import Undecided
from .tables import SearchRange, alternating
from .terms import Term, X, shown

SCAN_BITS = 53  # at which a density may answer from doubles
RETRY_BITS = 128  # for a point at which those leave the sign open
STEPS = 8  # between two breakpoints
TAIL_STEPS = 45  # each 1.3 times the last, which reaches 100,000 times the span of the breakpoints
END_STEPS = 24  # each a quarter of the last, which comes within 1e-14 spans of a finite end
DIP_TOLERANCE = 1e-9  # of its width; a dip is flat at the bottom, so doubles place it no better


class PointwiseDensity(Certified, sympy.Function):
    """A density whose ``_ball`` takes only narrow balls. The variable is the first argument."""

    is_nonnegative = True

    @classmethod
    def _imp_(cls, *arguments: object) -> object:
        """Evaluate on arrays of doubles, under ``lambdify``."""
        import numpy as np

        def at(*numbers: float) -> float:
            with precision(SCAN_BITS):
                return float(value_of(cls._ball(*(arb(float(number)) for number in numbers))))

        return np.vectorize(at, otypes=[float])(*arguments)


class Scanned(NamedTuple):
    """The changes of sign that a scan found."""

    points: Sequence[Value]
    signs: Sequence[int]


def scan_rule(terms: Sequence[Term], where: SearchRange) -> Scanned:
    """Return the signs of a sum of numeric terms between two points."""
    functions = [ball_function(shown([term]), [X]) for term in terms]
    gap = partial(_relative_gap, functions)
    grid = _grid(terms, to_double(where.low), to_double(where.high), where.discrete)
    gaps = {x: value for x, value in zip(grid, map(gap, grid)) if value}
    if not where.discrete:
        gaps |= _dips(gap, gaps)
    if not gaps:
        raise Undecided(f"{in_brief(shown(terms))} cannot be told from 0; merge equal classes")
    known = sorted(gaps)
    brackets = [(a, b, gaps[b] > 0) for a, b in pairwise(known) if (gaps[a] > 0) != (gaps[b] > 0)]
    refine = partial(_whole_root, gap) if where.discrete else partial(_root, shown(terms))
    points = [refine(*bracket) for bracket in brackets]
    return Scanned(points, alternating(len(points), 1 if gaps[known[-1]] > 0 else -1))


def _relative_gap(functions: Sequence[Callable[..., arb]], x: float) -> float:
    """Return the sum over the sum of the sizes of its terms; 0 if its sign is not clear."""
    for bits in (SCAN_BITS, RETRY_BITS):
        with precision(bits):
            values = [function(arb(x)) for function in functions]
            total = sum(values, arb(0))
            if total > 0 or total < 0:
                return float(total.mid() / sum(abs(value.mid()) for value in values))
    return 0.0


def _grid(terms: Sequence[Term], low: float, high: float, discrete: bool) -> list[float]:
    marks = sorted({to_double(mark) for _, kernel in terms for mark in kernel.breakpoints()})
    span = marks[-1] - marks[0]
    ends = [end for end in (low, high) if math.isfinite(end)]
    marks = sorted({*marks, *ends})
    points = [a + (b - a) * k / STEPS for a, b in pairwise(marks) for k in range(STEPS)]
    for side, outermost in ((-1, marks[0]), (1, marks[-1])):
        points += [outermost + side * span * (1.3**k - 1) for k in range(TAIL_STEPS)]
        points += [outermost + side * span * k / STEPS**2 for k in range(STEPS)]
        points += [end + side * span / 4**k for end in ends for k in range(1, END_STEPS)]
    if discrete:
        return sorted({float(k) for k in map(round, points) if low <= k <= high})
    return sorted({x for x in points if low < x < high})


def _dips(gap: Callable[[float], float], gaps: dict[float, float]) -> dict[float, float]:
    """Return the lowest point of each dip between grid points that may reach across 0."""
    from scipy.optimize import minimize_scalar

    found, grid = {}, sorted(gaps)
    for before, here, after in zip(grid, grid[1:], grid[2:]):
        side = math.copysign(1, gaps[here])
        left, middle, right = (side * gaps[x] for x in (before, here, after))
        if middle < min(left, right) and middle < left + right - 2 * middle:
            options = {"xatol": DIP_TOLERANCE * (after - before)}
            lowest = minimize_scalar(
                lambda x, side=side: side * gap(x), bounds=(before, after), options=options
            )
            if lowest.fun < 0:
                found[float(lowest.x)] = side * lowest.fun
    return found


def _whole_root(gap: Callable[[float], float], low: float, high: float, rising: bool) -> Value:
    """Return the whole number of a tie, or the point between two at which the sign changes."""

    def is_past(count: int) -> bool:
        value = gap(count)
        return value == 0 or (value > 0) == rising

    first = first_whole(is_past, int(low), int(high))
    return first - HALF if gap(first) else to_value(first)


def _root(equation: Expr, low: float, high: float, rising: bool) -> Value:
    with precision(RETRY_BITS):
        if low < 0 < high and ball_function(equation, [X])(arb(0)).contains(0):
            return to_value(0)  # which has no relative accuracy to converge to
    ends = to_expr(arb(low).fmpq()), to_expr(arb(high).fmpq())
    evaluate = partial(_refined, equation, *ends, rising)
    return from_expr(NumericConstant("Root", fingerprint(equation, ends), evaluate))


def _refined(equation: Expr, low: Expr, high: Expr, rising: bool, bits: int) -> arb:
    start, stop = as_fraction(from_expr(low)), as_fraction(from_expr(high))
    bracket = Bracket(ball_function(equation, [X]), start, stop, rising)
    return converge(bracket.ball, bits, "a boundary")
