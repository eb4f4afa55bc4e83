"""A problem in the plane: regions, boundaries, contours and means."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .._inputs.tables import PointArray
from .._solvers.space.methods.plane.arcs import Arc
from ..distributions.distribution import Distribution
from ..distributions.mixtures import Mixture
from ..distributions.multivariate.elliptical import Elliptical
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput
from ..problem import Problem
from .curves import LEVELS, Range, visible_range
from .legends import MAX_NAMED, Handle, class_name, decision_colour, legend, rejection
from .regions import regions
from .scene import LabelledPoints, Scene
from .style import INK, colour, literal, marker

CELLS = 120, 420  # along each side of the map of regions: the fewest and the most
MAX_WORK = 8e6  # cells times components of mixtures
DRAWS = 2000
MAX_DOTS = 1500
LIKE_UNITS = 6  # two ranges within this factor are taken to be in the same unit
SHAPES = 0.9, 1.8  # the least and the greatest width of a picture with equal axes, over its height
OUTSIDE_CONTOURS = np.exp([-2, -0.5])  # the mass beyond two deviations of a normal, and beyond one


def draw_plane(scene: Scene, ax: Axes, xlim: Range | None, ylim: Range | None) -> None:
    """Draw a problem in two variables."""
    draw_map(scene, ax, xlim, ylim)
    first, second = scene.problem.variables
    ax.set(xlabel=literal(first.name), ylabel=literal(second.name))


def draws(law: Distribution, size: int = DRAWS) -> np.ndarray:
    """Return points of a class, as rows, and the same ones each time."""
    return law.sample(size, seed=0).astype(float)


def draw_map(scene: Scene, ax: Axes, xlim: Range | None, ylim: Range | None) -> None:
    """Draw the regions, their boundaries, the contours of each class, any samples and a legend."""
    problem, count = scene.problem, len(scene.labels)
    window, is_equal = _window(scene, xlim, ylim)
    components = sum(len(law.weights) if isinstance(law, Mixture) else 1 for law in problem.classes)
    cells = int(np.clip(np.sqrt(MAX_WORK / components), *CELLS))
    grid = np.array(np.meshgrid(*(np.linspace(low, high, cells) for low, high in window)))
    columns, counted = grid.reshape(2, -1).copy(), list(problem.classes[0].discrete_axes)
    columns[counted] = columns[counted].round()
    supported = np.zeros(cells**2, bool)
    for index, (law, prior) in enumerate(zip(problem.classes, problem.priors)):
        symbol = None if scene.samples is None else marker(index)
        ax.plot([], [], marker=symbol, color=colour(index), label=class_name(scene.labels, index))
        support = _draw_class(ax, law, index, grid, columns, count <= MAX_NAMED)
        if prior != 0:
            supported |= support
    decided = np.full(cells**2, -1)
    if supported.any():
        decided[supported] = problem.solution.decide(PointArray(columns.T[supported]))
    arcs = _arcs(problem)
    regions(ax, grid, decided.reshape(cells, cells), count, traced=arcs is None)
    for arc in arcs or ():
        ax.plot(*arc.points(1500, 40).T, color=INK, linewidth=1.6)
    if scene.samples is not None:
        dots(ax, scene.samples, count)
    ax.set(xlim=window[0], ylim=window[1], aspect="equal" if is_equal else "auto")
    legend(ax, _mark_means(ax, problem) | rejection(problem))


def _window(scene: Scene, xlim: Range | None, ylim: Range | None) -> tuple[np.ndarray, bool]:
    """Return the range of each coordinate as a row, and whether the two are in like units."""
    laws = scene.problem.classes
    corners = [end for law in laws for end in visible_range(np.quantile(draws(law), LEVELS, 0))]
    if scene.samples is not None:
        corners += [scene.samples.points.min(axis=0), scene.samples.points.max(axis=0)]
    low, high = np.min(corners, axis=0), np.max(corners, axis=0)
    margin = np.where(high > low, 0.05 * (high - low), 1.0)
    margin[list(laws[0].discrete_axes)] = 0.5
    own = np.column_stack([low - margin, high + margin])
    window = np.array([xlim or own[0], ylim or own[1]])
    width, height = np.ptp(window, axis=1)
    if len(laws[0].discrete_axes) == 1 or not 1 / LIKE_UNITS < width / height < LIKE_UNITS:
        return window, False
    if laws[0].discrete_axes and not 1 / SHAPES[1] < width / height < SHAPES[1]:
        return window, False  # a range of counts cannot be padded to a better shape
    if xlim is None and not laws[0].discrete_axes:
        window[0] += np.array([-0.5, 0.5]) * max(0, SHAPES[0] * height - width)
    if ylim is None and not laws[0].discrete_axes:
        window[1] += np.array([-0.5, 0.5]) * max(0, width / SHAPES[1] - height)
    return window, True


def _draw_class(
    ax: Axes, law: Distribution, index: int, grid: np.ndarray, columns: np.ndarray, few: bool
) -> np.ndarray | bool:
    """Draw the contours of a class, and return which cells of the grid it covers."""
    if law.is_singular:
        size = max(2, 12 - 3 * index - 4 * law.rank)  # a later class must not hide an earlier one
        ax.plot(*draws(law).T, ".", color=colour(index), markersize=size)
        return False
    if isinstance(law, MultivariateNormal):
        _ellipses(ax, law, index, few)
        return True
    with np.errstate(all="ignore"):
        logs = np.concatenate([law.log_densities(part) for part in np.array_split(columns, 16, 1)])
    if not law.discrete_axes:
        _contours(ax, grid, logs.reshape(grid[0].shape), law, index)
    return np.isfinite(logs)


def _mark_means(ax: Axes, problem: Problem) -> dict[str, Handle]:
    """Put a cross at the centre of each elliptical class, and return its entry in the legend."""
    laws = [(k, law) for k, law in enumerate(problem.classes) if isinstance(law, Elliptical)]
    size = 9 if len(problem.labels) <= MAX_NAMED else 4
    for index, law in laws:
        x, y = law.arrays[0]
        ax.plot(x, y, "P", color=colour(index), markersize=size, mec="white", gid="mean", zorder=4)
    name = "mean" if all(isinstance(law, MultivariateNormal) for _, law in laws) else "centre"
    cross = Line2D([], [], linestyle="", marker="P", markersize=9, color=INK, mec="white")
    return {name: cross} if laws else {}


def _arcs(problem: Problem) -> tuple[Arc, ...] | None:
    """Return the exact boundaries, if they are conics and few."""
    try:
        return problem.arcs if len(problem.labels) <= MAX_NAMED else None
    except InvalidInput:
        return None


def _ellipses(ax: Axes, law: MultivariateNormal, index: int, few: bool) -> None:
    """Draw one and two deviations, with 39% and 86% of the mass; among many classes, the first."""
    angles = np.linspace(0, 2 * np.pi, 200)
    circle = law.root @ [np.cos(angles), np.sin(angles)]
    for radius, width in ((1, 1.6), (2, 0.9)) if few else [(1, 0.6)]:
        ax.plot(*(law.arrays[0][:, None] + radius * circle), color=colour(index), linewidth=width)


def _contours(ax: Axes, grid: np.ndarray, logs: np.ndarray, law: Distribution, index: int) -> None:
    """Draw the levels that hold as much mass as those ellipses."""
    with np.errstate(all="ignore"):
        levels = np.quantile(law.log_densities(draws(law).T), OUTSIDE_CONTOURS, method="lower")
    levels = np.unique(levels) - 1e-9  # just below a flat density, whose contour is then its edge
    floor = levels[0] - 9
    heights = np.nan_to_num(logs, nan=floor, neginf=floor)
    ax.contour(
        *grid, heights, levels, colors=[colour(index)], linewidths=[0.9, 1.6], linestyles="solid"
    )


def dots(ax: Axes, samples: LabelledPoints, count: int, label: str | None = None) -> None:
    """Draw the samples of each class, thinned if they are many."""
    points, indices = samples
    step, size = len(points) // MAX_DOTS + 1, 16 if len(points) <= 400 else 5
    for index in np.unique(indices):
        x, y = points[indices == index][::step].T
        tint = decision_colour(index, count)
        ax.scatter(x, y, size, tint, marker=marker(index), linewidths=0, zorder=3, label=label)
