"""Two densities and their log ratio as piecewise polynomials, which are cheap to cut at any level.

Tolerances are absolute.
"""

from collections.abc import Iterator
from itertools import pairwise

from ..._exact.quantities import to_ball
from ..._numerics import arb, arb_poly, ball_function, current_bits
from ..._numerics.roots import find_root
from ..._roots.terms import X, shown
from ..._solvers.line.chart import Chart
from ..._solvers.line.common_cells import CommonCell, common_cells
from ..._solvers.spec import ProblemSpec
from ...errors import Undecided
from ..chebyshev import ChebyshevSeries, Panel, panels

MAX_REACH = 14  # doublings of the step into a tail, which take x to exp(16,000)
TURN_ERROR = 1e-6  # a turning point from doubles is within this, unless it is nearly double


class MonotoneArc:
    """A part of a panel on which the log ratio is monotone, between ``low`` and ``high``."""

    def __init__(
        self, ratio: arb_poly, masses: list[arb_poly], start: arb, stop: arb, bits: int
    ) -> None:
        self.ratio, self.slope, self.masses = ratio, ratio.derivative(), masses
        self.start, self.stop, self.bits = start, stop, bits
        self.rising = ratio(start).mid() < ratio(stop).mid()
        bottom, top = (start, stop) if self.rising else (stop, start)
        self.low, self.high = ratio(bottom).mid(), ratio(top).mid()
        self.ends = [(mass(bottom).mid(), mass(top).mid()) for mass in masses]
        self.last_cut: arb | None = None  # the next level is usually near the last

    def mistakes(self, level: arb) -> tuple[arb, arb]:
        """Return the null's mass above a log level, and the other's below it."""
        (null_bottom, null_top), (other_bottom, other_top) = self.ends
        if level >= self.high:
            return arb(0), abs(other_top - other_bottom)
        if level <= self.low:
            return abs(null_top - null_bottom), arb(0)
        self.last_cut = cut = find_root(
            lambda z: (self.ratio(z) - level).mid(),
            self.start,
            self.stop,
            rising=self.rising,
            bits=self.bits + 8,
            floor=1,
            start=self.last_cut,
            slope=self.slope,
        ).mid()
        null, other = (mass(cut).mid() for mass in self.masses)
        return abs(null_top - null), abs(other - other_bottom)


def arcs_of(spec: ProblemSpec, bits: int) -> Iterator[list[MonotoneArc]]:
    """Yield the arcs of each shared cell, where both classes have mass that counts."""
    negligible = arb(2) ** -(bits + 2)
    for cell in common_cells(spec):
        if not cell.is_shared:
            continue
        arcs = []
        for null, other, ratio in _cover(cell, bits):
            least = min(null.integral, other.integral)
            if least > negligible:
                masses = [null.polynomial().integral(), other.polynomial().integral()]
                curve = ratio.polynomial()
                turns = [_polished(curve.derivative(), z) for z in ratio.turns(negligible / least)]
                ends = pairwise([arb(-1), *turns, arb(1)])
                arcs += [MonotoneArc(curve, masses, start, stop, bits) for start, stop in ends]
        yield arcs


def _polished(slope: arb_poly, turn: arb) -> arb:
    """Give a turning point half the bits, and so its level all of them."""
    low, high = (turn - TURN_ERROR).max(-1).mid(), (turn + TURN_ERROR).min(1).mid()
    if not slope(low) * slope(high) < 0:
        return turn
    rising, bits = slope(high) > 0, current_bits() // 2
    return find_root(slope, low, high, rising=rising, bits=bits, floor=1, start=turn).mid()


def _cover(cell: CommonCell, bits: int) -> list[Panel]:
    """Cover a cell with panels: between its peaks, then outwards until no mass is missing."""
    densities = [ball_function(shown(terms), [X]) for terms in (cell.null, cell.other)]
    chart = Chart(cell.low, cell.high)

    def functions(u: arb, half_width: arb) -> list[arb]:
        with chart.precision_at(u):
            x, speed = chart.point(u)
            values = (abs(density(x) * speed * half_width).mid() for density in densities)
            null, other = (value if value.is_finite() else arb(0) for value in values)
            return [null, other, (other / null).log().mid() if null > 0 and other > 0 else arb(0)]

    def error(null: ChebyshevSeries, other: ChebyshevSeries, ratio: ChebyshevSeries) -> arb:
        in_ratio = ratio.error.min(1) * min(null.integral, other.integral)
        return max(null.error, other.error, in_ratio.mid())

    def between(low: arb, high: arb) -> list[Panel]:
        return list(panels(functions, low, high, error, bits))

    peaks = {chart.coordinate(to_ball(mark)).mid() for mark in cell.breakpoints()}
    cuts = sorted(peaks or {arb(0)})
    found = [panel for ends in pairwise(cuts) for panel in between(*ends)]
    wanted, negligible = sum(map(to_ball, cell.masses())), arb(2) ** -bits
    left, right = cuts[0], cuts[-1]
    go_left = go_right = True
    for step in (2**doubling for doubling in range(MAX_REACH)):
        before, after = [], []
        if go_left:
            before, left = between(left - step, left), left - step
        if go_right:
            after, right = between(right, right + step), right + step
        found = [*before, *found, *after]
        if abs(wanted - _mass(found)) < negligible:
            return found
        go_left, go_right = _mass(before) > negligible, _mass(after) > negligible
        if not (go_left or go_right):
            go_left = go_right = True
    raise Undecided(
        "some mass lies too far out, or in too thin a peak, to follow the ratio of these classes"
    )


def _mass(found: list[Panel]) -> arb:
    return sum((null.integral + other.integral for null, other, _ in found), arb(0))
