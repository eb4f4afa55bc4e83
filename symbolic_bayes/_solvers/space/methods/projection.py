"""Elliptical classes in three dimensions or more that differ only along a line or in a plane."""

from collections.abc import Sequence

import numpy as np
from sympy import Expr

from ...._numerics import arb
from ...._numerics.caching import cached_property
from ....distributions.distribution import Distribution
from ....distributions.multivariate.elliptical import Elliptical
from .. import reduction
from ..rule import Rule
from .method import GUARD_BITS, Method

MAX_EXACT_DIMENSION = 60  # beyond it, solving for the projection in fractions takes seconds


class Projection(Method):
    """Solves the projected classes by whichever method suits them.

    ``attempt`` returns that method itself, unless the classes are floats in many dimensions. Then
    they are projected afresh for each precision, and exactly only for a formula.
    """

    name = "projection"
    classes: Sequence[Elliptical]

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Method | None:
        if classes[0].dimension <= 2 or not reduction.can_project(classes, rule):
            return None
        if not reduction.span(classes, 2):
            return None
        projection = cls(classes, rule)
        in_floats = all(part.dtype != object for law in classes for part in law.given)
        is_large = in_floats and classes[0].dimension > MAX_EXACT_DIMENSION
        return projection if is_large else projection.for_formula

    def _projected(self, bits: int | None) -> Method:
        from .choice import Methods  # the list of methods holds this one

        basis = reduction.span(self.classes, 2) or []
        return Methods(reduction.project(self.classes, basis, bits), self.rule).quickest

    @cached_property
    def for_formula(self) -> Method:
        return self._projected(None)

    def formula(self, weights: np.ndarray) -> Expr:
        return self.for_formula.formula(weights)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        return self._projected(bits + GUARD_BITS).enclose(weights, bits)
