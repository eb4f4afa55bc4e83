"""A density, or any other formula, as a function of arrays."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import sympy
from sympy import Basic, Expr, S, Symbol

from .._exact.forms import piecewise
from .._exact.functions import FUNCTIONS
from .._exact.special import Phi
from .._numerics.arithmetic import DOUBLES, Arithmetic
from .functions import Array, is_in_numpy
from .inexact import Inexact
from .logarithms import log_of, without_cancelling_ones
from .rounding import ROUNDING, Bounded
from .tape import Compiled, Tape
from .values import Values


class ArrayFunction:
    """A formula or a condition in some variables, compiled on first use.

    Each method takes ``rows``, an array for each variable, and returns their broadcast shape.
    As befits a density, a ``Piecewise`` is 0 where no branch holds, and ``Heaviside(0)`` is 1.

    >>> x = sympy.Symbol("x")
    >>> density = ArrayFunction(x * sympy.exp(-x), [x])
    >>> density.log([np.array([1e4, 0.0, -1.0])]).round(2).tolist()
    [-9990.79, -inf, nan]
    """

    def __init__(self, expr: Basic, variables: Sequence[Symbol]) -> None:
        self.variables = tuple(variables)
        self.expr = expr.replace(_needs_rewriting, _rewritten)
        tape = cache(
            lambda is_log: Tape(log_of(self.expr) if is_log else self.expr, self.variables)
        )
        self._compiled = cache(lambda backend, is_log: Compiled(tape(is_log), backend))

    def __reduce__(self) -> tuple[type, tuple[Basic, tuple[Symbol, ...]]]:
        return ArrayFunction, (self.expr, self.variables)

    @property
    def is_elementary(self) -> bool:
        """Whether NumPy alone can evaluate it, so that it runs in double-doubles."""
        calls = (call for call in self.expr.atoms(sympy.Function) if call.has(*self.variables))
        return all(
            call.is_Piecewise or call.func is Phi or is_in_numpy(call.func) for call in calls
        )

    def value(self, rows: Sequence[Array], arithmetic: Arithmetic = DOUBLES) -> Array:
        """Return the values; NaN where the formula is not real."""
        with np.errstate(all="ignore"):
            return _broadcast(self._compiled(Values(arithmetic), is_log=False)(rows), rows)

    def log(self, rows: Sequence[Array], arithmetic: Arithmetic = DOUBLES) -> Array:
        """Return the logarithms, in floats, without overflow; NaN where a value is negative."""
        with np.errstate(all="ignore"):
            return _broadcast(self._compiled(Values(arithmetic), is_log=True)(rows), rows)

    def bounded(self, rows: Sequence[Array]) -> Bounded:
        """Return the values in doubles, and a bound on their error at the rows' decimals."""
        return _run_bounded(self._compiled(ROUNDING, is_log=False), rows)

    def bounded_log(self, rows: Sequence[Array]) -> Bounded:
        """Return the logarithms with their bounds. Off the support they are -inf, within 0."""
        return _run_bounded(self._compiled(ROUNDING, is_log=True), rows)


def _run_bounded(function: Compiled[Inexact], rows: Sequence[Array]) -> Bounded:
    with np.errstate(all="ignore"):
        found = function([Inexact.of_decimals(row) for row in rows])
        return Bounded(_broadcast(found.value, rows), _broadcast(found.radius, rows))


def _broadcast(found: Array, rows: Sequence[Array]) -> Array:
    shape = np.broadcast_shapes(*{row.shape for row in rows})
    return found if found.shape == shape else np.broadcast_to(found, shape)


def _needs_rewriting(part: Basic) -> bool:
    if part.is_Piecewise:
        return part.args[-1].cond is not S.true
    return part.is_Add or isinstance(part, sympy.Heaviside | sympy.sign)


def _rewritten(part: Expr) -> Expr:
    """Make each jump a condition, which integrators can read, and keep the digits of tails."""
    if part.is_Piecewise:
        return piecewise([*part.args, (S.Zero, True)])
    if part.is_Add:
        return without_cancelling_ones(part)
    rewrite = FUNCTIONS[part.func].rewrite
    return part if rewrite is None else rewrite(*part.args)
