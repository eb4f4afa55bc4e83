"""Decide arrays of points in several dimensions. A double means its shortest decimal.

As on the line, the least risk wins exactly, and a tie goes to the earliest decision. Log densities
are found in doubles, with a bound on their rounding. The few points that it leaves in doubt are
done again exactly.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..._exact.quantities import BASE_BITS, ONE, log, sign, to_double
from ..._inputs.tables import Points
from ..._numerics import precision
from ..._numerics.arithmetic import DOUBLES
from ..._numerics.caching import cached_property
from ...distributions.multivariate.normal import MultivariateNormal
from ...distributions.samplers import Doubles
from ..line.posteriors import LOG_OF_SMALLEST
from ..spec import ProblemSpec
from .log_densities import AnyLogDensities, LogDensities, NormalLogDensities
from .rule import Rule, first_reaching

BLOCK = 1 << 15  # numbers at a time, which keeps the arrays in the cache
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

    def _blocks(self, points: Points) -> Iterator[tuple[slice, Doubles, Doubles, Doubles]]:
        """Yield rows, log(prior * density) for each class, its maximum, and a bound on rounding."""
        size = max(BLOCK // max(points.values.shape[1], len(self.ranks)), LEAST_BLOCK)
        densities = self.densities.near(points)
        for start in range(0, len(points), size):
            rows = slice(start, min(start + size, len(points)))
            offsets = densities.offsets(points, rows)
            logs = densities.in_doubles(offsets)
            logs += self.log_priors[:, None]
            if self.ranks.min() < self.ranks.max():
                # On its own support, a singular class outweighs every class of higher rank.
                ranks = np.where(logs > -np.inf, self.ranks[:, None], np.inf)
                logs[ranks > ranks.min(axis=0)] = -np.inf
            top = logs.max(axis=0)
            yield rows, logs, top, densities.rounding(points, offsets, top)

    def decide(self, points: Points) -> NDArray[np.intp]:
        """Return the index of the decision at each point."""
        decisions = np.empty(len(points), np.intp)
        with np.errstate(all="ignore"), precision(BASE_BITS):
            for rows, logs, top, error in self._blocks(points):
                scores, best = logs, top
                if not self.spec.costs.is_plain:
                    scores = Rule.scores(logs, self._factors)
                    best = scores.max(axis=0)
                level = best - 2 * self.densities.tie_margin * error
                decisions[rows] = first_reaching(scores, level)
                last = len(scores) - 1 - first_reaching(scores[::-1], level)
                unsure = ~(error < self.densities.tolerance(points))
                doubtful = np.flatnonzero((decisions[rows] != last) | ~np.isfinite(top))
                for same in self.densities.worth_redoing(points, rows, doubtful, unsure):
                    row = rows.start + same[0]
                    decision = self.densities.decision(points, row, logs[:, same[0]], self.rule)
                    decisions[rows.start + same] = decision
        return decisions

    def posteriors(self, points: Points) -> Doubles:
        """Return the probability of each class at each point."""
        found = np.empty((len(points), len(self.ranks)))
        with np.errstate(all="ignore"), precision(BASE_BITS):
            for rows, logs, top, error in self._blocks(points):
                if (unsure := ~(error < self.densities.tolerance(points))).any():
                    has_rival = (~(logs + 2 * error - top <= LOG_OF_SMALLEST)).sum(axis=0) > 1
                    doubtful = np.flatnonzero(unsure & has_rival | ~np.isfinite(top))
                    for same in self.densities.worth_redoing(points, rows, doubtful, unsure):
                        exact = self.densities.log_odds(
                            points, rows.start + same[0], logs[:, same[0]]
                        )
                        logs[:, same], top[same] = exact[:, None], exact.max()
                weights = np.exp(logs - top)
                found[rows] = (weights / weights.sum(axis=0)).T
        return found
