"""Solve an equation in which the unknown occurs once, by undoing its operations in turn."""

import sympy
from sympy import Expr, Symbol

from .._exact.forms import exponential, logarithm, power
from .._exact.guards import Guarded
from .._exact.special import Phi, PhiInverse
from .._exact.tidying import tidy

INVERSES = {
    Phi: PhiInverse,
    sympy.exp: logarithm,
    sympy.log: exponential,
    sympy.atan: sympy.tan,
    Guarded: lambda value: value,
}


def invert(expr: Expr, value: Expr, unknown: Symbol) -> Expr | None:
    """Return the unknown in expr = value, or None."""
    expr = _from_one_tail(expr)
    while expr != unknown:
        if expr.is_Add or expr.is_Mul:
            expr = tidy(expr) if expr.count(unknown) > 1 else expr
            rest, inner = expr.as_independent(unknown, as_Add=expr.is_Add)
            if inner != expr:
                expr, value = inner, value - rest if expr.is_Add else value / rest
            elif (parts := _two_equal_parts(expr, value)) is not None:
                expr, value = parts, sympy.S.Zero
            elif (line := sympy.expand_mul(expr).collect(unknown)) != expr and line.count(
                unknown
            ) == 1:
                expr = line
            elif expr.is_Add or expr.is_Mul:
                return None
        elif expr.is_Pow and not expr.exp.has(unknown) and _is_one_to_one(expr):
            expr, value = expr.base, power(value, 1 / expr.exp)
        elif expr.func in INVERSES:
            expr, value = expr.args[0], INVERSES[expr.func](value)
        else:
            return None
    return value


def _is_one_to_one(raised: Expr) -> bool:
    """The base of a power that is not whole is taken to be positive."""
    return not raised.exp.is_Integer or raised.exp == -1 or bool(raised.base.is_positive)


def _from_one_tail(expr: Expr) -> Expr:
    """Write Phi(u) - Phi(-u) as 1 - 2*Phi(-u)."""
    for term in sympy.Add.make_args(inner := expr.args[0] if isinstance(expr, Guarded) else expr):
        if isinstance(-term, Phi) and sympy.expand(-(-term).args[0]) == _argument(inner - term):
            return 1 + 2 * term
    return expr


def _argument(expr: Expr) -> Expr | None:
    return sympy.expand(expr.args[0]) if isinstance(expr, Phi) else None


def _two_equal_parts(expr: Expr, value: Expr) -> Expr | None:
    """Reduce c*F(a) - c*F(b) = 0 to a - b = 0, for one rising function F."""
    if not (expr.is_Add and len(expr.args) == 2 and value == 0):
        return None
    (c, first), (d, second) = (term.as_coeff_Mul() for term in expr.args)
    same = c == -d and first.func == second.func and first.func in INVERSES
    return first.args[0] - second.args[0] if same else None
