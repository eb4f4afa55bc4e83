"""The picture of a problem: picked by its dimension, and by whether it has symbols."""

from collections.abc import Iterable
from typing import SupportsFloat

import numpy as np
from matplotlib.axes import Axes

from .._exact.quantities import BASE_BITS
from .._numerics import precision
from .._solvers.line.solution import LineSolution
from ..errors import InvalidInput
from ..problem import Problem
from .curves import Range
from .dispatch import draw
from .legends import title_of
from .line import draw_line
from .scene import Measure, Scene, reduction_to_show

Limits = Iterable[SupportsFloat] | None
MAX_CLASSES = 500


@draw.register
def draw_scene(
    subject: Problem | Scene,
    ax: Axes,
    *,
    xlim: Limits = None,
    ylim: Limits = None,
    over: object = None,
    of: Measure = "error",
) -> None:
    """Draw the classes and the regions; with ``over``, the error or risk against parameters."""
    scene = subject if isinstance(subject, Scene) else Scene(subject)
    across, up = read_limits(xlim, "xlim"), read_limits(ylim, "ylim")
    if over is None:
        _draw_regions(scene, ax, across, up)
    else:
        from .sweeps import draw_sweep

        draw_sweep(scene.problem, ax, over, of)
    ax.set(**{name: ends for name, ends in (("xlim", across), ("ylim", up)) if ends})


def _draw_regions(scene: Scene, ax: Axes, xlim: Range | None, ylim: Range | None) -> None:
    problem = scene.problem
    if problem.parameters:
        names = ", ".join(symbol.name for symbol in problem.parameters)
        raise InvalidInput(
            f"a picture needs numbers for {names}; give them with Problem.subs, or draw the error "
            "against a parameter with over={symbol: values}"
        )
    if len(problem.labels) > MAX_CLASSES:
        raise InvalidInput(
            f"a picture shows up to {MAX_CLASSES} classes, not {len(problem.labels)}; plot fewer"
        )
    if scene.samples is None and (reduction := reduction_to_show(problem.spec)):
        caveat = f"in the sufficient statistic, {reduction.statistic.description}"
        _draw_regions(Scene(Problem.from_spec(reduction.spec), caveat=caveat), ax, xlim, ylim)
        return
    if problem.spec.is_vector_form:
        raise InvalidInput(
            "these classes have no sufficient statistic to draw; plot one observation"
        )
    if isinstance(problem.solution, LineSolution):
        with precision(BASE_BITS):
            draw_line(scene, problem.solution.partition, ax, xlim)
        title = title_of(problem)
    elif len(problem.variables) == 2:
        from .plane import draw_plane

        draw_plane(scene, ax, xlim, ylim)
        title = title_of(problem)
    else:
        from .projection import draw_projection

        title = draw_projection(scene, ax, xlim, ylim)
    caveat = scene.caveat.replace("$", r"\$")  # it may hold the names of a user's symbols
    ax.set_title(f"{title}\n{caveat}".strip())


def read_limits(ends: Limits, name: str) -> Range | None:
    """Return the range that a user gave for an axis."""
    if ends is None:
        return None
    try:
        low, high = map(float, ends)
    except (TypeError, ValueError):
        low = high = np.nan
    if not -np.inf < low < high < np.inf:
        raise InvalidInput(f"{name} must be two finite numbers, the lower first, not {ends!r:.80}")
    return low, high
