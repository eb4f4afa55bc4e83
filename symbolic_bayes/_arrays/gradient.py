"""A formula with its gradient, by running its tape backwards (reverse-mode differentiation).

The whole gradient costs about two evaluations, however many variables there are.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from operator import itemgetter

import numpy as np
from sympy import Expr, Symbol

from .functions import Array, ArrayOperation, in_doubles, scalar
from .tape import Compiled, Tape, TapeStep, placeholders, reader
from .values import Values, power_to, select

# A central difference, for the slopes that SymPy lacks. The step is near the cube root of the
# rounding unit, where rounding and truncation balance; the floor keeps it from vanishing at 0.
RELATIVE_STEP, SCALE_FLOOR = 1e-6, 1e-3

Slope = Callable[[list[Array]], Array]  # of the values at all positions of the tape


class Differentiable:
    """A formula as a function of arrays of doubles, one for each symbol, that broadcast together.

    The gradient is taken in the first ``varying`` symbols, or in all. Where the formula is not real
    the value is NaN; callers silence NumPy's warnings.

    >>> import sympy
    >>> u, v = sympy.symbols("u v")
    >>> value, slopes = Differentiable(u**2 * v, (u, v)).gradient([3.0, 2.0])
    >>> float(value), [float(slope) for slope in slopes]
    (18.0, [12.0, 9.0])
    """

    def __init__(
        self, formula: Expr, symbols: Sequence[Symbol], varying: int | None = None
    ) -> None:
        tape = Tape(formula, symbols)
        self.varying = len(symbols) if varying is None else varying
        self._function = Compiled(tape, Values())
        self._output = tape.output
        self._has_branches = any(step.node.is_Piecewise for step in tape.steps)
        # For each step that depends on a varying symbol, its slope in each such input; None is 1.
        self._chain: list[tuple[int, list[tuple[int, Slope | None]]]] = []
        dependent = set(range(self.varying))
        for step in tape.steps:
            inputs = [k for k, position in enumerate(step.inputs) if position in dependent]
            if inputs and isinstance(step.node, Expr):
                dependent.add(step.output)
                slopes = [(step.inputs[k], _slope(step, k)) for k in inputs]
                self._chain.append((step.output, slopes))
        self._chain.reverse()

    def __call__(self, arguments: Sequence[Array]) -> Array:
        return self._function(arguments)

    def gradient(self, arguments: Sequence[Array]) -> tuple[Array, list[Array]]:
        """Return the value and its partial derivatives."""
        values = self._function.trace(arguments)
        adjoints = {self._output: scalar(1)}
        for output, inputs in self._chain:
            outer = adjoints.pop(output, None)
            if outer is None:  # only a condition uses this step
                continue
            for source, slope in inputs:
                term = outer if slope is None else outer * slope(values)
                if self._has_branches:  # a branch that is not taken may have no slope
                    term = np.where(outer == 0, 0.0, term)
                adjoints[source] = adjoints[source] + term if source in adjoints else term
        zero = scalar(0)
        return values[self._output], [adjoints.get(k, zero) for k in range(self.varying)]


def _slope(step: TapeStep, index: int) -> Slope | None:
    """Return the derivative of a step in one of its inputs."""
    if step.node.is_Add:
        return None
    if step.node.is_Mul:
        return itemgetter(step.inputs[1 - index])
    if step.node.is_Pow:
        return _slope_of_power(step, index)
    read = reader(step.inputs)
    if step.node.is_Piecewise:
        derivative: ArrayOperation = partial(_is_taken, index)
    else:
        derivative = _derivative(step.template, len(step.inputs), index)
    return lambda values: derivative(*read(values))


def _slope_of_power(step: TapeStep, index: int) -> Slope:
    base, exponent = step.inputs
    if index == 1:  # the power is 0 at a base of 0, whatever the exponent
        return lambda v: v[step.output] * np.log(np.where(v[base] == 0, 1.0, v[base]))
    lowered = power_to(step.node.exp - 1)
    return lambda v: v[exponent] * lowered(v[base], v[exponent] - 1)


def _is_taken(index: int, *branches: Array) -> Array:
    """Return 1 where a ``Piecewise`` takes the value at an index, and 0 elsewhere."""
    indicators = list(branches)
    indicators[::2] = [scalar(k == index) for k in range(0, len(branches), 2)]
    return select(scalar(0), *indicators)


@lru_cache(maxsize=256)
def _derivative(template: Expr, count: int, index: int) -> ArrayOperation:
    exact = in_doubles(template.diff(placeholders(count)[index]), count)
    if exact is not None:
        return exact
    function = Compiled(Tape(template, placeholders(count)), Values())

    def difference(*arguments: Array) -> Array:
        step = RELATIVE_STEP * (abs(arguments[index]) + SCALE_FLOOR)
        above, below = list(arguments), list(arguments)
        above[index], below[index] = arguments[index] + step, arguments[index] - step
        return (function(above) - function(below)) / (2 * step)

    return difference
