"""Shrink the bracket of a root that is known to be the only change of sign in it."""

from collections.abc import Callable

from flint import arb, ctx, fmpq

from ..errors import Undecided
from .balls import MAX_BITS, precision, to_fraction


class Bracket:
    """The one point between ``low`` and ``high`` where ``function`` changes sign.

    The secant method proposes points, and only a proved sign moves an end.
    """

    def __init__(self, function: Callable[[arb], arb], low: fmpq, high: fmpq, rising: bool) -> None:
        self.function, self.low, self.high, self.rising = function, low, high, rising
        self.guard = 32

    def ball(self) -> arb:
        """Enclose the root at the working precision."""
        bits = ctx.prec
        known: list[tuple[arb, arb]] = []
        steps = 0
        while not (ball := arb(self.low).union(arb(self.high))).rel_accuracy_bits() >= bits - 4:
            steps += 1
            if self.guard > 4 * MAX_BITS or steps > 2000:
                raise Undecided(f"the root near {ball.str(10)} could not be refined to {bits} bits")
            with precision(bits + self.guard):
                self._step(known, bits, bisect=steps % 12 == 0 or (steps > 40 and steps % 2 == 0))
        return ball

    def _step(self, known: list[tuple[arb, arb]], bits: int, bisect: bool) -> None:
        low, high = arb(self.low), arb(self.high)
        point, last = ((low + high) / 2).mid(), None
        if len(known) > 1 and not bisect:
            (a, at_a), (last, at_last) = known[-2:]
            secant = (last - at_last * (last - a) / (at_last - at_a)).mid()
            point = secant if low <= secant <= high else point
        margin = (abs(point) * arb(2) ** -(bits + 2)).mid()
        settled = last is not None and abs(point - last) < margin
        if not settled and (value := self._probe(point)) is not None:
            known.append((point, value))
        elif any([self._probe((point + side * margin).mid()) is None for side in (-1, 1)]):  # noqa: C419
            self.guard *= 2
        else:
            known.clear()

    def _probe(self, point: arb) -> arb | None:
        """Move one end to ``point``, and return the value there; None if its sign is unknown."""
        value = self.function(point)
        if not (value > 0 or value < 0):
            return None
        exact = to_fraction(point)
        if self.low < exact < self.high:
            if (value > 0) == self.rising:
                self.high = exact
            else:
                self.low = exact
        return value.mid()
