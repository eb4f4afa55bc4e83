"""Elliptical classes or normal mixtures in space that differ only along a line or in a plane."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from sympy import Expr

from ...._numerics import arb
from ...._numerics.caching import cached_property
from ....distributions.distribution import Distribution
from .. import reduction
from ..rule import Rule
from ..statistics import composed, projected_point
from .line import Line
from .method import GUARD_BITS, Method

MAX_EXACT_DIMENSION = 60  # beyond it, solving for the projection in fractions takes seconds


class Projection(Method):
    """Solves the projected classes by whichever method suits them.

    ``attempt`` returns that method itself, unless the classes are floats in many dimensions. Then
    they are projected afresh for each precision, and exactly only for a formula.
    """

    name = "projection"

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Method | None:
        parts = reduction.projectable_parts(classes, rule) if classes[0].dimension > 2 else None
        if parts is None or not reduction.span(parts, 2):
            return None
        projection = cls(classes, rule)
        in_floats = all(given.dtype != object for law in parts for given in law.given)
        is_large = in_floats and classes[0].dimension > MAX_EXACT_DIMENSION
        return projection if is_large else projection.for_formula

    def _projected(self, bits: int | None) -> Method:
        from .choice import Methods  # the list of methods holds this one

        parts = reduction.projectable_parts(self.classes, self.rule) or []
        basis = reduction.span(parts, 2) or []
        projected = reduction.project(parts, basis, bits)
        method = Methods(reduction.regrouped(self.classes, projected), self.rule).quickest
        if isinstance(method, Line):  # write its statistic in the coordinates that were given
            onto = partial(projected_point, parts[0], basis)
            method.statistic = partial(composed, method.statistic, onto)
        return method

    @cached_property
    def for_formula(self) -> Method:
        return self._projected(None)

    def formula(self, weights: np.ndarray) -> Expr:
        return self.for_formula.formula(weights)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        return self._projected(bits + GUARD_BITS).enclose(weights, bits)
