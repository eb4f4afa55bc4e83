"""How a genetic search closed in on its answer."""

import numpy as np
from matplotlib.axes import Axes

from ..genetic import Optimum
from .dispatch import draw
from .style import colour


@draw.register
def _draw(found: Optimum, ax: Axes) -> None:
    """Draw the best value so far; on a log scale if it is positive and falls a thousandfold."""
    history = np.where(np.isfinite(found.history), found.history, np.nan)
    ax.step(np.arange(1, len(history) + 1), history, where="post", color=colour(0))
    ax.plot(len(history), found.value, "o", color=colour(5), clip_on=False)
    if 0 <= 1000 * np.nanmin(history) < np.nanmax(history):
        floor = max(np.nanmin(history[history > 0]), 1e-12 * np.nanmax(history))
        # The scale is linear below the floor, so that it can show 0.
        ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(floor)))
        ax.set_ylim(bottom=found.value / 2 if found.kind == "minimum" else 0)
    ax.set_xlabel("generation or local step")
    ax.set_ylabel("best value so far")
    ax.set_title(f"{found.method.capitalize()} search: {found.kind} {found.value:.7g}")
