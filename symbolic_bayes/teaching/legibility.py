"""Make blocks fit to be read: decimals stay decimals, and what would fill pages is left out."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice

import sympy
from sympy import Basic, Expr, Mul, Rational

from .._documents import Block, Formula, Label, Table, plain
from .._documents.nodes import BracketedSum, UnexpandedProduct
from .._exact.constants import HeldRational, as_decimal
from .._exact.forms import hold, piecewise
from .._exact.internals import unchecked
from .._exact.special import Phi, Tail

DIGITS = 6  # of a number that is rounded
MAX_DECIMAL = 9  # characters; a fraction with a longer decimal is not shown as one
# A fraction with a part beyond this is rounded; the first holds beside decimals.
MAX_FRACTION = {True: 100, False: 1000}
MAX_FACTOR, MAX_WHOLE = 10**7, 10**15  # whole numbers, within a formula and alone
MAX_NODES = 900
MAX_MATRIX = 10  # rows or columns
MAX_LABEL = 60  # characters without a space
LEFT_OUT = "(too long to print; it is in this step's math)"

Rewrite = Callable[[Expr], Expr | None]


def legible(block: Block, decimals: bool) -> Block:
    """Return a block as it is to be shown. ``decimals`` says that the problem was given in them."""
    match block:
        case Formula():
            return _legible_formula(block, decimals)
        case Table():
            rows = (block.header, *block.rows)
            header, *body = ([legible(cell, decimals) for cell in row] for row in rows)
            return replace(block, header=header, rows=body)
        case list():
            return [legible(part, decimals) for part in block]
        case Label() if re.match(rf"\S{{{MAX_LABEL + 1}}}", str(block.value)):
            return Label(f"{str(block.value)[:MAX_LABEL]}...")
        case sympy.MatrixBase():
            return _shown([block.as_immutable()], decimals)[0][0]
        case Basic():
            return _shown([block], decimals)[0][0]
    return block


def held(number: Expr) -> Expr:
    """Return a short decimal in a form that prints as one, and that SymPy does not multiply out."""
    if not _is_short_decimal(number) or number in (0, 1, -1):
        return number
    return hold(number)


def _legible_formula(formula: Formula, decimals: bool) -> Formula:
    """Round the sides that need it, and drop those that then say nothing new."""
    signs, sides = [""], [_shown(formula.sides[0], decimals)[0]]
    for sign, terms in zip(formula.signs, formula.sides[1:]):
        side, is_rounded = _shown(terms, decimals)
        if sign == "=" and is_rounded:
            sign = "≈"
        is_decimal = signs[-1] == "≈" and all(isinstance(term, sympy.Float) for term in sides[-1])
        if signs[-1] and (is_decimal or plain(side) == plain(sides[-1])):
            del signs[-1], sides[-1]
        signs.append(sign)
        sides.append(side)
    chain = [part for link in zip(signs, sides) for part in link][1:]
    where = None if formula.where is None else legible(formula.where, decimals)
    return Formula(*chain, where=where)


def _shown(terms: list[Basic], decimals: bool) -> tuple[list[Basic], bool]:
    """Return terms as they are shown, and whether they had to be rounded."""
    terms = [_in_range(term) for term in terms]
    if _is_too_long(terms):
        return [LEFT_OUT], False
    terms = [_rebuilt(term, partial(_standardised, decimals)) for term in terms]
    is_rounded = any(_is_awkward(term, decimals) for term in terms)
    rewrite = partial(_rounded if is_rounded else _as_typed, decimals)
    return [_rebuilt(term, rewrite) for term in terms], is_rounded


def _in_range(term: Basic) -> Basic:
    """Drop the branch for parameters out of range, which the statement has assumed away."""
    if not isinstance(term, sympy.Piecewise):
        return term
    return piecewise((value, condition) for value, condition in term.args if value is not sympy.nan)


def _is_too_long(terms: list[Basic]) -> bool:
    if any(max(term.shape) > MAX_MATRIX for term in terms if isinstance(term, sympy.MatrixBase)):
        return True
    nodes = sympy.preorder_traversal(sympy.Tuple(*terms))
    return next(islice(nodes, MAX_NODES, None), None) is not None


def _rebuilt(expr: Basic, rewrite: Rewrite) -> Basic:
    """Rewrite from the top down wherever ``rewrite`` gives something, and evaluate no function."""
    if isinstance(expr, sympy.MatrixBase):
        return expr.applyfunc(lambda entry: _rebuilt(entry, rewrite))
    if isinstance(expr, Expr) and (new := rewrite(expr)) is not None:
        return new
    parts = [_rebuilt(part, rewrite) for part in expr.args]
    if isinstance(expr, sympy.CRootOf) or all(new is old for new, old in zip(parts, expr.args)):
        return expr
    if isinstance(expr, sympy.Interval | sympy.Union):
        return unchecked(type(expr), *parts)
    is_call = expr.is_Relational or expr.is_Function
    return expr.func(*parts, evaluate=False) if is_call else expr.func(*parts)


def _standardised(decimals: bool, expr: Expr) -> Expr | None:
    """Write Φ(2x/3 − 4/3) as Φ((x − 2)/1.5)."""
    if not isinstance(expr, Phi) or len(symbols := expr.free_symbols) != 1:
        return None
    constant, rest = expr.args[0].as_independent(*symbols, as_Add=True)
    slope, variable = rest.as_independent(*symbols, as_Add=False)
    if variable.is_Add or not (slope**2).is_Rational or slope**2 == 1:
        return None
    mean, deviation = -constant / slope, 1 / abs(slope)
    if not mean.is_Rational:
        return None
    if deviation.is_Rational and not (deviation.is_Integer or decimals):
        return None if deviation.p == 1 else Phi(sympy.together(expr.args[0]), evaluate=False)
    gap = variable - mean if slope > 0 else mean - variable
    return Phi(gap / held(deviation), evaluate=False)


def _is_short_decimal(number: Expr) -> bool:
    if not number.is_Rational or max(abs(number.p), number.q) > MAX_WHOLE:
        return False
    shown = as_decimal(number)
    return shown.is_Integer or (shown.is_Float and len(plain(abs(shown))) <= MAX_DECIMAL)


def _is_awkward(expr: Basic, decimals: bool) -> bool:
    """Whether a formula has an exact number that is too long to tell a reader anything."""
    if expr.is_Integer:
        return bool(abs(expr) > MAX_WHOLE)
    for number in (*expr.atoms(Rational), *(literal.value for literal in expr.atoms(HeldRational))):
        size = max(abs(number.p), number.q)
        if number.is_Integer and size > MAX_FACTOR:
            return True
        if (
            not number.is_Integer
            and size > MAX_FRACTION[decimals]
            and not _is_short_decimal(number)
        ):
            return True
    return False


def _as_typed(decimals: bool, expr: Expr) -> Expr | None:
    """Write a fraction as its short decimal, but keep a square root, a divisor and √(2π)."""
    if expr.is_Rational:
        return held(expr) if expr.q > 100 or (decimals and expr.q > 1) else expr
    again = partial(_rebuilt, rewrite=partial(_as_typed, decimals))
    if expr.is_Pow and expr.exp.is_Rational:
        return again(expr.base) ** expr.exp
    if expr.is_Mul and expr.args[0].is_Rational and not isinstance(expr, sympy.MatrixExpr):
        coefficient, rest = expr.as_coeff_Mul()
        powers = [factor.as_base_exp() for factor in rest.atoms(sympy.Pow) & set(expr.args)]
        has_denominator = any(base.is_Add or power.is_negative for base, power in powers)
        is_divided = abs(coefficient.p) == 1 and (coefficient.q == 2 or has_denominator)
        if is_divided or any(
            base.is_number and power.is_number for base, power in powers if not power.is_Integer
        ):
            return Mul(coefficient, *map(again, Mul.make_args(rest)))
    return None


def _rounded(decimals: bool, expr: Expr) -> Expr | None:
    """Gather the numbers of each sum and product into one decimal."""
    if not _is_plain_number(expr) and not _is_awkward(expr, decimals):
        return _rebuilt(expr, partial(_as_typed, True))
    numbers = list(filter(_is_plain_number, expr.args if expr.is_Add or expr.is_Mul else [expr]))
    if decimals and expr.is_Rational:
        return _decimal(expr)
    if all(number.is_Rational and number.q <= 2 and abs(number.p) < 1000 for number in numbers):
        return None
    join = sympy.Add if expr.is_Add else Mul
    rewrite = partial(_rounded, decimals)
    others = [_rebuilt(part, rewrite) for part in join.make_args(expr) if part not in numbers]
    whole = join(_decimal(join(*numbers)), *others)
    return join(*join.make_args(whole))  # again, as exp(a + x) sheds a second factor


def _is_plain_number(expr: Expr) -> bool:
    kept = Tail, BracketedSum, UnexpandedProduct, sympy.oo, -sympy.oo, sympy.Integral, sympy.Sum
    return bool(expr.is_number) and not expr.has(*kept)


def _decimal(number: Expr) -> Expr:
    """Round to ``DIGITS``, but keep a whole number or a terminating decimal as it was typed."""
    value = number.value if isinstance(number, HeldRational) else number
    if value.is_Rational and abs(value.p) < MAX_WHOLE and 10**DIGITS % value.q == 0:
        return as_decimal(value)
    return number.evalf(DIGITS)
