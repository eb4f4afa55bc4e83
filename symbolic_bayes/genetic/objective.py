"""What is searched: a function on a box, evaluated a whole population at a time."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from sympy import Symbol

from .._arrays.gradient import Differentiable
from .._inputs.numbers import exact
from ..errors import InvalidInput

MAX_VARIABLES = 200


@dataclass
class Objective:
    """``function`` maps rows of points to their values; ``gradient`` maps one point to (value, slopes)."""

    function: Callable[[np.ndarray], Any]
    low: np.ndarray
    high: np.ndarray
    gradient: Callable[[np.ndarray], tuple[Any, Any]] | None = None
    evaluations: int = 0

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Return the values, with +inf, the worst of all, for any that is not finite."""
        self.evaluations += len(points)
        values = self.function(points) + np.zeros(len(points))
        return np.where(np.isfinite(values), values, np.inf)


def read_range(pair: Any, name: str) -> tuple[float, float]:
    """Return (low, high). ``None`` stands for no bound, and an ``Interval`` for its ends."""
    ends = (
        pair.args[:2]
        if isinstance(pair, sympy.Interval)
        else (None, None)
        if pair is None
        else pair
    )
    if isinstance(ends, str) or not isinstance(ends, Iterable) or len(ends := list(ends)) != 2:
        raise InvalidInput(f"the bounds of {name} must be a pair (low, high), not {pair!r:.60}")
    numbers = [
        exact(side * math.inf if end is None else end, f"a bound of {name}", infinite=True)
        for side, end in zip((-1, 1), ends)
    ]
    if not all(number.is_number for number in numbers):
        raise InvalidInput(f"the bounds of {name} must be numbers, not {pair!r:.60}")
    low, high = map(float, numbers)
    if low > high or low == math.inf or high == -math.inf:
        raise InvalidInput(
            f"the bounds of {name} are reversed or empty: ({low:g}, {high:g}); put the lower first"
        )
    return low, high


def _read_formula(formula: Any) -> sympy.Expr:
    """Return text as a formula. A SymPy formula keeps its floats, since it is evaluated in doubles."""
    return (
        formula
        if isinstance(formula, sympy.Expr) and not formula.is_Matrix
        else exact(formula, "the objective")
    )


def read_objective(
    f: Any, bounds: Any, sign: int, vectorized: bool
) -> tuple[Objective, tuple[Symbol, ...]]:
    """Return ``sign * f`` as an objective, and its variables in the order of ``bounds``."""
    if isinstance(f, sympy.Lambda):
        f, bounds = (
            f.expr,
            bounds if isinstance(bounds, Mapping) else dict(zip(f.variables, bounds)),
        )
    if isinstance(bounds, str) or not isinstance(bounds, Iterable):
        raise InvalidInput(
            f"bounds must be {{symbol: (low, high)}} or a list of pairs, not {bounds!r:.60}"
        )
    is_formula = isinstance(f, sympy.Basic) or not callable(f)
    formula = _read_formula(f) if is_formula else sympy.S.Zero
    if not isinstance(bounds, Mapping):
        bounds = list(bounds)
        pairs = (
            [bounds] if len(bounds) == 2 and np.isscalar(bounds[0]) else bounds
        )  # one pair, bare
        bounds = {f"x{place + 1}": pair for place, pair in enumerate(pairs)}
        if len(formula.free_symbols) == len(bounds) == 1:
            bounds = {formula.free_symbols.pop(): bounds["x1"]}
    names = [str(key) for key in bounds]
    if not 0 < len(set(names)) == len(names) <= MAX_VARIABLES:
        raise InvalidInput(
            f"give one pair of bounds for each of 1 to {MAX_VARIABLES} variables, not {len(names)}"
        )
    low, high = np.array([read_range(pair, name) for name, pair in zip(names, bounds.values())]).T
    own = {str(symbol): symbol for symbol in formula.free_symbols}
    if loose := sorted(own.keys() - names):
        raise InvalidInput(
            f"there is no range for {', '.join(loose)}; give bounds={{{loose[0]}: (low, high), ...}}"
        )
    variables = tuple(own.get(name, Symbol(name)) for name in names)
    if not is_formula:
        return Objective(lambda points: sign * _call(f, points, vectorized), low, high), variables
    program = Differentiable(
        formula.xreplace({s: own[str(s)] for s in formula.free_symbols}), variables
    )

    def gradient(point: np.ndarray) -> tuple[Any, Any]:
        value, slopes = program.gradient(list(point))
        return sign * value, sign * np.array(slopes, dtype=float)

    return Objective(
        lambda points: sign * program(list(points.T.copy())), low, high, gradient
    ), variables


def _call(f: Callable[..., Any], points: np.ndarray, vectorized: bool) -> np.ndarray:
    def one(point: np.ndarray) -> Any:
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
        except (
            ValueError
        ) as error:  # math.log(-1), where NumPy gives NaN; any other is the caller's fault
            if not str(error).startswith(("math domain", "expected a")):
                raise
            return math.nan

    values = np.asarray(
        f(points.T.copy()) if vectorized else [one(point) for point in points.copy()]
    )
    if values.size != len(points) or values.dtype.kind in "US" or values.flat[0] is None:
        raise InvalidInput(
            f"the objective must return one number for each point, not {values[:1]!r:.60}"
        )
    if values.dtype.kind == "c":
        values = np.where(values.imag == 0, values.real, np.nan)
    return values.astype(float).ravel()
