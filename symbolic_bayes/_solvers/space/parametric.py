"""A problem with symbols in several dimensions."""

from collections.abc import Hashable
from typing import NoReturn

from ..._exact.cases.declared import one_case
from ..._exact.cases.merging import leaves
from ..._numerics.caching import cached_property
from ...errors import NoClosedForm
from ..parametric import ParametricSolution
from ..solution import InThePlane
from ..spec import ProblemSpec
from .groups import Group
from .kinds import Kind
from .methods.method import Method
from .solution import SpaceSolution


class ParametricSpaceSolution(ParametricSolution[SpaceSolution]):
    """Adds the records that displays and derivations read, in the user's own symbols."""

    def __init__(self, spec: ProblemSpec, solver: type[SpaceSolution] = SpaceSolution) -> None:
        super().__init__(spec, solver)

    @property
    def plane(self) -> InThePlane:
        return self

    @cached_property
    def _typical(self) -> SpaceSolution:
        return SpaceSolution(self.spec)

    @cached_property
    def groups(self) -> list[Group]:
        """The groups in a typical case. Their methods are for describing, and give no result."""
        with one_case(typical=True):
            for group in self._typical.groups:
                group.formula_method  # noqa: B018 (chosen now, while signs have answers)
        return self._typical.groups

    @property
    def method(self) -> Method:
        """The method of the largest group."""
        return max(self.groups, key=lambda group: len(group.members)).method

    @property
    def has_formula(self) -> bool:
        """Whether ``error`` is in named functions, such as Phi."""
        return all(group.formula_method.has_formula for group in self.groups)

    @property
    def touching_pairs(self) -> list[tuple[Hashable, Hashable]]:
        """The pairs of labels whose regions may share a boundary."""
        return self._typical.touching_pairs

    @property
    def has_quadric_boundaries(self) -> bool:
        """Whether each boundary is the quadric between two normal classes, in a typical case."""
        with one_case(typical=True):
            return self._typical.has_quadric_boundaries

    def boundary_kind(self, first: Hashable, second: Hashable) -> Kind | None:
        """Return the kind of the quadric between two classes; None if it depends on the symbols."""
        try:
            tree = self.in_each_case(lambda solved, _: solved.boundary_kind(first, second))
        except NoClosedForm:
            return None
        kinds = {kind for kind, _ in leaves(tree)}
        return kinds.pop() if len(kinds) == 1 else None

    @property
    def arcs(self) -> NoReturn:
        """Arcs need numbers."""
        self._needs_numbers()

    triple_points = arcs
