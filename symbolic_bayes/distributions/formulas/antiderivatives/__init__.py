"""Recognise the distribution function of a typed kernel from the shape of its exponent."""

from ...._roots.terms import ExpTerm
from .by_parts import elementary
from .powers import binomial, one_base, student, two_bases
from .record import Antiderivative


def antiderivative(kernel: ExpTerm) -> Antiderivative | None:
    """Return the integral of exp(exponent)*factor, if a rule knows it."""
    if kernel.factor != 1:
        return elementary(kernel)
    for rule in (one_base, two_bases, student, elementary, binomial):
        if found := rule(kernel):
            return found
    return None
