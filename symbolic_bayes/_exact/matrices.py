"""Exact linear algebra on NumPy arrays whose entries are exact values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from sympy import Expr, ImmutableMatrix

from .._numerics import arb_mat, fmpq_mat
from ..errors import NoClosedForm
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
)

to_balls = np.frompyfunc(to_ball, 1, 1)


def to_doubles(values: np.ndarray) -> np.ndarray:
    """Round an array of values."""
    return np.array([to_double(value) for value in values.flat], float).reshape(values.shape)


def to_ball_matrix(values: np.ndarray) -> arb_mat:
    """Return the middles of a matrix of values, at the working precision."""
    return arb_mat(to_balls(values).tolist()).mid()


def to_matrix(values: np.ndarray) -> ImmutableMatrix:
    """Write a vector or a matrix of values out in SymPy."""
    return ImmutableMatrix(np.frompyfunc(to_expr, 1, 1)(values).tolist())


def is_rational(values: np.ndarray) -> bool:
    """Whether every entry is a fraction."""
    return Quantity not in map(type, values.flat)


def identity(size: int) -> np.ndarray:
    """Return an identity matrix."""
    return masked(ONE, np.eye(size, dtype=bool))


def masked(values: Any, chosen: np.ndarray) -> np.ndarray:
    """Return the values at the chosen places, and 0 at the others."""
    return np.where(chosen, np.array(values, object), np.array(ZERO, object))


def tidy(value: Value) -> Expr:
    """Return the formula of a value, with nested fractions cleared."""
    expr = to_expr(value)
    if expr.is_Rational or sympy.count_ops(expr) > (3000 if expr.free_symbols else 80):
        return expr
    return tidying.tidy(expr) if expr.free_symbols else tidying.shortest(sympy.expand(expr), expr)


def real_root(square: Expr) -> Expr:
    """Return a square root, with every symbol taken to be real."""
    reals = {s: sympy.Dummy(real=True) for s in square.free_symbols if s.is_real is None}
    top, bottom = square.xreplace(reals), sympy.S.One
    for side in (1, -1) if square.free_symbols else ():
        parts = [
            tidying.shortest(side * part, sympy.expand(side * part))
            for part in sympy.fraction(top / bottom)
        ]
        if any(part.is_nonnegative for part in parts):
            top, bottom = parts
            break
    root = forms.power(top, sympy.S.Half) / forms.power(bottom, sympy.S.Half)
    return root.xreplace({dummy: symbol for symbol, dummy in reals.items()})


def tidied(value: Value) -> Value:
    """Return the same value with a shorter formula; a fraction, if it proves to be one."""
    return from_expr(tidy(value)) if type(value) is Quantity else value


all_tidied = np.frompyfunc(tidied, 1, 1)


def known_sign(value: Value) -> int | None:
    """Return the sign of a number, or what the assumptions on its symbols say of a formula's."""
    if not symbols_in(value):
        return sign(value)
    expr = sympy.factor(to_expr(value))
    expr = expr.xreplace(
        {s: sympy.Dummy(real=True) for s in expr.free_symbols if s.is_real is None}
    )
    return 0 if expr.is_zero else 1 if expr.is_positive else -1 if expr.is_negative else None


def required_sign(value: Value) -> int:
    """Return the sign of a value, or say which symbols stand in the way."""
    if (found := known_sign(value)) is None:
        names = ", ".join(sorted(map(str, symbols_in(value))))
        raise NoClosedForm(
            f"the answer depends on the sign of {tidy(value)}; give values to {names} with subs, "
            "or declare the symbols positive"
        )
    return found


def equal(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two arrays of one shape are equal, whatever their symbols stand for."""
    return all(known_sign(a - b) == 0 for a, b in zip(first.flat, second.flat))


@dataclass(frozen=True)
class Squares:
    """A symmetric matrix M as a sum of squares: ``basis @ M @ basis.T`` is ``diag(pivots)``."""

    pivots: list[Value]
    basis: np.ndarray


def complete_squares(matrix: np.ndarray) -> Squares:
    """Diagonalise by Lagrange's method. The basis is unit lower triangular if the matrix is semi-definite."""
    size = len(matrix)
    work = np.concatenate([matrix, identity(size)], axis=1)
    for k in range(size):
        others = [j for j in range(k + 1, size) if not is_zero(work[k, j])]
        if is_zero(work[k, k]):
            work[k, k] = ZERO
            if not others:
                continue
            j = others[0]
            step = -1 if is_zero(work[j, j] + 2 * work[k, j]) else 1
            work[k] = work[k] + work[j] * step
            work[:, k] = work[:, k] + work[:, j] * step
            others = list(range(k + 1, size))
        for j in others:
            work[j, k + 1 :] = work[j, k + 1 :] - work[k, k + 1 :] * np.array(
                work[k, j] / work[k, k], object
            )
            if not is_rational(work[j]):
                work[j] = all_tidied(work[j])
    return Squares([work[k, k] for k in range(size)], work[:, size:])


def is_zero(value: Value) -> bool:
    """Whether a value is 0, whatever its symbols stand for."""
    return known_sign(value) == 0 if type(value) is Quantity else value == 0


def solve(matrix: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return the inverse of a symmetric, invertible matrix times some columns."""
    if is_rational(matrix) and is_rational(columns):
        return np.array(
            fmpq_mat(matrix.tolist()).solve(fmpq_mat(columns.tolist())).tolist(), object
        )
    squares = complete_squares(matrix)
    return squares.basis.T @ (squares.basis @ columns / np.array(squares.pivots, object)[:, None])


def times(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Multiply two matrices; fractions go over one denominator, which is much quicker when they are long."""
    if is_rational(left) and is_rational(right):
        return np.array((fmpq_mat(left.tolist()) * fmpq_mat(right.tolist())).tolist(), object)
    return left @ right


def determinant(matrix: np.ndarray) -> Value:
    """Return the determinant of a symmetric matrix."""
    if is_rational(matrix):
        return fmpq_mat(len(matrix), len(matrix), list(matrix.flat)).det()
    return tidied(np.prod(np.array(complete_squares(matrix).pivots, object)))


def independent_columns(matrix: np.ndarray) -> list[int]:
    """Return the places of the columns that are not combinations of earlier ones."""
    if not is_rational(matrix):
        return [
            k
            for k, pivot in enumerate(complete_squares(matrix.T @ matrix).pivots)
            if not is_zero(pivot)
        ]
    reduced, rank = fmpq_mat(*matrix.shape, list(matrix.flat)).rref()
    return [next(k for k, entry in enumerate(row) if entry != 0) for row in reduced.tolist()[:rank]]


def from_exprs(rows: Any) -> np.ndarray:
    """Return nested lists of exact SymPy expressions as an array of values."""
    return np.frompyfunc(from_expr, 1, 1)(np.array(rows, object))
