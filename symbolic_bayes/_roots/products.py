"""Products of powers of polynomials, in x or in exp(k*x), solved by clearing denominators."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

import sympy
from sympy import Expr

from .._exact.quantities import (
    ONE,
    ZERO,
    Quantity,
    Value,
    as_fraction,
    exp,
    from_expr,
    settle,
    sign,
    tidied,
)
from .bases import EXP_X
from .polynomials import (
    MAX_DEGREE,
    by_degree,
    coefficients_of,
    multiply,
    polynomial_rule,
    whole_multiples,
)
from .substitution import from_power
from .tables import Signs
from .terms import Exponent, Term, X, divided, is_plain, size_ratio

PowerProduct = tuple[Value, dict[Expr, int]]  # a coefficient, and a whole power of each polynomial


class Cleared(NamedTuple):
    """The equation became: the sum of ``products`` is 0. ``inner`` solves that polynomial."""

    products: Sequence[PowerProduct]
    inner: Signs
    points: Sequence[Value]
    signs: Sequence[int]


def product_rule(ratio: Exponent) -> Cleared | None:
    """Solve c + sum(p_k*log(B_k)) = 0, where the p_k are whole multiples of one unit."""
    constant, *rest = ratio.polynomial
    if any(map(sign, rest[1:])) or set(map(type, ratio.basis_functions)) != {sympy.log}:
        return None
    bases = [logarithm.args[0] for logarithm in ratio.basis_functions]
    powers = list(ratio.basis_functions.values())
    rate = None if coefficients_of(bases[0]) else _common_rate(bases)
    if rest and sign(rest[0]):
        if rate is None:
            return None
        bases, powers = [*bases, EXP_X], [*powers, divided(rest[0], rate)]
    if (found := whole_multiples(powers)) is None:
        return None
    unit, multiples = found
    side = 1 if multiples[0] > 0 else -1
    degrees = [side * multiple for multiple in multiples]
    level = exp(tidied(divided(-constant, side * unit)))
    return _cleared([(side * ONE, dict(zip(bases, degrees))), (-side * level, {})], rate)


def rational_rule(terms: Sequence[Term]) -> Cleared | None:
    """Solve a sum of terms whose ratios are rational functions of x."""
    unit = Term(ONE, terms[0].kernel)
    products = []
    for term in terms:
        (constant, *rest), basis_functions = term.kernel.exponent.minus(unit.kernel.exponent)
        powers = {}
        for function, multiple in basis_functions.items():
            power = settle(multiple)
            is_whole = type(power) is not Quantity and as_fraction(power).q == 1
            if not (is_whole and isinstance(function, sympy.log)):
                return None
            powers[function.args[0]] = int(as_fraction(power))
        if any(map(sign, rest)) or not is_plain(term):
            return None
        products.append((size_ratio(term, unit) * exp(constant), powers))
    return _cleared(products, None)


@lru_cache(maxsize=1024)
def _exponentials(base: Expr) -> tuple[tuple[Value, Value], ...] | None:
    """Return the (rate, coefficient) pairs of a sum of coefficient*exp(rate*x)."""
    pairs: list[tuple[Value, Value]] = []
    for term in sympy.Add.make_args(base):
        coefficient, rest = term.as_independent(X, as_Add=False)
        if rest == 1:
            pairs.append((ZERO, from_expr(coefficient)))
            continue
        line = coefficients_of(rest.exp) if isinstance(rest, sympy.exp) else None
        if line is None or len(line) != 2:
            return None
        pairs.append((line[1], from_expr(coefficient) * exp(line[0])))
    return tuple(pairs)


def _common_rate(bases: Sequence[Expr]) -> Value | None:
    sums = [_exponentials(base) for base in bases]
    if None in sums:
        return None
    found = whole_multiples([rate for pairs in sums for rate, _ in pairs or () if sign(rate)])
    return None if found is None else found[0]


def _laurent(base: Expr, rate: Value | None) -> tuple[Sequence[Value], int] | None:
    """Return a base as a polynomial times u**shift, where u is exp(rate*x), or else x."""
    if rate is None:
        coefficients = coefficients_of(base)
        return None if coefficients is None else (coefficients, 0)
    if base == EXP_X:
        return [ONE], 1
    return by_degree(
        (int(as_fraction(settle(tidied(divided(k, rate))))), coefficient)
        for k, coefficient in _exponentials(base) or ()
    )


def _cleared(products: Sequence[PowerProduct], rate: Value | None) -> Cleared | None:
    bases = dict.fromkeys(base for _, powers in products for base in powers)
    least = {base: min(powers.get(base, 0) for _, powers in products) for base in bases}
    products = [
        (c, {base: powers.get(base, 0) - n for base, n in least.items()}) for c, powers in products
    ]
    expanded = []
    for coefficient, powers in products:
        polynomial, shift = [coefficient], 0
        for base, n in powers.items():
            if (form := _laurent(base, rate)) is None:
                return None
            factor, factor_shift = form
            if len(polynomial) + n * (len(factor) - 1) > MAX_DEGREE + 1:
                return None
            shift += n * factor_shift
            for _ in range(min(n, MAX_DEGREE)):
                polynomial = multiply(polynomial, factor)
        expanded.append((polynomial, shift))
    lowest = min(shift for _, shift in expanded)
    padded = ([ZERO] * (shift - lowest) + polynomial for polynomial, shift in expanded)
    inner = polynomial_rule([sum(column) for column in zip_longest(*padded, fillvalue=ZERO)])
    if inner is not None and rate is not None:
        inner = from_power(EXP_X, rate, inner)
    return Cleared(products, inner, inner.points, inner.signs) if inner else None
