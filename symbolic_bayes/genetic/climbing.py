"""Improve one point: by a hill climb, by sweeps along whole ranges, or down the gradient."""

from typing import NamedTuple

import numpy as np

from .coding import SMALLEST, Code
from .objective import Objective

STRIDES = 2.0 ** np.arange(-1, 5)[:, None]


class Found(NamedTuple):
    """A point and its value. Take the better of several with ``best``."""

    value: float
    point: np.ndarray


def best(*found: Found) -> Found:
    """Return the first of those with the lowest value."""
    return min(found, key=lambda each: each.value)


def fittest(points: np.ndarray, values: np.ndarray) -> Found:
    """Return the row with the lowest value."""
    return Found(float(values.min()), points[values.argmin()])


def scale(objective: Objective, point: np.ndarray) -> np.ndarray:
    """Return a length for each variable: the size of its value, but no more than its range."""
    width = objective.high - objective.low
    return np.minimum(width, np.maximum(abs(point), np.minimum(1, 1e-3 * width)))


def hill_climb(
    objective: Objective, found: Found, first_step: float = 0.1, limit: int = 1000
) -> Found:
    """Step along each axis, and on along the recent path; shorten the steps that fail.

    This is Hooke and Jeeves's pattern search, with all the trials of a round in one array.
    """
    size, path = len(found.point), [found.point] * 8
    steps = first_step * scale(objective, found.point)
    for _ in range(limit):
        trials = (found.point + np.vstack([np.diag(steps), -np.diag(steps)])).clip(
            objective.low, objective.high
        )
        values = objective(trials)
        up, down = values[:size], values[size:]
        gains = np.minimum(up, down) < found.value
        if gains.any():
            move, drift = np.where(up < down, steps, -steps) * gains, found.point - path[-8]
            leaps = (found.point + np.vstack([STRIDES * move, STRIDES / 4 * drift])).clip(
                objective.low, objective.high
            )
            found = best(fittest(trials, values), fittest(leaps, objective(leaps)))
            path.append(found.point)
        elif (
            steps <= 1e-14 * np.minimum(scale(objective, found.point), abs(found.point) + SMALLEST)
        ).all():
            break
        steps = steps * np.where(gains, 1.5, 0.5 if gains.any() else 0.1)
        steps = np.maximum(steps, 1e-16 * abs(found.point))
    return found


def sweep(
    objective: Objective, code: Code, found: Found, count: int, rng: np.random.Generator
) -> Found:
    """Try ``count`` values across the whole range of each variable, and a closer set round the best."""
    size = len(found.point)

    def along_axes(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        trials = np.tile(found.point, (size, len(shares), 1))
        trials[np.arange(size), :, np.arange(size)] = code.place(shares).T
        blocks = np.array_split(trials.reshape(-1, size), 1 + size * len(shares) // 4096)
        return trials, np.concatenate([objective(block) for block in blocks]).reshape(size, -1)

    shares = (np.arange(count)[:, None] + rng.random(size)) / count
    centres = shares[along_axes(shares)[1].argmin(axis=1), np.arange(size)]
    trials, values = along_axes(centres + np.linspace(-1, 1, 17)[:, None] / count)
    winners, lowest = (
        trials[np.arange(size), values.argmin(axis=1), np.arange(size)],
        values.min(axis=1),
    )
    # The best move alone, the best two together, and so on.
    rank = lowest.argsort().argsort()
    joint = np.where(rank <= np.arange(size)[:, None], winners, found.point)
    return best(found, fittest(joint, objective(joint)))


def descend(objective: Objective, found: Found, tolerance: float = 0, limit: int = 2000) -> Found:
    """Run L-BFGS-B until a step gains no more than ``tolerance`` of the first value.

    A callable has no gradient, and gets central differences.
    """
    from scipy.optimize import minimize

    start, size, unit = found, len(found.point), abs(found.value) or 1
    lengths = scale(objective, found.point)
    lengths = 2.0 ** np.round(
        np.log2(np.where(lengths > 0, np.maximum(lengths, min(1, lengths.max())), 1))
    )

    def value_and_slopes(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal found
        point = (scaled * lengths).clip(objective.low, objective.high)
        if objective.gradient:
            objective.evaluations += 1
            value, slopes = objective.gradient(point)
        else:
            steps = np.diag(1e-7 * scale(objective, point))
            up, down = ((point + h).clip(objective.low, objective.high) for h in (steps, -steps))
            values = objective(np.vstack([point, up, down]))
            value, slopes = (
                values[0],
                (values[1 : size + 1] - values[size + 1 :]) / np.diag(up - down),
            )
        if not np.isfinite(value):  # a high plateau sends the line search back
            return 2, np.zeros(size)
        found = best(found, Found(float(value), point))
        return value / unit, np.where(np.isfinite(slopes), slopes * lengths / unit, 0)

    box = np.column_stack([objective.low, objective.high]) / lengths[:, None]
    options = {"ftol": tolerance, "gtol": 0, "maxfun": limit, "maxcor": 25}
    minimize(
        value_and_slopes,
        start.point / lengths,
        jac=True,
        method="L-BFGS-B",
        bounds=box,
        options=options,
    )
    return found
