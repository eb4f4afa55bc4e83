"""Moved."""

from ..samplers import Choice, Gaussian  # noqa: F401
