"""Read the coefficients of a polynomial of degree two."""

import numpy as np
import sympy
from sympy import Expr, Symbol

from ..._exact.quantities import ZERO, Value, from_expr


def coefficients(
    expr: Expr, variables: tuple[Symbol, ...]
) -> tuple[np.ndarray, np.ndarray, Value] | None:
    """Return A, b and c if ``expr`` is x.T A x + 2 b.T x + c, and None if it is no such polynomial."""
    if not expr.is_polynomial(*variables) or _degree(expr, variables) > 8:
        return None
    size = len(variables)
    bordered = np.full((size + 1, size + 1), ZERO, object)
    constants = {
        part: sympy.Dummy() for part in expr.atoms(sympy.Function) if not part.has(*variables)
    }
    back = {dummy: part for part, dummy in constants.items()}
    for powers, factor in sympy.Poly(expr.xreplace(constants), *variables).terms():
        if sum(powers) > 2:
            return None
        i, j = [*(k for k, power in enumerate(powers) for _ in range(power)), size, size][:2]
        bordered[i, j] = bordered[j, i] = from_expr(factor.xreplace(back) / (1 if i == j else 2))
    return bordered[:size, :size], bordered[:size, size], bordered[size, size]


def _degree(expr: Expr, variables: tuple[Symbol, ...]) -> int:
    """Bound the degree of a polynomial without expanding it."""
    if not expr.has(*variables) or expr.is_Symbol:
        return int(expr in variables)
    if expr.is_Pow:
        return int(expr.exp) * _degree(expr.base, variables)
    degrees = [_degree(part, variables) for part in expr.args]
    return max(degrees) if expr.is_Add else sum(degrees)
