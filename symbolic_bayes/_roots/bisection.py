"""The skeleton of a search for roots: split an interval until each part holds one root or none."""

from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

# Where to try to split an interval. Roots favour round numbers, and a sign cannot be proved at a
# root, so these are off centre; they are short in binary, so that the points stay short.
SPLIT_FRACTIONS = (0.4765625, 0.5546875, 0.3984375)


class Signed(Protocol):
    """A point at which the sign of a function is proved."""

    @property
    def sign(self) -> int: ...


Point = TypeVar("Point", bound=Signed)


def sign_changes(
    left: Point, right: Point, split: Callable[[Point, Point], Point | None]
) -> Iterator[tuple[Point, Point]]:
    """Yield a bracket for each change of sign between two points, from left to right.

    ``split`` returns a point between two others, or None once it has proved that the sign changes
    at most once between them.
    """
    pending = [(left, right)]
    while pending:
        left, right = pending.pop()
        middle = split(left, right)
        if middle is not None:
            pending += [(middle, right), (left, middle)]
        elif left.sign != right.sign:
            yield left, right
