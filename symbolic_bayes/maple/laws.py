"""The laws of Maple's Statistics package, with their parameters as Maple takes them."""

from collections.abc import Callable

from sympy import Expr

from ..distributions import continuous, discrete
from ..distributions.univariate import Univariate


def _exponential(scale: Expr) -> Univariate:
    return continuous.Exponential(1 / scale)


def _gamma(scale: Expr, shape: Expr) -> Univariate:
    return continuous.Gamma(shape, scale)


def _gumbel(location: Expr, scale: Expr) -> Univariate:
    return continuous.Gumbel(scale, location)


def _geometric(p: Expr) -> Univariate:
    """Maple counts the failures before the first success, from 0."""
    return discrete.NegativeBinomial(1, p)


def _student(dof: Expr) -> Univariate:
    return continuous.StudentT(dof)


_LAWS: dict[str, Callable[..., Univariate]] = {
    "Bernoulli": discrete.Bernoulli,
    "Beta": continuous.Beta,
    "Binomial": discrete.Binomial,
    "Cauchy": continuous.Cauchy,
    "ChiSquare": continuous.ChiSquared,
    "Erlang": _gamma,
    "Exponential": _exponential,
    "FRatio": continuous.FDistribution,
    "Gamma": _gamma,
    "Geometric": _geometric,
    "Gumbel": _gumbel,
    "InverseGaussian": continuous.GaussianInverse,
    "Laplace": continuous.Laplace,
    "Logistic": continuous.Logistic,
    "LogNormal": continuous.LogNormal,
    "Maxwell": continuous.Maxwell,
    "NegativeBinomial": discrete.NegativeBinomial,
    "Normal": continuous.Normal,
    "Pareto": continuous.Pareto,
    "Poisson": discrete.Poisson,
    "Rayleigh": continuous.Rayleigh,
    "StudentT": _student,
    "Triangular": continuous.Triangular,
    "Uniform": continuous.Uniform,
    "Weibull": continuous.Weibull,
}
LAWS = _LAWS | {f"{name}Distribution": law for name, law in _LAWS.items()}
