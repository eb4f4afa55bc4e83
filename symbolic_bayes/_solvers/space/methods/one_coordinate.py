"""Classes with independent coordinates, of which all but one are the same in every class."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Self

from ....distributions.distribution import Distribution
from ....distributions.independent import Independent
from ..patterns.blocks import independent_coordinates
from ..rule import Rule
from .line import Line


class OneCoordinate(Line):
    """The shared coordinates multiply every density by one factor, so they bear on no decision."""

    name = "the one coordinate that differs"

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        if not any(isinstance(law, Independent) for law in classes):
            return None
        factors = list(map(independent_coordinates, classes))
        if not all(factors):
            return None
        axes = list(zip(*factors))
        differing = [k for k, laws in enumerate(axes) if any(law != laws[0] for law in laws)]
        if len(differing) != 1:
            return None
        return cls(axes[differing[0]], rule, itemgetter(differing[0]))
