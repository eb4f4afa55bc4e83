"""Exact Bayes decision boundaries, and the Bayes error as a formula and to any precision."""

from .errors import InvalidInput, NoClosedForm, Undecided

__all__ = ["InvalidInput", "NoClosedForm", "Undecided"]
