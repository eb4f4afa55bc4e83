"""A score cut into monotone pieces, and the mass of each class above a level of it."""

from collections.abc import Callable
from functools import partial

import sympy
from sympy import Expr, S

from ..._exact.constants import NumericIntegral, is_unreal
from ..._exact.forms import substitute
from ..._exact.quantities import Value, rough_ball, to_ball, to_expr
from ..._numerics import (
    arb,
    ball_function,
    current_bits,
    enclose,
    fmpq,
    precision,
    to_fraction,
)
from ..._numerics.balls import magnitude
from ..._numerics.caching import cached_property
from ..._numerics.quadrature import definite_integral, integrate_formula
from ..._numerics.roots import find_root, widen
from ..._roots.formulas import SmoothInterval, by_intervals
from ..._roots.terms import X, shown
from ...distributions.evaluation.series_mass import SeriesMass
from ...distributions.evaluation.tails import mass_of
from ...errors import InvalidInput, Undecided
from ..spec import ProblemSpec
from .chart import Chart
from .common_cells import CommonCell, common_cells

NULL, OTHER = 0, 1
OUT_OF_RANGE = arb(2) ** 64  # beyond every stretched level
MAX_LEVEL_BITS = 2048  # tell 1 - exp(-x**2) from 1 to about x = 30; more would take many seconds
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
        """Whether each class has a distribution function here, or a series for one."""
        half = self.cell._replace(low=self.cell.inner_point())
        integrals = (to_expr(mass).atoms(NumericIntegral) for mass in half.masses())
        return [all(isinstance(part, SeriesMass) for part in found) for found in integrals]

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

    def level_at(self, x: arb) -> arb | None:
        """Return the score at a point, with the bits to tell it from a limit; None if too many."""
        needed = current_bits()
        ends = (to_ball(end) for end in (self.cell.low, self.cell.high) if type(end) is not float)
        is_at_end = any(abs(x - end) < (abs(end) + 1) * arb(2) ** -(needed // 2) for end in ends)
        bits = 2 * needed
        while bits <= max(4 * needed, MAX_LEVEL_BITS):
            with precision(bits):
                level = self.score(x)
                if is_at_end or not level.is_finite():
                    return level
                margin = level.rad() * arb(2) ** needed
                limits = (enclose(limit) for limit in self.range if not limit.is_infinite)
                if all(abs(level - limit) > margin for limit in limits):
                    return level
            bits *= 2
        return None

    def crossing(self, level: arb) -> Value:
        """Return where the score reaches a level, or the end at which it comes nearest."""
        if level == -arb("inf"):  # the range may be slow to find
            return self.cell.low if self.trend > 0 else self.cell.high
        bits = current_bits()
        # Near a turn, a level tells only half its bits of a point; near a limit, fewer.
        with precision(max(2 * bits, level.bits())):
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
            peaks = map(to_ball, self.cell.breakpoints())
            between = [x for x in peaks if (x - cut) * (nearest - x) > 0]
            ends = sorted([arb(cut), arb(nearest), *between], key=arb.mid)
            step = integrate_formula(shown(terms), X, [partial(arb, x) for x in ends])
            known[cut] = known[nearest] + step.ball
        else:
            known[cut] = to_ball(mass_of(terms, low, high))
        return known[cut]

    def mass_above(self, truth: int, level: arb, tie_share: float = 0.0) -> arb:
        """Return the mass of one class where the score is above a level, with a share of ties."""
        if self.trend:
            return self.mass_beyond(truth, self.crossing(level))
        with precision(max(current_bits(), level.bits())):
            own = enclose(self.formula)
        mass = to_ball(self.cell.masses()[truth])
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
    return [piece for cell in common_cells(spec) for piece in pieces_in(cell, score)]


def pieces_in(whole: CommonCell, score: Expr) -> list[ScorePiece]:
    """Cut one cell wherever the score changes its formula, or turns."""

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
    for (low, high), (formula, trend) in by_intervals(examine, whole.low, whole.high):
        cell = whole._replace(low=low, high=high)
        point = to_expr(cell.inner_point())
        if is_unreal(substitute(formula, {X: point})):
            raise InvalidInput(
                f"the score has no real value at {point}; give one that has, on both supports"
            )
        pieces.append(ScorePiece(cell, formula, trend))
    return pieces


class ScoreLaw:
    """The law of a score under each class, from its pieces."""

    def __init__(self, pieces: list[ScorePiece]) -> None:
        self.pieces = pieces

    def lost_bits(self) -> int:
        """Return how many bits of a point only say where a narrow peak lies."""
        lost = 0
        for piece in self.pieces:
            density = ball_function(shown([*piece.cell.null, *piece.cell.other]), [X])
            for mark in map(to_ball, piece.cell.breakpoints()):
                lost = max(lost, magnitude(mark * density(mark)))
        return lost

    def above(self, truth: int, level: arb, tie_share: float = 0.0) -> arb:
        """Return the probability under one class that the score exceeds a level."""
        return sum((piece.mass_above(truth, level, tie_share) for piece in self.pieces), arb(0))

    def at_point(self, truth: int, piece: ScorePiece, x: arb) -> arb:
        """Return ``above`` at the level of a point, which is its own crossing on its piece."""
        own = piece.mass_beyond(truth, to_fraction(x))
        if len(self.pieces) == 1:
            return own
        level = piece.level_at(x.mid())
        if level is None:
            beyond = piece.mass_beyond(NULL, to_fraction(x))
            before = to_ball(piece.cell.masses()[NULL]) - beyond
            if beyond.min(before) > arb(2) ** -(current_bits() // 2):
                raise Undecided("the score saturates where the classes have mass; rescale it")
            return own.union(arb(1))  # so far out that it hardly counts
        others = (other.mass_above(truth, level) for other in self.pieces if other is not piece)
        return sum(others, own)

    def integral(self, piece: ScorePiece, start: arb, function: Callable[[arb], arb]) -> arb:
        """Integrate f0 times a probability, where the score on a piece is above a level."""
        cut = piece.crossing(start)
        low, high = (cut, piece.cell.high) if piece.trend > 0 else (piece.cell.low, cut)
        if not rough_ball(low) < rough_ball(high):
            return arb(0)
        marks = piece.cell.breakpoints()
        for other in self.pieces:  # where their levels bend or drop steeply, so does the integrand
            if other is not piece:
                peaks = (other.score(to_ball(mark)) for mark in other.cell.breakpoints())
                marks += map(piece.crossing, [*map(enclose, other.range), *peaks])
        inside = {
            to_ball(mark).mid(): mark
            for mark in marks
            if rough_ball(low) < rough_ball(mark) and rough_ball(mark) < rough_ball(high)
        }
        points = [low, *(inside[key] for key in sorted(inside)), high]
        density = ball_function(shown(piece.cell.null), [X])
        highest = arb(0)  # of the integrand so far, against which a tail is negligible

        def integrand(x: arb) -> arb:
            nonlocal highest
            height = density(x)
            if height * (abs(x) + 1) < highest.min(1) * arb(2) ** (-2 * current_bits()):
                return height * arb(0.5, 0.5)  # a probability so far out is dear, and cannot matter
            value = height * function(x)
            if value > highest:
                highest = value.lower()
            return value

        return definite_integral(integrand, [partial(to_ball, point) for point in points]).ball
