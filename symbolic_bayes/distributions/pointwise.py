"""Classes whose density is evaluated only at points, so that their boundaries are scanned for."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from typing import Self

import numpy as np
import sympy
from sympy import Expr, Symbol

from .._exact.quantities import INFINITY, ONE, ZERO, Value, to_double
from .._inputs.values import to_value
from .._numerics import NAN, arb, converge, current_bits, has_bits, precision
from .._numerics.caching import cached_property
from .._roots.scanning import SCAN_BITS, PointwiseDensity
from .._roots.terms import Exponent, Kernel, Term, X
from .continuous import StudentT
from .samplers import Doubles
from .staircase import Staircase, anchors_of
from .tails import area, summed
from .univariate import Univariate

ARRAY_BITS = 38  # a value on an array is kept if doubles give so many bits, about 11 digits
LOST_BITS = 8  # of the working precision, which rounded parameters may cost


class Pointwise(Univariate):
    """A class whose density is one ``PointwiseDensity``."""

    @abstractmethod
    def _location_and_scale(self) -> tuple[Expr, Expr]: ...

    def _landmarks(self) -> list[Value]:
        """Return points across the bulk of the mass, in order."""
        location, scale = (float(part) for part in self._location_and_scale())
        steps = (-6, -3, -1.5, 0, 1.5, 3, 6)
        return [to_value(location + step * scale) for step in steps]

    def _kernel(self, low: Value, high: Value, formula: Expr) -> Kernel:
        kernel = Kernel(ONE, ONE, Exponent([ZERO], {}), formula, low, high, lambda: formula)
        kernel.landmarks = self._landmarks
        return kernel

    def _terms(self) -> list[Term]:
        kernel = self._kernel(-INFINITY, INFINITY, self.density(X))
        kernel.mass = partial(self._mass, kernel)
        return [Term(ONE, kernel)]

    def _mass(self, kernel: Kernel, low: Value, high: Value) -> Value:
        if isinstance(low, float) and isinstance(high, float):
            return ONE
        return summed(kernel, low, high) if self.discrete else area(kernel, low, high)

    def log_densities(self, columns: Doubles) -> Doubles:
        logs = self._logs(columns[0], 1)
        return np.where(np.isnan(logs), -np.inf, logs)

    def _accurate_logs(self, columns: Doubles) -> Doubles:
        return self._logs(columns[0], ARRAY_BITS)

    def _logs(self, row: Doubles, bits: int) -> Doubles:
        """Return the log density where a quick evaluation has so many bits, and otherwise NaN."""
        points, places = np.unique(row, return_inverse=True)
        logs = np.full(len(points), -np.inf)
        for _, kernel, density in self._ball_terms:
            inside = (to_double(kernel.low) < points) & (points < to_double(kernel.high))
            if self.discrete:
                inside &= points == np.round(points)
            with precision(SCAN_BITS):
                heights = [density(arb(repr(x))) for x in points[inside].tolist()]
                logs[inside] = [float(h.log()) if has_bits(h, bits) else np.nan for h in heights]
        return logs[places]

    @cached_property
    def _staircase(self) -> Staircase:
        """The steps of a Student's t that covers the class, whose own density is too dear."""
        location, scale = self._location_and_scale()
        cover = StudentT(3, float(location), float(scale))
        return Staircase(self.log_densities, anchors_of(cover), self.discrete, cover.log_densities)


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


class Skellam(_WithNumbers):
    """The difference of two independent Poisson counts, given their means."""

    discrete = True

    def density(self, *point: Expr) -> Expr:
        return SkellamPMF(*point, *self.parameters)

    def _location_and_scale(self) -> tuple[Expr, Expr]:
        first, second = self.parameters
        return first - second, sympy.sqrt(first + second + 1)


class NoncentralT(_WithNumbers):
    """The noncentral t distribution, given its degrees of freedom and its noncentrality."""

    def density(self, *point: Expr) -> Expr:
        return NoncentralTPDF(*point, *self.parameters)

    def _location_and_scale(self) -> tuple[Expr, Expr]:
        dof, noncentrality = self.parameters
        return noncentrality, sympy.sqrt(1 + noncentrality**2 / (2 * dof))
