"""A fit with its data, over its residuals."""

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
    _dots(ax, across, observed, "data")
    if fit.error_bars is not None:
        ax.errorbar(across, observed, fit.error_bars, fmt="none", ecolor=colour(0), elinewidth=1)
    if single:
        _curve(fit, ax, across)
    else:
        ends = across.min(), across.max()
        ax.plot(ends, ends, color=colour(5), label="perfect fit")
    ax.set_ylabel(name)
    ax.set_title(f"Least squares on {len(across)} rows: $R^2$ = {float(fit.r_squared):.6g}")
    lowest = ax
    if (slot := ax.get_subplotspec()) is not None:
        grid = slot.subgridspec(2, 1, height_ratios=[3, 1])
        ax.set_subplotspec(grid[0])
        ax.tick_params(labelbottom=False)
        lowest = ax.figure.add_subplot(grid[1], sharex=ax)
        lowest.axhline(0, color=GREY, linewidth=1)
        _dots(lowest, across, errors)
        lowest.set_ylabel("residual", color=INK)
        ax.figure.sca(ax)
    legend(ax)
    if lowest is not ax and ax.figure.figure.get_layout_engine() is None:  # keep the two aligned
        box = lowest.get_position()
        lowest.set_position((box.x0, box.y0, ax.get_position().width, box.height))
        lowest.set_in_layout(True)
    lowest.set_xlabel(literal(fit.model.variables[0]) if single else f"fitted {name}")


def _dots(ax: Axes, x: np.ndarray, y: np.ndarray, label: str | None = None) -> None:
    many = len(x) > 500
    ax.scatter(x, y, 4 if many else 22, colour(0), linewidths=0, rasterized=many, label=label)


def _curve(fit: Fit, ax: Axes, across: np.ndarray) -> None:
    grid = np.linspace(across.min(), across.max(), 1000)
    try:
        curve = fit.predict(grid)
    except InvalidInput:  # the model is undefined somewhere between the rows
        grid = np.unique(across)
        curve = fit.predict(grid)
    ax.plot(grid, curve, color=colour(5), label="fit")
    if fit.dof:
        if fit.error_bars is None:
            band, label = fit.interval(grid, 0.95), "95% prediction\ninterval"
        else:  # a new row's error bar is not known
            band, label = fit.interval(grid, 0.95, "mean"), "95% interval\nof the mean"
        ax.fill_between(grid, *band, color=colour(5), alpha=0.15, linewidth=0, label=label)
