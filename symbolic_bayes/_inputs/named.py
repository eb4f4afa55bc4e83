"""Put a vector or a matrix in the order of the labels or variables that it is meant for.

Whatever carries names is matched by them, and refused if they differ. Whatever carries none is
taken in order. The entries come back as they were given.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence, Set
from typing import NamedTuple

from sympy import MatrixBase

from ..errors import InvalidInput
from .foreign import (
    are_default_headings,
    is_array,
    is_named_tuple,
    is_pandas_frame,
    is_pandas_series,
    is_polars_frame,
    is_polars_series,
)
from .numbers import from_text

Names = tuple[Hashable, ...]


class _Axis(NamedTuple):
    """The keys along one axis. ``is_default`` marks the 0, 1, 2, ... that a library makes up."""

    keys: Names
    is_default: bool


def read_vector(given: object, names: Sequence[Hashable], what: str) -> list[object]:
    """Return one entry for each name; ``what`` is the input's name in messages.

    >>> read_vector({"b": 0.7, "a": 0.3}, ["a", "b"], "the priors")
    [0.3, 0.7]
    >>> read_vector({"b": 0.7, "c": 0.3}, ["a", "b"], "the priors")
    Traceback (most recent call last):
    symbolic_bayes.errors.InvalidInput: the names of the priors are ['b', 'c'], but must be ...
    """
    vector = _split_vector(given)
    if vector is None or (vector[0].is_default and len(vector[1]) != len(names)):
        raise InvalidInput(f"{what} must be a list of {len(names)} numbers, not {given!r:.80}")
    axis, entries = vector
    return [entries[index] for index in _order(axis, names, what)]


def read_matrix(
    given: object, rows: Sequence[Hashable], columns: Sequence[Hashable], what: str
) -> list[list[object]]:
    """Return a list of rows. In a mapping of mappings, the outer keys name the rows.

    >>> read_matrix({"b": {"b": 0, "a": 5}, "a": [0, 1]}, "ab", "ab", "the loss")
    [[0, 1], [5, 0]]
    """

    def wrong_shape() -> InvalidInput:
        return InvalidInput(f"{what} must be {len(rows)} by {len(columns)}, not {given!r:.80}")

    matrix = _split_matrix(given)
    if matrix is None or (matrix[0].is_default and len(matrix[1]) != len(rows)):
        raise wrong_shape()
    found = []
    for index in _order(matrix[0], rows, f"the rows of {what}"):
        row = matrix[1][index]
        if row is None or (row[0].is_default and len(row[1]) != len(columns)):
            raise wrong_shape()
        found.append([row[1][k] for k in _order(row[0], columns, f"the columns of {what}")])
    return found


def vector_names(given: object) -> Names | None:
    """Return the names that a vector carries, in its own order, or None."""
    vector = None if is_array(given) else _split_vector(given)
    return None if vector is None or vector[0].is_default else vector[0].keys


def matrix_names(given: object) -> Names | None:
    """Return the names that a square matrix carries, in the order of its rows, or None."""
    matrix = None if is_array(given) else _split_matrix(given)
    return None if matrix is None or matrix[0].is_default else matrix[0].keys


def match_names(keys: Sequence[Hashable], names: Sequence[Hashable]) -> list[int] | None:
    """Return the index of each name among the keys, or None unless they pair off one to one.

    A name also matches its own text, as ``Symbol("x")`` does ``"x"``, and 1 does a heading "1".
    """
    for ours, theirs in ((names, keys), (list(map(str, names)), list(map(str, keys)))):
        indices: dict[Hashable, int] = {key: index for index, key in enumerate(theirs)}
        if len(keys) == len(indices) == len(names) and indices.keys() == set(ours):
            return [indices[name] for name in ours]
    return None


def _order(axis: _Axis, names: Sequence[Hashable], what: str) -> Sequence[int]:
    if axis.is_default and (not axis.keys or any(isinstance(name, bool) for name in names)):
        return range(len(names))
    indices = match_names(axis.keys, names)
    if indices is not None:
        return indices
    if axis.is_default:
        return range(len(names))
    raise InvalidInput(
        f"the names of {what} are {list(axis.keys)!r:.100}, but must be {list(names)!r:.100}; "
        "rename them, or give a plain list in that order"
    )


_UNNAMED = _Axis((), is_default=True)
_Vector = tuple[_Axis, list[object]]


def _pandas_axis(labels: Collection[Hashable]) -> _Axis:
    keys = tuple(labels)
    is_default = all(type(key) is int and key == index for index, key in enumerate(keys))
    return _Axis(keys, is_default)


def _split_vector(given: object) -> _Vector | None:
    """Return the keys and the entries; None if this is no vector."""
    if isinstance(given, str) and given.lstrip().startswith("["):
        given = from_text(given)
    if is_named_tuple(given):
        return _Axis(given._fields, is_default=False), list(given)
    if isinstance(given, list | tuple):
        return _UNNAMED, list(given)
    if isinstance(given, Mapping):
        return _Axis(tuple(given), is_default=False), list(given.values())
    if is_pandas_series(given):
        return _pandas_axis(given.index.tolist()), list(given.to_numpy())
    if is_polars_series(given):
        return _UNNAMED, list(given.to_numpy())
    if is_pandas_frame(given) or is_polars_frame(given):
        return _vector_in_frame(given)
    if is_array(given):
        flat = given.ndim == 1 or (given.ndim == 2 and 1 in given.shape)
        return (_UNNAMED, list(given.flat)) if flat else None
    if isinstance(given, MatrixBase):
        return (_UNNAMED, list(given)) if 1 in given.shape else None
    if isinstance(given, Collection) and not isinstance(given, str | bytes | Set):
        return _UNNAMED, list(given)
    return None


def _vector_in_frame(frame: object) -> _Vector | None:
    """Read a DataFrame that has one row or one column of numbers."""
    axis, rows = _split_frame(frame)
    if len(rows) == 1:
        return rows[0]
    if rows and len(rows[0][1]) == 1:
        return axis, [entries[0] for _, entries in rows]
    return None


def _split_frame(frame: object) -> tuple[_Axis, list[_Vector]]:
    """Return the row names and the rows. Polars has no index, so a first column of text is one."""
    if is_pandas_frame(frame):
        row_axis = _pandas_axis(frame.index.tolist())
        column_axis = _pandas_axis(frame.columns.tolist())
        columns = [list(column.to_numpy()) for _, column in frame.items()]
    else:
        assert is_polars_frame(frame)
        row_axis, headings = _UNNAMED, frame.columns
        columns = [list(column.to_numpy()) for column in frame.get_columns()]
        first_is_text = bool(columns) and all(isinstance(cell, str) for cell in columns[0])
        if first_is_text and frame.width in (2, frame.height + 1) and frame.height > 1:
            row_axis, headings = _Axis(tuple(columns.pop(0)), is_default=False), headings[1:]
        column_axis = _UNNAMED if are_default_headings(headings) else _Axis(tuple(headings), False)
    return row_axis, [(column_axis, list(row)) for row in zip(*columns)]


def _split_matrix(given: object) -> tuple[_Axis, Sequence[_Vector | None]] | None:
    """Return the row names and the rows; None if this is no matrix."""
    if is_pandas_frame(given) or is_polars_frame(given):
        axis, rows = _split_frame(given)
        if not rows or len(rows) != len(rows[0][1]):
            return axis, rows
        # A square table with names on one side only has the same order on the other.
        if axis.is_default:
            return rows[0][0], rows
        return axis, [(axis if own.is_default else own, entries) for own, entries in rows]
    if isinstance(given, MatrixBase):
        given = given.tolist()
    if is_array(given) and given.ndim == 2:
        return _UNNAMED, [_split_vector(row) for row in given]
    outer = _split_vector(given)
    return None if outer is None else (outer[0], [_split_vector(row) for row in outer[1]])
