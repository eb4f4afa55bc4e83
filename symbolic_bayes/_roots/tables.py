"""Sign tables: the ascending points where an expression changes sign, and its sign on each cell."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from .._exact.quantities import Value, compare
from .terms import Exponent, Term

Span = tuple[Value, Value]  # the two ends of an interval, either of which may be infinite


class Signs(Protocol):
    """A sign table. Each rule's record is one, with the working beside it for a derivation."""

    @property
    def points(self) -> Sequence[Value]: ...

    @property
    def signs(self) -> Sequence[int]: ...


class SignTable(NamedTuple):
    """A sign table with no working. There is one more sign than there are points."""

    points: Sequence[Value]
    signs: Sequence[int]


class Equation(NamedTuple):
    """What is left of first - second, and the record of the rule that found its signs.

    ``ratio`` is the log of the positive term over the negative one, when just those two are left.
    The ``unsearched`` intervals have next to no mass, and may hold changes of sign that are not
    listed. If it ``is_scanned``, they were only sought on a grid, and so are not proved.
    """

    terms: Sequence[Term]
    ratio: Exponent | None
    rule: Signs
    unsearched: Sequence[Span] = ()
    is_scanned: bool = False


class SearchRange(NamedTuple):
    """Where signs are wanted: between two points, and only at whole numbers if ``discrete``.

    A search may leave out a mass of about 2**-depth, and gives up when its ``work`` is spent.
    """

    low: Value
    high: Value
    depth: int
    work: int
    discrete: bool = False


def indices_between(points: Sequence[Value], low: Value, high: Value) -> tuple[int, int]:
    """Return the slice of ascending points that lie strictly between two others."""
    start, stop = 0, len(points)
    if type(low) is not float:  # an infinite end cuts off nothing
        while start < stop and compare(points[start], low, False) <= 0:
            start += 1
    if type(high) is not float:
        while start < stop and compare(high, points[stop - 1], False) <= 0:
            stop -= 1
    return start, stop


def restrict(table: Signs, low: Value, high: Value) -> SignTable:
    """Return the part of a table strictly between two points."""
    start, stop = indices_between(table.points, low, high)
    return SignTable(table.points[start:stop], table.signs[start : stop + 1])


def join(parts: Iterable[tuple[Value, Signs]]) -> SignTable:
    """Put tables side by side, each given with its left end, keeping only the changes of sign."""
    points: list[Value] = []
    signs: list[int] = []
    for start, table in parts:
        for point, sign in zip((start, *table.points), table.signs):
            if not signs or sign != signs[-1]:
                points.append(point)
                signs.append(sign)
    return SignTable(points[1:], signs)


def mapped(table: Signs, function: Callable[[Value], Value], rising: bool = True) -> SignTable:
    """Return a table in a new variable, which is a monotone function of the old one."""
    points = [function(point) for point in table.points]
    if rising:
        return SignTable(points, table.signs)
    return SignTable(points[::-1], table.signs[::-1])


def joined(spans: Sequence[Span]) -> list[Span]:
    """Join ascending intervals whose common end is one object."""
    found: list[Span] = []
    for low, high in spans:
        if found and found[-1][1] is low:
            low, _ = found.pop()
        found.append((low, high))
    return found


def alternating(count: int, last: int) -> list[int]:
    """Return the signs around ``count`` simple roots, given the sign after the last."""
    return [last * (-1) ** (count - k) for k in range(count + 1)]
