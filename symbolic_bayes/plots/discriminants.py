"""A least-squares discriminant with its training rows."""

import numpy as np
from matplotlib.axes import Axes

from .._inputs.tables import read_table
from ..learning.discriminants import LinearDiscriminant
from .dispatch import draw
from .legends import legend
from .regions import regions
from .style import GREY, INK, colour, literal, marker

CELLS = 500  # along each side of the map of regions


@draw.register
def _draw(rule: LinearDiscriminant, ax: Axes) -> None:
    """Draw the regions in one or two variables; in more, signed distances to the first planes."""
    table, codes, labels = rule.table, rule.truth.codes, rule.labels
    if len(table.names) <= 2:
        axes = list(zip(map(literal, table.names), table.values.T))
    else:
        axes = [
            (
                f"signed distance, {literal(a)} (+) | {literal(b)}",
                rule.signed_distance(table.values, a, b),
            )
            for a, b in zip(labels[:2], labels[1:3])
        ]
        for line, _ in zip((ax.axvline, ax.axhline), axes):
            line(0, color=GREY, linewidth=1)
    if len(axes) == 1:  # a strip for each class, spread so that equal rows stay apart
        axes.append(("", codes + 0.6 * (np.arange(len(table)) * 0.618 % 1 - 0.5)))
        ax.set_yticks(range(len(labels)), map(literal, labels))
    (bottom, x), (side, y) = axes
    size, wrong = 28 if len(table) <= 500 else 6, rule.winners(table) != codes
    for index, label in enumerate(labels):
        inside = codes == index
        ax.scatter(
            x[inside],
            y[inside],
            size,
            colour(index),
            marker=marker(index),
            label=literal(label),
            zorder=2,
        )
    if wrong.any():
        ax.scatter(
            x[wrong],
            y[wrong],
            4 * size,
            "none",
            edgecolors=INK,
            linewidths=0.8,
            label="misclassified",
        )
    if len(table.names) <= 2:
        _regions(rule, ax)
    ax.set(xlabel=bottom, ylabel=side)
    ax.set_title(f"Least squares, {rule.scheme}: {rule.right} of {len(table)} rows right")
    legend(ax)


def _regions(rule: LinearDiscriminant, ax: Axes) -> None:
    ax.margins(0.08)
    grid = np.meshgrid(np.linspace(*ax.get_xlim(), CELLS), np.linspace(*ax.get_ylim(), CELLS))
    points = np.column_stack([part.ravel() for part in grid[: len(rule.variables)]])
    winners = rule.winners(read_table(points)).reshape(CELLS, CELLS)
    regions(ax, grid, winners, len(rule.labels))
