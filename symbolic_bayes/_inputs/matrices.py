"""Read the value of a matrix symbol."""

from collections.abc import Iterable

import sympy
from sympy import Expr, MatrixSymbol

from .._exact.forms import without_floats
from ..errors import InvalidInput
from .named import read_matrix, read_vector
from .numbers import exact


def read_matrix_value(symbol: MatrixSymbol, given: object) -> dict[Expr, Expr]:
    """Return the matrix for a symbol, and the value of each size that the symbol left open.

    >>> d = sympy.Symbol("d")
    >>> read_matrix_value(MatrixSymbol("mu", d, 1), [0, 0.5])[d]
    2
    """
    what = f"the value of {symbol.name}"
    is_expression = isinstance(given, sympy.MatrixExpr)
    matrix = without_floats(given) if is_expression else read_entries(given, what)
    found: dict[Expr, Expr] = {symbol: matrix}
    for declared, size in zip(map(sympy.S, symbol.shape), map(sympy.S, matrix.shape)):
        if declared.is_Symbol:
            declared = found.setdefault(declared, size)
        if declared != size:
            raise InvalidInput(f"{what} has shape {matrix.shape}; give it the shape {symbol.shape}")
    return found


def read_entries(given: object, what: str) -> sympy.ImmutableMatrix:
    """Return a vector, as a column, or a matrix of any size, exactly."""
    import numpy as np

    shape = np.shape(np.array(given, object))
    rows: Iterable[Iterable[object]]
    if len(shape) == 1:
        rows = ([entry] for entry in read_vector(given, range(shape[0]), what))
    elif len(shape) == 2:
        rows = read_matrix(given, range(shape[0]), range(shape[1]), what)
    else:
        raise InvalidInput(f"{what} must be a vector or a matrix, not {given!r:.60}")
    return sympy.ImmutableMatrix([[exact(entry, what) for entry in row] for row in rows])
