"""Recognise a typed power of a quadratic as a Student class, for which errors have formulas."""

from sympy import Expr, Symbol

from ..._exact import forms, matrices
from ..._exact.quadratic_forms import coefficients
from ..._exact.quantities import from_expr, sign, to_expr
from .student import MultivariateT


def as_student(formula: Expr, variables: tuple[Symbol, ...]) -> tuple[MultivariateT, Expr] | None:
    """Return the law and the mass of c * quadratic**-p, if it is positive with a finite mass."""
    constant, rest = formula.as_independent(*variables, as_Add=False)
    base, exponent = rest.as_base_exp()
    dof = -2 * exponent - len(variables)
    if formula.free_symbols - set(variables) or not dof.is_number:
        return None
    if not (dof.is_positive and constant.is_positive):
        return None
    if (parts := coefficients(base, variables)) is None:
        return None
    matrix, vector, level = parts
    if any(sign(pivot) <= 0 for pivot in matrices.complete_squares(matrix).pivots):
        return None
    inverse = matrices.solve(matrix, matrices.identity(len(variables)))
    centre = matrices.all_simplified(-(inverse @ vector))
    least = matrices.simplified(level + centre @ vector)
    if sign(least) <= 0:
        return None
    law = MultivariateT(centre, matrices.all_simplified(inverse * (least / from_expr(dof))), dof)
    peak = constant * forms.power(to_expr(least), exponent)
    return law, peak / law.density(*map(to_expr, centre))
