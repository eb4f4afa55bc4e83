"""Recognise the objects of NumPy, pandas and polars without importing those libraries."""

import sys
from typing import TYPE_CHECKING, NamedTuple, TypeGuard

if TYPE_CHECKING:
    import numpy as np
    import pandas
    import polars


def is_instance(value: object, module: str, name: str) -> bool:
    """Whether a value is of a library's type. It cannot be if the library was never imported."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, getattr(library, name))


def is_array(value: object) -> TypeGuard["np.ndarray"]:
    """Whether this is a NumPy array."""
    return is_instance(value, "numpy", "ndarray")


def is_named_tuple(value: object) -> TypeGuard[NamedTuple]:
    """Whether this is a named tuple, such as a row from ``DataFrame.itertuples``."""
    return isinstance(value, tuple) and any("_fields" in vars(kind) for kind in type(value).__mro__)


def is_pandas_series(value: object) -> TypeGuard["pandas.Series"]:
    """Whether this is a Series of pandas."""
    return is_instance(value, "pandas", "Series")


def is_pandas_frame(value: object) -> TypeGuard["pandas.DataFrame"]:
    """Whether this is a DataFrame of pandas."""
    return is_instance(value, "pandas", "DataFrame")


def is_polars_series(value: object) -> TypeGuard["polars.Series"]:
    """Whether this is a Series of polars."""
    return is_instance(value, "polars", "Series")


def is_polars_frame(value: object) -> TypeGuard["polars.DataFrame"]:
    """Whether this is a DataFrame of polars."""
    return is_instance(value, "polars", "DataFrame")


def are_default_headings(headings: list[str]) -> bool:
    """Whether these are the names that polars makes up for columns that have none."""
    return headings == [f"column_{index}" for index in range(len(headings))]
