"""An inversion integral whose transform dies away, as the trapezoid rule under a smooth window.

A transform from nodes cannot be continued off the line, as ``rays`` would need.
"""

import math

import numpy as np

from ...._numerics import EPSILON, arb
from ...._numerics.caching import cached_property
from ...._numerics.fourier import RATIO, fourier_sums, windowed_sum
from .atoms import Atoms
from .coordinate import WORK_OF_A_FREQUENCY, powers_of
from .echoes import Echoes
from .saddle import SaddleLine

FIRST_REACH, GROWTH = 110, 2.5  # of the window: in widths of the integrand, and at each try
ROUGH = 1e-6  # an accuracy that half that window gives, with no care for rounding
NOISE = 4  # times the last change, where the echoes of counts make the changes erratic
BLURRED = 8  # a reach times a deviation, from which a window ends where a normal transform does
FREE_WORK = 10_000  # for each coordinate; less than compiling its densities costs


class WindowedSum:
    """The integral on a line. Any ``atoms`` are added up, and taken out of the transform."""

    def __init__(self, line: SaddleLine, atoms: Atoms | None) -> None:
        self.line, self.atoms = line, atoms
        self._echoes = Echoes(line, atoms is not None)
        self._best = arb(0.5, 0.5) * arb(line.log_bound + 1).exp()
        self._reach, self.is_at_rounding = 0.0, False

    @cached_property
    def _step(self) -> float:
        return self.line.step(self.line.aliases(may_pass_poles=False))

    def enclose(self, accuracy: float, max_work: float) -> arb:
        """Lengthen the window until the relative error is within an accuracy, or work runs out."""
        is_careful = accuracy <= ROUGH
        first = FIRST_REACH * self.line.width * (1 if is_careful else 0.5)
        while not self.is_at_rounding and self._best.rad() > accuracy * abs(self._best.mid()):
            reach = self._reach * GROWTH or first
            if not self._step or not self._work(reach) <= max_work:
                break
            self._reach, found = reach, self._integral(reach, is_careful)
            self._best = min(self._best, found, key=arb.rad)
        return self._best

    def can_blur(self, max_work: float) -> bool:
        """Whether the continuous coordinates die within the longest window that some work gives."""
        continuous = (part for part in self.line.coordinates if not part.is_atomic)
        variance = sum(part.count * part.weighing(self.line.centre).variance for part in continuous)
        return math.sqrt(variance) * self._step * max_work / WORK_OF_A_FREQUENCY > BLURRED

    def _work(self, reach: float) -> float:
        """Return the nodes and frequencies that a window takes, beyond what any coordinate may."""
        c, size = self.line.centre, reach / self._step
        each = (part.work(c, reach) + part.frequency_work * size for part in self.line.coordinates)
        return max(sum(max(work - FREE_WORK, 0) for work in each), WORK_OF_A_FREQUENCY * size)

    def _integral(self, reach: float, is_careful: bool) -> arb:
        line, step = self.line, self._step
        c, indices = line.centre, np.arange(int(reach / step) + 1)
        t, half = step * indices, len(indices) // 2
        with_atoms = [part for part in line.coordinates if len(part.atoms.levels)]
        others = [part for part in line.coordinates if not len(part.atoms.levels)]
        atomic, smooth = (
            powers_of(parts, c, step, len(t), is_careful) for parts in (with_atoms, others)
        )
        log_value, ratios = atomic.log_value + smooth.log_value, atomic.ratios * smooth.ratios
        errors = atomic.errors + smooth.errors
        errors += EPSILON * (2 + abs(log_value) + np.hypot(c, t) * abs(line.level))
        kernel = np.exp(-1j * t * line.level) * line.kernel(t) * (step / math.pi)
        kernel[0] /= 2
        rounding = float(np.abs(ratios * kernel)[:half] @ errors[:half])
        listed = arb(0)
        if self.atoms is not None:
            listed, masses = self.atoms.integral(line), self.atoms.first
            ratios -= fourier_sums(
                masses.levels, np.exp(masses.tilted(c) - log_value), step, indices
            )
        value, error = windowed_sum(ratios * kernel)
        if any(part.is_atomic for part in with_atoms):
            error *= NOISE
        # The last two windows differ most between these frequencies.
        start = int(half / RATIO)
        height = float(np.abs(atomic.ratios[start:half]).max())
        error += sum(self._echoes.of_continuous(reach))
        error += self._echoes.of_atoms(step * start, height, max(error, rounding) / 2)
        self.is_at_rounding = is_careful and error <= rounding
        return listed + arb(value, error + rounding) * (log_value - arb(c) * line.level).exp()
