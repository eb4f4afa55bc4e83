"""The result of ``g_max``: each function, and their maximum."""

import numpy as np
import sympy
from matplotlib.axes import Axes
from sympy import Expr, Symbol

from .._arrays.compiler import ArrayFunction
from .._documents import plain
from .._inputs.symbols import natural_key
from ..errors import InvalidInput
from .boundaries import draw_marks, marks_of
from .curves import POINTS, Range
from .dispatch import draw
from .legends import legend
from .line import draw_maximum
from .problems import Limits, read_limits
from .scene import Measure
from .style import literal, stroke
from .sweeps import draw_sweep

CELLS = 200  # along each side of a map
VISIBLE = 2e-3  # of the peak; the picture ends where the maximum has fallen below this
DISTANCES = np.geomspace(1e-6, 1e6, 1201)  # from a break point, at which to look for the peak


@draw.register
def _maximum(
    formula: Expr,
    ax: Axes,
    *,
    xlim: Limits = None,
    ylim: Limits = None,
    over: object = None,
    of: Measure = "error",
) -> None:
    variables = sorted(formula.free_symbols, key=lambda symbol: natural_key(symbol.name))
    across, up = read_limits(xlim, "xlim"), read_limits(ylim, "ylim")
    if over is not None:
        draw_sweep(formula, ax, over, of)
        ax.set_xlim(across or ax.get_xlim())
    elif len(variables) == 1:
        _on_the_line(formula, variables[0], ax, across)
    elif [symbol.name for symbol in variables] == ["x", "y"]:
        _in_the_plane(formula, variables, ax, across, up)
    else:
        raise InvalidInput(
            "plot draws a formula, such as the result of g_max, in one variable or in x and y, but "
            f"this has {', '.join(map(str, variables)) or 'none'}; give the others values with subs"
        )
    if up:
        ax.set_ylim(up)


def _values(formula: Expr, variables: list[Symbol], *columns: np.ndarray) -> np.ndarray:
    found = ArrayFunction(formula, variables).value(columns)
    return np.broadcast_to(np.where(np.isfinite(found), found, np.nan), columns[0].shape)


def _branches(formula: Expr) -> list[tuple[Expr, sympy.Basic]]:
    return list(formula.args) if isinstance(formula, sympy.Piecewise) else [(formula, sympy.true)]


def _range(points: np.ndarray, heights: np.ndarray, breaks: list[float]) -> Range:
    """Return a range that holds the break points, and all of the maximum that can be seen."""
    heights = np.nan_to_num(np.abs(heights))
    seen = points[heights > VISIBLE * np.quantile(heights, 0.995)]
    if not len(seen) or np.ptp(seen) > DISTANCES[-1] / 2:  # it does not die away
        reach = max(np.ptp(breaks or [0]) / 2, 3)
        return min(breaks, default=0) - reach, max(breaks, default=0) + reach
    width = np.ptp(seen) or 1.0
    near = [point for point in breaks if seen.min() - width <= point <= seen.max() + width]
    return min([seen.min(), *near]) - width / 20, max([seen.max(), *near]) + width / 20


def _on_the_line(formula: Expr, x: Symbol, ax: Axes, xlim: Range | None) -> None:
    branches = _branches(formula)
    ends = [end.rhs for _, end in branches if end.is_Relational and end.lhs == x]
    ends = [end for end in ends if end.is_number]
    breaks = [float(end) for end in ends]
    if xlim is None:
        centres = [point for point in breaks if np.isfinite(point)] or [0.0]
        probes = np.add.outer(centres, np.concatenate([-DISTANCES, DISTANCES])).ravel()
        xlim = _range(probes, _values(formula, [x], probes), centres)
    grid = np.linspace(*xlim, POINTS)
    maximum = _values(formula, [x], grid)
    for index, function in enumerate(dict.fromkeys(g for g, _ in branches if g != 0)):
        # Where a branch's formula passes the maximum, it is outside its own function's support.
        heights = _values(function, [x], grid)
        is_own = (heights <= maximum * (1 + 1e-9)) & (heights >= min(0, np.nanmin(maximum)))
        label = literal(plain(function))
        ax.plot(grid, np.where(is_own, heights, np.nan), label=label, **stroke(index), zorder=3)
    draw_maximum(ax, grid, maximum)
    ax.set(xlim=xlim, xlabel=literal(x.name), title="The maximum function")
    draw_marks(ax, marks_of(breaks, xlim, ends.__getitem__), np.nanmax(maximum, initial=0) or 1.0)
    legend(ax)


def _in_the_plane(
    formula: Expr, variables: list[Symbol], ax: Axes, xlim: Range | None, ylim: Range | None
) -> None:
    distances = DISTANCES[::8]
    probes = np.meshgrid(*[np.concatenate([-distances[::-1], distances])] * 2)
    heights = _values(formula, variables, *probes)
    own = [_range(axis.ravel(), heights.ravel(), []) for axis in probes]
    x, y = np.meshgrid(np.linspace(*(xlim or own[0]), CELLS), np.linspace(*(ylim or own[1]), CELLS))
    filled = ax.contourf(x, y, _values(formula, variables, x, y), 12, cmap="Blues")
    ax.figure.colorbar(filled, ax=ax, label=r"$g_{\max}$")
    numbered = [(index, case) for index, (_, case) in enumerate(_branches(formula))]
    winners = _values(sympy.Piecewise(*numbered, evaluate=False), variables, x, y)
    for index in np.unique(winners)[1:]:
        ax.contour(x, y, (winners == index).astype(float), [0.5], colors="k", linewidths=1.4)
    ax.set(xlabel="x", ylabel="y", title="The maximum function")
