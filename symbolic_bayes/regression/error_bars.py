"""Read the known standard deviations of the responses."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
from sympy import Dummy, Expr

from .._inputs.numbers import exact
from .._inputs.symbols import in_symbols
from .._inputs.tables import DataTable, column_names, read_table
from .._inputs.tables.columns import require_aligned
from .._numerics.doubles import Doubles
from ..errors import InvalidInput
from .design import in_doubles
from .model import RegressionModel, read_formula

LISTED = Dummy("sigma")  # the column of error bars that came as an array


def with_error_bars(
    model: RegressionModel, data: object, sigma: object
) -> tuple[RegressionModel, DataTable]:
    """Return the model with its error bars, and the table of all the columns that it then needs."""
    if _is_list(sigma):
        table = read_table(data, model.columns)
        bars = _read_list(sigma, data, len(table))
        table = replace(
            table,
            names=(*table.names, str(LISTED)),
            values=np.asfortranarray(np.hstack([table.values, bars.values])),
            cells=table.cells + bars.cells,
        )
        model = replace(model, sigma=LISTED)
    else:
        model = replace(model, sigma=in_symbols(_read_formula(sigma, data), model.columns))
        table = read_table(data, model.columns)
    _require_positive(in_doubles(model.sigma, model.columns, table.values))
    return model, table


def error_bars_at(model: RegressionModel, data: object, table: DataTable, sigma: object) -> Doubles:
    """Return the error bars of new rows: ``sigma`` if it is given, and else the model's formula."""
    if _is_list(sigma):
        return _require_positive(_read_list(sigma, data, len(table)).values[:, 0])
    formula = 1 / model.scale if sigma is None else _read_formula(sigma, data)
    symbols = list(formula.free_symbols)
    names = set(map(str, symbols))
    if names <= set(table.names):
        values = table.values[:, [table.names.index(str(symbol)) for symbol in symbols]]
    elif table.named and names <= set(column_names(data)):
        values = read_table(data, symbols).values
    else:
        raise InvalidInput(
            "a prediction interval needs the error bar of each new observation; give sigma=, "
            "or ask for kind='mean'"
        )
    return _require_positive(in_doubles(formula, symbols, values))


def _is_list(sigma: object) -> bool:
    if isinstance(sigma, np.ndarray):
        return sigma.ndim > 0
    return isinstance(sigma, Iterable) and not isinstance(sigma, str)


def _read_formula(sigma: object, data: object) -> Expr:
    columns = column_names(data) if isinstance(data, Iterable) else ()
    formula = exact(read_formula(sigma, columns), "sigma")
    if unknown := sorted(str(s) for s in formula.free_symbols if str(s) not in columns):
        raise InvalidInput(
            f"sigma uses {', '.join(unknown)}, but the columns are {', '.join(columns[:12])}; "
            "give a column's name, a formula in the columns, or a number for each row"
        )
    return formula


def _read_list(sigma: object, data: object, rows: int) -> DataTable:
    if isinstance(sigma, Mapping | set | frozenset):
        raise InvalidInput("sigma must list a number for each row, in order; give a list")
    columns = data if isinstance(data, Mapping) else {"data": data}
    require_aligned({**columns, "sigma": sigma})
    bars = read_table({"sigma": list(sigma) if isinstance(sigma, Iterator) else sigma})
    if len(bars) != rows:
        raise InvalidInput(f"sigma has {len(bars)} values for {rows} rows; give one for each")
    return bars


def _require_positive(bars: Doubles) -> Doubles:
    if not (bars > 0).all():
        row = int(np.argmin(bars > 0))
        raise InvalidInput(
            f"sigma is {bars[row]:g} in row {row}; an error bar must be positive, so correct it "
            "or remove the row"
        )
    return bars
