"""Choose among the equal fits that a model's symmetries make, so that the answer is repeatable."""

from itertools import combinations

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Symbol

from .._numerics.doubles import Doubles
from .model import RegressionModel
from .projection import VariableProjection

EQUAL_RSS = 1e-9  # relative: well above what converged descents differ by
RANK_DIGITS = 5  # parameters are compared to these, so that rounding does not choose
BLOCK_ROWS = 4000  # on a longer table the trials are made a few at a time, to bound the memory


def is_as_good(
    rss: Doubles | float, least: float, objective: VariableProjection
) -> NDArray[np.bool_]:
    """Return whether each sum of squares is no larger than the least, but for rounding."""
    return np.asarray(rss <= least * (1 + EQUAL_RSS) + objective.noise)


def term_swaps(model: RegressionModel, nonlinear: list[Symbol]) -> list[list[int]]:
    """Return the positions of the parameters of each two terms that might be exchanged."""
    terms = (term for part in model.formula.atoms(sympy.Add) for term in part.args)
    groups = sorted({tuple(p for p in nonlinear if term.has(p)) for term in terms} - {()}, key=str)
    return [
        [nonlinear.index(parameter) for parameter in first + second]
        for first, second in combinations(groups, 2)
        if len(first) == len(second) and not set(first) & set(second)
    ]


def preferred(
    objective: VariableProjection, points: Doubles, box: Doubles, swaps: list[list[int]]
) -> Doubles:
    """Choose among equal fits and their images: in bounds, positive, small, and then ascending."""
    size = objective.nonlinear_count

    def rank(point: Doubles) -> tuple[float, ...]:
        nonlinear, linear = point[:size], point[size:]
        sizes = abs(nonlinear).sum(), *nonlinear
        return (
            int(np.sum((point < box[:, 0]) | (point > box[:, 1]))),
            int(np.sum(linear < 0)),
            int(np.sum(nonlinear < 0)),
            *(float(f"{x:.{RANK_DIGITS}g}") for x in sizes),
        )

    point = min(points, key=rank)
    least = objective.project(point[None])[1][0]
    for _ in range(4 * size):
        trials = _images(point, size, swaps)
        blocks = np.array_split(trials, min(len(trials), 1 + len(objective.target) // BLOCK_ROWS))
        others, rss = map(np.concatenate, zip(*map(objective.project, blocks)))
        chosen = min([point, *others[is_as_good(rss, least, objective)]], key=rank)
        if rank(chosen) == rank(point):
            break
        point = chosen
    return point


def _images(point: Doubles, size: int, swaps: list[list[int]]) -> Doubles:
    """Flip one sign or all, move a phase by half a turn, or swap two terms."""
    images = [
        np.where(axis, moved, kept)
        for kept in (point, -point)
        for moved in (-point, point + np.pi, np.pi - point)
        for axis in np.eye(size, len(point), dtype=bool)
    ]
    images.append(-point)
    for positions in swaps:
        swapped = point.copy()
        swapped[positions] = point[np.roll(positions, len(positions) // 2)]
        images.append(swapped)
    return np.array(images)
