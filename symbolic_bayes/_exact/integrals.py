"""An integral with symbols, which keeps every digit once they have values."""

import sympy
from sympy import Expr

from .constants import NumericIntegral


class ParametricIntegral(sympy.Integral):
    """The definite integral of a function with one peak. With no symbols it is a number.

    That number is a ``NumericIntegral``, as SymPy's own quadrature may miss a narrow peak.
    """

    __slots__ = ()

    def __new__(cls, function: Expr, limits: tuple[Expr, Expr, Expr]) -> Expr:
        integral = super().__new__(cls, function, limits)
        return integral if integral.free_symbols else NumericIntegral(function, *limits)

    def doit(self, **hints: object) -> Expr:
        """Return the integral as it is, as it has no closed form to search for."""
        return self

    def _eval_simplify(self, **options: object) -> Expr:
        return self
