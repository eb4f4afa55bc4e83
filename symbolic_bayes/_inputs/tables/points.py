"""Read the points at which to classify, or to evaluate a density."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr, Symbol

from ..._exact.quantities import Value
from ..foreign import is_pandas_series
from ..named import read_vector
from ..numbers import exact
from ..symbols import are_default_variables
from ..values import to_value
from .cells import LARGEST_EXACT_INTEGER
from .columns import column_names, read_table


@dataclass(frozen=True, eq=False)
class PointArray:
    """Finite points. ``values`` holds them as doubles, n by d, and must not be written to.

    A double stands for its shortest decimal. ``rounded`` lists the rows for which that is not what
    was given, such as 10**18 + 50 or "1/3"; ``exact`` has their true coordinates.
    """

    values: NDArray[np.float64] = field(repr=False)
    single: bool = False  # whether the caller gave one point rather than rows
    rounded: tuple[int, ...] = field(default=(), repr=False)
    cells: tuple[np.ndarray, ...] = field(default=(), repr=False)  # as given, if any is rounded

    def __len__(self) -> int:
        return len(self.values)

    def exact(self, row: int) -> tuple[Value, ...]:
        """Return one point just as it was meant."""
        columns = self.cells or self.values.T
        return tuple(_exact_cell(column[row]) for column in columns)


def read_points(
    points: object, variables: Sequence[Symbol], by_name: bool | None = None
) -> PointArray:
    """Check one point or a table of them, in any form that ``read_table`` takes.

    Named columns are matched with the variables. By default they are taken in order instead only
    if neither side has a name that could match: the variables are x, y, z or x1, x2, ..., and
    the DataFrame has none of those.

    >>> points = read_points({"w": [0.5, 1], "h": [3, 10**18 + 50]}, sympy.symbols("h w"))
    >>> points.values[0].tolist(), points.rounded, points.exact(1)
    ([3.0, 0.5], (1,), (1000000000000000050, 1))
    """
    width = len(variables)
    if type(points) is np.ndarray and points.dtype == np.float64 and points.size:
        flat_column = width == 1 and points.ndim == 1
        has_rows = flat_column or points.shape[1:] == (width,)
        if has_rows and math.isfinite(points.min()) and math.isfinite(points.max()):
            return PointArray(points.reshape(-1, width))  # large arrays are not copied
    names = [variable.name for variable in variables]
    if is_pandas_series(points) and width == 1:
        points = {names[0]: points[names[0]] if names[0] in points.index else points}
    if isinstance(points, list | tuple) and not points:
        points = np.empty((0, width))
    if by_name is None:
        by_name = _is_matched_by_name(points, variables)
    table = read_table(points, names, by_name)
    rows = {row for pair in zip(table.cells, table.values.T) for row in _rounded_rows(*pair)}
    return PointArray(table.values, table.single, tuple(sorted(rows)), table.cells if rows else ())


def read_exact_point(point: object, variables: Sequence[Symbol]) -> tuple[Expr, ...] | None:
    """Return the coordinates of one point given in SymPy, in fractions or as text, else None."""
    width = len(variables)
    if isinstance(point, Mapping):
        given = list(point.values())
    elif is_pandas_series(point) and point.dtype == object and width > 1:
        given = point.tolist()
    elif isinstance(point, list | tuple | sympy.Tuple | sympy.MatrixBase) and width > 1:
        given = list(point)
    else:
        point = given = [point]
    if len(given) != width or any(map(_is_several, given)):
        return None
    if not any(isinstance(part, Expr | Fraction | str) for part in given):
        return None
    return tuple(exact(part, "a point") for part in read_vector(point, variables, "the point"))


def _is_several(part: object) -> bool:
    return isinstance(part, Iterable | sympy.MatrixBase) and not isinstance(part, str)


def _is_matched_by_name(points: object, variables: Sequence[Symbol]) -> bool:
    if isinstance(points, Mapping) or not are_default_variables(variables):
        return True
    names = column_names(points, len(variables))
    return len(names) != len(variables) or any(variable.name in names for variable in variables)


def _rounded_rows(cells: np.ndarray, doubles: NDArray[np.float64]) -> list[int]:
    """Return the rows whose cell is not the shortest decimal of a double."""
    if cells.dtype.kind == "b" or (cells.dtype.kind == "f" and cells.itemsize <= 8):
        return []
    if cells.dtype.kind in "iu":
        return np.flatnonzero(abs(doubles) >= LARGEST_EXACT_INTEGER).tolist()
    return [
        row
        for row, (cell, double) in enumerate(zip(cells, doubles))
        if not isinstance(cell, float) and _exact_cell(cell) != to_value(double)
    ]


def _exact_cell(cell: object) -> Value:
    return to_value(int(cell) if isinstance(cell, bool | np.bool_) else cell, "a point")
