"""The one type behind the affinity and the bounds of Bhattacharyya and Chernoff."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import sympy
from sympy import Expr, S

from ..._exact.computed import NumericConstant, fingerprint
from ..._exact.forms import power
from ..._exact.quantities import ONE, no_closed_form
from ..._numerics import EPSILON, arb, enclose, fmpq, has_bits, precision, precisions, to_fraction
from ..._numerics.caching import cached_property
from ..._numerics.ladder import LEAST_BITS, SPARE_BITS
from ..._numerics.roots import Real, find_root
from ..._solvers.space.hellinger.coordinate import Moments
from ..._solvers.space.hellinger.product import ProductRatio, differing_pairs, ratio_of
from ...distributions.distribution import Distribution
from ...errors import TooFewDigits, Undecided

Weights = tuple[Expr, Expr]  # of two classes; both are positive
GUARD_BITS = 12
SLOPE_ERROR = 100  # times that of log H in doubles, which can be measured


def within_reach(ratio: ProductRatio | None) -> ProductRatio:
    """Return the law of a log ratio, or say why there is none."""
    if ratio is None:
        raise TooFewDigits(
            "these coordinates are too many, or a density is too slow to evaluate; "
            "use fewer, or bhattacharyya_bound"
        )
    return ratio


class HellingerTransform(ABC):
    """H(s), the integral of the product of f_i**s_i, for exponents that add to 1 (Le Cam, 1986).

    Use it at the base precision, and within a case split if there are symbols.
    """

    def __init__(self, classes: Sequence[Distribution]) -> None:
        self.classes = classes

    @abstractmethod
    def affinity_formula(self) -> Expr | None:
        """Return H at equal exponents, if it has a formula."""

    @abstractmethod
    def least_formula(self, weights: Weights) -> Expr | None:
        """Return ``least``, if it has a formula."""

    @abstractmethod
    def enclose(self, exponents: Sequence[fmpq], bits: int) -> arb:
        """Return H to so many bits."""

    @cached_property
    def product_ratio(self) -> ProductRatio | None:
        """The law of the log ratio of two classes, if doubles can follow it."""
        return ratio_of(differing_pairs(self.classes))

    def moments(self, s: float) -> Moments:
        """Return log H(1 - s, s) and two derivatives in doubles, or raise ``TooFewDigits``.

        They come from the transform that is inverted for the error of such classes.
        """
        return within_reach(self.product_ratio).moments(s)

    def affinity(self) -> Expr:
        """Return H at equal exponents, which is Matusita's (1967) affinity."""
        formula = self.affinity_formula()
        if formula is not None:
            return formula
        return self._number("Affinity", partial(self._enclose_affinity, S.One))

    def at_half(self, weights: Weights) -> Expr:
        """Return the integral of sqrt(w0 f0 w1 f1)."""
        front = power(sympy.factor_terms(weights[0] * weights[1]), S.Half)
        formula = self.affinity_formula()
        if formula is not None or front.free_symbols:
            return front * (self.affinity() if formula is None else formula)
        return self._number("Bound", partial(self._enclose_affinity, front), front)

    def least(self, weights: Weights) -> Expr:
        """Return the least of w0**(1 - s) * w1**s * H(1 - s, s), over 0 <= s <= 1."""
        formula = self.least_formula(weights)
        if formula is not None:
            return formula
        return self._number("Bound", partial(self._enclose_least, weights), *weights)

    def _number(self, name: str, evaluate: Callable[[int], arb], *details: Expr) -> Expr:
        symbols = sympy.Tuple(*details).free_symbols.union(*(c.free_symbols for c in self.classes))
        if symbols:
            raise no_closed_form(symbols, f"this {name.lower()} has no formula")
        key = fingerprint([law.fingerprint for law in self.classes], details)
        return NumericConstant(name, key, evaluate)

    def _enclose_affinity(self, factor: Expr, bits: int) -> arb:
        count = len(self.classes)
        with precision(LEAST_BITS + bits):
            return enclose(factor) * self.enclose([ONE / count] * count, bits)

    def _weighted(self, weights: Weights, s: arb, bits: int) -> tuple[arb, arb]:
        """Return H(1 - s, s), and the same with the weights."""
        exponent = to_fraction(s)
        value = self.enclose([1 - exponent, exponent], bits)
        null, other = map(enclose, weights)
        return value, value * null * (other / null) ** arb(exponent)

    def _enclose_least(self, weights: Weights, bits: int) -> arb:
        guess = None
        with suppress(TooFewDigits):
            guess, ball = self._least_by_moments(weights, bits)
            if has_bits(ball, bits):
                return ball
        for step_bits in precisions(bits // 2 + GUARD_BITS):  # a sharp least needs a shorter step
            with precision(bits + 2 * step_bits):
                ball = self._least_by_differences(weights, bits, step_bits, guess)
            if has_bits(ball, bits):
                return ball
        raise Undecided("the exponent of Chernoff's bound did not settle; use bhattacharyya_bound")

    def _least_by_moments(self, weights: Weights, bits: int) -> tuple[float, arb]:
        """Place the least in doubles. The value is stationary there, so it has twice the bits."""
        with precision(LEAST_BITS + bits):
            level = float(enclose(weights[0] / weights[1]).log())
            s = _least_at(lambda s: self.moments(s).mean - level, 0.0, 1.0)
            log_value, mean, variance = self.moments(s)
            value, bound = self._weighted(weights, arb(s), bits + SPARE_BITS)
            missed = abs(float(value.mid().log()) - log_value)
            error = SLOPE_ERROR * (missed + EPSILON * (1 + abs(log_value) + abs(level)))
            slope = abs(mean - level)
            if s in (0, 1) and slope > error:
                return s, bound
            slope += error
            return s, bound * arb(1, slope * slope / max(variance, slope))

    def _least_by_differences(
        self, weights: Weights, bits: int, step_bits: int, guess: float | None
    ) -> arb:
        """Place the least to within a step. By convexity, that costs about a second difference."""
        step, logs = arb(2) ** -step_bits, dict[arb, arb]()

        def log_bound(s: arb) -> arb:
            if (s := s.mid()) not in logs:
                logs[s] = self._weighted(weights, s, bits + step_bits)[1].log()
            return logs[s]

        def slope(s: arb) -> arb:
            low = s.min(1 - step)
            return ((log_bound(low + step) - log_bound(low)) / step).mid()

        if guess is None or guess in (0, 1):
            _least_at(slope, arb(0), arb(1), step_bits)
        else:
            curvature = arb(self.moments(guess).variance)
            find_root(
                slope,
                arb(0),
                arb(1),
                rising=True,
                bits=step_bits,
                floor=1,
                start=arb(guess),
                slope=lambda s: curvature,
            )
        # The last bracket stays wide if a slope is 0, so take the least value that was met.
        best = min(logs, key=lambda s: logs[s].mid())
        middle = best.max(step).min(1 - step)
        bend = log_bound(middle - step) - 2 * log_bound(middle) + log_bound(middle + step)
        return (logs[best] + arb(0, 8 * abs(bend))).exp()


def _least_at(
    slope: Callable[[Real], Real], low: Real, high: Real, bits: int | None = None
) -> Real:
    """Return where a convex function is least between two ends, from its slope."""
    if not slope(low) < 0:
        return low
    if not slope(high) > 0:
        return high
    return find_root(slope, low, high, rising=True, bits=bits, floor=1)
