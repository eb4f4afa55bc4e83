"""Sets of signs that an expression may have, and their arithmetic."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Dummy, Expr
from sympy.printing.printer import Printer

from ..tidying import length

Signs = frozenset[int]
Fact = tuple[Expr, Signs]  # the expression has one of the signs
POSITIVE, ZERO, NEGATIVE = frozenset({1}), frozenset({0}), frozenset({-1})
ANY = POSITIVE | ZERO | NEGATIVE
RELATIONS = {
    POSITIVE: sympy.Gt,
    NEGATIVE: sympy.Lt,
    ZERO: sympy.Eq,
    POSITIVE | ZERO: sympy.Ge,
    NEGATIVE | ZERO: sympy.Le,
    POSITIVE | NEGATIVE: sympy.Ne,
}


class ImpossibleCase(Exception):
    """The facts contradict each other, or what a job finds that follows from them."""


class WorkingSymbol(Dummy):
    """Stands for a user's symbol within a case. A message that holds one shows the user's name."""

    def _sympystr(self, printer: Printer) -> str:
        return str(self.name)


class PossibleSigns(NamedTuple):
    """The signs that an expression may have, and if there are several, what to ask about first."""

    signs: Signs
    question: Expr | None = None


def opposite(signs: Signs) -> Signs:
    """Return the signs of minus an expression."""
    return frozenset(-side for side in signs)


def of_product(factors: Iterable[PossibleSigns]) -> PossibleSigns:
    """Return the signs of a product, with the simplest question that its factors leave open."""
    signs, questions = POSITIVE, []
    for factor in factors:
        signs = frozenset(a * b for a in signs for b in factor.signs)
        if factor.question is not None:
            questions.append(factor.question)
    if len(signs) == 1:
        return PossibleSigns(signs)
    return PossibleSigns(signs, min(questions, key=length, default=None))


def of_power(signs: Signs, exponent: int) -> Signs:
    """Return the signs of a whole power of an expression, where it is defined."""
    if exponent < 0:
        signs -= ZERO
    return signs if exponent % 2 else frozenset(map(abs, signs))


def of_sum(terms: Iterable[Signs]) -> Signs:
    """Return the signs of a sum."""
    total = ZERO
    for term in terms:
        if any(a * b < 0 for a in total for b in term):
            return ANY
        total = frozenset(a or b for a in total for b in term)
    return total


@lru_cache(maxsize=4096)
def as_declared(expr: Expr) -> Signs:
    """Return the signs that the declarations allow an expression that is defined and real."""
    if expr.is_Add and not any(symbol.is_integer for symbol in expr.free_symbols):
        return of_sum(map(as_declared, expr.args))  # SymPy is slow to find out no more than this
    if expr.is_Mul:
        return of_product(PossibleSigns(as_declared(factor)) for factor in expr.args).signs
    if expr.is_Pow and expr.exp.is_Integer:
        return of_power(as_declared(expr.base), int(expr.exp))
    if expr.is_Pow:
        if (base := as_declared(expr.base)) == POSITIVE:
            return POSITIVE
        return ANY if -1 in base else POSITIVE | ZERO
    if isinstance(expr, sympy.exp):
        return POSITIVE
    if isinstance(expr, sympy.log):
        return as_declared(expr.args[0] - 1)
    if isinstance(expr, sympy.floor | sympy.LambertW) and expr.free_symbols:
        return ANY  # ``SignAssumptions`` has rules for these
    is_ruled_out = {-1: expr.is_nonnegative, 0: expr.is_nonzero, 1: expr.is_nonpositive}
    return frozenset(side for side in ANY if not is_ruled_out[side])


def is_sum_of_squares(expr: Expr) -> bool:
    """Whether an expression is a sum of terms that are each declared never to be negative."""
    return bool(expr.is_Add) and all(-1 not in as_declared(term) for term in expr.args)
