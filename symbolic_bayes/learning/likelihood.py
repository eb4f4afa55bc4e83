"""Maximum likelihood for the catalogue's families. An estimator maps an array to the parameters."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import optimize, special

from .._inputs.numbers import exact
from ..distributions import continuous as laws
from ..distributions import discrete as counts

Doubles = np.ndarray
REACH = 16.0  # the logarithm of the largest factor by which a shape is sought from its first guess


class NoMaximum(Exception):
    """The likelihood has no maximum. The text says why, and what to do."""


def _solve(
    score: Callable[[float], float], guess: float, limit: str, reach: float = REACH
) -> float:
    """Return the positive root of a score that has just one."""
    ends = guess * math.exp(-reach), guess * math.exp(reach)
    if not score(ends[0]) * score(ends[1]) < 0:
        raise NoMaximum(limit)
    return guess * math.exp(
        optimize.brentq(lambda t: score(guess * math.exp(t)), -reach, reach, xtol=1e-15)
    )


def _climb(log_density: Callable[..., Doubles], start: list[float], limit: str) -> Doubles:
    """Return the arguments, of about unit scale, that make the mean log density largest."""
    options = {
        "xatol": 1e-9,
        "fatol": 1e-13,
        "maxfev": 2000,
        "initial_simplex": start + np.eye(3, 2) / 4,
    }
    found = optimize.minimize(
        lambda t: -log_density(*t).mean(), start, method="Nelder-Mead", options=options
    )
    if not np.abs(found.x - start).max() < REACH - 4:
        raise NoMaximum(limit)
    return found.x


def _gamma(x: Doubles) -> tuple[float, float]:
    ratios = (x - x.mean()) / x.mean()
    gap = (ratios - np.where(abs(ratios) < 0.5, np.log1p(ratios), np.log(x / x.mean()))).mean()

    def score(k: float) -> float:
        return (
            math.log(k) - special.digamma(k) if k < 1e4 else 1 / (2 * k) + 1 / (12 * k * k)
        ) - gap

    shape = _solve(score, 1 / gap, "the values hardly vary; fit a Normal", 1)
    return shape, x.mean() / shape


def _gamma_inverse(x: Doubles) -> tuple[float, float]:
    shape, scale = _gamma(1 / x)
    return shape, 1 / scale


def _gumbel(x: Doubles) -> tuple[float, float]:
    gaps = x - x.min()
    scale = _solve(
        lambda s: gaps.mean() - np.average(gaps, weights=np.exp(-gaps / s)) - s, x.std(), ""
    )
    return scale, x.min() - scale * math.log(np.exp(-gaps / scale).mean())


def _weibull(x: Doubles) -> tuple[float, float]:
    scale, location = _gumbel(-np.log(x))
    return math.exp(-location), 1 / scale


def _location_and_scale(
    x: Doubles, log_density: Callable[[Doubles], Doubles]
) -> tuple[float, float]:
    centre = np.median(x)
    unit = np.median(abs(x - centre)) or abs(x - centre).mean()
    shift, log_scale = _climb(
        lambda m, s: log_density(((x - centre) / unit - m) * np.exp(-s)) - s,
        [0, 0],
        "too many values are equal",
    )
    return centre + unit * shift, unit * math.exp(log_scale)


def _cauchy(x: Doubles) -> tuple[float, float]:
    if 2 * np.unique(x, return_counts=True)[1].max() >= len(x):
        raise NoMaximum("half of the values or more are equal; add rows")
    return _location_and_scale(x, lambda z: -np.log1p(z * z))


def _student(x: Doubles) -> tuple[float]:
    def score(n: float) -> float:
        each = (n + 1) * x * x / (n * (n + x * x)) - np.log1p(x * x / n)
        return special.digamma((n + 1) / 2) - special.digamma(n / 2) - 1 / n + each.mean()

    return (_solve(score, 5, "the tails are no heavier than a standard normal's; fit a Normal", 9),)


def _beta(x: Doubles) -> Doubles:
    logs, size = (
        np.array([np.log(x).mean(), np.log1p(-x).mean()]),
        x.mean() * (1 - x.mean()) / x.var() - 1,
    )

    def log_density(*log_shapes: float) -> Doubles:
        return np.exp(log_shapes) @ logs - special.betaln(*np.exp(log_shapes))

    start = [math.log(size * share) for share in (x.mean(), 1 - x.mean())]
    return np.exp(_climb(log_density, start, "the values hardly vary; fit a Normal"))


def _fisher(x: Doubles) -> Doubles:
    def log_density(*log_halves: float) -> Doubles:
        a, b = np.exp(log_halves)
        return a * np.log(a * x / b) - (a + b) * np.log1p(a * x / b) - special.betaln(a, b)

    return 2 * np.exp(
        _climb(log_density, [1, 1], "the degrees of freedom grow without end; fit a Gamma")
    )


def _rice(x: Doubles) -> tuple[float, float]:
    power = (x * x).mean()

    def parameters(ratio: float) -> tuple[float, float]:  # of the signal's power to the noise's
        return math.sqrt(power * ratio / (1 + ratio)), math.sqrt(power / (2 + 2 * ratio))

    def score(ratio: float) -> float:
        nu, sigma = parameters(ratio)
        z = x * nu / sigma**2
        return (x * special.i1e(z) / special.i0e(z)).mean() / nu - 1

    if (x**4).mean() >= 2 * power**2:
        return parameters(0)
    return parameters(
        _solve(score, power / x.var() / 8, "the values fit a Rayleigh or a Normal; fit that", 10)
    )


def _triangular(x: Doubles) -> tuple[float, float, float]:
    """For given ends, the best mode is one of the values."""
    z = np.sort((x - x.min()) / np.ptp(x))
    below, above = np.arange(len(z)), np.arange(len(z))[::-1]

    def by_mode(left: float, right: float) -> Doubles:
        rise, fall = np.log(z + left), np.log(1 - z + right)
        climbs = np.cumsum(rise) - (below + 1) * rise
        drops = np.cumsum(fall[::-1])[::-1] - (above + 1) * fall
        return (climbs + drops) / len(z) - math.log(1 + left + right)

    def loss(gaps: Doubles) -> float:
        return -by_mode(*np.abs(gaps) + 1e-300).max()

    guess, options = len(z) ** -0.5, {"xatol": 1e-12, "fatol": 1e-14}
    starts = [(guess, guess), (0, guess), (guess, 0), (guess / 8, guess / 8)]
    ends = (
        optimize.minimize(loss, start, method="Nelder-Mead", options=options) for start in starts
    )
    left, right = np.abs(min(ends, key=lambda end: end.fun).x).round(10)
    mode = np.sort(x)[by_mode(left + 1e-300, right + 1e-300).argmax()]
    return x.min() - left * np.ptp(x), x.max() + right * np.ptp(x), mode


def _mean_count(x: Doubles) -> Fraction:
    return Fraction(sum(map(int, x.tolist())), len(x))


def _binomial(x: Doubles, n: Any = None) -> tuple[Any, Any]:
    if n is None or not (exact(n, "n").is_Integer and exact(n) >= max(x.max(), 1)):
        raise NoMaximum(f"the number of trials must be given; pass n={max(x.max(), 1):.0f} or more")
    return n, _mean_count(x) / int(exact(n))


def _poisson(x: Doubles) -> tuple[Fraction]:
    if not x.any():
        raise NoMaximum("every count is 0; add rows, or fit a Categorical")
    return (_mean_count(x),)


def _negative_binomial(x: Doubles) -> tuple[float, float]:
    mean, limit = x.mean(), "the variance is no larger than the mean; fit a Poisson"
    if x.var() <= mean:
        raise NoMaximum(limit)

    def score(r: float) -> float:
        return (special.digamma(x + r) - special.digamma(r)).mean() - math.log1p(mean / r)

    successes = _solve(score, mean**2 / (x.var() - mean), limit, 5)
    return successes, successes / (successes + mean)


def _categorical(x: Doubles) -> tuple[dict[int, Fraction]]:
    return ({int(k): Fraction(int(n), len(x)) for k, n in zip(*np.unique(x, return_counts=True))},)


def _pareto(x: Doubles, minimum: Any = None) -> tuple[Any, float]:
    least = x.min() if minimum is None else float(exact(minimum, "the minimum"))
    if not 0 < least <= x.min():
        raise NoMaximum(f"the minimum must be above 0 and at most {x.min():g}; change it")
    return least if minimum is None else minimum, 1 / np.log(x / least).mean()


def _chi_squared(x: Doubles) -> tuple[float]:
    return (_solve(lambda k: special.digamma(k / 2) - np.log(x / 2).mean(), np.median(x) + 1, ""),)


# What the values must be, in words and as a test.
REAL = "real", np.isfinite
POSITIVE = "above 0", lambda x: x > 0
NOT_NEGATIVE = "0 or more", lambda x: x >= 0
WHOLE = "whole numbers", lambda x: x % 1 == 0
COUNTS = "whole numbers from 0", lambda x: (x % 1 == 0) & (x >= 0)

ESTIMATORS: dict[type, tuple[tuple[str, Callable[[Doubles], Any]], Callable[..., Any]]] = {
    laws.Normal: (REAL, lambda x: (x.mean(), x.std())),
    laws.LogNormal: (POSITIVE, lambda x: (np.log(x).mean(), np.log(x).std())),
    laws.Laplace: (REAL, lambda x: (np.median(x), abs(x - np.median(x)).mean())),
    laws.Logistic: (
        REAL,
        lambda x: _location_and_scale(x, lambda z: -abs(z) - 2 * np.log1p(np.exp(-abs(z)))),
    ),
    laws.Cauchy: (REAL, _cauchy),
    laws.StudentT: (REAL, _student),
    laws.Gumbel: (REAL, _gumbel),
    laws.Exponential: (NOT_NEGATIVE, lambda x: (len(x) / x.sum(),)),
    laws.Gamma: (POSITIVE, _gamma),
    laws.ChiSquared: (POSITIVE, _chi_squared),
    laws.GammaInverse: (POSITIVE, _gamma_inverse),
    laws.GaussianInverse: (
        POSITIVE,
        lambda x: (x.mean(), 1 / ((x / x.mean() - 1) ** 2 / x).mean()),
    ),
    laws.Weibull: (POSITIVE, _weibull),
    laws.Rayleigh: (POSITIVE, lambda x: (math.sqrt((x * x).mean() / 2),)),
    laws.Maxwell: (POSITIVE, lambda x: (math.sqrt((x * x).mean() / 3),)),
    laws.Nakagami: (POSITIVE, lambda x: (_gamma(x * x)[0], (x * x).mean())),
    laws.Pareto: (POSITIVE, _pareto),
    laws.FDistribution: (POSITIVE, _fisher),
    laws.Beta: (("strictly between 0 and 1", lambda x: (x > 0) & (x < 1)), _beta),
    laws.Uniform: (REAL, lambda x: (x.min(), x.max())),
    laws.Triangular: (REAL, _triangular),
    laws.Rice: (POSITIVE, _rice),
    counts.Bernoulli: (("0 or 1", lambda x: (x == 0) | (x == 1)), lambda x: (_mean_count(x),)),
    counts.Binomial: (COUNTS, _binomial),
    counts.Poisson: (COUNTS, _poisson),
    counts.Geometric: (
        ("whole numbers from 1", lambda x: (x % 1 == 0) & (x > 0)),
        lambda x: (1 / _mean_count(x),),
    ),
    counts.NegativeBinomial: (COUNTS, _negative_binomial),
    counts.Categorical: (WHOLE, _categorical),
}
