"""What the transform of a product may add to an integral past the end of a window.

A sum under a window settles once the transform has died. But where a log ratio has atoms, or is
nearly a lattice, the transform comes back: an echo. A window that holds one shows its effect, and
for a window that holds none these bounds are added to the error.
"""

import math
from collections.abc import Iterator

import numpy as np

from ...._numerics.doubles import Doubles
from ...._numerics.fourier import fourier_sums
from .coordinate import Coordinate
from .saddle import SaddleLine

DEAD = 4.0  # a frequency times a deviation, at which a normal transform is under 1e-3
ECHO_SEEN = 8  # a window so many times longer than a coordinate's first trough has seen its echo
FULL_ECHO = 1 / 4  # of the most that the atoms could give together
UNBLURRED = 1 / 2  # continuous coordinates that leave so much of |M| are too weak to blur atoms
SCAN_REACH, MAX_SCAN = 64, 1 << 19  # in windows, and in frequencies


class Echoes:
    """The bounds for one integral, as shares of Chernoff's bound.

    The part of the transform that comes from atoms alone is left out if ``are_atoms_listed``.
    """

    def __init__(self, line: SaddleLine, are_atoms_listed: bool) -> None:
        self.line, self.are_atoms_listed = line, are_atoms_listed
        self.variances = {part: part.weighing(line.centre).variance for part in line.coordinates}
        self._with_atoms = [part for part in line.coordinates if len(part.atoms.levels)]

    def of_continuous(self, reach: float) -> Iterator[float]:
        """Yield a bound for the first echo of each continuous coordinate that a window misses.

        Coordinates that are together too weak to have died within it only blur what it has seen.
        """
        variance = 0.0
        for coordinate, own in sorted(self.variances.items(), key=lambda pair: pair[1]):
            variance += coordinate.count * own
            is_seen = math.sqrt(own) * reach > ECHO_SEEN * DEAD
            if coordinate.is_atomic or is_seen or math.sqrt(variance) * reach < DEAD:
                continue
            trough = coordinate.modulus_bound(self.line.centre).trough
            if reach < ECHO_SEEN * trough < math.inf:
                t = np.array([2 * trough])
                yield self.line.width * float(self._ceiling(t)[0] * abs(self.line.kernel(t)[0]))

    def of_atoms(self, start: float, height: float, tolerance: float) -> float:
        """Return a bound for the atoms' echoes from a frequency on; 0 if the window shows them.

        ``height`` is the most that the coordinates with atoms were seen to give together there.
        """
        if not self._with_atoms:
            return 0.0
        line, first = self.line, np.array([start])
        ceiling = float(self._ceiling(first)[0])
        if self.are_atoms_listed:
            listed = math.prod(self._atomic_share(part) ** part.count for part in self.variances)
            unlisted = 1 - listed / ceiling if ceiling > listed else 0.0
        else:
            unlisted = 1.0
        in_phase = math.prod(float(self._own_ceiling(part, first)[0]) for part in self._with_atoms)
        if height >= FULL_ECHO * in_phase and (self.are_atoms_listed or ceiling < UNBLURRED):
            return 0.0
        crude = unlisted * ceiling * start * abs(line.kernel(first)[0]) * math.log(MAX_SCAN)
        return crude if crude < tolerance else unlisted * self._scanned(start)

    def _scanned(self, start: float) -> float:
        """Integrate a bound on the modulus far out, and allow for a lattice even finer."""
        line, step = self.line, 1 / math.sqrt(self.line.moments.variance)
        first = int(start / step)
        indices = np.arange(first, max(min(SCAN_REACH * (first + 1), MAX_SCAN), 2 * first))
        t = step * indices.astype(float)
        heights = np.abs(line.kernel(t)) * (step / math.pi)
        for part in line.coordinates:
            own = np.zeros(len(t)) if part.is_atomic else part.modulus_bound(line.centre).at(t)
            if len(part.atoms.levels):
                own += np.abs(fourier_sums(*part.atomic_part(line.centre), step, indices))
            heights *= own.clip(max=1) ** part.count
        finer = 2 * step * float(self._ceiling(t[-1:])[0] * abs(line.kernel(t[-1:])[0]))
        return float(heights.sum() + heights[len(t) // 2 :].sum()) + finer

    def _atomic_share(self, coordinate: Coordinate) -> float:
        return float(coordinate.atomic_part(self.line.centre)[1].sum())

    def _own_ceiling(self, coordinate: Coordinate, t: Doubles) -> Doubles:
        """Return the most that a coordinate's observations give to |M|/M(c) from each t on."""
        if coordinate.is_atomic:
            return np.ones(len(t))
        once = self._atomic_share(coordinate) + coordinate.modulus_bound(self.line.centre).at(t)
        return once.clip(max=1) ** coordinate.count

    def _ceiling(self, t: Doubles) -> Doubles:
        return np.prod([self._own_ceiling(part, t) for part in self.variances], axis=0)
