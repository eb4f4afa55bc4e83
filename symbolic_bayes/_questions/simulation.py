"""Estimate how often a rule that can only be called puts a class in each of its regions."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._exact.quantities import to_double
from .._numerics import EPSILON
from .._numerics.doubles import Doubles
from .._numerics.progress import Progress
from .._solvers.space.events.probability import as_elliptical
from .._solvers.space.sobol import Goal, average
from .._solvers.spec import ProblemSpec
from ..distributions.distribution import Distribution
from ..distributions.mixtures import Mixture
from ..distributions.sampling.samplers import Sampler
from .rare_mistakes import MistakeProposal, MistakeSearch, points_at
from .rules import GivenRule, Locator

PILOT_POINTS = 4096
RARE = 0.02  # a smaller probability of a mistake is worth a search
# A small probability is found to this relative standard error, if so many points will do.
RELATIVE, POINTS_FOR_DIGITS = 0.01, 2**17
MAX_STRATA = 8  # components of a mixture that are simulated apart


@dataclass(frozen=True)
class _Trial:
    """A rule tried on one class. ``wrong`` is the probability of a mistake on each region."""

    sampler: Sampler
    dimension: int
    locate: Locator
    wrong: Doubles
    bar: Progress

    def regions(self, z: Doubles) -> tuple[NDArray[np.intp], Doubles]:
        """Return the region and the sampler's own weight for each column of normal variables."""
        points, weights = points_at(self.sampler, z)
        weights = np.broadcast_to(weights, z.shape[1])
        regions, is_drawn = np.zeros(len(weights), np.intp), weights > 0
        if is_drawn.any():
            regions[is_drawn] = self.locate(points[:, is_drawn])
        self.bar.advance(len(weights))
        return regions, np.where(is_drawn, weights, 0.0)

    def mistakes(self, z: Doubles) -> Doubles:
        regions, weights = self.regions(z)
        return self.wrong[regions] * weights


def estimate_table(
    spec: ProblemSpec, rule: GivenRule, tolerance: float, rng: np.random.Generator
) -> tuple[Doubles, float]:
    """Return P(region | class), and the standard error of the error that it gives."""
    probabilities, count = rule.decision_probabilities(spec), len(spec.labels)
    named_wrong = 1 - probabilities[:, :count] - probabilities[:, count:].sum(axis=1, keepdims=True)
    priors = np.array(list(map(to_double, spec.priors)))
    strata = [(i, *stratum) for i, law in enumerate(spec.classes) for stratum in _strata(law)]
    each = tolerance / math.hypot(*(priors[i] * weight for i, weight, _ in strata))
    table, errors, locate = np.zeros((count, len(probabilities))), [], rule.locator(spec)
    with Progress("trying the rule on points") as bar:
        for (i, weight, law), stream in zip(strata, rng.spawn(len(strata))):
            trial = _Trial(law.sampler, law.dimension, locate, named_wrong[:, i], bar)
            rivals = [other.sampler for j, _, other in strata if j != i]
            row, error = _estimate_row(trial, rivals, each, stream)
            table[i] += weight * row
            errors.append(priors[i] * weight * error)
    return table, math.hypot(*errors)


def _strata(law: Distribution) -> Iterator[tuple[float, Distribution]]:
    if isinstance(law, Mixture) and len(law.components) <= MAX_STRATA:
        for weight, part in zip(law.weights, law.components):
            yield from ((float(weight) * own, inner) for own, inner in _strata(part) if weight)
    else:
        yield 1.0, as_elliptical(law) or law


def _estimate_row(
    trial: _Trial, rivals: Sequence[Sampler], tolerance: float, rng: np.random.Generator
) -> tuple[Doubles, float]:
    """Return the mass of each region, and the standard error of the probability of a mistake."""
    size = trial.dimension
    proposal = MistakeProposal(np.ones(1), np.zeros((1, size)), np.ones(1))
    pilot = trial.mistakes(rng.standard_normal((size, PILOT_POINTS)))
    search = MistakeSearch(trial.mistakes, trial.sampler, size, rng)
    if pilot.mean() < RARE and (towards := search.proposal(rivals)):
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
