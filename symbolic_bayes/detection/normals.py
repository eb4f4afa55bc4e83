"""Detection for two multivariate normals: in formulas, or from the law of their log ratio."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import sympy
from sympy import Basic, Expr, S

from .._exact.computed import NumericConstant, fingerprint
from .._exact.quantities import ONE, ZERO, from_expr, less, no_closed_form
from .._exact.special import Phi, PhiInverse
from .._numerics import arb
from .._numerics.caching import cached_property
from .._numerics.doubles import Doubles
from .._questions.affinities.normals import NormalsTransform
from .._solvers.space.methods.pairs.ratio import LogRatio
from .._solvers.spec import ProblemSpec
from ..distributions.multivariate.normal import MultivariateNormal
from . import log_ratios
from .goals import Target
from .hypotheses import Hypotheses
from .results import Test
from .tracing import curve_through


class NormalHypotheses(Hypotheses):
    """Two normal classes with one affine support. A test's ``boundaries`` is one equation."""

    def __init__(self, spec: ProblemSpec, null: MultivariateNormal, other: MultivariateNormal):
        super().__init__(spec)
        self.null, self.other = null, other

    @classmethod
    def attempt(cls, spec: ProblemSpec) -> Self | None:
        null, other = spec.classes
        if isinstance(null, MultivariateNormal) and isinstance(other, MultivariateNormal):
            return cls(spec, null, other)
        return None

    @classmethod
    def needs_no_statistic(cls, spec: ProblemSpec) -> bool:
        """Whether these methods have the answers. In symbols, that takes one covariance."""
        if (pair := cls.attempt(spec)) is None:
            return False
        has_symbols = pair.null.free_symbols or pair.other.free_symbols
        return not has_symbols or pair.null.shares_shape(pair.other)

    @cached_property
    def _transform(self) -> NormalsTransform:
        return NormalsTransform([self.null, self.other])

    @property
    def ratio(self) -> LogRatio:
        """The law of the log ratio."""
        return self._transform.ratio

    @property
    def are_same(self) -> bool:
        """Whether the two classes are one."""
        return self.ratio.first == self.ratio.second

    def test(self, goal: Target) -> Test:
        support, nowhere = self.null.affine_support(*self.spec.variables), S.false
        # A loss may make one risk the greater under every test.
        if goal.is_minimax and not less(ZERO, from_expr(goal.size + goal.weight)):
            return self._test(S.Infinity, (S.Zero, S.Zero, S.One), support, nowhere)
        if goal.is_minimax and not less(from_expr(goal.size), ONE):
            return self._test(S.Zero, (S.One, S.One, S.Zero), nowhere, support)
        if self.are_same:
            coin = self._test(S.One, (goal.coin, goal.coin, 1 - goal.coin), nowhere, nowhere)
            return replace(coin, tie_region=support, tie_probability=goal.coin)
        level, *probabilities = self._readings(goal)
        axes = [self.spec.variables[axis] for axis in self.null.independent_axes]
        score = self.ratio.second.log_ratio_expr(self.ratio.first, ONE, axes)
        relations = [kind(score, level, evaluate=False) for kind in (sympy.Eq, sympy.Le, sympy.Gt)]
        if self.null.is_singular:
            relations = [support & relation for relation in relations]
        boundary, quiet, alarm = relations
        return replace(
            self._test(sympy.exp(level), probabilities, quiet, alarm), boundaries=boundary
        )

    def _readings(self, goal: Target) -> list[Expr]:
        """Return the log threshold, the false alarm, the detection and the miss."""
        if self.ratio.shared and (goal.is_equal_errors or not goal.is_minimax):
            distance = self.ratio.distance
            margin = -distance / 2 if goal.is_minimax else PhiInverse(goal.size)
            level = -distance * margin - distance**2 / 2
            return [level, Phi(margin), Phi(margin + distance), Phi(-margin - distance)]
        search, details = log_ratios.ThresholdSearch(self.ratio, goal), (goal.size, goal.weight)
        return [self._numeric("LogThreshold", search.log_threshold, *details)] + [
            self._numeric("AtThreshold", partial(search.probability, *event), *event, *details)
            for event in ((0, 1), (1, 1), (1, -1))
        ]

    def _test(
        self, threshold: Expr, probabilities: Sequence[Expr], quiet: Basic, alarm: Basic
    ) -> Test:
        false_alarm, detection, miss = probabilities
        regions = dict(zip(self.spec.labels, (quiet, alarm)))
        return Test(self.spec, threshold, false_alarm, detection, miss, S.false, regions, S.false)

    def _numeric(self, name: str, evaluate: Callable[[int], arb], *details: Expr | int) -> Expr:
        if symbols := sympy.Tuple(*details).free_symbols | self.spec.free_symbols:
            raise no_closed_form(symbols, "with unequal covariances or costs this has no formula")
        key = fingerprint(self.null.fingerprint, self.other.fingerprint, details)
        return NumericConstant(name, key, evaluate)

    def roc_formula(self, goal: Target) -> Expr:
        return goal.size if self.are_same else self._readings(goal)[2]

    def roc_points(self) -> tuple[Doubles, Doubles]:
        return curve_through([]) if self.are_same else log_ratios.roc_points(self.ratio)

    def auc(self, limit: Expr) -> Expr:
        if limit == 1:
            return self._numeric("AUC", partial(self.ratio.evaluate, log_ratios.whole_area))
        level, _, detection, miss = self._readings(Target(limit))
        test = self._test(sympy.exp(level), (limit, detection, miss), S.false, S.false)
        return self._numeric("AUC", partial(log_ratios.partial_area, self.ratio, test), limit)
