"""A table of numbers with named columns. No row is ever dropped."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from sympy import Symbol

from ...errors import InvalidInput
from .cells import Fractions, as_array, to_doubles, to_fractions


@dataclass(frozen=True, eq=False)
class Table:
    """Finite numbers, one row a sample. ``values`` is a read-only copy of them, n by d, in doubles."""

    names: tuple[str, ...]
    values: np.ndarray = field(repr=False)
    cells: tuple[np.ndarray, ...] = field(repr=False)  # each column as it was given
    named: bool  # whether the names are the caller's, rather than x or x1, x2, ...
    single: bool  # whether the caller gave one point rather than rows

    def __len__(self) -> int:
        return len(self.values)

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        """One symbol for each column, of the column's name."""
        return tuple(map(Symbol, self.names))

    def exact(self) -> list[Fractions]:
        """Return the columns as fractions: text as written, floats as their shortest decimals."""
        return [to_fractions(column) for column in self.cells]

    def require_varying(self, rows: Any = slice(None), where: str = "") -> None:
        """Refuse a column that is constant on ``rows``; ``where`` is text such as " in class 'a'"."""
        part = self.values[rows]
        for place in np.flatnonzero((part == part[:1]).all(axis=0))[:1]:
            raise InvalidInput(
                f"column {self.names[place]!r} is constant{where} (always {part[0, place]:g}); "
                "remove it, or add rows in which it varies"
            )

    def require_resolved(self) -> None:
        """Refuse a column of long whole numbers or texts whose differences doubles would blur."""
        for name, cells, values in zip(self.names, self.cells, self.values.T):
            if (
                cells.dtype.kind != "f"
                and abs(values[0]) > 2**53
                and np.ptp(values) < 1e-7 * abs(values[0])
            ):
                raise InvalidInput(
                    f"column {name!r} varies too little beside its size, {values[0]:.3g}, for doubles; "
                    "subtract an offset"
                )


def column_names(data: Any) -> tuple[str, ...]:
    """Return the names of a table's columns, without checking its cells.

    >>> column_names({"x": [1, 2], "note": ["a", "b"]}), column_names([[1, 2], [3, 4]])
    (('x', 'note'), ('x1', 'x2'))
    """
    return tuple(_split(data, None)[0])


def given_names(data: object, width: int) -> list[str]:
    """Return the names that ``read_table`` would find when asked for ``width`` columns."""
    return _split(data, width)[0]


def take_column(data: Any, key: str | int) -> tuple[dict[Any, Any], Any]:
    """Return the other columns by name, and the one of this name or number, all unchecked."""
    names, columns, named = _split(data, None)
    place = _position(key.strip() if isinstance(key, str) else f"x{key + 1}", names)
    taken = columns.pop(place)
    del names[place]
    for name in names:
        _position(name, names)
    return dict(zip(names if named else range(len(names)), columns)), taken


def read_table(data: Any, columns: Sequence[Any] | None = None, by_name: bool = True) -> Table:
    """Check an array, nested lists, a mapping of columns, a list of records, a Series or a DataFrame.

    With ``columns``, only those are read, in that order: by name if the data have names and ``by_name``
    holds (pass the training table's ``named``), and otherwise by position. A flat list is one column,
    or one point when several columns are wanted. Rows are counted from 0 in messages.

    >>> table = read_table({"t": ["10.07E0", "1/3"], "u": [0.1, 2]})
    >>> table.names, [column.each().tolist() for column in table.exact()]
    (('t', 'u'), [[1007/100, 1/3], [1/10, 2]])
    >>> read_table([[1, 2], [3, None]])
    Traceback (most recent call last):
    symbolic_bayes.errors.InvalidInput: row 1 of column 'x2' is missing; fill it in or remove the row
    """
    names, raw, named = _split(data, None if columns is None else len(columns))
    wanted = names if columns is None else [str(column) for column in columns]
    if named and by_name:
        raw = [raw[_position(name, names)] for name in wanted]
    elif len(wanted) != len(raw):
        raise InvalidInput(
            f"the data have {len(raw)} columns, but need {len(wanted)}: {_listed(wanted)}"
        )
    require_aligned(dict(zip(wanted, raw)))
    cells = [as_array(column) for column in raw]
    rows = _common_length(wanted, cells) if cells else 1
    if columns is None and not (cells and rows):
        raise InvalidInput("the table is empty; give at least one row and one column")
    single = all(column.ndim == 0 for column in cells)
    values = np.empty((rows, len(cells)), order="F")
    for place, (name, column) in enumerate(zip(wanted, cells)):
        column = column if column.ndim else column.repeat(rows)
        values[:, place] = to_doubles(column, partial(_cell_name, raw[place], name))
        cells[place] = values[:, place] if column.dtype == float else column.copy()
    values.flags.writeable = False
    return Table(tuple(wanted), values, tuple(cells), named, single)


def require_aligned(parts: Mapping[str, Any]) -> None:
    """Refuse pandas objects whose rows would be paired in one way by position, and in another by index."""
    indexes = [(name, part.index) for name, part in parts.items() if hasattr(part, "iloc")]
    for (first, ours), (second, theirs) in pairwise(indexes):
        if len(ours) == len(theirs) and not ours.equals(theirs) and set(ours) == set(theirs):
            raise InvalidInput(
                f"{first} and {second} have one index in two orders; pass {second}.loc[{first}.index] to "
                f"pair them by index, or {second}.to_numpy() to pair them by position"
            )


def row_name(column: Any, row: int) -> str:
    """Name a row by its position, and by its pandas index too where that differs."""
    label = column.index[row] if hasattr(column, "iloc") else row
    return f"row {row}" if str(label) == str(row) else f"row {row} (index {label})"


def _cell_name(column: Any, name: str, row: int) -> str:
    return f"{row_name(column, row)} of column {name!r}"


def _split(data: Any, width: int | None) -> tuple[list[str], list[Any], bool]:
    """Return the names, the unchecked columns, and whether the names are the caller's."""
    if isinstance(data, Iterator):
        data = list(data)
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        data = {
            key: [row.get(key) for row in data] for key in {key: 0 for row in data for key in row}
        }
    if hasattr(data, "iloc") and data.ndim == 1:  # a Series: one row of a DataFrame, or one column
        is_row = width is not None and (
            width > 1 or (len(data) == 1 and isinstance(data.index[0], str))
        )
        data = dict(data.items()) if is_row else {0 if data.name is None else data.name: data}
    if hasattr(data, "items"):
        pairs = list(data.items())
    elif fields := getattr(getattr(data, "dtype", None), "names", None) or getattr(
        data, "columns", None
    ):
        pairs = [(key, data[key]) for key in fields]
    else:
        pairs = list(enumerate(_unnamed_columns(data, width)))
    keys, columns = [key for key, _ in pairs], [column for _, column in pairs]
    if all(isinstance(key, int | np.integer) for key in keys):
        names = ["x"] if keys == [0] else [f"x{key + 1}" for key in keys]
        return names, columns, keys != list(range(len(keys)))
    return [str(key).replace("\ufeff", "").strip() for key in keys], columns, True


def _unnamed_columns(data: Any, width: int | None) -> list[Any]:
    array = None if isinstance(data, Set) else as_array(data)
    if array is None or (array.ndim == 0 and width != 1):
        raise InvalidInput(
            f"a table is an array, a list of rows, a mapping or a DataFrame, not {data!r:.60}"
        )
    if array.ndim > 2:
        raise InvalidInput(f"the data have shape {array.shape}; reshape them to one row a sample")
    if array.ndim == 2:
        return list(array.T)
    if array.ndim == 1 and array.dtype == object:
        sizes = [len(row) if isinstance(row, list | tuple | np.ndarray) else 1 for row in array]
        for row in (row for row, size in enumerate(sizes) if size != sizes[0]):
            raise InvalidInput(
                f"row {row} has {sizes[row]} values, but row 0 has {sizes[0]}; make them equal"
            )
    return [array] if width in (None, 1) else list(array)


def _position(name: str, names: list[str]) -> int:
    if name not in names:
        raise InvalidInput(f"the data have no column {name!r}; their columns are {_listed(names)}")
    if names.count(name) > 1:
        raise InvalidInput(f"{names.count(name)} columns are named {name!r}; rename all but one")
    return names.index(name)


def _common_length(names: list[str], cells: list[np.ndarray]) -> int:
    """Return the number of rows. A column given as one number stands for that number in every row."""
    lengths = Counter(len(column) for column in cells if column.ndim)
    rows = lengths.most_common(1)[0][0] if lengths else 1
    for name, column in zip(names, cells):
        if column.ndim > 1:
            raise InvalidInput(f"column {name!r} has shape {column.shape}; give one number a row")
        if column.ndim and len(column) != rows:
            raise InvalidInput(
                f"column {name!r} has {len(column)} rows, but others have {rows}; even them"
            )
    return rows


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
