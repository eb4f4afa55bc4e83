"""The choice among three ways to take an inversion integral for a product of coordinates.

Atoms that can be listed are added up. A transform that dies away is summed under a window. One that
does not, as for many counts, gives bounds between majorants.
"""

import math
from collections.abc import Sequence

from ...._numerics import arb
from ...._numerics.caching import cached_property
from .atoms import LEAST_SHARE, Atoms
from .coordinate import Coordinate
from .majorants import Majorants, expected_error
from .pruning import SparseTransform, furthest, pruned_transform
from .recurrences import ModulusScan
from .saddle import SPARE_STEP, SaddleLine
from .windowed import WindowedSum, Windows

MAX_PAIRS = 1 << 21  # of atoms that are added for one list, in about a fifth of a second
PAIRS_IN_WORK = 3  # for each half of a longer list
LEAST_REACH = 200  # in widths of the integrand
SPARE_REACH = 1.25  # on a reach that is extrapolated from the last bounds
ROUNDED = 1e-13  # a relative error that the majorants never beat
WORTH_TRYING = 3  # times narrower
HOPELESS, HOPELESS_WORK = 4, 7e5  # an accuracy so many times too fine gets under a second
FIRST_WORK = 1 / 8  # the share that windows get before the majorants are tried


class TiltedSum:
    """The log ratio under f0**(1 - c) * f1**c. It keeps what several levels can share."""

    def __init__(self, coordinates: Sequence[Coordinate], c: float) -> None:
        self.coordinates, self.c = coordinates, c
        self.windows: Windows = {}
        self.scan = ModulusScan(coordinates, c)
        self._halves: Atoms | None = None
        self._halves_work = 0.0
        self._spectrum: SparseTransform | None = None
        self._majorants: dict[tuple[int, ...], Majorants] = {}  # by the poles
        self._reach_asked = self._work_exhausted = 0.0

    @cached_property
    def has_atoms(self) -> bool:
        """Whether the sum has atoms that weigh anything."""
        shares = (part.atomic_part(self.c)[1].sum() ** part.count for part in self.coordinates)
        return math.prod(shares) > LEAST_SHARE

    @cached_property
    def atoms(self) -> Atoms | None:
        """Those atoms, if one list holds them."""
        return Atoms.whole(self.coordinates, self.c, MAX_PAIRS) if self.has_atoms else None

    @cached_property
    def counts(self) -> Atoms | None:
        """The atoms of the coordinates that have nothing else, if one list holds them."""
        return Atoms.whole([part for part in self.coordinates if part.is_atomic], self.c, MAX_PAIRS)

    def halves(self, max_work: float) -> Atoms | None:
        """Return the atoms in two lists, if some work gives them."""
        if self._halves is None and self._halves_work < max_work:
            self._halves_work = max_work
            self._halves = Atoms.halves(self.coordinates, self.c, PAIRS_IN_WORK * max_work)
        return self._halves

    def majorants(self, line: SaddleLine, reach: float, max_work: float) -> Majorants:
        """Return the bounds for a line, with about a reach if some work gives it."""
        known = self._spectrum
        is_short = self._reach_asked < SPARE_STEP**2 * reach and self._work_exhausted < max_work
        if known is None or known.step > line.step or is_short:
            known = pruned_transform(
                self.coordinates, self.c, SPARE_STEP * line.step, reach, max_work
            )
            self._spectrum, self._reach_asked, self._majorants = known, reach, {}
            self._work_exhausted = max_work if known.reach < SPARE_STEP * reach else 0.0
        if line.poles not in self._majorants:
            self._majorants[line.poles] = Majorants(line, known)
        return self._majorants[line.poles]

    @property
    def size(self) -> int:
        """How many atoms and frequencies ``release`` would free."""
        size = sum(len(window.terms) for window in self.windows.values()) + len(self.scan.heights)
        if self._halves is not None:
            size += len(self._halves.first.levels) + len(self._halves.second.levels)
        if self._spectrum is not None:
            size += len(self._spectrum.multiples)
        return size

    def release(self) -> None:
        """Free the long arrays. They are found again if a level needs them."""
        self.windows.clear()
        self._majorants.clear()
        self._spectrum, self.scan = None, ModulusScan(self.coordinates, self.c)
        if self._halves is not None:
            self._halves, self._halves_work = None, 0.0


class ProductIntegral:
    """The integral on a line. With one pole, the ``tied`` atoms count on neither side."""

    def __init__(self, line: SaddleLine, tilted: TiltedSum) -> None:
        self.line, self.tilted = line, tilted
        self._bounds = line.chernoff_bounds
        self._reach, self._is_at_rounding = 0.0, False
        self._of_halves: arb | None = None
        self._tied = arb(0)

    @property
    def tied(self) -> arb:
        """The null's mass of the listed atoms at the level."""
        return self._tied if self.tilted.atoms is None else self.tilted.atoms.tied(self.line)

    @cached_property
    def _windows(self) -> WindowedSum:
        return WindowedSum(self.line, self.tilted.atoms, self.tilted.windows, self.tilted.scan)

    def enclose(self, accuracy: float, max_work: float) -> arb:
        """Enclose the integral to a relative accuracy, or as narrowly as some work allows."""
        line, atoms = self.line, self.tilted.atoms
        is_atomic = all(part.is_atomic for part in line.coordinates)
        if line.is_zero or (is_atomic and atoms is not None):
            return arb(0) if atoms is None else atoms.integral(line)
        if is_atomic:
            return self._of_many_atoms(accuracy, max_work)
        if atoms is None and any(len(part.atoms.levels) for part in line.coordinates):
            if not self._windows.can_settle(max_work):
                return self._narrow(accuracy, max_work)
            found = self._windows.enclose(accuracy, FIRST_WORK * max_work)
            is_final = self._windows.is_at_rounding or _is_within(found, max(accuracy, ROUNDED))
            if not is_final and not _is_within(found, WORTH_TRYING * self._least_error(max_work)):
                self._narrow(accuracy, max_work)
            if _is_within(self._bounds, accuracy):
                return self._bounds
        return min(self._windows.enclose(accuracy, max_work), self._bounds, key=arb.rad)

    def _of_many_atoms(self, accuracy: float, max_work: float) -> arb:
        """Try short majorants, then two lists, and then the longest majorants."""
        if self._of_halves is not None:
            return self._of_halves
        if self._least_error(max_work) < accuracy:
            self._narrow_to(self._reach_for(accuracy), max_work)
        if _is_within(self._bounds, accuracy) or (halves := self.tilted.halves(max_work)) is None:
            return self._narrow(accuracy, max_work)
        self._of_halves, self._tied = halves.integral(self.line), halves.tied(self.line)
        return self._of_halves

    def _furthest(self, max_work: float) -> float:
        step = SPARE_STEP * self.line.step
        return furthest(self.line.coordinates, self.line.centre, step, max_work)

    def _least_error(self, max_work: float) -> float:
        """Return about the relative error of the majorants after some work."""
        reach = self._furthest(max_work)
        return (
            expected_error(self.line, reach) if reach and self.line.moments.variance else math.inf
        )

    def _reach_for(self, accuracy: float) -> float:
        """Return the reach of the majorants that should give an accuracy."""
        least = LEAST_REACH * self.line.width
        growth = (expected_error(self.line, least) / accuracy) ** (1 / len(self.line.poles))
        return least * max(growth, 1)

    def _narrow(self, accuracy: float, max_work: float) -> arb:
        """Return the bounds that should give an accuracy, or else the narrowest."""
        if self._least_error(max_work) > HOPELESS * accuracy:
            max_work = min(max_work, HOPELESS_WORK)
        reach = self._reach_for(accuracy)
        while not self._is_at_rounding and not _is_within(self._bounds, accuracy):
            self._narrow_to(reach, max_work)
            if not reach < self._furthest(max_work):
                break
            # Heavy atoms lie near the level, so the bounds are wider than was expected.
            shortfall = float(self._bounds.rad() / abs(self._bounds.mid())) / accuracy
            growth = SPARE_REACH * shortfall ** (1 / len(self.line.poles))
            reach = max(reach, self._reach) * (growth if growth > 1 else math.inf)
        return self._bounds

    def _narrow_to(self, reach: float, max_work: float) -> None:
        line, reach = self.line, min(reach, self._furthest(max_work))
        if reach > self._reach and reach >= LEAST_REACH * line.width:
            majorants = self.tilted.majorants(line, reach, max_work)
            found, self._is_at_rounding = majorants.integral(line)
            self._reach, self._bounds = reach, min(self._bounds, found, key=arb.rad)


def _is_within(ball: arb, accuracy: float) -> bool:
    return ball.rad() <= accuracy * abs(ball.mid())
