"""The picture of a problem: picked by its dimension, and by whether it has symbols."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..errors import InvalidInput
from ..problem import Problem
from .dispatch import draw
from .line import draw_line
from .plane import draw_plane
from .projection import draw_projection
from .sweeps import draw_sweep

MAX_CLASSES = 500


@draw.register
def _draw(
    problem: Problem,
    ax: Axes,
    *,
    xlim: Any = None,
    ylim: Any = None,
    over: Mapping[Any, Any] | None = None,
) -> None:
    """Draw the classes and the regions, or with ``over`` the error against one or two parameters."""
    xlim, ylim = _limits(xlim, "xlim"), _limits(ylim, "ylim")
    if over is not None:
        draw_sweep(problem, ax, over)
    elif problem.parameters:
        names = ", ".join(symbol.name for symbol in problem.parameters)
        raise InvalidInput(
            f"a picture needs numbers for {names}; give them with Problem.subs, or draw the error against "
            "a parameter with over={symbol: values}"
        )
    elif len(problem.labels) > MAX_CLASSES:
        raise InvalidInput(
            f"a picture shows up to {MAX_CLASSES} classes, not {len(problem.labels)}; plot some of them"
        )
    elif len(problem.variables) == 1:
        draw_line(problem, ax, xlim)
    else:
        (draw_plane if len(problem.variables) == 2 else draw_projection)(problem, ax, xlim, ylim)
    ax.set(**{name: ends for name, ends in (("xlim", xlim), ("ylim", ylim)) if ends})


def _limits(ends: Any, name: str) -> tuple[float, float] | None:
    if ends is None:
        return None
    try:
        low, high = map(float, ends)
    except (TypeError, ValueError):
        low = high = np.nan
    if not -np.inf < low < high < np.inf:
        raise InvalidInput(f"{name} must be two finite numbers, the lower first, not {ends!r:.80}")
    return low, high
