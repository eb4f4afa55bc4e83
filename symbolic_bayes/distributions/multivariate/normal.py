"""The multivariate normal distribution."""

import math
from collections.abc import Sequence
from typing import Self, TypeGuard, cast

import numpy as np
import sympy
from sympy import Expr, ImmutableMatrix, S

from ..._exact import forms, matrices, tidying
from ..._exact.logarithms import with_short_logarithms
from ..._exact.matrix_nodes import is_abstract
from ..._exact.quadratic_forms import QuadraticForm
from ..._exact.quantities import ONE, Value, log, to_expr
from ..._inputs.types import MatrixLike, VectorLike
from ..._numerics.caching import cached_property
from ..._numerics.doubles import Doubles
from ..continuous import Normal
from ..distribution import Distribution
from ..parametric.keywords import standard_keywords, with_synonyms
from ..sampling.samplers import Gaussian
from ..vectors.normal import NormalInMatrices
from .elliptical import Elliptical, quadratic_terms

SYNONYMS = {"loc": "mean", "location": "mean"}
MAX_STUDIED_TERMS = 50  # in an exponent; SymPy is quick to multiply a shorter one


class MultivariateNormal(Elliptical):
    """The normal distribution with a mean vector and a covariance matrix.

    The density is exp(-q/2)/sqrt(det(2*pi*covariance)), where q is the squared Mahalanobis
    distance (x - mean).T inv(covariance) (x - mean).

    Parameters
    ----------
    mean : list, array, SymPy matrix, mapping or Series
        The d coordinates of the mean, which may hold symbols.
    covariance : nested list, array, SymPy matrix, mapping or DataFrame
        A d by d positive semi-definite matrix, which may hold symbols and may be singular.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> law = sb.MultivariateNormal([0, 0], [[1, "rho"], ["rho", 1]])
    >>> law.subs({"rho": 0.6})
    MultivariateNormal(mean=[0, 0], covariance=[[1, 3/5], [3/5, 1]])
    """

    WORDS = "mean", "covariance"

    def __new__(cls, *arguments: object, **keywords: object) -> Self:
        if any(map(is_abstract, (*arguments, *keywords.values()))):
            names = standard_keywords(keywords, cls.WORDS, SYNONYMS, cls.__name__)
            return cast(Self, NormalInMatrices(*arguments, **names))
        return super().__new__(cls)

    @with_synonyms(**SYNONYMS)
    def __init__(self, mean: VectorLike | str, covariance: MatrixLike | str) -> None:
        super().__init__(mean, covariance)

    @property
    def mean(self) -> ImmutableMatrix:
        """The mean, as an exact column."""
        return self.location

    @property
    def covariance(self) -> ImmutableMatrix:
        """The covariance, as an exact matrix."""
        return self.shape

    def on_line(self, location: Value, scale: Value) -> Normal:
        return Normal(location, scale)

    @cached_property
    def exponent(self) -> tuple[np.ndarray, np.ndarray, Value]:
        """Exact A, b and c, with the density's exponent equal to x.T A x + 2 b.T x + c."""
        linear = self.precision_values @ self.mean_values
        return self.precision_values / -2, linear / 2, self.mean_values @ linear / -2

    def log_ratio(self, other: "MultivariateNormal", odds: Value = ONE) -> QuadraticForm:
        """Return the coefficients of log(odds*f/g): equation 15 of Tài and Dũng (2009).

        Parameters
        ----------
        other : MultivariateNormal
            The class with density g. Neither it nor this one, with density f, may be singular.
        odds : exact value, default 1
            A positive factor.
        """
        matrix, vector, constant = (a - b for a, b in zip(self.exponent, other.exponent))
        volumes = matrices.simplified(other.determinant / self.determinant)
        return QuadraticForm(matrix, vector, constant + log(volumes) / 2 + log(odds))

    def log_ratio_expr(
        self, other: Distribution, odds: Value, variables: Sequence[Expr]
    ) -> Expr | None:
        if not isinstance(other, MultivariateNormal) or self.is_singular or other.is_singular:
            return None
        matrix, vector, constant = (a - b for a, b in zip(self.exponent, other.exponent))
        terms = [matrices.short_expr(2 * b) * x for b, x in zip(vector, variables)]
        terms += quadratic_terms(matrix, variables)
        volumes = matrices.short_expr(other.determinant / self.determinant)
        short_odds = tidying.shortest(to_expr(odds), matrices.short_expr(odds))
        logs = sympy.log(volumes) / 2 + sympy.log(short_odds)
        return sympy.Add(*terms, matrices.short_expr(constant), with_short_logarithms(logs))

    def _density(self, exponent: Expr, determinant: Expr) -> Expr:
        scale = (2 * sympy.pi) ** (S.Half * self.rank) * forms.power(determinant, S.Half)
        return scaled(1 / scale, forms.exponential(exponent))

    def _log_density(self, exponent: Expr, determinant: Expr) -> Expr:
        constant = sympy.log(determinant) / 2 + self.rank * sympy.log(2 * sympy.pi) / 2
        return exponent - with_short_logarithms(constant)

    def log_generator(self, squares: Doubles) -> Doubles:
        return -(squares + self.rank * math.log(2 * math.pi)) / 2

    @cached_property
    def sampler(self) -> Gaussian:
        """Turns a d by n array of uniform numbers into n weighted points."""
        return Gaussian(self.arrays[0], self.root)

    def _repr_latex_(self) -> str | None:
        return self._typeset(r"\mathcal{N}")


def scaled(factor: Expr, density: Expr) -> Expr:
    """Multiply, without SymPy's study of each term in the exponent of a large normal law."""
    *others, last = sympy.Mul.make_args(density)
    is_large = isinstance(last, sympy.exp) and len(last.exp.args) > MAX_STUDIED_TERMS
    if not is_large or factor.has(sympy.exp, sympy.Add):
        return factor * density
    return sympy.Mul(*sympy.Mul.make_args(sympy.Mul(factor, *others)), last, evaluate=False)


def all_regular(classes: Sequence[Distribution]) -> TypeGuard[Sequence[MultivariateNormal]]:
    """Whether all the classes are normal, and none is singular."""
    return all(isinstance(law, MultivariateNormal) and not law.is_singular for law in classes)
