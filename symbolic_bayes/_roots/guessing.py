"""Guess a simple number from its digits. The caller must then test the guess exactly."""

from collections.abc import Iterator
from fractions import Fraction

import sympy
from sympy import Expr

from .._numerics import arb, enclose, to_fraction
from .._numerics.balls import magnitude

MAX_DENOMINATOR = 10**5  # with more, a fraction would fit any ten digits by chance
MAX_MAGNITUDE = 40  # bits; a number larger than that, or smaller than its inverse, is not simple


def simple_numbers(centre: arb, radius: arb) -> Iterator[Expr]:
    """Yield a short fraction, then a short multiple of pi, if within ``radius`` of ``centre``."""
    if abs(centre) <= radius:
        yield sympy.S.Zero
    elif abs(magnitude(centre)) < MAX_MAGNITUDE:
        for unit in (sympy.S.One, sympy.pi):
            multiple = to_fraction(centre / enclose(unit))
            guess = Fraction(int(multiple.p), int(multiple.q)).limit_denominator(MAX_DENOMINATOR)
            number = unit * sympy.Rational(guess.numerator, guess.denominator)
            if abs(enclose(number) - centre) <= radius:
                yield number
