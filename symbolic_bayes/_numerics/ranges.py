"""The range of a formula over an interval, and how much of it a few samples there could miss.

A ball is no use on a wide interval, as that of exp(x) or x**4 soon reaches below 0. So a range is
kept by its two ends, and a monotone function is evaluated at those. The ends are proved, and the
search for boundaries rests on them. The rest serves quadrature, and is a rule of thumb.

Sums and products of smooth parts are smooth. A spike, a dip or a step can only come from a function
that bends sharply over the range of its argument. All the variation of such a function is counted
as ``hidden``, however small, and is carried through the rest of the formula.
"""

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import NamedTuple

import sympy
from flint import arb, arb_poly
from sympy import Expr, Symbol

from .balls import NAN, current_bits
from .enclosure import Call, Enclosable, ball_function, compiled, one_less_exp_argument
from .functions import FUNCTIONS

# A function bends sharply if it changes so many times as much over one half of an interval as over
# the other. Short of that, samples miss at most a few of the guard bits.
SHARP = 100
ROUNDING_BITS = 40  # of the working precision; variation in these is no peak
WAVE_STEP = 4  # a wave is followed by samples that are nearer than this in its argument
# These are monotone in any one argument, once that is above 2 and no other is negative.
WITH_POLES = sympy.gamma, sympy.loggamma, sympy.factorial, sympy.polygamma, sympy.beta
# However steep these are, their logarithms are as smooth as their arguments.
SMOOTH_IN_LOGS = sympy.exp, sympy.gamma, sympy.besseli, sympy.besselk
ZERO = arb(0)
ARGUMENT = sympy.Dummy(real=True)  # one for all formulas, so that each function is compiled once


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

    def plus(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.high + other.high, self.hidden + other.hidden)

    def scaled(self, factor: arb) -> "Range":
        first, second = self.low * factor, self.high * factor
        return Range(first.min(second), first.max(second), self.hidden * abs(factor))

    def times(self, other: "Range") -> "Range":
        (a, b, ours), (c, d, theirs) = self, other
        corners = a * c, a * d, b * c, b * d
        is_smooth = ours is ZERO and theirs is ZERO
        hidden = ZERO if is_smooth else ours * other.size + theirs * self.size
        return Range(reduce(arb.min, corners), reduce(arb.max, corners), hidden)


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
        if any(self._is_smooth(form, interval) for form in forms):
            return True
        if not factor.is_Add:
            return False
        largest = max(factor.args, key=lambda term: self._of(term, interval).size.mid())
        shares = _divided(factor, largest)
        return self._is_smooth(shares, interval) and self._has_smooth_log(largest, interval)


@lru_cache(maxsize=256)
def _divided(terms: Expr, largest: Expr) -> Expr:
    """Return a sum over one of its terms, with the exponentials that nearly cancel joined."""
    return sympy.Add(*(sympy.powsimp(term / largest, combine="exp") for term in terms.args))


def range_function(expr: Expr, variable: Symbol) -> RangeFunction | None:
    """Return the ranges of a formula; None if it holds a density that is known only at points."""
    is_pointwise = any(part.has(variable) for part in expr.atoms(Enclosable))
    return None if is_pointwise else RangeFunction(expr, variable)


def polynomial_range(polynomial: arb_poly, interval: Range) -> Range:
    """Bound a polynomial between two exact points, in the distance from the one nearer 0."""
    near, far = sorted((interval.low, interval.high), key=abs)
    low = high = ZERO
    for coefficient in reversed(polynomial(arb_poly([near, far - near])).coeffs()):
        low, high = coefficient + low.min(0), coefficient + high.max(0)  # Horner's rule on [0, 1]
    return Range(low, high)


@lru_cache(maxsize=1024)
def _compiled(expr: Expr, variable: Symbol) -> Callable[[Range], Range]:
    return compiled(expr, (variable,), _call, lambda ball: Range(ball, ball))


def _call(expr: Expr, variables: tuple[Symbol, ...]) -> Call[Range]:
    exponent = one_less_exp_argument(expr)
    if exponent is not None:  # as a sum it would cancel near 0
        return partial(_monotone, lambda z: -z.expm1()), [exponent]
    if expr.is_Add or expr.is_Mul:
        join = Range.plus if expr.is_Add else Range.times
        return lambda *parts: reduce(join, parts), expr.args
    if expr.is_Pow and expr.exp.has(*variables):
        exponent = sympy.Mul(expr.exp, sympy.log(expr.base, evaluate=False), evaluate=False)
        return partial(_monotone, arb.exp), [exponent]
    if isinstance(expr, sympy.log):
        return _logarithm(expr, variables)
    varying = list(dict.fromkeys(part for part in expr.args if part.has(*variables)))
    names = [ARGUMENT, *(sympy.Dummy(real=True) for _ in varying[1:])]
    function = ball_function(expr.xreplace(dict(zip(varying, names))), names)
    return partial(_rule(expr, variables), function), varying


def _rule(expr: Expr, variables: tuple[Symbol, ...]) -> Callable[..., Range]:
    """Return how to bound a function or a power, by what is known of its shape."""
    if expr.is_Pow:
        return _monotone if expr.exp.is_Integer else _root
    constants = [part for part in expr.args if not part.has(*variables)]
    if len(expr.args) - len(constants) > 1:
        return _on_balls
    if isinstance(expr, sympy.Max | sympy.Min | sympy.Heaviside | sympy.LambertW):
        return _monotone
    has_poles = isinstance(expr, WITH_POLES) or (isinstance(expr, sympy.zeta) and not constants)
    if has_poles and all(part.is_nonnegative for part in constants):
        return _past_poles
    if not expr.args[-1].has(*variables):
        return _on_balls
    if isinstance(expr, sympy.besseli):
        return _monotone if expr.order.is_nonnegative or expr.order.is_integer else _on_balls
    return _monotone if expr.func in FUNCTIONS and FUNCTIONS[expr.func].monotone else _on_balls


def _logarithm(expr: Expr, variables: tuple[Symbol, ...]) -> Call[Range]:
    """Take log(a + b*exp(z)) as one function of z, since the two steep ones undo each other."""
    _, inner = expr.args[0].as_independent(*variables, as_Add=True)
    _, inner = inner.as_independent(*variables, as_Add=False)
    argument = inner.args[0] if isinstance(inner, (sympy.exp, sympy.cosh)) else expr.args[0]
    function = ball_function(expr.xreplace({argument: ARGUMENT}), [ARGUMENT])
    return partial(_monotone, function), [argument]


def _monotone(function: Callable[[arb], arb], z: Range) -> Range:
    """Apply a function that is monotone on each side of 0."""
    low, high = z.low.lower(), z.high.upper()
    if low.is_nan() or high.is_nan():  # of which Arb's acos would be pi
        return _on_balls(function, z)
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
