"""Add up a long or infinite series until the rest is negligible, and bound that rest.

Equal terms are added by doubling.
"""

import math
from collections.abc import Callable
from typing import TypeVar

from flint import arb

from ..errors import Undecided
from .balls import current_bits
from .progress import Progress

Item = TypeVar("Item")
MAX_TERMS = 1_000_000  # on each side of the peak: some seconds of work


def repeated_sum(item: Item, count: int, add: Callable[[Item, Item], Item]) -> Item:
    """Return the sum of ``count`` copies of an item, by doubling."""
    if count == 1:
        return item
    half = repeated_sum(item, count // 2, add)
    doubled = add(half, half)
    return add(doubled, item) if count % 2 else doubled


def sum_from_peak(
    term: Callable[[int], arb],
    peak: int,
    start: float = -math.inf,
    stop: float = math.inf,
    max_terms: int = MAX_TERMS,
) -> arb:
    """Return the sum of ``term(k)`` over ``start <= k < stop``, at the working precision.

    The terms are not negative, and ``peak`` is at or near the largest. Each side ends once the
    geometric series through its last two terms is negligible. That series goes into the radius,
    so the ball encloses the sum if the terms are log-concave.

    >>> sum_from_peak(lambda k: arb(3) ** k / arb.fac_ui(k), 3, start=0).str(10, radius=False)
    '20.08553692'
    """
    total, negligible = arb(0), arb(2) ** -current_bits()
    with Progress("sum") as bar:
        for first, step in ((peak, 1), (peak - 1, -1)):
            previous = arb(0)
            for k in range(first, first + step * max_terms, step):
                if not start <= k < stop:
                    break
                last = term(k)
                total += last
                bar.advance()
                if last < previous:
                    rest = last * last / (previous - last)
                    if rest < total * negligible:
                        total += rest.union(arb(0))
                        break
                previous = last
            else:
                raise Undecided(f"a sum did not settle in {max_terms:,} terms")
    return total


def falling_sum(ratio: Callable[[int], arb], limit: arb) -> arb:
    """Return 1 + r(0) + r(0)*r(1) + ..., for monotone ratios in (0, 1) with that limit."""
    total, term, small, k = arb(0), arb(1), arb(2) ** -current_bits(), 0
    while term.mid() > small:
        total, term, k = total + term, term * ratio(k), k + 1
    return total + (term / (1 - ratio(k).max(limit))).union(0)
