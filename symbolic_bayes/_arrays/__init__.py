"""The one compiler of SymPy formulas to NumPy arrays.

``tape`` walks a formula once. A back end gives each step its meaning: ``values`` (doubles or
balls), ``rounding`` (doubles with an error bound) and ``fractions`` (exact numbers). ``gradient``
runs a tape backwards, and ``logarithms`` rewrites a formula so that its logarithm cannot overflow.
``compiler`` puts these together for densities, and ``lambdified`` for results, with ``points``
for the points that doubles cannot settle.
"""
