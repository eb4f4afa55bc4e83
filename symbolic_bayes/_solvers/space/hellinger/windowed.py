"""An inversion integral whose transform dies away, as the trapezoid rule under a smooth window.

A transform from nodes cannot be continued off the line, as ``rays`` would need.
"""

import math
from functools import partial

import numpy as np

from ...._numerics import EPSILON, arb
from ...._numerics.fourier import RATIO, fourier_sums, windowed_sum
from .atoms import Atoms
from .coordinate import shared_mass
from .powers import powers_of
from .recurrences import ModulusScan, Recurrences
from .saddle import SPARE_STEP, SaddleLine

FIRST_REACH, GROWTH = 110, 2.5  # of the window: in widths of the integrand, and at each try
FAR = 1000  # times the error wanted; one longer window seldom gains so much, and is skipped
NEAR = 30  # times that error; half a step may gain so much, if the work allows no whole one
ROUGH = 1e-6  # an accuracy that a shorter first window gives, with no care for rounding
NOISE = 4  # times the last change, where the recurrences of counts make the changes erratic
DIES_BY = 8  # a reach times a deviation, from which a window ends where a normal transform does
WORK_OF_A_FREQUENCY, WORK_OF_A_DIRECT_SUM = 2, 1 / 16  # in nodes
FREE_WORK = 10_000  # for each coordinate; less than compiling its densities costs


class Window:
    """The terms of the sum up to a reach. Only their phases depend on the level.

    Any ``atoms`` are taken out of the transform, to be added up.
    """

    def __init__(
        self,
        line: SaddleLine,
        scan: ModulusScan,
        atoms: Atoms | None,
        reach: float,
        is_careful: bool,
    ) -> None:
        step = SPARE_STEP * line.step
        self.atoms, self.step, self.is_careful = atoms, step, is_careful
        c, indices = line.centre, np.arange(int(reach / step) + 1)
        t, half = step * indices.astype(float), len(indices) // 2
        with_atoms = [part for part in line.coordinates if len(part.atoms.levels)]
        others = [part for part in line.coordinates if not len(part.atoms.levels)]
        atomic, smooth = (
            powers_of(parts, c, step, len(t), is_careful) for parts in (with_atoms, others)
        )
        self.log_value, ratios = atomic.log_value + smooth.log_value, atomic.ratios * smooth.ratios
        kernel = line.kernel(t) * (step / math.pi)
        kernel[0] /= 2
        sizes = np.abs(ratios[:half] * kernel[:half])
        errors = atomic.errors[:half] + smooth.errors[:half] + 2 * EPSILON
        if atoms is not None:  # their shares come from logs in doubles
            errors += EPSILON * abs(float(self.log_value))
        self.rounding = float(sizes @ errors)
        self.rounding_per_level = EPSILON * float(sizes @ (abs(c) + t[:half]))
        if atoms is not None:
            shares = np.exp(atoms.first.tilted(c) - float(self.log_value))
            ratios -= fourier_sums(atoms.first.levels, shares, step, indices)
        self.terms = ratios * kernel
        self.noise = NOISE if any(part.is_atomic for part in with_atoms) else 1
        start = int(half / RATIO)  # the last two windows differ most from here to the middle
        height = float(np.abs(atomic.ratios[start:half]).max())
        self.recurrences = Recurrences(line, scan, atoms is not None, reach, step * start, height)

    def integral(self, line: SaddleLine) -> tuple[arb, bool]:
        """Enclose the integral at a level. Also return whether a longer window would not help."""
        value, error = windowed_sum(self.terms, -self.step * line.level)
        rounding = self.rounding + self.rounding_per_level * abs(line.level)
        error = self.noise * error + self.recurrences.of_continuous
        error += self.recurrences.of_atoms(max(error, rounding) / 2)
        unit = (self.log_value - arb(line.centre) * line.level).exp()
        found = arb(value, error + rounding) * unit
        found -= line.passed_poles(self.step, partial(shared_mass, line.coordinates))
        if self.atoms is not None:
            found += self.atoms.integral(line) + line.passed_poles(self.step, self.atoms.total)
        return found, self.is_careful and error <= rounding


Windows = dict[tuple[tuple[int, ...], float], Window]  # by the poles and the reach


class WindowedSum:
    """The integral on a line. Its other levels share the ``windows`` and the ``scan``."""

    def __init__(
        self, line: SaddleLine, atoms: Atoms | None, windows: Windows, scan: ModulusScan
    ) -> None:
        self.line, self.atoms, self.windows, self.scan = line, atoms, windows, scan
        self._best = line.chernoff_bounds
        self._reach, self.is_at_rounding = 0.0, False

    def enclose(self, accuracy: float, max_work: float) -> arb:
        """Lengthen the window until the relative error is within an accuracy, or work runs out."""
        is_careful = accuracy <= ROUGH
        while not self.is_at_rounding and self._best.rad() > accuracy * abs(self._best.mid()):
            reaches = self._next_reaches(accuracy) if self.line.step else []
            reach = next((own for own in reaches if self._work(own) <= max_work), None)
            if reach is None:
                break
            found, self.is_at_rounding = self._window(reach, is_careful).integral(self.line)
            self._reach, self._best = reach, min(self._best, found, key=arb.rad)
        return self._best

    def _next_reaches(self, accuracy: float) -> list[float]:
        """Return the reaches worth trying next, the best first."""
        if not self._reach:
            return [FIRST_REACH * self.line.width / (1 if accuracy <= ROUGH else GROWTH)]
        longer, wanted = self._reach * GROWTH, accuracy * abs(self._best.mid())
        if self._best.rad() > FAR * wanted:
            return [longer * GROWTH, longer]
        if self._best.rad() < NEAR * wanted:
            return [longer, self._reach * math.sqrt(GROWTH)]
        return [longer]

    def _window(self, reach: float, is_careful: bool) -> Window:
        key = self.line.poles, reach
        known = self.windows.get(key)
        if known is None or known.step > self.line.step or (is_careful and not known.is_careful):
            known = self.windows[key] = Window(self.line, self.scan, self.atoms, reach, is_careful)
        return known

    def can_settle(self, max_work: float) -> bool:
        """Whether the continuous coordinates die within the longest window that some work gives."""
        continuous = (part for part in self.line.coordinates if not part.is_atomic)
        variance = sum(part.count * part.weighing(self.line.centre).variance for part in continuous)
        return math.sqrt(variance) * self.line.step * max_work / WORK_OF_A_FREQUENCY > DIES_BY

    def _work(self, reach: float) -> float:
        """Return the nodes and frequencies that a window takes, beyond what any coordinate may."""
        size, total = reach / self.line.step, 0.0
        for part in self.line.coordinates:
            each = WORK_OF_A_DIRECT_SUM if part.has_few_atoms else WORK_OF_A_FREQUENCY
            total += max(part.transform_work(self.line.centre, reach) + each * size - FREE_WORK, 0)
        return max(total, WORK_OF_A_FREQUENCY * size)
