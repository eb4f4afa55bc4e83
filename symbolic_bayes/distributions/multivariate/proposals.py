"""Heavy-tailed proposals for importance sampling of a formula in several variables."""

from dataclasses import dataclass

import numpy as np

from ..._numerics.arithmetic import log_sum
from ...errors import InvalidInput
from ..samplers import ONE_SIGMA_LEVELS, Choice, Doubles, Draw, LogDensity


@dataclass(frozen=True)
class Proposal:
    """mean + root @ t, with each t Student's on 2 degrees of freedom; ``root`` is triangular."""

    mean: Doubles
    root: Doubles

    def draw(self, uniforms: Doubles) -> Draw:
        t = (2 * uniforms - 1) / np.sqrt(2 * uniforms * (1 - uniforms))
        return self.root @ t + self.mean[:, None], 1.0

    def log_densities(self, points: Doubles) -> Doubles:
        t = np.linalg.solve(self.root, points - self.mean[:, None])
        return -1.5 * np.log(2 + t * t).sum(axis=0) - np.log(self.root.diagonal()).sum()


@dataclass(frozen=True)
class ImportanceSampler:
    """Draws from some proposals in equal shares, and weights each point by the target density."""

    proposals: list[Proposal]
    log_density: LogDensity

    def draw(self, uniforms: Doubles) -> Draw:
        points = Choice(np.ones(len(self.proposals)), self.proposals).draw(uniforms)[0]
        own = log_sum(np.stack([part.log_densities(points) for part in self.proposals]))
        return points, np.nan_to_num(np.exp(self.log_density(points) - own), posinf=0) * len(
            self.proposals
        )


def fitted_proposal(log_density: LogDensity, hints: list[list[float]], name: object) -> Proposal:
    """Find a formula's mass: look at all scales round the hints, then adapt by tempered weights."""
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
            points, ONE_SIGMA_LEVELS, axis=1, weights=weights, method="inverted_cdf"
        )
        gaps = points - mean[:, None]
        weights /= 1 + np.square(gaps / (1.5 * (high - low + 1e-300))[:, None]).sum(axis=0) ** 2
        root = np.linalg.qr((gaps * np.sqrt(weights / weights.sum())).T).R.T
        found = Proposal(mean, root * np.sign(root.diagonal()))
        if not 1e-100 < np.abs(root.diagonal()).min() < 1e30:
            break
        if attempt > 5 and power == 1 and np.abs(before / found.root.diagonal() - 1).max() < 0.3:
            return found
        before = found.root.diagonal()
        points = found.draw(rng.uniform(1e-9, 1 - 1e-9, (size, count)))[0]
        logs = log_density(points) - found.log_densities(points)
    raise InvalidInput(
        f"the mass of {str(name)[:200]} cannot be found: it is infinite, 0, on a very thin curve, "
        "or far from every number in the formula. If the density is 0 outside some set, say so "
        "with piecewise(...) or support="
    )
