"""The overlap of two products of counts, from the atoms of each half of the coordinates.

It meets in the middle as ``discrete.ratio`` does, but in doubles, and over only the atoms that
weigh anything under f0**(1 - c) * f1**c. That function bounds the overlap, and so what is dropped.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...._numerics import arb
from ...._numerics.arithmetic import EPSILON
from .atoms import listed
from .coordinate import Coordinate
from .nodes import Masses
from .transform import Doubles

MAX_PAIRS = 1 << 22  # of atoms, in one step of a half's sum; the most takes 400 MB
MAX_ENTROPY = 11.0  # of a half; past it the atoms are too many, and fine enough to be inverted
MAX_SPAN = 300.0  # of a half's levels, whose exponentials must be doubles
BLOCK = 1024  # terms of a running sum that are added one by one


def overlap_by_halves(
    coordinates: Sequence[Coordinate], c: float, level: float, rounding: float
) -> arb | None:
    """Enclose the sum of min(f0, f1 * exp(-level)); None if the halves are too long to list.

    The exponent c is from 0 to 1. Doubles have moved the log of a mass by at most ``rounding``.
    """
    if (parts := _balanced(coordinates, c)) is None:
        return None
    halves = []
    for part in parts:
        atoms = listed(part, c, MAX_PAIRS)
        if not len(atoms.levels) or np.ptp(atoms.levels) > MAX_SPAN:
            return None
        halves.append(atoms)
    first, second = halves
    places = second.levels.searchsorted(level - first.levels)
    # Under the level f1 is the lesser, and from there on f0.
    below = _paired(first.other, second.other, places) * arb(-level).exp()
    above = _paired(first.null, second.null[::-1], len(second.levels) - places)
    log_whole = sum(part.count * part.weighing(c)[2] for part in coordinates)
    log_kept = _log_total(first, c) + _log_total(second, c)
    dropped = (log_whole - arb(c) * level).exp() * (abs(log_whole - log_kept) + rounding)
    running = EPSILON * (BLOCK + len(second.levels) / BLOCK)
    return (below + above) * arb(1, rounding + running) + dropped * arb(0, 1)


def _balanced(coordinates: Sequence[Coordinate], c: float) -> list[list[Coordinate]] | None:
    """Split coordinates in two of about equal entropy; None if that is too great."""
    entropies = {part: _entropy(part, c) for part in coordinates}
    parts: list[list[Coordinate]] = [[], []]
    totals = np.zeros(2)
    for coordinate in sorted(coordinates, key=entropies.__getitem__, reverse=True):
        lighter = totals.argmin()
        parts[lighter].append(coordinate)
        totals[lighter] += entropies[coordinate]
    return parts if totals.max() <= MAX_ENTROPY else None


def _entropy(coordinate: Coordinate, c: float) -> float:
    """Return about the entropy of the observations' sum, whose spread grows as their root."""
    shares = coordinate.weighing(c)[1]
    return float(-shares @ np.log(shares)) + math.log(coordinate.count) / 2


def _log_total(atoms: Masses, c: float) -> float:
    logs = atoms.tilted(c)
    return float(logs.max() + np.log(np.exp(logs - logs.max()).sum()))


def _paired(first: Doubles, second: Doubles, counts: np.ndarray) -> arb:
    """Return the sum of exp(first[i] + second[j]) over all j < counts[i]."""
    tops = float(first.max()), float(second.max())
    running = _running_sums(np.exp(second - tops[1]))
    return (arb(tops[0]) + tops[1]).exp() * float((np.exp(first - tops[0]) * running[counts]).sum())


def _running_sums(terms: Doubles) -> Doubles:
    """Return 0 and the sums of the first terms, added in blocks so that rounding stays small."""
    blocks = np.pad(terms, (1, -(len(terms) + 1) % BLOCK)).reshape(-1, BLOCK).cumsum(axis=1)
    blocks[1:] += blocks[:-1, -1:].cumsum(axis=0)
    return blocks.ravel()
