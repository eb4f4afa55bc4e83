"""A fitted problem, with the samples that it was fitted to."""

from matplotlib.axes import Axes

from ..learning import FittedProblem
from .dispatch import draw
from .problems import Limits, draw_scene
from .scene import LabelledPoints, Measure, Scene


@draw.register
def _fitted(
    problem: FittedProblem,
    ax: Axes,
    *,
    xlim: Limits = None,
    ylim: Limits = None,
    over: object = None,
    of: Measure = "error",
) -> None:
    samples = None if problem.samples is None else LabelledPoints(*problem.samples)
    scene = Scene(problem, samples, "(the fitted model's own, so optimistic)")
    draw_scene(scene, ax, xlim=xlim, ylim=ylim, over=over, of=of)
