"""What a test must achieve, and the first bracket of the level at which it does."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from sympy import Dummy, Expr, S, Symbol

from .._exact.quantities import Value, from_expr
from .._numerics import arb, enclose, fmpq
from .._numerics.roots import widen
from ..errors import Undecided

LOG_LEVEL = Dummy("t", real=True)
FIRST_LOG_LEVEL = fmpq(1, 7)  # off the round numbers, where ties are
MAX_DOUBLINGS = 200  # a log level of 2**200 is beyond any use
OFF_SCALE = 1000  # stands for the log of a ratio whose top or bottom is 0


class Target(NamedTuple):
    """The equation false alarm = size + weight*miss.

    A Neyman-Pearson test has no weight, and a minimax test without a loss no size. Within a case
    split, ``log_level`` is an unknown that a closed form may solve for.
    """

    size: Expr
    weight: Expr = S.Zero
    log_level: Expr = LOG_LEVEL

    @property
    def free_symbols(self) -> set[Symbol]:
        """The symbols of the size and the weight."""
        return self.size.free_symbols | self.weight.free_symbols

    @property
    def is_minimax(self) -> bool:
        """Whether the miss counts."""
        return self.weight != 0

    @property
    def is_equal_errors(self) -> bool:
        """Whether the two mistakes must be equally likely."""
        return self.size == 0 and self.weight == 1

    @property
    def coin(self) -> Expr:
        """The probability of an alarm with which a test that ignores the data meets the goal."""
        return (self.size + self.weight) / (1 + self.weight)

    def substituted(self, values: Mapping[Symbol, Expr]) -> "Target":
        """Return the goal with expressions put in for symbols."""
        return Target(*(part.xreplace(values) for part in self))

    def excess(self, false_alarm: Value, miss: Callable[[], Value]) -> Value:
        """Return by how much a test has too many alarms. Its miss is asked for only if needed."""
        excess = false_alarm - from_expr(self.size)
        return excess - from_expr(self.weight) * miss() if self.is_minimax else excess

    def log_excess(self, false_alarm: arb, miss: Callable[[], arb]) -> arb:
        """Return a ball with the sign of ``excess``, which is nearly linear in the log level."""
        size = enclose(self.size)
        allowed = enclose(self.weight) * miss() if self.is_minimax else arb(0)
        if size < 0:
            false_alarm -= size
        else:
            allowed += size
        if false_alarm > 0 and allowed > 0:
            return (false_alarm / allowed).log()
        return (false_alarm - allowed).sgn() * OFF_SCALE

    def step_along_roc(self, false_alarm: arb, miss: arb, slope: arb) -> arb:
        """Return the false alarms that a test must add to meet the goal, at a slope of the ROC."""
        weight = enclose(self.weight)
        return (enclose(self.size) + weight * miss - false_alarm) / (1 + weight * slope)


def straddle(
    too_many: Callable[[fmpq], bool], near: fmpq, step: fmpq, growth: int = 2
) -> tuple[fmpq, fmpq]:
    """Return a log level with too many alarms, and a higher one without."""
    is_low = too_many(near)
    stride = step if is_low else -step
    ends = widen(lambda level: too_many(level) != is_low, near, stride, growth, MAX_DOUBLINGS)
    if ends is None:
        raise Undecided("the threshold of this test is beyond reach")
    return min(ends), max(ends)
