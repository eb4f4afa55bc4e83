"""Evaluate formulas on every row of a table, in doubles or in fractions."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr, Symbol

from .._arrays.fractions import exact_column
from .._arrays.gradient import Differentiable
from .._inputs.tables.cells import FractionColumn
from .._numerics import arb, fmpq, precision
from .._numerics.doubles import Doubles
from ..errors import InvalidInput

KEPT_BITS = 256  # of a column that is not rational, or whose common denominator is too long
MAX_DENOMINATOR_BITS = 4000
MAX_MONOMIAL_POWER = 30  # up to here, a power's common denominator is short enough unchecked


def in_doubles(formula: Expr, symbols: Sequence[Symbol], values: Doubles) -> Doubles:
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
    column: Doubles, formula: Expr, symbols: Sequence[Symbol], values: Doubles
) -> None:
    """Refuse the first row in which a formula has no value."""
    is_finite = np.isfinite(column)
    if not is_finite.all():
        row = int(np.argmin(is_finite))
        cells = ", ".join(f"{s} = {x:g}" for s, x in zip(symbols, values[row]) if formula.has(s))
        raise InvalidInput(
            f"{formula} is not a finite real number in row {row} ({cells}); change one of them"
        )


def in_fractions(
    formula: Expr, symbols: Sequence[Symbol], columns: Sequence[FractionColumn], rows: int
) -> tuple[FractionColumn, bool]:
    """Return a formula on each row, over one denominator, and whether it is unrounded."""
    known = dict(zip(symbols, columns))
    monomial = _monomial(formula, known, rows)
    if monomial is not None:
        return monomial, True
    used = list(formula.free_symbols)
    with precision(4 * KEPT_BITS):
        cells = np.broadcast_to(exact_column(formula, used, [known[x].each() for x in used]), rows)
        common = _common_denominator(cells)
        if common is not None:
            numerators = np.array([int(cell * common) for cell in cells], object)
            return FractionColumn(numerators, common), True
        balls = list(map(arb, cells))
        if not all(ball.is_finite() for ball in balls):  # to doubles, 0.1 + 0.2 - 0.3 was not 0
            raise InvalidInput(f"{formula} is undefined in some row; change the model or the row")
        return _rounded(balls), False


def _monomial(
    formula: Expr, known: Mapping[Symbol, FractionColumn], rows: int
) -> FractionColumn | None:
    """Return a product of powers of decimal columns, in whole numbers; None for other formulas."""
    if formula in known and isinstance(known[formula].below, int):
        return known[formula]
    factor, rest = formula.as_coeff_Mul()
    powers = [part.as_base_exp() for part in sympy.Mul.make_args(rest) if part != 1]
    for x, n in powers:
        is_decimal = x in known and isinstance(known[x].below, int)
        if not (is_decimal and n.is_Integer and 0 < n <= MAX_MONOMIAL_POWER):
            return None
    above, below = np.full(rows, factor.p, object), factor.q
    for x, n in powers:
        above, below = above * known[x].above ** int(n), below * known[x].below ** int(n)
    return FractionColumn(above, below)


def _common_denominator(cells: NDArray[np.object_]) -> int | None:
    """Return the least common denominator; None if it is long, or if there are balls."""
    if arb in map(type, cells):
        return None
    common = 1
    for denominator in {int(cell.q) for cell in cells}:
        common = math.lcm(common, denominator)
        if common.bit_length() > MAX_DENOMINATOR_BITS:
            return None
    return common


def _rounded(balls: Sequence[arb]) -> FractionColumn:
    """Round to multiples of one power of 2, so that sums of products stay short."""
    largest = max((abs(ball.mid()) for ball in balls if not ball.contains(0)), default=arb(1))
    mantissa, exponent = largest.man_exp()
    unit = fmpq(2) ** (exponent + mantissa.bit_length() - KEPT_BITS)
    scale = arb(1 / unit)
    whole = [int((ball.mid() * scale + 0.5).mid().fmpq().floor()) for ball in balls]
    return FractionColumn(np.array(whole, object) * int(unit.p), int(unit.q))
