"""The transform of a product at millions of frequencies, of which few matter.

The transform of atoms never dies. But that of many is nearly always tiny, and each further factor
only makes it smaller, so a frequency is dropped as soon as the product there is below a floor.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...._numerics import EPSILON
from ...._numerics.doubles import Complexes, Doubles, Indices
from ...._numerics.fourier import FEW_PLACES, fourier_sums
from .coordinate import CAREFUL_FREQUENCIES, MANY, Coordinate, spectrum_of

FLOOR = 0.1  # over the deviation times the reach; what is dropped adds a tenth to the error bound
JOINED_ATOMS = 16  # a factor with so many takes hardly longer than one with two
MAX_DRIFT = 0.15  # of the phase of one observation, in radians, within a block of frequencies
SPARSE = 4  # dropping frequencies pays once only one in so many is left
SAMPLE_STRIDE = 101  # between the frequencies that show whether it is so


class Factor(NamedTuple):
    """``count`` independent copies of a log ratio that takes some levels with some shares."""

    levels: Doubles
    shares: Doubles
    copies: int

    @property
    def deviation(self) -> float:
        """The standard deviation of one copy."""
        return math.sqrt(self.shares @ np.square(self.levels - self.shares @ self.levels))


class Spectrum(NamedTuple):
    """M(c + i t)/M(c) at those multiples t of ``step`` below ``reach`` where it may matter.

    At the others it is under ``floor`` * (t/reach)**2. The ``errors`` are relative.
    """

    step: float
    reach: float
    floor: float
    log_value: float
    t: Doubles
    values: Complexes
    errors: Doubles


def sieved(
    coordinates: Sequence[Coordinate], c: float, step: float, reach: float, max_work: float
) -> Spectrum:
    """Return the spectrum up to a reach, or as far as some work allows."""
    reach = min(reach, furthest(coordinates, c, step, max_work))
    factors = _factors(coordinates, c, reach)
    deviation = math.sqrt(sum(own.copies * own.deviation**2 for own in factors))
    size, most = max(math.ceil(reach / step), CAREFUL_FREQUENCIES), _most(coordinates, max_work)
    floor = FLOOR / (deviation * step * size)
    candidates = np.arange(min(size, most))
    if (stride := _stride(coordinates, c, step)) > 1:
        repeated = [own for own in factors if own.copies >= MANY]
        blocks = np.arange(size // stride + 1)
        blocks, _ = _above(repeated, step * stride, blocks, floor / 4, step * stride / 2)
        left = ((stride * blocks[: most // stride, None]) + np.arange(stride) - stride // 2).ravel()
        if len(blocks) > most // stride:
            size = int(left[-1])
        candidates = left[(left >= 0) & (left < size)]
    indices, values = _above(factors, step, candidates, floor)
    # The first frequencies hold nearly all of the integral, and get more care.
    log_value, first, first_errors = spectrum_of(coordinates, c, step, CAREFUL_FREQUENCIES, True)
    is_late = indices >= len(first)
    t = step * np.r_[np.arange(len(first)), indices[is_late]]
    rounding = sum(part.count * part.rounding(c) for part in coordinates)
    late_errors = (rounding + EPSILON * deviation) * (1 + abs(c) + t[len(first) :])
    values, errors = np.r_[first, values[is_late]], np.r_[first_errors, late_errors]
    return Spectrum(step, step * size, floor, log_value, t, values, errors)


def furthest(coordinates: Sequence[Coordinate], c: float, step: float, max_work: float) -> float:
    """Return the most that some work could reach, with the nodes of continuous coordinates."""
    reach = step * _most(coordinates, max_work) * _stride(coordinates, c, step)
    continuous = [part for part in coordinates if not part.is_atomic]
    while reach > step and sum(part.work(c, reach) for part in continuous) > max_work / 2:
        reach /= math.sqrt(2)
    return reach


def _are_short(coordinates: Sequence[Coordinate]) -> bool:
    return all(part.has_few_atoms for part in coordinates)


def _most(coordinates: Sequence[Coordinate], max_work: float) -> int:
    """Return how many frequencies may be held at once."""
    return int(2 * max_work if _are_short(coordinates) else max_work * 3 / 4)


def _stride(coordinates: Sequence[Coordinate], c: float, step: float) -> int:
    """Return how many frequencies one look at the coordinates with many observations can drop."""
    variances = [part.weighing(c).variance for part in coordinates if part.count >= MANY]
    if not any(variances) or not _are_short(coordinates):
        return 1
    return int(np.clip(2 * MAX_DRIFT / (step * math.sqrt(max(variances))), 1, 1 << 12))


def _factors(coordinates: Sequence[Coordinate], c: float, reach: float) -> list[Factor]:
    """Return the coordinates, the shortest joined, with those first that drop most frequencies."""
    factors: list[Factor] = []
    own = (Factor(*part.nodes(c, reach), part.count) for part in coordinates)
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

    def order(factor: Factor) -> tuple[bool, float]:
        mean_square = factor.shares @ factor.shares  # of its transform, by Wiener's lemma
        return len(factor.levels) > FEW_PLACES, factor.copies * math.log(mean_square)

    return sorted(factors, key=order)


def _above(
    factors: Sequence[Factor], step: float, indices: Indices, floor: float, radius: float = 0.0
) -> tuple[Indices, Complexes]:
    """Return the multiples of a step at which the product may pass a rising floor, and its values.

    With a radius, the values bound its modulus at all frequencies so near. That uses that
    sqrt(1 - |M|**2) changes no faster than t times the deviation.
    """
    values, scale = np.ones(len(indices), complex), floor / float(indices[-1] + 1) ** 2

    def are_above(part: slice) -> NDArray[np.bool_]:
        return np.abs(values[part]) >= scale * np.square(indices[part], dtype=float)

    for factor in factors:
        own = fourier_sums(factor.levels, factor.shares, step, indices)
        if radius:
            sines = np.sqrt((1 - np.square(np.abs(own))).clip(0)) - factor.deviation * radius
            values *= (1 - np.square(sines.clip(0))) ** (factor.copies / 2)
        else:
            values *= own**factor.copies if factor.copies > 1 else own
        if factor is factors[-1] or are_above(slice(0, None, SAMPLE_STRIDE)).mean() < 1 / SPARSE:
            is_kept = are_above(slice(None))
            indices, values = indices[is_kept], values[is_kept]
    return indices, values
