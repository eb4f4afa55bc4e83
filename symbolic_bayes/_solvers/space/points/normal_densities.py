"""The log densities of normal classes at arrays of points: in doubles, in pairs, and exactly."""

from collections.abc import Sequence

import numpy as np

from ...._exact.quantities import ONE, ZERO, Value, exp, less, log, to_double
from ...._inputs.shortest import decimal_remainders
from ...._inputs.tables import PointArray
from ...._inputs.values import to_value
from ...._numerics import EPSILON, arb, precision
from ...._numerics.caching import cached_property
from ...._numerics.doubles import Doubles, Indices
from ....distributions.multivariate.normal import MultivariateNormal
from ....errors import InvalidInput
from ...pointwise import FEW_ROWS, TRUSTED_ERROR
from ...spec import ProblemSpec
from ..rule import TIE_ULPS, Rule, least
from ..standardising import location_error
from .log_densities import NEGLIGIBLE_ERROR, LogDensities
from .precise_normals import BITS, PreciseNormal

REMAINDER_ERROR = 1e-11  # of a decimal remainder, in units of the last place of its double
MAX_CHOLESKY_LOSS = 1e3  # the root of the inflation beyond which whitening is exact
MAX_EXACT_DIMENSION = 40  # beyond it, the exact inverse of a computed covariance takes seconds
MAX_EXACT_WORK = 100_000  # products of long fractions: about a second
NEGLIGIBLE_LOG = -(10**6)  # a class this far behind the best bears on no decision
TIE_BITS = 200  # in balls, log densities that agree to so many binary places are tied


class NormalLogDensities(LogDensities):
    """Normal classes, whose rounding has a bound, and whose exact values are quick."""

    classes: Sequence[MultivariateNormal]

    def __init__(self, spec: ProblemSpec, origin: Doubles | None = None) -> None:
        super().__init__(spec, origin)
        self.unmoved = [law for law in spec.classes if isinstance(law, MultivariateNormal)]
        laws = [self.classes[i].reduced for i in self.possible if self.classes[i].rank]
        self.location_error = max(map(location_error, laws), default=0.0)
        if self.origin is not None:
            lost = max(location_error(self.unmoved[i]) for i in self.possible)
            self.location_error += REMAINDER_ERROR * lost
        inflation = max((law.whitening.inflation for law in laws), default=1.0)
        self.condition = inflation**0.5
        if spec.dimension > MAX_EXACT_DIMENSION:  # even a thin class is then whitened in doubles
            self.condition = max(self.condition, inflation / MAX_CHOLESKY_LOSS)
        self.tie_margin = min(self.condition, MAX_CHOLESKY_LOSS) * TIE_ULPS / 4
        self.is_slow = spec.dimension > MAX_EXACT_DIMENSION and any(law.is_rounded for law in laws)
        # With this added, -2 log(prior * density) is at least the squared Mahalanobis distance.
        self.size = max((abs(law.whitening.log_determinant) for law in laws), default=0.0)
        self.size += spec.dimension

    def _is_far(self, probes: Doubles) -> bool:
        return self.location_error > NEGLIGIBLE_ERROR

    def rounding(self, points: PointArray, offsets: Doubles, top: Doubles) -> Doubles:
        # A point that is off by e deviations changes half its squared distance d**2 by d*e.
        squares = 2 * np.abs(top) + self.size
        return 2 * (EPSILON * self.condition * squares + self.location_error * np.sqrt(squares))

    def tolerance(self, points: PointArray) -> float:
        """Where exact work is slow, allow each coordinate its own rounding."""
        dimension = self.spec.dimension
        if self.is_slow or len(points) * dimension**2 > MAX_EXACT_WORK:
            return TRUSTED_ERROR * dimension
        return TRUSTED_ERROR

    def _present(self, points: PointArray, row: int, logs: Doubles) -> list[int]:
        """Return the classes of least rank that hold a point; of several flats, the nearest."""
        classes, point = self.unmoved, np.array(points.exact(row), object)
        present = [i for i in self.possible if logs[i] > -np.inf or not classes[i].is_singular]
        if not present:
            shown = f"point {row}, {points.values[row].tolist()!r:.100}"
            raise InvalidInput(f"{shown}, has no density under any class; leave it out")
        rank = min(classes[i].rank for i in present)
        present = [i for i in present if classes[i].rank == rank]
        distances = {i: _off_flat(classes[self.flats[i]], point) for i in present}
        nearest = distances[least(present, distances)]
        return [i for i in present if not less(nearest, distances[i])]

    @cached_property
    def _precise(self) -> dict[int, PreciseNormal]:
        classes, priors = self.unmoved, self.spec.priors
        return {i: PreciseNormal(classes[i], priors[i]) for i in self.possible if classes[i].rank}

    def sharpen(self, points: PointArray, rows: slice, doubtful: Indices, logs: Doubles) -> Indices:
        if len(doubtful) <= FEW_ROWS:
            return doubtful
        claims, sizes = logs[:, doubtful] > -np.inf, 2 * np.abs(logs[:, doubtful].max(axis=0))
        sizes += self.size
        # A point's remainder is known less well than pairs add and multiply.
        values, error = points.values[rows][doubtful], np.zeros(len(doubtful))
        for i, law in self._precise.items():
            reach = np.abs(values[:, law.axes]) @ np.abs(self.unmoved[i].reduced.whitening.matrix).T
            error = np.maximum(error, REMAINDER_ERROR * EPSILON * reach.sum(axis=1))
        error *= np.sqrt(sizes)
        is_held = (error < TRUSTED_ERROR) & ~self.on_several_flats(logs[:, doubtful])
        is_held &= ~np.isin(rows.start + doubtful, points.rounded)
        is_held &= claims[list(self._precise)].any(axis=0)
        values = values[is_held]
        exact = values, decimal_remainders(values)
        high, low = np.zeros((2, len(logs), len(values)))
        for i, law in self._precise.items():
            high[i], low[i] = law.in_pairs(exact)
        high[~claims[:, is_held]] = -np.inf
        best = high.argmax(axis=0), np.arange(len(values))
        logs[:, doubtful[is_held]] = (high - high[best]) + (low - low[best])
        return doubtful[~is_held]

    def _exact_log_odds(self, points: PointArray, row: int, logs: Doubles) -> dict[int, Value]:
        """Return log(prior * density) less its maximum, for the classes that bear on a point."""
        classes, priors, present = self.unmoved, self.spec.priors, self._present(points, row, logs)
        point, rank = np.array(points.exact(row), object), classes[present[0]].rank
        if self.is_slow and rank:
            balls = {i: self._precise[i].in_balls(points.exact(row)) for i in present}
            top = max(ball.mid() for ball in balls.values())
            return {i: _rounded_gap(ball, top) for i, ball in balls.items()}
        squares, heights = {}, {}  # the squares of the distance, and of the weighted peak density
        for i in present:
            squares[i], heights[i] = ZERO, priors[i] * priors[i]
            if rank:
                law = classes[i].reduced
                gap = point[list(classes[i].independent_axes)] - law.mean_values
                squares[i] = gap @ (law.precision_values @ gap)
                heights[i] = heights[i] / law.determinant

        def log_odds(i: int, j: int) -> Value:
            return (log(ONE * heights[i] / heights[j]) - (squares[i] - squares[j])) / 2

        best = present[0]
        for i in present[1:]:
            if less(ZERO, log_odds(i, best)):
                best = i
        return {i: ZERO if i == best else log_odds(i, best) for i in present}

    def decision(self, points: PointArray, row: int, logs: Doubles, rule: Rule) -> int:
        odds = self._exact_log_odds(points, row, logs)
        if self.spec.costs.is_plain:
            return next(i for i, value in odds.items() if not less(value, ZERO))
        floor = to_value(NEGLIGIBLE_LOG)
        weights = [exp(floor if less(value, floor) else value) for value in odds.values()]
        return least(range(rule.decision_count), np.array(weights) @ rule.costs[list(odds)])

    def log_odds(self, points: PointArray, row: int, logs: Doubles) -> Doubles:
        found = np.full(len(logs), -np.inf)
        for i, value in self._exact_log_odds(points, row, logs).items():
            found[i] = to_double(value)
        return found


def _off_flat(law: MultivariateNormal, point: np.ndarray) -> Value:
    """Return the sum of the squares by which a point's dependent coordinates miss the support."""
    if not law.is_singular:
        return ZERO
    gap, axes = point - law.mean_values, list(law.independent_axes)
    misses = np.delete(gap, axes) - (law.slopes @ gap[axes] if axes else ZERO)
    return misses @ misses


def _rounded_gap(ball: arb, top: arb) -> Value:
    with precision(BITS):
        gap = (ball - top).mid()
    return ZERO if abs(gap) < 2.0**-TIE_BITS else gap.fmpq()
