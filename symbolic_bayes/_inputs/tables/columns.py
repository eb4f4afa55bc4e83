"""A table of numbers with named columns. No row is ever dropped."""

from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import cast

import numpy as np
from sympy import Symbol

from ...errors import InvalidInput
from ..foreign import (
    are_default_headings,
    is_named_tuple,
    is_pandas_frame,
    is_pandas_series,
    is_polars_frame,
    is_polars_series,
)
from ..named import vector_names
from .cells import LARGEST_EXACT_INTEGER, FractionColumn, as_array, to_doubles, to_fractions

LEAST_RANGE = 1e-7  # of long whole numbers, over their size: doubles then keep nine digits of it


@dataclass(frozen=True, eq=False)
class DataTable:
    """Finite numbers, one row a sample. ``values`` is a read-only n by d copy in doubles."""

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

    @property
    def is_in_doubles(self) -> bool:
        """Whether each cell is the shortest decimal of its double in ``values``."""
        return all(
            cells.dtype == float
            or (cells.dtype.kind in "biu" and np.abs(values).max() < LARGEST_EXACT_INTEGER)
            for cells, values in zip(self.cells, self.values.T)
        )

    def exact(self) -> list[FractionColumn]:
        """Return the columns as fractions: text as written, floats as their shortest decimals."""
        return [to_fractions(column) for column in self.cells]

    def require_varying(self, rows: np.ndarray | slice = slice(None), where: str = "") -> None:
        """Refuse a column that is constant on ``rows``; ``where`` is text such as " in class 1"."""
        part = self.values[rows]
        constant = (part == part[:1]).all(axis=0)
        if constant.any():
            index = constant.argmax()
            if len(set(self.cells[index][rows])) > 1:  # only their doubles may be equal
                self.require_resolved()
            raise InvalidInput(
                f"column {self.names[index]!r} is constant{where} (always {part[0, index]:g}); "
                "remove it, or add rows in which it varies"
            )

    def require_resolved(self) -> None:
        """Refuse a column of long whole numbers or texts whose differences doubles would blur."""
        for name, cells, values in zip(self.names, self.cells, self.values.T):
            is_rounded = cells.dtype.kind != "f" and abs(values[0]) > LARGEST_EXACT_INTEGER
            if is_rounded and np.ptp(values) < LEAST_RANGE * abs(values[0]):
                raise InvalidInput(
                    f"column {name!r} varies too little beside its size, {values[0]:.3g}, for "
                    "doubles; subtract an offset"
                )


def column_names(data: object, width: int | None = None) -> tuple[str, ...]:
    """Return the names of a table's columns, of which ``width`` are wanted. No cell is checked.

    >>> column_names({"x": [1, 2], "note": ["a", "b"]}), column_names([[1, 2], [3, 4]])
    (('x', 'note'), ('x1', 'x2'))
    """
    return tuple(_split(data, width)[0])


def take_column(data: object, key: str | int) -> tuple[dict[Hashable, object], object]:
    """Return the other columns by name, and the one of this name or number, all unchecked."""
    names, columns, named = _split(data, None)
    index = _position(key.strip() if isinstance(key, str) else f"x{key + 1}", names)
    taken = columns.pop(index)
    del names[index]
    for name in names:
        _position(name, names)  # refuses a repeated name, which the mapping below would hide
    return dict(zip(names if named else range(len(names)), columns)), taken


def read_table(
    data: object, columns: Sequence[object] | None = None, by_name: bool = True
) -> DataTable:
    """Check an array, rows, records, a mapping of columns, a Series or a DataFrame.

    With ``columns``, only those are read, in that order: by name if the data have names and
    ``by_name`` holds (pass the training table's ``named``), and otherwise by position. A flat list
    is one column, or one point when several columns are wanted. Messages count rows from 0.

    >>> table = read_table({"t": ["10.07E0", "1/3"], "u": [0.1, 2]})
    >>> table.names, [column.each().tolist() for column in table.exact()]
    (('t', 'u'), [[1007/100, 1/3], [1/10, 2]])
    >>> read_table([[1, 2], [3, None]])
    Traceback (most recent call last):
    symbolic_bayes.errors.InvalidInput: row 1 of column 'x2' is missing; ...
    """
    names, raw, named = _split(data, None if columns is None else len(columns))
    wanted = names if columns is None else [_name_of(column) for column in columns]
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
    for index, (name, column) in enumerate(zip(wanted, cells)):
        column = column if column.ndim else column.repeat(rows)
        values[:, index] = to_doubles(column, partial(_cell_name, raw[index], name))
        cells[index] = values[:, index] if column.dtype == float else column.copy()
    values.flags.writeable = False
    return DataTable(tuple(wanted), values, tuple(cells), named, single)


def require_aligned(parts: Mapping[str, object]) -> None:
    """Refuse pandas objects whose rows pair off in one way by position, and another by index."""
    indexes = [
        (name, part.index)
        for name, part in parts.items()
        if is_pandas_series(part) or is_pandas_frame(part)
    ]
    for (first, ours), (second, theirs) in pairwise(indexes):
        if len(ours) == len(theirs) and not ours.equals(theirs) and set(ours) == set(theirs):
            raise InvalidInput(
                f"{first} and {second} have one index in two orders; pass {second}.loc[{first}"
                f".index] to pair them by index, or {second}.to_numpy() to pair them by position"
            )


def row_name(column: object, row: int) -> str:
    """Name a row by its position, and by its pandas index too where that differs."""
    label = column.index[row] if is_pandas_series(column) else row
    return f"row {row}" if str(label) == str(row) else f"row {row} (index {label})"


def _name_of(column: object) -> str:
    is_plain = isinstance(column, Symbol) and not column.is_Dummy  # SymPy's printer is slow
    return cast(Symbol, column).name if is_plain else str(column)


def _cell_name(column: object, name: str, row: int) -> str:
    return f"{row_name(column, row)} of column {name!r}"


def _split(data: object, width: int | None) -> tuple[list[str], list[object], bool]:
    """Return the names, the unchecked columns, and whether the names are the caller's."""
    pairs = _keyed_columns(list(data) if isinstance(data, Iterator) else data, width)
    keys, columns = [key for key, _ in pairs], [column for _, column in pairs]
    numbers = [int(key) for key in keys if isinstance(key, int | np.integer)]
    if len(numbers) == len(keys):
        names = ["x"] if numbers == [0] else [f"x{number + 1}" for number in numbers]
        return names, columns, numbers != list(range(len(keys)))
    return [str(key).replace("\ufeff", "").strip() for key in keys], columns, True


def _keyed_columns(data: object, width: int | None) -> list[tuple[Hashable, object]]:
    """Return each column with its heading, or with its number if it has none."""
    if is_named_tuple(data):
        return list(data._asdict().items())
    if isinstance(data, list | tuple) and data and all(map(_is_record, data)):
        records = [row._asdict() if is_named_tuple(row) else dict(row.items()) for row in data]
        keys = dict.fromkeys(key for record in records for key in record)
        return [(key, [record.get(key) for record in records]) for key in keys]
    if isinstance(data, Mapping) or is_pandas_frame(data):
        return list(data.items())
    if is_polars_frame(data):
        made_up = are_default_headings(data.columns)
        return list(zip(range(data.width) if made_up else data.columns, data.get_columns()))
    if is_pandas_series(data):  # one row of a DataFrame, or one column
        is_named_value = width == 1 and len(data) == 1 and isinstance(data.index[0], str)
        if is_named_value or (width is not None and width > 1):
            return list(data.items())
        return [(0 if data.name is None else data.name, data)]
    if is_polars_series(data) and width is None:
        return [(data.name or 0, data)]
    if isinstance(data, np.ndarray | np.void) and data.dtype.names:
        return [(key, data[key]) for key in data.dtype.names]
    return list(enumerate(_unnamed_columns(data, width)))


def _is_record(row: object) -> bool:
    if is_pandas_series(row):
        return vector_names(row) is not None
    return isinstance(row, Mapping) or is_named_tuple(row)


def _unnamed_columns(data: object, width: int | None) -> list[object]:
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
        for row, size in enumerate(sizes):
            if size != sizes[0]:
                raise InvalidInput(
                    f"row {row} has {size} values, but row 0 has {sizes[0]}; make them equal"
                )
    return [array] if width in (None, 1) else list(array)


def _position(name: str, names: list[str]) -> int:
    if name not in names:
        raise InvalidInput(f"the data have no column {name!r}; their columns are {_listed(names)}")
    if names.count(name) > 1:
        raise InvalidInput(f"{names.count(name)} columns are named {name!r}; rename all but one")
    return names.index(name)


def _common_length(names: list[str], cells: list[np.ndarray]) -> int:
    """Return the number of rows. A column given as one number has it in every row."""
    lengths = [len(column) for column in cells if column.ndim]
    rows = max(dict.fromkeys(lengths), key=lengths.count, default=1)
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
