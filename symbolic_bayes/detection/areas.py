"""The area under a ROC that has no formula, to any precision. Its digits come from convergence."""

import bisect
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise, product

import sympy
from sympy import Expr

from ..certified import arb, ball_function, current_bits, fmpq, precision, to_fraction
from ..certified.quadrature import integrate
from ..certified.roots import Bracket
from ..crossings.formulas import signs_of, terms_of
from ..crossings.terms import Exponent, Kernel, Term, X, log_ratio, shown
from ..errors import Undecided
from ..setting import Setting
from ..symbolic.nodes import Area, Constant
from ..symbolic.quantities import INFINITY, ONE, ZERO, Value, rough_ball, to_ball, to_expr
from .levels import common_cells, flat_level

MAX_VALUES = 200_000
FLAT = Exponent([ZERO], {})


class AreaUnderCurve(Constant):
    """The AUC of a setting's two classes."""

    __slots__ = ()

    def _ball(self) -> arb:
        (setting,) = self.parts
        return _by_sorting(setting) if setting.classes[0].discrete else _by_integral(setting)

    def _shown(self) -> Expr:
        return sympy.Function("AUC")(self.evalf(8))


def values_with_mass(setting: Setting) -> Iterator[tuple[arb, arb]]:
    """Yield the two probabilities of each whole number, until what is left is below the working precision."""
    small, count = arb(2) ** -(current_bits() + 8), 0
    for low, high, *terms in common_cells(setting):
        chances = [ball_function(shown(own), [X]) for own in terms]
        for k in range(int(low), int(low) + MAX_VALUES + 1 if type(high) is float else int(high)):
            if (count := count + 1) > MAX_VALUES:
                raise Undecided(f"the classes spread over more than {MAX_VALUES} values; use continuous ones")
            pair = chances[0](arb(k)), chances[1](arb(k))
            yield pair
            if (
                count % 32 == 0
                and sum(pair) < small
                and all(rough_ball(part.mass(fmpq(k), INFINITY)) < small for part in setting.classes)
            ):
                return


def _by_sorting(setting: Setting) -> arb:
    pairs = sorted(values_with_mass(setting), key=lambda pair: (pair[0] / sum(pair)).mid())
    height, area = arb(0), arb(0, arb(2) ** -current_bits())
    for width, rise in pairs:
        area, height = area + width * (height + rise / 2), height + rise
    return area


def _by_integral(setting: Setting) -> arb:
    """1 - AUC is half the integral of false_alarm(level)**2 over all levels, whichever class is the null."""
    null = setting.classes[0].terms[0].kernel
    if to_expr(setting.classes[0].mass((null.landmarks() or [fmpq(0)])[0], INFINITY)).has(Area):
        setting = replace(setting, classes=setting.classes[::-1])
    bits = current_bits()
    with precision(2 * bits + 64):
        slopes, flats = [], []
        for low, high, ours, theirs in common_cells(setting):
            if ours and theirs and (level := flat_level(low, high, ours, theirs)) is not None:
                flats.append((to_ball(level).log().mid(), to_ball(setting.classes[0].mass(low, high))))
            elif ours and theirs:
                slopes += _slopes(setting, low, high, ours, theirs, bits)
    levels = [level for level, _ in flats] + [
        level for slope in slopes for level in (slope.levels[0], slope.levels[-1])
    ]
    marks = [arb(0)]
    for level in levels:
        if abs(level) < 10**9 and all(abs(level - mark) > arb(2) ** -bits for mark in marks):
            marks.append(level)

    def integrand(t: arb) -> arb:
        t = t.mid()
        alarm = sum((mass for level, mass in flats if level > t), arb(0)) + sum(
            slope.above(t) for slope in slopes
        )
        return alarm * alarm * t.exp() / 2 if alarm != 0 else arb(0)

    return 1 - _over_levels(integrand, sorted(marks))


def _over_levels(function: Callable[[arb], arb], marks: list[arb]) -> arb:
    """Integrate over the line in a variable that slows at each mark, and so smooths a square root there."""

    def slowed(u: arb) -> arb:
        place = bisect.bisect(range(len(marks)), u.mid()) - 1
        s = u - max(place, 0)
        if place in (-1, len(marks) - 1):
            return function(marks[max(place, 0)] + s * abs(s)) * 2 * abs(s)
        width = marks[place + 1] - marks[place]
        return function(marks[place] + width * s * s * (3 - 2 * s)) * width * 6 * s * (1 - s)

    return integrate(slowed, [arb.neg_inf, *(arb(place).mid for place in range(len(marks))), arb.pos_inf])


def _slopes(
    setting: Setting, low: Value, high: Value, null: list[Term], other: list[Term], bits: int
) -> list["_Slope"]:
    """Cut a stretch at the turning points of the ratio."""
    if len(null) == len(other) == 1 and null[0].kernel.factor == 1 == other[0].kernel.factor:
        ratio = log_ratio(other[0], null[0]).expr()
    else:
        ratio = sympy.log(shown(other)) - sympy.log(shown(null))
    rise = [term for pair in product(null, other) for term in _rise(*pair, low, high)]
    turns = signs_of(rise, low, high).points
    return [_Slope(setting, ratio, *ends, bits) for ends in pairwise([low, *turns, high])]


def _rise(first: Term, second: Term, low: Value, high: Value) -> Iterator[Term]:
    """Yield the terms of f*g' - f'*g, for two terms f and g, without multiplying out their exponentials."""
    f, g = first.kernel, second.kernel
    slope = g.exponent.minus(f.exponent).expr().diff(X)
    front = slope * f.factor * g.factor + f.factor * g.factor.diff(X) - f.factor.diff(X) * g.factor
    inverse = FLAT.minus(f.exponent).minus(g.exponent)
    size = first.weight * f.scale * f.norm * second.weight * g.scale * g.norm
    if front.has(X) and front.is_polynomial(X):  # as a factor, its roots do not cut the stretch
        terms = [Term(ONE, Kernel(ONE, ONE, FLAT, front, low, high, lambda: front))]
    else:
        terms = terms_of(front, low, high)
    for weight, kernel in terms:
        yield Term(size * weight, replace(kernel, exponent=kernel.exponent.minus(inverse)))


class _Slope:
    """A stretch on which the log ratio is monotone, with a table of it that reaches close to both ends."""

    def __init__(self, setting: Setting, ratio: Expr, low: Value, high: Value, bits: int) -> None:
        self.mass, self.ratio = setting.classes[0].mass, ball_function(ratio, [X])
        a, b = to_ball(low).mid(), to_ball(high).mid()
        steps = [arb(2) ** k for k in range(-bits - 24, bits + 25)]
        if a.is_finite() and b.is_finite():
            points = [a + (b - a) * step / (1 + step) for step in steps]
        elif a.is_finite() or b.is_finite():
            points = [a + step for step in steps] if a.is_finite() else [b - step for step in reversed(steps)]
        else:
            points = [step - 1 / step + 0.001 for step in steps]
        table = [(self.ratio(point.mid()).mid(), to_fraction(point)) for point in points]
        self.rising = table[0][0] < table[-1][0]
        self.levels, self.points = zip(*table[:: 1 if self.rising else -1])
        self.low, self.high = low, high

    def above(self, t: arb) -> arb:
        """Return the null's mass on the part where the log ratio exceeds t."""
        place = bisect.bisect(self.levels, t)
        if place in (0, len(self.levels)):
            return arb(0) if place else to_ball(self.mass(self.low, self.high))
        low, high = sorted(self.points[place - 1 : place + 1])
        cut = to_fraction(Bracket(lambda x: self.ratio(x) - t, low, high, self.rising).ball())
        return to_ball(self.mass(cut, self.high) if self.rising else self.mass(self.low, cut))
