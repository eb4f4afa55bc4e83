"""Diagonalise two covariances at once: in doubles with a bound on the loss, or at any precision."""

import math
from typing import NamedTuple

import numpy as np

from ....._exact import matrices
from ....._numerics import EPSILON, arb, current_bits, precision
from ....._numerics.contour import ChiSquaredForm
from .....distributions.multivariate.elliptical import Elliptical
from .lanczos import eigenvalues, tridiagonal

LARGEST_CHANGE, LEAST_VARIANCE = 1e100, 1e-280  # beyond these, products overflow or underflow
LARGEST_OFFSET = 1e50  # in deviations, so that its square times a change is still a double
MAX_LOST_BITS = 4000  # caps the allowance for a covariance whose condition overflows a double


class Spectrum(NamedTuple):
    """Axes on which the first class is standard normal and the second has independent coordinates.

    The arrays hold doubles or balls.

    Attributes
    ----------
    variance_changes
        The second class's variance on each axis, less 1.
    squared_means
        The square of its mean on each axis.
    covariance_error, mean_error
        From doubles, the arrays are right for covariances that are off by this fraction, and for
        means that are off by this many deviations.
    transform
        From doubles, the matrix that takes a point to the axes.
    log_variances
        Their logarithms, where a variance may be too small for its change to hold it.
    """

    variance_changes: np.ndarray
    squared_means: np.ndarray
    covariance_error: float = 0.0
    mean_error: float = 0.0
    transform: np.ndarray | None = None
    log_variances: np.ndarray | None = None

    def swapped(self) -> "Spectrum":
        """Return the same with the classes exchanged."""
        variances = 1 + self.variance_changes
        return self._replace(
            variance_changes=-self.variance_changes / variances,
            squared_means=self.squared_means / variances,
            log_variances=-np.log1p(self.variance_changes),
        )

    def widened(self, margin: float) -> "Spectrum":
        """Return doubles as balls whose radii are some multiple of their rounding."""
        error = arb(0, margin * self.covariance_error)
        changes = self.variance_changes + (1 + self.variance_changes) * error
        means = np.sqrt(self.squared_means) + np.array(arb(0, margin * self.mean_error))
        return Spectrum(changes, means * means * arb(1, margin * self.covariance_error))

    def perturbed(self) -> "Spectrum":
        """Return the arrays moved by as much as rounding may have moved them."""
        changes = self.variance_changes
        return self._replace(
            variance_changes=changes + self.covariance_error * (1 + changes),
            squared_means=np.square(np.sqrt(np.abs(self.squared_means)) + self.mean_error),
        )

    def log_ratio(self, level: arb | float) -> ChiSquaredForm:
        """Return the law of log(f1/f0) + level under the first class."""
        changes = self.variance_changes
        if self.log_variances is None:
            variances, logs = 1 + changes, np.log1p(changes)
        else:
            variances, logs = np.exp(self.log_variances), self.log_variances
        distances = self.squared_means / variances
        offset = level - (distances.sum() + logs.sum()) / 2
        summands = 0.0  # their size sets the rounding of the offset, which a ball holds itself
        if logs.dtype != object:
            summands = abs(float(level)) + math.sqrt(logs @ logs + distances @ distances) / 2
        dof = np.ones(len(logs), logs.dtype)
        return ChiSquaredForm(
            changes / (2 * variances), dof, distances / variances, offset, summands
        )


def in_doubles(first: Elliptical, second: Elliptical) -> Spectrum | None:
    """Return the spectrum from one eigendecomposition, or None if doubles cannot hold it."""
    (near, own), (far, other) = first.arrays, second.arrays
    white, size = first.whitening.matrix, first.dimension
    with np.errstate(all="ignore"):
        difference = white @ (other - own) @ white.T
        if not (
            np.abs(difference).max() < LARGEST_CHANGE and own.diagonal().min() > LEAST_VARIANCE
        ):
            return None
        changes, axes = np.zeros(size), np.eye(size)
        if difference.any():
            changes, axes = np.linalg.eigh(difference)
        if not changes[0] > -1:
            return None
        # Each eigenvalue is off by a rounding of the largest, which is more to a small variance.
        losses = max(-changes[0], changes[-1]) / (1 + changes)
        inflation = first.whitening.inflation + second.whitening.inflation
        offsets = np.abs(white) @ (np.abs(near) + np.abs(far))
        offset = math.sqrt(offsets @ offsets / size / min(1.0, 1 + changes[0]))
        if not offset < LARGEST_OFFSET:
            return None
        return Spectrum(
            changes,
            np.square((white @ (far - near)) @ axes),
            EPSILON * (inflation + math.sqrt(losses @ losses / size)),
            EPSILON * offset,
            axes.T @ white,
        )


def in_balls(first: Elliptical, second: Elliptical) -> Spectrum:
    """Return the spectrum at the working precision. The radii are estimates."""
    size, gap = first.dimension, second.mean_values - first.mean_values
    if first.shares_shape(second):
        return Spectrum(np.array([arb(0)]), matrices.to_balls(gap @ first.solve(gap[:, None])))
    own, other = first.values[1], second.values[1]
    difference, off_diagonal = other - own, np.triu_indices(size, 1)
    if all(entry == 0 for part in (own, other) for entry in part[off_diagonal]):
        scaled = np.array([difference.diagonal(), gap * gap]) / own.diagonal()
        return Spectrum(*matrices.to_balls(scaled))
    bits = current_bits()
    lost = int(min(2 * math.log2(first.whitening.inflation * size), MAX_LOST_BITS))
    with precision(bits + 16 + lost):
        diagonal, beside, squared_distance = tridiagonal(
            *map(matrices.to_ball_matrix, (own, difference, gap[:, None]))
        )
        changes, cosines = map(np.array, eigenvalues(diagonal, beside))
        error = arb(0, arb(2) ** -(bits + 8))
        squares = (cosines + error) * (cosines + error)
        return Spectrum(changes + error * max(map(abs, changes)), squares * squared_distance)
