"""A formula as a list of NumPy steps, with its gradient by the chain rule.

Each distinct subexpression is one step, and SymPy differentiates each kind of step once. The whole
gradient then costs about two evaluations, and no symbol's name ever reaches generated code.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from operator import add, itemgetter
from typing import Any

import numpy as np
import sympy
from sympy import Dummy, Expr, Symbol
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import Application, AppliedUndef

from .._exact.forms import substitute
from ..errors import InvalidInput

Step = Callable[[Any], Any]  # of the list of all values so far, or of a function's arguments


class Program:
    """``formula`` as a function of arrays, one for each symbol, that broadcast together.

    Where the formula is not real the value is NaN; callers silence NumPy's warnings.

    >>> u, v = sympy.symbols("u v")
    >>> value, slopes = Program(u**2 * v, (u, v)).gradient([3.0, 2.0])
    >>> float(value), [float(slope) for slope in slopes]
    (18.0, [12.0, 9.0])
    """

    def __init__(
        self, formula: Expr, symbols: Sequence[Symbol], varying: int | None = None
    ) -> None:
        """The gradient is taken in the first ``varying`` symbols, or in all."""
        for part in formula.atoms(AppliedUndef, ExprWithLimits, sympy.Derivative):
            raise InvalidInput(
                f"{part} cannot be evaluated on arrays; write it out, perhaps with .doit()"
            )
        self.varying = len(symbols) if varying is None else varying
        self.places = {symbol: place for place, symbol in enumerate(symbols)}
        self.values: list[Any] = [None] * len(symbols)  # the constants, among places for the rest
        self.steps: list[tuple[int, Step]] = []
        self.chain: list[
            tuple[int, list[tuple[int, Step | None]]]
        ] = []  # each step's slopes in its inputs
        self.live = set(range(self.varying))  # the places that depend on the varying symbols
        self.last = self._place(formula)

    def __call__(self, arguments: Sequence[Any]) -> Any:
        return self._run(arguments)[self.last]

    def gradient(self, arguments: Sequence[Any]) -> tuple[Any, list[Any]]:
        """Return the value and its partial derivatives."""
        values, slopes = self._run(arguments), {self.last: 1.0}
        for place, inputs in reversed(self.chain):
            outer = slopes.pop(place)
            for source, inner in inputs:
                term = outer if inner is None else outer * inner(values)
                slopes[source] = slopes[source] + term if source in slopes else term
        return values[self.last], [slopes.get(place, 0.0) for place in range(self.varying)]

    def _run(self, arguments: Sequence[Any]) -> list[Any]:
        values = [*arguments, *self.values[len(arguments) :]]
        for place, step in self.steps:
            values[place] = step(values)
        return values

    def _place(self, node: Expr) -> int:
        if node not in self.places:
            if node.is_number:
                self.places[node] = len(self.values)
                self.values.append(np.float64(_double(node)))
            else:
                self.places[node] = self._compile(node)
        return self.places[node]

    def _compile(self, node: Expr) -> int:
        if node.is_Mul:
            return reduce(self._product, map(self._place, node.args))
        if node.is_Add:
            terms = itemgetter(*(inputs := list(map(self._place, node.args))))
            return self._add(lambda v: reduce(add, terms(v)), [(i, None) for i in inputs])
        if node.is_Pow:
            return self._power(*map(self._place, node.args))
        if not isinstance(node, Application):
            raise InvalidInput(
                f"{node} cannot be evaluated on arrays; write it with plain symbols and functions"
            )
        if all(isinstance(part, Expr) for part in node.args):
            parts = list(dict.fromkeys(part for part in node.args if not part.is_number))
        else:  # a Piecewise, whose conditions are not numbers
            parts = sorted(node.free_symbols, key=str)
        inputs, template = (
            list(map(self._place, parts)),
            substitute(node, dict(zip(parts, _dummies(len(parts))))),
        )
        value, *slopes = (
            lambda v, f=f: f([v[i] for i in inputs]) for f in _function(template, len(parts))
        )
        return self._add(value, list(zip(inputs, slopes)))

    def _product(self, i: int, j: int) -> int:
        return self._add(lambda v: v[i] * v[j], [(i, itemgetter(j)), (j, itemgetter(i))])

    def _power(self, i: int, j: int) -> int:
        if (n := self.values[j]) in (3, 4):  # products are many times quicker than pow
            return self._product(square := self._product(i, i), i if n == 3 else square)
        if n is not None:
            n = float(n)
            return self._add(lambda v: v[i] ** n, [(i, lambda v: n * v[i] ** (n - 1))])
        slopes: list[tuple[int, Step | None]] = [
            (i, lambda v: v[j] * v[i] ** (v[j] - 1)),
            (j, lambda v: v[i] ** v[j] * np.log(np.where(v[i] == 0, 1.0, v[i]))),
        ]
        return self._add(lambda v: v[i] ** v[j], slopes)

    def _add(self, step: Step, slopes: Sequence[tuple[int, Step | None]]) -> int:
        """Add a step, with its slope in each input; ``None`` stands for 1."""
        place = len(self.values)
        self.values.append(None)
        self.steps.append((place, step))
        if live := [(source, slope) for source, slope in slopes if source in self.live]:
            self.live.add(place)
            self.chain.append((place, live))
        return place


def _double(constant: Expr) -> float:
    try:
        return constant.p / constant.q if constant.is_Rational else float(constant)
    except (TypeError, OverflowError):
        return math.nan


@lru_cache
def _dummies(count: int) -> tuple[Dummy, ...]:
    return tuple(Dummy(real=True) for _ in range(count))


@lru_cache(maxsize=256)
def _function(template: Expr, count: int) -> list[Step]:
    """Return a function, and then its partial derivatives."""
    value = _lambdified(template, count)
    if value is None:
        raise InvalidInput(
            f"{template.func.__name__} has no NumPy form; write the formula without it"
        )

    def difference(place: int) -> Step:
        def slope(parts: list[Any]) -> Any:
            step = 1e-6 * (abs(parts[place]) + 1e-3)
            up, down = (
                [*parts[:place], parts[place] + h, *parts[place + 1 :]] for h in (step, -step)
            )
            return (value(up) - value(down)) / (2 * step)

        return slope

    slopes = [
        _lambdified(template.diff(z), count) or difference(i) for i, z in enumerate(_dummies(count))
    ]
    return [value, *slopes]


def _lambdified(template: Expr, count: int) -> Step | None:
    try:
        function = sympy.lambdify([_dummies(count)], template, ["scipy", "numpy"])
        with np.errstate(all="ignore"):
            trial = function([np.array([0.3, 0.7])] * count)
    except (NameError, TypeError, ValueError, NotImplementedError):
        return None
    if np.iscomplexobj(trial):
        return lambda parts: np.where((z := function(parts)).imag == 0, z.real, np.nan)
    return function
