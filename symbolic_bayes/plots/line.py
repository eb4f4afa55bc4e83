"""A problem on the line: the weighted densities, their maximum, the boundaries and the error."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from .._exact.quantities import to_double
from ..problem import Problem
from .curves import Curves
from .legends import MAX_NAMED, class_name, decision_colour, finish, rounded
from .style import GREY, INK, colour, literal, marker, stroke

MAX_STEMS = 60
MAX_MARKS = 30  # boundaries that get a line and a label


def draw_line(problem: Problem, ax: Axes, xlim: Any = None) -> None:
    """Draw a problem with numbers for parameters."""
    partition, spec = problem.solution.partition, problem.spec
    edges = np.array([to_double(edge) for edge in partition.edges]) - 0.5 * partition.discrete
    marks = [to_double(point) for point in partition.boundaries]
    curves = Curves(spec.classes, [to_double(q) for q in spec.priors], marks, xlim)
    x, heights, count = curves.x, curves.heights, len(spec.labels)
    owners = np.array([-1 if owner is None else owner for owner in partition.owners])
    decided = owners[np.searchsorted(edges[1:-1], x, side="right")]
    stems = curves.discrete and len(x) * count <= 2 * MAX_STEMS
    for place, row in enumerate(heights):
        lost, name = (decided != place) & (decided != count), class_name(problem, place)
        if stems:
            _stems(ax, x + 0.7 * ((place + 0.5) / count - 0.5), row, lost, place, name, 0.7 / count)
        else:
            ax.plot(x, row, label=name, **stroke(place), zorder=3)
            shade(ax, x, row, lost, place, alpha=0.45 if count <= 3 else 0.2)
    swatches: dict[str, Any] = {
        "error": tuple(
            Patch(color=colour(k), alpha=0.45, linewidth=0) for k in range(min(count, 3))
        )
    }
    if not stems:
        ax.plot(
            x,
            heights.max(axis=0),
            color=INK,
            linewidth=7,
            alpha=0.16,
            label=r"$g_{\max}$",
            zorder=2,
        )
    if count == 2 and spec.costs.loss is not None:
        _costlier(problem, ax, curves)
    frame(ax, curves, problem.x)
    for low, high, owner in zip(
        np.maximum(edges, curves.low), np.minimum(edges[1:], curves.high), owners
    ):
        if low < high and owner >= 0:
            ax.axvspan(low, high, 0, 0.025, color=decision_colour(owner, count), linewidth=0)
    ax.text(1.01, 0, "decision", transform=ax.transAxes, size=9, color=INK)
    if spec.costs.reject is not None:
        swatches["reject"] = Patch(color=GREY)
    mark_boundaries(ax, marks, curves, lambda k: problem.boundaries[k])
    _rug(problem, ax)
    ax.set_ylabel("prior × probability" if curves.discrete else "prior × density")
    finish(ax, problem, swatches)


def _costlier(problem: Problem, ax: Axes, curves: Curves) -> None:
    """Of two classes, draw again the one whose mistakes cost more, raised by that factor."""
    stakes = [to_double(problem.spec.cost(i, 1 - i) - problem.spec.cost(i, i)) for i in (0, 1)]
    if 0 < min(stakes) < max(stakes):
        place, factor = int(np.argmax(stakes)), max(stakes) / min(stakes)
        row, name = factor * curves.heights[place], f"{factor:.3g} × {class_name(problem, place)}"
        ax.plot(
            curves.x,
            row,
            "x" if curves.discrete else "--",
            color=colour(place),
            linewidth=1.3,
            label=name,
        )
        curves.top = float(np.clip(row.max(), curves.top, 2 * curves.top))


def shade(
    ax: Axes, x: np.ndarray, row: np.ndarray, where: np.ndarray, place: int, **style: Any
) -> None:
    """Fill in part of the area under a class's curve."""
    ax.fill_between(x, row, where=where.tolist(), color=colour(place), linewidth=0, **style)


def frame(ax: Axes, curves: Curves, variable: Any) -> None:
    """Set the range and the name of the variable."""
    ax.set(xlim=(curves.low, curves.high))
    ax.set_xlabel(literal(variable.name))
    if curves.discrete:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))


def _stems(
    ax: Axes, x: np.ndarray, row: np.ndarray, lost: np.ndarray, place: int, name: str, width: float
) -> None:
    x, lost, row = x[row > 0], lost[row > 0], row[row > 0]
    ax.vlines(x, 0, row, color=colour(place), zorder=3)
    ax.plot(x, row, marker(place), color=colour(place), label=name, zorder=3)
    ax.bar(x[lost], row[lost], width, color=colour(place), alpha=0.35, linewidth=0)


def mark_boundaries(
    ax: Axes, marks: Sequence[float], curves: Curves, exact: Callable[[int], Any]
) -> None:
    """Make room above the curves, label each boundary in view, and name at the edges those beyond it.

    ``exact`` gives a boundary by its place, and is asked for those that may have overflowed or underflowed.
    """
    width = curves.high - curves.low
    placed = [(k, mark, mark - 0.5 * curves.discrete) for k, mark in enumerate(marks, 1)]
    seen = [entry for entry in placed if curves.low <= entry[2] <= curves.high]

    offset = min(abs(curves.low), abs(curves.high))

    def label(k: int, mark: float) -> str:
        digits = min(17, 4 + max(0, int(np.log10(offset / width + 1e-300))))
        number = f"{mark:.{digits}g}" if 0 < abs(mark) < np.inf else rounded(exact(k - 1))
        return f"$x_{{{k}}}$ = " + number.replace("-", "−")

    longest = max((len(label(k, mark)) for k, mark, _ in seen), default=0)
    crowded = len(seen) > 1 and np.diff([at for *_, at in seen]).min() < width * longest / 62
    ax.set_ylim(-0.05 * curves.top, (1.4 if crowded else 1.2) * curves.top)
    last = -np.inf
    for k, mark, at in seen if len(seen) <= MAX_MARKS else ():
        ax.axvline(
            at, 0, 1 if crowded else 0.92, color=INK, linewidth=0.9, linestyle=(0, (4, 3)), zorder=2
        )
        if at - last > width / 32:
            share = (at - curves.low) / width
            lean = "left" if share < 0.1 else "right" if share > 0.9 else "center"
            beside = "left" if share < 1 / 32 else "right"
            style: Any = (
                {"rotation": 90, "ha": beside, "size": 9} if crowded else {"ha": lean, "size": 11}
            )
            ax.text(at, 0.99, label(k, mark), transform=ax.get_xaxis_transform(), va="top", **style)
            last = at
    left, right = (
        [e for e in placed if e[2] < curves.low],
        [e for e in placed if e[2] > curves.high],
    )
    for beyond, side, pattern in ((left[::-1], 0, "← {}"), (right, 1, "{} →")):
        lines = [pattern.format(label(k, mark)) for k, mark, _ in beyond[:2]]
        lines += [f"and {len(beyond) - 2} more"] * (len(beyond) > 2)
        if lines:
            below: Any = {
                "xytext": (0, -24),
                "textcoords": "offset points",
                "va": "top",
                "size": 10,
            }
            ax.annotate(
                "\n".join(lines),
                (side, 0),
                xycoords="axes fraction",
                ha=("left", "right")[side],
                **below,
            )


def _rug(problem: Problem, ax: Axes) -> None:
    if (samples := getattr(problem, "samples", None)) is None or len(problem.labels) > MAX_NAMED:
        return
    values, places = np.asarray(samples[0], float).ravel(), np.asarray(samples[1])
    for place in np.unique(places):
        own = values[places == place][:2000]
        style: Any = {
            "marker": "|",
            "linewidths": 1,
            "transform": ax.get_xaxis_transform(),
            "zorder": 4,
        }
        ax.scatter(
            own, np.full(len(own), 0.06), 60, decision_colour(place, len(problem.labels)), **style
        )
