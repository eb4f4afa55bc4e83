"""Differentiate by the chain rule alone.

SymPy's ``diff`` asks at each step whether the result is 0, which for a function of one real symbol
takes it tens of milliseconds.
"""

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from .forms import power, product, unheld


def derivative(expr: Expr, variable: Symbol) -> Expr:
    """Return the derivative of an expression, not simplified.

    >>> x = Symbol("x", real=True)
    >>> derivative(x * sympy.log(1 + x**2), x)
    2*x**2/(x**2 + 1) + log(x**2 + 1)
    """
    if not expr.has(variable):
        return S.Zero
    if expr.is_Add:
        return Add(*(derivative(term, variable) for term in expr.args))
    varying = [k for k, part in enumerate(expr.args) if part.has(variable)]
    if expr.is_Mul:
        factors = expr.args
        return Add(
            *(
                Mul(*factors[:k], derivative(factors[k], variable), *factors[k + 1 :])
                for k in varying
            )
        )
    if expr.is_Pow and varying == [0]:
        base, exponent = expr.base, unheld(expr.exp)
        return Mul(exponent, power(base, exponent - 1), derivative(base, variable))
    if isinstance(expr, sympy.Function) and len(expr.args) == 1:
        return product(expr.fdiff(), derivative(expr.args[0], variable))
    return expr.diff(variable)
