"""The area under the ROC of a given score s on the line: P(s(X1) > s(X0)), with ties as halves."""

from functools import cmp_to_key, partial

import sympy
from sympy import Expr

from ..._exact.computed import NumericConstant
from ..._exact.forms import substitute
from ..._exact.nodes import is_unreal
from ..._exact.quantities import Value, compare, from_expr, less, no_closed_form, to_ball, to_expr
from ..._numerics import arb, ball_function
from ..._roots.terms import X
from ..._solvers.line.common_cells import CommonCell, common_cells, single_values
from ..._solvers.line.partition import fingerprint_of
from ..._solvers.line.score_pieces import ScorePiece, pieces_of
from ..._solvers.spec import ProblemSpec
from ...errors import InvalidInput
from ..areas import area_under, trapezoids
from ..goals import Goal
from .closed_forms import by_one_edge
from .counts import counts_with_mass
from .curves import area_of_steps
from .ranking import MAX_RANKED_VALUES
from .rules import ALARM, QUIET, RatioRule, shortened
from .score_integrals import area_of_pieces


def auc(spec: ProblemSpec, score: Expr, limit: Expr) -> Expr:
    """Return the area up to a false alarm, for a score in ``X``."""
    cells, discrete = list(common_cells(spec)), spec.classes[0].discrete
    if discrete:
        values = single_values(cells, MAX_RANKED_VALUES)
        if values is not None:
            return _of_steps([(_score_at(score, cell.low), cell) for cell in values], limit)
        evaluate = partial(area_of_steps, partial(_by_score, spec, score), limit)
    else:
        pieces = pieces_of(spec, score)
        if not any(piece.trend for piece in pieces):
            return _of_steps([(from_expr(piece.formula), piece.cell) for piece in pieces], limit)
        if len(pieces) == 1 and (area := _of_cut_offs(spec, pieces[0], limit)) is not None:
            return area
        evaluate = partial(area_of_pieces, spec, score, limit)
    if symbols := (spec.free_symbols | score.free_symbols | limit.free_symbols) - {X}:
        raise no_closed_form(symbols, "the area under this ROC has no closed form")
    return NumericConstant("AUC", fingerprint_of(spec, sympy.srepr(score), limit), evaluate)


def _score_at(score: Expr, count: Value) -> Value:
    value = substitute(score, {X: to_expr(count)})
    if is_unreal(value):
        raise InvalidInput(f"the score has no real value at {count}; give one that has")
    return from_expr(value)


def _of_steps(cells: list[tuple[Value, CommonCell]], limit: Expr) -> Expr:
    """Return the exact area for a score that is constant on each of a few cells."""
    steps: list[tuple[Value, Value]] = []
    last = None
    for level, cell in sorted(cells, key=lambda pair: cmp_to_key(compare)(pair[0]), reverse=True):
        width, rise = cell.masses()
        if last is not None and not compare(last, level):
            width, rise = (a + b for a, b in zip(steps.pop(), (width, rise)))
        steps.append((width, rise))
        last = level
    return shortened(trapezoids(steps, from_expr(limit), less))


def _by_score(spec: ProblemSpec, score: Expr) -> list[tuple[arb, arb]]:
    """Return the masses of each level of a score on counts, the highest first.

    Levels whose balls overlap count as a tie.
    """
    function, scored = ball_function(score, [X]), []
    for count in counts_with_mass(spec):
        level = function(arb(count.value))
        if not level.is_finite():
            level = to_ball(_score_at(score, count.value))
        scored.append((level, count))
    scored.sort(key=lambda pair: pair[0].mid(), reverse=True)
    steps: list[tuple[arb, arb]] = []
    for index, (level, (_, width, rise)) in enumerate(scored):
        if index and level.overlaps(scored[index - 1][0]):
            width, rise = (a + b for a, b in zip(steps.pop(), (width, rise)))
        steps.append((width, rise))
    return steps


def _of_cut_offs(spec: ProblemSpec, piece: ScorePiece, limit: Expr) -> Expr | None:
    """Return the area for a monotone score, if its ROC is a formula with a known integral."""
    cell, size = piece.cell, sympy.Dummy("alpha", positive=True)
    point = cell.inner_point()
    left, right = (QUIET, ALARM) if piece.trend > 0 else (ALARM, QUIET)
    rule = RatioRule.from_spans(spec, 1, [((cell.low, point), left), ((point, cell.high), right)])
    index = next(k for k, edge in enumerate(rule.edges) if edge is point)
    test = by_one_edge(Goal(size), rule, index)
    return None if test is None else area_under(test.detection, size, limit)
