"""Least squares: exact for a model linear in its parameters, and with no starting values for any other."""

from .fitting import fit
from .results import Fit, FTest

__all__ = ["FTest", "Fit", "fit"]
