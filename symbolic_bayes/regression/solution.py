"""The record of a least-squares solution, and how to find it in doubles."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from sympy import Expr, Float

from .._arrays.functions import Array
from .._exact.forms import height
from .._exact.quantities import to_expr
from .._numerics import arb_mat, fmpq, fmpq_mat, fmpz_mat, has_bits, precision, to_fraction
from .._numerics.caching import cached_property
from .._numerics.doubles import Doubles

# Doubles lose half as many digits as the variance inflation has: this leaves ten.
MAX_INFLATION = 10**12
BLOCK_ROWS = 2048  # factorised at a time, so that they stay in the cache
SHORT_FRACTION = 1000  # a numerator or denominator below this is easier to read than a decimal
CONSTANT_MISFIT = 1e-20  # relative square: ten digits of a constant are the columns' doing
TINY_LENGTH = 1e-150  # keeps a column of zeros from dividing by 0; its square is still a double
ZERO_PIVOT = 1e-17  # relative: what stands for a pivot of exactly 0, as rounding might have left
ROUNDING_RSS = 1e-28  # of the sum of squares of what is fitted: residuals of some tens of ulps
INVERSE_BITS, TRIAL_BITS = 120, 384  # enough for 30 digits; and for them to outlast cancellation

Numbers = Array  # of doubles, or of flint's fractions


class Solver(StrEnum):
    """How a solution was found."""

    EXACT = "exact"
    ROUNDED_TERMS = "30 digits"  # in fractions, after rounding irrational terms
    DOUBLES = "floating point"
    GENETIC = "genetic"


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """The weights w that minimise ``rss`` = |Aw - b|^2. Its numbers are fractions or doubles."""

    weights: Numbers
    rss: fmpq | float
    total: fmpq | float  # the sum of squares of b: about its mean if ``centred``
    centred: bool  # whether the columns of A can make a constant
    gram: Numbers  # A'A
    moments: Numbers  # A'b
    method: Solver
    root: Doubles | None = None  # in doubles: W with WW' = inverse, which loses fewer digits
    history: Doubles | None = None  # the least rss so far in a search
    is_within_rounding: bool = False  # whether rounding could account for all of the residuals

    @cached_property
    def inverse(self) -> Numbers:
        """The inverse of A'A. In fractions it costs more than the fit, so it waits until needed."""
        if self.root is not None:
            return self.root @ self.root.T
        return as_array(fmpq_mat(self.gram.tolist()).inv())

    @cached_property
    def inverse_diagonal(self) -> Numbers:
        """The diagonal of ``inverse``, to more digits than any standard error shows."""
        if self.root is None:
            with precision(TRIAL_BITS):
                inverse = arb_mat(self.gram.tolist()).inv(nonstop=True)
                balls = [inverse[k, k] for k in range(len(self.gram))]
                if all(has_bits(ball, INVERSE_BITS) for ball in balls):
                    return np.array(list(map(to_fraction, balls)), object)
        return self.inverse.diagonal()

    @cached_property
    def inflation(self) -> Numbers:
        """Each column's squared length, over that of the part which the others cannot make."""
        with np.errstate(all="ignore"):  # a singular design overflows
            return self.gram.diagonal() * self.inverse_diagonal

    @property
    def digits(self) -> int:
        """How many digits a number that is not exact is given to."""
        return 30 if self.method in (Solver.EXACT, Solver.ROUNDED_TERMS) else 15

    def number(self, value: fmpq | float) -> Expr:
        """Return one of its numbers for SymPy: a ``Rational`` only if it is exact."""
        if self.method is Solver.EXACT:
            return to_expr(value if isinstance(value, fmpq) else fmpq(int(value)))
        return Float(to_expr(value) if isinstance(value, fmpq) else float(value), self.digits)

    def readable(self) -> list[Expr]:
        """Return the weights, each a short fraction or a decimal long enough to predict with."""
        digits = 30 if self.weights.dtype == object and max(self.inflation) > MAX_INFLATION else 15
        numbers = map(self.number, self.weights)
        return [number if is_short(number) else number.evalf(digits) for number in numbers]


def as_array(matrix: fmpq_mat | fmpz_mat | arb_mat) -> Numbers:
    """Return one of flint's matrices as an array of its numbers."""
    return np.array(matrix.tolist(), dtype=object)


def is_short(number: Expr) -> bool:
    """Whether a number is whole, or a fraction that is easy to read."""
    return bool(number.is_Integer or (number.is_Rational and height(number) < SHORT_FRACTION))


def qr_triangle(columns: Sequence[Doubles]) -> Doubles:
    """Return the square R of the QR factorisation of these columns."""
    triangle = np.zeros((len(columns), len(columns)))
    for start in range(0, len(columns[0]), BLOCK_ROWS):
        block = [column[start : start + BLOCK_ROWS] for column in columns]
        triangle = np.asarray(np.linalg.qr(np.hstack([triangle.T, block]).T, "r"))
    return triangle


def about_mean(target: Doubles, constant: Doubles) -> float:
    """Return the sum of squares that is left when the target is fitted by a constant alone."""
    if not np.ptp(target / constant):  # the rounding of its mean would pass for variation
        return 0.0
    mean = (target @ constant) / (constant @ constant)
    return float(np.sum((target - mean * constant) ** 2))


def solve_by_qr(columns: Sequence[Doubles], constant: Doubles | None = None) -> LeastSquares:
    """Fit the last column by the others. With weighted rows, ``constant`` is the weighted 1."""
    count, target = len(columns) - 1, columns[-1]
    if constant is None:
        constant = np.ones(len(target))
    full = qr_triangle([*columns, constant])
    triangle, right = full[:count, :count], full[:count, count]
    with np.errstate(all="ignore"):
        # A singular design then shows as a vast inflation.
        least = ZERO_PIVOT * np.linalg.norm(triangle, axis=0) + TINY_LENGTH
        root = np.linalg.inv(triangle + np.diag(np.where(np.diag(triangle) == 0, least, 0)))
        is_zero = ~triangle.any(axis=0)
        centred = bool(np.sum(full[count:, -1] ** 2) < CONSTANT_MISFIT * (constant @ constant))
        weights, rss = root @ right, full[count, count] ** 2
        return LeastSquares(
            weights=weights,
            rss=rss,
            total=about_mean(target, constant) if centred else float(target @ target),
            centred=centred,
            gram=triangle.T @ triangle + np.diag(is_zero.astype(float)),
            moments=triangle.T @ right,
            method=Solver.DOUBLES,
            root=root,
            is_within_rounding=bool(rss <= ROUNDING_RSS * np.sum((triangle * weights) ** 2)),
        )
