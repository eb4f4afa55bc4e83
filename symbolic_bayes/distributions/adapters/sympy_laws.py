"""Read a random variable of sympy.stats."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Expr, Interval, oo
from sympy.stats.crv import SingleContinuousPSpace
from sympy.stats.drv import SingleDiscretePSpace
from sympy.stats.frv import SingleFiniteDistribution, SingleFinitePSpace
from sympy.stats.joint_rv import JointRandomSymbol
from sympy.stats.rv import RandomSymbol

from ..._exact.forms import without_floats
from ...errors import InvalidInput
from .. import continuous
from ..categorical import Categorical
from ..density import Density
from ..distribution import Distribution
from ..family import FAMILIES
from ..formulas.on_line import UnivariateDensity
from ..univariate import Univariate
from .operations import X, known, uniform_sum

# sympy.stats gives these a wider support than the true one.
TRUE_SUPPORTS: dict[str, Callable[[Any], Interval]] = {
    "Kumaraswamy": lambda law: Interval(0, 1),
    "Frechet": lambda law: Interval(law.m, oo),
    "PowerFunction": lambda law: Interval(law.a, law.b),
    "Davis": lambda law: Interval(law.mu, oo),
    "LogCauchy": lambda law: Interval(0, oo),
}
COUNTS = "Bernoulli", "Binomial", "Poisson", "Geometric", "NegativeBinomial"


def from_sympy(variable: Expr) -> Distribution:
    """Return the class of a random variable, or of a*variable + b."""
    if isinstance(variable, JointRandomSymbol):
        return _from_joint(variable)
    random, *others = variable.atoms(RandomSymbol)
    t = sympy.Dummy()
    line = variable.xreplace({random: t})
    is_single = type(random.pspace) in (
        SingleContinuousPSpace,
        SingleDiscretePSpace,
        SingleFinitePSpace,
    )
    is_line = line.is_polynomial(t) is True and not line.diff(t).has(t)
    if others or not is_single or not is_line or random.pspace.distribution.has(RandomSymbol):
        raise InvalidInput(
            f"{variable} is not a*X + b for one random variable X with constant parameters and no "
            "condition; give its density as a formula, or use Truncated or Mixture"
        )
    return _from_sympy_law(random.pspace.distribution) * line.diff(t) + line.xreplace({t: 0})


def _from_sympy_law(law: Any) -> Univariate:
    is_sympys = type(law).__module__.startswith("sympy.stats.")
    name = type(law).__name__.removesuffix("Distribution") if is_sympys else ""
    if name == "Gumbel" and law.minimum:
        return -continuous.Gumbel(law.beta, -law.mu)
    if name in ("Bernoulli", "Binomial") and law.args[-2:] != (1, 0):
        return Categorical(law.dict)
    if name in (*continuous.__all__, *COUNTS):  # they have the parameters of SymPy's, in order
        family = FAMILIES[name]
        return family(*law.args[: len(family.names) - len(family.defaults)])
    law = without_floats(law)
    if name == "UniformSum":
        return uniform_sum(law.n)
    if isinstance(law, SingleFiniteDistribution):
        return Categorical(law.dict)
    support = TRUE_SUPPORTS[name](law) if name in TRUE_SUPPORTS else law.set
    if X in law.free_symbols:
        raise InvalidInput("x is both the variable and a parameter; rename the parameter")
    formula = law.pdf(X)
    if formula.has(sympy.Sum, sympy.Integral, sympy.Product):
        raise InvalidInput(f"sympy.stats has no plain formula for {name}; give its density as one")
    density = UnivariateDensity(formula, X, support)
    return known(formula, support) if density.discrete else density


def _from_joint(variable: Expr) -> Distribution:
    from ..multivariate.normal import MultivariateNormal

    law = variable.pspace.distribution
    if type(law).__name__ == "MultivariateNormalDistribution":
        return MultivariateNormal(law.mu, law.sigma)
    if not law.is_Continuous or type(law).__name__ == "MultivariateBetaDistribution":
        raise InvalidInput(
            f"{type(law).__name__} is discrete or lives on a simplex, so it has no density "
            "in all its coordinates; use Independent, or a formula without the last coordinate"
        )
    size = int(variable.pspace.component_count)
    point = sympy.symbols("x y z")[:size] if size <= 3 else sympy.symbols(f"x1:{size + 1}")
    return Density(without_floats(law)(*point), point, law.set)
