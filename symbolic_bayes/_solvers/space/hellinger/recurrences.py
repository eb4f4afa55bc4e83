"""What the transform of a product may add to an integral past the end of a window.

A sum under a window settles once the transform has died. But where a log ratio has atoms, or is
nearly a lattice, the transform is almost periodic, and recurs. A window that holds a recurrence
shows its effect, and for a window that holds none these bounds are added to the error.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...._numerics.caching import cached_property
from ...._numerics.doubles import Doubles, Indices
from ...._numerics.fourier import fourier_sums
from .coordinate import Coordinate
from .powers import factors_of
from .saddle import SaddleLine

DEAD = 4.0  # a frequency times a deviation, at which a normal transform is under 1e-3
TROUGHS_TO_RECUR = 8  # a window so many times longer than the first trough holds a recurrence
FULL_RECURRENCE = 1 / 4  # of the most that the atoms could give together
UNSMOOTHED = 1 / 2  # continuous coordinates that leave so much of |M| do not smooth atoms out
SCAN_REACH, MAX_SCAN = 64, 1 << 19  # in windows, and in frequencies


class ModulusScan:
    """A bound on |M|/M(c) up the line through c, at multiples of one over the deviation."""

    def __init__(self, coordinates: Sequence[Coordinate], c: float) -> None:
        self.coordinates, self.c = coordinates, c
        self.heights = np.zeros(0)

    @cached_property
    def step(self) -> float:
        """The spacing of the frequencies."""
        variances = (part.count * part.weighing(self.c).variance for part in self.coordinates)
        return 1 / math.sqrt(sum(variances))

    def between(self, first: int, end: int) -> Doubles:
        """Return the bounds at some multiples. Those that were found before are kept."""
        if end > len(self.heights):
            self.heights = np.r_[self.heights, self._at(np.arange(len(self.heights), end))]
        return self.heights[first:end]

    def _at(self, multiples: Indices) -> Doubles:
        c, step, heights = self.c, self.step, np.ones(len(multiples))
        for factor in factors_of((part for part in self.coordinates if part.is_atomic), c, 0.0):
            own = np.abs(fourier_sums(factor.levels, factor.shares, step, multiples))
            heights *= own**factor.copies
        for part in (part for part in self.coordinates if not part.is_atomic):
            own = part.modulus_bound(c).at(step * multiples.astype(float))
            if len(part.atoms.levels):
                own += np.abs(fourier_sums(*part.atomic_part(c), step, multiples))
            heights *= own.clip(max=1) ** part.count
        return heights


class Recurrences:
    """The bounds for a window of some ``reach``, as shares of Chernoff's bound, at any level.

    ``height`` is the most that the coordinates with atoms were seen to give together, from the
    frequency ``start`` on. What comes from atoms alone is left out if ``are_atoms_listed``.
    """

    def __init__(
        self,
        line: SaddleLine,
        scan: ModulusScan,
        are_atoms_listed: bool,
        reach: float,
        start: float,
        height: float,
    ) -> None:
        self.line, self.scan, self.start = line, scan, start
        self.of_continuous = self._of_continuous(reach)
        self._unseen, self._crude = 0.0, 0.0
        with_atoms = [part for part in line.coordinates if len(part.atoms.levels)]
        first = np.array([start])
        if not with_atoms:
            return
        ceiling, in_phase = (self._ceiling(own, first)[0] for own in (line.coordinates, with_atoms))
        if height >= FULL_RECURRENCE * in_phase and (are_atoms_listed or ceiling < UNSMOOTHED):
            return
        self._unseen = 1.0
        if are_atoms_listed:
            listed = math.prod(self._atomic_share(part) ** part.count for part in line.coordinates)
            self._unseen = 1 - listed / ceiling if ceiling > listed else 0.0
        self._crude = ceiling * start * abs(line.kernel(first)[0]) * math.log(MAX_SCAN)

    def _of_continuous(self, reach: float) -> float:
        """Bound the first recurrence of each continuous coordinate that the window misses.

        Coordinates that are together too weak to have died within it only damp what it has seen.
        """
        line, variance, missed = self.line, 0.0, []
        variances = {part: part.weighing(line.centre).variance for part in line.coordinates}
        for coordinate, own in sorted(variances.items(), key=lambda pair: pair[1]):
            variance += coordinate.count * own
            is_seen = math.sqrt(own) * reach > TROUGHS_TO_RECUR * DEAD
            if coordinate.is_atomic or is_seen or math.sqrt(variance) * reach < DEAD:
                continue
            trough = coordinate.modulus_bound(line.centre).trough
            if reach < TROUGHS_TO_RECUR * trough < math.inf:
                missed.append(2 * trough)
        if not missed:
            return 0.0
        t = np.array(missed)
        return line.width * float(self._ceiling(line.coordinates, t) @ np.abs(line.kernel(t)))

    def of_atoms(self, tolerance: float) -> float:
        """Bound the atoms' recurrences, crudely if that is within a tolerance; 0 if seen."""
        crude = float(self._unseen * self._crude)
        return crude if crude <= tolerance else float(self._unseen * self._scanned)

    @cached_property
    def _scanned(self) -> float:
        """The integral of a bound on the modulus far out, allowing for a lattice even finer."""
        line, step = self.line, self.scan.step
        first = int(self.start / step)
        end = max(min(SCAN_REACH * (first + 1), MAX_SCAN), 2 * first)
        t = step * np.arange(first, end, dtype=float)
        heights = np.abs(line.kernel(t)) * self.scan.between(first, end) * (step / math.pi)
        last = t[-1:]
        finer = 2 * step * float(self._ceiling(line.coordinates, last) @ np.abs(line.kernel(last)))
        return float(heights.sum() + heights[len(t) // 2 :].sum()) + finer

    def _atomic_share(self, coordinate: Coordinate) -> float:
        return float(coordinate.atomic_part(self.line.centre)[1].sum())

    def _ceiling(self, coordinates: Sequence[Coordinate], t: Doubles) -> Doubles:
        """Return the most that some coordinates give to |M|/M(c) from each t on."""
        found = np.ones(len(t))
        for part in coordinates:
            if not part.is_atomic:
                once = self._atomic_share(part) + part.modulus_bound(self.line.centre).at(t)
                found *= once.clip(max=1) ** part.count
        return found
