"""The back end for exact numbers: fractions where a formula is rational, and balls elsewhere."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce

import numpy as np
import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.logic import fuzzy_and, fuzzy_not, fuzzy_or, fuzzy_xor

from .._exact.forms import substitute
from .._exact.quantities import to_expr
from .._numerics import NAN, arb, ball_function, enclose, fmpq
from .functions import Array, ArrayOperation
from .tape import Compiled, Tape, TapeStep, placeholders
from .values import COMPARISONS

MAX_EXACT_POWER = 100  # a higher power of a fraction is too long to be worth keeping
JUMPS = (sympy.Heaviside, sympy.Mod, sympy.floor, sympy.ceiling, sympy.sign)

Number = fmpq | arb
Truth = bool | None  # None where balls leave a condition open
_CONNECTIVES: dict[type, Callable[..., Truth]] = {
    sympy.And: lambda *conditions: fuzzy_and(conditions),
    sympy.Or: lambda *conditions: fuzzy_or(conditions),
    sympy.Xor: lambda *conditions: fuzzy_xor(conditions),
    sympy.Not: fuzzy_not,
}


def exact_column(formula: Expr, symbols: Sequence[Symbol], columns: Sequence[Array]) -> Array:
    """Return a formula on columns of fractions, at the working precision; NaN where undefined."""
    found = Compiled(Tape(formula, symbols), _Columns())(columns)
    cells = np.array(np.broadcast_arrays(found, *columns)[0], dtype=object)
    for row, cell in enumerate(cells):
        if isinstance(cell, arb) and not cell.is_finite():  # such as sqrt(log(x)**2) beside 1
            point = {x: to_expr(column[row]) for x, column in zip(symbols, columns)}
            cells[row] = _number(substitute(formula, point))
    return cells


class ExactNumbers:
    """Each variable is one fraction. Constants are enclosed at the precision of compiling."""

    def constant(self, constant: Basic) -> Number | Truth:
        """Return a number, or the truth of a condition."""
        return _number(constant) if isinstance(constant, Expr) else bool(constant)

    def operation(self, step: TapeStep) -> Callable[..., Number | Truth]:
        """Return a step as a function of numbers. It gives NaN where it is undefined or open."""
        node = step.node
        if node.is_Mul:
            return operator.mul
        if node.is_Add:
            return lambda *terms: reduce(operator.add, terms)
        if node.is_Relational:
            return partial(_compare, COMPARISONS[node.func])
        if node.func in _CONNECTIVES:
            return _CONNECTIVES[node.func]
        if node.is_Piecewise:
            return _select
        if isinstance(node, sympy.Mod):  # it has no form on balls
            return partial(_jump, node.func, lambda *_: NAN)
        in_balls = ball_function(step.template, placeholders(len(step.inputs)))
        if isinstance(node, JUMPS):
            return partial(_jump, node.func, in_balls)
        if node.is_Pow and node.exp.is_Integer and abs(node.exp.p) <= MAX_EXACT_POWER:
            return partial(_whole_power, node.exp.p, in_balls)
        return lambda *numbers: in_balls(*map(arb, numbers))


class _Columns:
    """The same on arrays of numbers."""

    def constant(self, constant: Basic) -> Array:
        return np.array([ExactNumbers().constant(constant)], object)

    def operation(self, step: TapeStep) -> ArrayOperation:
        function = ExactNumbers().operation(step)
        if step.node.is_Add or step.node.is_Mul:
            return lambda *columns: np.asarray(function(*columns))
        return lambda *columns: np.fromiter(map(function, *np.broadcast_arrays(*columns)), object)


def _number(constant: Expr) -> Number:
    return fmpq(constant.p, constant.q) if constant.is_Rational else enclose(constant)


def _compare(relation: ArrayOperation, left: Number, right: Number) -> Truth:
    gap = left - right
    return bool(relation(gap, 0)) if gap > 0 or gap < 0 or gap == 0 else None


def _select(*branches: Number | Truth) -> Number | Truth:
    for value, holds in zip(branches[::2], branches[1::2]):
        if holds is not False:
            return value if holds else NAN
    return NAN


def _whole_power(n: int, in_balls: Callable[..., arb], base: Number, exponent: fmpq) -> Number:
    if isinstance(base, arb):
        return in_balls(base, exponent)
    return NAN if n < 0 and base == 0 else base**n


def _jump(function: type[Expr], in_balls: Callable[..., arb], *numbers: Number) -> Number:
    """SymPy works a jump out at fractions. A ball that holds both of its sides gives NaN."""
    fractions = [number for number in numbers if isinstance(number, fmpq)]
    if len(fractions) == len(numbers):
        return _number(function(*map(to_expr, fractions)))
    ball = in_balls(*map(arb, numbers))
    return ball if ball.is_exact() else NAN
