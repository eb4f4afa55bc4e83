"""Formulas in terms of the runtime's functions: logarithms that cannot overflow, and supports."""

from collections.abc import Callable, Sequence

import sympy
from sympy import Add, Basic, Expr, Function, Mul, S
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

from .._arrays import logarithms as logs
from .._documents.printers import one_line
from .._exact.functions import portable
from .._exact.prints_as import unguarded
from ..errors import InvalidInput

MODERATE = 1e100  # a product of three constants within this factor of 1 is still a double


class _CodeNode(Function):
    """A node that has a meaning only in exported code, so that SymPy must not evaluate it."""

    is_commutative = True
    is_number = False


class RuntimeCall(_CodeNode):
    """A call of a function by its name, which comes first. A tuple is a list."""


class Index(_CodeNode):
    """A position or a count, which is an integer in the code; other numbers are doubles."""


class ArrayName(_CodeNode):
    """The name of a table of the program, or of the point."""


def runtime_call(function: Callable[..., float], *arguments: Basic | Sequence[Expr]) -> Expr:
    """Return a call of a function that exported code defines."""
    parts = (part if isinstance(part, Basic) else sympy.Tuple(*part) for part in arguments)
    return RuntimeCall(Str(function.__name__), *parts)


def log_sum(weights: Sequence[Expr], sizes: Sequence[Expr]) -> Expr:
    """Return the logarithm of the sum of weight*exp(size)."""
    return runtime_call(portable.log_sum, weights, sizes, Index(len(sizes)))


def log_size(expr: Expr) -> Expr:
    """Return the logarithm of the absolute value of a formula, for the runtime to evaluate."""
    return _for_runtime(logs.signed_log(unguarded(expr)).size)


def _for_runtime(log: Expr) -> Expr:
    return log.replace(lambda part: isinstance(part, logs.LogNode), _node_for_runtime)


def _node_for_runtime(node: logs.LogNode) -> Expr:
    arguments = node.args
    match node:
        case logs.LogAbs():
            return runtime_call(portable.ln, *arguments)
        case logs.LogIfPositive():  # a density is never negative, so its size will do
            return arguments[0]
        case logs.LogProduct():
            return Add(*arguments)
        case logs.LogPower() if any(part.is_number for part in arguments):
            return Mul(*arguments)
        case logs.LogPower():
            return runtime_call(portable.times, *arguments)
        case logs.LogSum():
            return log_sum(arguments[::2], arguments[1::2])
        case logs.SignOfSum():
            count = Index(len(arguments) // 2)
            return runtime_call(portable.sign_of_sum, arguments[::2], arguments[1::2], count)
        case logs.LogSpecial() if node.entry.log_code:
            return runtime_call(node.entry.log_code, *arguments)
        case logs.LogSpecial() if node.entry.code and node.entry.log is None:
            return runtime_call(portable.ln, node.entry.function(*arguments))
        case logs.LogSpecial() if node.entry.log is not None:
            expanded = logs.expanded_log(node.entry.function, arguments)
            if not expanded.has(node.func):
                return _for_runtime(expanded)
    raise no_form_for(node)


def no_form_for(expr: Basic) -> InvalidInput:
    """Return the refusal of a function that the runtime lacks."""
    return InvalidInput(
        f"exported code has no form for {one_line(expr):.80}; export to maple or mathematica, or "
        "in one dimension give values to any parameters with Problem.subs"
    )


def is_exponential(factor: Expr) -> bool:
    """Whether a factor is positive, and may be too large or too small for a double."""
    if factor.is_number:
        value = factor.evalf(5)
        return bool(value > 0 and not 1 / MODERATE < value < MODERATE)
    if factor.is_Pow:
        return is_exponential(factor.base) or not (2 * factor.exp).is_Integer
    return logs.has_stable_log(factor)


def may_overflow(log: Expr) -> bool:
    """Whether a logarithm still holds an exponential or a high power, as Gumbel's does."""
    return any(
        is_exponential(part) or (part.is_Pow and not abs(part.exp) <= 2)
        for part in sympy.preorder_traversal(log)
        if isinstance(part, Expr) and not part.is_number
    )


def support_of(density: Expr) -> Boolean:
    """Return a condition off which a density is 0."""
    if density.is_Piecewise:
        found, earlier = [], []
        for value, condition in density.args:
            inner = support_of(value)
            if inner is S.false:
                earlier.append(~condition)
            else:
                found.append(sympy.And(inner, condition, *earlier))
        return sympy.Or(*found)
    if density.is_Add:
        return sympy.Or(*map(support_of, density.args))
    if density.is_Mul:
        return sympy.And(*map(support_of, density.args))
    return S.false if density == 0 else S.true
