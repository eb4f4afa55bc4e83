"""Shrink the bracket of a root that is known to be the only change of sign in it."""

from collections.abc import Callable

from flint import arb, ctx, fmpq

from ..errors import Undecided
from .balls import MAX_BITS, NAN, precision

MAX_STEPS = 2000
Function = Callable[[arb], arb]


def narrowed(
    function: Function, low: arb, high: arb, rising: bool, share: arb, floor: arb
) -> tuple[arb, arb]:
    """Move two exact ends to within ``share`` of the root's size, or of ``floor`` if that is larger.

    The secant method proposes points, and only a proved sign moves an end. The ends stay further apart if
    the working precision cannot tell the signs.
    """
    last = at_last = NAN
    older = old = high - low
    point = ((low + high) / 2).mid()
    for _ in range(MAX_STEPS):
        value = function(point)
        if settled := not (value > 0 or value < 0):
            margin = abs(point).max(floor) * share
        else:
            low, high = (low, point) if (value > 0) == rising else (point, high)
            step = (value * (point - last) / (at_last - value)).mid()
            last, at_last, point, size = point, value.mid(), (point + step).mid(), abs(step)
            margin = abs(point).max(floor) * share
            if not (low < point < high and size + size < older):
                point, size = ((low + high) / 2).mid(), (high - low) / 2
            older, old, settled = old, size, 16 * size * size < margin * older
        if settled:  # the next step of a secant is about size**2/older
            for probe in ((point - margin).mid(), (point + margin).mid()):
                if low < probe < high and ((side := function(probe)) > 0 or side < 0):
                    low, high = (low, probe) if (side > 0) == rising else (probe, high)
            if high - low < 3 * margin or value.contains(0):
                return low, high
            point = point if low < point < high else ((low + high) / 2).mid()
    raise Undecided(f"the root near {point.str(10)} could not be refined")


class Bracket:
    """The one point between ``low`` and ``high`` where ``function`` changes sign."""

    def __init__(self, function: Function, low: fmpq, high: fmpq, rising: bool) -> None:
        self.function, self.low, self.high, self.rising = function, low, high, rising
        self.guard = 32

    def ball(self) -> arb:
        """Enclose the root at the working precision."""
        bits = ctx.prec
        while not (ball := arb(self.low).union(arb(self.high))).rel_accuracy_bits() >= bits - 4:
            if self.guard > 4 * MAX_BITS:
                raise Undecided(f"the root near {ball.str(10)} could not be refined to {bits} bits")
            with precision(bits + self.guard):
                low, high = arb(self.low).upper(), arb(self.high).lower()
                lower, higher = narrowed(
                    self.function, low, high, self.rising, arb(2) ** -bits, arb(0)
                )
                self.low = self.low if lower is low else lower.fmpq()
                self.high = self.high if higher is high else higher.fmpq()
                if lower.union(higher).rel_accuracy_bits() < bits - 3:
                    self.guard *= 2
        return ball
