"""Normal classes that one statistic tells apart, solved by the one-dimensional engine."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import sympy
from sympy import Expr

from ...._exact import matrices
from ...._exact.forms import power
from ...._exact.quantities import ONE, ZERO, Value, to_expr, total
from ...._numerics import arb
from ...._numerics.status import Status
from ....distributions.continuous import Gamma, Normal
from ....distributions.multivariate.normal import all_regular
from ...costs import Costs
from ...line.partition import Partition
from ...line.solution import Solution
from ...parametric import ParametricSolution
from ...pointwise import with_short_logarithms
from ...spec import ProblemSpec
from .. import reduction
from ..rule import Law, Rule
from .method import Method


class Line(Method):
    """``classes`` are the laws of the statistic, and ``solution`` holds their boundaries."""

    status = Status.PROVED
    has_formula = True

    def __init__(self, classes: Sequence[Law], rule: Rule) -> None:
        super().__init__(classes, rule)
        classes = list(classes)
        count, loss = len(classes), None
        gains: Any = rule.gains
        if gains is None or all(gain == 0 for gain in gains):
            # One class of prior 0 is added for each further decision, as a loss matrix is square.
            gains, extra = rule.priors, rule.costs.shape[1] - count
            rows = [
                *matrices.to_matrix(rule.costs).tolist(),
                *[[sympy.S.Zero] * rule.costs.shape[1]] * extra,
            ]
            classes, gains = classes + classes[:1] * extra, [*gains, *[ZERO] * extra]
            loss = tuple(map(tuple, rows))
        whole = matrices.tidied(total(list(gains)))
        priors = tuple(
            q if whole == 1 else q / whole if whole != 0 else ONE / len(gains) for q in gains
        )
        labels = tuple(range(len(classes)))
        spec = ProblemSpec(labels, tuple(classes), priors, (sympy.Dummy("t"),))
        spec = spec.with_costs(Costs(loss))
        self.solution: Any = (ParametricSolution if spec.free_symbols else Solution)(spec)
        self._choices = list(range(len(classes)) if loss else rule.own)

    def _sum(self, weights: np.ndarray, partition: Partition) -> Value:
        """Add the masses of the longest stretches on which a class's weight is the same."""
        terms = []
        for i, row in enumerate(weights[:, self._choices]):
            cells = [
                (row[owner], cell)
                for cell, owner in enumerate(partition.owners)
                if owner is not None
            ]
            for weight, run in itertools.groupby(cells, lambda pair: pair[0]):
                if weight != 0:
                    places = [cell for _, cell in run]
                    low, high = partition.edges[places[0]], partition.edges[places[-1] + 1]
                    terms.append(weight * partition.mass(i, low, high))
        return total(terms)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        return self.solution.enclose(partial(self._sum, weights), bits)

    def formula(self, weights: np.ndarray) -> Expr:
        if isinstance(self.solution, Solution):
            return with_short_logarithms(self.solution.formula(partial(self._sum, weights)))
        spec, chosen = self.solution.spec, weights[:, self._choices]
        mistakes = (ONE - matrices.identity(len(spec.priors))) * np.array(spec.priors, object)[
            :, None
        ]
        if mistakes.shape == chosen.shape and matrices.equal(mistakes, chosen):
            return self.solution.error
        terms = (
            to_expr(w) * self.solution.confusion[i, j]
            for (i, j), w in np.ndenumerate(chosen)
            if w != 0
        )
        return sympy.Add(*terms)


class AlongLine(Line):
    """Normal classes that differ along one direction only."""

    name = "projection on a line"

    @classmethod
    def attempt(cls, classes: Sequence[Law], rule: Rule) -> Self | None:
        if not all_regular(classes) or not (basis := reduction.span(classes, 1)):
            return None
        laws = reduction.project(classes, basis)
        return cls(
            [Normal(law.mean[0], power(law.covariance[0], sympy.S.Half)) for law in laws], rule
        )


class Radial(Line):
    """Normal classes with one mean and proportional covariances."""

    name = "squared distance from the common mean"

    @classmethod
    def attempt(cls, classes: Sequence[Law], rule: Rule) -> Self | None:
        if not all_regular(classes) or not (factors := reduction.concentric(classes)):
            return None
        shape = sympy.Rational(classes[0].dimension, 2)
        return cls([Gamma(shape, 2 * factor) for factor in factors], rule)
