"""Read the one-dimensional distributions of sympy.stats and scipy.stats."""

from .scipy_laws import from_scipy
from .sympy_laws import from_sympy

__all__ = ["from_scipy", "from_sympy"]
