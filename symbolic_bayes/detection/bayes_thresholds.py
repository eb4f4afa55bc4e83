"""The likelihood-ratio test that meets a goal, by a search over Bayes rules."""

import math
from functools import partial
from itertools import pairwise

from .._exact.quantities import ONE
from .._numerics import arb
from .._numerics.progress import Progress
from .._numerics.roots import find_root
from .._solvers.spec import ProblemSpec
from .bayes_rates import rate, shared_masses
from .goals import FIRST_LOG_LEVEL, Target, straddle
from .rounded import RoundedTest, at_an_end, snapped

LEVEL_BITS = 38  # fewer than a rate has, so that the rates tell the two ends of a bracket apart
SMOOTH_CHANGE = 2.0**-28  # of a false alarm across that bracket; a greater one may be a tie
WIDENINGS = 1, 2**6, 2**12, 2**18  # of the margin about a level that meets the goal to rounding


def readings(spec: ProblemSpec, goal: Target) -> RoundedTest:
    """Bracket the level, and go from one end along the ROC, whose slope it is, to the goal."""
    if found := at_an_end(goal, *shared_masses(spec)):
        return found
    with Progress("thresholds tried") as bar:
        low, high = _LevelSearch(spec, goal, bar).bracket()
    threshold = arb(low).union(arb(high)).exp()
    false_alarm, miss, detection = (rate(spec, high, *entry) for entry in ((0, 1), (1, 0), (1, 1)))
    added = goal.step_along_roc(false_alarm, miss, threshold)
    chance, gain = _tie_probability(spec, low, high, added), threshold * added
    miss = rate(spec, low, 1, 0) if chance == 1 else miss - gain  # it may be exactly 0
    return RoundedTest(threshold, false_alarm + added, detection + gain, miss, chance)


def _tie_probability(spec: ProblemSpec, low: float, high: float, added: arb) -> arb | None:
    """Return the share of a tie that adds so many false alarms; None if the bracket holds none."""
    more = rate(spec, low, 0, 1)
    inside = more - rate(spec, high, 0, 1)
    if not inside > SMOOTH_CHANGE * more:
        return None
    beside = rate(spec, 2 * low - high, 0, 1) - rate(spec, 2 * high - low, 0, 1) - inside
    if not 2 * abs(beside) < inside:  # the curve is only steep, as for classes that barely differ
        return None
    off_tie = arb(0, abs(beside).upper())
    return snapped((added + off_tie) / (inside + off_tie))


class _LevelSearch:
    """The excess of false alarms falls with the log level, and jumps at each tie."""

    def __init__(self, spec: ProblemSpec, goal: Target, bar: Progress) -> None:
        self.spec, self.goal, self.bar = spec, goal, bar
        self.excesses: dict[float, arb] = {}

    def bracket(self) -> tuple[float, float]:
        """Return close log levels with too many alarms, and with too few."""
        ends = straddle(lambda level: self._excess(float(level)) > 0, FIRST_LOG_LEVEL, ONE)
        low, root = map(float, ends)
        if self._excess(root) != 0:
            root = find_root(
                self._excess, low, root, rising=False, bits=LEVEL_BITS, floor=1, slope=self._to_tie
            )
        met = [level for level in self.excesses if self._excess(level) == 0]
        return self._about(met[0]) if met else self._ends()

    def _excess(self, level: float) -> float:
        if level not in self.excesses:
            miss = partial(rate, self.spec, level, 1, 0)
            self.excesses[level] = self.goal.log_excess(rate(self.spec, level, 0, 1), miss)
            self.bar.advance()
        return 0.0 if self.excesses[level].contains(0) else float(self.excesses[level])

    def _ends(self) -> tuple[float, float]:
        low = max(level for level in self.excesses if self._excess(level) > 0)
        return low, min(level for level in self.excesses if level > low)

    def _about(self, root: float) -> tuple[float, float]:
        """Widen a level until the signs are clear. If they never are, any level near it serves."""
        least = max(_margin(root), float(self.excesses[root].rad()))
        for margin in (least * factor for factor in WIDENINGS):
            if self._excess(root - margin) > 0 > self._excess(root + margin):
                return root - margin, root + margin
        return root - least, root + least

    def _to_tie(self, level: float) -> float:
        """Return the slope that steps just past the level of a chord, if the ROC has corners.

        It has if two levels give one test. A straight side has the level of its tie for its slope.
        """
        alarms = [rate(self.spec, tried, 0, 1) for tried in sorted(self.excesses)]
        if not any(a.overlaps(b) and 0 < a < 1 for a, b in pairwise(alarms)):
            return math.nan
        low, high = self._ends()
        rise = rate(self.spec, high, 1, 0) - rate(self.spec, low, 1, 0)
        chord = (rise / (rate(self.spec, low, 0, 1) - rate(self.spec, high, 0, 1))).log()
        excess = self._excess(level)
        past = math.copysign(float(chord.rad()) + _margin(level) / 2, excess)
        step = float(chord) + past - level
        return -excess / step if step else math.nan


def _margin(level: float) -> float:
    return 2.0**-LEVEL_BITS * max(abs(level), 1)
