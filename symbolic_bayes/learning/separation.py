"""Whether unlabelled rows come from several classes, and where two lie on the main axis.

A largest variance above sd**2 is no proof, as noise alone gives about sd**2 (1 + sqrt(d/n))**2.
So it is set against its law under one class, by a seeded simulation.
"""

import math
from typing import NamedTuple

import numpy as np

from .._numerics.doubles import Doubles
from ..errors import InvalidInput
from .gaussian_mixtures import GaussianMixture

DRAWS = 4000  # resolves a p-value of 0.01 to a sixth of itself
MANY_AXES = 500  # from here on the largest variance varies so little that fewer draws will do
FEW_ROWS = 50  # from here on, the kurtosis needs no simulation
CLEAR_LEAD = 5  # in log likelihood, beyond -log(significance)
MANY_ROWS_MOVED = 0.05  # fitted shares matter if they change the class of this share of the rows
MAX_EM_STEPS = 100
LEAST_START = 1e-3  # of the variance, between and within the classes: EM cannot leave 0
TINY = 1e-30  # as a share of the whole variance or of the rows: keeps a divisor from being 0
GOOD_FIT = 0.9  # Kolmogorov's statistic times sqrt(n), which a true fitted law seldom exceeds
# Normals fitted to one skewed cloud have means up to about the sum of their deviations apart.
# If the smaller of two has m rows, chance adds up to about 2/sqrt(m) of that.
LEAST_SEPARATION, CHANCE_SEPARATION = 1.0, 2.0
SKEWED_ORIGINS = np.geomspace(0.01, 10, 13)  # in deviations beyond the last row, of a log-normal


class NoSeparation(InvalidInput):
    """The rows could well come from fewer classes, so there is no rule to learn.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.learning.fit_unlabelled([-1, -0.5, 0, 0.5, 1], sd=1)
    Traceback (most recent call last):
    symbolic_bayes.learning.separation.NoSeparation: the data show no separation: ...
    """


class TwoNormals(NamedTuple):
    """Two normal classes of one variance on the line. ``share`` is that of the upper one."""

    low: float
    high: float
    variance: float
    share: float = 0.5
    has_fitted_shares: bool = False  # if not, the classes are equal, and lie about the mean

    def log_odds(self, values: Doubles) -> Doubles:
        """Return the log odds of the upper class at each value."""
        slope = (self.high - self.low) / self.variance
        prior_odds = self.share / (1 - self.share)
        return slope * (values - (self.low + self.high) / 2) + math.log(prior_odds)

    def log_likelihood(self, values: Doubles) -> float:
        """Return the log likelihood, up to a constant."""
        lower = math.log(1 - self.share) - (values - self.low) ** 2 / (2 * self.variance)
        upper = math.log(self.share) - (values - self.high) ** 2 / (2 * self.variance)
        return float(np.logaddexp(lower, upper).sum()) - len(values) * math.log(self.variance) / 2


def variance_p_value(ratio: float, dof: int, size: int, relative: bool) -> float:
    """Return how often standard normal noise has so large a variance along some axis.

    If ``relative``, the ratio is that variance's share of the total. The scatter matrix has the
    eigenvalues of B B', for a bidiagonal B of chi variables (Silverstein 1985). None is above a
    level if every pivot of level - B B' is positive.
    """
    short, long = sorted((dof, size))
    rng, steps = np.random.default_rng(0), np.arange(short)[:, None]
    count = DRAWS if short < MANY_AXES else DRAWS // 8
    diagonal = rng.chisquare(long - steps, (short, count))
    beside = np.vstack([np.zeros(count), rng.chisquare(short - steps[1:], (short - 1, count))])
    level = ratio * (diagonal.sum(axis=0) + beside.sum(axis=0) if relative else dof)
    pivot, last, below = np.ones(count), np.zeros(count), np.ones(count, bool)
    for own, other in zip(diagonal, beside):
        pivot, last = level - own - other - last * other / pivot, own
        below &= pivot > 0
    return float(1 - below.mean())


def kurtosis_p_value(values: Doubles) -> float:
    """Return how often a normal sample has so low a kurtosis, which is what two classes give."""
    from scipy import stats

    standard = values / values.std()
    if len(values) < FEW_ROWS:
        noise = np.random.default_rng(0).normal(size=(len(values), DRAWS))
        return float(np.mean(stats.kurtosis(noise) <= stats.kurtosis(standard)))
    p_value = float(stats.kurtosistest(standard, alternative="less").pvalue)
    # The test's transformation has a pole, beyond which the flattest samples seem the most peaked.
    past_the_pole = stats.kurtosis(standard) < -1 and not p_value < 0.5
    return 0.0 if past_the_pole else p_value


def _most_likely(values: Doubles, variance: float | None, fit_shares: bool) -> TwoNormals:
    """Match the first four cumulants of centred values, then climb the likelihood by EM steps."""
    unit, count = values.std(), len(values)
    z = values / unit
    third = np.mean(z * z * z) if fit_shares else 0.0
    fourth = np.mean((z * z) ** 2) - 3
    between = np.roots([2, 0, fourth, -(third**2)]).real.max()  # the variance of the means
    between = np.clip(between, LEAST_START, 1 - LEAST_START)
    low, high = sorted(np.roots([1, -third / between, -between]))
    within = variance / unit**2 if variance else 1 - between
    split = TwoNormals(low, high, within, low / (low - high), fit_shares)
    for _ in range(MAX_EM_STEPS):
        before, split = split, _em_step(split, z, variance is not None)
        hundredth_of_an_error = 0.01 * split.variance / math.sqrt(count)
        if np.abs(np.subtract(split, before)).max() < hundredth_of_an_error:
            break
    return split._replace(
        low=split.low * unit, high=split.high * unit, variance=split.variance * unit**2
    )


def _em_step(split: TwoNormals, z: Doubles, keep_variance: bool) -> TwoNormals:
    upper = np.clip((1 + np.tanh(split.log_odds(z) / 2)) / 2, TINY, 1)
    lower = np.maximum(1 - upper, TINY)
    if split.has_fitted_shares:
        share = np.clip(upper.mean(), 0.1 / len(z), 1 - 0.1 / len(z))
        low, high = lower @ z / lower.sum(), upper @ z / upper.sum()
    else:
        share, high = 0.5, upper @ z / (len(z) / 2)
        low = -high
    within = (lower @ (z - low) ** 2 + upper @ (z - high) ** 2) / len(z)
    variance = split.variance if keep_variance else max(float(within), TINY)
    return TwoNormals(float(low), float(high), variance, share, split.has_fitted_shares)


def _passes_kolmogorov(
    values: Doubles, means: list[float], sds: Doubles | float, weights: Doubles
) -> bool:
    """Whether a mixture of normals on the line passes Kolmogorov's test."""
    from scipy.special import ndtr

    count = len(values)
    fitted = ndtr((np.sort(values)[:, None] - np.array(means)) / sds) @ weights / weights.sum()
    return bool(abs(fitted - (np.arange(count) + 0.5) / count).max() * count**0.5 < GOOD_FIT)


def _is_credible(values: Doubles, split: TwoNormals) -> bool:
    """Whether two normals suit the values, or a gap parts them, unlike one lopsided cloud."""
    weights = np.array([1 - split.share, split.share])
    if _passes_kolmogorov(values, [split.low, split.high], split.variance**0.5, weights):
        return True
    count, gap = len(values), split.high - split.low
    in_middle_third = np.sum(abs(values - split.low - gap / 2) < gap / 6)
    smaller_class = count * min(split.share, 1 - split.share)
    return bool(in_middle_third + 0.25 < smaller_class / 10)


def _test_equal_classes(
    values: Doubles, variances: Doubles, size: int, sd: float | None, level: float
) -> tuple[TwoNormals, str, float]:
    """Return the textbook split, any objection to it, and the lead that would overrule it."""
    top, clear = float(variances[0]), CLEAR_LEAD - math.log(level)
    if sd is None and size == 1:
        p_value = kurtosis_p_value(values)
        objection = (
            f"one normal class looks as flat {p_value:.0%} of the time; add rows, or pass sd"
        )
        even = _most_likely(values, None, fit_shares=False)
        return even, objection if p_value > level else "", clear
    variance = sd**2 if sd else max(float(variances[1:].sum()) / (size - 1), TINY * top)
    half_gap = math.sqrt(max(top - variance, 0))
    even = TwoNormals(-half_gap, half_gap, variance)
    ratio = top / (variance if sd else variances.sum())
    if not half_gap or variance_p_value(ratio, len(values) - 1, size, not sd) > level:
        objection = (
            f"their largest variance, {top:.4g}, is within what one class of variance "
            f"{variance:.4g} gives by chance; add rows"
        )
        return even, objection, clear
    lead_of_one = TwoNormals(0, 0, top).log_likelihood(values) - even.log_likelihood(values)
    if lead_of_one > -math.log(level) and kurtosis_p_value(values) > level:
        objection = "one wide or long cloud fits them better than two; check sd and the scales"
        # With a known sd, the variance has already spoken against one class.
        return even, objection, -math.log(level) if sd else clear
    return even, "", clear


def separate(
    values: Doubles, variances: Doubles, size: int, sd: float | None, level: float
) -> TwoNormals:
    """Split centred ``values`` on the main axis, given the principal variances, largest first."""
    even, objection, needed = _test_equal_classes(values, variances, size, sd, level)
    if level < 1:
        uneven = _most_likely(values, sd and sd**2, fit_shares=True)
        rival = TwoNormals(0, 0, float(variances[0])) if objection else even
        lead = uneven.log_likelihood(values) - rival.log_likelihood(values)
        if sd is None:
            lead *= 1 - 3 / len(values)  # few rows flatter a fitted variance
        moved = np.mean((uneven.log_odds(values) > 0) != (values > 0))
        if not objection and moved > MANY_ROWS_MOVED:
            needed = math.log(len(values)) / 2  # the price of one parameter, by Schwarz's criterion
        if lead > needed and (not objection or _is_credible(values, uneven)):
            return uneven
    if objection:
        raise NoSeparation(f"the data show no separation: {objection}")
    return even


def is_one_cloud(mixture: GaussianMixture, rows: Doubles) -> bool:
    """Whether every class is linked to every other by a chain of pairs that run together."""
    decisions = mixture.log_joint(rows).argmax(axis=0)
    linked, others = [0], set(range(1, len(mixture.weights)))
    for i in linked:  # the list grows as it is walked
        for j in sorted(others):
            own_rows = rows[(decisions == i) | (decisions == j)]
            smaller = len(rows) * min(mixture.weights[i], mixture.weights[j])
            if not _are_apart(mixture, [i, j], own_rows, smaller):
                linked.append(j)
                others.remove(j)
    return not others


def may_be_skewed(mixture: GaussianMixture, rows: Doubles) -> bool:
    """Whether one shifted log-normal suits the rows about as well as two normal classes do.

    Both are judged along Fisher's direction, by Akaike's criterion.
    """
    direction, means, sds = _along_fisher_direction(mixture, [0, 1])
    values = rows @ direction
    parts = np.log(mixture.weights / sds) - ((values[:, None] - means) / sds) ** 2 / 2
    in_two = np.logaddexp(*parts.T).sum()
    gaps = np.array([values - values.min(), values.max() - values])
    logs = np.log(gaps + values.std() * SKEWED_ORIGINS[:, None, None])
    in_one = -logs.sum(axis=-1) - len(values) * (np.log(logs.std(axis=-1)) + 1 / 2)
    return bool(in_two - in_one.max() < 2)  # the mixture has two parameters more


def _along_fisher_direction(
    mixture: GaussianMixture, pair: list[int]
) -> tuple[Doubles, Doubles, Doubles]:
    """Return that direction for two classes, and their means and deviations along it."""
    means, covariances = mixture.means[pair], mixture.covariances[pair]
    direction = np.linalg.solve(covariances.sum(axis=0), means[1] - means[0])
    return direction, means @ direction, np.sqrt(covariances @ direction @ direction)


def _are_apart(mixture: GaussianMixture, pair: list[int], rows: Doubles, smaller: float) -> bool:
    """Whether two classes lie far apart, and either suit the rows or have a valley between.

    All is measured along Fisher's direction.
    """
    direction, (low, high), sds = _along_fisher_direction(mixture, pair)
    if not high - low > sds.sum() * (LEAST_SEPARATION + CHANCE_SEPARATION / math.sqrt(smaller)):
        return False
    values = rows @ direction
    if len(values) and _passes_kolmogorov(values, [low, high], sds, mixture.weights[pair]):
        return True

    def rows_near(centre: float, sd: float) -> int:
        return int(np.sum(abs(values - centre) <= sd / 2))

    valley = low + (high - low) * sds[0] / sds.sum()
    if rows_near(valley - sds[0] / 2, sds[0]) > rows_near(low, sds[0]):
        return False
    return rows_near(valley + sds[1] / 2, sds[1]) <= rows_near(high, sds[1])
