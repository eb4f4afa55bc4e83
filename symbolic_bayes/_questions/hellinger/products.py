"""The Hellinger transform of classes with independent parts is the product of the parts' own."""

from collections.abc import Sequence

from sympy import Expr, Mul, S

from ..._exact.forms import power
from ..._exact.quantities import from_expr, less
from ..._numerics import arb, fmpq, precision
from ..._numerics.caching import cached_property
from ..._numerics.ladder import LEAST_BITS
from ..._solvers.space.hellinger.coordinate import Moments
from ..._solvers.space.hellinger.product import SUBJECT, ProductRatio, differing_pairs, ratio_of
from ..._solvers.space.methods.method import settled
from ...distributions.distribution import Distribution
from ...errors import Undecided
from .transform import HellingerTransform, Weights

MAX_INTEGRALS = 8  # factors that are found in balls, at about a tenth of a second each


class ProductTransform(HellingerTransform):
    """``factors`` has the transform of each distinct part, and how many such parts there are.

    A number that has no formula is found in doubles, for two classes.
    """

    def __init__(
        self, classes: Sequence[Distribution], factors: Sequence[tuple[HellingerTransform, Expr]]
    ) -> None:
        super().__init__(classes)
        self.factors = factors

    @cached_property
    def _ratio(self) -> ProductRatio | None:
        return ratio_of(differing_pairs(self.classes))

    @property
    def ratio(self) -> ProductRatio:
        """The law of the log ratio."""
        if self._ratio is None:
            raise Undecided(
                "these coordinates are too many, or a density is too slow to evaluate; "
                "use fewer, or bhattacharyya_bound"
            )
        return self._ratio

    def affinity_formula(self) -> Expr | None:
        is_long = len(self.factors) > MAX_INTEGRALS and self._ratio is not None
        if is_long and any(factor.affinity_formula() is None for factor, _ in self.factors):
            return None
        return Mul(*(power(factor.affinity(), count) for factor, count in self.factors))

    def _enclose_affinity(self, factor: Expr, bits: int) -> arb:
        return settled(super()._enclose_affinity(factor, bits), bits, SUBJECT)

    def least_formula(self, weights: Weights) -> Expr | None:
        null, other = weights
        if not self.factors:
            return null if less(from_expr(null), from_expr(other)) else other
        if len(self.factors) == 1:  # each observation takes its share of the odds
            ((factor, count),) = self.factors
            return null * factor.least((S.One, (other / null) ** (1 / count))) ** count
        return S.Zero if self._ratio and self._ratio.are_apart else None

    def enclose(self, exponents: Sequence[fmpq], bits: int) -> arb:
        """The ball is as narrow as doubles allow."""
        with precision(LEAST_BITS):
            return arb(0) if self.ratio.are_apart else self.ratio.transform(float(exponents[1]))

    def moments(self, s: float) -> Moments:
        return self.ratio.moments(s)

    def _enclose_least(self, weights: Weights, bits: int) -> arb:
        _, ball = self._least_by_moments(weights, bits)
        return settled(ball, bits, SUBJECT)
