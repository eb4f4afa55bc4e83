"""Classes that each differ from a common law in a coordinate of their own, all in the same way.

The rule names the coordinate with the largest likelihood ratio of signal to noise. This covers
noncoherent signals, pulse positions, and forced choice among M.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Expr

from ....._exact import matrices
from ....._exact.cancellation_safe import CancellationSafe
from ....._exact.computed import NumericConstant, fingerprint
from ....._exact.quantities import (
    ONE,
    ZERO,
    Value,
    accurate_ball,
    as_fraction,
    from_expr,
    to_ball,
    to_expr,
    total,
)
from ....._numerics import arb, check_bits, converge, current_bits
from ....._numerics.caching import cached_property
from ....._numerics.status import Status
from .....distributions.distribution import Distribution
from .....distributions.univariate import Univariate
from .....errors import Undecided
from ...discrete import lattice
from ...discrete.lattice import Number
from ...patterns.blocks import blocks_of
from ...patterns.plain_error import all_equal
from ...rule import Rule
from ...statistics import marginals
from ..method import Method, Structured
from .ratio_laws import ContinuousRatio, closed_form, flat_atoms
from .ties import Level, any_rival_wins, levels_of, rival_wins

MAX_WRITTEN_LEVELS = 12  # a longer sum is given as one number, unless it is a fraction


class Mistakes(NamedTuple):
    """A sum of probabilities: a constant, and a weight for each way in which a rival may win.

    A key of ``rivals`` is the rival, and whether it is earlier than the signal. ``each`` is the
    weight of every single mistake, if they all have one.
    """

    constant: Value
    rivals: Mapping[tuple[int, bool], Value]
    each: Value | None


class ForcedChoice(Structured):
    """Each class has the law ``signal`` in its own coordinate, and ``noise`` in the others."""

    name = "largest likelihood ratio among the coordinates"
    atom = "SignalError"

    def __init__(
        self, classes: Sequence[Distribution], rule: Rule, noise: Univariate, signal: Univariate
    ) -> None:
        super().__init__(classes, rule)
        self.noise, self.signal, self.count = noise, signal, len(classes)
        self._entry = cache(self._find_entry)

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Method | None:
        laws = _noise_and_signal(classes)
        if laws is None or rule.gains is None or not all_equal(rule.gains):
            return None
        for kind in (InClosedForm, AmongCounts, ByQuadrature):
            if (method := kind(classes, rule, *laws)).applies():
                return method
        return None

    @abstractmethod
    def applies(self) -> bool:
        """Whether this way of summing suits the two laws."""

    @cached_property
    def _fingerprint(self) -> str:
        return fingerprint(self.noise.fingerprint, self.signal.fingerprint, self.rule.own)

    def _mistakes(self, weights: np.ndarray) -> Mistakes:
        """Write each probability of being right as 1 less those of the mistakes."""
        square = weights[:, self.rule.own]
        right = square.diagonal()
        regrets = square - right[:, None] if (right != 0).any() else square
        rivals = {}
        for j, column in enumerate(regrets.T):
            for is_earlier, own in ((True, column[j + 1 :]), (False, column[:j])):
                if (own != 0).any():
                    rivals[j, is_earlier] = total(list(own))
        wrong = regrets[~np.eye(self.count, dtype=bool)]
        return Mistakes(total(list(right)), rivals, wrong[0] if all_equal(wrong) else None)

    def _sum(
        self,
        mistakes: Mistakes,
        levels: Sequence[Level[Number]],
        untied: Number,
        convert: Callable[[Value], Number],
    ) -> list[Number]:
        """Return the terms of a sum. ``untied`` is how often one rival wins between the levels."""
        terms = [convert(mistakes.constant), convert(total([*mistakes.rivals.values()])) * untied]
        if mistakes.each is not None:
            weight = convert(mistakes.each * self.count)
            return terms + [weight * any_rival_wins(level, self.count) for level in levels]
        return terms + [
            convert(weight) * rival_wins(level, self.count, *rival)
            for rival, weight in mistakes.rivals.items()
            for level in levels
        ]

    def _formula(self, mistakes: Mistakes) -> Expr:
        written = (
            to_expr(mistakes.constant),
            {rival: to_expr(weight) for rival, weight in mistakes.rivals.items()},
            None if mistakes.each is None else to_expr(mistakes.each),
        )
        key = fingerprint(self._fingerprint, written)
        return NumericConstant(self.atom, key, partial(self._read_back, *written), self.status)

    def _read_back(
        self, constant: Expr, rivals: dict[tuple[int, bool], Expr], each: Expr | None, bits: int
    ) -> arb:
        weights = {rival: from_expr(weight) for rival, weight in rivals.items()}
        common = None if each is None else from_expr(each)
        return self._enclose(Mistakes(from_expr(constant), weights, common), bits)

    @abstractmethod
    def _enclose(self, mistakes: Mistakes, bits: int) -> arb: ...

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        self._needs_numbers("the digits of this error depend on the symbols")
        return self._enclose(self._mistakes(weights), bits)

    def formula(self, weights: np.ndarray) -> Expr:
        return self._formula(self._mistakes(weights))

    def entry(self, i: int, j: int) -> Expr:
        if j not in self.rule.own:
            return sympy.S.Zero
        named = self.rule.own.index(j)
        return self._entry(named, is_right=i == named, is_earlier=named < i)

    def _find_entry(self, named: int, is_right: bool, is_earlier: bool) -> Expr:
        if not is_right:
            return self._formula(Mistakes(ZERO, {(named, is_earlier): ONE}, None))
        rivals = {(k, k < named): -ONE for k in range(self.count) if k != named}
        return self._formula(Mistakes(ONE, rivals, None))


class InClosedForm(ForcedChoice):
    """The ratio takes a few values, or the probability that a rival wins is a finite sum."""

    status = Status.PROVED
    has_formula = True

    @cached_property
    def _parts(self) -> tuple[list[Level[Value]], Value] | None:
        if (probability := closed_form(self.noise, self.signal, self.count)) is not None:
            return [], probability
        atoms = flat_atoms(self.noise, self.signal)
        if atoms is None:
            return None
        if matrices.is_rational(masses := np.array(atoms, object)):
            bits = max(as_fraction(mass).height_bits() for mass in masses.flat)
            is_short = bits * self.count <= lattice.MAX_FRACTION_BITS
        else:
            is_short = len(atoms) <= MAX_WRITTEN_LEVELS
        return (
            (levels_of(atoms, lattice.unchanged), ZERO)
            if is_short or not self.noise.discrete
            else None
        )

    def applies(self) -> bool:
        return self._parts is not None

    def _value(self, mistakes: Mistakes) -> Value:
        assert self._parts is not None
        levels, untied = self._parts
        return total(self._sum(mistakes, levels, untied, lattice.unchanged))

    def _formula(self, mistakes: Mistakes) -> Expr:
        return CancellationSafe(to_expr(self._value(mistakes)))

    def _enclose(self, mistakes: Mistakes, bits: int) -> arb:
        return accurate_ball(self._value(mistakes), bits)


class AmongCounts(ForcedChoice):
    """The coordinates are counts, which are listed until their tails are negligible."""

    status = Status.PROVED

    def applies(self) -> bool:
        if self._symbols or not self.noise.discrete:
            return False
        return lattice.side_of([self.noise, self.signal], lattice.FIRST_DEPTH) is not None

    @cached_property
    def _levels(self) -> dict[int, tuple[list[Level[arb]], int]]:
        """At each depth, the levels and how many tails they leave out."""
        return {}

    def _total(self, mistakes: Mistakes, depth: int) -> arb:
        if depth not in self._levels:
            if (listed := lattice.atoms_of(self.noise, self.signal, depth)) is None:
                raise Undecided(lattice.TOO_MANY_POINTS)
            self._levels[depth] = levels_of(listed[0], to_ball), listed[1]
        levels, tails = self._levels[depth]
        weight = sum(abs(to_ball(own)) for own in mistakes.rivals.values())
        terms = self._sum(mistakes, levels, arb(0), to_ball)
        return sum(terms, weight * lattice.left_out(tails * self.count, depth))

    def _enclose(self, mistakes: Mistakes, bits: int) -> arb:
        return lattice.deepened(partial(self._total, mistakes), bits, self._levels)


class ByQuadrature(ForcedChoice):
    """The coordinates are continuous, and the ratio has finitely many turns."""

    @cached_property
    def _ratio(self) -> ContinuousRatio | None:
        return ContinuousRatio.of(self.noise, self.signal)

    def applies(self) -> bool:
        return not (self._symbols or self.noise.discrete) and self._ratio is not None

    @cached_property
    def _integrals(self) -> dict[int, arb]:
        return {}

    def _total(self, mistakes: Mistakes) -> arb:
        assert self._ratio is not None
        if max(self._integrals, default=0) < current_bits():
            self._integrals[current_bits()] = self._ratio.rival_wins(self.count)
        untied = self._integrals[max(self._integrals)]
        return sum(self._sum(mistakes, self._ratio.levels(), untied, to_ball), arb(0))

    def _enclose(self, mistakes: Mistakes, bits: int) -> arb:
        check_bits(bits)
        return converge(partial(self._total, mistakes), bits, "the error of these signals")


def _noise_and_signal(classes: Sequence[Distribution]) -> tuple[Univariate, Univariate] | None:
    """Return the two laws, if each class has the second in a coordinate of its own."""
    count = len(classes)
    if count != classes[0].dimension or len(blocks := blocks_of(classes)) != count:
        return None
    owners = []
    for block in blocks:
        tally = Counter(block.levels)
        if len(tally) != 2 or 1 not in tally.values():
            return None
        owners.append(block.levels.index(min(tally, key=tally.__getitem__)))
    if count == 2:  # either law of a coordinate may be called the signal
        owners = [0, 1]
    if len(set(owners)) < count:
        return None
    (noise, signal), *others = (
        marginals([classes[owner - 1], classes[owner]], block.axes)
        for owner, block in zip(owners, blocks)
    )
    assert isinstance(noise, Univariate) and isinstance(signal, Univariate)
    return (noise, signal) if all(pair == [noise, signal] for pair in others) else None
