"""Random classes beyond the plain families, each with a twin that SciPy evaluates."""

import numpy as np
from scipy import stats

import symbolic_bayes as sb

from .dense_scan import random_class


class Moved:
    """scale*X + shift, for a frozen law of SciPy."""

    def __init__(self, law, scale, shift):
        self.law, self.scale, self.shift = law, scale, shift

    def logpdf(self, x):
        return self.law.logpdf((x - self.shift) / self.scale) - np.log(abs(self.scale))

    def cdf(self, x):
        return (self.law.cdf if self.scale > 0 else self.law.sf)((x - self.shift) / self.scale)

    def ppf(self, p):
        return self.shift + self.scale * (self.law.ppf if self.scale > 0 else self.law.isf)(p)

    def isf(self, p):
        return self.shift + self.scale * (self.law.isf if self.scale > 0 else self.law.ppf)(p)

    def support(self):
        return sorted(self.shift + self.scale * end for end in self.law.support())


class Cut:
    """A frozen law of SciPy, given that it lies between two points of its support."""

    def __init__(self, law, low, high):
        self.law, self.low, self.high = law, low, high
        self.below, self.mass = law.cdf(low), law.cdf(high) - law.cdf(low)

    def logpdf(self, x):
        inside = (self.low <= x) & (x <= self.high)
        return np.where(inside, self.law.logpdf(x) - np.log(self.mass), -np.inf)

    def cdf(self, x):
        return np.clip((self.law.cdf(x) - self.below) / self.mass, 0, 1)

    def ppf(self, p):
        return self.law.ppf(self.below + p * self.mass)

    def isf(self, p):
        return self.ppf(1 - p)

    def support(self):
        return self.low, self.high


def _number(rng, low, high):
    return round(rng.uniform(low, high), rng.choice([0, 1, 2, 3])) or 1.0


def plain(rng):
    ours, ((_, theirs),) = random_class(rng)
    return ours, theirs


def moved(rng):
    ours, theirs = plain(rng)
    scale, shift = _number(rng, -3, 3), _number(rng, -3, 3)
    return scale * ours + shift, Moved(theirs, scale, shift)


def truncated(rng):
    ours, theirs = plain(rng)
    shares = rng.uniform(0.05, 0.4), rng.uniform(0.6, 0.99)
    low, high = (float(f"{theirs.ppf(share):.4g}") for share in shares)
    return sb.Truncated(ours, low, high), Cut(theirs, low, high)


def noncentral(rng):
    size = rng.choice([1, 1, 1, 10, 100])
    dof, centrality = size * _number(rng, 0.5, 8), size * _number(rng, 0.5, 8)
    return sb.NoncentralChiSquared(dof, centrality), stats.ncx2(dof, centrality)


def noncentral_t(rng):
    law = stats.nct(_number(rng, 1, 12), _number(rng, -3, 3))
    return law, law


def histogram(rng):
    edges = np.cumsum([rng.randint(-3, 1), *(rng.randint(1, 8) / 4 for _ in range(6))])
    law = stats.rv_histogram(([rng.randint(1, 9) for _ in range(6)], edges), density=False)
    return law, law


def chi_squared_sum(rng):
    """A normal plus an exponential, which is a sum that SciPy knows."""
    weight, sd, offset = _number(rng, 0.3, 2), _number(rng, 0.5, 2), _number(rng, -3, 3)
    ours = sb.GeneralizedChiSquared([weight], [2], sd=sd, offset=offset)
    return ours, stats.exponnorm(2 * weight / sd, offset, sd)


KINDS = [plain] * 4 + [moved, truncated] * 3 + [noncentral, histogram] * 2
KINDS += [noncentral_t, chi_squared_sum]


def derived_problem(rng):
    """Return classes and priors, and for each class its weighted components in SciPy."""
    weights = [rng.randint(1, 5) for _ in range(rng.choice([2, 2, 2, 2, 3]))]
    are_counts = rng.random() < 0.05
    classes, truth = [], []
    for weight in weights:
        if are_counts:
            law = stats.skellam(_number(rng, 0.5, 20), _number(rng, 0.5, 20))
            parts = [(law, law)]
        else:
            parts = [rng.choice(KINDS)(rng) for _ in range(rng.choice([1] * 6 + [2]))]
        classes.append(sb.Mixture([ours for ours, _ in parts]) if parts[1:] else parts[0][0])
        truth.append([(weight / sum(weights) / len(parts), theirs) for _, theirs in parts])
    return (classes, [f"{weight}/{sum(weights)}" for weight in weights]), truth
