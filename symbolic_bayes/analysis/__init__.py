"""The error over a grid of parameter values."""

from .sweeps import sweep

__all__ = ["sweep"]
