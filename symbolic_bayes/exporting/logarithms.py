"""Logarithms of formulas, in a form in which nothing overflows or underflows on the way."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy
from sympy import Add, Expr, Function, Mul, S

from .._exact.forms import Exp, piecewise
from .._exact.special import Phi
from .._roots.formulas import REWRITES, SIGMOIDS


class Call(Function):
    """A call of a function of ``runtime``: its name, then its arguments. A tuple stands for a list."""

    is_commutative = True
    is_number = False


def call(name: str, *arguments: Any) -> Expr:
    """Return a call of a function of ``runtime``."""
    parts = (sympy.Tuple(*part) if isinstance(part, list | tuple) else part for part in arguments)
    return Call(sympy.core.symbol.Str(name), *parts)


def log_sum(weights: Sequence[Any], logs: Sequence[Expr]) -> Expr:
    """Return the logarithm of the sum of weight*exp(log)."""
    return call("log_sum", weights, logs, call("int", len(logs)))


def unguarded(expr: Any) -> Any:
    """Return an expression without the nodes that keep SymPy's own arithmetic right."""
    plain = expr.replace(
        lambda part: isinstance(part, Expr) and hasattr(part, "unguarded"), lambda p: p.unguarded()
    )
    return plain.replace(
        lambda part: isinstance(part, Exp) and part.free_symbols,
        lambda p: sympy.exp(*p.args, evaluate=False),
    )


_LOGS: dict[Any, Callable[..., Expr]] = {
    sympy.exp: lambda z: z,
    sympy.gamma: lambda z: call("log_gamma", z),
    sympy.factorial: lambda n: call("log_gamma", n + 1),
    sympy.beta: lambda a, b: call("log_gamma", a) + call("log_gamma", b) - call("log_gamma", a + b),
    sympy.binomial: lambda n, k: (
        call("log_gamma", n + 1) - call("log_gamma", k + 1) - call("log_gamma", n - k + 1)
    ),
    sympy.besseli: lambda order, z: call("log_bessel_i", order, z),
    sympy.erfc: lambda z: sympy.log(2) + call("log_phi", -sympy.sqrt(2) * z),
    sympy.cosh: lambda z: log_sum([S.Half, S.Half], [z, -z]),
    sympy.sech: lambda z: -log_sum([S.Half, S.Half], [z, -z]),
    Phi: lambda z: call("log_phi", z),
}
POSITIVE = tuple(_LOGS)


def is_exponential(factor: Expr) -> bool:
    """Whether a factor is positive, and may be too large or too small for a double."""
    if factor.is_number:
        return bool((size := factor.evalf(5)) > 0 and not 1e-100 < size < 1e100)
    if factor.is_Pow:
        return is_exponential(factor.base) or not (2 * factor.exp).is_Integer
    return isinstance(factor, POSITIVE)


def split(product: Expr) -> tuple[Expr, Expr]:
    """Return a factor of moderate size and an exponent, such that the product is factor*exp(exponent)."""
    large, rest = sympy.sift(Mul.make_args(product), is_exponential, binary=True)
    return Mul(*rest), Add(*map(log_size, large))


def log_size(expr: Expr) -> Expr:
    """Return the logarithm of the absolute value of a formula."""
    if expr.is_number:
        return sympy.log(abs(expr)) if expr != 0 else S.NegativeInfinity
    if expr.is_Piecewise:
        return piecewise((log_size(value), condition) for value, condition in expr.args)
    if expr.is_Mul:
        return Add(*map(log_size, expr.args))
    if expr.is_Pow:
        inner = log_size(expr.base)
        return (
            expr.exp * inner
            if expr.exp.is_number or inner.is_number
            else call("times", expr.exp, inner)
        )
    if isinstance(expr, POSITIVE):
        return next(rule for kind, rule in _LOGS.items() if isinstance(expr, kind))(*expr.args)
    if expr.is_Add:
        constant, rest = expr.as_coeff_Add()
        slope, function = rest.as_coeff_Mul()
        if isinstance(function, sympy.erf) and abs(slope) == abs(constant):  # a normal tail
            side = sympy.sqrt(2) * slope / constant
            return log_size(2 * constant) + call("log_phi", side * function.args[0])
        weights, logs = zip(*map(split, expr.args))
        if any(logs):
            return log_sum(weights, logs)
    return call("ln", expr)


def support_of(density: Expr) -> Any:
    """Return a condition off which a density is 0."""
    if density.is_Piecewise:
        found, earlier = [], []
        for value, condition in density.args:
            if (inner := support_of(value)) is S.false:
                earlier.append(~condition)
            else:
                found.append(sympy.And(inner, condition, *earlier))
        return sympy.Or(*found)
    if density.is_Add or density.is_Mul:
        return (sympy.Or if density.is_Add else sympy.And)(*map(support_of, density.args))
    return S(density != 0)


def elementary(expr: Expr) -> Expr | None:
    """Return a function in terms of those that every language has, if there is a way."""
    rules: dict[Any, Any] = REWRITES | SIGMOIDS | _OTHERS
    return rules[expr.func](*expr.args) if expr.func in rules else None


_OTHERS: dict[Any, Callable[..., Expr]] = {
    sympy.Heaviside: lambda z, *_: piecewise([(S.One, z >= 0), (S.Zero, True)]),
    sympy.sign: lambda z: piecewise([(S.One, z > 0), (S.NegativeOne, z < 0), (S.Zero, True)]),
    sympy.ceiling: lambda z: -call("floor_of", -z),
    sympy.loggamma: lambda z: call("log_gamma", z),
    sympy.sinh: lambda z: (sympy.exp(z) - sympy.exp(-z)) / 2,
    sympy.csch: lambda z: 2 / (sympy.exp(z) - sympy.exp(-z)),
    sympy.coth: lambda z: 1 / sympy.tanh(z),
    sympy.sec: lambda z: 1 / sympy.cos(z),
    sympy.csc: lambda z: 1 / sympy.sin(z),
    sympy.cot: lambda z: sympy.cos(z) / sympy.sin(z),
    sympy.acot: lambda z: sympy.atan(1 / z),
    sympy.sinc: lambda z: piecewise([(S.One, sympy.Eq(z, 0)), (sympy.sin(z) / z, True)]),
}
