"""The families on the whole line."""

from collections.abc import Sequence
from typing import TypeGuard

from sympy import Expr, Piecewise, S, atan, beta, cot, exp, log, oo, pi, sqrt

from ..._exact.inverse_tails import BetaIInverse
from ..._exact.logarithms import with_short_logarithms
from ..._exact.quantities import Value, to_expr
from ..._exact.special import BetaI, Phi, PhiInverse
from ..distribution import Distribution
from ..family import DensityPiece, Family, Positive, Real
from ..parametric.keywords import square_of

LINE = (-oo, oo)


class Normal(Family):
    """The normal, or Gaussian, distribution.

    The density is exp(-(x - mean)**2/(2*sd**2))/(sd*sqrt(2*pi)).

    Parameters
    ----------
    mean : number or symbol
        Also ``mu`` or ``loc``.
    sd : number or symbol
        The standard deviation, above 0. Also ``sigma`` or ``scale``; or give ``variance``.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Normal(0, 2).cdf(1)
    Phi(1/2)
    """

    mean: Real
    sd: Positive
    synonyms = {
        "loc": "mean",
        "location": "mean",
        "variance": square_of("sd"),
        "var": square_of("sd"),
    }

    def law(self, x: Expr) -> DensityPiece:
        z = (x - self.mean) / self.sd
        density = exp(-(z**2) / 2) / (self.sd * sqrt(2 * pi))
        return DensityPiece(LINE, density, Phi(z), Phi(-z), self.mean)

    def _inverse_cdf(self, p: Expr) -> Expr:
        return self.mean + self.sd * PhiInverse(p)

    def _within_family(self, scale: Expr, shift: Expr) -> Family:
        return Normal(scale * self.mean + shift, abs(scale) * self.sd)

    def log_ratio_expr(
        self, other: Distribution, odds: Value, variables: Sequence[Expr]
    ) -> Expr | None:
        if type(self) is not Normal or type(other) is not Normal:
            return None
        parts = self.mean, self.sd**2, other.mean, other.sd**2, to_expr(odds)
        if not all(part.is_Rational for part in parts):  # other numbers are worth tidying
            return None
        (x,), (m, u, n, v, factor) = variables, parts
        constant = (n**2 / v - m**2 / u + log(v / u)) / 2 + log(factor)
        return (1 / v - 1 / u) / 2 * x**2 + (m / u - n / v) * x + with_short_logarithms(constant)


def is_normal(law: object) -> TypeGuard[Normal]:
    """Whether a class is normal. A subclass of ``Normal`` with a ``law`` of its own is not."""
    return isinstance(law, Normal) and law._declared_by is Normal


class Laplace(Family):
    """The Laplace, or double exponential, distribution.

    The density is exp(-abs(x - location)/scale)/(2*scale).

    Parameters
    ----------
    location : number or symbol
        The centre.
    scale : number or symbol
        The mean distance from it, above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Laplace(0, 1).pdf(1)
    exp(-1)/2
    """

    location: Real
    scale: Positive
    synonyms = {"b": "scale"}

    def law(self, x: Expr) -> list[DensityPiece]:
        m, s = self.location, self.scale
        left, right = exp((x - m) / s) / 2, exp((m - x) / s) / 2
        return [
            DensityPiece((-oo, m), left / s, left, 1 - left, m),
            DensityPiece((m, oo), right / s, 1 - right, right, m - s),
        ]

    def _inverse_cdf(self, p: Expr) -> Expr:
        return self.location + self.scale * Piecewise(
            (log(2 * p), p < S.Half), (-log(2 - 2 * p), True)
        )

    def _within_family(self, scale: Expr, shift: Expr) -> Family:
        return Laplace(scale * self.location + shift, abs(scale) * self.scale)


class Logistic(Family):
    """The logistic distribution.

    The cdf is 1/(1 + exp(-(x - location)/scale)).

    Parameters
    ----------
    location : number or symbol
        The centre.
    scale : number or symbol
        Above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Logistic(0, 1).quantile(0.75)
    log(3)
    """

    location: Real
    scale: Positive
    synonyms = {"s": "scale"}

    def law(self, x: Expr) -> DensityPiece:
        z = (x - self.location) / self.scale
        density = exp(-z) / (self.scale * (1 + exp(-z)) ** 2)
        return DensityPiece(LINE, density, 1 / (1 + exp(-z)), 1 / (1 + exp(z)), self.location)

    def _inverse_cdf(self, p: Expr) -> Expr:
        return self.location + self.scale * log(p / (1 - p))

    def _within_family(self, scale: Expr, shift: Expr) -> Family:
        return Logistic(scale * self.location + shift, abs(scale) * self.scale)


class Cauchy(Family):
    """The Cauchy distribution.

    The density is scale/(pi*((x - location)**2 + scale**2)).

    Parameters
    ----------
    location : number or symbol
        The median.
    scale : number or symbol
        Half the distance between the quartiles, above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Cauchy(0, 1).cdf(1)
    3/4
    """

    location: Real
    scale: Positive
    synonyms = {"x0": "location", "gamma": "scale"}

    def law(self, x: Expr) -> DensityPiece:
        m, s = self.location, self.scale
        angle = atan((x - m) / s) / pi
        density = s / (pi * ((x - m) ** 2 + s**2))
        return DensityPiece(LINE, density, S.Half + angle, S.Half - angle, m)

    def _inverse_cdf(self, p: Expr) -> Expr:
        return self.location - self.scale * cot(pi * p)

    def _within_family(self, scale: Expr, shift: Expr) -> Family:
        return Cauchy(scale * self.location + shift, abs(scale) * self.scale)


class StudentT(Family):
    """Student's t distribution.

    The density is proportional to (1 + z**2/dof)**(-(dof + 1)/2), for z = (x - location)/scale.

    Parameters
    ----------
    dof : number or symbol
        The degrees of freedom, above 0.
    location : number or symbol
        The centre; 0 by default.
    scale : number or symbol
        Above 0; 1 by default.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.StudentT(1, 5, 2).pdf(5)
    1/(2*pi)
    """

    dof: Positive
    location: Real = 0
    scale: Positive = 1
    synonyms = {"sigma": "scale"}

    def law(self, x: Expr) -> DensityPiece:
        n, z = self.dof, (x - self.location) / self.scale
        density = (1 + z**2 / n) ** (-(n + 1) / 2) / (self.scale * sqrt(n) * beta(S.Half, n / 2))
        half = z / (2 * sqrt(z**2 + n))
        cdf, sf = BetaI(n / 2, n / 2, S.Half + half), BetaI(n / 2, n / 2, S.Half - half)
        return DensityPiece(LINE, density, cdf, sf, self.location)

    def _within_family(self, scale: Expr, shift: Expr) -> Family:
        return StudentT(self.dof, scale * self.location + shift, abs(scale) * self.scale)

    def _inverse_cdf(self, p: Expr) -> Expr:
        below, above = (BetaIInverse(self.dof / 2, self.dof / 2, tail) for tail in (p, 1 - p))
        return self.location + self.scale * sqrt(self.dof / (below * above)) * (below - above) / 2


class Gumbel(Family):
    """The Gumbel distribution of a maximum. The scale comes first, as in ``sympy.stats``.

    The cdf is exp(-exp(-(x - location)/scale)).

    Parameters
    ----------
    scale : number or symbol
        Above 0.
    location : number or symbol
        The mode.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Gumbel(scale=1, location=0).cdf(0)
    exp(-1)
    """

    scale: Positive
    location: Real
    synonyms = {"beta": "scale"}

    def law(self, x: Expr) -> DensityPiece:
        z = (x - self.location) / self.scale
        cdf = exp(-exp(-z))
        return DensityPiece(LINE, exp(-z - exp(-z)) / self.scale, cdf, 1 - cdf, self.location)

    def _inverse_cdf(self, p: Expr) -> Expr:
        return self.location - self.scale * log(-log(p))

    def _within_family(self, scale: Expr, shift: Expr) -> Family | None:
        if scale.is_positive:
            return Gumbel(scale * self.scale, scale * self.location + shift)
        return None
