"""A problem on the line: the weighted densities, their maximum, the boundaries and the error."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from sympy import Symbol

from .._exact.quantities import to_double
from .._solvers.line.partition import Partition
from .._solvers.line.rendering import point_expr
from .boundaries import cuts_of, draw_marks, marks_of
from .curves import Curves, Range
from .legends import MAX_NAMED, Handle, class_name, decision_colour, legend
from .scene import LabelledPoints, Scene
from .style import GREY, INK, colour, literal, marker, stroke

MAX_STEMS = 120  # values times classes; beyond this, counts are drawn as curves
MAX_RUG = 2000  # samples of a class that get a tick
NOWHERE = -1  # the decision off every support


def draw_line(scene: Scene, partition: Partition, ax: Axes, xlim: Range | None) -> None:
    """Draw a problem with numbers for parameters."""
    spec, count = partition.spec, len(partition.spec.labels)
    edges = np.array([to_double(edge) for edge in partition.edges])
    if partition.discrete:
        edges -= 0.5
    points = [to_double(point) for point in partition.boundaries]
    curves = Curves(partition.classes, [to_double(q) for q in spec.priors], points, xlim)
    decisions = np.array(
        [NOWHERE if decision is None else decision for decision in partition.decision_indices]
    )
    decided = decisions[np.searchsorted(edges[1:-1], curves.x, side="right")]
    as_stems = curves.discrete and len(curves.x) * count <= MAX_STEMS
    for index, row in enumerate(curves.heights):
        lost, name = (decided != index) & (decided != count), class_name(scene.labels, index)
        if as_stems:
            x = curves.x + 0.7 * ((index + 0.5) / count - 0.5)  # side by side
            _stems(ax, x, row, lost, index, name, 0.7 / count)
        else:
            ax.plot(curves.x, row, label=name, **stroke(index), zorder=3)
            shade(ax, curves.x, row, lost, index, alpha=0.45 if count <= 3 else 0.2)
    top = curves.top
    if not spec.costs.is_plain:
        top = draw_gains(scene, ax, curves, points)
    elif not as_stems:
        draw_maximum(ax, curves.x, curves.heights.max(axis=0))
    frame(ax, curves, spec.variables[0])
    _strip(ax, np.clip(edges, curves.low, curves.high), decisions, count)
    if partition.discrete:
        marks = cuts_of(points)
    else:
        boundaries = partition.boundaries
        marks = marks_of(points, ax.get_xlim(), lambda k: point_expr(boundaries[k]), scene.stem)
    draw_marks(ax, marks, top)
    if scene.samples is not None and count <= MAX_NAMED:
        _rug(ax, scene.samples, count)
    ax.set_ylabel("prior × probability" if curves.discrete else "prior × density")
    swatches = (Patch(color=colour(k), alpha=0.45, linewidth=0) for k in range(min(count, 3)))
    extra: dict[str, Handle] = {"error": tuple(swatches)}
    if spec.costs.reject is not None:
        extra["reject"] = Patch(color=GREY)
    legend(ax, extra)


def draw_maximum(ax: Axes, x: np.ndarray, heights: np.ndarray) -> None:
    """Draw g_max as a broad pale band, behind the curves that it follows."""
    ax.plot(x, heights, color=INK, linewidth=7, alpha=0.16, label=r"$g_{\max}$", zorder=2)


def draw_gains(scene: Scene, ax: Axes, curves: Curves, boundaries: list[float]) -> float:
    """Draw the curves that cross at the boundaries when there are costs, and return a new top.

    A decision's gain is what it saves on each class's worst cost, summed over the weighted
    densities. The best has the highest. A gain that is just a weighted density is not redrawn.
    """
    spec, count = scene.problem.spec, len(scene.labels)
    if count > MAX_NAMED:
        return curves.top
    costs = spec.costs_in_doubles()
    savings = costs.max(axis=1, keepdims=True) - costs
    stakes = savings.max(axis=1)
    savings /= stakes[stakes > 0].min(initial=np.inf)
    top = curves.top
    for decision, weights in enumerate(savings.T):
        others = np.flatnonzero(weights).tolist()
        if not others or (others == [decision] and np.isclose(weights[decision], 1)):
            continue
        if others == [decision]:
            name = f"{weights[decision]:.3g} × {class_name(scene.labels, decision)}"
        elif np.allclose(weights, weights[0]):
            name = f"{weights[0]:.3g} × their sum"
        else:
            name = f"gain of {class_name(scene.labels, decision)}"
        gain, tint = weights @ curves.heights, decision_colour(decision, count)
        style = "x:" if curves.discrete else "--"
        ax.plot(curves.x, gain, style, color=tint, linewidth=1.3, label=name)
        crossings = np.interp(boundaries, curves.x, gain, left=0, right=0)
        wanted = max(2 * curves.top, 1.3 * crossings.max(initial=0))
        top = max(top, min(gain.max(), wanted))
    return top


def shade(
    ax: Axes,
    x: np.ndarray,
    row: np.ndarray,
    where: np.ndarray,
    index: int,
    alpha: float,
    label: str | None = None,
) -> None:
    """Fill in part of the area under a class's curve."""
    ax.fill_between(
        x, row, where=where.tolist(), color=colour(index), linewidth=0, alpha=alpha, label=label
    )


def frame(ax: Axes, curves: Curves, variable: Symbol) -> None:
    """Set the range and the name of the variable."""
    ax.set(xlim=(curves.low, curves.high), xlabel=literal(variable.name))
    if curves.discrete:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))


def _strip(ax: Axes, edges: np.ndarray, decisions: np.ndarray, count: int) -> None:
    """Colour the foot of the picture by the decision taken there."""
    for low, high, decision in zip(edges, edges[1:], decisions):
        if low < high and decision != NOWHERE:
            ax.axvspan(low, high, 0, 0.025, color=decision_colour(decision, count), linewidth=0)
    ax.text(1.01, 0, "decision", transform=ax.transAxes, size=9, color=INK)


def _stems(
    ax: Axes, x: np.ndarray, row: np.ndarray, lost: np.ndarray, index: int, name: str, width: float
) -> None:
    x, lost, row = x[row > 0], lost[row > 0], row[row > 0]
    ax.vlines(x, 0, row, color=colour(index), zorder=3)
    ax.plot(x, row, marker(index), color=colour(index), label=name, zorder=3)
    ax.bar(x[lost], row[lost], width, color=colour(index), alpha=0.35, linewidth=0)


def _rug(ax: Axes, samples: LabelledPoints, count: int) -> None:
    for index in np.unique(samples.classes):
        own = samples.points[samples.classes == index][:MAX_RUG].ravel()
        ax.scatter(
            own,
            np.full(len(own), 0.06),
            60,
            decision_colour(index, count),
            marker="|",
            linewidths=1,
            transform=ax.get_xaxis_transform(),
            zorder=4,
        )
