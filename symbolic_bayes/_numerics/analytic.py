"""Turn a SymPy expression into a function on complex balls, as ``acb.integral`` needs."""

from collections.abc import Callable
from functools import lru_cache, partial

from flint import acb
from sympy import Expr, S, Symbol

from .enclosure import Call, arithmetic_call, compiled, has_varying_parameter
from .functions import FUNCTIONS

ComplexFunction = Callable[[acb, bool], acb]


class _NoComplexForm(Exception):
    """Some function of the expression is known only on the real line."""


@lru_cache(maxsize=1024)
def complex_function(expr: Expr, variable: Symbol) -> ComplexFunction | None:
    """Return ``f(z, analytic)``, or None if some function in ``expr`` has no complex form.

    With ``analytic`` set, f gives NaN unless it is analytic on the whole ball z. The proof of an
    integral rests on that.
    """
    try:
        unchecked, checked = (
            compiled(expr, (variable,), partial(_call, analytic), acb) for analytic in (False, True)
        )
    except _NoComplexForm:
        return None
    return lambda z, analytic: checked(z) if analytic else unchecked(z)


def _call(analytic: bool, expr: Expr, variables: tuple[Symbol, ...]) -> Call:
    if call := arithmetic_call(expr):
        return call
    if expr.is_Pow and expr.exp is S.Half:
        return partial(acb.sqrt, analytic=analytic), [expr.base]
    if expr.is_Pow:
        return partial(acb.pow, analytic=analytic), expr.args
    entry = FUNCTIONS.get(expr.func)
    if entry is None or entry.complex is None or has_varying_parameter(entry, expr, variables):
        raise _NoComplexForm
    function, is_analytic = entry.complex, entry.analytic

    def evaluate(*arguments: acb) -> acb:
        # A bounded function could hide that its argument is undefined.
        if not all(map(acb.is_finite, arguments)):
            return acb("nan")
        if analytic and is_analytic and not is_analytic(*arguments):
            return acb("nan")
        return function(*arguments)

    return evaluate, expr.args
