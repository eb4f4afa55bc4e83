"""A region as a condition on the variables, in any dimension."""

from collections.abc import Sequence

import sympy
from sympy import S, Symbol
from sympy.logic.boolalg import Boolean

from .._exact.containers import ByCase
from .._roots.terms import X
from ..errors import InvalidInput
from .line.events import membership
from .space.events.event import put_in
from .spec import ProblemSpec


def as_condition(region: sympy.Basic, variables: Sequence[Symbol], spec: ProblemSpec) -> Boolean:
    """Return a set, a set for each case, or a condition, as a condition on some variables."""
    if isinstance(region, ByCase):
        return sympy.Or(*(case & as_condition(part, variables, spec) for part, case in region.args))
    if not isinstance(region, sympy.Set):
        return region
    if region is S.EmptySet:
        return S.false
    if isinstance(region, sympy.Union):
        return sympy.Or(*(as_condition(part, variables, spec) for part in region.args))
    sides = region.flatten().args if isinstance(region, sympy.ProductSet) else [region]
    if len(sides) != len(variables):
        raise InvalidInput(
            f"the set {region} is not one of points {tuple(variables)}; write it as a condition"
        )
    counts = spec.classes[0].discrete_axes
    parts = (
        put_in(membership(side, axis in counts), {X: x})
        for axis, (side, x) in enumerate(zip(sides, variables))
    )
    return sympy.And(*parts)
