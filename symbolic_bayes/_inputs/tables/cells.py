"""Read one column of numbers, as doubles or exactly. A float means its shortest decimal."""

import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import NamedTuple, cast

import numpy as np
from sympy import Rational, S

from ..._numerics import fmpq
from ...errors import InvalidInput
from ..foreign import (
    is_instance,
    is_pandas_frame,
    is_pandas_series,
    is_polars_frame,
    is_polars_series,
)
from ..numbers import decimal_fraction, exact
from ..shortest import shortest_decimals
from ..tokens import TYPOGRAPHY

DECIMAL = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,4})?")
FRACTION = re.compile(r"([+-]?[0-9]{1,400})\s*/\s*(0*[1-9][0-9]{0,400})")
BLANKS = {"", "na", "n/a", "nan", "null", "none", "<na>", "nat", "?", "-", "--", "."}
IRRATIONAL_DIGITS = 60  # kept of a cell such as sqrt(2): far more than any result shows
LARGEST_EXACT_INTEGER = 2**53  # up to here a double holds every whole number


class FractionColumn(NamedTuple):
    """A column of fractions: Python integers, over one integer or over as many."""

    above: np.ndarray
    below: np.ndarray | int

    def each(self) -> np.ndarray:
        """Return an array of flint's fractions."""
        return np.frompyfunc(fmpq, 2, 1)(self.above, self.below)


def as_array(values: object) -> np.ndarray:
    """Return an array in which no cell has changed its meaning, and masked cells are ``None``."""
    if type(values) is np.ndarray:
        return values
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        return np.array(values.tolist(), dtype=object)
    has_own_type = (is_pandas_series, is_pandas_frame, is_polars_series, is_polars_frame)
    if isinstance(values, np.ndarray | np.generic) or any(test(values) for test in has_own_type):
        return np.asarray(values)
    try:
        array = np.asarray(values)
    except ValueError:  # rows of unequal length
        return np.fromiter(cast(Iterable[object], values), dtype=object)
    return as_given(values, array)


def as_given(values: object, array: np.ndarray) -> np.ndarray:
    """Return the array that NumPy made of some values, or one of objects if it changed any.

    NumPy turns the numbers beside a text into text, and rounds the long integers beside a float.
    """
    if array.dtype.kind in "US":
        return np.array(values, dtype=object)
    if array.dtype != np.float64 or isinstance(values, np.ndarray):
        return array
    is_long = abs(array) >= LARGEST_EXACT_INTEGER
    if not is_long.any():
        return array
    cells = np.array(values, dtype=object)
    return array if all(isinstance(cell, float) for cell in cells[is_long]) else cells


def is_missing(cell: object) -> bool:
    """Whether a cell is ``None``, NaN or one of the missing values of pandas."""
    if cell is None or cell is S.NaN or is_instance(cell, "pandas.api.typing", "NAType"):
        return True
    return bool(cell != cell)


def to_doubles(cells: np.ndarray, name_of: Callable[[int], str]) -> np.ndarray:
    """Return finite doubles, or refuse the first cell that is not. ``name_of`` takes a row."""
    if cells.dtype.kind in "mMc" and len(cells):
        raise InvalidInput(
            f"{name_of(0)} holds {cells[0]}, a {cells.dtype}; convert it to a real number"
        )
    if cells.dtype.kind in "biuf":
        doubles = _widened(cells) if cells.dtype == np.float32 else cells.astype(float, copy=False)
    else:
        doubles = np.array([_to_double(cell) for cell in cells.tolist()])
    if np.isfinite(doubles).all():
        return doubles
    bad = np.flatnonzero(~np.isfinite(doubles))
    others = f" (the first of {len(bad)} such rows)" if len(bad) > 1 else ""
    raise InvalidInput(f"{name_of(int(bad[0]))}{others} {_complaint(cells[bad[:1]].tolist()[0])}")


def to_fractions(cells: np.ndarray) -> FractionColumn:
    """Return the exact values of cells that ``to_doubles`` accepted."""
    if cells.dtype.kind in "biu":
        return FractionColumn((1 * cells).astype(object), 1)
    if cells.dtype.kind == "f" and cells.itemsize <= 8:  # a float32 has its own shortest decimal
        doubles = cells if cells.dtype == float else cells.astype(str).astype(float)
        return FractionColumn(*shortest_decimals(doubles))
    given = map(str, cells) if cells.dtype.kind == "f" else cells.tolist()
    pairs = np.array([(number.p, number.q) for number in map(_to_rational, given)], object)
    return FractionColumn(*pairs.reshape(-1, 2).T)


def _widened(singles: np.ndarray) -> np.ndarray:
    """Return the decimals of up to six digits that these stand for, if they all do."""
    doubles = singles.astype(float)
    if not 1e-15 < (size := abs(doubles).max(initial=0)) < 1e6:
        return doubles
    short = doubles.round(5 - math.floor(math.log10(size)))
    return short if (short.astype(np.float32) == singles).all() else doubles


def _to_rational(cell: object) -> Rational:
    if not isinstance(cell, str):
        number = exact(int(cell) if isinstance(cell, bool | np.bool_) else cell)
        return number if number.is_Rational else Rational(str(number.evalf(IRRATIONAL_DIGITS)))
    text = cell.translate(TYPOGRAPHY).strip()
    if fraction := FRACTION.fullmatch(text):
        return Rational(int(fraction[1]), int(fraction[2]))
    if not DECIMAL.fullmatch(text):
        raise ValueError(text)
    return decimal_fraction(Decimal(text))


def _to_double(cell: object) -> float:
    if isinstance(cell, float):
        return cell
    if isinstance(cell, str) and len(cell) < 400 and DECIMAL.fullmatch(cell):
        return float(cell)
    try:
        number = _to_rational(cell)
        return number.p / number.q
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _complaint(cell: object) -> str:
    if isinstance(cell, list | tuple | np.ndarray):
        return "holds a list, not a number; give one number a cell"
    if is_missing(cell) or str(cell).strip().lower() in BLANKS:
        return "is missing; fill it in or remove the row"
    if isinstance(cell, str) and DECIMAL.fullmatch(cell.strip().replace(",", "")):
        return f"holds {cell!r}, whose comma could mark decimals or thousands; use a point alone"
    return f"holds {cell!r:.40}, which is not a finite number; correct it, or code it as a number"
