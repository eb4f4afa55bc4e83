"""What ``lambdify`` runs for a result that may cancel: doubles where they hold, balls elsewhere.

Most points pass the ``screen``, which costs little more than the plain formula. The running bound
of ``rounding`` knows every function, and underflow too, and takes the rest. What is still in doubt
is done in balls, point by point.
"""

import math
from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from numpy.typing import ArrayLike
from sympy import Expr, S, Symbol

from .._exact.code import AWAITING_IMPORT
from .._numerics.caching import cached_property
from .._numerics.doubles import Doubles
from .functions import Array, real_doubles
from .inexact import Inexact
from .points import PointFunction
from .rounding import ROUNDING, UNSURE
from .screen import Screen
from .tape import Compiled, Tape

TOLERANCE = 1e-12  # relative; a point whose rounding bound is wider is done again in balls
SCALAR_TOLERANCE = 1e-14  # a single number is likely to be printed in full
NEGLIGIBLE = 1e-300  # a smaller value is lost to underflow in any case
BLOCK = 1 << 14  # points at a time, so that the arrays stay in the cache
FEW = 8  # so many points take as long in balls as one pass of the running bound
NO_POINTS = np.empty(0, int)
_SCALARS = float, int


class ArrayFormula:
    """A formula on arrays that broadcast together, good to 12 digits; NaN where it is undefined.

    >>> import sympy
    >>> x = Symbol("x")
    >>> ArrayFormula((sympy.exp(x) - 1) / x, [x])([1e-20, 1.0])
    array([1.        , 1.71828183])
    """

    def __init__(self, formula: Expr, symbols: Sequence[Symbol]) -> None:
        self.formula, self.symbols = formula, tuple(symbols)
        self._in_balls = PointFunction(formula, symbols)

    def __reduce__(self) -> tuple[object, ...]:
        return ArrayFormula, (self.formula, self.symbols)

    def __call__(self, *arguments: ArrayLike) -> Doubles | np.float64:
        """Return the values."""
        for argument in arguments:
            if not isinstance(argument, _SCALARS):  # SymPy's plots pass complex arrays
                return self._on_arrays(list(map(real_doubles, arguments)))
        numbers = cast("tuple[float, ...]", arguments)
        point = tuple(map(float, numbers))
        value = self._in_floats(point) if point == numbers else None  # a long integer is rounded
        return np.float64(self._in_balls(*numbers) if value is None else value)

    @cached_property
    def _cases(self) -> list[tuple["_Checked | None", "_Checked | None"]]:
        """The condition of each case, unless it always holds, and its formula, if it has one."""
        cases = []
        for condition, value in self._in_balls.cases:
            always_holds = condition.constants.get(condition.output) is S.true
            test = None if always_holds else _Checked(condition)
            cases.append((test, None if value is None else _Checked(value)))
        return cases

    def _in_floats(self, point: Sequence[float]) -> float | None:
        """Return the value at one point, or None if it is in doubt."""
        for condition, branch in self._cases:
            holds = condition is None or condition.at_point(point)
            if holds is None:
                break
            if holds:
                return None if branch is None else branch.at_point(point)
        return None

    def _on_arrays(self, arrays: list[Doubles]) -> Doubles | np.float64:
        shapes = {array.shape for array in arrays}
        shape = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
        columns = [_flat(array, shape) for array in arrays]
        values = np.empty(shape)
        flat = values.ravel()
        if len(flat) > BLOCK:
            for start in range(0, len(flat), BLOCK):
                block = slice(start, start + BLOCK)
                self._fill(flat[block], _picked(columns, block))
        elif len(flat):
            self._fill(flat, columns)
        return values[()]

    def _fill(self, values: Doubles, columns: list[Doubles]) -> None:
        """Work out a block of points."""
        condition, branch = self._cases[0]
        if condition is None and branch is not None:
            values[:], doubtful = branch(columns, len(values))
        else:
            doubtful = self._fill_by_cases(values, columns)
        for k in doubtful.tolist():
            values[k] = self._in_balls(*map(float, _picked(columns, k)))

    def _fill_by_cases(self, values: Doubles, columns: list[Doubles]) -> Array:
        """Work out each case at its own points, and return the indices of those in doubt."""
        values[:] = np.nan
        left = np.arange(len(values))  # the points that no case has taken yet
        for column in columns:  # a NaN fails every condition, and would get the last case
            if math.isnan(column.item(column.argmax())):
                left = left[~np.isnan(np.broadcast_to(column, values.shape)[left])]
        doubtful = [NO_POINTS]
        for condition, branch in self._cases:
            if not len(left):
                break
            chosen, left = left, NO_POINTS
            if condition is not None:
                holds, unsure = condition(_chosen(columns, chosen, len(values)), len(chosen))
                doubtful.append(chosen[unsure])
                chosen, left = _split(chosen, holds)
            if branch is not None and len(chosen):
                found, unsure = branch(_chosen(columns, chosen, len(values)), len(chosen))
                values[chosen if len(chosen) < len(values) else ...] = found
                doubtful.append(chosen[unsure])
        return np.concatenate([*doubtful, left])


class _Checked:
    """The condition or the formula of one case, in doubles."""

    def __init__(self, tape: Tape) -> None:
        self._tape = tape

    @cached_property
    def _screen(self) -> Screen | None:
        return Screen.of(self._tape)

    @cached_property
    def _running(self) -> Compiled[Inexact]:
        return Compiled(self._tape, ROUNDING)

    def at_point(self, numbers: Sequence[float]) -> float | None:
        """Return the value at one point, or None if it is in doubt."""
        return None if self._screen is None else self._screen.at_point(numbers, SCALAR_TOLERANCE)

    def __call__(self, columns: list[Doubles], count: int) -> tuple[Array, Array]:
        """Return the values at so many points, and the indices of those that are in doubt."""
        if self._screen is None:
            return self._with_running_bound(columns, count)
        try:
            values, is_doubtful = self._screen.on_arrays(columns, TOLERANCE)
        except FloatingPointError:
            return self._with_running_bound(columns, count)
        if is_doubtful is None:
            return values, NO_POINTS
        doubtful = _indices(is_doubtful, count)
        if len(doubtful) <= FEW:
            return values, doubtful
        values = np.full(count, values)
        values[doubtful], unsure = self._with_running_bound(
            _picked(columns, doubtful), len(doubtful)
        )
        return values, doubtful[unsure]

    @np.errstate(all="ignore")
    def _with_running_bound(self, columns: list[Doubles], count: int) -> tuple[Array, Array]:
        found = self._running(list(map(Inexact.of_decimals, columns)))
        if self._tape.is_condition:
            return found.value == 1, _indices(found.value == UNSURE, count)
        return found.value, _indices(~found.is_within(TOLERANCE, NEGLIGIBLE), count)


def _flat(array: Doubles, shape: tuple[int, ...]) -> Doubles:
    """Return an argument as one column, or as a scalar if it is the same at every point."""
    if array.size == 1:
        return array.reshape(())
    return (array if array.shape == shape else np.broadcast_to(array, shape)).ravel()


def _picked(columns: list[Doubles], points: slice | int | Array) -> list[Doubles]:
    return [column[points] if column.ndim else column for column in columns]


def _chosen(columns: list[Doubles], indices: Array, count: int) -> list[Doubles]:
    """Return some of so many points, without a copy if they are all."""
    return columns if len(indices) == count else _picked(columns, indices)


def _indices(mask: Array, count: int) -> Array:
    """Return where a mask holds. One of no dimensions stands for all the points."""
    if mask.ndim:
        return mask.nonzero()[0]
    return np.arange(count) if mask else NO_POINTS


def _split(indices: Array, holds: Array) -> tuple[Array, Array]:
    """Return the indices at which a condition holds, and the others."""
    taken = _indices(holds, len(indices))
    if len(taken) == len(indices):
        return indices, NO_POINTS
    return indices[taken], indices[_indices(np.logical_not(holds), len(indices))]


def __getattr__(name: str) -> Callable[..., object]:
    """Hand over a formula that the code from ``lambdify`` imports."""
    if name not in AWAITING_IMPORT:
        raise AttributeError(name)
    formula, symbols, is_for_mpmath = AWAITING_IMPORT.pop(name)
    if is_for_mpmath:
        return PointFunction(formula, symbols).in_mpmath
    return ArrayFormula(formula, symbols)
