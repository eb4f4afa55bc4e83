"""Classify arrays of points in the log domain, a block at a time."""

from collections.abc import Iterator
from functools import cmp_to_key

import numpy as np

from ..._exact.quantities import BASE_BITS, ONE, compare, log, sign, to_double, to_value
from ..._numerics import precision
from ..._numerics.arithmetic import DOUBLES
from ..._numerics.caching import cached_property
from ...distributions.multivariate.normal import all_regular
from ...errors import InvalidInput
from ..spec import ProblemSpec
from .rule import Rule, leaders, rule_of

BLOCK = 1 << 15  # numbers in a block, which keeps it in the cache
FAR = 1e7  # beyond this size, the rounding of a log density shows in a posterior


class Classifier:
    """Points so far out that doubles cannot tell normal classes apart are done again exactly."""

    def __init__(self, spec: ProblemSpec) -> None:
        self.spec, self.classes = spec, spec.classes
        with precision(BASE_BITS):
            self.log_priors = np.array(
                [to_double(log(q)) if sign(q) else -np.inf for q in spec.priors]
            )
        self.ranks = np.array(list(map(spec.rank, self.classes)))
        self.regular = all_regular(self.classes)

    @cached_property
    def _risks(self) -> np.ndarray:
        rule = rule_of(self.spec)
        return Rule(np.full(len(self.classes), ONE), rule.costs, rule.own).factors(DOUBLES)

    def _blocks(self, points: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield log(prior * density), with a row for each class."""
        size = max(BLOCK // max(points.shape[1], len(self.classes)), 512)
        for start in range(0, len(points), size):
            columns = points[start : start + size].T
            columns = columns if len(columns) > 30 else np.ascontiguousarray(columns)
            logs = np.empty((len(self.classes), columns.shape[1]))
            for row, law, log_prior in zip(logs, self.classes, self.log_priors):
                np.add(
                    law.log_densities(columns) if log_prior > -np.inf else 0.0, log_prior, out=row
                )
            if (
                self.ranks.min() < self.ranks.max()
            ):  # on its flat, a singular class outweighs all wider ones
                ranks = np.where(logs > -np.inf, self.ranks[:, None], np.inf)
                logs[ranks > ranks.min(axis=0)] = -np.inf
            for place in np.flatnonzero(~(np.abs(logs.max(axis=0)) < FAR)):
                logs[:, place] = self._far(logs[:, place], columns[:, place], start + int(place))
            yield slice(start, start + size), logs

    def _far(self, logs: np.ndarray, point: np.ndarray, place: int) -> np.ndarray:
        top = logs.max()
        if self.regular and not (np.isfinite(top) and (logs > top * (1 + 1e-9) - 800).sum() == 1):
            exact = np.array([to_value(x) for x in point.tolist()], object)
            squares = [
                exact @ (a @ exact + 2 * b) + c
                for a, b, c in (law.exponent for law in self.classes)
            ]
            order = cmp_to_key(compare)
            best = max(np.flatnonzero(self.log_priors > -np.inf), key=lambda i: order(squares[i]))
            volumes = np.array([law.whitening.log_determinant for law in self.classes])
            gaps = np.array([to_double(square - squares[best]) for square in squares])
            return np.minimum(gaps, 0) - volumes / 2 + self.log_priors
        if top == np.inf and (logs == top).sum() == 1:
            return np.where(logs == top, 0, -np.inf)
        if not np.isfinite(top):
            cause = (
                "no density under any class"
                if top < 0
                else "a density that is infinite or undefined"
            )
            raise InvalidInput(f"point {place}, {point.tolist()!r:.100}, has {cause}; leave it out")
        return logs

    def decide(self, points: np.ndarray) -> np.ndarray:
        """Return the place of the decision at each row."""
        places = np.empty(len(points), np.intp)
        plain = self.spec.costs.is_plain
        with np.errstate(all="ignore"):
            for block, logs in self._blocks(points):
                places[block] = leaders(logs if plain else Rule.scores(logs, self._risks))
        return places

    def posteriors(self, points: np.ndarray) -> np.ndarray:
        """Return the chance of each class at each row."""
        found = np.empty((len(points), len(self.classes)))
        with np.errstate(all="ignore"):
            for block, logs in self._blocks(points):
                shares = np.exp(logs - logs.max(axis=0))
                found[block] = (shares / shares.sum(axis=0)).T
        return found
