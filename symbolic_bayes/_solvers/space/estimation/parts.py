"""The laws that a simulation evaluates, in coordinates that doubles can hold them in."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ...._exact.quantities import ONE, Value, log, to_double
from ...._numerics.caching import cached_property
from ...._numerics.doubles import Doubles
from ....distributions.distribution import Distribution
from ....distributions.mixtures import weighted_leaves
from ....distributions.multivariate.elliptical import Elliptical
from ....distributions.multivariate.normal import MultivariateNormal, all_regular
from ....distributions.sampling.charts import Simulated, in_common_chart, require_within_doubles
from .. import reduction
from ..groups import Group
from ..standardising import rounding_error, standardised

MAX_ROUNDING = 1e-9  # in standard deviations; far below any standard error that can be reached


class Parts:
    """Laws whose weighted sums are the classes of a group: the classes, or their components.

    ``owners`` has the class of each law, in order, and ``shares`` its weight in that class.
    """

    def __init__(self, group: Group, parts: Sequence[tuple[int, Value, Distribution]]) -> None:
        owners, shares, laws = zip(*parts)
        self.group, self.owners, self.log_shares = group, np.array(owners), _logs(shares)
        self.laws: Sequence[Distribution] = laws
        self.log_priors = _logs(group.rule.priors)
        gains = group.rule.gains
        log_gains = self.log_priors if gains is None else _logs(gains)
        # The rule compares the densities with these weights, which are the priors for a plain loss.
        self.log_weights = log_gains[self.owners] + self.log_shares
        self.log_prior_per_gain = (self.log_priors - log_gains)[self.owners]

    @classmethod
    def whole(cls, group: Group) -> Self:
        """Return the classes themselves."""
        return cls(group, [(i, ONE, law) for i, law in enumerate(group.classes)])

    @classmethod
    def split(cls, group: Group) -> Self:
        """Return the classes with all mixtures taken apart."""
        leaves = (
            (i, *leaf) for i, law in enumerate(group.classes) for leaf in weighted_leaves(law)
        )
        return cls(group, list(leaves))

    @cached_property
    def charts(self) -> list[Sequence[Simulated]]:
        """For each law, all the laws in coordinates that suit it."""
        return charts_of(self.laws)

    @property
    def pair_count(self) -> int:
        """The number of pairs of laws that belong to different classes."""
        return int(len(self.laws) ** 2 - np.square(np.bincount(self.owners)).sum()) // 2

    def pairs(self) -> list[tuple[int, int]]:
        """Return those pairs."""
        return [(a, b) for a, b in np.argwhere(self.owners[:, None] < self.owners).tolist()]

    def class_logs(self, logs: Doubles) -> Doubles:
        """Turn the log densities of the laws into those of the classes."""
        if len(self.laws) == len(self.log_priors):
            return logs
        starts = np.unique(self.owners, return_index=True)[1]
        return np.logaddexp.reduceat(logs + self.log_shares[:, None], starts)


def _logs(values: Sequence[Value] | np.ndarray) -> Doubles:
    return np.array([-np.inf if value == 0 else to_double(log(value)) for value in values])


def finite_log_densities(classes: Sequence[Simulated], points: Doubles) -> Doubles:
    """Return a row of log densities for each class. A pole, which has no mass, counts as 0."""
    logs = np.stack([law.log_densities(points) for law in classes])
    logs[~(logs < np.inf)] = -np.inf
    return logs


def charts_of(classes: Sequence[Distribution]) -> list[Sequence[Simulated]]:
    """Return, for each class, all the classes in coordinates that doubles can hold it in."""
    if not reduction.are_elliptical(classes):
        return [in_common_chart(classes)] * len(classes)
    require_within_doubles(classes)
    known: list[Sequence[Elliptical]] = [classes]
    charts = []
    for i, law in enumerate(classes):
        fitting = (chart for chart in reversed(known) if rounding_error(chart[i]) < MAX_ROUNDING)
        if (chart := next(fitting, None)) is None:
            chart = standardised(classes, law)
            known.append(chart)
        charts.append(chart)
    is_one_chart = all(chart is charts[0] for chart in charts)
    if is_one_chart and all_regular(classes) and all(map(classes[0].shares_shape, classes)):
        return [_in_span(charts[0])] * len(classes)
    return list(charts)


def _in_span(classes: Sequence[Elliptical]) -> list[MultivariateNormal]:
    """Whiten normal classes that share a covariance, and keep the principal axes of their means."""
    means = np.array([law.arrays[0] for law in classes])
    white = (means - means.mean(axis=0)) @ classes[0].whitening.matrix.T
    left, lengths, _ = np.linalg.svd(white, full_matrices=False)
    scores = (left * lengths)[:, : max(1, len(classes) - 1)]
    return [MultivariateNormal(mean, np.eye(len(mean))) for mean in scores]
