"""The classes: normal laws, products, mixtures and formulas, each with its density, in SymPy and on arrays."""
