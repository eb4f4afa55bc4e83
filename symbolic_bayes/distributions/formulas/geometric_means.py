"""The product of powers of kernels, as in a geometric mean, and its mass in closed form."""

from collections.abc import Sequence
from itertools import zip_longest

import sympy
from sympy import Expr, S

from ..._exact.forms import build, exponential, power, substitute
from ..._exact.quantities import ONE, ZERO, Value, from_expr, to_expr, total
from ..._exact.tidying import tidy
from ..._roots.terms import Exponent, ExpTerm, X
from .masses import closed_mass

MAX_WRITTEN_TERMS = 40  # a longer sum says less than its value


def geometric_mean_mass(
    kernels: Sequence[ExpTerm], shares: Sequence[Value], low: Value, high: Value, discrete: bool
) -> Expr | None:
    """Return the mass of exp(sum of share*exponent) between two points, if it has a formula.

    The kernels' own ``scale`` and ``norm`` are left out.
    """
    exponent = _blend([kernel.exponent for kernel in kernels], shares)
    kernel = ExpTerm(ONE, ONE, exponent, S.One, low, high, lambda: exponential(exponent.expr()))
    if discrete:
        return _sum(kernel)
    mass = closed_mass(kernel)
    return None if mass is None else to_expr(mass(low, high))


def _blend(exponents: Sequence[Exponent], shares: Sequence[Value]) -> Exponent:
    def mean(values: Sequence[Value]) -> Value:
        return from_expr(tidy(to_expr(total([s * value for s, value in zip(shares, values)]))))

    columns = zip_longest(*(exponent.polynomial for exponent in exponents), fillvalue=ZERO)
    functions = dict.fromkeys(own for exponent in exponents for own in exponent.basis_functions)
    multiples = {
        function: mean([exponent.basis_functions.get(function, ZERO) for exponent in exponents])
        for function in functions
    }
    return Exponent(list(map(mean, columns)), multiples)


def _sum(kernel: ExpTerm) -> Expr | None:
    """Add up a geometric, Poisson, binomial or negative binomial kernel over its whole support."""
    low, high = to_expr(kernel.low), to_expr(kernel.high)
    if high - low == 1:
        return substitute(kernel.shown(), {X: low})
    constant, slope, *rest = (*map(to_expr, kernel.exponent.polynomial), S.Zero)
    front, z = exponential(constant), exponential(slope)
    if any(rest) or low.is_infinite:
        return None
    gammas = {own: to_expr(c) for own, c in kernel.exponent.basis_functions.items()}
    found = _factorial_sum(z, gammas, low, high) if gammas else _geometric_sum(z, low, high)
    return None if found is None else front * found


def _geometric_sum(z: Expr, low: Expr, high: Expr) -> Expr | None:
    """Add up z**x for low <= x < high."""
    if high.is_infinite:
        return z**low / (1 - z)
    if z == 1:
        return high - low
    is_short = (high - low).is_Integer and high - low <= MAX_WRITTEN_TERMS
    return sum(z ** (low + k) for k in range(high - low)) if is_short else None


def _factorial_sum(z: Expr, gammas: dict[Expr, Expr], low: Expr, high: Expr) -> Expr | None:
    """Add up z**x/x!, alone, over (n - x)! or times gamma(x + r). ``gammas`` holds the logs."""
    others = dict(gammas)
    if low != 0 or others.pop(sympy.loggamma(X + 1), 0) != -1 or len(others) > 1:
        return None
    if not high.is_infinite:
        is_binomial = others == {sympy.loggamma(high - X): -1}
        return power(1 + z, high - 1) / build(sympy.gamma, high) if is_binomial else None
    if not others:
        return sympy.exp(z)
    ((function, multiple),) = others.items()
    if not isinstance(function, sympy.loggamma) or multiple != 1:
        return None
    r = function.args[0] - X
    return None if r.has(X) else build(sympy.gamma, r) * power(1 - z, -r)
