"""The area under the ROC of a given score s on the line: P(s(X1) > s(X0)), with ties as halves."""

from collections.abc import Callable
from functools import cmp_to_key, partial

import sympy
from sympy import Expr

from ..._exact.computed import NumericConstant
from ..._exact.constants import is_unreal
from ..._exact.forms import substitute
from ..._exact.quantities import (
    BASE_BITS,
    Value,
    compare,
    from_expr,
    less,
    no_closed_form,
    to_ball,
    to_expr,
)
from ..._numerics import arb, ball_function, converge, enclose, precision
from ..._roots.terms import X
from ..._solvers.line.common_cells import CommonCell, common_cells, single_values
from ..._solvers.line.partition import fingerprint_of
from ..._solvers.line.score_pieces import NULL, OTHER, ScoreLaw, ScorePiece, pieces_of
from ..._solvers.spec import ProblemSpec
from ...errors import InvalidInput, Undecided
from ..areas import Number, area_under, trapezoids
from ..goals import Target
from .closed_forms import by_cut_off
from .counts import counts_with_mass
from .curves import area_of_steps
from .ranking import MAX_RANKED_VALUES
from .rules import QUIET, shortened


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
        evaluate = partial(_area_of_pieces, spec, score, limit)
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
    ranked = sorted(cells, key=lambda pair: cmp_to_key(compare)(pair[0]), reverse=True)
    steps = _tied(
        [(level, *cell.masses()) for level, cell in ranked], lambda a, b: not compare(a, b)
    )
    return shortened(trapezoids(steps, from_expr(limit), less))


def _by_score(spec: ProblemSpec, score: Expr) -> list[tuple[arb, arb]]:
    """Return the masses of each level of a score on counts. Levels whose balls overlap tie."""
    function, scored = ball_function(score, [X]), []
    for count, null, other in counts_with_mass(spec):
        level = function(arb(count))
        scored.append(
            (level if level.is_finite() else to_ball(_score_at(score, count)), null, other)
        )
    return _tied(sorted(scored, key=lambda row: row[0].mid(), reverse=True), arb.overlaps)


def _tied(
    rows: list[tuple[Number, Number, Number]], is_tie: Callable[[Number, Number], bool]
) -> list[tuple[Number, Number]]:
    """Add up the two masses over each run of rows whose levels tie."""
    steps: list[tuple[Number, Number]] = []
    for index, (level, width, rise) in enumerate(rows):
        if index and is_tie(level, rows[index - 1][0]):
            last_width, last_rise = steps.pop()
            width, rise = width + last_width, rise + last_rise
        steps.append((width, rise))
    return steps


def _of_cut_offs(spec: ProblemSpec, piece: ScorePiece, limit: Expr) -> Expr | None:
    """Return the area for a monotone score, if its ROC is a formula with a known integral."""
    size = sympy.Dummy("alpha", positive=True)
    test = by_cut_off(spec, Target(size), [(piece.cell, QUIET)], piece.cell, piece.trend)
    return None if test is None else area_under(test.detection, size, limit)


def _area_of_pieces(spec: ProblemSpec, score: Expr, limit: Expr, bits: int) -> arb:
    """Integrate f0(x) times the probability, under the other class, of a score above s(x)."""
    with precision(BASE_BITS):
        curve = _ScoreCurve(pieces_of(spec, score))
        bits += curve.lost_bits()
    return converge(partial(curve.area, limit), bits, "this area")


class _ScoreCurve(ScoreLaw):
    """The ROC of a score, by level."""

    def area(self, limit: Expr) -> arb:
        """Return the area up to a false alarm."""
        if limit == 1:
            return self._area_above(-arb("inf"))
        size = enclose(limit)
        level = self._level_at(size)
        # The rest is a tie, along which the curve is straight; or else the error of that level.
        false_alarm, detection = self.above(NULL, level), self.above(OTHER, level)
        width, rise = (
            self.above(NULL, level, 1) - false_alarm,
            self.above(OTHER, level, 1) - detection,
        )
        rest = size - false_alarm
        slope = rise / width if width > 0 else 0
        return self._area_above(level) + rest * (detection + slope * rest / 2)

    def _level_at(self, size: arb) -> arb:
        """Return the level at which the false alarm passes a size."""
        candidates = []
        for piece in self.pieces:
            if not piece.trend:
                level = enclose(piece.formula)
                if not (self.above(NULL, level) > size or self.above(NULL, level, 1) < size):
                    return level
            elif piece.cell.null:
                candidates.append(piece)
        for piece in candidates:
            lowest, highest = map(enclose, piece.range)
            if not (self.above(NULL, lowest) < size or self.above(NULL, highest) > size):
                cut = piece.solve(partial(self._spare, piece, size), piece.trend > 0)
                if type(cut) is not float and (level := piece.score(to_ball(cut))).is_finite():
                    return level
        raise Undecided("the score's threshold at this false alarm was not found")

    def _spare(self, piece: ScorePiece, size: arb, x: arb) -> arb:
        return size - self.at_point(NULL, piece, x)

    def _area_above(self, start: arb) -> arb:
        """Return the area from the null's points whose score is above a level."""
        area = arb(0)
        for piece in self.pieces:
            if not piece.cell.null:
                continue
            if piece.trend:
                area += self.integral(piece, start, partial(self.at_point, OTHER, piece))
            else:
                area += piece.mass_above(NULL, start) * self.above(
                    OTHER, enclose(piece.formula), 0.5
                )
        return area
