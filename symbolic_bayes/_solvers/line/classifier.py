"""Decide arrays of points on the line, exactly. A double means its shortest decimal."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..._exact.quantities import BASE_BITS, Value, compare, to_double
from ..._inputs.tables import PointArray
from ..._numerics import precision
from ..._numerics.caching import cached_property
from ..._numerics.doubles import Doubles
from ...errors import InvalidInput
from .partition import Partition
from .posteriors import CHUNK, Posteriors, first_double_from, rounded_near
from .rendering import closed_on_left

FEW = 100  # with fewer thresholds than this, and more points, counting beats a binary search
NO_DECISION = -1


class LineClassifier:
    """A double x gets ``decision_indices[k]``, where k counts the ``thresholds`` up to x."""

    def __init__(self, partition: Partition) -> None:
        self.partition = partition
        self.edges = list(zip(partition.edges[1:], closed_on_left(partition)))
        self.thresholds = [first_double_from(edge, not left) for edge, left in self.edges]
        self.decision_indices = np.array(
            [NO_DECISION if k is None else k for k in partition.decision_indices]
        )

    def decide(self, points: PointArray) -> NDArray[np.intp]:
        """Return the index of each point's decision."""
        x = points.values[:, 0]
        decisions = np.empty(len(x), np.intp)
        for start in range(0, len(x), CHUNK):
            cells = _count_thresholds(self.thresholds, x[start : start + CHUNK])
            self.decision_indices.take(cells, out=decisions[start : start + CHUNK], mode="clip")
        with precision(BASE_BITS):
            for row in rounded_near(points, self.thresholds):
                decisions[row] = self.decision_indices[self._cell_of(*points.exact(row))]
        if self.decision_indices.min() == NO_DECISION or self.partition.discrete:
            self._refuse(x, decisions == NO_DECISION)
        for low, high in self.partition.unsearched:
            rows = np.flatnonzero((x >= to_double(low)) & (x <= to_double(high)))
            if rows.size:
                risks = self._posteriors.at(points, rows) @ self._costs
                decisions[rows] = np.argmin(risks, axis=1)
        return decisions

    def posteriors(self, points: PointArray) -> Doubles:
        """Return the probability of each class at each point."""
        found = self._posteriors.at(points, np.arange(len(points)))
        self._refuse(points.values[:, 0], np.isnan(found[:, 0]))
        return found

    def _cell_of(self, point: Value) -> int:
        def is_left_of(edge: tuple[Value, bool]) -> bool:
            order = compare(point, edge[0])
            return order < 0 or (order == 0 and edge[1])

        return bisect_left(self.edges, True, key=is_left_of)

    def _refuse(self, x: Doubles, outside: NDArray[np.bool_]) -> None:
        if self.partition.discrete:
            outside = outside | (x != np.floor(x))
        if outside.any():
            row = int(np.argmax(outside))
            raise InvalidInput(
                f"point {row}, {float(x[row])!r}, has no density under any class; leave it out"
            )

    @cached_property
    def _costs(self) -> Doubles:
        return self.partition.spec.costs_in_doubles()

    @cached_property
    def _posteriors(self) -> Posteriors:
        with precision(BASE_BITS):
            return Posteriors(self.partition.spec, self.partition.weighted)


def _count_thresholds(thresholds: Sequence[float], x: Doubles) -> NDArray[np.integer]:
    if len(thresholds) > FEW or len(x) < FEW:
        return np.searchsorted(thresholds, x, side="right")
    x, counts = np.ascontiguousarray(x), np.zeros(len(x), np.uint8)
    for threshold in thresholds:
        counts += (x >= threshold).view(np.uint8)
    return counts
