"""The law of the likelihood ratio of two classes with independent discrete coordinates.

It meets in the middle, as Horowitz and Sahni (1974) do for subset sums: list the ratios of each
half of the features, sort one list, and keep running sums of its masses. So 2**40 outcomes take
about 2**20 steps. Doubles order the ratios; any that they cannot tell apart are compared exactly.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cmp_to_key
from typing import NamedTuple, Self

import numpy as np
import sympy

from ...._exact import matrices
from ...._exact.quantities import ONE, Value, compare, from_expr, log, to_double, to_expr, total
from ...._numerics import EPSILON, arb, fmpq
from ...._numerics.caching import cached_property
from ...._numerics.doubles import Doubles, Indices
from ....distributions.distribution import Distribution
from ....distributions.independent import Independent
from ....distributions.univariate import Univariate
from ....distributions.vectors.sufficiency import common_summary
from ....errors import Undecided
from . import lattice
from .lattice import Atom
from .outcomes import Counts, Joint, halves, joint, tally_count

MAX_OUTCOMES = 3 << 19  # of each half: about a second of work, and some hundreds of megabytes
MAX_TALLY_ENTRIES = 1 << 21  # outcomes times values; past this, equal features are not counted
MAX_EXACT_WORK = 600 << 20  # outcomes times the bits of a fraction; past this, balls are quicker
MAX_IRRATIONAL_TIES = 5000  # each is proved by algebra
DISTINCT = 1e-9  # a gap between two log ratios that is no rounding
ROUNDINGS = 16  # in a sum of logs, beyond one for each value of a feature


class Edge(NamedTuple):
    """A place in the order of the ratios: just below a positive value, or just above it."""

    ratio: Value
    is_above: bool


class DiscreteRatio:
    """The law of f1/f0 where both classes have mass.

    ``alone[i]`` is the mass of class i where the other has none. ``tails`` is how many tails
    were left out of the lists, and ``open_ends`` holds 1 or -1 if they may have a ratio above, or
    below, all that are listed.
    """

    def __init__(
        self, features: list[Counts], alone: Sequence[Value], tails: int, open_ends: set[int]
    ) -> None:
        self.features, self.alone, self.tails, self.open_ends = features, alone, tails, open_ends
        listed, passed = halves(features)
        self._listed = joint(listed)
        self._outer, self._inner = map(joint, halves(passed))
        self._passed = Joint(self._outer, self._inner)
        self._places: dict[Edge, Indices] = {}

    @classmethod
    def of(cls, classes: Sequence[Distribution], depth: int) -> Self | None:
        """Return the law, less tails under 2**-depth; None if the lists would be too long."""
        null, other = classes
        if not (isinstance(null, Independent) and isinstance(other, Independent) and null.discrete):
            return None
        pairs = Counter(
            pair for pair in zip(null.components, other.components) if pair[0] != pair[1]
        )
        if _are_too_long(list(pairs), depth):
            return None
        copies: Counter[tuple[tuple[sympy.Expr, ...], ...]] = Counter()
        shared: list[Value] = [ONE, ONE]
        tails, open_ends = 0, set[int]()
        for pair, count in pairs.items():
            laws, count = _summed(pair, count)
            if (listed := _atoms(laws, depth)) is None:
                return None
            atoms, masses, cut = listed
            copies[tuple(tuple(map(to_expr, atom)) for atom in atoms)] += count
            shared = [own * lattice.raised(mass, count) for own, mass in zip(shared, masses)]
            tails += cut * count
            open_ends |= _open_ends(laws) if cut else set()
        if () in copies:
            return cls([], [ONE, ONE], 0, set())
        fewest = math.prod(tally_count(count, len(written)) for written, count in copies.items())
        if fewest > MAX_OUTCOMES**2:
            return None
        features = []
        for written, count in copies.items():
            features += _features([Atom(*map(from_expr, atom)) for atom in written], count)
        if math.prod(feature.size for feature in features) > MAX_OUTCOMES**2:
            return None
        law = cls(features, [1 - mass for mass in shared], tails, open_ends)
        return law if law._passed.size <= MAX_OUTCOMES else None

    @property
    def size(self) -> int:
        """The number of outcomes, once equal features are counted together."""
        return self._listed.size * self._passed.size

    @property
    def are_apart(self) -> bool:
        """Whether no point is possible under both classes."""
        return self.alone[0] == 1

    @cached_property
    def is_rational(self) -> bool:
        """Whether masses are found as exact fractions, and not as balls."""
        masses = (mass for own in self.features for atom in own.atoms for mass in atom)
        if self.tails or not matrices.is_rational(np.array([*masses, *self.alone], object)):
            return False
        bits = max(self._denominator(truth).bit_length() for truth in (0, 1))
        return bits <= lattice.MAX_FRACTION_BITS and bits * self._passed.size <= MAX_EXACT_WORK

    def _denominator(self, truth: int) -> int:
        return self._listed.denominator(truth) * self._passed.denominator(truth)

    @cached_property
    def _order(self) -> Indices:
        """The order of the listed half. Exact comparisons mend it wherever it matters."""
        return self._listed.logs.argsort()

    @cached_property
    def _sorted_logs(self) -> Doubles:
        return self._listed.logs[self._order]

    def _rounding(self, level: float) -> float:
        """Return a bound on the rounding in comparing a log ratio with a level."""
        reach = abs(level) + sum(own.copies * abs(own.atom_logs).max() for own in self.features)
        values = max((len(own.atoms) for own in self.features if own.copies > 1), default=0)
        return (ROUNDINGS + values) * EPSILON * reach

    def _before(self, edge: Edge) -> Indices:
        """Return, for each passed outcome, how many listed ones give a ratio before an edge."""
        if edge not in self._places:
            self._places[edge] = self._count_before(edge)
        return self._places[edge]

    def _count_before(self, edge: Edge) -> Indices:
        level = to_double(log(edge.ratio))
        targets, rounding = level - self._passed.logs, self._rounding(level)
        ascending = targets.argsort()  # searches in order are much quicker
        low, high = np.empty((2, len(targets)), np.intp)
        low[ascending] = self._sorted_logs.searchsorted(targets[ascending] - rounding)
        high[ascending] = self._sorted_logs.searchsorted(targets[ascending] + rounding, "right")
        close = ascending[(low < high)[ascending]]
        if not close.size:
            return low
        length = self._listed.size + 1
        opened, closed = (np.bincount(ends[close], minlength=length) for ends in (low, high))
        (doubtful,) = np.nonzero((opened - closed).cumsum())
        listed = self._listed.ratios(self._order[doubtful])
        needed = np.array([edge.ratio], object) / self._passed.ratios(close)
        order, counts = _exact_search(listed, needed, edge.is_above)
        self._order[doubtful] = self._order[doubtful][order]
        low[close] += counts - doubtful.searchsorted(low[close])
        return low

    def is_out_of_reach(self, low: Edge | None, high: Edge | None) -> bool:
        """Whether two edges are both below every ratio, or both above, the tails included."""
        if high and -1 not in self.open_ends and not self._before(high).any():
            return True
        if low and 1 not in self.open_ends:
            return bool((self._before(low) == self._listed.size).all())
        return False

    def mass(self, truth: int, low: Edge | None, high: Edge | None) -> fmpq | arb:
        """Return the mass of a class between two edges, where None is 0 or infinity."""
        start, stop = (edge and self._before(edge) for edge in (low, high))
        exactly, count = self.is_rational, self._listed.size
        is_empty = np.equal(0 if start is None else start, count if stop is None else stop).all()
        if self.are_apart or is_empty:
            return fmpq(0)
        running = np.append(np.zeros(1, object), self._listed.masses(truth, exactly)[self._order])
        if stop is None:  # add from the top, so that a small upper tail keeps its digits
            running[1:] = running[:0:-1].copy()
            start, stop = None, np.full(self._passed.size, count) - (0 if start is None else start)
        np.cumsum(running, out=running)
        inner, outer = (part.masses(truth, exactly) for part in (self._inner, self._outer))

        def weighted(places: Indices) -> int | arb:
            rows = places.reshape(len(outer), len(inner))
            return sum(mass * (inner @ running[row]) for mass, row in zip(outer, rows))

        found = weighted(stop) - (0 if start is None else weighted(start))
        return fmpq(found, self._denominator(truth)) if isinstance(found, int) else found


def _exact_search(
    listed: np.ndarray, needed: np.ndarray, is_above: bool
) -> tuple[Indices, Indices]:
    """Return the order of some exact values, and how many lie below each of others (or at it)."""
    if not (matrices.is_rational(listed) and matrices.is_rational(needed)):
        if len(listed) + len(needed) > MAX_IRRATIONAL_TIES:
            raise Undecided("too many points of these classes tie; use error_estimate")
        key = cmp_to_key(compare)
        listed, needed = (np.array(list(map(key, own)), object) for own in (listed, needed))
    order = np.array(sorted(range(len(listed)), key=listed.tolist().__getitem__), np.intp)
    # Ties come in long runs, so search for each run once, among the runs.
    starts, repeats = (np.flatnonzero(_starts_run(values)) for values in (listed[order], needed))
    runs = listed[order[starts]].searchsorted(needed[repeats], "right" if is_above else "left")
    counts = np.append(starts, len(listed))[runs]
    return order, np.repeat(counts, np.diff(repeats, append=len(needed)))


def _starts_run(values: np.ndarray) -> np.ndarray:
    return np.append(True, values[1:] != values[:-1])


def _are_too_long(pairs: Sequence[Sequence[Univariate]], depth: int) -> bool:
    """Whether doubles already show too many ratios, before any exact mass is worked out."""
    counts = []
    for laws in pairs:
        side = lattice.side_of(laws, depth)
        if side is not None and len(side) > lattice.SHORT_SIDE:
            null, other = (law.log_densities(np.array([side], float)) for law in laws)
            is_shared = np.isfinite(null) & np.isfinite(other)
            logs = np.sort(other[is_shared] - null[is_shared])
            counts.append(1 + int((np.diff(logs) > DISTINCT).sum()))
    # One half has at least half of these features, and the other half has all the rest.
    shortest = sorted(counts)[: (len(counts) + 1) // 2]
    return math.prod(shortest) > MAX_OUTCOMES or math.prod(counts) > MAX_OUTCOMES**2


def _summed(laws: Sequence[Univariate], count: int) -> tuple[Sequence[Univariate], int]:
    """Replace equal features by one sufficient sum, unless they are binary and so quicker."""
    side = lattice.all_values(*laws)
    if count == 1 or (side and len(side) <= 2) or (summaries := common_summary(laws)) is None:
        return laws, count
    sums = (summary.law(sympy.Integer(count)) for summary in summaries)
    return [law for law in sums if isinstance(law, Univariate)], 1


def _atoms(laws: Sequence[Univariate], depth: int) -> tuple[list[Atom], list[Value], int] | None:
    """Return the atoms that both laws hold, their mass under each, and how many tails are cut."""
    null, other = laws
    if (listed := lattice.atoms_of(null, other, depth)) is None:
        return None
    every, tails = listed
    atoms = lattice.by_ratio(atom for atom in every if 0 not in atom)
    shared = [1 - total([atom[i] for atom in every if atom[1 - i] == 0]) for i in (0, 1)]
    return atoms, shared, tails


def _open_ends(laws: Sequence[Univariate]) -> set[int]:
    """Return which ways the ratio of two infinite counts may go in the tails.

    In an exponential family it is monotone, so its first step towards the tail tells.
    """
    if common_summary(laws) is None:
        return {-1, 1}
    (a, b), (c, d) = (lattice.masses(law, lattice.first_step(laws)) for law in laws)
    direction = compare(d * a, c * b)
    return {direction} if direction else {-1, 1}


def _features(atoms: Sequence[Atom], copies: int) -> list[Counts]:
    """Return equal features as one table of counts, or as several if that would be too long."""
    if tally_count(copies, len(atoms)) * len(atoms) <= MAX_TALLY_ENTRIES or copies == 1:
        return [Counts(atoms, copies)]
    return [own for part in (copies // 2, (copies + 1) // 2) for own in _features(atoms, part)]
