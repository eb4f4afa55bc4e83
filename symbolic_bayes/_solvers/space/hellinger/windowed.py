"""Invert the transform of a product of coordinates, along a vertical line s = c + i t.

With y the log ratio less a level, the integral of M(s) exp(-s level)/(2 pi) over t is, under f0,

- over s, the mass of y > 0 if c > 0, and of y < 0 if c < 0;
- over s - 1, the same masses weighted by exp(y);
- over s (s - 1), the mean of min(1, exp(y)) if 0 < c < 1, and of |exp(y) - 1| on one side if not;

each up to its sign. c is the saddle point, so the accuracy is relative. A transform from nodes
cannot be continued off the line, as ``rays`` needs, so the trapezoid rule is summed under a window.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...._numerics import arb
from ...._numerics.arithmetic import EPSILON
from ...._numerics.caching import cached_property
from ...._numerics.fourier import fourier_sums, windowed_sum
from .atoms import atoms_of, tie_width
from .coordinate import WORK_OF_A_FREQUENCY, Coordinate, Moments
from .halves import overlap_by_halves
from .nodes import Masses
from .transform import Complexes, Doubles

MAX_STEPS = 60
NEAR_SADDLE = 0.02  # in the log of the integrand; any point so near serves as well
MAX_EXPONENT = 1e11  # a saddle beyond it shows a level outside the range of the log ratio
DEPTH = 37.0  # the log of how far the trapezoid rule's aliases are pushed down
FIRST_REACH, GROWTH = 110, 2.5  # of the window: in widths of the integrand, and at each try
ROUGH = 1e-6  # an accuracy that half that window gives, with no care for rounding
NOISE = 16  # times the last change, where atoms too many to list make the changes erratic
UNBLURRED = 0.5  # continuous coordinates that leave so much of |M| are too weak to blur atoms
ATOM_MARGIN = 8  # on the typical rounding, which among few atoms does not average out
FREE_WORK = 10_000  # for each coordinate; less than compiling its densities costs
OWN_STEP, OWN_SIZE = 0.25, 400  # the frequencies at which a coordinate's echoes are looked for
ECHO_SEEN = 8  # a window so many times longer than a coordinate's first trough has seen its echo


def moments_of(coordinates: Sequence[Coordinate], s: float) -> Moments | None:
    """Return the moments of the whole log ratio at a real exponent; None if M is infinite."""
    sums = np.zeros(3)
    for coordinate in coordinates:
        if (own := coordinate.moments(s)) is None:
            return None
        sums += float(coordinate.count) * np.array(own)
    return Moments(*sums.tolist())


class Echo(NamedTuple):
    """Where a coordinate's |M| first stops falling, and the most that it is from each t on."""

    trough: float
    frequencies: Doubles
    ceilings: Doubles


class WindowedInversion:
    """One such integral, for c between ``low`` and ``high``, of which one at least is a pole."""

    def __init__(
        self,
        coordinates: Sequence[Coordinate],
        level: float,
        poles: tuple[int, ...],
        ends: tuple[float, float],
    ) -> None:
        self.coordinates, self.level, self.poles, self.ends = coordinates, level, poles, ends
        self.centre = self._saddle()
        self.is_zero = abs(self.centre) > MAX_EXPONENT
        self.moments = moments_of(coordinates, self.centre)
        self._best: arb | None = None
        self._reach, self._is_at_rounding = 0.0, False

    def _derivatives(self, c: float, moments: Moments) -> tuple[float, float]:
        """Return the slope and the curvature of the log of the integrand."""
        inverses = [1 / (c - pole) for pole in self.poles]
        return moments.mean - self.level - sum(inverses), moments.variance + math.hypot(
            *inverses
        ) ** 2

    def _saddle(self) -> float:
        """Go out from a pole by Newton's method, within a bracket of distances from it."""
        low, high = self.ends
        pole, side = (low, 1) if math.isfinite(low) else (high, -1)
        near, far, distance, slope_near = 0.0, high - low, 0.5, -math.inf
        for _ in range(MAX_STEPS):
            c = pole + side * distance
            if (moments := moments_of(self.coordinates, c)) is None:
                far, proposal = distance, distance / 16
                if near > 0 and (far - near) * -slope_near < 1:
                    break
            else:
                slope, curvature = self._derivatives(c, moments)
                slope *= side
                if slope**2 < NEAR_SADDLE * curvature or (slope < 0 and abs(c) > MAX_EXPONENT):
                    return c
                if slope < 0:
                    near, slope_near = distance, slope
                else:
                    far = distance
                proposal = distance - slope / curvature
                if proposal > 1.9 * distance:  # beside a pole, Newton's steps only double
                    proposal = min(4 * proposal, 64 * distance)
            distance = proposal if near < proposal < far else (near + far) / 2
            if distance < 1 / MAX_EXPONENT:
                break
        # M ends before the saddle. Stay back from its edge, or the aliases would not fall.
        return pole + side * (near - min(near / 4, 3 / -slope_near)) if near else pole + side * far

    @cached_property
    def width(self) -> float:
        """The range of t over which the integrand first falls."""
        assert self.moments is not None
        return self._derivatives(self.centre, self.moments)[1] ** -0.5

    @property
    def log_size(self) -> float:
        """Roughly the log of the integral; infinite if it cannot be taken on this line."""
        if self.moments is None:
            return math.inf
        if self.is_zero:
            return -math.inf
        kernel = math.prod(abs(self.centre - pole) for pole in self.poles)
        return (
            self.moments.log_value - self.centre * self.level + math.log(self.width / kernel / 2.5)
        )

    @cached_property
    def atoms(self) -> Masses:
        """The atoms of the log ratio that bear on this integral."""
        return atoms_of(self.coordinates, self.centre)

    @cached_property
    def are_tied(self) -> np.ndarray:
        """Which of the atoms lie at the level. They count on neither side of it."""
        width = tie_width(self.atoms.levels) + self._atom_rounding
        return np.abs(self.atoms.levels - self.level) <= width

    @cached_property
    def _atom_rounding(self) -> float:
        """How far doubles may have moved an atom's level, or the log of its mass."""
        return self._rounding if len(self.atoms.levels) else 0.0

    @cached_property
    def _rounding(self) -> float:
        own = sum(part.count * part.rounding(self.centre) for part in self.coordinates)
        return ATOM_MARGIN * (own + EPSILON * (1 + abs(self.level)))

    @cached_property
    def by_halves(self) -> arb | None:
        """The overlap, for c from 0 to 1, of counts that can be listed only in two halves."""
        if not self._is_atomic or self.moments is None or len(self.atoms.levels):
            return None
        rounding = self._rounding + ATOM_MARGIN * EPSILON * abs(self.moments.log_value)
        return overlap_by_halves(self.coordinates, self.centre, self.level, rounding)

    @cached_property
    def _step(self) -> float:
        """The step in t. Its aliases are bounded by Chernoff's bound at exponents on each side."""
        periods = []
        for side, end in zip((-1, 1), self.ends):
            shift, best = min(8 * self.width, abs(end - self.centre)), math.inf
            if abs(end - self.centre) < 32 * self.width:
                shift = abs(end - self.centre)
            for _ in range(MAX_STEPS):
                s = end if shift == abs(end - self.centre) else self.centre + side * shift
                if (moments := moments_of(self.coordinates, s)) is not None:
                    period = (DEPTH + moments.log_value - s * self.level - self.log_size) / shift
                    best = min(best, period)
                    if period * shift < 3 * DEPTH:  # half the shift would need a longer period
                        break
                shift /= 2
            periods.append(best)
        return 2 * math.pi / max(*periods, 1 / self.width)

    def enclose(self, accuracy: float, max_work: float) -> arb:
        """Lengthen the window until the relative error is within an accuracy, or work runs out."""
        if self.is_zero or (self._is_atomic and len(self.atoms.levels)):
            return self._listed
        if self._is_atomic and accuracy <= ROUGH and (reach := self._longest(max_work)):
            # The transform of atoms can die and seem settled, and then rise again.
            if self._best is None or reach > self._reach:
                self._reach, self._best = reach, self._integral(reach, True)
            return self._best
        while not self._is_at_rounding:
            if self._best is not None and self._best.rad() <= accuracy * abs(self._best.mid()):
                break
            reach = self._reach * GROWTH or FIRST_REACH * self.width * (
                0.5 if accuracy > ROUGH else 1
            )
            if not self._step or not self._work(reach) <= max_work:
                break
            self._reach, found = reach, self._integral(reach, accuracy <= ROUGH)
            if self._best is None or found.rad() < self._best.rad():
                self._best = found
        if self._best is not None:
            return self._best
        assert self.moments is not None
        return arb(0.5, 0.5) * arb(self.moments.log_value - self.centre * self.level + 1).exp()

    def _longest(self, max_work: float) -> float:
        """Return about the longest window that some work allows; 0 if there is none."""
        longest, reach = 0.0, FIRST_REACH * self.width
        while self._step and self._work(reach) <= max_work:
            longest, reach = reach, reach * math.sqrt(GROWTH)
        return longest

    def _work(self, reach: float) -> float:
        """Return the nodes and frequencies that a window takes, beyond what any coordinate may."""
        size = reach / self._step
        each = (
            part.work(self.centre, reach) + part.frequency_work * size for part in self.coordinates
        )
        return max(sum(max(work - FREE_WORK, 0) for work in each), WORK_OF_A_FREQUENCY * size)

    def _integral(self, reach: float, is_careful: bool) -> arb:
        c, step, size = self.centre, self._step, int(reach / self._step) + 1
        t = step * np.arange(size)
        log_value, ratios, errors = 0.0, np.ones(size, complex), np.zeros(size)
        undamped = 1.0  # what the continuous coordinates leave of |M| at the end of the window
        for coordinate in self.coordinates:
            own_log, own_ratios, own_errors = coordinate.power(c, step, size, is_careful)
            log_value += own_log
            ratios *= own_ratios
            errors += own_errors
            if coordinate.panels.stretches:
                undamped *= abs(own_ratios[-1])
        errors += EPSILON * (2 + abs(log_value) + np.hypot(c, t) * abs(self.level))
        kernel = np.exp(-1j * t * self.level) * self._kernel(t) * (step / math.pi)
        kernel[0] /= 2
        rounding = float(np.abs(ratios * kernel)[: size // 2] @ errors[: size // 2])
        if len(self.atoms.levels):
            shares = np.exp(self.atoms.tilted(c) - log_value)
            ratios -= fourier_sums(self.atoms.levels, shares, step, size)
        value, error = windowed_sum(ratios * kernel)
        if self._atomic_parts and undamped > UNBLURRED and not len(self.atoms.levels):
            error = NOISE * error + self._grain(reach / 2)
        error += sum(self._unseen(reach))
        self._is_at_rounding = is_careful and error <= rounding
        return self._listed + arb(value, error + rounding) * (log_value - arb(c) * self.level).exp()

    def _kernel(self, t: Doubles) -> Complexes:
        """Return one over the product of the s - pole, with the sign that is positive at t = 0."""
        product = np.ones(len(t), complex)
        for pole in self.poles:
            product *= (self.centre - pole + 1j * t) * math.copysign(1, self.centre - pole)
        return np.reciprocal(product)

    @cached_property
    def _atomic_parts(self) -> list[Coordinate]:
        """The coordinates whose log ratio is all atoms."""
        return [part for part in self.coordinates if not part.panels.stretches]

    @property
    def _is_atomic(self) -> bool:
        return len(self._atomic_parts) == len(self.coordinates)

    @cached_property
    def _listed(self) -> arb:
        """The atoms' part of the integral."""
        y = np.where(self.are_tied, 0, self.atoms.levels - self.level)
        low, high = self.ends
        if math.isfinite(high - low):
            return self._sum(self.atoms.null + np.minimum(y, 0))
        pole, side = (low, 1) if math.isfinite(low) else (high, -1)
        is_beyond = side * y > 0
        logs = (self.atoms.null + pole * y)[is_beyond]
        if len(self.poles) == 1:
            return self._sum(logs)
        shortfalls = np.log(-np.expm1(-np.abs(y[is_beyond])))
        return self._sum(logs + shortfalls) + self._sum(logs) * arb(0, self._atom_rounding)

    @property
    def tied(self) -> arb:
        """The null's mass of the atoms at the level."""
        return self._sum(self.atoms.null[self.are_tied])

    def _sum(self, logs: Doubles) -> arb:
        """Enclose the sum of some masses of atoms, from their logs."""
        top = float(logs.max(initial=-np.inf))
        if top == -math.inf:
            return arb(0)
        rounding = self._atom_rounding + ATOM_MARGIN * EPSILON * abs(top)
        return arb(top, rounding).exp() * float(np.exp(logs - top).sum())

    def _grain(self, t: float) -> float:
        """Return the root mean square of the integral from t on, if nothing blurs the atoms.

        The mean of |M|**2 over t is the sum of their squared shares (Wiener's lemma). For counts
        it lies in rare peaks, so that the changes within a window need not show it.
        """
        squares = math.prod(_squared_shares(part, self.centre) for part in self._atomic_parts)
        kernel = float(abs(self._kernel(np.array([t]))[0]))
        return (
            kernel / math.pi * math.sqrt(2 * squares * self.width * t / (2 * len(self.poles) - 1))
        )

    def _unseen(self, reach: float) -> Iterator[float]:
        """Yield bounds on echoes past the window, where a ratio that is nearly a lattice has them.

        The power of a coordinate can die, and seem settled, long before it rises again. Coordinates
        that are together too weak to have died within the window only blur what it has seen.
        """
        variance = 0.0
        for coordinate, own in self._from_the_weakest:
            variance += coordinate.count * own
            if variance * reach**2 < 4**2:
                continue
            if not coordinate.discrete and own * reach**2 > (ECHO_SEEN * 4) ** 2:
                continue
            t = 2 * self._echoes[coordinate].trough
            if ECHO_SEEN * t / 2 > reach and math.isfinite(t):
                height = math.prod(
                    float(np.interp(t, *echo[1:])) ** other.count
                    for other, echo in self._echoes.items()
                )
                yield height * self.width * float(abs(self._kernel(np.array([t]))[0]))

    @cached_property
    def _from_the_weakest(self) -> list[tuple[Coordinate, float]]:
        """The coordinates whose log ratio varies, with its variance in one observation."""
        moments = ((part, part.moments(self.centre)) for part in self.coordinates)
        pairs = [(part, own.variance) for part, own in moments if own and own.variance > 0]
        return sorted(pairs, key=lambda pair: pair[1])

    @cached_property
    def _echoes(self) -> dict[Coordinate, Echo]:
        return {part: _echo(part, self.centre, own) for part, own in self._from_the_weakest}


def _squared_shares(coordinate: Coordinate, c: float) -> float:
    """Return about the chance that two samples of a coordinate's observations have one level."""
    masses, shares, _ = coordinate.weighing(c)
    order = masses.levels.argsort()
    gaps = np.diff(masses.levels[order], prepend=-np.inf)
    starts = np.flatnonzero(gaps > tie_width(masses.levels))
    once = float(np.square(np.add.reduceat(shares[order], starts)).sum())
    # Each free count of the observations spreads as the root of their number. A lattice has one.
    is_lattice = np.allclose(gaps[starts[2:]], gaps[starts[1:-1]], atol=0)
    free = min(len(starts) - 1, 1 if is_lattice else max(1, 1 / once - 1))
    return once * coordinate.count ** (-free / 2)


def _echo(coordinate: Coordinate, c: float, variance: float) -> Echo:
    if coordinate.discrete:
        levels = coordinate.atoms.levels
        gaps = np.abs(levels - levels[coordinate.atoms.tilted(c).argmax()])
        gap = gaps.min(where=gaps > tie_width(levels), initial=np.inf)
        return Echo(math.pi / gap, np.zeros(1), np.ones(1))
    step = OWN_STEP / math.sqrt(variance)
    heights = np.abs(coordinate.spectrum(c, step, OWN_SIZE))[: OWN_SIZE // 2]
    rises = np.flatnonzero(np.diff(heights) > 0)
    ceilings = np.maximum.accumulate(heights[::-1])[::-1].clip(max=1)
    return Echo(
        step * rises[0] if len(rises) else math.inf,
        step * np.arange(len(heights), dtype=float),
        ceilings,
    )
