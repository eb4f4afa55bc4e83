"""Detection for two multivariate normals: in formulas, or from the law of their log ratio."""

from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr, S

from .._exact import matrices
from .._exact.computed import NumericConstant, fingerprint
from .._exact.containers import in_each_case
from .._exact.forms import piecewise, power
from .._exact.quantities import (
    ONE,
    exp,
    from_expr,
    log,
    no_closed_form,
    sign,
    to_ball,
    to_expr,
    to_value,
)
from .._exact.special import Phi, PhiInverse
from .._numerics import arb, converge, current_bits, fmpq, precision, to_fraction
from .._numerics.caching import cached_property
from .._numerics.contour import Form, upper_tail
from .._numerics.roots import Bracket
from .._solvers.space.methods.pairs.ratio import LogRatio
from .._solvers.space.methods.pairs.spectra import Spectrum
from .._solvers.space.quadrics import lead
from .._solvers.space.reduction import by_support
from .._solvers.spec import ProblemSpec
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput
from .costs import without_loss
from .curves import SPREAD, traced
from .goals import EQUAL_ERRORS, Goal, straddle
from .results import ALPHA, Roc

MAX_FORMULA_DIMENSION = 12


def _are_apart(spec: ProblemSpec) -> bool:
    """Whether the classes lie on different flats, so that they are never confused."""
    if not all(isinstance(law, MultivariateNormal) for law in spec.classes):
        raise InvalidInput(
            "in several dimensions, detection is for two normal classes; reduce others to one statistic first"
        )
    return len(by_support(list(spec.classes))) > 1


def _ratio(spec: ProblemSpec) -> LogRatio:
    return LogRatio(
        *(law.reduced if law.free else MultivariateNormal([0], [[1]]) for law in spec.classes)
    )


def _computed(name: str, ratio: LogRatio, evaluate: Any, *details: Any) -> Expr:
    if (
        symbols := sympy.Tuple(*details).free_symbols
        | ratio.first.free_symbols
        | ratio.second.free_symbols
    ):
        raise no_closed_form(
            symbols, "with unequal covariances or costs this has no formula in symbols"
        )
    return NumericConstant(
        name, fingerprint(ratio.first.fingerprint, ratio.second.fingerprint, details), evaluate
    )


def find(spec: ProblemSpec, goal: Goal) -> dict[str, Any]:
    """Return the fields of the test that meets a goal. Its ``boundaries`` is one equation."""
    if _are_apart(spec):
        return _between_flats(spec, goal)
    ratio, null = _ratio(spec), spec.classes[0]
    flat = null.support(*spec.variables)
    if (goal.size + goal.weight).is_nonpositive:  # one risk is the greater under every test
        return _fields(spec, S.Infinity, (S.Zero, S.Zero, S.One), S.false, flat, S.false)
    if (1 - goal.size).is_nonpositive:
        return _fields(spec, S.Zero, (S.One, S.One, S.Zero), S.false, S.false, flat)
    if ratio.first == ratio.second:
        chance = (goal.size + goal.weight) / (1 + goal.weight)
        ties = {"tie_region": flat, "tie_probability": chance}
        return _fields(spec, S.One, (chance, chance, 1 - chance), S.false, S.false, S.false) | ties
    if ratio.shared and (goal == EQUAL_ERRORS or not goal.weight):
        distance = ratio.distance
        margin = -distance / 2 if goal.weight else PhiInverse(goal.size)
        level = -distance * margin - distance**2 / 2
        chances = Phi(margin), Phi(margin + distance), Phi(-margin - distance)
    else:
        search = _Search(ratio, goal)
        level, *found = (
            _computed(name, ratio, partial(search.reading, place), S(place), *goal)
            for place, name in enumerate(["LogThreshold", *["AtThreshold"] * 3])
        )
        chances = tuple(found)
    score = lead(ratio.second, ratio.first, ONE, [spec.variables[k] for k in null.free])
    sides = (kind(score, level, evaluate=False) for kind in (sympy.Eq, sympy.Le, sympy.Gt))
    return _fields(spec, sympy.exp(level), chances, *(flat & side for side in sides))


def _fields(
    spec: ProblemSpec, threshold: Expr, chances: tuple[Expr, ...], edge: Any, *regions: Any
) -> dict[str, Any]:
    named = dict(zip(("false_alarm", "detection", "miss"), chances))
    return named | {
        "threshold": threshold,
        "boundaries": edge,
        "regions": dict(zip(spec.labels, regions)),
        "tie_region": S.false,
    }


def _between_flats(spec: ProblemSpec, goal: Goal) -> dict[str, Any]:
    """Every signal is detected; a false alarm that is asked for can only be made by chance."""
    null, other = (law.support(*spec.variables) for law in spec.classes)
    thinner = len(spec.classes[0].free) <= len(spec.classes[1].free)
    null, other = (null, other & ~null) if thinner else (null & ~other, other)
    if goal.weight:  # the class with the greater risk is the least favourable
        level = S.Zero if goal.size.is_positive else S.Infinity if goal.size.is_negative else S.One
        return _fields(spec, level, (S.Zero, S.One, S.Zero), S.false, null, other)
    ties = {"tie_region": null, "tie_probability": goal.size}
    return _fields(spec, S.Zero, (goal.size, S.One, S.Zero), S.false, S.false, other) | ties


class _Search:
    """Finds the log threshold t at which a goal is met."""

    def __init__(self, ratio: LogRatio, goal: Goal) -> None:
        self.ratio, self.goal = ratio, goal

    def __reduce__(self) -> tuple[Any, ...]:
        return _Search, (self.ratio, self.goal)

    def probability(self, truth: int, side: int, level: fmpq) -> arb:
        return self.ratio.tail(truth, exp(level), side, self.ratio.spectrum(), to_ball)

    def excess(self, level: fmpq) -> arb:
        """Return something that falls as the level rises, and is 0 at the test sought."""
        return self.goal.log_excess(
            self.probability(0, 1, level), partial(self.probability, 1, -1, level)
        )

    @cached_property
    def bracket(self) -> tuple[fmpq, Bracket]:
        """A shift that keeps the root away from 0, and the bracket of the shifted root."""
        with precision(80):
            mean, variance = self.ratio.spectrum().log_ratio(0).derivatives(0)
            step = to_fraction(variance.sqrt())
            near = to_fraction(mean) + step / 7

        def too_many(level: fmpq) -> bool:
            return converge(partial(self.excess, level), 2, "the false alarm") > 0

        low, high = straddle(too_many, near, step)
        shift, width = 2 * low - high, high - low
        return shift, Bracket(
            lambda u: self.excess(to_fraction(u) + shift), width, 2 * width, False
        )

    def reading(self, place: int, bits: int) -> arb:
        """Enclose the log threshold, the false alarm, the detection or the miss; all are monotone in t."""
        shift, bracket = self.bracket

        def enclose() -> arb:
            level = bracket.ball() + shift
            if (
                place == 0
            ):  # symmetry can make it 0, which no precision shows; its exponential is still right
                return (
                    arb(0) if level.contains(0) and level.rad() < arb(2) ** -(bits + 16) else level
                )
            truth, side = ((0, 1), (1, 1), (1, -1))[place - 1]
            return self.probability(truth, side, bracket.low + shift).union(
                self.probability(truth, side, bracket.high + shift)
            )

        return converge(enclose, bits, "a number of this test")


def roc(spec: ProblemSpec) -> Roc:
    """Return the curve, from levels spread over the law of the log ratio under each class."""
    if _are_apart(spec):
        return Roc(spec, np.array([0.0, 0, 1]), np.array([0.0, 1, 1]), S.One)
    ratio = _ratio(spec)
    if ratio.first == ratio.second:
        return Roc(spec, np.array([0.0, 1]), np.array([0.0, 1]), ALPHA)
    formula = Phi(PhiInverse(ALPHA) + ratio.distance) if ratio.shared else None
    if symbols := ratio.first.free_symbols | ratio.second.free_symbols:
        if formula is None:
            raise no_closed_form(symbols, "with unequal covariances the ROC has no formula")
        return Roc(spec, None, None, formula)

    def point(t: float) -> tuple[float, ...]:
        cut = exp(to_value(t))
        return tuple(
            float(ratio.evaluate(partial(ratio.tail, truth, cut, 1), 30)) for truth in (0, 1)
        )

    with precision(80):
        laws = ratio.spectrum().log_ratio(0), -ratio.spectrum().swapped().log_ratio(0)
        moments = [[float(part) for part in law.derivatives(0)] for law in laws]
    levels = (
        mean + variance**0.5 * deviations for mean, variance in moments for deviations in SPREAD
    )
    false_alarm, detection = traced(point, levels)
    return Roc(spec, false_alarm, detection, formula)


def auc(spec: ProblemSpec) -> Expr:
    """Return the chance that a signal's log ratio exceeds a null's; the gap is a quadratic form too."""
    if _are_apart(spec):
        return S.One
    if (ratio := _ratio(spec)).shared:
        return Phi(ratio.distance / sympy.sqrt(2))
    return _computed("AUC", ratio, partial(ratio.evaluate, _area))


def _area(spectrum: Spectrum, convert: Any) -> arb:
    null, other = -spectrum.log_ratio(0), -spectrum.swapped().log_ratio(0)
    weights, dof, variances = (np.concatenate(pair) for pair in zip(null[:3], other[:3]))
    return upper_tail(
        Form(weights, dof, variances, null.offset + other.offset, null.bulk + other.bulk)
    )


def bound(spec: ProblemSpec, least: bool) -> Expr:
    """Return the integral of (q0 f0)**s * (q1 f1)**(1 - s) at its least over s, or else at s = 1/2."""
    floor, spec = without_loss(spec)
    if _are_apart(spec) or 0 in spec.priors:
        return floor
    rest = (_least if least else _at_half)(spec, _ratio(spec), tuple(map(to_expr, spec.priors)))
    return in_each_case(lambda value: floor + value, rest)


def _at_half(spec: ProblemSpec, ratio: LogRatio, priors: tuple[Expr, ...]) -> Expr:
    """In determinants, unless the numbers would be unreadable."""
    first, second = ratio.first, ratio.second
    if not spec.free_symbols and (
        first.dimension > MAX_FORMULA_DIMENSION or first.is_rounded or second.is_rounded
    ):
        return _computed("Bound", ratio, partial(_bound, ratio, priors, False), *priors, S.Half)
    middle, gap = (first.values[1] + second.values[1]) / 2, second.mean_values - first.mean_values
    square, volume = gap @ matrices.solve(middle, gap[:, None])[:, 0], matrices.determinant(middle)
    shapes = matrices.tidy(first.determinant * second.determinant / (volume * volume))
    return (
        power(priors[0] * priors[1], S.Half)
        * power(shapes, S.One / 4)
        * sympy.exp(matrices.tidy(square / -8))
    )


def _least(spec: ProblemSpec, ratio: LogRatio, priors: tuple[Expr, ...]) -> Expr:
    if not ratio.shared:
        return _computed("Bound", ratio, partial(_bound, ratio, priors, True), *priors)
    square, tilt = ratio.squared_distance, log(spec.priors[0] / spec.priors[1])
    if matrices.is_zero(tilt):
        return sympy.exp(matrices.tidy(square / -8)) * priors[0]
    if not spec.free_symbols and sign(square * square - 4 * tilt * tilt) <= 0:
        return sympy.Min(*priors)  # the least is at an end
    exponent = -to_expr(square) / 8 - to_expr(tilt) ** 2 / (2 * to_expr(square))
    inside = power(priors[0] * priors[1], S.Half) * sympy.exp(exponent)
    if not spec.free_symbols:
        return inside
    return piecewise(
        [(sympy.Min(*priors), to_expr(square) <= 2 * abs(to_expr(tilt))), (inside, True)]
    )


def _bound(ratio: LogRatio, priors: tuple[Expr, ...], least: bool, bits: int) -> arb:
    """Enclose q0 E exp(s X), with X the log of q1 f1/(q0 f0) under the null, at its least or at s = 1/2."""
    null, other = map(from_expr, priors)

    def value(spectrum: Spectrum, convert: Any) -> arb:
        form, s, low, high = (
            spectrum.log_ratio(convert(log(other / null))),
            convert(ONE / 2),
            0.0,
            1.0,
        )
        if least and (form.derivatives(0)[0] > 0 or form.derivatives(1)[0] < 0):
            return to_ball(null).min(to_ball(other))
        for _ in range(4 * current_bits() if least else 0):  # Newton's method on a convex function
            slope, curvature = form.derivatives(s)
            if not slope * slope / curvature > arb(2) ** -current_bits() or not (
                slope > 0 or slope < 0
            ):
                break
            low, high = (low, s) if slope > 0 else (s, high)
            s = target if low < (target := s - slope / curvature) < high else (low + high) / 2
            s = s if form.in_doubles else arb(s).mid()
        exponent = form.cumulant(np.array([s]))[0].real
        noise = (
            2.0**-50 * (1 + form.bulk + abs(form.offset))
            if form.in_doubles
            else arb(2) ** (4 - current_bits())
        )
        return to_ball(null) * (arb(exponent) + arb(0, noise)).exp()

    return ratio.evaluate(value, bits, stationary=True)
