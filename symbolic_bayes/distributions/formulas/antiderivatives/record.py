"""What a rule returns, and the steps that the rules share."""

from typing import NamedTuple

import sympy
from sympy import Expr, S, oo, pi

from ...._exact.forms import exponential, power
from ...._exact.quantities import ONE, ZERO, Value, compare, from_expr, sign, to_expr
from ...._exact.special import Phi
from ...._exact.tidying import tidy
from ...._numerics import Diverges
from ...._roots.bases import EXP_X, LOG_X
from ...._roots.terms import ExpTerm, X


class Antiderivative(NamedTuple):
    """The integrals of a kernel below and above ``X``. They add up to ``whole``.

    ``below`` tends to 0 at ``start``, and ``above`` at ``end``; either is None if there is no such
    point. ``centre`` is about where the two are equal.
    """

    below: Expr
    above: Expr
    whole: Expr
    centre: Expr
    start: Expr | None
    end: Expr | None

    def times(self, constant: Expr) -> "Antiderivative":
        """Scale by a constant."""
        return self._replace(
            below=constant * self.below, above=constant * self.above, whole=constant * self.whole
        )


def from_cdf(
    whole: Expr, cdf: Expr, sf: Expr, centre: Expr, start: Expr, end: Expr
) -> Antiderivative:
    """Return the integral of a density times ``whole``."""
    return Antiderivative(whole * cdf, whole * sf, whole, centre, start, end)


def from_primitive(
    below: Expr, centre: Expr, start: Expr | None, end: Expr | None
) -> Antiderivative:
    """Return the integral that is known only through a function with the right derivative."""
    return Antiderivative(below, -below, S.Zero, centre, start, end)


def bell(c: Expr, b: Expr, a: Expr, u: Expr) -> Antiderivative:
    """The integral of exp(a*u**2 + b*u + c) du, for a < 0."""
    mean, sd = tidy(-b / (2 * a)), power(tidy(-1 / (2 * a)), S.Half)
    whole = sympy.sqrt(2 * pi) * sd * exponential(tidy(c - b**2 / (4 * a)))
    return from_cdf(whole, Phi((u - mean) / sd), Phi((mean - u) / sd), mean, -oo, oo)


def from_base(found: Antiderivative, base: Expr) -> Antiderivative:
    """Turn an integral over a base into one over x. A base that falls swaps the two tails."""
    centre = _in_x(base, found.centre)
    start, end = (None if at is None else _in_x(base, at) for at in (found.start, found.end))
    if _slope(base) > 0:
        return Antiderivative(found.below, found.above, found.whole, centre, start, end)
    return Antiderivative(found.above, found.below, found.whole, centre, end, start)


def _slope(base: Expr) -> Expr:
    """Return 1 if a base rises with x, and -1 if it falls."""
    return S.One if base == EXP_X else base.diff(X).subs(X, 1)


def _in_x(base: Expr, value: Expr) -> Expr:
    """Return the point at which a base has a value."""
    if base == EXP_X:
        return -oo if value == 0 else sympy.log(value)
    slope = _slope(base)
    return sympy.exp(slope * value) if base.has(LOG_X) else slope * (value - base.subs(X, 0))


def check_clear_of(kernel: ExpTerm, base: Expr, pole: Expr) -> None:
    """Refuse a kernel whose base reaches a value at which the integral is infinite."""
    point = from_expr(_in_x(base, pole))
    if any(compare(point, end) == 0 for end in (kernel.low, kernel.high)):
        raise Diverges("the integral is infinite")


def middle_of(kernel: ExpTerm) -> Value:
    """Return the point about which a kernel may be a function of the distance alone."""
    *lower, lead = kernel.exponent.polynomial
    return -lower[-1] / (ONE * len(lower) * lead) if len(lower) > 2 and sign(lead) else ZERO


def logarithms(kernel: ExpTerm) -> dict[Expr, Expr] | None:
    """Return the power of each base, if the basis functions are all logarithms."""
    basis_functions = {f: to_expr(c) for f, c in kernel.exponent.basis_functions.items() if sign(c)}
    if not all(isinstance(f, sympy.log) for f in basis_functions):
        return None
    return {f.args[0]: c for f, c in basis_functions.items()}


def sign_of(expr: Expr) -> int:
    """Return the proved sign of a constant."""
    return sign(from_expr(expr))
