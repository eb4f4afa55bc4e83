"""The upper envelope of curves, merged by divide and conquer. Ties go to the earliest curve."""

from collections.abc import Sequence
from functools import cmp_to_key
from itertools import pairwise
from typing import NamedTuple

from ..._exact.quantities import HALF, INFINITY, Value, compare, less
from ..._exact.stand_ins import floor
from ..._roots.solver import DEPTH, Equation, solve
from ..._roots.tables import Signs, SignTable, restrict
from ..._roots.terms import Term, overlay

SLIVER = (
    HALF**100
)  # a discrete search reaches just past its end values, so that a tie there is seen
KEEP_ALL_UP_TO = 12  # curves; beyond this, only the crossings behind boundaries are kept


class Branch(NamedTuple):
    """One curve on an interval where it has one formula."""

    owner: int
    terms: Sequence[Term]
    low: Value
    high: Value


class Crossing(NamedTuple):
    """The record of comparing two pieces between ``low`` and ``high``, where both are defined.

    ``table`` has the signs of first - second; for discrete classes its points are whole numbers.
    """

    first: Branch
    second: Branch
    low: Value
    high: Value
    equation: Equation
    table: Signs


class Cell(NamedTuple):
    """A stretch from the end of the cell before to ``end``, with the piece on top and what ended it."""

    piece: Branch | None
    end: Value
    cause: Crossing | None


def curve(owner: int, terms: Sequence[Term]) -> list[Cell]:
    """Return the cells of one sum of terms."""
    if len(terms) == 1:
        low, high = terms[0].kernel.low, terms[0].kernel.high
        cells = [Cell(Branch(owner, terms, low, high), high, None)]
        if type(low) is not float:
            cells.insert(0, Cell(None, low, None))
        return cells if type(high) is float else [*cells, Cell(None, INFINITY, None)]
    points, groups = overlay(terms)
    pairs = zip(pairwise(points), groups)
    return [
        Cell(Branch(owner, group, low, high) if group else None, high, None)
        for (low, high), group in pairs
    ]


class Envelope:
    """``cells`` cover the line from left to right; ``crossings`` are the comparisons that were made."""

    def __init__(self, curves: Sequence[list[Cell]], discrete: bool, depth: int = DEPTH) -> None:
        self.discrete, self.depth = discrete, depth
        self.keep_all = len(curves) <= KEEP_ALL_UP_TO
        self.crossings: list[Crossing] = []
        self.unproved: list[Crossing] = []
        self.cells = self._top(curves)
        if not self.keep_all:
            self.crossings = list(
                {id(cell.cause): cell.cause for cell in self.cells if cell.cause}.values()
            )

    def _top(self, curves: Sequence[list[Cell]]) -> list[Cell]:
        if len(curves) == 1:
            return curves[0]
        half = (len(curves) + 1) // 2
        return self._merge(self._top(curves[:half]), self._top(curves[half:]))

    def _merge(self, earlier: list[Cell], later: list[Cell]) -> list[Cell]:
        merged: list[Cell] = []
        known: dict[tuple[int, int], Crossing] = {}

        def extend(piece: Branch | None, end: Value, cause: Crossing | None) -> None:
            if merged and merged[-1].piece is piece:
                merged.pop()
            merged.append(Cell(piece, end, cause))

        start, i, j = -INFINITY, 0, 0
        beaten, until = (
            -1,
            start,
        )  # a curve that loses to one of the other side loses to that side's top too
        while i < len(earlier):
            first, second = earlier[i], later[j]
            order = compare(first.end, second.end)
            _, end, cause = first if order <= 0 else second
            top, rival = first.piece or second.piece, first.piece and second.piece
            if top and rival and beaten in (top.owner, rival.owner) and not less(until, end):
                top = rival if top.owner == beaten else top
            elif top and rival:
                if top.owner > rival.owner:
                    top, rival = rival, top
                if (crossing := known.get(key := (id(top), id(rival)))) is None:
                    crossing = known[key] = self._cross(top, rival)
                points, signs = restrict(crossing.table, start, end)
                for point, sign in zip(points, signs):
                    extend(top if sign >= 0 else rival, point, crossing)
                top, loser = (top, rival) if signs[-1] >= 0 else (rival, top)
                if not self.keep_all:
                    ahead = (point for point in crossing.table.points if not less(point, end))
                    beaten, until = (
                        loser.owner,
                        min(next(ahead, INFINITY), crossing.high, key=cmp_to_key(compare)),
                    )
            extend(top, end, cause)
            start, i, j = end, i + (order <= 0), j + (order >= 0)
        return merged

    def _cross(self, first: Branch, second: Branch) -> Crossing:
        low = second.low if less(first.low, second.low) else first.low
        high = second.high if less(second.high, first.high) else first.high
        start = low - SLIVER if self.discrete and type(low) is not float else low
        stop = high - (1 - SLIVER) if self.discrete and type(high) is not float else high
        equation = solve(first.terms, second.terms, start, stop, self.depth, discrete=self.discrete)
        table = _on_integers(equation.rule) if self.discrete else equation.rule
        crossing = Crossing(first, second, low, high, equation, table)
        if self.keep_all:
            self.crossings.append(crossing)
        if equation.unsearched:
            self.unproved.append(crossing)
        return crossing


def _on_integers(table: Signs) -> SignTable:
    """Move each root to the first whole number of the next winner; a tie goes to the positive side."""
    points: list[Value] = []
    signs = [table.signs[0]]
    for root, after in zip(table.points, table.signs[1:]):
        point = floor(root) + 1 if after < 0 else -floor(-root)
        if points and not less(points[-1], point):
            points.pop()
            signs.pop()
        else:
            points.append(point)
            signs.append(after)
    return SignTable(points, signs)
