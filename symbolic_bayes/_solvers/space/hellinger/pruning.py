"""The transform of a product at millions of frequencies, of which few matter.

The transform of atoms never dies. But that of many is nearly always tiny, and each further factor
only makes it smaller, so a frequency is dropped as soon as the product there is below a floor.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...._numerics import EPSILON, arb
from ...._numerics.doubles import Complexes, Doubles, Indices
from ...._numerics.fourier import FEW_PLACES, LatticeSums, fourier_sums, phases
from .coordinate import MANY, Coordinate
from .nodes import fitted_line
from .powers import CAREFUL_FREQUENCIES, JOINED_ATOMS, Factor, factors_of, powers_of

FLOOR = 0.1  # over the deviation times the reach; what is dropped adds a tenth to the error bound
MAX_DRIFT = 0.15  # of the phase of one observation, in radians, within a block of frequencies
CHUNK, MAX_STRIDE = 1 << 16, 256  # frequencies at once, and in a block that is dropped whole
MAX_KEPT, MAX_GRIDDED = 1_500_000, 2_000_000  # frequencies, which take about 500 MB
SPARSE = 4  # dropping frequencies pays once only one in so many is left
CEILINGS_AT_ONCE = 4  # between two droppings, each of which costs as much as one ceiling
ON_A_LATTICE = 16 * EPSILON  # the rounding of a level
SAMPLE_STRIDE = 101  # between the frequencies that show whether dropping would pay


class SparseTransform(NamedTuple):
    """M(c + i t)/M(c) at those multiples t of ``step`` below ``reach`` where it may matter.

    At the others it is under ``floor`` * (t/reach)**2. The ``errors`` are relative.
    """

    step: float
    reach: float
    floor: float
    log_value: arb
    multiples: Indices
    values: Complexes
    errors: Doubles


def pruned_transform(
    coordinates: Sequence[Coordinate], c: float, step: float, reach: float, max_work: float
) -> SparseTransform:
    """Return the transform up to a reach, or as far as some work allows."""
    reach = min(reach, furthest(coordinates, c, step, max_work))
    factors = sorted(factors_of(coordinates, c, reach), key=_by_dropping)
    lattices = list(map(_lattice_of, factors))
    deviation = math.sqrt(sum(own.copies * own.deviation**2 for own in factors))
    size = max(math.ceil(reach / step), CAREFUL_FREQUENCIES)
    floor = FLOOR / (deviation * step * size)
    scale, stride = floor / size**2, _stride(coordinates, c, step)
    chunk = stride * (CHUNK // math.isqrt(stride)) if _are_short(coordinates) else size
    found, kept, work = [], 0, 0
    for first in range(0, size, chunk):
        end = min(first + chunk, size)
        candidates = _candidates(factors, step, range(first, end, stride), scale)
        passed = _past_ceilings(factors, lattices, step, candidates, scale)
        found.append(_above(factors, lattices, step, passed, scale))
        kept += len(found[-1][0])
        work += len(candidates) * (SPARSE if stride > 1 else 1)
        if kept > MAX_KEPT or work > _most(coordinates, max_work):
            size = end
            break
    indices, values = map(np.concatenate, zip(*found))
    # The first frequencies hold nearly all of the integral. They get more care, and twice as many
    # are found, as the later sums by gridding are rough.
    early = powers_of(coordinates, c, step, 2 * CAREFUL_FREQUENCIES, is_careful=True)
    head, is_late = np.arange(CAREFUL_FREQUENCIES), indices >= CAREFUL_FREQUENCIES
    multiples = np.r_[head, indices[is_late]]
    rounding = sum(part.count * part.rounding(c) for part in coordinates)
    errors = (rounding + EPSILON * deviation) * (1 + abs(c) + step * multiples)
    errors[head], values = early.errors[head], np.r_[early.ratios[head], values[is_late]]
    return SparseTransform(step, step * size, floor, early.log_value, multiples, values, errors)


def _candidates(factors: Sequence[Factor], step: float, blocks: range, scale: float) -> Indices:
    """Return the multiples in some blocks, less whole blocks that a high power rules out."""
    starts, stride = np.arange(blocks.start, blocks.stop, blocks.step), blocks.step
    if stride == 1:
        return starts
    bounds = np.ones(len(starts))
    for factor in (own for own in factors if own.copies >= MANY):
        # sqrt(1 - |M|**2) changes no faster than t times the deviation.
        shares = factor.shares * np.exp(0.5j * step * stride * factor.levels)
        middles = fourier_sums(factor.levels, shares, step * stride, starts // stride)
        sines = np.sqrt((1 - np.square(np.abs(middles))).clip(0))
        sines -= factor.deviation * step * stride / 2
        bounds *= (1 - np.square(sines.clip(0))) ** (factor.copies / 2)
    starts = starts[bounds >= scale * np.square(starts, dtype=float)]
    multiples = np.add.outer(starts, np.arange(stride)).ravel()
    return multiples[multiples < blocks.stop]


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
    """Return how many frequencies some work allows."""
    return int(8 * max_work if _are_short(coordinates) else min(2 * max_work, MAX_GRIDDED))


def _stride(coordinates: Sequence[Coordinate], c: float, step: float) -> int:
    """Return how many frequencies one look at the coordinates with many observations can drop."""
    variances = [part.weighing(c).variance for part in coordinates if part.count >= MANY]
    if not any(variances) or not _are_short(coordinates):
        return 1
    return int(np.clip(2 * MAX_DRIFT / (step * math.sqrt(max(variances))), 1, MAX_STRIDE))


def _by_dropping(factor: Factor) -> tuple[bool, float]:
    """Order the factors, with those first that drop most frequencies and are quick."""
    mean_square = factor.shares @ factor.shares  # of its transform, by Wiener's lemma
    return len(factor.levels) > FEW_PLACES, factor.copies * math.log(mean_square)


def _lattice_of(factor: Factor) -> LatticeSums | None:
    """Return a table of the transform, for many levels with even gaps, as a Poisson count has."""
    levels = factor.levels
    if not JOINED_ATOMS < len(levels) <= FEW_PLACES:
        return None
    fitted, gap = fitted_line(levels, factor.shares)
    rounding = ON_A_LATTICE * (1 + factor.shares @ np.abs(levels))
    if factor.shares @ np.abs(levels - fitted) > rounding:
        return None
    return LatticeSums(float(fitted[0]), gap, factor.shares)


def _past_ceilings(
    factors: Sequence[Factor],
    lattices: Sequence[LatticeSums | None],
    step: float,
    multiples: Indices,
    scale: float,
) -> Indices:
    """Return the multiples k where the bounds on the lattices' transforms reach scale * k**2."""
    tables = [(lattice, own.copies) for own, lattice in zip(factors, lattices) if lattice]
    if not tables:
        return multiples
    found = multiples.astype(float)
    margins = 1 / (scale * np.square(found.clip(1)))
    for count, (lattice, copies) in enumerate(tables, 1):
        ceilings = lattice.ceilings(step, found)
        margins *= ceilings if copies == 1 else ceilings**copies
        if count % CEILINGS_AT_ONCE == 0 or count == len(tables):
            kept = np.flatnonzero(margins >= 1)
            found, margins = found[kept], margins[kept]
    return found.astype(np.intp)


def _above(
    factors: Sequence[Factor],
    lattices: Sequence[LatticeSums | None],
    step: float,
    multiples: Indices,
    scale: float,
) -> tuple[Indices, Complexes]:
    """Return the multiples k of a step where the product reaches scale * k**2, and its values."""
    values, floors = np.ones(len(multiples), complex), scale * np.square(multiples, dtype=float)
    sample, origin = slice(0, None, SAMPLE_STRIDE), 0.0
    for factor, lattice in zip(factors, lattices):
        if lattice is None:
            own = fourier_sums(factor.levels, factor.shares, step, multiples)
        else:
            own = lattice.about_origin(step, multiples)
            origin += factor.copies * lattice.origin
        if factor.copies > 1:  # a complex power is slow, and mostly far below the floor
            kept = np.flatnonzero(np.abs(own) >= floors ** (1 / factor.copies))
            multiples, values, floors = multiples[kept], values[kept], floors[kept]
            own = own[kept] ** factor.copies
        values *= own
        are_above = np.abs(values[sample]) >= floors[sample]
        if factor is factors[-1] or SPARSE * are_above.sum() < len(are_above):
            kept = np.flatnonzero(np.abs(values) >= floors)
            multiples, values, floors = multiples[kept], values[kept], floors[kept]
    return multiples, values * phases(step * origin, multiples) if origin else values
