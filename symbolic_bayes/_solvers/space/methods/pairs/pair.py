"""Two normal classes in any dimension. Whatever the loss, the rule cuts the log likelihood ratio."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import sympy
from sympy import Expr

from ....._exact import matrices
from ....._exact.guards import Guarded
from ....._exact.quantities import (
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
from .....distributions.multivariate.normal import all_regular
from ...rule import Rule, least
from ..constant import Constant
from ..line import AlongLine, Radial
from ..method import Method
from .ratio import LogRatio
from .spectra import Spectrum


@dataclass(frozen=True)
class Band:
    """The decision taken where f1/f0 is between two exact values; None stands for 0 or infinity."""

    decision: int
    low: Value | None
    high: Value | None


class Pair(Method):
    """Two normal classes that differ."""

    def __init__(self, classes: Sequence[Distribution], rule: Rule) -> None:
        super().__init__(classes, rule)
        self.ratio = LogRatio(*classes)
        self.name = "Mahalanobis distance" if self.ratio.shared else "generalised chi-square"
        self.has_formula = self.ratio.shared
        self.status = Status.PROVED if self.ratio.shared else Status.CONVERGED

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        return cls(classes, rule) if len(classes) == 2 and all_regular(classes) else None

    @cached_property
    def for_formula(self) -> Method:
        if self.has_formula:
            return self
        classes, rule = self.classes, self.rule
        return AlongLine.attempt(classes, rule) or Radial.attempt(classes, rule) or self

    @property
    def distance(self) -> Expr | None:
        """The Mahalanobis distance, if the covariance is shared."""
        return self.ratio.distance if self.ratio.shared else None

    def terms(self, truth: int = 0) -> tuple[np.ndarray, np.ndarray, float]:
        """Return doubles w, b, c: under a class, log(f1/f0) is sum(w z**2 + b z) + c for unit normal z."""
        with precision(80):
            spectrum = self.ratio.spectrum() if self.ratio.rough is None else self.ratio.rough
            form = -spectrum.swapped().log_ratio(0) if truth else spectrum.log_ratio(0)
        return (
            form.weights.astype(float),
            np.sqrt(np.abs(form.variances.astype(float))),
            float(form.offset),
        )

    @cached_property
    def bands(self) -> list[Band]:
        """The decisions in order of f1/f0: the lower envelope of one straight line for each."""
        (first, second), (heights, slopes) = self.rule.priors, self.rule.costs
        if first != 0 and second != 0 and (gains := self.rule.gains) is not None:
            cut = gains[0] / gains[1]
            return [Band(self.rule.own[0], None, cut), Band(self.rule.own[1], cut, None)]
        decisions = range(len(heights))
        if first == 0 or second == 0:
            return [Band(least(decisions, slopes if first == 0 else heights), None, None)]
        bands, low, best = [], None, least(decisions, heights, slopes)
        while rivals := [j for j in decisions if sign(slopes[j] - slopes[best]) < 0]:
            meets = {j: (heights[j] - heights[best]) / (slopes[best] - slopes[j]) for j in rivals}
            following = least(rivals, meets, slopes)
            bands.append(Band(best, low, low := meets[following] * first / second))
            best = following
        return [*bands, Band(best, low, None)]

    def _cuts(self, weights: np.ndarray) -> tuple[Value, list[tuple[int, Value, Band]]]:
        """Return the sum as a constant, and the bands of unknown mass with their classes and weights."""
        bands = self.bands
        if not self.ratio.shared and len(bands) > 1 and not self._symbols:
            bands = [b for b in bands if b.low is None or not self.ratio.never(b.low, 1)]
            bands = [b for b in bands if b.high is None or not self.ratio.never(b.high, -1)]
        if len(bands) == 1:
            return weights[:, bands[0].decision].sum(), []
        bands = [replace(bands[0], low=None), *bands[1:-1], replace(bands[-1], high=None)]
        cuts = ((i, weights[i, band.decision], band) for i in (0, 1) for band in bands)
        return ZERO, [cut for cut in cuts if cut[1] != 0]

    def formula(self, weights: np.ndarray) -> Expr:
        if self._means_coincide(weights):
            return Constant(self.classes, self.rule).formula(weights)
        constant, cuts = self._cuts(weights)
        masses = (to_expr(weight) * self._mass(i, band) for i, weight, band in cuts)
        return sympy.Add(to_expr(constant), *masses)

    def _means_coincide(self, weights: np.ndarray) -> bool:
        """Whether symbols make the distance 0 in this case, and the formula would then be wrong."""
        if not self.ratio.shared or not self._symbols or len(self.bands) == 1:
            return False
        below, above = (weights[:, self.bands[k].decision].sum() for k in (0, -1))
        is_even = len(self.bands) == 2 and matrices.vanishes(self.bands[0].high - 1)
        if is_even and matrices.vanishes(below - above):
            return False  # each class is then split in half, which gives the same sum
        first, second = self.classes
        return matrices.is_zero_vector(second.mean_values - first.mean_values)

    def _mass(self, truth: int, band: Band) -> Expr:
        if band.low is None or band.high is None:
            return self.ratio.probability(
                truth, *((band.high, -1) if band.low is None else (band.low, 1))
            )
        near, far, side = (band.high, band.low, -1) if truth else (band.low, band.high, 1)
        return Guarded(
            self.ratio.probability(truth, near, side) - self.ratio.probability(truth, far, side)
        )

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        if self.ratio.shared and bits > 100:
            return accurate_ball(from_expr(self.formula(weights)), bits)
        if len(self.bands) == 2:
            (low, high), cut = (band.decision for band in self.bands), self.bands[0].high
            false, missed = weights[0, high], weights[1, low]
            if (
                weights[0, low] == 0 == weights[1, high]
                and missed != 0
                and sign(false - missed * cut) == 0
            ):
                share = self.ratio.evaluate(partial(_both_errors, cut), bits, stationary=True)
                with precision(bits + 32):
                    return share * to_ball(false)
        constant, cuts = self._cuts(weights)

        def total(spectrum: Spectrum, convert: Any) -> arb:
            found = to_ball(constant)
            for truth, weight, band in cuts:
                side = -1 if band.low is None or (truth and band.high is not None) else 1
                for factor, cut in zip((1, -1), (band.low, band.high)[::side]):
                    if cut is not None:
                        tail = self.ratio.tail(truth, cut, side, spectrum, convert)
                        found += factor * to_ball(weight) * tail
            return found

        return self.ratio.evaluate(total, bits)


def _both_errors(cut: Value, spectrum: Spectrum, convert: Any) -> arb:
    """Return the integral of min(f0, f1/cut)."""
    return capped_exponential(spectrum.log_ratio(-convert(log(cut))))
