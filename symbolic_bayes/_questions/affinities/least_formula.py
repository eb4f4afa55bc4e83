"""The least, over 0 <= s <= 1, of a Hellinger integral that has a formula in s."""

from collections.abc import Callable

import sympy
from sympy import Expr, S, Symbol

from ..._exact.constants import Root
from ..._exact.forms import exponential, substitute
from ..._exact.quantities import from_expr, sign
from ..._exact.zero import is_zero, simplifies_to_zero
from ..._numerics import enclose
from ..._solvers.line.rendering import UNDEFINED
from ..isolating import only_solution, signs_at

EXPONENT = sympy.Dummy("s", positive=True)
NEAR_END = sympy.Rational(1, 1000003)  # an exponent just inside its range, and no round number
InExponent = Callable[[Symbol], Expr | None]  # writes a function of s, if it has a formula


def least_of(write: InExponent, at_half: Callable[[], Expr]) -> Expr | None:
    """Return the least value from 0 to 1, or None. The log is convex, so its slope has one root."""
    formula = _for_all_exponents(write)
    if formula is None:
        return None
    slope = sympy.Add(*(factor.diff(EXPONENT) / factor for factor in sympy.Mul.make_args(formula)))
    if slope.has(sympy.Integral):
        return None
    if _is_least_at_half(formula):
        return at_half()
    first, last = (substitute(slope, {EXPONENT: end}) for end in (S.Zero, S.One))
    best = None if formula.is_Add else only_solution(slope, S.Zero, EXPONENT)
    has_symbols = formula.free_symbols != {EXPONENT}
    if (best is None and has_symbols) or sympy.Tuple(first, last).has(*UNDEFINED):
        return None
    if sign(from_expr(first)) >= 0:
        return substitute(formula, {EXPONENT: S.Zero})
    if sign(from_expr(last)) <= 0:
        return substitute(formula, {EXPONENT: S.One})
    if best is None:
        return substitute(formula, {EXPONENT: Root(slope, EXPONENT, S.Zero, S.One)})
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(formula)]
    rest = sympy.Mul(*(base**n for base, n in powers if not n.has(EXPONENT)))
    argument = sympy.Add(*(n * sympy.log(base) for base, n in powers if n.has(EXPONENT)))
    rest, argument = (substitute(part, {EXPONENT: best}) for part in (rest, argument))
    return rest * exponential(sympy.expand(argument, log=False))


def _for_all_exponents(write: InExponent) -> Expr | None:
    """Return one formula for every s. The signs that it rests on are linear, so two values do."""
    formulas = []
    for sample in (NEAR_END, 1 - NEAR_END):
        with signs_at(EXPONENT, sample):
            formulas.append(write(EXPONENT))
    first, last = formulas
    return first if first == last else None


def _is_least_at_half(formula: Expr) -> bool:
    slope = substitute(formula.diff(EXPONENT), {EXPONENT: S.Half})
    if slope.has(S.NaN, S.ComplexInfinity):  # 0/0 at s = 1/2, so look for symmetry about it
        slope = formula - formula.xreplace({EXPONENT: 1 - EXPONENT})
    # One value refutes most, and exact algebra is slow to fail.
    symbols = enumerate(sympy.ordered(slope.free_symbols))
    value = enclose(substitute(slope, {symbol: S.One / (3 + 4 * k) for k, symbol in symbols}))
    if value > 0 or value < 0:
        return False
    return is_zero(slope) if slope.is_number else simplifies_to_zero(slope)
