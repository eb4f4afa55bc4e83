"""Improve one point: by a hill climb, by scans along whole ranges, or down the gradient."""

from typing import NamedTuple

import numpy as np

from .._numerics.doubles import Doubles
from .encoding import SMALLEST, Encoding
from .objective import Objective

PATTERN_STRIDES = 2.0 ** np.arange(-1, 5)[:, None]  # multiples of a move that has just paid
PATTERN_MEMORY = 8  # rounds over which the direction of a valley is measured
GROWTH, SHRINKAGE, COLLAPSE = 1.5, 0.5, 0.1  # of a step that gains, that fails, and if all fail
FINAL_STEP = 1e-14  # relative: a few dozen ulps, below which values differ by rounding alone
LEAST_STEP = 1e-16  # relative: a shorter step would not move the point
FINE_SCAN = 17  # values tried round the best of a coarse scan
BLOCK_ROWS = 4096  # points evaluated at a time, so that their arrays stay in the cache
DIFFERENCE_STEP = 1e-7  # relative, for the slopes of a callable
LBFGS_MEMORY = 25  # SciPy's 10 is slow in curved valleys


class Candidate(NamedTuple):
    """A point and its value."""

    value: float
    point: Doubles


def best(*candidates: Candidate) -> Candidate:
    """Return the first of those with the lowest value."""
    return min(candidates, key=lambda candidate: candidate.value)


def fittest(points: Doubles, values: Doubles) -> Candidate:
    """Return the row with the lowest value."""
    return Candidate(float(values.min()), points[values.argmin()])


def hill_climb(
    objective: Objective, found: Candidate, first_step: float = 0.1, max_rounds: int = 1000
) -> Candidate:
    """Step along each axis, and on along the recent path; shorten the steps that fail.

    This is Hooke and Jeeves's pattern search, with all the trials of a round in one array.
    """
    size, path = len(found.point), [found.point] * PATTERN_MEMORY
    steps = first_step * objective.scale(found.point)
    for _ in range(max_rounds):
        trials = objective.neighbours(found.point, steps)
        values = objective(trials)
        up, down = values[:size], values[size:]
        gains = np.minimum(up, down) < found.value
        if gains.any():
            move = np.where(gains, np.where(up < down, steps, -steps), 0)
            trend = found.point - path[-PATTERN_MEMORY]
            strides = np.vstack([PATTERN_STRIDES * move, PATTERN_STRIDES / 4 * trend])
            leaps = objective.clip(found.point + strides)
            found = best(fittest(trials, values), fittest(leaps, objective(leaps)))
            path.append(found.point)
            steps = steps * np.where(gains, GROWTH, SHRINKAGE)
        else:
            sizes = np.minimum(objective.scale(found.point), abs(found.point) + SMALLEST)
            if (steps <= FINAL_STEP * sizes).all():
                break
            steps = steps * COLLAPSE
        steps = np.maximum(steps, LEAST_STEP * abs(found.point))
    return found


def scan_axes(
    objective: Objective, encoding: Encoding, found: Candidate, count: int, rng: np.random.Generator
) -> Candidate:
    """Try ``count`` values across the range of each variable, and a closer set round the best."""
    size = len(found.point)
    axes = np.arange(size)

    def along_axes(fractions: Doubles) -> tuple[Doubles, Doubles]:
        trials = np.tile(found.point, (size, len(fractions), 1))
        trials[axes, :, axes] = encoding.points_at(fractions).T
        blocks = np.array_split(trials.reshape(-1, size), 1 + size * len(fractions) // BLOCK_ROWS)
        return trials, np.concatenate([objective(block) for block in blocks]).reshape(size, -1)

    coarse = (np.arange(count)[:, None] + rng.random(size)) / count
    centres = coarse[along_axes(coarse)[1].argmin(axis=1), axes]
    trials, values = along_axes(centres + np.linspace(-1, 1, FINE_SCAN)[:, None] / count)
    winners = trials[axes, values.argmin(axis=1), axes]
    # The best move alone, the best two together, and so on.
    rank = values.min(axis=1).argsort().argsort()
    joint = np.where(rank <= axes[:, None], winners, found.point)
    return best(found, fittest(joint, objective(joint)))


def descend(
    objective: Objective, found: Candidate, tolerance: float = 0, max_calls: int = 2000
) -> Candidate:
    """Run L-BFGS-B until a step gains no more than ``tolerance`` of the first value."""
    from scipy.optimize import minimize

    unit = abs(found.value) or 1
    lengths = objective.scale(found.point)
    lengths = np.where(lengths > 0, np.maximum(lengths, min(1, lengths.max())), 1)
    lengths = np.exp2(np.round(np.log2(lengths)))  # so that scaling does not round

    def value_and_slopes(scaled: Doubles) -> tuple[float, Doubles]:
        nonlocal found
        point = objective.clip(scaled * lengths)
        value, slopes = _gradient(objective, point)
        if not np.isfinite(value):  # a plateau above the start sends the line search back
            return 2, np.zeros(len(point))
        found = best(found, Candidate(float(value), point))
        return value / unit, np.where(np.isfinite(slopes), slopes * lengths / unit, 0)

    minimize(
        value_and_slopes,
        found.point / lengths,
        jac=True,
        method="L-BFGS-B",
        bounds=np.column_stack([objective.low, objective.high]) / lengths[:, None],
        options={"ftol": tolerance, "gtol": 0, "maxfun": max_calls, "maxcor": LBFGS_MEMORY},
    )
    return found


def _gradient(objective: Objective, point: Doubles) -> tuple[float, Doubles]:
    """Return the value and the slopes: a formula's own, or a callable's by central differences."""
    if objective.gradient:
        objective.evaluations += 1
        return objective.gradient(point)
    size = len(point)
    neighbours = objective.neighbours(point, DIFFERENCE_STEP * objective.scale(point))
    values = objective(np.vstack([point, neighbours]))
    widths = np.diag(neighbours[:size] - neighbours[size:])
    return values[0], (values[1 : size + 1] - values[size + 1 :]) / widths
