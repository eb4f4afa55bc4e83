"""The error over a grid of parameter values."""

from .grid import sweep

__all__ = ["sweep"]
