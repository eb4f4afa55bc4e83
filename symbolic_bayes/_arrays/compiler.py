"""Evaluate a formula on arrays, in any arithmetic. Floats get its logarithm without overflow or underflow."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Symbol

from .._exact.special import Phi
from .._numerics import arb, ball_function, enclose, precision
from .._numerics.arithmetic import Arithmetic
from .._roots.formulas import REWRITES, SIGMOIDS
from ..errors import InvalidInput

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
Rows = Sequence[np.ndarray]  # an array for each variable; the last may have more columns
Step = Callable[[Rows], Any]
Signed = tuple[np.ndarray, Any]  # the logarithm of a size, and a sign


class ArrayFunction:
    """A formula of some variables, compiled once for each arithmetic."""

    def __init__(self, expr: Expr, variables: Sequence[Symbol]) -> None:
        rules: dict[Any, Any] = REWRITES | SIGMOIDS | _STEPS
        self.variables = tuple(variables)
        self.expr = expr.replace(
            lambda part: part.func in rules and part.has(*variables),
            lambda part: rules[part.func](*part.args),
        )
        self._value = cache(
            lambda arithmetic: _Compiler(self.variables, arithmetic).value(self.expr)
        )
        self._log = cache(lambda arithmetic: _Compiler(self.variables, arithmetic).log(self.expr))

    @property
    def is_elementary(self) -> bool:
        """Whether NumPy alone can evaluate it, so that it runs in extended precision."""
        calls = (call for call in self.expr.atoms(sympy.Function) if call.has(*self.variables))
        return all(call.func in (*UFUNCS, *_FOLDS, sympy.Piecewise, Phi) for call in calls)

    def value(self, rows: Rows, arithmetic: Arithmetic) -> np.ndarray:
        """Return the values."""
        with np.errstate(all="ignore"):
            return _filled(self._value(arithmetic)(rows), rows)

    def log(self, rows: Rows, arithmetic: Arithmetic) -> np.ndarray:
        """Return the logarithms of the values, in floats: NaN where a value is negative or undefined."""
        with np.errstate(all="ignore"):
            size, sign = self._log(arithmetic)(rows)
            if type(sign) is not int or sign < 0:
                size = np.where((sign < 0) & (size > -np.inf), np.nan, size)
            return _filled(size, rows)


def _filled(found: np.ndarray, rows: Rows) -> np.ndarray:
    shape = np.broadcast(rows[0], rows[-1]).shape
    return found if found.shape == shape else np.broadcast_to(found, shape)


@dataclass(frozen=True)
class _Compiler:
    """Turns a formula into nested Python functions, so that SymPy is not asked again at each call."""

    variables: tuple[Symbol, ...]
    arithmetic: Arithmetic

    def _constant(self, expr: Expr, change: Callable[[arb], arb] = lambda ball: ball) -> np.ndarray:
        with precision(self.arithmetic.bits + 40):
            return self.arithmetic.array([change(enclose(expr))])

    def _ordered(self, expr: Expr) -> list[Expr]:
        """Put first the parts without the last variable, whose arrays are the smallest."""
        return sorted(expr.args, key=lambda part: part.has(self.variables[-1]))

    def value(self, expr: Any) -> Step:
        if expr in self.variables:
            return operator.itemgetter(self.variables.index(expr))
        if not expr.has(*self.variables):
            constant = self._constant(expr) if isinstance(expr, Expr) else np.array([bool(expr)])
            return lambda _: constant
        if expr.is_Piecewise:
            return self._select(expr, self.value, np.where)
        if expr.is_Pow and expr.exp.is_Rational and expr.exp.q <= 2 and abs(expr.exp) < 9:
            return _applied(partial(_small_power, expr.exp.p, expr.exp.q), [self.value(expr.base)])
        parts = list(
            map(self.value, self._ordered(expr) if expr.is_Add or expr.is_Mul else expr.args)
        )
        if fold := _FOLDS.get(expr.func):
            return lambda rows: reduce(fold, (part(rows) for part in parts))
        if expr.is_Pow and not expr.exp.is_Integer and self.arithmetic.dtype is np.longdouble:
            return _applied(
                lambda base, power: np.exp(np.log(base) * power), parts
            )  # pow is far slower
        if expr.is_Pow or expr.is_Not:
            return _applied(operator.pow if expr.is_Pow else operator.invert, parts)
        if not isinstance(expr, Expr):
            raise InvalidInput(
                f"the condition {expr} is not supported; write it with <, >, & and |"
            )
        if expr.func is Phi:
            return _applied(lambda z: self.arithmetic.normal_tail(-z), parts)
        if expr.func in UFUNCS and not self.arithmetic.in_balls:
            return _applied(UFUNCS[expr.func], parts)
        return _applied(_special(expr.func, len(parts), self.arithmetic.in_balls), parts)

    def _select(self, expr: Expr, build: Callable[[Expr], Step], where: Callable[..., Any]) -> Step:
        branches = [(self.value(condition), build(value)) for value, condition in expr.args]
        blank = build(sympy.S.Zero)

        def select(rows: Rows) -> Any:
            found = None
            for condition, branch in reversed(branches):
                if (chosen := condition(rows)).all():
                    found = branch(rows)
                elif chosen.any():
                    found = where(chosen, branch(rows), blank(rows) if found is None else found)
            return blank(rows) if found is None else found

        return select

    def log(self, expr: Any) -> Step:
        """Compile to the logarithm of the size, and the sign."""
        if not expr.has(*self.variables):
            size = (
                np.array([-np.inf])
                if expr == 0
                else self._constant(expr, lambda ball: abs(ball).log())
            )
            sign = -1 if self._constant(expr, arb.sgn)[0] < 0 else 1
            return lambda _: (size, sign)
        if isinstance(expr, sympy.exp):
            return _applied(lambda exponent: (exponent, 1), [self.value(expr.exp)])
        if expr.is_Pow:
            parity = int(expr.exp) % 2 if expr.exp.is_Integer else None
            return _applied(
                partial(_log_power, parity), [self.log(expr.base), self.value(expr.exp)]
            )
        if expr.is_Piecewise:
            return self._select(expr, self.log, _log_where)
        if expr.is_Mul or (expr.is_Add and expr.has(sympy.exp, sympy.Piecewise)):
            parts = list(map(self.log, self._ordered(expr)))
            return _applied(_log_product if expr.is_Mul else _log_sum, parts)
        is_special = expr.func in (sympy.gamma, Phi) or (
            expr.func is sympy.besseli and expr.order == 0
        )
        if is_special and self.arithmetic.bits == 53:
            return _applied(lambda z: (_log_special(expr.func, z), 1), [self.value(expr.args[-1])])
        return _applied(_log_plain, [self.value(expr)])


def _applied(function: Callable[..., Any], parts: list[Step]) -> Step:
    return lambda rows: function(*[part(rows) for part in parts])


def _small_power(top: int, bottom: int, base: np.ndarray) -> np.ndarray:
    power = reduce(operator.mul, [np.sqrt(base) if bottom == 2 else base] * abs(top))
    return power if top > 0 else 1 / power


def _log_plain(value: np.ndarray) -> Signed:
    if (negative := value < 0).any():
        return np.log(np.abs(value)), np.where(negative, -1, 1)
    return np.log(value), 1


def _log_power(parity: int | None, base: Signed, exponent: np.ndarray) -> Signed:
    size, sign = base[0] * exponent, base[1]
    if parity is None and np.any(sign < 0):
        size = np.where(sign < 0, np.nan, size)
    return size, sign if parity else 1


def _log_where(chosen: np.ndarray, first: Signed, second: Signed) -> Signed:
    sign = first[1] if first[1] is second[1] else np.where(chosen, first[1], second[1])
    return np.where(chosen, first[0], second[0]), sign


def _log_product(*factors: Signed) -> Signed:
    sizes, signs = zip(*factors)
    size = reduce(operator.add, sizes)
    if np.isnan(
        size
    ).any():  # a factor that is 0 off the support outweighs one that is undefined there
        size = np.where(reduce(np.fmin, sizes) == -np.inf, -np.inf, size)
    return size, reduce(operator.mul, signs)


def _log_sum(*terms: Signed) -> Signed:
    top = reduce(np.maximum, [size for size, _ in terms]).clip(-1e300, 1e300)
    size, sign = _log_plain(
        reduce(operator.add, (np.exp(size - top) * sign for size, sign in terms))
    )
    return top + size, sign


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
