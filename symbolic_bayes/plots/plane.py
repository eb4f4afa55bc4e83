"""A problem in the plane: regions, boundaries and contours."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput
from ..problem import Problem
from .curves import LEVELS, bulk
from .legends import MAX_NAMED, class_name, decision_colour, finish, rejection
from .regions import regions
from .style import INK, colour, literal, marker

CELLS = 120, 420  # along each side of the map of regions: the fewest and the most
MAX_WORK = 8e6  # cells times components of mixtures
DRAWS = 2000
MAX_DOTS = 1500


def draw_plane(problem: Problem, ax: Axes, xlim: Any = None, ylim: Any = None) -> None:
    """Draw a problem in two variables."""
    draw_map(problem, ax, getattr(problem, "samples", None), xlim, ylim)
    ax.set(xlabel=literal(problem.variables[0].name), ylabel=literal(problem.variables[1].name))
    finish(ax, problem, rejection(problem))


def draws(law: Any) -> np.ndarray:
    """Return points of a law, as rows, and the same ones each time."""
    rng = np.random.default_rng(0)
    if isinstance(law, MultivariateNormal):
        mean, covariance = law.arrays
        return rng.multivariate_normal(mean, covariance, DRAWS, method="eigh", check_valid="ignore")
    points, weights = law.sampler.draw(rng.random((law.dimension, DRAWS)))
    weights = np.broadcast_to(weights, DRAWS)
    return points.T[rng.choice(DRAWS, DRAWS, p=weights / weights.sum())]


def _window(problem: Problem, samples: Any) -> np.ndarray:
    """Return the range of each coordinate, as a row."""
    corners = [
        corner
        for law in problem.classes
        for corner in bulk(*np.quantile(draws(law), LEVELS, axis=0))
    ]
    corners += [] if samples is None else [np.min(samples[0], axis=0), np.max(samples[0], axis=0)]
    low, high = np.min(corners, axis=0), np.max(corners, axis=0)
    margin = np.where(high > low, 0.05 * (high - low), 1.0)
    margin[list(problem.classes[0].discrete_axes)] = 0.5
    return np.column_stack([low - margin, high + margin])


def draw_map(problem: Problem, ax: Axes, samples: Any, xlim: Any, ylim: Any) -> None:
    """Draw the regions, their boundaries, the contours of each class and any samples."""
    window = [given or tuple(own) for given, own in zip((xlim, ylim), _window(problem, samples))]
    components = sum(len(getattr(law, "weights", [1])) for law in problem.classes)
    cells, count = int(np.clip(np.sqrt(MAX_WORK / components), *CELLS)), len(problem.labels)
    grid = np.array(np.meshgrid(*(np.linspace(low, high, cells) for low, high in window)))
    columns, counted = grid.reshape(2, -1).copy(), list(problem.classes[0].discrete_axes)
    columns[counted] = columns[counted].round()
    supported = np.zeros(cells**2, bool)
    for place, (law, prior) in enumerate(zip(problem.classes, problem.priors)):
        style: Any = {"color": colour(place), "label": class_name(problem, place)}
        ax.plot([], [], marker=None if samples is None else marker(place), **style)
        if law.is_singular:
            size = max(2, 12 - 3 * place - 4 * len(law.free))
            ax.plot(*draws(law).T, ".", color=colour(place), markersize=size)
        elif isinstance(law, MultivariateNormal):
            supported |= prior != 0
            _ellipses(ax, law, place, count <= MAX_NAMED)
        else:
            with np.errstate(all="ignore"):
                logs = np.concatenate(
                    [law.log_densities(part) for part in np.array_split(columns, 16, 1)]
                )
            supported |= np.isfinite(logs) & (prior != 0)
            if not counted:
                _contours(ax, grid, logs.reshape(cells, cells), law, place)
    decided: np.ndarray = np.full(cells**2, -1)
    if supported.any():
        decided[supported] = problem.solution.decide(columns.T[supported])
    arcs = _arcs(problem)
    regions(ax, grid, decided.reshape(cells, cells), count, traced=arcs is None)
    for arc in arcs or ():
        ax.plot(*arc.points(1500, 40).T, color=INK, linewidth=1.6)
    if samples is not None:
        dots(ax, np.asarray(samples[0], float), np.asarray(samples[1]), count)
    ax.set(xlim=window[0], ylim=window[1])
    if 0.6 < np.ptp(window[0]) / np.ptp(window[1]) < 2.5:
        ax.set_aspect("equal")


def _arcs(problem: Problem) -> Any:
    """Return the exact boundaries, if they are conics and few."""
    try:
        return problem.solution.arcs if len(problem.labels) <= MAX_NAMED else None
    except InvalidInput:
        return None


def _ellipses(ax: Axes, law: MultivariateNormal, place: int, few: bool) -> None:
    """Draw one and two deviations, which hold 39% and 86% of the mass; among many classes, the first."""
    angles = np.linspace(0, 2 * np.pi, 200)
    circle = law.sampler.root @ [np.cos(angles), np.sin(angles)]
    for radius, width in ((1, 1.6), (2, 0.9)) if few else [(1, 0.6)]:
        ax.plot(
            *(law.sampler.mean[:, None] + radius * circle), color=colour(place), linewidth=width
        )


def _contours(ax: Axes, grid: np.ndarray, logs: np.ndarray, law: Any, place: int) -> None:
    """Draw the levels that hold as much mass as those ellipses."""
    with np.errstate(all="ignore"):
        levels = np.quantile(law.log_densities(draws(law).T), np.exp([-2, -0.5]), method="lower")
    levels = np.unique(levels) - 1e-9
    heights = np.nan_to_num(logs, nan=levels[0] - 9, neginf=levels[0] - 9)
    ax.contour(
        *grid, heights, levels, colors=[colour(place)], linewidths=[0.9, 1.6], linestyles="solid"
    )


def dots(ax: Axes, points: np.ndarray, places: np.ndarray, count: int, **style: Any) -> None:
    """Draw the samples of each class, thinned if they are many."""
    step, size = len(points) // MAX_DOTS + 1, 16 if len(points) <= 400 else 5
    for place in np.unique(places):
        x, y = points[places == place][::step].T
        ax.scatter(
            x, y, size, decision_colour(place, count), marker=marker(place), lw=0, zorder=3, **style
        )
