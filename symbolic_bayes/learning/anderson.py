"""Anderson's statistic W: the linear discriminant with estimates plugged in (Anderson 1951)."""

from collections.abc import Callable

import sympy
from sympy import Expr, Symbol, sqrt

from .._exact.cancellation_safe import CancellationSafe
from .._exact.special import Phi
from .._inputs.numbers import exact
from .._inputs.symbols import read_substitutions
from .._inputs.types import NumberLike, SubstitutionsLike, VectorLike
from ..errors import InvalidInput
from .anderson_law import AndersonLaw
from .arguments import read_count, read_distance, read_prior
from .mean_error import ExpectedError, KnownCovarianceError

SIZES = sympy.symbols("N n1 n2", positive=True, integer=True)
DISTANCE = Symbol("d", positive=True)


class AndersonStatistic(AndersonLaw):
    """W = (x - (m1 + m2)/2)' inv(S) (m1 - m2), as a random variable over x and the samples.

    Two normal classes share a covariance. m1 and m2 are the means of their samples, and class 1
    is chosen when W is at least a threshold. Any number may be a symbol, and is one by default.

    Parameters
    ----------
    dimension : int, default N
        The number of columns.
    n1, n2 : int, default n1, n2
        The number of samples of each class.
    distance : number, default d
        The Mahalanobis distance between the classes.
    covariance : {"estimated", "known"}, default "estimated"
        Whether S is the pooled covariance or the true one.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.learning.AndersonStatistic(covariance="known").mean()
    N*(1/n2 - 1/n1)/2 + d**2/2
    >>> W = sb.learning.AndersonStatistic(5, 10, 10, 2)
    >>> W.mean(), W.variance(), W.error().n(10)
    (3, 54711/2600, 0.2183017440)
    """

    def __init__(
        self,
        dimension: NumberLike = SIZES[0],
        n1: NumberLike = SIZES[1],
        n2: NumberLike = SIZES[2],
        distance: NumberLike = DISTANCE,
        covariance: str = "estimated",
    ) -> None:
        if not isinstance(covariance, str) or covariance not in ("estimated", "known"):
            raise InvalidInput(f"covariance must be 'estimated' or 'known', not {covariance!r:.60}")
        sizes = read_count(dimension, "dimension"), read_count(n1, "n1"), read_count(n2, "n2")
        super().__init__(*sizes, read_distance(distance), covariance)
        self._error_node.check(*sizes)

    @property
    def _error_node(self) -> type[ExpectedError]:
        return KnownCovarianceError if self.is_known else ExpectedError

    def cdf(self, x: NumberLike, given: int = 1) -> Expr:
        """Return P(W < x).

        Parameters
        ----------
        x : number
            The point.
        given : {1, 2}, default 1
            The class that x comes from.

        Returns
        -------
        Expr
            The probability, for ``sympy.N``.
        """
        first, second = self.errors(x)
        return first if self._roles(given)[0] > 0 else CancellationSafe(1 - second)

    def error(self, priors: VectorLike | None = None, threshold: NumberLike = 0) -> Expr:
        """Return the probability of a mistake, averaged over the training samples.

        Parameters
        ----------
        priors : list of two numbers, optional
            Equal by default.
        threshold : number, default 0
            Class 1 is chosen where W is at least this.

        Returns
        -------
        Expr
            The same as ``expected_error``.
        """
        sizes, cut = (self.dimension, self.n1, self.n2), exact(threshold, "the threshold")
        return self._error_node(*sizes, self.distance, cut, read_prior(priors))

    def errors(self, threshold: NumberLike = 0) -> tuple[Expr, Expr]:
        """Return the mean probability of a mistake for each class.

        Parameters
        ----------
        threshold : number, default 0
            Class 1 is chosen where W is at least this.

        Returns
        -------
        tuple of Expr
            That of class 1, and that of class 2.
        """
        return self.error([1, 0], threshold), self.error([0, 1], threshold)

    def _weighted(self, formula: Callable[[Expr, Expr], Expr], priors: VectorLike | None) -> Expr:
        """Average ``formula(own size, other size)``, one class's error, over the two classes."""
        if self.distance == 0:
            raise InvalidInput("the approximations need a distance above 0; use error")
        first = read_prior(priors)
        return first * formula(self.n1, self.n2) + (1 - first) * formula(self.n2, self.n1)

    def okamoto(self, priors: VectorLike | None = None) -> Expr:
        """Return Okamoto's (1963) expansion of the error at threshold 0, for many samples.

        Parameters
        ----------
        priors : list of two numbers, optional
            Equal by default.

        Returns
        -------
        Expr
            The error to first order in 1/n1, 1/n2 and 1/dof.
        """
        d, extra = self.distance, self.dimension - 1

        def formula(own: Expr, other: Expr) -> Expr:
            means = (d**2 + 12 * extra) / (16 * d * own) + (d**2 - 4 * extra) / (16 * d * other)
            pooling = 0 if self.is_known else d * extra / (4 * self.dof)
            return Phi(-d / 2) + sympy.exp(-(d**2) / 8) / sqrt(2 * sympy.pi) * (means + pooling)

        return self._weighted(formula, priors)

    def deev_raudys(self, priors: VectorLike | None = None) -> Expr:
        """Return the error at threshold 0 as dimension and samples grow together.

        Parameters
        ----------
        priors : list of two numbers, optional
            Equal by default.

        Returns
        -------
        Expr
            The limit of Deev (1970) and Raudys (1972).
        """
        size, square, count = self.dimension, self.distance**2, self.n1 + self.n2
        inflation = 1 if self.is_known else count / (count - size)
        variance = inflation * (square + size * self._scale[0])

        def formula(own: Expr, other: Expr) -> Expr:
            return Phi(-(square + size / other - size / own) / (2 * sqrt(variance)))

        return self._weighted(formula, priors)

    def subs(
        self, values: SubstitutionsLike | Symbol | str, value: NumberLike | None = None
    ) -> "AndersonStatistic":
        """Return the statistic with values put in for symbols.

        Parameters
        ----------
        values : mapping, Symbol or str
            A value for each symbol, which may be given by name; or one symbol.
        value : number, optional
            The value of that one symbol.

        Returns
        -------
        AndersonStatistic
            A new statistic.
        """
        parts = sympy.Tuple(self.dimension, self.n1, self.n2, self.distance)
        found = read_substitutions(values, parts.free_symbols, value, owner="this statistic")
        size, n1, n2, distance = parts.xreplace(found)
        return AndersonStatistic(size, n1, n2, distance, self.covariance)

    def _repr_latex_(self) -> str:
        letter = "K" if self.is_known else "S"
        return rf"$W = \left(x - \frac{{m_1 + m_2}}{{2}}\right)^{{T}} {letter}^{{-1}} (m_1 - m_2)$"
