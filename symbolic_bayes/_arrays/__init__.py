"""The one compiler of SymPy formulas to NumPy arrays.

``tape`` walks a formula once. A back end gives each step its meaning: ``values`` (doubles or
balls), ``rounding`` (doubles with an error bound) and ``fractions`` (exact numbers). ``gradient``
runs a tape backwards, and ``logarithms`` rewrites a formula so that its logarithm cannot overflow.
``compiler`` puts these together for densities, and ``lambdified`` for results. That first tries the
``screen``, which runs the code from ``plain_source`` and ``bound_source``, and leaves to ``points``
what doubles cannot settle.
"""
