"""The Hellinger transform of one coordinate: M(s), the integral of f0**(1 - s) * f1**s.

It is taken where both densities are positive. A count, and a cell on which f1/f0 is constant,
give atoms of the log ratio. Every other cell gives the nodes of ``nodes``.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...._exact.quantities import ONE, ZERO, Value, log, sign, to_double, total
from ...._numerics.arithmetic import EPSILON
from ...._numerics.caching import cached_property
from ...._numerics.fourier import fourier_sums
from ...._roots.terms import Term, is_plain, overlay
from ....distributions.tails import mass_of
from ....distributions.univariate import Univariate
from ....errors import TooFewDigits
from .nodes import NEGLIGIBLE, ORDER, Masses, Panels, Stretch, joined, masses_of, stretches_of
from .transform import Complexes, Doubles

# Counts are listed until their log probabilities fall so far, if that takes at most so many.
DEPTHS = ((800.0, 1 << 13), (2 * NEGLIGIBLE, 1 << 19))
TERMS_IN_A_NODE = 4  # of the two densities, which cost what its Fourier sum does
FEW_ATOMS = 100  # so few are summed directly, which is quicker than a fast Fourier transform
WORK_OF_A_FREQUENCY, WORK_OF_A_DIRECT_SUM = 2, 1 / 16  # in nodes
MANY = 30  # observations, from which the rounding of M is worth keeping from its power
CAREFUL_FREQUENCIES = 400  # the first ones, which hold nearly all of a high power
MAX_CAREFUL_WORK = 3e6  # nodes times frequencies
MAX_EXPONENT = 30.0  # of exp, in a form that is only needed where the exponent is small


class Moments(NamedTuple):
    """log M(s) at a real s, and its two derivatives: the mean and variance of the log ratio."""

    log_value: float
    mean: float
    variance: float


class Coordinate:
    """``count`` independent observations, of one law under each class.

    ``shared`` is each class's probability, in one observation, of where both have mass.
    """

    def __init__(self, null: Univariate, other: Univariate, count: int) -> None:
        self.count, self.discrete = count, null.discrete
        first, second = null.weighted(ONE), other.weighted(ONE)
        self._node_cost = max(1, len(first + second) / TERMS_IN_A_NODE)
        of_null = set(map(id, first))
        points, groups = overlay(first + second)
        alone: list[list[Value]] = [[ZERO], [ZERO]]
        cells = []
        for (low, high), terms in zip(pairwise(points), groups):
            classes = [[t for t in terms if (id(t) in of_null) == own] for own in (True, False)]
            if all(classes):
                cells.append((classes, low, high))
            elif terms:
                alone[0 if classes[0] else 1].append(mass_of(terms, low, high))
        self.alone = [total(masses) for masses in alone]
        self.shared = [ONE - mass if cells else ZERO for mass in self.alone]
        stretches: list[Stretch] = []
        flats, self._open_ends = [], np.zeros(0, np.intp)
        for classes, low, high in () if self.discrete else cells:
            if not _is_flat(classes):
                stretches += stretches_of(classes, low, high)
            elif all(map(sign, masses := [mass_of(terms, low, high) for terms in classes])):
                logs = (*map(log, masses), log(ONE * masses[1] / masses[0]))
                flats.append(list(map(to_double, logs)))
        self.atoms = Masses(*np.reshape(flats, (-1, 3)).T)
        if self.discrete and cells:
            least, most = to_double(cells[0][1]), to_double(cells[-1][2]) - 1
            self.atoms, self._open_ends = _counts((null, other), least, most)
        self.panels = Panels(stretches)
        self._moments: dict[float, Moments | None] = {}

    def _floor(self, s: float) -> float:
        return float(self.atoms.tilted(s).max(initial=-np.inf))

    def weighing(self, s: float) -> tuple[Masses, Doubles, float]:
        """Return the masses that matter at an exponent, their shares, and the log of their sum."""
        masses = joined([self.atoms, self.panels.masses])
        logs = masses.tilted(s)
        top = logs.max()
        is_heavy = logs >= top - NEGLIGIBLE
        shares = np.exp(logs[is_heavy] - top)
        return masses.at(is_heavy), shares / shares.sum(), float(top + np.log(shares.sum()))

    def moments(self, s: float) -> Moments | None:
        """Return the moments of one observation; None if M is infinite, or out of reach."""
        if s not in self._moments:
            self._moments[s] = None
            if self.panels.resolve(s, self._floor(s)):
                masses, shares, log_value = self.weighing(s)
                if not (self.atoms.tilted(s)[self._open_ends] > log_value - NEGLIGIBLE).any():
                    mean = float(shares @ masses.levels)
                    variance = float(shares @ np.square(masses.levels - mean))
                    self._moments[s] = Moments(log_value, mean, variance)
        return self._moments[s]

    @cached_property
    def defect(self) -> float:
        """How far the nodes miss the known masses of the classes, which shows any lost peak."""
        gaps = []
        for s, mass in enumerate(self.shared):
            if (found := self.moments(s)) is None:
                raise TooFewDigits("doubles cannot follow a coordinate's law; use error_estimate")
            gaps.append(abs(found.log_value - to_double(log(mass))))
        return max(gaps)

    def _parts(self, s: float, frequency: float) -> Doubles:
        return self.panels.parts_for(s, self.weighing(s)[2] - NEGLIGIBLE, frequency)

    @property
    def frequency_work(self) -> float:
        """What one frequency of the spectrum costs, in nodes."""
        return WORK_OF_A_DIRECT_SUM if self._has_few_atoms else WORK_OF_A_FREQUENCY

    @cached_property
    def _has_few_atoms(self) -> bool:
        """Whether it is a count with few values that matter, between the two classes."""
        return self.discrete and len(self.weighing(0.5)[1]) <= FEW_ATOMS

    def work(self, s: float, frequency: float) -> float:
        """Return how many nodes serve up to a frequency. One of a long mixture counts for more."""
        return self._node_cost * ORDER * float(self._parts(s, frequency).sum()) + len(
            self.atoms.levels
        )

    def spectrum(self, c: float, step: float, size: int) -> Complexes:
        """Return M(c + i t)/M(c) for one observation, at t = 0, step, 2*step, and so on."""
        masses = joined([self.atoms, self.panels.divided(self._parts(c, step * size))])
        logs = masses.tilted(c)
        is_heavy = logs >= logs.max() - 2 * NEGLIGIBLE
        shares = np.exp(logs[is_heavy] - logs.max())
        sums = _direct_sums if self._has_few_atoms else fourier_sums
        return sums(masses.levels[is_heavy], shares / shares.sum(), step, size)

    def rounding(self, s: float) -> float:
        """Return about how far doubles have moved a log density, where an exponent has its mass."""
        masses, shares, _ = self.weighing(s)
        sizes = float(shares @ (np.abs(masses.null) + np.abs(masses.other)))
        return self.defect + EPSILON * (1 + sizes / 8)

    def power(
        self, c: float, step: float, size: int, is_careful: bool
    ) -> tuple[float, Complexes, Doubles]:
        """Return log M(c) and M(c + i t)/M(c) for all the observations, and the relative errors."""
        masses, shares, log_value = self.weighing(c)
        t = step * np.arange(size)
        errors = self.rounding(c) * (1 + np.sqrt(c * c + t * t))
        ratios = self.spectrum(c, step, size) if size > 1 else np.ones(1, complex)
        if self.count > 1:
            ratios **= self.count
        first = c + 1j * t[:CAREFUL_FREQUENCIES].astype(complex)
        is_near_one = is_careful and self.count >= MANY and abs(log_value) < 0.5
        if is_near_one and (logs := self._logs_near_one(first)) is not None:
            log_value = float(logs[0].real)
            ratios[: len(first)] = np.exp(self.count * (logs - log_value))
            typical_level = math.sqrt(shares @ np.square(masses.levels))
            smallness = np.abs(logs) + (1 + np.abs(first)) * typical_level
            errors[: len(first)] *= np.minimum(1, smallness)
        return self.count * log_value, ratios, self.count * errors

    def _logs_near_one(self, s: Complexes) -> Complexes | None:
        """Return log M(s) from M(s) - 1, whose integrand is of second order in the log ratio.

        It is f0**(1 - s) f1**s - (1 - s) f0 - s f1. Return None if that is too much work.
        """
        from scipy.special import log1p  # NumPy's loses the digits of a small complex number

        c = float(s[0].real)
        parts = np.maximum.reduce(
            [self._parts(c, s[-1].imag), self._parts(0, 0), self._parts(1, 0)]
        )
        if (ORDER * parts.sum() + len(self.atoms.levels)) * len(s) > MAX_CAREFUL_WORK:
            return None
        masses, column = joined([self.atoms, self.panels.divided(parts)]), s[:, None]
        is_small = np.abs(masses.levels) * max(1, abs(c)) < MAX_EXPONENT
        near, far = masses.at(is_small), masses.at(~is_small)
        excess = np.expm1(column * near.levels) - column * np.expm1(near.levels)
        blends = np.exp(far.tilted(c) + 1j * column.imag * far.levels).sum(axis=1)
        null, other = (
            np.exp(logs).sum() + to_double(alone) for logs, alone in zip(far, self.alone)
        )
        return log1p(excess @ np.exp(near.null) + blends - (1 - s) * null - s * other)


def _direct_sums(places: Doubles, masses: Doubles, step: float, count: int) -> Complexes:
    """Return ``fourier_sums`` as one matrix product, each t being a coarse step and a fine one."""
    width = math.isqrt(count) + 1
    phases = 1j * step * np.outer(np.arange(width), places)
    return ((masses * np.exp(width * phases)) @ np.exp(phases).T).ravel()[:count]


def _is_flat(classes: Sequence[list[Term]]) -> bool:
    """Whether all the terms are multiples of one function."""
    terms = [*classes[0], *classes[1]]
    return all(map(is_plain, terms)) and len({t.kernel.exponent.key() for t in terms}) == 1


def _counts(laws: Sequence[Univariate], low: float, high: float) -> tuple[Masses, np.ndarray]:
    """Return the counts that both laws can take, and the places at which the list is cut short."""
    centres = np.clip([round(law.typical_value()) for law in laws], low, high)
    for depth, most in DEPTHS:
        reach = 64
        while True:
            first, last = max(low, centres.min() - reach), min(high, centres.max() + reach)
            if last - first > most:
                break
            counts = np.arange(first, last + 1)
            logs = np.array([law.log_densities(counts[None]) for law in laws])
            is_shared = np.isfinite(logs).all(axis=0)
            cuts = [place for place, end in ((0, low), (-1, high)) if counts[place] != end]
            if is_shared.any() and (logs[:, cuts] < -depth).all():
                return masses_of(*logs[:, is_shared]), np.array(cuts, np.intp)
            if not cuts:
                break
            reach *= 2
    raise TooFewDigits("a count spreads over too many values to list; use error_estimate")
