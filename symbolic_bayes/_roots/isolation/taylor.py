"""Show from Taylor coefficients that a difference changes sign at most once on an interval."""

from ..._numerics import arb, arb_poly, arb_series
from ..._numerics.balls import magnitude
from ..._numerics.caching import cached_property
from .difference import ScaledDifference
from .ends import WORD, SignedPoint

TAYLOR_ORDER = 7  # at one word; higher ones cost more than the splits that they save
BITS_PER_ORDER = 4  # nearly equal classes take more bits, and more terms to see past what cancels
MAX_ORDER = 64  # well within the SERIES_LENGTH at which flint cuts a series off
LEAST_MARGIN = 2.0**-48  # of the radius; so one leap to a turn costs at most a word of precision
MOST_MARGIN = 1 / 8  # of the radius; if a turn is known no better, halving does as well


class TaylorModel:
    """A difference between two signed points. Build and use it at the precision of those."""

    def __init__(self, difference: ScaledDifference, left: SignedPoint, right: SignedPoint) -> None:
        self.difference, self.left, self.right = difference, left, right
        self.bits = max(left.bits, right.bits)
        self.centre = ((left.x + right.x) / 2).mid()
        self.radius = (right.x - self.centre).max(self.centre - left.x).upper()
        self.pivot = difference.pivot(self.centre)
        placing_bits = max(0, magnitude(self.centre) - magnitude(self.radius))
        cancelled_bits = max(0, self.bits - WORD - placing_bits)
        self.order = min(TAYLOR_ORDER + cancelled_bits // BITS_PER_ORDER, MAX_ORDER)

    @cached_property
    def _enclosure(self) -> tuple[arb_series, bool]:
        return self.difference.around(self.centre, self.radius, self.order + 1, self.pivot)

    @property
    def throughout(self) -> arb_series:
        """Taylor coefficients that hold at every point of the interval."""
        return self._enclosure[0]

    @cached_property
    def at_centre(self) -> arb_series:
        return self.difference.around(self.centre, 0, self.order, self.pivot)[0]

    def is_simple(self) -> bool:
        """Whether the sign provably changes at most once."""
        _, has_one_sign = self._enclosure
        if has_one_sign or self.throughout[1] != 0:
            return True
        may_be_empty, step = self.left.sign == self.right.sign, arb(0, self.radius)
        for order in (1, 2, self.order):
            model = arb_poly([*(self.at_centre[k] for k in range(order)), self.throughout[order]])
            if model.derivative()(step) != 0 or (may_be_empty and model(step) != 0):
                return True
        return self.throughout[2] != 0 and not self._may_dip()

    def _may_dip(self) -> bool:
        """Whether a convex or concave difference may turn towards 0 between ends of one sign."""
        if self.left.sign != self.right.sign or self.throughout[2] * self.left.sign < 0:
            return False
        first, last = (
            self.difference.around(end.x, 0, 2, self.pivot)[0][1] for end in (self.left, self.right)
        )
        return not first * last > 0

    @cached_property
    def beside_turn(self) -> tuple[arb, arb] | None:
        """Two points, between which a split cuts off the most that is clear of the one turn.

        Two close roots lie on either side of a turn, and Newton's method closes in on it in a few
        splits, where halving takes one for each bit. None if Newton's step is too uncertain.
        """
        turn = self.centre - self.at_centre[1] / (2 * self.throughout[2])
        margin = turn.rad().max(self.radius * LEAST_MARGIN)
        side = 1 if turn.mid() < self.centre else -1
        low, high = sorted((turn.mid() + side * k * margin).mid() for k in (1, 2))
        is_inside = self.left.x < low < high < self.right.x
        return (low, high) if is_inside and margin < self.radius * MOST_MARGIN else None
