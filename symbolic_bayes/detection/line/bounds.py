"""The integral of (w0 f0)**s * (w1 f1)**(1 - s) on the line: as a formula, or else numerically."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import sympy
from sympy import Expr

from ..._exact.computed import NumericConstant
from ..._exact.quantities import ascending, no_closed_form, to_ball
from ..._numerics import arb, ball_function, converge, current_bits, enclose, precision
from ..._numerics.quadrature import Diverges, definite_integral
from ..._numerics.roots import find_root
from ..._roots.terms import X, shown
from ..._solvers.line.common_cells import CommonCell, common_cells
from ..._solvers.line.partition import fingerprint_of
from ..._solvers.spec import ProblemSpec
from ...errors import InvalidInput, NoClosedForm
from ..hypotheses import Weights
from .counts import counts_with_mass
from .transforms import at_half, at_least, with_one_exponential

Function = Callable[[arb], arb]


def hellinger_integral(spec: ProblemSpec, weights: Weights, least: bool) -> Expr:
    """Return the integral at its least over s, or else at s = 1/2."""
    formula = None
    try:
        with suppress(NoClosedForm):
            formula = at_least(spec, weights) if least else at_half(spec, weights)
    except Diverges:  # the integral is at most 1, so no values of the symbols reach this case
        raise InvalidInput("no values of the symbols make both classes densities") from None
    symbols = spec.free_symbols | sympy.Tuple(*weights).free_symbols
    if formula is not None:
        return with_one_exponential(formula) if symbols else formula
    if symbols:
        raise no_closed_form(symbols, "this bound has no closed form")
    evaluate = partial(converge, partial(_numerically, spec, weights, least), what="this bound")
    return NumericConstant("Bound", fingerprint_of(spec, weights, least), evaluate)


def _numerically(spec: ProblemSpec, weights: Weights, least: bool) -> arb:
    parts: list[Function]
    if spec.classes[0].discrete:
        with precision(2 * current_bits()):  # a square root halves the exponent of a tail
            parts = [partial(_blend, count.null, count.other) for count in counts_with_mass(spec)]
    else:
        parts = [_over_cell(cell) for cell in common_cells(spec) if cell.is_shared]
    null, other = map(enclose, weights)

    def integral(s: arb) -> arb:
        return _blend(null, other, s) * sum(part(s) for part in parts)

    return _minimum(integral) if least else integral(arb(0.5))


def _blend(null: arb, other: arb, s: arb) -> arb:
    if null > 0 and other > 0:
        return null * (other / null) ** (1 - s)
    return arb(0, (null + other).rad())


def _over_cell(cell: CommonCell) -> Function:
    """Return the integral over a cell as a function of s. It keeps the densities for the next s."""
    null, other = (ball_function(shown(terms), [X]) for terms in (cell.null, cell.other))
    points = [partial(to_ball, x) for x in (cell.low, *ascending(cell.breakpoints()), cell.high)]
    known: dict[tuple[arb, int], tuple[arb, arb]] = {}

    def densities(x: arb) -> tuple[arb, arb]:
        key = x.mid(), current_bits()
        if key not in known:
            known[key] = null(x), other(x)
        return known[key]

    return lambda s: definite_integral(lambda x: _blend(*densities(x), s), points).ball


def _minimum(function: Function) -> arb:
    """Return the least value on [0, 1] of a function with a convex logarithm.

    Half the bits of its place give all the bits of the value.
    """
    bits = current_bits()
    step, middle = arb(2) ** -(bits // 3), arb(0.5)

    def slope(s: arb) -> arb:
        return ((function(s + step) / function(s - step)).log() / step).mid()

    if not function(middle) > 0:
        return function(middle)
    falls = slope(middle) < 0
    end, near_end = (arb(1), 1 - 2 * step) if falls else (arb(0), 2 * step)
    if (slope(near_end) < 0) == falls:
        return function(end).min(function(near_end))
    low, high = (middle - step, near_end) if falls else (near_end, middle + step)
    best = find_root(slope, low, high, rising=True, bits=bits // 2, floor=1)
    return function(best.mid()) * arb(1, arb(2) ** (2 - bits))
