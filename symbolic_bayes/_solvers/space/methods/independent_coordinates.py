"""Two classes with independent coordinates, by inverting the product of their transforms."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ...._exact.computed import fingerprint
from ...._exact.quantities import ONE, log, to_ball, to_double
from ...._numerics import arb, precision
from ...._numerics.caching import cached_property
from ...._numerics.ladder import DOUBLE_BITS
from ....distributions.distribution import Distribution
from ..hellinger.product import MAX_WORK, QUICK_WORK, SUBJECT, differing_pairs, ratio_of
from ..patterns.plain_error import Multiple, as_multiple_of_error
from ..rule import Rule
from .method import GUARD_BITS, Method, settled

MAX_QUICK_COORDINATES = 200  # that are distinct
LEVEL_ROUNDING = 2e-16  # relative, of a log ratio in doubles


class Cut(NamedTuple):
    """A value of log(f1/f0) at which the decision changes, and the decisions at and above it."""

    level: float
    tied: int
    above: int


class IndependentCoordinates(Method):
    """Every rule for two classes cuts the line of the log ratio, so only its law is needed."""

    name = "inversion of the coordinates' Hellinger transforms"
    atom = "InversionIntegral"

    def __init__(self, classes: Sequence[Distribution], rule: Rule) -> None:
        super().__init__(classes, rule)
        ratio = ratio_of(differing_pairs(classes))
        assert ratio is not None
        self.ratio = ratio
        self.is_quick = len(ratio.counts) <= MAX_QUICK_COORDINATES

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        if ratio_of(differing_pairs(classes)) is None:
            return None
        method = cls(classes, rule)
        return None if method._symbols else method

    @cached_property
    def _fingerprint(self) -> str:
        return fingerprint(self.ratio.fingerprint, self.rule.written_out())

    @cached_property
    def cuts(self) -> tuple[int, list[Cut]]:
        """The decision at the lowest ratios, and each change above them."""
        first, *others = self.rule.bands
        return first.decision, [
            Cut(to_double(log(band.low)), self.rule.best([ONE, band.low]), band.decision)
            for band in others
            if band.low is not None
        ]

    def enclose_quickly(self, weights: np.ndarray, bits: int) -> arb:
        return self.within(weights, bits, QUICK_WORK)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        max_work = MAX_WORK if bits <= DOUBLE_BITS else QUICK_WORK
        return settled(self.within(weights, bits, max_work), bits, SUBJECT)

    def within(self, weights: np.ndarray, bits: int, max_work: float) -> arb:
        """Enclose the sum to as many of these bits as some work gives."""
        accuracy = 2.0 ** -(min(bits, DOUBLE_BITS) + 2)
        with precision(bits + 2 * GUARD_BITS + DOUBLE_BITS):
            if (multiple := self._as_multiple_of_error(weights)) is not None:
                error = self._error(accuracy, max_work)
                return to_ball(multiple.constant) + to_ball(multiple.scale) * error
            terms = (
                to_ball(weight) * self._probability(truth, decision, accuracy, max_work)
                for (truth, decision), weight in np.ndenumerate(weights)
                if weight != 0
            )
            return sum(terms, arb(0))

    def _as_multiple_of_error(self, weights: np.ndarray) -> Multiple | None:
        if self.rule.gains is None or len(self.cuts[1]) != 1:
            return None
        return as_multiple_of_error(weights, self.rule)

    def _error(self, accuracy: float, max_work: float) -> arb:
        """Enclose the error under priors in proportion to the gains, which is one overlap."""
        gains, (_, (cut,)) = self.rule.gains, self.cuts
        assert gains is not None
        overlap = self.ratio.overlap(cut.level, accuracy, max_work)
        prior = to_ball(gains[0]) / to_ball(gains[0] + gains[1])
        return prior * overlap * arb(1, abs(cut.level) * LEVEL_ROUNDING)

    def _probability(self, truth: int, decision: int, accuracy: float, max_work: float) -> arb:
        """Enclose P(decision | truth): where the class is alone, between two cuts, and at them."""
        shared, (lowest, cuts) = self.ratio.shared_mass(truth), self.cuts
        found = 1 - shared if decision == self.rule.best_alone(truth) else arb(0)
        splits = [self.ratio.split(truth, cut.level, accuracy, max_work) for cut in cuts]
        found += sum(split.tied for split, cut in zip(splits, cuts) if cut.tied == decision)
        for k, own in enumerate([lowest, *(cut.above for cut in cuts)]):
            if own != decision:
                continue
            if k == 0:
                found += splits[0].below if cuts else shared
            elif k == len(cuts):
                found += splits[-1].above
            else:
                low, high = splits[k - 1 : k + 1]
                forms = low.above - high.above - high.tied, high.below - low.below - low.tied
                found += min(forms, key=lambda ball: ball.rad())
        return found
