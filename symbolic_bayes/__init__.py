"""Exact Bayes decision boundaries, and the Bayes error as a formula and to any precision."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._exact.constants import Root
from ._exact.special import BetaI, GammaP, GammaQ, Phi, PhiInverse
from ._solvers.spec import REJECT
from .distributions.categorical import Categorical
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
    NoncentralChiSquared,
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
    Geometric,
    NegativeBinomial,
    Poisson,
)
from .distributions.distribution import Distribution
from .distributions.family import Count, Family, NonNegative, Positive, Real
from .distributions.independent import Independent
from .distributions.mixtures import Mixture
from .distributions.parametric.pieces import DensityPiece
from .distributions.univariate import Univariate
from .errors import InvalidInput, NoClosedForm, Undecided
from .problem import Problem

if TYPE_CHECKING:
    from . import detection, genetic, learning, regression
    from ._documents.named_formula import NamedFormula
    from ._exact.inverse_tails import BetaIInverse, GammaPInverse, GammaQInverse
    from ._exact.owen import OwenT
    from ._questions.evaluation import Evaluation
    from ._solvers.space.quadrics import quadric
    from .analysis import solve_for, sweep
    from .distributions.evaluation.count_quantiles import BinomialQuantile, PoissonQuantile
    from .distributions.generalized_chi_squared import GeneralizedChiSquared
    from .distributions.multivariate.elliptical import Elliptical
    from .distributions.multivariate.normal import MultivariateNormal
    from .distributions.multivariate.student import MultivariateT
    from .distributions.transformed import Truncated
    from .exporting import export
    from .maple import Nhandang, g_max, run_maple, saiso
    from .plots import plot
    from .teaching import explain

__version__ = "0.3.0"

# These are loaded on first use, so that importing the package loads neither NumPy nor SciPy.
_MODULE_OF = {
    "BinomialQuantile": "distributions.evaluation.count_quantiles",
    "PoissonQuantile": "distributions.evaluation.count_quantiles",
    "Evaluation": "_questions.evaluation",
    "NamedFormula": "_documents.named_formula",
    "solve_for": "analysis",
    "BetaIInverse": "_exact.inverse_tails",
    "GammaQInverse": "_exact.inverse_tails",
    "GammaPInverse": "_exact.inverse_tails",
    "run_maple": "maple",
    "Elliptical": "distributions.multivariate.elliptical",
    "MultivariateT": "distributions.multivariate.student",
    "MultivariateNormal": "distributions.multivariate.normal",
    "GeneralizedChiSquared": "distributions.generalized_chi_squared",
    "Truncated": "distributions.transformed",
    "OwenT": "_exact.owen",
    "quadric": "_solvers.space.quadrics",
    "Nhandang": "maple",
    "g_max": "maple",
    "saiso": "maple",
    "explain": "teaching",
    "plot": "plots",
    "export": "exporting",
    "sweep": "analysis",
}
_PACKAGES = ("detection", "genetic", "learning", "regression")

__all__ = [
    "REJECT",
    "Bernoulli",
    "Beta",
    "BetaI",
    "BetaIInverse",
    "Binomial",
    "BinomialQuantile",
    "Categorical",
    "Cauchy",
    "ChiSquared",
    "Count",
    "Density",
    "DensityPiece",
    "Distribution",
    "Elliptical",
    "Evaluation",
    "Exponential",
    "FDistribution",
    "Family",
    "Gamma",
    "GammaInverse",
    "GammaP",
    "GammaPInverse",
    "GammaQ",
    "GammaQInverse",
    "GaussianInverse",
    "GeneralizedChiSquared",
    "Geometric",
    "Gumbel",
    "Independent",
    "InvalidInput",
    "Laplace",
    "LogNormal",
    "Logistic",
    "Maxwell",
    "Mixture",
    "MultivariateNormal",
    "MultivariateT",
    "Nakagami",
    "NamedFormula",
    "NegativeBinomial",
    "Nhandang",
    "NoClosedForm",
    "NonNegative",
    "NoncentralChiSquared",
    "Normal",
    "OwenT",
    "Pareto",
    "Phi",
    "PhiInverse",
    "Poisson",
    "PoissonQuantile",
    "Positive",
    "Problem",
    "Rayleigh",
    "Real",
    "Rice",
    "Root",
    "StudentT",
    "Triangular",
    "Truncated",
    "Undecided",
    "Uniform",
    "Univariate",
    "Weibull",
    "detection",
    "explain",
    "export",
    "g_max",
    "genetic",
    "learning",
    "plot",
    "quadric",
    "regression",
    "run_maple",
    "saiso",
    "solve_for",
    "sweep",
]

if not TYPE_CHECKING:  # a type checker would take any misspelt name for valid

    def __getattr__(name: str) -> object:
        if name in _PACKAGES:
            return import_module(f".{name}", __name__)
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
