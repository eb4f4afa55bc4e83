"""Whether linear inequalities can all hold, by Fourier-Motzkin elimination."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

# Each unknown with its whole coefficient, and whether their sum is > 0 rather than >= 0.
Row = tuple[frozenset[tuple[object, int]], bool]
UNIT = "1"  # the unknown that stands for the number 1
MAX_ROWS = 400


def feasible(rows: Iterable[Row]) -> bool:
    """Return False only if the rows provably contradict each other."""
    left = {*rows, (frozenset({(UNIT, 1)}), True)}
    while len(left) <= MAX_ROWS and (frozenset(), True) not in left:
        counts = Counter((name, c > 0) for form, _ in left for name, c in form)
        costs = {name: n * counts[name, not side] for (name, side), n in counts.items()}
        loose = {name for name, cost in costs.items() if not cost}  # of one sign in every row
        if loose:
            left = {row for row in left if not any(name in loose for name, _ in row[0])}
        elif costs:
            name = min(costs, key=costs.__getitem__)
            slopes = {row: dict(row[0]).get(name, 0) for row in left}
            above, below = ([row for row in left if side * slopes[row] > 0] for side in (1, -1))
            left = left.difference(above, below) | {
                _without(name, a, b) for a in above for b in below
            }
        else:
            break
    return (frozenset(), True) not in left


@lru_cache(maxsize=4096)
def _without(name: object, above: Row, below: Row) -> Row:
    a, b = dict(above[0]), dict(below[0])
    sums = {key: b.get(key, 0) * a[name] - a.get(key, 0) * b[name] for key in a | b}
    common = math.gcd(*sums.values())
    return frozenset((key, c // common) for key, c in sums.items() if c), above[1] or below[1]
