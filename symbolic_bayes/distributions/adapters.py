"""Read the one-dimensional distributions of sympy.stats, scipy.stats and statistics."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Expr, Interval, Range, S, oo

from ..errors import InvalidInput
from ..symbolic.forms import substitute
from ..symbolic.numbers import exact, without_floats
from ..symbolic.parsing import parse
from . import continuous, discrete
from .counts import counts
from .density import Density
from .distribution import Distribution
from .family import Family
from .scipy_formulas import FORMULAS, MASS_FUNCTIONS

FAMILIES: dict[str, type[Family]] = {
    name: family
    for module in (continuous, discrete)
    for name, family in vars(module).items()
    if isinstance(family, type) and issubclass(family, Family) and family.names
}
_X = sympy.Symbol("x")
# sympy.stats gives these a wider support than the true one.
TRUE_SUPPORTS: dict[str, Callable[[Any], Interval]] = {
    "Kumaraswamy": lambda law: Interval(0, 1),
    "Frechet": lambda law: Interval(law.m, oo),
    "PowerFunction": lambda law: Interval(law.a, law.b),
    "Davis": lambda law: Interval(law.mu, oo),
    "LogCauchy": lambda law: Interval(0, oo),
}


def from_sympy(variable: Expr) -> Distribution:
    """Return the class of a random variable, or of a*variable + b."""
    from sympy.stats.rv import random_symbols

    found = random_symbols(variable)
    law = getattr(found[0].pspace, "distribution", None)
    slope = variable.xreplace({found[0]: _X}).diff(_X)
    if len(found) > 1 or law is None or slope.has(_X):
        raise InvalidInput(f"{variable} is not a single random variable; give its density as a formula")
    shift = variable.xreplace({found[0]: 0})
    return affine(_from_sympy_law(law), exact(shift), exact(slope))


def _from_sympy_law(law: Any) -> Distribution:
    name = type(law).__name__.removesuffix("Distribution")
    if name == "Gumbel" and law.minimum:
        return affine(continuous.Gumbel(law.beta, -law.mu), S.Zero, S.NegativeOne)
    if name in ("Bernoulli", "Binomial") and law.args[-2:] != (1, 0):
        return discrete.Categorical(law.dict)
    if family := FAMILIES.get(name) or FAMILIES.get(f"{name}Distribution"):
        return family(*law.args[: len(family.names)])
    law = without_floats(law)
    if hasattr(law, "dict"):
        return discrete.Categorical(law.dict)
    support = TRUE_SUPPORTS[name](law) if name in TRUE_SUPPORTS else law.set
    formula = law.pdf(_X)
    if formula.has(sympy.Sum, sympy.Integral, sympy.Product):
        raise InvalidInput(f"sympy.stats has no plain formula for {name}; give its density as one")
    density = Density(formula, _X, support)
    return counts(density, trusted=True) if density.discrete else density


def affine(standard: Distribution, shift: Expr, scale: Expr) -> Distribution:
    """Return the class of shift + scale*X."""
    if shift == 0 and scale == 1:
        return standard
    if isinstance(standard, continuous.Normal):
        return continuous.Normal(shift + scale * standard.mean, abs(scale) * standard.sd)
    if not standard.discrete:
        return Density(standard.density((_X - shift) / scale) / abs(scale), _X)
    if not shift.is_Integer or scale != 1:
        raise InvalidInput("a discrete class can be shifted only by a whole number; use Categorical")
    least, beyond = standard.terms[0].kernel.low, standard.terms[-1].kernel.high
    support = Range(int(least) + shift, oo if type(beyond) is float else int(beyond) + shift)
    formula = standard.density(_X - shift)
    endless = formula.is_Piecewise and type(beyond) is float
    return counts(Density(formula.args[0].expr if endless else formula, _X, support), trusted=True)


c, d = continuous, discrete
# From scipy's shapes, then its scale. These hold when loc is 0.
SCALED: dict[str, Callable[..., Distribution]] = {
    "expon": lambda s: c.Exponential(1 / s),
    "gamma": c.Gamma,
    "erlang": c.Gamma,
    "chi2": lambda k, s: c.ChiSquared(k) if s == 1 else c.Gamma(k / 2, 2 * s),
    "chi": lambda k, s: c.Nakagami(k / 2, k * s**2),
    "halfnorm": lambda s: c.Nakagami(S.Half, s**2),
    "lognorm": lambda k, s: c.LogNormal(sympy.log(s), k),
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
PLACED: dict[str, Callable[..., Distribution]] = {
    "norm": c.Normal,
    "laplace": c.Laplace,
    "logistic": c.Logistic,
    "cauchy": c.Cauchy,
    "gumbel_r": lambda m, s: c.Gumbel(s, m),
    "uniform": lambda m, s: c.Uniform(m, m + s),
    "triang": lambda k, m, s: c.Triangular(m, m + s, m + k * s),
}
# From scipy's shapes alone.
STANDARD: dict[str, Callable[..., Distribution]] = {
    "t": c.StudentT,
    "f": c.FDistribution,
    "beta": c.Beta,
    "arcsine": lambda: c.Beta(S.Half, S.Half),
    "powerlaw": lambda a: c.Beta(a, 1),
    "bernoulli": d.Bernoulli,
    "binom": d.Binomial,
    "poisson": d.Poisson,
    "geom": d.Geometric,
    "nbinom": d.NegativeBinomial,
}


def from_scipy(frozen: Any) -> Distribution:
    """Return the class of a frozen distribution."""
    name = frozen.dist.name
    if not any(name in table for table in (SCALED, PLACED, STANDARD, FORMULAS, MASS_FUNCTIONS)):
        raise InvalidInput(f"scipy.stats.{name} has no formula here; give its density with Density(...)")
    shapes, *place = frozen.dist._parse_args(*frozen.args, **frozen.kwds)
    *shapes, shift, scale = (
        exact(value, f"a parameter of scipy.stats.{name}") for value in (*shapes, *place)
    )
    if not frozen.support()[0] <= frozen.support()[1]:
        raise InvalidInput(f"scipy.stats.{name} does not allow the parameters {frozen.args} {frozen.kwds}")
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
        support = Range(low + shift, high + shift + 1)
        return counts(Density(substitute(formula, {_X: _X - shift}), _X, support), trusted=True)
    support = Interval(shift + scale * low, shift + scale * high)
    return Density(substitute(formula, {_X: (_X - shift) / scale}) / scale, _X, support)
