"""Classes that share a support. Classes of different groups are never confused."""

from dataclasses import dataclass

from ..._numerics.caching import cached_property
from ..._numerics.status import Status
from ...distributions.multivariate.normal import all_regular
from ...errors import InvalidInput, NoClosedForm, Undecided
from .methods.choice import Methods
from .methods.method import Method
from .rule import Law, Rule


@dataclass(frozen=True, eq=False)
class Group:
    """``members`` are indices of classes, and ``classes`` their laws in the support's coordinates."""

    members: list[int]
    classes: list[Law]
    rule: Rule

    @cached_property
    def methods(self) -> Methods:
        """The methods that apply."""
        return Methods(self.classes, self.rule)

    @property
    def method(self) -> Method:
        """The quickest way to the digits."""
        return self.methods.quickest

    @property
    def formula_method(self) -> Method:
        """The way to the shortest formula."""
        return self.method.for_formula

    @property
    def _digits_method(self) -> Method | None:
        try:
            return self.method
        except (Undecided, NoClosedForm, InvalidInput):
            return None

    @property
    def status(self) -> Status:
        """How the error is known."""
        method = self._digits_method
        return Status.ESTIMATED if method is None else method.status

    @property
    def is_quick(self) -> bool:
        """Whether ten digits of the error usually take a few seconds at most."""
        method = self._digits_method
        return method is not None and method.is_quick

    @property
    def proved(self) -> bool:
        """Whether the boundaries are known exactly, and are not left to a search or to sampling."""
        if (method := self._digits_method) is not None:
            return method.has_exact_boundaries
        first = self.classes[0]
        return all_regular(self.classes) or len(first.discrete_axes) == first.dimension
