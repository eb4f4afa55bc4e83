"""Whether unlabelled rows come from two classes, and how far apart those are.

A largest variance above sd**2 is no proof: noise alone gives about sd**2 (1 + sqrt(N/n))**2. So it is set
against its law under one class, by a seeded simulation.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import optimize

DRAWS = 4000
FEW_ROWS = 50  # from here on, the kurtosis needs no simulation


class Separation(NamedTuple):
    """Half the gap between the means and the variance within a class; or else why there is only one class."""

    half_gap: float
    variance: float
    objection: str


def chance_of_variance(ratio: float, dof: int, size: int, relative: bool) -> float:
    """Return how often standard normal noise has so large a variance along some axis, or such a share of all.

    The scatter matrix has the eigenvalues of B B', for a bidiagonal B of chi variables (Silverstein 1985).
    None is above a level if every pivot of level - B B' is positive.
    """
    short, long = sorted((dof, size))
    rng, steps, count = (
        np.random.default_rng(0),
        np.arange(short)[:, None],
        DRAWS if short < 500 else DRAWS // 8,
    )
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
        return 0.0 if stats.kurtosis(values / values.std()) < -1 and not chance < 0.5 else float(chance)
    noise = np.random.default_rng(0).normal(size=(len(values), DRAWS))
    return float(np.mean(stats.kurtosis(noise) <= stats.kurtosis(values / values.std())))


def _log_likelihood(values: np.ndarray, half_gap: float, variance: float) -> float:
    near, far = ((np.abs(values) - side * half_gap) ** 2 / (-2 * variance) for side in (1, -1))
    return float(np.logaddexp(near, far).sum()) - len(values) * math.log(4 * variance) / 2


def _most_likely(values: np.ndarray) -> tuple[float, float]:
    """Return the half gap and the variance of greatest likelihood, which match the values' mean square."""
    square = float(values @ values) / len(values)

    def split(log_ratio: float) -> tuple[float, float]:
        return math.sqrt(square / (1 + math.exp(-log_ratio))), square / (1 + math.exp(log_ratio))

    def loss(log_ratio: float) -> float:
        return -_log_likelihood(values, *split(log_ratio))

    start = min(range(-6, 62, 2), key=loss)
    return split(optimize.minimize_scalar(loss, bounds=(start - 2, start + 2), options={"xatol": 1e-9}).x)


def measure(
    values: np.ndarray, variances: np.ndarray, size: int, sd: float | None, level: float
) -> Separation:
    """Judge centred ``values`` along the main axis, given the principal variances, largest first."""
    top, dof = float(variances[0]), len(values) - 1
    if sd is None and size == 1:
        chance = chance_of_flatness(values)
        objection = f"one normal class looks as flat as this {chance:.0%} of the time; add rows, or pass sd"
        return Separation(*_most_likely(values), objection * (chance > level))
    variance = sd**2 if sd else float(variances[1:].sum()) / (size - 1)
    chance = chance_of_variance(top / (variance if sd else variances.sum()), dof, size, relative=not sd)
    if top <= variance or chance > level:
        return Separation(0, variance, (
            f"their largest variance, {top:.4g}, is within what one class of variance {variance:.4g} gives "
            "by chance; add rows"
        ))  # fmt: skip
    half_gap = math.sqrt(top - variance)
    lead = _log_likelihood(values, 0, top) - _log_likelihood(values, half_gap, max(variance, 1e-30 * top))
    if level < 1 and lead > -math.log(level) and chance_of_flatness(values) > level:
        return Separation(
            0,
            variance,
            "one wide or long cloud fits them better than two classes of equal size; check sd and the "
            "columns' scales, and that neither class is rare",
        )
    return Separation(half_gap, variance, "")
