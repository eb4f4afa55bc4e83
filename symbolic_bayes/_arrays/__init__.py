"""Evaluate SymPy formulas on NumPy arrays."""
