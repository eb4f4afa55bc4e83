"""A problem in the plane: regions, boundaries and contours. In more dimensions, a projection."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from ..errors import InvalidInput
from ..multivariate import MultivariateNormal
from ..problem import Problem
from .curves import LEVELS, bulk
from .legends import caveat, class_name, decision_colour, error_of, finish, legend
from .style import GREY, INK, colour, literal, marker

CELLS = 420  # along each side of the map of regions
DRAWS = 2000
MAX_DOTS = 1500


def draw_plane(problem: Problem, ax: Axes, xlim: Any = None, ylim: Any = None) -> None:
    """Draw a problem in two variables."""
    _map(problem, ax, getattr(problem, "samples", None), xlim, ylim)
    ax.set(xlabel=literal(problem.variables[0].name), ylabel=literal(problem.variables[1].name))
    finish(ax, problem, _rejection(problem))


def _rejection(problem: Problem) -> dict[str, Patch]:
    return {} if problem.setting.reject is None else {"reject": Patch(color=GREY, alpha=0.4)}


def _draws(law: Any) -> np.ndarray:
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
        corner for law in problem.classes for corner in bulk(*np.quantile(_draws(law), LEVELS, axis=0))
    ]
    corners += [] if samples is None else [np.min(samples[0], axis=0), np.max(samples[0], axis=0)]
    low, high = np.min(corners, axis=0), np.max(corners, axis=0)
    margin = np.where(high > low, 0.05 * (high - low), 1.0)
    margin[list(problem.classes[0].counted)] = 0.5
    return np.column_stack([low - margin, high + margin])


def _map(problem: Problem, ax: Axes, samples: Any, xlim: Any, ylim: Any) -> None:
    window = [given or tuple(own) for given, own in zip((xlim, ylim), _window(problem, samples))]
    grid = np.array(np.meshgrid(*(np.linspace(low, high, CELLS) for low, high in window)))
    columns, counted = grid.reshape(2, -1).copy(), list(problem.classes[0].counted)
    columns[counted] = columns[counted].round()
    supported = np.zeros(CELLS**2, bool)
    for place, (law, prior) in enumerate(zip(problem.classes, problem.priors)):
        ax.plot(
            [],
            [],
            color=colour(place),
            marker=None if samples is None else marker(place),
            label=class_name(problem, place),
        )
        if law.is_singular:
            ax.plot(
                *_draws(law).T,
                ".",
                color=colour(place),
                markersize=max(2, 12 - 3 * place - 4 * len(law.free)),
            )
            continue
        with np.errstate(all="ignore"):
            logs = law.log_densities(columns)
        supported |= np.isfinite(logs) & (prior != 0)
        if not counted:
            _contours(ax, grid, logs, law, place)
    decided: np.ndarray = np.full(CELLS**2, -1)
    if supported.any():
        decided[supported] = problem.solution.decide(columns.T[supported])
    count, decided = len(problem.labels), decided.reshape(CELLS, CELLS)
    tints = [
        *(to_rgba(decision_colour(j, count), 0.2 + 0.2 * (j == count)) for j in range(count + 1)),
        (1, 1, 1, 0),
    ]
    ax.imshow(np.array(tints)[decided], extent=(*window[0], *window[1]), origin="lower", aspect="auto")
    _boundaries(problem, ax, grid, decided)
    if samples is not None:
        _dots(ax, np.asarray(samples[0], float), np.asarray(samples[1]), count)
    ax.set(xlim=window[0], ylim=window[1])
    if 0.6 < np.ptp(window[0]) / np.ptp(window[1]) < 2.5:
        ax.set_aspect("equal")


def _contours(ax: Axes, grid: np.ndarray, logs: np.ndarray, law: Any, place: int) -> None:
    """Draw the levels that hold 39% and 86% of the mass: for a normal law, one and two deviations."""
    if isinstance(law, MultivariateNormal):
        angles = np.linspace(0, 2 * np.pi, 200)
        circle = law.sampler.root @ [np.cos(angles), np.sin(angles)]
        for radius, width in ((1, 1.6), (2, 0.9)):
            ax.plot(*(law.sampler.mean[:, None] + radius * circle), color=colour(place), linewidth=width)
        return
    with np.errstate(all="ignore"):
        levels = (
            np.unique(np.quantile(law.log_densities(_draws(law).T), np.exp([-2, -0.5]), method="lower"))
            - 1e-9
        )
    heights = np.nan_to_num(logs.reshape(CELLS, CELLS), nan=levels[0] - 9, neginf=levels[0] - 9)
    ax.contour(*grid, heights, levels, colors=[colour(place)], linewidths=[0.9, 1.6], linestyles="solid")


def _boundaries(problem: Problem, ax: Axes, grid: np.ndarray, decided: np.ndarray) -> None:
    try:
        arcs = problem.solution.arcs
    except InvalidInput:  # not conics, so follow the edges of the map
        for place in np.unique(decided)[1:]:
            ax.contour(*grid, (decided == place).astype(float), [0.5], colors=[INK], linewidths=1.4)
        return
    for arc in arcs:
        ax.plot(*arc.points(1500, 40).T, color=INK, linewidth=1.6)


def _dots(ax: Axes, points: np.ndarray, places: np.ndarray, count: int, **style: Any) -> None:
    step = len(points) // MAX_DOTS + 1
    for place in np.unique(places):
        own = points[places == place][::step]
        ax.scatter(
            own[:, 0],
            own[:, 1],
            16 if len(points) <= 400 else 5,
            decision_colour(place, count),
            marker=marker(place),
            linewidths=0,
            zorder=3,
            **style,
        )


def directions(moments: list[tuple[np.ndarray, np.ndarray]], priors: np.ndarray) -> np.ndarray:
    """Return, as columns, the two directions along which the classes' means and spreads differ most.

    With the pooled covariance made the identity, they are the leading eigenvectors of the scatter of the
    means plus half the mean square of each covariance's departure. With one covariance they are Fisher's.
    """
    means, spreads = (np.array(part) for part in zip(*moments))
    gaps, pooled = means - priors @ means, np.tensordot(priors, spreads, 1)
    units = np.sqrt(pooled.diagonal() + priors @ gaps**2)
    units[units == 0] = 1
    sizes, axes = np.linalg.eigh(pooled / units / units[:, None])
    white = axes / np.sqrt(np.maximum(sizes, 1e-10)) / units[:, None]
    gaps, excess = gaps @ white, white.T @ (spreads - pooled) @ white
    found = (
        white
        @ np.linalg.eigh((gaps.T * priors) @ gaps + np.tensordot(priors, excess @ excess, 1) / 2)[1][
            :, :-3:-1
        ]
    )
    return found * np.where((means[-1] - means[0]) @ found < 0, -1, 1)


def draw_projection(problem: Problem, ax: Axes, xlim: Any = None, ylim: Any = None) -> None:
    """Draw a problem in three variables or more, on the two directions that tell its classes apart best."""
    laws, setting, count = problem.classes, problem.setting, len(problem.labels)
    normal = all(isinstance(law, MultivariateNormal) for law in laws)
    clouds = [] if normal else list(map(_draws, laws))
    moments = (
        [law.arrays for law in laws]
        if normal
        else [(cloud.mean(axis=0), np.cov(cloud.T)) for cloud in clouds]
    )
    basis, samples = directions(moments, np.array(problem.priors, float)), getattr(problem, "samples", None)
    title = f"Projection from {len(problem.variables)} dimensions\nError {error_of(problem)} in all of them"
    if normal:
        flat = [MultivariateNormal(mean @ basis, basis.T @ spread @ basis) for mean, spread in moments]
        shadow = Problem(
            dict(zip(problem.labels, flat)), problem.priors, loss=setting.loss, reject=setting.reject
        )
        _map(shadow, ax, samples and (samples[0] @ basis, samples[1]), xlim, ylim)
        title += f", {error_of(shadow)} in these two"
    else:
        if samples is not None:
            clouds = [samples[0][samples[1] == place] for place in range(count)]
        for place, cloud in enumerate(clouds):
            shown = cloud[: None if samples else 300] @ basis
            _dots(ax, shown, np.full(len(shown), place), count, label=class_name(problem, place))
        ax.set(xlim=xlim, ylim=ylim)
    ax.set(xlabel="first discriminant direction", ylabel="second discriminant direction")
    ax.set_title(title + caveat(problem))
    legend(ax, _rejection(problem) if normal else None)
