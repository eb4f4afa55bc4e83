"""Distributions whose density depends on x only through a quadratic form."""

import inspect
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Self, TypeGuard

import numpy as np
import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from ..._exact import forms, matrices
from ..._exact.computed import fingerprint
from ..._exact.printing import latex
from ..._exact.quantities import Value, sqrt, to_expr
from ..._inputs.numbers import exact_coordinates
from ..._inputs.types import NumberLike, TableLike
from ..._numerics import EPSILON
from ..._numerics.caching import cached_property
from ..._numerics.doubles import Doubles
from ...errors import InvalidInput
from ..distribution import Bump, Distribution, register, restricted
from ..evaluation.densities import where_accurate
from ..sampling.samplers import open_uniforms
from ..univariate import Univariate
from .location_and_shape import LocationAndShape
from .parameters import SINGLE, listed

ROUNDING_ALLOWANCE = 1000  # the exact density is slow in many dimensions, so it is the last resort
CACHED_NUMBERS = 2**15  # an array of so many stays in the processor's cache
ON_SUPPORT = 1e-9  # of its distance from the location: a point so near the support is on it
ROUNDINGS = 64  # that a few operations may leave in a point, in its own precision


class Elliptical(LocationAndShape):
    """The base of ``MultivariateNormal`` and ``MultivariateT``.

    The density is h(q)/sqrt(det(shape)), where q = (x - location).T inv(shape) (x - location). A
    subclass gives ``on_line``, ``sampler``, and the decreasing generator h both exactly
    (``_density``) and in doubles (``log_generator``). It can then be typed as text and fitted too.
    The shape may be singular; the density is then that of the independent coordinates.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> law = sb.MultivariateT([0, 1], [[1, 2], [2, 4]], dof=3)
    >>> isinstance(law, sb.Elliptical), law.rank
    (True, 1)
    """

    support_slack: Doubles | float = 0.0  # how far rounded data may lie off the affine support

    def __init_subclass__(cls) -> None:
        if not inspect.isabstract(cls):
            register(cls)

    @classmethod
    def fit(cls, rows: TableLike, **known: NumberLike) -> Self:
        """Return the member of the family under which a sample is most likely.

        Parameters
        ----------
        rows : array, list, mapping or DataFrame
            One row for each point. The names of the columns become those of the coordinates.
        **known
            Parameters to hold at given values, other than the location and the shape.

        Returns
        -------
        Elliptical

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.MultivariateNormal.fit([[0, 0], [2, 0], [0, 4], [2, 4]])
        MultivariateNormal(mean=[1, 2], covariance=[[1, 0], [0, 4]])
        >>> law = sb.MultivariateT.fit([[0, 0], [2, 0], [0, 4], [2, 4], [90, 2]], dof=2)
        >>> law.location.evalf(3).T
        Matrix([[1.05, 2.0]])
        """
        from .fitting import most_likely

        return most_likely(cls, rows, known)

    @abstractmethod
    def on_line(self, location: Value, scale: Value) -> Univariate:
        """Return the distribution of a.T X, for some vector a.

        Parameters
        ----------
        location, scale : exact value
            a.T location, and sqrt(a.T shape a).
        """

    @abstractmethod
    def _density(self, exponent: Expr, determinant: Expr) -> Expr:
        """Return the density, given -q/2 and the determinant of the shape."""

    def _log_density(self, exponent: Expr, determinant: Expr) -> Expr:
        """Return the logarithm of ``_density``. A family may write it more briefly."""
        return forms.split_logarithm(self._density(exponent, determinant), positive=True)

    @abstractmethod
    def log_generator(self, squares: Doubles) -> Doubles:
        """Return log(h(q)) in doubles.

        Parameters
        ----------
        squares : numpy.ndarray
            The values of q.
        """

    def shares_generator(self, other: Distribution) -> TypeGuard["Elliptical"]:
        """Whether the other class differs from this one in location and shape at most.

        Parameters
        ----------
        other : Distribution
        """
        return (
            isinstance(other, Elliptical)
            and type(self)._density is type(other)._density
            and self.extra_parameters == other.extra_parameters
        )

    def _parts(self, point: Sequence[Expr]) -> tuple[Expr, Expr]:
        """Return the exponent of the density, and the determinant."""
        if len(point) != self.dimension:
            raise InvalidInput(f"this law has {self.dimension} coordinates, but got {len(point)}")
        if not self._axes:
            return sympy.S.Zero, sympy.S.One
        law, point = self.reduced, exact_coordinates(point)
        gaps = [point[k] - centre for k, centre in zip(self._axes, law.location)]
        terms = quadratic_terms(law.precision_values / -2, gaps)
        return sympy.Add(*terms), to_expr(law.determinant)

    def affine_support(self, *point: Expr) -> Boolean:
        if not (others := [k for k in range(self.dimension) if k not in self._axes]):
            return sympy.true
        point = exact_coordinates(point)
        gaps = sympy.Matrix([point[k] - self.location[k] for k in self._axes])
        rows = [matrices.to_matrix(row).dot(gaps) if self._axes else 0 for row in self.slopes]
        return sympy.And(
            *(sympy.Eq(point[k], self.location[k] + row) for k, row in zip(others, rows))
        )

    def density(self, *point: Expr) -> Expr:
        value = self._density(*self._parts(point))
        return restricted(value, self.affine_support(*point))

    def log_density(self, *point: Expr) -> Expr:
        value = self._log_density(*self._parts(point))
        return sympy.Piecewise((value, self.affine_support(*point)), (-sympy.oo, True))

    def log_densities(self, columns: Doubles) -> Doubles:
        if self.is_singular:
            inner = self.reduced.log_densities(columns[list(self._axes)]) if self.rank else 0.0
            return np.where(self._is_on_support(columns), inner, -np.inf)
        return self._logs_at(columns - self.arrays[0][:, None])

    def _logs_at(self, gaps: Doubles) -> Doubles:
        """Return the log density at offsets from the location, which may be overwritten."""
        white = self.whitening.applied(gaps)
        squares = np.einsum("ij,ij->j", white, white)
        return self.log_generator(squares) - self.whitening.log_determinant / 2

    def _all_at_once(self, classes: Sequence[Distribution]) -> Callable[[Doubles], Doubles]:
        """Classes that differ only in location, as in a kernel estimate, go in one array."""
        family = [law for law in classes if self.shares_generator(law)]
        alike = [law for law in family if self.shares_shape(law)]
        if len(alike) < len(classes) or self.is_singular:
            return super()._all_at_once(classes)
        centres = np.array([law.arrays[0] for law in alike]).T

        def log_densities(columns: Doubles) -> Doubles:
            groups = np.array_split(
                centres, 1 + len(alike) * columns.size // CACHED_NUMBERS, axis=1
            )
            gaps = (columns[:, None, :] - group[:, :, None] for group in groups if group.size)
            logs = [self._logs_at(own.reshape(self.dimension, -1)) for own in gaps]
            return np.concatenate(logs).reshape(len(alike), columns.shape[1])

        return log_densities

    def _is_on_support(self, columns: Doubles) -> np.ndarray:
        axes, slopes, (centre, shape) = list(self._axes), self._slope_array, self.arrays
        gaps = columns - centre[:, None]
        sizes = ON_SUPPORT * (np.abs(gaps) + np.sqrt(shape.diagonal())[:, None])
        with np.errstate(over="ignore"):
            is_single = self.is_rounded & (columns.astype(np.float32) == columns).all(axis=0)
        rounding = ROUNDINGS * np.where(is_single, SINGLE, EPSILON)
        sizes += rounding * (np.abs(columns) + np.abs(centre)[:, None])
        slack = np.delete(sizes, axes, 0) + np.abs(slopes) @ sizes[axes]
        slack += np.reshape(self.support_slack, (-1, 1))
        return (np.abs(np.delete(gaps, axes, 0) - slopes @ gaps[axes]) <= slack).all(axis=0)

    @property
    def bumps(self) -> list[Bump]:
        (x, y), ((x_scale, _), (y_by_x, y_scale)) = self.arrays[0], self.root
        return [Bump(x, x_scale, y, y_by_x / x_scale, y_scale)]

    @cached_property
    def _checked(self) -> Distribution:
        """With one coordinate that is not constant, the member of its family on the line."""
        if self.dimension == self.rank == 1:
            return self.on_line(self.mean_values[0], sqrt(self.values[1][0, 0]))
        return self

    def _accurate_logs(self, columns: Doubles) -> Doubles:
        logs = self.log_densities(columns)
        if self.is_singular:
            return logs
        # Rounding moves each whitened coordinate by a few units of the terms that make it.
        sizes = np.abs(columns) + np.abs(self.arrays[0])[:, None]
        rounding_errors = np.abs(self.whitening.matrix) @ sizes * EPSILON
        white = self.whitening.matrix @ (columns - self.arrays[0][:, None])
        errors = ((np.abs(white) + rounding_errors) * rounding_errors).sum(axis=0)
        return where_accurate(logs, errors / ROUNDING_ALLOWANCE)

    def _draw(self, count: int, rng: np.random.Generator) -> Doubles:
        return self.sampler.draw(open_uniforms((self.dimension, count), rng))[0]

    @cached_property
    def fingerprint(self) -> str:
        """A short text that stands for the family and its parameters."""
        generator = self._density(*sympy.symbols("exponent determinant", positive=True))
        return fingerprint(generator, [part.tolist() for part in self.values])

    def __reduce__(self) -> tuple[object, ...]:
        parts = (matrices.to_matrix(part) if part.dtype == object else part for part in self.given)
        state = {
            "_names": self._names,
            "support_slack": self.support_slack,
            "_divided_by": self._divided_by,
        }
        return self._in_precision, (self._float_types, *parts, *self.extra_parameters), state

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Elliptical) or self.dimension != other.dimension:
            return False
        if self._names and other._names and self._names != other._names:
            return False
        return self.shares_generator(other) and self._agrees(other, 0) and self._agrees(other, 1)

    def __hash__(self) -> int:
        return hash(self.location)

    def __repr__(self) -> str:
        values = *map(listed, self.given), *self.extra_parameters
        pairs = (f"{word}={value}" for word, value in zip(self.WORDS, values))
        return f"{type(self).__name__}({', '.join(pairs)})"

    def _typeset(self, letter: str) -> str | None:
        """Write the family's letter and the two parameters in LaTeX, unless they are large."""
        if self.dimension > 8:
            return None
        location, shape = (
            latex(matrices.to_matrix(part) if part.dtype == object else sympy.Matrix(part))
            for part in self.given
        )
        return rf"${letter}\left({location}, {shape}\right)$"


def quadratic_terms(matrix: np.ndarray, vector: Sequence[Expr]) -> list[Expr]:
    """Return the terms of v.T A v for a symmetric matrix of exact values, one for each pair."""
    terms = []
    for i, j in np.argwhere(np.tril(matrix != 0)):
        coefficient = matrix[i, j] if i == j else 2 * matrix[i, j]
        terms.append(sympy.Mul(matrices.short_expr(coefficient), vector[i], vector[j]))
    return terms
