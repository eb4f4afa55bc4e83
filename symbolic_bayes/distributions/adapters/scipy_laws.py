"""Read a distribution of scipy.stats."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Interval, Range, S

from ..._exact.forms import substitute
from ..._inputs.numbers import exact
from ..._inputs.parsing import parse
from ...errors import InvalidInput
from .. import continuous, discrete
from ..distribution import Distribution
from ..multivariate.normal import MultivariateNormal
from ..multivariate.student import MultivariateT
from ..univariate import Univariate
from .operations import X, affine, known, uniform_sum
from .scipy_formulas import FORMULAS, MASS_FUNCTIONS

c, d = continuous, discrete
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
    "t": c.StudentT,
    "f": c.FDistribution,
    "beta": c.Beta,
    "arcsine": lambda: c.Beta(S.Half, S.Half),
    "powerlaw": lambda a: c.Beta(a, 1),
    "irwinhall": uniform_sum,
    "bernoulli": d.Bernoulli,
    "binom": d.Binomial,
    "poisson": d.Poisson,
    "geom": d.Geometric,
    "nbinom": d.NegativeBinomial,
}
AT_SHAPE_ZERO = {"genpareto": "expon", "genextreme": "gumbel_r", "pearson3": "norm"}
# The classes of SciPy's newer interface.
CLASSES: dict[str, Callable[[Any], Distribution]] = {
    "multivariate_normal_frozen": lambda law: MultivariateNormal(law.mean, law.cov),
    "multivariate_t_frozen": lambda law: MultivariateT(law.loc, law.shape, law.df),
    "Normal": lambda law: c.Normal(law.mu, law.sigma),
    "StandardNormal": lambda law: c.Normal(0, 1),
    "Uniform": lambda law: c.Uniform(law.a, law.b),
    "Logistic": lambda law: c.Logistic(0, 1),
    "Binomial": lambda law: d.Binomial(law.n, law.p),
}


def from_scipy(law: Any) -> Distribution:
    """Return the class of a distribution with its parameters given."""
    if hasattr(law, "dist"):
        return _from_frozen(law)
    if type(law).__name__ not in CLASSES:
        raise InvalidInput(
            f"cannot read {type(law).__name__}; give a frozen distribution such as norm(0, 1) "
            "or multivariate_normal(mean, cov), or else a formula"
        )
    return CLASSES[type(law).__name__](law)


def _from_frozen(frozen: Any) -> Univariate:
    name = frozen.dist.name
    if not any(name in table for table in (SCALED, PLACED, STANDARD, FORMULAS, MASS_FUNCTIONS)):
        raise InvalidInput(
            f"scipy.stats.{name} has no formula here; give its density with Density(...)"
        )
    shapes, *place = frozen.dist._parse_args(*frozen.args, **frozen.kwds)
    *shapes, shift, scale = (
        exact(value, f"a parameter of scipy.stats.{name}") for value in (*shapes, *place)
    )
    if not frozen.support()[0] <= frozen.support()[1]:
        raise InvalidInput(
            f"scipy.stats.{name} does not allow the parameters {frozen.args} {frozen.kwds}"
        )
    if name in AT_SHAPE_ZERO and shapes == [0]:
        name, shapes = AT_SHAPE_ZERO[name], []
    if name in PLACED:
        return PLACED[name](*shapes, shift, scale)
    if name in SCALED:
        return affine(SCALED[name](*shapes, scale), shift, S.One)
    if name in STANDARD:
        return affine(STANDARD[name](*shapes), shift, scale)
    values = dict(zip(sympy.symbols("a b c d"), shapes))
    formula, low, high = (
        substitute(part, values) for part in parse(f"[{(FORMULAS | MASS_FUNCTIONS)[name]}]")
    )
    if name in MASS_FUNCTIONS:
        return known(substitute(formula, {X: X - shift}), Range(low + shift, high + shift + 1))
    support = Interval(shift + scale * low, shift + scale * high)
    return known(substitute(formula, {X: (X - shift) / scale}) / scale, support)
