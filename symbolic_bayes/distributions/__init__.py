"""Every class, in every dimension.

A file at the top holds a type that users meet: ``distribution`` and ``univariate`` are the bases,
``family`` is that of ``continuous/`` and ``discrete``, and the others are named for their class.
The folders hold what those rest on.

==================  ==========================================================================
``reading/``        Turns text and other input into classes, and binds them to variables
``adapters/``       Reads the distributions of scipy.stats and sympy.stats
``parametric/``     Compiles, checks and fits the declaration of a family
``formulas/``       Finds the terms and the masses of a typed formula
``pointwise/``      Classes whose density has no formula
``multivariate/``   Elliptical classes, and formulas in several variables
``vectors/``        Classes whose size may be a symbol, and their sufficient statistics
``evaluation/``     pdf, cdf and quantile, exactly and on arrays
``sampling/``       Draws points
==================  ==========================================================================
"""
