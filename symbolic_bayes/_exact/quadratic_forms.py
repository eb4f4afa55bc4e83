"""Polynomials of degree two, x.T A x + 2 b.T x + c, with exact coefficients."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Expr, Symbol

from . import matrices
from .quantities import ZERO, Value, from_expr, sign
from .tidying import degree_bound, mask, unmasked

MAX_WRITTEN_DEGREE = 8  # a higher power could cancel too, but expanding it to find out is slow


class QuadraticForm(NamedTuple):
    """The polynomial x.T ``matrix`` x + 2 ``vector``.T x + ``constant``."""

    matrix: np.ndarray
    vector: np.ndarray
    constant: Value


class CompletedSquares(NamedTuple):
    """A quadratic form as a sum of squares with these ``signs``, 0 for each square that is absent.

    If the form has a ``centre``, ``remainder`` is its value there. If not, a linear term is left
    over, and ``remainder`` is the squared length of the part of b that no square takes up.
    """

    signs: list[int]
    centre: np.ndarray | None
    remainder: Value


def coefficients(expr: Expr, variables: Sequence[Symbol]) -> QuadraticForm | None:
    """Return A, b and c if ``expr`` is a polynomial of degree two at most, and otherwise None."""
    if not expr.is_polynomial(*variables) or degree_bound(expr, *variables) > MAX_WRITTEN_DEGREE:
        return None
    size = len(variables)
    bordered = np.full((size + 1, size + 1), ZERO, object)
    masks: dict[Expr, Expr] = {}
    calls = (part for part in expr.atoms(sympy.Function) if not part.has(*variables))
    hidden = {call: mask(call, masks) for call in calls}
    for powers, factor in sympy.Poly(expr.xreplace(hidden), *variables).terms():
        axes = [axis for axis, power in enumerate(powers) for _ in range(power)]
        if len(axes) > 2:
            return None
        i, j, *_ = *axes, size, size  # the last row and column stand for the factor 1
        bordered[i, j] = bordered[j, i] = from_expr(unmasked(factor, masks) / (1 if i == j else 2))
    return QuadraticForm(bordered[:size, :size], bordered[:size, size], bordered[size, size])


def completed(form: QuadraticForm) -> CompletedSquares:
    """Complete the squares."""
    pivots, basis = matrices.complete_squares(form.matrix)
    signs = [sign(pivot) for pivot in pivots]
    linear = basis @ form.vector
    absent = [k for k, side in enumerate(signs) if side == 0]
    left_over = linear[absent]
    if not matrices.is_zero_vector(left_over):
        kernel = basis[absent]
        length = left_over @ matrices.solve(kernel @ kernel.T, left_over[:, None])[:, 0]
        return CompletedSquares(signs, None, length)
    steps = np.array(
        [-b / pivot if side else ZERO for b, pivot, side in zip(linear, pivots, signs)]
    )
    return CompletedSquares(signs, steps @ basis, form.constant + steps @ linear)
