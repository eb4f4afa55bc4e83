"""Classes in several dimensions: quadric boundaries, and errors to any precision."""

from .laws.joint import Independent
from .laws.normal import MultivariateNormal
from .pairs.chi_squared import GeneralizedChiSquared
from .plane.owen import OwenT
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
