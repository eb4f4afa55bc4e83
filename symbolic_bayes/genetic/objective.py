"""What is searched: a function on a box, evaluated a whole population at a time."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy import Expr, Symbol

from .._arrays.gradient import Differentiable
from .._inputs.named import read_vector, vector_names
from .._inputs.numbers import exact
from .._inputs.parsing import parse
from .._inputs.symbols import by_name, in_symbols
from .._inputs.types import Named, NumberLike, SupportsArray
from .._numerics.doubles import Doubles
from ..errors import InvalidInput

MAX_VARIABLES = 200
SCALE_NEAR_ZERO = 1e-3  # of its range: the length that stands for a variable whose value is about 0
# The domain errors of ``math`` have no type of their own, and are known by how they begin.
MATH_DOMAIN_ERRORS = (
    "math domain error",  # the only one before Python 3.14
    "expected a positive input",
    "expected a nonnegative input",
    "expected a finite input",
    "expected a number in range from -1 up to 1",
    "expected a number between -1 and 1",
    "expected a noninteger or positive integer",
    "expected argument value not less than 1",
    "expected argument value > -1",
)

Function: TypeAlias = Callable[[Doubles], ArrayLike]
ObjectiveLike: TypeAlias = str | Expr | Function
RangeLike: TypeAlias = Iterable[NumberLike | None] | sympy.Interval | None
BoundsLike: TypeAlias = Named[RangeLike] | Iterable[RangeLike] | RangeLike | SupportsArray


@dataclass
class Objective:
    """A function to minimise between ``low`` and ``high``.

    ``function`` maps rows of points to their values, and ``gradient`` one point to (value, slopes).
    """

    function: Callable[[Doubles], Doubles]
    low: Doubles
    high: Doubles
    gradient: Callable[[Doubles], tuple[float, Doubles]] | None = None
    evaluations: int = 0

    def __call__(self, points: Doubles) -> Doubles:
        """Return the values, with +inf, the worst of all, for any that is not finite."""
        self.evaluations += len(points)
        values = self.function(points) + np.zeros(len(points))
        return np.where(np.isfinite(values), values, np.inf)

    def clip(self, points: Doubles) -> Doubles:
        """Return the nearest points within the box."""
        return points.clip(self.low, self.high)

    def scale(self, point: Doubles) -> Doubles:
        """Return a length for each variable: the size of its value, but no more than its range."""
        width = self.high - self.low
        return np.minimum(width, np.maximum(abs(point), np.minimum(1, SCALE_NEAR_ZERO * width)))

    def neighbours(self, point: Doubles, steps: Doubles) -> Doubles:
        """Return the points a step up each axis, and then those a step down."""
        return self.clip(point + np.vstack([np.diag(steps), -np.diag(steps)]))


def read_range(pair: object, name: str) -> tuple[float, float]:
    """Return (low, high). ``None`` stands for no bound, and an ``Interval`` for its ends."""
    ends: list[object] = []
    if pair is None:
        ends = [None, None]
    elif isinstance(pair, sympy.Interval):
        ends = [pair.start, pair.end]
    elif isinstance(pair, Iterable) and not isinstance(pair, str):
        ends = list(pair)
    if len(ends) != 2:
        raise InvalidInput(f"the bounds of {name} must be a pair (low, high), not {pair!r:.60}")
    numbers = [
        exact(unbounded if end is None else end, f"a bound of {name}", infinite=True)
        for end, unbounded in zip(ends, (-math.inf, math.inf))
    ]
    if not all(number.is_number for number in numbers):
        raise InvalidInput(f"the bounds of {name} must be numbers, not {pair!r:.60}")
    low, high = map(float, numbers)
    if low > high or low == math.inf or high == -math.inf:
        raise InvalidInput(
            f"the bounds of {name} are reversed or empty: ({low:g}, {high:g}); put the lower first"
        )
    return low, high


def named_ranges(bounds: object) -> list[tuple[str, object]] | None:
    """Return the names and the unread ranges in a mapping or a Series; None without names."""
    if isinstance(bounds, Mapping):
        return [(str(key), pair) for key, pair in bounds.items()]
    keys = vector_names(bounds)
    if keys is None:
        return None
    return list(zip(map(str, keys), read_vector(bounds, keys, "bounds")))


def read_objective(
    f: object, bounds: object, sign: int, vectorized: bool
) -> tuple[Objective, tuple[Symbol, ...]]:
    """Return ``sign * f`` as an objective, and its variables in the order of ``bounds``."""
    if callable(f) and not isinstance(f, sympy.Basic):
        names, low, high = _read_box(bounds, [])
        objective = Objective(lambda points: sign * _call(f, points, vectorized), low, high)
        return objective, tuple(map(Symbol, names))
    formula = _read_formula(f.expr if isinstance(f, sympy.Lambda) else f, bounds)
    own = by_name(formula.free_symbols)
    if isinstance(f, sympy.Lambda):
        implied = list(map(str, f.variables))
    else:
        implied = list(own) if len(own) == 1 else []
    names, low, high = _read_box(bounds, implied)
    if unbounded := sorted(own.keys() - names):
        raise InvalidInput(
            f"there is no range for {', '.join(unbounded)}; "
            f"give bounds={{{unbounded[0]}: (low, high), ...}}"
        )
    variables = tuple(own.get(name, Symbol(name)) for name in names)
    function = Differentiable(in_symbols(formula, variables), variables)

    def values(points: Doubles) -> Doubles:
        return sign * function(list(points.T.copy()))

    def gradient(point: Doubles) -> tuple[float, Doubles]:
        value, slopes = function.gradient(list(point))
        return sign * float(value), sign * np.array(slopes, dtype=float)

    return Objective(values, low, high, gradient), variables


def _read_formula(formula: object, bounds: object) -> Expr:
    """Return text as a formula. A SymPy formula keeps its floats, as it is evaluated in doubles."""
    if isinstance(formula, Expr) and not formula.is_Matrix:
        return formula
    if isinstance(formula, str):  # a name that has a range is a variable, even if it is e
        formula = parse(formula, {name: Symbol(name) for name, _ in named_ranges(bounds) or ()})
    return exact(formula, "the objective")


def _read_box(bounds: object, implied: list[str]) -> tuple[list[str], Doubles, Doubles]:
    """Return the names, the lower ends and the upper. Unnamed pairs get the ``implied`` names."""
    if isinstance(bounds, sympy.Interval):
        bounds = [bounds]
    if isinstance(bounds, str) or not isinstance(bounds, Iterable):
        raise InvalidInput(
            f"bounds must be {{symbol: (low, high)}} or a list of pairs, not {bounds!r:.60}"
        )
    ranges = named_ranges(bounds)
    if ranges is None:
        pairs = list(bounds)
        if len(pairs) == 2 and any(np.isscalar(end) or isinstance(end, Expr) for end in pairs):
            pairs = [pairs]  # one pair, bare
        numbered = [f"x{index + 1}" for index in range(len(pairs))]
        ranges = list(zip(implied if len(implied) == len(pairs) else numbered, pairs))
    names = [name for name, _ in ranges]
    if not 0 < len(set(names)) == len(names) <= MAX_VARIABLES:
        raise InvalidInput(
            f"give one pair of bounds for each of 1 to {MAX_VARIABLES} variables, not {len(names)}"
        )
    low, high = np.array([read_range(pair, name) for name, pair in ranges]).T
    return names, low, high


def _call(f: Function, points: Doubles, vectorized: bool) -> Doubles:
    if vectorized:
        values = np.asarray(f(points.T.copy()))
    else:
        values = _stacked([_value_at(f, point) for point in points.copy()])
    if values.size != len(points) or values.dtype.kind in "US" or values.flat[0] is None:
        raise InvalidInput(
            f"the objective must return one number for each point, not {values.ravel()[:2]!r:.60}"
        )
    if values.dtype == object:  # SymPy's and mpmath's numbers may be complex too
        values = values.astype(complex)
    if values.dtype.kind == "c":
        values = np.where(values.imag == 0, values.real, np.nan)
    return values.astype(float).ravel()


def _stacked(values: list[ArrayLike]) -> np.ndarray:
    """Join the values of a function, which may be numbers here and arrays of one number there."""
    try:
        return np.asarray(values)
    except ValueError:
        return np.concatenate([np.ravel(value) for value in values])


def _value_at(f: Function, point: Doubles) -> ArrayLike:
    """Return NaN where ``math`` raises and NumPy would not. The user's own errors pass through."""
    try:
        return f(point)
    except ArithmeticError:
        return math.nan
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:  # it arose inside the function
            raise
        raise InvalidInput(
            f"the objective must take one vector, as lambda p: f(*p) does: {error}"
        ) from None
    except ValueError as error:
        if not str(error).startswith(MATH_DOMAIN_ERRORS):
            raise
        return math.nan
