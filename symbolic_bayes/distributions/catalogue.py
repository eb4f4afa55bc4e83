"""Moved."""

from . import continuous, discrete  # noqa: F401
from .family import FAMILIES  # noqa: F401
