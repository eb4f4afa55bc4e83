"""A map of decisions on a grid."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from .legends import decision_colour
from .style import INK


def regions(
    ax: Axes,
    grid: Sequence[np.ndarray] | np.ndarray,
    decided: np.ndarray,
    count: int,
    traced: bool = True,
) -> None:
    """Tint the cells of each decision among so many classes, but not -1, and trace the edges."""
    indices = np.unique(decided)
    for index in indices:
        inside = decided == index
        box = tuple(slice(max(0, each.min() - 1), each.max() + 2) for each in np.nonzero(inside))
        x, y, indicator = grid[0][box], grid[1][box], inside[box].astype(float)
        if index >= 0:
            tint, alpha = decision_colour(index, count), 0.4 if index == count else 0.2
            ax.contourf(x, y, indicator, [0.5, 1.5], colors=[tint], alpha=alpha, zorder=0)
        if traced and index != indices[0]:  # each edge of the first region is another's too
            ax.contour(x, y, indicator, [0.5], colors=[INK], linewidths=1.4)
