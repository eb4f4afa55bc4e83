"""The Hellinger transform of normal classes, whose product of powers is again a normal density."""

import math
from collections.abc import Sequence
from functools import partial, reduce
from operator import add

import numpy as np
import sympy
from sympy import Expr, Rational, S

from ..._exact import matrices
from ..._exact.forms import exponential, power
from ..._exact.quantities import ONE, from_expr, less, log, to_expr
from ..._numerics import arb, converge, fmpq
from ..._numerics.caching import cached_property
from ..._numerics.ladder import DOUBLE_BITS
from ..._solvers.space.hellinger.coordinate import Moments
from ..._solvers.space.methods.pairs.ratio import Convert, LogRatio
from ..._solvers.space.methods.pairs.spectra import Spectrum
from ..._solvers.space.reduction import by_support
from ...distributions.multivariate.normal import MultivariateNormal
from ...errors import TooFewDigits
from .transform import HellingerTransform, Weights

# In more dimensions, exact determinants say less than the value: for two classes, and for more.
MAX_PAIR_DIMENSION, MAX_DIMENSION = 12, 3


class NormalsTransform(HellingerTransform):
    """With precisions P_i, let P and b be the sums of s_i P_i and s_i P_i m_i. Then 2 log H is

    b' inv(P) b - log det P - the sum of s_i (m_i' P_i m_i - log det P_i).

    For two classes it is the cumulant function of the log ratio, which the error inverts.
    """

    def __init__(self, classes: Sequence[MultivariateNormal]) -> None:
        super().__init__(classes)
        self.are_apart = len(by_support(classes)) > 1
        # In the coordinates of their affine support. If that is one point, any shared law will do.
        self.laws = [law.reduced if law.rank else MultivariateNormal([0], [[1]]) for law in classes]

    @cached_property
    def ratio(self) -> LogRatio:
        """The law of the log ratio of two classes."""
        return LogRatio(*self.laws)

    def affinity_formula(self) -> Expr | None:
        if self.are_apart:
            return S.Zero
        laws, count = self.laws, len(self.laws)
        most = MAX_PAIR_DIMENSION if count == 2 else MAX_DIMENSION
        is_long = laws[0].dimension > most or any(law.is_rounded for law in laws)
        if is_long and not any(law.free_symbols for law in laws):
            return None
        means = [law.mean_values - laws[0].mean_values for law in laws]
        scaled = [law.precision_values @ mean for law, mean in zip(laws, means)]
        precision = reduce(add, (law.precision_values for law in laws)) / count
        b = reduce(add, scaled) / count
        square = b @ matrices.solve(precision, b[:, None])[:, 0]
        exponent = (square - sum(map(np.dot, means, scaled)) / count) / 2
        determinant = matrices.determinant(precision)
        volumes = math.prod(law.determinant * determinant for law in laws)
        front = power(matrices.short_expr(ONE / volumes), Rational(1, 2 * count))
        return front * exponential(matrices.short_expr(exponent))

    def least_formula(self, weights: Weights) -> Expr | None:
        """For one covariance, log H is a parabola."""
        if self.are_apart:
            return S.Zero
        if not self.ratio.shared:
            return None
        null, other = weights
        square, log_odds = self.ratio.squared_distance, log(from_expr(null / other))
        if null == other:
            return sympy.exp(matrices.short_expr(square / -8)) * null
        if not less(2 * log_odds, square):  # the least is at an end
            return other
        if not less(-square, 2 * log_odds):
            return null
        exponent = -to_expr(square) / 8 - to_expr(log_odds) ** 2 / (2 * to_expr(square))
        return power(null * other, S.Half) * sympy.exp(exponent)

    def moments(self, s: float) -> Moments:
        if self.ratio.in_doubles is None:
            raise TooFewDigits("the covariances are beyond the range of doubles")
        form = self.ratio.in_doubles.log_ratio(0)
        return Moments(form.cumulant(np.array([s]))[0].real, *form.derivatives(s))

    def enclose(self, exponents: Sequence[fmpq], bits: int) -> arb:
        if len(exponents) == 2:
            return self.ratio.evaluate(partial(_of_pair, exponents[1]), bits, stationary=True)
        return converge(partial(_of_several, self.laws, exponents), bits, "the affinity")


def _of_pair(s: fmpq, spectrum: Spectrum, convert: Convert) -> arb:
    form = spectrum.log_ratio(0)
    rounding = (
        2.0**-DOUBLE_BITS * (1 + form.offset_size + abs(float(form.offset)))
        if form.in_doubles
        else 0
    )
    return (arb(form.cumulant(np.array([convert(s)]))[0].real) + arb(0, rounding)).exp()


def _of_several(laws: Sequence[MultivariateNormal], exponents: Sequence[fmpq]) -> arb:
    precisions, scaled, own_terms = [], [], arb(0)
    for law, s in zip(laws, map(arb, exponents)):
        covariance = matrices.to_ball_matrix(law.values[1])
        mean = matrices.to_ball_matrix(law.mean_values[:, None])
        precisions.append(covariance.inv(nonstop=True) * s)
        scaled.append(precisions[-1] * mean)
        own_terms += (mean.transpose() * scaled[-1])[0, 0] + s * covariance.det().log()
    precision, b = reduce(add, precisions), reduce(add, scaled)
    square = (b.transpose() * precision.solve(b, nonstop=True))[0, 0]
    return ((square - own_terms - precision.det().log()) / 2).exp()
