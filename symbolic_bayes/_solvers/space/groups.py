"""Classes that share a support. Classes of different groups are never confused."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..._numerics.caching import cached_property
from ..._numerics.status import Status
from ...distributions.distribution import Distribution
from ...distributions.multivariate.elliptical import Elliptical
from ...distributions.multivariate.normal import MultivariateNormal, all_regular
from ...errors import InvalidInput, NoClosedForm, Undecided
from . import reduction
from .methods.choice import Methods
from .methods.method import Method
from .rule import Rule


@dataclass(frozen=True, eq=False)
class Group:
    """``members`` are indices of classes, and ``classes`` their laws on the support."""

    members: list[int]
    classes: list[Distribution]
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
        method = self._digits_method
        if method is not None:
            return method.has_exact_boundaries
        return all_regular(self.classes) or self.classes[0].discrete


def groups_of(classes: Sequence[Distribution], rule: Rule, members: list[int]) -> list[Group]:
    """Split some of the classes into groups by their support."""
    supports = reduction.by_support([classes[i] for i in members])
    groups = ([members[k] for k in indices] for indices in supports)
    return [Group(g, [_on_own_support(classes[i]) for i in g], rule.among(g)) for g in groups]


def _on_own_support(law: Distribution) -> Distribution:
    if not isinstance(law, Elliptical) or not law.is_singular:
        return law
    if law.rank == 0:  # classes that are all one point are alike, so any one law stands for them
        return MultivariateNormal([0], [[1]])
    return law.reduced
