"""Inclusion and exclusion, with each term found only as well as the sum needs.

A term T(S) belongs to a set S of classes, and can only fall as S grows. The sums are of
A(S) = T(S) - the sum of A(S + l) over the classes l after the last in S. As in Bonferroni's
inequalities, A(S) is between 0 and T(S), so a small bound on T(S) disposes of all that follow it.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Protocol

from ...._numerics import arb, has_bits

Subset = tuple[int, ...]
# Operations, of which about 4e7 take a second: for a display, and for stated digits.
QUICK_WORK, MAX_WORK = 8e7, 3.5e8
WORST_SHARE = 1 / 4  # terms with at least this share of the largest error are refined together
FLOOR_SHARE = 1 / 8  # refining stops at this share of the error that it cannot remove


class SeriesTerm(Protocol):
    """A number that is not negative. It starts as a bound, and each ``refine`` narrows it."""

    @property
    def work(self) -> int:
        """The operations spent so far."""

    @property
    def is_started(self) -> bool:
        """Whether ``ball`` is more than a bound."""

    @property
    def ball(self) -> arb:
        """What is known of the number."""

    @property
    def reducible_error(self) -> arb:
        """The part of the radius that refining can remove."""

    def refine(self) -> None:
        """Narrow the ball."""


class Subseries:
    """``weight`` times A(subset). ``later`` are the classes that may be added to the subset.

    ``terms`` holds the terms that are known, and ``make`` builds a missing one.
    """

    def __init__(
        self,
        weight: arb,
        subset: Subset,
        later: Sequence[int],
        terms: dict[Subset, SeriesTerm],
        make: Callable[[Subset], SeriesTerm],
    ) -> None:
        self.weight, self.subset, self.later = weight, subset, later
        self.terms, self.make = terms, make
        self.is_open = False  # if so, it stands for T(subset) alone, and the rest are branches too

    @property
    def term(self) -> SeriesTerm | None:
        """The term of the subset, if it has been built."""
        return self.terms.get(self.subset)

    def _bound(self) -> arb:
        """Return the least bound known for the subset, or for it less one class."""
        smaller = itertools.combinations(self.subset, max(len(self.subset) - 1, 0))
        known = [self.terms[part] for part in (self.subset, *smaller) if part in self.terms]
        return min((term.ball.upper() for term in known), default=arb("inf"))

    def state(self) -> tuple[arb, arb]:
        """Return the branch's share of the sum, and the error that refining it can remove."""
        term = self.term
        if term is not None and self.is_open:
            return self.weight * term.ball, abs(self.weight) * term.reducible_error
        share = self.weight * self._bound()
        is_stuck = term is not None and not term.is_started and term.reducible_error == 0
        return share * arb(0.5, 0.5), arb(0) if is_stuck else abs(share)

    def refine(self) -> list["Subseries"]:
        """Bound the term, start it, or narrow it. Return any branches that this opens."""
        if (term := self.term) is None:
            self.terms[self.subset] = self.make(self.subset)
            return []
        if self.is_open or not term.is_started:
            term.refine()
        if self.is_open:
            return []
        self.is_open = True
        return [
            Subseries(
                -self.weight, (*self.subset, added), self.later[k + 1 :], self.terms, self.make
            )
            for k, added in enumerate(self.later)
        ]


def summed(constant: arb, roots: list[Subseries], bits: int, max_work: float) -> arb:
    """Return a constant plus some branches, to so many bits or as many as the work allows."""
    branches = list(roots)
    for root in roots:
        if root.term is None:
            root.refine()
    for branch in branches:  # what an earlier sum has found costs nothing; the list grows meanwhile
        if branch.term is not None and branch.term.is_started:
            branches += branch.refine()
    while True:
        states = [branch.state() for branch in branches]
        total = sum((share for share, _ in states), constant)
        errors = [error.upper() for _, error in states]
        reducible = sum(errors, arb(0)).upper()
        floor = (total.rad() - reducible).mid()
        if has_bits(total, bits) or not reducible > FLOOR_SHARE * abs(floor):
            return total
        is_hopeless = floor > abs(total).upper() * arb(2) ** (2 - bits)
        work_left = min(QUICK_WORK, max_work) if is_hopeless else max_work
        work_left -= sum(branch.term.work for branch in branches if branch.term)
        if work_left <= 0:
            return total
        threshold = (WORST_SHARE * max(errors)).lower()
        for branch in [branch for branch, error in zip(branches, errors) if error >= threshold]:
            before = branch.term.work if branch.term else 0
            branches += branch.refine()
            work_left -= branch.terms[branch.subset].work - before
            if work_left <= 0:
                break
