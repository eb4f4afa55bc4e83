"""Exact values and their signs, the SymPy nodes that results are made of, and case splits."""

from . import functions  # noqa: F401  (fills the table that every evaluator reads)
