"""Two Student classes with the same degrees of freedom, in any dimension.

With Q the squared Mahalanobis distances, f1/f0 is above a cut where dof + Q0 > k (dof + Q1), for a
constant k. A point of either class is a normal point over the root of a chi-square W. Times W, the
condition is the sign of a variable whose cumulant function has a closed form.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from ....._exact.quadratic_forms import QuadraticForm
from ....._exact.quantities import BASE_BITS, ONE, Value, from_expr, log, power, to_ball
from ....._numerics import arb, precision
from ....._numerics.caching import cached_property
from ....._numerics.contour import ChiSquaredForm, Real, upper_tail
from ....._numerics.roots import find_root
from .....distributions.distribution import Distribution
from .....distributions.multivariate.student import MultivariateT
from ...reduction import are_elliptical
from ...rule import Rule
from .pair import TwoClasses
from .ratio import SURE, Convert, Ratio
from .spectra import Spectrum

# The log of a pole is sought up to these sizes. In doubles, its square must not overflow.
LOG_REACH_IN_DOUBLES, LOG_REACH = 300.0, 1e5
Place = TypeVar("Place", Real, np.ndarray)  # one real s, or an array of complex ones


@dataclass(frozen=True)
class StudentForm:
    """A variable with E exp(sX) = prod(1 - s weights)**(-1/2) * R(s)**(-dof/2), where

    R(s) = 1 - s drift + s (side - s) sum(distances/(1 - s weights)).

    R never crosses the negative axis while s is above the real one, so its principal logarithm is
    the right branch. ``side`` is 1, or -1 for the negative of such a variable.
    """

    weights: np.ndarray
    distances: np.ndarray
    drift: Real
    dof: Real
    side: int = 1

    def __neg__(self) -> "StudentForm":
        return StudentForm(-self.weights, self.distances, -self.drift, self.dof, -self.side)

    def _base(self, s: Place, inverses: np.ndarray) -> Place:
        return 1 - s * self.drift + s * (self.side - s) * (inverses @ self.distances)

    def cumulant(self, s: np.ndarray) -> np.ndarray:
        factors = 1 - np.multiply.outer(s, self.weights)
        return -(np.log(factors).sum(axis=1) + np.log(self._base(s, 1 / factors)) * self.dof) / 2

    def derivatives(self, s: Real) -> tuple[Real, Real]:
        inverses = 1 / (1 - self.weights * s)
        rates, terms = self.weights * inverses, self.distances * inverses
        base, factor, slope = self._base(s, inverses), s * (self.side - s), self.side - 2 * s
        first = (slope * terms.sum() + factor * (terms @ rates) - self.drift) / base
        second = 2 * (slope * (terms @ rates) + factor * (terms @ (rates * rates)) - terms.sum())
        curvature = rates @ rates + self.dof * (first * first - second / base)
        return (rates.sum() - self.dof * first) / 2, curvature / 2

    @cached_property
    def approximation(self) -> ChiSquaredForm:
        """Chi-squares with the same mean and the same first pole to the right of 0."""
        weights = np.append(self.weights, np.array(1 / self._pole())) / 2
        dof = np.append(np.ones(len(self.weights), weights.dtype), np.array(self.dof))
        return ChiSquaredForm(weights, dof, 0 * dof, self.derivatives(0)[0] - weights @ dof)

    def _pole(self) -> Real:
        """Return where R, which is concave, or a factor first vanishes; a vast s if none does."""
        in_doubles = self.weights.dtype != object
        reach = LOG_REACH_IN_DOUBLES if in_doubles else LOG_REACH
        exp = math.exp if in_doubles else lambda v: arb(v).exp().mid()

        def height(v: float) -> float:
            factors = 1 - self.weights * exp(v)
            if not (factors > 0).all():
                return -1.0
            base = arb(self._base(exp(v), 1 / factors))
            return float(np.nan_to_num(float(base / (1 + abs(base))), nan=-1.0))

        return exp(find_root(height, -reach, reach, rising=False, floor=1))

    def is_never_positive(self) -> bool | None:
        """Return whether X is at most 0, if a form in balls can tell. It then has no pole."""
        if (self.weights > 0).any():
            return False
        if not (self.weights < 0).all():
            return None
        last_slope = (self.distances / self.weights).sum() - self.drift  # of R
        return None if 0 in last_slope else bool(last_slope > 0)


class StudentRatio(Ratio[MultivariateT]):
    """The law of f1/f0 under either of two Student classes."""

    atom = "StudentTail"

    def _form(
        self, truth: int, cut: Value, side: int, spectrum: Spectrum, convert: Convert
    ) -> StudentForm:
        """Return a variable that has the sign of side * (f1/f0 - cut) under one class."""
        size, dof = self.first.dimension, convert(from_expr(self.first.dof))
        # In balls, the spectrum of one shape has only the axis that joins the locations.
        rest = np.full(size - len(spectrum.squared_means), 0 * dof)
        changes = np.concatenate([spectrum.variance_changes, rest])
        distances = np.concatenate([spectrum.squared_means, rest]) / dof
        log_k = (2 * convert(log(cut)) + np.log1p(changes).sum()) / (dof + size)
        k, excess = np.exp(log_k), np.expm1(log_k)
        if truth == 0:
            variances = 1 + changes
            form = StudentForm(
                (changes - excess) / variances, distances * k / variances, -excess, dof
            )
        else:
            form = -StudentForm((changes - excess) / -k, distances / k, excess / k, dof)
        return form if side > 0 else -form

    def tail(self, truth: int, cut: Value, side: int, spectrum: Spectrum, convert: Convert) -> arb:
        with np.errstate(all="ignore"):
            return upper_tail(self._form(truth, cut, side, spectrum, convert))

    def _never_by_numbers(self, cut: Value, side: int) -> bool | None:
        with precision(BASE_BITS):
            if self.in_doubles:
                widened = self.in_doubles.widened(SURE)
                answer = self._form(0, cut, side, widened, to_ball).is_never_positive()
                if answer is not None:
                    return answer
            return self._form(0, cut, side, self.spectrum(), to_ball).is_never_positive()

    def quadric(self, cut: Value) -> QuadraticForm:
        dof = from_expr(self.first.dof)
        volumes = ONE * self.second.determinant / self.first.determinant
        k = power(cut * cut * volumes, ONE / (dof + self.first.dimension))
        own, other = self.first.precision_values, self.second.precision_values * np.array(k, object)
        near, far = self.first.mean_values, self.second.mean_values
        constant = dof * (1 - k) + near @ own @ near - far @ other @ far
        return QuadraticForm(own - other, other @ far - own @ near, constant)


class StudentPair(TwoClasses):
    """Two Student classes that differ in location or in shape."""

    name = "Student quadratic form"
    classes: Sequence[MultivariateT]

    def __init__(self, classes: Sequence[MultivariateT], rule: Rule) -> None:
        super().__init__(classes, rule)
        self.ratio = StudentRatio(*classes)

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        students = [law for law in classes if isinstance(law, MultivariateT)]
        if not len(students) == len(classes) == 2 or not are_elliptical(students):
            return None
        method = cls(students, rule)
        return method if students[0].shares_generator(students[1]) and not method._symbols else None
