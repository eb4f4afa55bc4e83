"""Read the distributions of sympy.stats and scipy.stats."""
