"""The probabilities of two discrete classes, value by value, in balls."""

from ..._exact.quantities import Value, rough_ball, to_ball
from ..._numerics import arb, ball_function, current_bits, fmpq
from ..._numerics.roots import widen
from ..._roots.terms import X, shown
from ..._solvers.line.common_cells import CommonCell, as_count, common_cells
from ..._solvers.spec import ProblemSpec
from ...errors import Undecided

MAX_VALUES = 200_000  # some seconds of work
FIRST_STRIDE = 16
TOO_WIDE = f"the classes spread over more than {MAX_VALUES:,} values; use continuous ones"


def counts_with_mass(spec: ProblemSpec, most: int = MAX_VALUES) -> list[tuple[int, arb, arb]]:
    """Return each value with its two probabilities, less tails below the working precision."""
    cells = [(cell, _values_of(cell)) for cell in common_cells(spec)]
    if sum(values.stop - values.start for _, values in cells) > most:
        raise Undecided(TOO_WIDE)
    found = []
    for cell, values in cells:
        null, other = (ball_function(shown(terms), [X]) for terms in (cell.null, cell.other))
        found += [(k, null(arb(k)), other(arb(k))) for k in values]
    return found


def _values_of(cell: CommonCell) -> range:
    """Return the values of a cell, from its peaks outwards until the rest is negligible."""
    negligible = arb(2) ** -(current_bits() + 8)

    def is_empty(low: Value, high: Value) -> bool:
        if not rough_ball(low) < rough_ball(high):
            return True
        null, other = cell._replace(low=low, high=high).masses()
        return to_ball(null + other) < negligible

    if rough_ball(cell.high) - rough_ball(cell.low) < 2 * FIRST_STRIDE:
        return range(as_count(cell.low), as_count(cell.high))
    finite_ends = [end for end in (cell.low, cell.high) if type(end) is not float]
    peaks = [int(float(rough_ball(mark))) for mark in cell.breakpoints() or finite_ends[:1] or [0]]
    strides = MAX_VALUES.bit_length()
    left = widen(
        lambda k: is_empty(cell.low, fmpq(k)), min(peaks), -FIRST_STRIDE, max_strides=strides
    )
    right = widen(
        lambda k: is_empty(fmpq(k), cell.high), max(peaks), FIRST_STRIDE, max_strides=strides
    )
    if left is None or right is None:
        raise Undecided(TOO_WIDE)
    start = left[1] if type(cell.low) is float else max(left[1], as_count(cell.low))
    stop = right[1] if type(cell.high) is float else min(right[1], as_count(cell.high))
    return range(start, stop)


def by_ratio(spec: ProblemSpec, most: int = MAX_VALUES) -> list[tuple[arb, arb]]:
    """Return the two probabilities of each value, the highest likelihood ratio first."""
    pairs = [(null, other) for _, null, other in counts_with_mass(spec, most) if null + other > 0]
    return sorted(pairs, key=lambda pair: (pair[0] / (pair[0] + pair[1])).mid())
