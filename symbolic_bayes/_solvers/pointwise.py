"""Exact decisions and posteriors at one point, in any dimension."""

from collections.abc import Sequence

from sympy import Add, Eq, Expr, Piecewise, S

from .._exact.containers import Points, StableResult
from .._exact.quantities import BASE_BITS, compare, from_expr, sign, symbols_in, to_expr
from .._numerics import precision
from ..errors import InvalidInput
from .spec import ProblemSpec

# Each posterior as 1/(1 + ratios) reads best, but all of them then take k**2 terms.
MAX_CLASSES_AS_RATIOS = 20

# For arrays of points, which are worked in doubles wherever those can be trusted.
TRUSTED_ERROR = 1e-10  # in a log density, and so about the relative error of a posterior
LOG_OF_SMALLEST = -745  # a class this far behind the best has a posterior of 0 in doubles
FEW_ROWS = 50  # for fewer, balls are quicker than a new origin


def largest(values: Sequence[Expr]) -> int:
    """Return the index of the largest of some real constants, the first on a tie."""
    with precision(BASE_BITS):
        exact = [from_expr(value) for value in values]
        best = 0
        for index, value in enumerate(exact):
            if compare(value, exact[best]) > 0:
                best = index
    return best


def check_densities(densities: Sequence[Expr], point: Sequence[Expr]) -> None:
    """Refuse densities that are undefined or negative at a point, or that are all 0 there."""
    where = ", ".join(map(str, point))
    if any(value.has(S.NaN, S.ComplexInfinity, S.ImaginaryUnit, S.Infinity) for value in densities):
        raise InvalidInput(
            f"a density is infinite, undefined or not real at ({where}); try a point beside it"
        )
    with precision(BASE_BITS):
        signs = [sign(from_expr(value)) if value.is_number else 1 for value in densities]
    if min(signs) < 0:
        raise InvalidInput(
            f"density {signs.index(-1) + 1} is negative at ({where}); "
            "give its support with piecewise"
        )
    if max(signs) == 0:
        raise InvalidInput(f"({where}) has no density under any class; leave it out")


def _weighted_densities(spec: ProblemSpec, point: Sequence[Expr]) -> list[Expr]:
    """Return each q_i f_i at a point."""
    weighted = [to_expr(q) * law.density(*point) for q, law in zip(spec.priors, spec.classes)]
    off_grid = any(point[axis].is_integer is False for axis in spec.classes[0].discrete_axes)
    check_densities([S.Zero] if off_grid else weighted, point)
    # A singular class has mass on its subspace, where a class of higher rank has none.
    ranks = [law.rank for law in spec.classes]
    below = {
        rank: Add(*(value for other, value in zip(ranks, weighted) if other < rank))
        for rank in set(ranks)
    }
    return [_where_zero(below[rank], value) for rank, value in zip(ranks, weighted)]


def _where_zero(density: Expr, value: Expr) -> Expr:
    """Return a value where a density is 0, and 0 elsewhere. With symbols, either may be so."""
    if density.has(Piecewise):
        return Piecewise((value, Eq(density, 0, evaluate=False)), (S.Zero, True))
    return value if density == 0 else S.Zero


def posterior_at(spec: ProblemSpec, point: Sequence[Expr]) -> Points:
    """Return the exact probability of each class at a point."""
    weighted = _weighted_densities(spec, point)
    may_vanish = any(own.has(Piecewise) for own in weighted)  # a ratio could then be 0/0
    # A prior of 0 makes the other ratios infinite, and SymPy cannot add two such.
    most = 2 if any(map(symbols_in, spec.priors)) else MAX_CLASSES_AS_RATIOS
    if may_vanish or len(weighted) > most:
        total = Add(*weighted)
        posteriors = [own / total for own in weighted]
    else:
        posteriors = [_as_ratios(own, weighted) for own in weighted]
    # Held whole, a formula survives lambdify where its densities underflow.
    return Points(*(StableResult(entry) if entry.free_symbols else entry for entry in posteriors))


def _as_ratios(own: Expr, weighted: Sequence[Expr]) -> Expr:
    return S.Zero if own == 0 else 1 / Add(*(other / own for other in weighted))


def decision_at(spec: ProblemSpec, point: Sequence[Expr]) -> int:
    """Return the index of the decision at an exact point."""
    weighted = _weighted_densities(spec, point)
    return largest(
        [
            Add(*(to_expr(weight) * weighted[i] for i, weight in score.items()))
            for score in spec.costs.scores(len(weighted))
        ]
    )
