"""Estimate how often a rule that can only be called puts a class in each of its regions."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._exact.quantities import to_double
from .._numerics.doubles import Doubles
from .._numerics.progress import Progress
from .._solvers.estimates import Estimate
from .._solvers.space.reduction import as_elliptical
from .._solvers.space.sobol import Goal, average
from .._solvers.spec import ProblemSpec
from ..distributions.distribution import Distribution
from ..distributions.mixtures import Mixture
from ..distributions.sampling.samplers import Draw, Sampler, open_uniforms
from .rare_mistakes import MistakeSearch
from .rules import GivenRule, Locator

PILOT_POINTS = 4096
RARE = 0.02  # a smaller probability of a mistake is worth a search
# A small probability is found to this relative standard error, if so many points will do.
RELATIVE, POINTS_FOR_DIGITS = 0.01, 2**17
MAX_STRATA = 8  # components of a mixture that are simulated apart


class _Plan(NamedTuple):
    """How to simulate a class: ``bound`` is about the largest weight of a mistake."""

    sampler: Sampler
    dimension: int
    bound: float
    tolerance: float


class _Trial(NamedTuple):
    """A rule tried on one class. ``wrong`` is the probability of a mistake on each region."""

    locate: Locator
    wrong: Doubles
    bar: Progress

    def regions(self, draw: Draw) -> tuple[NDArray[np.intp], Doubles]:
        """Return the region and the weight of each point."""
        points, weights = draw[0], np.broadcast_to(draw[1], draw[0].shape[1])
        self.bar.advance(len(weights))
        regions, is_drawn = np.zeros(len(weights), np.intp), weights > 0
        if is_drawn.all():
            return self.locate(points), weights
        if is_drawn.any():
            regions[is_drawn] = self.locate(points[:, is_drawn])
        return regions, np.where(is_drawn, weights, 0.0)

    def mistakes(self, draw: Draw) -> Doubles:
        regions, weights = self.regions(draw)
        return self.wrong[regions] * weights


def estimate_table(
    spec: ProblemSpec, rule: GivenRule, tolerance: float, rng: np.random.Generator, aimed: bool
) -> tuple[Doubles, Estimate]:
    """Return P(region | class), and the error that it gives.

    If ``aimed``, rare mistakes are sought out, and the error is also found to ``RELATIVE``.
    """
    probabilities, count = rule.decision_probabilities(spec), len(spec.labels)
    named_wrong = 1 - probabilities[:, :count] - probabilities[:, count:].sum(axis=1, keepdims=True)
    priors = np.array(list(map(to_double, spec.priors)))
    strata = [(i, *stratum) for i, law in enumerate(spec.classes) for stratum in _strata(law)]
    each = tolerance / math.hypot(*(priors[i] * weight for i, weight, _ in strata))
    table, errors, locate = np.zeros((count, len(probabilities))), [], rule.locator(spec)
    with Progress("trying the rule on points") as bar, np.errstate(all="ignore"):
        for (i, weight, law), stream in zip(strata, rng.spawn(len(strata))):
            trial = _Trial(locate, named_wrong[:, i], bar)
            plan = _Plan(law.sampler, law.dimension, 1.0, each)
            if aimed:
                rivals = [other.sampler for j, _, other in strata if j != i]
                plan = _aimed_at_mistakes(plan, trial, rivals, stream)
            row, error = _estimate_row(trial, plan, stream)
            table[i] += weight * row
            errors.append(priors[i] * weight * error)
    value = priors @ (table * named_wrong.T).sum(axis=1)
    return table, Estimate(float(value), math.hypot(*errors))


def _strata(law: Distribution) -> Iterator[tuple[float, Distribution]]:
    if isinstance(law, Mixture) and len(law.components) <= MAX_STRATA:
        for weight, part in zip(law.weights, law.components):
            yield from ((float(weight) * own, inner) for own, inner in _strata(part) if weight)
    else:
        yield 1.0, as_elliptical(law) or law


def _aimed_at_mistakes(
    plain: _Plan, trial: _Trial, rivals: Sequence[Sampler], rng: np.random.Generator
) -> _Plan:
    """Draw where mistakes are if a pilot shows them to be rare, and ask for two digits of them."""
    sampler, size, _, tolerance = plain
    pilot = trial.mistakes(sampler.draw(open_uniforms((size, PILOT_POINTS), rng)))
    search = MistakeSearch(trial.mistakes, sampler, size, rng)
    if pilot.mean() < RARE and (proposal := search.proposal(rivals)):
        sampler, size = proposal, size + 1
        pilot = trial.mistakes(sampler.draw(open_uniforms((size, PILOT_POINTS), rng)))
    largest = float(pilot.max()) or 1.0
    reachable = max(float((pilot / largest).std()), 1 / math.sqrt(PILOT_POINTS)) * largest
    wanted = max(RELATIVE * float(pilot.mean()), reachable / math.sqrt(POINTS_FOR_DIGITS))
    return _Plan(sampler, size, largest, min(tolerance, wanted))


def _estimate_row(trial: _Trial, plan: _Plan, rng: np.random.Generator) -> tuple[Doubles, float]:
    """Return the mass of each region, and the standard error of the probability of a mistake."""
    sampler, size, bound, tolerance = plan
    masses, count = np.zeros(len(trial.wrong)), 0

    def mistakes(uniforms: Doubles) -> Doubles:
        nonlocal count
        regions, weights = trial.regions(sampler.draw(uniforms))
        masses[:] += np.bincount(regions, weights, len(masses))
        count += len(weights)
        return np.asarray(trial.wrong[regions] * weights)

    _, error = average(mistakes, size, bound, 4 * size, Goal(tolerance), rng)
    # The largest mass without a mistake is best known as what the others leave.
    row, is_right = masses / count, trial.wrong == 0
    if not row[is_right].any():
        return row / row.sum(), error
    commonest = np.argmax(row * is_right)
    row[commonest] = max(0.0, row[commonest] + 1 - row.sum())
    return row, error
