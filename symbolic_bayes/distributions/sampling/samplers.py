"""Turn uniform numbers into points of a class. Where that is not exact, each point has a weight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..._numerics.doubles import Doubles
from ...errors import Undecided

LogDensity = Callable[[Doubles], Doubles]  # of the columns of a d by n array
Draw = tuple[Doubles, Doubles | float]  # points as columns, and their weights
ONE_SIGMA_LEVELS = (0.16, 0.5, 0.84)  # a normal's cdf at its mean, and one deviation either side
TRIAL_POINTS = 4096  # from which the largest weight is judged
BATCH = 2**18  # numbers drawn at once, to bound the memory
MARGIN = 1e-15  # keeps a stretched uniform number from 0 and 1, whose points may be infinite
LEAST_ACCEPTED = 1e-4  # a smaller share of the proposed points would take too long


class Sampler(Protocol):
    """A map from the unit cube under which the weighted points follow a distribution."""

    def draw(self, uniforms: Doubles) -> Draw:
        """Return a point and a weight for each column of a d by n array of uniform numbers."""


@dataclass(frozen=True)
class Student:
    """mean + root @ t, where t is spherical and each coordinate is drawn given the earlier ones."""

    mean: Doubles
    root: Doubles
    dof: float

    def draw(self, uniforms: Doubles) -> Draw:
        from scipy.special import stdtrit

        uniforms = uniforms[: self.root.shape[1]]
        t, squares = np.empty(uniforms.shape), np.full(uniforms.shape[1], self.dof)
        for k, row in enumerate(uniforms):
            t[k] = stdtrit(self.dof + k, row) * np.sqrt(squares / (self.dof + k))
            squares += t[k] ** 2
        return self.root @ t + self.mean[:, None], 1.0


@dataclass(frozen=True)
class Gaussian:
    """mean + root @ z."""

    mean: Doubles
    root: Doubles

    def draw(self, uniforms: Doubles) -> Draw:
        from scipy.special import ndtri

        return self.root @ ndtri(uniforms[: self.root.shape[1]]) + self.mean[:, None], 1.0


@dataclass(frozen=True)
class Choice:
    """One of several samplers, picked by the first uniform number, which is then used again."""

    probabilities: Doubles
    parts: Sequence[Sampler]

    def draw(self, uniforms: Doubles) -> Draw:
        if len(self.parts) == 1:
            return self.parts[0].draw(uniforms)
        sums = np.cumsum(self.probabilities) / self.probabilities.sum()
        first = uniforms[0]
        picks = np.searchsorted(sums, first).clip(0, len(sums) - 1)
        order, starts = np.argsort(picks, kind="stable"), np.concatenate([[0], sums[:-1]])
        stretched = uniforms.copy()
        within = (first - starts[picks]) / (sums - starts)[picks]
        stretched[0] = within.clip(MARGIN, 1 - MARGIN)
        points, weights = np.empty(uniforms.shape), np.empty(len(first))
        for part, chosen in zip(self.parts, np.split(order, np.cumsum(np.bincount(picks))[:-1])):
            if len(chosen):
                points[..., chosen], weights[chosen] = part.draw(stretched[..., chosen])
        return points, weights


@dataclass(frozen=True)
class Product:
    """Independent coordinates."""

    parts: Sequence[Sampler]

    def draw(self, uniforms: Doubles) -> Draw:
        points, weights = np.empty(uniforms.shape), np.ones(uniforms.shape)
        for axes in axes_by_object(self.parts):
            found, own = self.parts[axes[0]].draw(uniforms[axes].reshape(1, -1))
            points[axes] = found.reshape(len(axes), -1)
            weights[axes] = np.reshape(own, (len(axes), -1)) if np.ndim(own) else own
        return points, weights.prod(axis=0)


def axes_by_object(parts: Sequence[object]) -> list[list[int]]:
    """Group the axes that hold one and the same object, which can then do them in one call."""
    axes: dict[int, list[int]] = {}
    for axis, part in enumerate(parts):
        axes.setdefault(id(part), []).append(axis)
    return list(axes.values())


def line_bumps(sampler: Sampler) -> list[tuple[float, float]]:
    """Return the location and the scale of each component of a class on the line."""
    if isinstance(sampler, Choice):
        return [bump for part in sampler.parts for bump in line_bumps(part)]
    low, middle, high = sampler.draw(np.array([ONE_SIGMA_LEVELS]))[0][0]
    return [(middle, (high - low) / 2)]


def open_uniforms(shape: tuple[int, int], rng: np.random.Generator) -> Doubles:
    """Return uniform numbers strictly between 0 and 1."""
    return np.maximum(rng.random(shape), 2.0**-54)


def by_rejection(sampler: Sampler, dimension: int, count: int, rng: np.random.Generator) -> Doubles:
    """Return unweighted points, keeping each with a probability proportional to its weight."""
    batches = [(np.empty((dimension, 0)), np.empty(0))]
    bound, kept, proposed = 0.0, 0, 0
    while kept < count:
        size = max(TRIAL_POINTS, min(2 * (count - kept), BATCH // dimension))
        points, weights = sampler.draw(open_uniforms((dimension, size), rng))
        # A point stays while weight/u is above the bound, so a higher bound also thins the old.
        bound = max(bound, float(np.max(weights)))
        scores = weights / open_uniforms((1, size), rng)[0]
        batches.append((points[:, scores > bound], scores[scores > bound]))
        kept = sum(int(np.count_nonzero(own > bound)) for _, own in batches)
        proposed += size
        if kept + 100 < LEAST_ACCEPTED * proposed:
            raise Undecided(
                "this density is too peaked to be sampled; write it as a Mixture of simpler parts"
            )
    return np.concatenate([points[:, own > bound] for points, own in batches], axis=1)[:, :count]
