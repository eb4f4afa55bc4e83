"""The envelope of three or more curves with symbols, found by following the top from left to right.

Merging two at a time would compare the root of f and g with that of f and h, and then with that of
g and h. The second answer follows from the first, since "lies above" is transitive, but no sign
rule can see that, and each needless question splits off a case that no value reaches.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..._exact.cases.signs import ImpossibleCase
from ..._exact.quantities import INFINITY, Value, compare, less
from .envelope import Branch, Crossing, Envelope, Segment, extend


class _Pair:
    """The cells in which each of two branches lies above the other, less those already passed."""

    def __init__(self, crossing: Crossing) -> None:
        self.crossing = crossing
        self.cells: list[Segment] = []
        for side, end in zip(crossing.table.signs, [*crossing.table.points, INFINITY]):
            extend(self.cells, crossing.first if side >= 0 else crossing.second, end, crossing)

    def locate(self, point: Value, indices: Sequence[int] | None = None) -> int:
        """Return the cell that holds a point, which is one of ``indices`` if they are given."""
        *earlier, last = range(len(self.cells)) if indices is None else indices
        return next((k for k in earlier if less(point, self.cells[k].end)), last)

    def won_by(self, branch: Branch, stop: int | None = None) -> list[int]:
        """Return the cells before ``stop`` in which a branch is the upper one."""
        return [k for k, cell in enumerate(self.cells[:stop]) if cell.branch is branch]

    def skip(self, count: int) -> None:
        """Forget the first cells."""
        del self.cells[:count]


class _Challenge(NamedTuple):
    """The first point at which a rival lies above the branch on top."""

    rival: Branch
    point: Value


class SuccessionEnvelope(Envelope):
    """Finds the top at the start of each piece, and then who takes over from whom."""

    def _top(self, curves: Sequence[list[Segment]]) -> list[Segment]:
        self._pairs: dict[tuple[int, int], _Pair] = {}
        cells: list[Segment] = []
        for branches, low, high in _common_pieces(curves):
            if branches:
                self._follow(branches, low, high, cells)
            else:
                extend(cells, None, high, None)
        return cells

    def _pair(self, one: Branch, other: Branch) -> _Pair:
        first, second = (one, other) if one.decision < other.decision else (other, one)
        key = id(first), id(second)
        if key not in self._pairs:
            self._pairs[key] = _Pair(self._cross(first, second, (-INFINITY, INFINITY)))
        return self._pairs[key]

    def _follow(
        self, branches: list[Branch], start: Value, high: Value, cells: list[Segment]
    ) -> None:
        """Add the cells up to ``high``. A rival that stays below some top is left out for good."""
        top, rivals = self._first_top(branches, start, high)
        stops: dict[_Pair, int] = {}  # ``start`` is known to lie before these cells
        while True:
            challenges = []
            for rival in rivals:
                pair = self._pair(top, rival)
                if not (possible := pair.won_by(top, stops.get(pair))):
                    raise ImpossibleCase
                pair.skip(pair.locate(start, possible))
                if less(pair.cells[0].end, high):
                    challenges.append(_Challenge(rival, pair.cells[0].end))
            if not challenges:
                extend(cells, top, high, None)
                return
            successor, start, stops = self._first_challenge(challenges)
            pair = self._pair(top, successor)
            extend(cells, top, start, pair.crossing)
            pair.skip(1)
            stops[pair] = 1
            rivals = [top, *(rival for rival, _ in challenges if rival is not successor)]
            top = successor

    def _first_top(
        self, branches: list[Branch], low: Value, high: Value
    ) -> tuple[Branch, list[Branch]]:
        """Return the branch on top just after ``low``, and those that may yet take over."""
        top, rivals = branches[0], []
        for rival in branches[1:]:
            pair = self._pair(top, rival)
            pair.skip(pair.locate(low))
            if pair.cells[0].branch is rival:
                top, rival = rival, top
            if less(pair.cells[0].end, high):
                rivals.append(rival)
        return top, rivals

    def _first_challenge(
        self, challenges: list[_Challenge]
    ) -> tuple[Branch, Value, dict[_Pair, int]]:
        """Return the next top, where it starts, and what was learnt of the cells that hold that.

        If another rival lies above a challenger where that one passes the top, the other has
        passed it by then. If the other has not yet been above the challenger, it has not.
        """
        best, stops = challenges[0], {}
        for other in challenges[1:]:
            pair = self._pair(best.rival, other.rival)
            if pair.cells[0].branch is other.rival:  # this way round, one question mostly does
                best, other = other, best
            index = pair.locate(best.point)
            stops[pair] = index + 1
            is_above = pair.cells[index].branch is other.rival
            if is_above or (pair.won_by(other.rival, index) and less(other.point, best.point)):
                best = other
        return best.rival, best.point, stops


def _common_pieces(curves: Sequence[list[Segment]]) -> Iterator[tuple[list[Branch], Value, Value]]:
    """Yield each interval on which every curve has one branch or none, with those branches."""
    low = -INFINITY
    while curves[0]:
        high, ending = curves[0][0].end, [0]
        for index, (cell, *_) in enumerate(curves[1:], 1):
            order = compare(high, cell.end)
            if order > 0:
                high, ending = cell.end, []
            if order >= 0:
                ending.append(index)
        yield [cell.branch for cell, *_ in curves if cell.branch], low, high
        curves = [own[1:] if index in ending else own for index, own in enumerate(curves)]
        low = high
