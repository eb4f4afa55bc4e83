"""Average over the unit cube by scrambled Sobol points, with a standard error from repeats."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._numerics.doubles import Doubles
from ..._numerics.progress import Progress
from ...distributions.sampling.samplers import open_uniforms
from ...errors import Undecided

SCRAMBLINGS = 32
FIRST_POINTS = 256  # for each scrambling
MAX_WORK = 4e9  # points times their cost: about a minute
WISH_WORK = 4e7
LONG_WORK = 6e7  # from which the points grow by a quarter at most
# In more dimensions Sobol points are slow to scramble and no better than random ones.
MAX_SOBOL_DIMENSION = 500
FIRST_WIDE_POINTS, MAX_WIDE_WORK = 16, 3e8
SPARE_TOLERANCE = 2  # on one that is suggested: it is rounded, and the points grow by steps
HALF_CELL = 2.0**-31  # SciPy's points are multiples of 2**-30, and one may be 0
STOPPING_BIAS = 1.1  # stopping at the first small spread favours luck, and this makes up for it


class Goal(NamedTuple):
    """The standard error to reach: at most ``tolerance``, and at most ``relative`` of the value.

    ``offset`` is a part of the value that is not simulated, and ``spent`` is its error. ``wish`` is
    a further share of the value, which is pursued only while that is quick.
    """

    tolerance: float
    relative: float | None = None
    offset: float = 0.0
    spent: float = 0.0
    wish: float = 0.0

    def is_met(self, value: float, error: float) -> bool:
        """Whether an estimate is good enough."""
        return error <= self.at(value)

    def at(self, value: float) -> float:
        """Return the standard error that an estimate of this value must reach."""
        if self.relative is None:
            return self.tolerance - self.spent
        return min(self.tolerance, self.relative * abs(self.offset + value)) - self.spent


def points_at_once(cost: int) -> int:
    """Return a power of two: so many points stay in the cache, or at worst in the memory."""
    return 2 ** max(8, 16 - math.ceil(math.log2(cost)) // 2)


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
    is about ``bound`` at most, so the standard error is never put below that, or the largest value
    seen, over their number. ``cost`` is about the operations that one point takes.
    """
    is_wide = dimension > MAX_SOBOL_DIMENSION
    sources = [uniform_source(dimension, stream) for stream in rng.spawn(SCRAMBLINGS)]
    block, sums, count = points_at_once(cost), np.zeros(SCRAMBLINGS), 0
    fresh = FIRST_WIDE_POINTS if is_wide else FIRST_POINTS
    max_work = min(max_work, MAX_WIDE_WORK) if is_wide else max_work
    with Progress("simulation") as bar:
        while True:
            step = min(fresh, block)
            together = min(block // step, SCRAMBLINGS)
            for first in range(0, SCRAMBLINGS, together):
                chosen = slice(first, first + together)
                for _ in range(fresh // step):
                    uniforms = np.concatenate([source(step) for source in sources[chosen]])
                    values = integrand(uniforms.T).reshape(together, -1)
                    sums[chosen] += values.sum(axis=1)
                    bound = max(bound, float(values.max()))
                    bar.advance(values.size)
            count += fresh
            mean, points = float(sums.mean() / count), count * SCRAMBLINGS
            spread = _deviation(sums) / count / math.sqrt(SCRAMBLINGS)
            error = math.hypot(STOPPING_BIAS * spread, bound / points)
            fresh = count  # doubling keeps the balance of the points
            if points * cost > LONG_WORK:  # but would waste up to half the time
                fresh = 1 << max(count.bit_length() - 3, 0)
            is_met = goal.is_met(mean, error)
            wanted = goal.wish * abs(goal.offset + mean) if is_met else goal.at(mean)
            if error <= wanted:
                return mean, error
            growth = max(1 + fresh / count, _least_growth(wanted, error, is_wide))
            if growth * points * cost <= (WISH_WORK if is_met else max_work):
                continue
            if is_met:
                return mean, error
            reachable = error * min(1, math.sqrt(points * cost / max_work)) + goal.spent
            raise Undecided(
                f"a standard error of {wanted + goal.spent:.2g} is past the work limit; so far "
                f"the estimate is {goal.offset + mean:.6g} with {error + goal.spent:.2g}. "
                f"Ask for a larger tolerance, such as {SPARE_TOLERANCE * reachable:.1g}"
            )


def uniform_source(dimension: int, rng: np.random.Generator) -> Callable[[int], Doubles]:
    """Return a function that gives so many further rows of uniform numbers."""
    if dimension > MAX_SOBOL_DIMENSION:
        return lambda count: open_uniforms((count, dimension), rng)
    from scipy.stats import qmc

    engine = qmc.Sobol(dimension, rng=rng)
    return lambda count: engine.random(count) + HALF_CELL


def _least_growth(wanted: float, error: float, is_wide: bool) -> float:
    """Return the least factor on the points that may bring an error down to one that is wanted."""
    if not (wanted > 0 and math.isfinite(error)):
        return math.inf
    shortfall = error / wanted
    return shortfall * shortfall if is_wide else shortfall


def _deviation(values: Doubles) -> float:
    """Return the sample standard deviation, even of values whose squares underflow."""
    return math.hypot(*(values - values.mean())) / math.sqrt(len(values) - 1)
