"""Drop the odd part of a density, which adds nothing to its mass on a symmetric support.

What is left may have a closed form: the mass of (2 + sin(3*x))*exp(-x**2/2) is that of
2*exp(-x**2/2). Quadrature alone could never show the two to be equal.
"""

import math

import sympy
from sympy import Expr, S

from ..._exact.forms import product
from ..._exact.quantities import HALF, ZERO, Value, settle
from ..._exact.special import Phi
from ..._numerics import fmpq, fmpq_poly
from ..._roots.polynomials import rational_polynomial
from ..._roots.terms import X

EVEN, ODD, NEITHER = 1, -1, 0  # f(centre - t) is this times f(centre + t), unless it is NEITHER
EVEN_FUNCTIONS = sympy.cos, sympy.cosh, sympy.sech, sympy.sinc
ODD_FUNCTIONS = (
    *(sympy.sin, sympy.tan, sympy.sinh, sympy.tanh, sympy.csch),
    *(sympy.asin, sympy.atan, sympy.asinh, sympy.atanh),
)


def even_part(density: Expr, low: Value, high: Value) -> Expr | None:
    """Return the even part about the middle of two points, if it is plain to see and is simpler.

    The density must not be negative. Then its odd part is no larger than its even part, and so has
    an integral if that has one.

    >>> even_part((2 + sympy.sin(X)) / (1 + X**2), -math.inf, math.inf)
    2/(x**2 + 1)
    """
    centre = _centre(density, low, high)
    if centre is None:
        return None
    even = _without_odd_part(density, centre)
    return even if even is not density and _parity(even, centre) == EVEN else None


def _centre(density: Expr, low: Value, high: Value) -> fmpq | None:
    """Return the middle of the support. On the whole line, it is that of the first polynomial."""
    if type(low) is not float and type(high) is not float:
        middle = settle(HALF * (low + high))
        return middle if type(middle) is fmpq else None
    if type(low) is not type(high):
        return None
    for part in sympy.preorder_traversal(density):
        polynomial = rational_polynomial(part)
        if polynomial is not None and (degree := polynomial.degree()) > 0:
            return -polynomial[degree - 1] / (degree * polynomial[degree])
    return ZERO


def _without_odd_part(expr: Expr, centre: fmpq) -> Expr:
    if _parity(expr, centre) == ODD:
        return S.Zero
    if isinstance(expr, Phi) and _parity(expr.args[0], centre) == ODD:
        return S.Half
    if expr.is_Add:
        parts = [_without_odd_part(part, centre) for part in expr.args]
        return expr if parts == list(expr.args) else sympy.Add(*parts)
    if expr.is_Mul:
        even, others = sympy.sift(expr.args, lambda f: _parity(f, centre) == EVEN, binary=True)
        if len(others) == 1 and (rest := _without_odd_part(others[0], centre)) != others[0]:
            return product(rest, *even)
    return expr


def _parity(expr: Expr, centre: fmpq) -> int:
    if not expr.has(X):
        return EVEN
    if (polynomial := rational_polynomial(expr)) is not None:
        reflected = polynomial(fmpq_poly([2 * centre, -1]))
        if reflected == polynomial:
            return EVEN
        return ODD if reflected == -polynomial else NEITHER
    parities = [_parity(part, centre) for part in expr.args]
    if expr.is_Mul:
        return math.prod(parities)
    if set(parities) == {EVEN}:
        return EVEN
    if expr.is_Pow and expr.exp.is_Integer:
        return parities[0] ** (2 if expr.exp.is_even else 1)
    if set(parities) != {ODD}:
        return NEITHER
    if expr.is_Add or isinstance(expr, ODD_FUNCTIONS):
        return ODD
    return EVEN if isinstance(expr, EVEN_FUNCTIONS) else NEITHER
