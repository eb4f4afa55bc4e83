"""The pieces of boundary that really separate two regions of the plane, and the points where they meet."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

import numpy as np
from sympy import Eq, Tuple


@dataclass(frozen=True)
class TriplePoint:
    """A point where three or more classes tie for the lead. ``N`` gives ``point`` to any precision."""

    labels: tuple[Hashable, ...]
    point: Tuple


@dataclass(frozen=True)
class Arc:
    """A connected piece of the conic ``equation`` that has the two classes of ``labels`` on its two sides.

    Each of its two ``ends`` is a triple point, or None at infinity. A closed curve has no ends.
    """

    labels: tuple[Hashable, Hashable]
    ends: tuple[TriplePoint | None, ...]
    sampler: Callable[[int, float], np.ndarray] = field(repr=False, compare=False)
    equation: Eq | None = None

    @property
    def is_closed(self) -> bool:
        return not self.ends

    def points(self, count: int = 200, reach: float = 10.0) -> np.ndarray:
        """Return about ``count`` points in order along the arc, as rows.

        An end at infinity is cut off beyond ``reach`` standard deviations from all the classes.
        """
        return self.sampler(count, reach)
