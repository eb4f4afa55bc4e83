"""Read probability vectors, and judge whether a total mass is 1."""

from collections.abc import Hashable, Sequence

import sympy

from .._exact.constants import NumericIntegral
from .._exact.forms import beta_in_gammas, release
from .._exact.quantities import (
    ONE,
    Quantity,
    Value,
    accurate_ball,
    from_expr,
    less,
    rough_ball,
    sign,
    symbols_in,
    to_expr,
    total,
)
from .._exact.special import Phi
from .._exact.tidying import tidy
from .._numerics import arb, fmpq
from ..errors import InvalidInput
from .foreign import is_instance
from .named import read_vector
from .values import to_value

ROUNDING_SLACK = fmpq(1, 10**9)  # a total this close to 1 was rounded, and is rescaled unasked
SINGLE_SLACK = fmpq(1, 10**5)  # the same for a sum of float32, such as a softmax gives
ROUGHLY = 1e-12  # a mass that is further from 1 is spared the accurate evaluation
FIFTY_DIGITS = 170  # in bits: as far as a numerical integral is checked
CLOSED_FORM_BITS = 1000  # a closed form is cheap, so it is checked much further


def read_probabilities(
    given: object, names: Sequence[Hashable], what: str, normalize: bool | None = None
) -> list[Value]:
    """Return a probability for each name; None means equal ones. ``what`` is a plural noun.

    They must add up to 1, and are rescaled exactly if they nearly do or if ``normalize``. Leave
    that as None if the caller has no such option for a message to advise.

    >>> read_probabilities({"b": 3, "a": 1}, ["a", "b"], "priors", normalize=True)
    [1/4, 3/4]
    """
    if given is None:
        return [ONE / len(names)] * len(names)
    entries = read_vector(given, names, f"the {what}")
    values = [to_value(entry, f"one of the {what}") for entry in entries]
    for value in values:
        negative = to_expr(value).is_negative if symbols_in(value) else sign(value) < 0
        if negative:
            raise InvalidInput(f"the {what} must not be negative, but one is {to_expr(value)}")
    mass = simplest_mass(total(values))
    if not isinstance(mass, Quantity) and mass == 1:
        return values
    if not symbols_in(mass) and sign(mass) == 0:
        raise InvalidInput(f"the {what} are all 0; make at least one positive")
    is_single = any(is_instance(entry, "numpy", "float32") for entry in entries)
    if not (normalize or is_nearly_one(mass, SINGLE_SLACK if is_single else ROUNDING_SLACK)):
        option = "" if normalize is None else ", or pass normalize=True"
        raise InvalidInput(
            f"the {what} add up to {in_brief(mass)}, not 1; correct them (a third is '1/3'){option}"
        )
    return [ONE * value / mass for value in values]


def is_nearly_one(value: Value, slack: fmpq = ROUNDING_SLACK) -> bool:
    """Whether a value is a number close enough to 1 to be rescaled without being asked."""
    if symbols_in(value):
        return False
    return not less(value, 1 - slack) and not less(1 + slack, value)


def agrees_with_one(mass: Value, bits: int = FIFTY_DIGITS) -> bool:
    """Whether a mass is 1 to so many bits."""
    if not abs(rough_ball(mass) - 1) < ROUGHLY:
        return False
    return abs(accurate_ball(mass, bits) - 1) < arb(2) ** (3 - bits)


def simplest_mass(mass: Value) -> Value:
    """Return a mass in its shortest form, and as 1 if it agrees with 1 as far as it is checked."""
    if not isinstance(mass, Quantity):
        return mass
    expr = to_expr(mass)
    if expr.free_symbols:
        in_gammas = expr.replace(sympy.beta, beta_in_gammas)
        return from_expr(tidy(sympy.powsimp(sympy.gammasimp(in_gammas))))
    if agrees_with_one(mass, FIFTY_DIGITS if expr.has(NumericIntegral) else CLOSED_FORM_BITS):
        return ONE
    tails = {tail: 1 - tail.complement() for tail in expr.atoms(Phi) if tail.args[0].is_positive}
    if tails:
        cancelled = sympy.expand_mul(expr.xreplace(tails))
        expr = expr if cancelled.has(Phi) else cancelled
    return from_expr(expr) if release(expr).is_Rational or not expr.has(NumericIntegral) else mass


def in_brief(value: Value) -> str:
    """Write a value for a message."""
    expr = to_expr(value)
    if expr.free_symbols or expr.is_Integer:
        return str(expr)
    return sympy.sstr(expr.evalf(12), full_prec=False)
