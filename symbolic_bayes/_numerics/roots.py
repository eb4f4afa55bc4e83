"""Find the root of a function that changes sign once: widen a bracket, then shrink it.

The one solver serves doubles and balls. With balls only a proved sign moves an end of the bracket.
"""

import math
from collections.abc import Callable
from typing import TypeVar

from flint import arb, fmpq

from ..errors import Undecided
from .balls import MAX_BITS, current_bits, precision
from .ladder import precisions

MAX_STEPS = 2200  # enough for bisection alone to cross the whole range of doubles
MAX_STRIDES = 64
SHRINKING = 0.9  # Newton's steps that shrink by less are creeping, as down an exponential
DOUBLE_ROOT_BITS = 51  # a bracket of doubles cannot be narrower than a few units in the last place
Function = Callable[[arb], arb]
Real = TypeVar("Real", float, arb)
Place = TypeVar("Place", int, float, fmpq, arb)


def widen(
    is_past: Callable[[Place], bool],
    start: Place,
    stride: Place,
    growth: int = 2,
    max_strides: int = MAX_STRIDES,
) -> tuple[Place, Place] | None:
    """Walk from ``start`` by growing strides, of either sign, until ``is_past`` holds.

    Return the last two points in the order visited, or None if the strides run out.

    >>> widen(lambda n: n * n > 200, 0, 1)
    (7, 15)
    """
    for _ in range(max_strides):
        further = start + stride
        if is_past(further):
            return start, further
        start, stride = further, stride * growth
    return None


def first_whole(is_past: Callable[[int], bool], low: int, high: int) -> int:
    """Bisect for the least whole number in (low, high] at which ``is_past`` holds.

    It must hold at ``high``, and is not called at the ends. They may be too large for ``bisect``.

    >>> first_whole(lambda n: n * n > 200, 7, 15)
    15
    """
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_past(middle) else (middle, high)
    return high


class NewtonSearch:
    """Proposes points on the way to a root with no bracket yet. The caller decides when to stop.

    It takes Newton's steps while they shrink. Otherwise it strides further out, or bisects once it
    has seen both sides. Use it where a value comes with its slope, and a rough root will do.

    >>> search, x = NewtonSearch(stride=2.0), 0.0
    >>> for _ in range(7):
    ...     x = search.after(x, math.exp(x) > 100, 100 / math.exp(x) - 1)
    >>> round(x, 3)
    4.605
    """

    def __init__(self, stride: float) -> None:
        self.low, self.high = -math.inf, math.inf
        self.stride = self.longest_step = stride

    def after(self, point: float, is_past: bool, step: float) -> float:
        """Return the next point, given the side of this one and Newton's step, which may be NaN."""
        if is_past:
            self.high = point
        else:
            self.low = point
        if self.low <= point + step <= self.high and abs(step) <= self.longest_step:
            self.longest_step = SHRINKING * abs(step)
            return point + step
        if math.isinf(self.high - self.low):
            self.longest_step = max(self.stride, abs(point) / 2)
            return point - self.longest_step if is_past else point + self.longest_step
        self.longest_step = (self.high - self.low) / 2
        return (self.low + self.high) / 2


def find_root(
    function: Callable[[Real], Real],
    low: Real,
    high: Real,
    *,
    rising: bool,
    bits: int | None = None,
    floor: float = 0.0,
    start: Real | None = None,
    slope: Callable[[Real], Real] | None = None,
) -> Real:
    """Return the point between two finite ends where ``function`` changes sign.

    The ends are both doubles or both balls, and ``function`` is not called at them. The root is
    found to ``bits`` (by default, nearly all there are) of its own size, or of ``floor`` if that
    is larger: give a floor if the root may be 0. For balls the result is the last bracket.

    >>> round(find_root(lambda x: x * x - 2, 0.0, 2.0, rising=True), 12)
    1.414213562373
    """
    if isinstance(low, arb):
        share = arb(2) ** -(bits or current_bits() - 4)
        low, high = narrowed(function, low, high, rising, share, arb(floor), start, slope)
        return low.union(high)
    share = 2.0 ** -min(bits or DOUBLE_ROOT_BITS, DOUBLE_ROOT_BITS)
    low, high = narrowed(function, low, high, rising, share, floor, start, slope)
    return (low + high) / 2


def narrowed(
    function: Callable[[Real], Real],
    low: Real,
    high: Real,
    rising: bool,
    share: Real,
    floor: Real,
    start: Real | None = None,
    slope: Callable[[Real], Real] | None = None,
) -> tuple[Real, Real]:
    """Move two exact ends to within ``share`` of the root's size, or of ``floor`` if larger.

    The secant method proposes points, or Newton's where ``slope`` gives a number. Bisection steps
    in when they leave the bracket or converge slowly. The ends stay further apart if the working
    precision cannot tell the signs.
    """

    def move_an_end(point: Real, value: Real) -> bool:
        nonlocal low, high
        if not (value > 0 or value < 0):
            return False
        if (value > 0) == rising:
            high = point
        else:
            low = point
        return True

    point = start if start is not None and low < start < high else _middle((low + high) / 2)
    last_point = last_value = point * math.nan
    last_size = size = high - low
    for _ in range(MAX_STEPS):
        value = function(point)
        has_sign = move_an_end(point, value)
        if has_sign:
            step = _quotient(-value, slope(point)) if slope else math.nan * value
            if not abs(step) < math.inf:
                step = _quotient(value * (point - last_point), last_value - value)
            last_point, last_value = point, _middle(value)
            point, next_size = _middle(point + step), abs(step)
            if not (low <= point <= high and 2 * next_size < last_size):
                point, next_size = _middle((low + high) / 2), (high - low) / 2
            last_size, size = size, next_size
        margin = _middle(max(abs(point), floor) * share)
        # The step after this one would be about size**2/last_size. If that is within the margin,
        # a point on each side should close the bracket.
        if not has_sign or size < margin or 16 * size * (size / last_size) < margin:
            for probe in (_middle(point - margin), _middle(point + margin)):
                if low < probe < high:
                    move_an_end(probe, function(probe))
            if high - low < 3 * margin or not has_sign:
                return _closed(low, high, point, value)
        if not low < point < high:
            point = _middle((low + high) / 2)
            if not low < point < high:  # no number of this precision lies between the ends
                return low, high
    raise Undecided(f"the root near {float(point):.10g} could not be refined")


def _closed(low: Real, high: Real, point: Real, value: Real) -> tuple[Real, Real]:
    """Return the last bracket. Doubles prove nothing, so an exact 0 is taken for the root."""
    if isinstance(value, arb):
        return low, high
    if math.isnan(value):
        raise Undecided(f"a root was sought at {point:.10g}, where the function has no value")
    return (point, point) if value == 0 else (low, high)


def _middle(number: Real) -> Real:
    return number.mid() if isinstance(number, arb) else number


def _quotient(top: Real, bottom: Real) -> Real:
    """Divide, with NaN for a divisor that may be 0."""
    return _middle(top / bottom) if bottom != 0 else top * math.nan


class Bracket:
    """The one point between ``low`` and ``high`` where ``function`` changes sign.

    The bracket is narrowed on demand, and stays narrow.
    """

    def __init__(
        self, function: Function, low: fmpq, high: fmpq, rising: bool, slope: Function | None = None
    ) -> None:
        self.function, self.low, self.high, self.rising = function, low, high, rising
        self.slope = slope  # only proposes points, so it may be rough
        self.guard = 32  # the extra bits that last sufficed to tell the signs

    def ball(self) -> arb:
        """Enclose the root at the working precision."""
        bits = current_bits()
        guards = precisions(self.guard, 4 * MAX_BITS)
        while True:
            ball = arb(self.low).union(arb(self.high))
            if ball.rel_accuracy_bits() >= bits - 4:  # rounding the two ends costs a few bits
                return ball
            guard = next(guards, None)
            if guard is None:
                raise Undecided(f"the root near {ball.str(10)} could not be refined to {bits} bits")
            self.guard = guard
            with precision(bits + guard):
                self._narrow(bits)

    def _narrow(self, bits: int) -> None:
        low, high = arb(self.low).upper(), arb(self.high).lower()
        lower, higher = narrowed(
            self.function, low, high, self.rising, arb(2) ** -bits, arb(0), slope=self.slope
        )
        if lower is not low:
            self.low = lower.fmpq()
        if higher is not high:
            self.high = higher.fmpq()
