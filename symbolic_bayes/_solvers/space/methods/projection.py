"""Elliptical classes or normal mixtures in space that differ only along a line or in a plane."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from sympy import Expr

from ...._numerics import arb, bits_for
from ...._numerics.caching import cached_property
from ....distributions.distribution import Distribution
from ...solution import DEFAULT_DIGITS
from .. import reduction
from ..rule import Rule
from ..statistics import composed, projected_point
from .line import Line
from .method import GUARD_BITS, Method

MAX_EXACT_DIMENSION = 60  # beyond it, solving for the projection in fractions takes seconds
USUAL_BITS = bits_for(DEFAULT_DIGITS)


class Projection(Method):
    """Solves the projected classes by whichever method suits them.

    ``attempt`` returns that method itself, unless the classes are floats in many dimensions. Then
    they are projected to the precision that is needed, and exactly only for a formula.
    """

    name = "projection"

    def __init__(self, classes: Sequence[Distribution], rule: Rule) -> None:
        super().__init__(classes, rule)
        self._usual = _projected(classes, rule, USUAL_BITS + GUARD_BITS)

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Method | None:
        parts = reduction.projectable_parts(classes, rule) if classes[0].dimension > 2 else None
        if parts is None or not reduction.span(parts, 2):
            return None
        in_floats = all(given.dtype != object for law in parts for given in law.given)
        is_large = in_floats and classes[0].dimension > MAX_EXACT_DIMENSION
        return cls(classes, rule) if is_large else _projected(classes, rule, None)

    @cached_property
    def is_quick(self) -> bool:
        return self._usual.is_quick

    @cached_property
    def has_exact_boundaries(self) -> bool:
        return self._usual.has_exact_boundaries

    @cached_property
    def for_formula(self) -> Method:
        return _projected(self.classes, self.rule, None)

    def formula(self, weights: np.ndarray) -> Expr:
        return self.for_formula.formula(weights)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        if bits <= USUAL_BITS:
            return self._usual.enclose(weights, bits)
        return _projected(self.classes, self.rule, bits + GUARD_BITS).enclose(weights, bits)


def _projected(classes: Sequence[Distribution], rule: Rule, bits: int | None) -> Method:
    """Return the method for the classes projected to so many bits, or exactly for None."""
    from .choice import Methods  # the list of methods holds this one

    parts = reduction.projectable_parts(classes, rule) or []
    basis = reduction.span(parts, 2) or []
    projected = reduction.project(parts, basis, bits)
    method = Methods(reduction.regrouped(classes, projected), rule).quickest
    if isinstance(method, Line):  # write its statistic in the coordinates that were given
        onto = partial(projected_point, parts[0], basis)
        method.statistic = partial(composed, method.statistic, onto)
    return method
