"""Evaluate a formula on arrays of doubles, with a running bound on the rounding error."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import sympy
from sympy import Expr

from .._exact.guards import Guarded
from .._exact.special import Tail

EPSILON = 2.0**-53


class Rough(NamedTuple):
    """Values, each within ``radius`` of the truth. Nothing is known where either is NaN."""

    value: Any
    radius: Any


@cache
def _in_numpy(function: Any, count: int) -> Callable[..., Any]:
    arguments = sympy.symbols(f"a:{count}")
    return sympy.lambdify(arguments, function(*arguments), ["scipy", "numpy"])


class Evaluator:
    """Evaluates expressions at given values of their symbols, each shared part once."""

    def __init__(self, values: Mapping[Expr, Any]) -> None:
        self.known = {
            symbol: Rough(array, EPSILON * np.abs(array)) for symbol, array in values.items()
        }

    def __call__(self, expr: Expr) -> Rough:
        if expr not in self.known:
            self.known[expr] = self._evaluate(expr)
        return self.known[expr]

    def _evaluate(self, expr: Expr) -> Rough:
        if expr.is_number:
            value: Any = np.float64(float(expr))
            return Rough(
                value, 0.0 if expr.is_Integer and abs(value) < 2**53 else EPSILON * abs(value)
            )
        if isinstance(expr, sympy.Piecewise):
            radius: Any = np.nan
            value = np.nan
            for branch, condition in reversed(expr.args):
                truth, part = self.truth(condition), self(branch)
                value = np.where(truth == 1, part.value, np.where(truth == 0, value, np.nan))
                radius = np.where(truth == 1, part.radius, radius)
            return Rough(value, radius)
        if isinstance(expr, Guarded):
            first, second = self(expr.unguarded()), self(expr.from_other_tail())
            return Rough(
                *(np.where(second.radius < first.radius, b, a) for a, b in zip(first, second))
            )
        parts = [self(part) for part in expr.args]
        if expr.is_Add:
            radius = sum(part.radius + EPSILON * np.abs(part.value) for part in parts)
            return Rough(sum(part.value for part in parts), radius)
        if expr.is_Mul:
            value, radius = parts[0]
            for factor, spread in parts[1:]:
                value, radius = (
                    value * factor,
                    np.abs(value) * spread + (np.abs(factor) + spread) * radius,
                )
            return Rough(value, radius + len(parts) * EPSILON * np.abs(value))
        return self._function(expr, parts)

    @staticmethod
    def _function(expr: Expr, parts: list[Rough]) -> Rough:
        """Move each argument to both ends of its range, and see how far the value goes."""
        function, values = _in_numpy(expr.func, len(parts)), [part.value for part in parts]
        if isinstance(expr, sympy.LambertW) and len(parts) == 2:
            values[1] = -1
        value = function(*values)
        radius = (64 if isinstance(expr, Tail) and len(parts) > 1 else 4) * EPSILON * np.abs(value)
        for place, (centre, spread) in enumerate(parts):
            if np.any(spread):
                spread = spread + 2 * EPSILON * np.abs(centre)
                ends = (
                    function(*values[:place], centre + side * spread, *values[place + 1 :])
                    for side in (-1, 1)
                )
                radius = radius + np.maximum(*(np.abs(end - value) for end in ends))
        return Rough(value, radius)

    def truth(self, condition: Any) -> Any:
        """Return 1 where a condition surely holds, 0 where it surely fails, and 1/2 elsewhere."""
        if condition in (sympy.true, sympy.false):
            return float(bool(condition))
        if isinstance(condition, sympy.And | sympy.Or):
            join = np.minimum if isinstance(condition, sympy.And) else np.maximum
            return join.reduce(np.broadcast_arrays(*map(self.truth, condition.args)))
        left, right = self(condition.lhs), self(condition.rhs)
        gap, radius = left.value - right.value, left.radius + right.radius
        if condition.lhs.is_Symbol and (condition.rhs.is_Symbol or condition.rhs.is_Integer):
            radius = 0.0  # doubles are in the same order as their shortest decimals
        sure = (np.abs(gap) > radius) | (radius == 0)
        return np.where(sure, _in_numpy(condition.func, 2)(gap, 0), 0.5)
