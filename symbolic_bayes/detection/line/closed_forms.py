"""Write out a test in which an edge or the level is unknown, and solve for that unknown."""

from collections.abc import Sequence
from contextlib import suppress

import sympy
from sympy import Expr, S

from ..._exact.cases.polishing import polished
from ..._exact.constants import Root
from ..._exact.containers import with_stable_constants
from ..._exact.forms import substitute
from ..._exact.prints_as import unguarded
from ..._exact.quantities import INFINITY, ONE, Value, from_expr, less, symbols_in, to_expr
from ..._exact.special import PhiInverse
from ..._exact.tidying import tidy
from ..._questions.isolating import only_solution, signs_at
from ..._solvers.line.common_cells import CommonCell, common_cells
from ..._solvers.line.partition import line_classes
from ..._solvers.line.rendering import point_expr
from ..._solvers.spec import ProblemSpec
from ...errors import NoClosedForm
from ..goals import Target
from ..results import Test
from .rules import ALARM, QUIET, RatioRule


def solved(goal: Target, rule: RatioRule, unknown: Expr) -> Expr | None:
    """Return in closed form the value of an unknown at which a rule in it meets the goal."""
    if goal.is_minimax:
        return only_solution(polished(to_expr(rule.excess(goal))), S.Zero, unknown)
    return only_solution(polished(to_expr(rule.false_alarm)), goal.size, unknown)


def test_with(rule: RatioRule, unknown: Expr, solution: Expr, size: Expr) -> Test:
    """Return the test of a rule in an unknown, with the solution put in."""
    # Normal quantiles are hidden behind symbols, which carry the signs that SymPy cannot see.
    negative = PhiInverse(size / 2), PhiInverse((1 - size) / 2)
    masks = {
        z: sympy.Dummy(negative=True) if z in negative else sympy.Dummy(real=True)
        for z in solution.atoms(PhiInverse)
    }

    def write(value: Value) -> Expr:
        if unknown not in symbols_in(value):
            return point_expr(value)
        formula = to_expr(value)
        if not isinstance(solution, Root):  # which is a number, and SymPy would try to simplify it
            formula = unguarded(formula)
        filled = substitute(polished(formula), {unknown: solution.xreplace(masks)})
        filled = polished(filled.replace(sympy.Pow, lambda base, n: sympy.Pow(tidy(base), n)))
        return with_stable_constants(substitute(filled, {mask: z for z, mask in masks.items()}))

    return rule.as_test(write)


def by_one_edge(
    goal: Target, rule: RatioRule, index: int, by_quantile: bool = False
) -> Test | None:
    """Solve for the one edge that moves with the level, which gives the shortest formulas.

    The rule shows in which cell that edge lies. If the null's tail cannot be inverted step by
    step, a Neyman-Pearson test may still go ``by_quantile``.
    """
    edge = rule.edges[index]
    cell = _cell_of(rule, index)
    if not cell.is_shared:
        return None
    is_positive = to_expr(cell.low).is_nonnegative
    x = sympy.Dummy("x", positive=True) if is_positive else sympy.Dummy("x", real=True)
    with signs_at(x, to_expr(edge)), suppress(NoClosedForm):
        moved = rule.moved(index, from_expr(x), cell.ratio_at(x))
        solution = solved(goal, moved, x)
        if solution is None and by_quantile and not goal.is_minimax:
            solution = _quantile(goal.size, rule, index, cell)
        if solution is not None:
            return test_with(moved, x, solution, goal.size)
    return None


def by_cut_off(
    spec: ProblemSpec,
    goal: Target,
    decisions: Sequence[tuple[CommonCell, int]],
    cut: CommonCell,
    trend: int,
    by_quantile: bool = False,
) -> Test | None:
    """Solve for a point that cuts one cell, with the alarm on the side that ``trend`` points to.

    Each other cell keeps its decision.
    """
    point, spans = cut.inner_point(), []
    for cell, decision in decisions:
        if cell is cut:
            left, right = (QUIET, ALARM) if trend > 0 else (ALARM, QUIET)
            spans += [((cell.low, point), left), ((point, cell.high), right)]
        else:
            spans.append(((cell.low, cell.high), decision))
    rule = RatioRule.from_spans(spec, ONE, spans)
    index = next(k for k, edge in enumerate(rule.edges) if edge is point)
    return by_one_edge(goal, rule, index, by_quantile)


def by_mirrored_edges(
    goal: Target, rule: RatioRule, left: int, right: int, unknown: Expr
) -> Test | None:
    """Solve for the distance of two edges from their midpoint, if that is free of the unknown."""
    centre = tidy(to_expr(rule.edges[left] + rule.edges[right]) / 2)
    cell = _cell_of(rule, right)
    if centre.has(unknown) or not cell.is_shared:
        return None
    x = sympy.Dummy("x", positive=True)
    with signs_at(x, to_expr(rule.edges[right]) - centre), suppress(NoClosedForm):
        level = cell.ratio_at(centre + x)
        moved = rule.moved(left, from_expr(centre - x), level)
        moved = moved.moved(right, from_expr(centre + x), level)
        if (solution := solved(goal, moved, x)) is not None:
            return test_with(moved, x, solution, goal.size)
    return None


def _cell_of(rule: RatioRule, index: int) -> CommonCell:
    edge = rule.edges[index]
    return next(cell for cell in common_cells(rule.spec) if not less(cell.high, edge))


def _quantile(size: Expr, rule: RatioRule, index: int, cell: CommonCell) -> Expr:
    """Return the edge as a quantile of the null, by the mass that the other alarms leave for it."""
    null, alarm_follows = line_classes(rule.spec)[0], rule.decisions[index] == ALARM
    end = cell.high if alarm_follows else cell.low
    spare = from_expr(size) - rule.moved(index, end, rule.level).false_alarm
    if alarm_follows:
        below = 1 - null.mass_between(end, INFINITY) - spare
    else:
        below = null.mass_between(-INFINITY, end) + spare
    return null.quantile(polished(to_expr(below)))
