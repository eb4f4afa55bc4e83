"""The integral of (w0 f0)**s * (w1 f1)**(1 - s) in closed form, and its least over s."""

import sympy
from sympy import Expr, S

from ..._exact.cases.polishing import polished
from ..._exact.forms import exponential, power, substitute
from ..._exact.nodes import Root
from ..._exact.quantities import (
    HALF,
    Value,
    from_expr,
    guarded,
    sign,
    symbols_in,
    to_expr,
)
from ..._exact.tidying import tidy
from ..._exact.zero import is_zero, simplifies_to_zero
from ..._numerics import enclose
from ..._solvers.line.common_cells import common_cells
from ..._solvers.line.rendering import UNDEFINED
from ..._solvers.spec import ProblemSpec
from ...distributions.blends import blended_mass
from ..hypotheses import Weights
from .closed_forms import signs_at
from .inverses import invert

EXPONENT = sympy.Dummy("s", positive=True)
MAX_FORMULA_CELLS = 40  # a longer sum says less than its value
NEAR_END = sympy.Rational(1, 1000003)  # an exponent just inside its range, and no round number


def at_half(spec: ProblemSpec, weights: Weights) -> Expr | None:
    """Return the integral at s = 1/2, or None if it has no closed form."""
    formula = _transform(spec, weights, HALF)
    return None if formula is None else to_expr(guarded(from_expr(formula)))


def at_least(spec: ProblemSpec, weights: Weights) -> Expr | None:
    """Return the least of the integral, or None. Its log is convex, so its slope has one root."""
    formula = _in_exponent(spec, weights)
    if formula is None:
        return None
    if _is_least_at_half(formula):
        return at_half(spec, weights)
    slope = sympy.Add(*(factor.diff(EXPONENT) / factor for factor in sympy.Mul.make_args(formula)))
    first, last = (substitute(slope, {EXPONENT: end}) for end in (S.Zero, S.One))
    best = None if formula.is_Add else invert(slope, S.Zero, EXPONENT)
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


def with_one_exponential(formula: Expr) -> Expr:
    """Shorten a product in symbols."""
    formula = formula.replace(sympy.Pow, lambda base, exponent: tidy(base) ** exponent)
    return polished(sympy.powsimp(formula, combine="exp"))


def _in_exponent(spec: ProblemSpec, weights: Weights) -> Expr | None:
    """Return the integral as one formula in s. Its signs are linear in s, so two values do."""
    formulas = []
    for sample in (NEAR_END, 1 - NEAR_END):
        with signs_at(EXPONENT, sample):
            formulas.append(_transform(spec, weights, from_expr(EXPONENT)))
    first, last = formulas
    if first is None or first != last or first.diff(EXPONENT).has(sympy.Integral):
        return None
    return first


def _is_least_at_half(formula: Expr) -> bool:
    slope = substitute(formula.diff(EXPONENT), {EXPONENT: S.Half})
    if slope.has(S.NaN, S.ComplexInfinity):  # 0/0 at s = 1/2, so look for symmetry about it
        slope = formula - formula.xreplace({EXPONENT: 1 - EXPONENT})
    if slope.is_number:
        return is_zero(slope)
    # One value refutes most, and simplify is slow to fail.
    symbols = enumerate(sympy.ordered(slope.free_symbols))
    value = enclose(substitute(slope, {symbol: S.One / (3 + 4 * k) for k, symbol in symbols}))
    return not (value > 0 or value < 0) and simplifies_to_zero(slope)


def _transform(spec: ProblemSpec, weights: Weights, s: Value) -> Expr | None:
    cells = [cell for cell in common_cells(spec) if cell.is_shared]
    if len(cells) > MAX_FORMULA_CELLS or not all(cell.is_simple for cell in cells):
        return None
    parts = []
    for cell in cells:
        kernels = cell.null[0].kernel, cell.other[0].kernel
        mass = blended_mass(kernels, (s, 1 - s), cell.low, cell.high, spec.classes[0].discrete)
        if mass is None:
            return None
        null, other = (
            to_expr(from_expr(weight) * own * term.scale * term.norm)
            for weight, (own, term) in zip(weights, (*cell.null, *cell.other))
        )
        if symbols_in(s):
            parts.append(mass * other * power(null / other, to_expr(s)))
        else:
            parts.append(mass * power(null, S.Half) * power(other, S.Half))
    return sympy.Add(*parts)
