"""Cut vertical lines into pieces on which the densities are smooth and one decision is the best."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ....._arrays.compiler import ArrayFunction
from ....._numerics.arithmetic import DOUBLES, LARGEST, Arithmetic
from ...rule import argmax_with_ties
from ..plane.arrangement import OFF_CENTRE
from .integrand import Integrand
from .normal_search import parting_points
from .scales import X, Y
from .switches import Scores, Switches, find_switches, polished, resolution, switches_between

FineScores = Callable[[np.ndarray, np.ndarray, Arithmetic], np.ndarray]
NO_DENSITY = -1
# The grid is at the sinh of these: a tenth of a scale apart in a bump, and out to 1e19 scales.
_GRID = np.concatenate([np.arange(0, 3, 0.1), np.arange(3, 6, 0.3), np.arange(6, 47, 2)])
MAX_STRIDE = 3  # the grids of many ridges overlap, so only one point in so many need be kept
LIGHT_TAIL = 200  # scales; a tail that reaches further is given a far wider margin
SECOND_FLOOR = 4  # above the first, in the log density; see ``CutLines``

# Distances, in multiples of ``resolution``.
CLEAR_OF_A_CUT = 2.0**21  # where a density is looked at beside a cut, whose own place is inexact
BESIDE_A_CURVE = np.array([-(2.0**24), -1, 1, 2.0**24])  # extra grid points, for thin layers
ON_A_GRAPH, ON_A_CURVE = 1.5, 2.0**12  # a switch that is nearer is the jump of a density
SHORTEST_PIECE = 256  # the length of a shorter one is noisy, so it would flicker in a signature
TIED = 64  # scores that are nearer are not told apart

NEARER_ZERO = 2.0**-16  # of the finest scale; a thinner layer then holds less than the 17th digit
FOLD = 2.0**-14  # a line within rounding of a tangent cuts off about the square root of rounding
HOPELESS_LOG = -1e9  # where the log densities are lower, their differences are all rounding
NEAR_THE_MASS = 16  # a long piece is looked at within so many scales, as far tails may tie
TIES_MATTER = 20  # ties between densities that are this far below a peak's log are left out
NO_TIES = 2.0**300  # a curve's function is multiplied by it, so that no small value passes for 0
COARSE_MISS = 10  # in the log density: how far a coarse grid may fall short of the top of a bump
LEAST_REACH = 8  # scales
_HASH_OF_SIDES, _HASH_OF_ORDER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD1342543DE82EF95)


class CutLines(NamedTuple):
    """A row for each line: its ascending cuts, and the decision below, between and above them.

    Lines with the same order of decisions and curves have the same ``signatures``. There are two:
    for the pieces above the floor, and for those above a second floor. A boundary that merely
    leaves the mass changes them one at a time. ``shortest`` is the least length between two
    boundaries or curves, which goes to 0 where that order changes.
    """

    cuts: np.ndarray
    decisions: np.ndarray
    signatures: np.ndarray
    shortest: np.ndarray


class Scan(NamedTuple):
    """How to look for boundaries.

    The grid resolves each bump ``fineness`` times over. Nothing matters where the log densities
    are below ``floor``. Scores may be ``magnified`` to tell nearly equal decisions apart. With a
    ``tolerance``, in finest scales, the boundaries between decisions need be no nearer than that.
    If it ``is_sure``, the classes are mixtures of normals, and bounds take the place of a grid.
    """

    floor: float
    fineness: int
    magnified: bool
    tolerance: float
    is_sure: bool


class Competitors(NamedTuple):
    """Functions of which the largest matters: in doubles for the search, and in any arithmetic."""

    rough: Scores
    fine: FineScores


class LinePartition:
    """Cuts lines at the breakpoints of the bumps, at break curves, and where the decision changes.

    Attributes
    ----------
    graphs
        The break curves that can be solved for y, as functions of x.
    uprights, implicit
        The break curves with no y, and the rest, each with its two sides as competitors.
    x_grid, y_steps
        The x to look at, and the y, in scales from each ridge.
    grid_size
        The number of points that are looked at on one line.
    """

    def __init__(self, integrand: Integrand, scan: Scan) -> None:
        self.integrand, self.scales, self.scan = integrand, integrand.scales, scan
        rough = integrand.magnified_scores if scan.magnified else integrand.scores
        self.decisions = Competitors(rough, integrand.scores)
        self.graphs: list[ArrayFunction] = []
        self.uprights: list[Competitors] = []
        self.implicit: list[Competitors] = []
        for curve in integrand.curves:
            slope, sides = curve.expr.diff(Y), partial(_sides, integrand, curve)
            if slope == 0:
                self.uprights.append(Competitors(sides, sides))
            elif slope.is_number:
                self.graphs.append(ArrayFunction(-curve.expr.xreplace({Y: 0}) / slope, (X,)))
            else:
                self.implicit.append(Competitors(sides, sides))
        # The offset and the stretch keep the grid off the centre and off mirror images.
        indices = np.arange(0.3, (len(_GRID) - 1) * scan.fineness) / scan.fineness
        half = np.interp(indices, range(len(_GRID)), _GRID)
        steps = np.sinh(np.concatenate([-half[::-1], half * 1.01]))
        x_steps, self.y_steps = (steps[np.abs(steps) < reach] for reach in self._reaches())
        self.x_grid = np.sort(self.scales.across(x_steps))
        self._y_unit = self.scales.y_unit * (NEARER_ZERO if self._has_mass_at_zero() else 1)
        self._stride = min(MAX_STRIDE, (self.scales.ridge_count + 1) // 2)
        self.grid_size = len(self.y_steps) * self.scales.ridge_count // self._stride

    def _has_mass_at_zero(self) -> bool:
        """Whether a density is large at an edge y = 0, which a boundary may then run very near."""
        heights = [graph.expr for graph in self.graphs]
        if self.implicit or 0 not in heights or not all(y.is_number for y in heights):
            return False
        beside = resolution(np.zeros(1), self.scales.y_unit) * np.array([-1, 1])
        logs = self.integrand.logs(self.x_grid[:, None], beside)
        return bool(logs.max() > self.scales.log_height + np.log(NEARER_ZERO))

    def _reaches(self) -> list[float]:
        """Return within how many scales, across and along, lies everything that matters."""
        if self.implicit:  # the mass may cling to such a curve, out of sight of any grid
            return [np.inf, np.inf]
        steps = np.sinh(np.concatenate([-_GRID[::2], _GRID[::2]]))
        x = self.scales.across(steps)
        logs = self.integrand.logs(x[:, None], self.scales.along(x, steps)).max(axis=0)
        indices = np.nonzero(logs > self.scan.floor - COARSE_MISS)
        sizes = (np.abs(steps[at % len(steps)]).max(initial=LEAST_REACH) for at in indices)
        return [size * (2 if size < LIGHT_TAIL else 100) for size in sizes]

    def pieces(
        self, x: np.ndarray, fine_x: np.ndarray | None = None, arithmetic: Arithmetic = DOUBLES
    ) -> CutLines:
        """Cut the lines at ``x``. Given ``fine_x`` within rounding of it, refine the cuts there."""
        breakpoints = self._breakpoints(x)
        on_graphs = self._on_graphs(x, DOUBLES, breakpoints[:, :1])
        found = [pair for pair in self._switches(x, on_graphs) if len(pair[1].lines)]
        rows = (switches.by_line(switches.places, breakpoints[:, 0]) for _, switches in found)
        rough = np.hstack([breakpoints, on_graphs, *rows])
        order = np.arange(len(x))[:, None], rough.argsort(axis=1)
        cuts = rough
        if fine_x is not None:
            marks = arithmetic.array(breakpoints)
            columns = [marks, self._on_graphs(fine_x, arithmetic, marks[:, :1])]
            for competitors, switches in found:
                if competitors is self.decisions and self.scan.tolerance:
                    places = arithmetic.array(switches.places)
                else:
                    scores = partial(competitors.fine, fine_x[switches.lines])
                    places = polished(scores, switches, self.scales.y_unit, arithmetic)
                columns.append(switches.by_line(places, marks[:, 0]))
            cuts = np.hstack(columns)
        return CutLines(cuts[order], *self._classified(x, rough[order]))

    def folds(self, x: np.ndarray) -> list[tuple[Competitors, Switches]]:
        """Return where the lines at x nearly touch a boundary: the middles of very short pieces."""
        found = []
        on_graphs = self._on_graphs(x, DOUBLES, self._breakpoints(x)[:, :1])
        for competitors, switches in self._switches(x, on_graphs):
            order = np.lexsort((switches.places, switches.lines))
            lower, upper = switches[order[:-1]], switches[order[1:]]
            is_short = upper.places - lower.places < FOLD * (abs(lower.places) + self.scales.y_unit)
            is_fold = is_short & (lower.lines == upper.lines) & (lower.before == upper.after)
            middles = replace(lower, places=(lower.places + upper.places) / 2)
            found.append((competitors, middles[is_fold]))
        return found

    def _breakpoints(self, x: np.ndarray) -> np.ndarray:
        breakpoints, scales = self.scales.y_breakpoints(x)
        if self.scales.ridge_count <= 3:
            return breakpoints
        # Rounded to about their own spacing, the breakpoints of overlapping ridges fall together.
        spacing = np.exp2(np.floor(np.log2(6 * scales)))
        return np.round(breakpoints / spacing) * spacing

    def _on_graphs(self, x: np.ndarray, arithmetic: Arithmetic, filler: np.ndarray) -> np.ndarray:
        columns = (graph.value([x[:, None]], arithmetic) for graph in self.graphs)
        found = np.hstack([filler[:, :0], *columns])
        return np.where(np.abs(found) < LARGEST, arithmetic.middle(found), filler)

    def _switches(self, x: np.ndarray, on_graphs: np.ndarray) -> list[tuple[Competitors, Switches]]:
        """Return the crossings of each implicit curve, and then the switches of the decision."""
        unit = self._y_unit
        if self.scan.is_sure:
            lines, places = parting_points(self.integrand, x, self.scan.floor)
            scores = self.decisions.rough
            best = argmax_with_ties(scores(x[lines], places))
            return [(self.decisions, switches_between(scores, x, lines, places, best, unit))]
        grid = np.sort(self.scales.along(x, self.y_steps), axis=1)[:, :: self._stride]
        found = [(curve, find_switches(curve.rough, x, grid, unit)) for curve in self.implicit]
        if not self.integrand.rule:
            return found
        crossings = (switches.by_line(switches.places, grid[:, 0]) for _, switches in found)
        breaks = np.hstack([on_graphs, *crossings])
        if breaks.size:
            beside = (breaks + resolution(breaks, unit) * step for step in BESIDE_A_CURVE)
            grid = np.sort(np.hstack([grid, *beside]), axis=1)
        switches = find_switches(self.decisions.rough, x, grid, unit)
        lines, places = switches.lines, switches.places
        distances = np.abs(breaks[lines] - places[:, None]).min(axis=1, initial=np.inf)
        is_new = distances > resolution(places, unit) * (ON_A_CURVE if found else ON_A_GRAPH)
        is_new &= self.integrand.logs(x[lines], places).max(axis=0) > HOPELESS_LOG
        return [*found, (self.decisions, switches[is_new])]

    def _inner_points(self, x: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        """Return a point inside each piece, the two infinite ones included."""
        ridges = self.scales.along(x, np.zeros(1))
        # The search has gone at least twice as far from the ridges as any cut that matters.
        below, above = (
            np.abs(cuts[:, [end]] - ridges).min(axis=1, keepdims=True) + self.scales.y_unit
            for end in (0, -1)
        )
        lows, highs = (
            np.hstack([cuts[:, :1] - below, cuts]),
            np.hstack([cuts, cuts[:, -1:] + above]),
        )
        centre = ridges[:, :1]
        distances = np.abs(np.clip(centre, lows, highs) - centre)
        reach = NEAR_THE_MASS * (distances + self.scales.y_scales.max())
        return np.clip(lows * (1 - OFF_CENTRE) + highs * OFF_CENTRE, centre - reach, centre + reach)

    def _classified(self, x: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the decision on each piece, and each line's signatures and shortest length."""
        inside, column, count = self._inner_points(x, cuts), x[:, None], cuts.shape[1]
        least = resolution(cuts, self._y_unit)
        beside = [cuts - CLEAR_OF_A_CUT * least, cuts + CLEAR_OF_A_CUT * least]
        logs = self.integrand.logs(column, np.hstack([*beside, inside]))
        below, above, heights = np.split(logs.max(axis=0), [count, 2 * count], axis=1)
        scores = self.decisions.rough(column, inside)
        decisions = np.where(heights > -np.inf, argmax_with_ties(scores), NO_DENSITY)
        best = scores.max(axis=0)
        may_be_best = scores > best - TIED * resolution(best, 1)

        # A piece's state is its decision, made positive, and the side that it is of each curve.
        states = (_with_ties_resolved(decisions, may_be_best) + 1 - NO_DENSITY).astype(np.uint64)
        for curve in self.integrand.curves:
            states = states * _HASH_OF_SIDES + (self.integrand.on_curve(curve, column, inside) > 0)

        # A piece off the support counts if its neighbour does, as it shows which curve bounds that.
        at_cuts = np.maximum(below, above)
        heights[:, 1:] = np.maximum(heights[:, 1:], at_cuts)
        heights[:, :-1] = np.maximum(heights[:, :-1], at_cuts)
        is_faint = heights < self.scales.log_height - TIES_MATTER
        # A short piece counts by its mass; a very short one not at all, nor a faint one with a tie.
        lengths = np.diff(cuts)
        heights[:, 1:-1] += np.log(np.minimum(lengths / self.scales.y_unit, 1))
        heights[:, 1:-1][lengths < SHORTEST_PIECE * least[:, 1:]] = -np.inf
        heights[is_faint & (may_be_best.sum(axis=0) > 1)] = -np.inf
        floors = self.scan.floor, self.scan.floor + SECOND_FLOOR
        signatures = np.stack([_hashed(states, heights > floor) for floor in floors], axis=1)
        return decisions, signatures, _shortest_run(states, cuts, least, at_cuts > floors[1])


def _with_ties_resolved(decisions: np.ndarray, may_be_best: np.ndarray) -> np.ndarray:
    """Give a piece on which decisions tie that of a clear neighbour, if it is one of them.

    Where scores approach each other, as both densities vanish, rounding makes a layer of ties. Its
    edge is no boundary, and must not show in a signature.
    """
    is_clear = (may_be_best.sum(axis=0) == 1) & (decisions != NO_DENSITY)
    is_tied = ~is_clear & (decisions != NO_DENSITY)
    if not is_tied.any():
        return decisions
    decisions, lines = decisions.copy(), np.arange(len(decisions))
    upwards = list(zip(range(decisions.shape[1] - 1), range(1, decisions.shape[1])))
    for source, target in [*upwards, *((upper, lower) for lower, upper in reversed(upwards))]:
        offered = decisions[:, source]
        takes = is_clear[:, source] & is_tied[:, target] & may_be_best[offered, lines, target]
        decisions[takes, target] = offered[takes]
        is_clear[takes, target], is_tied[takes, target] = True, False
    return decisions


def _hashed(states: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Return for each row a polynomial hash of its counted states, with repeats left out."""
    lines, states = np.nonzero(counted)[0], states[counted]
    is_new = np.ones(len(lines), bool)
    is_new[1:] = (lines[1:] != lines[:-1]) | (states[1:] != states[:-1])
    lines, states = lines[is_new], states[is_new]
    ranks = (np.arange(len(lines)) - lines.searchsorted(lines)).astype(np.uint64)
    hashes = np.zeros(len(counted), np.uint64)
    np.add.at(hashes, lines, states * _HASH_OF_ORDER**ranks)
    return hashes


def _shortest_run(
    states: np.ndarray, cuts: np.ndarray, least: np.ndarray, counted: np.ndarray
) -> np.ndarray:
    """Return by how much each row's shortest run of one state is long enough to count."""
    changes = counted & (states[:, 1:] != states[:, :-1])
    latest = np.maximum.accumulate(np.where(changes, cuts, -np.inf), axis=1)
    lengths = cuts[:, 1:] - latest[:, :-1] - SHORTEST_PIECE * least[:, 1:]
    return np.where(changes[:, 1:] & (lengths > 0), lengths, np.inf).min(axis=1)


def _sides(
    integrand: Integrand,
    curve: ArrayFunction,
    x: np.ndarray,
    y: np.ndarray,
    arithmetic: Arithmetic = DOUBLES,
) -> np.ndarray:
    """Return 0 and a curve's function, whose larger says on which side of it a point is."""
    value = integrand.on_curve(curve, x, y, arithmetic) * NO_TIES
    if not arithmetic.in_balls:
        value = np.minimum(np.fmax(value, -LARGEST), LARGEST)
    return np.stack([value * 0, value])
