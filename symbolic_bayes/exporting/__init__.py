"""A decision rule as source text: code that stands alone, or exact formulas."""

from .writing import export

__all__ = ["export"]
