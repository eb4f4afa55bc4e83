"""Probabilities of intervals on the line: exactly, and on arrays with relative accuracy."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from ..._arrays.compiler import ArrayFunction
from ..._arrays.rounding import Bounded
from ..._exact.cases.merging import as_piecewise
from ..._exact.cases.splitting import CaseSymbols, split
from ..._exact.functions import FUNCTIONS
from ..._exact.prints_as import unguarded
from ..._exact.quantities import (
    BASE_BITS,
    INFINITY,
    ZERO,
    Value,
    from_expr,
    guarded,
    less,
    to_double,
    to_expr,
)
from ..._inputs.numbers import exact
from ..._inputs.values import to_value
from ..._numerics import precision
from ..._numerics.doubles import Doubles
from ..._numerics.gauss import gauss_legendre
from ..._roots.scanning import PointwiseDensity
from ...errors import InvalidInput, NoClosedForm, Undecided
from ..distribution import Distribution, on_support
from ..univariate import Univariate, on_the_line

FEW_CELLS = 12  # so many are found exactly sooner than a density is compiled
MAX_TERMS = 4  # of a density; the formula of a tail of more takes longer to write than to sum
TOLERANCE = 1e-12  # relative, on a tail, on the mass of a cell and on that of a block of cells
GAUSS_ORDERS = (2, 3, 6, 12, 24)  # each rule is checked against the one before
BLOCK_DECADES = 2  # that a tail may span in one block, whose check would hide an error in far less


def mass(law: Univariate, low: Expr, high: Expr) -> Expr:
    """Return P(low <= X <= high)."""
    if (low - high).is_extended_positive:
        raise InvalidInput(f"the low end {low} is above the high end {high}; swap them")
    if law.discrete:
        low, high = sympy.ceiling(low), sympy.floor(high) + 1
    return _half_open(law, low, high)


def mass_above(law: Univariate, x: Expr) -> Expr:
    """Return P(X > x)."""
    return _half_open(law, sympy.floor(x) + 1 if law.discrete else x, S.Infinity)


def masses(given: Distribution, low: object, high: object) -> Expr | Doubles:
    """Return P(low <= X <= high) for ends as a user gives them, broadcast together."""
    law = on_the_line(given, "mass")

    def one(start: object, stop: object) -> Expr:
        return mass(law, exact(start, "low", infinite=True), exact(stop, "high", infinite=True))

    if all(isinstance(end, str) or not np.iterable(end) for end in (low, high)):
        return one(low, high)
    law._require_numbers("an array of masses")
    try:
        lows, highs = np.broadcast_arrays(np.array(low, object), np.array(high, object))
    except ValueError:
        raise InvalidInput("low and high differ in shape; give one of each per interval") from None
    found = [one(*ends) for ends in zip(lows.flat, highs.flat)]
    if any(value.free_symbols for value in found):
        raise InvalidInput("an array of ends must hold numbers; give symbols one pair at a time")
    return np.array([to_double(from_expr(value)) for value in found]).reshape(lows.shape)


def _half_open(law: Univariate, low: Expr, high: Expr) -> Expr:
    """Return P(low <= X < high), by cases if there are symbols."""
    if not law.free_symbols | low.free_symbols | high.free_symbols:
        with precision(BASE_BITS):
            return to_expr(guarded(_between(law, from_expr(low), from_expr(high))))
    try:
        return _by_cases(law, low, high)
    except NoClosedForm:
        if law.free_symbols and law.density(Symbol("t")).has(PointwiseDensity):
            raise  # its integral would be no more of a formula
        return _unevaluated(law, low, high)


def _by_cases(law: Univariate, low: Expr, high: Expr) -> Expr:
    def in_case(scope: CaseSymbols) -> Expr:
        ends = (from_expr(end.xreplace(scope.values)) for end in (low, high))
        own = law.substituted(scope.values) if law.free_symbols else law
        return scope.restored(to_expr(_between(own, *ends)))

    symbols = law.free_symbols | low.free_symbols | high.free_symbols
    return as_piecewise(split(sorted(symbols, key=str), law.constraints(), in_case))


def _unevaluated(law: Univariate, low: Expr, high: Expr) -> Expr:
    """Return P(low <= X < high) as a sum or an integral that stays within the support."""
    support = law.support
    if law.discrete:
        k = sympy.Dummy("t", integer=True)
        return sympy.Sum(law.density(k), (k, sympy.Max(low, support.inf), high - 1))
    t = sympy.Dummy("t", real=True)
    formula, inside = on_support(law.density(t))
    is_interval = isinstance(support, sympy.Interval)
    if not is_interval or inside != (t >= support.inf) & (t <= support.sup):
        return sympy.Integral(law.density(t), (t, low, high))
    # Quadrature across the jump at an end of the support would be slow, and lose digits.
    ends = (sympy.Min(sympy.Max(end, support.inf), support.sup) for end in (low, high))
    return sympy.Integral(formula, (t, *ends))


def _between(law: Univariate, low: Value, high: Value) -> Value:
    return law.mass_between(low, high) if less(low, high) else ZERO


def tail(law: Univariate, side: int, points: Doubles) -> Doubles:
    """Return P(X <= x) for side -1, or P(X > x) for 1."""
    if len(points) <= FEW_CELLS:
        return summed_tail(law, side, points)
    values, radii = bounded_tail(law, side, points)
    doubtful = ~(radii <= TOLERANCE * values)
    if doubtful.any():
        values[doubtful] = summed_tail(law, side, points[doubtful])
    return values


def bounded_tail(law: Univariate, side: int, points: Doubles) -> Bounded:
    """Return the same by its formula, with a bound on the rounding; NaN if it has no formula."""
    formula = _tail_formula(law, side)
    if formula is None:
        return Bounded(np.full(len(points), np.nan), np.full(len(points), np.nan))
    values, radii = formula.bounded([np.floor(points) + 1 if law.discrete else points])
    return Bounded(np.clip(values, 0, 1), radii)


@lru_cache(maxsize=32)
def _tail_formula(law: Univariate, side: int) -> ArrayFunction | None:
    """Return P(X < x) or P(X >= x), if it is short and in functions that arrays have."""
    if len(law.terms) > MAX_TERMS:
        return None
    x = Symbol("x", integer=True) if law.discrete else Symbol("x", real=True)
    try:
        formula = unguarded(_by_cases(law, *((-S.Infinity, x) if side < 0 else (x, S.Infinity))))
    except (NoClosedForm, Undecided):
        return None
    calls = (
        call for call in formula.atoms(sympy.Function) if call.has(x) and not call.is_Piecewise
    )
    is_plain = all(call.func in FUNCTIONS and FUNCTIONS[call.func].array for call in calls)
    return ArrayFunction(formula, [x]) if is_plain else None


def summed_tail(law: Univariate, side: int, points: Doubles) -> Doubles:
    """Return the same by adding up the masses between the points."""
    if (own := law._tail_in_doubles(points, side)) is not None:
        return own
    edges, indices = np.unique(np.floor(points) if law.discrete else points, return_inverse=True)
    edges = np.append(-np.inf, edges) if side < 0 else np.append(edges, np.inf)
    return np.minimum(_tails(_cell_masses(law, side, edges), side), 1)[indices]


def _tails(cells: Doubles, side: int) -> Doubles:
    """Add up the masses of cells, from the left for side -1 and from the right for 1."""
    return np.cumsum(cells) if side < 0 else np.cumsum(cells[::-1])[::-1]


def _cell_masses(law: Univariate, side: int, edges: Doubles) -> Doubles:
    """Return P(a < X <= b) for each pair of neighbouring edges, to be added up from one side.

    Many cells are integrated in doubles, and blocks of them are checked against exact masses.
    """

    def exactly(first: int, last: int) -> float:
        low, high = (_just_above(law, float(edges[index])) for index in (first, last))
        with precision(BASE_BITS):
            return to_double(_between(law, low, high))

    count = len(edges) - 1
    if law.discrete or count <= FEW_CELLS:
        return np.array([exactly(cell, cell + 1) for cell in range(count)])
    cells = _by_gauss_rules(law, edges)
    for cell in np.flatnonzero(np.isnan(cells)).tolist():
        cells[cell] = exactly(cell, cell + 1)
    # The tails in a block are of about one size, so each is checked to its own.
    sizes = np.floor(np.log10(_tails(cells, side)) / BLOCK_DECADES)
    cuts = np.flatnonzero(sizes[1:] != sizes[:-1]) + 1
    _correct(cells, pairwise([0, *cuts.tolist(), count]), exactly)
    return cells


def _just_above(law: Univariate, x: float) -> Value:
    """Return the end of a half-open interval that falls between x and every greater outcome."""
    if np.isinf(x):
        return INFINITY if x > 0 else -INFINITY
    return to_value(x) + int(law.discrete)


def _by_gauss_rules(law: Univariate, edges: Doubles) -> Doubles:
    """Integrate the density over each cell; NaN where no two rules agree."""
    halves = np.diff(edges) / 2
    middles = edges[:-1] + halves
    cells, last = np.full(len(halves), np.nan), np.full(len(halves), np.nan)
    pending = np.flatnonzero(np.isfinite(halves))
    for order in GAUSS_ORDERS:
        nodes, weights = np.array(gauss_legendre(order, 64), float)
        points = middles[pending, None] + halves[pending, None] * nodes
        densities = np.exp(law.log_densities(points.reshape(1, -1))).reshape(points.shape)
        found = densities @ weights * halves[pending]
        agree = np.abs(found - last[pending]) <= TOLERANCE * found
        cells[pending[agree]], last[pending] = found[agree], found
        pending = pending[~agree]
        if not len(pending):
            break
    return cells


def _correct(
    cells: Doubles, blocks: Iterable[tuple[int, int]], exactly: Callable[[int, int], float]
) -> None:
    """Halve each block whose sum is wrong, down to the cells that a peak or rounding spoilt."""
    for first, last in blocks:
        true = exactly(first, last)
        if last - first == 1:
            cells[first] = true
        elif not abs(cells[first:last].sum() - true) <= TOLERANCE * true + np.finfo(float).tiny:
            middle = (first + last) // 2
            _correct(cells, [(first, middle), (middle, last)], exactly)
