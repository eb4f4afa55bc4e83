"""Prove the sign of a sum from a simpler expression that lies above or below it.

Each rule takes out a logarithm, an exponential, the floors or a symbol, or leaves shorter factors,
so that the questions come to an end.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import product

import sympy
from sympy import Add, Expr, Mul, S

from ..identities import with_logarithms_split
from ..tidying import factored, length, tidy
from .linear import plain_logarithm
from .signs import ANY, NEGATIVE, POSITIVE, ZERO, Signs, of_sum, opposite

MAX_LENGTH = 30  # operations; a bound of a longer sum is slow to judge, and seldom has one sign
SMALL_FLOORS = 0, -1  # those of a boundary between the counts 0 and 1
SignsOf = Callable[[Expr], Signs]


def signs_by_bounds(total: Expr, facts: Mapping[Expr, Signs], signs_of: SignsOf) -> Signs:
    """Return the signs that its bounds leave a sum. ``signs_of`` judges the simpler expressions."""
    if total.has(sympy.floor):
        return _without_floors(total, signs_of)
    if length(total) > MAX_LENGTH:
        return ANY
    if total.is_polynomial():
        return _by_completing_a_square(total, signs_of) if total.has(sympy.Pow) else ANY
    return _beside_one(total, signs_of).intersection(
        *_by_tangents(total, signs_of), *_by_like_facts(total, facts, signs_of)
    )


def _beside_one(total: Expr, signs_of: SignsOf) -> Signs:
    """Use that a*exp(z) + b is a*(exp(z) - 1) + (a + b), and that the bracket has the sign of z."""
    exponentials = [part for part in total.atoms(sympy.exp) if part.free_symbols]
    if len(exponentials) != 1:
        return ANY
    (exponential,) = exponentials
    rest, holders = total.as_independent(exponential, as_Add=True)
    slope = Add(*(term / exponential for term in Add.make_args(holders)))
    if slope.has(exponential):
        return ANY
    return of_sum([signs_of(slope * exponential.exp), signs_of(slope + rest)])


def _by_like_facts(total: Expr, facts: Mapping[Expr, Signs], signs_of: SignsOf) -> Iterator[Signs]:
    """Take off a multiple of a fact, where that leaves a product: a*log(u) - c and b*log(u) - c."""
    if not total.has(sympy.log):
        return
    ours = _terms_of(total)
    for fact, signs in facts.items():
        if fact == total or not fact.has(sympy.log) or length(fact) > MAX_LENGTH:
            continue
        theirs = _terms_of(fact)
        shared = (term for term in ours if term in theirs and term.free_symbols)
        for times in dict.fromkeys(ours[term] / theirs[term] for term in shared):
            left = (
                (ours.get(term, 0) - times * theirs.get(term, 0)) * term for term in ours | theirs
            )
            factors = Mul.make_args(factored(Add(*left)))
            is_product = sum(bool(factor.free_symbols) for factor in factors) > 1
            if is_product and all(length(tidy(factor)) < length(total) for factor in factors):
                yield of_sum([signs if times > 0 else opposite(signs), signs_of(Mul(*factors))])


@lru_cache(maxsize=4096)
def _terms_of(expr: Expr) -> dict[Expr, Expr]:
    """Return the rational coefficient of each term, with the logarithms of products split."""
    return dict(sympy.expand_mul(with_logarithms_split(expr), deep=False).as_coefficients_dict())


def _by_tangents(total: Expr, signs_of: SignsOf) -> Iterator[Signs]:
    """Use that 1 - 1/v <= log(v) <= v - 1, with equality only at v = 1."""
    logs = [log for log in total.atoms(sympy.log) if log.free_symbols]
    if len(logs) != 1:
        return
    (log,) = logs
    rest, holders = total.as_independent(log, as_Add=True)
    u, slope = log.args[0], Add(*(term / log for term in Add.make_args(holders)))
    if slope.has(log) or u.free_symbols != rest.free_symbols:
        return
    if (side := signs_of(slope)) not in (POSITIVE, NEGATIVE):
        return
    for scale in _points_of_contact(u, slope, rest):
        v = u / scale
        if not v.as_independent(*v.free_symbols, as_Add=False)[0].is_Rational:
            continue  # nothing would cancel, and such a bound is slow to judge
        gap = POSITIVE | (ZERO & signs_of(v - 1))
        excess = gap if side == POSITIVE else opposite(gap)  # of the sum, over the first bound
        constant = rest + slope * sympy.log(scale)
        yield of_sum([signs_of(constant + slope * (1 - 1 / v)), excess])
        yield of_sum([signs_of(constant + slope * (v - 1)), opposite(excess)])


def _points_of_contact(u: Expr, slope: Expr, rest: Expr) -> list[Expr]:
    """Return 1, and each number at which the tangent of slope*log(u) cancels a term of the rest."""
    points = [S.One]
    for term in Add.make_args(rest):
        points += [-slope * u / term, term * u / slope]
    return [point for point in dict.fromkeys(points) if point.is_number and point.is_positive]


def _without_floors(total: Expr, signs_of: SignsOf) -> Signs:
    """Judge a whole number plus or minus two floors by the same sum without the rounding."""
    whole, floors = total.as_coeff_add()
    terms = [term.as_coeff_Mul() for term in floors]
    are_floors = all(abs(side) == 1 and isinstance(part, sympy.floor) for side, part in terms)
    if len(terms) != 2 or not (are_floors and whole.is_Integer):
        return ANY
    near = whole + _cancelled(Add(*(side * part.args[0] for side, part in terms)))
    if near.is_number:  # the roots move together, so that one of them may fix the other
        for (_, part), value in product(terms, SMALL_FLOORS):
            if signs_of(part - value) == ZERO:
                return signs_of(total.xreplace({part: value}))
    signs = ANY
    for side in (1, -1):
        # Each floor of this sign moves the total from ``near`` towards the other side, by under 1.
        count = sum(own == side for own, _ in terms)
        for least in (1, 0):
            margin = signs_of(side * near - count - least + 1)
            if -1 not in margin and (count or 0 not in margin):
                if least:
                    return frozenset({side})
                signs -= {-side}
    return signs


@lru_cache(maxsize=1024)
def _cancelled(gap: Expr) -> Expr:
    """Return the gap between two roots as a number, if the symbols in its logarithms cancel."""
    logs = [log for log in gap.atoms(sympy.log) if log.free_symbols]
    if len(logs) != 2:
        return gap
    short = factored(sympy.expand_log(gap.replace(sympy.log, plain_logarithm)))
    return short if short.is_number else gap


def _by_completing_a_square(total: Expr, signs_of: SignsOf) -> Signs:
    """Use that a*x**2 + b*x + c is a times a square, plus (4*a*c - b**2)/(4*a), for a number a."""
    if (parts := _completed_square(total)) is None:
        return ANY
    a, slope, extreme = parts
    square = POSITIVE | (ZERO & signs_of(slope))
    return of_sum([square if a > 0 else opposite(square), signs_of(extreme)])


@lru_cache(maxsize=4096)
def _completed_square(total: Expr) -> tuple[Expr, Expr, Expr] | None:
    """Return a, the slope 2*a*x + b, and the value at the vertex, for the first x that suits."""
    for symbol in sorted(total.free_symbols, key=lambda one: one.name):
        coefficients = sympy.Poly(total, symbol).all_coeffs()
        if len(coefficients) == 3 and coefficients[0].is_Rational:
            a, b, c = coefficients
            return a, 2 * a * symbol + b, c - b**2 / (4 * a)
    return None
