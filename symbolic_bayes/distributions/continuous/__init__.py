"""The continuous families. Parameters come in the order of ``sympy.stats``."""

from .whole_line import Normal, Laplace, Logistic, Cauchy, StudentT, Gumbel
from .gamma_like import Gamma, ChiSquared, NoncentralChiSquared, GammaInverse, Maxwell, Nakagami
from .half_line import Exponential, LogNormal, GaussianInverse, Weibull, Rayleigh, Rice, FDistribution
from .bounded import Pareto, Beta, Uniform, Triangular

__all__ = ['Beta', 'Cauchy', 'ChiSquared', 'Exponential', 'FDistribution', 'Gamma', 'GammaInverse', 'GaussianInverse', 'Gumbel', 'Laplace', 'LogNormal', 'Logistic', 'Maxwell', 'Nakagami', 'NoncentralChiSquared', 'Normal', 'Pareto', 'Rayleigh', 'Rice', 'StudentT', 'Triangular', 'Uniform', 'Weibull']
