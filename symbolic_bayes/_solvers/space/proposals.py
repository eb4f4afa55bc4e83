"""Where the points of a simulation come from.

With g_i the weighted densities, they come from the sum of the g_i. If normal classes seldom
overlap, they come from the sum over pairs of sqrt(g_i g_j) instead, which bounds the losing
densities and lies where they do.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from ..._exact import matrices
from ...distributions.charts import Simulated, in_common_chart
from ...distributions.distribution import Distribution
from ...distributions.multivariate.elliptical import Elliptical
from ...distributions.multivariate.normal import MultivariateNormal, all_regular
from ...distributions.samplers import Choice, Doubles, Gaussian, Sampler
from . import reduction, sobol
from .groups import Group
from .sobol import MAX_WORK, Goal
from .standardising import rounding_error, standardised

MAX_ROUNDING = 1e-9  # in standard deviations; far below any standard error that can be reached
MAX_PAIR_WORK = 1e10  # pairs times the cube of the dimension: a few seconds
MAX_PAIR_MASS = 0.6  # of the priors; above it, sampling the pairs gains nothing


class Component(NamedTuple):
    """A part of the proposal: its mass, and the class in whose coordinates it is drawn."""

    mass: float
    home: int
    sampler: Sampler


# From the log densities and the weighted densities over their maximum, to a number at each point.
Numerator = Callable[[Doubles, Doubles], Doubles]


@dataclass(frozen=True)
class _Weighted:
    """A sampler whose weights are the integrand: a numerator over the density of the proposal."""

    classes: Sequence[Simulated]
    proposal: Sampler
    log_priors: Doubles
    from_pairs: bool
    numerator: Numerator

    def draw(self, uniforms: Doubles) -> tuple[Doubles, Doubles]:
        points, weights = self.proposal.draw(uniforms)
        logs = finite_log_densities(self.classes, points)
        weighted = logs + self.log_priors[:, None]
        weighted = np.exp(weighted - np.nan_to_num(weighted.max(axis=0), neginf=0))
        if self.from_pairs:
            roots = np.sqrt(weighted)
            proposed = (roots[1:] * np.cumsum(roots[:-1], axis=0)).sum(axis=0)
        else:
            proposed = weighted.sum(axis=0)
        ratios = self.numerator(logs, weighted) / np.maximum(proposed, np.finfo(float).tiny)
        return points, ratios * weights


class Proposal:
    """Where the points of a group are drawn from. ``mass`` is the integral of its density."""

    def __init__(self, group: Group) -> None:
        self.priors = matrices.to_doubles(group.rule.priors)
        self.charts = charts = charts_of(group.classes)
        count, self.dimension = len(charts), charts[0][0].dimension
        self.cost = (count + 3) * self.dimension
        self.components = [Component(self.priors[i], i, charts[i][i].sampler) for i in range(count)]
        self.from_pairs = False
        gains = group.rule.gains
        is_plain = gains is not None and matrices.equal(gains, group.rule.priors)
        self.is_plain_normal = is_plain and count > 1 and all_regular(group.classes)
        if self.is_plain_normal and count**2 * (self.dimension + 12) ** 3 < MAX_PAIR_WORK:
            pairs = _geometric_means(cast(list[Sequence[Elliptical]], charts), self.priors)
            if sum(pair.mass for pair in pairs) < MAX_PAIR_MASS * self.priors.sum():
                self.components, self.from_pairs = pairs, True
        self.mass = sum(component.mass for component in self.components)

    def integrand(self, numerator: Numerator) -> Callable[[Doubles], Doubles]:
        """Return a function on the unit cube whose mean is the integral of a numerator."""
        by_chart: dict[int, list[Component]] = {}
        for component in self.components:
            by_chart.setdefault(id(self.charts[component.home]), []).append(component)
        log_priors = np.log(self.priors)
        parts = [
            _Weighted(self.charts[own[0].home], _mixed(own), log_priors, self.from_pairs, numerator)
            for own in by_chart.values()
        ]
        masses = [sum(component.mass for component in own) for own in by_chart.values()]
        sampler = Choice(np.array(masses), parts)
        return lambda uniforms: self.mass * np.asarray(sampler.draw(uniforms)[1])

    def average(
        self, numerator: Numerator, goal: Goal, rng: np.random.Generator, max_work: float = MAX_WORK
    ) -> tuple[float, float]:
        """Return the integral of a numerator, and its standard error."""
        integrand = self.integrand(numerator)
        return sobol.average(integrand, self.dimension, self.mass, self.cost, goal, rng, max_work)


def finite_log_densities(classes: Sequence[Simulated], points: Doubles) -> Doubles:
    """Return a row of log densities for each class. A pole, which has no mass, counts as 0."""
    logs = np.stack([law.log_densities(points) for law in classes])
    logs[~(logs < np.inf)] = -np.inf
    return logs


def _mixed(components: list[Component]) -> Choice:
    return Choice(np.array([part.mass for part in components]), [p.sampler for p in components])


def charts_of(classes: Sequence[Distribution]) -> list[Sequence[Simulated]]:
    """Return, for each class, all the classes in coordinates that doubles can hold it in."""
    if not reduction.are_elliptical(classes):
        return [in_common_chart(classes)] * len(classes)
    known: list[Sequence[Elliptical]] = [classes]
    charts = []
    for i, law in enumerate(classes):
        fitting = (chart for chart in reversed(known) if rounding_error(chart[i]) < MAX_ROUNDING)
        if (chart := next(fitting, None)) is None:
            chart = standardised(classes, law)
            known.append(chart)
        charts.append(chart)
    is_one_chart = all(chart is charts[0] for chart in charts)
    if is_one_chart and all_regular(classes) and all(map(classes[0].shares_shape, classes)):
        return [_in_span(charts[0])] * len(classes)
    return list(charts)


def _in_span(classes: Sequence[Elliptical]) -> list[MultivariateNormal]:
    """Whiten normal classes that share a covariance, and keep the principal axes of their means."""
    means = np.array([law.arrays[0] for law in classes])
    white = (means - means.mean(axis=0)) @ classes[0].whitening.matrix.T
    left, lengths, _ = np.linalg.svd(white, full_matrices=False)
    scores = (left * lengths)[:, : max(1, len(classes) - 1)]
    return [MultivariateNormal(mean, np.eye(len(mean))) for mean in scores]


def _geometric_means(charts: list[Sequence[Elliptical]], priors: Doubles) -> list[Component]:
    """Return sqrt(g_i g_j) for each pair: a normal law times the pair's Bhattacharyya bound."""
    components = []
    for pair in itertools.combinations(range(len(charts)), 2):
        # The product lies within the thinner class, so that class's coordinates suit it.
        home, other = sorted(pair, key=lambda i: charts[pair[0]][i].whitening.log_determinant)
        laws = charts[home][home], charts[home][other]
        stacked = np.concatenate([law.whitening.matrix for law in laws]) / math.sqrt(2)
        orthogonal, triangle = np.linalg.qr(stacked)
        root, size = np.linalg.inv(triangle), len(triangle)
        near, far = (law.arrays[0] for law in laws)
        mean = near + root @ orthogonal[size:].T @ stacked[size:] @ (far - near)
        log_peak = sum(law.log_densities(mean[:, None])[0] for law in laws) / 2
        log_volume = size / 2 * math.log(2 * math.pi) - np.log(np.abs(triangle.diagonal())).sum()
        mass = math.sqrt(priors[home] * priors[other]) * math.exp(log_peak + log_volume)
        components.append(Component(mass, home, Gaussian(mean, root)))
    return components
