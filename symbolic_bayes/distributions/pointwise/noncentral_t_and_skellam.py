"""Two of SciPy's laws whose densities are special functions with no Taylor series on balls."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from typing import Self

import numpy as np
import sympy
from sympy import Expr, Symbol

from ..._exact.computed import NumericConstant, fingerprint
from ..._exact.quantities import (
    INFINITY,
    ONE,
    Value,
    from_expr,
    no_closed_form,
    symbols_in,
    to_expr,
)
from ..._inputs.numbers import exact_coordinates
from ..._numerics import NAN, arb, converge, current_bits, enclose
from ..._numerics.doubles import Doubles
from ..._numerics.summation import sum_from_peak
from ..._numerics.tails import beta_cdf, normal_cdf
from ..._roots.scanning import PointwiseDensity
from ..._roots.terms import ExpTerm, Term, X, opaque_kernel
from ..evaluation.tails import summed
from ..sampling.samplers import LogDensity
from .base import Pointwise

LOST_BITS = 8  # of the working precision, which rounded parameters may cost


class SkellamPMF(PointwiseDensity):
    """The probability that a Poisson count exceeds another by x, given their two means."""

    @classmethod
    def _ball(cls, x: arb, first: arb, second: arb) -> arb:
        def probability() -> arb:
            k, a, b = x.mid(), first.mid(), second.mid()
            return (k / 2 * (a / b).log() - a - b).exp() * (2 * (a * b).sqrt()).bessel_i(abs(k))

        return _by_more_bits(probability)


class NoncentralTPDF(PointwiseDensity):
    """The density of (Z + noncentrality)/sqrt(chi2(dof)/dof), for Z standard normal."""

    @classmethod
    def _ball(cls, x: arb, dof: arb, noncentrality: arb) -> arb:
        def density() -> arb:
            n, t, c = dof.mid(), x.mid(), noncentrality.mid()
            z = c * t * (2 / (n + t * t)).sqrt()
            even = ((n + 1) / 2).gamma() * (z * z / 4).hypgeom_1f1((n + 1) / 2, 0.5)
            odd = z * (n / 2 + 1).gamma() * (z * z / 4).hypgeom_1f1(n / 2 + 1, 1.5)
            decay = (-c * c / 2 - (n + 1) / 2 * (t * t / n).log1p()).exp()
            return decay * (even + odd) / ((arb.pi() * n).sqrt() * (n / 2).gamma())

        return _by_more_bits(density) if isinstance(x, arb) and x.is_finite() else NAN


def _by_more_bits(evaluate: Callable[[], arb]) -> arb:
    """Make up for the bits that a special function loses to cancellation."""
    bits = current_bits()
    return converge(evaluate, bits, "a density") * arb(1, arb(2) ** (LOST_BITS - bits))


class _WithNumbers(Pointwise):
    """A pointwise class whose parameters are numbers."""

    def __init__(self, *parameters: Expr) -> None:
        self.parameters = parameters

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self.parameters}"

    @property
    def free_symbols(self) -> set[Symbol]:
        return set()

    def substituted(self, values: Mapping[Symbol, Expr]) -> Self:
        return self

    @abstractmethod
    def _mass(self, kernel: ExpTerm, low: Value, high: Value) -> Value:
        """Return the mass between two points that are not both infinite."""

    def _terms(self) -> list[Term]:
        def mass(low: Value, high: Value) -> Value:
            is_all = isinstance(low, float) and isinstance(high, float)
            return ONE if is_all else self._mass(kernel, low, high)

        kernel = opaque_kernel(self.density(X), -INFINITY, INFINITY, mass, self._breakpoints)
        return [Term(ONE, kernel)]


class Skellam(_WithNumbers):
    """The difference of two independent Poisson counts, given their means."""

    discrete = True

    def density(self, *point: Expr) -> Expr:
        return SkellamPMF(*exact_coordinates(point), *self.parameters)

    def _location_and_scale(self) -> tuple[Expr, Expr]:
        first, second = self.parameters
        return first - second, sympy.sqrt(first + second + 1)

    def _mass(self, kernel: ExpTerm, low: Value, high: Value) -> Value:
        return summed(kernel, low, high)


class NoncentralT(_WithNumbers):
    """The noncentral t distribution, given its degrees of freedom and its noncentrality."""

    def density(self, *point: Expr) -> Expr:
        return NoncentralTPDF(*exact_coordinates(point), *self.parameters)

    def _location_and_scale(self) -> tuple[Expr, Expr]:
        dof, noncentrality = self.parameters
        return noncentrality, sympy.sqrt(1 + noncentrality**2 / (2 * dof))

    def _mass(self, kernel: ExpTerm, low: Value, high: Value) -> Value:
        if symbols := symbols_in(low) | symbols_in(high):
            raise no_closed_form(symbols, "the noncentral t has no cdf in closed form")
        numbers = to_expr(low), to_expr(high), *self.parameters
        evaluate = partial(_noncentral_t_mass, numbers)
        return from_expr(NumericConstant("NoncentralTMass", fingerprint(numbers), evaluate))

    @property
    def _cover(self) -> LogDensity:
        return self._student(min(3, float(self.parameters[0]))).log_densities

    def _draw(self, count: int, rng: np.random.Generator) -> Doubles:
        dof, noncentrality = map(float, self.parameters)
        return rng.normal(noncentrality, 1, (1, count)) / np.sqrt(rng.chisquare(dof, count) / dof)


def _noncentral_t_mass(numbers: tuple[Expr, ...], bits: int) -> arb:
    def mass() -> arb:
        low, high, dof, noncentrality = map(enclose, numbers)
        return _noncentral_t_sf(low, dof, noncentrality) - _noncentral_t_sf(
            high, dof, noncentrality
        )

    return converge(mass, bits, "a mass of the noncentral t")


def _noncentral_t_sf(t: arb, dof: arb, c: arb) -> arb:
    """Return P(T > t) as a Poisson mixture of incomplete beta functions (Lenth 1989)."""
    if not t.is_finite():
        return arb(int(t < 0))
    if t.is_zero():
        return normal_cdf(c)
    if t < 0:
        return 1 - _noncentral_t_sf(-t, dof, -c)
    y, mean = dof / (t * t + dof), c * c / 2

    def series(shift: float) -> arb:
        def term(j: int) -> arb:
            weight = (j * mean.log() - mean - arb(j + shift + 0.5).lgamma()).exp()
            return weight * beta_cdf(dof / 2, arb(j + shift), y)

        return sum_from_peak(term, int(float(mean)), start=0)

    return (series(0.5) + c / arb(2).sqrt() * series(1)) / 2
