"""Add up a long or infinite series outwards from its largest term."""

import math
from collections.abc import Callable

from flint import arb

from ..errors import Undecided
from .balls import current_bits

MAX_TERMS = 1_000_000  # on each side of the peak: some seconds of work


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
    negligible = arb(2) ** -current_bits()
    total = arb(0)
    for first, step in ((peak, 1), (peak - 1, -1)):
        previous = arb(0)
        for k in range(first, first + step * max_terms, step):
            if not start <= k < stop:
                break
            last = term(k)
            total += last
            if last < previous:
                rest = last * last / (previous - last)
                if rest < total * negligible:
                    total += rest.union(arb(0))
                    break
            previous = last
        else:
            raise Undecided(f"a sum did not settle in {max_terms:,} terms")
    return total
