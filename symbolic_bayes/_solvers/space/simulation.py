"""Estimate the error by scrambled Sobol points, with a standard error from independent scramblings.

A point contributes its posterior chance of a mistake, not a 0 or a 1. When normal classes seldom overlap, the
points are drawn where they do: from the sum over pairs of sqrt(g_i g_j), which bounds the losing densities.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._exact import matrices
from ..._numerics.arithmetic import DOUBLES
from ...distributions.multivariate.normal import MultivariateNormal
from ...distributions.multivariate.samplers import Choice, Gaussian
from ...errors import InvalidInput, Undecided
from .rule import Rule, leaders

SCRAMBLINGS = 32
FIRST = 256  # points for each scrambling
MAX_WORK = 4e9  # points times classes times coordinates: about a minute
MAX_BRIDGES = 1e10  # about pairs times the cube of the dimension


class Goal(NamedTuple):
    """The standard error to reach: at most ``tolerance``, and at most ``relative`` of the value."""

    tolerance: float
    relative: float | None = None

    def at(self, value: float) -> float:
        """Return the standard error that an estimate of this value must reach."""
        if self.relative is None:
            return self.tolerance
        return min(self.tolerance, self.relative * abs(value))


def average(
    values: Callable[[np.ndarray], np.ndarray],
    size: int,
    bound: float,
    cost: int,
    goal: Goal | float,
    seed: Any,
) -> tuple[float, float]:
    """Return the mean of ``values`` over the unit cube, and its standard error.

    What no point has met could hold ``bound`` over their number, so the standard error is never less.
    """
    from scipy.stats import qmc

    engines = [qmc.Sobol(size, rng=rng) for rng in streams(seed, SCRAMBLINGS)]
    sums, count, block = np.zeros(SCRAMBLINGS), 0, 2 ** max(8, 16 - math.ceil(math.log2(cost)) // 2)
    while True:
        fresh = max(count, FIRST)
        step = min(fresh, block)
        together = min(block // step, SCRAMBLINGS)
        for first, _ in itertools.product(range(0, SCRAMBLINGS, together), range(fresh // step)):
            uniforms = np.concatenate(
                [engine.random(step) for engine in engines[first : first + together]]
            )
            sums[first : first + together] += (
                values(uniforms.T + 2.0**-31).reshape(together, -1).sum(axis=1)
            )
        count += fresh
        points = count * SCRAMBLINGS
        # Stopping at the first small spread favours luck, and the factor makes up for it.
        error = math.hypot(1.1 * sums.std(ddof=1) / count / math.sqrt(SCRAMBLINGS), bound / points)
        tolerance = goal.at(sums.mean() / count) if isinstance(goal, Goal) else goal
        if error <= tolerance:
            return float(sums.mean() / count), error
        if not max(2 * tolerance, error) * points * cost <= MAX_WORK * tolerance:
            raise Undecided(
                f"a standard error of {tolerance:.2g} is past the work limit; so far the estimate is "
                f"{sums.mean() / count:.6g} with {error:.2g}. Ask for a larger tolerance"
            )


def streams(seed: Any, count: int) -> list[np.random.Generator]:
    """Return independent generators from one seed."""
    try:
        return np.random.default_rng(seed).spawn(count)
    except (TypeError, ValueError):
        raise InvalidInput(f"the seed must be a whole number from 0 up, not {seed!r}") from None


def estimate(
    classes: list[Any], rule: Rule, wrong: np.ndarray, goal: Goal, seed: Any
) -> tuple[float, float]:
    """Estimate the sum of prior[i] * wrong[i, j] * P(decide j | i) for classes that share a support."""
    priors, factors = matrices.to_doubles(rule.priors), rule.factors(DOUBLES)
    wrong = wrong[:, rule.choices]
    normal = all(isinstance(law, MultivariateNormal) for law in classes)
    if normal and all(classes[0].shares_covariance(law) for law in classes):
        classes = _in_span(classes)
    size, bound = classes[0].dimension, priors.sum()
    with np.errstate(divide="ignore"):
        log_priors = np.log(priors)[:, None]
    sampler, bridged = Choice(priors, [law.sampler for law in classes]), False
    is_plain = normal and np.array_equal(factors, priors) and (priors > 0).sum() > 1
    if is_plain and len(classes) ** 2 * (size + 12) ** 3 < MAX_BRIDGES:
        bridges = _bridges(classes, priors)
        if bridged := bridges.shares.sum() < 0.6 * bound:
            sampler, bound = bridges, bridges.shares.sum()
    if bound == 0:
        return 0.0, 0.0

    def values(uniforms: np.ndarray) -> np.ndarray:
        points, weights = sampler.draw(uniforms)
        logs = np.stack([law.log_densities(points) for law in classes])
        logs[~(logs < np.inf)] = -np.inf
        choices = leaders(rule.scores(logs, factors))
        logs += log_priors
        shares = np.exp(logs - np.nan_to_num(logs.max(axis=0), neginf=0))
        lost = np.einsum("in,in->n", shares, wrong[:, choices])
        if bridged:
            shares = np.sqrt(shares)
            shares = shares[1:] * np.cumsum(shares[:-1], axis=0)
        return lost * (bound * weights) / np.maximum(shares.sum(axis=0), 1e-300)

    with np.errstate(all="ignore"):
        return average(values, size, bound, (len(classes) + 3) * size, goal, seed)


def _in_span(classes: list[MultivariateNormal]) -> list[MultivariateNormal]:
    """Whiten classes that share a covariance, and keep the principal axes of their means."""
    means = np.array([law.arrays[0] for law in classes])
    white = (means - means.mean(axis=0)) @ classes[0].whitening.matrix.T
    left, lengths, _ = np.linalg.svd(white, full_matrices=False)
    places = (left * lengths)[:, : max(1, len(classes) - 1)]
    return [MultivariateNormal(place, np.eye(len(place))) for place in places]


def _bridges(classes: list[MultivariateNormal], priors: np.ndarray) -> Choice:
    """Return sqrt(g_i g_j) for each pair, which is a normal law times its Bhattacharyya bound."""
    shares, parts = [], []
    for i, j in itertools.combinations(np.flatnonzero(priors), 2):
        pair = classes[i], classes[j]
        stacked = np.concatenate([law.whitening.matrix for law in pair]) / math.sqrt(2)
        turn, square = np.linalg.qr(stacked)
        root, size = np.linalg.inv(square), len(square)
        near, far = (law.arrays[0] for law in pair)
        mean = near + root @ turn[size:].T @ stacked[size:] @ (far - near)
        height = sum(law.log_densities(mean[:, None])[0] for law in pair) / 2
        volume = size / 2 * math.log(2 * math.pi) - np.log(np.abs(square.diagonal())).sum()
        shares.append(math.sqrt(priors[i] * priors[j]) * math.exp(height + volume))
        parts.append(Gaussian(mean, root))
    return Choice(np.array(shares), parts)
