"""Rewrite the logarithm of a formula so that nothing overflows or underflows on the way.

The result is a SymPy expression with the nodes below in it. The array compiler evaluates them, and
exported code calls its own runtime for them.
"""

import operator
from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import ClassVar, NamedTuple, cast

import numpy as np
import sympy
from sympy import Add, Expr, Function, Mul, S

from .._exact.forms import piecewise
from .._exact.functions import FUNCTIONS, SpecialFunction
from .._exact.special import Phi
from .._exact.stand_ins import Power
from .._numerics import enclose, precision
from .._roots.kde.nodes import KernelSum
from .functions import Array, ArrayOperation
from .tape import placeholders

LARGEST_SHIFT = 1e300  # keeps inf - inf out of a sum whose terms are all 0
SIGN_BITS = 512  # a constant factor that cancels further than this counts as positive
IN_GAMMAS = sympy.gamma, sympy.factorial, sympy.binomial, sympy.beta


class LogNode(Function):
    """A part of a logarithm. It is never a constant to SymPy, which cannot evaluate it."""

    is_commutative = True
    is_number = False

    def __new__(cls, *arguments: Expr) -> "LogNode":
        return Expr.__new__(cls, *arguments)

    @staticmethod
    def in_doubles(*arguments: Array) -> Array:
        """Return the node's value on arrays."""
        raise NotImplementedError


class LogAbs(LogNode):
    """log|z|."""

    @staticmethod
    def in_doubles(*arguments: Array) -> Array:
        return np.log(np.abs(arguments[0]))


class LogProduct(LogNode):
    """A sum of logarithms. A factor that is 0 outweighs one that is undefined, as off a support."""

    @staticmethod
    def in_doubles(*logs: Array) -> Array:
        total = reduce(operator.add, logs)
        if np.isnan(total).any():
            total = np.where(reduce(np.fmin, logs) == -np.inf, -np.inf, total)
        return total


class LogPower(LogNode):
    """exponent*log, from these two, where 0**0 is 1."""

    @staticmethod
    def in_doubles(*arguments: Array) -> Array:
        exponent, log = arguments
        product = exponent * log
        if np.isnan(product).any():
            product = np.where(exponent == 0, 0.0, product)
        return product


class LogSum(LogNode):
    """log|sum of weight*exp(log)|. Weights and logarithms alternate."""

    @staticmethod
    def in_doubles(*arguments: Array) -> Array:
        shift, terms = scaled_terms(*arguments)
        return shift + np.log(np.abs(reduce(operator.add, terms)))


class SignOfSum(LogNode):
    """The sign of the sum in a ``LogSum`` with the same arguments."""

    @staticmethod
    def in_doubles(*arguments: Array) -> Array:
        return np.sign(reduce(operator.add, scaled_terms(*arguments)[1]))


class LogIfPositive(LogNode):
    """log(sign*exp(size)), from the size and the sign: NaN for a negative number."""

    @staticmethod
    def in_doubles(*arguments: Array) -> Array:
        size, sign = arguments
        if np.all(sign > 0):
            return size
        return np.where((sign >= 0) | (size == -np.inf), size, np.nan)


class LogSpecial(LogNode):
    """log|f(...)|, for a function f whose entry in the table has a logarithm on arrays."""

    entry: ClassVar[SpecialFunction]


@cache
def _log_node(function: type) -> type[LogSpecial]:
    entry = FUNCTIONS[function]

    def in_doubles(*arguments: Array) -> Array:
        return cast(ArrayOperation, entry.log_on_arrays())(*arguments)  # SciPy loads on first use

    members = {"entry": entry, "in_doubles": staticmethod(in_doubles)}
    return type(f"Log_{function.__name__}", (LogSpecial,), members)


def scaled_terms(*arguments: Array) -> tuple[Array, list[Array]]:
    """Return the largest logarithm of a ``LogSum``, and its terms over the exponential of that."""
    weights, logs = arguments[::2], arguments[1::2]
    shift = np.clip(reduce(np.maximum, logs), -LARGEST_SHIFT, LARGEST_SHIFT)
    return shift, [weight * np.exp(log - shift) for weight, log in zip(weights, logs)]


class SignedLog(NamedTuple):
    """The number sign*exp(size)."""

    size: Expr
    sign: Expr = S.One


def has_stable_log(expr: Expr) -> bool:
    """Whether this is a call of a function, such as exp or gamma, that may overflow doubles."""
    entry = FUNCTIONS.get(expr.func)
    return entry is not None and (entry.log is not None or entry.log_array is not None)


def expanded_log(function: type, arguments: Sequence[Expr]) -> Expr:
    """Return the table's formula for the logarithm of a positive function."""
    dummies = placeholders(len(arguments))
    return _log_template(function, dummies).xreplace(dict(zip(dummies, arguments)))


@cache
def _log_template(function: type, arguments: tuple[Expr, ...]) -> Expr:
    formula = cast(Callable[..., Expr], FUNCTIONS[function].log)(*arguments)
    return formula.replace(
        lambda part: isinstance(part, sympy.log) and not part.is_number,
        lambda part: signed_log(part.args[0]).size,
    )


def log_of(expr: Expr) -> Expr:
    """Return the logarithm of a formula: -oo where that is 0, and NaN where it is negative."""
    size, sign = signed_log(expr)
    if sign is S.One:
        return size
    if size == LogAbs(expr):
        return sympy.log(expr, evaluate=False)
    return LogIfPositive(size, sign)


def signed_log(expr: Expr) -> SignedLog:
    """Return the logarithm of the absolute value of a formula, and its sign."""
    if expr.is_number:
        return _of_constant(expr)
    if isinstance(expr, KernelSum):
        return SignedLog(expr.logarithm())
    if has_stable_log(expr):
        if FUNCTIONS[expr.func].log_array is None:
            return SignedLog(expanded_log(expr.func, expr.args))
        return SignedLog(_log_node(expr.func)(*expr.args), _sign_of_call(expr))
    if expr.is_Piecewise:
        return _of_piecewise(expr)
    if expr.is_Mul:
        return _of_product(expr)
    if expr.is_Pow or isinstance(expr, Power):
        return _of_power(*expr.args)
    if expr.is_Add:
        expr = without_cancelling_ones(expr)
        if not expr.is_Add:
            return signed_log(expr)
        if any(map(_may_overflow, sympy.preorder_traversal(expr))):
            return _of_sum(expr)
    sign = S.One if expr.is_nonnegative else sympy.sign(expr, evaluate=False)
    return SignedLog(LogAbs(expr), sign)


def _sign_of_call(call: Expr) -> Expr:
    """Bessel's I of an odd order has the sign of its argument. For gammas, see below."""
    if isinstance(call, sympy.besseli) and call.order.is_odd and not call.argument.is_nonnegative:
        return sympy.sign(call.argument, evaluate=False)
    return S.One


def without_cancelling_ones(total: Add) -> Expr:
    """Write a sum such as 1 + erf(z) or 1 - tanh(z) so that it keeps its digits in the tail."""
    if not any(isinstance(term.as_coeff_Mul()[1], sympy.erf | sympy.tanh) for term in total.args):
        return total
    for side in (1, -1):
        terms = []
        for weight, part in (term.as_coeff_Mul() for term in total.args):
            if isinstance(part, sympy.erf):
                part = side * (2 * Phi(side * sympy.sqrt(2) * part.args[0]) - 1)
            elif isinstance(part, sympy.tanh):
                part = side * (2 / (1 + sympy.exp(-2 * side * part.args[0])) - 1)
            terms.append(weight * part)
        if (rewritten := Add(*terms)).as_coeff_Add()[0] == 0:
            return rewritten
    return total


def _may_overflow(part: Expr) -> bool:
    return isinstance(part, sympy.Piecewise | KernelSum) or has_stable_log(part)


def _of_constant(constant: Expr) -> SignedLog:
    if constant == 0:
        return SignedLog(S.NegativeInfinity)
    with precision(SIGN_BITS):
        is_negative = enclose(constant) < 0
    size = -constant if is_negative else constant
    log = S.Zero if size is S.One else sympy.log(size, evaluate=False)
    return SignedLog(log, S.NegativeOne if is_negative else S.One)


def _of_piecewise(expr: sympy.Piecewise) -> SignedLog:
    sizes, signs = zip(*(signed_log(branch.expr) for branch in expr.args))
    conditions = [branch.cond for branch in expr.args]
    sign = signs[0] if len(set(signs)) == 1 else piecewise(zip(signs, conditions))
    return SignedLog(piecewise(zip(sizes, conditions)), sign)


def _of_product(product: Mul) -> SignedLog:
    numbers, factors = sympy.sift(product.args, lambda part: part.is_number, binary=True)
    parts = [_of_constant(Mul(*numbers, evaluate=False)), *map(signed_log, factors)]
    sizes = [part.size for part in parts if part.size != 0]
    signs = [part.sign for part in parts if part.sign != 1]
    if signs:
        signs += _signs_of_gammas(product)
    size = sizes[0] if len(sizes) == 1 else LogProduct(*sizes)
    return SignedLog(size, Mul(*signs, evaluate=False))


def _of_power(base: Expr, exponent: Expr) -> SignedLog:
    if exponent.is_Integer:
        size, sign = signed_log(base)
        return SignedLog(LogPower(exponent, size), sign if exponent.is_odd else S.One)
    return SignedLog(LogPower(exponent, log_of(base)))


def _of_summand(term: Expr) -> SignedLog:
    size, sign = signed_log(term)
    return SignedLog(size, Mul(*_signs_of_gammas(term), evaluate=False) if sign is S.One else sign)


def _signs_of_gammas(product: Expr) -> list[Expr]:
    """Return the sign of each gamma function in a product, which for z < 0 is that of sin(pi*z).

    A density whose other factors are all positive needs none of them, as it is not negative.
    """
    signs = []
    for call, exponent in (factor.as_base_exp() for factor in Mul.make_args(product)):
        if isinstance(call, IN_GAMMAS) and exponent.is_odd and not call.is_number:
            for z in _gamma_arguments(call):
                if not z.is_positive:
                    wave = sympy.sign(sympy.sin(S.Pi * z, evaluate=False), evaluate=False)
                    signs.append(piecewise([(S.One, z > 0), (wave, S.true)]))
    return signs


def _gamma_arguments(call: Expr) -> list[Expr]:
    if isinstance(call, sympy.binomial):
        n, k = call.args
        return [n + 1, k + 1, n - k + 1]
    if isinstance(call, sympy.beta):
        return [*call.args, Add(*call.args)]
    return [call.args[0] + 1 if isinstance(call, sympy.factorial) else call.args[0]]


def _of_sum(total: Add) -> SignedLog:
    sizes, signs = zip(*map(_of_summand, total.args))
    arguments = [part for pair in zip(signs, sizes) for part in pair]
    is_positive = all(sign is S.One for sign in signs)
    return SignedLog(LogSum(*arguments), S.One if is_positive else SignOfSum(*arguments))
