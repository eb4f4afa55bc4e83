"""The transform of a whole log ratio: the product of those of the coordinates, to their powers."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...._exact.quantities import to_double
from ...._numerics import arb, to_fraction
from ...._numerics.doubles import Complexes, Doubles
from ...._numerics.fourier import fourier_sums
from ....errors import Undecided
from .coordinate import MANY, Coordinate
from .nodes import ORDER, joined

JOINED_ATOMS = 16  # a factor with so many takes hardly longer than one with two
CAREFUL_FREQUENCIES = 400  # the first ones, which hold nearly all of a high power
MAX_CAREFUL_WORK = 3e6  # nodes times frequencies
MAX_ROUNDING = 2e-12  # of a high power; more would put the tenth digit of a probability in doubt
MAX_IN_BALLS, BALL_BITS = 20, 70  # coordinates, each of which takes up to a tenth of a second
MAX_EXPONENT = 30.0  # of exp, in a form that is only needed where the exponent is small


class Powers(NamedTuple):
    """log M(c), and M(c + i t)/M(c) at t = 0, step, 2*step, and so on, with its relative errors."""

    log_value: arb
    ratios: Complexes
    errors: Doubles


class Factor(NamedTuple):
    """So many independent ``copies`` of a log ratio that takes some levels with some shares."""

    levels: Doubles
    shares: Doubles
    copies: int

    @property
    def deviation(self) -> float:
        """The standard deviation of one copy."""
        return math.sqrt(self.shares @ np.square(self.levels - self.shares @ self.levels))


def factors_of(coordinates: Iterable[Coordinate], c: float, frequency: float) -> list[Factor]:
    """Return the coordinates as factors that serve up to a frequency, with the shortest joined."""
    factors: list[Factor] = []
    own = (Factor(*part.nodes(c, frequency), part.count) for part in coordinates)
    for factor in sorted(own, key=lambda factor: (factor.copies, len(factor.levels))):
        last = factors[-1] if factors else None
        if (
            last is not None
            and last.copies == factor.copies
            and len(last.levels) * len(factor.levels) <= JOINED_ATOMS
        ):
            levels = np.add.outer(last.levels, factor.levels).ravel()
            factors[-1] = Factor(levels, np.outer(last.shares, factor.shares).ravel(), last.copies)
        else:
            factors.append(factor)
    return factors


def powers_of(
    coordinates: Sequence[Coordinate], c: float, step: float, size: int, is_careful: bool
) -> Powers:
    """Return the transform of the whole log ratio."""
    ratios = _ratios(coordinates, c, step, size) if size > 1 else np.ones(1, complex)
    rounding = sum(part.count * part.rounding(c) for part in coordinates)
    errors = rounding * (1 + np.sqrt(c * c + np.square(step * np.arange(size))))
    if not is_careful or all(part.count < MANY for part in coordinates):
        log_value = sum(
            (part.count * arb(part.weighing(c).log_value) for part in coordinates), arb(0)
        )
        return Powers(log_value, ratios, errors)
    first = min(size, CAREFUL_FREQUENCIES)
    log_value, ratios[:first], errors[:first] = arb(0), 1, 0
    for part in coordinates:
        own = careful_powers(part, c, step, first)
        if own.errors[0] > MAX_ROUNDING and len(coordinates) <= MAX_IN_BALLS:
            own = _from_balls(part, c, step, own)
        log_value += own.log_value
        ratios[:first] *= own.ratios
        errors[:first] += own.errors
    return Powers(log_value, ratios, errors)


def _ratios(coordinates: Sequence[Coordinate], c: float, step: float, size: int) -> Complexes:
    found, multiples = np.ones(size, complex), np.arange(size)
    for factor in factors_of((part for part in coordinates if part.is_atomic), c, 0.0):
        _multiply(found, fourier_sums(factor.levels, factor.shares, step, multiples), factor.copies)
    for part in (part for part in coordinates if not part.is_atomic):
        _multiply(found, part.transform(c, step, size), part.count)
    return found


def _multiply(product: Complexes, factor: Complexes, power: int) -> None:
    """Multiply by a power of a factor, which is overwritten. NumPy's own power is slower."""
    while power:
        power, is_odd = divmod(power, 2)
        if is_odd:
            product *= factor
        if power:
            factor *= factor


def careful_powers(part: Coordinate, c: float, step: float, size: int) -> Powers:
    """Return the transform of a coordinate at a few frequencies, with care for a high power."""
    masses, shares, log_value = part.weighing(c)
    s = c + 1j * step * np.arange(size)
    errors = part.count * part.rounding(c) * (1 + np.abs(s))
    is_near_one = part.count >= MANY and abs(log_value) < 0.5
    if is_near_one and (logs := _logs_near_one(part, s)) is not None:
        log_value, typical_level = float(logs[0].real), math.sqrt(shares @ np.square(masses.levels))
        errors *= np.minimum(1, np.abs(logs) + (1 + np.abs(s)) * typical_level)
        return Powers(part.count * arb(log_value), np.exp(part.count * (logs - log_value)), errors)
    ratios = np.ones(1, complex)
    if size > 1:  # twice as many, as the later sums by gridding are rough
        ratios = fourier_sums(*part.nodes(c, step * size), step, np.arange(2 * size))[:size]
    return Powers(part.count * arb(log_value), ratios**part.count, errors)


def _from_balls(part: Coordinate, c: float, step: float, in_doubles: Powers) -> Powers:
    """Return the same from M(c) in balls, if that is better, as for classes that are far apart.

    The rounding of the nodes then enters only M(c + i t)/M(c) - 1, in proportion to t.
    """
    from scipy.special import log1p  # NumPy's loses the digits of a small complex number

    t = step * np.arange(len(in_doubles.ratios))
    levels, shares = part.nodes(c, float(t[-1]))
    typical_level = math.sqrt(shares @ np.square(levels))
    errors = part.count * part.rounding(c) * (1 + (1 + abs(c)) * typical_level) * t
    width = 1 / math.sqrt(part.count * part.weighing(c).variance or 1)
    is_better = np.interp(width, t, errors) < in_doubles.errors[0]
    if not is_better or len(levels) * len(t) > MAX_CAREFUL_WORK:
        return in_doubles
    exponent = to_fraction(arb(c))
    try:
        value = part.in_balls.enclose([1 - exponent, exponent], BALL_BITS)
    except Undecided:
        return in_doubles
    logs = log1p(np.expm1(1j * np.outer(t, levels)) @ shares)
    return Powers(part.count * value.log(), np.exp(part.count * logs), errors)


def _logs_near_one(part: Coordinate, s: Complexes) -> Complexes | None:
    """Return log M(s) from M(s) - 1, whose integrand is of second order in the log ratio.

    It is f0**(1 - s) f1**s - (1 - s) f0 - s f1. Return None if that is too much work.
    """
    from scipy.special import log1p  # NumPy's loses the digits of a small complex number

    c = float(s[0].real)
    parts = np.maximum.reduce([part.parts(c, s[-1].imag), part.parts(0, 0), part.parts(1, 0)])
    if (ORDER * parts.sum() + len(part.atoms.levels)) * len(s) > MAX_CAREFUL_WORK:
        return None
    masses, column = joined([part.atoms, part.panels.divided(parts)]), s[:, None]
    is_small = np.abs(masses.levels) * max(1, abs(c)) < MAX_EXPONENT
    near, far = masses.at(is_small), masses.at(~is_small)
    excess = np.expm1(column * near.levels) - column * np.expm1(near.levels)
    blends = np.exp(far.tilted(c) + 1j * column.imag * far.levels).sum(axis=1)
    null, other = (np.exp(logs).sum() + to_double(alone) for logs, alone in zip(far, part.alone))
    return log1p(excess @ np.exp(near.null) + blends - (1 - s) * null - s * other)
