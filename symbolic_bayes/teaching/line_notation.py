"""A partition of the line, with the names that its derivation uses."""

from collections.abc import Callable, Sequence

import sympy
from sympy import Expr, Symbol

from .._documents import Cell
from .._documents.intervals import interval
from .._exact.cases.polishing import polished
from .._exact.logarithms import with_short_logarithms
from .._exact.quantities import Quantity, Value, named_expr, to_expr
from .._exact.tidying import factored, length, shortest, tidy
from .._roots.terms import Term, X, shown
from .._solvers.line.partition import Partition
from .._solvers.line.rendering import point_expr
from .._solvers.spec import ProblemSpec
from ..distributions.continuous import LogNormal, Normal
from ..distributions.family import Family
from ..distributions.mixtures import UnivariateMixture
from ..distributions.univariate import Univariate
from .legibility import held
from .notation import Notation, brief, integral, upright


class LineNotation(Notation):
    """Writes a partition's values in the symbols of the user's ``spec``. Use it at base precision.

    In a case split, ``restored`` leads from the case's working symbols back to the user's.
    """

    def __init__(
        self,
        spec: ProblemSpec,
        partition: Partition,
        restored: Callable[[Expr], Expr] | None = None,
    ) -> None:
        super().__init__(spec)
        self.partition, self.x = partition, spec.variables[0]
        self.symbolic, self.restored = restored is not None, restored or (lambda expr: expr)
        self.names = {
            id(point): self.boundary(number) for number, point in enumerate(partition.boundaries, 1)
        }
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
        return self.written(with_short_logarithms(tidy(to_expr(value))))

    def summands(self, index: int, terms: Sequence[Term]) -> list[Expr]:
        """Return terms of a class's weighted density; if they are all, as it was given."""
        spec = self.partition.spec
        if len(terms) == len(self.partition.weighted[index]):
            law, prior = self.partition.classes[index], to_expr(spec.priors[index])
            weight = held(prior) if self.decimals and len(set(spec.priors)) > 1 else prior
            densities = _as_given(law) or ([shown(law.terms[:1])] if weight != prior else [])
            if len(densities) == len(terms):
                return [self.written(weight * density) for density in densities]
        return [self.written(shown([term])) for term in terms]

    def exact(self, point: Value) -> Expr:
        """Return a point in full."""
        if self.symbolic:
            return upright(self.restored(polished(point_expr(point))))
        return self.written(point_expr(point))

    def is_simple(self, point: Value) -> bool:
        """Whether a point needs no name."""
        if type(point) is not Quantity:
            return len(str(point)) < 12
        return self.symbolic and length(to_expr(point)) < 2

    def end(self, point: Value) -> Expr:
        """Return a point as it stands in a table or at the end of an integral."""
        if self.is_simple(point):
            return self.exact(point)
        return self.names.get(id(point)) or brief(self.exact(point))

    def name(self, point: Value) -> Symbol:
        """Return the name of a point that is about to be defined; a symbolic one is given one."""
        self.defined.add(id(point))
        if self.symbolic and not self.is_simple(point) and id(point) not in self.names:
            number = len(self.names) - len(self.partition.boundaries) + 1
            self.names[id(point)] = self.letter("t", number)
        return self.names.get(id(point), self.x)

    def in_names(self, value: Value) -> Expr:
        """Return a mass in terms of the names of the boundaries."""
        points = (point for point in self.partition.boundaries if not self.is_simple(point))
        named = named_expr(value, {id(point): self.names[id(point)] for point in points})
        return self.written(polished(named) if self.symbolic else named)

    def interval(self, low: Value, high: Value, signs: tuple[str, str] = (" < ", " < ")) -> Cell:
        """Return a cell for the points between two ends; of whole numbers, low <= x < high."""
        if self.partition.discrete:
            return interval(self.x, self.end(low), self.end(high) - 1, (" ≤ ", " ≤ "))
        return interval(self.x, self.end(low), self.end(high), signs)

    def integral(self, integrand: Expr, low: Value, high: Value) -> Expr:
        """Return an integral between two points, or for whole numbers a sum."""
        return integral(integrand, self.x, self.end(low), self.end(high), self.partition.discrete)


def _as_given(law: Univariate) -> list[Expr] | None:
    """Return the terms of a density in ``X`` as a textbook has them, with 2·0.65² and not 169/200.

    None if there is nothing to keep apart, or if the density has several pieces.
    """
    if isinstance(law, UnivariateMixture):
        if any(len(part.terms) > 1 for part in law.components):
            return None
        parts = [_as_given(part) or [shown(part.terms)] for part in law.components]
        return [held(weight) * part[0] for weight, part in zip(law.weights, parts)]
    if not isinstance(law, Family) or len(law.terms) > 1:
        return None
    keeps_whole = isinstance(law, Normal | LogNormal)
    kept = {
        value: sympy.Dummy(real=True, positive=bool(value > 0))
        for value in law.parameters
        if held(value) != value and (keeps_whole or not value.is_Integer)
    }
    if not kept:
        return None
    density = type(law)(*(kept.get(value, value) for value in law.parameters)).density(X)
    if isinstance(density, sympy.Piecewise):
        if len(density.args) > 2:
            return None
        density = density.args[0].expr
    return [density.xreplace({dummy: held(value) for value, dummy in kept.items()})]
