"""Isolate every change of sign of a sum of terms, where no formula gives the roots.

``difference`` makes the sum a function on balls. ``unimodal`` counts the roots of a log ratio that
turns once, and may hold ``bessel_terms``. ``rolle`` brackets roots by their turning points, if the
terms are ``exp_polynomials``, as those of the usual families are. Otherwise ``search`` bisects,
with ``taylor`` for the inside and ``asymptotics`` for the two ``ends``. Each hands its brackets
to ``exact_roots``.
"""

from collections.abc import Sequence

from ..._exact.quantities import BASE_BITS
from ..tables import Equation, SearchRange, alternating
from ..terms import Exponent, Term
from .difference import ScaledDifference
from .ends import Identical
from .exact_roots import ExactRoots, Isolated
from .rolle import brackets_by_rolle
from .search import RootSearch


def isolate(terms: Sequence[Term], ratio: Exponent | None, where: SearchRange) -> Equation:
    """Return the signs of a sum of numeric terms, by Rolle's theorem or else by a search."""
    difference = ScaledDifference(terms, ratio)
    if found := brackets_by_rolle(difference, where.low, where.high):
        brackets, last = found
        exact = ExactRoots(difference, where.depth)
        points = [exact.between(a.fmpq(), b.fmpq(), rising, BASE_BITS) for a, b, rising in brackets]
        rule = Isolated(points, alternating(len(points), last), exact.slivers, by_rolle=True)
        return Equation(terms, ratio, rule, rule.unsearched)
    search = RootSearch(difference, where)
    try:
        rule = Isolated(*search.run(), search.unsearched)
    except Identical:
        rule = Isolated((), (0,))
    return Equation(terms, ratio, rule, rule.unsearched)
