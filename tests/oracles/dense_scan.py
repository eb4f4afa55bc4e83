"""Random problems from the whole catalogue, and an oracle from SciPy's densities alone."""

import math

import numpy as np
import sympy
from scipy import stats

import symbolic_bayes as sb

# From a place m, a size s and two shapes: our class and SciPy's.
CONTINUOUS = {
    "Normal": lambda m, s, a, b: (sb.Normal(m, s), stats.norm(m, s)),
    "LogNormal": lambda m, s, a, b: (
        sb.LogNormal(mu := round(math.log(s), 3), a / 4),
        stats.lognorm(a / 4, 0, math.exp(mu)),
    ),
    "Laplace": lambda m, s, a, b: (sb.Laplace(m, s), stats.laplace(m, s)),
    "Logistic": lambda m, s, a, b: (sb.Logistic(m, s), stats.logistic(m, s)),
    "Cauchy": lambda m, s, a, b: (sb.Cauchy(m, s), stats.cauchy(m, s)),
    "StudentT": lambda m, s, a, b: (sb.StudentT(a), stats.t(a)),
    "Gumbel": lambda m, s, a, b: (sb.Gumbel(s, m), stats.gumbel_r(m, s)),
    "Exponential": lambda m, s, a, b: (
        sb.Exponential(1 / sympy.Rational(repr(s))),
        stats.expon(0, s),
    ),
    "Gamma": lambda m, s, a, b: (sb.Gamma(a, s), stats.gamma(a, 0, s)),
    "ChiSquared": lambda m, s, a, b: (sb.ChiSquared(a), stats.chi2(a)),
    "GammaInverse": lambda m, s, a, b: (sb.GammaInverse(a, s), stats.invgamma(a, 0, s)),
    "GaussianInverse": lambda m, s, a, b: (
        sb.GaussianInverse(s, a * s),
        stats.invgauss(1 / a, 0, a * s),
    ),
    "Weibull": lambda m, s, a, b: (sb.Weibull(s, a), stats.weibull_min(a, 0, s)),
    "Rayleigh": lambda m, s, a, b: (sb.Rayleigh(s), stats.rayleigh(0, s)),
    "Maxwell": lambda m, s, a, b: (sb.Maxwell(s), stats.maxwell(0, s)),
    "Nakagami": lambda m, s, a, b: (sb.Nakagami(a, s * s), stats.nakagami(a, 0, s)),
    "Pareto": lambda m, s, a, b: (sb.Pareto(s, a), stats.pareto(a, 0, s)),
    "FDistribution": lambda m, s, a, b: (sb.FDistribution(a, b), stats.f(a, b)),
    "Beta": lambda m, s, a, b: (sb.Beta(a, b), stats.beta(a, b)),
    "Uniform": lambda m, s, a, b: (sb.Uniform(m, m + s), stats.uniform(m, s)),
    "Triangular": lambda m, s, a, b: (
        sb.Triangular(m, m + s, m + s * (a / 8)),
        stats.triang(a / 8, m, s),
    ),
    "Rice": lambda m, s, a, b: (sb.Rice(a * s, s), stats.rice(a, 0, s)),
}
DISCRETE = {
    "Bernoulli": lambda n, p, r: (sb.Bernoulli(p), stats.bernoulli(p)),
    "Binomial": lambda n, p, r: (sb.Binomial(n, p), stats.binom(n, p)),
    "Poisson": lambda n, p, r: (sb.Poisson(r), stats.poisson(r)),
    "Geometric": lambda n, p, r: (sb.Geometric(p), stats.geom(p)),
    "NegativeBinomial": lambda n, p, r: (sb.NegativeBinomial(r, p), stats.nbinom(r, p)),
    "Categorical": lambda n, p, r: (
        sb.Categorical([sympy.Rational(1, n)] * n),
        stats.randint(0, n),
    ),
}


def random_class(rng, scale=1.0, discrete=False, typed=False):
    """Return one of our classes, and its components in SciPy as (weight, distribution)."""
    places = rng.choice([0, 1, 1, 2, 3])

    def number(low, high):
        return round(rng.uniform(low, high), places) or 1.0

    if discrete:
        ours, theirs = rng.choice(list(DISCRETE.values()))(
            rng.randint(1, 40), rng.randint(1, 19) / 20, number(0.2, 20)
        )
        return ours, [(1, theirs)]
    m, s = (float(f"{value * scale:.6g}") for value in (number(-3, 3), number(0.3, 3)))
    ours, theirs = rng.choice(list(CONTINUOUS.values()))(m, s, number(0.5, 7), number(0.5, 7))
    return sb.Density(ours.density(sympy.Symbol("x"))) if typed else ours, [(1, theirs)]


def random_problem(rng, count=2, scale=1.0, discrete=False, mixtures=0.0, typed=0.0):
    """Return the arguments of a Problem, and for each class its weighted components in SciPy."""
    classes, truth = [], []
    weights = [rng.randint(1, 5) for _ in range(count)]
    for weight in weights:
        size = rng.randint(2, 3) if rng.random() < mixtures else 1
        parts = [random_class(rng, scale, discrete, rng.random() < typed) for _ in range(size)]
        classes.append(sb.Mixture([ours for ours, _ in parts]) if size > 1 else parts[0][0])
        truth.append([(weight / sum(weights) / size, law) for _, ((_, law),) in parts])
    return (classes, [sympy.Rational(weight, sum(weights)) for weight in weights]), truth


def log_heights(truth, x):
    def log(law):
        return law.logpmf(x) if hasattr(law, "pmf") else law.logpdf(x)

    return np.array(
        [np.logaddexp.reduce([math.log(w) + log(law) for w, law in parts]) for parts in truth]
    )


def check_against_scan(problem, truth):
    """The winner at thousands of points, and the error from SciPy's masses between crossings."""
    laws = [law for parts in truth for _, law in parts]
    discrete = hasattr(laws[0], "pmf")
    with np.errstate(all="ignore"):
        tails = np.concatenate([np.geomspace(1e-13, 0.01, 40), np.linspace(0.01, 0.5, 150)])
        x = (
            np.arange(-300.0, 3000.0)
            if discrete
            else np.concatenate([f(tails) for law in laws for f in (law.ppf, law.isf)])
        )
        x = np.unique(x[np.isfinite(x)])
        if not discrete:
            x = np.unique(
                [x[:-1] + np.diff(x) * share for share in (0.013, 0.26, 0.51, 0.76, 0.987)]
            )
        logs = log_heights(truth, x)
        best, second = np.sort(logs, axis=0)[:-3:-1]
        ends = np.array(
            [end for law in laws for end in law.support() if np.isfinite(end)] or [np.inf]
        )
        inner = discrete | (np.abs(x[:, None] - ends).min(axis=1) > 1e-9 * np.abs(x))
        clear = (best - second > 1e-7) & (best > -600) & np.isfinite(best) & inner
        winners = logs.argmax(axis=0)
        wrong = np.flatnonzero(problem.classify(x[clear]) != winners[clear])
        assert not len(wrong), f"wrong winner at {x[clear][wrong[:3]]}"
        wanted = (
            _summed(logs)
            if discrete
            else _between_crossings(truth, x[best > -np.inf], winners[best > -np.inf])
        )
    found = float(problem.error_value())
    assert abs(found - wanted) <= 1e-7 * wanted + 1e-9, f"error {found}, not {wanted}"


def _summed(logs):
    return np.exp(np.sort(logs, axis=0)[:-1]).sum()


def _between_crossings(truth, x, winners):
    for _ in range(12):  # zoom in on each change of winner, which may turn out to be several
        changes = np.flatnonzero(np.diff(winners))
        finer = np.linspace(x[changes], x[changes + 1], 33).ravel()
        x = np.unique([x[0], *finer, x[-1]])
        logs = log_heights(truth, x)
        x, winners = x[logs.max(axis=0) > -np.inf], logs.argmax(axis=0)[logs.max(axis=0) > -np.inf]
    changes = np.flatnonzero(np.diff(winners))
    edges, owners = np.array([-np.inf, *x[changes + 1], np.inf]), winners[[0, *changes + 1]]
    return sum(
        w * np.diff(law.cdf(edges))[owners != k].sum()
        for k, parts in enumerate(truth)
        for w, law in parts
    )
