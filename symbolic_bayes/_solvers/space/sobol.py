"""Average over the unit cube by scrambled Sobol points, with a standard error from repeats."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import Undecided

Doubles = NDArray[np.float64]
SCRAMBLINGS = 32
FIRST_POINTS = 256  # for each scrambling
MAX_WORK = 4e9  # points times their cost: about a minute
HALF_CELL = 2.0**-31  # SciPy's points are multiples of 2**-30, and one may be 0
STOPPING_BIAS = 1.1  # stopping at the first small spread favours luck, and this makes up for it


class Goal(NamedTuple):
    """The standard error to reach: at most ``tolerance``, and at most ``relative`` of the value.

    ``offset`` is a part of the value that is not simulated, and ``spent`` is its error.
    """

    tolerance: float
    relative: float | None = None
    offset: float = 0.0
    spent: float = 0.0

    def at(self, value: float) -> float:
        """Return the standard error that an estimate of this value must reach."""
        if self.relative is None:
            return self.tolerance - self.spent
        return min(self.tolerance, self.relative * abs(self.offset + value)) - self.spent


def average(
    integrand: Callable[[Doubles], Doubles],
    dimension: int,
    bound: float,
    cost: int,
    goal: Goal,
    rng: np.random.Generator,
    max_work: float = MAX_WORK,
) -> tuple[float, float]:
    """Return the mean of a function of columns of uniform numbers, and its standard error.

    A region that no point has hit may have a volume of about one over their number. The function
    is about ``bound`` at most, so the standard error is never put below ``bound`` over that number.
    ``cost`` is about the operations that one point takes.
    """
    from scipy.stats import qmc

    engines = [qmc.Sobol(dimension, rng=stream) for stream in rng.spawn(SCRAMBLINGS)]
    block = 2 ** max(8, 16 - math.ceil(math.log2(cost)) // 2)  # points that stay in the cache
    sums, count = np.zeros(SCRAMBLINGS), 0
    while True:
        fresh = max(count, FIRST_POINTS)  # doubling keeps the balance of the points
        step = min(fresh, block)
        together = min(block // step, SCRAMBLINGS)
        for first in range(0, SCRAMBLINGS, together):
            chosen = slice(first, first + together)
            for _ in range(fresh // step):
                uniforms = np.concatenate([engine.random(step) for engine in engines[chosen]])
                sums[chosen] += integrand(uniforms.T + HALF_CELL).reshape(together, -1).sum(axis=1)
        count += fresh
        mean, points = float(sums.mean() / count), count * SCRAMBLINGS
        spread = _deviation(sums) / count / math.sqrt(SCRAMBLINGS)
        error, wanted = math.hypot(STOPPING_BIAS * spread, bound / points), goal.at(mean)
        if error <= wanted:
            return mean, error
        if not max(2 * wanted, error) * points * cost <= max_work * wanted:
            raise Undecided(
                f"a standard error of {wanted + goal.spent:.2g} is past the work limit; so far the "
                f"estimate is {goal.offset + mean:.6g} with {error + goal.spent:.2g}. Ask for a "
                "larger tolerance"
            )


def _deviation(values: Doubles) -> float:
    """Return the sample standard deviation, even of values whose squares underflow."""
    return math.hypot(*(values - values.mean())) / math.sqrt(len(values) - 1)
