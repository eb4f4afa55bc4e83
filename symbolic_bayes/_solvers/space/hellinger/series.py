"""Inclusion and exclusion, with each term found only as well as the sum needs.

A term T(S) belongs to a set S of classes, and can only fall as S grows. The sums are of
A(S) = T(S) - the sum of A(S + l) over the classes l after the last in S. As in Bonferroni's
inequalities, A(S) is between 0 and T(S), so a small bound on T(S) disposes of all that follow it.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Protocol

from ...._numerics import arb, bits_for, has_bits
from ...._numerics.progress import Progress

Subset = tuple[int, ...]
# Operations, of which about 4e7 take a second: for a display, and for stated digits.
QUICK_WORK, MAX_WORK = 6e7, 2.5e8
SHOWN_DIGITS, BRIEF_WORK = 6, 1.5e7  # once a display has so many digits, it gets only this work
WORST_SHARE = 1 / 4  # terms with at least this share of the largest error are refined together
FLOOR_SHARE = 1 / 8  # refining stops at this share of the error that it cannot remove


class SeriesTerm(Protocol):
    """A number that is not negative. It starts as a bound, and each ``refine`` narrows it."""

    @property
    def work(self) -> float:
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

    @property
    def work(self) -> float:
        """The operations spent on that term."""
        return 0.0 if self.term is None else self.term.work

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

    def refine(self, branches: list["Subseries"]) -> float:
        """Bound the term, start it, or narrow it, and return the work that this takes.

        Any branches that it opens are added to the list.
        """
        if self.term is None:
            made = self.terms[self.subset] = self.make(self.subset)
            return 0.0 if made.is_started else made.work  # another sum may have started it
        before = self.work
        if self.is_open or not self.term.is_started:
            self.term.refine()
        if not self.is_open:
            self.is_open = True
            for k, added in enumerate(self.later):
                subset, later = (*self.subset, added), self.later[k + 1 :]
                branches.append(Subseries(-self.weight, subset, later, self.terms, self.make))
        return self.work - before


def summed(constant: arb, roots: list[Subseries], bits: int, max_work: float) -> arb:
    """Return a constant plus some branches, to so many bits or as many as the work allows.

    Sums share terms, so a term that has had all that work already is left as it is.
    """
    branches, spent = _known_branches(roots), 0.0
    with Progress("inversion") as bar:
        while True:
            states = [branch.state() for branch in branches]
            total = sum((share for share, _ in states), constant)
            floor = (total.rad() - sum((error for _, error in states), arb(0))).mid()
            allowed = _allowed_work(total, floor, bits, max_work)
            errors = {
                branch: error.upper()
                for branch, (_, error) in zip(branches, states)
                if not (branch.is_open and branch.work >= allowed)
            }
            reducible = sum(errors.values(), arb(0)).upper()
            is_stuck = not reducible > FLOOR_SHARE * abs(total.rad() - reducible)
            if has_bits(total, bits) or is_stuck or spent >= allowed:
                return total
            threshold = (WORST_SHARE * max(errors.values())).lower()
            for branch, error in errors.items():
                if error >= threshold and spent < allowed:
                    spent += branch.refine(branches)
                    bar.advance()


def _known_branches(roots: list[Subseries]) -> list[Subseries]:
    """Bound each root, and open all the branches that an earlier sum has started."""
    branches = list(roots)
    for root in roots:
        if root.term is None:
            root.refine(branches)
    for branch in branches:  # the list grows meanwhile
        if branch.term is not None and branch.term.is_started:
            branch.refine(branches)
    return branches


def _allowed_work(total: arb, floor: arb, bits: int, max_work: float) -> float:
    """Return the work that a sum deserves, given the error that no refining can remove.

    Digits that cannot be had are pursued only as far as those of a display.
    """
    is_hopeless = floor > abs(total).upper() * arb(2) ** (2 - bits)
    if max_work > QUICK_WORK and not is_hopeless:
        return max_work
    is_enough = has_bits(total, bits_for(SHOWN_DIGITS))
    return min(max_work, BRIEF_WORK if is_enough else QUICK_WORK)
