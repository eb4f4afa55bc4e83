"""Evaluate a class at whatever a user gives: exactly at one point, in doubles on an array."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from ..._exact.containers import Points
from ..._exact.quantities import Value, from_expr, log, sign, to_ball, to_double, to_expr
from ..._inputs.named import read_vector, vector_names
from ..._inputs.numbers import exact
from ..._inputs.options import read_seed, read_whole_number
from ..._inputs.symbols import default_names
from ..._inputs.tables import read_points
from ..._inputs.values import to_value
from ..._numerics import arb, precision
from ...errors import InvalidInput
from .. import cumulative
from ..distribution import MAX_SAMPLED, Distribution
from ..univariate import Univariate, on_the_line

if TYPE_CHECKING:
    from ..._numerics.doubles import Doubles

LOG_TOLERANCE = 1e-12  # on a log density, or relative to a large one; beyond it balls take over


def pdf(law: Distribution, x: object) -> Expr | Doubles:
    """Return the density at one point or many."""
    return _evaluate(law, x, _exact_pdf, np.exp)


def logpdf(law: Distribution, x: object) -> Expr | Doubles:
    """Return the log density at one point or many."""
    return _evaluate(law, x, _exact_logpdf, lambda logs: logs)


def cdf(law: Distribution, x: object) -> Expr | Doubles:
    """Return P(X <= x) at one point or many."""
    law = on_the_line(law, "cdf")
    exactly = partial(cumulative.mass, law, S.NegativeInfinity)
    return _elementwise(law, x, "x", exactly, partial(cumulative.cdf, law))


def sf(law: Distribution, x: object) -> Expr | Doubles:
    """Return P(X > x) at one point or many."""
    law = on_the_line(law, "sf")
    exactly = partial(cumulative.mass_above, law)
    return _elementwise(law, x, "x", exactly, partial(cumulative.sf, law))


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
    fits_integers = law.discrete and abs(points).max(initial=0) < 2**63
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
        array = np.asarray(x)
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


def where_accurate(logs: Doubles, errors: Doubles) -> Doubles:
    """Return log densities, with NaN for those whose rounding error may be too large."""
    return np.where(errors <= LOG_TOLERANCE * np.maximum(1, np.abs(logs) / 100), logs, np.nan)


def _fit_doubles(integers: np.ndarray) -> bool:
    return bool(np.abs(integers.astype(float)).max(initial=0) < 2**53)


def _evaluate(
    law: Distribution,
    x: object,
    exactly: Callable[[Distribution, tuple[Expr, ...]], Expr],
    from_logs: Callable[[Doubles], Doubles],
) -> Expr | Doubles:
    if law.dimension == 1:
        return _elementwise(
            law,
            x,
            "x",
            lambda one: exactly(law, (one,)),
            lambda row: from_logs(_logs(law, row[None])),
        )
    variables = _variables(law)
    if _is_one_point(x):
        names = variables if law.coordinate_names else vector_names(x) or variables
        if {str(name) for name in names} == {variable.name for variable in variables}:
            names = variables
        given = read_vector(x, names, "the point")
        return exactly(law, tuple(exact(one, "a coordinate", infinite=True) for one in given))
    law._require_numbers("an array of densities")
    points = read_points(x, variables)
    with np.errstate(all="ignore"):
        logs = _logs(law, points.values.T)
        for row in points.rounded:
            logs[row] = _log_in_balls(law, points.exact(row))
        return from_logs(logs[0] if points.single else logs)


def _variables(law: Distribution) -> list[Symbol]:
    return [Symbol(str(name)) for name in law.coordinate_names or default_names(law.dimension)]


def _is_one_point(x: object) -> bool:
    """Whether this is a list, a mapping or a SymPy vector of single numbers, and not an array."""
    if isinstance(x, sympy.MatrixBase):
        return 1 in x.shape
    if isinstance(x, dict):
        x = list(x.values())
    if not isinstance(x, list | tuple | sympy.Tuple) or not x:
        return False
    return all(isinstance(part, str) or not np.iterable(part) for part in x)


def _is_impossible(law: Distribution, point: tuple[Expr, ...]) -> bool:
    """Whether a point is infinite, or is known to miss the integers on a discrete axis."""
    counts = (point[axis] for axis in law.discrete_axes)
    return any(coordinate.is_infinite for coordinate in point) or any(
        count.is_integer is False or (count.is_number and sympy.floor(count) != count)
        for count in counts
    )


def _exact_pdf(law: Distribution, point: tuple[Expr, ...]) -> Expr:
    if _is_impossible(law, point):
        return S.Zero
    value = law.density(*point)
    return _limit(law, point) if value.has(S.NaN, S.ComplexInfinity) else value


def _exact_logpdf(law: Distribution, point: tuple[Expr, ...]) -> Expr:
    value = _exact_pdf(law, point)
    if value == 0 or value is S.Infinity:
        return S.NegativeInfinity if value == 0 else value
    found = law.log_density(*point)
    return sympy.log(value) if found.has(S.NaN, S.ComplexInfinity) else found


def _limit(law: Distribution, point: tuple[Expr, ...]) -> Expr:
    """Return the density at an end of the support where its formula is 0/0 or has a pole."""
    step = sympy.Dummy(positive=True)
    for side in (1, -1):
        nearby = law.density(*(coordinate + side * step for coordinate in point))
        if not nearby.free_symbols - {step}:
            branch = _branch_near_zero(nearby, step)
            if branch != 0:
                return sympy.limit(branch, step, 0)
    return S.Zero if not law.free_symbols else law.density(*point)


def _branch_near_zero(formula: Expr, step: Symbol) -> Expr:
    """Resolve each Piecewise as it is for a tiny positive step."""
    tiny = {step: sympy.Rational(1, 10**400)}
    return formula.replace(
        lambda part: part.is_Piecewise,
        lambda part: next(
            value for value, case in part.args if case is S.true or case.xreplace(tiny)
        ),
    )


def _logs(law: Distribution, columns: Doubles) -> Doubles:
    """Return log densities that are right to ``LOG_TOLERANCE``."""
    possible = np.isfinite(columns).all(axis=0)
    for axis in law.discrete_axes:
        possible &= columns[axis] == np.round(columns[axis])
    logs = np.full(columns.shape[1], -np.inf)
    if possible.any():
        logs[possible] = law._accurate_logs(columns[:, possible])
    doubtful = np.isnan(logs)
    if doubtful.any():
        distinct, indices = np.unique(columns[:, doubtful], axis=1, return_inverse=True)
        found = [_log_in_balls(law, tuple(map(to_value, point))) for point in distinct.T.tolist()]
        logs[doubtful] = np.array(found)[indices.ravel()]
    return logs


def _log_in_balls(law: Distribution, point: tuple[Value, ...]) -> float:
    if isinstance(law, Univariate):
        inside = _log_inside(law, point[0])
        if inside is not None:
            return inside
    value = from_expr(_exact_pdf(law, tuple(map(to_expr, point))))
    if isinstance(value, float):
        return value
    return to_double(log(value)) if sign(value) > 0 else -np.inf


def _log_inside(law: Univariate, x: Value) -> float | None:
    """Return the log density from the compiled terms, which is quick; None at an end of a piece."""
    with precision(256):
        point, density = to_ball(x), arb(0)
        for weight, kernel, function in law._ball_terms:
            low, high = to_ball(kernel.low), to_ball(kernel.high)
            if low < point < high:
                density += to_ball(weight) * function(point)
            elif not (point < low or point > high):
                return None
        return float(density.log()) if density > 0 and density.rel_accuracy_bits() > 100 else None
