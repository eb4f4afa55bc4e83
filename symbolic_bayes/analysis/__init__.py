"""The questions that come after the Bayes error."""

from .design import solve_for
from .sweeps import sweep

__all__ = ["solve_for", "sweep"]
