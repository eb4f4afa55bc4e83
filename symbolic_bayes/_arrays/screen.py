"""Run a tape as plain Python, and tell at little cost at which points its digits are sure."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, cast

import numpy as np

from .._exact.functions import FUNCTIONS
from .._exact.special import GammaP, GammaQ, Phi
from .._numerics import EPSILON
from .._numerics.caching import cached_property
from . import inexact
from .bound_source import LEAST_TAIL, BoundSource
from .functions import Array, ArrayOperation
from .plain_source import PlainSource
from .tape import Tape
from .values import select

SMALLEST, LARGEST = 1e-300, 1e300  # floats flag nothing, so each value must be seen to be in range
_SQRT_HALF = math.sqrt(0.5)
_TENTH = np.array(0.1)


class _Generated(NamedTuple):
    """``values`` returns the result, and then all the numbers that ``bound`` takes."""

    values: Callable[..., tuple[Array, ...]]
    bound: Callable[..., Array]


class Screen:
    """A formula or a condition as generated code, with a first-order bound on its rounding.

    >>> from sympy import Symbol, log
    >>> x = Symbol("x")
    >>> screen = Screen.of(Tape(log(x), [x]))
    >>> screen.at_point([2.0], 1e-12), screen.at_point([1.000001], 1e-12)
    (0.6931471805599453, None)
    """

    @classmethod
    def of(cls, tape: Tape) -> "Screen | None":
        """Return the screen of a tape, unless it is long or has an uncommon function."""
        plain = PlainSource(tape)
        return cls(plain, tape.output) if plain.is_writable else None

    def __init__(self, plain: PlainSource, output: int) -> None:
        bounds = BoundSource(plain)
        result, bound = plain.value(output), bounds.bound(output)
        conditions = {plain.value(k) for k, step in plain.steps.items() if step.is_condition}
        names = [name for name in plain.lines.values() if name not in conditions]
        numbers = ", ".join(plain.variables + names)
        source = [
            f"def values({', '.join(plain.variables)}):",
            *(f" {name} = {text}" for text, name in plain.lines.items()),
            f" return {result}, {numbers}",
            f"def bound(largest, greatest, least, {numbers}):",
            *(f" {name} = {text}" for text, name in bounds.lines.items()),
            f" return {bound}",
        ]
        self._needs_arrays = any(
            step.node.func in (GammaP, GammaQ) for step in plain.steps.values()
        )
        self._code = compile("\n".join(source), "<screen>", "exec")
        self._constants = plain.numbers

    @cached_property
    def _on_floats(self) -> _Generated:
        return self._defined({**_FLOAT_FORMS, **self._constants})

    @cached_property
    def _on_arrays(self) -> _Generated:
        """NumPy takes an array of no dimensions quicker than a float."""
        constants = {name: np.array(value) for name, value in self._constants.items()}
        return self._defined({**_ARRAY_FORMS, **constants})

    def _defined(self, names: dict[str, object]) -> _Generated:
        functions: dict[str, Callable[..., Any]] = {}
        exec(self._code, names, functions)
        return _Generated(**functions)

    def at_point(self, point: Sequence[float], tolerance: float) -> float | None:
        """Return the value, if it is sure to have this relative accuracy."""
        if self._needs_arrays:
            return None
        values, bound = self._on_floats
        try:
            result, *numbers = values(*point)
            if not (math.hypot(*numbers) < LARGEST and min(map(abs, numbers)) > SMALLEST):
                return None
            return result if bound(abs, abs, abs, *numbers) * EPSILON <= tolerance else None
        except (ArithmeticError, ValueError):
            return None

    @np.errstate(all="raise")
    def on_arrays(self, columns: Sequence[Array], tolerance: float) -> tuple[Array, Array | None]:
        """Return the values, and a mask of those in doubt; None if one bound clears them all.

        Raises ``FloatingPointError`` if a value is undefined or leaves the range of doubles.
        """
        values, bound = self._on_arrays
        for column in columns:
            column * _TENTH  # noqa: B018 (it flags a subnormal, which is far from its decimal)
        result, *numbers = values(*columns)
        try:
            if bound(_largest, _greatest, _least, *numbers) * EPSILON <= tolerance:
                return result, None
        except ArithmeticError:  # as at a sum that is 0 at one point
            pass
        with np.errstate(all="ignore"):
            errors = bound(np.abs, _same, _same, *numbers)
        return result, np.logical_not(errors <= tolerance / EPSILON)


# On short arrays argmax is several times quicker than max. Both take a NaN for the extreme.


def _greatest(values: Array) -> float:
    return values.item(values.argmax())


def _least(values: Array) -> float:
    return values.item(values.argmin())


def _largest(values: Array) -> float:
    return max(values.item(values.argmax()), -values.item(values.argmin()))


def _same(values: Array) -> Array:
    return values


def _tail(function: type) -> ArrayOperation:
    """Return a distribution function that never underflows. SciPy loads on first use."""
    on_arrays, least = cache(FUNCTIONS[function].on_arrays), np.array(LEAST_TAIL)

    def tail(*arguments: Array) -> Array:
        return np.maximum(cast(ArrayOperation, on_arrays())(*arguments), least)

    return tail


def _first_that_holds(*branches: float) -> float:
    return next(itertools.compress(branches[::2], branches[1::2]), math.nan)


_ELEMENTARY = "exp", "log", "sqrt", "pow", "floor", "ceil"
_ARRAY_FORMS = {name: vars(np)[name] for name in _ELEMENTARY} | {
    "select": partial(select, np.array(np.nan)),
    "normal_cdf": _tail(Phi),
    "gamma_cdf": _tail(GammaP),
    "gamma_sf": _tail(GammaQ),
    "gamma_cancellation": inexact.gamma_cancellation,
    "gamma_slope_in_shape": inexact.gamma_slope_in_shape,
    "gamma_slope_in_point": inexact.gamma_slope_in_point,
}
_FLOAT_FORMS = {name: vars(math)[name] for name in _ELEMENTARY} | {
    "select": _first_that_holds,
    "normal_cdf": lambda z: max(math.erfc(-_SQRT_HALF * z) / 2, LEAST_TAIL),
}
