"""Distributions whose density depends on x only through a quadratic form.

Float arrays stay floats until an exact answer is asked for.
"""

from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import sympy
from sympy import Expr, ImmutableMatrix, Symbol
from sympy.logic.boolalg import Boolean

from ..._exact import matrices
from ..._exact.cases.declared import possible_signs
from ..._exact.computed import fingerprint
from ..._exact.printing import latex
from ..._exact.quantities import Value, symbols_in, to_expr
from ..._numerics.arithmetic import EPSILON
from ..._numerics.caching import cached_property
from ...errors import InvalidInput
from ..distribution import Bump, Constraint, Distribution, restricted
from ..samplers import Doubles, open_uniforms
from ..univariate import Univariate
from .parameters import (
    SINGLE,
    as_values,
    free_to_rounding,
    in_one_order,
    is_single,
    listed,
    read_array,
    symmetric,
)
from .whitening import Whitening, by_cholesky, by_exact_pivots

MAX_DIMENSION = 10_000
ROUNDING_ALLOWANCE = 1000  # the exact density is slow in many dimensions, so it is the last resort
BAND = 25  # rows of the triangular whitening matrix that are applied at once


class Elliptical(Distribution):
    """The density is h(q)/sqrt(det(shape)), where q = (x - location).T inv(shape) (x - location).

    A subclass gives the decreasing generator h, and the law along a direction. The shape may be
    singular; the density is then that of the independent coordinates.
    """

    flat_slack: Doubles | float = 0.0  # how far rounded data may lie off the affine support
    WORDS: ClassVar[tuple[str, str]] = "location", "shape"  # what the family calls the two

    @property
    def extra_parameters(self) -> tuple[Expr, ...]:
        """The parameters of the generator, which follow the shape in the constructor."""
        return ()

    @abstractmethod
    def on_line(self, location: Value, scale: Value) -> Univariate:
        """Return the law of a.T X, given a.T location and sqrt(a.T shape a)."""

    @abstractmethod
    def _density(self, exponent: Expr, determinant: Expr) -> Expr:
        """Return the density, given -q/2 and the determinant of the shape."""

    @abstractmethod
    def _log_density(self, exponent: Expr, determinant: Expr) -> Expr:
        """Return the logarithm of ``_density``."""

    @abstractmethod
    def log_generator(self, squares: Doubles) -> Doubles:
        """Return log(h(q)) in doubles."""

    def with_parameters(self, location: object, shape: object) -> Self:
        """Return the law with the same generator and another location and shape, of any size."""
        return type(self)(location, shape, *self.extra_parameters)

    def shares_generator(self, other: Distribution) -> bool:
        """Whether the other class differs from this one in location and shape at most."""
        return (
            isinstance(other, Elliptical)
            and type(self)._density is type(other)._density
            and self.extra_parameters == other.extra_parameters
        )

    def __init__(self, mean: Any, covariance: Any) -> None:
        vector, matrix = (f"the {word}" for word in self.WORDS)
        self._names, mean, covariance = in_one_order(mean, covariance, vector, matrix)
        centre, spread = read_array(mean, vector), read_array(covariance, matrix)
        if centre.ndim > 1 and centre.size in centre.shape:
            centre = centre.ravel()
        if centre.ndim != 1 or not 0 < (size := centre.size) <= MAX_DIMENSION:
            raise InvalidInput(
                f"{vector} must be a list of 1 to {MAX_DIMENSION} coordinates, but has shape {centre.shape}"
            )
        if spread.shape != (size, size):
            raise InvalidInput(
                f"{vector} has {size} coordinates, so {matrix} must be {size} by {size}, but it has "
                f"shape {spread.shape}; write variances on the diagonal of a matrix"
            )
        self.in_single_precision = is_single(mean), is_single(covariance)
        self.given = centre, symmetric(spread, self.in_single_precision[1])
        entries = (entry for part in self.given if part.dtype == object for entry in part.flat)
        self._symbols: set[Symbol] = set().union(*map(symbols_in, entries))
        self.free = self._free_coordinates()

    @property
    def dimension(self) -> int:
        return len(self.given[0])

    @property
    def coordinate_names(self) -> tuple[Hashable, ...] | None:
        return self._names

    @property
    def independent_axes(self) -> tuple[int, ...]:
        return self.free

    @property
    def free_symbols(self) -> set[Symbol]:
        return self._symbols.union(*(extra.free_symbols for extra in self.extra_parameters))

    def constraints(self) -> list[Constraint]:
        if not self._symbols or not self.rank or matrices.is_rational(self.values[1]):
            return []
        shape = self.reduced.values[1]
        minors = (matrices.determinant(shape[:k, :k]) for k in range(1, self.rank + 1))
        return [Constraint(to_expr(minor), False) for minor in minors if symbols_in(minor)]

    @cached_property
    def values(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the covariance, as arrays of exact values."""
        return self.mean_values, as_values(self.given[1])

    @cached_property
    def mean_values(self) -> np.ndarray:
        """The mean, as an array of exact values."""
        return as_values(self.given[0])

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the covariance in doubles."""
        centre, spread = (
            part if part.dtype != object else matrices.to_doubles(part) for part in self.given
        )
        return centre, spread

    @cached_property
    def location(self) -> ImmutableMatrix:
        """The centre, as an exact column."""
        return matrices.to_matrix(self.mean_values)

    @cached_property
    def shape(self) -> ImmutableMatrix:
        """The shape, as an exact matrix."""
        return matrices.to_matrix(self.values[1])

    @cached_property
    def is_rounded(self) -> bool:
        """Whether floats with 16 digits or more, as computed ones have, are among the parameters."""
        floats = (value for part in self.given if part.dtype != object for value in part.flat)
        return any(float(f"{value:.15g}") != value for value in floats)

    @cached_property
    def _cholesky(self) -> Whitening | None:
        return by_cholesky(self.arrays[1])

    @cached_property
    def whitening(self) -> Whitening:
        """The whitening of a covariance that is not singular."""
        if (found := self._cholesky) and (found.inflation < 1e6 or self.dimension > 40):
            return found
        return by_exact_pivots(self.values[1])

    def _free_coordinates(self) -> tuple[int, ...]:
        if self._symbols and not matrices.is_rational(self.values[1]):
            return self._positive_pivots(range(self.dimension))
        if not self._symbols:
            if self._cholesky:
                return tuple(range(self.dimension))
            if self.is_rounded or self.in_single_precision[1]:
                precisions = (SINGLE, SINGLE) if self.in_single_precision[1] else ()
                if (found := free_to_rounding(*self.arrays, *precisions)) is None:
                    raise self._indefinite()
                return found
        free = matrices.independent_columns(self.values[1])
        if 0 < len(free) < self.dimension:
            try:
                self.marginal(free)
            except InvalidInput:
                raise self._indefinite() from None
            return tuple(free)
        return self._positive_pivots(free)

    def _positive_pivots(self, free: Sequence[int]) -> tuple[int, ...]:
        """Return the coordinates whose pivot is not 0, having seen that none is negative."""
        if not free:
            return ()
        if any(possible_signs(variance) == {-1} for variance in self.values[1].diagonal()):
            raise self._indefinite()
        if (
            self.dimension > 20 and not self._symbols
        ):  # exact pivots are slow, so look at doubles first
            spread = np.nan_to_num(self.arrays[1])
            if np.linalg.eigvalsh(spread)[0] < -1e-9 * spread.max():
                raise self._indefinite()
        signs = [
            possible_signs(pivot) for pivot in matrices.complete_squares(self.values[1]).pivots
        ]
        if {-1} in signs:
            raise self._indefinite()
        return tuple(k for k in free if signs[k] != {0})

    def _indefinite(self) -> InvalidInput:
        return InvalidInput(
            f"the {self.WORDS[1]} {listed(self.given[1])} is not positive semi-definite; "
            "check that no variance is negative and no correlation is beyond 1"
        )

    def marginal(self, axes: Sequence[int]) -> Self:
        places = self._read_axes(axes)
        if places == list(range(self.dimension)):
            return self
        law = self.with_parameters(self.given[0][places], self.given[1][np.ix_(places, places)])
        law._names = self._names and tuple(self._names[place] for place in places)
        law.in_single_precision = self.in_single_precision
        return law

    @cached_property
    def reduced(self) -> Self:
        """The law of the free coordinates."""
        return self.marginal(self.free)

    def shares_shape(self, other: "Elliptical") -> bool:
        """Whether the two shapes are exactly equal."""
        return self is other or self._agrees(other, 1)

    def _agrees(self, other: "Elliptical", part: int) -> bool:
        ours, theirs = self.given[part], other.given[part]
        if ours.dtype != object and theirs.dtype != object:
            return bool((ours == theirs).all())
        return matrices.equal(as_values(ours), as_values(theirs))

    @cached_property
    def precision_values(self) -> np.ndarray:
        """The inverse of the covariance, as an array of exact values."""
        return matrices.solve(self.values[1], matrices.identity(self.dimension))

    @cached_property
    def determinant(self) -> Value:
        """The determinant of the covariance, as an exact value."""
        return matrices.determinant(self.values[1])

    def solve(self, columns: np.ndarray) -> np.ndarray:
        """Return the inverse of the covariance times columns of exact values."""
        return matrices.solve(self.values[1], columns)

    def _parts(self, variables: Sequence[Any]) -> tuple[Expr, Expr]:
        """Return the exponent of the density, and the determinant."""
        if len(variables) != self.dimension:
            raise InvalidInput(
                f"this law has {self.dimension} coordinates, but got {len(variables)}"
            )
        if not self.free:
            return sympy.S.Zero, sympy.S.One
        law = self.reduced
        gaps = [variables[k] - centre for k, centre in zip(self.free, law.location)]
        terms = (
            sympy.Mul(
                matrices.short_expr(law.precision_values[i, j] / (-2 if i == j else -1)),
                gaps[i],
                gaps[j],
            )
            for i, j in np.argwhere(np.tril(law.precision_values != 0))
        )
        return sympy.Add(*terms), to_expr(law.determinant)

    def affine_support(self, *variables: Expr) -> Boolean:
        """Return the equations of the flat that holds all the mass; true, unless the law is singular."""
        if not (others := [k for k in range(self.dimension) if k not in self.free]):
            return sympy.true
        gaps = sympy.Matrix([variables[k] - self.location[k] for k in self.free])
        rows = [matrices.to_matrix(row).dot(gaps) if self.free else 0 for row in self.slopes]
        return sympy.And(
            *(sympy.Eq(variables[k], self.location[k] + row) for k, row in zip(others, rows))
        )

    @cached_property
    def slopes(self) -> np.ndarray:
        """How each coordinate that is not free moves with the free ones."""
        others = [k for k in range(self.dimension) if k not in self.free]
        if not self.free:
            return np.empty((len(others), 0), object)
        if self.is_rounded and not self._symbols:
            inverse = self.reduced.whitening.matrix
            return as_values(self.arrays[1][np.ix_(others, self.free)] @ inverse.T @ inverse)
        return matrices.solve(self.reduced.values[1], self.values[1][np.ix_(self.free, others)]).T

    def density(self, *point: Expr) -> Expr:
        value = self._density(*self._parts(point))
        return restricted(value, self.affine_support(*point))

    def log_density(self, *point: Expr) -> Expr:
        value = self._log_density(*self._parts(point))
        return sympy.Piecewise((value, self.affine_support(*point)), (-sympy.oo, True))

    def log_densities(self, columns: np.ndarray) -> np.ndarray:
        """Return the log density, in doubles, at each column of a d by n array."""
        gaps = columns - self.arrays[0][:, None]
        if self.is_singular:
            free, slopes = list(self.free), self._slope_array
            size = (
                np.abs(columns)
                + (np.abs(self.arrays[0]) + np.sqrt(self.arrays[1].diagonal()))[:, None]
            )
            slack = 1e-9 * (np.delete(size, free, 0) + np.abs(slopes) @ size[free])
            slack += np.reshape(self.flat_slack, (-1, 1))
            inside = (np.abs(np.delete(gaps, free, 0) - slopes @ gaps[free]) <= slack).all(axis=0)
            return np.where(
                inside, self.reduced.log_densities(columns[free]) if free else 0.0, -np.inf
            )
        matrix, log_determinant, _ = self.whitening
        squares = np.zeros(gaps.shape[1])
        step = max(BAND, self.dimension // 8)
        for row in range(
            0, self.dimension, step
        ):  # the matrix is triangular, so bands of it skip the zeros
            white = matrix[row : row + step, : row + step] @ gaps[: row + step]
            squares += np.einsum("ij,ij->j", white, white)
        return self.log_generator(squares) - log_determinant / 2

    @cached_property
    def _slope_array(self) -> np.ndarray:
        return matrices.to_doubles(self.slopes)

    @cached_property
    def root(self) -> Doubles:
        """A d by rank matrix L in doubles, lower triangular if square, with L L.T = shape."""
        if not self.is_singular:
            return np.tril(np.linalg.inv(self.whitening.matrix))
        root = np.zeros((self.dimension, self.rank))
        if self.rank:
            root[list(self.free)] = self.reduced.root
            root[np.delete(range(self.dimension), self.free)] = (
                self._slope_array @ self.reduced.root
            )
        return root

    @property
    def bumps(self) -> list[Bump]:
        (x, y), ((x_scale, _), (lean, y_scale)) = self.arrays[0], self.root
        return [Bump(x, x_scale, y, lean / x_scale, y_scale)]

    def substituted(self, values: Mapping[Symbol, Expr]) -> Self:
        if self.free_symbols.isdisjoint(values):
            return self
        parameters = self.location, self.shape, *self.extra_parameters
        law = type(self)(*(parameter.xreplace(values) for parameter in parameters))
        law._names = self._names
        return law

    def shifted(self, origin: Sequence[Value]) -> Self:
        return self.with_parameters(self.mean_values - np.array(origin, object), self.given[1])

    def _accurate_logs(self, columns: Doubles) -> Doubles:
        from ..evaluation import where_accurate

        logs = self.log_densities(columns)
        if self.is_singular:
            return logs
        # Rounding moves each whitened coordinate by a few units of the terms that make it.
        sizes = np.abs(columns) + np.abs(self.arrays[0])[:, None]
        blur = np.abs(self.whitening.matrix) @ sizes * EPSILON
        white = self.whitening.matrix @ (columns - self.arrays[0][:, None])
        errors = ((np.abs(white) + blur) * blur).sum(axis=0)
        return where_accurate(logs, errors / ROUNDING_ALLOWANCE)

    def _draw(self, count: int, rng: np.random.Generator) -> Doubles:
        return self.sampler.draw(open_uniforms((self.dimension, count), rng))[0]

    @property
    def fingerprint(self) -> str:
        """A short text that stands for the parameters."""
        return fingerprint([part.tolist() for part in self.values], *self.extra_parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        parts = (matrices.to_matrix(part) if part.dtype == object else part for part in self.given)
        state = {"_names": self._names, "flat_slack": self.flat_slack}
        return type(self), (*parts, *self.extra_parameters), state

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Elliptical) or self.dimension != other.dimension:
            return False
        if self._names and other._names and self._names != other._names:
            return False
        return self.shares_generator(other) and self._agrees(other, 0) and self._agrees(other, 1)

    def __hash__(self) -> int:
        return hash(self.location)

    def _listed(self) -> str:
        """Write the location and the shape as keyword arguments."""
        return ", ".join(f"{word}={listed(part)}" for word, part in zip(self.WORDS, self.given))

    def _typeset(self, letter: str) -> str | None:
        """Write the family's letter and the two parameters in LaTeX, unless they are large."""
        if self.dimension > 8:
            return None
        location, shape = (
            latex(matrices.to_matrix(part) if part.dtype == object else sympy.Matrix(part))
            for part in self.given
        )
        return rf"${letter}\left({location}, {shape}\right)$"
