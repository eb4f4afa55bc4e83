"""Write a first-order bound on the rounding error of a tape as lines of Python.

Errors are in units of ``EPSILON``. What does not depend on the point, as in a product or a sum of
positive terms, is added up here and costs nothing later. The rest sees the values only through
three functions: ``largest`` of absolute values, and ``greatest`` and ``least`` of values that are
not negative. The bound grows with the first two and falls with the third. So the same lines bound
one point, given ``abs``, and a whole array at the cost of a few floats, given its extremes.

The bound assumes that nothing overflows or underflows. The error of each function and the slopes of
the tails are those of the running bound in ``inexact``, which assumes nothing and is slower.
"""

import math
from functools import cache

from sympy import Mul, S

from .._exact.special import GammaP, GammaQ, Phi
from .._numerics import EPSILON
from . import inexact
from .error_terms import ErrorTerms, total
from .plain_source import ABSOLUTES, CEILINGS, EXPS, FLOORS, LOGS, POWERS, TAILS, PlainSource
from .rounding import compares_decimals, error_of_call
from .tape import TapeStep

ELEMENTARY = inexact.ELEMENTARY_ERROR / EPSILON
ARGUMENT = inexact.ARGUMENT_ERROR / EPSILON
# A first-order bound needs each relative change to be small. With this weight in the bound, one
# beyond 1e-4 exceeds a tolerance of 1e-12, however little its value matters to the result.
CHANGE_WEIGHT = 1e-8
LEAST_TAIL = 1e-150  # a smaller tail is raised to this, so that products with it do not underflow


class BoundSource:
    """The ``lines`` for a bound on the relative error of one value of a ``PlainSource``."""

    def __init__(self, plain: PlainSource) -> None:
        self.plain = plain
        self.lines: dict[str, str] = {}
        self._changes = ErrorTerms()
        self._relative, self._absolute = cache(self._relative_of), cache(self._absolute_of)
        self._has_fixed_error = cache(self._is_well_conditioned)

    def bound(self, position: int) -> ErrorTerms:
        """Return the bound. That of a condition is small only if its truth is sure."""
        relative = self._relative(position)
        return relative + CHANGE_WEIGHT * self._changes

    def _line(self, text: str) -> ErrorTerms:
        return ErrorTerms.of(self.lines.setdefault(text, f"e{len(self.lines)}"))

    def _times(self, a: ErrorTerms, b: ErrorTerms) -> ErrorTerms:
        if not a.weights:
            return a.number * b
        if not b.weights:
            return b.number * a
        (first, left), (second, right) = a.factored(), b.factored()
        return first * second * self._line(f"({left}) * ({right})")

    def _named(self, error: ErrorTerms) -> ErrorTerms:
        """Return a sum under one name, so that it is added up once."""
        return self._line(str(error)) if len(error.weights) > 1 else error

    def _small(self, change: ErrorTerms) -> ErrorTerms:
        """Return a relative change, and insist that it is small."""
        change = self._named(change)
        self._changes += change
        return change

    def _largest(self, text: str, is_positive: bool = False) -> ErrorTerms:
        return self._line(f"greatest({text})" if is_positive else f"largest({text})")

    def _size(self, position: int) -> ErrorTerms:
        if position in self.plain.constants:
            return ErrorTerms(abs(float(self.plain.constants[position].value)))
        factor, rest = self.plain.without_factor(position)
        if rest != position:
            return abs(factor) * self._size(rest)
        step = self.plain.steps.get(position)
        if step and step.node.is_Pow and step.node.exp == 2:
            return self._times(self._size(step.inputs[0]), self._size(step.inputs[0]))
        if step and step.node.is_Pow and step.node.exp == -1:
            return self._inverse_size(step.inputs[0])
        return self._largest(self.plain.value(position), self.plain.signs[position] > 0)

    def _inverse_size(self, position: int) -> ErrorTerms:
        name = self.plain.value(position)
        size = name if self.plain.signs[position] > 0 else f"abs({name})"
        return self._line(f"1.0 / least({size})")

    def _is_well_conditioned(self, position: int) -> bool:
        """Whether the relative error has one bound for all points."""
        step = self.plain.steps.get(position)
        if step is None:
            return True
        if step.node.is_Add:
            keeps_digits = self.plain.signs[position] != 0
        elif step.node.is_Pow:
            keeps_digits = step.node.exp.is_Integer or step.node.exp == S.Half
        else:
            keeps_digits = step.node.is_Mul or step.node.func in ABSOLUTES
        return keeps_digits and all(map(self._has_fixed_error, step.inputs))

    def _is_known_absolutely(self, position: int) -> bool:
        """Whether the value may pass through 0 with an error that does not vanish there."""
        if self._has_fixed_error(position):
            return False
        step = self.plain.steps[position]
        node = step.node
        if node.is_Mul or (node.is_Pow and node.exp == 2) or node.func in ABSOLUTES:
            return any(map(self._is_known_absolutely, step.inputs))
        return node.is_Add or node.func in LOGS

    # Absolute errors

    def _absolute_of(self, position: int) -> ErrorTerms:
        if not self._is_known_absolutely(position):
            return self._times(self._relative(position), self._size(position))
        step = self.plain.steps[position]
        node, first = step.node, step.inputs[0]
        if node.is_Add:
            rounded = [position] if len(step.inputs) == 2 else step.inputs
            rounding = (len(step.inputs) - 1) * total(map(self._size, rounded))
            return self._named(total(map(self._absolute, step.inputs)) + rounding)
        if node.is_Mul:
            return self._absolute_of_product(step)
        if node.is_Pow:
            error = self._absolute(first)
            change = self._times(2 * self._size(first) + EPSILON * error, error)
            return change + self._size(position)
        if node.func in LOGS:
            return self._relative(first) + ELEMENTARY * self._size(position)
        return self._absolute(first)

    def _absolute_of_product(self, step: TapeStep) -> ErrorTerms:
        a, b = sorted(step.inputs, key=self._is_known_absolutely)
        from_b = self._times(self._size(a), self._absolute(b))
        rounding = self._rounding_of_product(step)
        if not self._is_known_absolutely(a):
            return from_b + self._times(self._relative(a) + rounding, self._size(step.output))
        from_a = self._times(self._size(b) + EPSILON * self._absolute(b), self._absolute(a))
        return from_a + from_b + self._size(step.output)

    def _rounding_of_product(self, step: TapeStep) -> float:
        factor, rest = self.plain.without_factor(step.output)
        return 0.0 if rest != step.output and abs(math.frexp(factor)[0]) == 0.5 else 1.0

    # Relative errors

    def _relative_of(self, position: int) -> ErrorTerms:
        if position in self.plain.constants:
            return ErrorTerms(self.plain.constants[position].relative / EPSILON)
        if position not in self.plain.steps:
            return ErrorTerms(1.0)  # a variable stands for its shortest decimal
        step = self.plain.steps[position]
        node, first = step.node, step.inputs[0]
        if node.is_Add:
            return self._of_sum(step)
        if node.is_Mul:
            return total(map(self._relative, step.inputs)) + self._rounding_of_product(step)
        if node.is_Relational:
            return self._of_comparison(step)
        if node.func in EXPS:
            return self._small(self._absolute(first)) + ELEMENTARY
        if node.func in LOGS:
            change = self._times(self._relative(first), self._inverse_size(position))
            return self._small(change) + ELEMENTARY
        if node.func in POWERS:
            return self._of_power(step)
        if node.func in (*FLOORS, *CEILINGS):
            return self._of_step(step)
        if node.func is Phi:
            return self._of_tail(step, self._change_of_normal_tail(first))
        if node.func in (GammaP, GammaQ):
            return self._of_tail(step, self._change_of_gamma_tail(*step.inputs))
        return total(map(self._relative, step.inputs))  # abs, "and", "or" or a choice of cases

    def _of_sum(self, step: TapeStep) -> ErrorTerms:
        """A term passes on its relative error in proportion to its share of the sum."""
        has_one_sign = self.plain.signs[step.output] != 0
        partial_sums = len(step.inputs) - 2
        fixed, change, absolute = 0.0, ErrorTerms(), ErrorTerms()
        for term in step.inputs:
            if self._is_known_absolutely(term) and not self._has_exponential(term):
                absolute += self._absolute(term)
                if partial_sums:
                    absolute += partial_sums * self._size(term)
                continue
            error = self._relative(term) + partial_sums
            if has_one_sign and not error.weights:
                fixed = max(fixed, error.number)
            elif error:
                change += self._times(error, self._share(term, step.output))
        if absolute:
            change += self._times(absolute, self._inverse_size(step.output))
        return (self._small(change) if absolute or not has_one_sign else change) + (fixed + 1)

    def _has_exponential(self, term: int) -> bool:
        """Whether a factor spans so many magnitudes that its extremes would say little."""
        factors = Mul.make_args(self.plain.steps[term].node)
        return any(factor.func in (*EXPS, *TAILS) for factor in factors)

    def _share(self, term: int, whole: int) -> ErrorTerms:
        if term in self.plain.constants:
            return self._times(self._size(term), self._inverse_size(whole))
        factor, rest = self.plain.without_factor(term)
        is_positive = self.plain.signs[rest] * self.plain.signs[whole] > 0
        ratio = f"{self.plain.value(rest)} / {self.plain.value(whole)}"
        return abs(factor) * self._largest(ratio, is_positive)

    def _of_power(self, step: TapeStep) -> ErrorTerms:
        base, exponent = step.inputs
        change = self._times(self._size(exponent), self._relative(base))
        if step.node.is_Pow and step.node.exp in (2, -1, S.Half):
            return change + 1
        error = self._absolute(exponent)
        if error:
            change += self._times(error, self._largest(f"log({self.plain.value(base)})"))
        return self._small(change) + ELEMENTARY

    def _of_comparison(self, step: TapeStep) -> ErrorTerms:
        if not compares_decimals(step):
            gap = " - ".join(map(self.plain.value, step.inputs))
            self._keep_clear(total(map(self._absolute, step.inputs)), f"abs({gap})")
        return ErrorTerms()

    def _of_step(self, step: TapeStep) -> ErrorTerms:
        """A fraction f is at least f*(1 - f) from a whole number."""
        (argument,) = step.inputs
        fraction = f"abs({self.plain.value(argument)} - {self.plain.value(step.output)})"
        self._keep_clear(self._absolute(argument), f"{fraction} * (1.0 - {fraction})")
        return ErrorTerms()

    def _keep_clear(self, error: ErrorTerms, distance: str) -> None:
        """Insist that an error is small beside the distance to a jump."""
        self._small(self._times(error, self._line(f"1.0 / least({distance})")))

    def _of_tail(self, step: TapeStep, change: ErrorTerms) -> ErrorTerms:
        """Bound a distribution function, given the relative change of its smaller tail."""
        least = self._line(f"least({self.plain.value(step.output)})")
        share = self._line(f"(1.0 - {least}) / (0.5 + abs({least} - 0.5))")  # min(p, 1 - p)/p
        raised = self._line(f"{LEAST_TAIL / EPSILON!r} / {least}")
        own = error_of_call(step.node.func) / EPSILON
        return self._times(self._small(change), share) + raised + own

    def _change_of_normal_tail(self, z: int) -> ErrorTerms:
        error = self._absolute(z) + ARGUMENT * self._size(z)
        return self._times(self._size(z) + inexact.NORMAL_HAZARD_AT_0, error)

    def _change_of_gamma_tail(self, a: int, z: int) -> ErrorTerms:
        def greatest(function: str) -> ErrorTerms:
            call = f"{function}({self.plain.value(a)}, {self.plain.value(z)})"
            return self._largest(self.plain.line(call), is_positive=True)

        by_shape = self._times(greatest("gamma_slope_in_shape"), self._relative(a) + ARGUMENT)
        by_point = self._times(greatest("gamma_slope_in_point"), self._relative(z) + ARGUMENT)
        return by_shape + by_point + greatest("gamma_cancellation")
