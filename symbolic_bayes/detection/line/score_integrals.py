"""The area under the ROC of a score on continuous classes, by quadrature.

It is the integral of f0(x) D(s(x)), where D(level) is the probability that the score s exceeds a
level under the other class. The score is cut into monotone pieces, on each of which D is one mass.
"""

from functools import partial

from sympy import Expr

from ..._exact.quantities import BASE_BITS, to_ball
from ..._numerics import arb, converge, enclose, precision
from ..._solvers.line.score_pieces import NULL, OTHER, ScoreLaw, ScorePiece, pieces_of
from ..._solvers.spec import ProblemSpec
from ...errors import Undecided


def area_of_pieces(spec: ProblemSpec, score: Expr, limit: Expr, bits: int) -> arb:
    """Return the area up to a false alarm, to so many bits."""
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
