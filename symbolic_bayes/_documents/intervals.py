"""An interval of the line as inequalities."""

from collections.abc import Sequence

from sympy import Expr, S, Symbol

from .model import Cell


def interval(x: Symbol, low: Expr, high: Expr, signs: Sequence[str] = (" < ", " < ")) -> list[Cell]:
    """Return a cell for the points between two ends."""
    if low == high:
        return [x, " = ", low]
    if low is S.NegativeInfinity:
        return ["all ", x] if high is S.Infinity else [x, signs[1], high]
    if high is S.Infinity:
        return [x, " > " if "<" in signs[0] else " ≥ ", low]
    return [low, signs[0], x, signs[1], high]
