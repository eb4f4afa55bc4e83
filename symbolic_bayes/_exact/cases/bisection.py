"""Prove that facts about one symbol contradict each other, by enclosing them on subintervals."""

from collections import deque
from collections.abc import Mapping

from sympy import Expr, Symbol

from ..._numerics import arb, ball_function
from ..._numerics.enclosure import can_enclose
from .linear import follows
from .signs import ANY, NEGATIVE, Signs

FAR = 10**6  # the search stops here, so linear facts must keep the symbol within it
MAX_INTERVALS = 300  # a proof takes a few dozen, unless two facts change sign at one point


def is_contradictory(facts: Mapping[Expr, Signs]) -> bool:
    """Whether, for some symbol, every value breaks one of the facts about it alone."""
    for symbol in {symbol for fact in facts for symbol in fact.free_symbols}:
        alone = (fact for fact in facts if fact.free_symbols == {symbol})
        own = {fact: facts[fact] for fact in alone if can_enclose(fact)}
        if len(own) > 1 and _is_bounded(symbol, own) and _has_no_value(symbol, own):
            return True
    return False


def _is_bounded(symbol: Symbol, facts: Mapping[Expr, Signs]) -> bool:
    ends = [symbol - FAR] if symbol.is_positive else [symbol - FAR, -symbol - FAR]
    return all(follows(end, NEGATIVE, facts) for end in ends)


def _has_no_value(symbol: Symbol, facts: Mapping[Expr, Signs]) -> bool:
    tests = [(ball_function(fact, [symbol]), signs) for fact, signs in facts.items()]
    intervals = deque([(arb(0 if symbol.is_positive else -FAR), arb(FAR))])
    for _ in range(MAX_INTERVALS):
        low, high = intervals.popleft()
        found = [(_signs_of(function(low.union(high))), signs) for function, signs in tests]
        if all(possible <= signs for possible, signs in found):
            return False
        if all(possible & signs for possible, signs in found):
            middle = ((low + high) / 2).mid()
            intervals += [(low, middle), (middle, high)]
        if not intervals:
            return True
    return False


def _signs_of(ball: arb) -> Signs:
    return frozenset({1 if ball > 0 else -1}) if ball > 0 or ball < 0 else ANY
