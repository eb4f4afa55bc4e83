"""A location vector and a positive semi-definite shape matrix, exactly and in doubles.

Float arrays stay floats until an exact answer is asked for.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import ClassVar, Self
from weakref import WeakValueDictionary

import numpy as np
from sympy import Expr, ImmutableMatrix, Symbol

from ..._exact import matrices
from ..._exact.cases.declared import possible_signs
from ..._exact.quantities import Value, symbols_in, to_expr
from ..._numerics.caching import cached_property
from ..._numerics.doubles import Doubles
from ...errors import InvalidInput
from ..distribution import Axes, Constraint, Distribution
from .parameters import (
    SINGLE,
    as_values,
    in_one_order,
    independent_to_rounding,
    listed,
    read_array,
    short_float_type,
    symmetric,
)
from .whitening import Whitening, by_cholesky, by_exact_pivots, each_by_cholesky

MAX_DIMENSION = 10_000
MAX_INFLATION = 1e6  # of a variance: beyond it, a Cholesky factor in doubles loses six digits
MAX_EXACT_WHITENING = 40  # coordinates, beyond which exact pivots take seconds
MAX_EXACT_PIVOTS = 20  # coordinates, beyond which doubles look for a negative eigenvalue first
CLEARLY_NEGATIVE = 1e-9  # of the largest entry: rounding cannot explain such an eigenvalue
MIN_SHARED_DIMENSION = 16  # a smaller shape is factored in no time
# The last law of each dimension. Many classes in a row often have one shape, and share its factor.
_LATEST: "WeakValueDictionary[int, LocationAndShape]" = WeakValueDictionary()
FloatTypes = tuple[type | None, type | None]  # of a location and a shape, if shorter than doubles


def _are_equal(first: np.ndarray, second: np.ndarray) -> bool:
    return first.dtype == second.dtype and np.array_equal(first, second)


class LocationAndShape(Distribution):
    """The linear algebra of an elliptical distribution, which its generator has no part in."""

    WORDS: ClassVar[tuple[str, ...]] = "location", "shape"  # the names of all its parameters
    _float_types: FloatTypes = None, None

    @property
    def in_single_precision(self) -> tuple[bool, bool]:
        """Whether the location, and whether the shape, came in less than double precision."""
        return self._float_types[0] is not None, self._float_types[1] is not None

    @property
    def extra_parameters(self) -> tuple[Expr, ...]:
        """The parameters that follow the shape in the constructor."""
        return ()

    def with_parameters(self, location: object, shape: object) -> Self:
        """Return the member of this family with another location and shape, of any size.

        Parameters
        ----------
        location, shape : array_like
        """
        return type(self)(location, shape, *self.extra_parameters)

    def __init__(self, location: object, shape: object) -> None:
        vector, matrix = (f"the {word}" for word in self.WORDS[:2])
        self._names, location, shape = in_one_order(location, shape, vector, matrix)
        centre, entries = read_array(location, vector), read_array(shape, matrix)
        if centre.ndim > 1 and centre.size in centre.shape:
            centre = centre.ravel()
        size = centre.size
        if centre.ndim != 1 or not 0 < size <= MAX_DIMENSION:
            raise InvalidInput(
                f"{vector} must be a list of 1 to {MAX_DIMENSION} coordinates, "
                f"but has shape {centre.shape}"
            )
        if entries.shape != (size, size):
            raise InvalidInput(
                f"{vector} has {size} coordinates, so {matrix} must be {size} by {size}, "
                f"but it has shape {entries.shape}; write variances on the diagonal of a matrix"
            )
        if not any(self._float_types):
            self._float_types = short_float_type(location), short_float_type(shape)
        twin = _LATEST.get(size)
        if twin is not None and not twin._symbols and _are_equal(twin.given[1], entries):
            entries, self._cholesky, unseen = twin.given[1], twin._cholesky, [centre]
        else:
            entries = symmetric(entries, self.in_single_precision[1])
            unseen = [centre, entries]
        self.given: tuple[np.ndarray, np.ndarray] = centre, entries
        exact = (entry for part in unseen if part.dtype == object for entry in part.flat)
        self._symbols: set[Symbol] = set().union(*map(symbols_in, exact))
        self._axes = self._find_independent_axes()
        if size >= MIN_SHARED_DIMENSION:
            _LATEST[size] = self

    @classmethod
    def _in_precision(cls, float_types: FloatTypes, *parameters: object) -> Self:
        """Return a member whose rank is judged as if its arrays still had their first types."""
        law = object.__new__(cls)
        law._float_types = float_types
        cls.__init__(law, *parameters)
        return law

    @classmethod
    def _of_estimates(
        cls, locations: Sequence[np.ndarray], shapes: Sequence[np.ndarray]
    ) -> list[Self]:
        """Return members of a family with no further parameters, and factor their shapes together.

        Nothing is read or copied: the arrays hold finite doubles or fractions, and each shape is
        symmetric. One array may be the shape of many.
        """
        laws = [object.__new__(cls) for _ in locations]
        for law, location, shape in zip(laws, locations, shapes):
            law.given, law._symbols, law._names = (location, shape), set(), None
        distinct = {id(law.given[1]): law for law in laws}
        stack = np.array([law.arrays[1] for law in distinct.values()])
        factors = dict(zip(distinct, each_by_cholesky(stack)))
        for law in laws:
            law._cholesky = factors[id(law.given[1])]
            law._axes = law._find_independent_axes()
        return laws

    @property
    def dimension(self) -> int:
        return len(self.given[0])

    @property
    def coordinate_names(self) -> tuple[Hashable, ...] | None:
        return self._names

    @property
    def independent_axes(self) -> tuple[int, ...]:
        return self._axes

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
        """The location and the shape, as arrays of exact values."""
        return self.mean_values, as_values(self.given[1])

    @cached_property
    def mean_values(self) -> np.ndarray:
        """The location, as an array of exact values."""
        return as_values(self.given[0])

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """The location and the shape in doubles."""
        centre, entries = (
            part if part.dtype != object else matrices.to_doubles(part) for part in self.given
        )
        return centre, entries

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
        """Whether some parameter is a float of 16 digits or more, as computed ones are."""
        floats = (value for part in self.given if part.dtype != object for value in part.flat)
        return any(float(f"{value:.15g}") != value for value in floats)

    @cached_property
    def _cholesky(self) -> Whitening | None:
        return by_cholesky(self.arrays[1])

    @cached_property
    def whitening(self) -> Whitening:
        """The whitening of a shape that is not singular."""
        found = self._cholesky
        if found and (found.inflation < MAX_INFLATION or self.dimension > MAX_EXACT_WHITENING):
            return found
        return by_exact_pivots(self.values[1])

    def _find_independent_axes(self) -> tuple[int, ...]:
        if self._symbols and not matrices.is_rational(self.values[1]):
            return self._positive_pivots(range(self.dimension))
        if not self._symbols:
            if self._cholesky:
                return tuple(range(self.dimension))
            if self.is_rounded or self.in_single_precision[1]:
                precisions = (SINGLE, SINGLE) if self.in_single_precision[1] else ()
                found = independent_to_rounding(*self.arrays, *precisions)
                if found is None:
                    raise self._indefinite()
                return found
        axes = matrices.independent_columns(self.values[1])
        if 0 < len(axes) < self.dimension:
            try:
                self.marginal(axes)
            except InvalidInput:
                raise self._indefinite() from None
            return tuple(axes)
        return self._positive_pivots(axes)

    def _positive_pivots(self, axes: Sequence[int]) -> tuple[int, ...]:
        """Return the coordinates whose pivot is not 0, having seen that none is negative."""
        if not axes:
            return ()
        if any(possible_signs(variance) == {-1} for variance in self.values[1].diagonal()):
            raise self._indefinite()
        if self.dimension > MAX_EXACT_PIVOTS and not self._symbols:
            entries = np.nan_to_num(self.arrays[1])
            if np.linalg.eigvalsh(entries)[0] < -CLEARLY_NEGATIVE * entries.max():
                raise self._indefinite()
        signs = [
            possible_signs(pivot) for pivot in matrices.complete_squares(self.values[1]).pivots
        ]
        if {-1} in signs:
            raise self._indefinite()
        return tuple(k for k in axes if signs[k] != {0})

    def _indefinite(self) -> InvalidInput:
        return InvalidInput(
            f"the {self.WORDS[1]} {listed(self.given[1])} is not positive semi-definite; "
            "check that no variance is negative and no correlation is beyond 1"
        )

    def marginal(self, axes: Axes) -> Self:
        chosen = self._read_axes(axes)
        if chosen == list(range(self.dimension)):
            return self
        location, shape = self.given[0][chosen], self.given[1][np.ix_(chosen, chosen)]
        law = self._in_precision(self._float_types, location, shape, *self.extra_parameters)
        law._names = self._names and tuple(self._names[axis] for axis in chosen)
        if self.in_single_precision[1] and not self._symbols and self.is_singular:
            # Rounding may have left a part of a singular shape barely positive definite.
            centre, entries = law.arrays
            law._axes = independent_to_rounding(centre, entries, SINGLE, SINGLE) or law._axes
        return law

    @cached_property
    def reduced(self) -> Self:
        """The law of the independent coordinates."""
        return self.marginal(self._axes) if self.is_singular else self

    def shares_shape(self, other: "LocationAndShape") -> bool:
        """Whether the two shapes are exactly equal.

        Parameters
        ----------
        other : Elliptical
        """
        return self is other or self._agrees(other, 1)

    def _agrees(self, other: "LocationAndShape", part: int) -> bool:
        ours, theirs = self.given[part], other.given[part]
        if ours is theirs:
            return True
        if ours.dtype != object and theirs.dtype != object:
            return bool((ours == theirs).all())
        return matrices.equal(as_values(ours), as_values(theirs))

    @cached_property
    def precision_values(self) -> np.ndarray:
        """The inverse of the shape, as an array of exact values."""
        return matrices.solve(self.values[1], matrices.identity(self.dimension))

    @cached_property
    def determinant(self) -> Value:
        """The determinant of the shape, as an exact value."""
        return matrices.determinant(self.values[1])

    def solve(self, columns: np.ndarray) -> np.ndarray:
        """Return the inverse of the shape times some columns.

        Parameters
        ----------
        columns : numpy.ndarray
            Of exact values.
        """
        return matrices.solve(self.values[1], columns)

    @cached_property
    def slopes(self) -> np.ndarray:
        """How each coordinate that is not independent moves with those that are."""
        others = [k for k in range(self.dimension) if k not in self._axes]
        if not self._axes:
            return np.empty((len(others), 0), object)
        if self.is_rounded and not self._symbols:
            inverse = self.reduced.whitening.matrix
            return as_values(self.arrays[1][np.ix_(others, self._axes)] @ inverse.T @ inverse)
        return matrices.solve(self.reduced.values[1], self.values[1][np.ix_(self._axes, others)]).T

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
            root[list(self._axes)] = self.reduced.root
            root[np.delete(range(self.dimension), self._axes)] = (
                self._slope_array @ self.reduced.root
            )
        return root

    def substituted(self, values: Mapping[Symbol, Expr]) -> Self:
        if self.free_symbols.isdisjoint(values):
            return self
        parameters = self.location, self.shape, *self.extra_parameters
        law = type(self)(*(parameter.xreplace(values) for parameter in parameters))
        law._names = self._names
        return law

    def shifted(self, origin: Sequence[Value]) -> Self:
        location, shape = self.mean_values - np.array(origin, object), self.given[1]
        return self._in_precision(self._float_types, location, shape, *self.extra_parameters)
