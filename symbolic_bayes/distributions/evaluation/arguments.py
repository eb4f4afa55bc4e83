"""Tell one point from many in what a user gives, and evaluate a class there."""

from collections.abc import Callable
from functools import partial

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from ..._exact.containers import Points
from ..._exact.quantities import from_expr, to_double
from ..._inputs.named import Names, read_vector, vector_names
from ..._inputs.numbers import exact
from ..._inputs.options import read_seed, read_whole_number
from ..._inputs.symbols import default_names
from ..._inputs.tables import read_points
from ..._inputs.tables.cells import LARGEST_EXACT_INTEGER, as_given
from ..._numerics.doubles import Doubles
from ...errors import InvalidInput
from ..distribution import MAX_SAMPLED, Distribution
from ..univariate import on_the_line
from . import cumulative
from .densities import accurate_logs, exact_logpdf, exact_pdf, log_in_balls

LARGEST_INT64 = 2**63 - 1


def pdf(law: Distribution, x: object, coordinates: Names | None) -> Expr | Doubles:
    """Return the density at one point or many."""
    return _evaluate(law, x, coordinates, exact_pdf, np.exp)


def logpdf(law: Distribution, x: object, coordinates: Names | None) -> Expr | Doubles:
    """Return the log density at one point or many."""
    return _evaluate(law, x, coordinates, exact_logpdf, lambda logs: logs)


def cdf(law: Distribution, x: object) -> Expr | Doubles:
    """Return P(X <= x) at one point or many."""
    law = on_the_line(law, "cdf")
    exactly = partial(cumulative.mass, law, S.NegativeInfinity)
    return _elementwise(law, x, "x", exactly, partial(cumulative.tail, law, -1))


def sf(law: Distribution, x: object) -> Expr | Doubles:
    """Return P(X > x) at one point or many."""
    law = on_the_line(law, "sf")
    exactly = partial(cumulative.mass_above, law)
    return _elementwise(law, x, "x", exactly, partial(cumulative.tail, law, 1))


def quantile(law: Distribution, p: object) -> Expr | Doubles:
    """Return the quantile of one probability or many."""
    from . import quantiles  # which loads SciPy

    law = on_the_line(law, "quantile")
    exactly, in_doubles = partial(quantiles.exactly, law), partial(quantiles.in_doubles, law)
    return _elementwise(law, p, "p", exactly, in_doubles)


def sample(law: Distribution, size: object, seed: object) -> Doubles:
    """Return independent points: a row for each, or a flat array if there is one coordinate."""
    count = read_whole_number(size, "size", most=MAX_SAMPLED // law.dimension)
    law._require_numbers("a sample")
    columns = law._draw(count, read_seed(seed))
    points = columns[0] if len(columns) == 1 else columns.T
    fits_integers = law.discrete and abs(points).max(initial=0) < LARGEST_INT64
    return points.astype("int64") if fits_integers else points


def _elementwise(
    law: Distribution,
    x: object,
    what: str,
    exactly: Callable[[Expr], Expr],
    in_doubles: Callable[[Doubles], Doubles],
) -> Expr | Doubles:
    """Apply a function of one number: exactly to a scalar, and to an array keeping its shape.

    A list that holds symbols, or is given to a class that does, gives a SymPy tuple.
    """
    if isinstance(x, str) or not np.iterable(x):
        return exactly(exact(x, what, infinite=True))
    try:
        array = as_given(x, np.asarray(x))
    except ValueError:
        raise InvalidInput(f"the rows of {what} differ in length; make them equal") from None
    if np.ma.is_masked(x):
        raise InvalidInput(f"{what} has masked entries; fill them in or leave them out")
    is_plain = array.dtype.kind == "f" or (array.dtype.kind in "iub" and _fit_doubles(array))
    if is_plain and not law.free_symbols:
        if np.isnan(array).any():
            raise InvalidInput(f"{what} holds NaN; fill it in or leave it out")
        if array.dtype.kind == "f" and array.itemsize < 8:  # each means its own shortest decimal
            array = array.astype(str)
        with np.errstate(all="ignore"):
            return in_doubles(array.astype(float).ravel()).reshape(array.shape)
    found = [exactly(exact(entry, what, infinite=True)) for entry in np.array(x, object).flat]
    if any(value.free_symbols for value in found):
        return Points(*found)
    return np.array([to_double(from_expr(value)) for value in found]).reshape(array.shape)


def _fit_doubles(integers: np.ndarray) -> bool:
    return bool(np.abs(integers.astype(float)).max(initial=0) < LARGEST_EXACT_INTEGER)


def _evaluate(
    law: Distribution,
    x: object,
    coordinates: Names | None,
    exactly: Callable[[Distribution, tuple[Expr, ...]], Expr],
    from_logs: Callable[[Doubles], Doubles],
) -> Expr | Doubles:
    if law.dimension == 1:  # then a flat list is many points, also for a constant
        return _elementwise(
            law,
            x,
            "x",
            lambda one: exactly(law, (one,)),
            lambda row: from_logs(accurate_logs(law, row[None])),
        )
    variables = [Symbol(str(name)) for name in coordinates or default_names(law.dimension)]
    if _is_one_point(x):
        names = variables if coordinates else vector_names(x) or variables
        if {str(name) for name in names} == {variable.name for variable in variables}:
            names = variables
        given = read_vector(x, names, "the point")
        return exactly(law, tuple(exact(one, "a coordinate", infinite=True) for one in given))
    law._require_numbers("an array of densities")
    points = read_points(x, variables)
    with np.errstate(all="ignore"):
        logs = accurate_logs(law, points.values.T)
        for row in points.rounded:
            logs[row] = log_in_balls(law, points.exact(row))
        return from_logs(logs[0] if points.single else logs)


def _is_one_point(x: object) -> bool:
    """Whether this is a list, a mapping or a SymPy vector of single numbers, and not an array."""
    if isinstance(x, sympy.MatrixBase):
        return 1 in x.shape
    if isinstance(x, dict):
        x = list(x.values())
    if not isinstance(x, list | tuple | sympy.Tuple) or not x:
        return False
    return all(isinstance(part, str) or not np.iterable(part) for part in x)
