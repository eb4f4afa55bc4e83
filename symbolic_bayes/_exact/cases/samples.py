"""Signs at fixed sample values of the symbols.

A sample that meets the facts shows that their case is not empty, and that a sign found there cannot
be ruled out. That spares the proofs that must fail, which are most of them. No result rests on it.
"""

import operator
import random
from collections.abc import Mapping, Sequence
from functools import lru_cache

from sympy import Expr, Symbol

from ..._numerics import NAN, arb, enclose, precision
from ..._numerics.enclosure import can_enclose
from ..._numerics.functions import FUNCTIONS
from .signs import ANY, Signs

SAMPLE_COUNT = 128
SAMPLE_BITS = 60
SPREAD = 1.5  # the standard deviation of the logarithm of a size, and of the log odds

Samples = frozenset[int]  # by their indices


def samples_within(facts: Mapping[Expr, Signs]) -> Samples:
    """Return the samples that are proved to meet all the facts."""
    each = (_samples_with(expr, signs) for expr, signs in facts.items())
    return frozenset(range(SAMPLE_COUNT)).intersection(*each)


def signs_at(expr: Expr, samples: Samples) -> Signs:
    """Return the signs that an expression is proved to take at some of the samples."""
    if not samples:
        return frozenset()
    return frozenset(side for side in ANY if not samples.isdisjoint(_by_sign(expr)[side]))


def _samples_with(expr: Expr, signs: Signs) -> Samples:
    return frozenset[int]().union(*(_by_sign(expr)[side] for side in signs))


@lru_cache(maxsize=2048)
def _by_sign(expr: Expr) -> dict[int, Samples]:
    with precision(SAMPLE_BITS):
        balls = list(enumerate(_values(expr)))
    zero = arb(0)
    return {
        1: frozenset(index for index, ball in balls if ball > zero),
        0: frozenset(index for index, ball in balls if ball.is_zero()),
        -1: frozenset(index for index, ball in balls if ball < zero),
    }


@lru_cache(maxsize=2048)
def _values(expr: Expr) -> Sequence[arb]:
    """Return a ball for each sample. The questions of a problem share most of their parts."""
    if expr.is_Symbol:
        return _drawn(expr)
    if expr.is_number:
        return [enclose(expr) if can_enclose(expr) else NAN] * SAMPLE_COUNT
    if expr.is_Add or expr.is_Mul:
        join = operator.add if expr.is_Add else operator.mul
        total, *others = map(_values, expr.args)
        for other in others:
            total = list(map(join, total, other))
        return total
    if expr.is_Pow:
        return list(map(operator.pow, *map(_values, expr.args)))
    if expr.func in FUNCTIONS:
        return list(map(FUNCTIONS[expr.func].ball, *map(_values, expr.args)))
    return [NAN] * SAMPLE_COUNT


def _drawn(symbol: Symbol) -> list[arb]:
    """Return values that suit a place, a scale or a probability, the same in every run."""
    generator = random.Random(symbol.name)
    values = []
    for _ in range(SAMPLE_COUNT):
        size = generator.lognormvariate(0, SPREAD)
        if symbol.is_integer:
            size = int(size) + 1
        elif generator.random() < 1 / 2:
            size /= 1 + size
        is_negative = symbol.is_nonpositive or generator.random() < 1 / 2
        values.append(arb(-size if is_negative and not symbol.is_nonnegative else size))
    return values
