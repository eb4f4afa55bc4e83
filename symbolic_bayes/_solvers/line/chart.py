"""A coordinate that stretches an interval over the whole line."""

from ..._exact.quantities import Value, to_ball
from ..._numerics import arb, current_bits, precision


class Chart:
    """A rising map from the whole line onto an interval.

    It turns a singular end or a heavy tail into a smooth decay.
    """

    def __init__(self, low: Value, high: Value) -> None:
        self.low, self.high = low, high

    def point(self, u: arb) -> tuple[arb, arb]:
        """Return x and dx/du."""
        if type(self.low) is float and type(self.high) is float:
            return u.sinh_cosh()
        if type(self.high) is float:
            return to_ball(self.low) + u.exp(), u.exp()
        if type(self.low) is float:
            return to_ball(self.high) - (-u).exp(), (-u).exp()
        part = (to_ball(self.high) - to_ball(self.low)) / (1 + (-u).exp())
        return to_ball(self.low) + part, part / (1 + u.exp())

    def coordinate(self, x: arb) -> arb:
        """Return the u of a point."""
        if type(self.low) is float and type(self.high) is float:
            return x.asinh()
        after = arb(1) if type(self.low) is float else x - to_ball(self.low)
        before = arb(1) if type(self.high) is float else to_ball(self.high) - x
        return (after / before).log()

    @staticmethod
    def precision_at(u: arb) -> precision:
        """Return a working precision that tells x from an end; in steps, so that caches serve."""
        return precision(current_bits() + 64 * int(min(abs(float(u)), 10**4) / 40))
