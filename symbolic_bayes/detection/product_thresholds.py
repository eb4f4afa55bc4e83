"""The likelihood-ratio test that meets a goal, for two classes with independent coordinates."""

import numpy as np

from .._numerics import arb, enclose, fmpq, to_fraction
from .._numerics.doubles import Doubles
from .._numerics.roots import find_root
from .._solvers.space.hellinger.product import QUICK_WORK, MassesAbout, ProductRatio
from .goals import Target, straddle
from .rounded import RoundedTest, at_an_end, snapped

ACCURACIES = (1e-3, 1e-8, 1e-15)  # of a tail, tried in turn until its excess is clear
CLEAR = 0.2  # the relative error of an excess from which the secant method can take a good step
LEVEL_BITS = 46
FIRST_DOUBT = 1e-6  # in that level; an atom can make the excess far steeper than its scale says
WIDENING = 4  # of the ball about a root, at each try
ROUGH_MISS = 1e-11  # a relative error past which the overlap is worth its work
ROUGH_ALARM = 1e-7  # past this one, the other class's tail would be as rough, and of no use


def readings(ratio: ProductRatio, goal: Target) -> RoundedTest:
    """Return the test that meets a goal."""
    found = at_an_end(goal, ratio.shared_mass(0), ratio.shared_mass(1))
    return found or _SearchOverAtoms(ratio, goal).readings()


class _SearchOverAtoms:
    """The false alarm falls with the log level, and jumps at each atom of the log ratio."""

    def __init__(self, ratio: ProductRatio, goal: Target) -> None:
        self.ratio, self.goal = ratio, goal
        self.atoms: dict[int, Doubles] = {}  # the lists seen so far, which many levels share

    def _split(self, truth: int, level: float, accuracy: float = ACCURACIES[-1]) -> MassesAbout:
        split = self.ratio.split(truth, level, accuracy, QUICK_WORK)
        self.atoms[id(split.atoms)] = split.atoms
        return split

    def _next_level(self, low: float, high: float, step: float) -> float | None:
        """Return the middle atom between two levels; without any, halve a gap of over two steps."""
        inside = np.concatenate([own[(low < own) & (own < high)] for own in self.atoms.values()])
        if len(inside):
            return float(np.quantile(inside, 0.5, method="lower"))
        return (low + high) / 2 if high - low > 2 * step else None

    def _excess(self, level: float, on_tie: int = 0) -> arb:
        """Return the log of how far a test has too many alarms. ``on_tie`` is 1 if a tie is one."""
        for accuracy in ACCURACIES:

            def miss(accuracy: float = accuracy) -> arb:
                other = self._split(1, level, accuracy)
                return other.below + (1 - on_tie) * other.tied

            null = self._split(0, level, accuracy)
            excess = self.goal.log_excess(null.above + on_tie * null.tied, miss)
            if excess.rad() < CLEAR * abs(excess.mid()):
                break
        return excess

    def readings(self) -> RoundedTest:
        """Bisect over the atoms, and if the goal is met at none, solve between two of them."""
        middle = self.ratio.moments(0.5)
        step = middle.variance**0.5 or 1.0
        near = middle.mean + step / 7  # off centre, where symmetry may put an atom

        def too_many(level: fmpq) -> bool:
            return self._excess(float(level)).mid() > 0

        ends = straddle(too_many, to_fraction(arb(near)), to_fraction(arb(step)))
        low, high = float(ends[0]), float(ends[1])
        while (level := self._next_level(low, high, step)) is not None:
            if self._excess(level) > 0:
                low = level
            elif self._excess(level, on_tie=1) < 0:
                high = level
            elif self._split(0, level).tied > 0:
                return self._at(arb(level, 2.0**-LEVEL_BITS * (1 + abs(level))), is_atom=True)
            else:
                break
        return self._at(self._root(low, high, min(step, 1)), is_atom=False)

    def _root(self, low: float, high: float, scale: float) -> arb:
        """Solve in doubles, and widen the root until the excess has a clear sign on each side."""

        def excess(level: float) -> float:
            ball = self._excess(level)
            return 0.0 if ball.contains(0) else float(ball)

        root = find_root(excess, low, high, rising=False, bits=LEVEL_BITS, floor=scale)
        unsettled = min(float(self._excess(root).rad()) / WIDENING, FIRST_DOUBT) * scale
        radius = max(2.0**-LEVEL_BITS * max(abs(root), scale), unsettled)
        while radius < high - low:
            if self._excess(root - radius) > 0 > self._excess(root + radius):
                break
            radius *= WIDENING
        return arb(root, radius)

    def _at(self, level: arb, is_atom: bool) -> RoundedTest:
        """Go from the test at a level along the ROC, whose slope is the threshold, to the goal."""
        null = self._split(0, float(level))
        is_rough = not is_atom and null.above.rad() > ROUGH_ALARM * null.above.mid()
        other = self._split(1, float(level), ACCURACIES[0 if is_rough else -1])
        threshold = level.exp()
        miss, detection = other.below + other.tied, other.above + (1 - self.ratio.shared_mass(1))
        added = self.goal.step_along_roc(null.above, miss, threshold)
        chance = snapped(added / null.tied) if is_atom else None
        if chance is not None and chance == 1:  # the miss may be exactly 0
            miss = other.below
        else:
            miss -= threshold * added
        found = RoundedTest(
            threshold, null.above + added, detection + threshold * added, miss, chance
        )
        if miss.rad() <= ROUGH_MISS * miss.mid() or miss.is_zero():
            return found
        # For many counts the two tails have few digits, but the tangent that they give has many.
        size, weight, slope = enclose(self.goal.size), enclose(self.goal.weight), level.mid().exp()
        overlap = self.ratio.overlap(float(level), ACCURACIES[-1], QUICK_WORK)
        tangent = slope * (overlap - size) / (1 + weight * slope) + (threshold - slope) * added
        if tangent.rad() >= miss.rad():
            return found
        detection = min(found.detection, 1 - tangent, key=arb.rad)
        return RoundedTest(threshold, size + weight * tangent, detection, tangent, chance)
