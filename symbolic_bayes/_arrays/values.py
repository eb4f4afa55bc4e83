"""The back end for plain values, in doubles or in balls."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import sympy
from sympy import Basic, Expr

from .._exact.functions import FUNCTIONS
from .._exact.special import Phi
from .._numerics import arb, enclose, precision, precisions
from .._numerics.arithmetic import DOUBLES, Arithmetic
from ..errors import InvalidInput
from .functions import Array, ArrayOperation, in_balls, in_doubles, scalar
from .logarithms import LogNode, LogSpecial
from .tape import Compiled, Tape, TapeStep, placeholders

GUARD_BITS = 40, 4000  # the fewest and the most for a constant, whose terms may cancel
MAX_REPEATED_FACTORS = 8  # up to here, products are quicker than pow

COMPARISONS: dict[type, ArrayOperation] = {
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
}
_BINARY: dict[type, ArrayOperation] = {
    sympy.Add: operator.add,
    sympy.Mul: operator.mul,
    sympy.And: np.logical_and,
    sympy.Or: np.logical_or,
    sympy.Xor: np.logical_xor,
    sympy.Max: np.maximum,
    sympy.Min: np.minimum,
    **COMPARISONS,
}


@dataclass(frozen=True)
class Values:
    """Arrays in one arithmetic. A value that is not real is NaN; callers silence the warnings."""

    arithmetic: Arithmetic = DOUBLES

    def constant(self, constant: Basic) -> Array:
        """Return a constant, rounded once from its exact value."""
        if not isinstance(constant, Expr):
            return np.array(bool(constant))
        if self.arithmetic == DOUBLES:
            return scalar(nearest_double(constant))
        return self.arithmetic.array([_enclosed(constant, self.arithmetic.bits)])

    def operation(self, step: TapeStep) -> ArrayOperation:
        """Return a step as a function of arrays."""
        node = step.node
        if node.func in _BINARY:
            join = _BINARY[node.func]
            return join if len(step.inputs) == 2 else lambda *parts: reduce(join, parts)
        if node.is_Not:
            return np.logical_not
        if node.is_Piecewise:
            return partial(select, self.constant(sympy.nan))
        if node.is_Pow:
            return power_to(node.exp)
        if node.func is Phi and self.arithmetic != DOUBLES:
            return lambda z: self.arithmetic.normal_tail(-z)
        if self.arithmetic.in_balls:
            return in_balls(step.template, len(step.inputs))
        is_log_phi = isinstance(node, LogSpecial) and node.entry.function is Phi
        if is_log_phi and self.arithmetic != DOUBLES:
            return lambda z: np.log(self.arithmetic.normal_tail(-z))
        if isinstance(node, LogNode):
            return node.in_doubles
        return self._function(step)

    def _function(self, step: TapeStep) -> ArrayOperation:
        """Return the table's form on arrays, or its rewriting, or else what SymPy prints."""
        entry, dummies = FUNCTIONS.get(step.node.func), placeholders(len(step.inputs))
        if entry and (on_arrays := entry.on_arrays()):
            return on_arrays
        if entry and entry.rewrite:
            rewritten = Compiled(Tape(entry.rewrite(*dummies), dummies), self)
            return lambda *arguments: rewritten(arguments)
        function = in_doubles(step.template, len(dummies))
        if function is None:
            raise InvalidInput(
                f"{step.node.func.__name__} has no NumPy form; write the formula without it"
            )
        return function


def select(default: Array, *branches: Array) -> Array:
    """Return the first value whose condition holds. Values and conditions alternate."""
    found = default
    for value, condition in reversed(list(zip(branches[::2], branches[1::2]))):
        found = value if np.all(condition) else np.where(condition, value, found)
    return found


def power_to(exponent: Expr) -> Callable[[Array, Array], Array]:
    """Return a function of a base and this exponent's value. NumPy's is slow at small powers."""
    if exponent == 2:
        return lambda base, _: base * base
    top, bottom = (exponent.p, exponent.q) if exponent.is_Rational else (0, 1)
    if bottom > 2 or not 0 < abs(top) <= MAX_REPEATED_FACTORS:
        return operator.pow

    def power(base: Array, _: Array) -> Array:
        root = np.sqrt(base) if bottom == 2 else base
        product = reduce(operator.mul, [root] * abs(top))
        return product if top > 0 else 1 / product

    return power


def _enclosed(constant: Expr, bits: int) -> arb:
    """Return a ball round a constant, good to so many bits unless the constant is about 0."""
    for guard in precisions(*GUARD_BITS, growth=10):
        with precision(bits + guard):
            ball = enclose(constant)
        if ball.rel_accuracy_bits() >= bits:
            break
    return ball


def nearest_double(constant: Expr) -> float:
    """Return the double nearest to a constant, or NaN if it is not real."""
    if constant.is_Number:
        return float(constant)
    try:
        return float(_enclosed(constant, DOUBLES.bits))
    except InvalidInput:  # a function that Arb lacks
        value = constant.evalf()
        return float(value) if value.is_Number else math.nan
