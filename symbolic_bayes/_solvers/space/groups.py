"""Classes that share a support, and the choice of a method for them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._exact.quantities import no_closed_form
from ..._numerics import arb
from ..._numerics.caching import cached_property
from ...distributions.multivariate.normal import MultivariateNormal
from ...errors import InvalidInput, NoClosedForm, Undecided
from . import reduction
from .methods.discrete_sum import DiscreteSum
from .methods.iterated.integral import IteratedIntegral
from .methods.line import Line, along, radial
from .methods.method import Constant, Method
from .methods.pairs.pair import Pair
from .methods.plane.conics import Conics
from .methods.plane.polygons import Polygons
from .rule import Rule

LARGE = 60  # beyond so many dimensions, exact projections are slow


@dataclass(frozen=True, eq=False)
class Group:
    """Classes that share a support: their ``members``' places, and their laws on its free coordinates."""

    members: list[int]
    classes: list[Any]
    rule: Rule

    @property
    def is_normal(self) -> bool:
        return all(isinstance(law, MultivariateNormal) for law in self.classes)

    @cached_property
    def method(self) -> Method:
        """The quickest way to the digits."""
        classes, rule = self.classes, self.rule
        if all(law == classes[0] for law in classes[1:]):
            return Constant(classes, rule)
        if self.is_normal and len(classes) == 2:
            return Pair(classes, rule)
        if self.is_normal and classes[0].dimension > 2 and self._basis:
            in_floats = all(part.dtype != object for law in classes for part in law.given)
            is_large = in_floats and classes[0].dimension > LARGE
            return (Projection if is_large else _projected)(classes, rule)
        if line := self._line:
            return line
        if len(classes[0].discrete_axes) == classes[0].dimension:
            return DiscreteSum(classes, rule)
        if classes[0].dimension != 2 or classes[0].discrete_axes:
            if symbols := set().union(*(law.free_symbols for law in classes)):
                raise no_closed_form(symbols, "this error has no formula")
            raise Undecided(
                f"no digits can be promised for these {len(classes)} classes, which reduce to no line or "
                "plane of continuous coordinates; use error_estimate, which gives a standard error"
            )
        is_exact = self.is_normal and rule.gains is not None
        return (in_the_plane if is_exact else IteratedIntegral)(classes, rule)

    @cached_property
    def formula_method(self) -> Method:
        """The way to the shortest formula."""
        if isinstance(method := self.method, Projection):
            return _projected(self.classes, self.rule)
        return (
            (self._line or method)
            if isinstance(method, Pair) and not method.ratio.shared
            else method
        )

    @property
    def proved(self) -> bool:
        """Whether the boundaries are known exactly, and are not left to a numerical search or to sampling."""
        try:
            return not isinstance(self.method, IteratedIntegral)
        except (Undecided, NoClosedForm, InvalidInput):
            return self.is_normal or len(self.classes[0].discrete_axes) == self.classes[0].dimension

    @cached_property
    def _basis(self) -> list[np.ndarray] | None:
        return reduction.span(self.classes, 2)

    @cached_property
    def _line(self) -> Method | None:
        if not self.is_normal:
            return None
        if self._basis and len(self._basis) == 1:
            return _projected(self.classes, self.rule)
        factors = reduction.concentric(self.classes)
        return Line(radial(self.classes[0].dimension, factors), self.rule) if factors else None


def in_the_plane(classes: list[MultivariateNormal], rule: Rule) -> Polygons | Conics:
    """Return the method for normal classes in the plane, when the largest weighted density wins."""
    return (Polygons if all(map(classes[0].shares_covariance, classes)) else Conics)(classes, rule)


def _projected(classes: list[MultivariateNormal], rule: Rule, bits: int | None = None) -> Method:
    """Return the method for normal classes that differ along a line or in a plane."""
    laws = reduction.project(classes, reduction.span(classes, 2) or [], bits)
    if laws[0].dimension == 1:
        return Line(list(map(along, laws)), rule)
    return IteratedIntegral(laws, rule) if rule.gains is None else in_the_plane(laws, rule)


class Projection(Method):
    """Normal classes in many dimensions that differ in one or two, which are found to the digits needed."""

    name = "projection"

    def ball(self, weights: np.ndarray, bits: int) -> arb:
        return _projected(self.classes, self.rule, bits + 32).ball(weights, bits)
