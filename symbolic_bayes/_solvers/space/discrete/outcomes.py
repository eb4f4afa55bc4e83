"""The outcomes of independent discrete features, each with its likelihood ratio and its masses."""

import itertools
import math
from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np

from ...._exact import matrices
from ...._exact.quantities import ONE, as_fraction, log, to_double
from ...._numerics import arb
from ...._numerics.caching import cached_property
from ...._numerics.doubles import Doubles, Indices
from .lattice import Atom, raised


def tally_count(copies: int, values: int) -> int:
    """Return in how many ways so many features can fall on so many values, ignoring order."""
    return math.comb(copies + values - 1, copies)


def tallies(copies: int, values: int) -> Indices:
    """Return those ways: a row for each, of how many features fall on each value."""
    bars = itertools.combinations(range(copies + values - 1), values - 1)
    places = np.fromiter(itertools.chain.from_iterable(bars), np.intp)
    places = places.reshape(tally_count(copies, values), values - 1)
    return np.diff(places, prepend=-1, append=copies + values - 1) - 1


class Counts:
    """Some ``copies`` of one feature. Only how often each of its ``atoms`` occurs matters."""

    def __init__(self, atoms: Sequence[Atom], copies: int) -> None:
        self.atoms, self.copies = atoms, copies
        self.size = tally_count(copies, len(atoms))
        self._ratios = np.array([ONE * atom.other / atom.null for atom in atoms], object)

    @cached_property
    def _tallies(self) -> Indices:
        return tallies(self.copies, len(self.atoms))

    @cached_property
    def atom_logs(self) -> Doubles:
        """The log of each atom's ratio."""
        return np.array([to_double(log(ratio)) for ratio in self._ratios])

    @property
    def logs(self) -> Doubles:
        """The log of each outcome's ratio."""
        return self.atom_logs if self.copies == 1 else self._tallies @ self.atom_logs

    def ratios(self, indices: Indices) -> np.ndarray:
        """Return the exact ratios of some outcomes."""
        if self.copies == 1:
            return self._ratios[indices]
        rows = self._tallies[indices].tolist()
        return np.array([math.prod(map(raised, self._ratios, row)) for row in rows], object)

    def denominator(self, truth: int) -> int:
        """Return a common denominator of the masses under a class, which must be fractions."""
        return math.lcm(*(int(as_fraction(atom[truth]).q) for atom in self.atoms)) ** self.copies

    def masses(self, truth: int, exactly: bool) -> np.ndarray:
        """Return the masses under a class: as balls, or exactly, times the ``denominator``."""
        own = np.array([atom[truth] for atom in self.atoms], object)
        one: int | arb = 1 if exactly else arb(1)
        if exactly:  # whole numbers multiply far sooner than fractions
            unit = math.lcm(*(int(as_fraction(mass).q) for mass in own))
            masses = np.array(list(map(int, own * unit)), object)
        else:
            masses = matrices.to_balls(own)
        if self.copies == 1:
            return masses

        def product(factors: Iterable[Iterable[object]]) -> np.ndarray:
            """Multiply, over the atoms, as many of each one's factors as its tally says."""
            tables = (np.cumprod(np.array([one, *row], object)) for row in factors)
            columns = (table[column] for table, column in zip(tables, self._tallies.T))
            return reduce(np.multiply, columns)

        powers = product([mass] * self.copies for mass in masses)
        factorials = product([range(1, self.copies + 1)] * len(masses))
        whole = math.factorial(self.copies) * one
        return powers * (whole // factorials if exactly else whole / factorials)


class Joint:
    """All the pairs of an outcome of ``first`` and one of ``second``, with the same members."""

    def __init__(self, first: "Outcomes", second: "Outcomes") -> None:
        self.first, self.second = first, second
        self.size: int = first.size * second.size

    @property
    def logs(self) -> Doubles:
        return np.add.outer(self.first.logs, self.second.logs).ravel()

    def ratios(self, indices: Indices) -> np.ndarray:
        factors = []
        for part, own in zip((self.first, self.second), np.divmod(indices, self.second.size)):
            distinct, places = np.unique(own, return_inverse=True)
            factors.append(part.ratios(distinct)[places])
        return factors[0] * factors[1]

    def denominator(self, truth: int) -> int:
        return self.first.denominator(truth) * self.second.denominator(truth)

    def masses(self, truth: int, exactly: bool) -> np.ndarray:
        first, second = (part.masses(truth, exactly) for part in (self.first, self.second))
        return np.multiply.outer(first, second).ravel()


Outcomes = Counts | Joint


def halves(features: Sequence[Counts]) -> tuple[list[Counts], list[Counts]]:
    """Split features in two, with about as many outcomes each. The first has no more."""
    parts: list[list[Counts]] = [[], []]
    for feature in sorted(features, key=lambda feature: -feature.size):
        parts[0].append(feature)
        parts.sort(key=lambda part: (math.prod(own.size for own in part), len(part)))
    return parts[0], parts[1]


def joint(features: Sequence[Counts]) -> Outcomes:
    """Return the outcomes of any number of features."""
    if len(features) > 1:
        return Joint(*map(joint, halves(features)))
    return features[0] if features else Counts([Atom(ONE, ONE)], 1)
