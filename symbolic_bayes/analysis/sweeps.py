"""Sweep a grid: by the formula where doubles can be trusted with it, and otherwise point by point."""

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Symbol

from .._arrays.compiler import ArrayFunction
from .._exact.cases.splitting import constraints_of
from .._inputs.numbers import exact
from ..errors import InvalidInput, NoClosedForm
from ..problem import Problem

MAX_POINTS = 10**8
CHUNK = 1 << 14
TOLERANCE = 1e-12  # relative; a point whose bound is wider is solved exactly
FEW = 100  # points, too few to pay for a formula


def sweep(
    problem: Problem, values: Mapping[Any, Any], executor: Executor | None = None
) -> NDArray[np.float64]:
    """Return the error for every combination of values, with one axis for each symbol, in the order given.

    Points that need solving one by one go to ``executor``, if there is one.

    >>> import symbolic_bayes as sb
    >>> sweep(sb.Problem(["Normal(0, 1)", "Normal(m, 1)"]), {"m": [0, 2]}).round(4)
    array([0.5   , 0.1587])
    """
    if not isinstance(problem, Problem) or not problem.parameters:
        raise InvalidInput("sweep takes a Problem with symbols; with none, use its error_value")
    if executor is not None and not hasattr(executor, "map"):
        raise InvalidInput(
            f"executor must be a pool such as ProcessPoolExecutor(), not {executor!r}"
        )
    symbols, axes = _axes(problem, values)
    shape = tuple(map(len, axes))
    errors = np.full(math.prod(shape), np.nan)
    if len(errors) > FEW:
        with contextlib.suppress(NoClosedForm), np.errstate(all="ignore"):
            _by_formula(problem, symbols, axes, errors)
    left = np.flatnonzero(np.isnan(errors))
    points = [
        [axis[k] for axis, k in zip(axes, place)] for place in zip(*np.unravel_index(left, shape))
    ]
    errors[left] = _one_by_one(problem, symbols, points, executor)
    return errors.reshape(shape)


def _axes(problem: Problem, values: Mapping[Any, Any]) -> tuple[list[Symbol], list[Any]]:
    known = {symbol.name: symbol for symbol in problem.parameters}
    names = [getattr(key, "name", key) for key in values] if isinstance(values, Mapping) else []
    if not names or sorted(map(str, names)) != sorted(known):
        raise InvalidInput(
            f"sweep needs a mapping with values for each of {sorted(known)}, not for {names}"
        )
    if any(isinstance(axis, range) and axis[MAX_POINTS:] for axis in values.values()):
        raise InvalidInput(
            f"a sweep takes at most {MAX_POINTS} combinations in all; take longer steps"
        )
    try:
        axes = [
            np.atleast_1d(list(axis) if isinstance(axis, Iterator) else axis)
            for axis in values.values()
        ]
    except ValueError:
        raise InvalidInput("give each symbol a flat list of values") from None
    axes = [
        axis.astype(str).astype(float) if axis.dtype in (np.float16, np.float32) else axis
        for axis in axes
    ]
    if any(axis.ndim != 1 for axis in axes) or math.prod(map(len, axes)) > MAX_POINTS:
        raise InvalidInput(
            f"give each symbol a flat list of values, with at most {MAX_POINTS} combinations in all"
        )
    return [known[name] for name in names], [
        axis.tolist() if axis.dtype.kind not in "iuf" else axis for axis in axes
    ]


def _by_formula(
    problem: Problem, symbols: Sequence[Symbol], axes: Sequence[Any], errors: NDArray[np.float64]
) -> None:
    """Fill in the points that are plainly admissible and that doubles get right."""
    doubles = [
        np.array([float(exact(v)) for v in axis]) if isinstance(axis, list) else axis * 1.0
        for axis in axes
    ]
    for symbol, axis, rounded in zip(
        symbols, axes, doubles
    ):  # what the constraints below cannot see
        whole = symbol.is_integer or getattr(problem.classes[0], "discrete", False)
        for k in {rounded.argmin(), rounded.argmax(), *([np.argmax(rounded % 1)] if whole else [])}:
            problem.subs({symbol: axis[k]})
    formula, constraints = problem.error, constraints_of(problem.classes, problem.spec.priors)
    function = ArrayFunction(formula, symbols)
    margins = [ArrayFunction(expr, symbols) for expr, _ in constraints]
    for start in range(0, len(errors), CHUNK):
        places = np.unravel_index(
            np.arange(start, min(start + CHUNK, len(errors))), tuple(map(len, axes))
        )
        rows = [axis[k] for axis, k in zip(doubles, places)]
        value, radius = function.bounded(rows)
        trusted = radius <= TOLERANCE * value
        for margin in margins:
            room, rounding = margin.bounded(rows)
            trusted = trusted & (room > rounding)
        errors[start : start + CHUNK] = np.where(trusted, value, np.nan)


def _solve(
    problem: Problem, symbols: Sequence[Symbol], points: Sequence[Sequence[Any]]
) -> list[float]:
    return [float(problem.subs(dict(zip(symbols, point))).error_value()) for point in points]


def _one_by_one(
    problem: Problem, symbols: Sequence[Symbol], points: list[Any], executor: Executor | None
) -> list[float]:
    from tqdm import tqdm

    size = min(64, len(points) // 256 + 1)
    batches = [points[start : start + size] for start in range(0, len(points), size)]
    found: list[float] = []
    with tqdm(total=len(points), delay=2, desc="sweep", leave=False) as bar:
        for errors in (executor.map if executor else map)(
            partial(_solve, problem, symbols), batches
        ):
            found += errors
            bar.update(len(errors))
    return found
