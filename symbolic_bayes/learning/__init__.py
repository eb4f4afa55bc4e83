"""Rules learned from samples."""

from .discriminants import LinearDiscriminant, linear_discriminant

__all__ = ["LinearDiscriminant", "linear_discriminant"]
