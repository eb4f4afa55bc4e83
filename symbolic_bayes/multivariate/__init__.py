"""Classes in several dimensions: quadric boundaries, and errors to any precision."""

from .chi_squared import GeneralizedChiSquared
from .joint import Independent
from .normal import MultivariateNormal
from .owen import OwenT
from .quadrics import Kind, Quadric, quadric

__all__ = [
    "GeneralizedChiSquared",
    "Independent",
    "Kind",
    "MultivariateNormal",
    "OwenT",
    "Quadric",
    "quadric",
]
