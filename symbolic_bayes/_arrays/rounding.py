"""The back end for doubles with a bound on their rounding error: the rule for each kind of step."""

import operator
from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Basic, Expr, Rational, S

from .._exact.forms import Exp
from .._exact.special import BetaI, GammaP, GammaQ, Phi
from .._exact.stand_ins import Log, Power, RealAbs
from .._numerics import EPSILON
from . import inexact
from .functions import Array, ArrayOperation, is_in_numpy, scalar
from .inexact import ELEMENTARY_ERROR, NO_ERROR, SPECIAL_ERROR, UNDERFLOW, Inexact, within_range
from .logarithms import LogAbs, LogIfPositive, LogPower, LogProduct, LogSum, scaled_terms
from .tape import TapeStep
from .values import COMPARISONS, MAX_REPEATED_FACTORS, Values

UNSURE = 0.5  # the truth of a condition that rounding leaves open, between false (0) and true (1)


class Bounded(NamedTuple):
    """Values, each within ``radius`` of the truth. Nothing is known where either is NaN."""

    value: Array
    radius: Array


class Rounding:
    """Each variable is an ``Inexact``. The value of a condition is 0, 1 or ``UNSURE``."""

    @staticmethod
    @lru_cache(maxsize=1024, typed=True)
    def constant(constant: Basic) -> Inexact:
        """Return a constant, rounded once."""
        value = scalar(float(Values().constant(constant)))
        if not isinstance(constant, Expr) or constant.is_infinite:
            return Inexact(value)
        if constant.is_Rational and np.isfinite(value) and Rational(float(value)) == constant:
            return Inexact(value, sign=1 if value >= 0 else -1)
        if abs(value) < UNDERFLOW:
            return Inexact(value, scalar(UNDERFLOW))
        return Inexact.of_decimals(value)

    def operation(self, step: TapeStep) -> Callable[..., Inexact]:
        """Return a step as a function of bounded arrays."""
        node = step.node
        if node.func in _RULES:
            return _RULES[node.func]
        if node.is_Piecewise:
            return _select
        if node.is_Relational:
            return partial(_compare, COMPARISONS[node.func], compares_decimals(step))
        return partial(within_range, _rule_of_function(node, Values().operation(step)))


ROUNDING = Rounding()


def _rule_of_function(node: Expr, function: ArrayOperation) -> Callable[..., Inexact]:
    if node.is_Pow and node.exp == 2:
        return inexact.square
    if node.is_Pow or isinstance(node, Power):
        return partial(inexact.power, function, _error_of_power(node))
    if isinstance(node, sympy.LambertW):
        return partial(inexact.lambert_w, function)
    if isinstance(node, sympy.beta | sympy.binomial):
        return partial(inexact.ratio_of_gammas, function)
    error = error_of_call(node.func)
    if node.func in _TAILS:
        return partial(inexact.probability, function, error, _TAILS[node.func])
    return partial(inexact.by_ends, function, error)


def error_of_call(function: type) -> float:
    """Return the relative error of a function in doubles, at exact arguments."""
    if function in (GammaP, GammaQ):
        return inexact.GAMMA_TAIL_ERROR
    return ELEMENTARY_ERROR if function is Phi or is_in_numpy(function) else SPECIAL_ERROR


def _error_of_power(power: Expr) -> float:
    """A root or a reciprocal is rounded once. A small power repeats both a root and a product."""
    exponent = power.args[1]
    if power.is_Pow and exponent in (S.Half, -1):
        return EPSILON
    is_repeated = exponent.is_Rational and abs(exponent.p) <= MAX_REPEATED_FACTORS
    return ELEMENTARY_ERROR + (2 * abs(exponent.p) * EPSILON if is_repeated else 0.0)


def compares_decimals(step: TapeStep) -> bool:
    """Whether both sides are the shortest decimals of their doubles, and so in the same order."""
    return all(map(_is_decimal, step.operands))


def _is_decimal(operand: Expr) -> bool:
    if not operand.is_Rational:
        return operand.is_Symbol
    return bool(np.isfinite(float(operand))) and Rational(repr(float(operand))) == operand


def _compare(relation: ArrayOperation, is_exact: bool, left: Inexact, right: Inexact) -> Inexact:
    truth = relation(left.value, right.value).astype(float)
    if is_exact:
        return Inexact(truth)
    radius = left.radius + right.radius
    is_sure = np.abs(left.value - right.value) > radius
    return Inexact(truth if is_sure.all() else np.where(is_sure | (radius == 0), truth, UNSURE))


def _connective(join: ArrayOperation, *conditions: Inexact) -> Inexact:
    return Inexact(reduce(join, [condition.value for condition in conditions]))


def _exclusive_or(a: Array, b: Array) -> Array:
    return np.maximum(np.minimum(a, 1 - b), np.minimum(1 - a, b))


def _select(*branches: Inexact) -> Inexact:
    value = radius = scalar(np.nan)
    for branch, condition in reversed(list(zip(branches[::2], branches[1::2]))):
        truth = condition.value
        value = np.where(truth == 1, branch.value, np.where(truth == 0, value, np.nan))
        radius = np.where(truth == 1, branch.radius, radius)
    return Inexact(value, radius)


def _is_log_of_zero(log: Inexact) -> Array:
    return (log.value == -np.inf) & (log.radius == 0)


def _log_product(*logs: Inexact) -> Inexact:
    total = inexact.add(*logs)
    if np.isfinite(total.value).all():
        return total
    is_zero = reduce(operator.or_, map(_is_log_of_zero, logs))
    return Inexact(np.where(is_zero, -np.inf, total.value), np.where(is_zero, 0.0, total.radius))


def _log_power(exponent: Inexact, log: Inexact) -> Inexact:
    product = inexact.multiply(exponent, log)
    if np.isfinite(product.value).all():
        return product
    value = LogPower.in_doubles(exponent.value, log.value)
    return Inexact(value, np.where(_is_log_of_zero(log), 0.0, product.radius))


def _log_sum(*arguments: Inexact) -> Inexact:
    shift, terms = scaled_terms(*(argument.value for argument in arguments))
    sum_radius = NO_ERROR
    for term, weight, log in zip(terms, arguments[::2], arguments[1::2]):
        rounding = ELEMENTARY_ERROR + (len(terms) + shift - log.value) * EPSILON
        moved = np.exp(log.value - shift + log.radius) * -np.expm1(-log.radius)
        error = np.abs(term) * rounding + moved + weight.radius * np.exp(log.value - shift)
        sum_radius = sum_radius + np.where(_is_log_of_zero(log), 0.0, error)
    log = inexact.logarithm(LogAbs.in_doubles, Inexact(reduce(operator.add, terms), sum_radius))
    rounding = np.where(log.value == -np.inf, 0.0, EPSILON * np.abs(shift + log.value))
    return Inexact(shift + log.value, log.radius + rounding)


def _log_if_positive(size: Inexact, sign: Inexact) -> Inexact:
    """A sign is in doubt only beside a zero, where the size has lost its digits already."""
    return Inexact(LogIfPositive.in_doubles(size.value, sign.value), size.radius)


_TAILS: dict[type, Callable[..., Array]] = {
    Phi: inexact.change_of_normal_tail,
    GammaP: inexact.change_of_gamma_tail,
    GammaQ: inexact.change_of_gamma_tail,
    BetaI: inexact.change_of_beta_tail,
}
_RULES: dict[type, Callable[..., Inexact]] = {
    sympy.Add: partial(within_range, inexact.add),
    sympy.Mul: partial(within_range, inexact.multiply),
    **dict.fromkeys([sympy.exp, Exp], partial(within_range, inexact.exponential)),
    **dict.fromkeys([sympy.log, Log], partial(inexact.logarithm, np.log)),
    **dict.fromkeys([sympy.Abs, RealAbs], inexact.absolute_value),
    sympy.And: partial(_connective, np.minimum),
    sympy.Or: partial(_connective, np.maximum),
    sympy.Xor: partial(_connective, _exclusive_or),
    sympy.Not: lambda condition: Inexact(1 - condition.value),
    LogAbs: partial(inexact.logarithm, LogAbs.in_doubles),
    LogProduct: _log_product,
    LogPower: _log_power,
    LogSum: _log_sum,
    LogIfPositive: _log_if_positive,
}
