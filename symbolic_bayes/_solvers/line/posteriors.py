"""Posterior probabilities on the line, for arrays of points.

Log densities are found in doubles, with a bound on their rounding. Where that bound is too wide,
as it is at a large offset, the origin is moved among the points, exactly. What is still in doubt
is done in balls.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

import numpy as np
import sympy
from numpy.polynomial.polynomial import polyval
from numpy.typing import NDArray
from sympy import Expr, S

from ..._arrays.compiler import ArrayFunction
from ..._arrays.rounding import Bounded
from ..._exact.forms import substitute
from ..._exact.quantities import (
    BASE_BITS,
    ZERO,
    Value,
    compare,
    log,
    sign,
    to_ball,
    to_double,
    to_expr,
)
from ..._inputs.shortest import shortest_decimals
from ..._inputs.tables import PointArray
from ..._inputs.values import to_value
from ..._numerics import EPSILON, NAN, arb, ball_function, precision, precisions
from ..._numerics.doubles import Doubles
from ..._roots.polynomials import shifted
from ..._roots.terms import Term, X, divided
from ..pointwise import FEW_ROWS, LOG_OF_SMALLEST, TRUSTED_ERROR
from ..spec import ProblemSpec

Rows = NDArray[np.intp]
CHUNK = 1 << 15  # points at a time, which keeps the arrays in the cache
BALL_BITS = 128, 9000  # the last covers the square of any double, with digits to spare


def first_double_from(point: Value, inclusive: bool) -> float:
    """Return the least double at or beyond a point, or strictly beyond it."""
    nearest = to_double(point)
    if math.isinf(nearest):
        return nearest
    order = compare(to_value(nearest), point)
    is_beyond = order >= 0 if inclusive else order > 0
    return nearest if is_beyond else math.nextafter(nearest, math.inf)


def rounded_near(points: PointArray, thresholds: Sequence[float]) -> list[int]:
    """Return the rows that rounding to doubles may have moved across an ascending threshold."""
    if not points.rounded:
        return []
    rows = np.array(points.rounded)
    x = points.values[rows, 0]
    below = np.searchsorted(thresholds, np.nextafter(x, -np.inf), side="left")
    above = np.searchsorted(thresholds, np.nextafter(x, np.inf), side="right")
    return rows[below != above].tolist()


class Posteriors:
    """The posteriors of weighted classes. Build it at the base precision."""

    def __init__(self, spec: ProblemSpec, weighted: Sequence[Sequence[Term]]) -> None:
        self.spec, discrete = spec, spec.classes[0].discrete
        self.classes = [[_LogTerm(term, terms, discrete) for term in terms] for terms in weighted]
        self.in_doubles = self._about(ZERO)
        self.ends = sorted({end for terms in self.classes for t in terms for end in t.doubles})

    def at(self, points: PointArray, rows: Rows) -> Doubles:
        """Return the posteriors at some rows of the points; NaN where no class has a density."""
        x = points.values[rows, 0]
        found = _normalised(self.in_doubles, x, x)
        doubtful = np.flatnonzero(np.isnan(found[:, 0]))
        while len(doubtful) > FEW_ROWS:
            origin, offsets = _offsets(points, rows[doubtful])
            found[doubtful] = _normalised(self._about(origin), x[doubtful], offsets)
            count, doubtful = len(doubtful), doubtful[np.isnan(found[doubtful, 0])]
            if count - len(doubtful) < FEW_ROWS:
                break
        at_ends = np.flatnonzero(np.isin(rows, rounded_near(points, self.ends)))
        known: dict[Value, list[float]] = {}
        for index in np.union1d(doubtful, at_ends):
            (point,) = points.exact(rows[index])
            if point not in known:
                known[point] = self._in_balls(point)
            found[index] = known[point]
        return found

    def _about(self, origin: Value) -> list[list["_RoundedTerm"]]:
        with precision(BASE_BITS):
            return [[_RoundedTerm(term, origin) for term in terms] for terms in self.classes]

    def _in_balls(self, point: Value) -> list[float]:
        with precision(BASE_BITS):
            classes = [[term for term in terms if term.covers(point)] for terms in self.classes]
        if not any(classes):
            return [math.nan] * len(classes)
        for bits in precisions(*BALL_BITS, growth=4):
            with precision(bits):
                x = to_ball(point)
                logs = [[term.balls(x) for term in terms] for terms in classes]
                finite = (value.mid() for own in logs for _, value in own if value.is_finite())
                top = max(finite, default=NAN)
                densities = [
                    sum((factor * (value - top).exp() for factor, value in own), arb(0))
                    for own in logs
                ]
                whole = sum(densities)
                posteriors = [density / whole for density in densities]
            if all(p.rel_accuracy_bits() > 53 or abs(p) < math.ulp(0.0) for p in posteriors):
                return [float(p) if p != 0 else 0.0 for p in posteriors]
        return self._in_sympy(to_expr(point))

    def _in_sympy(self, point: Expr) -> list[float]:
        """At the very end of a support, where a logarithm is infinite."""
        densities = [
            sympy.N(part.density(point) * to_expr(prior), 20) if terms else S.Zero
            for prior, part, terms in zip(self.spec.priors, self.spec.classes, self.classes)
        ]
        infinite = [not density.is_finite for density in densities]
        if sum(infinite) == 1:
            return list(map(float, infinite))
        whole = sympy.Add(*densities)
        return [float(density / whole) if whole.is_positive else math.nan for density in densities]


def _offsets(points: PointArray, rows: Rows) -> tuple[Value, Doubles]:
    """Return the median of some points, and their distances from it, each rounded only once."""
    x = points.values[rows, 0]
    middle = np.argpartition(x, len(x) // 2)[len(x) // 2]
    (origin,) = points.exact(rows[middle])
    if points.rounded:
        return origin, np.array([to_double(points.exact(row)[0] - origin) for row in rows])
    numerators, denominator = shortest_decimals(x)
    return origin, ((numerators - numerators[middle]) / denominator).astype(float)


def _normalised(classes: list[list["_RoundedTerm"]], x: Doubles, offsets: Doubles) -> Doubles:
    """Return posteriors from doubles, with NaN in the rows that those cannot be trusted with."""
    found = np.empty((len(x), len(classes)))
    with np.errstate(all="ignore"):
        for start in range(0, len(x), CHUNK):
            chunk = slice(start, start + CHUNK)
            evaluate = cache(partial(_evaluated, offsets[chunk]))  # classes share their functions
            logs, errors = np.empty((2, len(classes), len(x[chunk])))
            for row, terms in enumerate(classes):
                parts = [term.at(x[chunk], offsets[chunk], evaluate) for term in terms]
                logs[row], errors[row] = _log_of_sum([term.sign for term in terms], parts)
            logs -= logs.max(axis=0)
            weights = np.exp(logs)
            if not errors.max() <= TRUSTED_ERROR:
                weights[:, _in_doubt(logs, errors)] = np.nan
            found[chunk] = (weights / weights.sum(axis=0)).T
    return found


def _evaluated(offsets: Doubles, function: Expr) -> Bounded:
    if isinstance(function, sympy.log):
        return _compiled(function.args[0]).bounded_log([offsets])
    return _compiled(function).bounded([offsets])


@lru_cache(maxsize=1024)
def _compiled(function: Expr) -> ArrayFunction:
    return ArrayFunction(function, [X])


def _log_of_sum(
    signs: list[int], parts: list[tuple[Doubles, Doubles]]
) -> tuple[Doubles | float, Doubles | float]:
    """Add up signed terms, each given as its log and the error of that. Return the same."""
    if not parts:
        return -math.inf, 0.0
    if signs == [1]:
        return parts[0]
    logs, errors = np.array(parts).transpose(1, 0, 2)
    top = np.maximum(logs.max(axis=0), np.finfo(float).min)
    sizes = np.exp(logs - top)
    whole = np.array(signs, float) @ sizes
    error = (sizes * (8 * EPSILON + errors)).sum(axis=0) / whole
    return top + np.log(whole), np.where(sizes.any(axis=0), error, 0.0)


def _in_doubt(logs: Doubles, errors: Doubles) -> NDArray[np.bool_]:
    """Find the points where several classes may have a posterior above 0, and one is unsure."""
    errors = np.nan_to_num(errors, nan=np.inf, posinf=np.inf)
    error_of_best = errors.max(axis=0, where=logs == 0, initial=0)
    counts = ~(logs + errors + error_of_best <= LOG_OF_SMALLEST)
    return (counts.sum(axis=0) > 1) & (errors.max(axis=0, where=counts, initial=0) > TRUSTED_ERROR)


class _LogTerm:
    """One term as sign*factor*exp(polynomial + the sum of coefficient*function), on its span."""

    def __init__(self, term: Term, siblings: Sequence[Term], discrete: bool) -> None:
        weight, kernel = term
        self.sign, self.low, self.high = sign(weight), kernel.low, kernel.high
        is_followed = any(compare(other.low, kernel.high) == 0 for _, other in siblings)
        self.high_open = discrete or is_followed
        start = first_double_from(self.low, True)
        self.doubles = start, first_double_from(self.high, self.high_open)
        (constant, *rest), basis_functions = kernel.exponent
        self.polynomial = [constant + log(self.sign * weight * kernel.scale * kernel.norm), *rest]
        self.functions = [(c, function) for function, c in basis_functions.items() if sign(c)]
        self.factor = kernel.factor

    def covers(self, point: Value) -> bool:
        """Whether a point is in the term's interval."""
        order = compare(point, self.high)
        return compare(self.low, point) <= 0 and (order < 0 if self.high_open else order <= 0)

    def balls(self, x: arb) -> tuple[arb, arb]:
        """Return the signed factor, and the log of the rest, at the working precision."""
        total = arb(0)
        for coefficient in reversed(self.polynomial):
            total = total * x + to_ball(coefficient)
        total = sum((to_ball(c) * ball_function(f, [X])(x) for c, f in self.functions), total)
        factor = arb(1) if self.factor == 1 else ball_function(self.factor, [X])(x)
        return self.sign * factor, total


class _RoundedTerm:
    """The log of a term's size, as a function of the distance from an origin."""

    def __init__(self, term: _LogTerm, origin: Value) -> None:
        self.sign, (self.low, self.high) = term.sign, term.doubles
        polynomial = shifted(term.polynomial, origin) if origin else term.polynomial
        self.centre = 0.0
        if len(polynomial) == 3 and sign(polynomial[2]):  # about its vertex it does not cancel
            self.centre = to_double(divided(-polynomial[1], 2 * polynomial[2]))
            self.centre = self.centre if math.isfinite(self.centre) else 0.0
            polynomial = shifted(polynomial, to_value(self.centre))
        self.polynomial = np.array(list(map(to_double, polynomial)))
        # Each power is rounded a few times, and the argument is off by an ulp of the offset.
        sizes, degrees = abs(self.polynomial), np.arange(len(polynomial))
        self.rounding = 4 * EPSILON * (1 + degrees) * sizes
        self.rounding[:-1] += 2 * EPSILON * abs(self.centre) * (degrees * sizes)[1:]
        self.functions = [(to_double(c), _moved(f, origin)) for c, f in term.functions]
        if term.factor != 1:  # where it is negative this is NaN, and the point is left to balls
            self.functions.append((1.0, _moved(sympy.log(term.factor, evaluate=False), origin)))

    def at(
        self, x: Doubles, offsets: Doubles, evaluate: Callable[[Expr], Bounded]
    ) -> tuple[Doubles, Doubles]:
        """Return the log, NaN on overflow and -inf off the support, and a bound on its error."""
        distances = offsets - self.centre
        value, error = polyval(distances, self.polynomial), polyval(abs(distances), self.rounding)
        for coefficient, function in self.functions:
            part, radius = map(np.asarray, evaluate(function))
            value += coefficient * part
            error += abs(coefficient) * (radius + 2 * EPSILON * abs(part))
        value[np.isinf(value)] = np.nan
        if math.isfinite(self.low) or math.isfinite(self.high):
            outside = (x < self.low) | (x >= self.high)
            value[outside], error[outside] = -np.inf, 0.0
        return value, np.asarray(error)


def _moved(function: Expr, origin: Value) -> Expr:
    """Return a function of x as one of x - origin, with the large constants cancelled."""
    if not origin:
        return function
    moved = substitute(function, {X: X + to_expr(origin)})
    return sympy.expand_mul(sympy.powsimp(moved, deep=True, combine="exp"))
