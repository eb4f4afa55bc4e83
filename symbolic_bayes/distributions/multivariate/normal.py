"""The multivariate normal. Float arrays stay floats until an exact answer is asked for."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy
from sympy import Expr, ImmutableMatrix, Symbol

from ..._exact import forms, matrices
from ..._exact.computed import fingerprint
from ..._exact.quantities import Value, symbols_in, to_expr, to_value
from ..._numerics.caching import cached_property
from ..._solvers.pointwise import with_short_logarithms
from ..._solvers.space import quadrics
from ...errors import InvalidInput
from .parameters import as_values, check_names, free_to_rounding, listed, read_array, symmetric
from .samplers import Gaussian
from .whitening import Whitening, by_cholesky, by_exact_pivots

MAX_DIMENSION = 10_000
BAND = 25


class MultivariateNormal:
    """The normal law with a mean vector and a covariance matrix.

    Both may be lists, NumPy arrays or SymPy matrices, and may hold symbols. The covariance may be singular.

    >>> rho, x, y = sympy.symbols("rho x y")
    >>> law = MultivariateNormal([0, 0], [[1, rho], [rho, 1]])
    >>> law.subs({rho: 0.6})
    MultivariateNormal(mean=[0, 0], covariance=[[1, 3/5], [3/5, 1]])
    >>> law.subs({rho: 0}).density(x, y)
    exp(-x**2/2 - y**2/2)/(2*pi)
    """

    discrete_axes = ()
    lead = quadrics.lead

    def __init__(self, mean: Any, covariance: Any) -> None:
        check_names(mean, covariance)
        centre, spread = read_array(mean, "the mean"), read_array(covariance, "the covariance")
        if centre.ndim > 1 and centre.size in centre.shape:
            centre = centre.ravel()
        if centre.ndim != 1 or not 0 < (size := centre.size) <= MAX_DIMENSION:
            raise InvalidInput(
                f"the mean must be a list of 1 to {MAX_DIMENSION} coordinates, but has shape {centre.shape}"
            )
        if spread.shape != (size, size):
            raise InvalidInput(
                f"the mean has {size} coordinates, so the covariance must be {size} by {size}, but it has "
                f"shape {spread.shape}; write variances on the diagonal of a matrix"
            )
        self.dimension = size
        self.given = centre, symmetric(spread, getattr(covariance, "dtype", None) == np.float32)
        entries = (entry for part in self.given if part.dtype == object for entry in part.flat)
        self.free_symbols: set[Symbol] = set().union(*map(symbols_in, entries))
        self.free = self._free_coordinates()  # the others are affine functions of these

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
    def mean(self) -> ImmutableMatrix:
        """The mean, as an exact column."""
        return matrices.to_matrix(self.mean_values)

    @cached_property
    def covariance(self) -> ImmutableMatrix:
        """The covariance, as an exact matrix."""
        return matrices.to_matrix(self.values[1])

    @property
    def is_singular(self) -> bool:
        """Whether all the mass lies on a flat of lower dimension."""
        return len(self.free) < self.dimension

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
        if self.free_symbols and not matrices.is_rational(self.values[1]):
            return self._checked(range(self.dimension))
        if not self.free_symbols:
            if self._cholesky:
                return tuple(range(self.dimension))
            if self.is_rounded:
                if (found := free_to_rounding(*self.arrays)) is None:
                    raise self._indefinite()
                return found
        free = matrices.independent_columns(self.values[1])
        if 0 < len(free) < self.dimension:
            try:
                self.marginal(free)
            except InvalidInput:
                raise self._indefinite() from None
            return tuple(free)
        return self._checked(free)

    def _checked(self, free: Sequence[int]) -> tuple[int, ...]:
        """Return the coordinates whose pivot is not 0, having seen that none is negative."""
        if not free:
            return ()
        if any(matrices.known_sign(variance) == -1 for variance in self.values[1].diagonal()):
            raise self._indefinite()
        if (
            self.dimension > 20 and not self.free_symbols
        ):  # exact pivots are slow, so look at doubles first
            spread = np.nan_to_num(self.arrays[1])
            if np.linalg.eigvalsh(spread)[0] < -1e-9 * spread.max():
                raise self._indefinite()
        signs = [
            matrices.known_sign(pivot) for pivot in matrices.complete_squares(self.values[1]).pivots
        ]
        if -1 in signs:
            raise self._indefinite()
        return tuple(k for k in free if signs[k] != 0)

    def _indefinite(self) -> InvalidInput:
        return InvalidInput(
            f"the covariance {listed(self.given[1])} is not positive semi-definite; "
            "check that no variance is negative and no correlation is beyond 1"
        )

    def marginal(self, coordinates: Sequence[int]) -> "MultivariateNormal":
        """Return the law of some of the coordinates."""
        places = list(coordinates)
        if places == list(range(self.dimension)):
            return self
        return MultivariateNormal(self.given[0][places], self.given[1][np.ix_(places, places)])

    @cached_property
    def reduced(self) -> "MultivariateNormal":
        """The law of the free coordinates."""
        return self.marginal(self.free)

    def shares_covariance(self, other: "MultivariateNormal") -> bool:
        """Whether the two covariances are exactly equal."""
        return self is other or self._agrees(other, 1)

    def _agrees(self, other: "MultivariateNormal", part: int) -> bool:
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

    @cached_property
    def exponent(self) -> tuple[np.ndarray, np.ndarray, Value]:
        """A, b and c, as exact values, with the density's exponent equal to x.T A x + 2 b.T x + c."""
        pull = self.precision_values @ self.mean_values
        return self.precision_values / -2, pull / 2, self.mean_values @ pull / -2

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
        gaps = [variables[k] - centre for k, centre in zip(self.free, law.mean)]
        terms = (
            sympy.Mul(
                matrices.tidy(law.precision_values[i, j] / (-2 if i == j else -1)), gaps[i], gaps[j]
            )
            for i, j in np.argwhere(np.tril(law.precision_values != 0))
        )
        return sympy.Add(*terms), to_expr(law.determinant)

    def support(self, *variables: Any) -> Any:
        """Return the equations of the flat that holds all the mass; true, unless the law is singular."""
        if not (others := [k for k in range(self.dimension) if k not in self.free]):
            return sympy.true
        gaps = sympy.Matrix([variables[k] - self.mean[k] for k in self.free])
        rows = [matrices.to_matrix(row).dot(gaps) if self.free else 0 for row in self.slopes]
        return sympy.And(
            *(sympy.Eq(variables[k], self.mean[k] + row) for k, row in zip(others, rows))
        )

    @cached_property
    def slopes(self) -> np.ndarray:
        """How each coordinate that is not free moves with the free ones."""
        others = [k for k in range(self.dimension) if k not in self.free]
        if not self.free:
            return np.empty((len(others), 0), object)
        if self.is_rounded and not self.free_symbols:
            inverse = self.reduced.whitening.matrix
            return as_values(self.arrays[1][np.ix_(others, self.free)] @ inverse.T @ inverse)
        return matrices.solve(self.reduced.values[1], self.values[1][np.ix_(self.free, others)]).T

    def density(self, *variables: Any) -> Expr:
        """Return the density; for a singular law, that of its free coordinates, and 0 off its flat."""
        exponent, volume = self._parts(variables)
        scale = (2 * sympy.pi) ** sympy.Rational(len(self.free), 2) * forms.power(
            volume, sympy.S.Half
        )
        value = scaled(1 / scale, forms.exponential(exponent))
        return (
            sympy.Piecewise((value, self.support(*variables)), (0, True))
            if self.is_singular
            else value
        )

    def log_density(self, *variables: Any) -> Expr:
        """Return the logarithm of the density."""
        exponent, volume = self._parts(variables)
        constant = sympy.log(volume) / 2 + len(self.free) * sympy.log(2 * sympy.pi) / 2
        value = exponent - with_short_logarithms(constant)
        return sympy.Piecewise((value, self.support(*variables)), (-sympy.oo, True))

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
            inside = (np.abs(np.delete(gaps, free, 0) - slopes @ gaps[free]) <= slack).all(axis=0)
            return np.where(
                inside, self.reduced.log_densities(columns[free]) if free else 0.0, -np.inf
            )
        matrix, log_determinant, _ = self.whitening
        squares = np.full(gaps.shape[1], log_determinant + self.dimension * math.log(2 * math.pi))
        step = max(BAND, self.dimension // 8)
        for row in range(
            0, self.dimension, step
        ):  # the matrix is triangular, so bands of it skip the zeros
            white = matrix[row : row + step, : row + step] @ gaps[: row + step]
            squares += np.einsum("ij,ij->j", white, white)
        return np.multiply(squares, -0.5, out=squares)

    @cached_property
    def _slope_array(self) -> np.ndarray:
        return matrices.to_doubles(self.slopes)

    @cached_property
    def sampler(self) -> Gaussian:
        """Draws points of a law that is not singular."""
        return Gaussian(self.arrays[0], np.tril(np.linalg.inv(self.whitening.matrix)))

    @property
    def bumps(self) -> list[tuple[float, ...]]:
        """Where the mass of a law in the plane lies, as a ``Slice``."""
        (centre, height), ((width, _), (lean, depth)) = self.sampler.mean, self.sampler.root
        return [(centre, width, height, lean / width, depth)]

    def subs(self, mapping: Mapping[Any, Any]) -> "MultivariateNormal":
        """Return the law with values put in for symbols, which are matched by name."""
        named = {str(key): value for key, value in dict(mapping).items()}
        values = {
            s: to_expr(to_value(named[s.name], s.name))
            for s in self.free_symbols
            if s.name in named
        }
        if not values:
            return self
        return MultivariateNormal(self.mean.xreplace(values), self.covariance.xreplace(values))

    @property
    def fingerprint(self) -> str:
        """A short text that stands for the parameters."""
        return fingerprint([part.tolist() for part in self.values])

    def __reduce__(self) -> tuple[Any, ...]:
        parts = (matrices.to_matrix(part) if part.dtype == object else part for part in self.given)
        return MultivariateNormal, tuple(parts)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MultivariateNormal) or self.dimension != other.dimension:
            return False
        return self._agrees(other, 0) and self._agrees(other, 1)

    def __hash__(self) -> int:
        return hash(self.mean)

    def __repr__(self) -> str:
        return (
            f"MultivariateNormal(mean={listed(self.given[0])}, covariance={listed(self.given[1])})"
        )

    def _repr_latex_(self) -> str | None:
        if self.dimension > 8:
            return None
        mean, covariance = (
            sympy.latex(
                sympy.Matrix(part.tolist()) if part.dtype != object else matrices.to_matrix(part)
            )
            for part in self.given
        )
        return rf"$\mathcal{{N}}\left({mean}, {covariance}\right)$"


def scaled(factor: Expr, density: Expr) -> Expr:
    """Multiply, without SymPy's study of each term in the exponent of a large normal law."""
    *others, last = sympy.Mul.make_args(density)
    if not (isinstance(last, sympy.exp) and len(last.exp.args) > 50) or factor.has(
        sympy.exp, sympy.Add
    ):
        return factor * density
    return sympy.Mul(*sympy.Mul.make_args(sympy.Mul(factor, *others)), last, evaluate=False)


def all_regular(classes: Sequence[Any]) -> bool:
    """Whether all the classes are normal, and none is singular."""
    return all(isinstance(law, MultivariateNormal) and not law.is_singular for law in classes)
