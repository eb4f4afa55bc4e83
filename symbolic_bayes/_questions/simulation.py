"""Estimate how often a rule that can only be called puts a class in each of its regions.

Every sampler is a map from the unit cube, and so from standard normal variables z. If mistakes are
rare, a search finds the z that give them, and more points are drawn round those. The weights undo
that, so the search can spoil the standard error but not bias the estimate.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from .._exact.quantities import to_double
from .._numerics.arithmetic import EPSILON, log_sum
from .._numerics.progress import Progress
from .._solvers.space.events.probability import as_elliptical
from .._solvers.space.sobol import Goal, average
from .._solvers.spec import ProblemSpec
from ..distributions.distribution import Distribution
from ..distributions.mixtures import Mixture
from ..distributions.samplers import Doubles, Gaussian, Sampler
from .rules import GivenRule, Locator

PILOT_POINTS = 4096
RARE = 0.02  # a smaller chance of a mistake is worth a search
RELATIVE = 0.01  # the standard error that a small chance is found to, if so many points will do:
POINTS_FOR_DIGITS = 2**17
SPREADS = 1.5 ** np.arange(1, 9)  # by which z is widened until mistakes show; 25 reaches 1e-300
WALKERS, FEWEST_WALKERS, STEPS = 400, 40, 40
CLUSTERS = 8
MAX_STRATA = 8  # components of a mixture that are simulated apart


@dataclass(frozen=True)
class _Trial:
    """A rule tried on one class. ``wrong`` is the chance of a mistake on each region."""

    sampler: Sampler
    dimension: int
    locate: Locator
    wrong: Doubles
    bar: Progress

    def regions(self, z: Doubles) -> tuple[NDArray[np.intp], Doubles]:
        """Return the region and the sampler's own weight for each column of normal variables."""
        if isinstance(self.sampler, Gaussian):  # the cube could not hold its upper tail
            root = self.sampler.root
            points, weights = root @ z[: root.shape[1]] + self.sampler.mean[:, None], 1.0
        else:
            with np.errstate(all="ignore"):
                points, weights = self.sampler.draw(ndtr(z).clip(EPSILON**2, 1 - EPSILON))
        weights = np.broadcast_to(weights, z.shape[1])
        regions, is_drawn = np.zeros(len(weights), np.intp), weights > 0
        if is_drawn.any():
            regions[is_drawn] = self.locate(points[:, is_drawn])
        self.bar.advance(len(weights))
        return regions, np.where(is_drawn, weights, 0.0)

    def mistakes(self, z: Doubles) -> Doubles:
        regions, weights = self.regions(z)
        return self.wrong[regions] * weights


@dataclass(frozen=True)
class _Proposal:
    """A mixture of round normal laws for z. ``centres`` has a row for each."""

    shares: Doubles
    centres: Doubles
    spreads: Doubles

    def draw(self, uniforms: Doubles) -> tuple[Doubles, Doubles]:
        """Return z and its weight. The last row of the uniform numbers picks the component."""
        picks = np.searchsorted(np.cumsum(self.shares[:-1]), uniforms[-1])
        z = self.centres[picks].T + self.spreads[picks] * ndtri(uniforms[:-1])
        lengths = (z * z).sum(axis=0)
        gaps = lengths - 2 * self.centres @ z + (self.centres**2).sum(axis=1, keepdims=True)
        heights = np.log(self.shares) - len(z) * np.log(self.spreads)
        logs = heights[:, None] - gaps / (2 * self.spreads[:, None] ** 2)
        return z, np.exp(-lengths / 2 - log_sum(logs))


def estimate_table(
    spec: ProblemSpec, rule: GivenRule, tolerance: float, rng: np.random.Generator
) -> tuple[Doubles, float]:
    """Return P(region | class), and the standard error of the error that it gives."""
    chances, count = rule.chances(spec), len(spec.labels)
    named_wrong = 1 - chances[:, :count] - chances[:, count:].sum(axis=1, keepdims=True)
    priors = np.array(list(map(to_double, spec.priors)))
    strata = [(i, *stratum) for i, law in enumerate(spec.classes) for stratum in _strata(law)]
    each = tolerance / math.hypot(*(priors[i] * share for i, share, _ in strata))
    table, errors, locate = np.zeros((count, len(chances))), [], rule.locator(spec)
    with Progress("trying the rule on points") as bar:
        for (i, share, law), stream in zip(strata, rng.spawn(len(strata))):
            trial = _Trial(law.sampler, law.dimension, locate, named_wrong[:, i], bar)
            row, error = _estimate_row(trial, each, stream)
            table[i] += share * row
            errors.append(priors[i] * share * error)
    return table, math.hypot(*errors)


def _strata(law: Distribution) -> Iterator[tuple[float, Distribution]]:
    if isinstance(law, Mixture) and len(law.components) <= MAX_STRATA:
        for weight, part in zip(law.weights, law.components):
            yield from ((float(weight) * share, inner) for share, inner in _strata(part) if weight)
    else:
        yield 1.0, as_elliptical(law) or law


def _estimate_row(
    trial: _Trial, tolerance: float, rng: np.random.Generator
) -> tuple[Doubles, float]:
    """Return the mass of each region, and the standard error of the chance of a mistake."""
    size = trial.dimension
    proposal = _Proposal(np.ones(1), np.zeros((1, size)), np.ones(1))
    pilot = trial.mistakes(rng.standard_normal((size, PILOT_POINTS)))
    if pilot.mean() < RARE and (towards := _towards_mistakes(trial, rng)):
        proposal = towards
        z, weights = proposal.draw(rng.uniform(EPSILON, 1, (size + 1, PILOT_POINTS)))
        pilot = trial.mistakes(z) * weights
    largest = float(pilot.max()) or 1.0
    reachable = max(float((pilot / largest).std()), 1 / math.sqrt(PILOT_POINTS)) * largest
    wanted = max(RELATIVE * float(pilot.mean()), reachable / math.sqrt(POINTS_FOR_DIGITS))
    masses, count = np.zeros(len(trial.wrong)), 0

    def mistakes(uniforms: Doubles) -> Doubles:
        nonlocal count
        z, weights = proposal.draw(uniforms)
        regions, own_weights = trial.regions(z)
        weights = weights * own_weights
        masses[:] += np.bincount(regions, weights, len(masses))
        count += len(weights)
        return np.asarray(trial.wrong[regions] * weights)

    _, error = average(mistakes, size + 1, largest, 4 * size, Goal(min(tolerance, wanted)), rng)
    # The largest mass without a mistake is best known as what the others leave.
    row, is_right = masses / count, trial.wrong == 0
    if not row[is_right].any():
        return row / row.sum(), error
    commonest = np.argmax(row * is_right)
    row[commonest] = max(0.0, row[commonest] + 1 - row.sum())
    return row, error


def _towards_mistakes(trial: _Trial, rng: np.random.Generator) -> _Proposal | None:
    """Return a law for z that often gives a mistake; None if none can be found."""
    size = trial.dimension
    for spread in SPREADS:
        z = spread * rng.standard_normal((size, PILOT_POINTS))
        found = z[:, trial.mistakes(z) > 0][:, :WALKERS]
        if found.shape[1] >= FEWEST_WALKERS:
            break
    else:
        if not found.size:
            return None
    walkers = _settled(trial, found[:, np.arange(WALKERS) % found.shape[1]], rng)
    centres = _cluster_centres(walkers.T, rng)
    # Centres suit a few flat boundaries, and a wider law one that surrounds the class.
    spreads = [1.0, spread, max(1.0, math.sqrt(np.mean(walkers**2)))]
    shares = [0.2, 0.1, 0.1, *[0.6 / len(centres)] * len(centres)]
    return _Proposal(
        np.array(shares),
        np.vstack([np.zeros((len(spreads), size)), centres]),
        np.append(spreads, np.ones(len(centres))),
    )


def _settled(trial: _Trial, z: Doubles, rng: np.random.Generator) -> Doubles:
    """Walk to the likeliest mistakes, by steps that keep the normal law (Cotter et al., 2013)."""
    angles = np.full(z.shape[1], 0.5)
    for _ in range(STEPS):
        moved = np.cos(angles) * z + np.sin(angles) * rng.standard_normal(z.shape)
        stays_wrong = trial.mistakes(moved) > 0
        z = np.where(stays_wrong, moved, z)
        angles = np.minimum(angles * np.where(stays_wrong, 1.4, 0.8), 1.0)
    return z


def _cluster_centres(rows: Doubles, rng: np.random.Generator) -> Doubles:
    from scipy.cluster.vq import kmeans

    return np.vstack([rows.mean(axis=0), kmeans(rows, CLUSTERS, iter=1, rng=rng)[0]])
