"""Sweep a grid: by the formula if there is one, and else point by point."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sympy import Expr, Symbol

from .._arrays.compiler import ArrayFunction
from .._arrays.lambdified import ArrayFormula
from .._inputs.foreign import is_pandas_frame, is_polars_frame
from .._inputs.named import match_names, read_vector, vector_names
from .._inputs.numbers import exact
from .._inputs.tables.cells import as_array
from .._inputs.types import Named
from .._numerics.doubles import Doubles
from .._numerics.progress import Progress
from .._questions.criteria import read_criterion
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..problem import Problem
from .subjects import Subject, read_subject

MAX_POINTS = 10**8
CHUNK = 1 << 14  # points evaluated at a time, so that their arrays stay in the cache
MAX_BATCH, LEAST_BATCHES = 64, 256  # sent to an executor: enough of them to keep it busy

AxisValues = NDArray[np.generic]  # of numbers, or of text and exact values as objects


def sweep(
    problem: Problem | Expr,
    values: Named[object],
    executor: Executor | None = None,
    *,
    of: Literal["error", "risk"] = "error",
) -> Doubles:
    """Return the error, or the risk, for every combination of values of a problem's symbols.

    Parameters
    ----------
    problem : Problem or Expr
        A problem with symbols, or a formula such as the result of ``Problem.average``.
    values : mapping
        A list of values for each symbol, which may be given by name.
    executor : Executor, optional
        A pool of threads or processes, for the points that must be solved one by one.
    of : {"error", "risk"}, default "error"
        What to sweep.

    Returns
    -------
    ndarray
        One axis for each symbol, in the order of ``values``.

    Warns
    -----
    UserWarning
        If some points have no digits and were simulated. It gives their number and their largest
        standard error.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.sweep(sb.Problem(["Normal(0, 1)", "Normal(m, 1)"]), {"m": [0, 2]}).round(4)
    array([0.5   , 0.1587])
    """
    criterion = read_criterion(of)
    subject = read_subject(problem, criterion, "sweep")
    if not subject.parameters:
        raise InvalidInput("sweep takes a Problem with symbols; with none, use its error_value")
    if executor is not None and not callable(getattr(executor, "map", None)):
        raise InvalidInput(
            f"executor must be a pool such as ProcessPoolExecutor(), not {executor!r}"
        )
    symbols, axes = _read_axes(subject, values)
    shape = tuple(map(len, axes))
    found = np.full(math.prod(shape), np.nan)
    if len(found) > subject.few_points:
        with suppress(NoClosedForm, Undecided):
            found = _by_formula(subject, symbols, axes)
    left = np.flatnonzero(np.isnan(found))
    columns = [axis[indices] for axis, indices in zip(axes, np.unravel_index(left, shape))]
    points = [dict(zip(symbols, row)) for row in zip(*columns)]
    found[left], standard_errors = _one_by_one(subject, points, executor)
    if standard_errors.any():
        warnings.warn(
            f"{np.count_nonzero(standard_errors)} of the {len(found)} values of the {criterion} "
            f"are estimates by simulation, with standard errors up to {standard_errors.max():.1g}",
            stacklevel=2,
        )
    return found.reshape(shape)


def _read_axes(subject: Subject, values: object) -> tuple[list[Symbol], list[AxisValues]]:
    if is_pandas_frame(values) or is_polars_frame(values):
        raise InvalidInput(
            "sweep takes every combination of the values, and not the rows of a table; for that, "
            "give its columns as a dict, and for its rows use Problem.subs on each"
        )
    parameters = subject.parameters
    keys = list(values if isinstance(values, Mapping) else vector_names(values) or ())
    order = match_names(parameters, keys)
    if order is None:
        raise InvalidInput(
            f"sweep needs a mapping with values for each of {list(parameters)}, not "
            + (f"for {keys}" if keys else f"a {type(values).__name__} without them")
        )
    axes = list(map(_read_axis, read_vector(values, keys, "the values")))
    if math.prod(map(len, axes)) > MAX_POINTS:
        raise _too_many()
    return [parameters[index] for index in order], axes


def _read_axis(given: object) -> AxisValues:
    if isinstance(given, range) and given[MAX_POINTS:]:
        raise _too_many()
    axis = np.atleast_1d(as_array(list(given) if isinstance(given, Iterator) else given))
    if axis.ndim != 1:
        raise InvalidInput("give each symbol a flat list of values")
    if axis.dtype in (np.float16, np.float32):  # each means its own shortest decimal
        return axis.astype(str).astype(float)
    return axis if axis.dtype.kind in "iuf" else axis.astype(object)


def _too_many() -> InvalidInput:
    return InvalidInput(f"a sweep takes at most {MAX_POINTS} combinations; take longer steps")


def _by_formula(subject: Subject, symbols: Sequence[Symbol], axes: Sequence[AxisValues]) -> Doubles:
    """Return the formula at the points that are plainly admissible, and NaN elsewhere."""
    doubles = list(map(_in_doubles, axes))
    for symbol, axis, rounded in zip(symbols, axes, doubles):
        # A symbol's own assumptions, and the need for a count to be whole, are not constraints.
        for index in {rounded.argmin(), rounded.argmax(), np.argmax(rounded % 1)}:
            subject.subs({symbol: axis[index]})
    expr, shape = subject.formula(), tuple(map(len, axes))
    found = np.full(math.prod(shape), np.nan)
    with suppress(InvalidInput):  # it holds what arrays cannot evaluate, such as an integral
        formula = ArrayFormula(expr, symbols)
        admissible = ArrayFunction(subject.strictly_admissible(), symbols)
        for start in range(0, len(found), CHUNK):
            chunk = np.arange(start, min(start + CHUNK, len(found)))
            rows = [axis[places] for axis, places in zip(doubles, np.unravel_index(chunk, shape))]
            is_admissible = admissible.bounded(rows).value == 1
            found[chunk[is_admissible]] = formula(*(row[is_admissible] for row in rows))
    return found


def _in_doubles(axis: AxisValues) -> Doubles:
    if axis.dtype != object:
        return axis.astype(float)
    numbers = [exact(value, "a value to sweep") for value in axis]
    if not all(number.is_number for number in numbers):
        raise InvalidInput(f"the values to sweep must be numbers, not {list(axis)!r:.60}")
    return np.array(numbers, float)


def _digits_or_estimate(numeric: Subject) -> tuple[float, float]:
    """Return a value with a standard error, which is 0 unless there are no digits to be had."""
    try:
        return float(numeric.digits()), 0.0
    except Undecided:
        return numeric.estimate()


def _solve(
    subject: Subject, points: Sequence[Mapping[Symbol, object]]
) -> list[tuple[float, float]]:
    return [_digits_or_estimate(subject.subs(point)) for point in points]


def _one_by_one(
    subject: Subject,
    points: Sequence[Mapping[Symbol, object]],
    executor: Executor | None,
) -> Doubles:
    """Return a row of values and a row of their standard errors."""
    size = min(MAX_BATCH, len(points) // LEAST_BATCHES + 1)
    batches = [points[start : start + size] for start in range(0, len(points), size)]
    run = map if executor is None else executor.map
    found: list[tuple[float, float]] = []
    with Progress("sweep", len(points)) as bar:
        for results in run(partial(_solve, subject), batches):
            found += results
            bar.advance(len(results))
    return np.reshape(found, (-1, 2)).T
