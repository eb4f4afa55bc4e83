"""The area under the ROC of a score on continuous classes, by quadrature.

It is the integral of f0(x) D(s(x)), where D(level) is the probability that the score s exceeds a
level under the other class. The score is cut into monotone pieces, on each of which D is one mass.
"""

from collections.abc import Callable
from functools import partial

import sympy
from sympy import Expr, S

from ..._exact.forms import substitute
from ..._exact.nodes import NumericIntegral, is_unreal
from ..._exact.quantities import BASE_BITS, Value, rough_ball, to_ball, to_expr
from ..._numerics import arb, ball_function, converge, current_bits, enclose, precision, to_fraction
from ..._numerics.balls import magnitude
from ..._numerics.caching import cached_property
from ..._numerics.quadrature import definite_integral
from ..._numerics.roots import find_root, widen
from ..._roots.formulas import SmoothInterval, by_intervals
from ..._roots.terms import X, shown
from ..._solvers.spec import ProblemSpec
from ...distributions.tails import mass_of
from ...errors import InvalidInput, Undecided
from .cells import CommonCell, common_cells
from .profiles import Chart

NULL, OTHER = 0, 1
OUT_OF_RANGE = arb(2) ** 64
FIRST_STRIDE, MAX_STRIDES = arb(0.0625), 10  # in the chart; they take x to exp(20,000)


class ScorePiece:
    """A cell on which the score has one ``formula``, and a ``trend``: 1, -1, or 0 if it is flat."""

    def __init__(self, cell: CommonCell, formula: Expr, trend: int) -> None:
        self.cell, self.formula, self.trend = cell, formula, trend
        self.chart = Chart(cell.low, cell.high)
        self.last_root = arb(0)
        self.known_masses: dict[tuple[int, int], dict[fmpq, arb]] = {}

    @cached_property
    def score(self) -> Callable[[arb], arb]:
        """The score on balls."""
        return ball_function(self.formula, [X])

    @cached_property
    def range(self) -> tuple[Expr, Expr]:
        """The lowest and the highest level, which may be infinite."""
        first, last = self._limit(self.cell.low, "+"), self._limit(self.cell.high, "-")
        return (first, last) if self.trend > 0 else (last, first)

    @cached_property
    def has_formula(self) -> list[bool]:
        """Whether each class has a distribution function here."""
        half = self.cell._replace(low=self.cell.inner_point())
        return [not to_expr(mass).has(NumericIntegral) for mass in half.masses()]

    def _limit(self, end: Value, side: str) -> Expr:
        if type(end) is not float:
            level = substitute(self.formula, {X: to_expr(end)})
            if enclose(level).is_finite():
                return level
        try:
            level = sympy.limit(self.formula, X, to_expr(end), side)
        except (NotImplementedError, sympy.PoleError):
            level = S.NaN
        if not (level in (S.Infinity, S.NegativeInfinity) or enclose(level).is_finite()):
            raise Undecided(f"the limit of the score at {to_expr(end)} is not known; simplify it")
        return level

    def solve(self, function: Callable[[arb], arb], rising: bool, bits: int | None = None) -> Value:
        """Return where a monotone function of x changes sign, or the end that it tends to."""

        def along(u: arb) -> arb:
            with self.chart.precision_at(u):
                return function(self.chart.point(u)[0]).mid()

        start = self.last_root  # the next level is usually near the last
        is_negative = along(start) < 0
        is_right = is_negative == rising
        stride = FIRST_STRIDE if is_right else -FIRST_STRIDE
        ends = widen(lambda u: (along(u) < 0) != is_negative, start, stride, 4, MAX_STRIDES)
        if ends is None:
            return self.cell.high if is_right else self.cell.low
        low, high = (min(ends) - FIRST_STRIDE).mid(), (max(ends) + FIRST_STRIDE).mid()
        u = find_root(along, low, high, rising=rising, bits=bits, floor=1).mid()
        self.last_root = arb(float(u))
        with self.chart.precision_at(u):
            return to_fraction(self.chart.point(u)[0])

    def crossing(self, level: arb) -> Value:
        """Return where the score reaches a level, or the end at which it comes nearest."""
        bits = current_bits()
        with precision(2 * bits):  # near a turn, a level tells only half its bits of a point
            lowest, highest = map(enclose, self.range)
            if level > lowest and level < highest:
                # The secant method would creep where the score flattens towards a limit.
                target = _stretched(level, lowest, highest)
                return self.solve(
                    lambda x: _stretched(self.score(x), lowest, highest) - target,
                    self.trend > 0,
                    bits,
                )
        is_above = level > lowest
        return self.cell.high if is_above == (self.trend > 0) else self.cell.low

    def mass_beyond(self, truth: int, cut: Value) -> arb:
        """Return the mass of one class on the side of a cut where the score is higher."""
        low, high = (cut, self.cell.high) if self.trend > 0 else (self.cell.low, cut)
        if not rough_ball(low) < rough_ball(high):
            return arb(0)
        terms = self.cell.other if truth == OTHER else self.cell.null
        if self.has_formula[truth] or type(cut) is not fmpq:
            return to_ball(mass_of(terms, low, high))
        # Each mass is an integral, so add a short one to the nearest that is known.
        known = self.known_masses.setdefault((truth, current_bits()), {})
        beyond = [point for point in known if (point - cut) * self.trend > 0]
        if beyond:
            nearest = min(beyond, key=lambda point: abs(point - cut))
            marks = (
                x for x in map(to_ball, self.cell.landmarks()) if (x - cut) * (nearest - x) > 0
            )
            points = [
                partial(arb, x) for x in sorted([arb(cut), arb(nearest), *marks], key=arb.mid)
            ]
            known[cut] = (
                known[nearest] + definite_integral(ball_function(shown(terms), [X]), points).ball
            )
        else:
            known[cut] = to_ball(mass_of(terms, low, high))
        return known[cut]

    def mass_above(self, truth: int, level: arb, tie_share: float = 0.0) -> arb:
        """Return the mass of one class where the score is above a level, with a share of ties."""
        if self.trend:
            return self.mass_beyond(truth, self.crossing(level))
        own, mass = enclose(self.formula), to_ball(self.cell.masses()[truth])
        if own.overlaps(level):
            return mass * tie_share
        return mass if own > level else arb(0)


def _stretched(level: arb, lowest: arb, highest: arb) -> arb:
    """Map a range of levels onto the whole line. Rounding may leave a level just outside it."""
    if not level > lowest:
        return -OUT_OF_RANGE
    if not level < highest:
        return OUT_OF_RANGE
    if not (lowest.is_finite() or highest.is_finite()):
        return level.asinh()
    after = level - lowest if lowest.is_finite() else arb(1)
    before = highest - level if highest.is_finite() else arb(1)
    return (after / before).log().asinh()


def pieces_of(spec: ProblemSpec, score: Expr) -> list[ScorePiece]:
    """Cut the supports wherever a density or the score changes its formula, or the score turns."""

    def examine(interval: SmoothInterval) -> tuple[Expr, int]:
        formula = interval.resolved(score)
        try:
            return formula, interval.sign(sympy.together(formula.diff(X)))
        except Undecided as error:
            raise Undecided(
                f"the turns of the score {score} are not all found; simplify it, or give the "
                "classes a finite support"
            ) from error

    pieces = []
    for whole in common_cells(spec):
        for (low, high), (formula, trend) in by_intervals(examine, whole.low, whole.high):
            cell = whole._replace(low=low, high=high)
            point = to_expr(cell.inner_point())
            if is_unreal(substitute(formula, {X: point})):
                raise InvalidInput(
                    f"the score has no real value at {point}; give one that has, on both supports"
                )
            pieces.append(ScorePiece(cell, formula, trend))
    return pieces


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
