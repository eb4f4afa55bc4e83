"""Tests in symbols, within one case: by symmetry, by a monotone ratio, or by the level."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import sympy
from sympy import Expr

from ..._exact.cases.polishing import polished
from ..._exact.containers import Points
from ..._exact.forms import substitute
from ..._exact.prints_as import unguarded
from ..._exact.quantities import (
    HALF,
    INFINITY,
    ONE,
    ZERO,
    Value,
    exp,
    from_expr,
    less,
    no_closed_form,
    symbols_in,
    to_expr,
)
from ..._exact.tidying import tidy
from ..._roots.factoring import REWRITES, rewritten
from ..._roots.terms import X, log_ratio, shown
from ..._solvers.line.common_cells import CommonCell, common_cells
from ..._solvers.line.partition import line_classes
from ..._solvers.line.rendering import interval_or_range
from ..._solvers.spec import ProblemSpec
from ...errors import InvalidInput, NoClosedForm
from ..goals import Target
from ..results import Test
from .closed_forms import by_cut_off, by_mirrored_edges, by_one_edge, solved, test_with
from .ranking import Ranking, Tier, ranking_of
from .rules import ALARM, QUIET, RatioRule, as_formula, disagreement, mixed_test, tie_probability


def find_test(spec: ProblemSpec, goal: Target) -> Test:
    """Return the test that meets a goal in closed form, or raise ``NoClosedForm``."""
    cells, discrete = list(common_cells(spec)), spec.classes[0].discrete
    if goal.is_equal_errors:
        if (centre := _centre_of_symmetry(cells, discrete)) is not None:
            return _at_level_one(spec, centre)
        if not discrete and (even := _if_even_at_level_one(spec, cells)):
            return even
    test = None
    if (ranking := ranking_of(spec)) is not None:
        test = _by_ranking(spec, ranking, goal)
    elif not discrete and all(cell.flat_level() is None for cell in cells):
        test = _by_level(spec, goal)
    if test is None:
        raise no_closed_form(spec.free_symbols | goal.free_symbols, "this test has no closed form")
    return test


def _centre_of_symmetry(cells: list[CommonCell], discrete: bool) -> Value | None:
    """Return the c with f1(c + x) = f0(c - x), if there is one."""
    low, high = cells[0].low, cells[-1].high
    if (type(low) is float) != (type(high) is float):
        return None
    if type(low) is float and len(cells) > 1:
        low, high = cells[0].high, cells[-1].low
    if type(low) is not float:
        twice_centre = low + high - 1 if discrete else low + high
    elif peaks := cells[0].breakpoints():
        twice_centre = 2 * sum(peaks) / len(peaks)
    else:
        return None
    mirror = {X: to_expr(twice_centre) - X}
    for cell, image in zip(cells, reversed(cells)):
        if bool(cell.null) != bool(image.other):
            return None
        if type(cell.low) is not float:
            end = image.high - 1 if discrete else image.high
            if tidy(to_expr(cell.low + end - twice_centre)) != 0:
                return None
        if cell.null and not _are_equal(shown(cell.null), substitute(shown(image.other), mirror)):
            return None
    return from_expr(tidy(to_expr(twice_centre) / 2))


def _are_equal(first: Expr, second: Expr) -> bool:
    """Whether two densities are the same once they are multiplied out."""
    gap = rewritten(first - second, REWRITES).replace(sympy.beta, REWRITES[sympy.beta])
    return gap == 0 or tidy(sympy.expand(gap)) == 0


def _at_level_one(spec: ProblemSpec, centre: Value) -> Test:
    """Return the test at level 1 that shares its ties evenly, for mirror images."""
    strict, inclusive = RatioRule.at(spec, ONE), RatioRule.at(spec, ONE, inclusive=True)
    if disagreement(strict, inclusive):
        test = mixed_test(ONE, strict, inclusive, HALF)
    else:
        inner = [k for k, pair in enumerate(pairwise(strict.decisions), 1) if None not in pair]
        if len(inner) == 1 and not spec.classes[0].discrete:  # its formula may not show that
            strict = strict.moved(inner[0], centre, ONE)
        test = strict.as_test(as_formula)
    return replace(test, miss=test.false_alarm)


def _if_even_at_level_one(spec: ProblemSpec, cells: list[CommonCell]) -> Test | None:
    """Return the test at level 1, if the classes are mirror images in log|x|: two Cauchy scales."""
    if len(cells) > 1 or not cells[0].is_simple:
        return None
    ratio = log_ratio(cells[0].other[0], cells[0].null[0])
    if any(ratio.polynomial[1:]) or not all(
        isinstance(f, sympy.log) for f in ratio.basis_functions
    ):
        return None  # only a ratio of powers can have that symmetry, and others may be dear
    with suppress(NoClosedForm):
        rule = RatioRule.at(spec, ONE)
        gap = polished(unguarded(to_expr(rule.false_alarm - rule.miss)))
        if tidy(gap) == 0 and rule.false_alarm != 0:
            test = rule.as_test(as_formula)
            return replace(test, false_alarm=test.miss)
    return None


def _by_ranking(spec: ProblemSpec, ranking: Ranking, goal: Target) -> Test | None:
    """Raise the alarm on one tier after another, until there are too many false alarms."""
    alarms: list[CommonCell] = []

    def decision(cell: CommonCell, further: Sequence[CommonCell] = ()) -> int:
        return ALARM if any(cell is chosen for chosen in (*alarms, *further)) else QUIET

    def rule(level: Value, further: Sequence[CommonCell] = ()) -> RatioRule:
        spans = (((cell.low, cell.high), decision(cell, further)) for cell in ranking.cells)
        return RatioRule.from_spans(spec, level, spans)

    tiers = list(ranking.tiers)
    if type(tiers[0].level) is float:  # these alarms are never false
        alarms += tiers.pop(0).cells
    may_be_unequal = goal.is_minimax and goal.size != 0  # the two risks, under every test
    if may_be_unequal and not less(rule(INFINITY).excess(goal), ZERO):
        return mixed_test(INFINITY, rule(INFINITY), rule(INFINITY), ZERO)
    for tier in tiers[:-1]:
        if less(ZERO, rule(ONE, tier.cells).excess(goal)):
            break
        alarms += tier.cells
    else:
        tier = tiers[-1]
    strict, inclusive = rule(ONE), rule(ONE, tier.cells)
    if goal.is_minimax and not tier.cells[0].other:  # more alarms would detect nothing more
        return mixed_test(ZERO, strict, strict, ZERO)
    if may_be_unequal and not less(ZERO, inclusive.excess(goal)):
        return mixed_test(ZERO, inclusive, inclusive, ZERO)
    if tier.level is not None:
        return mixed_test(tier.level, strict, inclusive, tie_probability(goal, strict, inclusive))
    if spec.classes[0].discrete:
        return _at_quantile(spec, tier, goal) if len(ranking.cells) == 1 else None
    decisions = [(cell, decision(cell)) for cell in ranking.cells]
    return by_cut_off(spec, goal, decisions, tier.cells[0], tier.trend, by_quantile=True)


def _at_quantile(spec: ProblemSpec, tier: Tier, goal: Target) -> Test | None:
    """Return the test for counts with a monotone ratio: it ties at a quantile of the null."""
    if goal.is_minimax:
        return None
    (cell,), (null, other), size = tier.cells, line_classes(spec), goal.size
    count = null.quantile(1 - size if tier.trend > 0 else size)
    below = interval_or_range(to_expr(cell.low), count, False, True, True)
    above = interval_or_range(count + 1, to_expr(cell.high), False, True, True)
    level, tied = as_formula(cell.ratio_at(count)), substitute(shown(cell.null), {X: count})
    if tier.trend > 0:
        spare = size - null.sf(count)
        detection, miss = other.sf(count) + level * spare, other.cdf(count) - level * spare
        on_ties, regions = spare / tied, (below, above)
    else:
        surplus = null.cdf(count) - size
        detection, miss = other.cdf(count) - level * surplus, other.sf(count) + level * surplus
        on_ties, regions = 1 - surplus / tied, (above, below)
    ties = interval_or_range(count, count + 1, False, True, True)
    boundaries = Points(*(end for end in (count, count + 1) if end not in map(to_expr, cell[:2])))
    by_label = dict(zip(spec.labels, regions))
    return Test(spec, level, size, detection, miss, boundaries, by_label, ties, on_ties)


def _by_level(spec: ProblemSpec, goal: Target) -> Test | None:
    """Take the log level for the unknown. This serves a ratio that is symmetric about its turn."""
    if spec.free_symbols:
        RatioRule.at(spec, ONE)  # so that the parameters split into cases before the level does
    rule = RatioRule.at(spec, exp(from_expr(goal.log_level)))
    if not {QUIET, ALARM} <= set(rule.decisions) or len(goal.log_level.free_symbols) != 1:
        raise InvalidInput("the likelihood ratio does not reach this level")  # the case is dropped
    (unknown,) = goal.log_level.free_symbols
    moving = [index for index, edge in enumerate(rule.edges) if unknown in symbols_in(edge)]
    if len(moving) == 1 and (test := by_one_edge(goal, rule, moving[0], by_quantile=True)):
        return test
    if len(moving) == 2 and (test := by_mirrored_edges(goal, rule, moving[0], moving[1], unknown)):
        return test
    solution = solved(goal, rule, unknown)
    return None if solution is None else test_with(rule, unknown, solution, goal.size)
