"""The area under the ROC of a score on continuous classes, by quadrature.

It is the integral of f0(x) D(s(x)), where D(level) is the probability that the score s exceeds a
level under the other class. The score is cut into monotone pieces, on each of which D is one mass.
"""

from functools import partial

from sympy import Expr

from ..._exact.quantities import BASE_BITS, rough_ball, to_ball
from ..._numerics import arb, ball_function, converge, current_bits, enclose, precision, to_fraction
from ..._numerics.balls import magnitude
from ..._numerics.quadrature import definite_integral
from ..._roots.terms import X, shown
from ..._solvers.spec import ProblemSpec
from ...errors import Undecided
from .score_pieces import NULL, OTHER, ScorePiece, pieces_of


def area_of_pieces(spec: ProblemSpec, score: Expr, limit: Expr, bits: int) -> arb:
    """Return the area up to a false alarm, to so many bits."""
    with precision(BASE_BITS):
        curve = _ScoreCurve(pieces_of(spec, score))
        bits += curve.lost_bits()
    return converge(partial(curve.area, limit), bits, "this area")


class _ScoreCurve:
    """The ROC of a score, by level."""

    def __init__(self, pieces: list[ScorePiece]) -> None:
        self.pieces = pieces

    def lost_bits(self) -> int:
        """Return how many bits of a point only say where a narrow peak lies."""
        lost = 0
        for piece in self.pieces:
            density = ball_function(shown([*piece.cell.null, *piece.cell.other]), [X])
            for mark in map(to_ball, piece.cell.landmarks()):
                lost = max(lost, magnitude(mark * density(mark)))
        return lost

    def above(self, truth: int, level: arb, tie_share: float = 0.0) -> arb:
        """Return the probability under one class that the score exceeds a level."""
        return sum((piece.mass_above(truth, level, tie_share) for piece in self.pieces), arb(0))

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
        return size - self._at_point(NULL, piece, x)

    def _at_point(self, truth: int, piece: ScorePiece, x: arb) -> arb:
        """Return ``above`` at the level of a point, which is its own crossing on its piece."""
        with precision(2 * current_bits()):
            level = piece.score(x.mid())
        others = (other.mass_above(truth, level) for other in self.pieces if other is not piece)
        return sum(others, piece.mass_beyond(truth, to_fraction(x)))

    def _area_above(self, start: arb) -> arb:
        """Return the area from the null's points whose score is above a level."""
        area = arb(0)
        for piece in self.pieces:
            if not piece.cell.null:
                continue
            if piece.trend:
                area += self._integral(piece, start)
            else:
                area += piece.mass_above(NULL, start) * self.above(
                    OTHER, enclose(piece.formula), 0.5
                )
        return area

    def _integral(self, piece: ScorePiece, start: arb) -> arb:
        cut = piece.crossing(start)
        low, high = (cut, piece.cell.high) if piece.trend > 0 else (piece.cell.low, cut)
        if not rough_ball(low) < rough_ball(high):
            return arb(0)
        marks = piece.cell.landmarks()
        for other in self.pieces:  # where their levels bend or drop steeply, so does the integrand
            if other is not piece:
                peaks = (other.score(to_ball(mark)) for mark in other.cell.landmarks())
                marks += map(piece.crossing, [*map(enclose, other.range), *peaks])
        inside = {
            to_ball(mark).mid(): mark
            for mark in marks
            if rough_ball(low) < rough_ball(mark) and rough_ball(mark) < rough_ball(high)
        }
        points = [low, *(inside[key] for key in sorted(inside)), high]
        density = ball_function(shown(piece.cell.null), [X])

        def integrand(x: arb) -> arb:
            return density(x) * self._at_point(OTHER, piece, x)

        return definite_integral(integrand, [partial(to_ball, point) for point in points]).ball
