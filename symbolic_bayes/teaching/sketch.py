"""A partition of the line, with the names that its derivation uses."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Expr, Symbol

from .._exact.cases.merging import polished
from .._exact.quantities import Quantity, Value, named_expr, to_expr
from .._exact.tidying import factored, shortest, tidy
from .._roots.terms import X
from .._solvers.line.partition import Partition
from .._solvers.line.rendering import names_for, point_expr
from .notation import Notation, brief, integral, joined_logs, stretch


class Sketch(Notation):
    """Writes a partition's values in the user's symbols. Use it at the base precision.

    In a case split, ``restored`` leads from the case's working symbols back to the user's.
    """

    def __init__(
        self, names: Notation, partition: Partition, restored: Callable[[Any], Any] | None = None
    ) -> None:
        vars(self).update(vars(names))
        self.partition, self.x = partition, names.spec.variables[0]
        self.symbolic, self.restored = restored is not None, restored or (lambda expr: expr)
        self.names = names_for(partition.boundaries, self.x)
        self.defined: set[int] = set()  # the points whose names the reader has been told

    def written(self, expr: Expr) -> Expr:
        """Return an expression of the solver's in the user's symbols."""
        if self.symbolic:
            expr = expr.replace(
                sympy.log, lambda inside: sympy.log(shortest(inside, factored(inside)))
            )
        return self.restored(expr).xreplace({X: self.x})

    def value(self, value: Value) -> Expr:
        """Return a coefficient, shortened."""
        return self.written(joined_logs(tidy(to_expr(value))))

    def exact(self, point: Value) -> Expr:
        """Return a point in full."""
        return self.written(point_expr(point))

    def is_simple(self, point: Value) -> bool:
        """Whether a point needs no name."""
        if type(point) is not Quantity:
            return len(str(point)) < 12
        return self.symbolic and to_expr(point).count_ops() < 2

    def end(self, point: Value) -> Expr:
        """Return a point as it stands in a table or at the end of an integral."""
        if id(point) in self.names and not self.is_simple(point):
            return self.names[id(point)]
        return self.exact(point) if self.is_simple(point) else brief(self.exact(point))

    def name(self, point: Value) -> Symbol:
        """Return the name of a point that is about to be defined; a symbolic one is given one if need be."""
        self.defined.add(id(point))
        if self.symbolic and not self.is_simple(point) and id(point) not in self.names:
            self.names[id(point)] = self.letter(
                f"t_{len(self.names) - len(self.partition.boundaries) + 1}"
            )
        return self.names.get(id(point), self.x)

    def in_names(self, value: Value) -> Expr:
        """Return a mass in terms of the names of the boundaries."""
        names = {
            id(p): self.names[id(p)] for p in self.partition.boundaries if not self.is_simple(p)
        }
        named = named_expr(value, names)
        return self.written(polished(named) if self.symbolic else named)

    def stretch(self, low: Value, high: Value, signs: tuple[str, str] = (" < ", " < ")) -> Any:
        """Return a cell for the points between two ends; of whole numbers, low <= x < high."""
        if self.partition.discrete:
            return stretch(self.x, self.end(low), self.end(high) - 1, (" ≤ ", " ≤ "))
        return stretch(self.x, self.end(low), self.end(high), signs)

    def integral(self, integrand: Expr, low: Value, high: Value) -> Expr:
        """Return an integral between two points, or for whole numbers a sum."""
        return integral(integrand, self.x, self.end(low), self.end(high), self.partition.discrete)
