"""Detection for two classes on the line.

``rules`` has the likelihood-ratio rule at one level. ``thresholds`` finds the level numerically,
and ``symbolic`` finds it as a formula. ``curves`` and ``scores`` give areas.
"""

from typing import Self

from sympy import Expr

from ..._numerics.doubles import Doubles
from ..._solvers.spec import ProblemSpec
from ..goals import Target
from ..hypotheses import Hypotheses
from ..results import Test
from . import curves, symbolic, thresholds
from .ranking import ranking_of


class LineHypotheses(Hypotheses):
    """Any two classes on the line, continuous or discrete."""

    @classmethod
    def attempt(cls, spec: ProblemSpec) -> Self | None:
        return cls(spec) if spec.is_on_line else None

    @classmethod
    def needs_no_statistic(cls, spec: ProblemSpec) -> bool:
        return spec.is_on_line

    def test(self, goal: Target) -> Test:
        if self.spec.free_symbols or goal.free_symbols:
            return symbolic.find_test(self.spec, goal)
        return thresholds.find_test(self.spec, goal)

    def roc_formula(self, goal: Target) -> Expr:
        ranking = None if self.spec.free_symbols else ranking_of(self.spec)
        if ranking is not None and ranking.is_flat:
            return ranking.polygon(goal.size)
        return super().roc_formula(goal)

    def roc_points(self) -> tuple[Doubles, Doubles]:
        return curves.roc_points(self.spec)

    def auc(self, limit: Expr) -> Expr:
        return curves.auc(self.spec, limit)
