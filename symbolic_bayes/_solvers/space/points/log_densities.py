"""Log densities at arrays of points: in doubles, with a bound on their rounding, and exactly."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Self, TypeVar

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr

from ...._exact.quantities import to_double, to_expr
from ...._inputs.shortest import decimal_remainders
from ...._inputs.tables import PointArray
from ...._inputs.values import to_value
from ...._numerics import EPSILON
from ...._numerics.doubles import Doubles, Indices
from ....distributions.distribution import Distribution
from ....errors import InvalidInput, NoClosedForm
from ...pointwise import FEW_ROWS, LOG_OF_SMALLEST, TRUSTED_ERROR, decision_at, posterior_at
from ...spec import ProblemSpec
from ..reduction import by_support
from ..rule import TIE_ULPS, Rule, least

Result = TypeVar("Result")
NEGLIGIBLE_ERROR = TRUSTED_ERROR / 100  # at a few points; others may be further out
MAX_CONTIGUOUS = 30  # in more dimensions, BLAS reads the transposed points as quickly as a copy
PROBES = 32  # points of a block at which the effect of rounding is tried first


class LogDensities(ABC):
    """``logs`` always has a row for each class and holds log(prior * density), from doubles.

    If there is an ``origin``, doubles measure the points from it, and ``classes`` are moved too.
    """

    tie_margin = 1.0  # how many times the usual rounding the worst case may be
    may_tie_over_regions = False

    def __init__(self, spec: ProblemSpec, origin: Doubles | None = None) -> None:
        self.spec, self.origin = spec, origin
        self.classes: Sequence[Distribution] = spec.classes
        self.possible = [i for i, prior in enumerate(spec.priors) if prior != 0]
        self.flats = np.zeros(len(self.classes), int)  # the first class with the same support
        self.has_singular = any(law.is_singular for law in self.classes)
        others = by_support(self.classes)[1:] if self.has_singular else []
        for members in others:
            self.flats[members] = members[0]
        self.has_several_flats = bool(others)
        if origin is not None:
            self._exact_origin = np.array(list(map(to_value, origin.tolist())), object)
            self.classes = tuple(law.shifted(list(self._exact_origin)) for law in spec.classes)

    def near(self, points: PointArray) -> Self:
        """Return this object, or one with its origin among the points if that would gain digits."""
        if len(points) <= FEW_ROWS or self.has_singular:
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

    def offsets(self, points: PointArray, rows: slice) -> Doubles:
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
    def rounding(self, points: PointArray, offsets: Doubles, top: Doubles) -> Doubles:
        """Return about the error of the leading ``logs``; not finite unless their ``top`` is."""

    def tolerance(self, points: PointArray) -> float:
        """Return the rounding of a log density beyond which a point is unsure."""
        return TRUSTED_ERROR

    def on_several_flats(self, logs: Doubles) -> NDArray[np.bool_]:
        """Return which points doubles put on the supports of classes that are never confused."""
        flats = np.broadcast_to(self.flats[:, None], logs.shape)
        claims = logs > -np.inf
        lowest = flats.min(axis=0, where=claims, initial=len(flats))
        return lowest < flats.max(axis=0, where=claims, initial=0)

    def sharpen(self, points: PointArray, rows: slice, doubtful: Indices, logs: Doubles) -> Indices:
        """Correct the ``logs`` of many doubtful points, up to a constant. Return the rest."""
        return doubtful

    @abstractmethod
    def decision(self, points: PointArray, row: int, logs: Doubles, rule: Rule) -> int:
        """Return the exact decision at one point."""

    @abstractmethod
    def log_odds(self, points: PointArray, row: int, logs: Doubles) -> Doubles:
        """Return the log posteriors at one point, up to a constant, each rounded only once."""


def _probes(values: Doubles) -> Doubles:
    return values[:: math.ceil(len(values) / PROBES)]


class AnyLogDensities(LogDensities):
    """Any classes. Rounding is measured by moving the points to neighbouring doubles."""

    tie_margin = TIE_ULPS / 4
    may_tie_over_regions = True
    _last_verdict = b"", False  # a single block has the probes that chose the origin

    def _is_far(self, probes: Doubles) -> bool:
        key, is_far = self._last_verdict
        if key != probes.tobytes():
            is_far = not self._movement(probes).max() < NEGLIGIBLE_ERROR
            self._last_verdict = probes.tobytes(), is_far
        return is_far

    def rounding(self, points: PointArray, offsets: Doubles, top: Doubles) -> Doubles:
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

    def decision(self, points: PointArray, row: int, logs: Doubles, rule: Rule) -> int:
        if (pole := self._only_pole(points, row, logs)) is not None:
            return least(range(rule.decision_count), rule.costs[pole])
        return self._exactly(decision_at, points, row)

    def log_odds(self, points: PointArray, row: int, logs: Doubles) -> Doubles:
        if (pole := self._only_pole(points, row, logs)) is not None:
            return np.where(np.arange(len(logs)) == pole, 0.0, -np.inf)
        return np.log([float(sympy.N(p, 20)) for p in self._exactly(posterior_at, points, row)])

    def _only_pole(self, points: PointArray, row: int, logs: Doubles) -> int | None:
        poles = np.flatnonzero(logs == np.inf)
        return int(poles[0]) if len(poles) == 1 and row not in points.rounded else None

    def _exactly(
        self, job: Callable[[ProblemSpec, list[Expr]], Result], points: PointArray, row: int
    ) -> Result:
        try:
            return job(self.spec, list(map(to_expr, points.exact(row))))
        except InvalidInput as refusal:
            raise InvalidInput(f"point {row}: {refusal}") from None
