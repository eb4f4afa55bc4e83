"""The law of the log likelihood ratio of two classes with independent coordinates."""

import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from sympy import Expr, Integer

from ...._exact.computed import fingerprint
from ...._exact.quantities import sign
from ...._numerics import arb
from ...._numerics.caching import cached_property
from ...._numerics.doubles import Doubles
from ...._roots.scanning import PointwiseDensity
from ...._roots.terms import shown
from ....distributions.distribution import Distribution
from ....distributions.univariate import Univariate
from ....distributions.vectors.repeated import Repeated
from ....distributions.vectors.vector_form import VectorForm
from ....errors import TooFewDigits
from ..patterns.blocks import independent_coordinates
from .coordinate import Coordinate, Moments, moments_of, shared_mass
from .integral import ProductIntegral, TiltedSum
from .powers import powers_of
from .saddle import SaddleLine
from .weak import beside_weak

Laws = tuple[Univariate, Univariate]
MAX_TERMS = 40  # of a mixture; each has its own stretches, on which all are evaluated
MAX_DISTINCT = 1000  # coordinates, each of which takes about ten milliseconds
MAX_COUNT = 10**15  # observations, which doubles must count exactly
QUICK_WORK, MAX_WORK = 1.5e6, 4e6  # nodes and frequencies in one try; the most takes 500 MB
MAX_IDLE = 1e6  # atoms and frequencies of the lines not in use, which take under 70 MB
SUBJECT = "these independent coordinates"  # of a refusal
NARROW = 0.1  # a log ratio's deviation, or a saddle's distance from a pole, that makes steps short
BELOW, BETWEEN, ABOVE = (-math.inf, 0), (0, 1), (1, math.inf)


class MassesAbout(NamedTuple):
    """A class's probabilities that the log ratio is finite, and below, at or above a level.

    ``atoms`` are the levels of the atoms round about.
    """

    below: arb
    tied: arb
    above: arb
    atoms: Doubles


def differing_pairs(classes: Sequence[Distribution]) -> dict[Laws, Expr]:
    """Count the coordinates by their pair of laws, where two classes are products and differ."""
    if len(classes) != 2:
        return {}
    first, second = classes
    if isinstance(first, Repeated) and isinstance(second, Repeated) and first.count == second.count:
        once = differing_pairs([first.single, second.single])
        return {pair: count * first.count for pair, count in once.items()}
    if isinstance(first, VectorForm) or isinstance(second, VectorForm):
        return {}
    rows = [[law] if law.dimension == 1 else independent_coordinates(law) for law in classes]
    return {
        (null, other): Integer(count)
        for (null, other), count in Counter(zip(*rows)).items()
        if isinstance(null, Univariate) and isinstance(other, Univariate) and null != other
    }


def ratio_of(pairs: Mapping[Laws, Expr]) -> "ProductRatio | None":
    """Return the law of the log ratio; None if there are symbols, or a limit is passed."""
    if not 0 < len(pairs) <= MAX_DISTINCT:
        return None
    if not all(count.is_Integer and count <= MAX_COUNT for count in pairs.values()):
        return None
    if not all(map(_has_quick_nodes, itertools.chain(*pairs))):
        return None
    return ProductRatio({pair: int(count) for pair, count in pairs.items()})


def _has_quick_nodes(law: Univariate) -> bool:
    """Whether a law is numeric, and its density is cheap enough to be found at a million points."""
    if law.free_symbols:
        return False
    return law.discrete or (
        len(law.terms) <= MAX_TERMS and not shown(law.terms).has(PointwiseDensity)
    )


class ProductRatio:
    """log(f1/f0) is a sum over the coordinates, so its transform is the product of theirs.

    Each ball is as narrow as was asked for, or else as narrow as the work allows.
    """

    def __init__(self, counts: Mapping[Laws, int]) -> None:
        self.counts = counts
        self._lines: dict[object, SaddleLine] = {}
        self._integrals: dict[SaddleLine, ProductIntegral] = {}
        self._tilts: dict[float, TiltedSum] = {}

    def __reduce__(self) -> tuple[type, tuple[Mapping[Laws, int]]]:
        return ProductRatio, (self.counts,)

    @cached_property
    def fingerprint(self) -> str:
        """Stands for the laws and their counts."""
        return fingerprint([(a.fingerprint, b.fingerprint, n) for (a, b), n in self.counts.items()])

    @cached_property
    def coordinates(self) -> list[Coordinate]:
        """The distinct coordinates."""
        with np.errstate(all="ignore"):
            return [Coordinate(*pair, count) for pair, count in self.counts.items()]

    @property
    def are_apart(self) -> bool:
        """Whether some coordinate always tells the classes apart."""
        return any(not sign(mass) for part in self.coordinates for mass in part.shared)

    def shared_mass(self, truth: int) -> arb:
        """Enclose a class's probability of where both have mass."""
        return shared_mass(self.coordinates, truth)

    def moments(self, s: float) -> Moments:
        """Return the moments at an exponent from 0 to 1."""
        with np.errstate(all="ignore"):
            found = moments_of(self.coordinates, s)
        if found is None:
            raise TooFewDigits("doubles cannot follow a coordinate's law; use error_estimate")
        return found

    def affinity(self, place: int) -> float:
        """Return the integral of sqrt(f0 f1) for one observation of one of the coordinates."""
        self.moments(0.5)  # which places the nodes
        return math.exp(self.coordinates[place].weighing(0.5).log_value)

    def transform(self, s: float) -> arb:
        """Enclose the integral of f0**(1 - s) * f1**s, for s from 0 to 1."""
        self.moments(s)
        with np.errstate(all="ignore"):
            found = powers_of(self.coordinates, s, 0.0, 1, is_careful=True)
        return (found.log_value + arb(0, found.errors[0])).exp()

    def _line(self, level: float, poles: tuple[int, ...], ends: tuple[float, float]) -> SaddleLine:
        key = level, poles, ends
        if key not in self._lines:
            self.moments(0), self.moments(1)
            self._lines[key] = SaddleLine(self.coordinates, level, poles, ends, self._tilts)
        return self._lines[key]

    def _tilted(self, line: SaddleLine) -> TiltedSum:
        """Return what a line shares with others. The other lines' arrays go, if they are long."""
        own = self._tilts.setdefault(line.centre, TiltedSum(self.coordinates, line.centre))
        others = [tilted for tilted in self._tilts.values() if tilted is not own]
        if sum(tilted.size for tilted in others) > MAX_IDLE:
            for tilted in others:
                tilted.release()
        return own

    def _integral(self, line: SaddleLine) -> ProductIntegral:
        if not line.is_finite:
            raise TooFewDigits("doubles cannot follow these classes; use error_estimate")
        return self._integrals.setdefault(line, ProductIntegral(line, self._tilted(line)))

    @cached_property
    def _continuous(self) -> "ProductRatio":
        """The law for the coordinates that have more than atoms."""
        pairs = zip(self.counts, self.coordinates)
        return ProductRatio({pair: part.count for pair, part in pairs if not part.is_atomic})

    def overlap(self, level: float, accuracy: float, max_work: float) -> arb:
        """Enclose the integral of min(f0, f1 * exp(-level))."""
        if self.are_apart:
            return arb(0)
        with np.errstate(all="ignore"):
            inner = self._line(level, (0, 1), BETWEEN)
            c = inner.centre
            own = partial(self._continuous.overlap, accuracy=accuracy, max_work=max_work)
            if (found := beside_weak(inner, self._tilted(inner), own)) is not None:
                return found
            if min(c, 1 - c, math.sqrt(self.moments(c).variance)) < NARROW:
                # The overlap is nearly all of the lighter class, so find what it lacks.
                wholes = self.shared_mass(0), self.shared_mass(1) * arb(-level).exp()
                whole, ends = min(zip(wholes, (BELOW, ABOVE)), key=lambda pair: pair[0].mid())
                outer = self._line(level, (0, 1), ends)
                if outer.is_too_narrow:  # it lacks about the mean of |log ratio - level| at most
                    _, mean, variance = self.moments(c)
                    rounding = sum(part.count * part.rounding(c) for part in self.coordinates)
                    return whole * arb(1, 2 * (abs(mean - level) + math.sqrt(variance) + rounding))
                if outer.log_size < inner.log_size - 1:
                    gain = math.exp(min(inner.log_size - outer.log_size - 1, 100))
                    return whole - self._integral(outer).enclose(accuracy * gain, max_work)
            return self._integral(inner).enclose(accuracy, max_work)

    def split(self, truth: int, level: float, accuracy: float, max_work: float) -> MassesAbout:
        """Enclose a class's masses about a level. The lesser side is inverted."""
        if self.are_apart:
            return MassesAbout(arb(0), arb(0), arb(0), np.zeros(0))
        above, below = (truth, math.inf), (-math.inf, truth)
        towards_the_other, away = (below, above) if truth else (above, below)
        whole, unit = self.shared_mass(truth), arb(truth * level).exp()
        with np.errstate(all="ignore"):
            line = self._line(level, (truth,), towards_the_other)
            if line.log_size + truth * level > float(whole.log()) - 1:
                line = min(line, self._line(level, (truth,), away), key=lambda own: own.log_size)
            integral = self._integral(line)

            def of_continuous(own_level: float) -> arb:
                own = self._continuous.split(truth, own_level, accuracy, max_work)
                beyond = own.above if line.centre > truth else own.below
                return beyond.union(beyond + own.tied) * arb(-truth * own_level).exp()

            side, tied = None, arb(0)
            if not line.is_zero and integral.tilted.atoms is None:
                side = beside_weak(line, integral.tilted, of_continuous)
            if side is None:
                side, tied = integral.enclose(accuracy, max_work), integral.tied
        side, tied = side * unit, tied * unit
        rest, atoms = whole - side - tied, integral.tilted.atoms
        levels = np.zeros(0) if atoms is None else atoms.first.levels
        if line.centre > truth:
            return MassesAbout(rest, tied, side, levels)
        return MassesAbout(side, tied, rest, levels)
