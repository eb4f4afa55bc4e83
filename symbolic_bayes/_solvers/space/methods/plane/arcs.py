"""The pieces of boundary that really separate two regions of the plane, and where they meet."""

import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
from sympy import Eq, Tuple

from ....._numerics import arb
from .arrangement import Arrangement
from .quadratic import rising_roots

OVERSAMPLING = 4  # points tried for each one that is kept


@dataclass(frozen=True)
class TriplePoint:
    """A point where the regions of three or more classes meet.

    Attributes
    ----------
    labels : tuple
        The classes that tie there.
    point : sympy.Tuple
        The coordinates. ``N`` gives them to any precision.
    """

    labels: tuple[Hashable, ...]
    point: Tuple


@dataclass(frozen=True)
class Arc:
    """A connected piece of the boundary between two regions.

    Attributes
    ----------
    labels : tuple
        The classes on its two sides.
    ends : tuple
        Each end is a ``TriplePoint``, or None at infinity. A closed curve has no ends.
    equation : sympy.Eq
        The line or conic that it is a part of.
    """

    labels: tuple[Hashable, Hashable]
    ends: tuple[TriplePoint | None, ...]
    sampler: Callable[[int, float], np.ndarray] = field(repr=False, compare=False)
    equation: Eq | None = None

    @property
    def is_closed(self) -> bool:
        """Whether the arc is a closed curve."""
        return not self.ends

    def points(self, count: int = 200, reach: float = 10.0) -> np.ndarray:
        """Return points in order along the arc.

        Parameters
        ----------
        count : int
            About how many.
        reach : float
            An end at infinity is cut off so many standard deviations beyond all the classes.

        Returns
        -------
        numpy.ndarray
            A row of x and y for each point.
        """
        return self.sampler(count, reach)


class _Piece(NamedTuple):
    """The boundary between two classes, within one strip of an arrangement."""

    strip: int
    below: int
    above: int


class _End(NamedTuple):
    """The left or the right end of a piece."""

    piece: _Piece
    is_right: bool

    @property
    def opposite(self) -> "_End":
        return _End(self.piece, not self.is_right)


@dataclass
class _Vertex:
    """A point on the edge of a strip, and the pieces that end there."""

    x: arb
    y: arb
    ends: list[_End] = field(default_factory=list)

    @property
    def classes(self) -> tuple[int, ...]:
        return tuple(sorted({i for end in self.ends for i in (end.piece.below, end.piece.above)}))


def trace(
    plan: Arrangement, triple_point: Callable[[tuple[int, ...], arb, arb], TriplePoint]
) -> list[Arc]:
    """Join the boundaries in the strips into whole arcs, with classes by position."""
    ends = [
        _End(_Piece(strip, *boundary), is_right)
        for strip, order in enumerate(plan.orders)
        for boundary in itertools.pairwise(order)
        for is_right in (False, True)
    ]
    links: dict[_End, _End] = {}
    stops: dict[_End, TriplePoint] = {}
    for vertex in _vertices(plan, ends):
        if len(vertex.classes) > 2:
            stops |= dict.fromkeys(vertex.ends, triple_point(vertex.classes, vertex.x, vertex.y))
            continue
        for end, other in itertools.permutations(vertex.ends, 2):
            # Two lines that cross go straight on, and exchange which is the upper.
            goes_straight = end.is_right != other.is_right and end.piece.below != other.piece.below
            if len(vertex.ends) == 2 or goes_straight:
                links[end] = other
    arcs, seen = [], set()
    for start in sorted(ends, key=links.__contains__):  # open arcs first, each from a loose end
        chain, end = [], start
        while end.piece not in seen:
            seen.add(end.piece)
            chain.append(end)
            end = links.get(end.opposite, end)
        if chain:
            tips = () if start in links else (stops.get(start), stops.get(chain[-1].opposite))
            low, high = sorted((start.piece.below, start.piece.above))
            arcs.append(Arc((low, high), tips, partial(_sample, plan, chain)))
    return arcs


def _vertices(plan: Arrangement, ends: list[_End]) -> list[_Vertex]:
    by_edge: list[list[_Vertex]] = [[] for _ in plan.edges]
    for end in ends:
        strip, below, above = end.piece
        edge = strip if end.is_right else strip - 1
        if 0 <= edge < len(plan.edges):
            x = plan.edges[edge]
            y = rising_roots(np.array(plan.conic(below, above)), np.array([x]))[0].mid()
            vertex = next((known for known in by_edge[edge] if plan.same(known.y, y)), None)
            if vertex is None:
                vertex = _Vertex(x, y)
                by_edge[edge].append(vertex)
            vertex.ends.append(end)
    return [vertex for vertices in by_edge for vertex in vertices]


def _sample(plan: Arrangement, chain: list[_End], count: int, reach: float) -> np.ndarray:
    """Return points along a chain of pieces, evenly spaced where the classes are."""
    inner = [float(edge) for edge in plan.edges]
    x_means, x_scales, y_means, _, _ = np.array(plan.laws, object).astype(float).T
    least, most = (x_means - reach * x_scales).min(), (x_means + reach * x_scales).max()
    edges = [min([least, *inner]) - 1, *inner, max([most, *inner]) + 1]
    even = np.linspace(least, most, OVERSAMPLING * count)
    towards_ends = (1 - np.cos(np.linspace(0, np.pi, OVERSAMPLING * count))) / 2  # for the folds
    rows = []
    for (strip, below, above), is_right in chain:
        low, high = edges[strip : strip + 2]
        x = np.unique(np.concatenate([low + (high - low) * towards_ends, even.clip(low, high)]))
        x = x[::-1] if is_right else x
        with np.errstate(all="ignore"):
            y = rising_roots(np.array(plan.conic(below, above)).astype(float), x)
        rows.append(np.stack([x, y], axis=1))
    points = np.concatenate(rows)
    distances = np.hypot(points[1:, 0] - x_means.mean(), points[1:, 1] - y_means.mean())
    steps = np.hypot(*np.diff(points, axis=0).T) / (1 + (2 * distances / (most - least)) ** 2)
    lengths = np.concatenate([[0], np.cumsum(steps)])
    chosen = np.searchsorted(lengths, np.linspace(0, lengths[-1], count)).clip(0, len(points) - 1)
    origin = np.array(plan.in_original_axes(arb(0), arb(0))).astype(float)
    return points[np.unique(chosen)] @ np.array(plan.axes.tolist()).astype(float).T + origin
