"""A problem in three variables or more, on the two directions that tell its classes apart best."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..distributions.multivariate.normal import MultivariateNormal
from ..problem import Problem
from .legends import caveat, class_name, error_of, legend, rejection
from .plane import dots, draw_map, draws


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
    scatter = (gaps.T * priors) @ gaps + np.tensordot(priors, excess @ excess, 1) / 2
    found = white @ np.linalg.eigh(scatter)[1][:, :-3:-1]
    return found * np.where((means[-1] - means[0]) @ found < 0, -1, 1)


def draw_projection(problem: Problem, ax: Axes, xlim: Any = None, ylim: Any = None) -> None:
    """Draw normal classes with the regions of their projections, and others as clouds of points."""
    laws, spec, count = problem.classes, problem.spec, len(problem.labels)
    normal = all(isinstance(law, MultivariateNormal) for law in laws)
    clouds = [] if normal else list(map(draws, laws))
    moments = [(cloud.mean(axis=0), np.cov(cloud.T)) for cloud in clouds] or [
        law.arrays for law in laws
    ]
    basis, samples = (
        directions(moments, np.array(problem.priors, float)),
        getattr(problem, "samples", None),
    )
    title = f"Projection from {len(problem.variables)} dimensions\nError {error_of(problem)} in all of them"
    if normal:
        flat = [
            MultivariateNormal(mean @ basis, basis.T @ spread @ basis) for mean, spread in moments
        ]
        shadow = Problem(
            dict(zip(problem.labels, flat)),
            problem.priors,
            loss=spec.costs.loss,
            reject=spec.costs.reject,
        )
        draw_map(shadow, ax, samples and (samples[0] @ basis, samples[1]), xlim, ylim)
        title += f", {error_of(shadow)} in these two"
    else:
        if samples is not None:
            clouds = [samples[0][samples[1] == place] for place in range(count)]
        for place, cloud in enumerate(clouds):
            shown = cloud[: None if samples else 300] @ basis
            dots(ax, shown, np.full(len(shown), place), count, label=class_name(problem, place))
        ax.set(xlim=xlim, ylim=ylim)
    ax.set(xlabel="first discriminant direction", ylabel="second discriminant direction")
    ax.set_title(title + caveat(problem))
    legend(ax, rejection(problem) if normal else None)
