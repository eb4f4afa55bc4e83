"""The classes of a one-dimensional problem: families, mixtures, formulas, and other libraries' objects."""
