"""Read a random variable of sympy.stats."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Expr, Interval, S, oo

from ..._exact.forms import without_floats
from ..._inputs.numbers import exact
from ...errors import InvalidInput
from .. import continuous, discrete
from ..density import Density
from ..distribution import Distribution
from ..family import FAMILIES
from ..univariate import Univariate
from .operations import X, affine, known, uniform_sum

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
    from sympy.stats.joint_rv import JointRandomSymbol
    from sympy.stats.rv import random_symbols

    if isinstance(variable, JointRandomSymbol):
        return _from_joint(variable)
    found = random_symbols(variable)
    law = getattr(found[0].pspace, "distribution", None)
    slope = variable.xreplace({found[0]: X}).diff(X)
    if len(found) > 1 or law is None or slope.has(X):
        raise InvalidInput(
            f"{variable} is not a single random variable; give its density as a formula"
        )
    shift = variable.xreplace({found[0]: 0})
    return affine(_from_sympy_law(law), exact(shift), exact(slope))


def _from_sympy_law(law: Any) -> Univariate:
    name = type(law).__name__.removesuffix("Distribution")
    if name == "Gumbel" and law.minimum:
        return affine(continuous.Gumbel(law.beta, -law.mu), S.Zero, S.NegativeOne)
    if name in ("Bernoulli", "Binomial") and law.args[-2:] != (1, 0):
        return discrete.Categorical(law.dict)
    if family := FAMILIES.get(name) or FAMILIES.get(f"{name}Distribution"):
        return family(*law.args[: len(family.names) - len(family.defaults)])
    law = without_floats(law)
    if name == "UniformSum":
        return uniform_sum(law.n)
    if hasattr(law, "dict"):
        return discrete.Categorical(law.dict)
    support = TRUE_SUPPORTS[name](law) if name in TRUE_SUPPORTS else law.set
    formula = law.pdf(X)
    if formula.has(sympy.Sum, sympy.Integral, sympy.Product):
        raise InvalidInput(f"sympy.stats has no plain formula for {name}; give its density as one")
    density = Density(formula, X, support)
    return known(formula, support) if density.discrete else density


def _from_joint(variable: Expr) -> Distribution:
    from ..multivariate.normal import MultivariateNormal

    law = variable.pspace.distribution
    if type(law).__name__ == "MultivariateNormalDistribution":
        return MultivariateNormal(law.mu, law.sigma)
    if not law.is_Continuous or type(law).__name__ == "MultivariateBetaDistribution":
        raise InvalidInput(
            f"{type(law).__name__} is discrete or lives on a simplex, so it has no density in all its "
            "coordinates; use Independent, or a formula without the last coordinate"
        )
    size = int(variable.pspace.component_count)
    point = sympy.symbols("x y z")[:size] if size <= 3 else sympy.symbols(f"x1:{size + 1}")
    return Density(without_floats(law)(*point), point, law.set)
