"""Search the nonlinear parameters: genetic runs give starts, and damped steps bring them down."""

import numpy as np
from numpy.random import Generator

from .._numerics.doubles import Doubles
from .._numerics.progress import progress
from ..genetic.encoding import Encoding
from ..genetic.evolution import GAOptions, Indices, evolve
from .guesses import points_on
from .projection import VariableProjection

CANDIDATES = 24  # brought down together
ROUGH_STEPS, ROUGH_TOLERANCE = 40, 1e-8  # enough to tell one valley from another
REDRAWS, REDRAW_ROUNDS = 400, 4
DISTINCT_PLACES = 4  # sums of squares whose logarithms agree to these decimals are one valley
SAME_MINIMUM = 1e-6  # relative; well above ROUGH_TOLERANCE
AGREEING_RUNS = 3


def search(
    objective: VariableProjection, grids: list[Doubles], rng: Generator
) -> tuple[Doubles, Doubles, list[float]]:
    """Restart until several runs end at one least value.

    Return the candidates, best first, their sums of squares, and the least so far at each stage.
    """
    size = len(grids)
    encoding = Encoding(np.zeros(size), np.ones(size))
    options = GAOptions(population=60 + 20 * size, generations=2 + 2 * size)
    least_runs, most_runs = 3 + size // 2, 12 + 4 * size

    def rss_at(fractions: Doubles) -> Doubles:
        return objective.project(points_on(grids, fractions))[1]

    runs: list[tuple[Doubles, Doubles]] = []
    history: list[float] = []
    for _ in progress(range(most_runs), "searches"):
        generations = list(evolve(rss_at, encoding, options, rng))
        history += [values.min() for _, values in generations]
        starts = [
            fractions[lowest_distinct(values, CANDIDATES // 2)]
            for fractions, values in (generations[0], generations[-1])
        ]
        runs.append(_improved(objective, points_on(grids, np.vstack(starts)), grids, rng))
        minima = np.array([rss.min() for _, rss in runs])
        history.append(minima[-1])
        agreeing = np.sum(minima < minima.min() * (1 + SAME_MINIMUM) + objective.noise)
        if len(runs) >= least_runs and agreeing >= AGREEING_RUNS:
            break
    points, rss = (np.concatenate(parts) for parts in zip(*runs))
    return points[rss.argsort()], np.sort(rss), list(np.minimum.accumulate(history))


def _improved(
    objective: VariableProjection, starts: Doubles, grids: list[Doubles], rng: Generator
) -> tuple[Doubles, Doubles]:
    """Descend; then redraw one or two parameters of the best point, to move a peak or a period."""
    size, rows = len(grids), np.arange(REDRAWS)
    points, rss = objective.descend(starts, ROUGH_STEPS, ROUGH_TOLERANCE)
    for _ in range(REDRAW_ROUNDS):
        is_redrawn = rng.random((REDRAWS, size)) < 0.5 / size
        is_redrawn[rows, rows % size] = True
        drawn = points_on(grids, rng.random((REDRAWS, size)))
        trials = np.where(is_redrawn, drawn, points[rss.argmin(), :size])
        chosen = trials[lowest_distinct(objective.project(trials)[1], CANDIDATES // 2)]
        more_points, more_rss = objective.descend(chosen, ROUGH_STEPS, ROUGH_TOLERANCE)
        has_gained = more_rss.min() < rss.min() * (1 - 10.0**-DISTINCT_PLACES)
        points, rss = np.vstack([points, more_points]), np.concatenate([rss, more_rss])
        if not has_gained:
            break
    return points, rss


def lowest_distinct(values: Doubles, count: int) -> Indices:
    """Return the positions of the lowest values, one for each that differs."""
    return np.unique(np.log(values).round(DISTINCT_PLACES), return_index=True)[1][:count]
