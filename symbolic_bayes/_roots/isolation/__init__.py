"""Isolate every change of sign of a sum of terms, where no formula gives the roots.

``difference`` makes the sum a function on balls. ``rolle`` brackets its roots by their turning
points, if the terms have one of the ``shapes`` of the usual families. Otherwise ``search`` bisects,
with ``asymptotics`` for the two ``ends``. Both hand each bracket to ``exact_roots``.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..._exact.quantities import BASE_BITS, Value
from ..tables import Span, alternating
from ..terms import Term
from .difference import ScaledDifference
from .ends import Identical
from .exact_roots import ExactRoots
from .rolle import brackets_by_rolle
from .search import Search


class Isolated(NamedTuple):
    """The proved changes of sign of a difference. The ``unsearched`` parts may hold more."""

    difference: ScaledDifference
    points: Sequence[Value]
    signs: Sequence[int]
    unsearched: Sequence[Span] = ()
    by_rolle: bool = False  # whether turning points gave the brackets, and not a search


def isolation_rule(
    terms: Sequence[Term], low: Value, high: Value, depth: int, work: int
) -> Isolated:
    """Return the signs between two points. What is left unsearched has a mass near 2**-depth."""
    difference = ScaledDifference(terms)
    if found := brackets_by_rolle(difference, low, high):
        brackets, last = found
        exact = ExactRoots(difference)
        points = [exact.between(a.fmpq(), b.fmpq(), rising, BASE_BITS) for a, b, rising in brackets]
        return Isolated(difference, points, alternating(len(points), last), by_rolle=True)
    search = Search(difference, low, high, depth, work)
    try:
        return Isolated(difference, *search.run(), search.unsearched)
    except Identical:
        return Isolated(difference, (), (0,))
