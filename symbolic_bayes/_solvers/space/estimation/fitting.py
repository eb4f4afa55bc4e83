"""A proposal for a rare error of any continuous classes, fitted to the overlap of each pair."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ...._numerics.doubles import Doubles
from ...._numerics.progress import progress
from ....distributions.multivariate.elliptical import Elliptical
from ....distributions.multivariate.proposals import fitted_proposal
from ....distributions.sampling.charts import Simulated
from ....distributions.sampling.samplers import open_uniforms
from ....errors import InvalidInput
from ..standardising import rounding_error
from .parts import Parts, finite_log_densities
from .proposals import TRIAL_POINTS, Batch, Component, Proposal

MAX_FITTING_WORK = 400  # pairs times the dimension: a few seconds
MAX_DIMENSION = 20  # in more, the fit loses the overlap
MAX_ROUNDING = 1e-3  # in standard deviations, as all the pairs must share one set of coordinates
MASS_POINTS = 4096  # from which the mass of an overlap is judged
LEAST_WORTH = 10  # equal points that those must be worth, for the fit to be believed


def fitted(parts: Parts, rng: np.random.Generator) -> Proposal | None:
    """Return a heavy-tailed law for each pair, times about the integral of the lesser density."""
    size = parts.laws[0].dimension
    if parts.laws[0].discrete_axes or size > MAX_DIMENSION:
        return None
    if parts.pair_count * size > MAX_FITTING_WORK:
        return None
    homes = (home for home, chart in enumerate(parts.charts) if _holds_all(chart))
    if (home := next(homes, None)) is None:
        return None
    chart = parts.charts[home]
    uniforms = open_uniforms((chart[0].dimension, TRIAL_POINTS), rng)
    centres = np.array([np.median(law.sampler.draw(uniforms)[0], axis=1) for law in chart])
    found = []
    for a, b in progress(parts.pairs(), "overlaps"):
        log_overlap = partial(_log_overlap, [chart[a], chart[b]], parts.log_weights[[a, b]])
        hints = np.linspace(centres[a], centres[b], 3).T.tolist()
        try:
            law = fitted_proposal(log_overlap, hints, "an overlap")
        except InvalidInput:
            return None
        points = law.draw(open_uniforms((len(hints), MASS_POINTS), rng))[0]
        logs = log_overlap(points) - law.log_densities(points)
        weights = np.exp(logs - logs.max())
        if not weights.sum() ** 2 > LEAST_WORTH * (weights @ weights):
            return None
        scale = parts.log_prior_per_gain[[a, b]].max()
        found.append((scale + logs.max() + math.log(weights.mean()), law))

    def density(batch: Batch) -> Doubles:
        logs = [log_mass + law.log_densities(batch.points) for log_mass, law in found]
        return np.exp(logs - batch.top).sum(axis=0)

    components = [Component(math.exp(log_mass), home, law) for log_mass, law in found]
    return Proposal(parts, components, density)


def _holds_all(chart: Sequence[Simulated]) -> bool:
    return all(rounding_error(law) < MAX_ROUNDING for law in chart if isinstance(law, Elliptical))


def _log_overlap(laws: Sequence[Simulated], log_weights: Doubles, points: Doubles) -> Doubles:
    return (finite_log_densities(laws, points) + log_weights[:, None]).min(axis=0)
