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
from ...._numerics.fourier import MAX_CORRECTION
from .coordinate import shared_mass
from .saddle import DEPTH, SaddleLine
from .sieve import SparseTransform

SPARE = 1.5  # on the width of the bounds that a normal log ratio would have


def expected_error(line: SaddleLine, reach: float) -> float:
    """Return about the relative error that a reach leaves, if no heavy atom is near the level."""
    order = len(line.poles)
    density = 1 / math.sqrt(2 * math.pi * line.moments.variance)
    error = math.pi * density / reach**order + _smooth_tail(line, reach)
    return SPARE * error / line.share_of_bound


def between_majorants(line: SaddleLine, spectrum: SparseTransform) -> tuple[arb, bool]:
    """Enclose an integral, from a spectrum whose step is no longer than the line's.

    Also return whether rounding makes up most of the radius, so that a longer one would not help.
    """
    c, t, reach, order = line.centre, spectrum.t, spectrum.reach, len(line.poles)
    terms = spectrum.values * np.exp(-1j * t * line.level) * (spectrum.step / math.pi)
    terms[0] /= 2
    # For large t the kernel is jump/(i t) + kink/t**2, and a rest that falls as 1/t**3.
    kink = line.sign * (c - line.poles[0] if order == 1 else -1)
    middle, half_gap = spectrum.for_kink
    kernel, spread = line.kernel(t) + kink * middle, abs(kink) * half_gap
    if order == 1:
        middle, half_gap = spectrum.for_jump
        kernel, spread = kernel - 1j * line.sign * middle, spread + half_gap
    errors = spectrum.errors + EPSILON * (
        2 + abs(spectrum.log_value) + (abs(c) + t) * abs(line.level)
    )
    rounding = np.abs(terms) @ (errors.clip(max=2) * (np.abs(kernel) + spread))
    dropped = spectrum.floor * reach ** (1 - order) * (1 + 2 * MAX_CORRECTION / 3) / math.pi
    aliased = 4 * math.exp(-DEPTH) * line.share_of_bound
    radius = abs(terms.real @ spread) + _smooth_tail(line, reach) + rounding + dropped + aliased
    found = arb(float((terms * kernel).real.sum()), float(radius))
    found *= (spectrum.log_value - arb(c) * line.level).exp()
    found -= line.passed_poles(spectrum.step, partial(shared_mass, line.coordinates))
    return found, bool(2 * rounding > radius)


def _smooth_tail(line: SaddleLine, reach: float) -> float:
    """Bound the integral past a reach of the rest of the kernel, using only that |M| <= M(c)."""
    distances = [line.centre - pole for pole in line.poles]
    if len(distances) == 1:
        rest = distances[0] ** 2
    else:
        rest = abs(sum(distances)) + abs(math.prod(distances)) / reach
    return rest / (math.pi * reach**2)
