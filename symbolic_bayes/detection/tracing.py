"""Points along a ROC, close enough together to draw."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from .._numerics.doubles import Doubles

Point = tuple[float, float]
LONGEST_CHORD = 0.02  # a polygon with such sides looks smooth
MAX_POINTS = 1500
# The first log levels to try, or their deviations; off the round numbers, where ties are.
SPREAD = [math.sinh(k / 2 + 0.01) for k in range(-7, 8)]


def traced(point_at: Callable[[float], Point], levels: Iterable[float]) -> tuple[Doubles, Doubles]:
    """Halve the steps between log levels until their points are close, or a tie lies between."""
    points = {level: point_at(level) for level in sorted(levels)}
    pending = deque(pairwise(points))
    while pending and len(points) < MAX_POINTS:
        low, high = pending.popleft()
        middle = (low + high) / 2
        if math.dist(points[low], points[high]) > LONGEST_CHORD and low < middle < high:
            points[middle] = point_at(middle)
            pending += [(low, middle), (middle, high)]
    return curve_through(points[level] for level in sorted(points, reverse=True))


def curve_through(points: Iterable[Point]) -> tuple[Doubles, Doubles]:
    """Return a curve from (0, 0) to (1, 1), without the repeats and dips of rounding."""
    rising = np.maximum.accumulate(np.clip([(0, 0), *points, (1, 1)], 0.0, 1.0))
    false_alarms, detections = np.unique(rising, axis=0).T
    return false_alarms, detections
