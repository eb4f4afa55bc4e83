"""Mixtures of k normal classes by the EM algorithm (Dempster, Laird and Rubin 1977).

The classes may share a covariance or not, and it may be round or not. Schwarz's criterion (1978)
chooses between these, so that unequal spreads are fitted only where the rows ask for them.
"""

import enum
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._numerics.doubles import Doubles
from .._numerics.progress import progress

SEARCH_ROWS = 3000  # enough to rank the starts and the shapes; only the winner sees every row
RANDOM_STARTS = 8
STACKED_NUMBERS = 2**15  # starts are tried together while their arrays stay in the cache
PRIOR_ROWS = 0.1  # added to each class at the pooled covariance, so that none shrinks to a point
THINNEST = 1e-10  # of a column's variance: the least that keeps a Cholesky factor accurate
LEAST_AXIS = 1e-8  # of the longest principal axis: a shorter one may be rounding alone
MAX_FULL_DIMENSION = 100  # beyond it, a full covariance has too many parameters to search over
ROWS_FOR_MEAN = 0.5  # a class with less has all but vanished, and its mean would be 0/0
# A class needs d + 1 rows for its own covariance, and 2 for its own variance. With so few, a chance
# cluster is very narrow and so very likely; a class must have this multiple of them.
ROWS_MARGIN = 2


class StoppingRule(NamedTuple):
    """EM stops after so many steps, or at a smaller gain in log likelihood than ``settled``."""

    steps: int
    settled: float


# A standard error is worth 1/2. A tenth ranks mixtures, and far less fixes the winner's parameters.
TRIAL = StoppingRule(6, 0.1)  # from each start
SEARCH = StoppingRule(25, 0.1)  # from the best trial of each shape
FINISH = StoppingRule(500, 1e-3)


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
    """k weights, k by d means and k by d by d covariances.

    With one more axis in front they are a stack of mixtures, whose EM steps are taken together.
    """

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

    def member(self, index: int) -> "GaussianMixture":
        """Return one mixture of a stack."""
        parts = self.weights[index], self.means[index], self.covariances[index]
        return GaussianMixture(*parts, self.shape)

    def log_joint(self, rows: Doubles) -> Doubles:
        """Return log(weight * density) with a row for each class, less d log(2 pi)/2."""
        logs = np.empty((*self.weights.shape, len(rows)))
        if self.shape.is_round:  # there may be thousands of columns, and no matrix is needed
            variances, inverses = self.covariances[..., 0, 0], None
            log_scales, divisors = np.log(variances) * (rows.shape[1] / 2), variances[..., None]
        else:
            roots = np.linalg.cholesky(self.covariances)
            inverses, divisors = np.linalg.inv(roots), np.ones(1)
            log_scales = np.log(roots.diagonal(axis1=-2, axis2=-1)).sum(axis=-1)
        for k in range(self.weights.shape[-1]):
            gaps = rows.T - self.means[..., k, :, None]
            if inverses is not None:
                gaps = inverses[..., k, :, :] @ gaps
            np.einsum("...ij,...ij->...j", gaps, gaps, out=logs[..., k, :])
        logs /= -2 * divisors
        logs += (np.log(self.weights) - log_scales)[..., None]
        return logs

    def e_step(self, rows: Doubles) -> tuple[Doubles, Doubles]:
        """Return the probability of each class at each row, and the log likelihood."""
        odds = self.log_joint(rows)
        top = odds.max(axis=-2, keepdims=True)
        odds -= top
        totals = np.exp(odds, out=odds).sum(axis=-2, keepdims=True)
        odds /= totals
        top += np.log(totals)
        return odds, top.sum(axis=(-2, -1))

    def log_likelihood(self, rows: Doubles) -> float:
        return float(self.e_step(rows)[1])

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
        rows, found = self.searched, []
        memberships = (np.array(starts)[:, None] == np.arange(count)[:, None]).astype(float)
        size = max(STACKED_NUMBERS // rows.size, 1)
        stacks = [memberships[first : first + size] for first in range(0, len(starts), size)]
        for shape in progress(self.shapes(count), "kinds of covariance"):
            trials = (self._run_em(stack, rows, shape, TRIAL) for stack in stacks)
            best = max(filter(None, trials), key=lambda own: own.log_likelihood(rows), default=None)
            if best is not None:
                found.append(self._climbed(best, rows, SEARCH))
        return max(found, key=lambda mixture: mixture.score(rows), default=None)

    def freer_than(self, mixture: GaussianMixture) -> Iterator[GaussianMixture]:
        """Yield nearby mixtures of freer covariances, where one EM step passes Akaike's test."""
        memberships, likelihood = mixture.e_step(self.searched)
        for shape in self.shapes(len(memberships))[1:]:
            if not self._has_rows(memberships, shape):
                continue
            freer = self._m_step(memberships, self.searched, shape)
            gain = freer.log_likelihood(self.searched) - likelihood
            if gain > freer.parameter_count - mixture.parameter_count:
                yield self._climbed(freer, self.searched, SEARCH)

    def refined(self, mixture: GaussianMixture, effort: StoppingRule = FINISH) -> GaussianMixture:
        """Return the nearest maximum of the likelihood on all the rows."""
        return self._climbed(mixture, self.rows, effort)

    def starts(self, count: int) -> list[NDArray[np.intp]]:
        """Return partitions: by rank along the first principal axis, and about random rows."""
        rows = self.searched / (self.rows.std(axis=0) if self.sd is None else 1)
        if count == 1:
            return [np.zeros(len(rows), np.intp)]
        left, lengths, _ = np.linalg.svd(rows, full_matrices=False)
        starts = [left[:, 0].argsort().argsort() * count // len(rows)]
        # Long, parallel classes stand out once the rows are whitened.
        whitened = left[:, lengths > LEAST_AXIS * lengths[0]]
        spaces = [rows, whitened] * (RANDOM_STARTS // 2)
        # Many classes along one column stand out only on the data's own scale.
        spaces += [self.searched] * (count - 2)
        return starts + [self._about_random_rows(space, count) for space in spaces]

    def _about_random_rows(self, rows: Doubles, count: int) -> NDArray[np.intp]:
        """Give each row to the nearest of some centres drawn far apart, as in k-means++."""
        squares: list[Doubles] = []
        odds = np.ones(len(rows))
        while len(squares) < count and odds.any():
            centre = self.rng.choice(rows, p=odds / odds.sum())
            squares.append(np.square(rows - centre).sum(axis=1))
            odds = np.min(squares, axis=0)
        return np.argmin(squares, axis=0)

    def _climbed(
        self, start: GaussianMixture, rows: Doubles, effort: StoppingRule
    ) -> GaussianMixture:
        """Take EM steps from a mixture, and keep that one if a class runs out of rows."""
        memberships, _ = start.e_step(rows)
        return self._run_em(memberships[None], rows, start.shape, effort) or start

    def _run_em(
        self, memberships: Doubles, rows: Doubles, shape: CovarianceType, effort: StoppingRule
    ) -> GaussianMixture | None:
        """Take EM steps from a stack of memberships until all settle, and return the likeliest.

        One is dropped when a class runs out of rows. None means that all were.
        """
        likelihoods = np.full(len(memberships), -np.inf)
        for _ in progress(range(effort.steps), "EM steps"):
            kept = self._has_rows(memberships, shape)
            if not kept.all():
                memberships, likelihoods = memberships[kept], likelihoods[kept]
                if not len(memberships):
                    return None
            mixtures, before = self._m_step(memberships, rows, shape), likelihoods
            memberships, likelihoods = mixtures.e_step(rows)
            if (likelihoods - before).max() < effort.settled:
                break
        return mixtures.member(int(likelihoods.argmax()))

    def _has_rows(self, memberships: Doubles, shape: CovarianceType) -> NDArray[np.bool_]:
        """Whether every class has enough rows for its parameters."""
        side = 1 if shape.is_round else self.rows.shape[1]
        needed = ROWS_FOR_MEAN if shape.is_shared else ROWS_MARGIN * (side + 1)
        return memberships.sum(axis=-1).min(axis=-1) >= needed

    def _m_step(
        self, memberships: Doubles, rows: Doubles, shape: CovarianceType
    ) -> GaussianMixture:
        """Return the likeliest parameters, if each row has these shares in the classes."""
        sizes = memberships.sum(axis=-1)
        means = memberships @ rows / sizes[..., None]
        if self.sd is not None:
            covariances = np.full((*sizes.shape, 1, 1), self.sd**2)
        elif shape.is_round:
            variances = _covariances(memberships, sizes, means, rows, shape)
            covariances = np.maximum(variances, self.least_variances.min())
        else:
            covariances = self._floored(_covariances(memberships, sizes, means, rows, shape))
        if shape.is_round:
            covariances = covariances * np.eye(rows.shape[1])
        return GaussianMixture(sizes / len(rows), means, covariances, shape)

    def _floored(self, covariances: Doubles) -> Doubles:
        """Raise the variance in any direction to what the data's rounding can show."""
        own = covariances.diagonal(axis1=-2, axis2=-1)
        scales = np.sqrt(np.maximum(self.least_variances, THINNEST * own))
        units = scales[..., None, :] * scales[..., None]
        variances, axes = np.linalg.eigh(covariances / units)
        if variances.min() >= 1:
            return covariances
        return (axes * variances.clip(1)[..., None, :]) @ axes.swapaxes(-2, -1) * units


def _covariances(
    memberships: Doubles, sizes: Doubles, means: Doubles, rows: Doubles, shape: CovarianceType
) -> Doubles:
    """Return the covariance of each class; a round one as a 1 by 1 matrix."""
    count, dimension = means.shape[-2:]
    side = 1 if shape.is_round else dimension
    scatters = np.empty((*sizes.shape, side, side))
    for k in range(count):
        gaps = rows.T - means[..., k, :, None]
        weighted = gaps * memberships[..., k, None, :]
        if shape.is_round:
            scatters[..., k, 0, 0] = np.einsum("...ij,...ij->...", weighted, gaps) / dimension
        else:
            scatters[..., k, :, :] = weighted @ gaps.swapaxes(-2, -1)
    pooled = scatters.sum(axis=-3, keepdims=True) / len(rows)
    if shape.is_shared:
        return pooled.repeat(count, axis=-3)
    return (scatters + PRIOR_ROWS * pooled) / (sizes + PRIOR_ROWS)[..., None, None]
