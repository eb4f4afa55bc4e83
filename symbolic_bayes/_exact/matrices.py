"""Exact linear algebra on NumPy arrays whose entries are exact values.

With symbols, the algebra is that of rational functions: a pivot counts as 0 only if it is 0 for
all their values. A question that some values answer differently is put to ``quantities.sign``.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Expr, ImmutableMatrix

from .._numerics import arb_mat, fmpq_mat
from . import forms, tidying
from .quantities import (
    ONE,
    ZERO,
    Quantity,
    Value,
    from_expr,
    sign,
    symbols_in,
    to_ball,
    to_double,
    to_expr,
    total,
)

# The most operations in a formula that is worth shortening. A number is evaluated as it stands.
MAX_SYMBOLIC_LENGTH, MAX_NUMERIC_LENGTH = 3000, 80

to_balls = np.frompyfunc(to_ball, 1, 1)


def to_doubles(values: np.ndarray) -> np.ndarray:
    """Round an array of values."""
    return np.array([to_double(value) for value in values.flat], float).reshape(values.shape)


def to_ball_matrix(values: np.ndarray) -> arb_mat:
    """Return the midpoints of a matrix of values, at the working precision."""
    return arb_mat(to_balls(values).tolist()).mid()


def to_matrix(values: np.ndarray) -> ImmutableMatrix:
    """Write a vector or a matrix of values out in SymPy."""
    return ImmutableMatrix(np.frompyfunc(to_expr, 1, 1)(values).tolist())


def from_exprs(rows: Sequence[Sequence[Expr]]) -> np.ndarray:
    """Return rows of exact SymPy expressions as an array of values."""
    return np.frompyfunc(from_expr, 1, 1)(np.array(rows, object))


def is_rational(values: np.ndarray) -> bool:
    """Whether every entry is a fraction."""
    return Quantity not in map(type, values.flat)


def identity(size: int) -> np.ndarray:
    """Return an identity matrix."""
    return zero_unless(np.eye(size, dtype=bool), ONE)


def zero_unless(chosen: np.ndarray, values: Value | np.ndarray) -> np.ndarray:
    """Return the values where ``chosen`` is true, and an exact 0 elsewhere."""
    return np.where(chosen, np.array(values, object), np.array(ZERO, object))


def short_expr(value: Value) -> Expr:
    """Return the formula of a value, with nested fractions cleared."""
    expr = to_expr(value)
    if expr.is_Rational:
        return expr
    if expr.free_symbols:
        return tidying.tidy(expr) if sympy.count_ops(expr) <= MAX_SYMBOLIC_LENGTH else expr
    if sympy.count_ops(expr) > MAX_NUMERIC_LENGTH:
        return expr
    return tidying.shortest(sympy.expand(expr), expr)


def simplified(value: Value) -> Value:
    """Return the same value with a shorter formula; a fraction, if it proves to be one."""
    return from_expr(short_expr(value)) if type(value) is Quantity else value


def all_simplified(values: np.ndarray) -> np.ndarray:
    """Simplify each entry of an array."""
    return np.array([simplified(value) for value in values.flat], object).reshape(values.shape)


def real_root(square: Expr) -> Expr:
    """Return a square root, with every symbol taken to be real."""
    reals = {s: sympy.Dummy(real=True) for s in square.free_symbols if s.is_real is None}
    top, bottom = _nonnegative_fraction(square.xreplace(reals))
    root = forms.power(top, sympy.S.Half) / forms.power(bottom, sympy.S.Half)
    return root.xreplace({dummy: symbol for symbol, dummy in reals.items()})


def _nonnegative_fraction(square: Expr) -> tuple[Expr, Expr]:
    """Split a formula that is not negative into two such, if SymPy can tell that one of them is."""
    if square.free_symbols:
        for side in (1, -1):
            signed = [side * part for part in sympy.fraction(square)]
            top, bottom = (tidying.shortest(part, sympy.expand(part)) for part in signed)
            if top.is_nonnegative or bottom.is_nonnegative:
                return top, bottom
    return square, sympy.S.One


def vanishes(value: Value) -> bool:
    """Whether a value is 0, whatever its symbols stand for."""
    if type(value) is not Quantity:
        return value == 0
    return tidying.factored(to_expr(value)) == 0 if symbols_in(value) else sign(value) == 0


def equal(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two arrays of one shape are equal, whatever their symbols stand for."""
    return all(vanishes(a - b) for a, b in zip(first.flat, second.flat))


def is_zero_vector(vector: np.ndarray) -> bool:
    """Whether every entry is 0 in the current case. This asks one question, not one an entry."""
    entries = [entry for entry in vector.flat if not vanishes(entry)]
    if not all(map(symbols_in, entries)):
        return False
    return not entries or sign(total([entry * entry for entry in entries]), False) <= 0


class Squares(NamedTuple):
    """A symmetric matrix M as a sum of squares: ``basis @ M @ basis.T`` is ``diag(pivots)``."""

    pivots: list[Value]
    basis: np.ndarray


def complete_squares(matrix: np.ndarray) -> Squares:
    """Diagonalise by Lagrange's method.

    The basis is unit lower triangular if the matrix is semi-definite.
    """
    size = len(matrix)
    work = np.concatenate([matrix, identity(size)], axis=1)
    for k in range(size):
        others = [j for j in range(k + 1, size) if not vanishes(work[k, j])]
        if vanishes(work[k, k]):
            work[k, k] = ZERO
            if not others:
                continue
            j = others[0]  # mixing in this coordinate, with one sign or the other, gives a pivot
            step = -1 if vanishes(work[j, j] + 2 * work[k, j]) else 1
            work[k] = work[k] + work[j] * step
            work[:, k] = work[:, k] + work[:, j] * step
            others = list(range(k + 1, size))
        for j in others:
            multiple = np.array(work[k, j] / work[k, k], object)
            work[j, k + 1 :] = work[j, k + 1 :] - work[k, k + 1 :] * multiple
            if not is_rational(work[j]):
                work[j] = all_simplified(work[j])
    return Squares([work[k, k] for k in range(size)], work[:, size:])


def solve(matrix: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return the inverse of a symmetric, invertible matrix times some columns."""
    if is_rational(matrix) and is_rational(columns):
        solved = fmpq_mat(matrix.tolist()).solve(fmpq_mat(columns.tolist()))
        return np.array(solved.tolist(), object)
    pivots, basis = complete_squares(matrix)
    return basis.T @ (basis @ columns / np.array(pivots, object)[:, None])


def times(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Multiply two matrices. Flint does so much more quickly when they hold long fractions."""
    if is_rational(left) and is_rational(right):
        return np.array((fmpq_mat(left.tolist()) * fmpq_mat(right.tolist())).tolist(), object)
    return left @ right


def determinant(matrix: np.ndarray) -> Value:
    """Return the determinant of a symmetric matrix."""
    if is_rational(matrix):
        return fmpq_mat(len(matrix), len(matrix), list(matrix.flat)).det()
    return simplified(np.prod(np.array(complete_squares(matrix).pivots, object)))


def independent_columns(matrix: np.ndarray) -> list[int]:
    """Return the indices of the columns that are not combinations of earlier ones."""
    if not is_rational(matrix):
        pivots = complete_squares(matrix.T @ matrix).pivots
        return [k for k, pivot in enumerate(pivots) if not vanishes(pivot)]
    reduced, rank = fmpq_mat(len(matrix), matrix.shape[1], list(matrix.flat)).rref()
    return [next(k for k, entry in enumerate(row) if entry != 0) for row in reduced.tolist()[:rank]]
