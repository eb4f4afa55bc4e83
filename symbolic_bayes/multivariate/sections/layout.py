"""Where any classes win in the plane: the cuts along vertical lines, and the walls at which they change.

The search is numerical. It looks on a grid that resolves every class, and between its points wherever a
loser comes close.
"""

import itertools
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import sympy

from ...caching import cached_property
from ...errors import Undecided
from ..arithmetic import DOUBLES, Arithmetic
from ..laws.evaluation import ArrayFunction, edges
from ..rule import Rule
from .contests import Changes, changes, leaders, padded, polish
from .frame import Frame, X, Y

MAX_WALLS = 600
MAX_WORK = 2.5e10  # operations on doubles, or their worth in slower numbers: about a minute
_STEPS = np.concatenate([np.arange(0.03, 3, 0.1), np.arange(3, 6, 0.3), np.arange(6, 45, 2)])
LADDER = np.sinh(np.concatenate([-_STEPS[::-1], _STEPS * 1.01]))


class Cuts(NamedTuple):
    """On each line, the places where something changes, in floats and in the arithmetic asked for."""

    rough: np.ndarray
    fine: np.ndarray


class Layout:
    """Searches in one kind of float. Decisions are made by ``rule``; with none, only the edges are found."""

    def __init__(self, frame: Frame, rule: Rule | None, floats: Arithmetic) -> None:
        self.frame, self.rule, self.floats, self.work = frame, rule, floats, 0.0
        self.densities = frame.densities
        self.size = sum(sympy.count_ops(density.expr) + 4 for density in self.densities)
        found = dict.fromkeys(edge for density in self.densities for edge in edges(density.expr, (X, Y)))
        self.edges = [ArrayFunction(edge, (X, Y)) for edge in found]
        self.columns, self.ridges = frame.columns, frame.ridges
        self.units = self.columns[:, 2].min(), self.ridges[:, 2].min()
        self._counts: list[np.ndarray] = []  # rows of x, and of the number of cuts found there
        self._probes = np.zeros(0, floats.dtype)
        self._factors: dict[Arithmetic, np.ndarray] = {}

    def spend(self, points: int, arithmetic: Arithmetic) -> None:
        """Count work, and give up when it passes the limit."""
        self.work += (
            (points + 500) * self.size * (150 if arithmetic.in_balls else 6 if arithmetic.bits > 53 else 1)
        )
        if self.work > MAX_WORK:
            raise Undecided(
                "this integral is past the work limit; ask for fewer digits, or use error_estimate"
            )

    def logs(self, x: np.ndarray, y: np.ndarray, floats: Arithmetic | None = None) -> np.ndarray:
        """Return the log densities in floats, a row for each class."""
        floats = floats or self.floats
        self.spend(len(x) // (4 if self.frame.normals and floats == DOUBLES else 1), floats)
        found = self.frame.logs(x, y, floats)
        found[~(found < np.inf)] = -np.inf
        return found

    def values(self, x: np.ndarray, y: np.ndarray, arithmetic: Arithmetic) -> np.ndarray:
        """Return the densities, a row for each class; 0 at a point that rounding has put on a pole."""
        if not arithmetic.in_balls:
            return np.exp(self.logs(x, y, arithmetic))
        self.spend(len(x), arithmetic)
        found = arithmetic.middle(np.stack([density.value((x, y), arithmetic) for density in self.densities]))
        return np.where(found > 0, found, arithmetic.zeros(1))

    def factors(self, arithmetic: Arithmetic) -> np.ndarray:
        assert self.rule
        if arithmetic not in self._factors:
            self._factors[arithmetic] = self.rule.factors(arithmetic)
        return self._factors[arithmetic]

    def scores(self, x: np.ndarray, y: np.ndarray, arithmetic: Arithmetic | None = None) -> np.ndarray:
        """Return a row for each of the rule's choices; the largest is the best."""
        if self.rule is None:
            return np.zeros((1, len(x)), self.floats.dtype)
        if arithmetic and arithmetic.in_balls:
            values, factors = self.values(x, y, arithmetic), self.factors(arithmetic)
            return np.log(values * factors[:, None]) if factors.ndim == 1 else -np.log(factors.T @ values)
        return self.rule.scores(self.logs(x, y, arithmetic), self.factors(arithmetic or self.floats))

    def _sides(self, edge: ArrayFunction, x: Any, y: Any, arithmetic: Arithmetic | None = None) -> np.ndarray:
        value = edge.value((x, y), arithmetic or self.floats)
        value = value if value.dtype == object else np.nan_to_num(value)
        return np.stack([value * 0, value])

    def heights(self, x: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Return, for each line, the places so many depths from each ridge."""
        base, tilt, depth = self.ridges.T
        return ((base + np.outer(x, tilt))[:, :, None] + np.outer(depth, steps)).reshape(len(x), -1)

    def nudge(self, places: np.ndarray, axis: int) -> np.ndarray:
        """Return a step that clears rounding."""
        return (np.abs(places) + self.units[axis]) * 2.0 ** (7 - self.floats.bits)

    def _search(self, x: np.ndarray) -> tuple[np.ndarray, list[tuple[Any, Changes]]]:
        """Return the places looked at, and the changes of each edge and of the decision."""
        grid = np.sort(self.heights(x, LADDER), axis=1)
        found: list[tuple[Any, Changes]] = []
        contests = [partial(self._sides, edge) for edge in self.edges if edge.expr.has(Y)]
        for contest in contests:
            found.append((contest, changes(lambda at, y, f=contest: f(x[at], y), grid, self.units[1])))  # type: ignore[misc]
        known = np.concatenate([grid[:, :1], *(padded(len(x), *c[:2], grid[:, 0]) for _, c in found)], axis=1)
        offsets = [self.nudge(known, 1) * side * scale for side in (-1, 1) for scale in (1, 2.0**24)]
        grid = np.sort(np.concatenate([grid, *(known + offset for offset in offsets)], axis=1), axis=1)
        if self.rule:
            turns = changes(lambda at, y: self.scores(x[at], y), grid, self.units[1])
            apart = np.abs(known[turns.lines] - turns.places[:, None]).min(axis=1) > self.nudge(
                turns.places, 1
            )
            apart &= (
                self.logs(x[turns.lines], turns.places).max(axis=0) > -1e9
            )  # further out, all is rounding
            found.append((self.scores, Changes(*(part[apart] for part in turns))))
        return grid, found

    def cuts(self, x: np.ndarray, exact: np.ndarray, arithmetic: Arithmetic) -> Cuts:
        """Return the ascending cuts on the lines at ``exact``, which ``x`` rounds."""
        marks = self.heights(x, np.array([-4.5, 0, 4.5]))
        if len(self.ridges) > 3:  # rounded, the marks of overlapping ridges fall together
            steps = np.repeat(np.exp2(np.floor(np.log2(6 * self.ridges[:, 2]))), 3)
            marks = np.round(marks / steps) * steps
        rough, fine = [marks], [arithmetic.array(marks)]
        found = self._search(x)[1]
        self._counts.append(
            np.stack([x, sum((np.bincount(c.lines, minlength=len(x)) for _, c in found), 0 * x)])
        )
        for contest, (lines, places, before, after) in found:
            if len(lines):
                gap = partial(_gap, partial(contest, exact[lines], arithmetic=arithmetic), before, after)
                rough.append(padded(len(x), lines, places, marks[:, 0]))
                fine.append(
                    padded(len(x), lines, polish(gap, places, self.units[1], arithmetic), fine[0][:, 0])
                )
        order = np.argsort(np.concatenate(rough, axis=1), axis=1)
        return Cuts(
            *(np.take_along_axis(np.concatenate(part, axis=1), order, axis=1) for part in (rough, fine))
        )

    def _signatures(self, x: np.ndarray, floor: float) -> np.ndarray:
        """Return a number for the order of things on each line, where a log density is above ``floor``."""
        grid, found = self._search(x)
        rows = [padded(len(x), *change[:2], grid[:, 0]) for _, change in found]
        turns = np.sort(np.concatenate([grid[:, :1], *rows], axis=1), axis=1)
        grid = np.sort(np.concatenate([grid, (turns[:, 1:] + turns[:, :-1]) / 2], axis=1), axis=1)
        at, y = np.repeat(x, grid.shape[1]), grid.ravel()
        top = self.logs(at, y).max(axis=0)
        states = np.where(top > -np.inf, leaders(self.scores(at, y)), -1)
        for edge in self.edges:
            states = states * 3 + (edge.value((at, y), self.floats) > 0)
        signatures = []
        for row, seen in zip(states.reshape(grid.shape), (top > floor).reshape(grid.shape)):
            starts = np.flatnonzero(np.concatenate([[True], row[1:] != row[:-1]]))
            seen = np.logical_or.reduceat(seen, starts)
            runs = row[starts]
            near = np.convolve(seen, [1, 1, 1])[1:-1] > 0  # a run off the support shows which edge bounds it
            signatures.append(hash(runs[near if self.edges else seen].tobytes()))
        return np.array(signatures)

    @cached_property
    def abscissae(self) -> np.ndarray:
        """A grid of x that resolves every class."""
        return np.sort((self.columns[:, :1] + self.columns[:, 2:] * LADDER).ravel()).astype(self.floats.dtype)

    def walls(self, floor: float, arithmetic: Arithmetic) -> Cuts:
        """Return the ascending x between which the integral along a line is smooth."""
        upright = [partial(self._sides, edge) for edge in self.edges if not edge.expr.has(Y)]
        known = [changes(partial(_across, f), self.abscissae[None], self.units[0]).places for f in upright]
        sure, critical = np.concatenate([self.abscissae[:0], *known]), self._critical_points(floor)
        beside = [places + side * self.nudge(places, 0) for places in (sure, critical) for side in (-1, 1)]
        grid, found = np.sort(np.concatenate([self.abscissae, self._probes, *beside]))[None], [sure]
        signatures = self._signatures(grid[0], floor)[None]
        while len(low := grid[:, :-1][differ := signatures[:, 1:] != signatures[:, :-1]]):
            if len(low) > MAX_WALLS:
                raise Undecided("the regions have too many pieces to be integrated; use error_estimate")
            high = grid[:, 1:][differ]
            wide = high - low > 2.5 * self.nudge(low, 0)
            found.append((low + high)[~wide] / 2)
            if not wide.any():
                break
            shares = np.linspace(0, 1, 17 if wide.sum() < 4 else 5)[1:-1]
            inner = low[wide, None] + (high - low)[wide, None] * shares
            first, last = signatures[:, :-1][differ][wide], signatures[:, 1:][differ][wide]
            grid = np.column_stack([low[wide], inner, high[wide]])
            signatures = np.column_stack(
                [first, self._signatures(inner.ravel(), floor).reshape(inner.shape), last]
            )
        marks = (self.columns[:, :1] + self.columns[:, 2:] * [-4.5, 0, 4.5]).ravel()
        walls: list[Any] = []
        for x in np.concatenate([*found, critical, marks]):
            if all(abs(x - wall) > 1024 * self.nudge(x, 0) for wall in walls):
                walls.append(x)
        rough = np.sort(walls)
        return Cuts(
            rough, np.concatenate([self._upright(x, [*upright, self.scores], arithmetic) for x in rough])
        )

    def learn(self, walls: np.ndarray, floor: float) -> bool:
        """Whether the lines cut since the last call show a missed wall, which will be found next."""
        x, counts = np.concatenate(self._counts, axis=1)
        self._counts, order = [], np.argsort(x)
        x, counts, strips = x[order], counts[order], np.searchsorted(walls, x[order])
        clear = np.abs(x[:, None] - walls).min(axis=1) > 2**20 * self.nudge(x, 0)
        at = np.flatnonzero((np.diff(counts) != 0) & (np.diff(strips) == 0) & clear[1:] & clear[:-1])[
            :MAX_WALLS
        ]
        if not len(at):
            return False
        at = at[self._signatures(x[at], floor) != self._signatures(x[at + 1], floor)]
        self._probes = np.concatenate([self._probes, x[at], x[at + 1]])
        return bool(len(at))

    def _upright(self, x: Any, contests: list[Any], arithmetic: Arithmetic) -> np.ndarray:
        """Return a wall, to full precision if a boundary runs along it."""
        place = np.array([x])
        y, step = self.heights(place, np.linspace(-3, 3, 13))[0], 64 * self.nudge(place, 0)
        for contest in contests:
            before, after = (leaders(contest(place + side * step + 0 * y, y)) for side in (-1, 1))
            if len(at := np.flatnonzero(before != after)) > 1:
                along = partial(contest, y=arithmetic.array(y[at[:1]]), arithmetic=arithmetic)
                return polish(
                    partial(_gap, along, before[at[:1]], after[at[:1]]), place, self.units[0], arithmetic
                )
        return arithmetic.array(place)

    def _critical_points(self, floor: float) -> np.ndarray:
        """Return the x of the peaks and passes of the lead that come near 0: small islands, and necks."""
        x = self.abscissae[
            np.abs((self.abscissae[:, None] - self.columns[:, 0]) / self.columns[:, 2]).min(axis=1) < 12
        ]
        steps, found = LADDER[np.abs(LADDER) < 12], [x[:0]]
        if not self.rule:
            return found[0]
        for ridge in np.split(self.heights(x, steps), len(self.ridges), axis=1):
            at = np.repeat(x, len(steps))
            scores = self.scores(at, ridge.ravel())
            pairs = np.sort(np.argsort(scores, axis=0)[-2:], axis=0)
            lead = np.abs(np.diff(np.take_along_axis(scores, pairs, axis=0), axis=0)).reshape(ridge.shape)
            for a, b in np.unique(pairs, axis=1).T if len(scores) > 1 else []:
                gap = (scores[a] - scores[b]).reshape(ridge.shape)
                turning, close = ((pairs[0] == a) & (pairs[1] == b)).reshape(ridge.shape)[1:-1, 1:-1], 0
                for slopes in (np.diff(gap, axis=0), np.diff(gap, axis=1)):
                    around = np.lib.stride_tricks.sliding_window_view(
                        slopes, np.subtract(slopes.shape, turning.shape) + 1
                    )
                    turning = turning & (around.min(axis=(2, 3)) < 0) & (around.max(axis=(2, 3)) > 0)
                    close = close + np.abs(around).max(axis=(2, 3))
                i, j = (index[:40] + 1 for index in np.nonzero(turning & (lead[1:-1, 1:-1] < 4 * close)))
                if len(i):
                    found.append(self._newton(x[i], ridge[i, j], a, b, floor))
        return np.concatenate(found)

    def _newton(self, x: np.ndarray, y: np.ndarray, a: int, b: int, floor: float) -> np.ndarray:
        """Return the x of the stationary points of one score less another, from points near them."""
        h, k = (unit * 2.0 ** -(self.floats.bits // 3) for unit in self.units)
        for _ in range(8):
            f = {}
            for i, j in itertools.product((-1, 0, 1), repeat=2):
                f[i, j] = np.subtract(*self.scores(x + i * h, y + j * k)[[a, b]])
            fx, fy = (f[1, 0] - f[-1, 0]) / 2, (f[0, 1] - f[0, -1]) / 2
            xx, yy = f[1, 0] + f[-1, 0] - 2 * f[0, 0], f[0, 1] + f[0, -1] - 2 * f[0, 0]
            xy = (f[1, 1] + f[-1, -1] - f[1, -1] - f[-1, 1]) / 4
            step = (yy * fx - xy * fy) / (xx * yy - xy * xy)
            x, y = x - h * step, y - k * (xx * fy - xy * fx) / (xx * yy - xy * xy)
        x = np.sort(x[(np.abs(step) < 1e-3) & (self.logs(x, y).max(axis=0) > floor)])
        return x[np.diff(x, prepend=-np.inf) > h]


def _across(contest: Any, lines: np.ndarray, x: np.ndarray) -> np.ndarray:
    return contest(x, x)


def _gap(contest: Any, before: np.ndarray, after: np.ndarray, places: np.ndarray) -> np.ndarray:
    scores, columns = contest(places), np.arange(len(places))
    return scores[after, columns] - scores[before, columns]
