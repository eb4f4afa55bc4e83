"""Read a distribution of scipy.stats."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import sympy
from scipy import stats
from sympy import Expr, Interval, Range, S, oo

from ..._exact.forms import substitute
from ..._inputs.numbers import exact
from ..._inputs.parsing import parse
from ...errors import InvalidInput
from .. import continuous, discrete
from ..categorical import Categorical
from ..distribution import Distribution
from ..kernel_density import KernelDensity
from ..mixtures import Mixture, UnivariateMixture
from ..multivariate.normal import MultivariateNormal
from ..multivariate.student import MultivariateT
from ..pointwise.noncentral_t_and_skellam import NoncentralT, Skellam
from ..transformed import Truncated
from ..univariate import Univariate, on_the_line
from .operations import X, known, uniform_sum
from .scipy_formulas import FORMULAS, MASS_FUNCTIONS

c, d = continuous, discrete


def _noncentral_t(dof: Expr, noncentrality: Expr) -> Univariate:
    if dof is oo:
        return c.Normal(noncentrality, 1)
    return NoncentralT(dof, noncentrality) if noncentrality else c.StudentT(dof)


def _variance_ratio(top: Expr, bottom: Expr) -> Univariate:
    if (top is oo) == (bottom is oo):
        return c.FDistribution(top, bottom)
    return c.Gamma(top / 2, 2 / top) if bottom is oo else c.GammaInverse(bottom / 2, bottom / 2)


def _discrete_laplace(decay: Expr) -> Univariate:
    ratio = sympy.exp(-decay)
    sides = [-d.Geometric(1 - ratio), d.NegativeBinomial(1, 1 - ratio)]
    return UnivariateMixture(sides, [ratio / (1 + ratio), 1 / (1 + ratio)])


# From scipy's shapes, then its scale. These hold when loc is 0.
SCALED: dict[str, Callable[..., Univariate]] = {
    "expon": lambda s: c.Exponential(1 / s),
    "gamma": c.Gamma,
    "erlang": c.Gamma,
    "chi2": lambda k, s: c.ChiSquared(k) if s == 1 else c.Gamma(k / 2, 2 * s),
    "chi": lambda k, s: c.Nakagami(k / 2, k * s**2),
    "halfnorm": lambda s: c.Nakagami(S.Half, s**2),
    "lognorm": lambda k, s: c.LogNormal(sympy.log(s), k),
    "gibrat": lambda s: c.LogNormal(sympy.log(s), 1),
    "invgamma": c.GammaInverse,
    "levy": lambda s: c.GammaInverse(S.Half, s / 2),
    "invgauss": lambda m, s: c.GaussianInverse(m * s, s),
    "wald": lambda s: c.GaussianInverse(s, s),
    "weibull_min": lambda k, s: c.Weibull(s, k),
    "rayleigh": c.Rayleigh,
    "maxwell": c.Maxwell,
    "nakagami": lambda k, s: c.Nakagami(k, s**2),
    "pareto": lambda k, s: c.Pareto(s, k),
    "rice": lambda b, s: c.Rice(b * s, s),
}
# From scipy's shapes, then its loc and its scale.
PLACED: dict[str, Callable[..., Univariate]] = {
    "norm": c.Normal,
    "laplace": c.Laplace,
    "logistic": c.Logistic,
    "cauchy": c.Cauchy,
    "gumbel_r": lambda m, s: c.Gumbel(s, m),
    "uniform": lambda m, s: c.Uniform(m, m + s),
    "triang": lambda k, m, s: c.Triangular(m, m + s, m + k * s),
}
# From scipy's shapes alone.
STANDARD: dict[str, Callable[..., Univariate]] = {
    "t": lambda n: c.Normal(0, 1) if n is oo else c.StudentT(n),
    "ncx2": c.NoncentralChiSquared,
    "nct": _noncentral_t,
    "truncnorm": lambda a, b: Truncated(c.Normal(0, 1), a, b),
    "truncexpon": lambda b: Truncated(c.Exponential(1), 0, b),
    "truncweibull_min": lambda k, a, b: Truncated(c.Weibull(1, k), a, b),
    "skellam": Skellam,
    "dlaplace": _discrete_laplace,
    "f": _variance_ratio,
    "beta": c.Beta,
    "arcsine": lambda: c.Beta(S.Half, S.Half),
    "powerlaw": lambda a: c.Beta(a, 1),
    "irwinhall": uniform_sum,
    "bernoulli": d.Bernoulli,
    "binom": lambda n, p: d.Binomial(n, p) if n else Categorical({0: 1}),
    "poisson": d.Poisson,
    "geom": d.Geometric,
    "nbinom": d.NegativeBinomial,
}
AT_SHAPE_ZERO = {"genpareto": "expon", "genextreme": "gumbel_r", "pearson3": "norm"}
# SciPy's other types, by name, since most of them cannot be imported from a public module.
TYPES: dict[str, Callable[[Any], Distribution]] = {
    "multivariate_normal_frozen": lambda law: MultivariateNormal(law.mean, law.cov),
    "multivariate_t_frozen": lambda law: MultivariateT(law.loc, law.shape, law.df),
    "gaussian_kde": lambda law: _kernel_estimate(law),
    "rv_histogram": lambda law: _from_frozen(law()),
    "rv_sample": lambda law: _from_frozen(law()),
    "Normal": lambda law: c.Normal(law.mu, law.sigma),
    "StandardNormal": lambda law: c.Normal(0, 1),
    "Uniform": lambda law: c.Uniform(law.a, law.b),
    "Logistic": lambda law: c.Logistic(0, 1),
    "Binomial": lambda law: d.Binomial(law.n, law.p),
    "Mixture": lambda law: Mixture(list(map(from_scipy, law.components)), law.weights),
    "ShiftedScaledDistribution": lambda law: _inner(law) * law.scale + law.loc,
    "TruncatedDistribution": lambda law: Truncated(_inner(law), law.lb, law.ub),
}
CIRCULAR = ("vonmises", "wrapcauchy")
MAX_KERNELS = 5000  # of an estimate that must be held as a mixture


def from_scipy(law: Any) -> Distribution:
    """Return the class of a distribution with its parameters given."""
    if isinstance(law, stats.distributions.rv_frozen):
        return _from_frozen(law)
    kind = type(law)
    if not kind.__module__.startswith("scipy.stats.") or kind.__name__ not in TYPES:
        raise InvalidInput(
            f"cannot read {kind.__name__}; give a frozen distribution such as norm(0, 1) "
            "or multivariate_normal(mean, cov), or else a formula"
        )
    return TYPES[kind.__name__](law)


def _inner(law: Any) -> Univariate:
    return on_the_line(from_scipy(law._dist), "a transformation")


def _kernel_estimate(estimate: Any) -> Distribution:
    if estimate.d == 1 and np.ptp(estimate.weights) == 0:
        return KernelDensity(estimate.dataset[0], float(estimate.covariance[0, 0]) ** 0.5)
    if estimate.n > MAX_KERNELS:
        raise InvalidInput(f"this gaussian_kde may have {MAX_KERNELS:,} points at most; thin them")
    kernels = [MultivariateNormal(point, estimate.covariance) for point in estimate.dataset.T]
    return Mixture(kernels, estimate.weights)


def _histogram(law: Any) -> Univariate:
    """SciPy keeps the counts and the heights, but not whether it divided by the widths."""
    counts, edges = ([exact(value, "a histogram") for value in part] for part in law._histogram)
    bins = list(pairwise(edges))
    masses = [count * (high - low) for count, (low, high) in zip(counts, bins)]
    densities = np.array(counts, float) / float(sum(masses))
    if not np.allclose(densities, law._hpdf[1:-1], rtol=1e-9, atol=0):
        masses = counts
    total = sum(masses)
    return UnivariateMixture([c.Uniform(*ends) for ends in bins], [mass / total for mass in masses])


def _name_of(family: Any) -> str:
    """Return the name of one of SciPy's own families. Any other may carry any name."""
    name = str(family.name)
    if type(family) is not type(vars(stats).get(name)):
        raise InvalidInput(
            f"{type(family).__name__} is not one of SciPy's own distributions; "
            "give its density with Density(...), or declare a Family"
        )
    if not any(name in table for table in (SCALED, PLACED, STANDARD, FORMULAS, MASS_FUNCTIONS)):
        raise InvalidInput(
            f"scipy.stats.{name} has no formula here; give its density with Density(...)"
        )
    return name


def _from_frozen(frozen: Any) -> Univariate:
    family = frozen.dist
    shapes, *location_and_scale = family._parse_args(*frozen.args, **frozen.kwds)
    what = f"a parameter of scipy.stats.{family.name}"
    shapes = [exact(value, what, infinite=True) for value in shapes]
    shift, scale = (exact(value, what) for value in location_and_scale)
    if not frozen.support()[0] <= frozen.support()[1]:
        raise InvalidInput(
            f"scipy.stats.{family.name} does not allow the parameters {frozen.args} {frozen.kwds}"
        )
    if type(family) is stats.rv_histogram:
        return _histogram(family) * scale + shift
    if type(family) is type(stats.rv_discrete(values=([0], [1]))):
        return Categorical(dict(zip(family.xk.tolist(), family.pk))) + shift
    name = _name_of(family)
    if name in AT_SHAPE_ZERO and shapes == [0]:
        name, shapes = AT_SHAPE_ZERO[name], []
    if name == "truncpareto" and shapes[0] > 0:
        return Truncated(c.Pareto(1, shapes[0]), 1, shapes[1]) * scale + shift
    if name in PLACED:
        return PLACED[name](*shapes, shift, scale)
    if name in SCALED:
        return SCALED[name](*shapes, scale) + shift
    if name in STANDARD:
        law = STANDARD[name](*shapes)
        return law if (scale, shift) == (1, 0) else law * scale + shift  # moving it checks it
    return _from_formula(name, shapes, shift, scale)


def _from_formula(name: str, shapes: list[Expr], shift: Expr, scale: Expr) -> Univariate:
    values = dict(zip(sympy.symbols("a b c d"), shapes))
    parts = parse(f"[{(FORMULAS | MASS_FUNCTIONS)[name]}]")
    assert isinstance(parts, list)
    formula, low, high = (substitute(part, values) for part in parts)
    if any(shape.is_infinite for shape in shapes) or formula.has(S.NaN, S.ComplexInfinity):
        raise InvalidInput(
            f"the formula of scipy.stats.{name} does not hold at the limiting shapes {shapes}; "
            "give the distribution that it tends to"
        )
    if name in MASS_FUNCTIONS:
        if not shift.is_Integer:
            raise InvalidInput(f"a count must stay whole, but loc is {shift}; use a whole number")
        return known(substitute(formula, {X: X - shift}), Range(low + shift, high + shift + 1))
    density = substitute(formula, {X: (X - shift) / scale}) / scale
    support = Interval(shift + scale * low, shift + scale * high)
    return known(density, support, is_periodic=name in CIRCULAR)
