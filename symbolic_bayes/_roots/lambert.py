"""a*u + b*log(u) + c = 0, by both real branches of Lambert W (Corless et al., 1996)."""

from collections.abc import Sequence
from typing import NamedTuple

from .._exact.quantities import Value, exp, lambert_w, less, log, sign, tidied
from .terms import divided


class Lambert(NamedTuple):
    """a*u + b*log(u) + c for u > 0. Its roots are (b/a)*W(argument), on the branches listed."""

    a: Value
    b: Value
    c: Value
    argument: Value
    branches: Sequence[int]
    points: Sequence[Value]
    signs: Sequence[int]


def lambert_rule(a: Value, b: Value, c: Value) -> Lambert:
    """Return the signs on u > 0, for a and b that are not 0."""
    far, near, ratio = sign(a), -sign(b), tidied(divided(b, a))
    exponent = tidied(divided(c, -b))
    argument = divided(exp(exponent), ratio)
    if far != near:
        branches, signs = [0], [near, far]
    elif less(exponent + 1, log(-ratio)):  # the argument is above -1/e
        branches, signs = [0, -1], [near, -near, near]
    else:
        branches, signs = [], [near]
    return Lambert(
        a, b, c, argument, branches, [ratio * lambert_w(argument, k) for k in branches], signs
    )
