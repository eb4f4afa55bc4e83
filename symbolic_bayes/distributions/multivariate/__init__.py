"""The classes: normal laws, products, mixtures and formulas, with densities in SymPy and on arrays."""
