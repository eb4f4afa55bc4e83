"""Turn a SymPy expression into a function on balls, or on Taylor series of balls.

A node that SymPy lacks plugs in through a method ``_ball``. It takes a ball for each of the node's
arguments and returns a ball at the working precision. A node that must see its arguments as
formulas defines ``_own_ball()`` instead. One whose logarithm has a tighter enclosure adds ``_log_ball``.
"""

import operator
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, reduce
from typing import Any

import sympy
from flint import arb, arb_series, ctx, fmpq, fmpz_poly
from sympy import Expr, Symbol

from ..errors import InvalidInput
from .balls import NAN
from .series import (
    Ball,
    absolute,
    bessel,
    compose,
    divide,
    integer_power,
    log_bessel,
    log_sum_exp,
    power,
    square_root,
    undefined,
)

Compiled = Callable[[Sequence[Ball]], Ball]

CONSTANTS = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.EulerGamma: arb.const_euler,
    sympy.Catalan: arb.const_catalan,
    sympy.GoldenRatio: lambda: (1 + arb(5).sqrt()) / 2,
    sympy.oo: arb.pos_inf,
    -sympy.oo: arb.neg_inf,
    sympy.nan: arb.nan,
    sympy.zoo: arb.nan,
    sympy.I: arb.nan,
}
_SAME_NAME = (
    "exp log sin cos tan cot sec csc asin acos atan sinh cosh tanh coth sech csch asinh acosh atanh "
    "erf erfc erfi erfinv erfcinv gamma floor sinc Si Ci Ei"
)
METHODS = {getattr(sympy, name): name.lower() for name in _SAME_NAME.split()} | {
    sympy.loggamma: "lgamma",
    sympy.ceiling: "ceil",
    sympy.sign: "sgn",
}
FUNCTIONS: dict[type, Callable[..., Ball]] = {
    sympy.Abs: absolute,
    sympy.Max: lambda *values: reduce(arb.max, values),
    sympy.Min: lambda *values: reduce(arb.min, values),
    sympy.factorial: lambda n: (n + 1).gamma(),
    sympy.binomial: lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    # SymPy writes beta(n, n + 1) with a Catalan number
    sympy.catalan: lambda n: (2 * n + 1).gamma() * (n + 1).rgamma() * (n + 2).rgamma(),
    sympy.beta: lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    sympy.uppergamma: lambda s, z: (
        z.gamma_upper(s) if type(z) is arb else arb_series.gamma_upper(s, z)
    ),
    sympy.lowergamma: lambda s, z: (
        z.gamma_lower(s) if type(z) is arb else arb_series.gamma_lower(s, z)
    ),
    sympy.LambertW: lambda z, branch=0: z.lambertw(int(arb(branch).unique_fmpz())),
    sympy.zeta: lambda s, *shift: s.zeta(*shift),
    sympy.acot: lambda z: (1 / z).atan(),
    sympy.atan2: arb.atan2,
    sympy.besseli: lambda order, z: bessel("bessel_i", order, z),
    sympy.besselj: lambda order, z: bessel("bessel_j", order, z),
    sympy.besselk: lambda order, z: bessel("bessel_k", order, z),
    sympy.bessely: lambda order, z: bessel("bessel_y", order, z),
}


def enclose(constant: Expr) -> arb:
    """Return a ball that holds a real constant, at the working precision; NaN if it cannot."""
    return _compile(constant, ())(())


def ball_function(expr: Expr, variables: Sequence[Symbol]) -> Callable[..., Ball]:
    """Return ``expr`` as a function that takes one ball or series for each variable."""
    compiled = _compile(expr, tuple(variables))
    return lambda *values: compiled(values)


@lru_cache(maxsize=4096)
def _compile(expr: Expr, variables: tuple[Symbol, ...]) -> Compiled:
    if expr in variables:
        return operator.itemgetter(variables.index(expr))
    if expr.is_Rational or expr.is_Float:
        fraction = sympy.Rational(expr)
        exact = fmpq(fraction.p, fraction.q)
        return lambda _: arb(exact)
    if variables and not expr.has(*variables):
        return _compile(expr, ())
    compiled = _node(expr, variables)
    return compiled if variables else _remembered(compiled)


def _remembered(constant: Compiled) -> Compiled:
    """Evaluate a constant again only when the precision has changed."""
    last = [(0, NAN)]

    def recall(_: Sequence[Ball]) -> arb:
        if last[0][0] != ctx.prec:
            last[0] = ctx.prec, constant(())
        return last[0][1]

    return recall


def _node(expr: Expr, variables: tuple[Symbol, ...]) -> Compiled:
    def apply(function: Callable[..., Ball], *arguments: Expr) -> Compiled:
        parts = [_compile(argument, variables) for argument in arguments]
        if len(parts) == 1:
            (only,) = parts
            return lambda values: function(only(values))
        if len(parts) == 2:
            left, right = parts
            return lambda values: function(left(values), right(values))
        return lambda values: function(*[part(values) for part in parts])

    if expr.is_Mul and (
        below := [f.base for f in expr.args if f.is_Pow and f.exp is sympy.S.NegativeOne]
    ):
        above = [f for f in expr.args if not (f.is_Pow and f.exp is sympy.S.NegativeOne)]
        return apply(divide, *(sympy.Mul(*side, evaluate=False) for side in (above, below)))
    if (
        expr.is_Add
        and len(expr.args) == 2
        and expr.args[0] == 1
        and isinstance(-expr.args[1], sympy.exp)
    ):
        return apply(lambda z: -z.expm1() if type(z) is arb else 1 - z.exp(), (-expr.args[1]).exp)
    if expr.is_Add or expr.is_Mul:
        join = operator.add if expr.is_Add else operator.mul
        return apply(
            join if len(expr.args) == 2 else lambda *parts: reduce(join, parts), *expr.args
        )
    if expr.is_Pow:
        base, exponent = expr.args
        if exponent.is_Integer:
            return apply(lambda z, n=int(exponent): integer_power(z, n), base)
        return (
            apply(square_root, base) if exponent is sympy.S.Half else apply(power, base, exponent)
        )
    if variables and isinstance(expr, sympy.log):
        inner = expr.args[0]
        if isinstance(inner, sympy.besseli | sympy.besselk) and not inner.order.has(*variables):
            name = "bessel_i" if isinstance(inner, sympy.besseli) else "bessel_k"
            return apply(lambda order, z: log_bessel(name, order, z), *inner.args)
        if hasattr(inner, "_log_ball"):
            return apply(inner._log_ball, *inner.args)
        if (
            inner.is_Add
            and inner.has(sympy.exp)
            and all(logs := [_log_of(term) for term in inner.args])
        ):
            return apply(lambda *parts: log_sum_exp(parts), *(log for (log,) in logs))
    if (
        not variables
        and isinstance(expr, sympy.log)
        and sympy.S.One in sympy.Add.make_args(expr.args[0])
    ):
        return apply(arb.log1p, expr.args[0] - 1)
    if isinstance(expr, sympy.CRootOf):
        return lambda _: _polynomial_root(expr)
    if isinstance(expr, sympy.polygamma):
        return apply(lambda z: _polygamma(int(expr.args[0]), z), expr.args[1])
    if hasattr(expr, "_own_ball") and not variables:
        return lambda _: expr._own_ball()
    return apply(_function(expr), *expr.args)


def _function(expr: Expr) -> Callable[..., Ball]:
    if hasattr(expr, "_ball"):
        return expr._ball
    if expr in CONSTANTS:
        return CONSTANTS[expr]
    if expr.func in FUNCTIONS:
        return FUNCTIONS[expr.func]
    if expr.func in METHODS:
        name = METHODS[expr.func]
        if hasattr(arb_series, name):
            return operator.methodcaller(name)
        return lambda z: getattr(z, name)() if type(z) is arb else _by_derivatives(expr.func, z)
    if expr.is_Symbol:
        raise InvalidInput(f"{expr} has no value; give it one")
    raise InvalidInput(
        f"{expr.func.__name__} is not supported; write the formula with other functions"
    )


def _log_of(term: Expr) -> tuple[Expr, ...]:
    """Return (log(term),) for a positive constant times an exponential, and () for anything else."""
    constant, rest = term.as_independent(*term.free_symbols, as_Add=False)
    if constant.is_positive and (rest == 1 or isinstance(rest, sympy.exp)):
        return (sympy.log(constant) + (0 if rest == 1 else rest.exp),)
    return ()


def _by_derivatives(function: Any, z: arb_series) -> arb_series:
    if function in (sympy.floor, sympy.ceiling, sympy.sign):
        step = getattr(z[0], METHODS[function])()
        return arb_series([step], prec=z.prec) if step.is_exact() else undefined(z)
    value = getattr(z[0], METHODS[function])()
    if z.prec == 1:
        return arb_series([value], prec=1)
    slope = _derivative(function)((arb_series(z.coeffs(), prec=z.prec - 1),))
    return (slope * z.derivative()).integral() + value


@cache
def _derivative(function: Any) -> Compiled:
    t = sympy.Dummy("t", real=True)
    return _compile(function(t).diff(t), (t,))


def _polygamma(order: int, z: Ball) -> Ball:
    """Return a derivative of log gamma, read off its Taylor series."""
    length, centre = (1, z) if type(z) is arb else (z.prec, z[0])
    series = arb_series([centre, 1], prec=order + length + 1).lgamma()
    for _ in range(order + 1):
        series = series.derivative()
    return series[0] if type(z) is arb else compose(series.coeffs(), z)


def _polynomial_root(root: sympy.CRootOf) -> arb:
    """SymPy and flint both list the real roots first, in ascending order."""
    polynomial = fmpz_poly([int(coefficient) for coefficient in reversed(root.poly.all_coeffs())])
    found = polynomial.complex_roots()[root.index][0]
    return found.real if found.imag.is_zero() else NAN
