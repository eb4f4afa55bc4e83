"""Classes that both libraries make from others."""

from itertools import accumulate

import sympy
from sympy import Expr, Interval, Range, S, oo

from ..._exact.forms import piecewise
from ...errors import InvalidInput
from .. import continuous
from ..counts import counts
from ..density import Density
from ..univariate import Univariate

X = sympy.Symbol("x")
MAX_SUMMANDS = 25


def affine(standard: Univariate, shift: Expr, scale: Expr) -> Univariate:
    """Return the class of shift + scale*X."""
    if shift == 0 and scale == 1:
        return standard
    if isinstance(standard, continuous.Normal):
        return continuous.Normal(shift + scale * standard.mean, abs(scale) * standard.sd)
    if not standard.discrete:
        moved = Density(standard.density((X - shift) / scale) / abs(scale), X)
        return moved.changed(trusted=getattr(standard, "trusted", True))
    if not shift.is_Integer or scale != 1:
        raise InvalidInput(
            "a discrete class can be shifted only by a whole number; use Categorical"
        )
    least, beyond = standard.terms[0].kernel.low, standard.terms[-1].kernel.high
    support = Range(int(least) + shift, oo if type(beyond) is float else int(beyond) + shift)
    formula = standard.density(X - shift)
    smooth = formula.is_Piecewise and len(standard.terms) == 1
    return known(formula.args[0].expr if smooth else formula, support)


def known(formula: Expr, support: sympy.Set) -> Univariate:
    """Return the class of a formula whose mass is known to be 1; on a finite set it is rescaled."""
    density = Density(formula, X, support).changed(trusted=True)
    return counts(density.changed(normalize=True)) if density.discrete else density


def uniform_sum(n: Expr) -> Univariate:
    """Return the class of a sum of n standard uniforms, after Irwin and Hall."""
    if not n.is_Integer or not 0 < n <= MAX_SUMMANDS:
        raise InvalidInput(
            f"a sum of uniforms needs a whole n from 1 to {MAX_SUMMANDS}; use Normal for more"
        )
    terms = [
        (-1) ** k * sympy.binomial(n, k) * (X - k) ** (n - 1) / sympy.factorial(n - 1)
        for k in range(n)
    ]
    pieces = [(sympy.expand(total), k > X) for k, total in enumerate(accumulate(terms), 1)]
    return known(piecewise([*pieces, (S.Zero, True)]), Interval(0, n))
