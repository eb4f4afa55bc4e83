"""Coordinates that have one law in every class, and are independent of the rest."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np
from sympy import Expr

from ...._numerics import arb
from ...._numerics.caching import cached_property
from ...._numerics.status import Status
from ....distributions.distribution import Distribution
from ..rule import Rule
from ..statistics import differing_axes, marginals
from .method import Method, Structured
from .smaller import OneCoordinate, SmallerProblem


class DifferingCoordinate(OneCoordinate):
    """What is left when all the coordinates but one are shared."""

    name = "the one coordinate that differs"


class SharedCoordinates(Structured):
    """They multiply every density by one factor, so they bear on no decision.

    ``axes`` are the other coordinates, and ``smaller`` is the problem in them.
    """

    def __init__(
        self, classes: Sequence[Distribution], rule: Rule, axes: list[int], smaller: SmallerProblem
    ) -> None:
        super().__init__(classes, rule)
        self.axes, self.smaller = axes, smaller
        self.name = f"{smaller.method.name}, without the shared coordinates"
        self.is_quick = smaller.method.is_quick

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Method | None:
        axes = differing_axes(classes)
        if not 0 < len(axes) < classes[0].dimension:
            return None
        laws = marginals(classes, axes)
        if len(axes) == 1:
            return DifferingCoordinate(laws, rule, itemgetter(axes[0]))
        smaller = SmallerProblem.solved(laws, rule)
        return None if smaller is None else cls(classes, rule, axes, smaller)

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
