"""The error of two classes after more observations than can be listed as coordinates."""

from collections.abc import Iterator
from typing import Self

from ..._numerics.caching import cached_property
from ..spec import ProblemSpec
from .groups import Group
from .methods.choice import Methods
from .methods.independent_coordinates import IndependentCoordinates
from .methods.method import Method
from .rule import rule_of
from .solution import SpaceSolution


class _OnlyInversion(Methods):
    """No other method takes classes in vector form."""

    @cached_property
    def _method(self) -> Method:
        return IndependentCoordinates(self.classes, self.rule)

    def __iter__(self) -> Iterator[Method]:
        yield self._method


class _Observations(Group):
    @cached_property
    def methods(self) -> Methods:
        return _OnlyInversion(self.classes, self.rule)


class ManyObservations(SpaceSolution):
    """It serves the error, the risk and the confusion matrix, which need no coordinates."""

    @classmethod
    def attempt(cls, spec: ProblemSpec) -> Self | None:
        """Return the solution, if the classes are two products with no symbols."""
        if spec.free_symbols or IndependentCoordinates.attempt(spec.classes, rule_of(spec)) is None:
            return None
        return cls(spec)

    def __init__(self, spec: ProblemSpec) -> None:
        super().__init__(spec)
        self.groups = self._all_groups = [_Observations([0, 1], list(spec.classes), self.rule)]
