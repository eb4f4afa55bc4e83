"""Classes with independent coordinates, of which all but one are the same in every class."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Self

import numpy as np

from ...._exact.quantities import sqrt
from ....distributions.distribution import Distribution
from ....distributions.independent import Independent
from ....distributions.multivariate.normal import MultivariateNormal
from ..rule import Rule
from .line import Line


class OneCoordinate(Line):
    """The shared coordinates multiply every density by one factor, so they bear on no decision."""

    name = "the one coordinate that differs"

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        if not any(isinstance(law, Independent) for law in classes):
            return None
        factors = list(map(_factors, classes))
        if not all(factors):
            return None
        axes = list(zip(*factors))
        differing = [k for k, laws in enumerate(axes) if any(law != laws[0] for law in laws)]
        if len(differing) != 1:
            return None
        return cls(axes[differing[0]], rule, itemgetter(differing[0]))


def _factors(law: Distribution) -> Sequence[Distribution]:
    """Return the laws of a class's coordinates if they are independent, and otherwise none."""
    if isinstance(law, Independent):
        return law.components
    if not isinstance(law, MultivariateNormal):
        return ()
    means, covariance = law.values
    if np.any(covariance[np.triu_indices(law.dimension, 1)] != 0):
        return ()
    return [
        law.on_line(mean, sqrt(variance)) for mean, variance in zip(means, covariance.diagonal())
    ]
