"""Detection for two classes with independent coordinates, from the transform of their ratio."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Self

import sympy
from sympy import Expr, S

from .._exact.quantities import no_closed_form
from .._numerics.doubles import Doubles
from .._questions.affinities.transform import within_reach
from .._roots.terms import X
from .._solvers.equations import boundary_equation
from .._solvers.space.hellinger.product import (
    QUICK_WORK,
    Laws,
    ProductRatio,
    differing_pairs,
    ratio_of,
)
from .._solvers.space.patterns.blocks import independent_coordinates
from .._solvers.spec import ProblemSpec
from ..distributions.univariate import Univariate
from . import product_curve, product_thresholds
from .bayes_rules import BayesRuleHypotheses
from .goals import Target
from .hypotheses import Hypotheses
from .results import Test
from .rounded import as_number, weighted_densities

MAX_COLLECTED = 6  # coordinates, in a log ratio whose like terms are collected
AREA_ACCURACY = 1e-15  # relative, of the overlap that gives an area: all that doubles can hold


class ProductHypotheses(Hypotheses):
    """Two products of classes on the line. Tests and areas are numbers, found in doubles."""

    def __init__(self, spec: ProblemSpec) -> None:
        super().__init__(spec)
        self.pairs = differing_pairs(spec.classes) or _if_equal(spec)
        self._ratio = ratio_of(self.pairs)

    @classmethod
    def attempt(cls, spec: ProblemSpec) -> Self | None:
        hypotheses = cls(spec)
        return hypotheses if hypotheses.pairs else None

    def _law(self, *given: Expr) -> ProductRatio:
        """Return the law of the log ratio, for a question about some given numbers."""
        if symbols := self.spec.free_symbols | sympy.Tuple(*given).free_symbols:
            raise no_closed_form(symbols, "for these independent coordinates this has no formula")
        return within_reach(self._ratio)

    def test(self, goal: Target) -> Test:
        found = product_thresholds.readings(self._law(goal.size, goal.weight), goal)
        return found.as_test(self.spec, goal, self._sides)

    def _sides(self, threshold: Expr) -> tuple[Expr, Expr]:
        """Return what a test compares: the log ratio, or the densities if the supports differ."""
        ratio = self._law()
        if ratio.shared_mass(0) == ratio.shared_mass(1) == 1 and threshold not in (0, S.Infinity):
            return self._over_coordinates(sympy.Add, _log_ratio), sympy.log(threshold)
        null, other = (self._over_coordinates(sympy.Mul, partial(_density, k)) for k in (0, 1))
        return weighted_densities(null, other, threshold)

    def _over_coordinates(
        self, join: type[sympy.Add | sympy.Mul], formula_of: Callable[[ProblemSpec], Expr]
    ) -> Expr:
        """Return a sum or a product over the coordinates. SymPy works once for each kind."""
        spec = self.spec
        if spec.is_vector_form or spec.dimension <= MAX_COLLECTED:
            return formula_of(spec)
        axes = list(zip(*map(independent_coordinates, spec.classes)))
        kinds = {
            pair: formula_of(replace(spec, classes=pair, variables=(X,))) for pair in set(axes)
        }
        with sympy.evaluate(False):
            return join(*(kinds[pair].xreplace({X: x}) for pair, x in zip(axes, spec.variables)))

    def roc_points(self) -> tuple[Doubles, Doubles]:
        return product_curve.roc_points(self._law())

    def auc(self, limit: Expr) -> Expr:
        """The area is the best probability of telling which of two points came from which class."""
        counts = self._law(limit).counts
        if limit != 1:
            return BayesRuleHypotheses(self.spec).auc(limit)
        mirrored = Counter({(other, null): count for (null, other), count in counts.items()})
        overlap = ProductRatio(Counter(counts) + mirrored).overlap(0.0, AREA_ACCURACY, QUICK_WORK)
        return as_number("AUC", 1 - overlap / 2, self.spec.fingerprint(limit))


def _if_equal(spec: ProblemSpec) -> dict[Laws, Expr]:
    """Two equal products differ nowhere, and any one of their coordinates shows that."""
    null, other = map(independent_coordinates, spec.classes)
    is_equal = null and list(null) == list(other)
    return {(null[0], null[0]): S.One} if is_equal and isinstance(null[0], Univariate) else {}


def _density(truth: int, spec: ProblemSpec) -> Expr:
    return spec.classes[truth].density(*spec.variables)


def _log_ratio(spec: ProblemSpec) -> Expr:
    return boundary_equation(spec, *reversed(spec.labels)).lhs
