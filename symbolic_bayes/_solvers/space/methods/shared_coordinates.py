"""Coordinates that tell nothing of the class, and leave a smaller problem when they go."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np
from sympy import Expr

from ...._numerics import arb
from ...._numerics.caching import cached_property
from ...._numerics.status import Status
from ....distributions.distribution import Distribution
from ..rule import Rule
from ..statistics import differing_axes, marginals, of_each_observation
from .method import Method, Structured
from .smaller import OneCoordinate, SmallerProblem


class DifferingCoordinate(OneCoordinate):
    """What is left when all the coordinates but one are shared."""

    name = "the one coordinate that differs"


class InFewerCoordinates(Structured):
    """``smaller`` is the problem in a sufficient statistic of several coordinates."""

    dropped: str  # ends the name of the method

    def __init__(
        self, classes: Sequence[Distribution], rule: Rule, smaller: SmallerProblem
    ) -> None:
        super().__init__(classes, rule)
        self.smaller = smaller
        self.name = f"{smaller.method.name}, {self.dropped}"
        self.is_quick = smaller.method.is_quick

    @cached_property
    def status(self) -> Status:
        return self.smaller.method.status

    @cached_property
    def has_formula(self) -> bool:
        return self.smaller.method.for_formula.has_formula

    @cached_property
    def has_exact_boundaries(self) -> bool:
        return self.smaller.method.has_exact_boundaries

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        return self.smaller.enclose(weights, bits)

    def enclose_quickly(self, weights: np.ndarray, bits: int) -> arb:
        return self.smaller.method.enclose_quickly(weights, bits)

    def formula(self, weights: np.ndarray) -> Expr:
        return self.smaller.formula(weights)

    def entry(self, i: int, j: int) -> Expr:
        return self.smaller.entry(i, j)


class SharedCoordinates(InFewerCoordinates):
    """They have one law in every class, and are independent of the rest."""

    dropped = "without the shared coordinates"

    @cached_property
    def axes(self) -> list[int]:
        """The other coordinates."""
        return differing_axes(self.classes)

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Method | None:
        axes = differing_axes(classes)
        if not 0 < len(axes) < classes[0].dimension:
            return None
        laws = marginals(classes, axes)
        if len(axes) == 1:
            return DifferingCoordinate(laws, rule, itemgetter(axes[0]))
        smaller = SmallerProblem.solved(laws, rule)
        return None if smaller is None else cls(classes, rule, smaller)


class ReducedObservations(InFewerCoordinates):
    """Several observations, each of which has a sufficient statistic."""

    dropped = "in the statistic of each observation"

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Method | None:
        each = of_each_observation(classes)
        smaller = each and SmallerProblem.solved(each.laws, rule)
        return None if smaller is None else cls(classes, rule, smaller)
