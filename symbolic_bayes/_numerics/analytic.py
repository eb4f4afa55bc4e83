"""Turn a SymPy expression into a function on complex balls, as ``acb.integral`` needs."""

import operator
from collections.abc import Callable
from functools import lru_cache, reduce

from flint import acb
from sympy import Expr, Symbol

from .enclosure import ball_function
from .functions import FUNCTIONS

Integrand = Callable[[acb, bool], acb]


class _NoComplexForm(Exception):
    """Some function of the expression is known only on the real line."""


@lru_cache(maxsize=1024)
def complex_function(expr: Expr, variable: Symbol) -> Integrand | None:
    """Return ``f(z, analytic)``, or None if some function in ``expr`` has no complex form.

    With ``analytic`` set, f gives NaN unless it is analytic on the whole ball z. The proof of an
    integral rests on that.
    """
    try:
        return _compile(expr, variable)
    except _NoComplexForm:
        return None


def _compile(expr: Expr, variable: Symbol) -> Integrand:
    if expr == variable:
        return lambda z, _: z
    if not expr.has(variable):
        constant = ball_function(expr, [])
        return lambda *_: acb(constant())
    parts = [_compile(part, variable) for part in expr.args]
    if expr.is_Add or expr.is_Mul:
        join = operator.add if expr.is_Add else operator.mul
        return lambda z, analytic: reduce(join, [part(z, analytic) for part in parts])
    if expr.is_Pow:
        base, exponent = parts
        if expr.exp.is_Integer:
            n = int(expr.exp)
            return lambda z, analytic: base(z, analytic) ** n
        return lambda z, analytic: base(z, analytic).pow(exponent(z, analytic), analytic=analytic)
    entry = FUNCTIONS.get(expr.func)
    if entry is None or entry.complex is None:
        raise _NoComplexForm
    if any(part.has(variable) for k, part in enumerate(expr.args) if k in entry.parameters):
        raise _NoComplexForm
    function, is_analytic = entry.complex, entry.analytic

    def call(z: acb, analytic: bool) -> acb:
        arguments = [part(z, analytic) for part in parts]
        # A bounded function could hide that its argument is undefined.
        if not all(argument.is_finite() for argument in arguments):
            return acb("nan")
        if analytic and is_analytic and not is_analytic(*arguments):
            return acb("nan")
        return function(*arguments)

    return call
