"""The back end for exact columns: fractions where a formula is rational, and balls elsewhere."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import sympy
from sympy import Basic, Expr, Rational, Symbol

from .._exact.forms import substitute
from .._numerics import NAN, arb, ball_function, enclose, fmpq
from .functions import Array, Operation
from .tape import CONNECTIVES, Compiled, Step, Tape, placeholders
from .values import COMPARISONS, Values, select

MAX_EXACT_POWER = 100  # a higher power of a fraction is too long to be worth keeping
# A ball round a jump holds both sides, so these are worked out by SymPy. They keep fractions.
_JUMPS = (sympy.Heaviside, sympy.Mod, sympy.floor, sympy.ceiling, sympy.sign)

Cell = fmpq | arb


def exact_column(formula: Expr, symbols: Sequence[Symbol], columns: Sequence[Array]) -> Array:
    """Return a formula on columns of fractions, at the working precision; NaN where undefined."""
    found = Compiled(Tape(formula, symbols), _Fractions())(columns)
    cells = np.array(np.broadcast_arrays(found, *columns)[0], dtype=object)
    for row, cell in enumerate(cells):
        if isinstance(cell, arb) and not cell.is_finite():  # such as sqrt(log(x)**2) beside 1
            point = {x: to_rational(column[row]) for x, column in zip(symbols, columns)}
            cells[row] = _cell(substitute(formula, point))
    return cells


def to_rational(fraction: fmpq) -> Rational:
    """Return a fraction as a SymPy number."""
    return Rational.from_coprime_ints(int(fraction.p), int(fraction.q))


class _Fractions:
    """Arrays of cells. A condition is true, false, or NaN where balls leave it open."""

    def constant(self, constant: Basic) -> Array:
        return np.array([_cell(constant) if isinstance(constant, Expr) else bool(constant)], object)

    def operation(self, step: Step) -> Operation:
        node, count = step.node, len(step.inputs)
        if node.is_Add or node.is_Mul:
            return Values().operation(step)
        if node.is_Relational:
            return np.frompyfunc(partial(_compare, COMPARISONS[node.func]), 2, 1)
        if isinstance(node, CONNECTIVES):
            return np.frompyfunc(partial(_connect, node.func), count, 1)
        if node.is_Piecewise:
            return _select
        in_balls = (
            None if node.func in _JUMPS else ball_function(step.template, placeholders(count))
        )
        return np.frompyfunc(partial(_apply, node, in_balls), count, 1)


def _cell(constant: Expr) -> Cell:
    return fmpq(constant.p, constant.q) if constant.is_Rational else enclose(constant)


def _compare(relation: Operation, left: Cell, right: Cell) -> bool | arb:
    gap = left - right
    if isinstance(gap, arb) and not (gap > 0 or gap < 0):
        return NAN
    return bool(relation(gap, 0))


def _connect(connective: type, *conditions: bool | arb) -> bool | arb:
    if any(condition is NAN for condition in conditions):
        return NAN
    return bool(connective(*conditions))


def _select(*branches: Array) -> Array:
    undefined = np.array([NAN], object)
    settled: list[Array] = []
    for value, condition in zip(branches[::2], branches[1::2]):
        settled += [undefined, np.array([truth is NAN for truth in condition])]
        settled += [value, np.array([truth is True for truth in condition])]
    return select(undefined, *settled)


def _apply(node: Expr, in_balls: Callable[..., arb] | None, *cells: Cell) -> Cell:
    fractions = [cell for cell in cells if isinstance(cell, fmpq)]
    if len(fractions) == len(cells):
        if node.is_Pow and node.exp.is_Integer and abs(node.exp.p) <= MAX_EXACT_POWER:
            return NAN if cells[0] == 0 and node.exp.p < 0 else fractions[0] ** node.exp.p
        if in_balls is None:
            return _cell(node.func(*map(to_rational, fractions)))
    return NAN if in_balls is None else in_balls(*map(arb, cells))
