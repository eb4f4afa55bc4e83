"""Decisions and posteriors for arrays of doubles. A double means its shortest decimal."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr

from ..._exact.quantities import BASE_BITS, Value, compare, log, sign, to_ball, to_double, to_value
from ..._numerics import NAN, arb, ball_function, precision
from ..._numerics.caching import cached_property
from ..._roots.terms import Term, X
from ...errors import InvalidInput
from .partition import Partition
from .rendering import closed_on_left

Doubles = NDArray[np.float64]
CHUNK = 1 << 15
TRUSTED_ERROR = 1e-10  # in a log density; rows that may be further off are done again with balls


def first_double_from(point: Value, inclusive: bool) -> float:
    """Return the least double at or beyond a point, or strictly beyond it."""
    nearest = to_double(point)
    if math.isinf(nearest) or compare(to_value(nearest), point) >= (not inclusive):
        return nearest
    return math.nextafter(nearest, math.inf)


class Classifier:
    """A double x gets ``owners[k]``, where k counts the ``thresholds`` <= x; -1 is off every support."""

    def __init__(self, partition: Partition) -> None:
        self.partition = partition
        edges = zip(partition.edges[1:], closed_on_left(partition))
        self.thresholds = [first_double_from(edge, not left) for edge, left in edges]
        self.owners = np.array([-1 if owner is None else owner for owner in partition.owners])

    def decide(self, x: Doubles) -> NDArray[np.intp]:
        """Return the place of each point's decision."""
        decisions = np.empty(len(x), np.intp)
        for start in range(0, len(x), CHUNK):
            part = np.ascontiguousarray(x[start : start + CHUNK])
            if len(self.thresholds) > 100 or len(part) < 100:
                cells = np.searchsorted(self.thresholds, part, side="right")
            else:
                cells = np.zeros(len(part), np.uint8)
                for threshold in self.thresholds:
                    cells += (part >= threshold).view(np.uint8)
            self.owners.take(cells, out=decisions[start : start + CHUNK], mode="clip")
        if self.owners.min() < 0 or self.partition.discrete:
            self._refuse(x, decisions < 0)
        for crossing in self.partition.envelope.unproved:
            for low, high in crossing.equation.rule.unsearched:  # type: ignore[attr-defined]
                if (inside := (x >= to_double(low)) & (x <= to_double(high))).any():
                    decisions[inside] = np.argmin(self.posteriors(x[inside]) @ self._costs, axis=1)
        return decisions

    def _refuse(self, x: Doubles, outside: NDArray[np.bool_]) -> None:
        if self.partition.discrete:
            outside = outside | (x != np.floor(x))
        if outside.any():
            row = int(np.argmax(outside))
            raise InvalidInput(
                f"point {row}, {float(x[row])!r}, has no density under any class; leave it out"
            )

    @cached_property
    def _costs(self) -> Doubles:
        spec = self.partition.spec
        rows, columns = range(len(spec.labels)), range(len(spec.decisions))
        return np.array([[to_double(spec.cost(i, j)) for j in columns] for i in rows])

    @cached_property
    def _classes(self) -> list[list["_LogTerm"]]:
        with precision(BASE_BITS):
            discrete = self.partition.discrete
            return [
                [_LogTerm(term, terms, discrete) for term in terms]
                for terms in self.partition.weighted
            ]

    def posteriors(self, x: Doubles) -> Doubles:
        """Return the probability of each class at each point."""
        found = np.empty((len(x), len(self._classes)))
        with np.errstate(all="ignore"):
            for start in range(0, len(x), CHUNK):
                found[start : start + CHUNK] = self._in_doubles(x[start : start + CHUNK])
        rows = np.flatnonzero(np.isnan(found[:, 0]))
        known: dict[float, list[float]] = {}
        for row, point in zip(rows.tolist(), x[rows].tolist()):
            if point not in known:
                known[point] = self._in_balls(point)
                if math.isnan(known[point][0]):
                    self._refuse(x, np.arange(len(x)) == row)
            found[row] = known[point]
        self._refuse(x, np.zeros(len(x), bool))
        return found

    def _in_doubles(self, x: Doubles) -> Doubles:
        """Rows that doubles cannot be trusted with come back as NaN."""
        logs, slack = (
            np.full((len(self._classes), len(x)), -np.inf),
            np.zeros((len(self._classes), len(x))),
        )
        for row, terms in enumerate(self._classes):
            values = [term.at(x) for term in terms]
            if len(terms) == 1 and terms[0].side > 0:
                logs[row], slack[row] = values[0]
            elif terms:
                top = np.maximum(np.max([value for value, _ in values], axis=0), -1e308)
                sizes = [np.exp(value - top) for value, _ in values]
                whole = sum(term.side * size for term, size in zip(terms, sizes))
                logs[row] = top + np.log(whole)
                slack[row] = np.nan_to_num(
                    sum(size * (1e-15 + v[1]) for size, v in zip(sizes, values)) / whole
                )
        logs -= logs.max(axis=0)
        weights = np.exp(logs)
        if slack.max() > TRUSTED_ERROR:
            rivals = logs + slack + slack.max(axis=0, where=logs == 0, initial=0) > -745
            doubtful = (rivals.sum(axis=0) > 1) & (
                slack.max(axis=0, where=rivals, initial=0) > TRUSTED_ERROR
            )
            weights[:, doubtful] = np.nan
        return (weights / weights.sum(axis=0)).T

    def _in_balls(self, x: float) -> list[float]:
        for bits in (128, 512, 2400, 9000):
            with precision(bits):
                point = arb(to_value(x))
                logs = [
                    [(t.side, t.ball(point)) for t in terms if t.low <= x < t.high]
                    for terms in self._classes
                ]
                top = max(
                    (value.mid() for parts in logs for _, value in parts if value.is_finite()),
                    default=NAN,
                )
                heights = [
                    sum((side * (value - top).exp() for side, value in parts), arb(0))
                    for parts in logs
                ]
                chances = [height / sum(heights) for height in heights]
            if all(chance.rel_accuracy_bits() > 53 or abs(chance) < 1e-320 for chance in chances):
                return [float(chance) if chance != 0 else 0.0 for chance in chances]
        return self._in_sympy(x)

    def _in_sympy(self, x: float) -> list[float]:
        """At the very end of a support, where a logarithm is infinite."""
        spec = self.partition.spec
        point = sympy.Rational(repr(x))
        heights = [
            sympy.N(part.density(point), 20) * to_double(q)
            for q, part in zip(spec.priors, spec.classes)
        ]
        if sum(not height.is_finite for height in heights) == 1:
            return [float(not height.is_finite) for height in heights]
        whole = sympy.Add(*heights)
        return [float(height / whole) if whole.is_positive else math.nan for height in heights]


@lru_cache(maxsize=1024)
def _in_numpy(feature: Expr) -> Callable[[Doubles], Doubles]:
    return sympy.lambdify(X, feature, ["scipy", "numpy"])


class _LogTerm:
    """The log of the size of one term, for doubles and for balls."""

    def __init__(self, term: Term, siblings: Sequence[Term], discrete: bool) -> None:
        weight, kernel = term
        self.kernel, self.side = kernel, sign(weight)
        self.constant = log(self.side * weight * kernel.scale * kernel.norm)
        continued = discrete or any(
            compare(other.low, kernel.high) == 0
            for _, other in siblings
            if type(other.low) is not float
        )
        self.low = kernel.low if type(kernel.low) is float else first_double_from(kernel.low, True)
        self.high = (
            kernel.high if type(kernel.high) is float else first_double_from(kernel.high, continued)
        )
        polynomial, features = kernel.exponent
        polynomial, self.centre = [polynomial[0] + self.constant, *polynomial[1:]], 0.0
        if len(polynomial) == 3 and sign(
            polynomial[2]
        ):  # about its vertex, a parabola does not cancel
            self.centre = to_double(-polynomial[1] / (2 * polynomial[2]))
            (c, b, a), m = polynomial, to_value(self.centre)
            polynomial = [c + m * (b + a * m), b + 2 * a * m, a]
        self.polynomial = list(map(to_double, polynomial))
        self.features = [
            (to_double(c), _in_numpy(feature)) for feature, c in features.items() if sign(c)
        ]

    def at(self, x: Doubles) -> tuple[Doubles, Doubles]:
        """Return the log, NaN on overflow and -inf off the support, and a bound on its rounding error."""
        shifted = x - self.centre if self.centre else x
        parts: Any = [
            c * shifted**k if k else np.full_like(x, c)
            for k, c in enumerate(self.polynomial)
            if c or not k
        ]
        parts += [c * feature(x) for c, feature in self.features]
        if self.kernel.factor != 1:
            parts.append(np.log(_in_numpy(self.kernel.factor)(x)))
        value, slack = reduce(np.add, parts), 4e-16 * reduce(np.add, map(np.abs, parts))
        value = value + 0 * value
        if math.isinf(self.low) and math.isinf(self.high):
            return value, slack
        inside = (x >= self.low) & (x < self.high)
        return np.where(inside, value, -np.inf), np.where(inside, slack, 0)

    def ball(self, x: arb) -> arb:
        """Return the log at the working precision."""
        polynomial, features = self.kernel.exponent
        parts = [to_ball(c) * x**k for k, c in enumerate(polynomial) if k] + [
            to_ball(polynomial[0])
        ]
        parts += [
            to_ball(c) * ball_function(feature, [X])(x)
            for feature, c in features.items()
            if sign(c)
        ]
        return to_ball(self.constant) + sum(parts) + ball_function(self.kernel.factor, [X])(x).log()
