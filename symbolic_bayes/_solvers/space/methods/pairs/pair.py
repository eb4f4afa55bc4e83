"""Two classes in any dimension. Whatever the loss, the rule cuts the likelihood ratio."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
import sympy
from sympy import Expr

from ....._exact import matrices
from ....._exact.cancellation_safe import CancellationSafe
from ....._exact.quantities import (
    BASE_BITS,
    ZERO,
    Value,
    accurate_ball,
    from_expr,
    log,
    sign,
    to_ball,
    to_expr,
)
from ....._numerics import arb, precision
from ....._numerics.caching import cached_property
from ....._numerics.contour import capped_exponential
from ....._numerics.status import Status
from .....distributions.distribution import Distribution
from .....distributions.multivariate.elliptical import Elliptical
from .....distributions.multivariate.normal import MultivariateNormal, all_regular
from ...rule import Band, Rule
from ...statistics import smallest_statistic
from ..constant import ConstantDecision
from ..line import AlongLine, Radial
from ..method import GUARD_BITS, Method
from ..sufficient_statistic import SufficientStatistic
from .ratio import Convert, LogRatio, Ratio
from .spectra import Spectrum

MAX_CONTOUR_BITS = 100  # with one covariance, the formula in Phi is quicker beyond these
MAX_REDUCED_DIMENSION = 8  # in more, exact algebra costs more than the inversion in doubles


class TwoClasses(Method):
    """Two classes that differ, and whose likelihood ratio has a known law."""

    ratio: Ratio[Elliptical]

    @property
    def bands(self) -> list[Band]:
        """The decisions in order of f1/f0."""
        return self.rule.bands

    def _masses(self, weights: np.ndarray) -> tuple[Value, list[tuple[int, Value, Band]]]:
        """Return the sum as a constant, and each mass of a band with its class and its weight."""
        bands = self.bands
        if not self.has_formula and len(bands) > 1 and not self._symbols:
            bands = [b for b in bands if b.low is None or not self.ratio.never(b.low, 1)]
            bands = [b for b in bands if b.high is None or not self.ratio.never(b.high, -1)]
        if len(bands) == 1:
            return weights[:, bands[0].decision].sum(), []
        bands = [replace(bands[0], low=None), *bands[1:-1], replace(bands[-1], high=None)]
        masses = ((i, weights[i, band.decision], band) for i in (0, 1) for band in bands)
        return ZERO, [(i, weight, band) for i, weight, band in masses if weight != 0]

    def formula(self, weights: np.ndarray) -> Expr:
        constant, masses = self._masses(weights)
        terms = (to_expr(weight) * self._mass(i, band) for i, weight, band in masses)
        return sympy.Add(to_expr(constant), *terms)

    def _mass(self, truth: int, band: Band) -> Expr:
        near, *far = (self.ratio.probability(truth, *tail) for tail in band.tails(truth))
        return CancellationSafe(near - far[0]) if far else near

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        constant, masses = self._masses(weights)

        def total(spectrum: Spectrum, convert: Convert) -> arb:
            found = to_ball(constant)
            for truth, weight, band in masses:
                tails = band.tails(truth)
                near, *far = (self.ratio.tail(truth, *tail, spectrum, convert) for tail in tails)
                found += to_ball(weight) * (near - sum(far))
            return found

        return self.ratio.evaluate(total, bits)


class NormalPair(TwoClasses):
    """Two normal classes that differ."""

    classes: Sequence[MultivariateNormal]
    ratio: LogRatio

    def __init__(self, classes: Sequence[MultivariateNormal], rule: Rule) -> None:
        super().__init__(classes, rule)
        self.ratio = LogRatio(*classes)
        self.name = "Mahalanobis distance" if self.ratio.shared else "generalised chi-square"
        self.has_formula = self.ratio.shared

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        return cls(classes, rule) if len(classes) == 2 and all_regular(classes) else None

    @cached_property
    def for_formula(self) -> Method:
        if self.has_formula:
            return self
        classes, rule = self.classes, self.rule
        on_line = AlongLine.attempt(classes, rule) or Radial.attempt(classes, rule)
        if on_line is None and self._symbols:  # nothing else would give a formula
            on_line = SufficientStatistic.in_statistic(smallest_statistic(classes), rule)
        return on_line or self

    @cached_property
    def _for_digits(self) -> Method:
        """A problem on the line has proved digits, but is slow to find among many coordinates."""
        if self.has_formula or self.classes[0].dimension > MAX_REDUCED_DIMENSION:
            return self
        return self.for_formula if self._symbols or self.ratio.may_lie_on_a_line else self

    @cached_property
    def status(self) -> Status:
        if self._for_digits is not self:
            return self._for_digits.status
        return Status.PROVED if self.ratio.shared else Status.CONVERGED

    @property
    def distance(self) -> Expr | None:
        """The Mahalanobis distance, if the covariance is shared."""
        return self.ratio.distance if self.ratio.shared else None

    def terms(self, truth: int = 0) -> tuple[np.ndarray, np.ndarray, float]:
        """Return doubles w, b, c: under a class, log(f1/f0) is sum(w z**2 + b z) + c.

        The z are independent and standard normal.
        """
        with precision(BASE_BITS):
            spectrum = self.ratio.in_doubles or self.ratio.spectrum()
            form = -spectrum.swapped().log_ratio(0) if truth else spectrum.log_ratio(0)
        return (
            form.weights.astype(float),
            np.sqrt(np.abs(form.variances.astype(float))),
            float(form.offset),
        )

    def formula(self, weights: np.ndarray) -> Expr:
        if self._means_coincide(weights):
            return ConstantDecision(self.classes, self.rule).formula(weights)
        return super().formula(weights)

    @property
    def _first_cut(self) -> Value:
        cut = self.bands[0].high
        assert cut is not None
        return cut

    def _means_coincide(self, weights: np.ndarray) -> bool:
        """Whether symbols make the distance 0 in this case, and the formula would then be wrong."""
        if not self.ratio.shared or not self._symbols or len(self.bands) == 1:
            return False
        below, above = (weights[:, self.bands[k].decision].sum() for k in (0, -1))
        is_even = len(self.bands) == 2 and matrices.vanishes(self._first_cut - 1)
        if is_even and matrices.vanishes(below - above):
            return False  # each class is then split in half, which gives the same sum
        first, second = self.classes
        return matrices.is_zero_vector(second.mean_values - first.mean_values)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        if self._for_digits is not self:
            return self._for_digits.enclose(weights, bits)
        if self.ratio.shared and bits > MAX_CONTOUR_BITS:
            return accurate_ball(from_expr(self.formula(weights)), bits)
        if (factor := self._multiple_of_risk(weights)) is not None:
            both = partial(_both_errors, self._first_cut)
            ball = self.ratio.evaluate(both, bits, stationary=True)
            with precision(bits + GUARD_BITS):
                return ball * to_ball(factor)
        return super().enclose(weights, bits)

    def _multiple_of_risk(self, weights: np.ndarray) -> Value | None:
        """If the sum is a multiple of the integral of min(f0, f1/cut), return the multiple."""
        if len(self.bands) != 2:
            return None
        below, above = (band.decision for band in self.bands)
        false_alarm, miss = weights[0, above], weights[1, below]
        if weights[0, below] != 0 or weights[1, above] != 0 or miss == 0:
            return None
        return false_alarm if sign(false_alarm - miss * self._first_cut) == 0 else None


def _both_errors(cut: Value, spectrum: Spectrum, convert: Convert) -> arb:
    """Return the integral of min(f0, f1/cut)."""
    return capped_exponential(spectrum.log_ratio(-convert(log(cut))))
