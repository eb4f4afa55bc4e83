"""What every method for the error has in common.

To add a method, subclass ``Method`` in a file of its own, and list it in ``choice.METHODS``.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import sympy
from sympy import Expr

from ...._exact import matrices
from ...._exact.computed import NumericConstant, fingerprint
from ...._exact.quantities import ZERO, from_expr, no_closed_form, sign, symbols_in, to_expr
from ...._numerics import arb, bits_for, has_bits, precision, precisions
from ...._numerics.caching import cached_property
from ...._numerics.status import Status
from ....distributions.distribution import Distribution
from ....errors import TooFewDigits, Undecided
from ..rule import Rule

GUARD_BITS = 32  # carried beyond those asked for, to absorb the rounding of a long sum
CANCELLED_BITS = 16, 256  # the first and the last allowance for gains that cancel losses
Enclosure = Callable[[np.ndarray, int], arb]


class Method(ABC):
    """A way to find sums of ``weights[i, j] * P(decide j | class i)``.

    The error, the risk and each entry of the confusion matrix are such sums. The classes share a
    support. A subclass gives ``attempt`` and ``enclose``, and ``formula`` if it has a closed form.

    Attributes
    ----------
    name : str
        What the method is, in a few words.
    status : Status
        Whether its digits are enclosed, or have only converged.
    is_quick : bool
        Whether ten digits usually take a few seconds at most.
    has_formula : bool
        Whether ``formula`` is in named functions. If not, it holds numbers that print as ``atom``.
    has_exact_boundaries : bool
        False if the boundaries are searched for, so that one could be missed.
    """

    name: str
    status = Status.CONVERGED
    is_quick = True
    has_formula = False
    has_exact_boundaries = True
    atom = "Probability"

    def __init__(self, classes: Sequence[Distribution], rule: Rule) -> None:
        self.classes: Sequence[Distribution] = list(classes)
        self.rule = rule

    @classmethod
    @abstractmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> "Method | None":
        """Return the method for these classes, or None if it does not apply. This must be quick."""

    @abstractmethod
    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        """Enclose the sum to so many bits of relative accuracy. No weight is negative."""

    def enclose_quickly(self, weights: np.ndarray, bits: int) -> arb:
        """Enclose the sum to as many of these bits as settle in a few seconds."""
        try:
            return self.enclose(weights, bits)
        except TooFewDigits as shortfall:
            if not shortfall.digits:
                raise
            return self.enclose(weights, bits_for(shortfall.digits))

    @property
    def for_formula(self) -> "Method":
        """This method, or a slower one whose formula is shorter."""
        return self

    @property
    def _symbols(self) -> set[sympy.Symbol]:
        values = (*self.rule.priors, *self.rule.costs.flat)
        return set().union(*(law.free_symbols for law in self.classes), *map(symbols_in, values))

    def _needs_numbers(self, reason: str) -> None:
        if symbols := self._symbols:
            raise no_closed_form(symbols, reason)

    def vanishes(self, i: int, j: int) -> bool:
        """Whether P(decide j | class i) is known to be exactly 0."""
        return False

    def formula(self, weights: np.ndarray) -> Expr:
        """Return the sum as a SymPy expression."""
        certain, terms = ZERO, []
        for i, row in enumerate(weights):
            weighted = [
                j for j, weight in enumerate(row) if weight != 0 and not self.vanishes(i, j)
            ]
            others = (j for j in range(len(row)) if j not in weighted)
            if len(weighted) == 1 and all(self.vanishes(i, j) for j in others):
                certain += row[weighted[0]]
            else:
                terms += [(i, j, to_expr(row[j])) for j in weighted]
        if not terms:
            return to_expr(certain)
        key, evaluate = fingerprint(self._fingerprint, terms), partial(_sum_of, self, terms)
        return to_expr(certain) + NumericConstant(self.atom, key, evaluate, self.status)

    def entry(self, i: int, j: int) -> Expr:
        """Return P(decide j | class i)."""
        return self.formula(self.rule.single(i, j))

    def overlap(self) -> Expr | None:
        """Return the integral of the least density, if the method has it. The priors are equal."""
        return None

    @cached_property
    def _fingerprint(self) -> str:
        return fingerprint([law.fingerprint for law in self.classes], self.rule.written_out())

    def __reduce__(self) -> tuple[Callable[..., "Method | None"], tuple[object, ...]]:
        return type(self), (self.classes, self.rule)


class Structured(Method):
    """``attempt`` finds a pattern and hands it to the constructor, also after pickling."""

    def __reduce__(self) -> tuple[Callable[..., Method | None], tuple[object, ...]]:
        return self.attempt, (self.classes, self.rule)


def _sum_of(method: Method, terms: list[tuple[int, int, Expr]], bits: int) -> arb:
    weights = np.full(method.rule.costs.shape, ZERO, object)
    for i, j, weight in terms:
        weights[i, j] = from_expr(weight)
    return signed_sum([(method.enclose, weights)], bits)


def settled_digits(ball: arb, most: int) -> int:
    """Return how many digits of a ball are right, up to ``most``."""
    return next((digits for digits in range(most, 0, -1) if has_bits(ball, bits_for(digits))), 0)


def settled(ball: arb, bits: int, subject: str) -> arb:
    """Return a ball if it has so many bits, or else say how many digits the subject has."""
    if has_bits(ball, bits):
        return ball
    digits = settled_digits(ball, bits // 3)
    if not digits:
        raise TooFewDigits(f"no digit settles for {subject}; use error_estimate")
    raise TooFewDigits(
        f"only {digits} digits settle for {subject}; ask for {digits} or fewer", digits
    )


def signed_sum(parts: Sequence[tuple[Enclosure, np.ndarray]], bits: int) -> arb:
    """Enclose the total of several methods' sums, with weights of either sign."""
    losses, gains = [], []
    for enclose, weights in parts:
        signs = np.array([sign(weight) for weight in weights.flat]).reshape(weights.shape)
        if (signs > 0).any():
            losses.append(partial(enclose, matrices.zero_unless(signs > 0, weights)))
        if (signs < 0).any():
            gains.append(partial(enclose, matrices.zero_unless(signs < 0, -weights)))
    for extra in (0, *precisions(*CANCELLED_BITS, growth=4)):
        working = bits + extra
        added, taken = ([part(working) for part in side] for side in (losses, gains))
        with precision(working + GUARD_BITS):
            total = sum(added, arb(0)) - sum(taken, arb(0))
            if not gains or has_bits(total, bits):
                return total
    raise Undecided(
        "gains and losses cancel, so the risk cannot be told from 0; add a constant to the loss"
    )
