"""Estimate the error and the confusion matrix by importance sampling.

A point contributes its posterior probability of a mistake, not a 0 or a 1. With g_i the weighted
densities, points come from the sum of the g_i. If normal classes seldom overlap, they come from the
sum over pairs of sqrt(g_i g_j) instead, which bounds the losing densities and lies where they do.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._exact import matrices
from ..._numerics.arithmetic import DOUBLES
from ...distributions.charts import Simulated, in_common_chart
from ...distributions.distribution import Distribution
from ...distributions.multivariate.elliptical import Elliptical
from ...distributions.multivariate.normal import MultivariateNormal, all_regular
from ...distributions.samplers import Choice, Doubles, Gaussian, Sampler
from . import reduction, sobol
from .groups import Group
from .rule import Rule, argmax_with_ties
from .sobol import HALF_CELL, Goal
from .standardising import rounding_error, standardised

MAX_ROUNDING = 1e-9  # in standard deviations; far below any standard error that can be reached
MAX_PAIR_WORK = 1e10  # pairs times the cube of the dimension: a few seconds
MAX_PAIR_MASS = 0.6  # of the priors; above it, sampling the pairs gains nothing
CONFUSION_POINTS = 1 << 16  # from each class, for standard errors of 0.002 at most
BLOCK = 1 << 12


class Component(NamedTuple):
    """A part of the proposal: its mass, and the class in whose coordinates it is drawn."""

    mass: float
    home: int
    sampler: Sampler


@dataclass(frozen=True)
class _Mistakes:
    """A sampler whose weights are the integrand: the mass lost at a point, over the proposal."""

    classes: Sequence[Simulated]
    proposal: Sampler
    log_priors: Doubles
    factors: Doubles
    wrong: NDArray[np.bool_]
    from_pairs: bool

    def draw(self, uniforms: Doubles) -> tuple[Doubles, Doubles]:
        points, weights = self.proposal.draw(uniforms)
        logs = _log_densities(self.classes, points)
        choices = argmax_with_ties(Rule.scores(logs, self.factors))
        logs += self.log_priors[:, None]
        weighted = np.exp(logs - np.nan_to_num(logs.max(axis=0), neginf=0))
        lost = np.einsum("in,in->n", weighted, self.wrong[:, choices])
        if self.from_pairs:
            roots = np.sqrt(weighted)
            proposed = (roots[1:] * np.cumsum(roots[:-1], axis=0)).sum(axis=0)
        else:
            proposed = weighted.sum(axis=0)
        return points, lost * weights / np.maximum(proposed, np.finfo(float).tiny)


def estimate_error(
    group: Group, wrong: NDArray[np.bool_], goal: Goal, rng: np.random.Generator
) -> tuple[float, float]:
    """Estimate the sum of prior[i] * wrong[i, j] * P(decide j | i), with its standard error."""
    rule, wrong = group.rule, wrong[:, group.rule.choices]
    if not wrong.any():
        return 0.0, 0.0
    priors, factors = matrices.to_doubles(rule.priors), rule.factors(DOUBLES)
    charts = _charts(group.classes)
    count, dimension = len(charts), charts[0][0].dimension
    components = [Component(priors[i], i, charts[i][i].sampler) for i in range(count)]
    from_pairs = False
    is_plain = all_regular(group.classes) and np.array_equal(factors, priors) and count > 1
    if is_plain and count**2 * (dimension + 12) ** 3 < MAX_PAIR_WORK:
        pairs = _geometric_means(charts, priors)
        if sum(pair.mass for pair in pairs) < MAX_PAIR_MASS * priors.sum():
            components, from_pairs = pairs, True
    mass = sum(component.mass for component in components)
    if mass == 0:  # the Bhattacharyya bound is below the smallest double
        return 0.0, 0.0
    by_chart: dict[int, list[Component]] = {}
    for component in components:
        by_chart.setdefault(id(charts[component.home]), []).append(component)
    with np.errstate(all="ignore"):
        parts = [
            _Mistakes(charts[own[0].home], _mixed(own), np.log(priors), factors, wrong, from_pairs)
            for own in by_chart.values()
        ]
        masses = [sum(component.mass for component in own) for own in by_chart.values()]
        sampler = Choice(np.array(masses), parts)
        cost = (count + 3) * dimension
        return sobol.average(lambda u: mass * sampler.draw(u)[1], dimension, mass, cost, goal, rng)


def estimate_confusion(group: Group, rng: np.random.Generator) -> Doubles:
    """Estimate P(decide j | class i) by classifying points of each class."""
    from scipy.stats import qmc

    rule, factors = group.rule, group.rule.factors(DOUBLES)
    counts = np.zeros(rule.costs.shape)
    for i, classes in enumerate(_charts(group.classes)):
        engine = qmc.Sobol(classes[i].dimension, rng=rng)
        for _ in range(CONFUSION_POINTS // BLOCK):
            with np.errstate(all="ignore"):
                points, weights = classes[i].sampler.draw(engine.random(BLOCK).T + HALF_CELL)
                choices = argmax_with_ties(rule.scores(_log_densities(classes, points), factors))
            np.add.at(counts[i], np.array(rule.choices)[choices], weights)
    return counts / counts.sum(axis=1, keepdims=True)


def _log_densities(classes: Sequence[Simulated], points: Doubles) -> Doubles:
    logs = np.stack([law.log_densities(points) for law in classes])
    logs[~(logs < np.inf)] = -np.inf
    return logs


def _mixed(components: list[Component]) -> Choice:
    return Choice(np.array([part.mass for part in components]), [p.sampler for p in components])


def _charts(classes: Sequence[Distribution]) -> list[Sequence[Simulated]]:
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
