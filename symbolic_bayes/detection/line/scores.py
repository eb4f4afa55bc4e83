"""The area under the ROC of a given score s on the line: P(s(X1) > s(X0)), with ties as halves."""

from functools import cache, cmp_to_key, partial
from itertools import pairwise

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
    no_closed_form,
    to_ball,
    to_expr,
)
from ..._numerics import arb, ball_function, converge, current_bits, enclose, precision
from ..._roots.sigmoids import sigmoid_argument
from ..._roots.terms import X
from ..._solvers.line.common_cells import common_cells, single_values
from ..._solvers.line.score_pieces import NULL, OTHER, ScoreLaw, ScorePiece, pieces_of
from ..._solvers.spec import ProblemSpec
from ...errors import InvalidInput, Undecided
from ..areas import area_under
from ..goals import Target
from .closed_forms import by_cut_off
from .counts import counts_with_mass
from .curves import area_of_steps
from .ranking import MAX_RANKED_VALUES, by_level
from .rules import QUIET

FINE_BITS = 8192  # part most close scores far sooner than algebra, which first tries to equate them


def auc(spec: ProblemSpec, score: Expr, limit: Expr) -> Expr:
    """Return the area up to a false alarm, for a score in ``X``."""
    score = _without_sigmoid(score)
    if spec.classes[0].discrete:
        values = single_values(list(common_cells(spec)), MAX_RANKED_VALUES)
        if values is not None:
            return by_level(values, [_score_at(score, k.low) for k in values]).area_of_steps(limit)
        evaluate = partial(area_of_steps, partial(_by_score, spec, score), limit)
    else:
        pieces = pieces_of(spec, score)
        if not any(piece.trend for piece in pieces):
            levels = [from_expr(piece.formula) for piece in pieces]
            return by_level([piece.cell for piece in pieces], levels).area_of_steps(limit)
        if len(pieces) == 1 and (area := _of_cut_offs(spec, pieces[0], limit)) is not None:
            return area
        evaluate = partial(_area_of_pieces, spec, score, limit)
    if symbols := (spec.free_symbols | score.free_symbols | limit.free_symbols) - {X}:
        raise no_closed_form(symbols, "the area under this ROC has no closed form")
    return NumericConstant("AUC", spec.fingerprint(score, limit), evaluate)


def _without_sigmoid(score: Expr) -> Expr:
    """Return z for a + b*sigmoid(z) or a + b*exp(z), or -z if b < 0: it ranks points alike."""
    _, varying = score.as_independent(X, as_Add=True)
    factor, outer = varying.as_independent(X, as_Add=False)
    is_rising = isinstance(outer, sympy.tanh | sympy.erf | sympy.exp)
    inner = outer.args[0] if is_rising else sigmoid_argument(outer)
    if inner is None or not (factor.is_positive or factor.is_negative):
        return score
    return _without_sigmoid(inner if factor.is_positive else -inner)


def _score_at(score: Expr, count: Value) -> Value:
    value = substitute(score, {X: to_expr(count)})
    if is_unreal(value):
        raise InvalidInput(f"the score has no real value at {count}; give one that has")
    return from_expr(value)


def _by_score(spec: ProblemSpec, score: Expr) -> list[tuple[arb, arb]]:
    """Return the masses of each level of a score on counts, the highest first."""
    function, exactly = ball_function(score, [X]), cache(partial(_score_at, score))
    masses = {count: (null, other) for count, null, other in counts_with_mass(spec)}
    levels = {}
    for count in masses:
        level = function(arb(count))
        levels[count] = level if level.is_finite() else to_ball(exactly(count))

    @cache
    def finely(count: int) -> arb:
        with precision(FINE_BITS):
            return function(arb(count))

    @cache
    def order(first: int, second: int) -> int:
        """Balls that overlap need not tie: a sigmoid saturates, and a step may fall in one."""
        a, b = levels[first], levels[second]
        if a == b:
            return 0
        if a.overlaps(b):
            a, b = finely(first), finely(second)
        if a > b or a < b:
            return 1 if a > b else -1
        return compare(exactly(first), exactly(second))

    roughly = sorted(masses, key=lambda count: levels[count].mid())  # spares most comparisons
    counts = sorted(roughly, key=cmp_to_key(order))[::-1]
    steps = [masses[counts[0]]]
    for before, count in pairwise(counts):
        width, rise = masses[count]
        if order(before, count):
            steps.append((width, rise))
        else:
            steps[-1] = steps[-1][0] + width, steps[-1][1] + rise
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
            area = self._area_above(-arb("inf"))
            has_underflowed = area.is_zero() and self._can_outscore_null()
            return arb(0, 1) if has_underflowed else area
        size = enclose(limit)
        level = self._level_at(size)
        # The rest is a tie, along which the curve is straight; or else the error of that level.
        false_alarm, detection = self.above(NULL, level), self.above(OTHER, level)
        width = self.above(NULL, level, 1) - false_alarm
        rise = self.above(OTHER, level, 1) - detection
        rest = size - false_alarm
        is_placed = width > 0 or abs(rest) < size * arb(2) ** -(current_bits() // 2)
        if not is_placed:  # the score saturates, and its levels need more bits than its points
            return arb(0, 1)
        slope = rise / width if width > 0 else 0
        return self._area_above(level) + rest * (detection + slope * rest / 2)

    def _can_outscore_null(self) -> bool:
        """Whether the other class has mass above the lowest score of the null."""
        lowest = (piece.range[0] for piece in self.pieces if piece.cell.null and piece.trend)
        return any(self.above(OTHER, enclose(level)) > 0 for level in lowest)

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
                detection = self.above(OTHER, enclose(piece.formula), 0.5)
                area += piece.mass_above(NULL, start) * detection
        return area
