"""The laws of Maple's Statistics package, with their parameters as Maple takes them."""

from collections.abc import Callable

from ..distributions import continuous, discrete
from ..distributions.univariate import Univariate

_LAWS: dict[str, Callable[..., Univariate]] = {
    "Bernoulli": discrete.Bernoulli,
    "Beta": continuous.Beta,
    "Binomial": discrete.Binomial,
    "Cauchy": continuous.Cauchy,
    "ChiSquare": continuous.ChiSquared,
    "Erlang": lambda scale, shape: continuous.Gamma(shape, scale),
    "Exponential": lambda scale: continuous.Exponential(1 / scale),
    "FRatio": continuous.FDistribution,
    "Gamma": lambda scale, shape: continuous.Gamma(shape, scale),
    "Geometric": lambda p: discrete.NegativeBinomial(1, p),  # Maple counts failures, from 0
    "Gumbel": lambda location, scale: continuous.Gumbel(scale, location),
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
    "StudentT": lambda dof: continuous.StudentT(dof),
    "Triangular": continuous.Triangular,
    "Uniform": continuous.Uniform,
    "Weibull": continuous.Weibull,
}
LAWS = _LAWS | {f"{name}Distribution": law for name, law in _LAWS.items()}
