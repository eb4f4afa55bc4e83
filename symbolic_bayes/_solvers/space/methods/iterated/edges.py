"""Read from a formula the curves along which it is not smooth."""

from collections.abc import Sequence

import sympy
from sympy import Expr, Symbol


def edges(expr: Expr, variables: Sequence[Symbol]) -> list[Expr]:
    """Return expressions that change sign wherever the formula is not smooth, or has an uneven ridge."""
    found = []
    for part in sympy.preorder_traversal(expr):
        if part.is_Relational:
            found.append(part.lhs - part.rhs)
        elif isinstance(part, sympy.Abs):
            found.append(part.args[0])
        elif isinstance(part, sympy.Max | sympy.Min):
            found += [a - b for k, a in enumerate(part.args) for b in part.args[:k]]
        elif part.is_Pow and part.exp == 2 and _is_curved(part.base, variables):
            found.append(part.base)
        elif isinstance(part, sympy.exp):
            found += _funnels(part.exp, variables)
        elif isinstance(part, sympy.log) or (part.is_Pow and not part.exp.is_Integer):
            base = part.args[0]
            if base.is_polynomial(*variables) and not _is_positive(base):
                found += [base, *_apex(base, variables)]
    return list(dict.fromkeys(_monic(edge) for edge in found if edge.has(*variables)))


def poles(expr: Expr, x: Symbol) -> list[tuple[Expr, float]]:
    """Return each x at which a factor such as 1/sqrt(1 - x) is infinite, with its order, here 1/2."""
    powers = (
        part
        for part in expr.atoms(sympy.Pow)
        if part.base.free_symbols == {x} and part.exp.is_number
    )
    lines = (part.args for part in powers if -1 < part.exp < 0 and part.base.diff(x).is_number)
    return [(-line.xreplace({x: 0}) / line.diff(x), -float(power)) for line, power in lines]


def has_slanted_pole(expr: Expr) -> bool:
    """Whether a factor in both variables may be infinite, which no move of an axis helps."""
    powers = (part for part in expr.atoms(sympy.Pow) if part.exp.is_Rational and -1 < part.exp < 0)
    return any(len(part.base.free_symbols) > 1 and not _is_positive(part.base) for part in powers)


def _funnels(exponent: Expr, variables: Sequence[Symbol]) -> list[Expr]:
    """Return the ridges whose width varies, such as y in exp(-y**2 * exp(x))."""
    return [
        factor.base
        for term in exponent.atoms(sympy.Mul)
        for factor in term.args
        if factor.is_Pow
        and factor.exp == 2
        and factor.has(*variables)
        and (term / factor).has(*variables)
    ]


def _is_curved(expr: Expr, variables: Sequence[Symbol]) -> bool:
    """Whether a sum of both variables may vanish along a curve that is not a line."""
    bent = any(expr.diff(x).has(*variables) for x in variables)
    return expr.is_Add and bent and all(map(expr.has, variables)) and not _is_positive(expr)


def _is_positive(expr: Expr) -> bool:
    return bool(
        expr.xreplace({symbol: sympy.Dummy(real=True) for symbol in expr.free_symbols}).is_positive
    )


def _apex(base: Expr, variables: Sequence[Symbol]) -> list[Expr]:
    """A root of a quadratic may touch 0 without crossing it, as at a cone's tip: cut along its valley."""
    x, y = variables
    slope = base.diff(y)
    if not slope.diff(y).is_number or slope.diff(y) == 0:
        return []
    return [
        slope,
        sympy.expand(base.diff(x).xreplace({y: sympy.expand(y - slope / slope.diff(y))})),
    ]


def _monic(edge: Expr) -> Expr:
    edge = edge.as_content_primitive()[1]
    return -edge if edge.could_extract_minus_sign() else edge
