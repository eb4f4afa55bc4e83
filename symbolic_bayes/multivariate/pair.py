"""Two normal classes in any dimension. Whatever the loss, the rule cuts the log likelihood ratio."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr, S

from ..certified import arb, converge, current_bits, precision
from ..symbolic import forms
from ..symbolic.quantities import (
    ZERO,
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
from ..symbolic.special import Guarded, Phi
from . import matrices, spectra
from .computed import DOUBLE_BITS, Computed, fingerprint, has_bits
from .contour import capped_exponential, upper_tail
from .normal import MultivariateNormal
from .quadrics import reduce_form
from .rule import Route, Rule
from .sharpening import sharpened
from .spectra import Spectrum


@dataclass(frozen=True)
class Band:
    """The decision taken where f1/f0 is between two exact values; None stands for 0 or infinity."""

    decision: int
    low: Value | None
    high: Value | None


class LogRatio:
    """The law of log(f1/f0) under either of two normal classes that are not singular."""

    def __init__(self, first: MultivariateNormal, second: MultivariateNormal) -> None:
        self.first, self.second = first, second
        self.shared = first.shares_covariance(second)
        self._spectra: dict[int, Spectrum] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return LogRatio, (self.first, self.second)

    @cached_property
    def squared_distance(self) -> Value:
        """The squared Mahalanobis distance between the means, by the first covariance."""
        gap = self.second.mean_values - self.first.mean_values
        return matrices.tidied(gap @ self.first.solve(gap[:, None])[:, 0])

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
        for spectrum, convert, working in self._quick_spectra(bits):
            with precision(working):
                if (ball := quantity(spectrum, convert)) > 0:
                    depth, size = 1 - float(ball.log()), len(spectrum.excess)
                    moved = spectrum.blur * (depth + size**0.5 / 4) + spectrum.drift * (2 * depth) ** 0.5
                    ball *= arb(1, 2 * moved)
                    if not stationary and has_bits(ball, bits):
                        ball += arb(0, 4 * abs(quantity(spectrum.shaken(), convert).mid() - ball.mid()))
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
            excess, margin = side * rough.excess, 1e6 * rough.blur * (1 + np.abs(rough.excess).max())
            if excess.max() > margin:
                return False
            if excess.max() < -margin:
                terms = np.concatenate([rough.shifts / rough.excess, np.log1p(rough.excess)]) / 2
                extreme = side * (-terms.sum() - to_double(log(cut)))
                if abs(extreme) > (margin / -excess.max() + 1e6 * rough.drift) * (1 + np.abs(terms).sum()):
                    return bool(extreme < 0)
        matrix, vector, constant = self.coefficients
        signs, centre, extreme = reduce_form(matrix, vector, constant - log(cut))
        return side not in signs and centre is not None and sign(extreme) != side

    @cached_property
    def coefficients(self) -> tuple[np.ndarray, np.ndarray, Value]:
        """A, b and c, exactly, with log(f1/f0) = x.T A x + 2 b.T x + c."""
        matrix, vector, constant = (b - a for a, b in zip(self.first.exponent, self.second.exponent))
        return (
            matrix,
            vector,
            constant + log(matrices.tidied(self.first.determinant / self.second.determinant)) / 2,
        )

    def chance(self, truth: int, cut: Value, side: int) -> Expr:
        """Return the chance that side * (f1/f0 - cut) is positive, given a class, as an expression."""
        if self.shared:
            distance = self.distance
            return Phi(side * ((2 * truth - 1) * distance / 2 - to_expr(log(cut)) / distance))
        if symbols := self.first.free_symbols | self.second.free_symbols | symbols_in(cut):
            raise no_closed_form(symbols, "with unequal covariances the error has no formula in symbols")
        if self.never(cut, side) or self.never(cut, -side):
            return S.Zero if self.never(cut, side) else S.One
        arguments = truth, to_expr(cut), side
        name = fingerprint(self.first.fingerprint, self.second.fingerprint, arguments)
        return Computed("ChiSquaredTail", name, partial(self.tail_ball, *arguments))

    @cached_property
    def distance(self) -> Expr:
        """The Mahalanobis distance."""
        return matrices.real_root(to_expr(self.squared_distance))


class Pair(Route):
    """Two normal classes that differ."""

    def __init__(self, classes: list[Any], rule: Rule) -> None:
        super().__init__(classes, rule)
        self.ratio = LogRatio(*classes)
        self.name = "Mahalanobis distance" if self.ratio.shared else "generalised chi-square"

    @property
    def distance(self) -> Expr | None:
        """The Mahalanobis distance, if the covariance is shared."""
        return self.ratio.distance if self.ratio.shared else None

    def terms(self, truth: int = 0) -> tuple[np.ndarray, np.ndarray, float]:
        """Return w, b and c in doubles: given a class, log(f1/f0) is sum(w z**2 + b z) + c, z standard normal."""
        with precision(80):
            spectrum = self.ratio.spectrum() if self.ratio.rough is None else self.ratio.rough
            form = -spectrum.swapped().log_ratio(0) if truth else spectrum.log_ratio(0)
        return form.weights.astype(float), np.sqrt(np.abs(form.variances.astype(float))), float(form.offset)

    @cached_property
    def bands(self) -> list[Band]:
        """The decisions in order of f1/f0: the lower envelope of one straight line for each."""
        (first, second), (heights, slopes) = self.rule.priors, self.rule.costs
        if first != 0 and second != 0 and (gains := self.rule.gains) is not None:
            cut = gains[0] / gains[1]
            return [Band(self.rule.own[0], None, cut), Band(self.rule.own[1], cut, None)]
        decisions = range(len(heights))
        if first == 0 or second == 0:
            return [Band(_least(decisions, slopes if first == 0 else heights), None, None)]
        bands, low, best = [], None, _least(decisions, heights, slopes)
        while rivals := [j for j in decisions if matrices.required_sign(slopes[j] - slopes[best]) < 0]:
            meets = {j: (heights[j] - heights[best]) / (slopes[best] - slopes[j]) for j in rivals}
            following = _least(rivals, meets, slopes)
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
        bands = [
            Band(bands[0].decision, None, bands[0].high),
            *bands[1:-1],
            Band(bands[-1].decision, bands[-1].low, None),
        ]
        return ZERO, [
            (i, weights[i, b.decision], b) for i in (0, 1) for b in bands if weights[i, b.decision] != 0
        ]

    @property
    def _symbols(self) -> set[sympy.Symbol]:
        values = (*self.rule.priors, *self.rule.costs.flat)
        return set().union(*(law.free_symbols for law in self.classes), *map(symbols_in, values))

    def formula(self, weights: np.ndarray) -> Expr:
        constant, cuts = self._cuts(weights)
        found = sympy.Add(
            to_expr(constant), *(to_expr(weight) * self._mass(i, band) for i, weight, band in cuts)
        )
        square = self.ratio.squared_distance if self.ratio.shared else 1
        if (
            not symbols_in(square)
            or matrices.known_sign(square) == 1
            or all(b.high in (1, None) for b in self.bands)
        ):
            return found
        # At distance 0 the ratio is 1 everywhere, and the formula would divide by 0.
        flat = [
            (to_expr(weights[:, b.decision].sum()), True if b.high is None else to_expr(b.high) >= 1)
            for b in self.bands
        ]
        return forms.piecewise(
            [(sympy.Piecewise(*flat), sympy.Eq(sympy.numer(to_expr(square)), 0)), (found, True)]
        )

    def _mass(self, truth: int, band: Band) -> Expr:
        if band.low is None or band.high is None:
            return self.ratio.chance(truth, *((band.high, -1) if band.low is None else (band.low, 1)))
        near, far, side = (band.high, band.low, -1) if truth else (band.low, band.high, 1)
        return Guarded(self.ratio.chance(truth, near, side) - self.ratio.chance(truth, far, side))

    def ball(self, weights: np.ndarray, bits: int) -> arb:
        if len(self.bands) == 2:
            (low, high), cut = (band.decision for band in self.bands), self.bands[0].high
            false, missed = weights[0, high], weights[1, low]
            if weights[0, low] == 0 == weights[1, high] and missed != 0 and sign(false - missed * cut) == 0:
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
                        found += (
                            factor * to_ball(weight) * self.ratio.tail(truth, cut, side, spectrum, convert)
                        )
            return found

        return self.ratio.evaluate(total, bits)


def _both_errors(cut: Value, spectrum: Spectrum, convert: Any) -> arb:
    """Return the integral of min(f0, f1/cut)."""
    return capped_exponential(spectrum.log_ratio(-convert(log(cut))))


def _least(choices: Any, *keys: Any) -> int:
    """Return the earliest choice that is least by the first key, and then by the next."""
    best, *others = choices
    for j in others:
        signs = (matrices.required_sign(key[j] - key[best]) for key in keys)
        best = j if next(filter(None, signs), 0) < 0 else best
    return best
