"""Read the points given to ``classify`` and ``posterior``."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Symbol

from ..errors import InvalidInput
from .tables import labelled  # noqa: F401


def read_points(points: Any, variables: Sequence[Symbol]) -> tuple[NDArray[np.float64], bool]:
    """Return an n by d array of finite doubles, and whether just one point was given."""
    size = len(variables)
    if hasattr(points, "columns"):
        columns = {str(column): column for column in points.columns}
        if all(variable.name in columns for variable in variables):
            points = points[[columns[variable.name] for variable in variables]]
        elif len(columns) != size or any(variable.name in columns for variable in variables):
            raise InvalidInput(
                f"the columns {list(columns)!r:.200} do not match the variables {variables}"
            )
    try:
        array = np.asarray(
            points.astype(float).filled(np.nan) if np.ma.is_masked(points) else points
        )
        if array.dtype.kind in "cmM":
            raise TypeError(f"they are of type {array.dtype}")
        array = array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InvalidInput(f"the points must be real numbers: {error}") from None
    single = array.ndim == (size > 1)
    if not (array.ndim < 2 if size == 1 else array.shape == (size,)) and array.shape[1:] != (size,):
        raise InvalidInput(
            f"the points have shape {array.shape}; give one point, or n rows of {size}"
        )
    array = array.reshape(-1, size)
    if array.size and not np.isfinite([array.min(), array.max()]).all():
        row = int(np.argmin(np.isfinite(array).all(axis=1)))
        raise InvalidInput(f"point {row} is NaN or infinite; fill it in or leave it out")
    return array, single
