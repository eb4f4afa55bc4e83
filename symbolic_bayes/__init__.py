"""Exact Bayes decision boundaries, and the Bayes error as a formula and to any precision."""

from importlib import import_module
from typing import Any

from ._exact.nodes import Root
from ._exact.special import BetaI, GammaP, GammaQ, Phi, PhiInverse
from ._solvers.spec import REJECT
from .distributions.continuous import (
    Beta,
    Cauchy,
    ChiSquared,
    Exponential,
    FDistribution,
    Gamma,
    GammaInverse,
    GaussianInverse,
    Gumbel,
    Laplace,
    Logistic,
    LogNormal,
    Maxwell,
    Nakagami,
    Normal,
    Pareto,
    Rayleigh,
    Rice,
    StudentT,
    Triangular,
    Uniform,
    Weibull,
)
from .distributions.density import Density
from .distributions.discrete import (
    Bernoulli,
    Binomial,
    Categorical,
    Geometric,
    NegativeBinomial,
    Poisson,
)
from .distributions.mixtures import Mixture
from .errors import InvalidInput, NoClosedForm, Undecided
from .problem import Problem

# Each of these is loaded from its module on first use, which keeps the import quick.
_LAZY = {
    "MultivariateNormal": "distributions.multivariate.normal",
    "Independent": "distributions.multivariate.joint",
    "GeneralizedChiSquared": "distributions.generalized_chi_squared",
    "OwenT": "_exact.owen",
    "quadric": "_solvers.space.quadrics",
    **dict.fromkeys(["Nhandang", "g_max", "saiso"], "maple"),
    "explain": "teaching",
    "plot": "plots",
    "export": "exporting",
    "sweep": "analysis",
}
_PACKAGES = ("detection", "genetic", "learning", "regression")
__all__ = [name for name in dir() if name[0].isupper() and name != "Any"] + [*_LAZY]


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f".{name}", __name__)
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LAZY[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted([*__all__, *_PACKAGES])
