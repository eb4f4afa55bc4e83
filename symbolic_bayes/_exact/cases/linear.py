"""Read facts about signs as linear inequalities, in which each monomial is an unknown."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from operator import attrgetter, neg
from typing import NamedTuple

import sympy
from sympy import Add, Expr, S

from ..logarithms import quick_log
from ..tidying import masked, unmasked
from .signs import ANY, NEGATIVE, POSITIVE, ZERO, Signs, as_declared

BOUND_DIGITS = 9  # an irrational constant is held between two fractions that agree to so many
LARGEST_BOUNDED = 1e99  # beyond this, or below its inverse, those fractions would be too long
MAX_ROWS = 400  # elimination can square their number at each step
_NUMBERS = itertools.count(1)


class Row(NamedTuple):
    """The inequality that a sum of positive multiples of unknowns is > 0, or >= 0.

    An unknown is a number, and minus that number stands for its negative.
    """

    terms: frozenset[tuple[int, int]]  # each unknown with its coefficient
    unknowns: frozenset[int]
    is_strict: bool

    @classmethod
    def of(cls, coefficients: Mapping[int, int], is_strict: bool) -> "Row":
        """Return the row with these coefficients, of either sign, in lowest terms."""
        common = math.gcd(*coefficients.values())
        terms = {(k if c > 0 else -k): abs(c) // common for k, c in coefficients.items() if c}
        return cls(frozenset(terms.items()), frozenset(terms), is_strict)


@lru_cache(maxsize=1 << 16)
def _unknown(monomial: Expr) -> int:
    """Number a monomial, as SymPy's objects are slow to hash. No number is given out twice."""
    return next(_NUMBERS)


@lru_cache(maxsize=4096)
def linear_form(expr: Expr) -> dict[Expr, int]:
    """Return the whole coefficient of each monomial in a positive multiple of an expression."""
    masks: dict[Expr, Expr] = {}
    expanded = sympy.expand(masked(expr.replace(sympy.log, plain_logarithm), masks))
    terms = [term.as_coeff_Mul() for term in Add.make_args(expanded)]
    scale = math.lcm(*(c.q for c, _ in terms))
    form: Counter[Expr] = Counter()
    for c, monomial in terms:  # two may prove alike, as a and the square of sqrt(a) do
        form[unmasked(monomial, masks)] += int(c * scale)
    return {monomial: c for monomial, c in form.items() if c}


@lru_cache(maxsize=1024)
def plain_logarithm(z: Expr) -> Expr:
    """Write log(c*u) and log(c/u) through one logarithm of u, so that they can be compared."""
    constant, rest = z.as_independent(*z.free_symbols, as_Add=False)
    if rest == 1 or not constant.is_positive:
        constant, rest = S.One, z
    is_ratio = rest.is_Mul or (rest.is_Pow and rest.exp == -1)
    if is_ratio and str(1 / rest) < str(rest):
        return sympy.log(constant) - quick_log(1 / rest)
    return sympy.log(constant) + quick_log(rest)


@lru_cache(maxsize=4096)
def rows_of(expr: Expr, signs: Signs) -> list[Row]:
    """Return the inequalities that say that an expression has one of some signs."""
    form = {_unknown(monomial): c for monomial, c in linear_form(expr).items()}
    return [
        Row.of({unknown: side * c for unknown, c in form.items()}, 0 not in signs)
        for side in (1, -1)
        if -side not in signs
    ]


@lru_cache(maxsize=4096)
def bounds_of(monomial: Expr) -> list[Row]:
    """Return what always holds of a monomial: its declared sign, or close bounds."""
    if isinstance(monomial, sympy.floor):
        fraction = monomial.args[0] - monomial
        return rows_of(fraction, POSITIVE | ZERO) + rows_of(fraction - 1, NEGATIVE)
    is_irrational = monomial.is_number and not monomial.is_Rational
    value = monomial.evalf(BOUND_DIGITS + 3) if is_irrational else S.Zero
    if not 1 / LARGEST_BOUNDED < abs(value) < LARGEST_BOUNDED:
        return rows_of(monomial, as_declared(monomial))
    margin = abs(value) / 10**BOUND_DIGITS
    low, high = sympy.Rational(float(value - margin)), sympy.Rational(float(value + margin))
    return rows_of(monomial - low, POSITIVE) + rows_of(monomial - high, NEGATIVE)


def _is_feasible(rows: Iterable[Row]) -> bool:
    """Return False only if Fourier-Motzkin elimination shows that the rows cannot all hold."""
    left = {*rows, Row.of({_unknown(S.One): 1}, is_strict=True)}
    contradiction = Row.of({}, is_strict=True)
    while len(left) <= MAX_ROWS and contradiction not in left:
        unknowns = list(map(attrgetter("unknowns"), left))
        present = frozenset[int]().union(*unknowns)
        if not present:
            break
        one_sided = present.difference(map(neg, present))
        if one_sided:  # their rows can always be met
            left = set(itertools.compress(left, map(one_sided.isdisjoint, unknowns)))
            continue
        counts = Counter(itertools.chain.from_iterable(unknowns))
        unknown = min(counts, key=lambda k: (counts[k] * counts[-k], k))
        above, below = ([row for row in left if k in row.unknowns] for k in (unknown, -unknown))
        left = left.difference(above, below)
        left.update(_eliminated(unknown, a, b) for a in above for b in below)
    return contradiction not in left


@lru_cache(maxsize=1 << 14)
def _eliminated(unknown: int, above: Row, below: Row) -> Row:
    """Add the multiples of two rows in which an unknown cancels."""
    sums: dict[int, int] = {}
    for row, factor in ((above, dict(below.terms)[-unknown]), (below, dict(above.terms)[unknown])):
        for k, c in row.terms:
            sums[abs(k)] = sums.get(abs(k), 0) + factor * (c if k > 0 else -c)
    return Row.of(sums, above.is_strict or below.is_strict)


def allowed(expr: Expr, signs: Signs, rows: list[Row]) -> Signs:
    """Return those signs of an expression that do not contradict some inequalities."""

    def is_possible(side: int) -> bool:
        return _is_feasible(rows + rows_of(expr, frozenset({side})))

    found = frozenset(side for side in signs - ZERO if is_possible(side))
    has_zero = 0 in signs and (len(found) == 2 or is_possible(0))  # the solutions are convex
    return found | ZERO if has_zero else found


def follows(expr: Expr, signs: Signs, facts: Mapping[Expr, Signs]) -> bool:
    """Whether the facts leave an expression no other sign."""
    rows = [row for fact in facts.items() for row in rows_of(*fact)]
    constants = (part for fact in (expr, *facts) for part in linear_form(fact) if part.is_number)
    rows += [row for constant in constants for row in bounds_of(constant)]
    return not allowed(expr, ANY - signs, rows)
