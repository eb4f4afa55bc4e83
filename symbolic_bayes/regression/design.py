"""Evaluate formulas on every row of a table, in doubles or in fractions."""

import math
from collections.abc import Sequence

import numpy as np
import sympy
from sympy import Expr, Symbol

from .._arrays.fractions import exact_column
from .._arrays.gradient import Differentiable
from .._inputs.tables.cells import Fractions
from .._numerics import arb, fmpq, precision
from ..errors import InvalidInput

KEPT_BITS = 256  # of a column that is not rational, or whose common denominator is too long
MAX_DENOMINATOR_BITS = 4000


def in_doubles(formula: Expr, symbols: Sequence[Symbol], values: np.ndarray) -> np.ndarray:
    """Return a formula on each row of ``values``, which has a column for each symbol."""
    if formula is sympy.S.One:
        return np.ones(len(values))
    if formula.is_Symbol:
        return values[:, symbols.index(formula)]
    with np.errstate(all="ignore"):
        column = np.broadcast_to(Differentiable(formula, symbols)(list(values.T)), len(values))
    require_finite(column, formula, symbols, values)
    return column


def require_finite(
    column: np.ndarray, formula: Expr, symbols: Sequence[Symbol], values: np.ndarray
) -> None:
    """Refuse the first row in which a formula has no value."""
    for row in np.flatnonzero(~np.isfinite(column))[:1]:
        place = ", ".join(f"{s} = {x:g}" for s, x in zip(symbols, values[row]) if formula.has(s))
        raise InvalidInput(
            f"{formula} is not a finite real number in row {row} ({place}); change one of them"
        )


def in_fractions(
    formula: Expr, symbols: Sequence[Symbol], columns: Sequence[Fractions], rows: int
) -> tuple[Fractions, bool]:
    """Return a formula on each row, over one denominator, and whether it is unrounded."""
    known = dict(zip(symbols, columns))
    if formula in known and type(known[formula].below) is int:
        return known[formula], True
    factor, rest = formula.as_coeff_Mul()
    powers = [part.as_base_exp() for part in sympy.Mul.make_args(rest) if part != 1]
    if all(
        x in known and type(known[x].below) is int and n.is_Integer and 0 < n <= 30
        for x, n in powers
    ):
        above, below = np.full(rows, factor.p, object), factor.q  # a monomial, in whole numbers
        for x, n in powers:
            above, below = above * known[x].above ** int(n), below * known[x].below ** int(n)
        return Fractions(above, below), True
    try:
        with precision(4 * KEPT_BITS):
            used = list(formula.free_symbols)
            cells = exact_column(formula, used, [known[symbol].each() for symbol in used])
            cells = np.broadcast_to(cells, rows)
            if common := _denominator(cells):
                return Fractions(
                    np.array([int(cell * common) for cell in cells], object), common
                ), True
            return _rounded(cells), False
    except ZeroDivisionError:  # doubles missed it: 0.1 + 0.2 - 0.3 is not 0 to them
        raise InvalidInput(
            f"{formula} is undefined in some row; change the model or the row"
        ) from None


def _denominator(cells: np.ndarray) -> int:
    """Return the common denominator; 0 if it is long, or if there are balls."""
    if arb in map(type, cells):
        return 0
    common = 1
    for denominator in {int(cell.q) for cell in cells}:
        if (common := math.lcm(common, denominator)).bit_length() > MAX_DENOMINATOR_BITS:
            return 0
    return common


def _rounded(cells: np.ndarray) -> Fractions:
    """Round to multiples of one power of 2, so that sums of products stay short."""
    balls = list(map(arb, cells))
    if not all(ball.is_finite() for ball in balls):
        raise ZeroDivisionError
    mantissa, exponent = max(
        (abs(b.mid()) for b in balls if not b.contains(0)), default=arb(1)
    ).man_exp()
    unit = fmpq(2) ** (exponent + mantissa.bit_length() - KEPT_BITS)
    scale = arb(1 / unit)
    whole = [int((ball.mid() * scale + 0.5).mid().floor().unique_fmpz()) for ball in balls]
    return Fractions(np.array(whole, object) * int(unit.p), int(unit.q))
