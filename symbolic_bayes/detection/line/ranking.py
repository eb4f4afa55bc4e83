"""Rank the cells of two classes by their likelihood ratio, if it is flat on each or monotone."""

from collections.abc import Sequence
from functools import cmp_to_key
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Expr

from ..._exact.cases.polishing import polished
from ..._exact.constants import Constant
from ..._exact.prints_as import unguarded
from ..._exact.quantities import (
    HALF,
    INFINITY,
    ONE,
    ZERO,
    Value,
    compare,
    from_expr,
    less,
    sign,
    to_expr,
    total,
)
from ..._questions.averaging.closed_forms import signed_mass
from ..._roots.terms import X, divided, shown
from ..._solvers.line.common_cells import CommonCell, common_cells, probabilities_of, single_values
from ..._solvers.line.rendering import UNDEFINED
from ..._solvers.spec import ProblemSpec
from ..areas import trapezoids
from .rules import as_formula

MAX_RANKED_VALUES = 24  # the exact sums over more values of a count are too long to read


class Tier(NamedTuple):
    """Cells on which the ratio has one ``level``, or one cell on which it has a ``trend``."""

    cells: list[CommonCell]
    level: Value | None = None
    trend: int = 0

    def masses(self) -> list[Value]:
        """Return its probability under each class."""
        return [total(masses) for masses in zip(*(cell.masses() for cell in self.cells))]


class Ranking(NamedTuple):
    """The ``cells`` from left to right, and the same in ``tiers`` from the highest ratio down."""

    cells: list[CommonCell]
    tiers: list[Tier]

    @property
    def is_flat(self) -> bool:
        """Whether every tier has one level, so that the ROC is a polygon."""
        return not any(tier.trend for tier in self.tiers)

    def polygon(self, size: Expr) -> Expr:
        """Return the ROC of flat tiers, side by side."""
        false_alarm: Value = ZERO
        detection: Value = ZERO
        sides = []
        for tier in self.tiers:
            width, rise = tier.masses()
            if tier.level is not None and type(tier.level) is not float:
                start = as_formula(detection - tier.level * false_alarm)
                is_before_end = sympy.Le(size, as_formula(false_alarm + width), evaluate=False)
                sides.append((as_formula(tier.level) * size + start, is_before_end))
            false_alarm, detection = false_alarm + width, detection + rise
        *others, (last, _) = sides
        if len(others) == 1:  # the curve is concave
            return sympy.Min(others[0][0], last, evaluate=False)
        return sympy.Piecewise(*others, (last, True), evaluate=False) if others else last

    def area_of_steps(self, limit: Expr) -> Expr:
        """Return the exact area under the ROC up to a false alarm, if every tier is flat."""
        steps = (tier.masses() for tier in self.tiers)
        return as_formula(trapezoids(steps, from_expr(limit), less))


def ranking_of(spec: ProblemSpec) -> Ranking | None:
    """Return the ranking; None if the ratio turns, or is not shown not to."""
    cells, discrete = list(common_cells(spec)), spec.classes[0].discrete
    if discrete and (values := single_values(cells, MAX_RANKED_VALUES)):
        return _by_value(cells, values)
    levels = [cell.flat_level() for cell in cells]
    flat = [level for level in levels if level is not None]
    return by_level(cells, flat) if len(flat) == len(cells) else _by_trend(cells, levels, discrete)


def _by_value(cells: list[CommonCell], values: list[CommonCell]) -> Ranking:
    """Rank a few values. A trend orders them with one question, where sorting would ask many."""
    levels = [_level_of_value(value) for value in values]
    if len(cells) > 1 or not (trend := cells[0].trend()):
        return by_level(values, levels)
    tiers = [Tier([value], level) for value, level in zip(values, levels)]
    return Ranking(values, tiers[::-1] if trend > 0 else tiers)


def _level_of_value(cell: CommonCell) -> Value:
    null, other = probabilities_of(cell)
    return from_expr(polished(to_expr(ONE * other / null))) if sign(null) else INFINITY


def by_level(cells: Sequence[CommonCell], levels: Sequence[Value]) -> Ranking:
    """Rank some cells by a level for each."""
    pairs = sorted(zip(cells, levels), key=lambda pair: cmp_to_key(compare)(pair[1]), reverse=True)
    return Ranking(list(cells), _merged([Tier([cell], level) for cell, level in pairs]))


def _by_trend(
    cells: list[CommonCell], levels: list[Value | None], discrete: bool
) -> Ranking | None:
    shared = []
    for cell, level in zip(cells, levels):
        if cell.is_shared:
            trend = cell.trend() if level is None else 0
            if trend is None:
                return None
            shared.append(Tier([cell], level, trend))
    if discrete and len(shared) > 1:
        return None
    trends = {tier.trend for tier in shared} - {0}
    if len(trends) != 1:
        return None
    (trend,) = trends
    for before, after in pairwise(tier.cells[0] for tier in shared):
        if _jump(before, after) not in (0, trend):
            return None
    only_other = [Tier([cell], INFINITY) for cell in cells if not cell.null]
    only_null = [Tier([cell], cell.flat_level()) for cell in cells if not cell.other]
    in_order = shared[::-1] if trend > 0 else shared
    return Ranking(cells, _merged([*only_other, *in_order, *only_null]))


def _jump(before: CommonCell, after: CommonCell) -> int | None:
    """Return the sign of the step in the ratio between two cells; None if it is not defined."""
    step = to_expr(
        divided(after.ratio_at(to_expr(after.low)), before.ratio_at(to_expr(before.high)))
    )
    if step.has(*UNDEFINED):
        return None
    return sign(from_expr(polished(step) - 1))


def _merged(tiers: list[Tier]) -> list[Tier]:
    """Join neighbouring tiers of one level."""
    found = tiers[:1]
    for tier in tiers[1:]:
        cells, level, _ = found[-1]
        if level is not None and tier.level is not None and not compare(level, tier.level):
            found[-1] = Tier(cells + tier.cells, level)
        else:
            found.append(tier)
    return found


def whole_area(ranking: Ranking) -> Value | None:
    """Return the area under the whole ROC of continuous classes, if it has a formula."""
    area: Value = ZERO
    detection: Value = ZERO
    for tier in ranking.tiers:
        width, rise = tier.masses()
        within = _within(tier.cells[0], tier.trend) if tier.trend else HALF * width * rise
        if within is None:
            return None
        area, detection = area + width * detection + within, detection + rise
    return area


def _within(cell: CommonCell, trend: int) -> Value | None:
    """Integrate f0(x) times the mass of the other class on the side of x with the higher ratio."""
    ((weight, kernel),), x = cell.other, from_expr(X)
    if not (kernel.mass and _is_elementary(shown(cell.null)) and _is_elementary(kernel.shown())):
        return None
    beyond = kernel.mass(x, cell.high) if trend > 0 else kernel.mass(cell.low, x)
    integrand = sympy.expand_mul(shown(cell.null) * unguarded(to_expr(weight * beyond)))
    found = unguarded(signed_mass(integrand, cell.low, cell.high))
    return None if found.has(Constant) else from_expr(polished(found))


def _is_elementary(density: Expr) -> bool:
    """Whether a density is a polynomial times the exponential of a line."""
    calls = density.atoms(sympy.exp)
    rest = density.xreplace(dict.fromkeys(calls, sympy.S.One))
    return bool(rest.is_polynomial(X)) and not any(call.exp.diff(X).has(X) for call in calls)
