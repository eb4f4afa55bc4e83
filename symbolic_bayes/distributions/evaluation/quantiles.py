"""Invert a distribution function: exactly for one probability, and in doubles for an array."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np
import sympy
from scipy.optimize import elementwise
from sympy import Expr, S

from ..._exact.computed import NumericConstant, fingerprint, status_of
from ..._exact.containers import stable
from ..._exact.quantities import (
    BASE_BITS,
    HALF,
    INFINITY,
    ONE,
    Value,
    as_fraction,
    ascending,
    from_expr,
    less,
    sign,
    to_ball,
    to_double,
    to_expr,
)
from ..._inputs.probabilities import agrees_with_one
from ..._inputs.values import to_value
from ..._numerics import EPSILON, arb, converge, fmpq, precision, to_fraction
from ..._numerics.doubles import Doubles
from ..._numerics.roots import Bracket, first_whole, widen
from ...errors import InvalidInput, NoClosedForm, Undecided
from ..univariate import Univariate
from . import cumulative

TIE = 1e-14  # a sum of doubles this near to p, relatively, is taken to reach it
POINT_TOLERANCE = 1e-14  # relative: a tail may be off by what moving its point so far would do
GUESS_ERROR = 1e-9  # relative: the first bracket round a quantile that doubles gave
SMALLEST = 1e-300  # a guess is sought for no smaller tail, which doubles could not hold
LARGEST = float(np.finfo(float).max)  # the search for a quantile beyond doubles starts here


def exactly(law: Univariate, p: Expr) -> Expr:
    """Return the quantile as a formula, or else as a number that ``N`` can refine."""
    if p.is_extended_negative or (p - 1).is_extended_positive:
        raise InvalidInput(f"p must be a probability from 0 to 1, not {p}")
    if p in (S.Zero, S.One):
        return _end_of(law.support, is_upper=p == 1)
    if (formula := law._inverse_cdf(p)) is not None:
        return stable(formula)
    if symbols := law.free_symbols | p.free_symbols:
        names = ", ".join(sorted(map(str, symbols)))
        raise NoClosedForm(f"this quantile has no formula; give numbers for {names}")
    with precision(BASE_BITS):
        level = from_expr(p)
        guess = float(_by_doubles(law, np.array([np.clip(to_double(level), SMALLEST, 1 - TIE)]))[0])
        guess = min(max(guess, -LARGEST), LARGEST)
        if law.discrete:
            return S(_least_count(law, level, int(guess)))
        return _continuous(law, p, guess)


def _end_of(support: sympy.Set, is_upper: bool) -> Expr:
    """Return an end of a support. SymPy has none for an intersection with symbols."""
    if not isinstance(support, sympy.Intersection):
        return support.sup if is_upper else support.inf
    ends = [_end_of(part, is_upper) for part in support.args]
    if any(not isinstance(part, sympy.Interval) for part in support.args):  # whole numbers
        ends = [sympy.floor(end) if is_upper else sympy.ceiling(end) for end in ends]
    return sympy.Min(*ends) if is_upper else sympy.Max(*ends)


def _tail_ratio(law: Univariate, level: Value, x: Value) -> Value:
    """Return the nearer tail at x, over what it is at the quantile."""
    if less(HALF, level):
        return law.mass_between(x, INFINITY) / (ONE - level)
    return law.mass_between(-INFINITY, x) / (ONE * level)


def _excess(law: Univariate, level: Value, x: Value) -> Value:
    """Return a number with the sign of P(X < x) - level."""
    gap = _tail_ratio(law, level, x) - 1
    return -gap if less(HALF, level) else gap


def _bracket(law: Univariate, level: Value, start: fmpq, stride: fmpq) -> tuple[fmpq, fmpq]:
    """Return a point where P(X < x) is below the level, and a later one where it is not."""

    def reaches(x: fmpq) -> bool:
        return sign(_excess(law, level, x)) >= 0

    if reaches(start):
        found = widen(lambda x: not reaches(x), start, -stride, growth=8, max_strides=2000)
    else:
        found = widen(reaches, start, stride, growth=8, max_strides=2000)
    if found is None:
        raise Undecided(f"the quantile of {to_expr(level)} is too far out; ask for a milder one")
    return min(found), max(found)


def _least_count(law: Univariate, level: Value, guess: int) -> int:
    low, high = map(int, _bracket(law, level, fmpq(guess), ONE))
    # This is the least k with P(X < k) at the level, and the quantile is the count before it.
    return first_whole(lambda k: sign(_excess(law, level, fmpq(k))) >= 0, low, high) - 1


def _continuous(law: Univariate, p: Expr, guess: float) -> Expr:
    level = from_expr(p)
    # The answer may be a simple fraction, or an end of a piece at which a gap begins.
    ends = [kernel.high for _, kernel in law.terms if not isinstance(kernel.high, float)]
    simple = to_value(Fraction(guess).limit_denominator(10_000))
    for candidate in (*ascending(ends), simple):
        if agrees_with_one(_tail_ratio(law, level, candidate)):
            return to_expr(candidate)
    stride = as_fraction(to_value(abs(guess) * GUESS_ERROR or SMALLEST))
    low, high = _bracket(law, level, as_fraction(to_value(guess)) - stride, 2 * stride)
    evaluate = partial(_refined, law, p, to_expr(low), to_expr(high))
    status = status_of(_excess(law, level, high))
    return NumericConstant("Quantile", fingerprint(law.fingerprint, p), evaluate, status)


def _refined(law: Univariate, p: Expr, low: Expr, high: Expr, bits: int) -> arb:
    level = from_expr(p)

    def excess(x: arb) -> arb:
        return to_ball(_excess(law, level, to_fraction(x)))

    start, stop = as_fraction(from_expr(low)), as_fraction(from_expr(high))
    return converge(Bracket(excess, start, stop, True).ball, bits, "a quantile")


def in_doubles(law: Univariate, p: Doubles) -> Doubles:
    """Return the quantile of each probability; exactly, where the cdf is too flat for doubles."""
    found = _by_doubles(law, p)
    if law.discrete:
        return found
    with np.errstate(all="ignore"):
        log_change = law.log_densities(found[None]) + np.log(GUESS_ERROR * np.abs(found))
        is_flat = log_change < np.log(EPSILON * np.minimum(p, 1 - p))
    for level in np.unique(p[is_flat & np.isfinite(found) & (np.abs(found) > SMALLEST)]):
        found[p == level] = to_double(from_expr(exactly(law, to_expr(to_value(level)))))
    return found


def _by_doubles(law: Univariate, p: Doubles) -> Doubles:
    if ((p < 0) | (p > 1)).any():
        raise InvalidInput(f"p must hold probabilities from 0 to 1, not {p[(p < 0) | (p > 1)][0]}")
    lows, highs = zip(*((to_double(own.low), to_double(own.high)) for _, own in law.terms))
    found = np.where(p == 0, min(lows), max(highs) - law.discrete)
    inside = (p > 0) & (p < 1)
    if inside.any():
        with np.errstate(all="ignore"):
            found[inside] = _search(law, p[inside]).clip(min(lows), max(highs))
    return found


def _tail(law: Univariate, side: int, x: Doubles, level: Doubles) -> Doubles:
    """Return a tail, with no more digits than it takes to find where it crosses a level."""
    if not len(x):
        return x
    values, radii = cumulative.bounded_tail(law, side, x)
    allowed = np.abs(values - level) / 2
    has_formula = not np.isnan(radii).all()
    if has_formula and not law.discrete:  # a count's tie is for exact masses to settle
        moved = POINT_TOLERANCE * np.abs(x) * np.exp(law.log_densities(x[None]))
        allowed = np.maximum(allowed, np.maximum(moved, cumulative.TOLERANCE * level))
    doubtful = ~(radii < allowed)
    if doubtful.any():
        values[doubtful] = cumulative.summed_tail(law, side, x[doubtful])
    return values


def _rough_excess(law: Univariate, x: Doubles, p: Doubles) -> Doubles:
    """Return a rising function of x that is 0 at the quantile, from the nearer tail."""
    upper, gaps = p > 0.5, np.empty(len(x))
    gaps[upper] = 1 - _tail(law, 1, x[upper], 1 - p[upper]) / (1 - p[upper])
    gaps[~upper] = _tail(law, -1, x[~upper], p[~upper]) / p[~upper] - 1
    # A tie counts as past the quantile, so that a flat stretch gives its lower end.
    if law.discrete:
        return gaps + TIE
    return np.where(gaps == 0, np.finfo(float).eps / 4, np.minimum(gaps, 1e300))


def _search(law: Univariate, p: Doubles) -> Doubles:
    """Walk out along the edges of the sampler's staircase until each root is bracketed."""
    staircase = law._staircase
    edges = np.concatenate([[-np.inf], staircase.edges, [np.inf]])
    low = staircase.cells_of(p) + 1
    high = low + 1
    for moving, other, side in ((low, high, -1), (high, low, 1)):
        pending, stride = np.arange(len(p)), 1
        while len(pending):
            gaps = _rough_excess(law, edges[moving[pending]], p[pending])
            pending = pending[side * gaps < 0]
            other[pending] = moving[pending]
            moving[pending] = np.clip(moving[pending] + side * stride, 0, len(edges) - 1)
            stride *= 2
    starts, stops = edges[low].clip(-LARGEST), edges[high].clip(max=LARGEST)
    if law.discrete:
        _bisect(law, p, starts, stops, _middle_count)
        return stops
    _bisect(law, p, starts, stops, _middle_magnitude)
    found = elementwise.find_root(
        partial(_rough_excess, law), (starts, stops), args=(p,), tolerances={"fatol": 0}
    )
    beyond_doubles = np.where(p > 0.5, np.inf, -np.inf)
    return np.where(np.isnan(found.x), beyond_doubles, found.x)


def _bisect(
    law: Univariate,
    p: Doubles,
    low: Doubles,
    high: Doubles,
    middle_of: Callable[[Doubles, Doubles], Doubles],
) -> None:
    """Narrow the brackets in place, until none has its middle strictly inside."""
    while True:
        middle = middle_of(low, high)
        pending = np.flatnonzero((low < middle) & (middle < high))
        if not len(pending):
            return
        reached = _rough_excess(law, middle[pending], p[pending]) >= 0
        high[pending[reached]] = middle[pending[reached]]
        low[pending[~reached]] = middle[pending[~reached]]


def _middle_count(low: Doubles, high: Doubles) -> Doubles:
    return np.floor(low / 2 + high / 2)


def _middle_magnitude(low: Doubles, high: Doubles) -> Doubles:
    """Halve the orders of magnitude that a bracket spans; NaN once there is about one."""
    start, stop = np.arcsinh(low), np.arcsinh(high)
    return np.where(stop - start > np.log(10), np.sinh((start + stop) / 2), np.nan)
