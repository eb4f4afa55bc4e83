"""What ``lambdify`` runs for a result that may cancel: doubles where they hold, balls elsewhere."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sympy import Basic, Expr, S, Symbol

from .._exact.code import AWAITING_IMPORT
from .._exact.containers import Sourced
from .._exact.evaluation import PointFunction
from .._numerics.caching import cached_property
from .rounding import Bounded, Rounding
from .tape import Compiled, Tape

TOLERANCE = 1e-12  # relative; a point whose rounding bound is wider is done again in balls
NEGLIGIBLE = 1e-300  # a smaller bound is that of a value lost to underflow in any case
CHUNK = 1 << 14  # points at a time, so that the arrays stay in the cache
Doubles = NDArray[np.float64]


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
        if all(isinstance(value, int | float) for value in arguments):
            return np.float64(self._at_point(*cast(tuple[float, ...], arguments)))
        arrays = np.broadcast_arrays(*map(_real, arguments))
        columns = [array.ravel() for array in arrays]
        values = np.empty(arrays[0].size)
        for start in range(0, len(values), CHUNK):
            chunk = slice(start, start + CHUNK)
            values[chunk] = self._checked([column[chunk] for column in columns])
        return values.reshape(arrays[0].shape)[()]

    def _checked(self, columns: list[Doubles]) -> Doubles:
        with np.errstate(all="ignore"):
            values, is_settled = self._in_doubles(columns)
        for k in np.flatnonzero(~is_settled & ~np.isnan(columns).any(axis=0)):
            values[k] = self._at_point(*(column[k] for column in columns))
        return values

    def _in_doubles(self, columns: list[Doubles]) -> tuple[Doubles, NDArray[np.bool_]]:
        """Return the values and which can be trusted. Each case sees only its own points."""
        values, is_settled = np.full(len(columns[0]), np.nan), np.zeros(len(columns[0]), bool)
        left = np.arange(len(values))
        for condition, branch in self._cases:
            truth = condition([Bounded.of_decimals(column[left]) for column in columns]).value
            truth = np.broadcast_to(truth, left.shape)
            chosen, left = left[truth == 1], left[truth == 0]
            if branch is None:
                is_settled[chosen] = True
            elif len(chosen):
                value, radius = branch([Bounded.of_decimals(column[chosen]) for column in columns])
                values[chosen] = value
                is_tight = radius <= TOLERANCE * np.abs(value) + NEGLIGIBLE
                is_settled[chosen] = is_tight & np.isfinite(value)
        return values, is_settled

    @cached_property
    def _cases(self) -> list[tuple[Compiled[Bounded], Compiled[Bounded] | None]]:
        """Each condition and its formula; None for one that is NaN for good."""

        def compiled(expr: Basic) -> Compiled[Bounded]:
            return Compiled(Tape(expr, self.symbols), Rounding())

        formula = self.formula
        has_source = isinstance(formula, Sourced) and formula.source is not None
        cases = formula.args if formula.is_Piecewise else [(formula, S.true)]
        return [
            (compiled(case), None if value is S.NaN and not has_source else compiled(value))
            for value, case in cases
        ]


def _real(argument: ArrayLike) -> Doubles:
    """Return doubles. SymPy's plots pass real numbers as complex ones."""
    array = np.asarray(argument)
    if not np.iscomplexobj(array):
        return array.astype(float, copy=False)
    return np.where(array.imag == 0, array.real, np.nan)


def __getattr__(name: str) -> Callable[..., object]:
    """Hand over a formula that the code from ``lambdify`` imports."""
    if name not in AWAITING_IMPORT:
        raise AttributeError(name)
    function, is_for_mpmath = AWAITING_IMPORT.pop(name)
    return function.in_mpmath if is_for_mpmath else ArrayFormula(function.formula, function.symbols)
