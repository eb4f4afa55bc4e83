"""A ROC from some of its points and their slopes, which are the thresholds.

The curve is concave, so between two points it lies in the triangle of their chord and tangents. The
parabola in that triangle stands for it, and the arc with the greatest error is split next.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .._numerics.progress import Progress
from .tracing import LONGEST_CHORD, Point

OFF_TIE = 2.0**-30  # a chord's slope may be that of a straight part, where rounding would decide
FASTEST_FALL = 64  # of an arc's error when it is halved; a greater one is luck


class Tangent(NamedTuple):
    """A point of the curve, the log of its slope, and how far the point may be out."""

    false_alarm: float
    detection: float
    log_level: float
    error: float = 0.0


class RocArc(NamedTuple):
    """The curve between two points, and an estimate of the error in the area under it."""

    first: Tangent
    last: Tangent
    doubt: float = math.inf

    @property
    def width(self) -> float:
        return max(self.last.false_alarm - self.first.false_alarm, 0.0)

    @property
    def rise(self) -> float:
        return max(self.last.detection - self.first.detection, 0.0)

    @property
    def apex(self) -> tuple[float, float]:
        """Where the tangents meet: as a share of the width, and a height over the chord."""
        steep = math.exp(self.first.log_level) * self.width - self.rise
        shallow = self.rise - math.exp(self.last.log_level) * self.width
        if not (steep > 0 and shallow > 0):
            return 0.5, 0.0
        share = shallow / (steep + shallow)
        return share, shallow * (1 - share)

    @property
    def bulge(self) -> float:
        """The area between the chord and the parabola, which is two thirds of the triangle."""
        return self.width * self.apex[1] / 3

    @property
    def area(self) -> float:
        return self.width * (self.first.detection + self.rise / 2) + self.bulge

    @property
    def error(self) -> float:
        """A straight part keeps the bulge that ``OFF_TIE`` gives it, however often it is split."""
        return min(max(self.doubt, OFF_TIE * self.width * self.rise), self.bulge)

    def halves(self, tangent_at: Callable[[float], Tangent]) -> list["RocArc"]:
        """Split the arc where its slope is that of its chord."""
        middle = tangent_at(math.log(self.rise / self.width) + OFF_TIE)
        parts = RocArc(self.first, middle), RocArc(middle, self.last)
        change = abs(sum(part.area for part in parts) - self.area)
        doubt = max(change / 2, self.error / FASTEST_FALL)
        return [part._replace(doubt=doubt) for part in parts]

    def points(self) -> Iterator[Point]:
        """Yield points of the parabola, close enough to draw."""
        share, height = self.apex
        count = 1 + int((self.width + self.rise) / LONGEST_CHORD)
        if math.isinf(self.first.log_level):  # the true slope at 0 is not known, and may be finite
            count = 1
        for step in range(count + 1):
            u = step / count
            pull = 2 * u * (1 - u)  # the weight of the apex in a Bézier curve
            along = u * u + pull * share
            yield (
                self.first.false_alarm + along * self.width,
                self.first.detection + along * self.rise + pull * height,
            )


def refined(
    whole: RocArc, tangent_at: Callable[[float], Tangent], tolerance: float, most: int
) -> list[RocArc]:
    """Split an arc until its area has a relative tolerance, or into at most so many parts."""
    arcs = [whole]
    with Progress("points of the ROC", most) as bar:
        while len(arcs) < most:
            if sum(arc.error for arc in arcs) <= tolerance * sum(arc.area for arc in arcs):
                break
            worst = max(range(len(arcs)), key=lambda k: arcs[k].error)
            arcs[worst : worst + 1] = arcs[worst].halves(tangent_at)
            bar.advance()
    return arcs
