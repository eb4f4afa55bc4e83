"""The density and the tails of a weighted sum of chi-squares, by contour integrals."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from sympy import Expr

from ..._exact.quantities import from_expr, to_ball, to_double
from ..._numerics import NAN, arb, check_bits, current_bits, doubles_then_balls, has_bits, precision
from ..._numerics.contour import ChiSquaredForm, upper_tail
from ..._roots.scanning import SCAN_BITS, PointwiseDensity
from .base import ARRAY_BITS

Real = TypeVar("Real", float, arb)
SIGN_BITS = 20  # a density from doubles is good enough for a scan with so many
SHARP_BITS = 42  # doubles take no account of the radius of x, so it must be this narrow
RANGE = 1e100  # doubles are not tried on numbers beyond this size or below 1 over it


class ChiSquaredTerm(NamedTuple):
    """weight*chi2(dof, noncentrality)."""

    weight: Expr
    dof: Expr
    noncentrality: Expr


class _DensityForm(ChiSquaredForm):
    """A form whose integrand has a factor s more, which turns the tail at 0 into the density."""

    def cumulant(self, s: np.ndarray) -> np.ndarray:
        return super().cumulant(s) + np.log(s)


def _form(
    squares: Sequence[Sequence[Real]], sd: Real, offset: Real, size: float = 0.0
) -> ChiSquaredForm:
    """Return offset + sd*Z + the squares. ``size`` is that of what was added to make the offset."""
    rows = [(w, f, 4 * w * w * c) for w, f, c in squares]
    if not sd == 0:  # noqa: SIM201  (a ball that is not 0 need not differ from it for certain)
        rows.append((0 * sd, 0 * sd, sd * sd))
    shifts: list[Real] = [w * c for w, _, c in squares]
    offset_size = size + abs(float(offset)) + math.fsum(abs(float(shift)) for shift in shifts)
    weights, dof, variances = (np.array(column) for column in zip(*rows))
    return ChiSquaredForm(
        weights, dof, variances, sum(shifts, offset), offset_size if isinstance(sd, float) else 0
    )


def _fit_doubles(squares: Sequence[Sequence[float]], *others: float) -> bool:
    numbers = (*(number for term in squares for number in term), *others)
    return all(number == 0 or 1 / RANGE < abs(number) < RANGE for number in numbers)


def tail_to_bits(squares: Sequence[ChiSquaredTerm], sd: Expr, offset: Expr, bits: int) -> arb:
    """Return P(offset + sd*Z + the squares > 0)."""
    check_bits(bits)
    values = [[from_expr(number) for number in row] for row in (*squares, (sd, offset))]
    *doubles, others = ([to_double(value) for value in row] for row in values)

    def in_balls() -> arb:
        *balls, (deviation, constant) = ([to_ball(value) for value in row] for row in values)
        return upper_tail(_form(balls, deviation, constant))

    def in_doubles() -> arb:
        return upper_tail(_form(doubles, *others))

    has_underflow = any(
        number != 0 and to_double(from_expr(number)) == 0 for row in squares for number in row
    )
    quick = in_doubles if _fit_doubles(doubles, *others) and not has_underflow else None
    return doubles_then_balls(quick, in_balls, bits, "a generalised chi-square tail")


def tail_in_doubles(
    squares: Sequence[Sequence[float]], sd: float, offset: float, x: float
) -> float:
    """Return P(offset + sd*Z + the squares > x); NaN if doubles cannot give it."""
    if not squares or not _fit_doubles(squares, sd, offset, x):
        return math.nan
    with precision(64):
        tail = upper_tail(_form(squares, sd, offset - x, abs(offset) + abs(x)))
        return float(tail.mid()) if has_bits(tail, ARRAY_BITS) else math.nan


def _density_at_zero(form: ChiSquaredForm) -> arb:
    """The contour passes on the side of the lighter tail, where nothing cancels."""
    lighter = -form if form.offset + form.weights @ form.dof > 0 else form
    return upper_tail(_DensityForm(*lighter))


class ChiSquaredSumPDF(PointwiseDensity):
    """The density at x of sd*Z + a sum of weighted chi-squares.

    The arguments are x and sd, then the weight, the dof and the noncentrality of each term.
    """

    @classmethod
    def _ball(cls, x: arb, sd: arb, *numbers: arb) -> arb:
        if not isinstance(x, arb) or not x.is_finite():
            return NAN
        squares = [numbers[start : start + 3] for start in range(0, len(numbers), 3)]
        doubles = [[float(number) for number in term] for term in squares]
        is_sharp = current_bits() <= SCAN_BITS and has_bits(x, SHARP_BITS)
        if is_sharp and _fit_doubles(doubles, float(sd), float(x)):
            quick = _density_at_zero(_form(doubles, float(sd), -float(x)))
            if has_bits(quick, SIGN_BITS):
                return quick
        with precision(current_bits() + 32):  # the contour integral loses about so many
            return _density_at_zero(_form(squares, sd, -x))
