"""Three or more normal classes in any dimension, by inverting their Hellinger transform.

With g_i the weighted densities, the error is the sum over pairs of the integral of min(g_i, g_j),
less the same over triples, plus that over fours, and so on. A pair is two normal classes. Triples
and fours are inversion integrals in doubles. Larger sets must be negligible.

Those terms are slow for four classes that are nearly equal. Then the integral of max(g_i) is found
instead, by adding the excess of each class over those before it, which is small.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Self

import numpy as np
from sympy import Expr

from ...._exact import matrices
from ...._exact.computed import NumericConstant
from ...._exact.quantities import ONE, ZERO, Value, log, to_ball, to_double, total
from ...._numerics import arb, bits_for, precision
from ...._numerics.caching import cached_property
from ...._numerics.status import Status
from ....distributions.distribution import Distribution
from ....distributions.independent import Independent
from ....distributions.multivariate.normal import MultivariateNormal, all_regular
from ....distributions.multivariate.recognition import simplest_product
from ....errors import Undecided
from ...solution import DEFAULT_DIGITS
from ..hellinger import inversion
from ..hellinger.confusion import Confusion, others, region
from ..hellinger.inversion import Inversion
from ..hellinger.kernels import Poles
from ..hellinger.normal import NormalTransform
from ..hellinger.series import (
    MAX_WORK,
    QUICK_WORK,
    SHOWN_DIGITS,
    SeriesTerm,
    Subseries,
    Subset,
    summed,
)
from ..rule import Rule
from .method import GUARD_BITS, Method, settled
from .pairs.pair import NormalPair

MAX_CLASSES = 32  # bounding all their pairs takes about half a second
MAX_DIMENSION = 200  # an eigendecomposition for each direction then takes seconds in all
PAIR_GUARD_BITS = 6  # the pairs' errors may add to half the number of classes times the error
PAIR_WORK = 200_000
NEGLIGIBLE = 1e-5  # of the largest pair's bound, for a term to leave a few digits alone
MAX_TRIPLES = 200  # that are not negligible, with a four counting as many as it costs
TRIPLES_IN_A_FOUR = 20
NARROW_PEAK = 0.3  # the width below which the excesses of four classes settle before the minima
LARGE_OVERLAP = 0.01  # of the gains; with less, taking the excesses from them would cancel


class SeveralNormals(Method):
    """The rule must take the largest weighted density."""

    name = "inversion of the Hellinger transform"
    atom = "InversionIntegral"
    classes: Sequence[MultivariateNormal]

    def __init__(self, classes: Sequence[Distribution], rule: Rule) -> None:
        super().__init__(classes, rule)
        self._minima: dict[Subset, SeriesTerm] = {}
        self._rough_minima: dict[Subset, SeriesTerm] = {}
        self._excesses: dict[int, dict[Subset, SeriesTerm]] = defaultdict(dict)
        self._pair_bits = 0

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        if not 3 <= len(classes) <= MAX_CLASSES or classes[0].dimension > MAX_DIMENSION:
            return None
        if classes[0].dimension > 2:  # repeated observations; in the plane they have more digits
            classes = [simplest_product(c) if isinstance(c, Independent) else c for c in classes]
        if not all_regular(classes) or rule.gains is None:
            return None
        method = cls(classes, rule)
        return None if method._symbols else method

    def _inversion(
        self, members: Sequence[int], kernel: Poles, is_rough: bool = False
    ) -> Inversion:
        """A class whose exponent is fixed comes first, and is not weighted."""
        gains = [ONE] * kernel.fixed + list(self.rule.gains[list(members[kernel.fixed :])])
        log_gains = np.array([to_double(log(gain)) for gain in gains])
        transform = NormalTransform([self.classes[i] for i in members], log_gains)
        return Inversion(transform, kernel, is_rough)

    def _minimum(self, subset: Subset, is_rough: bool = False) -> SeriesTerm:
        """Return the integral of the least of some weighted densities."""
        found = self._inversion(subset, Poles.of_minimum(len(subset)), is_rough)
        return _PairMinimum(self, subset, found.bound) if len(subset) == 2 else found.term()

    def _excess(self, winner: int, rivals: Subset) -> Inversion:
        """Return the integral of what a weighted density has above the largest of some others."""
        return self._inversion((winner, *rivals), Poles.of_excess(len(rivals)))

    def _excess_term(self, winner: int, rivals: Subset) -> SeriesTerm:
        return self._excess(winner, rivals).term()

    @cached_property
    def winners(self) -> list[int]:
        """The classes that are not known to lose everywhere."""
        contenders = self.rule.contenders(self.classes)
        if len(contenders) == 1:
            return contenders
        return [
            j
            for j in contenders
            if not self._inversion(*region(j, j, others(contenders, j), ())).is_zero
        ]

    def vanishes(self, i: int, j: int) -> bool:
        return all(self.rule.own[winner] != j for winner in self.winners)

    @cached_property
    def is_quick(self) -> bool:
        """Whether few triples and fours bear on the first digits, and no larger set does."""
        return self._cost <= MAX_TRIPLES

    @cached_property
    def _cost(self) -> float:
        """The cost of the terms that are not negligible, in triples; infinite if five overlap."""
        if len(self.winners) <= inversion.MAX_CLASSES:
            return 0
        pairs: list[Subset] = list(itertools.combinations(self.winners, 2))
        small = NEGLIGIBLE * max(map(self._bound, pairs))
        pending, cost = [pair for pair in pairs if self._bound(pair) > small], 0
        while pending and cost <= MAX_TRIPLES:
            subset = pending.pop()
            if len(subset) > inversion.MAX_CLASSES:
                return math.inf
            cost += {2: 0, 3: 1, 4: TRIPLES_IN_A_FOUR}[len(subset)]
            for added in (i for i in self.winners if i > subset[-1]):
                parts = [*((i, added) for i in subset), (*subset, added)]
                if all(self._bound(part) > small for part in parts):
                    pending.append((*subset, added))
        return cost

    def _bound(self, subset: Subset) -> arb:
        if subset not in self._minima:
            self._minima[subset] = self._minimum(subset)
        return self._minima[subset].ball.upper()

    @cached_property
    def status(self) -> Status:
        return Status.CONVERGED if self.is_quick else Status.ESTIMATED

    def terms(self) -> dict[Subset, arb]:
        """Return the integral of the least weighted density for each set that bears on the risk."""
        bits = bits_for(SHOWN_DIGITS)
        self._pair_bits = bits + PAIR_GUARD_BITS
        with precision(bits + GUARD_BITS):
            self._by_minima(arb(0), arb(1), bits, QUICK_WORK)
        started = sorted((s for s, term in self._minima.items() if term.is_started), key=len)
        return {subset: self._minima[subset].ball for subset in started}

    def sum_of_terms(self, factors: Mapping[int, float], bits: int) -> arb:
        """Return the terms of all the sets of some sizes, each size with its own factor."""
        self._pair_bits = bits + PAIR_GUARD_BITS
        is_rough = bits <= inversion.ROUGH_BITS
        terms = self._rough_minima if is_rough else self._minima
        minimum = partial(self._minimum, is_rough=is_rough)
        with precision(bits + GUARD_BITS):
            roots = [
                Subseries(arb(factor), subset, (), terms, minimum)
                for size, factor in factors.items()
                for subset in itertools.combinations(range(len(self.classes)), size)
            ]
            return summed(arb(0), roots, bits, MAX_WORK)

    def overlap(self) -> Expr | None:
        if len(self.classes) > inversion.MAX_CLASSES:
            return None
        return NumericConstant("Overlap", self._fingerprint, self._enclose_overlap)

    def _enclose_overlap(self, bits: int) -> arb:
        count = len(self.classes)
        return settled(self.sum_of_terms({count: count}, bits), bits, "this overlap")

    def formula(self, weights: np.ndarray) -> Expr:
        if not self.is_quick:
            raise Undecided(
                f"too many of these {len(self.classes)} classes overlap at once for their error to "
                "have many digits; use error_estimate, which also gives the confusion matrix"
            )
        return super().formula(weights)

    def enclose_quickly(self, weights: np.ndarray, bits: int) -> arb:
        return self._sum(weights, bits, QUICK_WORK)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        # Digits beyond a double come only where triples hardly matter, which little work shows.
        # Long pairs are slow, so they wait until that is seen.
        in_doubles = bits_for(DEFAULT_DIGITS + 1)
        # The same holds for more than a few digits where five classes overlap.
        is_likely = bits <= in_doubles and (math.isfinite(self._cost) or 2.0**-bits > NEGLIGIBLE)
        max_work = MAX_WORK if is_likely else QUICK_WORK
        if len(self.winners) > 3 and np.count_nonzero(weights != 0) == 1:
            max_work /= len(self.winners)  # one entry of many, each as slow as the error
        subject = f"these {len(self.classes)} normal classes"
        for wanted in sorted({min(bits, in_doubles), bits}):
            ball = settled(self._sum(weights, wanted, max_work), wanted, subject)
        return ball

    def _sum(self, weights: np.ndarray, bits: int, max_work: float) -> arb:
        weights = weights[:, [self.rule.own[winner] for winner in self.winners]]
        self._pair_bits = bits + PAIR_GUARD_BITS
        with precision(bits + GUARD_BITS):
            if (risk := self._as_risk(weights)) is not None:
                constant, factor = map(to_ball, risk)
                series = self._by_excesses if self._are_four_alike else self._by_minima
                return series(constant, factor, bits, max_work)
            entries = [
                (to_ball(weight), truth, self.winners[k])
                for (truth, k), weight in np.ndenumerate(weights)
                if weight != 0
            ]
            return self._confusion.enclose(entries, bits, max_work)

    @cached_property
    def _confusion(self) -> Confusion:
        return Confusion(self._inversion, self.rule.gains, self.winners, self._are_four_alike)

    @cached_property
    def _are_four_alike(self) -> bool:
        count = len(self.winners)
        if count != inversion.MAX_CLASSES:
            return False
        least = self._inversion(self.winners, Poles.of_minimum(count))
        whole = to_ball(total(list(self.rule.gains)))
        return least.peak_width < NARROW_PEAK and least.bound > LARGE_OVERLAP * whole

    def _by_minima(self, constant: arb, factor: arb, bits: int, max_work: float) -> arb:
        """Return a constant plus a multiple of the gain that is lost."""
        roots = [
            Subseries(factor, (i, j), self.winners[k + 1 :], self._minima, self._minimum)
            for k, j in enumerate(self.winners)
            for i in self.winners[:k]
        ]
        return summed(constant, roots, bits, max_work)

    def _by_excesses(self, constant: arb, factor: arb, bits: int, max_work: float) -> arb:
        """Return the same. Each class loses its gain, less its excess over those before it."""
        roots, order = [], self._by_falling_excess
        for k, j in enumerate(order[1:], 1):
            constant += factor * to_ball(self.rule.gains[j])
            earlier = tuple(order[:k])
            term = partial(self._excess_term, j)
            roots.append(Subseries(-factor, earlier, (), self._excesses[j], term))
        return summed(constant, roots, bits, max_work)

    @cached_property
    def _by_falling_excess(self) -> list[int]:
        """The winners, so ordered that the slowest term, the last one's excess, is the smallest."""

        def size(j: int) -> float:
            return self._excess(j, others(self.winners, j)).log_size

        return sorted(self.winners, key=size, reverse=True)

    def _as_risk(self, weights: np.ndarray) -> tuple[Value, Value] | None:
        """If the sum is a constant plus a multiple of the gain that is lost, return the two."""
        constants, factors = [], []
        for i, row in enumerate(weights):
            right = self.winners.index(i) if i in self.winners else None
            wrong = row if right is None else np.delete(row, right)
            if not all(matrices.vanishes(weight - wrong[0]) for weight in wrong):
                return None
            constants.append(row[right or 0])
            if right is not None and len(wrong):
                factors.append((wrong[0] - row[right]) / self.rule.gains[i])
        if not all(matrices.vanishes(factor - factors[0]) for factor in factors):
            return None
        return total(constants), factors[0] if factors else ZERO


class _PairMinimum:
    """The term of two classes, which has any number of digits."""

    def __init__(self, method: SeveralNormals, pair: Subset, bound: arb) -> None:
        self.method, self.ball, self.bits, self.work = method, bound * arb(0.5, 0.5), 0, 0
        rule = Rule.plain(method.rule.gains[list(pair)])
        self.enclose = partial(
            NormalPair([method.classes[i] for i in pair], rule).enclose, rule.risks
        )

    @property
    def is_started(self) -> bool:
        return self.bits > 0

    @property
    def reducible_error(self) -> arb:
        return self.ball.rad() if self.bits < self.method._pair_bits else arb(0)

    def refine(self) -> None:
        self.bits, self.work = self.method._pair_bits, PAIR_WORK
        self.ball = self.enclose(self.bits)
