"""The moments of Anderson's statistic W, and the standard variables that it is made of."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Expr, ImmutableMatrix, MatrixSymbol, S, sqrt

from .._inputs.numbers import exact
from .._inputs.options import read_seed
from .._inputs.types import NumberLike, SeedLike
from ..distributions.generalized_chi_squared import GeneralizedChiSquared
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput
from .arguments import read_count, require_numbers

MAX_DRAWS = 10**8


class Wishart(NamedTuple):
    """A noncentral Wishart law, whose mean is ``dof * scale + noncentrality``."""

    dof: Expr
    scale: ImmutableMatrix
    noncentrality: ImmutableMatrix


@dataclass(frozen=True)
class AndersonLaw:
    """The law of W = y' inv(S) z, where y = m1 - m2 and z = x - (m1 + m2)/2 are whitened."""

    dimension: Expr
    n1: Expr
    n2: Expr
    distance: Expr
    covariance: str

    @property
    def is_known(self) -> bool:
        """Whether the rule uses the true covariance."""
        return self.covariance == "known"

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
        """Return the mean and the variance that W has with the true covariance."""
        side, _, other = self._roles(given)
        h, gamma, _ = self._scale
        size, square = self.dimension, self.distance**2
        variance = square * (1 + 1 / other) + size * (h + _halved(1 / self.n1**2 + 1 / self.n2**2))
        return side * square / 2 + size * gamma, variance

    def _spare(self, least: int, moment: str) -> Expr:
        """Return dof - dimension, which must exceed ``least`` for a moment to exist."""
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
        side = self._roles(given)[0]
        h, gamma, _ = self._scale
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
        h, gamma, determinant = map(float, self._scale)
        dimension = int(self.dimension)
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


def _halved(value: Expr) -> Expr:
    """Keep the half outside a sum of symbols."""
    return sympy.Mul(S.Half, value, evaluate=False) if value.is_Add else value / 2
