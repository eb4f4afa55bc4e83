"""Bounds on the error of several classes, from the integrals of min(q_i f_i, q_j f_j).

The error is at most their sum. It is at least their sum over any tree that joins the classes, by
the inequality of Hunter (1976).
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import combinations
from operator import itemgetter
from typing import NamedTuple, TypeVar

import sympy
from sympy import Add, Expr, Function, S

from .._exact.cancellation_safe import CancellationSafe
from .._exact.computed import NumericConstant
from .._exact.constants import Certified
from .._exact.containers import in_each_case, stable
from .._exact.prints_as import unguarded
from .._exact.quantities import BASE_BITS, from_expr, to_expr
from .._exact.special import Phi
from .._exact.stand_ins import with_stand_ins
from .._exact.tidying import factored, tidy
from .._numerics import arb, enclose, precision
from .._numerics.ladder import GUARD_BITS
from .._numerics.progress import progress
from .._solvers.solution import Solution
from .._solvers.solve import solve
from .._solvers.spec import ProblemSpec
from ..errors import InvalidInput, TooFewDigits
from .measures import densities_of
from .nodes import PointByPoint

Weight = TypeVar("Weight")
MAX_CLASSES = 300  # their pairs take about a minute
MAX_DISTINCT_TERMS = 45  # those of ten classes; a longer sum says less than its value
SPARE_DIGITS = 2  # at most so many more are asked of each term than of their sum
ORDER_DIGITS = 15  # weights that agree to so many may go in either order


class Bounds(NamedTuple):
    """A lower and an upper bound on the error."""

    lower: Expr
    upper: Expr


def error_bounds(spec: ProblemSpec) -> Bounds:
    """Return the heaviest spanning tree of the pair terms, and their sum or the blind error."""
    if not spec.costs.is_plain:
        raise InvalidInput(
            "error_bounds is for the default costs; make the problem without loss and reject"
        )
    if len(spec.classes) > MAX_CLASSES:
        raise InvalidInput(f"error_bounds takes at most {MAX_CLASSES} classes; use error_estimate")
    terms = _written_terms(spec)
    blind = 1 - sympy.Max(*map(to_expr, spec.priors))  # of always naming the likeliest class
    if terms is None:
        key = spec.fingerprint()
        lower = NumericConstant("LowerBound", key, partial(_enclose, spec, True))
        upper = NumericConstant("UpperBound", key, partial(_enclose, spec, False))
        return Bounds(lower, min(upper, blind, key=sympy.N))
    total = Add(*terms)
    if len(terms) <= 1:
        return Bounds(total, total)
    if total.is_number and blind.is_number:
        upper = min(total, blind, key=_size)
    else:
        upper = sympy.Min(total, blind, evaluate=False)
    return Bounds(HeaviestTree(*terms), upper)


def _size(number: Expr) -> Expr:
    """Return a decimal to order by. A sum is much quicker to enclose whole than term by term."""
    if number.has(NumericConstant):  # it may have fewer digits, and gives those that settle
        return sympy.N(number)
    return CancellationSafe(unguarded(number), evaluate=False).evalf(ORDER_DIGITS)


def _pair_problems(spec: ProblemSpec) -> Iterator[tuple[Expr, Solution | None]]:
    """Yield the prior of each two classes, and their own problem unless one cannot occur."""
    for pair in progress(list(combinations(range(len(spec.classes)), 2)), "error_bounds"):
        priors = [to_expr(spec.priors[k]) for k in pair]
        share = Add(*priors)
        if 0 in priors:
            yield share, None
            continue
        with precision(BASE_BITS):
            within = tuple(from_expr(factored(prior / share)) for prior in priors)
        yield share, solve(replace(densities_of(spec, pair), priors=within))


def _written_terms(spec: ProblemSpec) -> list[Expr] | None:
    """Return the term of each pair; None if they are numbers, and too many unlike ones to read."""
    terms, distinct = [], set()
    for share, solution in _pair_problems(spec):
        terms.append(S.Zero if solution is None else _weighted(share, solution.error))
        distinct.add(terms[-1])
        if len(distinct) > MAX_DISTINCT_TERMS and not spec.free_symbols:
            return None
    return terms


@lru_cache(maxsize=2)  # the two bounds are evaluated in turn
def _terms_in_balls(spec: ProblemSpec, bits: int) -> list[arb]:
    digits, terms = math.ceil(bits * math.log10(2)), []
    for share, solution in _pair_problems(spec):
        error = S.Zero if solution is None else solution.error_value(digits)
        with precision(bits + GUARD_BITS):
            terms.append(enclose(share) * arb(error))
    return terms


def _enclose(spec: ProblemSpec, is_lower: bool, bits: int) -> arb:
    try:
        terms = _terms_in_balls(spec, bits)
    except TooFewDigits as shortfall:
        digits = max(0, shortfall.digits - SPARE_DIGITS)
        raise TooFewDigits(f"only {digits} digits of these bounds settle", digits) from shortfall
    with precision(bits + GUARD_BITS):
        bound = HeaviestTree._ball(*terms) if is_lower else sum(terms, arb(0))
        return bound * arb(1, arb(2) ** -bits)


def _weighted(share: Expr, error: Expr) -> Expr:
    if share.is_number:
        return in_each_case(lambda value: share * value, error)
    if error.is_Piecewise:
        return share * error
    return stable(with_stand_ins(tidy(share * unguarded(error))))


class HeaviestTree(PointByPoint, Certified, Function):
    """The weight of the heaviest spanning tree, from the weights of all pairs in their order.

    It stays as it is until the order of the weights is known.
    """

    @classmethod
    def eval(cls, *weights: Expr) -> Expr | None:
        if any(weight is S.NaN for weight in weights):
            return S.NaN
        if all(weight.is_number for weight in weights):
            return Add(*_kruskal(weights, list(map(_size, weights))))
        sizes = _comparable(weights)
        return None if sizes is None else Add(*_kruskal(weights, sizes))

    @staticmethod
    def _ball(*weights: arb) -> arb:
        """A wrong order between balls that overlap costs no more than their radii."""
        total = sum(_kruskal(weights, [weight.mid() for weight in weights]), arb(0))
        return total + arb(0, 2 * len(weights) * max(weight.rad() for weight in weights))


def _comparable(weights: Sequence[Expr]) -> list[Expr] | None:
    """If each weight is c*Phi(-r*z) with one c and one z >= 0, return the numbers -r."""
    fronts, tails = zip(*(weight.as_coeff_Mul() for weight in weights))
    if len(set(fronts)) > 1 or not all(isinstance(tail, Phi) for tail in tails):
        return None
    unit = tails[0].args[0]
    ratios = [tidy(tail.args[0] / unit) for tail in tails]
    is_ordered = unit.is_nonpositive and all(ratio.is_number for ratio in ratios)
    return [-ratio.evalf(ORDER_DIGITS) for ratio in ratios] if is_ordered else None


def _kruskal(weights: Sequence[Weight], sizes: Sequence[Expr | arb]) -> Iterator[Weight]:
    """Yield the weights of the tree: the largest first, but none that would close a cycle."""
    count = math.isqrt(2 * len(weights)) + 1
    edges = zip(sizes, weights, combinations(range(count), 2))
    parts = list(range(count))
    for _, weight, (first, second) in sorted(edges, key=itemgetter(0), reverse=True):
        kept, joined = parts[first], parts[second]
        if kept != joined:
            parts = [kept if part == joined else part for part in parts]
            yield weight
