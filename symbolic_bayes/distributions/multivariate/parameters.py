"""Read and check the arrays that define a normal law."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import sympy

from ..._exact.cases.declared import possible_signs
from ..._exact.quantities import ZERO, to_ball, to_expr
from ..._inputs.foreign import is_pandas_frame, is_pandas_series, is_polars_series
from ..._inputs.named import matrix_names, read_matrix, read_vector, vector_names
from ..._inputs.parsing import parse
from ..._inputs.shortest import shortest_decimals
from ..._inputs.values import to_value
from ..._numerics import fmpq
from ..._numerics.arithmetic import EPSILON
from ...errors import InvalidInput

SINGLE = 2.0**-26  # a typical relative error of a number held in single precision
LONG_INTEGER = 10**15  # a smaller one is the shortest decimal of its double
LARGE_MATRIX = 16  # rows; from here on, whole entries are much quicker as doubles
ASYMMETRY = 1e-9  # between two correlations: more is a mistake, and less is rounding


def free_to_rounding(
    mean: np.ndarray, covariance: np.ndarray, of_data: float = EPSILON, of_entries: float = EPSILON
) -> tuple[int, ...] | None:
    """Return the coordinates that earlier ones do not fix to within rounding; None if indefinite.

    The data had the relative precision ``of_data``, and the covariance has ``of_entries``.
    """
    size, variances = len(mean), covariance.diagonal()
    if (variances < 0).any():
        return None
    scale = np.sqrt(variances)
    scale = np.where(scale > 16 * of_data * np.abs(mean), scale, np.inf)
    if (covariance[variances == 0] != 0).any():
        return None
    rest, basis, free = covariance / scale / scale[:, None], np.eye(size), []
    jitter = 16 * of_data * (1 + np.abs(mean) / scale) if of_data > EPSILON else np.zeros(size)
    for k in range(size):
        if rest[k, k] > 64 * of_entries * (basis[k] @ basis[k]) + (np.abs(basis[k]) @ jitter) ** 2:
            free.append(k)
            factors = rest[:, k] / rest[k, k]
            rest, basis = rest - np.outer(factors, rest[k]), basis - np.outer(factors, basis[k])
    noise = np.sqrt((basis * basis).sum(axis=1)) + 1
    limits = 512 * of_entries * np.outer(noise, noise) + (np.abs(basis) @ jitter).max() ** 2
    return tuple(free) if (np.abs(rest) <= limits).all() else None


def read_array(given: Any, what: str) -> np.ndarray:
    """Return an array of doubles if that loses nothing, and otherwise one of exact values."""
    if isinstance(given, str):
        given = parse(given)
    if isinstance(given, sympy.MatrixExpr):
        given = given.as_explicit()
    if isinstance(given, sympy.MatrixBase):
        return _from_sympy(given, what)
    try:
        found = np.array(given)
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
    entries = np.array(given, object) if found.dtype.kind == "U" else found
    values = [to_value(entry, f"an entry of {what}") for entry in entries.flat]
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
    if is_pandas_series(given) or is_pandas_frame(given) or is_polars_series(given):
        given = given.to_numpy()
    if isinstance(given, np.ndarray | np.floating) and given.dtype in (np.float32, np.float16):
        return given.dtype.type
    return None


def as_values(part: np.ndarray) -> np.ndarray:
    """Return either kind of array as exact values."""
    if part.dtype == object or part.size < 200:
        return part if part.dtype == object else np.frompyfunc(to_value, 1, 1)(part)
    distinct, indices = np.unique(part, return_inverse=True)
    tops, bottom = shortest_decimals(distinct)
    return np.array([fmpq(top, bottom) for top in tops])[indices].reshape(part.shape)


def symmetric(shape_matrix: np.ndarray, single: bool) -> np.ndarray:
    """Average away asymmetry at the level of rounding, and refuse more."""
    if shape_matrix.dtype != object:
        if (shape_matrix == shape_matrix.T).all():
            return shape_matrix
        scale = np.sqrt(np.abs(shape_matrix.diagonal()))
        limits = (1e-5 if single else ASYMMETRY) * np.outer(scale, scale)
        wrong = np.argwhere(np.abs(shape_matrix - shape_matrix.T) > limits).tolist()
    else:
        pairs = np.argwhere(np.triu(shape_matrix != shape_matrix.T)).tolist()
        pairs = [
            [i, j]
            for i, j in pairs
            if possible_signs(shape_matrix[i, j] - shape_matrix[j, i]) != {0}
        ]
        if not pairs:
            return shape_matrix
        gaps = (
            to_ball(shape_matrix[i, j] - shape_matrix[j, i]) ** 2
            / to_ball(shape_matrix[i, i] * shape_matrix[j, j])
            for i, j in pairs
        )
        wrong = [pair for pair, square in zip(pairs, gaps) if not abs(square) < ASYMMETRY**2]
    for i, j in wrong:
        raise InvalidInput(
            f"the covariance is not symmetric: entry ({i}, {j}) is {listed(shape_matrix[i, j])} "
            f"but entry ({j}, {i}) is {listed(shape_matrix[j, i])}; make them equal"
        )
    return (shape_matrix + shape_matrix.T) / 2


def listed(part: Any) -> str:
    """Show a number or an array as nested lists, shortened if it is large."""
    if np.ndim(part) == 0:
        return (
            repr(float(part)).removesuffix(".0") if isinstance(part, float) else str(to_expr(part))
        )
    items = (
        list(map(listed, part))
        if len(part) <= 10
        else [*map(listed, part[:2]), "...", listed(part[-1])]
    )
    return f"[{', '.join(items)}]"
