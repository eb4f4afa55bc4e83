"""A log ratio that is a polynomial or a Lambert equation in B**p or log(B), for one base B."""

from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy import Expr

from .._exact.quantities import (
    INFINITY,
    ONE,
    ZERO,
    Quantity,
    Value,
    exp,
    log,
    power,
    sign,
    tidied,
    to_expr,
)
from .bases import EXP_X, back_to_x, in_base, in_logarithm, in_parabola
from .lambert import lambert_rule
from .polynomials import by_degree, polynomial_rule, quadratic_rule, whole_multiples
from .tables import Signs, mapped, restrict
from .terms import Exponent, X, divided


class Substituted(NamedTuple):
    """``inner`` solves the equation in u = base**power, or in log(base) if ``power`` is None."""

    base: Expr
    power: Value | None
    inner: Signs
    points: Sequence[Value]
    signs: Sequence[int]

    @property
    def u(self) -> Expr:
        """The new unknown, in ``X``."""
        return sympy.log(self.base) if self.power is None else self.base ** to_expr(self.power)


def textbook_rule(ratio: Exponent) -> Signs | None:
    """Solve a log ratio that is a polynomial, or becomes one or a Lambert equation."""
    return substitution_rule(ratio) if ratio.basis_functions else polynomial_rule(ratio.polynomial)


def substitution_rule(ratio: Exponent) -> Substituted | None:
    """Solve a log ratio whose basis functions share one base."""
    if (form := in_base(ratio) or in_logarithm(ratio) or in_parabola(ratio)) is None:
        return None
    base, powers, (constant, linear, square) = form
    if not powers:
        in_log = quadratic_rule([constant, linear, square])
        table = back_to_x(base, mapped(in_log, exp))
        return Substituted(base, None, in_log, table.points, table.signs)
    if sign(square):
        return None
    if sign(linear):
        if len(powers) > 1:
            return None
        ((p, coefficient),) = powers
        return from_power(
            base, p, lambert_rule(coefficient, divided(linear, p), constant), positive=True
        )
    if (found := whole_multiples([p for p, _ in powers])) is None:
        return None
    unit, degrees = found
    coefficients, _ = by_degree([(0, constant), *zip(degrees, [c for _, c in powers])])
    inner = polynomial_rule(coefficients)
    return from_power(base, unit, inner) if inner else None


def from_power(base: Expr, p: Value, inner: Signs, positive: bool = False) -> Substituted:
    """Map the positive roots in u = base**p back to x. They may all be known to be ``positive``."""
    kept = inner if positive else restrict(inner, ZERO, INFINITY)
    if base == X and type(p) is not Quantity and p == 1:
        return Substituted(base, p, inner, kept.points, kept.signs)
    rising = sign(p) > 0
    table: Signs
    if base == EXP_X:
        table = mapped(kept, lambda u: tidied(divided(log(u), p)), rising)
    else:
        table = back_to_x(base, mapped(kept, lambda u: power(u, ONE / p), rising))
    return Substituted(base, p, inner, table.points, table.signs)
