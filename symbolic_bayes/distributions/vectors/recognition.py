"""Find, from a density's formula alone, a known family or a function of x with a gamma law."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy
from sympy import Add, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from ..._exact.forms import split_logarithm
from ..._exact.tidying import length, tidy
from ..continuous import Laplace, Normal
from ..distribution import Distribution, on_support
from ..family import Family

MAX_LENGTH = 40  # operations; no textbook's density is longer, and the algebra would be slow


class LogFormula(NamedTuple):
    """The logarithm of a density, which has that one formula from ``low`` to ``high``."""

    log_density: Expr
    x: Symbol
    low: Expr
    high: Expr


class GammaTerm(NamedTuple):
    """``term``, a monotone function of x, has a gamma law."""

    term: Expr
    shape: Expr
    scale: Expr


def formula_of(law: Distribution, x: Symbol) -> LogFormula | None:
    """Return the formula of a continuous class, if it is one formula on one interval."""
    density, inside = on_support(sympy.piecewise_fold(law.density(x)))
    density, more = on_support(density)
    ends = _ends(inside & more, x)
    if ends is None or density.has(sympy.Piecewise) or length(density) > MAX_LENGTH:
        return None
    return LogFormula(split_logarithm(density, positive=True), x, *ends)


def _ends(condition: Boolean, x: Symbol) -> tuple[Expr, Expr] | None:
    lows, highs = [S.NegativeInfinity], [S.Infinity]
    for part in sympy.And.make_args(condition):
        if part is S.true:
            continue
        if not isinstance(part, sympy.Lt | sympy.Le | sympy.Gt | sympy.Ge):
            return None
        gap = part.gts - part.lts
        if part.has(S.Infinity, S.NegativeInfinity):
            continue
        slope = gap.diff(x)
        if not slope.is_number or slope == 0:
            return None
        (lows if slope > 0 else highs).append(-gap.xreplace({x: 0}) / slope)
    return sympy.Max(*lows), sympy.Min(*highs)


def as_family(formula: LogFormula) -> Family | None:
    """Return the normal or Laplace class that has a formula."""
    log_density, x, low, high = formula
    if not (low.is_infinite and high.is_infinite):
        return None
    if log_density.is_polynomial(x) and sympy.degree(log_density, x) == 2:
        square, linear, _ = sympy.Poly(log_density, x).all_coeffs()
        return Normal(tidy(-linear / (2 * square)), sympy.sqrt(tidy(-1 / (2 * square))))
    multiple, kink = log_density.as_independent(x, as_Add=True)[1].as_independent(x, as_Add=False)
    if isinstance(kink, sympy.Abs) and (slope := kink.args[0].diff(x)).is_number:
        return Laplace(-kink.args[0].xreplace({x: 0}) / slope, -1 / (multiple * abs(slope)))
    return None


def gamma_terms(formula: LogFormula) -> Iterator[GammaTerm]:
    """Yield each function in a log density that, once it starts from 0, has a gamma law.

    >>> x, theta = sympy.symbols("x theta", positive=True)
    >>> log_density = sympy.log(theta) + (theta - 1) * sympy.log(x)
    >>> list(gamma_terms(LogFormula(log_density, x, S.Zero, S.One)))
    [GammaTerm(term=-log(x), shape=1, scale=1/theta)]
    """
    x = formula.x
    summands = Add.make_args(sympy.expand_mul(formula.log_density))
    functions = {part.as_independent(x, as_Add=False)[1] for part in summands if part.has(x)}
    for function in sympy.ordered(functions):
        if (term := _from_zero(function, formula)) is None:
            continue
        # In t, the log density is (shape - 1)*log(t) - t/scale, but for a constant.
        rate = term.diff(x)
        slope = _reduced((formula.log_density.diff(x) - rate.diff(x) / rate) / rate)
        shape = _reduced(1 - term**2 * slope.diff(x) / rate)
        decay = _reduced((shape - 1) / term - slope)
        if not shape.has(x) and not decay.has(x) and decay != 0:
            yield GammaTerm(term, tidy(shape), tidy(1 / decay))


def _reduced(expr: Expr) -> Expr:
    return sympy.cancel(sympy.expand(expr))


def _from_zero(function: Expr, formula: LogFormula) -> Expr | None:
    """Move and turn a function so that it runs between 0 and infinity, if one end is finite."""
    if not all(isinstance(call, sympy.exp | sympy.log) for call in function.atoms(sympy.Function)):
        return None
    # A parameter that had another sign would not leave the formula a density.
    parameters = sympy.Tuple(function, formula.low, formula.high).free_symbols - {formula.x}
    positive = {symbol: sympy.Dummy(positive=True) for symbol in parameters}
    back = {dummy: symbol for symbol, dummy in positive.items()}
    ends = [
        sympy.limit(function.xreplace(positive), formula.x, end.xreplace(positive), side)
        for end, side in ((formula.low, "+"), (formula.high, "-"))
    ]
    for near, far in (ends, ends[::-1]):
        if near.is_finite and far in (S.Infinity, S.NegativeInfinity):
            return sympy.sign(far) * (function - near.xreplace(back))
    return None
