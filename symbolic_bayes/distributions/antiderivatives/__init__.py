"""Recognise the distribution function of a typed kernel from the shape of its exponent."""

from ..._roots.terms import Kernel
from .by_parts import elementary
from .powers import binomial, one_base, student, two_bases
from .record import Antiderivative


def antiderivative(kernel: Kernel) -> Antiderivative | None:
    """Return the integral of exp(exponent)*factor, if a rule knows it."""
    rules = (
        (one_base, two_bases, student, elementary, binomial)
        if kernel.factor == 1
        else (elementary,)
    )
    return next(filter(None, (rule(kernel) for rule in rules)), None)
