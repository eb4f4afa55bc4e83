"""Classes whose coordinates are all discrete: sum over the points, and bound what lies beyond."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple, Self

import numpy as np
import sympy
from sympy import Expr

from ...._exact import matrices
from ...._exact.quantities import ONE, ZERO, Value, from_expr, to_ball, to_double, to_expr
from ...._numerics import LN2, arb, fmpq, has_bits, precision
from ...._numerics.arithmetic import DOUBLES
from ...._numerics.caching import cached_property
from ...._numerics.status import Status
from ....distributions.distribution import Distribution
from ....distributions.independent import Independent
from ....distributions.mixtures import Mixture
from ....distributions.univariate import Univariate
from ....errors import Undecided
from ..rule import Rule, least
from .method import GUARD_BITS, Method

MAX_TERMS = 300_000  # points times classes
MAX_SIDE = 2000  # values of one coordinate, each of which is a formula to evaluate
FIRST_DEPTH = 80  # each tail that is left out is at first under 2**-80
SPARE_DEPTH = 24  # bits beyond those asked for, as the sum is less than 1
MAX_DEPTH_FACTOR = 100  # a sum that needs so many times the usual depth may be exactly 0
CLOSE = 1e-6  # scores nearer than this are compared exactly; doubles err by far less

Box = list[range]
Convert = Callable[[Value], Value | arb]
_LOGS = np.frompyfunc(lambda ball: float(ball.mid().log()) if ball.mid() > 0 else -math.inf, 1, 1)


class _Product(NamedTuple):
    weight: Value
    factors: Sequence[Univariate]


class DiscreteSum(Method):
    """The classes are products of discrete classes, or mixtures of products."""

    name = "sum over the points"
    atom = "LatticeSum"
    status = Status.PROVED
    has_formula = True

    def __init__(self, classes: Sequence[Distribution], rule: Rule) -> None:
        super().__init__(classes, rule)
        self._products = [_products(law) for law in classes]
        self._axes = list(zip(*(product.factors for law in self._products for product in law)))
        self._tables: dict[int, np.ndarray] = {}

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        if not classes[0].discrete:
            return None
        method = cls(classes, rule)
        return None if method._symbols or method._box(FIRST_DEPTH) is None else method

    def _box(self, depth: int) -> Box | None:
        """Return the points that leave out tails under 2**-depth; None if they are too many."""
        box, terms = [], len(self._axes[0])
        for laws in self._axes:
            side = _side(laws, depth)
            if side is None or (terms := terms * len(side)) > MAX_TERMS:
                return None
            box.append(side)
        return box

    def _probabilities(self, box: Box, convert: Convert) -> np.ndarray:
        """Return the probabilities of the points of a box, with a row for each class."""

        def on_box(product: _Product) -> np.ndarray:
            sides = (
                np.array(list(map(convert, _masses(law, side))), object)
                for law, side in zip(product.factors, box)
            )
            weight = np.array([convert(product.weight)], object)
            return reduce(np.multiply.outer, sides, weight).ravel()

        return np.array([sum(map(on_box, law)) for law in self._products])

    def _decisions(self, box: Box, balls: np.ndarray) -> np.ndarray:
        """Decide in doubles, and exactly wherever it is close."""
        rule, logs = self.rule, _LOGS(balls).astype(float)
        scores = rule.scores(logs, rule.factors(DOUBLES))
        decisions = np.array(rule.choices)[scores.argmax(axis=0)]
        rivals = (scores > scores.max(axis=0) - CLOSE).sum(axis=0)
        close = np.flatnonzero((rivals != 1) & (logs > -np.inf).any(axis=0))
        if close.size:
            exact = self._probabilities(box, _unchanged)
            for point in close:
                decisions[point] = least(range(rule.decision_count), exact[:, point] @ rule.risks)
        return decisions

    def _confusion(self, depth: int, convert: Convert) -> np.ndarray:
        """Return P(decision and a point within the box | class)."""
        if (box := self._box(depth)) is None:
            raise Undecided("these classes have too many points to sum over; use error_estimate")
        probabilities = self._probabilities(box, convert)
        balls = probabilities if convert is to_ball else matrices.to_balls(probabilities)
        decisions = self._decisions(box, balls)
        regions = (probabilities[:, decisions == j] for j in range(self.rule.decision_count))
        return np.array([region.sum(axis=1, initial=convert(ZERO)) for region in regions]).T

    @cached_property
    def _is_finite(self) -> bool:
        return all(math.isfinite(end) for laws in self._axes for end in _ends(laws))

    @cached_property
    def _in_fractions(self) -> np.ndarray | None:
        """The exact confusion matrix, if the points are finitely many and their masses rational."""
        sides = zip(self._axes, self._box(FIRST_DEPTH) or [])
        masses = (mass for laws, side in sides for law in laws for mass in _masses(law, side))
        if self._is_finite and all(type(mass) is fmpq for mass in masses):
            return self._confusion(FIRST_DEPTH, _unchanged)
        return None

    def formula(self, weights: np.ndarray) -> Expr:
        if self._in_fractions is None:
            return super().formula(weights)
        return to_expr((self._in_fractions * weights).sum())

    def _enclosed(self, depth: int) -> np.ndarray:
        if depth not in self._tables:
            tails = 0 if self._is_finite else 2 * len(self._axes)
            self._tables[depth] = self._confusion(depth, to_ball) + tails * arb(0, arb(2) ** -depth)
        return self._tables[depth]

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        depth = max(FIRST_DEPTH, bits + SPARE_DEPTH, *self._tables)
        while depth <= MAX_DEPTH_FACTOR * (bits + FIRST_DEPTH):
            with precision(depth + GUARD_BITS):
                total = (self._enclosed(depth) * matrices.to_balls(weights)).sum()
                if has_bits(total, bits):
                    return total
                smallness = -int(float(total.mid().log()) / LN2) if total.mid() > 0 else 2 * depth
            depth = SPARE_DEPTH + max(depth, bits + smallness)
        raise Undecided("this sum cannot be told from 0; use error_estimate")


def _unchanged(value: Value) -> Value:
    return value


def _products(law: Distribution) -> list[_Product]:
    """Return a class as a sum of weighted products."""
    if isinstance(law, Independent):
        return [_Product(ONE, law.components)]
    assert isinstance(law, Mixture)  # no other class has several discrete coordinates
    return [
        _Product(from_expr(weight) * product.weight, product.factors)
        for weight, component in zip(law.weights, law.components)
        for product in _products(component)
    ]


def _masses(law: Univariate, side: range) -> list[Value]:
    return [from_expr(law.density(sympy.Integer(k))) for k in side]


def _ends(laws: Sequence[Univariate]) -> tuple[float, float]:
    terms = [term for law in laws for _, term in law.terms]
    return min(to_double(term.low) for term in terms), max(to_double(term.high) for term in terms)


def _side(laws: Sequence[Univariate], depth: int) -> range | None:
    """Return whole numbers that leave out under 2**-depth of each class at either end."""
    low, high = _ends(laws)
    if math.isfinite(high - low):
        return range(int(low), int(high)) if high - low <= MAX_SIDE else None
    reach = 8
    while reach <= MAX_SIDE:
        start = int(low) if math.isfinite(low) else -reach
        stop = int(high) if math.isfinite(high) else reach
        tails = (-math.inf, fmpq(start)), (fmpq(stop), math.inf)
        masses = (to_ball(law.mass_between(*tail)) for law in laws for tail in tails)
        if all(mass < arb(2) ** -depth for mass in masses):
            return range(start, stop) if stop - start <= MAX_SIDE else None
        reach += reach // 4
    return None
