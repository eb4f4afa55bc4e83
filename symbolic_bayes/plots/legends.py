"""The names, the legend and the title of a picture of a problem."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend_handler import HandlerTuple
from matplotlib.patches import Patch

from .._documents import significant
from .._solvers.reporting import reported_error
from ..errors import NoClosedForm, Undecided
from ..problem import Problem
from .style import GREY, colour, literal

Handle = Artist | tuple[Artist, ...]

MAX_NAMED = 12  # classes that the legend names
TITLE_DIGITS = 4
MAX_LEGEND = 0.45  # of the width of the axes, that is given up to a legend


def class_name(labels: Sequence[Hashable], index: int) -> str:
    """Return a decision's entry in the legend; Matplotlib leaves out one that starts with _."""
    if len(labels) > MAX_NAMED:
        return "_"
    if index == len(labels):
        return "rejecting"
    return f"class {labels[index]}" if type(labels[index]) is int else literal(labels[index])


def decision_colour(index: int, count: int) -> str:
    """Return the colour of a decision among so many classes; grey for one that names none."""
    return colour(index) if 0 <= index < count else GREY


def error_of(problem: Problem) -> str:
    """Return the error as text, with its standard error if it is simulated."""
    error = reported_error(problem.solution)
    if error.is_estimate:
        return f"{float(error.value):#.{TITLE_DIGITS}g} ± {error.standard_error:.1g}"
    return significant(error.value, TITLE_DIGITS)


def title_of(problem: Problem) -> str:
    """Return the error, and with costs the risk, unless its digits are slow to find."""
    if problem.spec.costs.is_plain:
        return f"Bayes error {error_of(problem)}"
    if problem.solution.is_quick:
        with suppress(NoClosedForm, Undecided):
            risk = significant(problem.risk, TITLE_DIGITS)
            return f"Bayes risk {risk}, error {error_of(problem)}"
    return f"Rule of least risk: error {error_of(problem)}"


def rejection(problem: Problem) -> dict[str, Handle]:
    """Return the legend's entry for a rejection, if there is one."""
    return {} if problem.spec.costs.reject is None else {"reject": Patch(color=GREY, alpha=0.4)}


def legend(ax: Axes, extra: Mapping[str, Handle] | None = None) -> None:
    """Add a legend beside the axes, where it hides no data."""
    handles, labels = ax.get_legend_handles_labels()
    extra = extra or {}
    if not labels and not extra:
        return
    is_first = ax.get_legend() is None
    drawn = ax.legend(
        [*handles, *extra.values()],
        [*labels, *extra],
        handler_map={tuple: HandlerTuple(None, pad=0)},
        loc="upper left",
        bbox_to_anchor=(1, 1),
    )
    if is_first and ax.figure.figure.get_layout_engine() is None:  # nothing else will make room
        box = ax.get_position(original=True)
        needed = drawn.get_window_extent().width / ax.figure.bbox.width
        width = box.width - min(needed, MAX_LEGEND * box.width)
        ax.set_position((box.x0, box.y0, width, box.height))
        ax.set_in_layout(True)  # a later tight_layout may still move the axes
