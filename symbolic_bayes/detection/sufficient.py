"""Detection through a sufficient statistic: solve the smaller problem, and carry the test back."""

from dataclasses import replace

import sympy
from sympy import Basic

from .._exact.containers import ByCase, stable
from .._roots.terms import X
from .._solvers.line.events import membership
from .._solvers.spec import ProblemSpec
from .._solvers.statistic import Reduction, reduction_of
from .line import LineHypotheses
from .normals import NormalHypotheses
from .results import Test, rewritten


def useful_reduction(spec: ProblemSpec) -> Reduction | None:
    """Return the problem in a sufficient statistic, unless the classes need none."""
    normals = NormalHypotheses.attempt(spec)
    if LineHypotheses.attempt(spec) or (normals and normals.needs_no_statistic):
        return None
    reduction = reduction_of(spec)
    if reduction is None or reduction.spec.classes == spec.classes:
        return None
    return reduction


def carried_back(test: Test, reduction: Reduction) -> Test:
    """Return a test on the statistic as one on the observations, whose regions are conditions."""
    statistic, discrete = reduction.spec.variables[0], reduction.spec.classes[0].discrete

    def as_condition(part: Basic) -> Basic:
        if isinstance(part, ByCase):
            cases = ((as_condition(own), reduction.written_out(case)) for own, case in part.args)
            return ByCase(*cases)
        if isinstance(part, sympy.Set):
            part = membership(part, discrete).xreplace({X: statistic})
        elif isinstance(part, sympy.Tuple):
            part = sympy.Or(*(sympy.Eq(statistic, point, evaluate=False) for point in part))
        with sympy.evaluate(False):  # SymPy would try to decide each comparison, slowly
            return reduction.at_the_point(part)

    carried = rewritten(test, lambda number: stable(reduction.written_out(number)), as_condition)
    return replace(carried, reduced=test)
