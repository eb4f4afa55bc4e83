"""Two-sided bounds on an inversion integral, from the transform up to a frequency T alone.

The integral is the mean of a function of the log ratio that has a jump or a kink at the level. The
trapezoid rule makes that function periodic. It then lies between two trigonometric polynomials
with no frequency past T, and their means are finite sums. So the bounds hold for any law, however
its atoms lie. They differ by about 1/T for a probability, and 1/T**2 for an error. The
polynomials are the extremal ones of ``_numerics.fourier``.
"""

import math
from functools import partial

import numpy as np

from ...._numerics import EPSILON, arb
from ...._numerics.doubles import Complexes, Doubles
from ...._numerics.fourier import MAX_CORRECTION, corrections, phases
from .coordinate import shared_mass
from .pruning import SparseTransform
from .saddle import DEPTH, SaddleLine

SPARE = 1.5  # on the width of the bounds that a normal log ratio would have
AT_ONCE = 1 << 14  # frequencies, which stay in the cache


def expected_error(line: SaddleLine, reach: float) -> float:
    """Return about the relative error that a reach leaves, if no heavy atom is near the level."""
    order = len(line.poles)
    density = 1 / math.sqrt(2 * math.pi * line.moments.variance)
    error = math.pi * density / reach**order + _smooth_tail(line, reach)
    return SPARE * error / line.share_of_bound


class Majorants:
    """The terms of the two bounds on a line. Only their phases depend on the level.

    The step of the spectrum is no longer than the line's.
    """

    def __init__(self, line: SaddleLine, spectrum: SparseTransform) -> None:
        self.spectrum, size = spectrum, len(spectrum.multiples)
        self._parts = [slice(first, first + AT_ONCE) for first in range(0, size, AT_ONCE)]
        self._terms = np.empty((2, size), complex)  # for the mean of the bounds, and half their gap
        self._rounding = self._rounding_per_level = 0.0
        for part in self._parts:
            t = spectrum.step * spectrum.multiples[part].astype(float)
            kernel, spread = _corrected_kernel(line, t, spectrum.reach)
            values = spectrum.values[part] * (spectrum.step / math.pi)
            if not part.start:
                values[0] /= 2
            self._terms[0, part], self._terms[1, part] = values * kernel, values * spread
            sizes = np.abs(values) * (np.abs(kernel) + spread)
            errors = spectrum.errors[part].clip(max=2) + 2 * EPSILON
            self._rounding += float(sizes @ errors)
            self._rounding_per_level += EPSILON * float(sizes @ (abs(line.centre) + t))

    def integral(self, line: SaddleLine) -> tuple[arb, bool]:
        """Enclose the integral at a level.

        Also return whether rounding makes up most of the radius, so that more reach would not help.
        """
        spectrum, reach, order = self.spectrum, self.spectrum.reach, len(line.poles)
        angle = -spectrum.step * line.level
        sums = (self._terms[:, own] @ phases(angle, spectrum.multiples[own]) for own in self._parts)
        middle, half_gap = np.sum(list(sums), axis=0).real.tolist()
        rounding = self._rounding + self._rounding_per_level * abs(line.level)
        dropped = spectrum.floor * reach ** (1 - order) * (1 + 2 * MAX_CORRECTION / 3) / math.pi
        aliased = 4 * math.exp(-DEPTH) * line.share_of_bound
        radius = abs(half_gap) + _smooth_tail(line, reach) + rounding + dropped + aliased
        found = arb(middle, radius) * (spectrum.log_value - arb(line.centre) * line.level).exp()
        found -= line.passed_poles(spectrum.step, partial(shared_mass, line.coordinates))
        return found, bool(2 * rounding > radius)


def _corrected_kernel(line: SaddleLine, t: Doubles, reach: float) -> tuple[Complexes, Doubles]:
    """Return the mean of the kernels of the two bounds, and half their gap."""
    has_jump, (for_jump, for_kink) = len(line.poles) == 1, corrections(t / reach)
    # For large t the kernel is jump/(i t) + kink/t**2, and a rest that falls as 1/t**3.
    kink = line.sign * (line.centre - line.poles[0] if has_jump else -1) / reach**2
    kernel, spread = line.kernel(t), abs(kink) * for_kink[1]
    kernel.real += kink * for_kink[0]
    if has_jump:
        kernel.imag -= line.sign / reach * for_jump[0]
        spread += for_jump[1] / reach
    return kernel, spread


def _smooth_tail(line: SaddleLine, reach: float) -> float:
    """Bound the integral past a reach of the rest of the kernel, using only that |M| <= M(c)."""
    distances = [line.centre - pole for pole in line.poles]
    if len(distances) == 1:
        rest = distances[0] ** 2
    else:
        rest = abs(sum(distances)) + abs(math.prod(distances)) / reach
    return rest / (math.pi * reach**2)
