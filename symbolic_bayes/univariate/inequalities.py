"""Whether linear inequalities can all hold, by Fourier-Motzkin elimination."""

from collections.abc import Hashable, Sequence
from fractions import Fraction

# A linear form, with its constant under the key 1, and whether it is > 0 rather than >= 0.
Row = tuple[dict[Hashable, Fraction], bool]
MAX_ROWS = 400


def feasible(rows: Sequence[Row]) -> bool:
    """Return False only if the rows provably contradict each other."""
    while unknowns := {key for form, _ in rows for key in form if key != 1}:
        if len(rows) > MAX_ROWS:
            return True
        key = min(unknowns, key=lambda key: sum(key in form for form, _ in rows))
        above, below = ([row for row in rows if side * row[0].get(key, 0) > 0] for side in (1, -1))
        rows = [row for row in rows if key not in row[0]] + [
            _without(key, a, b) for a in above for b in below
        ]
    return all(form.get(1, 0) > 0 if strict else form.get(1, 0) >= 0 for form, strict in rows)


def _without(key: Hashable, above: Row, below: Row) -> Row:
    (a, strict), (b, other) = above, below
    sums = {name: a.get(name, 0) / a[key] - b.get(name, 0) / b[key] for name in a | b}
    return {name: value for name, value in sums.items() if value}, strict or other
