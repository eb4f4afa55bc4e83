"""What each decision costs: the one owner of the loss matrix and of the price of rejecting."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

from sympy import Expr, Symbol

from .._exact.forms import substitute
from .._exact.quantities import ONE, ZERO, Value, from_expr

LossMatrix = tuple[tuple[Expr, ...], ...]


@dataclass(frozen=True)
class Costs:
    """The cost of each decision under each true class.

    Decisions are numbered as the classes are, and rejection, if it is allowed, comes last.

    Attributes
    ----------
    loss
        ``loss[i][j]`` is the cost of deciding j when the truth is i. None is the 0-1 loss, which is
        never written out, as there may be 100,000 classes.
    reject
        The cost of naming no class, or None if a class must be named.
    """

    loss: LossMatrix | None = None
    reject: Expr | None = None

    @property
    def is_plain(self) -> bool:
        """Whether the risk is just the error: the 0-1 loss, and no rejection."""
        return self.loss is None and self.reject is None

    @property
    def free_symbols(self) -> set[Symbol]:
        """The symbols among the costs."""
        if self.is_plain:
            return set()
        entries = list(chain.from_iterable(self.loss or ()))
        if self.reject is not None:
            entries.append(self.reject)
        return set().union(*(entry.free_symbols for entry in entries))

    def subs(self, values: Mapping[Symbol, Expr]) -> "Costs":
        """Return the costs with exact values or other expressions put in for symbols."""
        loss, reject = self.loss, self.reject
        if loss is not None:
            loss = tuple(tuple(substitute(cost, values) for cost in row) for row in loss)
        if reject is not None:
            reject = substitute(reject, values)
        return Costs(loss, reject)

    def of_naming(self, truth: int, named: int) -> Value:
        """Return the cost of naming one class when the truth is another, or the same."""
        if self.loss is not None:
            return from_expr(self.loss[truth][named])
        return ZERO if truth == named else ONE

    def row(self, truth: int, class_count: int) -> list[Value]:
        """Return the cost of each decision under one true class, rejection included."""
        costs = [self.of_naming(truth, named) for named in range(class_count)]
        if self.reject is not None:
            costs.append(from_expr(self.reject))
        return costs

    def scores(self, class_count: int) -> list[dict[int, Value]]:
        """Return, for each decision, a score that is highest where that decision has least risk.

        A score is a sum of the weighted densities q_i f_i, given as the weight of each class i.
        Weights of 0 are kept, as their classes' supports still count.
        """
        classes = range(class_count)
        if self.loss is not None:
            rows = [self.row(truth, class_count) for truth in classes]
            return [{i: -cost for i, cost in enumerate(column)} for column in zip(*rows)]
        scores: list[dict[int, Value]] = [{i: ONE} for i in classes]
        if self.reject is not None:
            scores.append(dict.fromkeys(classes, 1 - from_expr(self.reject)))
        return scores

    def regrets(self) -> tuple[Value, Value]:
        """For two classes, return how much more a mistake on each costs than the right decision."""
        return (
            self.of_naming(0, 1) - self.of_naming(0, 0),
            self.of_naming(1, 0) - self.of_naming(1, 1),
        )


ZERO_ONE = Costs()
