"""Classes in several dimensions: quadric boundaries, and errors to any precision."""

from .chi_squared import GeneralizedChiSquared

__all__ = ["GeneralizedChiSquared"]
