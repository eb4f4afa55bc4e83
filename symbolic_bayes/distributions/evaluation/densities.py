"""The density of a class: exactly at one point, and to a known accuracy on an array."""

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from ..._exact.constants import HeldRational
from ..._exact.containers import stable
from ..._exact.quantities import Value, from_expr, log, sign, to_ball, to_double, to_expr
from ..._inputs.values import to_value
from ..._numerics import arb, has_bits, precision
from ..._numerics.doubles import Doubles
from ..distribution import Distribution
from ..univariate import Univariate

LOG_TOLERANCE = 1e-12  # on a log density, or relative to a large one; beyond it balls take over
LARGE_LOG = 100  # beyond it, the tolerance is relative
WORKING_BITS, SURE_BITS = 256, 100  # of a density in balls: with fewer left, it is done exactly
TINY_STEP = sympy.Rational(1, 10**400)  # below any double, so no piece of a density is narrower


def where_accurate(logs: Doubles, errors: Doubles) -> Doubles:
    """Return log densities, with NaN for those whose rounding error may be too large."""
    return np.where(errors <= LOG_TOLERANCE * np.maximum(1, np.abs(logs) / LARGE_LOG), logs, np.nan)


def _is_impossible(law: Distribution, point: tuple[Expr, ...]) -> bool:
    """Whether a point is infinite, or is known to miss the integers on a discrete axis."""
    counts = (point[axis] for axis in law.discrete_axes)
    return any(coordinate.is_infinite for coordinate in point) or any(
        count.is_integer is False or (count.is_number and sympy.floor(count) != count)
        for count in counts
    )


def exact_pdf(law: Distribution, point: tuple[Expr, ...]) -> Expr:
    """Return the density at one point."""
    return _keeping_digits(_density(law, point))


def _keeping_digits(value: Expr) -> Expr:
    """Hold whole a number that cancels, as a logarithm of nearly 1 or vast factors do."""
    may_cancel = value.is_number and value.has(sympy.Add, sympy.log, HeldRational)
    return stable(value) if may_cancel else value


def _density(law: Distribution, point: tuple[Expr, ...]) -> Expr:
    if _is_impossible(law, point):
        return S.Zero
    value = law.density(*point)
    return _limit(law, point) if value.has(S.NaN, S.ComplexInfinity) else value


def exact_logpdf(law: Distribution, point: tuple[Expr, ...]) -> Expr:
    """Return its logarithm."""
    value = _density(law, point)
    if value == 0 or value is S.Infinity:
        return S.NegativeInfinity if value == 0 else value
    found = law.log_density(*point)
    return _keeping_digits(sympy.log(value) if found.has(S.NaN, S.ComplexInfinity) else found)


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
    tiny = {step: TINY_STEP}
    return formula.replace(
        lambda part: part.is_Piecewise,
        lambda part: next(
            value for value, case in part.args if case is S.true or case.xreplace(tiny)
        ),
    )


def accurate_logs(law: Distribution, columns: Doubles) -> Doubles:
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
        found = [log_in_balls(law, tuple(map(to_value, point))) for point in distinct.T.tolist()]
        logs[doubtful] = np.array(found)[indices.ravel()]
    return logs


def log_in_balls(law: Distribution, point: tuple[Value, ...]) -> float:
    if isinstance(law, Univariate):
        inside = _log_inside(law, point[0])
        if inside is not None:
            return inside
    value = from_expr(_density(law, tuple(map(to_expr, point))))
    if isinstance(value, float):
        return value
    return to_double(log(value)) if sign(value) > 0 else -np.inf


def _log_inside(law: Univariate, x: Value) -> float | None:
    """Return the log density from the compiled terms, which is quick; None at an end of a piece."""
    with precision(WORKING_BITS):
        point, density = to_ball(x), arb(0)
        for weight, kernel, function in law._ball_terms:
            low, high = to_ball(kernel.low), to_ball(kernel.high)
            if low < point < high:
                density += to_ball(weight) * function(point)
            elif not (point < low or point > high):
                return None
        return float(density.log()) if density > 0 and has_bits(density, SURE_BITS) else None
