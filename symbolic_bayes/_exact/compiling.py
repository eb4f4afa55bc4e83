"""Turn a formula into a function on values, so that SymPy need not run when it is called."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial

from sympy import Expr, Symbol

from .._numerics import NAN, ball_function, fmpq
from . import forms
from .quantities import Operation, Quantity, Value, apply, from_expr


def value_function(expr: Expr, variables: Sequence[Symbol]) -> Callable[[Sequence[Value]], Value]:
    """Compile a formula once, to a function from a sequence of values to a value.

    Fractions stay fractions under a rational formula.
    """
    if expr in variables:
        return operator.itemgetter(variables.index(expr))
    if not expr.has(*variables):
        constant = from_expr(expr)
        return lambda _: constant
    if expr.is_rational_function() and all(
        atom.is_Rational or atom in variables for atom in expr.atoms()
    ):
        coefficient, powers = expr.as_coeff_mul()
        factors = [power.as_base_exp() for power in powers]
        if all(base in variables for base, _ in factors):
            places = [(variables.index(base), int(n)) for base, n in factors]
            return partial(_monomial, from_expr(coefficient), places)
        if expr.is_Pow and expr.exp.is_Integer:
            base, n = value_function(expr.base, variables), int(expr.exp)
            return lambda values: _whole_power(base(values), n)
        if expr.is_Add or expr.is_Mul:
            first, rest = (value_function(part, variables) for part in expr.as_two_terms())
            if expr.is_Add:
                return lambda values: first(values) + rest(values)
            return lambda values: first(values) * rest(values)
    operation = Operation(
        ball_function(expr, variables) if expr.free_symbols <= set(variables) else lambda *_: NAN,
        lambda *parts: forms.substitute(expr, dict(zip(variables, parts))),
    )
    return lambda values: apply(operation, *values)


def _monomial(product: Value, places: Sequence[tuple[int, int]], values: Sequence[Value]) -> Value:
    """Multiply by whole powers of some values. Most coefficients are such, and this is one call."""
    for index, n in places:
        base = values[index]
        product = product * (base**n if type(base) is fmpq else _whole_power(base, n))
    return product


def _whole_power(base: Value, n: int) -> Value:
    if not isinstance(base, Quantity):
        return fmpq(base) ** n
    product = math.prod([base] * (abs(n) - 1), start=base)
    return product if n > 0 else 1 / product
