"""Log densities at arrays of points: in doubles, with a bound on their rounding, and exactly."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Self, TypeVar, cast

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr

from ..._exact.quantities import ONE, ZERO, Value, exp, less, log, to_double, to_expr
from ..._inputs.shortest import decimal_remainders
from ..._inputs.tables import Points
from ..._inputs.values import to_value
from ..._numerics.arithmetic import EPSILON
from ...distributions.distribution import Distribution
from ...distributions.multivariate.normal import MultivariateNormal
from ...distributions.samplers import Doubles
from ...errors import InvalidInput, NoClosedForm
from ..line.posteriors import FEW_ROWS, LOG_OF_SMALLEST, TRUSTED_ERROR
from ..pointwise import decision_at, posterior_at
from ..spec import ProblemSpec
from .rule import TIE_ULPS, Rule, least
from .standardising import location_error

Rows = NDArray[np.intp]
Result = TypeVar("Result")
REMAINDER_ERROR = 1e-11  # of a decimal remainder, in units of the last place of its double
NEGLIGIBLE_ERROR = TRUSTED_ERROR / 100  # at a few points; others may be further out
MAX_CONTIGUOUS = 30  # in more dimensions, BLAS reads the transposed points as quickly as a copy
MAX_CHOLESKY_LOSS = 1e3  # the root of the inflation beyond which whitening is exact
MAX_EXACT_DIMENSION = 40  # beyond it, the exact inverse of a computed covariance takes seconds
MAX_EXACT_WORK = 100_000  # products of long fractions: about a second
NEGLIGIBLE_LOG = -(10**6)  # a class this far behind the best bears on no decision
PROBES = 32  # points of a block at which the effect of rounding is tried first
MAX_NEAR_TIES = 32  # in a block; if more points are within rounding of a tie, a region is tied


class LogDensities(ABC):
    """``logs`` always has a row for each class and holds log(prior * density), from doubles.

    If there is an ``origin``, doubles measure the points from it, and ``classes`` are moved too.
    """

    tie_margin = 1.0  # how many times the usual rounding the worst case may be

    def __init__(self, spec: ProblemSpec, origin: Doubles | None = None) -> None:
        self.spec, self.origin = spec, origin
        self.classes: Sequence[Distribution] = spec.classes
        self.possible = [i for i, prior in enumerate(spec.priors) if prior != 0]
        if origin is not None:
            self._exact_origin = np.array(list(map(to_value, origin.tolist())), object)
            self.classes = tuple(law.shifted(list(self._exact_origin)) for law in spec.classes)

    def near(self, points: Points) -> Self:
        """Return this object, or one with its origin among the points if that would gain digits."""
        if len(points) <= FEW_ROWS or any(law.is_singular for law in self.classes):
            return self
        probes = _probes(points.values)
        if not self._is_far(probes):
            return self
        origin = np.sort(probes, axis=0)[len(probes) // 2]
        origin[list(self.classes[0].discrete_axes)] = 0
        try:
            return type(self)(self.spec, origin)
        except NoClosedForm:  # a class that cannot be moved
            return self

    @abstractmethod
    def _is_far(self, probes: Doubles) -> bool:
        """Whether the rounding of points like these would show in a posterior."""

    def offsets(self, points: Points, rows: slice) -> Doubles:
        """Return some points less the origin, each rounded only once."""
        values = points.values[rows]
        if self.origin is None:
            return values
        remainders = decimal_remainders(values) - decimal_remainders(self.origin)
        offsets = (values - self.origin) + remainders
        first, last = np.searchsorted(points.rounded, [rows.start, rows.stop])
        for row in points.rounded[first:last]:
            offsets[row - rows.start] = list(map(to_double, points.exact(row) - self._exact_origin))
        return offsets

    def in_doubles(self, offsets: Doubles) -> Doubles:
        """Return the log densities, with a row for each class; 0 for a class of prior 0."""
        is_wide = offsets.shape[1] > MAX_CONTIGUOUS
        columns = offsets.T if is_wide else np.ascontiguousarray(offsets.T)
        logs = np.zeros((len(self.classes), len(offsets)))
        for i in self.possible:
            logs[i] = self.classes[i].log_densities(columns)
        return logs

    @abstractmethod
    def rounding(self, points: Points, offsets: Doubles, top: Doubles) -> Doubles:
        """Return about the error of the leading ``logs``; not finite unless their ``top`` is."""

    def tolerance(self, points: Points) -> float:
        """Return the rounding of a log density beyond which a point is unsure."""
        return TRUSTED_ERROR

    def worth_redoing(
        self, points: Points, rows: slice, doubtful: Rows, unsure: NDArray[np.bool_]
    ) -> Iterator[Rows]:
        """Yield the doubtful points of a block, with equal points together."""
        if points.rounded or len(doubtful) < 2:
            yield from doubtful[:, None]
            return
        labels = np.unique(points.values[rows][doubtful], axis=0, return_inverse=True)[1].ravel()
        order = np.argsort(labels, kind="stable")
        yield from np.split(doubtful[order], np.cumsum(np.bincount(labels))[:-1])

    @abstractmethod
    def decision(self, points: Points, row: int, logs: Doubles, rule: Rule) -> int:
        """Return the exact decision at one point."""

    @abstractmethod
    def log_odds(self, points: Points, row: int, logs: Doubles) -> Doubles:
        """Return the log posteriors at one point, up to a constant, each rounded only once."""


def _no_density(
    points: Points, row: int, cause: str = "no density under any class"
) -> InvalidInput:
    shown = points.values[row].tolist()
    return InvalidInput(f"point {row}, {shown!r:.100}, has {cause}; leave it out")


def _probes(values: Doubles) -> Doubles:
    return values[:: math.ceil(len(values) / PROBES)]


class NormalLogDensities(LogDensities):
    """Normal classes, whose rounding has a bound, and whose exact values are quick."""

    classes: Sequence[MultivariateNormal]

    def __init__(self, spec: ProblemSpec, origin: Doubles | None = None) -> None:
        super().__init__(spec, origin)
        self.unmoved = cast(Sequence[MultivariateNormal], spec.classes)
        laws = [self.classes[i].reduced for i in self.possible if self.classes[i].rank]
        self.location_error = max(map(location_error, laws), default=0.0)
        if self.origin is not None:
            lost = max(location_error(self.unmoved[i]) for i in self.possible)
            self.location_error += REMAINDER_ERROR * lost
        self.condition = max((law.whitening.inflation for law in laws), default=1.0) ** 0.5
        self.tie_margin = min(self.condition, MAX_CHOLESKY_LOSS) * TIE_ULPS / 4
        self.is_slow = spec.dimension > MAX_EXACT_DIMENSION and any(law.is_rounded for law in laws)
        if self.is_slow:  # near ties are then left to the doubles, so they must be rare
            self.tie_margin = 1 / self.condition
        # With this added, -2 log(prior * density) is at least the squared Mahalanobis distance.
        self.size = max((abs(law.whitening.log_determinant) for law in laws), default=0.0)
        self.size += spec.dimension

    def _is_far(self, probes: Doubles) -> bool:
        return self.location_error > NEGLIGIBLE_ERROR

    def rounding(self, points: Points, offsets: Doubles, top: Doubles) -> Doubles:
        # A point that is off by e deviations changes half its squared distance d**2 by d*e.
        squares = 2 * np.abs(top) + self.size
        return 2 * (EPSILON * self.condition * squares + self.location_error * np.sqrt(squares))

    def tolerance(self, points: Points) -> float:
        """Where exact work is slow, allow what the last bit of a point does to a thin class."""
        dimension = self.spec.dimension
        if self.is_slow or len(points) * dimension**2 > MAX_EXACT_WORK:
            return TRUSTED_ERROR * self.condition * dimension
        return TRUSTED_ERROR

    def worth_redoing(
        self, points: Points, rows: slice, doubtful: Rows, unsure: NDArray[np.bool_]
    ) -> Iterator[Rows]:
        chosen = doubtful[unsure[doubtful]] if self.is_slow else doubtful
        return super().worth_redoing(points, rows, chosen, unsure)

    def _exact_log_odds(self, points: Points, row: int, logs: Doubles) -> dict[int, Value]:
        """Return log(prior * density) less its maximum, for the classes that bear on a point."""
        classes, priors = self.unmoved, self.spec.priors
        present = [i for i in self.possible if logs[i] > -np.inf or not classes[i].is_singular]
        if not present:
            raise _no_density(points, row)
        rank = min(classes[i].rank for i in present)
        present = [i for i in present if classes[i].rank == rank]
        point = np.array(points.exact(row), object)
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

    def decision(self, points: Points, row: int, logs: Doubles, rule: Rule) -> int:
        odds = self._exact_log_odds(points, row, logs)
        if self.spec.costs.is_plain:
            return next(i for i, value in odds.items() if not less(value, ZERO))
        floor = to_value(NEGLIGIBLE_LOG)
        weights = [exp(floor if less(value, floor) else value) for value in odds.values()]
        return least(range(rule.decision_count), np.array(weights) @ rule.costs[list(odds)])

    def log_odds(self, points: Points, row: int, logs: Doubles) -> Doubles:
        found = np.full(len(logs), -np.inf)
        for i, value in self._exact_log_odds(points, row, logs).items():
            found[i] = to_double(value)
        return found


class AnyLogDensities(LogDensities):
    """Any classes. Rounding is measured by moving the points to neighbouring doubles."""

    tie_margin = TIE_ULPS / 4

    def _is_far(self, probes: Doubles) -> bool:
        return not self._movement(probes).max() < NEGLIGIBLE_ERROR

    def rounding(self, points: Points, offsets: Doubles, top: Doubles) -> Doubles:
        error = 4 * EPSILON * (np.abs(top) + 1)
        if points.rounded or self._is_far(_probes(offsets)):
            error += self._movement(offsets)
        return error

    def _movement(self, values: Doubles) -> Doubles:
        """Return how much the log densities that matter change with the last bit of each point."""
        steps = np.spacing(values)
        steps[:, list(self.classes[0].discrete_axes)] = 0
        steps[values == 0] = 0
        here = self.in_doubles(values)[self.possible]
        top, change = here.max(axis=0), np.zeros(len(values))
        alternating = (-1) ** np.arange(values.shape[1])
        for direction in (1, alternating):  # one alone might run along a level curve
            there = self.in_doubles(values + steps * direction)[self.possible]
            matters = np.maximum(here, there) > top + LOG_OF_SMALLEST
            change = np.maximum(change, np.abs(there - here).max(axis=0, where=matters, initial=0))
        return change

    def worth_redoing(
        self, points: Points, rows: slice, doubtful: Rows, unsure: NDArray[np.bool_]
    ) -> Iterator[Rows]:
        distinct = list(super().worth_redoing(points, rows, doubtful, unsure))
        is_tied_region = sum(not unsure[same[0]] for same in distinct) > MAX_NEAR_TIES
        return (same for same in distinct if unsure[same[0]] or not is_tied_region)

    def decision(self, points: Points, row: int, logs: Doubles, rule: Rule) -> int:
        if (pole := self._only_pole(points, row, logs)) is not None:
            return least(range(rule.decision_count), rule.costs[pole])
        return self._exactly(decision_at, points, row)

    def log_odds(self, points: Points, row: int, logs: Doubles) -> Doubles:
        if (pole := self._only_pole(points, row, logs)) is not None:
            return np.where(np.arange(len(logs)) == pole, 0.0, -np.inf)
        return np.log([float(sympy.N(p, 20)) for p in self._exactly(posterior_at, points, row)])

    def _only_pole(self, points: Points, row: int, logs: Doubles) -> int | None:
        poles = np.flatnonzero(logs == np.inf)
        return int(poles[0]) if len(poles) == 1 and row not in points.rounded else None

    def _exactly(
        self, job: Callable[[ProblemSpec, list[Expr]], Result], points: Points, row: int
    ) -> Result:
        try:
            return job(self.spec, list(map(to_expr, points.exact(row))))
        except InvalidInput as refusal:
            raise InvalidInput(f"point {row}: {refusal}") from None
