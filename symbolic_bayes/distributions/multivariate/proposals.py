"""Heavy-tailed proposals for importance sampling of a formula in several variables."""

from dataclasses import dataclass

import numpy as np

from ..._numerics.arithmetic import log_sum
from ..._numerics.doubles import Doubles
from ...errors import InvalidInput
from ..sampling.samplers import ONE_SIGMA_LEVELS, Choice, Draw, LogDensity

POINTS_A_ROUND, POINTS_A_VARIABLE = 4000, 500  # enough to estimate a covariance to a few per cent
FIRST_ROUND = 8  # times as many points, since most of those miss the mass
DECADES = 9  # either side of 1: the distances from a hint at which mass is sought
LEAST_ROUNDS, MAX_ROUNDS = 6, 60
EFFECTIVE_SHARE = 1 / 50  # of the points, over the dimension: fewer would collapse the covariance
MAX_HALVINGS = 80  # of the power of the weights; then they are taken as equal
WIDTHS = 1e-100, 1e30  # a proposal outside these has shrunk to a curve, or chases an infinite mass
STEADY = 0.3  # a relative change of width in one round that sampling noise can explain
MARGIN = 1e-9  # keeps uniform numbers from 0 and 1, whose points are infinite


@dataclass(frozen=True)
class StudentProposal:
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

    proposals: list[StudentProposal]
    log_density: LogDensity

    def draw(self, uniforms: Doubles) -> Draw:
        points = Choice(np.ones(len(self.proposals)), self.proposals).draw(uniforms)[0]
        own = log_sum(np.stack([part.log_densities(points) for part in self.proposals]))
        weights = np.nan_to_num(np.exp(self.log_density(points) - own), posinf=0)
        return points, weights * len(self.proposals)


def fitted_proposal(
    log_density: LogDensity, hints: list[list[float]], name: object
) -> StudentProposal:
    """Find a formula's mass: look at all scales round the hints, then adapt by tempered weights."""
    rng, size = np.random.default_rng(0), len(hints)
    count = POINTS_A_ROUND + POINTS_A_VARIABLE * size
    points, log_volumes = _scattered(hints, FIRST_ROUND * count, rng)
    logs = log_density(points) + log_volumes
    last_widths = np.zeros(size)
    for attempt in range(MAX_ROUNDS):
        alive = np.isfinite(logs)
        if alive.sum() <= 2 * size:
            break
        points, logs = points[:, alive], logs[alive] - logs[alive].max()
        power = _tempering(logs, EFFECTIVE_SHARE * len(logs) / size)
        found = _robust_fit(points, np.exp(power * logs))
        widths = found.root.diagonal()
        if not WIDTHS[0] < widths.min() < WIDTHS[1]:
            break
        is_steady = np.abs(last_widths / widths - 1).max() < STEADY
        if attempt >= LEAST_ROUNDS and power == 1 and is_steady:
            return found
        last_widths = widths
        points = found.draw(rng.uniform(MARGIN, 1 - MARGIN, (size, count)))[0]
        logs = log_density(points) - found.log_densities(points)
    raise InvalidInput(
        f"the mass of {str(name)[:200]} cannot be found: it is infinite, 0, on a very thin curve, "
        "or far from every number in the formula. If the density is 0 outside some set, say so "
        "with piecewise(...) or support="
    )


def _scattered(hints: list[list[float]], count: int, rng: np.random.Generator) -> Draw:
    """Return points at all distances from the hints, and the log of the volume that each covers."""
    shared = rng.uniform(-DECADES, DECADES, count) * rng.random(count)
    scales = 10 ** (shared + rng.normal(size=(len(hints), count)) * rng.random(count))
    centres = np.array([rng.choice(row, count) for row in hints])
    return centres + scales * rng.normal(size=scales.shape), np.log(scales).sum(axis=0)


def _tempering(logs: Doubles, least_size: float) -> float:
    """Return the first of 1, 1/2, 1/4, ... at which the weights have this effective sample size."""
    for power in 2.0 ** -np.arange(MAX_HALVINGS):
        weights = np.exp(power * logs)
        if weights.sum() ** 2 >= (weights @ weights) * least_size:
            return float(power)
    return 0.0


def _robust_fit(points: Doubles, weights: Doubles) -> StudentProposal:
    """Take the median for the centre, and a covariance in which far points count for little."""
    low, median, high = np.quantile(
        points, ONE_SIGMA_LEVELS, axis=1, weights=weights, method="inverted_cdf"
    )
    gaps = points - median[:, None]
    three_sigmas = 1.5 * (high - low + 1e-300)
    weights = weights / (1 + np.square(gaps / three_sigmas[:, None]).sum(axis=0) ** 2)
    root = np.linalg.qr((gaps * np.sqrt(weights / weights.sum())).T).R.T
    return StudentProposal(median, root * np.sign(root.diagonal()))
