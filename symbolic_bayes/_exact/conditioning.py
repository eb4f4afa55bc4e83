"""Tell, from its shape alone, whether a formula may be ill-conditioned in doubles."""

from collections.abc import Iterator

import sympy
from sympy import Basic, Expr

from .forms import height
from .stand_ins import Power
from .tidying import has_root_of_sum

TALL = 10**6  # a fraction with longer terms may come from nearly equal parameters
STEEP = sympy.floor, sympy.ceiling, sympy.LambertW, sympy.acos  # somewhere of infinite slope


def may_cancel(formula: Expr) -> bool:
    """Whether a formula in symbols may lose its digits in doubles, beside some degenerate value.

    That takes a steep function, nearly equal constants, 0/0, a difference of irrational terms, or
    a logarithm or a power that magnifies the rounding of a sum.
    """
    if formula.has(*STEEP) or height(formula) > TALL:
        return True
    if formula.is_rational_function():
        return False
    magnified = [part.args[0] for part in formula.atoms(sympy.log, Power)]
    magnified += [part.base for part in formula.atoms(sympy.Pow) if part.exp.free_symbols]
    if any(total.free_symbols for part in magnified for total in part.atoms(sympy.Add)):
        return True
    denominators = [part for part in _denominators(formula) if not part.is_number]
    sums = (total for total in formula.atoms(sympy.Add) if not total.is_rational_function())
    return any(map(_has_opposed_terms, sums)) or any(map(_may_vanish, denominators))


def _has_opposed_terms(total: Expr) -> bool:
    """Whether the terms of a sum may differ in sign, to judge by their looks."""
    if total.is_number:
        return False
    minus_signs = {term.could_extract_minus_sign() for term in total.args}
    factors = (factor for term in total.args for factor in sympy.Mul.make_args(term))
    is_signed = any(isinstance(f, sympy.log | sympy.atan | sympy.Add) for f in factors)
    return len(minus_signs) > 1 or is_signed or any(map(has_root_of_sum, total.args))


def _denominators(expr: Basic) -> Iterator[Expr]:
    """Yield the denominators, but for those in a logarithm, which does not magnify their error."""
    if expr.is_Pow and expr.exp.is_negative:
        yield expr.base
    if not isinstance(expr, sympy.log):
        for part in expr.args:
            yield from _denominators(part)


def _may_vanish(expr: Expr) -> bool:
    return expr.has(sympy.Add, sympy.log) and expr.is_zero is None
