"""The Hellinger transform of one coordinate: M(s), the integral of f0**(1 - s) * f1**s.

It is taken where both densities are positive. A count, and a cell on which f1/f0 is constant,
give atoms of the log ratio. Every other cell gives the nodes of ``nodes``.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...._exact.quantities import ONE, ZERO, Value, log, sign, to_ball, to_double, total
from ...._numerics import EPSILON, arb
from ...._numerics.caching import cached_property
from ...._numerics.doubles import Complexes, Doubles
from ...._numerics.fourier import FEW_PLACES, fourier_sums
from ...._roots.terms import Term, is_plain, overlay
from ....distributions.evaluation.tails import mass_of
from ....distributions.univariate import Univariate
from ....distributions.vectors.sufficiency import common_summary
from ....errors import TooFewDigits
from ...power_integral import PowerIntegral, SharedCell
from .counts import evenly_spaced, listed_counts
from .nodes import NEGLIGIBLE, ORDER, NodeMasses, Panels, Stretch, joined, stretches_of
from .tapers import TaperedNodes

UNTAPERED_NODES, BAND_RATIO = 30_000, 4.0  # a band of frequencies takes about so many nodes too
TERMS_IN_A_NODE = 4  # of the two densities, which cost what its Fourier sum does
OWN_STEP, OWN_SIZE = 0.25, 200  # in one over its deviation, where its modulus is bounded
MANY = 30  # observations, from which the rounding of M is worth keeping from its power


class Moments(NamedTuple):
    """log M(s) at a real s, and its two derivatives: the mean and variance of the log ratio."""

    log_value: float
    mean: float
    variance: float


class TiltedMasses(NamedTuple):
    """The masses that matter at an exponent, their shares, and the log of their sum."""

    masses: NodeMasses
    shares: Doubles
    log_value: float

    @property
    def mean(self) -> float:
        """The mean of the log ratio."""
        return float(self.shares @ self.masses.levels)

    @property
    def variance(self) -> float:
        """Its variance."""
        return float(self.shares @ np.square(self.masses.levels - self.mean))


class ModulusBound(NamedTuple):
    """The most that the continuous part of one observation's M/M(c) is from each frequency on.

    ``trough`` is where the whole of its |M| first stops falling.
    """

    frequencies: Doubles
    ceilings: Doubles
    trough: float

    def at(self, t: Doubles) -> Doubles:
        """Return the ceilings. Far out they go on falling by the power seen so far, at most 1/t."""
        last = 3 * len(self.ceilings) // 4  # the later ones are the largest of too few
        end, ceiling = self.frequencies[last], self.ceilings[last]
        power = min(1, math.log2(self.ceilings[last // 2] / ceiling)) if ceiling else 0
        within = np.interp(np.minimum(t, end), self.frequencies, self.ceilings)
        return within * (end / np.maximum(t, end)) ** power


class Coordinate:
    """``count`` independent observations, of one law under each class.

    ``shared`` is each class's probability, in one observation, of where both have mass.
    """

    def __init__(self, null: Univariate, other: Univariate, count: int) -> None:
        self.count = count
        first, second = null.weighted(ONE), other.weighted(ONE)
        self._node_cost = max(1, len(first + second) / TERMS_IN_A_NODE)
        of_null = set(map(id, first))
        points, groups = overlay(first + second)
        alone: list[list[Value]] = [[ZERO], [ZERO]]
        cells = []
        for (low, high), terms in zip(pairwise(points), groups):
            classes = [[t for t in terms if (id(t) in of_null) == own] for own in (True, False)]
            if all(classes):
                cells.append(SharedCell(low, high, classes))
            elif terms:
                alone[0 if classes[0] else 1].append(mass_of(terms, low, high))
        self.alone = [total(masses) for masses in alone]
        self.shared = [ONE - mass if cells else ZERO for mass in self.alone]
        stretches: list[Stretch] = []
        flats, self._open_ends = [], np.zeros(0, np.intp)
        for low, high, own in () if null.discrete else cells:
            if not _is_flat(own):
                stretches += stretches_of(own, low, high)
                continue
            masses = [mass_of(terms, low, high) for terms in own]
            if all(map(sign, masses)):
                logs = (*map(log, masses), log(ONE * masses[1] / masses[0]))
                flats.append(list(map(to_double, logs)))
        self.atoms = NodeMasses(*np.reshape(flats, (-1, 3)).T)
        if null.discrete and cells:
            least, most = to_double(cells[0].low), to_double(cells[-1].high) - 1
            self.atoms, self._open_ends = listed_counts((null, other), least, most)
            if count >= MANY and common_summary([null, other]) is not None:
                self.atoms = evenly_spaced(self.atoms)
        self.in_balls = PowerIntegral(cells, null.discrete)
        self.panels = Panels(stretches)
        self.is_atomic = not stretches
        self._moments: dict[float, Moments | None] = {}
        self._weighings: dict[float, TiltedMasses] = {}
        self._tapered: TaperedNodes | None = None
        self._modulus_bounds: dict[float, ModulusBound] = {}

    def weighing(self, s: float) -> TiltedMasses:
        """Return the masses that matter at an exponent."""
        if s in self._weighings:
            return self._weighings[s]
        masses = self.atoms if self.is_atomic else joined([self.atoms, self.panels.masses])
        logs = masses.tilted(s)
        top = logs.max()
        is_heavy = logs >= top - NEGLIGIBLE
        shares = np.exp(logs[is_heavy] - top)
        whole = shares.sum()
        return TiltedMasses(masses.at(is_heavy), shares / whole, float(top + np.log(whole)))

    def moments(self, s: float) -> Moments | None:
        """Return the moments of one observation; None if M is infinite, or out of reach."""
        if s not in self._moments:
            self._moments[s] = None
            logs = self.atoms.tilted(s)
            if self.panels.resolve(s, float(logs.max(initial=-np.inf))):
                found = self._weighings[s] = self.weighing(s)
                if not (logs[self._open_ends] > found.log_value - NEGLIGIBLE).any():
                    self._moments[s] = Moments(found.log_value, found.mean, found.variance)
        return self._moments[s]

    def atomic_part(self, s: float) -> tuple[Doubles, Doubles]:
        """Return the levels of the atoms that matter at an exponent, and their shares of M."""
        logs = self.atoms.tilted(s) - self.weighing(s).log_value
        is_heavy = logs > -NEGLIGIBLE
        return self.atoms.levels[is_heavy], np.exp(logs[is_heavy])

    @cached_property
    def defect(self) -> float:
        """How far the nodes miss the known masses of the classes, which shows any lost peak."""
        gaps = []
        for s, mass in enumerate(self.shared):
            if (found := self.moments(s)) is None:
                raise TooFewDigits("doubles cannot follow a coordinate's law; use error_estimate")
            gaps.append(abs(found.log_value - to_double(log(mass))))
        return max(gaps)

    def parts(self, s: float, frequency: float) -> Doubles:
        """Return how many parts each panel needs up to a frequency."""
        return self.panels.parts_for(s, self.weighing(s).log_value - NEGLIGIBLE, frequency)

    @cached_property
    def has_few_atoms(self) -> bool:
        """Whether it has only atoms, of which few matter between the two classes."""
        return self.is_atomic and len(self.weighing(0.5).shares) <= FEW_PLACES

    def work(self, s: float, frequency: float) -> float:
        """Return how many nodes serve up to a frequency. One of a long mixture counts for more."""
        nodes = 0 if self.is_atomic else ORDER * float(self.parts(s, frequency).sum())
        return self._node_cost * nodes + len(self.atoms.levels)

    def nodes(self, s: float, frequency: float) -> tuple[Doubles, Doubles]:
        """Return the levels and the shares of atoms and nodes that serve up to a frequency."""
        if self.is_atomic:
            masses, shares, _ = self.weighing(s)
            return masses.levels, shares
        masses = joined([self.atoms, self.panels.divided(self.parts(s, frequency))])
        shares = masses.shares(s)
        is_heavy = shares >= shares.max() * math.exp(-2 * NEGLIGIBLE)
        return masses.levels[is_heavy], shares[is_heavy]

    def _band_edges(self, s: float, frequency: float) -> list[float]:
        """Return where the bands of tapered nodes start. Below the first, all nodes are taken."""
        growing = 0 if self.is_atomic else ORDER * float(self.parts(s, frequency).sum())
        if not BAND_RATIO * UNTAPERED_NODES < growing < math.inf:
            return []
        first = math.floor(math.log(frequency * UNTAPERED_NODES / growing, BAND_RATIO) + 0.5)
        return [BAND_RATIO**k for k in range(first, math.ceil(math.log(frequency, BAND_RATIO)))]

    def _tapered_nodes(self, s: float) -> TaperedNodes:
        if self._tapered is None or self._tapered.s != s:
            self._tapered = TaperedNodes(self.panels, s, self.weighing(s).log_value - NEGLIGIBLE)
        return self._tapered

    def transform_work(self, s: float, frequency: float) -> float:
        """Return the work of the nodes that ``transform`` takes up to a frequency."""
        edges = self._band_edges(s, frequency)
        bands = (self._tapered_nodes(s).count(*band) for band in pairwise([*edges, frequency]))
        return self.work(s, min(edges, default=frequency)) + self._node_cost * sum(bands)

    def transform(self, c: float, step: float, size: int) -> Complexes:
        """Return one observation's M(c + i t)/M(c) at the first multiples of a step."""
        edges, log_value = self._band_edges(c, step * size), self.weighing(c).log_value
        atom_levels, atom_shares = self.atomic_part(c)
        found = np.empty(size, complex)
        for low, high in pairwise([0, *edges, step * size]):
            if low:
                levels, logs = self._tapered_nodes(c).masses(low, high)
                levels = np.r_[atom_levels, levels]
                shares = np.r_[atom_shares, np.exp(logs - log_value)]
            else:
                levels, shares = self.nodes(c, high)
            first, end = math.ceil(low / step), min(math.ceil(high / step), size)
            multiples = np.arange(first, min(2 * end, size))  # the later half of the sums is rough
            found[first:end] = fourier_sums(levels, shares, step, multiples)[: end - first]
        return found

    def modulus_bound(self, c: float) -> ModulusBound:
        """Return a bound on the modulus of the transform up the line through c."""
        if c not in self._modulus_bounds:
            step = OWN_STEP / (math.sqrt(self.weighing(c).variance) or 1)
            multiples = np.arange(2 * OWN_SIZE)  # the later half of the sums is rough
            whole = fourier_sums(*self.nodes(c, step * OWN_SIZE), step, multiples)[:OWN_SIZE]
            continuous = whole - fourier_sums(*self.atomic_part(c), step, multiples[:OWN_SIZE])
            ceilings = np.maximum.accumulate(np.abs(continuous)[::-1])[::-1]
            rises = np.flatnonzero(np.diff(np.abs(whole)) > 0)
            trough = step * rises[0] if len(rises) else math.inf
            self._modulus_bounds[c] = ModulusBound(
                step * np.arange(OWN_SIZE, dtype=float), ceilings, trough
            )
        return self._modulus_bounds[c]

    def rounding(self, s: float) -> float:
        """Return about how far doubles have moved a log density, where an exponent has its mass."""
        masses, shares, _ = self.weighing(s)
        sizes = float(shares @ (np.abs(masses.null) + np.abs(masses.other)))
        # The mean of the two sizes is moved by half a unit in the last place of a coefficient.
        return self.defect + EPSILON * (1 + sizes / 4)


def moments_of(coordinates: Sequence[Coordinate], s: float) -> Moments | None:
    """Return the moments of the whole log ratio at a real exponent; None if M is infinite."""
    sums = np.zeros(3)
    for coordinate in coordinates:
        if (own := coordinate.moments(s)) is None:
            return None
        sums += float(coordinate.count) * np.array(own)
    return Moments(*sums.tolist())


def shared_mass(coordinates: Sequence[Coordinate], truth: int) -> arb:
    """Enclose a class's probability of where both have mass, which is M at 0 or at 1."""
    masses = (to_ball(part.shared[truth]) ** part.count for part in coordinates)
    return math.prod(masses, start=arb(1))


def _is_flat(classes: Sequence[list[Term]]) -> bool:
    """Whether all the terms are multiples of one function."""
    terms = [*classes[0], *classes[1]]
    return all(map(is_plain, terms)) and len({t.kernel.exponent.key() for t in terms}) == 1
