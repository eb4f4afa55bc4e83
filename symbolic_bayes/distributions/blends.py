"""The product of powers of kernels, as in a geometric mean, and its mass in closed form."""

from collections.abc import Sequence
from itertools import zip_longest

import sympy
from sympy import Expr, S

from .._exact.forms import build, exponential, power, substitute
from .._exact.nodes import NumericIntegral
from .._exact.quantities import ONE, ZERO, Value, from_expr, to_expr, total
from .._exact.tidying import tidy
from .._roots.terms import Exponent, Kernel, Term, X
from .tails import mass_of
from .typed import with_masses

MAX_WRITTEN_TERMS = 40  # a longer sum says less than its value


def blended_mass(
    kernels: Sequence[Kernel], shares: Sequence[Value], low: Value, high: Value, discrete: bool
) -> Expr | None:
    """Return the mass of exp(sum of share*exponent) between two points, if it has a formula.

    The kernels' own ``scale`` and ``norm`` are left out.
    """
    exponent = _blend([kernel.exponent for kernel in kernels], shares)
    kernel = Kernel(ONE, ONE, exponent, S.One, low, high, lambda: exponential(exponent.expr()))
    if discrete:
        return _sum(kernel)
    mass = to_expr(mass_of([Term(ONE, with_masses(kernel))], low, high))
    return None if mass.has(NumericIntegral) else mass


def _blend(exponents: Sequence[Exponent], shares: Sequence[Value]) -> Exponent:
    def mean(values: Sequence[Value]) -> Value:
        return from_expr(tidy(to_expr(total([s * value for s, value in zip(shares, values)]))))

    columns = zip_longest(*(exponent.polynomial for exponent in exponents), fillvalue=ZERO)
    basis_functions = {
        basis_function: mean(
            [other.basis_functions.get(basis_function, ZERO) for other in exponents]
        )
        for exponent in exponents
        for basis_function in exponent.basis_functions
    }
    return Exponent(list(map(mean, columns)), basis_functions)


def _sum(kernel: Kernel) -> Expr | None:
    """Add up a geometric, Poisson, binomial or negative binomial kernel over its whole support."""
    low, high = to_expr(kernel.low), to_expr(kernel.high)
    if high - low == 1:
        return substitute(kernel.shown(), {X: low})
    constant, slope, *rest = (*map(to_expr, kernel.exponent.polynomial), S.Zero)
    front, z = exponential(constant), exponential(slope)
    basis_functions = {
        basis_function: to_expr(c) for basis_function, c in kernel.exponent.basis_functions.items()
    }
    if any(rest) or low.is_infinite:
        return None
    if not basis_functions:
        if high.is_infinite:
            return front * z**low / (1 - z)
        if z == 1:
            return front * (high - low)
        is_short = (high - low).is_Integer and high - low <= MAX_WRITTEN_TERMS
        return front * sum(z ** (low + k) for k in range(high - low)) if is_short else None
    if low != 0 or basis_functions.pop(sympy.loggamma(X + 1), 0) != -1 or len(basis_functions) > 1:
        return None
    if not high.is_infinite:
        is_binomial = basis_functions == {sympy.loggamma(high - X): -1}
        return front * power(1 + z, high - 1) / build(sympy.gamma, high) if is_binomial else None
    if not basis_functions:
        return front * sympy.exp(z)
    ((basis_function, count),) = basis_functions.items()
    if (
        isinstance(basis_function, sympy.loggamma)
        and count == 1
        and not (r := basis_function.args[0] - X).has(X)
    ):
        return front * build(sympy.gamma, r) * power(1 - z, -r)
    return None
