"""The atoms of a sum of independent log ratios, which are added up and not inverted."""

from collections.abc import Sequence

import numpy as np

from .coordinate import Coordinate
from .nodes import NEGLIGIBLE, Masses

MAX_PAIRS = 1 << 20  # of atoms, in one step of the sum
TIE = 2e-14  # levels this near, relative to their size and to 1, are taken to be one
NO_ATOMS = Masses(*np.zeros((3, 0)))


class _TooMany(Exception):
    """There are more atoms than can be listed."""


def atoms_of(coordinates: Sequence[Coordinate], c: float) -> Masses:
    """Return the atoms that matter at an exponent, by rising level; none if they are too many."""
    log_share = 0.0
    for coordinate in coordinates:
        moments = coordinate.moments(c)
        assert moments is not None
        own = np.logaddexp.reduce(coordinate.atoms.tilted(c), initial=-np.inf)
        log_share += coordinate.count * (own - moments.log_value)
    if log_share < -NEGLIGIBLE:
        return NO_ATOMS
    return listed(coordinates, c, MAX_PAIRS)


def listed(coordinates: Sequence[Coordinate], c: float, max_pairs: int) -> Masses:
    """Return the sums of one atom of each observation; none if a step has too many pairs."""
    found = Masses(*np.zeros((3, 1)))
    try:
        for coordinate in coordinates:
            own = _repeated(_merged(coordinate.atoms, c), coordinate.count, c)
            found = _sum(found, own, c, max_pairs)
    except _TooMany:
        return NO_ATOMS
    return found


def _repeated(atoms: Masses, count: int, c: float) -> Masses:
    if count == 1:
        return atoms
    half = _repeated(atoms, count // 2, c)
    doubled = _sum(half, half, c)
    return _sum(doubled, atoms, c) if count % 2 else doubled


def _sum(first: Masses, second: Masses, c: float, max_pairs: int = MAX_PAIRS) -> Masses:
    if len(first.levels) * len(second.levels) > max_pairs:
        raise _TooMany
    return _merged(Masses(*(np.add.outer(a, b).ravel() for a, b in zip(first, second))), c)


def _merged(atoms: Masses, c: float) -> Masses:
    """Drop the atoms that do not matter, and join those of one level."""
    logs = atoms.tilted(c)
    atoms = atoms.at(logs >= logs.max() - NEGLIGIBLE)
    null, other, levels = atoms.at(np.argsort(atoms.levels))
    starts = np.flatnonzero(np.diff(levels, prepend=-np.inf) > tie_width(levels))
    null, other = (np.logaddexp.reduceat(part, starts) for part in (null, other))
    return Masses(null, other, levels[starts])


def tie_width(levels: np.ndarray) -> float:
    """Return the distance within which rounding cannot tell such levels apart."""
    return TIE * (1 + float(np.abs(levels).max(initial=0)))
