"""Classes that both libraries make from others."""

from itertools import accumulate

import sympy
from sympy import Expr, Interval, S

from ..._exact.forms import piecewise
from ...errors import InvalidInput
from ..formulas.counts import count_from_formula
from ..formulas.on_line import UnivariateDensity
from ..univariate import Univariate

X = sympy.Symbol("x")
MAX_SUMMANDS = 25


def known(formula: Expr, support: sympy.Set, is_periodic: bool = False) -> Univariate:
    """Return the class of a formula whose mass is known to be 1; on a finite set it is rescaled."""
    density = UnivariateDensity(formula, X, support)
    density.has_known_mass, density.is_periodic = True, is_periodic
    return count_from_formula(density._changed(normalize=True)) if density.discrete else density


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
