"""Independent observations of one class that a statistic with a known law sums up."""

from collections.abc import Sequence
from typing import Self

from ....distributions.distribution import Distribution
from ..rule import Rule
from ..statistics import of_like_coordinates
from .line import Line


class SufficientStatistic(Line):
    """The statistic is a sum over the coordinates, or the largest of them."""

    name = "sufficient statistic"

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        return cls.in_statistic(of_like_coordinates(classes), rule)
