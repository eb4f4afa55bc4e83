"""Two classes on different affine subspaces, which one observation tells apart for certain."""

from dataclasses import replace
from typing import Self

from sympy import Basic, Expr, S

from .._exact.quantities import from_expr, sign
from .._numerics.doubles import Doubles
from .._solvers.space.reduction import by_support
from .._solvers.spec import ProblemSpec
from .goals import Target
from .hypotheses import Hypotheses
from .results import Test
from .tracing import curve_through


class ApartHypotheses(Hypotheses):
    """Every signal is detected; a false alarm that is asked for can only be made by chance."""

    @classmethod
    def attempt(cls, spec: ProblemSpec) -> Self | None:
        if spec.is_vector_form or not any(law.is_singular for law in spec.classes):
            return None
        return cls(spec) if len(by_support(spec.classes)) > 1 else None

    def test(self, goal: Target) -> Test:
        null, other = self.spec.classes
        quiet, alarm = (law.affine_support(*self.spec.variables) for law in (null, other))
        if null.rank <= other.rank:
            alarm &= ~quiet
        else:
            quiet &= ~alarm
        if goal.is_minimax:  # the class with the greater risk is the least favourable
            level = {1: S.Zero, 0: S.One, -1: S.Infinity}[sign(from_expr(goal.size))]
            return self._test(level, S.Zero, quiet, alarm)
        certain = self._test(S.Zero, goal.size, S.false, alarm)
        return replace(certain, tie_region=quiet, tie_probability=goal.size)

    def _test(self, threshold: Expr, false_alarm: Expr, quiet: Basic, alarm: Basic) -> Test:
        regions = dict(zip(self.spec.labels, (quiet, alarm)))
        return Test(self.spec, threshold, false_alarm, S.One, S.Zero, S.false, regions, S.false)

    def roc_points(self) -> tuple[Doubles, Doubles]:
        return curve_through([(0, 1)])

    def auc(self, limit: Expr) -> Expr:
        return limit
