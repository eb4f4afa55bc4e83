"""The log likelihood ratio of two normal classes, which is a quadratic form in normal variables."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr, S

from ....._exact import matrices
from ....._exact.computed import DOUBLE_BITS, NumericConstant, check_bits, fingerprint, has_bits
from ....._exact.quadratic_forms import QuadraticForm, completed
from ....._exact.quantities import (
    Value,
    from_expr,
    log,
    no_closed_form,
    sign,
    symbols_in,
    to_ball,
    to_double,
    to_expr,
)
from ....._exact.special import Phi
from ....._exact.tidying import shortest
from ....._numerics import arb, converge, current_bits, precision
from ....._numerics.caching import cached_property
from ....._numerics.contour import upper_tail
from .....distributions.multivariate.normal import MultivariateNormal
from ...discriminants import log_ratio
from . import spectra
from .refinement import sharpened
from .spectra import Spectrum


class LogRatio:
    """The law of log(f1/f0) under either of two normal classes that are not singular."""

    def __init__(self, first: MultivariateNormal, second: MultivariateNormal) -> None:
        self.first, self.second = first, second
        self.shared = first.shares_shape(second)
        self._spectra: dict[int, Spectrum] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return LogRatio, (self.first, self.second)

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
    def rough(self) -> Spectrum | None:
        """The spectrum in doubles."""
        return spectra.in_doubles(self.first, self.second)

    def spectrum(self) -> Spectrum:
        """Return the spectrum in balls, at the working precision or better."""
        if (bits := max(self._spectra, default=0)) < current_bits():
            bits = current_bits()
            self._spectra = {bits: spectra.in_balls(self.first, self.second)}
        return self._spectra[bits]

    @cached_property
    def _sharp(self) -> Spectrum | None:
        return self.rough and sharpened(self.first, self.second, self.rough)

    def _quick_spectra(self, bits: int) -> Iterator[tuple[Spectrum, Any, int]]:
        if bits <= DOUBLE_BITS and self.rough:
            yield self.rough, to_double, 64
        if bits <= 68 and self.first.dimension > 30 and self._sharp:
            yield self._sharp, to_ball, bits + 32

    def evaluate(self, quantity: Any, bits: int, stationary: bool = False) -> arb:
        """Enclose ``quantity(spectrum, convert)``, a probability, where ``convert`` rounds an exact value.

        Doubles are tried first. The rounding of the spectrum moves a tail of depth d = -log(p) by about
        d * blur + sqrt(2 d) * drift, and more where the cut moves too, unless the sum is ``stationary``.
        """
        check_bits(bits)
        for spectrum, convert, working in self._quick_spectra(bits):
            with precision(working):
                if (ball := quantity(spectrum, convert)) > 0:
                    depth, size = 1 - float(ball.log()), len(spectrum.excess)
                    moved = (
                        spectrum.blur * (depth + size**0.5 / 4)
                        + spectrum.drift * (2 * depth) ** 0.5
                    )
                    ball *= arb(1, 2 * moved)
                    if not stationary and has_bits(ball, bits):
                        ball += arb(
                            0, 4 * abs(quantity(spectrum.shaken(), convert).mid() - ball.mid())
                        )
                    if has_bits(ball, bits):
                        return ball
        return converge(lambda: quantity(self.spectrum(), to_ball), bits, "the chance of a mistake")

    def tail(self, truth: int, cut: Value, side: int, spectrum: Spectrum, convert: Any) -> arb:
        """Return the chance that side * (f1/f0 - cut) is positive, given a class."""
        level = convert(log(cut))
        form = spectrum.swapped().log_ratio(level) if truth else spectrum.log_ratio(-level)
        return upper_tail(form if (side > 0) != bool(truth) else -form)

    def tail_ball(self, truth: int, cut: Expr, side: int, bits: int) -> arb:
        """Enclose the same to so many bits."""
        return self.evaluate(partial(self.tail, truth, from_expr(cut), side), bits)

    def never(self, cut: Value, side: int) -> bool:
        """Whether side * (f1/f0 - cut) is nowhere positive. This is decided exactly."""
        if (rough := self.rough) is not None:
            excess, margin = (
                side * rough.excess,
                1e6 * rough.blur * (1 + np.abs(rough.excess).max()),
            )
            if excess.max() > margin:
                return False
            if excess.max() < -margin:
                terms = np.concatenate([rough.shifts / rough.excess, np.log1p(rough.excess)]) / 2
                extreme = side * (-terms.sum() - to_double(log(cut)))
                if abs(extreme) > (margin / -excess.max() + 1e6 * rough.drift) * (
                    1 + np.abs(terms).sum()
                ):
                    return bool(extreme < 0)
        matrix, vector, constant = self.coefficients
        signs, centre, extreme = completed(QuadraticForm(matrix, vector, constant - log(cut)))
        return side not in signs and centre is not None and sign(extreme) != side

    @cached_property
    def coefficients(self) -> QuadraticForm:
        """A, b and c, exactly, with log(f1/f0) = x.T A x + 2 b.T x + c."""
        return log_ratio(self.second, self.first)

    def probability(self, truth: int, cut: Value, side: int) -> Expr:
        """Return the chance that side * (f1/f0 - cut) is positive, given a class, as an expression."""
        if self.shared:
            distance = self.distance
            return Phi(side * ((2 * truth - 1) * distance / 2 - to_expr(log(cut)) / distance))
        if symbols := self.first.free_symbols | self.second.free_symbols | symbols_in(cut):
            raise no_closed_form(
                symbols, "with unequal covariances the error has no formula in symbols"
            )
        if self.never(cut, side) or self.never(cut, -side):
            return S.Zero if self.never(cut, side) else S.One
        arguments = truth, to_expr(cut), side
        name = fingerprint(self.first.fingerprint, self.second.fingerprint, arguments)
        return NumericConstant("ChiSquaredTail", name, partial(self.tail_ball, *arguments))

    @cached_property
    def distance(self) -> Expr:
        """The Mahalanobis distance."""
        return matrices.real_root(to_expr(self.squared_distance))
