"""The discrete families, on the integers."""

from sympy import Expr, Rel, binomial, exp, factorial, oo

from .._exact.special import BetaI, GammaP, GammaQ
from .._roots.terms import Term
from .categorical import Categorical
from .distribution import Constraint
from .family import Count, DensityPiece, Family, NonNegative, Positive, Real


class Bernoulli(Family):
    """The distribution that is 1 with probability ``p``, and otherwise 0.

    Parameters
    ----------
    p : number or symbol
        From 0 to 1.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Bernoulli(0.3).pdf(1)
    3/10
    """

    p: Real
    discrete = True

    def conditions(self) -> list[Rel]:
        return [self.p >= 0, self.p <= 1]

    def certain(self) -> dict[Expr, Expr | int]:
        return {self.p: 0, 1 - self.p: 1}

    def law(self, x: Expr) -> DensityPiece:
        return DensityPiece((0, 1), self.p**x * (1 - self.p) ** (1 - x), 1 - self.p, self.p, 1)

    @property
    def probabilities(self) -> dict[int, Expr]:
        """The probability of each value."""
        return {0: 1 - self.p, 1: self.p}

    def constraints(self) -> list[Constraint]:
        return Categorical(self.probabilities).constraints()

    def _terms(self) -> list[Term]:
        """A symbol gets a term for each value, so that the formulas hold at p = 0 and p = 1 too."""
        return Categorical(self.probabilities).terms if self.free_symbols else super()._terms()


class Binomial(Family):
    """The distribution of the number of successes in independent trials.

    The probability of x is binomial(n, x)*p**x*(1 - p)**(n - x).

    Parameters
    ----------
    n : number or symbol
        The number of trials, from 1.
    p : number or symbol
        The probability of a success, from 0 to 1.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Binomial(4, 0.5).pdf(2)
    3/8
    """

    n: Count
    p: Real
    discrete = True

    def conditions(self) -> list[Rel]:
        return [self.p >= 0, self.p <= 1]

    def certain(self) -> dict[Expr, Expr | int]:
        return {self.p: 0, 1 - self.p: self.n}

    def law(self, x: Expr) -> DensityPiece:
        n, p = self.n, self.p
        density = binomial(n, x) * p**x * (1 - p) ** (n - x)
        return DensityPiece(
            (0, n), density, BetaI(n - x, x + 1, 1 - p), BetaI(x + 1, n - x, p), n * p
        )

    def _inverse_cdf(self, p: Expr) -> Expr | None:
        from .evaluation.count_quantiles import BinomialQuantile

        return BinomialQuantile(self.n, self.p, p) if self.free_symbols or p.free_symbols else None


class Poisson(Family):
    """The Poisson distribution of a count.

    The probability of x is rate**x*exp(-rate)/factorial(x).

    Parameters
    ----------
    rate : number or symbol
        The mean, 0 or more.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Poisson(3).pdf(2)
    9*exp(-3)/2
    """

    rate: NonNegative
    discrete = True
    synonyms = {"mu": "rate", "mean": "rate"}

    def certain(self) -> dict[Expr, Expr | int]:
        return {self.rate: 0}

    def law(self, x: Expr) -> DensityPiece:
        rate = self.rate
        return DensityPiece(
            (0, oo),
            rate**x * exp(-rate) / factorial(x),
            GammaQ(x + 1, rate),
            GammaP(x + 1, rate),
            rate,
        )

    def _inverse_cdf(self, p: Expr) -> Expr | None:
        from .evaluation.count_quantiles import PoissonQuantile

        return PoissonQuantile(self.rate, p) if self.free_symbols or p.free_symbols else None


class Geometric(Family):
    """The distribution of the number of trials up to and with the first success.

    The probability of x is p*(1 - p)**(x - 1), from x = 1.

    Parameters
    ----------
    p : number or symbol
        The probability of a success, above 0 and at most 1.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Geometric(0.5).pdf(3)
    1/8
    """

    p: Positive
    discrete = True

    def conditions(self) -> list[Rel]:
        return [self.p <= 1]

    def certain(self) -> dict[Expr, Expr | int]:
        return {1 - self.p: 1}

    def law(self, x: Expr) -> DensityPiece:
        sf = (1 - self.p) ** x
        return DensityPiece((1, oo), self.p * (1 - self.p) ** (x - 1), 1 - sf, sf)


class NegativeBinomial(Family):
    """The distribution of the number of failures before so many successes.

    The probability of x is binomial(x + successes - 1, x)*p**successes*(1 - p)**x.

    Parameters
    ----------
    successes : number or symbol
        Above 0; it need not be whole.
    p : number or symbol
        The probability of a success, above 0 and at most 1.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.NegativeBinomial(2, 0.75).pdf(0)
    9/16
    """

    successes: Positive
    p: Positive
    discrete = True
    synonyms = {"r": "successes", "n": "successes", "size": "successes"}

    def conditions(self) -> list[Rel]:
        return [self.p <= 1]

    def certain(self) -> dict[Expr, Expr | int]:
        return {1 - self.p: 0}

    def law(self, x: Expr) -> DensityPiece:
        r, p = self.successes, self.p
        density = binomial(x + r - 1, x) * p**r * (1 - p) ** x
        return DensityPiece(
            (0, oo), density, BetaI(r, x + 1, p), BetaI(x + 1, r, 1 - p), r * (1 - p) / p
        )
