"""Solve an equation in closed form by undoing its operations one at a time.

``sympy.solve`` may not return, and knows nothing of Phi's inverse.
"""

from collections.abc import Callable

import sympy
from sympy import Expr, Symbol

from .._exact.disguises import unguarded
from .._exact.forms import Exp, power
from .._exact.special import Phi, PhiInverse
from ..errors import NoClosedForm

MAX_FACTORED = 60  # operations; a longer formula will not collapse to one use of the symbol

# The real values of z at which f(z) = w.
INVERSES: dict[type, Callable[[Expr], list[Expr]]] = {
    Phi: lambda w: [PhiInverse(w)],
    sympy.erf: lambda w: [PhiInverse((1 + w) / 2) / sympy.sqrt(2)],
    sympy.erfc: lambda w: [-PhiInverse(w / 2) / sympy.sqrt(2)],
    sympy.exp: lambda w: [sympy.log(w)],
    Exp: lambda w: [sympy.log(w)],
    sympy.log: lambda w: [sympy.exp(w)],
    sympy.atan: lambda w: [sympy.tan(w)],
    sympy.tanh: lambda w: [sympy.atanh(w)],
    sympy.Abs: lambda w: [w, -w],
}


def candidates(formula: Expr, symbol: Symbol, target: Expr) -> list[Expr]:
    """Return values of the symbol among which are all the isolated solutions of formula = target.

    Each branch of a ``Piecewise`` is solved wherever it may hold, so the caller must check them.
    """
    return list(dict.fromkeys(_undone(unguarded(formula), symbol, target)))


def _undone(expr: Expr, symbol: Symbol, value: Expr) -> list[Expr]:
    if expr == symbol:
        return [value]
    if not expr.has(symbol):
        if (expr - value).is_zero:  # a whole range of solutions
            raise NoClosedForm(f"it is {value} whatever {symbol} is")
        return []
    if expr.is_Piecewise:
        return [root for part, test in expr.args for root in _in_branch(part, test, symbol, value)]
    inner = _outer_step(expr, symbol, value)
    if inner is None:
        return _of_repeated_symbol(expr, symbol, value)
    return [root for inner_value in inner[1] for root in _undone(inner[0], symbol, inner_value)]


def _in_branch(expr: Expr, condition: sympy.Basic, symbol: Symbol, value: Expr) -> list[Expr]:
    """A branch that holds at one value of the symbol offers just that value."""
    for relation in sympy.And.make_args(condition):
        if isinstance(relation, sympy.Eq) and relation.has(symbol):
            return _undone(relation.lhs - relation.rhs, symbol, sympy.S.Zero)
    return _undone(expr, symbol, value)


def _outer_step(expr: Expr, symbol: Symbol, value: Expr) -> tuple[Expr, list[Expr]] | None:
    """Undo the last operation: return its one argument with the symbol, and that one's values."""
    if expr.is_Add or expr.is_Mul:
        constant, rest = expr.as_independent(symbol, as_Add=expr.is_Add)
        if rest.func is expr.func:
            return None
        return rest, [value - constant if expr.is_Add else value / constant]
    if expr.is_Pow and not expr.base.has(symbol):
        return expr.exp, [sympy.log(value) / sympy.log(expr.base)]
    if expr.is_Pow and not expr.exp.has(symbol):
        if not expr.exp.is_Integer or expr.exp == -1:
            return expr.base, [power(value, 1 / expr.exp)]
        root = power(abs(value), 1 / expr.exp)
        return expr.base, [root, -root]
    inverse = next((INVERSES[kind] for kind in type(expr).__mro__ if kind in INVERSES), None)
    return None if inverse is None else (expr.args[0], inverse(value))


def _of_repeated_symbol(expr: Expr, symbol: Symbol, value: Expr) -> list[Expr]:
    """Solve a ratio of quadratics, or a product such as m*sqrt(n)/sqrt(m + 1) by squaring it."""
    if sympy.count_ops(expr) <= MAX_FACTORED:
        for left, right in ((expr, value), (expr**2, value**2)):
            level = sympy.Dummy()
            if left.is_rational_function(symbol):
                polynomial = sympy.Poly(sympy.cancel(left - level).as_numer_denom()[0], symbol)
                if polynomial.degree() <= 2:
                    return [root.xreplace({level: right}) for root in sympy.roots(polynomial)]
    raise NoClosedForm(f"{symbol} cannot be isolated")
