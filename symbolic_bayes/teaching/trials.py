"""Simple values of a problem's symbols, at which to check a formula and to draw a picture."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

import sympy
from sympy import Expr, Rational, Symbol
from sympy.logic.boolalg import Boolean

from .._exact.cases.relations import SIGNS_OF
from .._exact.forms import substitute
from .._exact.quantities import BASE_BITS
from .._exact.tidying import length
from .._numerics import NAN, arb, ball_function, enclose, precision
from .._numerics.enclosure import can_enclose
from .._solvers.cases import constraints_of
from ..errors import InvalidInput, Undecided
from ..problem import Problem

Point = dict[Symbol, Expr]

VALUES = (*map(Rational, range(-2, 7)), *(Rational(k, 10) for k in (1, 3, 4, 6, 7, 15)))
MAX_TRIALS = 400
MAX_EVALUATED = 20  # points at which the error is worked out, in search of a telling one
# A check tells most where the error is this share of that of guessing the likeliest class: with
# more the boundary lies in a far tail, and with less it lies where neither class has any mass.
TELLING = 0.25, 0.75
ERROR_RADIUS = 1e-9  # of a ball that serves for that choice; one at a step is wider
_can_enclose = lru_cache(maxsize=1024)(can_enclose)


def trial_points(problem: Problem) -> list[Point]:
    """Return values that the problem admits, the same each time; distinct whole ones first."""
    symbols, choose = problem.parameters, random.Random(0).choice
    allowed = [[value for value in VALUES if _suits(symbol, value)] for symbol in symbols]
    if not all(allowed):
        return []
    rows = dict.fromkeys(tuple(map(choose, allowed)) for _ in range(MAX_TRIALS))
    ordered = sorted(rows, key=lambda row: (len(set(row)) < len(row), sum(v.q > 1 for v in row)))
    return [dict(zip(symbols, row)) for row in ordered]


def _suits(symbol: Symbol, value: Expr) -> bool:
    if symbol.is_integer and value == 1:  # a count of 1 would hide a wrong power of it
        return False
    return sympy.check_assumptions(value, against=symbol) is not False


def holds(condition: Boolean, point: Point) -> bool:
    """Whether a condition is true. Its simplest parts go first, as the others may need them."""
    doubtful = []
    for part in sorted(sympy.And.make_args(condition), key=length):
        side = _side_by_balls(part, point)
        if not side:
            doubtful.append(part)
        elif side not in SIGNS_OF[type(part)]:
            return False
    try:
        return all(part.xreplace(point) is sympy.true for part in doubtful)
    except TypeError:  # a side is not real here
        return False


def _side_by_balls(relation: Boolean, point: Point) -> int:
    """Return the sign of the left side less the right; 0 if it takes exact values to tell."""
    if type(relation) not in SIGNS_OF:
        return 0
    left, right = (_ball_at(side, point) for side in relation.args)
    return (left > right) - (left < right)


def _ball_at(expr: Expr, point: Point) -> arb:
    """Enclose a formula at a point, which is far quicker than putting the values in; or NaN."""
    if not _can_enclose(expr):
        return NAN
    with precision(BASE_BITS):
        return ball_function(expr, list(point))(*map(enclose, point.values()))


def points_in(problem: Problem, condition: Boolean, points: Sequence[Point]) -> Iterator[Point]:
    """Yield the points that lie strictly within a problem's ranges, and meet a condition."""
    spec = problem.spec
    limits = [sympy.Gt(c[0], 0, evaluate=False) for c in constraints_of(spec.classes, spec.priors)]
    tests = [*limits, *(assumption.relation for assumption in spec.assumptions), condition]
    return (point for point in points if all(holds(test, point) for test in tests))


def telling_point(problem: Problem, error: Expr, points: Iterator[Point]) -> Point | None:
    """Return a point at which the boundaries matter to the error, or failing that the nearest."""
    low, high = TELLING
    best, least = None, float("inf")
    for point in islice(points, MAX_EVALUATED):
        with suppress(InvalidInput, Undecided, TypeError):  # TypeError: the error is not real
            guessing = 1 - max(float(prior.xreplace(point)) for prior in problem.priors)
            ball = _ball_at(error, point)
            value = ball if ball.rad() < ERROR_RADIUS else substitute(error, point)
            share = float(value) / guessing if guessing else 0.0  # one class may be certain
            if (miss := max(low - share, 3 * (share - high))) < least:
                best, least = point, miss
        if least <= 0:
            break
    return best
