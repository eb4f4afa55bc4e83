"""Counts that can be listed, beside continuous coordinates that are nearly useless.

Those spread each atom so little that the transform dies only at a huge frequency. But an atom
further from the level than that spread counts whole or not at all, and each of the few that are
nearer needs only the law of the continuous coordinates, on their own scale.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ...._numerics import EPSILON, arb
from .atoms import MARGIN, weighted_sum
from .coordinate import Coordinate, moments_of, shared_mass
from .integral import TiltedSum
from .saddle import DEPTH, DEVIATIONS, SaddleLine

WEAK_SPREAD = 1e-3  # of the whole deviation; a window can follow a wider spread
MAX_NEAR = 40  # atoms, each of which takes two inversions
HALVINGS = 6  # of the exponent in Chernoff's bound, from that which suits a normal law


def beside_weak(
    line: SaddleLine, tilted: TiltedSum, of_continuous: Callable[[float], arb]
) -> arb | None:
    """Enclose an integral, given the same for the continuous coordinates alone at any level.

    Return None unless they are weak, and the atoms of the others are listed and far enough apart.
    """
    c, continuous = line.centre, [part for part in line.coordinates if not part.is_atomic]
    variance = sum(part.count * part.weighing(c).variance for part in continuous)
    if not 0 < variance < WEAK_SPREAD**2 * line.moments.variance or tilted.counts is None:
        return None
    atoms, spread = tilted.counts, _range_of(continuous, math.sqrt(variance))
    drift = atoms.drift(line, [part for part in line.coordinates if part.is_atomic])
    gaps = line.level - atoms.first.levels
    is_near = np.abs(gaps) <= spread + drift
    if not math.isfinite(spread) or is_near.sum() > MAX_NEAR:
        return None
    found = arb(0)
    for pole in line.poles:
        is_beyond = ~is_near & (gaps < 0 if c > pole else gaps > 0)
        mass = weighted_sum(atoms.first[pole], is_beyond.astype(float))
        found += line.residue(pole) * mass * shared_mass(continuous, pole)
    for log_mass, gap in zip(atoms.first.null[is_near].tolist(), gaps[is_near].tolist()):
        found += arb(log_mass).exp() * of_continuous(gap - drift).union(of_continuous(gap + drift))
    found *= arb(1, MARGIN * (atoms.rounding + EPSILON * (1 + abs(line.level))))
    return found + arb(0, atoms.dropped + 2 * math.exp(-DEPTH)) * arb(line.log_bound).exp()


def _range_of(coordinates: Sequence[Coordinate], deviation: float) -> float:
    """Return a size that the log ratio passes with negligible probability, by Chernoff's bound."""
    sizes = []
    for side in (-1, 1):
        exponents = (side * DEVIATIONS / deviation / 2**k for k in range(HALVINGS))
        moments = ((s, moments_of(coordinates, s)) for s in exponents)
        bounds = ((DEPTH + found.log_value) / abs(s) for s, found in moments if found is not None)
        sizes.append(next(bounds, math.inf))
    return max(sizes)
