"""Write a log density on the line as a textbook does."""

import sympy
from sympy import Expr, S

from .._exact.forms import piecewise
from .._exact.logarithms import with_short_logarithms


def as_in_books(log: Expr, x: Expr) -> Expr:
    """Shorten the constants of a log density at x, and join two lines that meet at a corner."""
    if not isinstance(log, sympy.Piecewise):
        return _without_roots(log)
    branches = [(_without_roots(value), condition) for value, condition in log.args]
    if len(branches) == 3 and _cover_the_line(branches[0][1], branches[1][1]):
        (first, condition), (second, _), _ = branches
        margin = condition.gts - condition.lts
        slope = sympy.cancel((first - second) / margin)
        if not slope.has(*x.free_symbols):
            return sympy.expand_mul((first + second) / 2) + slope * sympy.Abs(margin) / 2
        return piecewise([(first, condition), (second, S.true)])
    return piecewise(branches)


def _cover_the_line(first: sympy.Basic, second: sympy.Basic) -> bool:
    """Whether two conditions are a <= b and b <= a."""
    weak = sympy.LessThan | sympy.GreaterThan
    if not isinstance(first, weak) or not isinstance(second, weak):
        return False
    return bool(first.gts == second.lts and first.lts == second.gts)


def _without_roots(log: Expr) -> Expr:
    """Write log(sqrt(2)/(2*sqrt(pi))) as -log(2*pi)/2."""
    terms = []
    for term in sympy.Add.make_args(log):
        if isinstance(term, sympy.log) and term.is_number and term.has(1 / sympy.sqrt(S.Pi)):
            square = term.args[0] ** 2
            if (square * S.Pi).is_Rational:
                term = with_short_logarithms(-sympy.log(1 / square) / 2)
        terms.append(term)
    return sympy.Add(*terms)
