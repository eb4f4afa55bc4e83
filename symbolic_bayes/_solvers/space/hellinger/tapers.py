"""The few nodes that give a coordinate's transform at high frequencies.

The transform is that of the density of the log ratio. Far out it comes only from the levels where
that density is not smooth: where the ratio is stationary, and at the ends of a cell. So the masses
are tapered to 0 away from those levels, the nearer the higher the frequency. A band of frequencies
then takes about as many nodes as the one before it, and not several times as many.
"""

import numpy as np

from ...._numerics.doubles import Doubles
from .nodes import NODES, ORDER, RADIANS, NodeMasses, Panels, joined

PARTS = 8  # into which a panel is cut at one time
SLOW = 200.0  # radians over half a panel; under more, its mass is smooth enough to add up to 0
EDGE = 15.0  # the scale of the taper's erf, times the frequency; exp(-(EDGE/2)**2) is negligible
FLAT = 5.8  # in such scales, from where the erf is 1 to within rounding
OVERHANG = 0.05  # of the range of a panel's nodes, by which the levels at its ends may pass it
SPARE_NODES = 3  # times the fewest that could follow the frequency, as panels are cut evenly


class Taper:
    """1 on some intervals of levels, and 0 from a little way outside them."""

    def __init__(self, lows: Doubles, highs: Doubles, frequency: float) -> None:
        self.scale = EDGE / frequency
        order, margin = lows.argsort(), 2 * FLAT * self.scale
        lows, highs = lows[order] - margin, np.maximum.accumulate(highs[order]) + margin
        is_gap = lows[1:] > highs[:-1]
        self.lows, self.highs = lows[np.r_[True, is_gap]], highs[np.r_[is_gap, True]]

    def at(self, levels: Doubles) -> Doubles:
        """Return its values."""
        from scipy.special import erfc

        nearest = (self.lows.searchsorted(levels) - 1).clip(0)
        depths = np.minimum(levels - self.lows[nearest], self.highs[nearest] - levels)
        return erfc(FLAT - depths / self.scale) / 2

    def length_below(self, levels: Doubles) -> Doubles:
        """Return the length of the part of its support that is below each level."""
        lengths = np.r_[0, np.cumsum(self.highs - self.lows)]
        ends = np.c_[self.lows, self.highs].ravel()
        return np.interp(levels, ends, np.c_[lengths[:-1], lengths[1:]].ravel())


class TaperedNodes:
    """The nodes for an exponent ``s``, but for those whose log mass is below ``floor``."""

    def __init__(self, panels: Panels, s: float, floor: float) -> None:
        self.s, self.floor = s, floor
        self.panels = panels.cut(PARTS * (panels.parts_for(s, floor, 0) > 0))
        levels, is_heavy = self.panels.masses.levels, self.panels.masses.tilted(s) > floor
        slopes = PARTS * np.diff(levels) / np.diff(NODES)
        # For each three nodes in a row, the least slope that there may be between or beside them.
        least = np.minimum(np.abs(slopes[:, 1:]), np.abs(slopes[:, :-1])) - np.abs(np.diff(slopes))
        triples = np.lib.stride_tricks.sliding_window_view(levels, 3, axis=1)[is_heavy[:, 1:-1]]
        spans = np.ptp(triples, axis=1)
        self._least_slopes = least[is_heavy[:, 1:-1]]
        self._lows, self._highs = triples.min(axis=1) - spans, triples.max(axis=1) + spans
        self._steps = np.array([levels[:, :-1][is_heavy[:, 1:]], levels[:, 1:][is_heavy[:, 1:]]])

    def _taper(self, frequency: float) -> Taper | None:
        """Return the taper that changes nothing from a frequency on; None if it is 0."""
        is_slow = self._least_slopes * frequency < SLOW
        if not is_slow.any():
            return None
        return Taper(self._lows[is_slow], self._highs[is_slow], frequency)

    def count(self, low: float, high: float) -> float:
        """Return about how many nodes serve the frequencies of a band."""
        if (taper := self._taper(low)) is None:
            return 0.0
        lengths = np.abs(np.diff(taper.length_below(self._steps), axis=0))
        return float(SPARE_NODES * ORDER * lengths.sum() * (low + high) / RADIANS)

    def masses(self, low: float, high: float) -> tuple[Doubles, Doubles]:
        """Return the levels of those nodes, and the logs of their tapered masses."""
        if (taper := self._taper(low)) is None:
            return np.zeros(0), np.zeros(0)
        panels, found = self.panels, list[NodeMasses]()
        while len(panels.lows):
            # The taper itself has frequencies up to the lowest of the band.
            parts = panels.parts_for(self.s, self.floor, low + high)
            least, most = panels.masses.levels.min(axis=1), panels.masses.levels.max(axis=1)
            beyond = OVERHANG * (most - least)
            first = taper.highs.searchsorted(least - beyond)
            parts[first == taper.lows.searchsorted(most + beyond)] = 0
            found.append(panels.masses.at(parts == 1))
            panels = panels.cut(np.where(parts > 1, parts.clip(max=PARTS), 0))
        masses = joined(found)
        return masses.levels, masses.tilted(self.s) + np.log(taper.at(masses.levels))
