"""Read and check the arrays that define an elliptical class."""

from collections.abc import Hashable

import numpy as np
import sympy

from ..._exact.cases.declared import possible_signs
from ..._exact.quantities import ZERO, Value, to_ball, to_expr
from ..._inputs.foreign import is_pandas_frame, is_pandas_series, is_polars_series
from ..._inputs.named import matrix_names, read_matrix, read_vector, vector_names
from ..._inputs.parsing import parse
from ..._inputs.shortest import shortest_decimals
from ..._inputs.tables.cells import as_given
from ..._inputs.values import to_value
from ..._numerics import EPSILON, fmpq
from ...errors import InvalidInput

SINGLE = 2.0**-26  # a typical relative error of a number held in single precision
LONG_INTEGER = 10**15  # a smaller one is the shortest decimal of its double
LARGE_MATRIX = 16  # rows; from here on, whole entries are much quicker as doubles
ASYMMETRY = 1e-9  # between two correlations: more is a mistake, and less is rounding
SINGLE_ASYMMETRY = 1e-5  # the same in single precision
DATA_ROUNDINGS = 16  # a coordinate whose deviation is within so many of its mean's is constant
PIVOT_ROUNDINGS = 64  # that elimination may leave of a variance that is truly 0
RESIDUAL_ROUNDINGS = 512  # the same for a covariance; more is allowed, as this decides a refusal
MANY_ENTRIES = 200  # from here on, it is quicker to find all the decimals in one array
MAX_LISTED = 10  # entries of a vector in a message


def independent_to_rounding(
    mean: np.ndarray, covariance: np.ndarray, of_data: float = EPSILON, of_entries: float = EPSILON
) -> tuple[int, ...] | None:
    """Return the coordinates that earlier ones do not fix to within rounding; None if indefinite.

    The data had the relative precision ``of_data``, and the covariance has ``of_entries``.
    """
    size, variances = len(mean), covariance.diagonal()
    if (variances < 0).any():
        return None
    scale = np.sqrt(variances)
    scale = np.where(scale > DATA_ROUNDINGS * of_data * np.abs(mean), scale, np.inf)
    if (covariance[variances == 0] != 0).any():
        return None
    # Gaussian elimination of the correlations. Row k of ``basis`` is the residual of coordinate k.
    rest, basis, independent = covariance / scale / scale[:, None], np.eye(size), []
    data_errors = np.zeros(size)  # in standard deviations
    if of_data > EPSILON:
        data_errors = DATA_ROUNDINGS * of_data * (1 + np.abs(mean) / scale)
    for k in range(size):
        from_entries = PIVOT_ROUNDINGS * of_entries * (basis[k] @ basis[k])
        if rest[k, k] > from_entries + (np.abs(basis[k]) @ data_errors) ** 2:
            independent.append(k)
            factors = rest[:, k] / rest[k, k]
            rest, basis = rest - np.outer(factors, rest[k]), basis - np.outer(factors, basis[k])
    lengths = np.sqrt((basis * basis).sum(axis=1)) + 1
    limits = RESIDUAL_ROUNDINGS * of_entries * np.outer(lengths, lengths)
    limits += (np.abs(basis) @ data_errors).max() ** 2
    return tuple(independent) if (np.abs(rest) <= limits).all() else None


def read_array(given: object, what: str) -> np.ndarray:
    """Return an array of doubles if that loses nothing, and otherwise one of exact values."""
    if isinstance(given, str):
        given = parse(given)
    if isinstance(given, sympy.MatrixExpr):
        given = given.as_explicit()
    if isinstance(given, sympy.MatrixBase):
        return _from_sympy(given, what)
    try:
        found = as_given(given, np.array(given))
    except ValueError:
        raise InvalidInput(
            f"the rows of {what} differ in length; give each the same number of entries"
        ) from None
    if found.dtype.kind == "f" and found.dtype.itemsize <= 8:
        found = found if found.dtype == np.float64 else found.astype(str).astype(float)
        if not np.isfinite(found).all():
            raise InvalidInput(f"{what} holds NaN or an infinity; give finite numbers")
        return found
    if found.dtype.kind in "iu" and np.abs(found).max(initial=0) < LONG_INTEGER:
        return found.astype(float)
    if found.dtype == object and all(type(entry) is fmpq for entry in found.flat):
        return found
    values = [to_value(entry, f"an entry of {what}") for entry in found.flat]
    return np.array(values, object).reshape(found.shape)


def _from_sympy(matrix: sympy.MatrixBase, what: str) -> np.ndarray:
    """Read only the entries that are not 0, as large matrices are mostly diagonal."""
    entries = matrix.todok()
    are_whole = all(entry.is_Integer and abs(entry.p) < LONG_INTEGER for entry in entries.values())
    in_doubles = are_whole and max(matrix.shape) >= LARGE_MATRIX
    found = np.zeros(matrix.shape) if in_doubles else np.full(matrix.shape, ZERO, object)
    for index, entry in entries.items():
        found[index] = entry.p if in_doubles else to_value(entry, f"an entry of {what}")
    return found


def in_one_order(
    location: object, shape: object, vector: str, matrix: str
) -> tuple[tuple[Hashable, ...] | None, object, object]:
    """Return the names that either parameter carries, and both in the order of those names."""
    if isinstance(location, list | np.ndarray) and isinstance(shape, np.ndarray):
        return None, location, shape
    names = vector_names(location) or matrix_names(shape)
    if names is None:
        return None, location, shape
    are_positions = set(names) == set(range(len(names)))
    order = range(len(names)) if are_positions else names
    location, shape = read_vector(location, order, vector), read_matrix(shape, order, order, matrix)
    return None if are_positions else names, location, shape


def short_float_type(given: object) -> type | None:
    """Return the type of some numbers, if they are floats of less than double precision."""
    while isinstance(given, list | tuple) and given:
        given = given[0]
    if isinstance(given, np.ndarray | np.floating):
        return given.dtype.type if given.dtype.type in (np.float32, np.float16) else None
    if is_pandas_series(given) or is_pandas_frame(given) or is_polars_series(given):
        return short_float_type(given.to_numpy())
    return None


def as_values(part: np.ndarray) -> np.ndarray:
    """Return either kind of array as exact values."""
    if part.dtype == object:
        return part
    if part.size < MANY_ENTRIES:
        return np.frompyfunc(to_value, 1, 1)(part)
    distinct, indices = np.unique(part, return_inverse=True)
    tops, bottom = shortest_decimals(distinct)
    return np.array([fmpq(top, bottom) for top in tops])[indices].reshape(part.shape)


def symmetric(matrix: np.ndarray, single: bool) -> np.ndarray:
    """Average away asymmetry at the level of rounding, and refuse more."""
    if matrix.dtype != object:
        if (matrix == matrix.T).all():
            return matrix
        scale = np.sqrt(np.abs(matrix.diagonal()))
        limits = (SINGLE_ASYMMETRY if single else ASYMMETRY) * np.outer(scale, scale)
        wrong = np.argwhere(np.abs(matrix - matrix.T) > limits).tolist()
    else:
        if matrix.tolist() == matrix.T.tolist():
            return matrix
        pairs = np.argwhere(np.triu(matrix != matrix.T)).tolist()
        pairs = [[i, j] for i, j in pairs if possible_signs(matrix[i, j] - matrix[j, i]) != {0}]
        if not pairs:
            return matrix
        gaps = (
            to_ball(matrix[i, j] - matrix[j, i]) ** 2 / to_ball(matrix[i, i] * matrix[j, j])
            for i, j in pairs
        )
        wrong = [pair for pair, square in zip(pairs, gaps) if not abs(square) < ASYMMETRY**2]
    if wrong:
        i, j = wrong[0]
        raise InvalidInput(
            f"the covariance is not symmetric: entry ({i}, {j}) is {listed(matrix[i, j])} "
            f"but entry ({j}, {i}) is {listed(matrix[j, i])}; make them equal"
        )
    return (matrix + matrix.T) / 2


def listed(part: np.ndarray | Value) -> str:
    """Show a number or an array as nested lists, shortened if it is large."""
    if isinstance(part, float):
        return repr(float(part)).removesuffix(".0")
    if not isinstance(part, np.ndarray):
        return str(to_expr(part))
    if len(part) <= MAX_LISTED:
        return f"[{', '.join(map(listed, part))}]"
    return f"[{listed(part[0])}, {listed(part[1])}, ..., {listed(part[-1])}]"
