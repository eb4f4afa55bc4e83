"""One run of the classic search and of the hybrid one, and how runs are repeated."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .._numerics.progress import Progress
from .climbing import Candidate, best, descend, fittest, hill_climb, scan_axes
from .encoding import Encoding
from .evolution import GAOptions, evolve
from .objective import Objective

CLIMBERS = 3  # the best few individuals, which start the hill climb
PATIENCE = 50  # classic generations without progress, after which it starts
NO_PROGRESS = 1e-9  # a relative gain so small that the final polish will make it anyway
MAX_SCANS = 10  # turns of scanning and descending in one hybrid run
SAME_MINIMUM = 1e-6  # runs agree if they end this close, relative to the whole descent
BRIEF_TOLERANCE, BRIEF_CALLS = 1e-4, 20  # of a descent that only shows how deep a valley is
POLISH_STEP, POLISH_ROUNDS = 1e-4, 100  # of the last climb, which starts beside the minimum
WIDE_RANGE = 1e4  # half the runs search a wider range by its logarithm, to see its small values


def default_population(variable_count: int) -> int:
    """Return the size of the population, which is also the classic number of generations."""
    return 100 + 10 * variable_count


def classic(
    objective: Objective, encoding: Encoding, options: GAOptions, rng: Generator
) -> Iterator[Candidate]:
    """Evolve until the generations stop improving, then let the best few climb."""
    record = []
    for points, values in evolve(objective, encoding, options, rng):
        yield fittest(points, values)
        record.append(values.min())
        if len(record) > PATIENCE:
            gain = record[-PATIENCE - 1] - record[-1]
            if gain <= NO_PROGRESS * abs(record[-1]):
                break
    for row in np.unique(values, return_index=True)[1][:CLIMBERS]:
        yield hill_climb(objective, Candidate(values[row], points[row]))


def hybrid(
    objective: Objective, encoding: Encoding, options: GAOptions, rng: Generator
) -> Iterator[Candidate]:
    """Evolve, then take turns to descend and to scan the axes for a better valley."""
    generations = []
    for points, values in evolve(objective, encoding, options, rng):
        generations.append(fittest(points, values))
        yield generations[-1]
    first, found = generations[0], generations[-1]
    if math.isfinite(first.value):  # the population may have left a narrow valley for a wide one
        found = best(found, descend(objective, first, BRIEF_TOLERANCE, BRIEF_CALLS))
    start = found.value
    # A formula is cheaper than a callable, so it gets more values in all, and on each axis.
    total, least = (2048, 128) if objective.gradient else (512, 64)
    count = max(least, total // len(found.point))
    for turn in range(MAX_SCANS):
        scanned = scan_axes(objective, encoding, found, count, rng)
        has_gained = scanned.value < found.value - NO_PROGRESS * (start - found.value)
        if math.isinf(scanned.value) or (turn > 0 and not has_gained):
            break
        found = descend(objective, scanned, NO_PROGRESS)
        yield found


@dataclass(frozen=True)
class Schedule:
    """The runs of a search. After ``least_runs`` of them, it stops as soon as two agree."""

    is_classic: bool
    runs: list[GAOptions]
    least_runs: int
    decimals: int | None

    def search(
        self, objective: Objective, rng: Generator, show_progress: bool
    ) -> tuple[Candidate, list[float]]:
        """Return the best point, and the best value so far after each generation and finish."""
        method = classic if self.is_classic else hybrid
        found = Candidate(math.inf, objective.low)
        history: list[float] = []
        final_values: list[float] = []
        is_wide = objective.high - objective.low > WIDE_RANGE
        total = sum(options.generations for options in self.runs)
        with Progress("generations", total, shown=show_progress) as bar:
            for run, options in enumerate(self.runs):
                logarithmic = is_wide & (run % 4 > 1)
                encoding = Encoding(objective.low, objective.high, self.decimals, logarithmic)
                for step, candidate in enumerate(method(objective, encoding, options, rng)):
                    found = best(found, candidate)
                    history.append(found.value)
                    if step < options.generations:
                        bar.advance()
                final_values.append(candidate.value)
                margin = SAME_MINIMUM * (history[0] - found.value)
                agreed = sum(value - found.value <= margin < math.inf for value in final_values)
                if len(final_values) >= self.least_runs and agreed >= 2:
                    break
        if not self.is_classic and math.isfinite(found.value):  # the climb is for kinks and poles
            found = hill_climb(objective, descend(objective, found), POLISH_STEP, POLISH_ROUNDS)
        return found, [*history, found.value]
