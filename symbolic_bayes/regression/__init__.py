"""Least squares: exact for a model linear in its parameters, and else with no starting values."""

from .fitting import fit
from .results import Fit
from .significance import FTest

__all__ = ["FTest", "Fit", "fit"]
