"""Numbers that differ have different fingerprints, however alike they print."""

import sympy

from symbolic_bayes import Root
from symbolic_bayes._exact.computed import fingerprint

x = sympy.Symbol("x", real=True)


def test_roots_that_print_alike_are_told_apart():
    first, second = (Root(x**3 - 2 - gap, x, 1, 2) for gap in (0, sympy.Rational(1, 10**12)))
    assert fingerprint([first]) != fingerprint([second])
