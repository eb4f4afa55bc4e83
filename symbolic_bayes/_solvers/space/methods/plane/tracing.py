"""Join the boundaries in the strips of an arrangement into whole arcs."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ....._numerics import arb
from .arcs import Arc, TriplePoint
from .arrangement import Arrangement, rises

Piece = tuple[int, int, int]  # a strip, and the classes below and above one boundary in it
End = tuple[Piece, int]  # a piece and a side of it: 0 is left, 1 is right


@dataclass
class _Node:
    """A point on a wall, and the pieces that end there."""

    x: arb
    y: arb
    ends: list[End] = field(default_factory=list)

    @property
    def labels(self) -> tuple[int, ...]:
        return tuple(sorted({label for piece, _ in self.ends for label in piece[1:]}))


def trace(
    plan: Arrangement, triple_point: Callable[[tuple[int, ...], arb, arb], TriplePoint]
) -> list[Arc]:
    """Return the arcs, with classes by position."""
    pieces = [
        (s, *pair) for s, order in enumerate(plan.orders) for pair in itertools.pairwise(order)
    ]
    links: dict[End, End] = {}
    stops: dict[End, TriplePoint] = {}
    for node in _nodes(plan, pieces):
        if len(node.labels) > 2:
            stops |= dict.fromkeys(node.ends, triple_point(node.labels, node.x, node.y))
            continue
        for (piece, side), (other, facing) in itertools.permutations(node.ends, 2):
            # Two lines that cross go straight on, and exchange which is the upper.
            if len(node.ends) == 2 or (side != facing and piece[1] != other[1]):
                links[piece, side] = other, facing
    arcs, seen = [], set()
    starts = [(piece, side) for piece in pieces for side in (0, 1)]
    for start in sorted(starts, key=links.__contains__):
        chain, end = [], start
        while end[0] not in seen:
            seen.add(end[0])
            chain.append(end)
            end = links.get(last := (end[0], 1 - end[1]), end)
        if chain:
            ends = () if start in links else (stops.get(start), stops.get(last))
            low, high = sorted(start[0][1:])
            arcs.append(Arc((low, high), ends, partial(_sample, plan, chain)))
    return arcs


def _nodes(plan: Arrangement, pieces: list[Piece]) -> list[_Node]:
    walls: list[list[_Node]] = [[] for _ in plan.walls]
    for piece, side in itertools.product(pieces, (0, 1)):
        if 0 <= (wall := piece[0] - 1 + side) < len(walls):
            x = plan.walls[wall]
            y = rises(np.array(plan.conic(*piece[1:])), np.array([x]))[0].mid()
            if not (same := [node for node in walls[wall] if plan.same(node.y, y)]):
                walls[wall] += (same := [_Node(x, y)])
            same[0].ends.append((piece, side))
    return [node for wall in walls for node in wall]


def _sample(plan: Arrangement, chain: list[End], count: int, reach: float) -> np.ndarray:
    """Return points along a chain of pieces, evenly spaced where the classes are."""
    walls, laws = [float(wall) for wall in plan.walls], np.array(plan.slices, object).astype(float)
    least, most = (laws[:, 0] - reach * laws[:, 1]).min(), (laws[:, 0] + reach * laws[:, 1]).max()
    edges = [min([least, *walls]) - 1, *walls, max([most, *walls]) + 1]
    middle, radius = laws[:, [0, 2]].mean(axis=0), (most - least) / 2
    shares = (1 - np.cos(np.linspace(0, np.pi, 4 * count))) / 2

    def at(piece: Piece, x: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.stack([x, rises(np.array(plan.conic(*piece[1:])).astype(float), x)], axis=1)

    dense = []
    for piece, side in chain:
        low, high = edges[piece[0] : piece[0] + 2]
        inner = np.clip(np.linspace(least, most, 4 * count), low, high)
        x = np.unique(np.concatenate([low + (high - low) * shares, inner]))
        dense.append(at(piece, x[::-1] if side else x))
    points = np.concatenate(dense)
    remoteness = 1 + np.square(np.hypot(*(points[1:] - middle).T) / radius)
    steps = np.hypot(*np.diff(points, axis=0).T) / remoteness
    lengths = np.concatenate([[0], np.cumsum(steps)])
    chosen = np.searchsorted(lengths, np.linspace(0, lengths[-1], count)).clip(0, len(points) - 1)
    origin = np.array(plan.place(0, 0)).astype(float)
    return points[np.unique(chosen)] @ np.array(plan.axes.tolist()).astype(float).T + origin
