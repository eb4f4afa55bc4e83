"""The continuous families. Parameters come in the order of ``sympy.stats``."""

from typing import Any

from sympy import Expr, Rational, S, atan, besseli, beta, exp, gamma, log, oo, pi, sqrt

from .._exact.special import BetaI, GammaP, GammaQ, Phi
from .._numerics.marcum import rice_mass
from .family import DensityPiece, Family, Positive, Real

LINE, HALF_LINE = (-oo, oo), (0, oo)


def _gamma_tails(shape: Any, z: Expr) -> tuple[Expr, Expr]:
    return GammaP(shape, z), GammaQ(shape, z)


def _exponential_tails(z: Expr) -> tuple[Expr, Expr]:
    return 1 - exp(-z), exp(-z)


class Normal(Family):
    """The bell curve.

    >>> Normal(0, 1).density(S.One)
    sqrt(2)*exp(-1/2)/(2*sqrt(pi))
    """

    mean: Real
    sd: Positive

    def law(self, x: Expr) -> DensityPiece:
        z = (x - self.mean) / self.sd
        return DensityPiece(
            LINE, exp(-(z**2) / 2) / (self.sd * sqrt(2 * pi)), Phi(z), Phi(-z), self.mean
        )


class LogNormal(Family):
    """log(x) is normal, with this mean and deviation.

    >>> LogNormal(0, 1).density(S.One)
    sqrt(2)/(2*sqrt(pi))
    """

    log_mean: Real
    log_sd: Positive

    def law(self, x: Expr) -> DensityPiece:
        z = (log(x) - self.log_mean) / self.log_sd
        density = exp(-(z**2) / 2) / (x * self.log_sd * sqrt(2 * pi))
        return DensityPiece(HALF_LINE, density, Phi(z), Phi(-z), exp(self.log_mean))


class Laplace(Family):
    """exp(-|x - location|/scale)/(2*scale).

    >>> Laplace(0, 1).density(S.One)
    exp(-1)/2
    """

    location: Real
    scale: Positive

    def law(self, x: Expr) -> list[DensityPiece]:
        m, s = self.location, self.scale
        left, right = exp((x - m) / s) / 2, exp((m - x) / s) / 2
        return [
            DensityPiece((-oo, m), left / s, left, 1 - left, m),
            DensityPiece((m, oo), right / s, 1 - right, right, m - s),
        ]


class Logistic(Family):
    """The distribution function is 1/(1 + exp(-(x - location)/scale)).

    >>> Logistic(0, 1).density(S.Zero)
    1/4
    """

    location: Real
    scale: Positive

    def law(self, x: Expr) -> DensityPiece:
        z = (x - self.location) / self.scale
        density = exp(-z) / (self.scale * (1 + exp(-z)) ** 2)
        return DensityPiece(LINE, density, 1 / (1 + exp(-z)), 1 / (1 + exp(z)), self.location)


class Cauchy(Family):
    """scale/(pi*((x - location)**2 + scale**2)).

    >>> Cauchy(0, 1).density(S.Zero)
    1/pi
    """

    location: Real
    scale: Positive

    def law(self, x: Expr) -> DensityPiece:
        m, s = self.location, self.scale
        angle = atan((x - m) / s) / pi
        return DensityPiece(
            LINE, s / (pi * ((x - m) ** 2 + s**2)), S.Half + angle, S.Half - angle, m
        )


class StudentT(Family):
    """Student's t with ``dof`` degrees of freedom.

    >>> StudentT(1).density(S.Zero)
    1/pi
    """

    dof: Positive
    location: Real = 0
    scale: Positive = 1

    def law(self, x: Expr) -> DensityPiece:
        n, z = self.dof, (x - self.location) / self.scale
        density = (1 + z**2 / n) ** (-(n + 1) / 2) / (self.scale * sqrt(n) * beta(S.Half, n / 2))
        half = z / (2 * sqrt(z**2 + n))
        cdf, sf = BetaI(n / 2, n / 2, S.Half + half), BetaI(n / 2, n / 2, S.Half - half)
        return DensityPiece(LINE, density, cdf, sf, self.location)


class Gumbel(Family):
    """The law of a maximum. The scale comes first, as in ``sympy.stats``.

    >>> Gumbel(scale=1, location=0).density(S.Zero)
    exp(-1)
    """

    scale: Positive
    location: Real

    def law(self, x: Expr) -> DensityPiece:
        z = (x - self.location) / self.scale
        return DensityPiece(
            LINE, exp(-z - exp(-z)) / self.scale, *_exponential_tails(exp(-z))[::-1], self.location
        )


class Exponential(Family):
    """rate*exp(-rate*x) for x >= 0.

    >>> Exponential(2).density(S.Zero)
    2
    """

    rate: Positive

    def law(self, x: Expr) -> DensityPiece:
        return DensityPiece(
            HALF_LINE, self.rate * exp(-self.rate * x), *_exponential_tails(self.rate * x), 0
        )


class Gamma(Family):
    """Proportional to x**(shape - 1)*exp(-x/scale).

    >>> Gamma(2, 1).density(S.One)
    exp(-1)
    """

    shape: Positive
    scale: Positive

    def law(self, x: Expr) -> DensityPiece:
        k, s = self.shape, self.scale
        return DensityPiece(
            HALF_LINE,
            x ** (k - 1) * exp(-x / s) / (gamma(k) * s**k),
            *_gamma_tails(k, x / s),
            k * s,
        )


class ChiSquared(Family):
    """A sum of ``dof`` squared standard normals.

    >>> ChiSquared(2).density(S.Zero)
    1/2
    """

    dof: Positive

    def law(self, x: Expr) -> DensityPiece:
        k = self.dof / 2
        return DensityPiece(
            HALF_LINE,
            x ** (k - 1) * exp(-x / 2) / (gamma(k) * 2**k),
            *_gamma_tails(k, x / 2),
            2 * k,
        )


class GammaInverse(Family):
    """Proportional to x**(-shape - 1)*exp(-scale/x).

    >>> GammaInverse(1, 1).density(S.One)
    exp(-1)
    """

    shape: Positive
    scale: Positive

    def law(self, x: Expr) -> DensityPiece:
        k, s = self.shape, self.scale
        return DensityPiece(
            HALF_LINE,
            s**k * x ** (-k - 1) * exp(-s / x) / gamma(k),
            *_gamma_tails(k, s / x)[::-1],
            s / k,
        )


class GaussianInverse(Family):
    """Wald's distribution of a first passage time.

    >>> GaussianInverse(1, 2).density(S.One)
    1/sqrt(pi)
    """

    mean: Positive
    shape: Positive

    def law(self, x: Expr) -> DensityPiece:
        m, k = self.mean, self.shape
        density = (
            sqrt(k / (2 * pi)) * x ** Rational(-3, 2) * exp(-k * (x - m) ** 2 / (2 * m**2 * x))
        )
        z, mirror = sqrt(k / x) * (x / m - 1), exp(2 * k / m) * Phi(-sqrt(k / x) * (x / m + 1))
        return DensityPiece(HALF_LINE, density, Phi(z) + mirror, Phi(-z) - mirror, m)


class Weibull(Family):
    """P(X > x) = exp(-(x/scale)**shape). The scale comes first, as in ``sympy.stats``.

    >>> Weibull(scale=1, shape=2).density(S.One)
    2*exp(-1)
    """

    scale: Positive
    shape: Positive

    def law(self, x: Expr) -> DensityPiece:
        s, k = self.scale, self.shape
        return DensityPiece(
            HALF_LINE,
            k * (x / s) ** (k - 1) * exp(-((x / s) ** k)) / s,
            *_exponential_tails((x / s) ** k),
            0,
        )


class Rayleigh(Family):
    """The length of a pair of normals with deviation ``sigma``.

    >>> Rayleigh(1).density(S.One)
    exp(-1/2)
    """

    sigma: Positive

    def law(self, x: Expr) -> DensityPiece:
        z = x**2 / (2 * self.sigma**2)
        return DensityPiece(HALF_LINE, x * exp(-z) / self.sigma**2, *_exponential_tails(z), 0)


class Maxwell(Family):
    """The length of three normals with deviation ``scale``.

    >>> Maxwell(1).density(S.One)
    sqrt(2)*exp(-1/2)/sqrt(pi)
    """

    scale: Positive

    def law(self, x: Expr) -> DensityPiece:
        s = self.scale
        z = x**2 / (2 * s**2)
        return DensityPiece(
            HALF_LINE,
            sqrt(2 / pi) * x**2 * exp(-z) / s**3,
            *_gamma_tails(Rational(3, 2), z),
            3 * s / 2,
        )


class Nakagami(Family):
    """x**2 is a gamma variable with this shape and with mean ``spread``.

    >>> Nakagami(1, 1).density(S.One)
    2*exp(-1)
    """

    shape: Positive
    spread: Positive

    def law(self, x: Expr) -> DensityPiece:
        k, rate = self.shape, self.shape / self.spread
        density = 2 * rate**k * x ** (2 * k - 1) * exp(-rate * x**2) / gamma(k)
        return DensityPiece(HALF_LINE, density, *_gamma_tails(k, rate * x**2), sqrt(self.spread))


class Pareto(Family):
    """P(X > x) = (minimum/x)**shape for x >= minimum.

    >>> Pareto(1, 3).density(S(2))
    3/16
    """

    minimum: Positive
    shape: Positive

    def law(self, x: Expr) -> DensityPiece:
        m, k = self.minimum, self.shape
        return DensityPiece((m, oo), k * m**k * x ** (-k - 1), 1 - (m / x) ** k, (m / x) ** k, 0)


class FDistribution(Family):
    """Fisher's variance ratio.

    >>> FDistribution(2, 2).density(S.One)
    1/4
    """

    numerator_dof: Positive
    denominator_dof: Positive

    def law(self, x: Expr) -> DensityPiece:
        a, b = self.numerator_dof / 2, self.denominator_dof / 2
        density = (b / a) ** b * x ** (a - 1) * (x + b / a) ** (-a - b) / beta(a, b)
        return DensityPiece(
            HALF_LINE, density, BetaI(a, b, a * x / (a * x + b)), BetaI(b, a, b / (a * x + b)), 1
        )


class Beta(Family):
    """Proportional to x**(alpha - 1)*(1 - x)**(beta - 1) on [0, 1].

    >>> Beta(2, 2).density(S.Half)
    3/2
    """

    alpha: Positive
    beta: Positive

    def law(self, x: Expr) -> DensityPiece:
        a, b = self.alpha, self.beta
        density = x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b)
        return DensityPiece((0, 1), density, BetaI(a, b, x), BetaI(b, a, 1 - x), a / (a + b))


class Uniform(Family):
    """Flat between ``low`` and ``high``.

    >>> Uniform(0, 4).density(S.One)
    1/4
    """

    low: Real
    high: Real

    def conditions(self) -> list[Any]:
        return [self.low < self.high]

    def law(self, x: Expr) -> DensityPiece:
        a, b = self.low, self.high
        return DensityPiece((a, b), 1 / (b - a), (x - a) / (b - a), (b - x) / (b - a), b)


class Triangular(Family):
    """A triangle over [low, high]. The mode comes last, as in ``sympy.stats``.

    >>> Triangular(0, 4, mode=1).density(S.One)
    1/2
    """

    low: Real
    high: Real
    mode: Real

    def conditions(self) -> list[Any]:
        return [self.low < self.high, self.low <= self.mode, self.mode <= self.high]

    def law(self, x: Expr) -> list[DensityPiece]:
        a, b, c = self.low, self.high, self.mode
        rise, fall = (x - a) / ((b - a) * (c - a)), (b - x) / ((b - a) * (b - c))
        return [
            DensityPiece((a, c), 2 * rise, (x - a) * rise, 1 - (x - a) * rise, c),
            DensityPiece((c, b), 2 * fall, 1 - (b - x) * fall, (b - x) * fall, c),
        ]


class Rice(Family):
    """The length of a pair of normals with deviation ``sigma``, whose mean is ``nu`` from the origin.

    >>> Rice(2, 1).density(S.One)
    exp(-5/2)*besseli(0, 2)
    """

    nu: Real
    sigma: Positive

    def conditions(self) -> list[Any]:
        return [self.nu >= 0]

    def law(self, x: Expr) -> DensityPiece:
        nu, variance = self.nu, self.sigma**2
        density = (
            x * exp(-(x**2 + nu**2) / (2 * variance)) * besseli(0, x * nu / variance) / variance
        )
        return DensityPiece(HALF_LINE, density, None, None, sqrt(nu**2 + variance), rice_mass)
