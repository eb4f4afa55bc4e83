"""Evaluate formulas on every row of a table, in doubles or in fractions."""

import math
import operator
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Rational, Symbol

from .._arrays.gradient import Program
from .._exact.forms import substitute
from .._inputs.tables.cells import Fractions
from .._numerics import arb, ball_function, enclose, fmpq, precision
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
        column = np.broadcast_to(Program(formula, symbols)(list(values.T)), len(values))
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
            cells = _column(
                formula, {symbol: known[symbol].each() for symbol in formula.free_symbols}
            )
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


def to_rational(fraction: fmpq) -> Rational:
    """Return a fraction as a SymPy number."""
    return Rational.from_coprime_ints(int(fraction.p), int(fraction.q))


def _column(formula: Expr, known: dict[Symbol, np.ndarray]) -> Any:
    """Return fractions where the formula is rational, and balls elsewhere."""
    if formula in known:
        return known[formula]
    if formula.is_number:
        return np.array([_number(formula)], dtype=object)
    if formula.is_Add or formula.is_Mul:
        return reduce(
            operator.add if formula.is_Add else operator.mul,
            (_column(a, known) for a in formula.args),
        )
    if formula.is_Pow and formula.exp.is_Integer and abs(formula.exp) <= 100:
        parts, n = _column(formula.base, known), int(formula.exp)
        if type(parts[0]) is fmpq:
            return parts**n
    if formula.has(
        sympy.Piecewise, sympy.Heaviside, sympy.Mod, sympy.floor, sympy.ceiling, sympy.sign
    ):
        used = list(formula.free_symbols)  # a ball round a jump holds both sides, so SymPy decides
        rows = zip(*(map(to_rational, known[symbol]) for symbol in used))
        return np.fromiter(
            (_number(substitute(formula, dict(zip(used, row)))) for row in rows), dtype=object
        )
    return _balls(formula, known)


def _number(constant: Expr) -> fmpq | arb:
    return fmpq(constant.p, constant.q) if constant.is_Rational else enclose(constant)


def _balls(formula: Expr, known: dict[Symbol, np.ndarray]) -> np.ndarray:
    used = list(formula.free_symbols)
    function = ball_function(formula, used)
    balls = np.fromiter(
        (function(*map(arb, row)) for row in zip(*(known[s] for s in used))), dtype=object
    )
    for row, ball in enumerate(balls):
        if not ball.is_finite():  # such as sqrt(x - 0.1) at 0.1
            balls[row] = enclose(substitute(formula, {s: to_rational(known[s][row]) for s in used}))
    return balls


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
