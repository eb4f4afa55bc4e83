"""Arrays with more digits than doubles, the same on every machine.

The 15th digit of an integral needs a few bits more than a double has, and balls are a hundred times
slower. NumPy's ``longdouble`` is no answer, as it has 53, 64 or 113 bits by the platform. Here a
number is the unevaluated sum of two doubles. ``pairs`` has the arithmetic, ``functions`` the
elementary functions, and ``array`` makes them look like any NumPy array.
"""
