"""Turn uniform numbers into points of a class. Where that cannot be done exactly, each point has a weight."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .._exact.quantities import to_double
from .._numerics.arithmetic import log_sum
from ..errors import InvalidInput

Doubles = NDArray[np.float64]
LogDensity = Callable[[Doubles], Doubles]
Draw = tuple[Doubles, Doubles | float]  # points as columns, and their weights
QUARTILES = (0.16, 0.5, 0.84)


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


class Table:
    """One coordinate, drawn from a fine staircase under its density, or from its probabilities."""

    def __init__(self, law: Any) -> None:
        self.log_density, self.discrete = law.log_densities, law.discrete
        kernels = [kernel for _, kernel in law.terms]
        marks = [
            mark
            for k in kernels
            for mark in (k.low, k.high, *(k.landmarks() if len(kernels) < 200 else ()))
        ]
        anchors = np.unique([to_double(mark) for mark in marks] + [0.0])
        anchors = anchors[np.isfinite(anchors)]
        fine = 16 if len(anchors) < 50 else 2
        powers = np.arange(-900, -60), np.arange(-60, 60, 1 / fine), np.arange(60, 400)
        ladder = np.exp2(np.concatenate(powers))
        ladder = np.arange(200_000 // len(anchors)) if self.discrete else np.append(ladder, 0)
        edges = np.unique(
            np.add.outer(anchors.round() if self.discrete else anchors, [ladder, -ladder])
        )
        self.lows = edges if self.discrete else edges[:-1]
        self.widths = np.ones(len(edges)) if self.discrete else np.diff(edges)
        with np.errstate(all="ignore"):
            logs = self.log_density((self.lows + self.widths / 2 * (not self.discrete))[None])
            masses = np.nan_to_num(np.exp(logs + np.log(self.widths)), posinf=0)
        self.shares = masses / masses.sum()
        self.sums = np.cumsum(self.shares)

    def draw(self, uniforms: Doubles) -> Draw:
        (uniforms,) = uniforms
        cells = np.searchsorted(self.sums, uniforms * self.sums[-1])
        shares, widths = self.shares[cells], self.widths[cells]
        within = 0 if self.discrete else 1 - (self.sums[cells] - uniforms) / shares
        points = (self.lows[cells] + widths * within)[None]
        return points, np.nan_to_num(np.exp(self.log_density(points)) * widths / shares, posinf=0)


@dataclass(frozen=True)
class Choice:
    """One of several samplers, picked by the first uniform number, which is then stretched and used again."""

    shares: Doubles
    parts: list[Any]

    def draw(self, uniforms: Doubles) -> Draw:
        if len(self.parts) == 1:
            return self.parts[0].draw(uniforms)
        sums = np.cumsum(self.shares) / self.shares.sum()
        first = np.atleast_2d(uniforms)[0]
        picks = np.searchsorted(sums, first).clip(0, len(sums) - 1)
        order, starts = np.argsort(picks, kind="stable"), np.concatenate([[0], sums[:-1]])
        stretched = uniforms.copy()
        within = (first - starts[picks]) / (sums - starts)[picks]
        np.atleast_2d(stretched)[0] = within.clip(1e-15, 1 - 1e-15)
        points, weights = np.empty(uniforms.shape), np.empty(len(first))
        for part, chosen in zip(self.parts, np.split(order, np.cumsum(np.bincount(picks))[:-1])):
            if len(chosen):
                points[..., chosen], weights[chosen] = part.draw(stretched[..., chosen])
        return points, weights


@dataclass(frozen=True)
class Product:
    """Independent coordinates."""

    parts: list[Any]

    def draw(self, uniforms: Doubles) -> Draw:
        points, weights = zip(*(part.draw(row[None]) for part, row in zip(self.parts, uniforms)))
        return np.concatenate(points), math.prod(weights)


@dataclass(frozen=True)
class Cover:
    """mean + root @ t, with each t Student's on 2 degrees of freedom, and ``root`` triangular."""

    mean: Doubles
    root: Doubles

    def draw(self, uniforms: Doubles) -> Draw:
        t = (2 * uniforms - 1) / np.sqrt(2 * uniforms * (1 - uniforms))
        return self.root @ t + self.mean[:, None], 1.0

    def log_densities(self, points: Doubles) -> Doubles:
        t = np.linalg.solve(self.root, points - self.mean[:, None])
        return -1.5 * np.log(2 + t * t).sum(axis=0) - np.log(self.root.diagonal()).sum()


@dataclass(frozen=True)
class Blanket:
    """Draws from some covers in equal shares, and weights each point by the density it stands for."""

    covers: list[Cover]
    log_density: LogDensity

    def draw(self, uniforms: Doubles) -> Draw:
        points = Choice(np.ones(len(self.covers)), self.covers).draw(uniforms)[0]
        own = log_sum(np.stack([part.log_densities(points) for part in self.covers]))
        return points, np.nan_to_num(np.exp(self.log_density(points) - own), posinf=0) * len(
            self.covers
        )


def cover(log_density: LogDensity, hints: list[list[float]], name: object) -> Cover:
    """Find a formula's mass: look at all scales round the hints, then adapt to the weighted points."""
    rng, size, count = np.random.default_rng(0), len(hints), 4000 + 500 * len(hints)
    shared = rng.uniform(-9, 9, 8 * count) * rng.random(8 * count)
    scales = 10 ** (shared + rng.normal(size=(size, 8 * count)) * rng.random(8 * count))
    points = np.array([rng.choice(row, 8 * count) for row in hints]) + scales * rng.normal(
        size=scales.shape
    )
    logs = log_density(points) + np.log(scales).sum(axis=0)
    before = np.zeros(size)
    for attempt in range(60):
        alive = np.isfinite(logs)
        if alive.sum() <= 2 * size:
            break
        points, logs = points[:, alive], logs[alive] - logs[alive].max()
        powers = [*2.0 ** -np.arange(80), 0]
        enough = len(logs) / 50 / size  # points that the tempered weights must be worth
        power = next(p for p in powers if (w := np.exp(p * logs)).sum() ** 2 >= (w @ w) * enough)
        weights = np.exp(power * logs)
        low, mean, high = np.quantile(
            points, QUARTILES, axis=1, weights=weights, method="inverted_cdf"
        )
        gaps = points - mean[:, None]
        weights /= 1 + np.square(gaps / (1.5 * (high - low + 1e-300))[:, None]).sum(axis=0) ** 2
        root = np.linalg.qr((gaps * np.sqrt(weights / weights.sum())).T).R.T
        found = Cover(mean, root * np.sign(root.diagonal()))
        if not 1e-100 < np.abs(root.diagonal()).min() < 1e30:
            break
        if attempt > 5 and power == 1 and np.abs(before / found.root.diagonal() - 1).max() < 0.3:
            return found
        before = found.root.diagonal()
        points = found.draw(rng.uniform(1e-9, 1 - 1e-9, (size, count)))[0]
        logs = log_density(points) - found.log_densities(points)
    raise InvalidInput(
        f"the mass of {str(name)[:200]} cannot be found: it is infinite, 0, on a very thin curve, or far "
        "from every number in the formula. If the density is 0 outside some set, say so with "
        "piecewise(...) or support="
    )


def line_bumps(sampler: Sampler) -> list[tuple[float, float]]:
    """Return the location and the scale of each component of a class on the line."""
    if isinstance(sampler, Choice):
        return [bump for part in sampler.parts for bump in line_bumps(part)]
    low, middle, high = sampler.draw(np.array([QUARTILES]))[0][0]
    return [(middle, (high - low) / 2)]
