"""Read probabilities that must add up to 1, and recognise a mass that is 1."""

from typing import Any

import sympy

from .._exact.forms import release
from .._exact.nodes import NumericIntegral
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
    to_value,
    total,
)
from .._exact.special import Phi
from .._exact.tidying import tidy
from .._inputs.numbers import NEARLY_ONE
from .._numerics import arb
from .._roots.formulas import REWRITES
from ..errors import InvalidInput

FIFTY_DIGITS = 170  # bits


def probability_vector(
    numbers: Any, count: int, what: str, normalize: bool | None = None
) -> list[Value]:
    """Read ``count`` probabilities that add up to 1, and rescale them exactly if they nearly do.

    ``normalize`` rescales any sum. It is None where the caller offers no such option.
    """
    if numbers is None:
        return [ONE / count] * count
    if isinstance(numbers, str | set) or not hasattr(numbers, "__len__") or len(numbers) != count:
        raise InvalidInput(f"the {what} must be a list of {count} numbers, not {numbers!r:.80}")
    values = [to_value(number, f"one of the {what}") for number in numbers]
    for value in values:
        if to_expr(value).is_negative if symbols_in(value) else sign(value) < 0:
            raise InvalidInput(f"the {what} must not be negative, but one is {to_expr(value)}")
    whole = simplest(total(values))
    if type(whole) is not Quantity and whole == 1:
        return values
    if not symbols_in(whole) and sign(whole) == 0:
        raise InvalidInput(f"the {what} are all 0; make at least one positive")
    if not (normalize or is_nearly_one(whole)):
        raise InvalidInput(
            f"the {what} add up to {short(whole)}, not 1; correct them (a third is '1/3')"
            + (", or pass normalize=True" if normalize is not None else "")
        )
    return [value / whole for value in values]


def is_nearly_one(value: Value) -> bool:
    """Whether a value is a number close enough to 1 to be rescaled without being asked."""
    slack = from_expr(NEARLY_ONE)
    return not symbols_in(value) and not less(value, 1 - slack) and not less(1 + slack, value)


def short(value: Value) -> str:
    """Write a value for a message."""
    expr = to_expr(value)
    return (
        str(expr)
        if expr.free_symbols or expr.is_Integer
        else sympy.sstr(expr.evalf(12), full_prec=False)
    )


def agrees_with_one(mass: Value, bits: int = FIFTY_DIGITS) -> bool:
    """Whether a mass is 1 to so many bits."""
    return abs(rough_ball(mass) - 1) < 1e-12 and abs(accurate_ball(mass, bits) - 1) < arb(2) ** (
        3 - bits
    )


def simplest(mass: Value) -> Value:
    """Return a mass in its shortest form, and 1 if it has no closed form but agrees with 1 to 50 digits."""
    if type(mass) is not Quantity:
        return mass
    expr = to_expr(mass)
    if expr.free_symbols:
        return from_expr(
            tidy(sympy.powsimp(sympy.gammasimp(expr.replace(sympy.beta, REWRITES[sympy.beta]))))
        )
    if agrees_with_one(mass, FIFTY_DIGITS if expr.has(NumericIntegral) else 1000):
        return ONE
    tails = {tail: 1 - tail.complement() for tail in expr.atoms(Phi) if tail.args[0].is_positive}
    if tails and not (whole := sympy.expand_mul(expr.xreplace(tails))).has(Phi):
        expr = whole
    return from_expr(expr) if release(expr).is_Rational or not expr.has(NumericIntegral) else mass
