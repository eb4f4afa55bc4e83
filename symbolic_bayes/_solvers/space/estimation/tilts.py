"""A proposal that lies where classes overlap: a sum over pairs of g_a**s * g_b**(1 - s).

Each term is above the lesser of the two weighted densities, so no point has a large weight. Its
mass is Chernoff's bound, and s is chosen to make that small. Student classes use a power mean
instead, as their geometric mean lies in the wrong place.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ...._numerics.caching import cached_property
from ...._numerics.doubles import Doubles
from ....distributions.distribution import Distribution
from ....distributions.multivariate.elliptical import Elliptical
from ....distributions.multivariate.normal import MultivariateNormal
from ....distributions.multivariate.student import MultivariateT
from ....distributions.sampling.samplers import Draw, Sampler
from ..patterns.blocks import independent_coordinates
from .means import Axis, Mean, NormalClasses, Products, Students, log_power_mean
from .parts import Parts
from .proposals import Batch, Component, Proposal

EXPONENTS = 1 / (1 + np.exp(np.linspace(-5, 5, 41)))  # the values of s; the middle one is 1/2
MAX_PAIR_WORK = 2e9  # pairs times the cube of (the dimension + 32): some seconds
MAX_AXES = 10**5  # pairs times the dimension, for products
MAX_COORDINATE_PAIRS = 300  # distinct ones; each takes about ten milliseconds
LOG_WORTH_TUNING = math.log(0.02)  # a bound above this share of a prior is near enough at s = 1/2
LOG_NEGLIGIBLE = math.log(1e-4)  # a bound this far below the largest draws almost no points


class _Term(NamedTuple):
    log_mass: float
    s: float
    a: int
    b: int


def tilted(parts: Parts) -> Proposal | None:
    """Return the proposal, if the parts are a few normal laws, Student laws or products."""
    tilts = _tilts(parts)
    if not tilts:
        return None

    def term(s: float, a: int, b: int) -> _Term:
        return _Term(_log_scale(parts, a, b) + tilts[a, b].log_mass(s), s, a, b)

    terms, largest = [], -math.inf
    for found in sorted((term(0.5, *pair) for pair in tilts), reverse=True):
        if found.log_mass == -math.inf:
            break
        _, _, a, b = found
        is_small = found.log_mass < LOG_WORTH_TUNING + parts.log_weights[[a, b]].max()
        if is_small and found.log_mass > largest + LOG_NEGLIGIBLE:
            found = _downhill(partial(term, a=a, b=b))
        terms.append(found)
        largest = max(largest, found.log_mass)
    if not terms:
        return None
    components = [
        Component(math.exp(log_mass), a, _Lazy(tilts[a, b], s)) for log_mass, s, a, b in terms
    ]
    if isinstance(law := parts.laws[0], MultivariateT):
        return Proposal(parts, components, partial(_power_means, parts, terms, law))
    return Proposal(parts, components, _Density(parts, terms))


def _power_means(parts: Parts, terms: Sequence[_Term], law: MultivariateT, batch: Batch) -> Doubles:
    """Return the sum of the terms of Student classes."""
    logs = batch.logs + parts.log_weights[:, None] - batch.top
    total = np.zeros(len(batch.top))
    for _, s, a, b in terms:
        total += np.exp(_log_scale(parts, a, b) + log_power_mean(law, s, logs[a], logs[b]))
    return total


def _downhill(term: Callable[[float], _Term]) -> _Term:
    """Return the term of least mass among ``EXPONENTS``, by bisection: its log is convex in s."""

    def rises_after(k: int) -> bool:
        return not term(EXPONENTS[k + 1]) < term(EXPONENTS[k])

    return term(EXPONENTS[bisect_left(range(len(EXPONENTS) - 1), True, key=rises_after)])


def _log_scale(parts: Parts, a: int, b: int) -> float:
    return max(parts.log_prior_per_gain[a], parts.log_prior_per_gain[b])


@dataclass(frozen=True)
class _Lazy:
    """Most pairs are never drawn from, and need no sampler."""

    mean: Mean
    s: float

    @cached_property
    def _sampler(self) -> Sampler:
        return self.mean.sampler(self.s)

    def draw(self, uniforms: Doubles) -> Draw:
        return self._sampler.draw(uniforms)


class _Density:
    """The sum of the terms, as one product of matrices for each exponent."""

    def __init__(self, parts: Parts, terms: Sequence[_Term]) -> None:
        self.log_weights = parts.log_weights[:, None]
        by_exponent = defaultdict(list)
        for term in terms:
            by_exponent[term.s].append((term.a, term.b))
        self.blocks = []
        for s, pairs in by_exponent.items():
            (firsts, rows), (seconds, columns) = (
                np.unique(side, return_inverse=True) for side in zip(*pairs)
            )
            scales = np.zeros((len(firsts), len(seconds)))
            scales[rows, columns] = np.exp([_log_scale(parts, a, b) for a, b in pairs])
            self.blocks.append((s, firsts, scales, seconds))

    def __call__(self, batch: Batch) -> Doubles:
        logs, total = batch.logs + self.log_weights - batch.top, np.zeros(len(batch.top))
        for s, firsts, scales, seconds in self.blocks:
            partners = scales @ np.exp((1 - s) * logs[seconds])
            total += np.einsum("in,in->n", np.exp(s * logs[firsts]), partners)
        return total


def _tilts(parts: Parts) -> dict[tuple[int, int], Mean] | None:
    """Return the means of each pair (a, b), in the coordinates of a."""
    charts = parts.charts
    first = parts.laws[0]
    families = (MultivariateNormal, MultivariateT)  # a mean of two of these is one again
    if isinstance(first, families) and all(map(first.shares_generator, parts.laws)):
        if parts.pair_count * (charts[0][0].dimension + 32) ** 3 > MAX_PAIR_WORK:
            return None
        kind = Students if isinstance(first, MultivariateT) else NormalClasses
        own = [[law for law in chart if isinstance(law, Elliptical)] for chart in charts]
        # The mean lies within the thinner law, so that law's coordinates suit it.
        volumes = [law.whitening.log_determinant for law in own[0]]
        pairs = (sorted(pair, key=volumes.__getitem__) for pair in parts.pairs())
        return {(a, b): kind(own[a][a], own[a][b], parts.log_weights[[a, b]]) for a, b in pairs}
    laws = (law for law in charts[0] if isinstance(law, Distribution))
    products = [found for law in laws if (found := independent_coordinates(law))]
    if len(products) < len(parts.laws) or parts.pair_count * len(products[0]) > MAX_AXES:
        return None
    pairs_of_laws = {(a, b): list(zip(products[a], products[b])) for a, b in parts.pairs()}
    if len(set().union(*pairs_of_laws.values())) > MAX_COORDINATE_PAIRS:
        return None
    on_axis = cache(Axis)
    return {
        (a, b): Products([on_axis(*laws) for laws in axes], parts.log_weights[[a, b]])
        for (a, b), axes in pairs_of_laws.items()
    }
