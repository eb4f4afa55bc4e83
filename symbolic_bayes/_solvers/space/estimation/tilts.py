"""A proposal that lies where classes overlap: a sum over pairs of g_a**s * g_b**(1 - s).

Each term is above the lesser of the two weighted densities, so no point has a large weight. Its
mass is Chernoff's bound, and s is chosen to make that small.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple, Protocol

import numpy as np

from ...._numerics.arithmetic import log_sum
from ...._numerics.caching import cached_property
from ....distributions.charts import Simulated
from ....distributions.distribution import Distribution
from ....distributions.multivariate.normal import MultivariateNormal
from ....distributions.samplers import Doubles, Draw, Gaussian, Product, Sampler
from ....distributions.staircase import Staircase, anchors_of
from ....distributions.univariate import Univariate
from ....errors import Undecided
from ..blocks import independent_coordinates
from .parts import Parts, finite_log_densities
from .proposals import Batch, Component, Proposal

EXPONENTS = 1 / (1 + np.exp(np.linspace(-5, 5, 41)))  # the values of s; the middle one is 1/2
MAX_PAIR_WORK = 2e8  # pairs times the cube of (the dimension + 12): a few seconds
MAX_COORDINATE_PAIRS = 300  # distinct ones; each takes about ten milliseconds
LOG_WORTH_TUNING = math.log(0.02)  # a bound above this share of a prior is near enough at s = 1/2
LOG_NEGLIGIBLE = math.log(1e-4)  # a bound this far below the largest draws almost no points


class Tilt(Protocol):
    """The products f_a**s * f_b**(1 - s) of two laws."""

    def log_mass(self, s: float) -> float:
        """Return the log of the integral, at least roughly."""

    def sampler(self, s: float) -> Sampler:
        """Return a sampler whose weighted points follow the product over exp(``log_mass``)."""


class _Term(NamedTuple):
    log_mass: float
    s: float
    a: int
    b: int


def tilted(parts: Parts) -> Proposal | None:
    """Return the proposal, if the parts are normal laws or products, and are few enough."""
    tilts = _tilts(parts)
    if not tilts:
        return None

    def term(s: float, a: int, b: int) -> _Term:
        log_weight = s * parts.log_weights[a] + (1 - s) * parts.log_weights[b]
        return _Term(_log_scale(parts, a, b) + log_weight + tilts[a, b].log_mass(s), s, a, b)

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
    return Proposal(parts, components, _Density(parts, terms))


def _downhill(term: "partial[_Term]") -> _Term:
    """Return the term of least mass among ``EXPONENTS``, by bisection: its log is convex in s."""
    low, high = 0, len(EXPONENTS) - 1
    while low < high:
        middle = (low + high) // 2
        if term(EXPONENTS[middle + 1]) < term(EXPONENTS[middle]):
            low = middle + 1
        else:
            high = middle
    return term(EXPONENTS[low])


def _log_scale(parts: Parts, a: int, b: int) -> float:
    return max(parts.log_prior_per_gain[a], parts.log_prior_per_gain[b])


@dataclass(frozen=True)
class _Lazy:
    """Most pairs are never drawn from, and need no sampler."""

    tilt: Tilt
    s: float

    @cached_property
    def _sampler(self) -> Sampler:
        return self.tilt.sampler(self.s)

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


def _tilts(parts: Parts) -> dict[tuple[int, int], Tilt] | None:
    """Return the tilt of each pair (a, b), in the coordinates of a."""
    charts = parts.charts
    if all(isinstance(law, MultivariateNormal) for law in parts.laws):
        if parts.pair_count * (charts[0][0].dimension + 12) ** 3 > MAX_PAIR_WORK:
            return None
        # The product lies within the thinner law, so that law's coordinates suit it.
        volumes = [_normal(law).whitening.log_determinant for law in parts.laws]
        pairs = (sorted(pair, key=volumes.__getitem__) for pair in parts.pairs())
        return {(a, b): _Normals(_normal(charts[a][a]), _normal(charts[a][b])) for a, b in pairs}
    laws = (law for law in charts[0] if isinstance(law, Distribution))
    products = [found for law in laws if (found := independent_coordinates(law))]
    if len(products) < len(parts.laws) or parts.pair_count * len(products[0]) > 10**5:
        return None
    pairs_of_laws = {(a, b): list(zip(products[a], products[b])) for a, b in parts.pairs()}
    if len(set().union(*pairs_of_laws.values())) > MAX_COORDINATE_PAIRS:
        return None
    on_axis = cache(_Axis)
    return {
        pair: _Products([on_axis(*laws) for laws in axes]) for pair, axes in pairs_of_laws.items()
    }


def _normal(law: Simulated) -> MultivariateNormal:
    assert isinstance(law, MultivariateNormal)
    return law


@dataclass(frozen=True)
class _Normals:
    """The product of two normal densities is one too."""

    near: MultivariateNormal
    far: MultivariateNormal

    def sampler(self, s: float) -> Gaussian:
        near, far = self.near, self.far
        lower = math.sqrt(1 - s) * far.whitening.matrix
        orthogonal, triangle = np.linalg.qr(
            np.vstack([math.sqrt(s) * near.whitening.matrix, lower])
        )
        root, gap = np.linalg.inv(triangle), far.arrays[0] - near.arrays[0]
        return Gaussian(near.arrays[0] + root @ (orthogonal[len(root) :].T @ (lower @ gap)), root)

    def log_mass(self, s: float) -> float:
        product = self.sampler(s)
        near, far = (law.log_densities(product.mean[:, None])[0] for law in (self.near, self.far))
        log_widths = np.log(math.sqrt(2 * math.pi) * np.abs(product.root.diagonal()))
        return float(s * near + (1 - s) * far + log_widths.sum())


class _Axis:
    """The product of two laws on the line, followed by a staircase."""

    def __init__(self, first: Univariate, second: Univariate) -> None:
        self.laws, self.anchors = (first, second), np.union1d(*map(anchors_of, (first, second)))
        self.log_mass, self.sampler = cache(self._log_mass), cache(self._sampler)

    def _log_product(self, s: float, log_mass: float, points: Doubles) -> Doubles:
        first, second = finite_log_densities(self.laws, points)
        return s * first + (1 - s) * second - log_mass

    def _staircase(self, s: float, log_mass: float) -> Staircase:
        log_product = partial(self._log_product, s, log_mass)
        return Staircase(log_product, self.anchors, self.laws[0].discrete)

    @cached_property
    def _steps(self) -> tuple[Doubles, Doubles] | None:
        """The log mass of each step under each law; None if the laws never meet."""
        try:
            steps = self._staircase(0.5, 0.0)
        except Undecided:
            return None
        offsets = steps.widths // 2 if steps.discrete else steps.widths / 2
        middles = (steps.edges[:-1] + offsets)[None]
        first, second = finite_log_densities(self.laws, middles) + np.log(steps.widths)
        return first, second

    def _log_mass(self, s: float) -> float:
        if self.laws[0] == self.laws[1]:
            return 0.0
        if self._steps is None:
            return -math.inf
        first, second = self._steps
        return float(log_sum((s * first + (1 - s) * second)[:, None])[0])

    def _sampler(self, s: float) -> Sampler:
        if self.laws[0] == self.laws[1]:
            return self.laws[0].sampler
        return self._staircase(s, self.log_mass(s))


@dataclass(frozen=True)
class _Products:
    """With independent coordinates, each has its own product."""

    axes: Sequence[_Axis]

    def log_mass(self, s: float) -> float:
        return sum(count * axis.log_mass(s) for axis, count in Counter(self.axes).items())

    def sampler(self, s: float) -> Sampler:
        return Product([axis.sampler(s) for axis in self.axes])
