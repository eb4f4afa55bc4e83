"""Classes that one statistic tells apart, solved as a problem on the line."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import Self

import numpy as np
import sympy
from sympy import Expr

from ...._exact import matrices
from ...._exact.logarithms import with_short_logarithms
from ...._exact.quantities import ONE, ZERO, Value, total
from ...._numerics import arb
from ...._numerics.caching import cached_property
from ...._numerics.status import Status
from ....distributions.distribution import Distribution
from ...costs import ZERO_ONE, Costs
from ...line.partition import Partition
from ...line.solution import LineSolution
from ...spec import ProblemSpec
from .. import reduction, statistics
from ..rule import Rule
from .constant import ConstantDecision
from .method import Method

StatisticFormula = Callable[[Sequence[Expr]], Expr]


class Line(Method):
    """``statistic(point)`` is a formula, ``classes`` are its laws, and ``solution`` is theirs."""

    has_formula = True

    def __init__(
        self, classes: Sequence[Distribution], rule: Rule, statistic: StatisticFormula
    ) -> None:
        super().__init__(classes, rule)
        self.statistic = statistic
        laws, gains = list(classes), rule.gains
        if gains is not None and any(gain != 0 for gain in gains):
            weights, costs = list(gains), ZERO_ONE
            self._decisions = list(rule.own)
        else:
            # A loss matrix is square, so a class of prior 0 is added for each further decision.
            width = rule.costs.shape[1]
            extra = width - len(laws)
            laws += [laws[0]] * extra
            weights = [*rule.priors, *[ZERO] * extra]
            rows = np.concatenate([rule.costs, np.full((extra, width), ZERO, object)])
            costs = Costs(tuple(map(tuple, matrices.to_matrix(rows).tolist())))
            self._decisions = list(range(width))
        labels = tuple(range(len(laws)))
        spec = ProblemSpec(labels, tuple(laws), _normalised(weights), (sympy.Dummy("t"),))
        self.solution = LineSolution(spec.with_costs(costs))

    @classmethod
    def in_statistic(cls, found: statistics.StatisticMap | None, rule: Rule) -> Self | None:
        """Return the method for a statistic, if one with a single coordinate was found."""
        if found is None or found.laws[0].dimension > 1:
            return None
        return cls(found.laws, rule, partial(_only_coordinate, found.at))

    @cached_property
    def status(self) -> Status:
        return self.solution.status

    @cached_property
    def has_exact_boundaries(self) -> bool:
        return self.solution.proved

    def _sum(self, weights: np.ndarray, partition: Partition) -> Value:
        """Add the masses of the longest intervals on which a class's weight is the same."""
        terms = []
        for i, row in enumerate(weights[:, self._decisions]):
            cells = [
                # A class of prior 0 may lie where no other does. All the decisions tie there.
                (weights[i, 0] if decision is None else row[decision], cell)
                for cell, decision in enumerate(partition.decision_indices)
                if decision is not None or self.rule.priors[i] == 0
            ]
            for weight, run in itertools.groupby(cells, lambda pair: pair[0]):
                if weight != 0:
                    indices = [cell for _, cell in run]
                    low, high = partition.edges[indices[0]], partition.edges[indices[-1] + 1]
                    terms.append(weight * partition.mass(i, low, high))
        return total(terms)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        return self.solution.enclose(partial(self._sum, weights), bits)

    def formula(self, weights: np.ndarray) -> Expr:
        return with_short_logarithms(self.solution.formula(partial(self._sum, weights)))


def _only_coordinate(at: Callable[[Sequence[Expr]], Sequence[Expr]], point: Sequence[Expr]) -> Expr:
    return at(point)[0]


def _normalised(weights: list[Value]) -> tuple[Value, ...]:
    whole = matrices.simplified(total(weights))
    if whole == 0:
        return (ONE / len(weights),) * len(weights)
    return tuple(weights) if whole == 1 else tuple(ONE * weight / whole for weight in weights)


class AlongLine(Line):
    """Elliptical classes, or mixtures of normals, that differ along one direction only."""

    name = "projection on a line"

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Method | None:
        if classes[0].dimension == 1:  # what is left of singular classes on one line
            return cls(statistics.marginals(classes, [0]), rule, itemgetter(0))
        parts = reduction.projectable_parts(classes, rule)
        if parts is None or not (basis := reduction.span(parts, 1)):
            return None
        if matrices.is_zero_vector(basis[0]):  # for some values of the symbols
            return ConstantDecision(classes, rule) if reduction.coincide(parts) else None
        return cls.in_statistic(statistics.projection(classes, parts, basis), rule)


class Radial(Line):
    """Normal classes, or mixtures of them, with one mean and proportional covariances."""

    name = "squared distance from the common mean"

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        return cls.in_statistic(statistics.squared_radius(classes), rule)
