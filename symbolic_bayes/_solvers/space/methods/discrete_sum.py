"""Classes whose coordinates are all discrete: sum over the points, and bound what lies beyond."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple, Self

import numpy as np
from sympy import Expr

from ...._exact import matrices
from ...._exact.quantities import ONE, ZERO, Value, to_ball, to_expr
from ...._numerics import arb, fmpq
from ...._numerics.arithmetic import DOUBLES
from ...._numerics.caching import cached_property
from ...._numerics.status import Status
from ....distributions.distribution import Distribution
from ....distributions.independent import Independent
from ....distributions.mixtures import weighted_leaves
from ....distributions.univariate import Univariate
from ....distributions.vectors.observations import Observations
from ....errors import Undecided
from ..discrete.lattice import (
    FIRST_DEPTH,
    TOO_MANY_POINTS,
    deepened,
    is_finite,
    left_out,
    masses,
    side_of,
    unchanged,
)
from ..rule import Rule
from .method import Method

MAX_TERMS = 300_000  # points times classes
CLOSE = 1e-6  # scores nearer than this are compared exactly; doubles err by far less

Box = list[range]
Convert = Callable[[Value], Value | arb]
_LOGS = np.frompyfunc(lambda ball: float(ball.mid().log()) if ball.mid() > 0 else -math.inf, 1, 1)


class _Product(NamedTuple):
    weight: Value
    factors: Sequence[Univariate]


class DiscreteSum(Method):
    """The classes are products of discrete classes, mixtures of products, or repeats of those."""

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
        if method._symbols or not all(method._products):
            return None
        return None if method._box(FIRST_DEPTH) is None else method

    def _box(self, depth: int) -> Box | None:
        """Return the points that leave out tails under 2**-depth; None if they are too many."""
        box, terms = [], len(self._axes[0])
        for laws in self._axes:
            side = side_of(laws, depth)
            if side is None or (terms := terms * len(side)) > MAX_TERMS:
                return None
            box.append(side)
        return box

    def _probabilities(self, box: Box, convert: Convert) -> np.ndarray:
        """Return the probabilities of the points of a box, with a row for each class."""

        def on_box(product: _Product) -> np.ndarray:
            sides = (
                np.array(list(map(convert, masses(law, side))), object)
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
            exact = self._probabilities(box, unchanged)
            for point in close:
                decisions[point] = rule.best(exact[:, point])
        return decisions

    def _confusion(self, depth: int, convert: Convert) -> np.ndarray:
        """Return P(decision and a point within the box | class)."""
        if (box := self._box(depth)) is None:
            raise Undecided(TOO_MANY_POINTS)
        probabilities = self._probabilities(box, convert)
        balls = probabilities if convert is to_ball else matrices.to_balls(probabilities)
        decisions = self._decisions(box, balls)
        regions = (probabilities[:, decisions == j] for j in range(self.rule.decision_count))
        return np.array([region.sum(axis=1) + convert(ZERO) for region in regions]).T

    @cached_property
    def _is_finite(self) -> bool:
        return all(is_finite(*laws) for laws in self._axes)

    @cached_property
    def _in_fractions(self) -> np.ndarray | None:
        """The exact confusion matrix, if the points are finitely many and their masses rational."""
        sides = zip(self._axes, self._box(FIRST_DEPTH) or [])
        listed = (mass for laws, side in sides for law in laws for mass in masses(law, side))
        if self._is_finite and all(type(mass) is fmpq for mass in listed):
            return self._confusion(FIRST_DEPTH, unchanged)
        return None

    def formula(self, weights: np.ndarray) -> Expr:
        if self._in_fractions is None:
            return super().formula(weights)
        return to_expr((self._in_fractions * weights).sum())

    def _enclosed(self, depth: int) -> np.ndarray:
        if depth not in self._tables:
            tails = 0 if self._is_finite else 2 * len(self._axes)
            self._tables[depth] = self._confusion(depth, to_ball) + left_out(tails, depth)
        return self._tables[depth]

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        def total_at(depth: int) -> arb:
            return (self._enclosed(depth) * matrices.to_balls(weights)).sum()

        return deepened(total_at, bits, self._tables)


def _products(law: Distribution) -> list[_Product]:
    """Return a class as a sum of weighted products; none if it is not one, or is too long."""
    products = []
    for weight, leaf in weighted_leaves(law):
        if isinstance(leaf, Independent):
            products.append(_Product(weight, leaf.components))
        elif isinstance(leaf, Observations) and (terms := _multiplied_out(leaf)):
            products += [_Product(weight * own, factors) for own, factors in terms]
        else:
            return []
    return products


def _multiplied_out(law: Observations) -> list[_Product]:
    """Return a product for each choice of a component for every observation; none if too many."""
    single = _products(law.single)
    if len(single) ** law.count * 2**law.dimension > MAX_TERMS:  # even with two values on each axis
        return []
    products = []
    for chosen in itertools.product(single, repeat=law.count):
        weight = math.prod((part.weight for part in chosen), start=ONE)
        products.append(_Product(weight, [factor for part in chosen for factor in part.factors]))
    return products
