"""Solve an equation in which the unknown occurs once, by undoing its operations in turn."""

import sympy
from sympy import Expr, Symbol

from ..._exact.forms import exponential, logarithm, power
from ..._exact.guards import Guarded
from ..._exact.inverse_tails import INVERSE_OF
from ..._exact.special import Phi, PhiInverse
from ..._exact.tidying import tidy

Sides = tuple[Expr, Expr]
INVERSES = {
    Phi: PhiInverse,
    sympy.exp: logarithm,
    sympy.log: exponential,
    sympy.atan: sympy.tan,
    Guarded: lambda value: value,
}


def invert(expr: Expr, value: Expr, unknown: Symbol) -> Expr | None:
    """Return the unknown in expr = value, or None."""
    equation: Sides | None = _from_one_tail(expr), value
    while equation is not None:
        expr, value = equation
        if expr == unknown:
            return value
        equation = _undone(expr, value, unknown)
    return None


def _undone(expr: Expr, value: Expr, unknown: Symbol) -> Sides | None:
    """Return a simpler equation with the same solution, or None."""
    if expr.func in INVERSES:
        return expr.args[0], INVERSES[expr.func](value)
    if expr.func in INVERSE_OF and not sympy.Tuple(*expr.args[:-1]).has(unknown):
        return expr.args[-1], INVERSE_OF[expr.func](*expr.args[:-1], value)
    if expr.is_Pow and not expr.base.has(unknown):
        return expr.exp, logarithm(value) / logarithm(expr.base)
    if expr.is_Pow and not expr.exp.has(unknown) and _is_one_to_one(expr):
        return expr.base, power(value, 1 / expr.exp)
    if not (expr.is_Add or expr.is_Mul):
        return None
    if expr.count(unknown) > 1:
        expr = tidy(expr)
    rest, inner = expr.as_independent(unknown, as_Add=expr.is_Add)
    if inner != expr:
        return inner, (value - rest if expr.is_Add else value / rest)
    if (difference := _two_equal_parts(expr, value)) is not None:
        return difference, sympy.S.Zero
    line = sympy.expand_mul(expr).collect(unknown)
    if line != expr and line.count(unknown) == 1:
        return line, value
    return None if expr.is_Add or expr.is_Mul else (expr, value)


def _is_one_to_one(raised: Expr) -> bool:
    """The base of a power that is not whole is taken to be positive."""
    return not raised.exp.is_Integer or raised.exp == -1 or bool(raised.base.is_positive)


def _from_one_tail(expr: Expr) -> Expr:
    """Write Phi(u) - Phi(-u) as 1 - 2*Phi(-u)."""
    inner = expr.args[0] if isinstance(expr, Guarded) else expr
    for term in sympy.Add.make_args(inner):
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
