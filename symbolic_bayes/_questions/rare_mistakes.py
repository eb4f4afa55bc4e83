"""Find where a rule makes its rare mistakes on a class, so that more points can be drawn there.

Every sampler is a map from the unit cube, and so from standard normal variables z. The search is
among those. Weights undo what it does, so it can spoil a standard error, but not bias an estimate.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans
from scipy.special import ndtr, ndtri

from .._numerics import EPSILON
from .._numerics.arithmetic import log_sum
from .._numerics.doubles import Doubles
from ..distributions.sampling.samplers import Draw, Gaussian, Sampler

SEARCHED_POINTS = 4096
WIDENINGS = 1.5 ** np.arange(1, 9)  # by which z is widened until mistakes show; 25 reaches 1e-300
WALKERS, FEWEST_WALKERS, STEPS = 400, 40, 40
CLUSTERS = 8
MAX_RIVALS = 8  # other classes, whose points are tried
CUBE_REACH, BISECTIONS = 8.0, 30  # the z that the cube can hold, and to within 1e-8


def _points_at(sampler: Sampler, z: Doubles) -> Draw:
    """Return a point and its weight for each column of normal variables."""
    if isinstance(sampler, Gaussian):  # the cube could not hold its upper tail
        return sampler.root @ z[: sampler.root.shape[1]] + sampler.mean[:, None], 1.0
    with np.errstate(all="ignore"):
        return sampler.draw(ndtr(z).clip(EPSILON**2, 1 - EPSILON))


def _normal_variables(sampler: Sampler, points: Doubles) -> Doubles:
    """Undo ``_points_at``, for a sampler whose each coordinate rises with its own variable."""
    if isinstance(sampler, Gaussian):
        root = np.pad(sampler.root, ((0, 0), (0, len(points) - sampler.root.shape[1])))
        return np.asarray(np.linalg.pinv(root) @ (points - sampler.mean[:, None]))
    z = np.zeros(points.shape)
    for axis, wanted in enumerate(points):
        for step in CUBE_REACH / 2.0 ** np.arange(1, BISECTIONS):
            z[axis] += step * np.sign(wanted - _points_at(sampler, z)[0][axis])
    return z


@dataclass(frozen=True)
class MistakeProposal:
    """A sampler whose z has a mixture of round normal laws. ``centres`` has a row for each."""

    sampler: Sampler
    shares: Doubles
    centres: Doubles
    scales: Doubles

    def draw(self, uniforms: Doubles) -> Draw:
        """Return points and weights. The last row of the uniform numbers picks the component."""
        picks = np.searchsorted(np.cumsum(self.shares[:-1]), uniforms[-1])
        z = self.centres[picks].T + self.scales[picks] * ndtri(uniforms[:-1])
        lengths = (z * z).sum(axis=0)
        gaps = lengths - 2 * self.centres @ z + (self.centres**2).sum(axis=1, keepdims=True)
        log_peaks = np.log(self.shares) - len(z) * np.log(self.scales)
        logs = log_peaks[:, None] - gaps / (2 * self.scales[:, None] ** 2)
        points, weights = _points_at(self.sampler, z)
        return points, weights * np.exp(-lengths / 2 - log_sum(logs))


@dataclass(frozen=True)
class MistakeSearch:
    """``mistakes`` is positive at the points of ``sampler`` where the rule is wrong."""

    mistakes: Callable[[Draw], Doubles]
    sampler: Sampler
    dimension: int
    rng: np.random.Generator

    def proposal(self, rivals: Sequence[Sampler]) -> MistakeProposal | None:
        """Return a law for z that often gives a mistake; None if none can be found."""
        found, widening = self._by_widening()
        if found.shape[1] < FEWEST_WALKERS and rivals:
            found = np.hstack([found, self._among(rivals[:MAX_RIVALS])])
        if not found.size:
            return None
        walkers = self._settled(self.rng.choice(found, WALKERS, axis=1))
        middle = walkers.mean(axis=1)
        clusters = kmeans(walkers.T, CLUSTERS, iter=1, rng=self.rng)[0]
        extent = float(np.clip(1.2 * math.sqrt(walkers.var(axis=1).mean()), EPSILON, 1))
        origin = np.zeros(self.dimension)
        parts = [
            (0.2, origin, 1.0),  # so that no weight is large
            (0.1, origin, widening),  # for any mistakes that the walkers left
            (0.1, origin, math.sqrt(np.mean(walkers**2))),  # for a boundary round the class
            (0.2, middle, extent),  # for one flat boundary, or an island
            *((0.4 / len(clusters), centre, 1.0) for centre in clusters),  # for several
        ]
        return MistakeProposal(self.sampler, *map(np.array, zip(*parts)))

    def _is_wrong(self, z: Doubles) -> NDArray[np.bool_]:
        return self.mistakes(_points_at(self.sampler, z)) > 0

    def _by_widening(self) -> tuple[Doubles, float]:
        for scale in WIDENINGS:
            z = scale * self.rng.standard_normal((self.dimension, SEARCHED_POINTS))
            found = z[:, self._is_wrong(z)]
            if found.shape[1] >= FEWEST_WALKERS:
                break
        return found, scale

    def _among(self, rivals: Sequence[Sampler]) -> Doubles:
        """Try the points of other classes, as a narrow one makes an island within a wide one."""
        z = self.rng.standard_normal((self.dimension, FEWEST_WALKERS))
        points = np.hstack([_points_at(rival, z)[0] for rival in rivals])
        z = np.nan_to_num(_normal_variables(self.sampler, points))
        return z[:, self._is_wrong(z)]

    def _settled(self, z: Doubles) -> Doubles:
        """Walk to the likeliest mistakes, keeping the normal law (Cotter et al., 2013)."""
        angles = np.full(WALKERS, np.clip(z.std(axis=1).min(), 1e-9, 0.5))
        for _ in range(STEPS):
            moved = np.cos(angles) * z + np.sin(angles) * self.rng.standard_normal(z.shape)
            stays_wrong = self._is_wrong(moved)
            z = np.where(stays_wrong, moved, z)
            angles = np.minimum(angles * np.where(stays_wrong, 1.4, 0.8), 1.0)
        return z
