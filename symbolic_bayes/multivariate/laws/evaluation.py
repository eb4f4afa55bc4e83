"""Evaluate a formula on arrays, in any arithmetic. Floats get its logarithm without overflow or underflow."""

import operator
from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Symbol

from ...certified import ball_function, enclose, precision
from ...crossings.formulas import REWRITES, SIGMOIDS
from ...errors import InvalidInput
from ...symbolic.special import Phi
from ..arithmetic import Arithmetic

UFUNCS: dict[Any, Callable[..., Any]] = {
    sympy.exp: np.exp,
    sympy.log: np.log,
    sympy.sin: np.sin,
    sympy.cos: np.cos,
    sympy.tan: np.tan,
    sympy.atan: np.arctan,
    sympy.atan2: np.arctan2,
    sympy.asin: np.arcsin,
    sympy.acos: np.arccos,
    sympy.floor: np.floor,
    sympy.ceiling: np.ceil,
    sympy.Abs: np.abs,
}
_FOLDS: dict[Any, Callable[[Any, Any], Any]] = {
    sympy.Add: operator.add,
    sympy.Mul: operator.mul,
    sympy.And: np.logical_and,
    sympy.Or: np.logical_or,
    sympy.Max: lambda a, b: np.where(a > b, a, b),
    sympy.Min: lambda a, b: np.where(a < b, a, b),
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
}
_STEPS: dict[Any, Any] = {
    sympy.Heaviside: lambda z, *_: sympy.Piecewise((1, z >= 0), (0, True)),
    sympy.sign: lambda z: sympy.Piecewise((1, z > 0), (-1, z < 0), (0, True)),
}


class ArrayFunction:
    """A formula of some variables. Each method takes one row of numbers for each variable."""

    def __init__(self, expr: Expr, variables: Sequence[Symbol]) -> None:
        rules: dict[Any, Any] = REWRITES | SIGMOIDS | _STEPS
        self.variables = tuple(variables)
        self.expr = expr.replace(
            lambda part: part.func in rules and part.has(*variables),
            lambda part: rules[part.func](*part.args),
        )
        self._constants: dict[tuple[Expr, Arithmetic, bool], np.ndarray] = {}
        self._varies = cache(lambda part: part.has(*self.variables))
        self._may_overflow = cache(lambda part: part.has(sympy.exp, sympy.Piecewise))

    @property
    def is_elementary(self) -> bool:
        """Whether NumPy alone can evaluate it, so that it runs in extended precision."""
        calls = (call for call in self.expr.atoms(sympy.Function) if self._varies(call))
        return all(call.func in UFUNCS or call.func in _FOLDS or call.is_Piecewise for call in calls)

    def value(self, rows: Sequence[np.ndarray], arithmetic: Arithmetic) -> np.ndarray:
        """Return the values."""
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._value(self.expr, rows, arithmetic), rows[0].shape)

    def log(self, rows: Sequence[np.ndarray], arithmetic: Arithmetic) -> np.ndarray:
        """Return the logarithms of the values, in floats: NaN where a value is negative or undefined."""
        with np.errstate(all="ignore"):
            size, sign = self._log(self.expr, rows, arithmetic)
            if np.ndim(sign) or sign < 0:
                size = np.where((sign < 0) & (size > -np.inf), np.nan, size)
            return np.broadcast_to(size, rows[0].shape)

    def _constant(self, expr: Expr, arithmetic: Arithmetic, logarithm: bool = False) -> np.ndarray:
        if (key := (expr, arithmetic, logarithm)) not in self._constants:
            with precision(arithmetic.bits + 40):
                ball = enclose(expr)
                self._constants[key] = arithmetic.array([abs(ball).log() if logarithm else ball])
        return self._constants[key]

    def _value(self, expr: Any, rows: Sequence[np.ndarray], arithmetic: Arithmetic) -> Any:
        if expr.is_Symbol and expr in self.variables:
            return rows[self.variables.index(expr)]
        if not self._varies(expr):
            return self._constant(expr, arithmetic) if isinstance(expr, Expr) else np.array([bool(expr)])
        if expr.is_Piecewise:
            return self._select(expr, rows, arithmetic, self._value, arithmetic.zeros(1))
        if expr.is_Pow and expr.exp.is_Rational and expr.exp.q <= 2 and abs(expr.exp) < 9:
            base = self._value(expr.base, rows, arithmetic)
            power = reduce(operator.mul, [np.sqrt(base) if expr.exp.q == 2 else base] * abs(expr.exp.p))
            return power if expr.exp > 0 else 1 / power
        parts = [self._value(part, rows, arithmetic) for part in expr.args]
        if expr.func in _FOLDS:
            return reduce(_FOLDS[expr.func], parts)
        if expr.is_Pow or expr.is_Not:
            return parts[0] ** parts[1] if expr.is_Pow else ~parts[0]
        if not isinstance(expr, Expr):
            raise InvalidInput(f"the condition {expr} is not supported; write it with <, >, & and |")
        if expr.func in UFUNCS and not arithmetic.in_balls:
            return UFUNCS[expr.func](*parts)
        return _special(expr.func, len(parts), arithmetic.in_balls)(*parts)

    def _select(self, expr: Expr, rows: Any, arithmetic: Arithmetic, branch: Any, blank: Any) -> Any:
        """Evaluate each branch only where it applies: arithmetic on NaN is slow in extended precision."""
        found, left = np.repeat(blank.astype(arithmetic.dtype), len(rows[0]), -1), np.ones(len(rows[0]), bool)
        for value, condition in expr.args:
            if (chosen := left & self._value(condition, rows, arithmetic)).all():
                return branch(value, rows, arithmetic)
            if len(places := np.flatnonzero(chosen)):
                found[..., places] = branch(value, [row[places] for row in rows], arithmetic)
                left &= ~chosen
        return found

    def _log(self, expr: Expr, rows: Sequence[np.ndarray], arithmetic: Arithmetic) -> tuple[Any, Any]:
        """Return the logarithm of the size, and the sign."""
        if not self._varies(expr):
            if expr == 0:
                return np.array([-np.inf]), 1
            return self._constant(expr, arithmetic, True), 1 - 2 * int(
                self._constant(expr, arithmetic)[0] < 0
            )
        if isinstance(expr, sympy.exp):
            return self._value(expr.exp, rows, arithmetic), 1
        if expr.is_Pow:
            size, sign = self._log(expr.base, rows, arithmetic)
            size = size * self._value(expr.exp, rows, arithmetic)
            if expr.exp.is_Integer:
                return size, sign if expr.exp.is_odd else 1
            return np.where(sign < 0, np.nan, size), 1
        if expr.is_Piecewise:
            found = self._select(expr, rows, arithmetic, self._stacked, np.array([[-np.inf], [1]]))
            return found[0], found[1]
        if expr.is_Mul or (expr.is_Add and self._may_overflow(expr)):
            sizes, signs = zip(*(self._log(part, rows, arithmetic) for part in expr.args))
            if expr.is_Mul:  # a factor that is 0 off the support outweighs one that is undefined there
                least = reduce(np.fmin, sizes)
                return np.where(least == -np.inf, least, reduce(operator.add, sizes)), reduce(
                    operator.mul, signs
                )
            top = np.nan_to_num(reduce(np.maximum, sizes), posinf=0, neginf=0)
            total = sum(np.exp(size - top) * sign for size, sign in zip(sizes, signs))
            return top + np.log(np.abs(total)), np.sign(total)
        if expr.func in (sympy.gamma, Phi) or (expr.func is sympy.besseli and expr.order == 0):
            return _log_special(expr.func, self._value(expr.args[-1], rows, arithmetic)), 1
        value = self._value(expr, rows, arithmetic)
        return np.log(np.abs(value)), np.sign(value)

    def _stacked(self, expr: Expr, rows: Sequence[np.ndarray], arithmetic: Arithmetic) -> np.ndarray:
        return np.stack(np.broadcast_arrays(*self._log(expr, rows, arithmetic)))


def _log_special(function: Any, z: np.ndarray) -> np.ndarray:
    from scipy import special

    if function is sympy.besseli:
        return np.log(special.i0e(z)) + np.abs(z)
    return special.log_ndtr(z) if function is Phi else special.gammaln(z)


@cache
def _special(function: Any, count: int, in_balls: bool) -> Callable[..., np.ndarray]:
    """Return a function that NumPy lacks, from Arb for balls and from SciPy for doubles."""
    places = sympy.symbols(f"t:{count}", cls=sympy.Dummy)
    ball = ball_function(function(*places), places)  # this refuses any function that is not known
    if in_balls:
        return np.frompyfunc(ball, count, 1)
    compiled = sympy.lambdify(places, function(*places), "scipy")
    return lambda *parts: np.real(compiled(*parts))


def edges(expr: Expr, variables: Sequence[Symbol]) -> list[Expr]:
    """Return expressions that change sign wherever the formula is not smooth, or has a curved ridge."""
    found = []
    for part in sympy.preorder_traversal(expr):
        if part.is_Relational:
            found.append(part.lhs - part.rhs)
        elif isinstance(part, sympy.Abs):
            found.append(part.args[0])
        elif isinstance(part, sympy.Max | sympy.Min):
            found += [a - b for k, a in enumerate(part.args) for b in part.args[:k]]
        elif part.is_Pow and part.exp == 2 and _is_curved(part.base, variables):
            found.append(part.base)
        elif isinstance(part, sympy.log) or (part.is_Pow and not part.exp.is_Integer):
            base = part.args[0]
            if base.is_polynomial(*variables) and not _is_positive(base):
                found += [base, *_apex(base, variables)]
    return list(dict.fromkeys(_monic(edge) for edge in found if edge.has(*variables)))


def _is_curved(expr: Expr, variables: Sequence[Symbol]) -> bool:
    """Whether a sum of both variables may vanish along a curve that is not a line."""
    bent = any(expr.diff(x).has(*variables) for x in variables)
    return expr.is_Add and bent and all(map(expr.has, variables)) and not _is_positive(expr)


def _is_positive(expr: Expr) -> bool:
    return bool(expr.xreplace({symbol: sympy.Dummy(real=True) for symbol in expr.free_symbols}).is_positive)


def _apex(base: Expr, variables: Sequence[Symbol]) -> list[Expr]:
    """A root of a quadratic may touch 0 without crossing it, as at a cone's tip: cut along its valley."""
    x, y = variables
    slope = base.diff(y)
    if not slope.diff(y).is_number or slope.diff(y) == 0:
        return []
    return [slope, sympy.expand(base.diff(x).xreplace({y: sympy.expand(y - slope / slope.diff(y))}))]


def _monic(edge: Expr) -> Expr:
    edge = edge.as_content_primitive()[1]
    return -edge if edge.could_extract_minus_sign() else edge
