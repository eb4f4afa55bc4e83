"""The entries of the confusion matrix of several normal classes, as series of inversions.

P(j wins | i) is the probability that j beats some of its rivals, less that one other is ahead of it
as well, plus that two are, and so on. Each such term can be inverted through its own saddle. But
sets of four are slow, and the contour of their minimum, or of one's excess, serves many entries.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ...._exact.quantities import to_ball
from ...._numerics import arb, bits_for, has_bits
from .inversion import MAX_CLASSES, Inversion, InversionTerm
from .kernels import Poles
from .series import SeriesTerm, Subseries, Subset, summed

Entry = tuple[arb, int, int]  # a weight, the true class, and the class that wins
Terms = dict[tuple[int, int], dict[Subset, SeriesTerm]]  # by the entry, and by the rivals ahead
MAX_CANCELLATION = 3  # roughly, of the first term of a series to its sum
MAX_SHARED_CANCELLATION = 100  # the same for their bounds, where the terms serve many entries
FEWEST_SHARED_DIGITS = 3  # with fewer, an entry is worth inversions through its own saddles


def others(classes: Sequence[int], own: int) -> Subset:
    """Return all the classes but one."""
    return tuple(i for i in classes if i != own)


def region(truth: int, winner: int, beaten: Subset, ahead: Subset) -> tuple[Subset, Poles]:
    """Return the classes and the kernel of P(a class beats some and is behind others | truth)."""
    return (truth, winner, *ahead, *beaten), Poles.of_region(len(ahead), len(beaten))


class _Certain:
    """The probability of no condition at all."""

    work, is_started, bound, ball, reducible_error = 0, True, arb(1), arb(1), arb(0)

    def refine(self) -> None:
        """There is nothing to narrow."""


class Confusion:
    """``inversion`` builds the integral for some classes and a kernel, if asked a rough one.

    Only the ``winners`` are decided anywhere. They ``are_alike`` if four that are nearly equal.
    """

    def __init__(
        self,
        inversion: Callable[[Subset, Poles, bool], Inversion],
        gains: np.ndarray,
        winners: Sequence[int],
        are_alike: bool,
    ) -> None:
        self.inversion, self.gains = inversion, gains
        self.winners, self.are_alike = winners, are_alike
        self._own_terms: Terms = defaultdict(dict)
        self._shared_terms: Terms = defaultdict(dict)
        self._shared: dict[tuple[Subset, Poles], Inversion] = {}

    def enclose(self, entries: Sequence[Entry], bits: int, max_work: float) -> arb:
        """Return a weighted sum of entries, to so many bits or as many as the work allows."""
        found = arb(0, math.inf)
        shared = [self._shared_series(*entry) for entry in entries]
        if any(shared):
            roots = [root or self._own_series(*entry) for root, entry in zip(shared, entries)]
            found = summed(arb(0), roots, bits, max_work)
        if has_bits(found, min(bits, bits_for(FEWEST_SHARED_DIGITS))):
            return found
        roots = [self._own_series(*entry) for entry in entries]
        return min(summed(arb(0), roots, bits, max_work), found, key=arb.rad)

    def _own_series(self, weight: arb, truth: int, winner: int) -> Subseries:
        """Rivals that the winner seldom beats go into every term, or the series would cancel."""
        rivals = others(self.winners, winner)
        whole = self._mass(truth, winner, rivals, ())
        beaten: Subset = ()
        for k in np.argsort(-whole.depths)[: MAX_CLASSES - 1]:
            log_size = self._mass(truth, winner, beaten, ()).log_size if beaten else 0.0
            if log_size < whole.log_size + math.log(MAX_CANCELLATION):
                break
            beaten = (*beaten, rivals[k])

        def term(ahead: Subset) -> SeriesTerm:
            if not beaten and not ahead:
                return _Certain()
            return self._mass(truth, winner, beaten, ahead).term()

        later = [i for i in rivals if i not in beaten]
        return Subseries(weight, (), later, self._own_terms[truth, winner], term)

    def _mass(self, truth: int, winner: int, beaten: Subset, ahead: Subset) -> Inversion:
        return self.inversion(*region(truth, winner, beaten, ahead), False)

    def _shared_series(self, weight: arb, truth: int, winner: int) -> Subseries | None:
        """Return None if there is no set of four, or if the series would cancel."""
        if len(self.winners) < MAX_CLASSES or truth not in self.winners:
            return None
        rivals, terms = others(self.winners, winner), self._shared_terms[truth, winner]
        largest = MAX_SHARED_CANCELLATION * self._mass(truth, winner, rivals, ()).bound
        if self.are_alike:
            kernel = Poles.of_highest(len(rivals))
            whole = self._shared_mass(truth, winner, (winner, *rivals), kernel)
            if whole.bound < largest:
                return Subseries(weight, (), (), terms, lambda _: whole)
        term = partial(self._among_lowest, truth, winner)
        if term(()).bound < largest:
            return Subseries(weight, (), others(rivals, truth), terms, term)
        return None

    def _among_lowest(self, truth: int, winner: int, ahead: Subset) -> InversionTerm | _Certain:
        """Return the probability that a class is behind some, but not behind the true class."""
        members = tuple(sorted({truth, winner, *ahead}))
        if len(members) == 1:
            return _Certain()
        return self._shared_mass(truth, winner, members, Poles.of_lowest_two(len(members)))

    def _shared_mass(
        self, truth: int, winner: int, members: Subset, kernel: Poles
    ) -> InversionTerm:
        if (members, kernel) not in self._shared:
            # With so many classes the directions limit the digits, and not the rays.
            is_rough = len(members) == MAX_CLASSES
            self._shared[members, kernel] = self.inversion(members, kernel, is_rough)
        place = kernel.place(members.index(truth), members.index(winner))
        return self._shared[members, kernel].term(place, 1 / to_ball(self.gains[truth]))
