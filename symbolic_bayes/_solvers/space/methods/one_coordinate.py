"""Classes with independent coordinates, of which all but one are the same in every class."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Self

from ....distributions.distribution import Distribution
from ....distributions.independent import Independent
from ..rule import Rule
from .line import Line


class OneCoordinate(Line):
    """The shared coordinates multiply every density by one factor, so they bear on no decision."""

    name = "the one coordinate that differs"

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        factors = [law.components for law in classes if isinstance(law, Independent)]
        if len(factors) < len(classes):
            return None
        axes = list(zip(*factors))
        differing = [k for k, laws in enumerate(axes) if any(law != laws[0] for law in laws)]
        if len(differing) != 1:
            return None
        return cls(axes[differing[0]], rule, itemgetter(differing[0]))
