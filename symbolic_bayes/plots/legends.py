"""The names, the legend and the title of a picture of a problem."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import sympy
from matplotlib.axes import Axes
from matplotlib.legend_handler import HandlerTuple
from matplotlib.patches import Patch

from .._documents.summary import has_digits
from ..errors import Undecided
from ..problem import Problem
from .style import GREY, colour, literal

MAX_NAMED = 12  # classes that the legend names


def class_name(problem: Any, place: int) -> str:
    """Return a class's entry in the legend; Matplotlib leaves out one that starts with _."""
    label = problem.labels[place]
    if len(problem.labels) > MAX_NAMED:
        return "_"
    return f"class {label}" if type(label) is int else literal(label)


def decision_colour(place: int, count: int) -> str:
    """Return the colour of a decision among so many classes; grey for one that names none."""
    return colour(place) if 0 <= place < count else GREY


def rounded(number: Any) -> str:
    """Return a number to four digits, however small or large it is."""
    return sympy.sstr(sympy.N(number, 4), full_prec=False)


def error_of(problem: Problem) -> str:
    """Return the error as text, with its standard error if it is simulated."""
    if len(problem.variables) == 1 or (len(problem.labels) <= MAX_NAMED and has_digits(problem)):
        with suppress(Undecided):
            return rounded(problem.error_value(6))
    value, spread = problem.error_estimate(1e-3)
    return f"{value:#.4g} ± {spread:.1g}"


def rejection(problem: Problem) -> dict[str, Patch]:
    """Return the legend's entry for a rejection, if there is one."""
    return {} if problem.spec.costs.reject is None else {"reject": Patch(color=GREY, alpha=0.4)}


def legend(ax: Axes, extra: Mapping[str, Any] | None = None) -> None:
    """Add a legend: beside the axes if the figure makes room for it, and else inside them."""
    beside: Any = (
        {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        if ax.figure.figure.get_layout_engine()
        else {}
    )
    handles, labels = ax.get_legend_handles_labels()
    if labels or extra:
        side_by_side = {tuple: HandlerTuple(None, pad=0)}
        ax.legend(
            [*handles, *(extra or {}).values()],
            [*labels, *(extra or {})],
            handler_map=side_by_side,
            **beside,
        )


def finish(ax: Axes, problem: Problem, extra: Mapping[str, Any] | None = None) -> None:
    """Add the legend, and the error as the title."""
    legend(ax, extra)
    plain = problem.spec.costs.is_plain
    name = "Bayes error" if plain else "Rule of least risk: error"
    ax.set_title(f"{name} {error_of(problem)}{caveat(problem)}")


def caveat(problem: Problem) -> str:
    """Return the last line of a title that gives the error of a fitted model."""
    return "\n(the fitted model's own, so optimistic)" * hasattr(problem, "samples")
