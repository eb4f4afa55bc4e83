"""A problem in three variables or more, on the two directions that tell its classes apart best."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from ..distributions.multivariate.normal import MultivariateNormal
from ..problem import Problem
from .curves import Range
from .legends import MAX_NAMED, class_name, error_of, legend
from .plane import DRAWS, dots, draw_map, draws
from .scene import LabelledPoints, Scene

CLOUD = 300  # points drawn of a class that is not normal
MAX_SAMPLED = 64  # coordinates; with more, directions found from draws would be slow and noisy
MAX_COMPARED = 32  # classes whose error in the projection is quick enough to give
FLAT = 1e-10  # a pooled variance below this, in standard units, is rounding and is not whitened


def directions(moments: list[tuple[np.ndarray, np.ndarray]], priors: np.ndarray) -> np.ndarray:
    """Return, as columns, the two directions along which the means and covariances differ most.

    With the pooled covariance made the identity, they are the leading eigenvectors of the scatter
    of the means plus half the mean square of each covariance's departure. With one covariance they
    are Fisher's.
    """
    means, covariances = (np.array(part) for part in zip(*moments))
    gaps, pooled = means - priors @ means, np.tensordot(priors, covariances, 1)
    units = np.sqrt(pooled.diagonal() + priors @ gaps**2)
    units[units == 0] = 1
    sizes, axes = np.linalg.eigh(pooled / units / units[:, None])
    white = axes / np.sqrt(np.maximum(sizes, FLAT)) / units[:, None]
    gaps, excess = gaps @ white, white.T @ (covariances - pooled) @ white
    scatter = (gaps.T * priors) @ gaps + np.tensordot(priors, excess @ excess, 1) / 2
    found = white @ np.linalg.eigh(scatter)[1][:, :-3:-1]
    return found * np.where((means[-1] - means[0]) @ found < 0, -1, 1)


def draw_projection(scene: Scene, ax: Axes, xlim: Range | None, ylim: Range | None) -> str:
    """Draw normal classes with the regions of their projections, and others as clouds of points.

    Return the title.
    """
    problem, samples = scene.problem, scene.samples
    priors = np.array(problem.priors, float)
    title = f"Projection from {len(problem.variables)} dimensions\n"
    title += f"Error {error_of(problem)} in all of them"
    ax.set(xlabel="first discriminant direction", ylabel="second discriminant direction")
    normals = [law.arrays for law in problem.classes if isinstance(law, MultivariateNormal)]
    if len(normals) < len(problem.classes):
        _clouds(scene, ax, priors)
        if len(problem.variables) > MAX_SAMPLED:
            return title.replace("from", f"from the first {MAX_SAMPLED} of", 1)
        return title
    basis, costs = directions(normals, priors), problem.spec.costs
    laws = [MultivariateNormal(mean @ basis, basis.T @ matrix @ basis) for mean, matrix in normals]
    projected = Problem(
        dict(zip(problem.labels, laws)), problem.priors, loss=costs.loss, reject=costs.reject
    )
    if samples is not None:
        samples = LabelledPoints(samples.points @ basis, samples.classes)
    draw_map(replace(scene, problem=projected, samples=samples), ax, xlim, ylim)
    if len(laws) > MAX_COMPARED:
        return title
    return f"{title}, {error_of(projected)} in these two"


def _clouds(scene: Scene, ax: Axes, priors: np.ndarray) -> None:
    laws = scene.problem.classes
    if laws[0].dimension > MAX_SAMPLED:
        laws = tuple(law.marginal(range(MAX_SAMPLED)) for law in laws)
    clouds = [draws(law, CLOUD if len(laws) > MAX_NAMED else DRAWS) for law in laws]
    basis = directions([(cloud.mean(axis=0), np.cov(cloud.T)) for cloud in clouds], priors)
    for index, cloud in enumerate(clouds):
        if scene.samples is None:
            points = cloud[:CLOUD]
        else:
            points = scene.samples.points[scene.samples.classes == index, :MAX_SAMPLED]
        shown = LabelledPoints(points @ basis, np.full(len(points), index))
        dots(ax, shown, len(clouds), class_name(scene.labels, index))
    legend(ax)
