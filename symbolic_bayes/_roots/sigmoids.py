"""Write sums of sigmoids so that they do not cancel in a tail.

A sigmoid is Phi(z) or 1/(1 + exp(-z)); erf and tanh are first written with those. Where it is near
1, as in Phi(x + 1) - Phi(x - 1) or 1 - tanh(x)**2 for large x, it becomes 1 less a small number.
"""

import sympy
from sympy import Add, Expr, S

from .._exact.special import Phi
from .factoring import SIGMOIDS, Side, rewritten
from .polynomials import coefficients_of
from .terms import X


def without_cancelling(expr: Expr, infinite_sides: list[int], side: Side) -> Expr:
    """Rewrite a formula on an interval that has no end below (-1), above (1), or either way."""
    expr = rewritten(expr, SIGMOIDS)
    if not any(sigmoid_argument(part) is not None for part in expr.atoms(Phi, sympy.Pow)):
        return expr
    return expr.replace(
        lambda part: part.is_Add, lambda total: _rewritten_sum(total, infinite_sides, side)
    )


def sigmoid_argument(part: Expr) -> Expr | None:
    """Return the z of a sigmoid; None for anything else."""
    if isinstance(part, Phi):
        return part.args[0]
    if part.is_Pow and part.exp == -1 and part.base.is_Add and isinstance(part.base - 1, sympy.exp):
        return -(part.base - 1).exp
    return None


def _complement(sigmoid: Expr) -> Expr:
    if isinstance(sigmoid, Phi):
        return sigmoid.complement()
    return 1 / (1 + sympy.exp(sigmoid_argument(sigmoid)))


def _rewritten_sum(total: Expr, infinite_sides: list[int], side: Side) -> Expr:
    constant, rest = total.as_independent(X, as_Add=True)
    if constant != 0 and sigmoid_argument(-rest / constant) is not None:
        return constant * _complement(-rest / constant)
    arguments = {part: sigmoid_argument(part) for part in total.atoms(Phi, sympy.Pow)}
    lines = {part: z for part, z in arguments.items() if z is not None and _is_line(z)}
    if not lines:
        return total
    cancelling = Add(*{term for end in infinite_sides for term in _cancelling(total, lines, end)})
    if cancelling == 0:
        return total
    names = {part: sympy.Dummy() for part in lines if cancelling.has(part)}
    near_one = {part for part in names if side(lines[part]) > 0}
    named = cancelling.xreplace(
        {part: 1 - u if part in near_one else u for part, u in names.items()}
    )
    small = {u: _complement(part) if part in near_one else part for part, u in names.items()}
    return total - cancelling + sympy.expand(named).xreplace(small)


def _is_line(z: Expr) -> bool:
    return z.free_symbols == {X} and len(coefficients_of(z) or ()) == 2


def _cancelling(total: Expr, lines: dict[Expr, Expr], end: int) -> list[Expr]:
    """Return the summands that cancel one another when each sigmoid takes its limit at an end."""
    limits = {part: S.One if (end * z.diff(X)).is_positive else S.Zero for part, z in lines.items()}
    at_end = {summand: summand.xreplace(limits) for summand in total.args}
    left = _shapes(Add(*at_end.values()))
    return [summand for summand, limit in at_end.items() if not _shapes(limit) <= left]


def _shapes(total: Expr) -> set[Expr]:
    """Return the summands without their constant factors."""
    return {part.as_independent(X, as_Add=False)[1] for part in Add.make_args(total) if part != 0}
