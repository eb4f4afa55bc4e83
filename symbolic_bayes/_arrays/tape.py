"""A formula as a list of steps, each distinct subexpression once, to be run by any back end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from typing import Generic, Protocol, TypeVar

import sympy
from sympy import Add, Basic, Dummy, Expr, Mul, S, Symbol
from sympy.core.function import Application, AppliedUndef
from sympy.logic.boolalg import ITE, Boolean

from .._exact.cancellation_safe import CancellationSafe
from .._exact.forms import build
from .._exact.internals import unchecked
from ..errors import InvalidInput

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
CONNECTIVES = (sympy.And, sympy.Or, sympy.Not, sympy.Xor)


@cache
def placeholders(count: int) -> tuple[Dummy, ...]:
    """Return the symbols that stand for the inputs of a step."""
    return tuple(Dummy(real=True) for _ in range(count))


@dataclass(frozen=True)
class TapeStep:
    """One operation on earlier results.

    ``node`` is the subexpression, and ``inputs`` are the positions of its ``operands`` on the tape.
    A product is a chain of steps with two inputs each. The inputs of a ``Piecewise`` alternate
    between a value and its condition.
    """

    node: Basic
    operands: tuple[Basic, ...]
    inputs: tuple[int, ...]
    output: int

    @property
    def is_condition(self) -> bool:
        """Whether its value is true or false."""
        return isinstance(self.node, Boolean)

    @property
    def template(self) -> Expr:
        """The node with a placeholder for each operand that is not a constant."""
        pairs = list(zip(self.operands, placeholders(len(self.operands))))
        if self.operands != self.node.args:
            return self.node.xreplace(dict(pairs))
        return build(self.node.func, *(old if old.is_number else new for old, new in pairs))


class Backend(Protocol[T_co]):
    """What the constants and the steps of a tape mean, in values of one type."""

    def constant(self, constant: Basic) -> T_co:
        """Return the value of a number, or of ``true`` or ``false``."""

    def operation(self, step: TapeStep) -> Callable[..., T_co]:
        """Return a step as a function of its inputs."""


class Tape:
    """The steps of a formula. Positions count the variables first, then constants and results."""

    def __init__(self, formula: Basic, variables: Sequence[Symbol]) -> None:
        self.variables = tuple(variables)
        self.constants: dict[int, Basic] = {}
        self.steps: list[TapeStep] = []
        self._positions: dict[Basic, int] = {x: k for k, x in enumerate(variables)}
        self._last_variable = list(range(len(variables)))  # that each position depends on
        self.output = self._position(formula)
        self.is_condition = not isinstance(formula, Expr)

    def __len__(self) -> int:
        return len(self._last_variable)

    def _position(self, node: Basic) -> int:
        if node not in self._positions:
            self._positions[node] = self._record(node)
        return self._positions[node]

    def _record(self, node: Basic) -> int:
        if node.is_Symbol:
            raise InvalidInput(f"{node} has no value; give it one")
        if node.is_number:
            return self._constant(node)
        if isinstance(node, Boolean) and not node.free_symbols:
            return self._constant(S(bool(node.func(*node.args))))
        if node.is_Add or node.is_Mul:
            return self._sum_or_product(node)
        if isinstance(node, CancellationSafe):
            return self._position(node.plain())
        if isinstance(node, ITE):
            return self._position(node.to_nnf())
        operands = _operands(node)
        return self._step(node, operands, [self._position(operand) for operand in operands])

    def _sum_or_product(self, node: Add | Mul) -> int:
        numbers, operands = sympy.sift(node.args, lambda part: part.is_number, binary=True)
        if node.is_Mul:
            operands = _with_one_exponential(operands)
        if numbers:  # together they are rounded once
            operands.append(node.func(*numbers, evaluate=False))
        # Parts without the later variables often have the smaller arrays, so they are joined first.
        operands.sort(key=lambda part: self._last_variable[self._position(part)])
        inputs = [self._position(operand) for operand in operands]
        if node.is_Add:
            return self._step(node, operands, inputs)
        product = inputs[0]
        for factor in inputs[1:]:
            product = self._step(node, (), [product, factor])
        return product

    def _constant(self, constant: Basic) -> int:
        self.constants[len(self)] = constant
        self._last_variable.append(-1)
        return len(self) - 1

    def _step(self, node: Basic, operands: Sequence[Basic], inputs: Sequence[int]) -> int:
        self.steps.append(TapeStep(node, tuple(operands), tuple(inputs), len(self)))
        self._last_variable.append(max(self._last_variable[position] for position in inputs))
        return len(self) - 1


def _with_one_exponential(factors: list[Expr]) -> list[Expr]:
    """Write exp(a)*exp(b) as exp(a + b), which is quicker, and seldom overflows."""
    exponentials, others = sympy.sift(factors, lambda part: part.func is sympy.exp, binary=True)
    if len(exponentials) < 2:
        return factors
    exponent = Add(*(part.exp for part in exponentials), evaluate=False)
    return [*others, unchecked(sympy.exp, exponent)]


def _operands(node: Basic) -> tuple[Basic, ...]:
    if node.is_Piecewise:
        return tuple(part for branch in node.args for part in branch.args)
    if node.is_Pow or node.is_Relational or isinstance(node, CONNECTIVES):
        return node.args
    if isinstance(node, Boolean):
        raise InvalidInput(f"the condition {node} is not supported; write it with <, >, & and |")
    if isinstance(node, AppliedUndef) or not isinstance(node, Application):
        raise InvalidInput(
            f"{node} cannot be evaluated on arrays; write it out with plain symbols and "
            "functions, perhaps with .doit()"
        )
    if all(isinstance(part, Expr) for part in node.args):
        return node.args
    return tuple(sorted(node.free_symbols, key=str))  # such as hyper, with its lists of parameters


def reader(positions: Sequence[int]) -> Callable[[list[T]], Sequence[T]]:
    """Return a function that picks some positions from a list, always as a sequence."""
    if len(positions) == 1:
        return itemgetter(slice(positions[0], positions[0] + 1))
    return itemgetter(*positions)


class Compiled(Generic[T]):
    """A tape bound to a back end: a function of one value for each variable."""

    def __init__(self, tape: Tape, backend: Backend[T]) -> None:
        self._output = tape.output
        self._blank = backend.constant(S.Zero)
        self._start = [
            backend.constant(tape.constants[k]) if k in tape.constants else self._blank
            for k in range(len(tape.variables), len(tape))
        ]
        last_use = {position: step.output for step in tape.steps for position in step.inputs}
        self._steps = [
            (
                step.output,
                backend.operation(step),
                reader(step.inputs),
                [position for position in step.inputs if last_use[position] == step.output],
            )
            for step in tape.steps
        ]

    def __call__(self, arguments: Sequence[T]) -> T:
        """Return the formula's value, freeing each array once it has been used."""
        values = [*arguments, *self._start]
        for output, operation, read, finished in self._steps:
            values[output] = operation(*read(values))
            for position in finished:
                values[position] = self._blank
        return values[self._output]

    def trace(self, arguments: Sequence[T]) -> list[T]:
        """Return the value at every position of the tape."""
        values = [*arguments, *self._start]
        for output, operation, read, _ in self._steps:
            values[output] = operation(*read(values))
        return values
