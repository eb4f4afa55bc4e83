"""The likelihood ratio of two elliptical classes. For normals, its log is a quadratic form."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import Generic, TypeVar

import numpy as np
import sympy
from sympy import Expr, S

from ....._exact import matrices
from ....._exact.computed import NumericConstant, fingerprint
from ....._exact.quadratic_forms import QuadraticForm
from ....._exact.quantities import (
    Value,
    from_expr,
    log,
    no_closed_form,
    symbols_in,
    to_ball,
    to_double,
    to_expr,
)
from ....._exact.special import Phi
from ....._exact.tidying import shortest
from ....._numerics import arb, check_bits, converge, current_bits, has_bits, precision
from ....._numerics.caching import cached_property
from ....._numerics.contour import upper_tail
from ....._numerics.ladder import DOUBLE_BITS
from .....distributions.multivariate.elliptical import Elliptical
from .....distributions.multivariate.normal import MultivariateNormal
from ...kinds import never_has_sign
from ..method import GUARD_BITS
from . import spectra
from .refinement import refined
from .spectra import Spectrum
from .wedges import wedge_probability

Law = TypeVar("Law", bound=Elliptical, covariant=True)
Convert = Callable[[Value], arb | float]  # rounds an exact value to the arithmetic of a spectrum
Probability = Callable[[Spectrum, Convert], arb]
REFINED_BITS = 68  # the most that a refined spectrum holds
FEW_DIMENSIONS = 30  # up to here, balls are as quick as refining
SURE = 1e6  # times its rounding, for the sign of a double to be trusted


class Ratio(ABC, Generic[Law]):
    """The law of f1/f0 under either of two classes that are not singular.

    A probability that has no formula prints as ``atom``.
    """

    atom: str

    def __init__(self, first: Law, second: Law) -> None:
        self.first, self.second = first, second
        self.shared = first.shares_shape(second)
        self._spectrum: Spectrum | None = None
        self._spectrum_bits = 0

    def __reduce__(self) -> tuple[type, tuple[Law, Law]]:
        return type(self), (self.first, self.second)

    @cached_property
    def in_doubles(self) -> Spectrum | None:
        """The spectrum in doubles."""
        return spectra.in_doubles(self.first, self.second)

    def spectrum(self) -> Spectrum:
        """Return the spectrum in balls, at the working precision or better."""
        if self._spectrum is None or self._spectrum_bits < current_bits():
            self._spectrum = spectra.in_balls(self.first, self.second)
            self._spectrum_bits = current_bits()
        return self._spectrum

    @cached_property
    def _refined(self) -> Spectrum | None:
        return self.in_doubles and refined(self.first, self.second, self.in_doubles)

    def _quick_spectra(self, bits: int) -> Iterator[tuple[Spectrum, Convert, int]]:
        """Yield the spectra that may be good to so many bits, each with a working precision."""
        if bits <= DOUBLE_BITS and self.in_doubles:
            yield self.in_doubles, to_double, 64
        if bits <= REFINED_BITS and self.first.dimension > FEW_DIMENSIONS and self._refined:
            yield self._refined, to_ball, bits + GUARD_BITS

    def evaluate(self, quantity: Probability, bits: int, stationary: bool = False) -> arb:
        """Enclose a probability, trying doubles first.

        ``stationary`` says that it does not move with the cut, to first order, as the error does
        not. The effect of rounding the spectrum is then known without trying it.
        """
        check_bits(bits)
        for spectrum, convert, working in self._quick_spectra(bits):
            with precision(working):
                ball = quantity(spectrum, convert)
                if not ball > 0:
                    continue
                ball *= arb(1, 2 * _relative_error(spectrum, ball))
                if not stationary and has_bits(ball, bits):
                    moved = quantity(spectrum.perturbed(), convert)
                    ball += arb(0, 4 * abs(moved.mid() - ball.mid()))
                if has_bits(ball, bits):
                    return ball
        return converge(lambda: quantity(self.spectrum(), to_ball), bits, "the error")

    @abstractmethod
    def tail(self, truth: int, cut: Value, side: int, spectrum: Spectrum, convert: Convert) -> arb:
        """Return P(side * (f1/f0 - cut) > 0) under one class."""

    @abstractmethod
    def quadric(self, cut: Value) -> QuadraticForm:
        """Return a form in the point that has the sign of f1/f0 - cut."""

    @abstractmethod
    def _never_by_numbers(self, cut: Value, side: int) -> bool | None:
        """Return ``never``, if it can be told without exact algebra."""

    def tail_ball(self, truth: int, cut: Expr, side: int, bits: int) -> arb:
        """Enclose P(side * (f1/f0 - cut) > 0) under one class, to so many bits."""
        return self.evaluate(partial(self.tail, truth, from_expr(cut), side), bits)

    def never(self, cut: Value, side: int) -> bool:
        """Whether side * (f1/f0 - cut) is nowhere positive. This is decided exactly."""
        answer = self._never_by_numbers(cut, side)
        return never_has_sign(self.quadric(cut), side) if answer is None else answer

    def probability(self, truth: int, cut: Value, side: int) -> Expr:
        """Return P(side * (f1/f0 - cut) > 0) under one class, as a formula."""
        if symbols := self.first.free_symbols | self.second.free_symbols | symbols_in(cut):
            raise no_closed_form(
                symbols, "with unequal covariances the error has no formula in symbols"
            )
        if self.never(cut, side):
            return S.Zero
        if self.never(cut, -side):
            return S.One
        arguments = truth, to_expr(cut), side
        name = fingerprint(self.first.fingerprint, self.second.fingerprint, arguments)
        return NumericConstant(self.atom, name, partial(self.tail_ball, *arguments))


class LogRatio(Ratio[MultivariateNormal]):
    """The law of log(f1/f0) under either of two normal classes."""

    atom = "ChiSquaredTail"

    @cached_property
    def squared_distance(self) -> Value:
        """The squared Mahalanobis distance between the means, by the first covariance."""
        gap = self.second.mean_values - self.first.mean_values
        square = matrices.simplified(gap @ self.first.solve(gap[:, None])[:, 0])
        if not symbols_in(square):
            return square
        gaps, volume = matrices.to_matrix(gap), self.first.determinant
        adjugate = np.ndenumerate(self.first.precision_values * np.array(volume, object))
        top = sympy.Add(
            *(sympy.factor(to_expr(entry)) * (gaps[i] * gaps[j]) for (i, j), entry in adjugate)
        )
        return from_expr(shortest(to_expr(square), top / to_expr(volume)))

    @cached_property
    def distance(self) -> Expr:
        """The Mahalanobis distance."""
        return matrices.real_root(to_expr(self.squared_distance))

    @property
    def may_lie_on_a_line(self) -> bool:
        """False if doubles show that no projection and no radius is a sufficient statistic.

        The first changes the variance on one axis at most, and the second on all axes alike.
        """
        if self.in_doubles is None:
            return True
        changes = self.in_doubles.variance_changes
        margin = SURE * self.in_doubles.covariance_error * (1 + np.abs(changes).max())
        return bool((np.abs(changes) > margin).sum() < 2 or np.ptp(changes) <= margin)

    @cached_property
    def coefficients(self) -> QuadraticForm:
        """A, b and c, exactly, with log(f1/f0) = x.T A x + 2 b.T x + c."""
        return self.second.log_ratio(self.first)

    def quadric(self, cut: Value) -> QuadraticForm:
        return self.coefficients._replace(constant=self.coefficients.constant - log(cut))

    def _never_by_numbers(self, cut: Value, side: int) -> bool | None:
        return _never(self.in_doubles, cut, side) if self.in_doubles else None

    def tail(self, truth: int, cut: Value, side: int, spectrum: Spectrum, convert: Convert) -> arb:
        level = convert(log(cut))
        form = spectrum.swapped().log_ratio(level) if truth else spectrum.log_ratio(-level)
        return upper_tail(form if (side > 0) != bool(truth) else -form)

    def probability(self, truth: int, cut: Value, side: int) -> Expr:
        if self.shared:
            distance = self.distance
            return Phi(side * ((2 * truth - 1) * distance / 2 - to_expr(log(cut)) / distance))
        if self.first.free_symbols | self.second.free_symbols:
            wedges = wedge_probability(self.first, self.second, truth, cut, side)
            if wedges is not None:
                return wedges
        return super().probability(truth, cut, side)


def _relative_error(spectrum: Spectrum, probability: arb) -> float:
    """Return how far the rounding of a spectrum moves a tail, which is more for a deeper one."""
    depth, size = 1 - float(probability.log()), len(spectrum.variance_changes)
    from_covariances = spectrum.covariance_error * (depth + size**0.5 / 4)
    return from_covariances + spectrum.mean_error * (2 * depth) ** 0.5


def _never(spectrum: Spectrum, cut: Value, side: int) -> bool | None:
    """Return whether side * (f1/f0 - cut) is nowhere positive, if doubles can tell."""
    changes = spectrum.variance_changes
    steepest = (side * changes).max()
    margin = SURE * spectrum.covariance_error * (1 + np.abs(changes).max())
    if steepest > margin:
        return False
    if not steepest < -margin:
        return None
    terms = np.concatenate([spectrum.squared_means / changes, np.log1p(changes)]) / 2
    maximum = side * (-terms.sum() - to_double(log(cut)))
    error = (margin / -steepest + SURE * spectrum.mean_error) * (1 + np.abs(terms).sum())
    return bool(maximum < 0) if abs(maximum) > error else None
