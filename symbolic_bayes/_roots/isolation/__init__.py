"""Isolate every change of sign of a sum of terms, where no formula gives the roots.

``difference`` makes the sum a function on balls. ``unimodal`` counts the roots of a log ratio that
turns once, and may hold ``bessel_terms``. Otherwise ``search`` bisects, with ``ranges`` for wide
intervals and ``asymptotics`` for the two ``ends``. Each hands its brackets to ``exact_roots``.
"""

from collections.abc import Sequence

from ..tables import Equation, SearchRange
from ..terms import Exponent, Term
from .difference import ScaledDifference
from .ends import Identical
from .exact_roots import Isolated
from .search import RootSearch


def isolate(terms: Sequence[Term], ratio: Exponent | None, where: SearchRange) -> Equation:
    """Return the signs of a sum of numeric terms, by a search."""
    search = RootSearch(ScaledDifference(terms, ratio), where)
    try:
        rule = Isolated(*search.run(), search.unsearched)
    except Identical:
        rule = Isolated((), (0,))
    return Equation(terms, ratio, rule, rule.unsearched)
