"""The Hellinger transform of classes with independent parts is the product of the parts' own."""

from collections.abc import Sequence

from sympy import Expr, Mul, S

from ..._exact.forms import power
from ..._exact.quantities import from_expr, less
from ..._numerics import arb, fmpq, precision
from ..._numerics.ladder import LEAST_BITS
from ..._solvers.space.hellinger.product import SUBJECT
from ..._solvers.space.methods.method import settled
from ...distributions.distribution import Distribution
from .transform import HellingerTransform, Weights, within_reach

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

    def affinity_formula(self) -> Expr | None:
        is_long = len(self.factors) > MAX_INTEGRALS and self.product_ratio is not None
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
        return S.Zero if self.product_ratio and self.product_ratio.are_apart else None

    def enclose(self, exponents: Sequence[fmpq], bits: int) -> arb:
        """The ball is as narrow as doubles allow."""
        with precision(LEAST_BITS):
            ratio = within_reach(self.product_ratio)
            return arb(0) if ratio.are_apart else ratio.transform(float(exponents[1]))

    def _enclose_least(self, weights: Weights, bits: int) -> arb:
        _, ball = self._least_by_moments(weights, bits)
        return settled(ball, bits, SUBJECT)
