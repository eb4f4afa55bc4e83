"""Every class in every dimension: families, mixtures, formulas, and other libraries' objects."""
