"""Moved."""

from ..distribution import on_support  # noqa: F401
from ..independent import Independent  # noqa: F401
