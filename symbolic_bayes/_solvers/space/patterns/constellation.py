"""The means of normal classes with one covariance, known only by their Mahalanobis distances.

Nothing else bears on the probabilities of the decisions, so a rotation or a shift hides no pattern.
A pattern is looked for in doubles, and then checked exactly. Means that were rotated in floats have
it only to rounding, which limits the digits.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Self

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from ...._exact import matrices
from ...._exact.quantities import ZERO, Value, from_expr, rough_ball, to_ball, to_expr
from ...._numerics import EPSILON, arb, enclose, has_bits, precision
from ...._numerics.caching import cached_property
from ...._numerics.doubles import Doubles
from ....distributions.distribution import Distribution
from ....distributions.multivariate.normal import MultivariateNormal, all_regular
from ....errors import TooFewDigits
from ..methods.method import GUARD_BITS, settled_digits
from ..methods.projection import MAX_EXACT_DIMENSION

MAX_POINTS = 2048  # each table of their distances takes 32 MB
NEAR = 1e-6  # of the least squared distance: a pattern that is further off is not taken
SAMPLES = 8  # sets of values for the symbols, which are tried until the covariance is valid
SAMPLE_BITS = 200  # enough to round the difference of two means with a large offset
SENSITIVITY = 4  # a margin on the first-order effect of moving the means


class Constellation:
    """``points`` are the whitened means less the first, in doubles, with values for any symbols."""

    def __init__(self, classes: Sequence[MultivariateNormal], points: Doubles) -> None:
        self.classes, self.points = classes, points
        self.inner_products = points @ points.T
        lengths = self.inner_products.diagonal()
        self.squares = lengths + lengths[:, None] - 2 * self.inner_products
        self.least_square = float(self.squares[~np.eye(len(points), dtype=bool)].min())
        self.tolerance = NEAR * self.least_square

    @classmethod
    def of(cls, classes: Sequence[Distribution]) -> Self | None:
        """Return the constellation of normal classes with one covariance and distinct means."""
        if not 1 < len(classes) <= MAX_POINTS or not all_regular(classes):
            return None
        if not all(map(classes[0].shares_shape, classes)):
            return None
        with np.errstate(all="ignore"):
            points = _whitened_gaps(classes)
            found = None if points is None else cls(classes, points)
        return found if found and 0 < found.least_square < math.inf else None

    @property
    def has_symbols(self) -> bool:
        """Whether the doubles are only those of a sample."""
        return any(law.free_symbols for law in self.classes)

    @cached_property
    def gaps(self) -> np.ndarray:
        """The means less the first, exactly."""
        return _exact_gaps(self.classes)

    def exact_inner_products(self, rows: list[int], columns: list[int]) -> np.ndarray | None:
        """Return some of ``inner_products`` exactly; None if that would take too long."""
        law = self.classes[0]
        is_dense = np.count_nonzero(law.given[1] != 0) > law.dimension
        if law.dimension > MAX_EXACT_DIMENSION and is_dense and law.is_rounded:
            return None
        return _times(_times(self.gaps[rows], law.precision_values), self.gaps[columns].T)

    def fits(self, squares: Doubles) -> bool:
        """Whether the squared distances are nearly these."""
        return bool(np.abs(self.squares - squares).max() <= self.tolerance)

    def misfit(self, squares: Doubles) -> float:
        """Return how far the squared distances may be from these, relative to the least."""
        whitening, mean = self.classes[0].whitening, self.classes[0].arrays[0]
        offset = np.linalg.norm(np.abs(whitening.matrix) @ np.abs(mean))
        largest = self.squares.max()
        rounding = EPSILON * (whitening.inflation * largest + offset * math.sqrt(largest))
        return float((np.abs(self.squares - squares).max() + rounding) / self.least_square)


def widened(ball: arb, misfit: float, bits: int) -> arb:
    """Widen a sum of probabilities by the effect of a ``misfit``, and insist on so many bits.

    A probability p is roughly exp(-c*square), so it moves by a share of about misfit*log(1/p).
    """
    if not misfit or ball.is_zero():
        return ball
    with precision(bits + GUARD_BITS):
        ball *= arb(1, (SENSITIVITY * misfit * (1 + abs(ball.log()))).upper())
        if has_bits(ball, bits):
            return ball
        digits = settled_digits(ball, math.ceil(-math.log10(misfit)))
    raise TooFewDigits(
        f"the means form a regular pattern only to rounding, which allows {digits} digits; "
        "for more, give them as exact numbers, or before they were rotated",
        digits,
    )


def _exact_gaps(classes: Sequence[MultivariateNormal]) -> np.ndarray:
    means = np.array([law.mean_values for law in classes])
    return means - means[0]


def _whitened_gaps(classes: Sequence[MultivariateNormal]) -> Doubles | None:
    first = classes[0]
    symbols = sorted(set().union(*(law.free_symbols for law in classes)), key=str)
    if not symbols:
        if any(law.given[0].dtype == object for law in classes):
            return _sampled(_exact_gaps(classes), {}) @ first.whitening.matrix.T
        means = np.array([law.given[0] for law in classes])
        return (means - means[0]) @ first.whitening.matrix.T
    gaps, rng = _exact_gaps(classes), np.random.default_rng(0)
    for _ in range(SAMPLES):
        sample = {symbol: sympy.Rational(rng.uniform(0.1, 1)) for symbol in symbols}
        covariance = _sampled(first.values[1], sample)
        if np.isfinite(covariance).all() and np.linalg.eigvalsh(covariance)[0] > NEAR:
            return np.linalg.solve(np.linalg.cholesky(covariance), _sampled(gaps, sample).T).T
    return None


def _sampled(values: np.ndarray, sample: dict[Symbol, Expr]) -> Doubles:
    def double(value: Value) -> float:
        is_symbolic = not rough_ball(value).is_finite()
        ball = enclose(to_expr(value).xreplace(sample)) if is_symbolic else to_ball(value)
        return float(ball.mid())

    with precision(SAMPLE_BITS):
        return np.frompyfunc(double, 1, 1)(values).astype(float)


def _by_factor(values: np.ndarray) -> dict[Expr, np.ndarray]:
    """Write a matrix as a sum of matrices of fractions, each times a root, a symbol or the like."""
    if matrices.is_rational(values):
        return {S.One: values}
    parts: dict[Expr, np.ndarray] = defaultdict(lambda: np.full(values.shape, ZERO, object))
    terms_of = cache(lambda expr: sympy.expand(expr).as_coefficients_dict())
    for place in zip(*np.nonzero(values != 0)):
        for factor, coefficient in terms_of(to_expr(values[place])).items():
            parts[factor][place] = from_expr(coefficient)
    return parts


def _times(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Multiply matrices with few distinct irrational factors. Flint does the long sums."""
    parts: dict[Expr, np.ndarray] = {}
    for (a, first), (b, second) in itertools.product(
        _by_factor(left).items(), _by_factor(right).items()
    ):
        coefficient, factor = (a * b).as_coeff_Mul()
        part = matrices.times(first, second)
        part = part if coefficient == 1 else part * from_expr(coefficient)
        parts[factor] = parts[factor] + part if factor in parts else part
    if list(parts) == [S.One]:
        return parts[S.One]

    @cache
    def entry(*coefficients: Value) -> Value:
        terms = (to_expr(own) * factor for own, factor in zip(coefficients, parts))
        return matrices.simplified(from_expr(sympy.Add(*terms)))

    entries = [entry(*own) for own in zip(*(part.flat for part in parts.values()))]
    return np.array(entries, object).reshape(len(left), -1)
