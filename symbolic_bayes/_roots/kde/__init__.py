"""Gaussian kernel density estimates: their sums, their SymPy nodes and their crossings."""
