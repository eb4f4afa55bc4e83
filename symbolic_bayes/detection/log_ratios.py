"""Thresholds and areas for two normal classes, from the law of their log ratio."""

from functools import partial

import numpy as np

from .._exact.quadratic_forms import completed
from .._exact.quantities import exp, to_ball
from .._inputs.values import to_value
from .._numerics import arb, converge, fmpq, precision, to_fraction
from .._numerics.balls import magnitude
from .._numerics.caching import cached_property
from .._numerics.contour import ChiSquaredForm, upper_tail
from .._numerics.doubles import Doubles
from .._numerics.ladder import LEAST_BITS
from .._numerics.roots import Bracket
from .._solvers.space.methods.pairs.ratio import Convert, LogRatio
from .._solvers.space.methods.pairs.spectra import Spectrum
from .areas import absolute_bits, area_by_levels
from .goals import Target, straddle
from .results import Test
from .tracing import SPREAD, Point, traced

DRAWING_BITS = 30  # far finer than a picture, and within the reach of doubles
ROUGH_BITS = 38  # doubles usually give a tail so many
AREA_GUARD_BITS = 10  # for the length of an integral, and again for rounding in a tail


class ThresholdSearch:
    """Finds the log threshold at which a goal is met. Each probability is monotone in it."""

    def __init__(self, ratio: LogRatio, goal: Target) -> None:
        self.ratio, self.goal = ratio, goal

    def __reduce__(self) -> tuple[type, tuple[LogRatio, Target]]:
        return ThresholdSearch, (self.ratio, self.goal)

    def log_threshold(self, bits: int) -> arb:
        """Enclose the log threshold."""

        def enclose() -> arb:
            shift, bracket = self._bracket
            level = bracket.ball() + shift
            # Symmetry can make it 0, which no precision shows; its exponential is still right.
            return arb(0) if level.contains(0) and level.rad() < arb(2) ** -(bits + 16) else level

        return converge(enclose, bits, "the threshold of this test")

    def probability(self, truth: int, side: int, bits: int) -> arb:
        """Enclose the probability, under one class, of an alarm (side 1) or of none (side -1)."""

        def enclose() -> arb:
            shift, bracket = self._bracket
            bracket.ball()
            first, last = (
                _tail(self.ratio, truth, side, end + shift) for end in (bracket.low, bracket.high)
            )
            return first.union(last)

        return converge(enclose, bits, "a probability of this test")

    def _excess(self, level: fmpq) -> arb:
        miss = partial(_tail, self.ratio, 1, -1, level)
        return self.goal.log_excess(_tail(self.ratio, 0, 1, level), miss)

    @cached_property
    def _bracket(self) -> tuple[fmpq, Bracket]:
        """A shift that keeps the root away from 0, and the bracket of the shifted root."""
        with precision(LEAST_BITS):
            mean, variance = map(arb, self.ratio.spectrum().log_ratio(0).derivatives(0))
            step = to_fraction(variance.sqrt())
            near = to_fraction(mean) + step / 7  # off centre, where symmetry may put the root

        def too_many(level: fmpq) -> bool:
            return converge(partial(self._excess, level), 2, "the false alarm") > 0

        low, high = straddle(too_many, near, step)
        shift, width = 2 * low - high, high - low
        bracket = Bracket(lambda u: self._excess(to_fraction(u) + shift), width, 2 * width, False)
        return shift, bracket


def _tail(ratio: LogRatio, truth: int, side: int, log_level: fmpq) -> arb:
    """A tail beyond a bound on the ratio may settle at no precision, but its complement does."""
    cut, spectrum = exp(log_level), ratio.spectrum()
    tail = ratio.tail(truth, cut, side, spectrum, to_ball)
    return tail if tail.is_finite() else 1 - ratio.tail(truth, cut, -side, spectrum, to_ball)


def roc_points(ratio: LogRatio) -> tuple[Doubles, Doubles]:
    """Trace the curve from levels that are spread over the law of the log ratio in each class."""

    def point_at(level: float) -> Point:
        false_alarm, detection = (
            float(ratio.evaluate(partial(ratio.tail, truth, exp(to_value(level)), 1), DRAWING_BITS))
            for truth in (0, 1)
        )
        return false_alarm, detection

    levels = []
    for law in (ratio.spectrum().log_ratio(0), -ratio.spectrum().swapped().log_ratio(0)):
        mean, variance = map(float, law.derivatives(0))
        levels += [mean + variance**0.5 * deviations for deviations in SPREAD]
    return traced(point_at, levels)


def whole_area(spectrum: Spectrum, convert: Convert) -> arb:
    """Return the probability that a signal's log ratio exceeds a null's, by the law of the gap."""
    null, other = -spectrum.log_ratio(0), -spectrum.swapped().log_ratio(0)
    weights, dof, variances = (np.concatenate(pair) for pair in zip(null[:3], other[:3]))
    offset, size = null.offset + other.offset, null.offset_size + other.offset_size
    return upper_tail(ChiSquaredForm(weights, dof, variances, offset, size))


def partial_area(ratio: LogRatio, test: Test, bits: int) -> arb:
    """Return the area under the ROC up to a Neyman-Pearson test."""
    bits = absolute_bits(test, bits)

    def false_alarm(level: arb) -> arb:
        """Find it in doubles, and again in balls if its share of the area needs more bits."""
        tail = partial(ratio.tail, 0, exp(to_fraction(level)), 1)
        rough = ratio.evaluate(tail, ROUGH_BITS).mid()
        needed = bits + AREA_GUARD_BITS + magnitude(rough * rough * level.exp())
        if needed <= ROUGH_BITS:
            return rough
        with precision(needed + AREA_GUARD_BITS):
            return _tail(ratio, 0, 1, to_fraction(level)).mid()

    with precision(bits + 32):
        _, centre, stationary = completed(ratio.coefficients)
        kinks = [] if centre is None else [to_ball(stationary).mid()]
        return area_by_levels(lambda low, high: false_alarm, kinks, test, bits)
