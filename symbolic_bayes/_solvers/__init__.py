"""Solve a checked problem, on the line or in space."""
