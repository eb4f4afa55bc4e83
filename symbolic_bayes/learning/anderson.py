"""Anderson's statistic W: the linear discriminant with estimates plugged in (Anderson 1951)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Expr, ImmutableMatrix, MatrixSymbol, S, Symbol, sqrt

from .._exact.guards import Guarded
from .._exact.special import Phi
from .._inputs.numbers import exact
from .._inputs.options import read_seed
from .._inputs.symbols import read_substitutions
from .._inputs.types import NumberLike, SeedLike, SubstitutionsLike, VectorLike
from ..distributions.generalized_chi_squared import GeneralizedChiSquared
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput
from .arguments import read_count, read_distance, read_prior, require_numbers
from .mean_error import ExpectedError, KnownCovarianceError

SIZES = sympy.symbols("N n1 n2", positive=True, integer=True)
MAX_DRAWS = 10**8
DISTANCE = Symbol("d", positive=True)


class Wishart(NamedTuple):
    """A noncentral Wishart law, whose mean is ``dof * scale + noncentrality``."""

    dof: Expr
    scale: ImmutableMatrix
    noncentrality: ImmutableMatrix


@dataclass(frozen=True, init=False)
class AndersonStatistic:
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

    dimension: Expr
    n1: Expr
    n2: Expr
    distance: Expr
    covariance: str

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
        sizes = {"dimension": dimension, "n1": n1, "n2": n2}
        vars(self).update({name: read_count(value, name) for name, value in sizes.items()})
        vars(self).update(distance=read_distance(distance), covariance=covariance)
        self._error_node.check(self.dimension, self.n1, self.n2)

    @property
    def is_known(self) -> bool:
        """Whether the rule uses the true covariance."""
        return self.covariance == "known"

    @property
    def _error_node(self) -> type[ExpectedError]:
        return KnownCovarianceError if self.is_known else ExpectedError

    @property
    def dof(self) -> Expr:
        """The degrees of freedom of the pooled covariance."""
        return self.n1 + self.n2 - 2

    @property
    def form(self) -> Expr:
        """W as a 1 by 1 matrix expression in x, m1, m2, and S or the true covariance K."""
        x, m1, m2 = (MatrixSymbol(name, self.dimension, 1) for name in ("x", "m1", "m2"))
        covariance = MatrixSymbol("K" if self.is_known else "S", self.dimension, self.dimension)
        offset = sympy.MatAdd(x, sympy.MatMul(-S.Half, m1 + m2))
        return sympy.MatMul(sympy.Transpose(offset), sympy.Inverse(covariance), m1 - m2)

    def _roles(self, given: int) -> tuple[int, Expr, Expr]:
        """Return the sign of the mean of W, the sample size of the class of x, and the other."""
        if given not in (1, 2):
            raise InvalidInput(
                f"given is the class that the point comes from, 1 or 2, not {given!r}"
            )
        return (1, self.n1, self.n2) if given == 1 else (-1, self.n2, self.n1)

    @property
    def _scale(self) -> tuple[Expr, Expr, Expr]:
        """The variance of a coordinate of y, its covariance with z's, and their determinant."""
        n1, n2 = self.n1, self.n2
        return 1 / n1 + 1 / n2, _halved(1 / n2 - 1 / n1), (n1 + n2 + 1) / (n1 * n2)

    def _known_moments(self, given: int) -> tuple[Expr, Expr]:
        (side, _, other), (h, gamma, _) = self._roles(given), self._scale
        size, square = self.dimension, self.distance**2
        variance = square * (1 + 1 / other) + size * (h + _halved(1 / self.n1**2 + 1 / self.n2**2))
        return side * square / 2 + size * gamma, variance

    def _spare(self, least: int, moment: str) -> Expr:
        spare = self.dof - self.dimension
        if (spare - least).is_nonpositive:
            raise InvalidInput(
                f"W has no {moment} unless n1 + n2 > dimension + {least + 2}, as its tails are "
                "heavy; add samples, or use cdf"
            )
        return spare

    def mean(self, given: int = 1) -> Expr:
        """Return the exact mean of W.

        Parameters
        ----------
        given : {1, 2}, default 1
            The class that x comes from.

        Returns
        -------
        Expr
            The mean. With an estimated covariance it needs n1 + n2 > dimension + 3.
        """
        mean = self._known_moments(given)[0]
        return mean if self.is_known else mean / (self._spare(1, "mean") - 1) * self.dof

    def variance(self, given: int = 1) -> Expr:
        """Return the exact variance of W.

        Parameters
        ----------
        given : {1, 2}, default 1
            The class that x comes from.

        Returns
        -------
        Expr
            The variance. With an estimated covariance it needs n1 + n2 > dimension + 5.
        """
        mean, variance = self._known_moments(given)
        if self.is_known:
            return variance
        q, size, own = self._spare(3, "variance"), self.dimension, self._roles(given)[1]
        area = (size - 1) * (size * self._scale[2] + self.distance**2 * (1 + 1 / own))
        return self.dof**2 * (variance + area / q + 2 * mean**2 / (q - 1)) / ((q - 1) * (q - 3))

    def factors(self, given: int = 1) -> MultivariateNormal:
        """Return the law of y = m1 - m2 and z = x - (m1 + m2)/2 along the line of the means.

        With a known covariance, W = y z in one dimension. Each further dimension adds such a
        product with means 0.

        Parameters
        ----------
        given : {1, 2}, default 1
            The class that x comes from.

        Returns
        -------
        MultivariateNormal
            The law of the pair, once whitened.
        """
        (side, _, _), (h, gamma, _) = self._roles(given), self._scale
        return MultivariateNormal(
            [self.distance, side * self.distance / 2], [[h, gamma], [gamma, 1 + h / 4]]
        )

    def chi_squares(self, given: int = 1, cosine: NumberLike = 1) -> GeneralizedChiSquared:
        """Return Q, a difference of two noncentral chi-squares (John 1961).

        With a known covariance, W = Q. With an estimated one, W = dof Q/(k chi2) given k. That
        chi-square has dof - dimension + 1 degrees of freedom, and k**2 has the law
        Beta((dof - dimension + 2)/2, (dimension - 1)/2).

        Parameters
        ----------
        given : {1, 2}, default 1
            The class that x comes from.
        cosine : number, default 1
            The cosine k of the angle between y and inv(S) y.

        Returns
        -------
        GeneralizedChiSquared
            The law of Q.
        """
        side, own, other = self._roles(given)
        _, gamma, determinant = self._scale
        k = exact(cosine, "cosine")
        if k.is_negative or (k - 1).is_positive:
            raise InvalidInput(f"the cosine must be between 0 and 1, not {k}")
        root, square = sqrt(determinant + gamma**2 * k**2), self.distance**2
        total, shift = square * (own + 1) * other / (own + other + 1), side * k * square / 2
        plus, minus = (root + gamma * k) / 2, (root - gamma * k) / 2
        noncentralities = [(minus * total + shift) / root, (plus * total - shift) / root]
        return GeneralizedChiSquared([plus, -minus], self.dimension, noncentralities)

    def wishart(self, given: int = 1) -> Wishart:
        """Return the law of G = [[y'y, y'z], [y'z, z'z]].

        Parameters
        ----------
        given : {1, 2}, default 1
            The class that x comes from.

        Returns
        -------
        Wishart
            Its ``dof``, ``scale`` and ``noncentrality``.
        """
        pair = self.factors(given)
        return Wishart(self.dimension, pair.covariance, pair.mean * pair.mean.T)

    @property
    def representation(self) -> Expr:
        """W in terms of G, Student's t and a chi-square, all independent.

        The chi-square has dof - dimension + 1 degrees of freedom, and t one more (Sitgreaves
        1952; Bowker 1961).
        """
        first, cross, second, t, chi = sympy.symbols("G_11 G_12 G_22 t chi2")
        if self.is_known:
            return cross
        across = t * sqrt((first * second - cross**2) / (self.dof - self.dimension + 2))
        return self.dof / chi * (cross if self.dimension == 1 else cross + across)

    def sample(self, size: int, given: int = 1, seed: SeedLike = 0) -> np.ndarray:
        """Draw values of W from ``representation``, at one cost for any dimension and sizes.

        Parameters
        ----------
        size : int
            The number of values.
        given : {1, 2}, default 1
            The class that x comes from.
        seed : int, default 0
            The seed of the draws.

        Returns
        -------
        ndarray
            The values.
        """
        require_numbers(self.dimension, self.n1, self.n2, self.distance, exact(size))
        rng, count = read_seed(seed), int(read_count(size, "size", MAX_DRAWS))
        (h, gamma, determinant), dimension = map(float, self._scale), int(self.dimension)
        # Two standard normal vectors, on the three axes that they and the means span.
        u, v = np.zeros((2, 3, count))
        u[0], v[0] = rng.normal(size=(2, count))
        if dimension > 1:
            u[1], v[1] = np.sqrt(rng.chisquare(dimension - 1, count)), rng.normal(size=count)
            v[2] = np.sqrt(2 * rng.gamma(dimension / 2 - 1, size=count))
        y, z = h**0.5 * u, (gamma * u + determinant**0.5 * v) / h**0.5
        y[0] += float(self.distance)
        z[0] += self._roles(given)[0] * float(self.distance) / 2
        cross = (y * z).sum(axis=0)
        if self.is_known:
            return cross
        m, area = int(self.dof) - dimension + 2, np.linalg.norm(np.cross(y, z, axis=0), axis=0)
        factor = int(self.dof) / rng.chisquare(m - 1, count)
        return factor * (cross + rng.standard_t(m, count) * area / m**0.5)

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
        return first if self._roles(given)[0] > 0 else Guarded(1 - second)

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
        return self._weighted(
            lambda own, other: Phi(-(square + size / other - size / own) / (2 * sqrt(variance))),
            priors,
        )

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


def _halved(value: Expr) -> Expr:
    """Keep the half outside a sum of symbols."""
    return sympy.Mul(S.Half, value, evaluate=False) if value.is_Add else value / 2
