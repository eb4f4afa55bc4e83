"""What ``lambdify`` runs for a result that may cancel: doubles where they hold, balls elsewhere."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from sympy import Expr, Symbol

from .._exact.code import AWAITING_IMPORT
from .._numerics.caching import cached_property
from .._numerics.doubles import Doubles
from .functions import Array, real_doubles
from .inexact import Inexact
from .points import PointFunction
from .rounding import ROUNDING, UNSURE
from .tape import Compiled

TOLERANCE = 1e-12  # relative; a point whose rounding bound is wider is done again in balls
NEGLIGIBLE = 1e-300  # a smaller value is lost to underflow in any case
BLOCK = 1 << 14  # points at a time, so that the arrays stay in the cache


class ArrayFormula:
    """A formula on arrays that broadcast together, good to 12 digits; NaN where it is undefined.

    >>> import sympy
    >>> x = Symbol("x")
    >>> ArrayFormula((sympy.exp(x) - 1) / x, [x])([1e-20, 1.0])
    array([1.        , 1.71828183])
    """

    def __init__(self, formula: Expr, symbols: Sequence[Symbol]) -> None:
        self.formula, self.symbols = formula, tuple(symbols)
        self._at_point = PointFunction(formula, symbols)

    def __reduce__(self) -> tuple[object, ...]:
        return ArrayFormula, (self.formula, self.symbols)

    def __call__(self, *arguments: ArrayLike) -> Doubles | np.float64:
        """Return the values. One point is quicker in balls from the start."""
        given: Sequence[object] = arguments
        numbers = [float(x) if type(x) is bool else x for x in given if isinstance(x, int | float)]
        if len(numbers) == len(arguments):
            return np.float64(self._at_point(*numbers))
        arrays = list(map(real_doubles, arguments))  # SymPy's plots pass complex ones
        values = np.empty(np.broadcast_shapes(*(array.shape for array in arrays)))
        columns = [_flat(array, values.shape) for array in arrays]
        flat = values.reshape(-1)
        for start in range(0, len(flat), BLOCK):
            block = slice(start, start + BLOCK)
            with np.errstate(all="ignore"):
                doubtful = self._fill(flat[block], _picked(columns, block))
            for k in start + doubtful:
                flat[k] = self._at_point(*map(float, _picked(columns, k)))
        return values[()]

    def _fill(self, values: Doubles, columns: list[Doubles]) -> Array:
        """Work out a block in doubles, and return the indices of the points that are in doubt."""
        doubtful = []
        left = np.arange(len(values))  # the points that no case has taken yet
        variables = list(map(Inexact.of_decimals, columns))
        if any(variable.absolute is not None for variable in variables):
            values[:] = np.nan  # a NaN fails every condition, and would get the last case
            left = left[~np.isnan(np.broadcast_arrays(left, *columns)).any(axis=0)]
            variables = [variable.at(left) for variable in variables]
        for condition, branch in self._cases:
            truth = condition(variables).value
            if (truth == 1).all():
                doubtful.append(_fill_case(values, left, branch, variables))
                return np.concatenate(doubtful)
            if truth.any():
                truth = np.broadcast_to(truth, left.shape)
                chosen, others = np.flatnonzero(truth == 1), np.flatnonzero(truth == 0)
                own = [variable.at(chosen) for variable in variables]
                doubtful += [left[truth == UNSURE], _fill_case(values, left[chosen], branch, own)]
                left, variables = left[others], [variable.at(others) for variable in variables]
        return np.concatenate([*doubtful, left])

    @cached_property
    def _cases(self) -> list[tuple[Compiled[Inexact], Compiled[Inexact] | None]]:
        bound = partial(Compiled, backend=ROUNDING)
        return [(bound(test), bound(tape) if tape else None) for test, tape in self._at_point.cases]


def _fill_case(
    values: Doubles, indices: Array, branch: Compiled[Inexact] | None, variables: list[Inexact]
) -> Array:
    """Work out one case at its own points, and return the indices of those that are in doubt."""
    if branch is None or not len(indices):
        values[indices] = np.nan
        return indices[:0]
    found = branch(variables)
    values[indices if len(indices) < len(values) else ...] = found.value
    is_settled = found.is_within(TOLERANCE, NEGLIGIBLE)
    return indices[:0] if is_settled.all() else indices[~np.broadcast_to(is_settled, indices.shape)]


def _flat(array: Doubles, shape: tuple[int, ...]) -> Doubles:
    """Return an argument as one column, or as a scalar if it is the same at every point."""
    return array.reshape(()) if array.size == 1 else np.broadcast_to(array, shape).reshape(-1)


def _picked(columns: list[Doubles], points: slice | int) -> list[Doubles]:
    return [column[points] if column.ndim else column for column in columns]


def __getattr__(name: str) -> Callable[..., object]:
    """Hand over a formula that the code from ``lambdify`` imports."""
    if name not in AWAITING_IMPORT:
        raise AttributeError(name)
    formula, symbols, is_for_mpmath = AWAITING_IMPORT.pop(name)
    if is_for_mpmath:
        return PointFunction(formula, symbols).in_mpmath
    return ArrayFormula(formula, symbols)
