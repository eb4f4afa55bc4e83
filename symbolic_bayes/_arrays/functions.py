"""Single functions on arrays of doubles and of balls."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, cast

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr

from .._exact.functions import FUNCTIONS
from .._numerics import ball_function
from .tape import placeholders

Array = NDArray[Any]  # of doubles, double-doubles, truth values, balls or fractions
Operation = Callable[..., Array]


def scalar(value: float) -> Array:
    """Return a NumPy double. It acts as an array of no dimensions, and is much quicker than one."""
    return cast(Array, np.float64(value))


def is_in_numpy(function: type) -> bool:
    """Whether NumPy alone evaluates a function, to an ulp or two."""
    return function in FUNCTIONS and FUNCTIONS[function].in_numpy


@lru_cache(maxsize=1024)
def in_doubles(template: Expr, count: int) -> Operation | None:
    """Return a formula in ``count`` placeholders as SymPy prints it for SciPy, if it can.

    It is NaN where its value is not real. No name of the user's reaches the generated code.
    """
    try:
        function = sympy.lambdify(placeholders(count), template, ["scipy", "numpy"])
        with np.errstate(all="ignore"):
            trial = function(*[np.array([0.3, 0.7])] * count)
    except (NameError, TypeError, ValueError, NotImplementedError):
        return None
    if not np.iscomplexobj(trial):
        return function

    def real_part(*arguments: Array) -> Array:
        value = function(*arguments)
        return np.where(value.imag == 0, value.real, np.nan)

    return real_part


@lru_cache(maxsize=1024)
def in_balls(template: Expr, count: int) -> Operation:
    """Return a function of ``count`` placeholders from Arb, on arrays of balls."""
    return np.frompyfunc(ball_function(template, placeholders(count)), count, 1)
