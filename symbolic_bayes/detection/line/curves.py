"""The ROC of the likelihood ratio on the line, and the area under it."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np
from sympy import Expr

from ..._exact.computed import NumericConstant
from ..._exact.quantities import exp, no_closed_form, to_double
from ..._inputs.values import to_value
from ..._numerics import arb, converge, current_bits, enclose, precision
from ..._numerics.doubles import Doubles
from ..._solvers.spec import ProblemSpec
from ...errors import Undecided
from ..areas import absolute_bits, area_by_levels, trapezoids
from ..goals import Target
from ..results import Test
from ..tracing import SPREAD, Point, curve_through, traced
from .counts import by_ratio
from .profiles import MonotoneArc, arcs_of
from .ranking import ranking_of, whole_area
from .rules import RatioRule, as_formula
from .thresholds import find_test

DRAWING_BITS = 48
FAR_LOG_LEVEL = 40  # beyond it, the curve is within rounding of an axis


def roc_points(spec: ProblemSpec) -> tuple[Doubles, Doubles]:
    """Return each corner for discrete classes, and otherwise points that lie close together."""
    if spec.classes[0].discrete:
        return _corners(spec)

    def point_at(level: float) -> Point:
        masses = [arc.mistakes(arb(level)) for arc in arcs]
        return float(sum(pair[0] for pair in masses)), 1 - float(sum(pair[1] for pair in masses))

    with precision(_working_bits(DRAWING_BITS)):
        arcs = [arc for cell in arcs_of(spec, DRAWING_BITS) for arc in cell]
        return traced(point_at, [-FAR_LOG_LEVEL, *SPREAD, FAR_LOG_LEVEL])


def _working_bits(bits: int) -> int:
    """A Chebyshev series loses as many bits again when it is written in powers."""
    return 2 * bits + 64


def _corners(spec: ProblemSpec) -> tuple[Doubles, Doubles]:
    def point_at(level: float) -> Point:
        _, false_alarm, detection, _ = RatioRule.at(spec, exp(to_value(level))).readings
        return to_double(1 + false_alarm) - 1, to_double(1 + detection) - 1  # absolute accuracy

    try:
        return curve_through(np.cumsum(np.array(by_ratio(spec), float), axis=0))
    except Undecided:  # too many values to list, so no one of them matters
        return traced(point_at, SPREAD)


def auc(spec: ProblemSpec, limit: Expr) -> Expr:
    """Return the area up to a false alarm: exactly if its tiers allow, and else as an atom."""
    ranking = ranking_of(spec)
    if ranking is not None and ranking.is_flat:
        return ranking.area_of_steps(limit)
    is_whole = limit == 1 and not spec.classes[0].discrete
    if ranking is not None and is_whole and (area := whole_area(ranking)) is not None:
        return as_formula(area)
    if symbols := spec.free_symbols | limit.free_symbols:
        raise no_closed_form(symbols, "the area under this ROC has no closed form")
    if spec.classes[0].discrete:
        evaluate = partial(area_of_steps, partial(by_ratio, spec), limit)
    else:
        test = None if limit == 1 else replace(find_test(spec, Target(limit)), false_alarm=limit)
        evaluate = partial(_area_of_densities, spec, test)
    return NumericConstant("AUC", spec.fingerprint(limit), evaluate)


def area_of_steps(steps: Callable[[], list[tuple[arb, arb]]], limit: Expr, bits: int) -> arb:
    """Enclose the area under a polygon whose steps leave out less than the working precision."""

    def enclose_once() -> arb:
        return trapezoids(steps(), enclose(limit), operator.lt) + arb(0, arb(2) ** -current_bits())

    return converge(enclose_once, bits, "this area")


def _area_of_densities(spec: ProblemSpec, test: Test | None, bits: int) -> arb:
    bits = absolute_bits(test, bits)
    with precision(_working_bits(bits)):
        cells = list(arcs_of(spec, bits))
        kinks = set()
        for arcs in cells:
            for _, group in groupby(arcs, operator.attrgetter("rising")):
                run = list(group)
                kinks |= {min(arc.low for arc in run), max(arc.high for arc in run)}
        every_arc = [arc for arcs in cells for arc in arcs]
        return area_by_levels(partial(_false_alarm_between, every_arc), kinks, test, bits)


def _false_alarm_between(arcs: list[MonotoneArc], low: arb, high: arb) -> Callable[[arb], arb]:
    """Return the false alarm between two log levels, with the arcs above them added up once."""
    above = sum((arc.mistakes(low)[0] for arc in arcs if arc.low >= high), arb(0))
    crossed = [arc for arc in arcs if arc.low < high and arc.high > low]
    return lambda level: sum((arc.mistakes(level)[0] for arc in crossed), above)
