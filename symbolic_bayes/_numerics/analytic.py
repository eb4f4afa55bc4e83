"""Proved integrals of analytic functions by Arb, and formulas in the form that it needs."""

from collections.abc import Callable
from functools import lru_cache, partial

from flint import acb, arb
from sympy import Expr, S, Symbol

from .enclosure import Call, arithmetic_call, compiled, has_varying_parameter
from .functions import FUNCTIONS

ComplexFunction = Callable[[acb, bool], acb]


class _NoComplexForm(Exception):
    """Some function of the expression is known only on the real line."""


def complex_integral(
    function: ComplexFunction, low: arb, high: arb, bits: int, max_calls: int | None = None
) -> acb:
    """Enclose an integral by Petras's algorithm, aiming at so many bits of relative accuracy."""
    raised: list[BaseException] = []

    def integrand(z: acb, analytic: bool) -> acb:
        """Keep an exception, which cannot pass through Arb, and let the integral end at once."""
        if not raised:
            try:
                return function(z, analytic)
            except SystemError as error:  # an interrupt came between two calls, and is its cause
                raised.append(error.__cause__ or error)
            except BaseException as error:
                raised.append(error)
        return acb(0)

    area = acb.integral(
        integrand,
        low,
        high,
        rel_tol=arb(2) ** -bits,
        abs_tol=arb(0),  # the default would swamp a tiny integral
        eval_limit=max_calls,
        use_heap=True,  # the largest errors first, so that a narrow peak sets the tolerance early
    )
    if raised:
        raise raised[0]
    return area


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


def _call(analytic: bool, expr: Expr, variables: tuple[Symbol, ...]) -> Call[acb]:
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
    on_reals, has_parameters = entry.ball, bool(entry.parameters)

    def evaluate(*arguments: acb) -> acb:
        # A bounded function could hide that its argument is undefined.
        if not all(map(acb.is_finite, arguments)):
            return acb("nan")
        if analytic and is_analytic and not is_analytic(*arguments):
            return acb("nan")
        if has_parameters and all(z.imag.is_zero() for z in arguments):
            # On wide real balls Arb's hypergeometric functions can take seconds, unlike ours.
            return acb(on_reals(*(z.real for z in arguments)))
        return function(*arguments)

    return evaluate, expr.args
