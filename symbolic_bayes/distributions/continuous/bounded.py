"""The families on an interval with an end other than 0."""

from sympy import Expr, Rel, beta, oo

from ..._exact.forms import power
from ..._exact.inverse_tails import BetaIInverse
from ..._exact.special import BetaI
from ..family import DensityPiece, Family, Positive, Real
from ..parametric.keywords import Converted


class Pareto(Family):
    """The Pareto distribution.

    P(X > x) is (minimum/x)**shape for x >= minimum.

    Parameters
    ----------
    minimum : number or symbol
        Above 0.
    shape : number or symbol
        Above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Pareto(1, 3).sf(2)
    1/8
    """

    minimum: Positive
    shape: Positive
    synonyms = {"xm": "minimum", "scale": "minimum", "alpha": "shape", "b": "shape"}
    _scale_powers = 1, 0

    def law(self, x: Expr) -> DensityPiece:
        m, k = self.minimum, self.shape
        return DensityPiece((m, oo), k * m**k * x ** (-k - 1), 1 - (m / x) ** k, (m / x) ** k, 0)

    def _inverse_cdf(self, p: Expr) -> Expr:
        return self.minimum * power(1 - p, -1 / self.shape)


class Beta(Family):
    """The beta distribution.

    The density is proportional to x**(alpha - 1)*(1 - x)**(beta - 1) on [0, 1].

    Parameters
    ----------
    alpha : number or symbol
        Above 0.
    beta : number or symbol
        Above 0.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Beta(2, 2).pdf(0.5)
    3/2
    """

    alpha: Positive
    beta: Positive
    synonyms = {"a": "alpha", "b": "beta", "shape1": "alpha", "shape2": "beta"}

    def law(self, x: Expr) -> DensityPiece:
        a, b = self.alpha, self.beta
        density = x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b)
        return DensityPiece((0, 1), density, BetaI(a, b, x), BetaI(b, a, 1 - x), a / (a + b))

    def _inverse_cdf(self, p: Expr) -> Expr:
        return BetaIInverse(self.alpha, self.beta, p)


class Uniform(Family):
    """The uniform distribution on an interval.

    The density is 1/(high - low) between the ends.

    Parameters
    ----------
    low : number or symbol
        The lower end.
    high : number or symbol
        The upper end.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Uniform(0, 4).mass(1, 2)
    1/4
    """

    low: Real
    high: Real
    synonyms = {"loc": "low", "scale": Converted("high", lambda width: width, origin="low")}

    def conditions(self) -> list[Rel]:
        return [self.low < self.high]

    def law(self, x: Expr) -> DensityPiece:
        a, b = self.low, self.high
        return DensityPiece((a, b), 1 / (b - a), (x - a) / (b - a), (b - x) / (b - a), b)

    def _inverse_cdf(self, p: Expr) -> Expr:
        return self.low + p * (self.high - self.low)

    def _within_family(self, scale: Expr, shift: Expr) -> Family | None:
        if scale.is_positive:
            return Uniform(scale * self.low + shift, scale * self.high + shift)
        return None


class Triangular(Family):
    """The triangular distribution. The mode comes last, as in ``sympy.stats``.

    The density rises in a line from ``low`` to ``mode``, and falls in one to ``high``.

    Parameters
    ----------
    low : number or symbol
        The lower end.
    high : number or symbol
        The upper end.
    mode : number or symbol
        The peak, which may be at an end.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Triangular(0, 4, mode=1).pdf(1)
    1/2
    """

    low: Real
    high: Real
    mode: Real

    def conditions(self) -> list[Rel]:
        return [self.low < self.high, self.low <= self.mode, self.mode <= self.high]

    def law(self, x: Expr) -> list[DensityPiece]:
        a, b, c = self.low, self.high, self.mode
        rise, fall = (x - a) / ((b - a) * (c - a)), (b - x) / ((b - a) * (b - c))
        return [
            DensityPiece((a, c), 2 * rise, (x - a) * rise, 1 - (x - a) * rise, c),
            DensityPiece((c, b), 2 * fall, 1 - (b - x) * fall, (b - x) * fall, c),
        ]

    def _within_family(self, scale: Expr, shift: Expr) -> Family | None:
        if scale.is_positive:
            return Triangular(*(scale * point + shift for point in self.parameters))
        return None
