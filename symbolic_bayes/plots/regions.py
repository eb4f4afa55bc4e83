"""A map of decisions on a grid."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from .legends import decision_colour
from .style import INK


def regions(ax: Axes, grid: Any, decided: np.ndarray, count: int, traced: bool = True) -> None:
    """Tint each cell by its decision among so many classes, or not at all for -1, and trace the edges."""
    tints = [to_rgba(decision_colour(j, count), 0.2 + 0.2 * (j == count)) for j in range(count + 1)]
    image = np.round(255 * np.array([*tints, (1, 1, 1, 0)])).astype(np.uint8)[decided]
    (left, right), (bottom, top) = ((axis.min(), axis.max()) for axis in grid)
    ax.imshow(
        image,
        extent=(left, right, bottom, top),
        origin="lower",
        aspect="auto",
        interpolation="none",
    )
    for place in np.unique(decided)[1:] if traced else ():
        inside = decided == place
        box = tuple(slice(max(0, each.min() - 1), each.max() + 2) for each in np.nonzero(inside))
        ax.contour(
            grid[0][box], grid[1][box], 1.0 * inside[box], [0.5], colors=[INK], linewidths=1.4
        )
