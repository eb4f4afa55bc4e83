"""A side of a convex polygon, in exact values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ....._exact.quantities import ZERO, Quantity, Value, sign, to_ball
from ....._numerics import precision
from ....._numerics.caching import cached_property
from .....distributions.distribution import Distribution
from .....distributions.multivariate.normal import MultivariateNormal, all_regular
from ...rule import Rule

TIE_BITS = (
    1024  # irrational numbers that agree this far, as in a PSK constellation, are taken to tie
)


def settled_sign(value: Value) -> int:
    """Return the sign of a number; 0 if it cannot be told from 0 at ``TIE_BITS``."""
    if type(value) is not Quantity or value.ball > 0 or value.ball < 0:
        return sign(value)
    with precision(TIE_BITS):
        ball = to_ball(value)
    return (ball > 0) - (ball < 0)


@dataclass(frozen=True, eq=False)
class Side:
    """A side of a region. Inside, ``normal @ x + level`` is positive; across it lies class ``beyond``.

    Its points are ``origin + t * direction`` for t from ``low`` to ``high``; None is infinite.
    """

    beyond: int
    normal: tuple[Value, Value]
    level: Value
    origin: tuple[Value, Value]
    low: Value | None = None
    high: Value | None = None

    @cached_property
    def direction(self) -> tuple[Value, Value]:
        return self.normal[1], -self.normal[0]

    def at(self, t: Value) -> tuple[Value, Value]:
        x, y = (start + t * step for start, step in zip(self.origin, self.direction))
        return x if settled_sign(x) else ZERO, y if settled_sign(y) else ZERO

    def within(self, other: "Side") -> "Side | None":
        """Return the part that lies inside another side's half-plane."""
        slope, height = (
            dot(other.normal, self.direction),
            dot(other.normal, self.origin) + other.level,
        )
        if not (rising := settled_sign(slope)):
            if inside := settled_sign(height):
                return self if inside > 0 else None
            overlap = dot(
                self.normal, other.normal
            )  # on one line, the steeper rival is the true neighbour
            is_steeper = (
                settled_sign(overlap) > 0
                and settled_sign(dot(self.normal, self.normal) - overlap) > 0
            )
            return self if is_steeper else None
        bound = -height / slope
        near, far = (self.low, self.high)[::rising]
        if near is not None and settled_sign(bound - near) != rising:
            return self
        if far is not None and settled_sign(far - bound) != rising:
            return None
        return replace(self, low=bound) if rising > 0 else replace(self, high=bound)


def dot(a: Any, b: Any) -> Value:
    """Return the scalar product of two pairs."""
    return a[0] * b[0] + a[1] * b[1]


def normals_in_the_plane(
    classes: Sequence[Distribution], rule: Rule
) -> list[MultivariateNormal] | None:
    """Return the classes if they are normal in the plane and the largest weighted density wins."""
    if classes[0].dimension != 2 or not all_regular(classes) or rule.gains is None:
        return None
    return [law for law in classes if isinstance(law, MultivariateNormal)]
