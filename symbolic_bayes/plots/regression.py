"""A fit with its data, over its residuals."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..errors import InvalidInput
from ..regression import Fit
from .dispatch import draw
from .legends import legend
from .style import GREY, INK, colour, literal


@draw.register
def _draw(fit: Fit, ax: Axes) -> None:
    """Draw the response against the one variable, or else against its fitted value."""
    observed, errors, name = fit.observed, fit.residuals, literal(fit.model.response)
    single = len(fit.model.variables) == 1
    across = fit.table.values[:, 0] if single else observed - errors
    many = len(across) > 500
    dots: Any = {"s": 4 if many else 22, "color": colour(0), "linewidths": 0, "rasterized": many}
    ax.scatter(across, observed, label="data", **dots)
    if single:
        _curve(fit, ax, across)
    else:
        ends = across.min(), across.max()
        ax.plot(ends, ends, color=colour(5), label="perfect fit")
    ax.set_ylabel(name)
    ax.set_title(f"Least squares on {len(across)} rows: $R^2$ = {float(fit.r_squared):.6g}")
    legend(ax)
    lowest = ax
    if (place := ax.get_subplotspec()) is not None:
        grid = place.subgridspec(2, 1, height_ratios=[3, 1])
        ax.set_subplotspec(grid[0])
        ax.tick_params(labelbottom=False)
        lowest = ax.figure.add_subplot(grid[1], sharex=ax)
        lowest.axhline(0, color=GREY, linewidth=1)
        lowest.scatter(across, errors, **dots)
        lowest.set_ylabel("residual", color=INK)
        ax.figure.sca(ax)
    lowest.set_xlabel(literal(fit.model.variables[0]) if single else f"fitted {name}")


def _curve(fit: Fit, ax: Axes, across: np.ndarray) -> None:
    grid = np.linspace(across.min(), across.max(), 1000)
    try:
        curve = fit.predict(grid)
    except InvalidInput:  # the model is undefined somewhere between the rows
        curve = fit.predict(grid := np.unique(across))
    ax.plot(grid, curve, color=colour(5), label="fit")
    if fit.dof:
        band, label = fit.interval(grid, 0.95), "95% prediction\ninterval"
        ax.fill_between(grid, *band, color=colour(5), alpha=0.15, linewidth=0, label=label)
