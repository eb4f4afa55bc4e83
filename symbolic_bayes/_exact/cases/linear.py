"""Read facts about signs as linear inequalities, in which each monomial is an unknown."""

import math
from collections.abc import Mapping
from functools import lru_cache

import sympy
from sympy import Add, Expr, S

from ..tidying import masked, unmasked
from .inequalities import UNIT, Row, feasible
from .signs import ANY, NEGATIVE, POSITIVE, ZERO, Signs, as_declared

BOUND_DIGITS = 9  # an irrational constant is held between two fractions that agree to so many
LARGEST_BOUNDED = 1e99  # beyond this, or below its inverse, those fractions would be too long


@lru_cache(maxsize=4096)
def linear_form(expr: Expr) -> dict[Expr, int]:
    """Return the whole coefficient of each monomial in a positive multiple of an expression."""
    masks: dict[Expr, Expr] = {}
    expanded = sympy.expand(masked(expr.replace(sympy.log, _plain_logarithm), masks))
    terms = [term.as_coeff_Mul() for term in Add.make_args(expanded)]
    scale = math.lcm(*(c.q for c, _ in terms))
    return {unmasked(monomial, masks): int(c * scale) for c, monomial in terms if c}


def _plain_logarithm(z: Expr) -> Expr:
    """Write log(c*u) and log(c/u) through one logarithm of u, so that they can be compared."""
    constant, rest = z.as_independent(*z.free_symbols, as_Add=False)
    if rest == 1 or not constant.is_positive:
        constant, rest = S.One, z
    is_ratio = rest.is_Mul or (rest.is_Pow and rest.exp == -1)
    if is_ratio and str(1 / rest) < str(rest):
        return sympy.log(constant) - sympy.log(1 / rest)
    return sympy.log(constant) + sympy.log(rest)


@lru_cache(maxsize=4096)
def rows_of(expr: Expr, signs: Signs) -> list[Row]:
    """Return the inequalities that say that an expression has one of some signs."""
    form = {UNIT if part is S.One else part: c for part, c in linear_form(expr).items()}
    is_strict = 0 not in signs
    return [
        (frozenset((name, side * c) for name, c in form.items()), is_strict)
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


def allowed(expr: Expr, signs: Signs, rows: list[Row]) -> Signs:
    """Return those signs of an expression that do not contradict some inequalities."""
    return frozenset(side for side in signs if feasible(rows + rows_of(expr, frozenset({side}))))


def follows(expr: Expr, signs: Signs, facts: Mapping[Expr, Signs]) -> bool:
    """Whether the facts leave an expression no other sign."""
    rows = [row for fact in facts.items() for row in rows_of(*fact)]
    constants = (part for fact in (expr, *facts) for part in linear_form(fact) if part.is_number)
    rows += [row for constant in constants for row in bounds_of(constant)]
    return not allowed(expr, ANY - signs, rows)
