"""Two classes with independent discrete coordinates, which may be too many to sum over."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from sympy import Expr

from ...._exact.quantities import ONE, Value, to_ball, to_expr, total
from ...._numerics import arb, fmpq
from ...._numerics.caching import cached_property
from ...._numerics.status import Status
from ....distributions.distribution import Distribution
from ....errors import Undecided
from ..discrete import lattice
from ..discrete.ratio import DiscreteRatio, Edge
from ..rule import Rule
from .method import Method


class RatioInterval(NamedTuple):
    """The decision taken where f1/f0 is between two edges; None is 0 or infinity."""

    decision: int
    low: Edge | None
    high: Edge | None


class SortedRatios(Method):
    """The rule cuts the likelihood ratio, whose law is ``ratio``."""

    name = "sorted likelihood ratios"
    atom = "LatticeSum"
    status = Status.PROVED
    has_formula = True

    def __init__(self, classes: Sequence[Distribution], rule: Rule) -> None:
        super().__init__(classes, rule)
        self._ratios: dict[int, DiscreteRatio | None] = {}
        self._masses: dict[tuple[int, RatioInterval, int], fmpq | arb] = {}

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        if len(classes) != 2 or not classes[0].discrete:
            return None
        method = cls(classes, rule)
        return None if method._symbols or method._listed(lattice.FIRST_DEPTH) is None else method

    def _listed(self, depth: int) -> DiscreteRatio | None:
        whole = next((own for own in self._ratios.values() if own and not own.tails), None)
        if whole is None and depth not in self._ratios:
            self._ratios[depth] = DiscreteRatio.of(self.classes, depth)
        return whole or self._ratios[depth]

    @property
    def ratio(self) -> DiscreteRatio:
        """The law of the ratio, with any infinite tails cut off."""
        ratio = self._listed(lattice.FIRST_DEPTH)
        assert ratio is not None
        return ratio

    @cached_property
    def intervals(self) -> list[RatioInterval]:
        """The decisions in order of the ratio. A tie at a cut goes to the earliest."""
        parts, low = [], None
        for band in self.rule.bands:
            if band.high is None:
                parts.append(RatioInterval(band.decision, low, None))
                break
            below, above = Edge(band.high, False), Edge(band.high, True)
            tied = self.rule.best([ONE, band.high])
            parts += [RatioInterval(band.decision, low, below), RatioInterval(tied, below, above)]
            low = above
        runs = (list(run) for _, run in itertools.groupby(parts, lambda part: part.decision))
        return [run[0]._replace(high=run[-1].high) for run in runs]

    def vanishes(self, i: int, j: int) -> bool:
        ratio = self.ratio
        may_be_alone = ratio.alone[i] != 0 or len(ratio.open_ends) == 2
        if may_be_alone and j == self.rule.best_alone(i):
            return False
        intervals = (own for own in self.intervals if own.decision == j)
        return all(ratio.is_out_of_reach(own.low, own.high) for own in intervals)

    def _terms(
        self, weights: np.ndarray, ratio: DiscreteRatio, depth: int
    ) -> list[tuple[Value, Value | arb]]:
        """Return each weight that is not 0, with the mass that it multiplies."""
        terms: list[tuple[Value, Value | arb]] = []
        for truth, row in enumerate(weights):
            terms.append((row[self.rule.best_alone(truth)], ratio.alone[truth]))
            for interval in (own for own in self.intervals if row[own.decision] != 0):
                key = truth, interval, 0 if ratio.is_rational else depth
                if key not in self._masses:
                    self._masses[key] = ratio.mass(truth, interval.low, interval.high)
                terms.append((row[interval.decision], self._masses[key]))
        return [(weight, mass) for weight, mass in terms if weight != 0]

    def formula(self, weights: np.ndarray) -> Expr:
        if not (self.ratio.is_rational or self.ratio.are_apart):
            return super().formula(weights)
        terms = self._terms(weights, self.ratio, lattice.FIRST_DEPTH)
        return to_expr(
            total([weight * mass for weight, mass in terms if not isinstance(mass, arb)])
        )

    def _total(self, weights: np.ndarray, depth: int) -> arb:
        if (ratio := self._listed(depth)) is None:
            raise Undecided(lattice.TOO_MANY_POINTS)
        possible = (own for place, own in np.ndenumerate(weights) if not self.vanishes(*place))
        found = sum(map(to_ball, possible)) * lattice.left_out(ratio.tails, depth)
        terms = self._terms(weights, ratio, depth)
        for weight, mass in terms:
            found += to_ball(weight) * (mass if isinstance(mass, arb) else to_ball(mass))
        return found

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        reached = [depth for *_, depth in self._masses]
        return lattice.deepened(partial(self._total, weights), bits, reached)
