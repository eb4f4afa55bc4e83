"""Mixtures of k normal classes by the EM algorithm (Dempster, Laird and Rubin 1977).

The classes may share a covariance or not, and it may be round or not. Schwarz's criterion (1978)
chooses between these, so that unequal spreads are fitted only where the rows ask for them.
"""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]

SEARCH_ROWS = 3000  # enough to rank the starts and the shapes; only the winner sees every row
RANDOM_STARTS = 8
TRIAL_STEPS = 5  # of EM, from each start
SEARCH_STEPS = 25  # from the best trial of each shape
MAX_STEPS = 500
SETTLED = 1e-3  # a gain in log likelihood far below the 1/2 that a standard error is worth
PRIOR_ROWS = 0.1  # added to each class at the pooled covariance, so that none shrinks to a point
MAX_FULL_DIMENSION = 100  # beyond it, a full covariance has too many parameters to search over


class Shape(enum.Enum):
    """What the covariances of the classes have in common. The value describes it."""

    ROUND_SHARED = "share one standard deviation"
    ROUND = "each have their own standard deviation"
    FULL_SHARED = "share one covariance"
    FULL = "each have their own covariance"

    @property
    def is_round(self) -> bool:
        return self in (Shape.ROUND_SHARED, Shape.ROUND)

    @property
    def is_shared(self) -> bool:
        return self in (Shape.ROUND_SHARED, Shape.FULL_SHARED)


@dataclass(frozen=True, eq=False)
class GaussianMixture:
    """k weights, k by d means and k by d by d covariances."""

    weights: Doubles
    means: Doubles
    covariances: Doubles
    shape: Shape

    @property
    def parameter_count(self) -> int:
        count, size = self.means.shape
        each = 1 if self.shape.is_round else size * (size + 1) // 2
        return count - 1 + count * size + each * (1 if self.shape.is_shared else count)

    def log_joint(self, rows: Doubles) -> Doubles:
        """Return log(weight * density) with a row for each class, less d log(2 pi)/2."""
        logs = np.empty((len(self.weights), len(rows)))
        for k, (mean, covariance) in enumerate(zip(self.means, self.covariances)):
            if self.shape.is_round:
                scales = np.sqrt(covariance.diagonal())
                white = (rows - mean) / scales
            else:
                root = np.linalg.cholesky(covariance)
                scales = root.diagonal()
                white = (rows - mean) @ np.linalg.inv(root).T
            squares = np.einsum("ij,ij->i", white, white)
            logs[k] = math.log(self.weights[k]) - np.log(scales).sum() - squares / 2
        return logs

    def log_likelihood(self, rows: Doubles) -> float:
        return float(np.logaddexp.reduce(self.log_joint(rows)).sum())

    def score(self, rows: Doubles) -> float:
        """Return Schwarz's criterion, on the scale of a log likelihood: more is better."""
        return self.log_likelihood(rows) - self.parameter_count * math.log(len(rows)) / 2


class MixtureFitter:
    """Fits mixtures to centred rows. ``sd`` is the known deviation of every class, if any."""

    def __init__(self, rows: Doubles, sd: float | None = None) -> None:
        self.rows, self.sd = rows, sd
        self.rng = np.random.default_rng(0)
        self.searched = rows
        if len(rows) > SEARCH_ROWS:
            self.searched = rows[self.rng.choice(len(rows), SEARCH_ROWS, replace=False)]
        # Rounded data show no spread below their step: a class must not sit on one repeated value.
        steps = np.diff(np.sort(self.searched, axis=0), axis=0)
        least = steps.min(axis=0, where=steps > 0, initial=np.abs(rows).max())
        self.least_variances = least**2 / 4

    def shapes(self, count: int) -> list[Shape]:
        """Return the shapes that so many classes may have, given the number of rows."""
        length, size = self.rows.shape
        if self.sd is not None:
            return [Shape.ROUND_SHARED]
        shapes = [Shape.ROUND_SHARED, Shape.ROUND]
        if 1 < size <= MAX_FULL_DIMENSION and length >= 2 * (size + count):
            shapes += [Shape.FULL_SHARED, Shape.FULL]
        return [shape for shape in shapes if shape.is_shared or count > 1]

    def search(self, count: int, starts: Sequence[NDArray[np.intp]]) -> GaussianMixture | None:
        """Return the mixture of best score from some partitions of the ``searched`` rows."""
        found = []
        for shape in self.shapes(count):
            tried = (self._from_partition(start, count, shape) for start in starts)
            valid = [mixture for mixture in tried if mixture is not None]
            if valid:
                best = max(valid, key=lambda own: own.log_likelihood(self.searched))
                found.append(self._climb(best, self.searched, SEARCH_STEPS) or best)
        return max(found, key=lambda mixture: mixture.score(self.searched), default=None)

    def refined(self, mixture: GaussianMixture) -> GaussianMixture:
        """Return the nearest maximum of the likelihood on all the rows."""
        return self._climb(mixture, self.rows, MAX_STEPS) or mixture

    def starts(self, count: int) -> list[NDArray[np.intp]]:
        """Return partitions: by rank along the first principal axis, and about random rows."""
        rows = self.searched / (self.rows.std(axis=0) if self.sd is None else 1)
        if count == 1:
            return [np.zeros(len(rows), np.intp)]
        left, lengths, _ = np.linalg.svd(rows, full_matrices=False)
        starts = [left[:, 0].argsort().argsort() * count // len(rows)]
        whitened = left[:, lengths > 1e-8 * lengths[0]]  # long, parallel classes stand out here
        for attempt in range(RANDOM_STARTS):
            starts.append(self._about_random_rows(whitened if attempt % 2 else rows, count))
        return starts

    def _about_random_rows(self, rows: Doubles, count: int) -> NDArray[np.intp]:
        """Give each row to the nearest of some centres drawn far apart, as in k-means++."""
        squares: list[Doubles] = []
        odds = np.ones(len(rows))
        while len(squares) < count and odds.any():
            centre = self.rng.choice(rows, p=odds / odds.sum())
            squares.append(np.square(rows - centre).sum(axis=1))
            odds = np.min(squares, axis=0)
        return np.argmin(squares, axis=0)

    def _from_partition(
        self, partition: NDArray[np.intp], count: int, shape: Shape
    ) -> GaussianMixture | None:
        memberships = (partition == np.arange(count)[:, None]).astype(float)
        first = self._maximised(memberships, self.searched, shape)
        return first and self._climb(first, self.searched, TRIAL_STEPS)

    def _climb(self, start: GaussianMixture, rows: Doubles, steps: int) -> GaussianMixture | None:
        """Take EM steps until the likelihood settles; None if a class runs out of rows."""
        mixture: GaussianMixture | None = start
        before = -math.inf
        for _ in range(steps):
            if mixture is None:
                break
            logs = mixture.log_joint(rows)
            top = logs.max(axis=0)
            joint = np.exp(logs - top)
            totals = joint.sum(axis=0)
            likelihood = (top + np.log(totals)).sum()
            if likelihood < before + SETTLED:
                break
            mixture, before = self._maximised(joint / totals, rows, start.shape), likelihood
        return mixture

    def _maximised(
        self, memberships: Doubles, rows: Doubles, shape: Shape
    ) -> GaussianMixture | None:
        """The M step. It returns None if a class has too few rows for its parameters."""
        sizes, dimension = memberships.sum(axis=1), rows.shape[1]
        needed = {Shape.ROUND: 4, Shape.FULL: 2 * dimension + 2}.get(shape, 0.5)
        if sizes.min() < needed:
            return None
        means = memberships @ rows / sizes[:, None]
        scatters = np.empty((len(sizes), dimension, dimension))
        for k, (membership, mean) in enumerate(zip(memberships, means)):
            gaps = rows - mean
            if shape.is_round:
                scatters[k] = np.eye(dimension) * (membership @ np.square(gaps)).mean()
            else:
                scatters[k] = (gaps.T * membership) @ gaps
        pooled = scatters.sum(axis=0) / len(rows)
        if self.sd is not None:
            covariances = np.array([np.eye(dimension) * self.sd**2] * len(sizes))
        elif shape.is_shared:
            covariances = np.array([self._floored(pooled, shape)] * len(sizes))
        else:
            own = (scatters + PRIOR_ROWS * pooled) / (sizes + PRIOR_ROWS)[:, None, None]
            covariances = np.array([self._floored(covariance, shape) for covariance in own])
        return GaussianMixture(sizes / len(rows), means, covariances, shape)

    def _floored(self, covariance: Doubles, shape: Shape) -> Doubles:
        """Raise the variance in any direction to what the data's rounding can show."""
        if shape.is_round:
            return np.maximum(covariance, np.eye(len(covariance)) * self.least_variances.min())
        scales = np.sqrt(np.maximum(self.least_variances, 1e-10 * covariance.diagonal()))
        units = np.outer(scales, scales)
        variances, axes = np.linalg.eigh(covariance / units)
        return covariance if variances[0] >= 1 else (axes * variances.clip(1)) @ axes.T * units
