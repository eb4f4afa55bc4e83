"""The envelope of two classes with symbols, when rejecting costs less than a half (Chow, 1970).

A class is then named just where it beats rejection, and both cannot do so at one point. So the
classes need no comparing, and the order of the two sets of roots mostly follows without asking.
Each question spared would split the problem into cases, of which one is empty.
"""

from collections.abc import Sequence

from ..._exact.cases.signs import ImpossibleCase
from ..._exact.quantities import HALF, compare, from_expr, less
from ..spec import ProblemSpec
from .envelope import Envelope, Segment, extend

REJECT = 2  # the index of that decision


def has_reject_band(spec: ProblemSpec) -> bool:
    """Whether a spec is of that kind."""
    if len(spec.classes) != 2 or spec.costs.loss is not None or spec.costs.reject is None:
        return False
    return bool(spec.free_symbols) and less(from_expr(spec.costs.reject), HALF)


class RejectEnvelope(Envelope):
    """Compares each of the two classes with rejection alone."""

    def _top(self, curves: Sequence[list[Segment]]) -> list[Segment]:
        first, second = (self._merge(own, curves[REJECT]) for own in curves[:REJECT])
        cells: list[Segment] = []
        while first:
            if (first[0].decision, second[0].decision) == (0, 1):
                raise ImpossibleCase
            order = self._order(first, second)
            branches = (side[0].branch for side in (first, second) if side[0].branch)
            top = min(branches, key=lambda branch: branch.decision, default=None)
            is_first = order < 0 or (order == 0 and (second[0].cause or not first[0].cause))
            _, end, cause = first[0] if is_first else second[0]
            extend(cells, top, end, cause)
            if order <= 0:
                first = first[1:]
            if order >= 0:
                second = second[1:]
        return cells

    def _order(self, first: list[Segment], second: list[Segment]) -> int:
        """Compare the ends of the leading cells. Two roots may round to one whole number."""
        for order, sooner, later in ((-1, first, second), (1, second, first)):
            if _ends_sooner(sooner, later):
                return 0 if self.discrete and not less(sooner[0].end, later[0].end) else order
        if self.discrete or not (first[0].cause and second[0].cause):
            return compare(first[0].end, second[0].end)
        # Each class wins one interval next. Their centres tell the order, and hold no square roots.
        return -1 if less(first[0].end + first[1].end, second[0].end + second[1].end) else 1


def _ends_sooner(ours: list[Segment], theirs: list[Segment]) -> bool:
    """Whether both leading cells end at roots, and their class can only win after our root.

    That is so if our class is winning now, or if theirs goes on to win the rest of the piece.
    """
    if not (ours[0].cause and theirs[0].cause) or theirs[0].decision != REJECT:
        return False
    if ours[0].decision != REJECT:
        return True
    return theirs[1].cause is not theirs[0].cause
