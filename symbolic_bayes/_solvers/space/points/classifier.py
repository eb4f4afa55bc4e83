"""Decide arrays of points in several dimensions. A double means its shortest decimal.

As on the line, the least risk wins exactly, and a tie goes to the earliest decision. Log densities
are found in doubles, with a bound on their rounding. The few points that it leaves in doubt are
done again exactly.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...._exact.quantities import BASE_BITS, ONE, log, sign, to_double
from ...._inputs.tables import PointArray
from ...._numerics import precision
from ...._numerics.arithmetic import DOUBLES
from ...._numerics.caching import cached_property
from ...._numerics.doubles import Doubles, Indices
from ...._numerics.progress import progress
from ....distributions.multivariate.normal import MultivariateNormal
from ...pointwise import FEW_ROWS, LOG_OF_SMALLEST, TRUSTED_ERROR
from ...spec import ProblemSpec
from ..rule import Rule, first_reaching
from .log_densities import AnyLogDensities, LogDensities
from .normal_densities import NormalLogDensities

BLOCK = 1 << 15  # numbers at a time, which keeps the arrays in the cache
STEP = 1e-7  # of a point's size; rounding cannot hide what such a step off a boundary does
LEAST_BLOCK = 512  # points; with fewer, the time goes on calls


class SpaceClassifier:
    """Decisions and posteriors for a problem with no symbols. Build it at the base precision."""

    def __init__(self, spec: ProblemSpec, rule: Rule) -> None:
        self.spec, self.rule = spec, rule
        self.log_priors = np.array([to_double(log(q)) if sign(q) else -np.inf for q in spec.priors])
        self.ranks = np.array([law.rank for law in spec.classes])
        is_normal = all(isinstance(law, MultivariateNormal) for law in spec.classes)
        self.densities: LogDensities = (NormalLogDensities if is_normal else AnyLogDensities)(spec)

    @cached_property
    def _factors(self) -> Doubles:
        """The costs, for scores of log densities that already hold the priors."""
        rule = self.rule
        return Rule(np.full(len(rule.priors), ONE), rule.costs, rule.own).factors(DOUBLES)

    def _blocks(self, points: PointArray) -> Iterator[tuple[slice, Doubles, Doubles, Doubles]]:
        """Yield rows, log(prior * density) for each class, its maximum, and a bound on rounding."""
        size = max(BLOCK // max(points.values.shape[1], len(self.ranks)), LEAST_BLOCK)
        densities = self.densities.near(points)
        for start in progress(range(0, len(points), size), "points"):
            rows = slice(start, min(start + size, len(points)))
            offsets = densities.offsets(points, rows)
            logs = densities.in_doubles(offsets)
            logs += self.log_priors[:, None]
            if densities.has_several_flats:
                # On its own support, a singular class outweighs every class of higher rank.
                ranks = np.where(logs > -np.inf, self.ranks[:, None], np.inf)
                logs[ranks > ranks.min(axis=0)] = -np.inf
            top = logs.max(axis=0)
            error = densities.rounding(points, offsets, top)
            if densities.has_several_flats:
                error[densities.on_several_flats(logs)] = np.inf
            yield rows, logs, top, error

    def _scores(self, logs: Doubles) -> Doubles:
        return logs if self.spec.costs.is_plain else Rule.scores(logs, self._factors)

    def _in_tied_region(self, values: Doubles, error: Doubles) -> NDArray[np.bool_]:
        """Return which near ties are still ties a step away, as those of shifted Laplace laws are.

        Exact work on each of them would be slow, and would find a tie.
        """
        steps = STEP * np.abs(values).max(axis=1, keepdims=True) * np.ones(values.shape)
        steps[:, list(self.spec.classes[0].discrete_axes)] = 0
        slant = np.sqrt(np.arange(2, values.shape[1] + 2))  # along no boundary but by chance
        is_tied = error < TRUSTED_ERROR
        for moved in (values + steps * slant, values - steps * slant):
            logs = self.densities.in_doubles(moved) + self.log_priors[:, None]
            second, best = np.sort(self._scores(logs), axis=0)[-2:]
            is_tied &= best - second <= 2 * self.densities.tie_margin * error
        return is_tied

    def decide(self, points: PointArray) -> Indices:
        """Return the index of the decision at each point."""
        decisions = np.empty(len(points), np.intp)
        with np.errstate(all="ignore"), precision(BASE_BITS):
            for rows, logs, top, error in self._blocks(points):
                scores = self._scores(logs)
                best = top if scores is logs else scores.max(axis=0)
                level = best - 2 * self.densities.tie_margin * error
                decisions[rows] = first_reaching(scores, level)
                behind = (scores < level).sum(axis=0, dtype=np.min_scalar_type(len(scores)))
                doubtful = np.flatnonzero((behind < len(scores) - 1) | ~np.isfinite(top))
                if not len(doubtful):
                    continue
                if len(doubtful) > FEW_ROWS and self.densities.may_tie_over_regions:
                    is_tied = self._in_tied_region(points.values[rows][doubtful], error[doubtful])
                    doubtful = doubtful[~is_tied]
                for same in _equal_points(points, rows, doubtful):
                    row = rows.start + same[0]
                    decision = self.densities.decision(points, row, logs[:, same[0]], self.rule)
                    decisions[rows.start + same] = decision
        return decisions

    def posteriors(self, points: PointArray) -> Doubles:
        """Return the probability of each class at each point."""
        found = np.empty((len(points), len(self.ranks)))
        with np.errstate(all="ignore"), precision(BASE_BITS):
            for rows, logs, top, error in self._blocks(points):
                if (unsure := ~(error < self.densities.tolerance(points))).any():
                    has_rival = (~(logs + 2 * error - top <= LOG_OF_SMALLEST)).sum(axis=0) > 1
                    doubtful = np.flatnonzero(unsure & has_rival | ~np.isfinite(top))
                    doubtful = self.densities.sharpen(points, rows, doubtful, logs)
                    for same in _equal_points(points, rows, doubtful):
                        exact = self.densities.log_odds(
                            points, rows.start + same[0], logs[:, same[0]]
                        )
                        logs[:, same] = exact[:, None]
                    top = logs.max(axis=0)
                weights = np.exp(logs - top)
                found[rows] = (weights / weights.sum(axis=0)).T
        return found


def _equal_points(points: PointArray, rows: slice, chosen: Indices) -> Iterator[Indices]:
    """Yield some points of a block, with equal points together."""
    if points.rounded or len(chosen) < 2:
        yield from chosen[:, None]
        return
    labels = np.unique(points.values[rows][chosen], axis=0, return_inverse=True)[1].ravel()
    order = np.argsort(labels, kind="stable")
    yield from np.split(chosen[order], np.cumsum(np.bincount(labels))[:-1])
