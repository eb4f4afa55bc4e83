"""Sweep the plane with more and more care, until the digits settle or the work limit is reached."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from ....._exact import matrices
from ....._exact.constants import HeldRational
from ....._numerics import EPSILON, LN2, arb, bits_for, has_bits, precision
from ....._numerics.arithmetic import DOUBLE_DOUBLES, DOUBLES, Arithmetic, Balls, with_errors
from ....._numerics.array_quadrature import Quadrature
from ....._numerics.caching import cached_property
from ....._numerics.progress import Progress
from .....distributions.distribution import Distribution
from .....distributions.mixtures import leaves
from .....distributions.multivariate.normal import all_regular
from .....errors import TooFewDigits, Undecided
from ...rule import Rule
from ..independent_coordinates import IndependentCoordinates
from ..method import GUARD_BITS, Method, settled_digits
from .integrand import Integrand, search_bits
from .partition import LinePartition, Scan
from .scales import X, Y
from .singularities import has_slanted_pole
from .strips import Strips
from .sweep import NewEdge, Sweep, SweepResult
from .switches import ROUNDING, GridTooCoarse
from .ties import HIDDEN_WINNER, hidden_masses

MAX_DIGITS, MAX_BITS = 20, 80
MASS_DIGITS, MASS_BITS = 17, 60  # to which the mass of a typed formula is known
MAX_WORK = 1.1e10  # operations on doubles, or their worth in slower numbers: under ten seconds
MAX_MASS_WORK = 8e9  # a mass is found while a problem is read, perhaps twice
INVERSION_DIGITS = 13  # two products give so many sooner by their transform, and seldom more
INVERSION_BITS = bits_for(INVERSION_DIGITS)
FALLBACK_DIGITS = 10  # are tried in doubles if slower numbers run out of work before any settles
MAX_CLASSES = 100
MAX_QUICK_BUMPS, MAX_QUICK_NORMALS = 6, 16  # the components that take a second or two
MAX_SWEEPS, MAX_FINENESS = 16, 16
MAX_DEPTH = 900  # nodes come within 2**-depth of an end; nearer ones would underflow
DOUBLES_LOSE, PAIRS_LOSE = 6, 5  # the bits that a sweep loses to rounding
FLOOR_MARGIN, FLOOR_SLACK = 24, 15  # in the log density, below the last digit; how much may be used
SEARCH_LOSES = 20  # the bits of the total that a search's rounding may misplace, on any grid
POLISH_MARGIN = 11  # the bits by which a search must come within the first step of polishing
BOUNDARY_LOSES = 4  # the bits that a boundary loses to the rounding of the scores
FAR_TIE_BITS = 32  # what is left if the mass is lost beyond where the scores agree to rounding
TOO_STEEP = (
    "a boundary is too nearly parallel to the second axis to be followed; exchange the two "
    "coordinates, or ask for fewer digits"
)


class Attempt(NamedTuple):
    """The arithmetic, how near the ends to go, and whether to magnify the scores."""

    arithmetic: Arithmetic
    depth: int
    magnified: bool

    def boundary_error(self, integrand: Integrand) -> float:
        """Return the relative error of a probability that comes from rounding the boundaries."""
        searched = search_bits(self.magnified)
        can_polish = integrand.contrast > 2.0 ** (POLISH_MARGIN - searched // 2)
        bits = (self.arithmetic.bits if can_polish else searched) - BOUNDARY_LOSES
        if integrand.ties_in_heavy_tails:
            bits = min(bits, FAR_TIE_BITS)
        return 2.0**-bits / integrand.contrast

    def tolerance(self, integrand: Integrand, bits: int) -> float:
        """Return how roughly boundaries may be placed for the risk; 0 if they need all their bits.

        A boundary that is out by d moves the risk by d**2, and by d**(3/2) where it turns back.
        """
        allowed = 2.0 ** -(bits * 2 // 3 + 1)
        if self.arithmetic == DOUBLES:
            return allowed
        in_doubles = ROUNDING * integrand.scales.condition / integrand.contrast
        is_plain = integrand.rule and not self.magnified and not integrand.pole_order
        return allowed if is_plain and in_doubles < allowed else 0.0


class _Work:
    """Counts operations, shows progress towards the limit, and gives up there."""

    def __init__(self, limit: float, bar: Progress, bits: int) -> None:
        self.done, self.limit, self.bar = 0.0, limit, bar
        self.digits = 0  # the most that have settled so far
        self.fallback = FALLBACK_DIGITS if bits > DOUBLES.bits - DOUBLES_LOSE else 0

    def note(self, ball: arb) -> None:
        """Remember the digits of a result that has too few."""
        self.digits = max(self.digits, settled_digits(ball, MAX_DIGITS))

    def spend(self, operations: float) -> None:
        self.done += operations
        if self.done > self.limit:
            raise TooFewDigits(
                "this integral is past the work limit; ask for fewer digits, or use error_estimate",
                self.digits or self.fallback,
            )
        self.bar.advance(int(100 * self.done / self.limit) - self.bar.done)


def integrate(
    classes: Sequence[Distribution], rule: Rule | None, weights: np.ndarray, bits: int
) -> tuple[arb, np.ndarray]:
    """Return the weighted sum of the masses by class and decision, and the table of those masses.

    With a rule each class's mass must come to 1, which shows that no peak or tail was missed.
    With none there is one decision, and the sum is the mass itself.
    """
    with Progress("integrating, share of the work limit", 100) as bar, np.errstate(all="ignore"):
        work = _Work(MAX_WORK if rule else MAX_MASS_WORK, bar, bits)
        return _integrate(Integrand(classes, rule, work.spend), weights, bits, work)


def _integrate(
    integrand: Integrand, weights: np.ndarray, bits: int, work: _Work
) -> tuple[arb, np.ndarray]:
    rule = integrand.rule
    # The risk is least on the true boundaries, so it alone hardly moves with them.
    is_stationary = not rule or matrices.equal(weights, rule.risks[:, rule.choices])
    is_sure = rule is not None and all_regular(integrand.components.laws)
    sweep_size = 0.0  # the operations of the last attempt, in its own arithmetic
    for attempt in _attempts(integrand, bits):
        arithmetic, boundary_error = attempt.arithmetic, attempt.boundary_error(integrand)
        if not _resolves(arithmetic, integrand, bits):
            continue
        if boundary_error > 2.0 ** (1 - bits) and not is_stationary:
            work.note(arb(1, 2 * boundary_error))
            continue
        start = work.done
        if start + sweep_size * arithmetic.cost / 2 > work.limit:
            break
        goal = bits + 2
        if sweep_size:  # the last attempt may have only just missed, so aim higher
            goal = max(goal, min(bits + 8, search_bits(attempt.magnified) - DOUBLES_LOSE))
        tolerance = attempt.tolerance(integrand, goal) if is_stationary else 0.0
        floor = integrand.scales.log_height - LN2 * goal - FLOOR_MARGIN
        scan = Scan(floor, 1, attempt.magnified, tolerance, is_sure)
        # Rounding at a curve spoils a pole there, and with no rule no check on the mass shows it.
        is_cautious = bool(integrand.curves and not rule)
        quadrature = Quadrature(arithmetic, goal, attempt.depth, is_cautious=is_cautious)
        with precision(arithmetic.bits + 8):
            found = _checked_masses(integrand, scan, matrices.to_balls(weights), quadrature)
            missing = _missing_mass(found, integrand, arithmetic, bits)
            total = found.total + arb(0, missing)
            partition = found.strips.partition
            hidden = hidden_masses(partition, attempt.magnified, arithmetic == DOUBLES)
            hidden = hidden + found.strips.stationary.doubt
            if not is_stationary:
                total = _allowing_for_ties(total, hidden, partition, weights, bits)
                was_enough, total = has_bits(total, bits), _widened(total, weights, found.steep)
                if was_enough and not has_bits(total, bits) and arithmetic != DOUBLES:
                    raise TooFewDigits(TOO_STEEP, settled_digits(total, MAX_DIGITS))
            if not found.may_underflow:
                if has_bits(total, bits):
                    table = found.table * arb(1, boundary_error + tolerance)
                    return total, with_errors(table, hidden + found.steep) + arb(0, missing)
                work.note(total)
        sweep_size = (work.done - start) / arithmetic.cost
    raise TooFewDigits(
        "the integral did not settle; ask for fewer digits, or use error_estimate", work.digits
    )


def _missing_mass(
    found: SweepResult, integrand: Integrand, arithmetic: Arithmetic, bits: int
) -> arb:
    """Return the most mass that a class has lost; 0 if that is only the error of its sum."""
    if not integrand.rule:
        return arb(0)
    if integrand.has_stray_pole and arithmetic == DOUBLES:  # a loss within rounding may be real
        return max(abs(mass.mid() - 1).upper() for mass in found.wholes) + EPSILON
    missing = max(abs(mass - 1).lower() for mass in found.wholes)
    return missing if missing > 2.0**-bits else arb(0)


def _widened(total: arb, weights: np.ndarray, masses: np.ndarray) -> arb:
    """Widen a weighted sum by the masses, for each class and decision, that are in doubt."""
    return total + arb(0, (matrices.to_balls(weights) * masses).sum().upper())


def _allowing_for_ties(
    total: arb, hidden: np.ndarray, partition: LinePartition, weights: np.ndarray, bits: int
) -> arb:
    """Widen a sum by the ``hidden`` masses; refuse it if even the finest search hides too much."""
    found = _widened(total, weights, hidden)
    if has_bits(total, bits) and not has_bits(found, bits):
        least = hidden_masses(partition, partition.integrand.is_elementary, in_doubles=False)
        if not has_bits(_widened(total, weights, least), bits):
            raise TooFewDigits(
                f"{HIDDEN_WINNER}, or ask for fewer digits", settled_digits(found, MAX_DIGITS)
            )
    return found


def _resolves(arithmetic: Arithmetic, integrand: Integrand, bits: int) -> bool:
    """Whether the rounding of the points leaves so many bits of the boundaries."""
    return not integrand.rule or integrand.scales.condition <= 2.0 ** (arithmetic.bits - bits + 1)


def _attempts(integrand: Integrand, bits: int) -> Iterator[Attempt]:
    """Yield the ways to integrate that could give so many bits, from the cheapest."""
    # Within d of a pole of order p lies a mass of about d**(1 - p).
    depth = min(MAX_DEPTH, max(2 * bits + 20, int((bits + 10) / (1 - integrand.pole_order))))
    in_doubles = bits <= DOUBLES.bits - DOUBLES_LOSE and _resolves(DOUBLES, integrand, bits)
    if in_doubles:
        yield Attempt(DOUBLES, depth, magnified=False)
    if integrand.is_elementary and bits <= DOUBLE_DOUBLES.bits - PAIRS_LOSE:
        if not in_doubles:
            yield Attempt(DOUBLE_DOUBLES, depth, magnified=False)
        yield Attempt(DOUBLE_DOUBLES, MAX_DEPTH, magnified=True)
    elif in_doubles:
        yield Attempt(DOUBLES, MAX_DEPTH, magnified=False)
    for factor in (4, 16):  # a pole that is not at 0 needs nodes, and so digits, very near it
        yield Attempt(Balls(factor * bits + 30), factor * bits + 20, integrand.is_elementary)


def _checked_masses(
    integrand: Integrand, scan: Scan, weights: np.ndarray, quadrature: Quadrature
) -> SweepResult:
    """Sweep, and search again for as long as the sweep shows that the search missed something."""
    usual_floor, sweep = scan.floor, None
    if integrand.rule:  # a sharp class against a flat one has a small error
        scan = scan._replace(floor=usual_floor + integrand.scales.log_overlap)
    allowed_share = 2.0 ** max(-quadrature.bits, SEARCH_LOSES - search_bits(scan.magnified))
    for _ in range(MAX_SWEEPS):
        try:
            sweep = sweep or Sweep(Strips(LinePartition(integrand, scan)), weights, quadrature)
            found = sweep.run()
        except NewEdge:
            continue
        except GridTooCoarse:
            if scan.is_sure:  # the bounds have failed, so let the nodes check a grid instead
                scan, sweep = scan._replace(is_sure=False), None
                continue
        else:
            size = found.total.mid()
            floor = usual_floor + float(size.log()) if size > 0 else usual_floor
            if floor < scan.floor - FLOOR_SLACK:  # what decides so small a sum lies further out
                scan, sweep = scan._replace(floor=floor), None
                continue
            if not found.misplacement.rad() > size * allowed_share:
                return found
        if scan.fineness == MAX_FINENESS:
            break
        scan, sweep = scan._replace(fineness=4 * scan.fineness), None
    raise Undecided(
        "the regions have too many pieces, or too fine ones, to be found; use error_estimate"
    )


class IteratedIntegral(Method):
    """The method for continuous classes in the plane that have no better one."""

    name = "numerical sections"
    atom = "PlaneIntegral"
    has_exact_boundaries = False

    def __init__(self, classes: Sequence[Distribution], rule: Rule) -> None:
        super().__init__(classes, rule)
        self._needs_numbers("these regions have no formula in symbols")
        self._tables: list[np.ndarray] = []
        self._inversion = IndependentCoordinates.attempt(classes, rule)
        if self._inversion is not None:
            self.name += f", or for up to {INVERSION_DIGITS} digits {self._inversion.name}"

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> "IteratedIntegral | None":
        if classes[0].dimension != 2 or classes[0].discrete_axes or len(classes) > MAX_CLASSES:
            return None
        return cls(classes, rule)

    @cached_property
    def is_quick(self) -> bool:
        are_normal = all_regular([part for law in self.classes for part in leaves(law)])
        most = MAX_QUICK_NORMALS if are_normal else MAX_QUICK_BUMPS
        if sum(len(law.bumps) for law in self.classes) > most:
            return False
        return not any(has_slanted_pole(law.density(X, Y)) for law in self.classes)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        if self._inversion is None:
            return self._by_sweeps(weights, bits)
        quickly = partial(self._inversion.enclose_quickly, weights)
        if bits <= INVERSION_BITS:
            with suppress(TooFewDigits):
                total = quickly(bits)
                if has_bits(total, bits):
                    return total
        try:
            return self._by_sweeps(weights, bits)
        except Undecided as refusal:
            digits = 0
            with suppress(TooFewDigits):
                digits = settled_digits(quickly(INVERSION_BITS), INVERSION_DIGITS)
            if digits <= (refusal.digits if isinstance(refusal, TooFewDigits) else 0):
                raise
            raise TooFewDigits(
                f"only {digits} digits settle in the plane; ask for {digits} or fewer", digits
            ) from refusal

    def _by_sweeps(self, weights: np.ndarray, bits: int) -> arb:
        weights = weights[:, self.rule.choices]
        if all(weight == 0 for weight in weights.flat):
            return arb(0)
        with precision(bits + GUARD_BITS):
            for table in self._tables:
                total = (table * matrices.to_balls(weights)).sum()
                if has_bits(total, bits) and total > 0:
                    return total
        if bits > MASS_BITS and any(
            law.normalising_constant.has(HeldRational) for law in self.classes
        ):
            raise TooFewDigits(
                f"the mass of a formula is integrated to {MASS_DIGITS} digits; ask for no more, "
                "or divide the formula by its exact mass",
                MASS_DIGITS,
            )
        if bits > MAX_BITS:
            raise TooFewDigits(
                "in the plane, classes that are not normal, mixtures and general losses give "
                f"{MAX_DIGITS} digits at most",
                MAX_DIGITS,
            )
        total, table = integrate(self.classes, self.rule, weights, bits)
        self._tables.append(table)
        return total
