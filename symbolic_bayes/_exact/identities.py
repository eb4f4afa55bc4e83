"""Identities of the special functions that may shorten a formula. Each offers equal forms."""

from collections.abc import Callable, Iterator
from itertools import permutations

import sympy
from sympy import Add, Expr, Mul, S

from .forms import power
from .special import BetaI, Phi, Tail
from .stand_ins import Ceiling, Floor
from .tidying import factored, has_root_of_sum, length, may_be_equal

Sign = Callable[[Expr], int]  # gives the sign of an expression, or 0 if it is not known


def by_symmetry(formula: Expr, sign: Sign) -> Iterator[Expr]:
    """Yield the formula with one function written through another, or a floor as a ceiling."""
    tails = [tail for tail in formula.atoms(Tail) if tail.free_symbols]
    pairs = [pair for pair in permutations(tails, 2) if _are_complements(*pair)]
    # The tail with the longer arguments, such as Phi(-z), is the small one, and is kept if it ties.
    for gone, kept in sorted(sympy.ordered(pairs), key=lambda pair: length(pair[0])):
        yield formula.xreplace({gone: 1 - kept})
    for kept, gone in permutations(sympy.ordered(formula.atoms(sympy.atan)), 2):
        if kept.args[0].is_positive and factored(kept.args[0] * gone.args[0]) == 1:
            yield formula.xreplace({gone: S.Pi / 2 - kept})
    conjugates = [log for log in formula.atoms(sympy.log) if _has_conjugate(log.args[0])]
    sums_first = sorted(sympy.ordered(conjugates), key=_count_of_minus_signs)
    for kept, gone in permutations(sums_first, 2):
        if sympy.expand(kept.args[0] * gone.args[0]) == 1:
            yield formula.xreplace({gone: -kept})
    for floor in sympy.ordered(formula.atoms(Floor)):
        if sign(floor.args[0]) <= 0:
            yield formula.xreplace({floor: -Ceiling(-floor.args[0])})


def in_small_tails(formula: Expr) -> Expr:
    """In a weighted sum of tails, write each Phi(z) as 1 - Phi(-z) if the constant then cancels."""
    if not formula.is_Add or not all(map(_is_linear_in_tails, formula.args)):
        return formula
    tails = [tail for tail in formula.atoms(Tail) if tail.free_symbols]
    large = [tail for tail in tails if isinstance(tail, Phi) and _looks_positive(tail.args[0])]
    far_apart = {tail: int(tail in large) for tail in tails}
    if not large or factored(formula.xreplace(far_apart)) != 0:
        return formula
    return formula.xreplace({tail: 1 - tail.complement() for tail in large})


def _is_linear_in_tails(term: Expr) -> bool:
    holders = [factor for factor in Mul.make_args(term) if factor.has(Tail)]
    return len(holders) < 2 and all(isinstance(factor, Tail) for factor in holders)


def _looks_positive(expr: Expr) -> bool:
    """Whether no term but one with a logarithm, whose sign does not show, has a minus sign."""
    plain = (term for term in Add.make_args(expr) if not term.has(sympy.log))
    return not any(term.as_coeff_Mul()[0].is_negative for term in plain)


def _has_conjugate(expr: Expr) -> bool:
    """Whether an expression is u + sqrt(v) or u - sqrt(v)."""
    return bool(expr.is_Add) and len(expr.args) == 2 and any(map(has_root_of_sum, expr.args))


def _count_of_minus_signs(log: Expr) -> int:
    return sum(term.could_extract_minus_sign() for term in log.args[0].args)


def _are_complements(tail: Tail, second: Tail) -> bool:
    first = tail.complement()
    if first.func != second.func:
        return False
    pairs = [(a, b) for a, b in zip(first.args, second.args) if a != b]
    return all(may_be_equal(a, b) and factored(a - b) == 0 for a, b in pairs)


def as_power(call: Expr) -> Expr | None:
    """Return a beta integral with a shape of 1 through a power; None for any other call."""
    if not isinstance(call, BetaI):
        return None
    a, b, z = call.args
    if b == 1:
        return power(z, a)
    return 1 - power(1 - z, b) if a == 1 else None


def with_equal_shapes_halved(call: Expr, sign: Sign) -> Iterator[Expr]:
    """Yield another form of a beta integral with equal shapes (DLMF 8.17.6)."""
    if isinstance(call, BetaI):
        a, b, z = call.args
        if a == b and sign(2 * z - 1) < 0:
            yield BetaI(a, S.Half, sympy.expand(4 * z * (1 - z))) / 2


def without_squared_sines(expr: Expr) -> Expr:
    """Write sin(t)**2 as 1 - cos(t)**2, so that the squares of a point on a circle cancel."""
    sines = expr.atoms(sympy.sin)
    return expr.xreplace({sine**2: 1 - sympy.cos(*sine.args) ** 2 for sine in sines})


def with_logarithms_split(expr: Expr) -> Expr:
    """Write the logarithm of each product of positive symbols as a sum, so that parts cancel."""
    if isinstance(expr, sympy.log):
        return sympy.expand_log(expr, deep=False)
    if expr.is_Add or expr.is_Mul:
        return expr.func(*map(with_logarithms_split, expr.args))
    return expr


def with_quotients_of_logarithms_reduced(expr: Expr) -> Expr:
    """Write log(u*v)/log(v) as log(u)/log(v) + 1, in each term of a sum."""
    return Add(*map(_reduced_quotient, Add.make_args(expr)))


def _reduced_quotient(term: Expr) -> Expr:
    tops = [factor for factor in Mul.make_args(term) if isinstance(factor, sympy.log)]
    divisors = (factor.base for factor in Mul.make_args(term) if factor.is_Pow and factor.exp == -1)
    bottoms = [divisor for divisor in divisors if isinstance(divisor, sympy.log)]
    if len(tops) != 1 or len(bottoms) != 1:
        return term
    (top,), (bottom,) = tops, bottoms
    for whole in (1, -1):
        rest = top.args[0] / bottom.args[0] ** whole
        if length(rest) < length(top.args[0]):
            return term / top * sympy.log(rest) + whole * term / top * bottom
    return term
