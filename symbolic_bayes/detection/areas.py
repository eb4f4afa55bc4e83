"""The area under a ROC that has no formula, to any precision. Its digits come from convergence."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from operator import attrgetter

import sympy
from sympy import Expr

from .._exact.nodes import Constant
from .._exact.quantities import INFINITY, ZERO, Value, rough_ball
from .._numerics import arb, ball_function, current_bits, fmpq, precision
from .._roots.terms import X, shown
from .._solvers.spec import ProblemSpec
from ..errors import Undecided
from .levels import common_cells
from .profiles import Piece, panels, pieces_of

MAX_VALUES = 200_000
MAX_BITS = 544


class AreaUnderCurve(Constant):
    """The AUC of a spec's two classes."""

    __slots__ = ()

    def _ball(self) -> arb:
        (spec,) = self.parts
        if spec.classes[0].discrete:
            return trapezoids(ranked_values(spec)) + arb(0, arb(2) ** -current_bits())
        return _by_integral(spec, 32 * -((20 - current_bits()) // 32))

    def _shown(self) -> Expr:
        return sympy.Function("AUC")(self.evalf(8))


def trapezoids(masses: Iterable[Sequence[Value]]) -> Value:
    """Return the area from the two masses of each level, the highest level first."""
    height = area = ZERO
    for width, rise in masses:
        area, height = area + width * (height + rise / 2), height + rise
    return area


def values_with_mass(spec: ProblemSpec) -> Iterator[tuple[arb, arb]]:
    """Yield the two probabilities of each whole number, less tails that are below the working precision."""
    small, count = arb(2) ** -(current_bits() + 8), 0

    def is_empty(low: Value, high: Value) -> bool:
        return all(rough_ball(part.mass(low, high)) < small for part in spec.classes)

    for low, high, *terms in common_cells(spec):
        chances = [ball_function(shown(own), [X]) for own in terms]
        peaks = (mark for own in terms for _, kernel in own for mark in kernel.landmarks() or [low])
        start, step = min(int(float(rough_ball(peak))) for peak in peaks), 1000
        while start > int(low) + step and not is_empty(low, fmpq(start)):
            start, step = start - step, 2 * step
        start = start if int(low) + step < start < float(high) else int(low)
        for k in range(start, start + MAX_VALUES + 1 if type(high) is float else int(high)):
            count += 1
            if count > MAX_VALUES or (
                k == start + 5000 and not is_empty(fmpq(start + MAX_VALUES), INFINITY)
            ):
                raise Undecided(
                    f"the classes spread over more than {MAX_VALUES} values; use continuous ones"
                )
            pair = chances[0](arb(k)), chances[1](arb(k))
            yield pair
            if count % 32 == 0 and sum(pair) < small and is_empty(fmpq(k), INFINITY):
                return


def ranked_values(spec: ProblemSpec) -> list[tuple[arb, arb]]:
    """Return those probabilities, the highest ratio first."""
    return sorted(values_with_mass(spec), key=lambda pair: (pair[0] / sum(pair)).mid())


@lru_cache(maxsize=64)
def _by_integral(spec: ProblemSpec, bits: int) -> arb:
    """1 - AUC is half the integral of false_alarm(level)**2 over all levels."""
    if bits > MAX_BITS:
        raise Undecided("an AUC with no formula is found to 150 digits at most")
    with precision(2 * bits + 64):
        cells, far = list(pieces_of(spec, bits)), arb(0.7 * bits + 4)
        runs = (list(run) for pieces in cells for _, run in groupby(pieces, attrgetter("rising")))
        turns = {
            level for run in runs for level in (min(p.low for p in run), max(p.high for p in run))
        }
        marks = sorted({-far, far, *(level for level in turns if abs(level) < far)})
        pieces = [piece for pieces in cells for piece in pieces]
        return arb(1, arb(2) ** -bits) - sum(
            _over_levels(pieces, *ends, bits) for ends in pairwise(marks)
        )


def _over_levels(pieces: list[Piece], low: arb, high: arb, bits: int) -> arb:
    """Integrate over log levels, in a variable that slows at both ends and so smooths a square root there."""
    above = sum((piece.chances(low)[0] for piece in pieces if piece.low >= high), arb(0))
    crossed = [piece for piece in pieces if piece.low < high and piece.high > low]

    def integrand(s: arb, half: arb) -> list[arb]:
        t = (low + (high - low) * s * s * (3 - 2 * s)).mid()
        alarm = sum((piece.chances(t)[0] for piece in crossed), above)
        return [alarm * alarm * t.exp() * (high - low) * 3 * s * (1 - s) * half]

    return sum(
        series.integral
        for (series,) in panels(integrand, arb(0), arb(1), attrgetter("error"), bits)
    )
