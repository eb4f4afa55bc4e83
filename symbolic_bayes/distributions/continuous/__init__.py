"""The continuous families. Parameters come in the order of ``sympy.stats``."""

from .bounded import Beta, Pareto, Triangular, Uniform
from .gamma_like import ChiSquared, Gamma, GammaInverse, Maxwell, Nakagami, NoncentralChiSquared
from .half_line import (
    Exponential,
    FDistribution,
    GaussianInverse,
    LogNormal,
    Rayleigh,
    Rice,
    Weibull,
)
from .whole_line import Cauchy, Gumbel, Laplace, Logistic, Normal, StudentT

__all__ = [
    "Beta",
    "Cauchy",
    "ChiSquared",
    "Exponential",
    "FDistribution",
    "Gamma",
    "GammaInverse",
    "GaussianInverse",
    "Gumbel",
    "Laplace",
    "LogNormal",
    "Logistic",
    "Maxwell",
    "Nakagami",
    "NoncentralChiSquared",
    "Normal",
    "Pareto",
    "Rayleigh",
    "Rice",
    "StudentT",
    "Triangular",
    "Uniform",
    "Weibull",
]
