"""The ROC of the likelihood-ratio test on the line, and the area under it."""

import contextlib
import math
from collections.abc import Callable, Iterable
from functools import cmp_to_key
from itertools import pairwise
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from .._exact.cases.merging import as_piecewise
from .._exact.cases.splitting import split_spec
from .._exact.containers import in_each_case
from .._exact.guards import Guarded
from .._exact.quantities import (
    compare,
    exp,
    from_expr,
    no_closed_form,
    sign,
    to_double,
    to_expr,
    to_value,
    total,
)
from .._exact.special import Phi, PhiInverse
from .._exact.stand_ins import Power
from .._exact.tidying import factored, tidy
from .._numerics import arb, precision
from .._solvers.spec import ProblemSpec
from ..errors import InvalidInput, NoClosedForm, Undecided
from .areas import AreaUnderCurve, ranked_values, trapezoids
from .closed_forms import in_symbols
from .goals import Goal
from .levels import Rule, common_cells, flat_level
from .profiles import pieces_of
from .results import ALPHA, Roc

LONGEST_CHORD = 0.02
MAX_POINTS = 1500
SPREAD = [
    math.sinh(k / 2 + 0.01) for k in range(-7, 8)
]  # the first log levels, or their deviations


def _formula(spec: ProblemSpec) -> Expr | None:
    with contextlib.suppress(NoClosedForm, InvalidInput):
        return in_symbols(spec, Goal(ALPHA))["detection"]
    return None


def roc(spec: ProblemSpec) -> Roc:
    """Return the curve: each corner for discrete classes, and otherwise points that lie close together."""
    if spec.free_symbols:
        return Roc(spec, None, None, in_symbols(spec, Goal(ALPHA))["detection"])
    false_alarm, detection = _corners(spec) if spec.classes[0].discrete else _by_levels(spec)
    return Roc(spec, false_alarm, detection, _formula(spec))


def traced(point: Callable[[float], tuple[float, ...]], levels: Iterable[float]) -> Any:
    """Halve the steps between log levels until neighbouring points are close, or a tie lies between."""
    points = {t: point(t) for t in sorted(levels)}
    pending = list(pairwise(points))
    while pending and len(points) < MAX_POINTS:
        low, high = pending.pop(0)
        if (
            math.dist(points[low], points[high]) > LONGEST_CHORD
            and low < (middle := (low + high) / 2) < high
        ):
            points[middle] = point(middle)
            pending += [(low, middle), (middle, high)]
    return _joined([points[t] for t in sorted(points, reverse=True)])


def _joined(points: Any) -> Any:
    """Return the two rows of a curve from (0, 0) to (1, 1), without repeats and dips from rounding."""
    rising = np.maximum.accumulate(np.clip([(0, 0), *points, (1, 1)], 0.0, 1.0))
    return np.unique(rising, axis=0).T


def _corners(spec: ProblemSpec) -> Any:
    try:
        return _joined(np.cumsum(np.array(ranked_values(spec), float), axis=0))
    except Undecided:  # too many to list, so no one value matters

        def point(t: float) -> tuple[float, float]:
            rule = Rule(spec, exp(to_value(t)))
            return to_double(1 + rule.false_alarm) - 1, to_double(1 + rule.detection) - 1

        return traced(point, SPREAD)


def _by_levels(spec: ProblemSpec) -> Any:
    def point(t: float) -> tuple[float, float]:
        alarm, miss = map(sum, zip((0, 0), *(piece.chances(arb(t)) for piece in pieces)))
        return float(alarm), 1 - float(miss)

    with precision(160):
        pieces = [piece for cell in pieces_of(spec, 48) for piece in cell]
        return traced(point, [-40, *SPREAD, 40])


def auc(spec: ProblemSpec) -> Expr:
    """Return the area: in closed form for a binormal or power ROC, and for a ratio with few levels."""
    if (formula := _formula(spec)) is not None:
        cases = formula.args if formula.is_Piecewise else [(formula, True)]
        areas = {value: _area_of(value) for value, _ in cases}
        if None not in areas.values():
            return in_each_case(areas.__getitem__, formula)
    if spec.free_symbols:
        return as_piecewise(
            split_spec(spec, lambda part, scope: scope.restored(tidy(_by_steps(part))))
        )
    with contextlib.suppress(NoClosedForm):
        return _by_steps(spec)
    return AreaUnderCurve(spec)


def _by_steps(spec: ProblemSpec) -> Expr:
    """Return the area for a ratio that is flat on each stretch."""
    cells = list(common_cells(spec))
    if any(cell[2] and flat_level(*cell) is None for cell in cells):
        raise no_closed_form(spec.free_symbols, "the area under this ROC has no closed form")
    masses = [tuple(part.mass(*cell[:2]) for part in spec.classes) for cell in cells]
    masses = [pair for pair in masses if any(map(sign, pair))]
    masses.sort(key=lambda pair: cmp_to_key(compare)(pair[0] / total(pair)))
    return to_expr(trapezoids(masses))


def _area_of(detection: Expr) -> Expr | None:
    if isinstance(detection, Phi) and not (
        distance := tidy(detection.args[0] - PhiInverse(ALPHA))
    ).has(ALPHA):
        return Phi(distance / sympy.sqrt(2))
    plain = detection.replace(Power, sympy.Pow).replace(Guarded, lambda inner: inner)
    for curve, area in (
        (plain, lambda k: 1 / (1 + k)),
        (1 - plain.subs(ALPHA, 1 - ALPHA), lambda k: k / (1 + k)),
    ):
        base, exponent = sympy.powsimp(
            sympy.expand_power_base(factored(curve), force=True), force=True
        ).as_base_exp()
        if base == ALPHA and not exponent.has(ALPHA):
            return tidy(area(to_expr(from_expr(exponent))))
    return None
