"""Find the walls: the x at which the order of things up a vertical line changes.

Between two walls, the integral along a line is a smooth function of x.
"""

from functools import partial
from typing import Any

import numpy as np

from ....._numerics.arithmetic import Arithmetic
from .....errors import Undecided
from ...rule import leaders
from .contests import Changes, changes, nudge, polish
from .layout import MARKS, Layout

MAX_WALLS = 600
MAX_SLOPES = 12


class Walls:
    """The ascending ``places`` of the walls of a layout, each within ``tolerance`` widths or rounding.

    ``edges`` are those of them where a density is not smooth.
    """

    def __init__(self, layout: Layout, tolerance: float) -> None:
        self.layout, self.frame, self.unit = layout, layout.frame, layout.frame.units[0]
        self.tolerance, self.grid = tolerance * self.unit, layout.abscissae
        self.places = self.grid[:0]
        for sides in layout.uprights:
            self._add(
                changes(partial(_across, sides), self.grid[:1], self.grid[None], self.unit).places
            )
        self.edges, critical = self.places, self._critical_points()
        known = np.concatenate([self.places, critical])
        x = np.sort(
            np.concatenate([self.grid, known - self._margin(known), known + self._margin(known)])
        )
        self._lines, self._signatures = x, layout.pieces(x).signatures
        walls, slopes = self._locate()
        slopes = slopes[: len(slopes) * (len(slopes) <= MAX_SLOPES)]
        marks = self.frame.columns[:, :1] + self.frame.columns[:, 2:] * MARKS
        self._add(np.concatenate([walls, critical, slopes, marks.ravel()]))

    def _margin(self, x: np.ndarray) -> np.ndarray:
        return np.maximum(2.5 * nudge(x, self.unit), self.tolerance)

    def _add(self, found: np.ndarray) -> None:
        for x in found:
            if not (np.abs(self.places - x) < 400 * nudge(x, self.unit) + 2 * self.tolerance).any():
                self.places = np.sort(np.append(self.places, x))
        if len(self.places) > MAX_WALLS:
            raise _too_many()

    def _record(self, x: np.ndarray, signatures: np.ndarray) -> None:
        self._lines, order = np.unique(np.append(self._lines, x), return_index=True)
        self._signatures = np.vstack([self._signatures, signatures])[order]

    def _locate(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the unknown walls between the lines seen so far, and the ends of steep boundaries.

        At a wall both signatures change. Where a boundary only leaves the mass they change one by one, and
        the steeper it is, the nearer together.
        """
        steep = self._lines[:0]
        while True:
            low, high = self._lines[:-1], self._lines[1:]
            differ, margin = self._signatures[1:] != self._signatures[:-1], self._margin(low)
            reach = 4 * margin + 2**20 * nudge(
                low, self.unit
            )  # beside a wall, rounding blurs the order
            near = self.places.searchsorted(low - reach) < self.places.searchsorted(high + reach)
            unknown = differ.all(axis=1) & (~near | (high - low > 64 * reach))
            if not (count := (wide := unknown & (high - low > margin)).sum()):
                leaving = (
                    differ[:, 1] & ~differ[:, 0] & (np.isin(low, steep) | np.isin(high, steep))
                )
                return (low + high)[unknown] / 2, low[leaving]
            if count > MAX_WALLS:
                raise _too_many()
            shares = np.linspace(0, 1, 17 if count < 4 else 9 if count < 12 else 5)[1:-1]
            x = (low[wide, None] + (high - low)[wide, None] * shares).ravel()
            self._record(x, self.layout.pieces(x).signatures)
            steep = np.append(steep, x)

    def learn(self, x: np.ndarray, signatures: np.ndarray) -> bool:
        """Add the walls that some other lines show to have been missed, and say whether there were any."""
        count = len(self.places)
        self._record(x, signatures)
        self._add(self._locate()[0])
        return len(self.places) > count

    def exactly(self, arithmetic: Arithmetic) -> np.ndarray:
        """Return the places in an arithmetic; to all its digits, where a boundary runs along one."""
        layout, x, found = self.layout, self.places, arithmetic.array(self.places)
        y, step = layout.heights(x, np.linspace(-3, 3, 13)), 32 * self._margin(x)
        for contest in (layout.scores, *layout.uprights):
            before, after = (leaders(contest((x + side * step)[:, None], y)) for side in (-1, 1))
            if len(walls := np.flatnonzero((before != after).sum(axis=1) > 1)):
                at = walls, (before != after).argmax(axis=1)[walls]
                scores = partial(contest, y=arithmetic.array(y[at]), arithmetic=arithmetic)
                turns = Changes(walls, x[walls], before[at], after[at])
                found[walls] = polish(scores, turns, self.unit, arithmetic)
        return found

    def _critical_points(self) -> np.ndarray:
        """Return the x of the peaks and passes of the lead that come near 0: small islands, and necks."""
        layout, (centres, _, widths) = self.layout, self.frame.columns.T
        x = self.grid[np.abs((self.grid[:, None] - centres) / widths).min(axis=1) < 12]
        heights, starts = layout.heights(x, layout.ladder[np.abs(layout.ladder) < 12]), []
        for y in np.split(heights, len(self.frame.ridges), axis=1) if self.frame.rule else []:
            scores = layout.scores(x[:, None], y)
            lower, upper = np.sort(np.argsort(scores, axis=0)[-2:], axis=0)[[0, -1]]
            for a, b in zip(*np.divmod(np.unique(lower * len(scores) + upper), len(scores))):
                gap = scores[a] - scores[b]
                turning, close = ((lower == a) & (upper == b))[1:-1, 1:-1], 0
                for slopes in (np.diff(gap, axis=0), np.diff(gap, axis=1)):
                    around = np.lib.stride_tricks.sliding_window_view(slopes, turning.shape)
                    least, most = around.min(axis=(0, 1)), around.max(axis=(0, 1))
                    turning, close = (
                        turning & (least < 0) & (most > 0),
                        close + np.maximum(-least, most),
                    )
                places = np.argwhere(turning & (np.abs(gap[1:-1, 1:-1]) < 4 * close))[:40] + 1
                starts += [(x[i], y[i, j], a, b) for i, j in places]
        return self._newton(*map(np.array, zip(*starts))) if starts else x[:0]

    def _newton(self, x: np.ndarray, y: np.ndarray, a: Any, b: Any) -> np.ndarray:
        """Return the x of the stationary points of one score less another, from points near them."""
        h, k = (unit * 2.0 ** -(self.layout.floats.bits // 3) for unit in self.frame.units)
        across, up = np.meshgrid([0, h, -h], [0, k, -k], indexing="ij")
        for _ in range(8):
            scores = self.layout.scores(x[:, None, None] + across, y[:, None, None] + up)
            f = np.moveaxis(scores[a, np.arange(len(x))] - scores[b, np.arange(len(x))], 0, 2)
            fx, fy = (f[1, 0] - f[-1, 0]) / 2, (f[0, 1] - f[0, -1]) / 2
            xx, yy = f[1, 0] + f[-1, 0] - 2 * f[0, 0], f[0, 1] + f[0, -1] - 2 * f[0, 0]
            xy = (f[1, 1] + f[-1, -1] - f[1, -1] - f[-1, 1]) / 4
            step = (yy * fx - xy * fy) / (xx * yy - xy * xy)
            x, y = x - h * step, y - k * (xx * fy - xy * fx) / (xx * yy - xy * xy)
        dense = self.frame.logs(x, y, self.layout.floats).max(axis=0) > self.layout.floor
        x = np.sort(x[(np.abs(step) < 1e-3) & dense])
        return x[np.diff(x, prepend=-np.inf) > h]


def _across(contest: Any, _: np.ndarray, x: np.ndarray) -> np.ndarray:
    return contest(x, x)


def _too_many() -> Undecided:
    return Undecided("the regions have too many pieces to be integrated; use error_estimate")
