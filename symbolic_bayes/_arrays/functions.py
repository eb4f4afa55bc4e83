"""Single functions on arrays of doubles and of balls."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, cast

import numpy as np
import sympy
from numpy.typing import ArrayLike, NDArray
from sympy import Expr

from .._exact.functions import FUNCTIONS
from .._numerics import ball_function
from .tape import placeholders

Array = NDArray[Any]  # of doubles, double-doubles, truth values, balls or fractions
ArrayOperation = Callable[..., Array]


def scalar(value: float) -> Array:
    """Return a NumPy double. It acts as an array of no dimensions, and is much quicker than one."""
    return cast(Array, np.float64(value))


def real_doubles(numbers: ArrayLike) -> Array:
    """Return numbers as doubles, with NaN for those that are not real."""
    array = np.asarray(numbers)
    if array.dtype.kind != "c":
        return array.astype(float, copy=False)
    return np.where(array.imag == 0, array.real, np.nan)


def is_in_numpy(function: type) -> bool:
    """Whether NumPy alone evaluates a function, to an ulp or two."""
    return function in FUNCTIONS and FUNCTIONS[function].in_numpy


@lru_cache(maxsize=1024)
def in_doubles(template: Expr, count: int) -> ArrayOperation | None:
    """Return a formula in ``count`` placeholders as SymPy prints it for SciPy, if it can.

    It is NaN where its value is not real. No name of the user's reaches the generated code.
    """
    try:
        function = sympy.lambdify(placeholders(count), template, ["scipy", "numpy"])
        with np.errstate(all="ignore"):
            function(*[np.array([0.3, 0.7])] * count)
    except (NameError, TypeError, ValueError, NotImplementedError):
        return None
    return lambda *arguments: real_doubles(function(*arguments))


@lru_cache(maxsize=1024)
def in_balls(template: Expr, count: int) -> ArrayOperation:
    """Return a function of ``count`` placeholders from Arb, on arrays of balls."""
    return np.frompyfunc(ball_function(template, placeholders(count)), count, 1)
