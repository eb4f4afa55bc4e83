"""SymPy containers: a tuple on which ``N`` works, a value by cases, and sets built without comparisons."""

from collections.abc import Iterable
from functools import partial, reduce
from typing import Any

import sympy
from sympy import Basic, Expr, Interval, S, Tuple

from .numbers import without_floats


class Points(Tuple):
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


class Piecewise(sympy.Piecewise):
    """A formula by cases. ``subs`` reads a float as its decimal, since floats cancel beside a case's edge.

    Under ``lambdify`` it takes arrays and scalars together, which SymPy's own conjunctions refuse.
    """

    def _eval_subs(self, old: Any, new: Any) -> Any:
        return super()._eval_subs(old, without_floats(new))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return partial(Piecewise, evaluate=False), self.args

    def _numpycode(self, printer: Any) -> str:
        def condition(case: Any) -> str:
            if not isinstance(case, sympy.And | sympy.Or):
                return printer._print(case)
            name = printer._module_format(f"numpy.logical_{type(case).__name__.lower()}")
            return reduce(lambda first, second: f"{name}({first}, {second})", map(condition, case.args))

        cases = ", ".join(condition(case.to_nnf(False)) for _, case in self.args)
        values = ", ".join(printer._print(value) for value, _ in self.args)
        return f"{printer._module_format('numpy.select')}([{cases}], [{values}], {printer._print(S.NaN)})"


class ByCase(Basic):
    """Pairs of a value and a condition, like a ``Piecewise`` of tuples or sets. ``subs`` picks the case."""

    def __new__(cls, *pairs: Any) -> Any:
        live = [Tuple(*pair) for pair in pairs if pair[1] is not S.false]
        chosen = [value for value, condition in live if condition is S.true]
        return chosen[0] if chosen else super().__new__(cls, *live)

    def _eval_subs(self, old: Any, new: Any) -> Any:
        live = ((value, condition._subs(old, new)) for value, condition in self.args)
        return ByCase(*((value._subs(old, new), case) for value, case in live if case is not S.false))

    def evalf(self, *digits: Any, **options: Any) -> "ByCase":
        return ByCase(*((value.evalf(*digits, **options), condition) for value, condition in self.args))

    def _sympystr(self, printer: Any) -> str:
        return "\n".join(f"{printer._print(value)} if {printer._print(case)}" for value, case in self.args)

    def _latex(self, printer: Any) -> str:
        return printer._print_Piecewise(self._as_piecewise())

    def _pretty(self, printer: Any) -> Any:
        return printer._print_Piecewise(self._as_piecewise())

    def _as_piecewise(self) -> Expr:
        return sympy.Piecewise(*self.args, evaluate=False)


def interval(low: Expr, high: Expr, low_open: bool, high_open: bool) -> Interval:
    """Return an interval whose ends are known to be in order; SymPy's own check of that is slow."""
    return Basic.__new__(
        Interval, low, high, S(low_open or low.is_infinite is True), S(high_open or high.is_infinite is True)
    )


def union(parts: Iterable[sympy.Set]) -> sympy.Set:
    """Return the union of sets that are known to be apart, in the order given."""
    sets = list(parts)
    if len(sets) < 2:
        return sets[0] if sets else S.EmptySet
    joined = Basic.__new__(sympy.Union, *sets)
    joined._argset = frozenset(sets)
    return joined
