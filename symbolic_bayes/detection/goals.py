"""What a test must achieve, and the first bracket of the level at which it does."""

from collections.abc import Callable
from typing import NamedTuple

from sympy import Expr, S, Symbol

from .._exact.quantities import Value, from_expr
from .._numerics import arb, enclose, fmpq
from ..errors import Undecided
from .levels import Rule

MAX_DOUBLINGS = 200


class Goal(NamedTuple):
    """false alarm = size + weight*miss. A Neyman-Pearson test has no weight, and plain minimax no size."""

    size: Expr
    weight: Expr = S.Zero

    @property
    def free_symbols(self) -> set[Symbol]:
        return self.size.free_symbols | self.weight.free_symbols

    def excess(self, rule: Rule) -> Value:
        """How far a rule has too many alarms."""
        excess = rule.false_alarm - from_expr(self.size)
        return excess - from_expr(self.weight) * rule.miss if self.weight else excess

    def log_excess(self, alarm: arb, miss: Callable[[], arb]) -> arb:
        """Return a ball of the same sign, which far out in a tail is much nearer linear in the log level."""
        size = enclose(self.size)
        allowed = enclose(self.weight) * miss() if self.weight else arb(0)
        alarm, allowed = (alarm - size, allowed) if size < 0 else (alarm, allowed + size)
        return (
            (alarm / allowed).log() if alarm > 0 and allowed > 0 else (alarm - allowed).sgn() * 1000
        )


EQUAL_ERRORS = Goal(S.Zero, S.One)


def straddle(too_many: Callable[[fmpq], bool], near: fmpq, step: fmpq) -> tuple[fmpq, fmpq]:
    """Return a log level with too many alarms and a higher one without, by doubling steps."""
    side = 1 if too_many(near) else -1
    for _ in range(MAX_DOUBLINGS):
        if too_many(far := near + side * step) != (side > 0):
            return min(near, far), max(near, far)
        near, step = far, 2 * step
    raise Undecided("the threshold of this test is beyond reach")
