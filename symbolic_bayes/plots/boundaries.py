"""The marks and the labels of boundaries on the line."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from sympy import Expr

from .._documents import significant
from .style import INK

MAX_MARKS = 30  # boundaries that get a line
LETTER, LINE = 6.5, 12  # points: the width of a label's letter, and of an upright label
_SHIFTS = {"left": 0, "center": 0.5, "right": 1}
KEPT = 0.75  # of the width of the axes, once the legend has its room


class Mark(NamedTuple):
    """Where a boundary is drawn, and what is written there."""

    position: float
    label: str


def marks_of(
    points: Sequence[float],
    view: tuple[float, float],
    exact: Callable[[int], Expr],
    stem: str = "x",
) -> list[Mark]:
    """Label points with digits enough for the view. ``exact`` gives one that no double holds."""
    low, high = view
    offset = min(abs(low), abs(high)) / (high - low)
    digits = min(17, 4 + int(np.log10(max(offset, 1))))
    marks = []
    for k, point in enumerate(points):
        number = significant(point if 0 < abs(point) < np.inf else exact(k), digits)
        marks.append(Mark(point, f"${stem}_{{{k + 1}}}$ = {number.replace('-', '−')}"))
    return marks


def cuts_of(firsts: Sequence[float]) -> list[Mark]:
    """Mark a cut halfway between two whole numbers, with the value on each side of it."""
    return [Mark(k - 0.5, f"≤ {k - 1:.15g}  |  ≥ {k:.15g}".replace("-", "−")) for k in firsts]


def draw_marks(ax: Axes, marks: Sequence[Mark], top: float) -> None:
    """Make room above the curves, label each mark in view, and name in the corners those beyond."""
    low, high = ax.get_xlim()
    seen = [mark for mark in marks if low <= mark.position <= high]
    shares = [(mark.position - low) / (high - low) for mark in seen]
    room = KEPT * ax.bbox.width * 72 / ax.figure.dpi
    widths = [LETTER * len(re.sub("[$_{}]", "", mark.label)) / room for mark in seen]
    starts = [share - width * _SHIFTS[_side(share)] for share, width in zip(shares, widths)]
    crowded = any(start + width > after for start, width, after in zip(starts, widths, starts[1:]))
    ax.set_ylim(-0.05 * top, (1.4 if crowded else 1.2) * top)
    last_labelled = -np.inf
    for mark, share in zip(seen if len(seen) <= MAX_MARKS else [], shares):
        reach = 1 if crowded else 0.92
        ax.axvline(mark.position, 0, reach, color=INK, linewidth=0.9, dashes=(4, 3), zorder=2)
        if share - last_labelled > LINE / room:
            _label(ax, mark, share, crowded)
            last_labelled = share
    _name_beyond(ax, [f"← {mark.label}" for mark in marks[::-1] if mark.position < low], "left")
    _name_beyond(ax, [f"{mark.label} →" for mark in marks if mark.position > high], "right")


def _side(share: float) -> str:
    """Return by which side a level label is held, so that it stays within the axes."""
    if share < 0.1:
        return "left"
    return "right" if share > 0.9 else "center"


def _label(ax: Axes, mark: Mark, share: float, upright: bool) -> None:
    text = ax.text(mark.position, 0.99, mark.label, transform=ax.get_xaxis_transform(), va="top")
    if upright:
        text.set(rotation=90, size=9, ha="left" if share < 0.025 else "right")
    else:
        text.set(size=11, ha=_side(share))


def _name_beyond(ax: Axes, labels: list[str], side: str) -> None:
    if len(labels) > 2:
        labels = [*labels[:2], f"and {len(labels) - 2} more"]
    if labels:
        ax.annotate(
            "\n".join(labels),
            (0 if side == "left" else 1, 0),
            xycoords="axes fraction",
            xytext=(0, -24),
            textcoords="offset points",
            ha=side,
            va="top",
            size=10,
        )
