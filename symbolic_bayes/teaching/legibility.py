"""Make formulas fit to be read: long fractions become decimals, and what would fill pages is left out."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, Expr, Mul, Rational

from .._documents import Block, Formula, Label, Table
from .._exact.forms import height, piecewise
from .._exact.nodes import Literal, as_decimal
from .._exact.special import Phi, Tail

LONG = 10**7  # a formula with a numerator or denominator beyond this is shown in decimals
DIGITS = 6
MAX_NODES = 900
MAX_LABEL = 60
LEFT_OUT = "(too long to print; it is in this step's math)"


def legible(block: Block) -> Block:
    """Return a block as it is to be shown."""
    match block:
        case Formula():
            return _legible_formula(block)
        case Table():
            rows = [[legible(cell) for cell in row] for row in (block.header, *block.rows)]
            return replace(block, header=rows[0], rows=rows[1:])
        case list():
            return [legible(part) for part in block]
        case Label() if re.match(rf"\S{{{MAX_LABEL + 1}}}", str(block.value)):
            return Label(f"{str(block.value)[:MAX_LABEL]}...")
        case sympy.MatrixBase():
            return _shown([block.as_immutable()])[0]
        case Basic():
            return _shown([block])[0]
    return block


def _legible_formula(formula: Formula) -> Formula:
    chain: list[object] = [_shown(formula.sides[0])]
    is_decimal = False  # whether the chain so far ends in "≈ number"
    for sign, terms in zip(formula.signs, formula.sides[1:]):
        if sign == "≈" and is_decimal:
            del chain[-2:]
        if sign == "=" and _is_rounded(terms):
            sign = "≈"
        side = _shown(terms)
        chain += [sign, side]
        is_decimal = sign == "≈" and [type(term) for term in side] == [sympy.Float]
    return Formula(*chain, where=None if formula.where is None else legible(formula.where))


def _nodes(expr: Basic) -> int:
    return sum(1 for _ in zip(range(MAX_NODES + 1), sympy.preorder_traversal(expr)))


def _longest(expr: Basic) -> int:
    return max([height(expr), *(height(literal.value) for literal in expr.atoms(Literal))])


def _is_rounded(terms: list[Basic]) -> bool:
    return any(_longest(term) > (10**15 if term.is_Integer else LONG) for term in terms)


def _in_range(term: Any) -> Any:
    """Drop the branch for parameters that are out of range, which the statement has assumed away."""
    if not isinstance(term, sympy.Piecewise):
        return term
    return piecewise((value, condition) for value, condition in term.args if value is not sympy.nan)


def _shown(terms: list[Basic]) -> list[Any]:
    terms = list(map(_in_range, terms))
    sizes = (max(term.shape) for term in terms if isinstance(term, sympy.MatrixBase))
    if sum(map(_nodes, terms)) > MAX_NODES or max(sizes, default=0) > 10:
        return [LEFT_OUT]
    rewrite = _in_decimals if _is_rounded(terms) else _standardised
    return [_rebuilt(term, rewrite) for term in terms]


def _rebuilt(expr: Any, rewrite: Callable[[Any], Any]) -> Any:
    """Rewrite from the top down wherever ``rewrite`` gives something. Evaluate no function or condition."""
    if isinstance(expr, sympy.MatrixBase):
        return expr.applyfunc(lambda entry: _rebuilt(entry, rewrite))
    if isinstance(expr, Expr) and (new := rewrite(expr)) is not None:
        return new
    parts = [_rebuilt(part, rewrite) for part in expr.args]
    if isinstance(expr, sympy.CRootOf) or all(new is old for new, old in zip(parts, expr.args)):
        return expr
    if isinstance(expr, sympy.Interval | sympy.Union):
        return Basic.__new__(type(expr), *parts)
    held = expr.is_Relational or expr.is_Function
    return expr.func(*parts, evaluate=False) if held else expr.func(*parts)


def _standardised(expr: Expr) -> Expr | None:
    """Write Φ(2x/3 − 4/3) as Φ(2(x − 2)/3)."""
    if not isinstance(expr, Phi) or not expr.args[0].is_Add or len(expr.free_symbols) != 1:
        return None
    slope = expr.args[0].diff(*expr.free_symbols)
    return Phi(sympy.together(expr.args[0])) if slope.is_Rational and slope.q > 1 else None


def _in_decimals(expr: Expr) -> Expr | None:
    numbers = list(filter(_is_plain_number, expr.args if expr.is_Add or expr.is_Mul else [expr]))
    if all(number.is_Rational and number.q <= 2 and _longest(number) < 1000 for number in numbers):
        return None
    join = sympy.Add if expr.is_Add else Mul
    others = (_rebuilt(part, _in_decimals) for part in join.make_args(expr) if part not in numbers)
    return join(
        *join.make_args(join(_decimal(join(*numbers)), *others))
    )  # exp(a + x) sheds a second factor


def _is_plain_number(expr: Expr) -> bool:
    return bool(expr.is_number) and not expr.has(
        Tail, sympy.oo, -sympy.oo, sympy.Integral, sympy.Sum
    )


def _decimal(number: Expr) -> Expr:
    """Round to ``DIGITS``, but keep a whole number or a short terminating decimal as it was typed."""
    if isinstance(number, Rational) and math.log10(abs(number.p) or 1) < 15:
        typed = as_decimal(number)
        if typed.is_Integer or (typed.is_Float and number.q <= 10**12):
            return typed
    return number.evalf(DIGITS)
