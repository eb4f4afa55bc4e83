"""Recognise an exponent as a function of one positive base B: its powers, log(B) and log(B)**2."""

from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Expr, S

from .._exact.quantities import (
    HALF,
    INFINITY,
    ONE,
    ZERO,
    Value,
    as_fraction,
    exp,
    from_expr,
    log,
    sign,
    sqrt,
    tidied,
)
from .._numerics import fmpq
from .polynomials import coefficients_of, shifted
from .tables import Signs, join, mapped, restrict
from .terms import Exponent, X

EXP_X, LOG_X = sympy.exp(X), sympy.log(X)
LOG_POWERS = {LOG_X: 1, LOG_X**2: 2}
DOUBLE_LOGS = {side: sympy.log(side * LOG_X, evaluate=False) for side in (1, -1)}


class InBase(NamedTuple):
    """logs[0] + logs[1]*log(B) + logs[2]*log(B)**2 + the sum of coefficient*B**p over ``powers``.

    The base B is exp(x), x + a, a - x, s + (x - m)**2, s - (x - m)**2, log(x) or -log(x).
    """

    base: Expr
    powers: list[tuple[Value, Value]]  # (p, coefficient)
    logs: list[Value]


@lru_cache(maxsize=4096)
def _shape(basis_function: Expr) -> tuple[Expr, int, Value] | None:
    """Return the base of a basis function, its power of log(base), and its power of the base."""
    base, exponent = basis_function.args if basis_function.is_Pow else (basis_function, S.One)
    if type(base) is sympy.exp:
        line = coefficients_of(base.exp * exponent)
        if line and len(line) == 2 and base.exp.subs(X, 0) == 0:
            return EXP_X, 0, line[1]
    elif type(base) is sympy.log:
        if _is_standard(base.args[0]) and exponent in (1, 2):
            return base.args[0], int(exponent), ZERO
    elif (exponent.is_Rational or not exponent.has(X)) and _is_standard(base):
        return base, 0, from_expr(exponent)
    return None


def _is_standard(base: Expr) -> bool:
    """Whether a base is a + x, a - x or a monic parabola."""
    if base.is_Symbol or base.is_Function:
        return base == X
    coefficients = coefficients_of(base) or ()
    return coefficients[1:] in ((1,), (-1,)) or coefficients[2:] == (1,)


def in_logarithm(exponent: Exponent) -> InBase | None:
    """Rewrite an exponent in the base log(x) or -log(x), if the log of that base occurs in it."""
    for side, double_log in DOUBLE_LOGS.items():
        if double_log not in exponent.basis_functions:
            continue
        others = dict(exponent.basis_functions)
        outer = others.pop(double_log)
        if others.keys() <= LOG_POWERS.keys() and not any(map(sign, exponent.polynomial[1:])):
            powers: list[tuple[Value, Value]] = [
                (ONE * LOG_POWERS[f], c * side ** LOG_POWERS[f]) for f, c in others.items()
            ]
            return InBase(side * LOG_X, powers, [exponent.polynomial[0], outer, ZERO])
    return None


def in_parabola(exponent: Exponent) -> InBase | None:
    """Rewrite a parabola plus c*log(x - a) + c*log(b - x) in the base (x - a)*(b - x)."""
    if len(exponent.polynomial) != 3 or len(exponent.basis_functions) != 2:
        return None
    (first, c), (second, other) = exponent.basis_functions.items()
    are_logs = all(type(f) is sympy.log and not f.args[0].is_Function for f in (first, second))
    if not (are_logs and sign(exponent.polynomial[2])):
        return None
    base = first.args[0] * second.args[0]
    if (coefficients_of(base) or ())[2:] not in ((1,), (-1,)) or sign(c - other):
        return None
    line = _in_powers_of(base, list(exponent.polynomial))
    return InBase(base, [(ONE, line[1])], [line[0], c, ZERO]) if line else None


def in_base(exponent: Exponent, base: Expr | None = None) -> InBase | None:
    """Rewrite an exponent in the one base that its basis functions share, which may be given."""
    powers: list[tuple[Value, Value]] = []
    logs: list[Value] = [ZERO, ZERO, ZERO]
    for basis_function, coefficient in exponent.basis_functions.items():
        shape = _shape(basis_function)
        if shape is None or (base is not None and shape[0] != base):
            return None
        base, log_power, power = shape
        if log_power:
            logs[log_power] = coefficient
        else:
            powers.append((power, coefficient))
    polynomial = list(exponent.polynomial)
    while len(polynomial) > 1 and not sign(polynomial[-1]):
        polynomial.pop()
    if base == EXP_X:
        return InBase(base, powers, (polynomial + logs)[:3]) if len(polynomial) <= 3 else None
    if base is None or (rewritten := _in_powers_of(base, polynomial)) is None:
        return None
    logs[0] = rewritten[0]
    for degree, coefficient in enumerate(rewritten):
        if degree and sign(coefficient):
            powers.append((fmpq(degree), coefficient))
    return InBase(base, powers, logs)


def _in_powers_of(base: Expr, polynomial: list[Value]) -> list[Value] | None:
    if len(polynomial) == 1 or base == X:
        return polynomial
    offset, slope, *square = coefficients_of(base) or ()
    if not square:  # x = slope*(B - offset), as slope is 1 or -1
        turned = [c * as_fraction(slope) ** k for k, c in enumerate(polynomial)]
        return shifted(turned, -offset)
    rate = polynomial[-1] * square[0]
    if len(polynomial) == 3 and not sign(polynomial[1] - rate * slope):
        return [polynomial[0] - rate * offset, rate]
    return None


def back_to_x(base: Expr, table: Signs) -> Signs:
    """Turn a table in a base B > 0 into a table in x."""
    if base == X:
        return table
    if base == EXP_X:
        return mapped(table, log)
    if base.has(LOG_X):
        side = int(base / LOG_X)
        return mapped(table, lambda point: exp(side * point), rising=side > 0)
    offset, slope, *square = coefficients_of(base) or ()
    if not square:
        return mapped(table, lambda point: slope * (point - offset), rising=slope == 1)
    side = sign(square[0])  # the base is vertex + side*(x - centre)**2
    centre = tidied(-side * slope * HALF)
    vertex = tidied(offset - side * centre * centre)
    reached = restrict(table, vertex, INFINITY) if side > 0 else restrict(table, -INFINITY, vertex)
    distances = mapped(reached, lambda point: sqrt(side * (point - vertex)), rising=side > 0)
    left = mapped(distances, lambda distance: centre - distance, rising=False)
    right = mapped(distances, lambda distance: centre + distance)
    return join([(-INFINITY, left), (centre, right)])
