"""Classes whose coordinates are all discrete: sum over the points, and bound what lies beyond them."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, Self

import numpy as np
import sympy
from sympy import Expr

from ...._exact import matrices
from ...._exact.quantities import ZERO, from_expr, to_ball, to_double, to_expr
from ...._numerics import LN2, arb, fmpq, has_bits, precision
from ...._numerics.arithmetic import DOUBLES
from ...._numerics.caching import cached_property
from ...._numerics.status import Status
from ....distributions.distribution import Distribution
from ....errors import Undecided
from ..rule import Rule, least
from .method import Method

MAX_TERMS = 300_000  # points times classes
MAX_SIDE = 2000
FIRST_DEPTH = 80  # each tail left out is at first under 2**-80
_LOGS = np.frompyfunc(lambda ball: float(ball.mid().log()) if ball.mid() > 0 else -math.inf, 1, 1)


class DiscreteSum(Method):
    """The classes are products of discrete classes, or mixtures of products."""

    name = "sum over the points"
    atom = "LatticeSum"
    status = Status.PROVED
    has_formula = True

    def __init__(self, classes: Sequence[Distribution], rule: Rule) -> None:
        super().__init__(classes, rule)
        self._needs_numbers("these regions have no formula in symbols")
        self._products = [_products(law) for law in classes]
        self._coordinates = list(zip(*(parts for law in self._products for _, parts in law)))
        self._tables: dict[int, np.ndarray] = {}
        self._box(FIRST_DEPTH)

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        is_discrete = len(classes[0].discrete_axes) == classes[0].dimension
        return cls(classes, rule) if is_discrete else None

    def _box(self, depth: int) -> list[range]:
        sides = [_side(parts, depth) for parts in self._coordinates]
        lengths = list(map(len, sides))
        if max(lengths) > MAX_SIDE or math.prod(lengths) * len(self._coordinates[0]) > MAX_TERMS:
            raise Undecided("these classes have too many points to sum over; use error_estimate")
        return sides

    def _chances(self, box: list[range], convert: Callable[[Any], Any]) -> np.ndarray:
        """Return the probabilities of the points of a box, a row for each class."""

        def product(weight: Any, parts: Any) -> np.ndarray:
            sides = (
                np.array(list(map(convert, _heights(*pair))), object) for pair in zip(parts, box)
            )
            return reduce(np.multiply.outer, sides, np.array([convert(weight)], object)).ravel()

        return np.array([sum(product(*term) for term in law) for law in self._products])

    def _decisions(self, box: list[range], balls: np.ndarray) -> np.ndarray:
        """Decide in doubles, and exactly wherever it is close."""
        rule, logs = self.rule, _LOGS(balls).astype(float)
        scores = rule.scores(logs, rule.factors(DOUBLES))
        decisions = np.array(rule.choices)[scores.argmax(axis=0)]
        rivals = (scores > scores.max(axis=0) - 1e-6).sum(axis=0)
        close = np.flatnonzero((rivals != 1) & (logs > -np.inf).any(axis=0))
        exact = self._chances(box, lambda value: value) if len(close) else balls
        for k in close:
            decisions[k] = least(range(rule.costs.shape[1]), exact[:, k] @ rule.risks)
        return decisions

    def _table(self, box: list[range], convert: Callable[[Any], Any] = to_ball) -> np.ndarray:
        """Return the chance of each decision within a box, given each class."""
        chances = self._chances(box, convert)
        decisions = self._decisions(
            box, matrices.to_balls(chances) if convert is not to_ball else chances
        )
        columns = (chances[:, decisions == j] for j in range(self.rule.costs.shape[1]))
        return np.array([column.sum(axis=1, initial=convert(ZERO)) for column in columns]).T

    @cached_property
    def _is_finite(self) -> bool:
        return all(math.isfinite(end) for parts in self._coordinates for end in _ends(parts))

    @cached_property
    def _exact(self) -> np.ndarray:
        return self._table(self._box(FIRST_DEPTH), lambda value: value)

    def formula(self, weights: np.ndarray) -> Expr:
        sides = zip(self._coordinates, self._box(FIRST_DEPTH))
        values = (
            value for parts, side in sides for part in parts for value in _heights(part, side)
        )
        if self._is_finite and all(type(value) is fmpq for value in values):
            return to_expr((self._exact * weights).sum())
        return super().formula(weights)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        depth = max([FIRST_DEPTH, bits + 24, *self._tables])
        while True:
            with precision(depth + 32):
                if depth not in self._tables:
                    beyond = (
                        0
                        if self._is_finite
                        else 2 * len(self._coordinates) * arb(0, arb(2) ** -depth)
                    )
                    self._tables[depth] = self._table(self._box(depth)) + beyond
                if has_bits(
                    total := (self._tables[depth] * matrices.to_balls(weights)).sum(), bits
                ):
                    return total
                needed = (
                    bits + 16 - int(float(total.mid().log()) / LN2)
                    if total.mid() > 0
                    else 2 * depth
                )
                depth = max(depth + 16, needed)
            if depth > 100 * (bits + FIRST_DEPTH):
                raise Undecided("this sum cannot be told from 0; use error_estimate")


def _products(law: Any) -> list[tuple[Any, tuple[Any, ...]]]:
    """Return a class as weighted products."""
    if not hasattr(law, "weights"):
        return [(fmpq(1), law.components)]
    pairs = zip(law.weights, law.components)
    return [(from_expr(q) * own, parts) for q, part in pairs for own, parts in _products(part)]


def _heights(law: Any, side: range) -> list[Any]:
    return [from_expr(law.density(sympy.Integer(k))) for k in side]


def _ends(parts: Any) -> tuple[float, float]:
    kernels = [kernel for part in parts for _, kernel in part.terms]
    return min(to_double(k.low) for k in kernels), max(to_double(k.high) for k in kernels)


def _side(parts: Any, depth: int) -> range:
    """Return whole numbers that leave out less than 2**-depth of each class at either end."""
    low, high = _ends(parts)
    reach = 8
    while math.isinf(high - low):
        start, stop = (
            int(end) if math.isfinite(end) else k * reach for k, end in ((-1, low), (1, high))
        )
        tails = [(-math.inf, fmpq(start)), (fmpq(stop), math.inf)]
        masses = (to_ball(part.mass_between(*tail)) for part in parts for tail in tails)
        if reach > MAX_SIDE or all(mass < arb(2) ** -depth for mass in masses):
            return range(start, stop) if reach <= MAX_SIDE else range(reach)
        reach += reach // 4
    return range(int(low), int(high))
