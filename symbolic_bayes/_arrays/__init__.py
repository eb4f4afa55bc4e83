"""The one compiler of SymPy formulas to NumPy arrays.

``tape`` walks a formula once. A back end gives each step its meaning: ``values`` (doubles or
balls), ``rounding`` (doubles with an error bound) and ``fractions`` (exact columns). ``gradient``
runs a tape backwards, ``logarithms`` rewrites a formula so that its logarithm cannot overflow, and
``compiler.ArrayFunction`` is the face of all this for densities.
"""
