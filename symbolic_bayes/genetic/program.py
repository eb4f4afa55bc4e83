"""A formula as a list of NumPy steps, with its gradient by the chain rule.

Each distinct subexpression is one step, and SymPy differentiates each kind of step once. The whole
gradient then costs about two evaluations, and no symbol's name ever reaches generated code.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import sympy
from sympy import Dummy, Expr, Symbol
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import Application, AppliedUndef

from ..errors import InvalidInput
from ..symbolic.forms import substitute


class Rule(NamedTuple):
    """A function of a list of arrays, and the list of its partial derivatives."""

    value: Callable[[list[Any]], Any]
    partials: Callable[[list[Any]], Sequence[Any]]


def _cofactors(parts: list[Any]) -> Sequence[Any]:
    if len(parts) == 2:
        return parts[::-1]
    before = [1.0, *accumulate(parts[:-1], operator.mul)]
    after = [1.0, *accumulate(parts[:0:-1], operator.mul)]
    return list(map(operator.mul, before, reversed(after)))


def _power_partials(parts: list[Any]) -> Sequence[Any]:
    base, exponent = parts
    return exponent * base ** (exponent - 1), base**exponent * np.log(np.where(base == 0, 1.0, base))


def _fixed_power(n: float) -> Rule:
    if n in (3, 4):  # products are many times quicker than pow
        return Rule(lambda z: z[0] ** (n - 2) * z[0] ** 2, lambda z: [n * z[0] ** (n - 2) * z[0]])
    return Rule(lambda z: z[0] ** n, lambda z: [n * z[0] ** (n - 1)])


SUM = Rule(lambda parts: reduce(operator.add, parts), lambda parts: [None] * len(parts))  # None stands for 1
PRODUCT = Rule(lambda parts: reduce(operator.mul, parts), _cofactors)
POWER = Rule(lambda parts: parts[0] ** parts[1], _power_partials)


class Program:
    """``formula`` as a function of arrays, one for each symbol, that broadcast together.

    Where the formula is not real the value is NaN; callers silence NumPy's warnings.

    >>> u, v = sympy.symbols("u v")
    >>> value, slopes = Program(u**2 * v, (u, v)).gradient([3.0, 2.0])
    >>> float(value), [float(slope) for slope in slopes]
    (18.0, [12.0, 9.0])
    """

    def __init__(self, formula: Expr, symbols: Sequence[Symbol], varying: int | None = None) -> None:
        """The gradient is taken in the first ``varying`` symbols, or in all."""
        for part in formula.atoms(AppliedUndef, ExprWithLimits, sympy.Derivative):
            raise InvalidInput(f"{part} cannot be evaluated on arrays; write it out, perhaps with .doit()")
        self.varying = len(symbols) if varying is None else varying
        self.places = {symbol: place for place, symbol in enumerate(symbols)}
        self.constants: list[Any] = []
        self.steps: list[tuple[int, Rule, list[int]]] = []
        self.live = set(range(self.varying))
        self.last = self._place(formula)

    def __call__(self, arguments: Sequence[Any]) -> Any:
        return self._run(arguments)[self.last]

    def gradient(self, arguments: Sequence[Any]) -> tuple[Any, list[Any]]:
        """Return the value and its partial derivatives."""
        values, slopes = self._run(arguments), {self.last: 1.0}
        for place, rule, inputs in reversed(self.steps):
            if place in self.live:
                outer = slopes.pop(place)
                for source, inner in zip(inputs, rule.partials([values[i] for i in inputs])):
                    if source in self.live:
                        term = outer if inner is None else outer * inner
                        slopes[source] = slopes[source] + term if source in slopes else term
        return values[self.last], [slopes.get(place, 0.0) for place in range(self.varying)]

    def _run(self, arguments: Sequence[Any]) -> list[Any]:
        values = [*arguments, *self.constants]
        for place, rule, inputs in self.steps:
            values[place] = rule.value([values[i] for i in inputs])
        return values

    def _place(self, node: Expr) -> int:
        if node in self.places:
            return self.places[node]
        rule, parts = (None, ()) if node.is_number else _rule(node)
        inputs = [self._place(part) for part in parts]
        place = self.places[node] = len(self.places)
        self.constants.append(None if rule else np.float64(_double(node)))
        if rule:
            self.steps.append((place, rule, inputs))
        if self.live.intersection(inputs):
            self.live.add(place)
        return place


def _double(constant: Expr) -> float:
    try:
        return constant.p / constant.q if constant.is_Rational else float(constant)
    except (TypeError, OverflowError):
        return math.nan


def _rule(node: Expr) -> tuple[Rule, Sequence[Expr]]:
    if node.is_Add or node.is_Mul:
        return SUM if node.is_Add else PRODUCT, node.args
    if node.is_Pow:
        return (_fixed_power(_double(node.exp)), [node.base]) if node.exp.is_number else (POWER, node.args)
    if not isinstance(node, Application):
        raise InvalidInput(f"{node} cannot be evaluated on arrays; write it with plain symbols and functions")
    if all(isinstance(part, Expr) for part in node.args):
        parts = list(dict.fromkeys(part for part in node.args if not part.is_number))
    else:  # a Piecewise, whose conditions are not numbers
        parts = sorted(node.free_symbols, key=str)
    return _function(substitute(node, dict(zip(parts, _dummies(len(parts))))), len(parts)), parts


@lru_cache
def _dummies(count: int) -> tuple[Dummy, ...]:
    return tuple(Dummy(real=True) for _ in range(count))


@lru_cache(maxsize=256)
def _function(template: Expr, count: int) -> Rule:
    value = _lambdified(template, count)
    if value is None:
        raise InvalidInput(f"{template.func.__name__} has no NumPy form; write the formula without it")

    def difference(place: int) -> Callable[[list[Any]], Any]:
        def slope(parts: list[Any]) -> Any:
            step = 1e-6 * (abs(parts[place]) + 1e-3)
            up, down = ([*parts[:place], parts[place] + h, *parts[place + 1 :]] for h in (step, -step))
            return (value(up) - value(down)) / (2 * step)

        return slope

    slopes = [_lambdified(template.diff(z), count) or difference(i) for i, z in enumerate(_dummies(count))]
    return Rule(value, lambda parts: [slope(parts) for slope in slopes])


def _lambdified(template: Expr, count: int) -> Callable[[list[Any]], Any] | None:
    try:
        function = sympy.lambdify([_dummies(count)], template, ["scipy", "numpy"])
        with np.errstate(all="ignore"):
            trial = function([np.array([0.3, 0.7])] * count)
    except (NameError, TypeError, ValueError, NotImplementedError):
        return None
    if np.iscomplexobj(trial):
        return lambda parts: np.where((z := function(parts)).imag == 0, z.real, np.nan)
    return function
