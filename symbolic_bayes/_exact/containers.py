"""SymPy containers: a tuple on which ``N`` works, a value by cases, and sets built without comparisons."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from operator import methodcaller
from typing import Any

import sympy
from sympy import Basic, Expr, Interval, S, Tuple

from .forms import without_floats
from .guards import Disguised, Guarded


class Sourced:
    """A result whose ``subs`` goes through its ``source``, if it has one. See ``univariate/ends.py``."""

    source: Any = None

    def with_source(self: Any, source: Any) -> Any:
        """Return a copy that has a source."""
        copy = Basic.__new__(type(self), *self.args)
        copy.source = source
        return copy

    def subs(self, *pairs: Any, **options: Any) -> Any:
        pairs = tuple(list(part) if isinstance(part, Iterator) else part for part in pairs)
        plainly = partial(Basic.subs, self, *pairs, **options)
        return (
            self.source.subs(plainly, methodcaller("subs", *pairs, **options))
            if self.source
            else plainly()
        )


class Formula(Sourced, Guarded):
    """A formula with one case, held whole so that it can have a source."""

    @classmethod
    def eval(cls, inner: Expr) -> Expr | None:
        return inner if inner.is_number else None


class Points(Sourced, Tuple):
    """A SymPy tuple on which ``N`` works.

    >>> sympy.N(Points(sympy.log(2), sympy.pi), 5)
    (0.69315, 3.1416)
    """

    def evalf(self, *digits: Any, **options: Any) -> "Points":
        return Points(*(point.evalf(*digits, **options) for point in self.args))

    n = evalf

    def __eq__(self, other: object) -> bool:
        return self.args == (other.args if isinstance(other, Tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = Tuple.__hash__


class Piecewise(Disguised, Sourced, sympy.Piecewise):
    """A formula by cases. ``subs`` reads a float as its decimal, since floats cancel beside a case's edge.

    Under ``lambdify`` it takes arrays and scalars together, which SymPy's own conjunctions refuse.
    A first case of NaN, for values out of range, is not printed.
    """

    def plain(self) -> Expr:
        return sympy.Piecewise(*self.args[self.args[0].expr is S.NaN :], evaluate=False)

    def _eval_subs(self, old: Any, new: Any) -> Any:
        return super()._eval_subs(old, without_floats(new))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return partial(Piecewise, evaluate=False), self.args

    def _numpycode(self, printer: Any) -> str:
        def condition(case: Any) -> str:
            if not isinstance(case, sympy.And | sympy.Or):
                return printer._print(case)
            name = printer._module_format(f"numpy.logical_{type(case).__name__.lower()}")
            return reduce(
                lambda first, second: f"{name}({first}, {second})", map(condition, case.args)
            )

        cases = ", ".join(condition(case.to_nnf(False)) for _, case in self.args)
        values = ", ".join(printer._print(value) for value, _ in self.args)
        return f"{printer._module_format('numpy.select')}([{cases}], [{values}], {printer._print(S.NaN)})"


def in_each_case(function: Callable[[Expr], Expr], formula: Expr) -> Expr:
    """Apply a function to a formula, or to each of its cases. The function brings no symbols of its own."""
    if source := getattr(formula, "source", None):
        bare = formula.args[0] if isinstance(formula, Formula) else formula.with_source(None)
        return source.then(partial(in_each_case, function)).mark(in_each_case(function, bare))
    if not formula.is_Piecewise:
        return function(formula)
    return formula.func(*((function(value), case) for value, case in formula.args), evaluate=False)


class ByCase(Disguised, Sourced, Basic):
    """Pairs of a value and a condition, like a ``Piecewise`` of tuples or sets. ``subs`` picks the case."""

    def __new__(cls, *pairs: Any) -> Any:
        live = [Tuple(*pair) for pair in pairs if pair[1] is not S.false]
        chosen = [value for value, condition in live if condition is S.true]
        return chosen[0] if chosen else super().__new__(cls, *live)

    def _eval_subs(self, old: Any, new: Any) -> Any:
        new = without_floats(new)
        live = ((value, condition._subs(old, new)) for value, condition in self.args)
        return ByCase(
            *((value._subs(old, new), case) for value, case in live if case is not S.false)
        )

    def evalf(self, *digits: Any, **options: Any) -> "ByCase":
        return ByCase(
            *((value.evalf(*digits, **options), condition) for value, condition in self.args)
        )

    def _sympystr(self, printer: Any) -> str:
        return "\n".join(
            f"{printer._print(value)} if {printer._print(case)}" for value, case in self.args
        )

    def plain(self) -> Expr:
        return sympy.Piecewise(*self.args, evaluate=False)


def interval(low: Expr, high: Expr, low_open: bool, high_open: bool) -> Interval:
    """Return an interval whose ends are known to be in order; SymPy's own check of that is slow."""
    return Basic.__new__(
        Interval,
        low,
        high,
        S(low_open or low.is_infinite is True),
        S(high_open or high.is_infinite is True),
    )


def union(parts: Iterable[sympy.Set]) -> sympy.Set:
    """Return the union of sets that are known to be apart, in the order given."""
    sets = list(parts)
    if len(sets) < 2:
        return sets[0] if sets else S.EmptySet
    joined = Basic.__new__(sympy.Union, *sets)
    joined._argset = frozenset(sets)
    return joined
