"""Limits and series at an ordinary point, where a formula is analytic.

There a limit is the value, and a series is Taylor's. SymPy's general methods would work out powers
such as (243/500)**(500000/190951), and then stall, raise, or return a variable of their own.
They also miss a zero in disguise, and lose the terms of a power whose base and exponent both move.
"""

from contextlib import suppress
from functools import lru_cache
from itertools import product

import sympy
from sympy import Add, Dummy, Expr, Order, S, Symbol

from .._numerics import precision
from .._numerics.enclosure import can_enclose
from ..errors import Undecided
from .cancellation_safe import CancellationSafe
from .cases.samples import samples_within, signs_at
from .constants import is_unreal
from .forms import build, substitute
from .prints_as import unguarded
from .quantities import BASE_BITS, from_expr, sign
from .stand_ins import Ceiling, Floor, Log, Power

WITH_CORNERS = sympy.Abs, sympy.Min, sympy.Max, sympy.floor, sympy.ceiling
_NOT_SMOOTH = sympy.Piecewise, sympy.sign, sympy.Heaviside, sympy.DiracDelta, sympy.Mod
MAX_SIGN_ORDER = 3  # a formula that vanishes faster than this power is left to SymPy


class _NotOrdinary(Exception):
    """The formula is not shown to be analytic at the point."""


def ordinary_value(expr: Expr, x: Symbol) -> Expr | None:
    """Return the value at x = 0, if that point is ordinary and the value is not 0."""
    with suppress(_NotOrdinary):
        value = _coefficient(_without_corners(expr, x), x, 0)
        if _is_nonzero(value):
            return _shown(value)
    return None


def taylor_series(expr: Expr, x: Symbol, n: int) -> Expr | None:
    """Return the series to the order x**n, if x = 0 is an ordinary point.

    >>> x = Symbol("x")
    >>> taylor_series(Power(x + 2, x + 1), x, 2)
    2 + x*(1 + 2*log(2)) + O(x**2)
    """
    with suppress(_NotOrdinary):
        smooth = _without_corners(expr, x)
        if (plain := unguarded(smooth)).is_polynomial(x):  # so that the series comes to an end
            return plain.nseries(x, n=n)
        powers = range(int(sympy.ceiling(n)))
        terms = (_shown(_coefficient(smooth, x, k)) * x**k for k in powers)
        return Add(*terms) + Order(x**n, x)
    return None


def series_at_singularity(expr: Expr, x: Symbol, n: int, logx: Expr | None, cdir: int) -> Expr:
    """Return SymPy's series, with the leading power of x taken out of an exponential first.

    SymPy takes exp(z) for O(x**n) whenever z tends to -oo, also if z is only like log(x).

    >>> x = Symbol("x", positive=True)
    >>> series_at_singularity(x ** (1 + x), x, 2, None, 1)
    x + O(x**2*log(x))
    """
    base, exponent = expr.as_base_exp()
    if logx is None and exponent.has(x):
        z, log_x = unguarded(exponent * sympy.log(base)), Dummy(real=True)
        leading, power = z.leadterm(x, logx=log_x)
        order = sympy.expand(leading).diff(log_x)
        if power == 0 and order != 0 and not order.has(log_x):
            if not order.is_number:
                raise NotImplementedError(f"the order of {expr} in {x} depends on other symbols")
            rest = sympy.exp(z - order * sympy.log(x), evaluate=False)
            terms = rest._eval_nseries(x, max(1, int(sympy.ceiling(n - order))), None, cdir)
            return Add(*(x**order * term for term in Add.make_args(terms)))
    return expr._eval_nseries(x, n, logx, cdir)


def sign_beside(expr: Expr, x: Symbol, direction: int) -> int | None:
    """Return the sign just right of x = 0, or just left if ``direction`` is -1; None if unknown."""
    with suppress(_NotOrdinary):
        smooth = _without_corners(expr, x)
        for k in range(MAX_SIGN_ORDER + 1):
            if side := _sign(_coefficient(smooth, x, k)):
                return side * direction**k
    return None


def _shown(coefficient: Expr) -> Expr:
    return CancellationSafe(coefficient) if coefficient.is_number else unguarded(coefficient)


def _without_corners(expr: Expr, x: Symbol) -> Expr:
    """Replace each step, absolute value, minimum and maximum by what it is near x = 0."""
    if not (expr.has(x) and expr.has(*WITH_CORNERS)):
        return expr
    if not _is_smooth_call(expr):
        raise _NotOrdinary
    parts = [_without_corners(part, x) for part in expr.args]
    if not isinstance(expr, WITH_CORNERS):
        return build(expr.func, *parts)
    values = [_coefficient(part, x, 0) for part in parts]
    if isinstance(expr, sympy.Abs):
        return _strict_sign(values[0]) * parts[0]
    if isinstance(expr, sympy.floor | sympy.ceiling):
        below, above = Floor(values[0]), Ceiling(values[0])
        if not values[0].is_number or below == above:
            raise _NotOrdinary
        return below if isinstance(expr, sympy.floor) else above
    side, best = 1 if isinstance(expr, sympy.Max) else -1, 0
    for index in range(1, len(parts)):
        if _strict_sign(values[index] - values[best]) == side:
            best = index
    return parts[best]


def _is_smooth_call(expr: Expr) -> bool:
    """Whether an expression is arithmetic or a function, which binds no variable of its own."""
    is_call = expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function
    has_plain_arguments = all(isinstance(part, Expr) for part in expr.args)
    return bool(is_call) and has_plain_arguments and not isinstance(expr, _NOT_SMOOTH)


@lru_cache(maxsize=4096)
def _coefficient(expr: Expr, x: Symbol, k: int) -> Expr:
    """Return the coefficient of x**k. Working on coefficients spares the swell of derivatives."""
    if not expr.has(x):
        return S.Zero if k else expr
    if expr == x:
        return S.One if k == 1 else S.Zero
    if k == 0:
        return _value(expr, x)
    if expr.is_Add or isinstance(expr, CancellationSafe):
        return Add(*(_coefficient(part, x, k) for part in expr.args))
    if expr.is_Mul:
        first, rest = expr.as_two_terms()
        pairs = ((_coefficient(first, x, j), _coefficient(rest, x, k - j)) for j in range(k + 1))
        return Add(*(_multiplied_out(*pair) for pair in pairs))
    terms = []  # by the chain rule
    for (inner, slope), j in product(_slopes(expr, x), range(1, k + 1)):
        terms.append(_multiplied_out(_coefficient(inner, x, j) * j, _coefficient(slope, x, k - j)))
    return Add(*terms) / k


def _multiplied_out(first: Expr, second: Expr) -> Expr:
    return Add(*(a * b for a, b in product(Add.make_args(first), Add.make_args(second))))


def _value(expr: Expr, x: Symbol) -> Expr:
    """Return the value at x = 0, where no base of a power and no argument of a logarithm is 0."""
    if not _is_smooth_call(expr) or isinstance(expr, WITH_CORNERS):
        raise _NotOrdinary
    values = [_coefficient(part, x, 0) for part in expr.args]
    is_polynomial = expr.is_Pow and expr.exp.is_Integer and expr.exp > 0
    needs_nonzero = isinstance(expr, sympy.Pow | Power | sympy.log | Log) and not is_polynomial
    if needs_nonzero and not _is_nonzero(values[0]):
        raise _NotOrdinary
    value = build(expr.func, *values)
    if value.has(S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN):
        raise _NotOrdinary
    return value


@lru_cache(maxsize=1024)
def _slopes(call: Expr, x: Symbol) -> list[tuple[Expr, Expr]]:
    """Return each argument that moves with x, and the derivative of the call in that argument."""
    moving = {k: Dummy() for k, part in enumerate(call.args) if part.has(x)}
    general = call.func(*(moving.get(k, part) for k, part in enumerate(call.args)))
    arguments = {variable: call.args[k] for k, variable in moving.items()}
    slopes = {variable: general.diff(variable) for variable in arguments}
    if any(slope.has(sympy.Derivative, sympy.Integral) for slope in slopes.values()):
        raise _NotOrdinary
    return [(arguments[t], substitute(slope, arguments)) for t, slope in slopes.items()]


def _is_nonzero(value: Expr) -> bool:
    """Whether a number is not 0. A formula in other symbols need only not be 0 throughout."""
    if not value.is_number:
        return bool(signs_at(unguarded(value), samples_within({})) - {0})
    with suppress(_NotOrdinary):
        return bool(_strict_sign(value))
    return False


def _strict_sign(value: Expr) -> int:
    """Return the sign of a real number that is proved not to be 0."""
    if side := _sign(value):
        return side
    raise _NotOrdinary


def _sign(value: Expr) -> int:
    """Return the proved sign of a real number."""
    if value.is_number and can_enclose(value) and not is_unreal(value):
        with suppress(Undecided), precision(BASE_BITS):
            return sign(from_expr(value))
    raise _NotOrdinary
