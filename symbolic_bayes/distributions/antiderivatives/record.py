"""What a rule returns, and the steps that the rules share."""

from typing import NamedTuple

import sympy
from sympy import Expr, S, oo, pi

from ..._exact.forms import exponential, power
from ..._exact.quantities import ONE, ZERO, Value, compare, from_expr, sign, to_expr
from ..._exact.special import Phi
from ..._exact.tidying import tidy
from ..._numerics import Diverges
from ..._roots.bases import EXP_X, LOG_X
from ..._roots.terms import Kernel, X


class Antiderivative(NamedTuple):
    """The integrals of a kernel below and above ``X``. They add up to ``whole``.

    ``below`` tends to 0 at ``start``, and ``above`` at ``end``; either may be None.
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


def from_shares(whole: Expr, below: Expr, above: Expr, centre: Expr, *ends: Expr) -> Antiderivative:
    """Return an integral whose tails are given as shares of the whole."""
    return Antiderivative(whole * below, whole * above, whole, centre, *ends)


def bell(c: Expr, b: Expr, a: Expr, u: Expr) -> Antiderivative:
    """The integral of exp(a*u**2 + b*u + c) du, for a < 0."""
    mean, sd = tidy(-b / (2 * a)), power(tidy(-1 / (2 * a)), S.Half)
    whole = sympy.sqrt(2 * pi) * sd * exponential(tidy(c - b**2 / (4 * a)))
    return from_shares(whole, Phi((u - mean) / sd), Phi((mean - u) / sd), mean, -oo, oo)


def from_base(found: Antiderivative, base: Expr) -> Antiderivative:
    """Turn the points of an integral in B into points in x, and its tails round if B falls."""
    slope = _slope(base)
    centre, *ends = (point if point is None else _in_x(base, point) for point in found[3:])
    return Antiderivative._make([*found[:2][::slope], found.whole, centre, *ends[::slope]])


def _slope(base: Expr) -> Expr:
    return S.One if base == EXP_X else base.diff(X).subs(X, 1)


def _in_x(base: Expr, value: Expr) -> Expr:
    """Return the point at which a base has a value."""
    if base == EXP_X:
        return -oo if value == 0 else sympy.log(value)
    slope = _slope(base)
    return sympy.exp(slope * value) if base.has(LOG_X) else slope * (value - base.subs(X, 0))


def infinite_at(kernel: Kernel, base: Expr, pole: Expr) -> Antiderivative | None:
    """Refuse a kernel whose base reaches a value where the integral is infinite; else give up."""
    point = from_expr(_in_x(base, pole))
    if any(compare(point, end) == 0 for end in (kernel.low, kernel.high)):
        raise Diverges("the integral is infinite")
    return None


def middle_of(kernel: Kernel) -> Value:
    """Return the point about which a kernel may be a function of the distance alone."""
    *lower, lead = kernel.exponent.polynomial
    return -lower[-1] / (ONE * len(lower) * lead) if len(lower) > 2 and sign(lead) else ZERO


def logarithms(kernel: Kernel) -> dict[Expr, Expr] | None:
    """Return the power of each base, if the basis functions are all logarithms."""
    basis_functions = {f: to_expr(c) for f, c in kernel.exponent.basis_functions.items() if sign(c)}
    return (
        {f.args[0]: c for f, c in basis_functions.items()}
        if all(isinstance(f, sympy.log) for f in basis_functions)
        else None
    )


def sign_of(expr: Expr) -> int:
    """Return the proved sign of a constant."""
    return sign(from_expr(expr))
