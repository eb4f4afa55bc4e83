"""Detection for any two classes whose Bayes rule has digits.

``bayes_rates`` gives the test at one threshold, ``bayes_thresholds`` searches for a threshold, and
``tangents`` makes a curve of some tests.
"""

import math
from functools import partial
from typing import Self

import numpy as np
import sympy
from sympy import Expr

from .._exact.computed import NumericConstant
from .._exact.quantities import BASE_BITS, no_closed_form
from .._inputs.numbers import exact
from .._numerics import EPSILON, arb, enclose, precision
from .._numerics.doubles import Doubles
from .._solvers.space.methods.method import Method, settled
from .._solvers.space.methods.pairs.pair import TwoClasses
from .._solvers.spec import ProblemSpec
from .bayes_rates import CURVE_BITS, method_at, shared_masses, tangent
from .bayes_thresholds import readings
from .goals import FIRST_LOG_LEVEL, Target
from .hypotheses import Hypotheses
from .results import Test
from .rounded import RoundedTest, weighted_densities
from .tangents import RocArc, Tangent, refined
from .tracing import curve_through

DRAWING_TOLERANCE = 1e-4  # in the area; the points are then good to two or three decimals
# The points for an area take some seconds. They are far quicker where the ratio has a known law.
MAX_POINTS, MAX_QUICK_POINTS = 48, 160
FLAT_MISS = 1e-9  # from so few misses on, the curve is taken as flat; its threshold may be vast
TIE_DRAWS = 20_000  # a tie that none of them meets keeps a rounded threshold


class BayesRuleHypotheses(Hypotheses):
    """Any two classes. Tests have ten digits or more, and areas four or more."""

    @classmethod
    def attempt(cls, spec: ProblemSpec) -> Self:
        return cls(spec)

    def _method(self, *given: Expr) -> Method:
        """Return the method of some Bayes rule, or refuse a question about the given numbers."""
        if symbols := self.spec.free_symbols | sympy.Tuple(*given).free_symbols:
            raise no_closed_form(symbols, "for these classes this has no formula")
        return method_at(self.spec, float(FIRST_LOG_LEVEL))

    def test(self, goal: Target) -> Test:
        self._method(goal.size, goal.weight)
        null, other = (law.density(*self.spec.variables) for law in self.spec.classes)
        found = readings(self.spec, goal)
        tied = _level_of_tie(self.spec, found) if found.tie_probability is not None else None
        return found.as_test(self.spec, goal, partial(weighted_densities, null, other), tied)

    def roc_points(self) -> tuple[Doubles, Doubles]:
        self._method()
        tangent_at = partial(tangent, self.spec)
        arcs = refined(_whole_arc(self.spec), tangent_at, DRAWING_TOLERANCE, MAX_POINTS)
        return curve_through(point for arc in arcs for point in arc.points())

    def auc(self, limit: Expr) -> Expr:
        most = MAX_QUICK_POINTS if isinstance(self._method(limit), TwoClasses) else MAX_POINTS
        evaluate = partial(_area, self.spec, limit, most)
        return NumericConstant("AUC", self.spec.fingerprint(limit), evaluate)


def _level_of_tie(spec: ProblemSpec, found: RoundedTest) -> Expr | None:
    """Return the exact ratio at a point of a test's tie, if a sample of the null holds one."""
    if not found.threshold.rad() > 0:
        return None
    null, other = spec.classes
    points = null.sample(TIE_DRAWS, seed=0)
    gaps = np.abs(other.logpdf(points) - null.logpdf(points) - float(found.threshold.log()))
    point = [exact(x, "a point") for x in points[np.nanargmin(gaps)]]
    level = sympy.expand_mul(other.density(*point) / null.density(*point))
    return level if found.threshold.contains(enclose(level)) else None


def _whole_arc(spec: ProblemSpec) -> RocArc:
    """Return the ROC without its parts along the axes, on which one class is alone."""
    null, other = map(float, shared_masses(spec))
    return RocArc(Tangent(0.0, 1 - other, math.inf), Tangent(null, 1.0, -math.inf))


def _tangent_at_size(spec: ProblemSpec, limit: Expr) -> Tangent:
    """Return the point of the ROC at a false alarm. Its error counts for the area before it."""
    size, middle = float(limit), tangent(spec, float(FIRST_LOG_LEVEL))
    miss = 1 - middle.detection + middle.error
    if middle.false_alarm < size and miss < FLAT_MISS:
        return Tangent(size, 1.0, -math.inf, size * miss)
    threshold, _, detection, *_ = readings(spec, Target(limit))
    return Tangent(size, float(detection), float(threshold.log()), size * float(detection.rad()))


def _area(spec: ProblemSpec, limit: Expr, most: int, bits: int) -> arb:
    """Enclose the area up to a false alarm, or say how many digits it has."""
    with precision(BASE_BITS):
        whole, size = _whole_arc(spec), float(limit)
        if size < whole.last.false_alarm:
            whole = RocArc(whole.first, _tangent_at_size(spec, limit))
        arcs = refined(whole, partial(tangent, spec), 2.0 ** -min(bits + 1, CURVE_BITS), most)
        area = math.fsum(arc.area for arc in arcs) + (size - whole.last.false_alarm)
        in_points = max(arc.last.error for arc in arcs) + len(arcs) * EPSILON * area
        return settled(arb(area, sum(arc.error for arc in arcs) + in_points), bits, "this area")
