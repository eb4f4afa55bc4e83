"""A test whose numbers were found in doubles, and so have only the digits that settled."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import sympy
from sympy import Expr, Rational, S

from .._exact.computed import NumericConstant
from .._exact.quantities import ONE, from_expr, less
from .._numerics import arb, enclose, precision, to_fraction
from .._solvers.space.methods.method import settled
from .._solvers.spec import ProblemSpec
from ..errors import Undecided
from .goals import Target
from .results import Test

WORKING_BITS = 128


class RoundedTest(NamedTuple):
    """A threshold on f1/f0, the test's probabilities, and that of an alarm on a tie."""

    threshold: arb
    false_alarm: arb
    detection: arb
    miss: arb
    tie_probability: arb | None = None

    def as_test(
        self,
        spec: ProblemSpec,
        goal: Target,
        sides_at: Callable[[Expr], tuple[Expr, Expr]],
        exact_threshold: Expr | None = None,
    ) -> Test:
        """Return the test, given the two formulas that it compares at a threshold."""
        key = spec.fingerprint(goal.size, goal.weight)
        threshold = as_number("Threshold", self.threshold, key)
        if exact_threshold is not None:
            threshold = exact_threshold
        false_alarm, detection, miss, on_tie = (
            S.Zero if ball is None else as_number("AtThreshold", ball, f"{key}{index}")
            for index, ball in enumerate(self[1:])
        )
        sides = sides_at(threshold)
        boundary, alarm = sympy.Eq(*sides, evaluate=False), sympy.Gt(*sides, evaluate=False)
        has_tie = self.tie_probability is not None
        quiet = (sympy.Lt if has_tie else sympy.Le)(*sides, evaluate=False)
        regions = dict(zip(spec.labels, (quiet, alarm)))
        tie = boundary if has_tie else S.false
        return Test(spec, threshold, false_alarm, detection, miss, boundary, regions, tie, on_tie)


def at_an_end(goal: Target, null: arb, other: arb) -> RoundedTest | None:
    """Return the test with a threshold of 0 or infinity, if chance must act where a class is alone.

    ``null`` and ``other`` are the probabilities, under each class, of where both have mass.
    """
    size, weight = enclose(goal.size), enclose(goal.weight)
    if not size < null:
        if not null < 1 and less(from_expr(goal.size), ONE):
            raise Undecided("the false alarm is within rounding of 1; ask for a less extreme rate")
        chance = ((size - null) / (1 - null)).min(arb(1)) if null < 1 else arb(0)
        return RoundedTest(arb(0), size.min(arb(1)), arb(1), arb(0), snapped(chance))
    if not size + weight * other > 0:
        miss = (-size / weight).min(arb(1))
        chance = (1 - miss) / (1 - other) if other < 1 else arb(0)
        return RoundedTest(arb.pos_inf(), arb(0), 1 - miss, miss, snapped(chance))
    return None


def snapped(chance: arb) -> arb:
    """Return a probability that cannot be told from 0 or 1 as just that."""
    return next((arb(end) for end in (0, 1) if chance.contains(end)), chance)


def weighted_densities(null: Expr, other: Expr, threshold: Expr) -> tuple[Expr, Expr]:
    """Return f1 and the threshold times f0. An infinite threshold compares 0 with f0."""
    if threshold.is_infinite:
        return S.Zero, null
    return other, sympy.Mul(threshold, null, evaluate=False) if threshold else S.Zero


def as_number(name: str, ball: arb, key: str) -> Expr:
    """Return a ball as a number of which ``N`` gives the digits that settled."""
    if not ball.is_finite() and ball > 0:
        return S.Infinity
    middle, radius = (Rational(str(to_fraction(part))) for part in (ball.mid(), ball.rad()))
    if radius == 0:
        return middle
    return NumericConstant(name, key, partial(_digits_of, middle, radius))


def _digits_of(middle: Rational, radius: Rational, bits: int) -> arb:
    with precision(WORKING_BITS):
        return settled(enclose(middle) + arb(0, enclose(radius)), bits, "these classes")
