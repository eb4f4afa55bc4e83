"""The gamma family, and those of the powers of a gamma variable."""

from sympy import Expr, Rational, S, besseli, exp, gamma, pi, sqrt

from ..._exact.inverse_tails import GammaPInverse, GammaQInverse
from ..._exact.quantities import sign
from ..._exact.special import GammaP, GammaQ
from ..._numerics.marcum import noncentral_chi_squared_mass
from ..._roots.terms import Term
from ..family import DensityPiece, Family, NonNegative, Positive
from ..parametric.keywords import reciprocal_of
from .half_line import HALF_LINE


def _gamma_tails(shape: Expr, z: Expr) -> tuple[Expr, Expr]:
    return GammaP(shape, z), GammaQ(shape, z)


class Gamma(Family):
    """The gamma distribution.

    The density is proportional to x**(shape - 1)*exp(-x/scale) for x > 0.

    Parameters
    ----------
    shape : number or symbol
        Above 0.
    scale : number or symbol
        Above 0. Or give its reciprocal as ``rate``.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Gamma(2, 1).pdf(1)
    exp(-1)
    """

    shape: Positive
    scale: Positive
    synonyms = {
        "k": "shape",
        "a": "shape",
        "alpha": "shape",
        "theta": "scale",
        "rate": reciprocal_of("scale"),
    }
    _scale_powers = 0, 1

    def law(self, x: Expr) -> DensityPiece:
        k, s = self.shape, self.scale
        density = x ** (k - 1) * exp(-x / s) / (gamma(k) * s**k)
        return DensityPiece(HALF_LINE, density, *_gamma_tails(k, x / s), k * s)

    def _inverse_cdf(self, p: Expr) -> Expr:
        return self.scale * GammaPInverse(self.shape, p)


class ChiSquared(Family):
    """The distribution of a sum of squared standard normals.

    The density is proportional to x**(dof/2 - 1)*exp(-x/2) for x > 0.

    Parameters
    ----------
    dof : number or symbol
        The degrees of freedom, above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.ChiSquared(2).pdf(2)
    exp(-1)/2
    """

    dof: Positive

    def law(self, x: Expr) -> DensityPiece:
        k = self.dof / 2
        density = x ** (k - 1) * exp(-x / 2) / (gamma(k) * 2**k)
        return DensityPiece(HALF_LINE, density, *_gamma_tails(k, x / 2), 2 * k)

    def _within_family(self, scale: Expr, shift: Expr) -> Family | None:
        if scale.is_positive and shift == 0:
            return Gamma(self.dof / 2, 2 * scale)
        return None

    def _inverse_cdf(self, p: Expr) -> Expr:
        return 2 * GammaPInverse(self.dof / 2, p)


class NoncentralChiSquared(Family):
    """The distribution of a sum of squared normals of variance 1, whose means need not be 0.

    With k = dof and c = noncentrality, the density is
    exp(-(x + c)/2)*(x/c)**(k/4 - 1/2)*besseli(k/2 - 1, sqrt(c*x))/2 for x > 0.

    Parameters
    ----------
    dof : number or symbol
        The degrees of freedom, above 0.
    noncentrality : number or symbol
        The sum of the squared means, 0 or more.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.NoncentralChiSquared(3, 4).sf([5, 200])
    array([6.00665810e-01, 2.24572814e-33])
    """

    dof: Positive
    noncentrality: NonNegative

    def law(self, x: Expr) -> DensityPiece:
        k, c = self.dof, self.noncentrality
        power_of_ratio = x ** (k / 4 - S.Half) * c ** (S.Half - k / 4)
        density = exp(-(x + c) / 2) * power_of_ratio * besseli(k / 2 - 1, sqrt(c) * sqrt(x)) / 2
        return DensityPiece(HALF_LINE, density, centre=k + c, series=noncentral_chi_squared_mass)

    def density(self, *point: Expr) -> Expr:
        if self.noncentrality == 0:
            return ChiSquared(self.dof).density(*point)
        return super().density(*point)

    def _terms(self) -> list[Term]:
        if not sign(self.values[1]):
            return ChiSquared(self.dof).terms
        return super()._terms()


class GammaInverse(Family):
    """The distribution of 1 over a gamma variable.

    The density is proportional to x**(-shape - 1)*exp(-scale/x) for x > 0.

    Parameters
    ----------
    shape : number or symbol
        Above 0.
    scale : number or symbol
        Above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.GammaInverse(1, 1).pdf(1)
    exp(-1)
    """

    shape: Positive
    scale: Positive
    synonyms = {"a": "shape", "alpha": "shape", "b": "scale", "beta": "scale"}
    _scale_powers = 0, 1

    def law(self, x: Expr) -> DensityPiece:
        k, s = self.shape, self.scale
        density = s**k * x ** (-k - 1) * exp(-s / x) / gamma(k)
        return DensityPiece(HALF_LINE, density, GammaQ(k, s / x), GammaP(k, s / x), s / k)

    def _inverse_cdf(self, p: Expr) -> Expr:
        return self.scale / GammaQInverse(self.shape, p)


class Maxwell(Family):
    """The distribution of the length of three centred normals.

    The density is proportional to x**2*exp(-x**2/(2*scale**2)) for x >= 0.

    Parameters
    ----------
    scale : number or symbol
        The standard deviation of each, above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Maxwell(1).pdf(1)
    sqrt(2)*exp(-1/2)/sqrt(pi)
    """

    scale: Positive
    synonyms = {"a": "scale", "sigma": "scale"}
    _scale_powers = (1,)

    def law(self, x: Expr) -> DensityPiece:
        s = self.scale
        z = x**2 / (2 * s**2)
        density = sqrt(2 / pi) * x**2 * exp(-z) / s**3
        return DensityPiece(HALF_LINE, density, *_gamma_tails(Rational(3, 2), z), 3 * s / 2)

    def _inverse_cdf(self, p: Expr) -> Expr:
        return self.scale * sqrt(2 * GammaPInverse(Rational(3, 2), p))


class Nakagami(Family):
    """The Nakagami distribution of a fading amplitude, whose square is a gamma variable.

    The density is proportional to x**(2*shape - 1)*exp(-shape*x**2/spread) for x > 0.

    Parameters
    ----------
    shape : number or symbol
        The fading figure ``m``, above 0.
    spread : number or symbol
        The mean ``omega`` of x**2, above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Nakagami(1, 1).pdf(1)
    2*exp(-1)
    """

    shape: Positive
    spread: Positive
    synonyms = {"m": "shape", "mu": "shape", "nu": "shape", "omega": "spread", "Omega": "spread"}
    _scale_powers = 0, 2

    def law(self, x: Expr) -> DensityPiece:
        k, rate = self.shape, self.shape / self.spread
        density = 2 * rate**k * x ** (2 * k - 1) * exp(-rate * x**2) / gamma(k)
        return DensityPiece(HALF_LINE, density, *_gamma_tails(k, rate * x**2), sqrt(self.spread))

    def _inverse_cdf(self, p: Expr) -> Expr:
        return sqrt(self.spread * GammaPInverse(self.shape, p) / self.shape)
