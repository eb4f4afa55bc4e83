"""The Hellinger transform of weighted classes, and probabilities found by inverting it.

With g_i the weighted densities, H(s) is the integral of the product of g_i**s_i, for exponents that
add to 1 (Le Cam 1986). At real s it gives the Chernoff and Bhattacharyya bounds. At complex s it
gives the error, by an integral whose dimension depends on the number of classes and not on x.

Several normals go through ``normal``, ``kernels``, ``inversion``, ``rays`` and ``series``, and
their matrix through ``confusion``.

For two products, ``coordinate`` has each coordinate's transform, from ``nodes`` or ``counts``, and
at high frequencies from ``tapers``. ``powers`` multiplies them, and ``product`` asks for integrals
on a ``saddle`` line. ``integral`` takes each by ``atoms``, by a ``windowed`` sum with its
``recurrences``, or between ``majorants`` after ``pruning`` the frequencies. Counts beside
continuous coordinates that hardly tell the classes apart go through ``weak``.
"""
