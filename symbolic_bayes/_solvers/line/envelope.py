"""The upper envelope of curves, merged by divide and conquer. Ties go to the earliest curve."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..._exact.quantities import HALF, INFINITY, Value, compare, less
from ..._exact.stand_ins import floor
from ..._roots.solver import DEPTH, solve
from ..._roots.tables import Equation, Signs, SignTable, Span, restrict
from ..._roots.terms import Term, overlay

SLIVER = HALF**100  # a discrete search reaches this far past its end values, to see a tie there
FEW_CURVES = 3  # a derivation tells every comparison among so many, so none is left out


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
    """The interval from the last cell to ``end``, with the branch on top and what ended it."""

    piece: Branch | None
    end: Value
    cause: Crossing | None


def curve(owner: int, terms: Sequence[Term]) -> list[Cell]:
    """Return the cells of one sum of terms."""
    if len(terms) == 1:
        low, high = terms[0].kernel.low, terms[0].kernel.high
        cells = [] if type(low) is float else [Cell(None, low, None)]
        cells.append(Cell(Branch(owner, terms, low, high), high, None))
        if type(high) is not float:
            cells.append(Cell(None, INFINITY, None))
        return cells
    points, groups = overlay(terms)
    pairs = zip(pairwise(points), groups)
    return [
        Cell(Branch(owner, group, low, high) if group else None, high, None)
        for (low, high), group in pairs
    ]


class Envelope:
    """``cells`` cover the line from left to right; ``crossings`` record the comparisons made.

    The ``unproved`` ones were scanned on a grid, or left some intervals ``unsearched``.
    """

    def __init__(self, curves: Sequence[list[Cell]], discrete: bool, depth: int = DEPTH) -> None:
        self.discrete, self.depth = discrete, depth
        self.keep_all = len(curves) <= FEW_CURVES
        self.crossings: list[Crossing] = []
        self.unproved: list[Crossing] = []
        self.unsearched: list[Span] = []
        self.cells = self._top(curves)
        if not self.keep_all:
            self.crossings = list(
                {id(cell.cause): cell.cause for cell in self.cells if cell.cause}.values()
            )

    def _top(self, curves: Sequence[list[Cell]]) -> list[Cell]:
        if len(curves) <= 2:
            return self._merge(*curves) if curves[1:] else curves[0]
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
        # A curve that loses to one of the other side loses to that side's top too.
        beaten, beaten_until = -1, start
        while i < len(earlier):
            first, second = earlier[i], later[j]
            order = compare(first.end, second.end)
            _, end, cause = first if order <= 0 else second
            top, rival = first.piece, second.piece
            if top is None or rival is None:
                top = top or rival
            elif beaten in (top.owner, rival.owner) and not less(beaten_until, end):
                top = rival if top.owner == beaten else top
            else:
                if top.owner > rival.owner:
                    top, rival = rival, top
                key = id(top), id(rival)
                if key not in known:
                    known[key] = self._cross(top, rival)
                crossing = known[key]
                points, signs = restrict(crossing.table, start, end)
                for point, sign in zip(points, signs):
                    extend(top if sign >= 0 else rival, point, crossing)
                if signs[-1] < 0:
                    top, rival = rival, top
                if not self.keep_all:
                    beaten, beaten_until = rival.owner, _next_change(crossing, end)
            extend(top, end, cause)
            start = end
            if order <= 0:
                i += 1
            if order >= 0:
                j += 1
        return merged

    def _cross(self, first: Branch, second: Branch) -> Crossing:
        low, high = first.low, first.high
        if second.low != low and less(low, second.low):  # most supports are plainly the same
            low = second.low
        if second.high != high and less(second.high, high):
            high = second.high
        start = low - SLIVER if self.discrete and type(low) is not float else low
        stop = high - (1 - SLIVER) if self.discrete and type(high) is not float else high
        equation = solve(first.terms, second.terms, start, stop, self.depth, discrete=self.discrete)
        table = _on_integers(equation.rule) if self.discrete else equation.rule
        crossing = Crossing(first, second, low, high, equation, table)
        if self.keep_all:
            self.crossings.append(crossing)
        if equation.unsearched or equation.is_scanned:
            self.unproved.append(crossing)
            self.unsearched += equation.unsearched
        return crossing


def _next_change(crossing: Crossing, start: Value) -> Value:
    """Return how far the sign that a crossing has just before ``start`` is known to last."""
    ahead = (point for point in crossing.table.points if not less(point, start))
    change = next(ahead, INFINITY)
    return crossing.high if less(crossing.high, change) else change


def _on_integers(table: Signs) -> SignTable:
    """Move each root to the next winner's first whole number; a tie goes to the positive side."""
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
