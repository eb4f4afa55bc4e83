"""A polynomial in one cosine, which covers a + b*cos(k*x) + c*sin(k*x)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy import Expr, cos, pi, sin
from sympy.simplify.fu import TR8

from .._exact.quantities import ONE, Value, from_expr, sign, symbols_in, to_double, to_expr
from .._exact.tidying import degree_bound
from ..errors import InvalidInput
from .polynomials import MAX_DEGREE, coefficients_of, polynomial_rule
from .tables import Signs, SignTable, restrict
from .terms import X

MAX_POINTS = 10_000
MAX_HARMONIC = 8  # the degree of the polynomial in the cosine


class Periodic(NamedTuple):
    """``inner`` solves the equation in ``u``, a cosine; its roots repeat with the period."""

    u: Expr
    inner: Signs
    points: Sequence[Value]
    signs: Sequence[int]


def periodic_rule(expr: Expr, low: Value, high: Value) -> Periodic | None:
    """Solve expr = 0 on an interval, unless that has infinitely many roots."""
    top, bottom = expr.as_numer_denom()
    if bottom.has(X):
        table = periodic_rule(bottom, low, high)
        if table is None or table.points:
            return None
        expr = table.signs[0] * top
    if (form := _in_one_cosine(expr)) is None or (inner := polynomial_rule(form[0])) is None:
        return None
    _, rate, phase = form
    u = cos(rate * X + phase)
    levels, signs = restrict(inner, -ONE, ONE)
    if not levels:
        return Periodic(u, inner, (), signs)
    if float in (type(low), type(high)):
        return None
    first, last = (from_expr(rate) * end + from_expr(phase) for end in (low, high))
    if symbols_in(first) or symbols_in(last):
        return None
    turns = range(int(to_double(first) // math.tau) - 1, int(to_double(last) // math.tau) + 3)
    if len(turns) * 2 * len(levels) > MAX_POINTS:
        raise InvalidInput(
            f"the densities cross more than {MAX_POINTS} times; use a shorter support"
        )
    angles = [sympy.acos(to_expr(level)) for level in levels]
    in_one_turn = [*(-angle for angle in angles), *reversed(angles)]
    offsets = [(angle - phase) / rate for angle in in_one_turn]
    points = [from_expr(offset + 2 * pi * turn / rate) for turn in turns for offset in offsets]
    cycle = [*signs[1:], *signs[-2::-1]]
    repeated = SignTable(points, [signs[0], *cycle * len(turns)])
    return Periodic(u, inner, *restrict(repeated, low, high))


def _in_one_cosine(expr: Expr) -> tuple[Sequence[Value], Expr, Expr] | None:
    """Return the coefficients of expr in cos(rate*x + phase), with that rate > 0 and that phase."""
    waves = [wave for wave in expr.atoms(sin, cos) if wave.has(X)]
    lines = [coefficients_of(wave.args[0]) or () for wave in waves]
    if not waves or not all(len(line) == 2 for line in lines):
        return None
    if X in expr.xreplace({wave: sympy.Dummy() for wave in waves}).free_symbols:
        return None
    if len(waves) == 1 and (coefficients := coefficients_of(expr.xreplace({waves[0]: X}))):
        phase, rate = map(to_expr, lines[0])
        side = sign(from_expr(rate))
        lag = pi / 2 if isinstance(waves[0], sin) else 0
        return coefficients, side * rate, side * (phase - lag)
    if any(degree_bound(power, X) > MAX_DEGREE for power in expr.atoms(sympy.Pow)):
        return None  # it would take minutes to write out in harmonics
    linear = TR8(sympy.expand(expr))
    rates = {abs(wave.args[0].diff(X)) for wave in linear.atoms(sin, cos) if wave.has(X)}
    if not rates or not all(rate.is_number for rate in rates):
        return None
    rate, angle = min(rates), sympy.Dummy(real=True)
    if not all((other / rate).is_Integer and other / rate <= MAX_HARMONIC for other in rates):
        return None
    c, s = sympy.Dummy(), sympy.Dummy()
    in_angle = sympy.expand_trig(linear.xreplace({X: angle / rate}))
    flat = in_angle.xreplace({cos(angle): c, sin(angle): s})
    if flat.has(angle) or not flat.is_polynomial(c, s):
        return None
    flat = sympy.rem(sympy.expand(flat), s**2 + c**2 - 1, s)
    across, up = flat.diff(c), flat.diff(s)
    if up == 0:
        return coefficients_of(flat.xreplace({c: X})) or (), rate, sympy.S.Zero
    if (across + up).has(c, s):
        return None
    line = [flat.xreplace({c: 0, s: 0}), sympy.sqrt(across**2 + up**2)]
    return [from_expr(sympy.sympify(part)) for part in line], rate, -sympy.atan2(up, across)
