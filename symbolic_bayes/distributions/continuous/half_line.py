"""The other families on the positive numbers."""

from sympy import Expr, Rational, Rel, besseli, beta, exp, log, oo, pi, sqrt

from ..._exact.forms import power
from ..._exact.inverse_tails import BetaIInverse
from ..._exact.special import BetaI, Phi, PhiInverse
from ..._numerics.marcum import rice_mass
from ..family import DensityPiece, Family, Positive, Real
from ..parametric.keywords import reciprocal_of

HALF_LINE = (0, oo)


def _exponential_tails(z: Expr) -> tuple[Expr, Expr]:
    return 1 - exp(-z), exp(-z)


class Exponential(Family):
    """The exponential distribution.

    The density is rate*exp(-rate*x) for x >= 0.

    Parameters
    ----------
    rate : number or symbol
        Above 0. Or give its reciprocal as ``scale`` or ``mean``.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Exponential(2).sf(1)
    exp(-2)
    """

    rate: Positive
    synonyms = {"scale": reciprocal_of("rate"), "mean": reciprocal_of("rate")}
    _scale_powers = (-1,)

    def law(self, x: Expr) -> DensityPiece:
        density = self.rate * exp(-self.rate * x)
        return DensityPiece(HALF_LINE, density, *_exponential_tails(self.rate * x), 0)

    def _inverse_cdf(self, p: Expr) -> Expr:
        return -log(1 - p) / self.rate


class LogNormal(Family):
    """The distribution of a variable whose logarithm is normal.

    The cdf is Phi((log(x) - log_mean)/log_sd) for x > 0.

    Parameters
    ----------
    log_mean : number or symbol
        The mean ``mu`` of the logarithm.
    log_sd : number or symbol
        Its standard deviation ``sigma``, above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.LogNormal(0, 1).quantile(0.5)
    1
    """

    log_mean: Real
    log_sd: Positive

    def law(self, x: Expr) -> DensityPiece:
        z = (log(x) - self.log_mean) / self.log_sd
        density = exp(-(z**2) / 2) / (x * self.log_sd * sqrt(2 * pi))
        return DensityPiece(HALF_LINE, density, Phi(z), Phi(-z), exp(self.log_mean))

    def _inverse_cdf(self, p: Expr) -> Expr:
        return exp(self.log_mean + self.log_sd * PhiInverse(p))

    def _within_family(self, scale: Expr, shift: Expr) -> Family | None:
        if scale.is_positive and shift == 0:
            return LogNormal(self.log_mean + log(scale), self.log_sd)
        return None


class GaussianInverse(Family):
    """The inverse Gaussian distribution: Wald's law of a first passage time.

    The density is sqrt(shape/(2*pi*x**3))*exp(-shape*(x - mean)**2/(2*mean**2*x)) for x > 0.

    Parameters
    ----------
    mean : number or symbol
        Above 0.
    shape : number or symbol
        Above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.GaussianInverse(1, 2).pdf(1)
    1/sqrt(pi)
    """

    mean: Positive
    shape: Positive
    synonyms = {"lam": "shape", "lamda": "shape", "lambda": "shape"}
    _scale_powers = 1, 1

    def law(self, x: Expr) -> DensityPiece:
        m, k = self.mean, self.shape
        exponent = -k * (x - m) ** 2 / (2 * m**2 * x)
        density = sqrt(k / (2 * pi)) * x ** Rational(-3, 2) * exp(exponent)
        z, mirror = sqrt(k / x) * (x / m - 1), exp(2 * k / m) * Phi(-sqrt(k / x) * (x / m + 1))
        return DensityPiece(HALF_LINE, density, Phi(z) + mirror, Phi(-z) - mirror, m)


class Weibull(Family):
    """The Weibull distribution. The scale comes first, as in ``sympy.stats``.

    P(X > x) is exp(-(x/scale)**shape) for x >= 0.

    Parameters
    ----------
    scale : number or symbol
        Above 0.
    shape : number or symbol
        Above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Weibull(scale=1, shape=2).sf(3)
    exp(-9)
    """

    scale: Positive
    shape: Positive
    synonyms = {"k": "shape", "c": "shape"}
    _scale_powers = 1, 0

    def law(self, x: Expr) -> DensityPiece:
        s, k = self.scale, self.shape
        density = k * (x / s) ** (k - 1) * exp(-((x / s) ** k)) / s
        return DensityPiece(HALF_LINE, density, *_exponential_tails((x / s) ** k), 0)

    def _inverse_cdf(self, p: Expr) -> Expr:
        return self.scale * power(-log(1 - p), 1 / self.shape)


class Rayleigh(Family):
    """The distribution of the length of two centred normals.

    P(X > x) is exp(-x**2/(2*sigma**2)) for x >= 0.

    Parameters
    ----------
    sigma : number or symbol
        The standard deviation of each, above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Rayleigh(1).pdf(1)
    exp(-1/2)
    """

    sigma: Positive
    _scale_powers = (1,)

    def law(self, x: Expr) -> DensityPiece:
        z = x**2 / (2 * self.sigma**2)
        return DensityPiece(HALF_LINE, x * exp(-z) / self.sigma**2, *_exponential_tails(z), 0)

    def _inverse_cdf(self, p: Expr) -> Expr:
        return self.sigma * sqrt(-2 * log(1 - p))


class Rice(Family):
    """The distribution of the length of two normals whose mean is away from the origin.

    The density is x*exp(-(x**2 + nu**2)/(2*sigma**2))*besseli(0, x*nu/sigma**2)/sigma**2.

    Parameters
    ----------
    nu : number or symbol
        The distance of the mean from the origin, 0 or more.
    sigma : number or symbol
        The standard deviation of each, above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Rice(2, 1).pdf(1)
    exp(-5/2)*besseli(0, 2)
    """

    nu: Real
    sigma: Positive
    _scale_powers = 1, 1

    def conditions(self) -> list[Rel]:
        return [self.nu >= 0]

    def law(self, x: Expr) -> DensityPiece:
        nu, variance = self.nu, self.sigma**2
        bell = exp(-(x**2 + nu**2) / (2 * variance))
        density = x * bell * besseli(0, x * nu / variance) / variance
        return DensityPiece(HALF_LINE, density, centre=sqrt(nu**2 + variance), series=rice_mass)


class FDistribution(Family):
    """Fisher's distribution of a ratio of two sample variances.

    It is the law of (U/m)/(V/n), for chi-squares U and V on m and n degrees of freedom.

    Parameters
    ----------
    numerator_dof : number or symbol
        m, above 0.
    denominator_dof : number or symbol
        n, above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.FDistribution(2, 2).pdf(1)
    1/4
    """

    numerator_dof: Positive
    denominator_dof: Positive

    def law(self, x: Expr) -> DensityPiece:
        a, b = self.numerator_dof / 2, self.denominator_dof / 2
        density = (b / a) ** b * x ** (a - 1) * (x + b / a) ** (-a - b) / beta(a, b)
        cdf, sf = BetaI(a, b, a * x / (a * x + b)), BetaI(b, a, b / (a * x + b))
        return DensityPiece(HALF_LINE, density, cdf, sf, 1)

    def _inverse_cdf(self, p: Expr) -> Expr:
        a, b = self.numerator_dof / 2, self.denominator_dof / 2
        return b * BetaIInverse(a, b, p) / (a * BetaIInverse(b, a, 1 - p))
