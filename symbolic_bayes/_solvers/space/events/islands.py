"""Find the small islands of a condition in the plane, which an integral's nodes could all miss."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import minimum_filter
from scipy.optimize import minimize

from ...._arrays.compiler import ArrayFunction
from ....distributions.distribution import Bump
from ....errors import Undecided
from .event import Event

# In scales from a bump. The offset keeps the points off mirror images, which would tie.
STEPS = np.sinh(np.linspace(-3, 3, 81) + 0.013)
REACHES = 2.0 ** np.arange(-40, 0)  # an island that is wider than these is in plain sight
MAX_EXTREMES = 30


def islands_of(event: Event, bumps: list[Bump]) -> Iterator[Bump]:
    """Yield each one. Within it, the two sides of some comparison differ least or most."""
    for relation in event.relations:
        if event.is_linear(relation):
            continue
        for side in (1, -1):
            function = ArrayFunction(side * (relation.lhs - relation.rhs), event.variables)
            for bump in bumps:
                yield from _below_zero(function, bump)


def _below_zero(function: ArrayFunction, bump: Bump) -> Iterator[Bump]:
    def place(u: np.ndarray, v: np.ndarray) -> list[np.ndarray]:
        across = bump.x_scale * u
        return [bump.x + across, bump.y + bump.slope * across + bump.y_scale * v]

    def height(steps: np.ndarray) -> np.ndarray:
        return np.nan_to_num(function.value(place(*steps.reshape(2, -1))), nan=np.inf)

    grid = np.array(np.meshgrid(STEPS, STEPS)).reshape(2, -1)
    heights = height(grid).reshape(len(STEPS), -1)
    ring = np.arange(9).reshape(3, 3) != 4
    is_lowest = heights < minimum_filter(heights, footprint=ring, mode="nearest")
    if is_lowest.sum() > MAX_EXTREMES:
        raise Undecided("the region has too many pieces to be integrated")
    for start in grid.T[is_lowest.ravel()]:
        options = {"xatol": REACHES[0], "fatol": np.inf}
        with np.errstate(all="ignore"):
            least = minimize(lambda at: height(at)[0], start, method="Nelder-Mead", options=options)
        outside = [height(least.x[:, None] + np.outer(axis, REACHES)) > 0 for axis in np.eye(2)]
        if least.fun < 0 and all(row.any() for row in outside):
            width, depth = (REACHES[row.argmax()] for row in outside)
            x, y = place(*least.x)
            yield Bump(float(x), width * bump.x_scale, float(y), bump.slope, depth * bump.y_scale)
