"""Points at which the sign of a difference is proved, inside an interval and towards its ends."""

from typing import NamedTuple

from ..._exact.printing import in_brief
from ..._exact.quantities import ZERO, Value, rough_ball, to_ball
from ..._exact.zero import simplifies_to_zero
from ..._numerics import MAX_BITS, arb, precision, precisions, to_fraction
from ..._numerics.balls import magnitude
from ..._numerics.caching import cached_property
from ...errors import InvalidInput, Undecided
from ..bisection import SPLIT_FRACTIONS
from ..terms import Exponent
from .asymptotics import Asymptotics
from .difference import ScaledDifference
from .expansions import UNIT, Expansion, Unbounded, add, log_of_ratio

WORD = 64  # precisions rise by whole words, so that enclosed coefficients can be kept
SIGN_BITS = 24  # a value with fewer bits right is too near a root to bound the next interval
NEAR_END_BITS = 96  # beyond those that tell a point from a finite end
FINITE_END_ORDER, INFINITE_END_ORDER = 8, 2  # Taylor terms that are kept exact, so as to cancel
MAX_GROWTH = 64  # of the precision at one point, before the difference is suspected to be 0


class SignedPoint(NamedTuple):
    """An exact point, the proved sign there, and the precision that it took."""

    x: arb
    sign: int
    bits: int


class Identical(Exception):
    """The difference is 0 everywhere."""


def signed_point(difference: ScaledDifference, a: arb, b: arb, bits: int) -> SignedPoint:
    """Return a point near the middle of two others where the sign can be proved."""
    with precision(bits):
        shared_bits = magnitude(abs(a) + abs(b)) - magnitude(b - a)
    bits = max(bits, WORD * (1 + max(0, shared_bits + WORD // 2) // WORD))
    for working in precisions(bits, min(MAX_GROWTH * bits, 2 * MAX_BITS)):
        for fraction in SPLIT_FRACTIONS:
            with precision(bits - 16):  # so that the point is exact at the working precision
                x = (a + (b - a) * fraction).mid()
            with precision(working):
                value = difference.at(x)
            if value.rel_accuracy_bits() > SIGN_BITS and value != 0:
                return SignedPoint(x, 1 if value > 0 else -1, working)
    if not value.is_finite():
        raise InvalidInput(
            f"the formula is not real at x = {x.str(6, radius=False)}; give it a support"
        )
    equation = difference.equation
    if simplifies_to_zero(equation):
        raise Identical
    raise Undecided(f"{in_brief(equation)} cannot be told from 0 near {x.str(6)}")


class End:
    """One end of an interval: ``side`` is 1 for the upper and -1 for the lower.

    It is approached in a variable t that grows without bound: x is side*unit*t if the end is
    infinite, and otherwise ``value`` - side*unit/t.
    """

    def __init__(self, difference: ScaledDifference, value: Value, side: int) -> None:
        self.difference, self.value, self.side = difference, value, side
        self.is_finite, self.unit = type(value) is not float, difference.unit

    @cached_property
    def is_regular(self) -> bool:
        """Whether the difference is smooth and not 0 at a finite end, and so needs no expansion."""
        return self.is_finite and self._has_one_sign(to_ball(self.value))

    def _has_one_sign(self, x: arb) -> bool:
        pivot = self.difference.pivot(x.mid())
        series, has_one_sign = self.difference.around(x.mid(), x.rad(), 2, pivot)
        return has_one_sign and series[1].is_finite()

    def t_at(self, x: arb) -> arb:
        """Return t at a point."""
        if self.is_finite:
            return self.side * self.unit / (to_ball(self.value) - x)
        return self.side * x / self.unit

    def x_at(self, t: arb) -> arb:
        """Return the point at a value of t."""
        if self.is_finite:
            return to_ball(self.value) - self.side * self.unit / t
        return self.side * self.unit * t

    def keeps_sign(self, start: arb, near: arb, far: arb | None = None) -> bool:
        """Whether one sign is proved for t from ``near`` to ``far``, or on to the end.

        The term that is largest at the point ``start`` must outweigh those that oppose it.
        """
        if self.is_regular:
            return far is None and self._has_one_sign(start.union(to_ball(self.value)))
        difference, asymptotics = self.difference, self._asymptotics(near, far)
        try:
            if difference.is_ratio:
                return bool(asymptotics.sign(self._expanded(difference.exponents[0], asymptotics)))
            pivot = difference.pivot(start)
            ratios = [self._ratio(asymptotics, k, pivot) for k in range(len(difference.terms))]
        except Unbounded:
            return False
        bounded = [ratio for ratio in ratios if ratio is not None]
        total = sum(bounded)
        return total != 0 if len(bounded) == len(ratios) else total * difference.sides[pivot] > 0

    def keeps_sign_after_cancelling(self, near: arb) -> bool:
        """Whether one sign is proved from ``near`` on, where the leading terms cancel."""
        difference, asymptotics = self.difference, self._asymptotics(near, None)
        asymptotics.order = FINITE_END_ORDER if self.is_finite else INFINITE_END_ORDER
        parts = zip(difference.sides, difference.exponents, difference.terms)
        try:
            if difference.is_ratio:
                return bool(asymptotics.sign(asymptotics.exponent(difference.exponents[0])))
            terms = [asymptotics.term(own, side * term.kernel.factor) for side, own, term in parts]
            return bool(asymptotics.sign(add(*terms)))
        except (Unbounded, Undecided):
            return False

    def _asymptotics(self, near: arb, far: arb | None) -> Asymptotics:
        return Asymptotics(self.value, self.side, near, far, to_fraction(self.unit))

    def _expanded(self, exponent: Exponent, asymptotics: Asymptotics) -> Expansion:
        """Expand an exponent. Its constant is exact only if that could cancel, and is cheap."""
        if self.difference.is_ratio and not self.difference.needs_quadrature:
            return asymptotics.exponent(exponent)
        (constant, *rest), basis_functions = exponent
        varying = asymptotics.exponent(Exponent([ZERO, *rest], basis_functions))
        return add(varying, {UNIT: self.difference.constant(constant)})

    def _ratio(self, asymptotics: Asymptotics, index: int, pivot: int) -> arb | None:
        """Enclose a term over the pivot's size; None if it is unbounded but on the pivot's side."""
        difference = self.difference
        exponent: Expansion = {}
        if index != pivot:
            gap = difference.exponents[index].minus(difference.exponents[pivot])
            exponent = self._expanded(gap, asymptotics)
        ours = asymptotics.expand(difference.terms[index].kernel.factor)
        theirs = asymptotics.expand(difference.terms[pivot].kernel.factor)
        lead, unit = asymptotics.lead(ours), asymptotics.lead(theirs)
        bound = difference.sides[index] * asymptotics.range(ours, lead)
        try:
            return bound * asymptotics.exp_range(add(exponent, log_of_ratio(lead, unit)))
        except Unbounded:
            if bound * difference.sides[pivot] > 0:
                return None
            raise

    def bits_at(self, t: arb, least: int) -> int:
        """Return a precision that tells the point at t from the end."""
        if not self.is_finite:
            return least
        return max(least, NEAR_END_BITS + magnitude(rough_ball(self.value) * t / self.unit))

    def signed_point(self, t: arb, bits: int) -> SignedPoint:
        """Return a signed point a little beyond t."""
        bits = self.bits_at(t, bits)
        with precision(bits):
            inner, outer = self.x_at(t).mid(), self.x_at(t * 1.125).mid()
        return signed_point(self.difference, inner, outer, bits)
