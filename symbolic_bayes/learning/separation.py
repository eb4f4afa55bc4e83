"""Whether unlabelled rows come from two classes, and where those lie along the main axis.

A largest variance above sd**2 is no proof: noise alone gives about sd**2 (1 + sqrt(N/n))**2. So it is set
against its law under one class, by a seeded simulation.
"""

import math
from typing import NamedTuple

import numpy as np

from ..errors import InvalidInput

DRAWS = 4000
FEW_ROWS = 50  # from here on, the kurtosis needs no simulation
CLEAR_LEAD = 5  # in log likelihood, beyond -log(significance)


class NoSeparation(InvalidInput):
    """The rows could well come from one class, so there is no rule to learn.

    >>> from symbolic_bayes.learning import fit_unlabelled
    >>> fit_unlabelled([-1, -0.5, 0, 0.5, 1], sd=1)
    Traceback (most recent call last):
    symbolic_bayes.learning.separation.NoSeparation: the data show no separation: ...
    """


class Split(NamedTuple):
    """Two normal classes of one variance on the line. ``share`` is that of the upper one."""

    low: float
    high: float
    variance: float
    share: float = 0.5
    free: bool = (
        False  # whether the share and both means were fitted, rather than set about the mean
    )

    def log_odds(self, values: np.ndarray) -> np.ndarray:
        """Return those of the upper class."""
        slope = (self.high - self.low) / self.variance
        return slope * (values - (self.low + self.high) / 2) + math.log(
            self.share / (1 - self.share)
        )

    def log_likelihood(self, values: np.ndarray) -> float:
        """Return it, up to a constant."""
        parts = (self.low, 1 - self.share), (self.high, self.share)
        lower, upper = (
            math.log(share) - (values - mean) ** 2 / (2 * self.variance) for mean, share in parts
        )
        return float(np.logaddexp(lower, upper).sum()) - len(values) * math.log(self.variance) / 2


def chance_of_variance(ratio: float, dof: int, size: int, relative: bool) -> float:
    """Return how often standard normal noise has so large a variance along some axis, or such a share of all.

    The scatter matrix has the eigenvalues of B B', for a bidiagonal B of chi variables (Silverstein 1985).
    None is above a level if every pivot of level - B B' is positive.
    """
    short, long = sorted((dof, size))
    rng, steps = np.random.default_rng(0), np.arange(short)[:, None]
    count = DRAWS if short < 500 else DRAWS // 8
    diagonal = rng.chisquare(long - steps, (short, count))
    beside = np.vstack([np.zeros(count), rng.chisquare(short - steps[1:], (short - 1, count))])
    level = ratio * (diagonal.sum(axis=0) + beside.sum(axis=0) if relative else dof)
    pivot, last, below = np.ones(count), np.zeros(count), np.ones(count, bool)
    for own, other in zip(diagonal, beside):
        pivot, last = level - own - other - last * other / pivot, own
        below &= pivot > 0
    return float(1 - below.mean())


def chance_of_flatness(values: np.ndarray) -> float:
    """Return how often a normal sample has so low a kurtosis, which is what two classes give."""
    from scipy import stats

    if len(values) >= FEW_ROWS:
        chance = stats.kurtosistest(values / values.std(), alternative="less").pvalue
        # The test's transformation has a pole, beyond which the flattest samples would seem the most peaked.
        return (
            0.0
            if stats.kurtosis(values / values.std()) < -1 and not chance < 0.5
            else float(chance)
        )
    noise = np.random.default_rng(0).normal(size=(len(values), DRAWS))
    return float(np.mean(stats.kurtosis(noise) <= stats.kurtosis(values / values.std())))


def _most_likely(values: np.ndarray, variance: float | None, free: bool) -> Split:
    """Match the first four cumulants of centred values, then climb the likelihood by EM steps."""
    unit, count = values.std(), len(values)
    z = values / unit
    third, fourth = free * np.mean(z * z * z), np.mean((z * z) ** 2) - 3
    between = np.clip(np.roots([2, 0, fourth, -(third**2)]).real.max(), 1e-3, 1 - 1e-3)
    low, high = sorted(np.roots([1, -third / between, -between]))
    split = Split(
        low, high, variance / unit**2 if variance else 1 - between, low / (low - high), free
    )
    for _ in range(100):
        upper = np.clip((1 + np.tanh(split.log_odds(z) / 2)) / 2, 1e-300, 1)
        lower, before = np.maximum(1 - upper, 1e-300), split
        share = np.clip(upper.mean(), 0.1 / count, 1 - 0.1 / count) if free else 0.5
        high = upper @ z / (upper.sum() if free else count / 2)
        low = lower @ z / lower.sum() if free else -high
        spread = (
            split.variance
            if variance
            else (lower @ (z - low) ** 2 + upper @ (z - high) ** 2) / count
        )
        split = Split(low, high, max(spread, 1e-30), share, free)
        if np.abs(np.subtract(split, before)).max() < 0.01 * split.variance / count**0.5:
            break
    return Split(split.low * unit, split.high * unit, split.variance * unit**2, split.share, free)


def _is_credible(values: np.ndarray, split: Split) -> bool:
    """Whether two normals suit the values, or a gap parts them, unlike one skewed or long-tailed cloud."""
    from scipy.special import ndtr

    ranked, count, gap = np.sort(values), len(values), split.high - split.low
    lower, upper = (ndtr((ranked - mean) / split.variance**0.5) for mean in split[:2])
    misfit = abs(lower + split.share * (upper - lower) - (np.arange(count) + 0.5) / count).max()
    between = np.sum(abs(values - split.low - gap / 2) < gap / 6)
    return misfit * count**0.5 < 0.9 or 10 * (between + 0.25) < count * min(
        split.share, 1 - split.share
    )


def separate(
    values: np.ndarray, variances: np.ndarray, size: int, sd: float | None, level: float
) -> Split:
    """Split centred ``values`` along the main axis, given the principal variances, largest first."""
    top, count, objection = float(variances[0]), len(values), ""
    one, clear = Split(0, 0, top).log_likelihood(values), CLEAR_LEAD - math.log(level)
    if sd is None and size == 1:
        even = _most_likely(values, None, free=False)
        if (chance := chance_of_flatness(values)) > level:
            objection = (
                f"one normal class looks as flat {chance:.0%} of the time; add rows, or pass sd"
            )
    else:
        variance = sd**2 if sd else max(float(variances[1:].sum()) / (size - 1), 1e-30 * top)
        half_gap = math.sqrt(max(top - variance, 0))
        even = Split(-half_gap, half_gap, variance)
        chance = chance_of_variance(
            top / (variance if sd else variances.sum()), count - 1, size, not sd
        )
        if not half_gap or chance > level:
            objection = (
                f"their largest variance, {top:.4g}, is within what one class of variance {variance:.4g} "
                "gives by chance; add rows"
            )
        elif (
            one - even.log_likelihood(values) > -math.log(level)
            and chance_of_flatness(values) > level
        ):
            objection = (
                "one wide or long cloud fits them better than two; check sd and the columns' scales"
            )
            clear = (
                -math.log(level) if sd else clear
            )  # the variance has already spoken against one class
    if level < 1:
        uneven = _most_likely(values, sd and sd**2, free=True)
        rival = one if objection else even.log_likelihood(values)
        lead = (uneven.log_likelihood(values) - rival) * (
            1 if sd else 1 - 3 / count
        )  # few rows flatter it
        matters = not objection and np.mean((uneven.log_odds(values) > 0) != (values > 0)) > 0.05
        # Fitted shares that move many rows need only pay for their parameter, as in Schwarz's criterion.
        needed = math.log(count) / 2 if matters else clear
        if lead > needed and (not objection or _is_credible(values, uneven)):
            return uneven
    if objection:
        raise NoSeparation(f"the data show no separation: {objection}")
    return even
