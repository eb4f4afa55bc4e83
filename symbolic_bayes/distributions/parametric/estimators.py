"""Maximum likelihood for the families that have a quicker way than a general search.

An estimator maps a sample to the parameters, in order.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np
from scipy import optimize, special

from ..._inputs.numbers import exact
from ..._numerics.doubles import Doubles
from ..._numerics.roots import find_root
from .. import continuous, discrete
from ..family import Family

REACH = 16.0  # the log of the largest factor by which a shape is sought from its first guess
GAMMA_REACH = 4.0  # Thom's estimate is never so far off
RICE_REACH = 10.0  # its score tends to 0 with the signal, so further out rounding sets the sign
NEGATIVE_BINOMIAL_REACH = 5.0  # its score does so as the law nears a Poisson
ROOT_BITS = 42  # of a shape: rounding in a score blurs its further bits
LEAST_VARIATION = 1e-6  # of sd over mean: below it, a shape is lost in the rounding of logarithms
EXACT_THOM = 10**4  # from this shape on, his estimate has more digits than the equation keeps
HARDLY_VARY = "the values hardly vary; fit a Normal"
VARY_VASTLY = "the values span too many orders of magnitude; fit a Normal to their logarithms"


class NoMaximum(Exception):
    """The likelihood has no maximum. The text says why, and what to do."""


def _solve(
    score: Callable[[float], float], guess: float, limit: str, reach: float = REACH
) -> float:
    """Return the positive root of a score that has just one."""

    def in_logs(t: float) -> float:
        return float(score(guess * math.exp(t)))

    first, last = in_logs(-reach), in_logs(reach)
    if not first * last < 0:
        raise NoMaximum(limit)
    root = find_root(in_logs, -reach, reach, rising=first < 0, bits=ROOT_BITS, floor=1.0)
    return guess * math.exp(root)


def _gamma(x: Doubles) -> tuple[float, float]:
    """Solve log(shape) - digamma(shape) = log(mean) - mean log, from Thom's (1958) estimate."""
    mean = x.mean()
    ratios = x / mean
    if ratios.std() < LEAST_VARIATION:
        raise NoMaximum(HARDLY_VARY)
    gap = float((ratios - 1 - np.log(ratios)).mean())  # no term is negative, so none cancels
    if not math.isfinite(gap):
        raise NoMaximum(VARY_VASTLY)
    shape = (1 + math.sqrt(1 + 4 * gap / 3)) / (4 * gap)
    if shape < EXACT_THOM:
        shape = _solve(
            lambda k: math.log(k) - special.digamma(k) - gap, shape, HARDLY_VARY, GAMMA_REACH
        )
    return shape, mean / shape


def _beta(x: Doubles) -> tuple[float, float]:
    from scipy import stats

    if x.std() < LEAST_VARIATION * min(x.mean(), 1 - x.mean()):
        raise NoMaximum(HARDLY_VARY)
    try:
        return stats.beta.fit(x, floc=0, fscale=1)[:2]
    except stats.FitError:
        raise NoMaximum("the likelihood is too flat to climb; fit a Gamma or a Normal") from None


def _standardised(fit: Callable[[Doubles], tuple[float, float]], x: Doubles) -> tuple[float, float]:
    """Fit a location and a scale to values of order 1, for which SciPy's tolerances are meant."""
    location, scale = fit((x - x.mean()) / x.std())
    return x.mean() + x.std() * location, x.std() * scale


def _logistic(x: Doubles) -> tuple[float, float]:
    from scipy import stats

    return _standardised(stats.logistic.fit, x)


def _gumbel(x: Doubles) -> tuple[float, float]:
    from scipy import stats

    location, scale = _standardised(stats.gumbel_r.fit, x)
    return scale, location


def _gamma_inverse(x: Doubles) -> tuple[float, float]:
    shape, scale = _gamma(1 / x)
    return shape, 1 / scale


def _weibull(x: Doubles) -> tuple[float, float]:
    scale, location = _gumbel(-np.log(x))
    return math.exp(-location), 1 / scale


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
    limit = "the values fit a Rayleigh or a Normal; fit that"
    return parameters(_solve(score, power / x.var() / 8, limit, RICE_REACH))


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


def _binomial(x: Doubles, n: object = None) -> tuple[object, Fraction]:
    if n is None or not (exact(n, "n").is_Integer and exact(n) >= max(x.max(), 1)):
        raise NoMaximum(f"the number of trials must be given; pass n={max(x.max(), 1):.0f} or more")
    return n, _mean_count(x) / int(exact(n))


def _negative_binomial(x: Doubles) -> tuple[float, float]:
    mean, limit = x.mean(), "the variance is no larger than the mean; fit a Poisson"
    if x.var() <= mean:
        raise NoMaximum(limit)

    def score(r: float) -> float:
        return (special.digamma(x + r) - special.digamma(r)).mean() - math.log1p(mean / r)

    successes = _solve(score, mean**2 / (x.var() - mean), limit, NEGATIVE_BINOMIAL_REACH)
    return successes, successes / (successes + mean)


def _pareto(x: Doubles, minimum: object = None) -> tuple[object, float]:
    least = x.min() if minimum is None else float(exact(minimum, "the minimum"))
    if not 0 < least <= x.min():
        raise NoMaximum(f"the minimum must be above 0 and at most {x.min():g}; change it")
    return least if minimum is None else minimum, 1 / np.log(x / least).mean()


def _chi_squared(x: Doubles) -> tuple[float]:
    mean_log = np.log(x / 2).mean()
    return (_solve(lambda k: special.digamma(k / 2) - mean_log, np.median(x) + 1, VARY_VASTLY),)


ESTIMATORS: dict[type[Family], Callable[..., Sequence[object]]] = {
    continuous.Normal: lambda x: (x.mean(), x.std()),
    continuous.LogNormal: lambda x: (np.log(x).mean(), np.log(x).std()),
    continuous.Laplace: lambda x: (np.median(x), abs(x - np.median(x)).mean()),
    continuous.Logistic: _logistic,
    continuous.Gumbel: _gumbel,
    continuous.Exponential: lambda x: (len(x) / x.sum(),),
    continuous.Gamma: _gamma,
    continuous.ChiSquared: _chi_squared,
    continuous.GammaInverse: _gamma_inverse,
    continuous.GaussianInverse: lambda x: (x.mean(), 1 / ((x / x.mean() - 1) ** 2 / x).mean()),
    continuous.Weibull: _weibull,
    continuous.Rayleigh: lambda x: (math.sqrt((x * x).mean() / 2),),
    continuous.Maxwell: lambda x: (math.sqrt((x * x).mean() / 3),),
    continuous.Nakagami: lambda x: (_gamma(x * x)[0], (x * x).mean()),
    continuous.Pareto: _pareto,
    continuous.Beta: _beta,
    continuous.Uniform: lambda x: (x.min(), x.max()),
    continuous.Triangular: _triangular,
    continuous.Rice: _rice,
    discrete.Bernoulli: lambda x: (_mean_count(x),),
    discrete.Binomial: _binomial,
    discrete.Poisson: lambda x: (_mean_count(x),),
    discrete.Geometric: lambda x: (1 / _mean_count(x),),
    discrete.NegativeBinomial: _negative_binomial,
}
