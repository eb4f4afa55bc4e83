"""The ROC of the likelihood-ratio test on the line, and the area under it."""

import contextlib
import math
from functools import cmp_to_key

import numpy as np
import sympy
from sympy import Expr

from ..errors import InvalidInput, NoClosedForm
from ..setting import Setting
from ..symbolic.forms import piecewise
from ..symbolic.quantities import (
    ZERO,
    Value,
    compare,
    exp,
    no_closed_form,
    rough_ball,
    sign,
    to_double,
    to_expr,
    to_value,
    total,
)
from ..symbolic.special import Phi, PhiInverse
from ..symbolic.stand_ins import Power
from ..symbolic.tidying import factored, tidy
from .areas import AreaUnderCurve
from .levels import Rule, common_cells, flat_level, flat_levels, level_between
from .results import ALPHA, Roc
from .thresholds import Goal, in_symbols

LONGEST_CHORD = 0.02
MAX_STEPS = 1500


def _formula(setting: Setting) -> Expr | None:
    with contextlib.suppress(NoClosedForm, InvalidInput):
        return in_symbols(setting, Goal(ALPHA))["detection"]
    return None


def roc(setting: Setting) -> Roc:
    """Halve the steps in the log of the level until neighbouring points are close, or a tie lies between."""
    formula = _formula(setting)
    if setting.free_symbols:
        return Roc(setting, None, None, formula or in_symbols(setting, Goal(ALPHA))["detection"])
    discrete = setting.classes[0].discrete

    def point(rule: Rule) -> tuple[float, float]:
        return _for_drawing(rule.false_alarm), _for_drawing(rule.detection)

    def rule_at(t: float) -> Rule:
        return Rule(setting, exp(to_value(t)))

    levels = [] if discrete else flat_levels(setting)
    points = {
        (0.0, 0.0),
        (1.0, 1.0),
        *(point(Rule(setting, k, tie)) for k in levels for tie in (False, True)),
    }
    logs = [math.sinh(k / 2 + 0.01) for k in range(-7, 8)] + [-1e3, 1e3, -1e7, 1e7]
    rules = [(t, rule_at(t)) for t in sorted(logs) if abs(t) < 1e3 or not discrete]
    pending = list(zip(rules, rules[1:]))
    points |= {point(rule) for _, rule in rules}
    for _ in range(MAX_STEPS):
        if not pending:
            break
        (low, more), (high, fewer) = pending.pop(0)
        gap = math.dist(point(more), point(fewer))
        if discrete and gap > 1e-6 and (level := level_between(fewer, more)) is not None:
            inner = [(low, Rule(setting, level, tie)) for tie in (True, False)]
        elif not discrete and gap > LONGEST_CHORD and high - low > 1e-3 * _holds_tie(more, fewer, levels):
            middle = math.sinh((math.asinh(low) + math.asinh(high)) / 2)
            inner = [(middle, rule_at(middle))] * 2
        else:
            continue
        points |= {point(rule) for _, rule in inner}
        pending += [((low, more), inner[0]), (inner[1], (high, fewer))]
    false_alarm, detection = np.array(sorted(points)).T
    return Roc(setting, false_alarm, detection, formula)


def _for_drawing(chance: Value) -> float:
    ball = rough_ball(chance)
    return max(0.0, float(ball)) if ball.rad() < 1e-15 else to_double(1 + chance) - 1


def _holds_tie(more: Rule, fewer: Rule, levels: list[Value]) -> bool:
    return any(compare(more.level, level) <= 0 <= compare(fewer.level, level) for level in levels)


def auc(setting: Setting) -> Expr:
    """Return the area: in closed form for a binormal or power ROC, and for a ratio with few levels."""
    formula = _formula(setting)
    if formula is not None:
        branches = [(_area_of(value), case) for value, case in formula.args] if formula.is_Piecewise else []
        if branches and all(area is not None for area, _ in branches):
            return piecewise(branches)
        if (area := _area_of(formula)) is not None:
            return area
    if setting.free_symbols:
        raise no_closed_form(setting.free_symbols, "the area under this ROC has no closed form")
    cells = list(common_cells(setting))
    if all(not cell[2] or flat_level(*cell) is not None for cell in cells):
        return to_expr(trapezoids([[part.mass(*cell[:2]) for part in setting.classes] for cell in cells]))
    return AreaUnderCurve(setting)


def _area_of(detection: Expr) -> Expr | None:
    if isinstance(detection, Phi) and not (distance := tidy(detection.args[0] - PhiInverse(ALPHA))).has(
        ALPHA
    ):
        return Phi(distance / sympy.sqrt(2))
    plain = detection.replace(Power, sympy.Pow)
    for curve, area in (
        (plain, lambda k: 1 / (1 + k)),
        (1 - plain.subs(ALPHA, 1 - ALPHA), lambda k: k / (1 + k)),
    ):
        base, exponent = sympy.powsimp(
            sympy.expand_power_base(factored(curve), force=True), force=True
        ).as_base_exp()
        if base == ALPHA and not exponent.has(ALPHA):
            return tidy(area(exponent))
    return None


def trapezoids(masses: list[list[Value]]) -> Value:
    """Return the area for stretches, each of one level, from their masses under the two classes."""
    masses = [pair for pair in masses if sign(pair[0]) or sign(pair[1])]
    masses.sort(key=lambda pair: cmp_to_key(compare)(pair[0] / total(pair)))
    height, areas = ZERO, []
    for width, rise in masses:
        areas.append(width * (height + rise / 2))
        height += rise
    return total(areas)
