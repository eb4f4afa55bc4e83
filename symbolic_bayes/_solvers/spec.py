"""What a problem is made of, once checked: classes, priors, variables and costs."""

import enum
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sympy import Expr, Symbol

from .._exact.cases.relations import Assumption
from .._exact.computed import fingerprint
from .._exact.forms import substitute
from .._exact.quantities import Value, from_expr, symbols_in, to_double, to_expr
from .._inputs.probabilities import read_probabilities
from .._numerics.caching import cached_property
from ..distributions.distribution import Distribution
from ..distributions.vectors.vector_form import VectorForm, with_variables
from ..errors import InvalidInput
from .costs import ZERO_ONE, Costs

if TYPE_CHECKING:
    from .._numerics.doubles import Doubles


class Decision(enum.Enum):
    """A decision that names no class.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Problem([sb.Normal(-1, 1), sb.Normal(1, 1)], reject=0.25).classify(0) is sb.REJECT
    True
    """

    REJECT = "reject"

    def __repr__(self) -> str:
        return "REJECT"

    __str__ = __repr__


REJECT = Decision.REJECT


@dataclass(frozen=True, eq=False)
class ProblemSpec:
    """The checked input that a solver takes. Labels, classes and priors are in one order."""

    labels: tuple[Hashable, ...]
    classes: tuple[Distribution, ...]
    priors: tuple[Value, ...]
    variables: tuple[Symbol, ...]
    costs: Costs = ZERO_ONE
    assumptions: tuple[Assumption, ...] = ()

    @property
    def dimension(self) -> int:
        """The number of coordinates of a point."""
        return self.classes[0].dimension if self.is_vector_form else len(self.variables)

    @cached_property
    def is_vector_form(self) -> bool:
        """Whether the one variable is a whole vector, whose size may be a symbol."""
        return isinstance(self.classes[0], VectorForm)

    @property
    def is_on_line(self) -> bool:
        """Whether a point is one number. A whole vector is one variable too, but is no number."""
        return len(self.variables) == 1 and not self.is_vector_form

    def assuming(self, assumptions: Iterable[Assumption]) -> "ProblemSpec":
        """Return the same problem under other assumptions."""
        return replace(self, assumptions=tuple(assumptions))

    def with_costs(self, costs: Costs) -> "ProblemSpec":
        """Return the same classes and priors under other costs."""
        return replace(self, costs=costs)

    @property
    def decisions(self) -> tuple[Hashable, ...]:
        """The labels, then ``REJECT`` if it is allowed."""
        return self.labels if self.costs.reject is None else (*self.labels, REJECT)

    def cost(self, truth: int, decision: int) -> Value:
        """Return the cost of a decision, given by its index in ``decisions``."""
        if decision == len(self.labels):
            return from_expr(self.costs.reject)
        return self.costs.of_naming(truth, decision)

    def costs_in_doubles(self) -> "Doubles":
        """Return the cost of each decision, with a row for each true class."""
        import numpy as np

        count = len(self.labels)
        rows = (self.costs.row(truth, count) for truth in range(count))
        return np.array([list(map(to_double, row)) for row in rows])

    @cached_property
    def free_symbols(self) -> set[Symbol]:
        """The symbolic parameters."""
        symbols = self.costs.free_symbols
        for law in self.classes:
            symbols |= law.free_symbols
        return symbols.union(*map(symbols_in, self.priors))

    @property
    def all_symbols(self) -> set[Symbol]:
        """The parameters, and any symbols that only the assumptions still speak of."""
        return self.free_symbols.union(*(given.free_symbols for given in self.assumptions))

    def subs(self, values: Mapping[Symbol, Expr]) -> "ProblemSpec":
        """Return the spec with exact values or other expressions put in for symbols."""
        assumptions = [assumption.subs(values) for assumption in self.assumptions]
        priors = [substitute(to_expr(prior), values) for prior in self.priors]
        classes, variables = [law.substituted(values) for law in self.classes], self.variables
        if self.is_vector_form:
            classes, variables = with_variables(classes, variables[0].name)
        return replace(
            self,
            classes=tuple(classes),
            variables=variables,
            priors=tuple(read_probabilities(priors, self.labels, "priors")),
            costs=self.costs.subs(values),
            assumptions=tuple(assumption for assumption in assumptions if assumption.free_symbols),
        )

    def index_of(self, label: Hashable) -> int:
        """Return the index of a class."""
        if label not in self.labels:
            raise InvalidInput(
                f"there is no class {label!r}; the labels are {list(self.labels)!r:.200}"
            )
        return self.labels.index(label)

    def decision_index(self, decision: Hashable) -> int:
        """Return the index in ``decisions`` of a label, or of ``REJECT``."""
        if decision is not REJECT:
            return self.index_of(decision)
        if self.costs.reject is None:
            raise InvalidInput(
                "REJECT names no class, and the problem has no cost for that; make it with reject="
            )
        return len(self.labels)

    def fingerprint(self, *details: object) -> str:
        """Return a text that stands for the densities, priors and costs, and further details."""
        classes = [law.fingerprint for law in self.classes]
        priors = [to_expr(prior) for prior in self.priors]
        return fingerprint(classes, priors, self.costs.loss, self.costs.reject, *details)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the priors as formulas, since balls do not pickle."""
        priors = tuple(map(to_expr, self.priors))
        rest = self.variables, self.costs, self.assumptions
        return _unpickle, (self.labels, self.classes, priors, *rest)


def _unpickle(
    labels: tuple[Hashable, ...],
    classes: tuple[Distribution, ...],
    priors: tuple[Expr, ...],
    variables: tuple[Symbol, ...],
    costs: Costs,
    assumptions: tuple[Assumption, ...],
) -> ProblemSpec:
    return ProblemSpec(
        labels, classes, tuple(map(from_expr, priors)), variables, costs, assumptions
    )
