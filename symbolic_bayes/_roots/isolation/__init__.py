"""Isolate every change of sign of a sum of terms, where no formula gives the roots.

``difference`` makes the sum a function on balls. ``unimodal`` counts the roots of a log ratio that
turns once, and may hold ``bessel_terms``. ``rolle`` brackets roots by their turning points, if the
terms have one of the ``shapes`` of the usual families. Otherwise ``search`` bisects, with
``asymptotics`` for the two ``ends``. Each hands its brackets to ``exact_roots``.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..._exact.quantities import BASE_BITS, Value, exp, symbols_in
from ..bases import EXP_X
from ..tables import Span, alternating
from ..terms import Exponent, Term
from .difference import ScaledDifference
from .ends import Identical
from .exact_roots import ExactRoots
from .rolle import brackets_by_rolle
from .search import Search
from .unimodal import ProvedRoot, unimodal_roots


class Isolated(NamedTuple):
    """The proved changes of sign of a difference. The ``unsearched`` parts may hold more."""

    difference: ScaledDifference
    points: Sequence[Value]
    signs: Sequence[int]
    unsearched: Sequence[Span] = ()
    by_rolle: bool = False  # whether turning points gave the brackets, and not a search


def isolation_rule(
    terms: Sequence[Term], ratio: Exponent | None, low: Value, high: Value, depth: int, work: int
) -> Isolated:
    """Return the signs between two points. What is left unsearched has a mass near 2**-depth."""
    difference = ScaledDifference(terms, ratio)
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


def unimodal_rule(
    terms: Sequence[Term], ratio: Exponent, low: Value, high: Value
) -> Isolated | None:
    """Return the signs of a log ratio, if it is free of symbols and turns once at most."""
    numbers = (low, high, *ratio.polynomial, *ratio.basis_functions.values())
    if any(map(symbols_in, numbers)) or not (proved := unimodal_roots(ratio, low)):
        return None
    (roots, last), difference = proved, ScaledDifference(terms, ratio)
    points = [_as_value(root, difference) for root in roots]
    return Isolated(difference, points, alternating(len(points), last), by_rolle=True)


def _as_value(root: ProvedRoot, difference: ScaledDifference) -> Value:
    ball, low, high, rising, is_far = root
    exact = ExactRoots(difference.in_new_variable(EXP_X) if is_far else difference)
    point = exact.between(low, high, rising, BASE_BITS, ball)
    return exp(point) if is_far else point
