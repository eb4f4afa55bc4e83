"""The back end for doubles with a running bound on their rounding error (Higham 2002, §3.3)."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Basic, Expr, Rational

from .._exact.special import Phi
from .functions import Array, Operation, is_in_numpy, scalar
from .logarithms import LogAbs, LogIfPositive, LogPower, LogProduct, LogSum, scaled_terms
from .tape import Step
from .values import COMPARISONS, Values

UNIT_ROUNDOFF = 2.0**-53
# The error of one call, in units of roundoff: NumPy's functions are good to an ulp or two, and
# SciPy documents peak errors of some tens of ulps for its incomplete gamma and beta functions.
ELEMENTARY_ERROR, SPECIAL_ERROR = 4, 64
LEAST_DOUBLE = 2.0**-1074
UNSURE = 0.5  # the truth of a condition that rounding leaves open, between false (0) and true (1)
_NO_ERROR = scalar(0)


class Bounded(NamedTuple):
    """Values, each within ``radius`` of the truth. Nothing is known where either is NaN."""

    value: Array
    radius: Array

    @classmethod
    def of_decimals(cls, doubles: Array) -> "Bounded":
        """Return doubles that stand for their shortest decimals."""
        return cls(doubles, UNIT_ROUNDOFF * np.abs(doubles))


class Rounding:
    """Each variable is a ``Bounded``. The value of a condition is 0, 1 or ``UNSURE``."""

    def constant(self, constant: Basic) -> Bounded:
        """Return a constant, rounded once."""
        value = scalar(float(Values().constant(constant)))
        if not isinstance(constant, Expr) or constant.is_infinite:
            return Bounded(value, _NO_ERROR)
        if constant.is_Rational and np.isfinite(value) and Rational(float(value)) == constant:
            return Bounded(value, _NO_ERROR)
        return Bounded.of_decimals(value)

    def operation(self, step: Step) -> Callable[..., Bounded]:
        """Return a step as a function of bounded arrays."""
        node = step.node
        if node.func in _RULES:
            return _RULES[node.func]
        if node.is_Piecewise:
            return _select
        if node.is_Relational:
            return partial(_compare, COMPARISONS[node.func], all(map(_is_decimal, step.operands)))
        is_elementary = node.is_Pow or node.func is Phi or is_in_numpy(node.func)
        error = ELEMENTARY_ERROR if is_elementary else SPECIAL_ERROR
        return partial(_function, Values().operation(step), error)


def _is_decimal(operand: Expr) -> bool:
    """Whether an operand is the shortest decimal of its double. Those are in the doubles' order."""
    if not operand.is_Rational:
        return operand.is_Symbol
    return bool(np.isfinite(float(operand))) and Rational(repr(float(operand))) == operand


def _rounding(value: Array) -> Array:
    """Return the error of one rounding, which stops shrinking among the subnormals."""
    return UNIT_ROUNDOFF * np.abs(value) + np.where(value == 0, 0.0, LEAST_DOUBLE)


def _sum(*terms: Bounded) -> Bounded:
    value, radius = terms[0]
    for term in terms[1:]:
        value = value + term.value
        radius = radius + term.radius + UNIT_ROUNDOFF * np.abs(value)
    return Bounded(value, radius)


def _product(a: Bounded, b: Bounded) -> Bounded:
    value = a.value * b.value
    spread = np.abs(a.value) * b.radius + (np.abs(b.value) + b.radius) * a.radius
    return Bounded(value, spread + _rounding(value))


def _function(function: Operation, error: int, *arguments: Bounded) -> Bounded:
    """Move each argument to both ends of its range, and see how far the value goes."""
    centres = [argument.value for argument in arguments]
    value = function(*centres)
    radius = error * _rounding(value)
    for index, (centre, spread) in enumerate(arguments):
        if np.any(spread):
            spread = spread + 2 * UNIT_ROUNDOFF * np.abs(centre)  # so that the ends do move
            below, above = (
                function(*centres[:index], end, *centres[index + 1 :])
                for end in (centre - spread, centre + spread)
            )
            radius = radius + np.maximum(np.abs(below - value), np.abs(above - value))
    return Bounded(value, radius)


def _compare(relation: Operation, is_exact: bool, left: Bounded, right: Bounded) -> Bounded:
    truth = relation(left.value, right.value).astype(float)
    if is_exact:
        return Bounded(truth, _NO_ERROR)
    radius = left.radius + right.radius
    is_sure = (np.abs(left.value - right.value) > radius) | (radius == 0)
    return Bounded(np.where(is_sure, truth, UNSURE), _NO_ERROR)


def _connective(join: Operation, *conditions: Bounded) -> Bounded:
    return Bounded(reduce(join, [condition.value for condition in conditions]), _NO_ERROR)


def _exclusive_or(a: Array, b: Array) -> Array:
    return np.maximum(np.minimum(a, 1 - b), np.minimum(1 - a, b))


def _select(*branches: Bounded) -> Bounded:
    value = radius = scalar(np.nan)
    for branch, (truth, _) in reversed(list(zip(branches[::2], branches[1::2]))):
        value = np.where(truth == 1, branch.value, np.where(truth == 0, value, np.nan))
        radius = np.where(truth == 1, branch.radius, radius)
    return Bounded(value, radius)


def _log(function: Operation, z: Bounded) -> Bounded:
    value = function(z.value)
    spread = -np.log1p(-z.radius / np.abs(z.value))
    radius = spread + ELEMENTARY_ERROR * UNIT_ROUNDOFF * np.abs(value)
    return Bounded(value, np.where((z.value == 0) & (z.radius == 0), 0.0, radius))


def _is_log_of_zero(log: Bounded) -> Array:
    return (log.value == -np.inf) & (log.radius == 0)


def _log_product(*logs: Bounded) -> Bounded:
    is_zero = reduce(operator.or_, map(_is_log_of_zero, logs))
    value, radius = _sum(*logs)
    return Bounded(np.where(is_zero, -np.inf, value), np.where(is_zero, 0.0, radius))


def _log_power(exponent: Bounded, log: Bounded) -> Bounded:
    value = LogPower.in_doubles(exponent.value, log.value)
    return Bounded(value, np.where(_is_log_of_zero(log), 0.0, _product(exponent, log).radius))


def _log_sum(*arguments: Bounded) -> Bounded:
    shift, terms = scaled_terms(*(argument.value for argument in arguments))
    spread = _NO_ERROR
    for term, weight, log in zip(terms, arguments[::2], arguments[1::2]):
        rounding = (ELEMENTARY_ERROR + len(terms) + shift - log.value) * UNIT_ROUNDOFF
        moved = np.exp(log.value - shift + log.radius) * -np.expm1(-log.radius)
        error = np.abs(term) * rounding + moved + weight.radius * np.exp(log.value - shift)
        spread = spread + np.where(_is_log_of_zero(log), 0.0, error)
    value, radius = _log(LogAbs.in_doubles, Bounded(reduce(operator.add, terms), spread))
    rounding = np.where(value == -np.inf, 0.0, UNIT_ROUNDOFF * np.abs(shift + value))
    return Bounded(shift + value, radius + rounding)


def _log_if_positive(size: Bounded, sign: Bounded) -> Bounded:
    """A sign is in doubt only beside a zero, where the size has lost its digits already."""
    return Bounded(LogIfPositive.in_doubles(size.value, sign.value), size.radius)


_RULES: dict[type, Callable[..., Bounded]] = {
    sympy.Add: _sum,
    sympy.Mul: _product,
    sympy.And: partial(_connective, np.minimum),
    sympy.Or: partial(_connective, np.maximum),
    sympy.Xor: partial(_connective, _exclusive_or),
    sympy.Not: lambda condition: Bounded(1 - condition.value, _NO_ERROR),
    sympy.log: partial(_log, np.log),
    LogAbs: partial(_log, LogAbs.in_doubles),
    LogProduct: _log_product,
    LogPower: _log_power,
    LogSum: _log_sum,
    LogIfPositive: _log_if_positive,
}
