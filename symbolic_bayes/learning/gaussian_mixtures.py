"""Mixtures of k normal classes by the EM algorithm (Dempster, Laird and Rubin 1977).

The classes may share a covariance or not, and it may be round or not. Schwarz's criterion (1978)
chooses between these, so that unequal spreads are fitted only where the rows ask for them.
"""

import enum
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._numerics.doubles import Doubles
from .._numerics.progress import progress

SEARCH_ROWS = 3000  # enough to rank the starts and the shapes; only the winner sees every row
RANDOM_STARTS = 8
TRIAL_STEPS = 5  # of EM, from each start
SEARCH_STEPS = 25  # from the best trial of each shape
MAX_STEPS = 500
SETTLED = 1e-3  # a gain in log likelihood far below the 1/2 that a standard error is worth
PRIOR_ROWS = 0.1  # added to each class at the pooled covariance, so that none shrinks to a point
THINNEST = 1e-10  # of a column's variance: the least that keeps a Cholesky factor accurate
LEAST_AXIS = 1e-8  # of the longest principal axis: a shorter one may be rounding alone
MAX_FULL_DIMENSION = 100  # beyond it, a full covariance has too many parameters to search over


class CovarianceType(enum.Enum):
    """What the covariances of the classes have in common. The value describes it."""

    ROUND_SHARED = "share one standard deviation"
    ROUND = "each have their own standard deviation"
    FULL_SHARED = "share one covariance"
    FULL = "each have their own covariance"

    @property
    def is_round(self) -> bool:
        return self in (CovarianceType.ROUND_SHARED, CovarianceType.ROUND)

    @property
    def is_shared(self) -> bool:
        return self in (CovarianceType.ROUND_SHARED, CovarianceType.FULL_SHARED)


@dataclass(frozen=True, eq=False)
class GaussianMixture:
    """k weights, k by d means and k by d by d covariances."""

    weights: Doubles
    means: Doubles
    covariances: Doubles
    shape: CovarianceType

    @classmethod
    def on_line(cls, weights: ArrayLike, means: ArrayLike, variances: ArrayLike) -> Self:
        """Return a mixture of one column."""
        weights, means, variances = np.array([weights, means, variances], float)
        is_shared = (variances == variances[0]).all()
        shape = CovarianceType.ROUND_SHARED if is_shared else CovarianceType.ROUND
        return cls(weights, means[:, None], variances[:, None, None], shape)

    @property
    def parameter_count(self) -> int:
        count, size = self.means.shape
        each = 1 if self.shape.is_round else size * (size + 1) // 2
        return count - 1 + count * size + each * (1 if self.shape.is_shared else count)

    def log_joint(self, rows: Doubles) -> Doubles:
        """Return log(weight * density) with a row for each class, less d log(2 pi)/2."""
        squares = np.empty((len(self.means), len(rows)))
        if self.shape.is_round:  # there may be thousands of columns, and no matrix is needed
            variances = self.covariances[:, 0, 0]
            log_scales = np.log(variances) * (rows.shape[1] / 2)
            for k, mean in enumerate(self.means):
                gaps = rows - mean
                np.einsum("ij,ij->i", gaps, gaps, out=squares[k])
            squares /= variances[:, None]
        else:
            roots = np.linalg.cholesky(self.covariances)
            log_scales = np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
            for k, inverse in enumerate(np.linalg.inv(roots)):
                white = inverse @ (rows - self.means[k]).T
                np.einsum("ij,ij->j", white, white, out=squares[k])
        squares /= -2
        squares += (np.log(self.weights) - log_scales)[:, None]
        return squares

    def e_step(self, rows: Doubles) -> tuple[Doubles, float]:
        """Return the probability of each class at each row, and the log likelihood."""
        odds = self.log_joint(rows)
        top = odds.max(axis=0)
        odds -= top
        totals = np.exp(odds, out=odds).sum(axis=0)
        odds /= totals
        return odds, float(top.sum() + np.log(totals).sum())

    def log_likelihood(self, rows: Doubles) -> float:
        return self.e_step(rows)[1]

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
            chosen = self.rng.choice(len(rows), SEARCH_ROWS, replace=False)
            self.searched = np.asfortranarray(rows[chosen])  # each step runs down the columns
        # Rounded data show no spread below their step: a class must not sit on one repeated value.
        steps = np.diff(np.sort(self.searched, axis=0), axis=0)
        least = steps.min(axis=0, where=steps > 0, initial=np.abs(rows).max())
        self.least_variances = least**2 / 4

    def shapes(self, count: int) -> list[CovarianceType]:
        """Return the shapes that so many classes may have, the simplest first."""
        length, size = self.rows.shape
        if self.sd is not None:
            return [CovarianceType.ROUND_SHARED]
        shapes = [CovarianceType.ROUND_SHARED, CovarianceType.ROUND]
        if 1 < size <= MAX_FULL_DIMENSION and length >= 2 * (size + count):
            shapes += [CovarianceType.FULL_SHARED, CovarianceType.FULL]
        return [shape for shape in shapes if shape.is_shared or count > 1]

    def search(self, count: int, starts: Sequence[NDArray[np.intp]]) -> GaussianMixture | None:
        """Return the mixture of best score from some partitions of the ``searched`` rows."""
        found = []
        for shape in progress(self.shapes(count), "kinds of covariance"):
            tried = (self._from_partition(start, count, shape) for start in starts)
            valid = [mixture for mixture in tried if mixture is not None]
            if valid:
                best = max(valid, key=lambda own: own.log_likelihood(self.searched))
                found.append(self._run_em(best, self.searched, SEARCH_STEPS) or best)
        return max(found, key=lambda mixture: mixture.score(self.searched), default=None)

    def freer_than(self, mixture: GaussianMixture) -> Iterator[GaussianMixture]:
        """Yield nearby mixtures of freer covariances, where one EM step passes Akaike's test."""
        memberships, likelihood = mixture.e_step(self.searched)
        for shape in self.shapes(len(memberships))[1:]:
            freer = self._m_step(memberships, self.searched, shape)
            if freer is None:
                continue
            gain = freer.log_likelihood(self.searched) - likelihood
            if gain > freer.parameter_count - mixture.parameter_count:
                yield self._run_em(freer, self.searched, SEARCH_STEPS) or freer

    def refined(self, mixture: GaussianMixture, steps: int = MAX_STEPS) -> GaussianMixture:
        """Return the nearest maximum of the likelihood on all the rows."""
        return self._run_em(mixture, self.rows, steps) or mixture

    def starts(self, count: int) -> list[NDArray[np.intp]]:
        """Return partitions: by rank along the first principal axis, and about random rows."""
        rows = self.searched / (self.rows.std(axis=0) if self.sd is None else 1)
        if count == 1:
            return [np.zeros(len(rows), np.intp)]
        left, lengths, _ = np.linalg.svd(rows, full_matrices=False)
        starts = [left[:, 0].argsort().argsort() * count // len(rows)]
        # Long, parallel classes stand out once the rows are whitened.
        whitened = left[:, lengths > LEAST_AXIS * lengths[0]]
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
        self, partition: NDArray[np.intp], count: int, shape: CovarianceType
    ) -> GaussianMixture | None:
        memberships = (partition == np.arange(count)[:, None]).astype(float)
        first = self._m_step(memberships, self.searched, shape)
        return first and self._run_em(first, self.searched, TRIAL_STEPS)

    def _run_em(self, start: GaussianMixture, rows: Doubles, steps: int) -> GaussianMixture | None:
        """Take EM steps until the likelihood settles; None if a class runs out of rows."""
        mixture, before = start, -math.inf
        for _ in progress(range(steps), "EM steps"):
            memberships, likelihood = mixture.e_step(rows)
            if likelihood < before + SETTLED:
                break
            following = self._m_step(memberships, rows, start.shape)
            if following is None:
                return None
            mixture, before = following, likelihood
        return mixture

    def _m_step(
        self, memberships: Doubles, rows: Doubles, shape: CovarianceType
    ) -> GaussianMixture | None:
        """The M step. It returns None if a class has too few rows for its parameters."""
        sizes, dimension = memberships.sum(axis=1), rows.shape[1]
        needed = {CovarianceType.ROUND: 4, CovarianceType.FULL: 2 * dimension + 2}.get(shape, 0.5)
        if sizes.min() < needed:
            return None
        means = memberships @ rows / sizes[:, None]
        if self.sd is not None:
            covariances = np.full((len(sizes), 1, 1), self.sd**2)
        elif shape.is_round:
            squares = [
                (own @ np.square(rows - mean)).sum() for own, mean in zip(memberships, means)
            ]
            variances = _averaged(np.array(squares)[:, None, None] / dimension, sizes, shape)
            covariances = np.maximum(variances, self.least_variances.min())
        else:
            scatters = [_scatter(rows - mean, own) for own, mean in zip(memberships, means)]
            covariances = self._floored(_averaged(np.array(scatters), sizes, shape))
        if shape.is_round:
            covariances = covariances * np.eye(dimension)
        return GaussianMixture(sizes / len(rows), means, covariances, shape)

    def _floored(self, covariances: Doubles) -> Doubles:
        """Raise the variance in any direction to what the data's rounding can show."""
        own = covariances.diagonal(axis1=1, axis2=2)
        scales = np.sqrt(np.maximum(self.least_variances, THINNEST * own))
        units = scales[:, None] * scales[:, :, None]
        variances, axes = np.linalg.eigh(covariances / units)
        if variances.min() >= 1:
            return covariances
        return (axes * variances.clip(1)[:, None]) @ axes.transpose(0, 2, 1) * units


def _scatter(gaps: Doubles, weights: Doubles) -> Doubles:
    return (gaps.T * weights) @ gaps


def _averaged(scatters: Doubles, sizes: Doubles, shape: CovarianceType) -> Doubles:
    """Return the covariance of each class, from its scatter and its number of rows."""
    pooled = scatters.sum(axis=0, keepdims=True) / sizes.sum()
    if shape.is_shared:
        return pooled.repeat(len(sizes), axis=0)
    return (scatters + PRIOR_ROWS * pooled) / (sizes + PRIOR_ROWS)[:, None, None]
