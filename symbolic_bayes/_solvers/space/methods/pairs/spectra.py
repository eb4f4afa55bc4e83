"""Diagonalise two covariances at once: in doubles with an estimate of the loss, or at any precision."""

import math
import random
from typing import Any, NamedTuple

import numpy as np

from ....._exact import matrices
from ....._numerics import arb, arb_mat, current_bits, precision
from ....._numerics.arithmetic import EPSILON
from ....._numerics.contour import Form
from .....distributions.multivariate.normal import MultivariateNormal


class Spectrum(NamedTuple):
    """Axes on which the first class is standard normal and the second has independent coordinates.

    On each, the second has variance 1 + ``excess``, and a mean whose square is ``shifts``. In doubles,
    these are right for covariances that are off by the fraction ``blur``, and a mean off by ``drift``.
    """

    excess: np.ndarray
    shifts: np.ndarray
    blur: float = 0.0
    drift: float = 0.0
    rows: Any = None  # in doubles, the matrix that takes a point to these axes

    def swapped(self) -> "Spectrum":
        """Return the same with the classes exchanged."""
        return self._replace(
            excess=-self.excess / (1 + self.excess), shifts=self.shifts / (1 + self.excess)
        )

    def shaken(self) -> "Spectrum":
        """Return the doubles moved by as much as rounding may have moved them."""
        shifts = np.square(np.sqrt(np.abs(self.shifts)) + self.drift)
        return self._replace(excess=self.excess + self.blur * (1 + self.excess), shifts=shifts)

    def log_ratio(self, level: Any) -> Form:
        """Return the law of log(f1/f0) + level under the first class."""
        variances, logs = 1 + self.excess, np.log1p(self.excess)
        distances = self.shifts / variances
        offset = level - (distances.sum() + logs.sum()) / 2
        bulk = (
            0
            if logs.dtype == object
            else abs(level) + math.sqrt(logs @ logs + distances @ distances) / 2
        )
        ones = np.ones(len(logs), logs.dtype)
        return Form(self.excess / (2 * variances), ones, distances / variances, offset, bulk)


def in_doubles(first: MultivariateNormal, second: MultivariateNormal) -> Spectrum | None:
    """Return the spectrum from one symmetric eigendecomposition, or None if doubles cannot hold it."""
    (near, own), (far, other) = first.arrays, second.arrays
    ours, theirs = first.whitening, second.whitening
    with np.errstate(all="ignore"):
        change = ours.matrix @ (other - own) @ ours.matrix.T
        if not np.abs(change).max() < 1e100 or not own.diagonal().min() > 1e-280:
            return None
        excess, axes = (
            np.linalg.eigh(change) if change.any() else (np.zeros(len(own)), np.eye(len(own)))
        )
        if not excess[0] > -1:
            return None
        shifts = np.square((ours.matrix @ (far - near)) @ axes)
        least = min(1.0, 1 + excess[0])
        spread = max(-excess[0], excess[-1]) / (1 + excess)
        blur = ours.inflation + theirs.inflation + math.sqrt(spread @ spread / len(spread))
        reach = np.abs(ours.matrix) @ (np.abs(near) + np.abs(far))
        drift = math.sqrt(reach @ reach / len(reach) / least)
        found = Spectrum(excess, shifts, EPSILON * blur, EPSILON * drift, axes.T @ ours.matrix)
        return found if drift < 1e50 else None


def in_balls(first: MultivariateNormal, second: MultivariateNormal) -> Spectrum:
    """Return the spectrum at the working precision. The radii are estimates."""
    size, gap = first.dimension, second.mean_values - first.mean_values
    if first.shares_shape(second):
        return Spectrum(np.array([arb(0)]), matrices.to_balls(gap @ first.solve(gap[:, None])))
    own, other = first.values[1], second.values[1]
    change = other - own
    if all(entry == 0 for part in (own, other) for entry in part[np.triu_indices(size, 1)]):
        variances = own.diagonal()
        return Spectrum(*matrices.to_balls(np.array([change.diagonal(), gap * gap]) / variances))
    bits = current_bits()
    with precision(bits + 16 + 2 * int(min(math.log2(first.whitening.inflation * size), 2000))):
        diagonal, beside, length = _tridiagonal(
            *map(matrices.to_ball_matrix, (own, change, gap[:, None]))
        )
        excess, cosines = _eigenvalues(diagonal, beside)
        unit = arb(0, arb(2) ** -(bits + 8))
        largest = max(map(abs, excess))
        shifts = [length * (cosine + unit) * (cosine + unit) for cosine in cosines]
        return Spectrum(np.array([value + unit * largest for value in excess]), np.array(shifts))


def _tridiagonal(
    metric: arb_mat, change: arb_mat, gap: arb_mat
) -> tuple[list[arb], list[arb], arb]:
    """Lanczos's method on inv(metric) change, from inv(metric) gap. Also return that vector's squared length.

    When the vectors close up early, as they do for repeated eigenvalues, it goes on from a random one.
    """
    size, rng = metric.nrows(), random.Random(0)
    inverse = metric.solve(arb_mat(np.eye(size, dtype=int).tolist()), algorithm="approx")
    basis, duals = arb_mat(size, size), arb_mat(size, size)

    def orthogonal(vector: arb_mat) -> tuple[arb_mat, arb_mat, arb]:
        for _ in range(2):
            vector = (vector - basis * (duals * vector).mid()).mid()
        image = (metric * vector).mid()
        return vector, image, (vector.transpose() * image)[0, 0].mid()

    diagonal, beside, scale = [], [], arb(0)
    push = gap
    for k in range(size):
        vector, image, square = orthogonal((inverse * push).mid())
        if not square > scale * arb(2) ** (16 - 2 * current_bits()):
            beside.append(arb(0))
            guess = arb_mat([[rng.gauss(0, 1) / metric[j, j].sqrt()] for j in range(size)])
            vector, image, square = orthogonal(guess.mid())
        else:
            beside.append(square.sqrt().mid())
        factor = square.rsqrt().mid()
        vector, image = (vector * factor).mid(), (image * factor).mid()
        for j in range(size):
            basis[j, k], duals[k, j] = vector[j, 0], image[j, 0]
        push = (change * vector).mid()
        diagonal.append((vector.transpose() * push)[0, 0].mid())
        scale = scale.max(diagonal[-1] * diagonal[-1] + (beside[-1] * beside[-1] if k else 0)).mid()
    return diagonal, [*beside[1:], arb(0)], beside[0] * beside[0]


def _eigenvalues(diagonal: list[arb], beside: list[arb]) -> tuple[list[arb], list[arb]]:
    """Implicit QL steps on a tridiagonal matrix: its eigenvalues, and the first entry of each eigenvector."""
    size = len(diagonal)
    first = [arb(int(k == 0)) for k in range(size)]
    small = (max(abs(entry) for entry in diagonal + beside) * arb(2) ** (4 - current_bits())).mid()
    for low in range(size):
        while (high := next(k for k in range(low, size) if not abs(beside[k]) > small)) > low:
            ratio = ((diagonal[low + 1] - diagonal[low]) / (2 * beside[low])).mid()
            root = (ratio * ratio + 1).sqrt()
            shift = beside[low] / (ratio + (root if ratio >= 0 else -root))
            g = (diagonal[high] - diagonal[low] + shift).mid()
            sine, cosine, moved = arb(1), arb(1), arb(0)
            for k in range(high - 1, low - 1, -1):
                f, b = sine * beside[k], cosine * beside[k]
                beside[k + 1] = radius = (f * f + g * g).sqrt().mid()
                sine, cosine = (
                    ((f / radius).mid(), (g / radius).mid()) if radius > 0 else (arb(0), arb(1))
                )
                g = diagonal[k + 1] - moved
                turn = (diagonal[k] - g) * sine + 2 * cosine * b
                moved = (sine * turn).mid()
                diagonal[k + 1], g = (g + moved).mid(), (cosine * turn - b).mid()
                left, right = first[k], first[k + 1]
                first[k] = (cosine * left - sine * right).mid()
                first[k + 1] = (sine * left + cosine * right).mid()
            diagonal[low], beside[low], beside[high] = (diagonal[low] - moved).mid(), g, arb(0)
    return diagonal, first
