"""The probabilities of discrete coordinates, listed as far into the tails as the digits need."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cmp_to_key
from itertools import groupby
from typing import NamedTuple, TypeVar

import sympy

from ...._exact.quantities import (
    ONE,
    ZERO,
    Quantity,
    Value,
    compare,
    from_expr,
    power,
    symbols_in,
    to_ball,
    to_double,
    total,
)
from ...._numerics import LN2, arb, fmpq, has_bits, precision
from ....distributions.categorical import Categorical
from ....distributions.discrete import Bernoulli
from ....distributions.univariate import Univariate
from ....errors import Undecided
from ..methods.method import GUARD_BITS

MAX_SIDE = 2000  # values of one coordinate, each of which is a formula to evaluate
SHORT_SIDE = 8  # so few exact masses take less time than compiling a density
FIRST_DEPTH = 80  # each tail that is left out is at first under 2**-80
SPARE_DEPTH = 24  # bits beyond those asked for, as the sum is less than 1
MAX_DEPTH_FACTOR = 100  # a sum that needs so many times the usual depth may be exactly 0
TOO_MANY_POINTS = "these classes have too many points to sum over; use error_estimate"
MAX_FRACTION_BITS = 8000  # a longer fraction is given as one number
Number = TypeVar("Number", Value, arb)


class Atom(NamedTuple):
    """The probability of one event under each of two classes."""

    null: Value
    other: Value


def by_ratio(atoms: Iterable[Atom]) -> list[Atom]:
    """Sort atoms by other/null, and join those of equal ratio. No null may be 0."""

    def order(a: Atom, b: Atom) -> int:
        return compare(a.other * b.null, b.other * a.null)

    key = cmp_to_key(order)
    runs = (zip(*run) for _, run in groupby(sorted(atoms, key=key), key))
    return [Atom(*map(total, run)) for run in runs]


def raised(base: Number, exponent: int) -> Number:
    """Return a whole power of an exact value or of a ball."""
    if isinstance(base, Quantity):
        return power(base, ONE * exponent) if exponent else ONE
    return base**exponent


def unchanged(value: Value) -> Value:
    """Stand for ``to_ball`` in a sum that is to stay exact."""
    return value


def masses(law: Univariate, side: range) -> list[Value]:
    """Return the probabilities of some whole numbers."""
    if isinstance(law, Bernoulli | Categorical) and not law.free_symbols:
        probabilities = law.probabilities
        return [from_expr(probabilities.get(k, sympy.S.Zero)) for k in side]
    return [from_expr(law.density(sympy.Integer(k))) for k in side]


def _ends(laws: Sequence[Univariate]) -> tuple[float, float]:
    """Return the least value, and one past the greatest; infinite if they depend on symbols."""
    spans = [span for law in laws for span in _spans(law)]
    if any(symbols_in(end) for span in spans for end in span):
        return -math.inf, math.inf
    return min(to_double(low) for low, _ in spans), max(to_double(high) for _, high in spans)


def _spans(law: Univariate) -> list[tuple[Value, Value]]:
    if isinstance(law, Bernoulli | Categorical) and law.free_symbols:
        # Its terms would split the symbols into cases, by which probabilities are 0.
        return [(value, value + 1) for value in map(int, law.probabilities)]
    return [(kernel.low, kernel.high) for _, kernel in law.terms]


def is_finite(*laws: Univariate) -> bool:
    """Whether some classes take finitely many values."""
    return all(map(math.isfinite, _ends(laws)))


def first_step(laws: Sequence[Univariate]) -> range:
    """Return the two values at the finite end of some counts, from that end inwards."""
    low, high = _ends(laws)
    if math.isfinite(low):
        return range(int(low), int(low) + 2)
    return range(int(high) - 1, int(high) - 3, -1)


def all_values(*laws: Univariate) -> range | None:
    """Return the whole numbers that some classes take, if they are few."""
    low, high = _ends(laws)
    return range(int(low), int(high)) if high - low <= MAX_SIDE else None


def side_of(laws: Sequence[Univariate], depth: int) -> range | None:
    """Return whole numbers that leave out under 2**-depth of each class at either end."""
    if is_finite(*laws):
        return all_values(*laws)
    (low, high), reach = _ends(laws), 8
    while reach <= MAX_SIDE:
        start = int(low) if math.isfinite(low) else -reach
        stop = int(high) if math.isfinite(high) else reach
        tails = (-math.inf, fmpq(start)), (fmpq(stop), math.inf)
        beyond = (to_ball(law.mass_between(*tail)) for law in laws for tail in tails)
        if start < stop and all(mass < arb(2) ** -depth for mass in beyond):
            return range(start, stop) if stop - start <= MAX_SIDE else None
        reach += reach // 4
    return None


def atoms_of(null: Univariate, other: Univariate, depth: int) -> tuple[list[Atom], int] | None:
    """Return the masses of each value, and how many tails under 2**-depth are left out.

    If either class is finite, none is: all the values beyond it are one atom.
    """
    finite = [law for law in (null, other) if is_finite(law)]
    if (side := side_of(finite[:1] or (null, other), depth)) is None:
        return None
    atoms = list(map(Atom, masses(null, side), masses(other, side)))
    if not finite:
        return atoms, 2
    rest = (
        ZERO if law is finite[0] else 1 - total(own) for law, own in zip((null, other), zip(*atoms))
    )
    return [*atoms, Atom(*rest)], 0


def deepened(total_at: Callable[[int], arb], bits: int, reached: Iterable[int] = ()) -> arb:
    """Enclose a sum to so many bits. ``total_at(depth)`` may leave out tails under 2**-depth.

    It starts from the greatest of the depths already ``reached``, whose work may be at hand.
    """
    depth = max(FIRST_DEPTH, bits + SPARE_DEPTH, *reached)
    while depth <= MAX_DEPTH_FACTOR * (bits + FIRST_DEPTH):
        with precision(depth + GUARD_BITS):
            total = total_at(depth)
            if has_bits(total, bits):
                return total
            smallness = -int(float(total.mid().log()) / LN2) if total.mid() > 0 else 2 * depth
        depth = SPARE_DEPTH + max(depth, bits + smallness)
    raise Undecided("this sum cannot be told from 0; use error_estimate")


def left_out(tails: int, depth: int) -> arb:
    """Return a ball around 0 that covers so many tails."""
    return tails * arb(0, arb(2) ** -depth)
