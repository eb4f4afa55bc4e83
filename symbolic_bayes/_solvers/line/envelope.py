"""The upper envelope of curves, merged by divide and conquer. Ties go to the earliest curve."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..._exact.quantities import HALF, INFINITY, ZERO, Quantity, Value, accurate_ball, compare, less
from ..._exact.stand_ins import floor
from ..._numerics import fmpq, to_fraction
from ..._numerics.balls import magnitude
from ..._roots.solver import DEPTH, solve
from ..._roots.tables import Equation, Signs, SignTable, Span, indices_between
from ..._roots.terms import Term, overlay

SLIVER = HALF**100  # a discrete search reaches this far past its end values, to see a tie there
CELL_DIGITS = 3  # a derivation may show the ends of a search, so they are short
MAX_CELL_BITS = 1000  # a point much larger or smaller is too long as a fraction, and ends no search


class Branch(NamedTuple):
    """The curve of one decision, given by its index, on an interval where it has one formula."""

    decision: int
    terms: Sequence[Term]
    low: Value
    high: Value


class Crossing(NamedTuple):
    """The record of comparing two branches between ``low`` and ``high``, where both are defined.

    ``table`` has the signs of first - second; for discrete classes its points are whole numbers.
    """

    first: Branch
    second: Branch
    low: Value
    high: Value
    equation: Equation
    table: Signs


class Segment(NamedTuple):
    """The interval from the last cell to ``end``, with the branch on top and what ended it."""

    branch: Branch | None
    end: Value
    cause: Crossing | None

    @property
    def decision(self) -> int | None:
        """The index of the curve on top; None where there is none."""
        return self.branch.decision if self.branch else None


def curve(decision: int, terms: Sequence[Term]) -> list[Segment]:
    """Return the cells of one sum of terms."""
    if len(terms) == 1:
        low, high = terms[0].kernel.low, terms[0].kernel.high
        cells = [] if type(low) is float else [Segment(None, low, None)]
        cells.append(Segment(Branch(decision, terms, low, high), high, None))
        if type(high) is not float:
            cells.append(Segment(None, INFINITY, None))
        return cells
    points, groups = overlay(terms)
    pairs = zip(pairwise(points), groups)
    return [
        Segment(Branch(decision, group, low, high) if group else None, high, None)
        for (low, high), group in pairs
    ]


class Envelope:
    """``cells`` cover the line from left to right; ``crossings`` record the comparisons made.

    If it is to ``prune``, it skips each comparison that follows from the last, and records only
    those that were scanned on a grid or left some intervals ``unsearched``.
    """

    def __init__(
        self,
        curves: Sequence[list[Segment]],
        discrete: bool,
        depth: int = DEPTH,
        prune: bool = False,
    ) -> None:
        self.discrete, self.depth, self.prune = discrete, depth, prune
        self.crossings: list[Crossing] = []
        self.unsearched: list[Span] = []
        self.cells = self._top(curves)

    @property
    def unproved(self) -> bool:
        """Whether there may be crossings that are not listed."""
        return bool(self.unsearched) or self.is_scanned

    @property
    def is_scanned(self) -> bool:
        """Whether a density has no formula, so that its crossings were found by a scan."""
        return any(crossing.equation.is_scanned for crossing in self.crossings)

    def _top(self, curves: Sequence[list[Segment]]) -> list[Segment]:
        if len(curves) == 1:
            return curves[0]
        half = (len(curves) + 1) // 2
        return self._merge(self._top(curves[:half]), self._top(curves[half:]))

    def _merge(self, earlier: list[Segment], later: list[Segment]) -> list[Segment]:
        merged: list[Segment] = []
        known: dict[tuple[int, int], Crossing] = {}

        start, i, j = -INFINITY, 0, 0
        # A curve that loses to one of the other side loses to that side's top too.
        beaten, beaten_until = None, start
        while i < len(earlier):
            first, second = earlier[i], later[j]
            order = compare(first.end, second.end)
            # Where a crossing meets the end of a branch, the top may jump, so the end is the cause.
            is_first = order < 0 or (order == 0 and (second.cause or not first.cause))
            _, end, cause = first if is_first else second
            top, rival = first.branch, second.branch
            if top is None or rival is None:
                top = top or rival
            elif beaten in (top.decision, rival.decision) and compare(beaten_until, end) >= 0:
                top = rival if top.decision == beaten else top
            else:
                if top.decision > rival.decision:
                    top, rival = rival, top
                key = id(top), id(rival)
                crossing = known.get(key)
                if crossing is None or (self.prune and less(crossing.high, end)):
                    crossing = known[key] = self._cross(top, rival, (start, end))
                points, signs = crossing.table.points, crossing.table.signs
                inside, stop = indices_between(points, start, end)
                for k in range(inside, stop):
                    extend(merged, top if signs[k] >= 0 else rival, points[k], crossing)
                if signs[stop] < 0:
                    top, rival = rival, top
                if self.prune:
                    beaten, beaten_until = rival.decision, crossing.high
                    if stop < len(points) and less(points[stop], beaten_until):
                        beaten_until = points[stop]
            extend(merged, top, end, cause)
            start = end
            if order <= 0:
                i += 1
            if order >= 0:
                j += 1
        return merged

    def _cross(self, first: Branch, second: Branch, cell: Span) -> Crossing:
        low, high = first.low, first.high
        if second.low is not low and less(low, second.low):
            low = second.low
        if second.high is not high and less(second.high, high):
            high = second.high
        # Sums mostly need a search, which would spend its time on tails that other curves hide.
        if self.prune and len(first.terms) + len(second.terms) > 2:
            start, stop = _rounded(cell[0], -1), _rounded(cell[1], 1)
            low, high = start if less(low, start) else low, stop if less(stop, high) else high
        table: Signs
        if self.discrete:
            start = low if type(low) is float else low - SLIVER
            stop = high if type(high) is float else high - (1 - SLIVER)
            equation = solve(first.terms, second.terms, start, stop, self.depth, discrete=True)
            table = _on_integers(equation.rule)
        else:
            equation = solve(first.terms, second.terms, low, high, self.depth)
            table = equation.rule
        crossing = Crossing(first, second, low, high, equation, table)
        if equation.unsearched or equation.is_scanned or not self.prune:
            self.crossings.append(crossing)
            self.unsearched += equation.unsearched
        return crossing


def extend(cells: list[Segment], branch: Branch | None, end: Value, cause: Crossing | None) -> None:
    """Let a branch be on top up to ``end``."""
    if cells and cells[-1].branch is branch:
        cells.pop()
    cells.append(Segment(branch, end, cause))


def _rounded(point: Value, side: int) -> Value:
    """Round an irrational point down or up, as ``side`` says, to about ``CELL_DIGITS`` digits."""
    if not isinstance(point, Quantity):
        return point
    ball = accurate_ball(point, 8 * CELL_DIGITS)
    if ball.is_zero():
        return ZERO
    if abs(magnitude(ball)) > MAX_CELL_BITS:
        return side * INFINITY
    step = fmpq(10) ** (int(magnitude(ball) * math.log10(2)) - CELL_DIGITS)
    return side * (to_fraction((side * ball).upper()) / step).ceil() * step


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
