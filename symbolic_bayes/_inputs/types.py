"""What the public functions accept, as types for their signatures. Nothing here loads NumPy."""

from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Protocol, SupportsFloat, SupportsIndex, TypeAlias, TypeVar, Union

from sympy import Expr, MatrixBase, Symbol
from sympy.logic.boolalg import Boolean

if TYPE_CHECKING:
    import numpy as np

Item_co = TypeVar("Item_co", covariant=True)


class SupportsArray(Protocol):
    """A NumPy array, or a Series or DataFrame of pandas or polars."""

    def __array__(self) -> object: ...


class Named(Protocol[Item_co]):
    """A mapping or a Series. Unlike ``Mapping``, it lets the keys be of any type."""

    def items(self) -> Iterable[tuple[Hashable, Item_co]]: ...


NumberLike: TypeAlias = SupportsFloat | str | Expr
"""An int, float, ``Fraction``, ``Decimal``, NumPy or mpmath number, SymPy expression, or text."""

VectorLike: TypeAlias = Sequence[NumberLike] | Named[NumberLike] | SupportsArray | MatrixBase
"""Numbers in order, or by name."""

MatrixLike: TypeAlias = Sequence[VectorLike] | Named[VectorLike] | SupportsArray | MatrixBase
"""Rows in order, or by name."""

TableLike: TypeAlias = VectorLike | Iterable[VectorLike] | Named[object]
"""Samples: an array, rows, records, a mapping of columns, a Series or a DataFrame."""

PointsLike: TypeAlias = NumberLike | TableLike
"""One point, or a table with a row for each."""

# These three leave out SymPy's types, which a type checker takes for anything, so that an overload
# can tell one number from many.
Scalar: TypeAlias = Union[float, str, Fraction, Decimal, "np.number"]
Rows: TypeAlias = SupportsArray | Sequence[Sequence[float]]
Numbers: TypeAlias = Sequence[float] | Rows

LabelsLike: TypeAlias = Iterable[Hashable] | SupportsArray | str | int
"""A label for each row, or the name or number of the column that holds them."""

VariablesLike: TypeAlias = str | Symbol | Iterable[str | Symbol]
"""A symbol, a name, ``"x y"``, or a list of symbols or names."""

SubstitutionsLike: TypeAlias = Named[NumberLike] | Iterable[tuple[str | Symbol, NumberLike]]
"""Values for symbols, which may be given by name."""

ConditionLike: TypeAlias = str | Boolean | bool
"""A SymPy relation, or text such as ``"0 < s0 < s1 and m > 0"``."""

SeedLike: TypeAlias = Union[SupportsIndex, "np.random.Generator", "np.random.SeedSequence", None]
"""A whole number from 0 up, a NumPy generator, or ``None`` for fresh randomness."""
