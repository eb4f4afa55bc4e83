"""Two classes with independent coordinates, by inverting the product of their transforms."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from ...._exact import matrices
from ...._exact.computed import fingerprint
from ...._exact.quantities import ONE, Value, log, to_ball, to_double
from ...._numerics import arb, precision
from ...._numerics.caching import cached_property
from ...._numerics.ladder import DOUBLE_BITS
from ....distributions.distribution import Distribution
from ..hellinger.product import MAX_WORK, QUICK_WORK, SUBJECT, differing_pairs, ratio_of
from ..rule import Rule
from .method import GUARD_BITS, Method, settled

MAX_QUICK_COORDINATES = 200  # that are distinct
LEVEL_ROUNDING = 2e-16  # relative, of a log ratio in doubles


class Cut(NamedTuple):
    """A value of f1/f0 at which the decision changes, and the decisions below, at and above it."""

    ratio: Value
    below: int
    tied: int
    above: int

    @property
    def level(self) -> float:
        """The log of the ratio."""
        return to_double(log(self.ratio))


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
    def cuts(self) -> list[Cut]:
        """The changes of decision, by rising ratio."""
        return [
            Cut(above.low, below.decision, self.rule.best([ONE, above.low]), above.decision)
            for below, above in pairwise(self.rule.bands)
            if above.low is not None
        ]

    def enclose_quickly(self, weights: np.ndarray, bits: int) -> arb:
        return self.within(weights, bits, QUICK_WORK)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        max_work = MAX_WORK if bits <= DOUBLE_BITS else QUICK_WORK
        return settled(self.within(weights, bits, max_work), bits, SUBJECT)

    def within(self, weights: np.ndarray, bits: int, max_work: float) -> arb:
        """Enclose the sum to as many of these bits as some work gives."""
        accuracy = 2.0 ** (1 - min(bits, DOUBLE_BITS + 3))
        with precision(bits + 2 * GUARD_BITS + DOUBLE_BITS):
            if self._is_continuous(weights):
                return self._by_overlaps(weights, accuracy, max_work)
            terms = (
                to_ball(weight) * self._probability(truth, decision, accuracy, max_work)
                for (truth, decision), weight in np.ndenumerate(weights)
                if weight != 0
            )
            return sum(terms, arb(0))

    def _is_continuous(self, weights: np.ndarray) -> bool:
        """Whether a point's share of the sum has no jump at any cut, as for the risk itself."""
        for cut in self.cuts:
            null, other = weights[:, [cut.below, cut.tied, cut.above]]
            shares = null + other * cut.ratio
            if not all(matrices.vanishes(share - shares[0]) for share in shares[1:]):
                return False
        ends = self.rule.bands[0].decision, self.rule.bands[-1].decision
        return all(
            matrices.vanishes(row[end] - row[self.rule.best_alone(truth)])
            for truth, (row, end) in enumerate(zip(weights, ends))
        )

    def _by_overlaps(self, weights: np.ndarray, accuracy: float, max_work: float) -> arb:
        """Enclose such a sum by one overlap for each cut, which needs less work than its masses."""
        first, last = self.rule.bands[0].decision, self.rule.bands[-1].decision
        found = to_ball(weights[0, first] + weights[1, last])
        for cut in self.cuts:
            overlap = self.ratio.overlap(cut.level, accuracy, max_work)
            overlap *= arb(1, abs(cut.level) * LEVEL_ROUNDING)
            found += to_ball(weights[0, cut.above] - weights[0, cut.below]) * overlap
        return found

    def _probability(self, truth: int, decision: int, accuracy: float, max_work: float) -> arb:
        """Enclose P(decision | truth): where the class is alone, between two cuts, and at them."""
        shared, cuts = self.ratio.shared_mass(truth), self.cuts
        found = 1 - shared if decision == self.rule.best_alone(truth) else arb(0)
        splits = [self.ratio.split(truth, cut.level, accuracy, max_work) for cut in cuts]
        found += sum(split.tied for split, cut in zip(splits, cuts) if cut.tied == decision)
        for k, band in enumerate(self.rule.bands):
            if band.decision != decision:
                continue
            if k == 0:
                found += splits[0].below if cuts else shared
            elif k == len(cuts):
                found += splits[-1].above
            else:
                low, high = splits[k - 1 : k + 1]
                forms = low.above - high.above - high.tied, high.below - low.below - low.tied
                found += min(forms, key=arb.rad)
        return found
