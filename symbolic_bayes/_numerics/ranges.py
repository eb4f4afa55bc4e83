"""The range of a formula over an interval, and how much of it a few samples there could miss.

A ball is no use on a wide interval, as that of exp(x) or x**4 soon reaches below 0. So a range is
kept by its two ends, and a monotone function is evaluated at those.

Sums and products of smooth parts are smooth. A spike, a dip or a step can only come from a function
that bends sharply over the range of its argument. All the variation of such a function is counted
as ``hidden``, however small, and is carried through the rest of the formula.
"""

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import NamedTuple

import sympy
from flint import arb
from sympy import Expr, Symbol

from .balls import NAN, current_bits
from .enclosure import Call, Enclosable, ball_function, compiled
from .functions import FUNCTIONS

# A function bends sharply if it changes so many times as much over one half of an interval as over
# the other. Short of that, samples miss at most a few of the guard bits.
SHARP = 100
ROUNDING_BITS = 40  # of the working precision; variation in these is no peak
WAVE_STEP = 4  # a wave is followed by samples that are nearer than this in its argument
WAVES = (
    *(sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.sec, sympy.csc, sympy.sinc),
    *(sympy.besselj, sympy.bessely, sympy.Si, sympy.Ci),
)
# These are monotone from 2 on. Every other function but the waves is so on each side of 0.
WITH_POLES = sympy.gamma, sympy.loggamma, sympy.factorial, sympy.polygamma, sympy.zeta
# However steep these are, their logarithms are as smooth as their arguments.
SMOOTH_IN_LOGS = sympy.exp, sympy.gamma, sympy.besseli, sympy.besselk
ZERO = arb(0)


class Range(NamedTuple):
    """Balls for the two ends of a range, and a bound on the variation that samples could miss."""

    low: arb
    high: arb
    hidden: arb = ZERO

    @property
    def size(self) -> arb:
        return abs(self.low).max(abs(self.high))

    @property
    def width(self) -> arb:
        return (self.high - self.low).abs_upper()


class RangeFunction:
    """A formula in one variable, as a function from intervals to ranges."""

    def __init__(self, expr: Expr, variable: Symbol) -> None:
        self.expr, self.variable = expr, variable

    def __call__(self, interval: Range) -> Range:
        return self._of(self.expr, interval)

    def has_smooth_log(self, interval: Range) -> bool:
        """Whether nothing hides in the logarithm, though steep factors may nearly cancel."""
        return self._has_smooth_log(self.expr, interval)

    def _of(self, part: Expr, interval: Range) -> Range:
        return _compiled(part, self.variable)(interval)

    def _is_smooth(self, part: Expr, interval: Range) -> bool:
        found = self._of(part, interval)
        return found.hidden <= found.size.min(1) * arb(2) ** (ROUNDING_BITS - current_bits())

    def _has_smooth_log(self, factor: Expr, interval: Range) -> bool:
        if factor.is_Mul:
            return all(self._has_smooth_log(own, interval) for own in factor.args)
        if factor.is_Pow:
            base, exponent = factor.args
            return self._is_smooth(exponent, interval) and self._has_smooth_log(base, interval)
        # A function such as Phi is smooth in logs in its tail; where flat, it could hide a dip.
        has_log = factor.func in FUNCTIONS and FUNCTIONS[factor.func].log
        is_tail = has_log and self._of(factor, interval).size < 0.5
        if is_tail or isinstance(factor, SMOOTH_IN_LOGS):
            return all(self._is_smooth(argument, interval) for argument in factor.args)
        forms = factor, sympy.log(factor, evaluate=False)
        return any(self._is_smooth(form, interval) for form in forms)


def range_function(expr: Expr, variable: Symbol) -> RangeFunction | None:
    """Return the ranges of a formula; None if it holds a density that is known only at points."""
    is_pointwise = any(part.has(variable) for part in expr.atoms(Enclosable))
    return None if is_pointwise else RangeFunction(expr, variable)


@lru_cache(maxsize=1024)
def _compiled(expr: Expr, variable: Symbol) -> Callable[[Range], Range]:
    return compiled(expr, (variable,), _call, lambda ball: Range(ball, ball))


def _call(expr: Expr, variables: tuple[Symbol, ...]) -> Call[Range]:
    if expr.is_Add or expr.is_Mul:
        join = _sum if expr.is_Add else _product
        return lambda *parts: reduce(join, parts), expr.args
    if expr.is_Pow and expr.exp.has(*variables):
        exponent = sympy.Mul(expr.exp, sympy.log(expr.base, evaluate=False), evaluate=False)
        return partial(_monotone, arb.exp), [exponent]
    if isinstance(expr, sympy.log):
        return _logarithm(expr, variables)
    varying = {part: sympy.Dummy(real=True) for part in expr.args if part.has(*variables)}
    function = ball_function(expr.xreplace(varying), list(varying.values()))
    if len(varying) > 1 or isinstance(expr, WAVES):
        rule: Callable[..., Range] = _on_balls
    elif isinstance(expr, WITH_POLES):
        rule = _past_poles
    else:
        rule = _root if expr.is_Pow and not expr.exp.is_Integer else _monotone
    return partial(rule, function), list(varying)


def _logarithm(expr: Expr, variables: tuple[Symbol, ...]) -> Call[Range]:
    """Take log(a + b*exp(z)) as one function of z, since the two steep ones undo each other."""
    _, inner = expr.args[0].as_independent(*variables, as_Add=True)
    _, inner = inner.as_independent(*variables, as_Add=False)
    argument = inner.args[0] if isinstance(inner, (sympy.exp, sympy.cosh)) else expr.args[0]
    z = sympy.Dummy(real=True)
    return partial(_monotone, ball_function(expr.xreplace({argument: z}), [z])), [argument]


def _sum(a: Range, b: Range) -> Range:
    return Range(a.low + b.low, a.high + b.high, a.hidden + b.hidden)


def _product(a: Range, b: Range) -> Range:
    corners = a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high
    is_smooth = a.hidden is ZERO and b.hidden is ZERO
    hidden = ZERO if is_smooth else a.hidden * b.size + b.hidden * a.size
    return Range(reduce(arb.min, corners), reduce(arb.max, corners), hidden)


def _monotone(function: Callable[[arb], arb], z: Range) -> Range:
    """Apply a function that is monotone on each side of 0."""
    low, high = z.low.lower(), z.high.upper()
    values: list[arb] = []
    is_sharp = False
    for start, stop in [(low, ZERO), (ZERO, high)] if low < 0 < high else [(low, high)]:
        first, middle, last = function(start), function((start + stop) / 2), function(stop)
        values += [first, last]
        is_sharp = is_sharp or not 1 / SHARP < (last - middle) / (middle - first) < SHARP
    return _result(reduce(arb.min, values), reduce(arb.max, values), is_sharp, z)


def _root(function: Callable[[arb], arb], z: Range) -> Range:
    """Apply a fractional power, whose base is not negative although its bounds may be."""
    return _monotone(function, z._replace(low=z.low.lower().max(0)))


def _past_poles(function: Callable[[arb], arb], z: Range) -> Range:
    return _monotone(function, z) if z.low > 2 else _on_balls(function, z)


def _on_balls(function: Callable[..., arb], *arguments: Range) -> Range:
    """Apply a function that may turn anywhere."""
    ball = function(*(z.low.union(z.high) for z in arguments))
    is_sharp = not all(z.width < WAVE_STEP for z in arguments)
    return _result(ball.lower(), ball.upper(), is_sharp, *arguments)


def _result(low: arb, high: arb, is_sharp: bool, *arguments: Range) -> Range:
    """Return a function's range. If it bends gently, it hides the share that its arguments do."""
    found = Range(low, high)
    if not (low + high).is_finite():
        return Range(NAN, NAN, NAN)
    if is_sharp:
        return Range(low, high, found.width)
    shares = [z.hidden / z.width.max(z.hidden) for z in arguments if not z.hidden.is_zero()]
    return Range(low, high, (found.width * sum(shares)).abs_upper()) if shares else found
