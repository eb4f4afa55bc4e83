"""Normal classes with unequal covariances in the plane, whose regions are bounded by conics."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from sympy import Expr, S

from ....._exact import matrices
from ....._exact.computed import NumericConstant, fingerprint
from ....._exact.containers import Points
from ....._numerics import LN2, arb, has_bits, precision, precisions
from ....._numerics.arithmetic import DOUBLE_DOUBLES, DOUBLES, Balls, sum_by
from ....._numerics.array_quadrature import Sums
from ....._numerics.caching import cached_property
from .....distributions.distribution import Distribution
from .....distributions.multivariate.normal import MultivariateNormal
from .....errors import TooFewDigits
from ...rule import Rule
from ..method import GUARD_BITS, Method, settled_digits
from ..pairs.pair import NormalPair
from .arcs import Arc, TriplePoint, trace
from .arrangement import Arrangement, condition_bits
from .cells import CellIntegral, Mass, cells_of
from .polygons import Polygons
from .sides import are_plane_normals

ANGLES = (0.4, 1.7)  # two unrelated turns of the axes
MAX_CLASSES = 100
MAX_QUICK_CLASSES = 40
MAX_DIGITS, MAX_BITS = 300, 1100
MAX_WORK = 1.5e9  # cells of the strips, times bits**WORK_EXPONENT: about two minutes
WORK_EXPONENT = 2.3
LEAST_BITS = 80  # an arrangement is never found to fewer, so one serves all the usual requests
FLOAT_BITS = DOUBLE_DOUBLES.bits - 8  # more are found in balls
DOUBLES_GOAL = 47  # the most bits that quadrature in doubles can aim at
WELL_SEPARATED = 60  # standard deviations between means, from which pairs may decide the error
MAX_REACH, MAX_TABLE_REACH = 3000, 100  # standard deviations
EXPONENT_ROUNDING = 2.0**-50  # of a mass in doubles, for each unit of its logarithm
PIECE_ROUNDING = 2.0**-12  # relative; of thin classes, pieces in doubles have kept only 21 bits
SMALLER_BY = 15  # in the logarithm: a reach still serves a sum that is so much below the guess
TIE_GUARD = 200  # a coordinate of a triple point that cancels by more bits than this is 0
MassTerms = Callable[[Arrangement], list[Mass]]


class Conics(Method):
    """Exact masses along vertical lines, integrated numerically across them.

    Floats are tried first. The integral is then done in two turns of the axes, which share no
    rounding and no cell, and the difference of the results is their error.
    """

    name = "exact sections"
    atom = "PlaneIntegral"
    classes: Sequence[MultivariateNormal]

    def __init__(self, classes: Sequence[MultivariateNormal], rule: Rule) -> None:
        super().__init__(classes, rule)
        assert rule.gains is not None
        self.gains = {i: rule.gains[i] for i in rule.contenders(self.classes)}
        self.is_quick = len(self.gains) <= MAX_QUICK_CLASSES
        self._arrangements: dict[float, Arrangement] = {}
        self._table_bits = 0
        self._table: np.ndarray = np.empty((0, 0))

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> "Conics | None":
        if not are_plane_normals(classes, rule) or len(classes) > MAX_CLASSES:
            return None
        method = cls(classes, rule)
        return None if method._symbols else method

    @cached_property
    def _condition_bits(self) -> int:
        return condition_bits(self.classes)

    @cached_property
    def _squared_distances(self) -> np.ndarray:
        """The squared Mahalanobis distance of each mean from each other class, in doubles."""
        pairs = itertools.permutations(self.classes, 2)
        gaps = (a.whitening.matrix @ (a.arrays[0] - b.arrays[0]) for a, b in pairs)
        return np.array([gap @ gap for gap in gaps])

    def _working(self, bits: int) -> int:
        """An arrangement tells points apart to a sixth of its precision."""
        return 6 * (max(bits, LEAST_BITS) + self._condition_bits)

    def arrangement(self, bits: int = LEAST_BITS, angle: float = ANGLES[0]) -> Arrangement:
        """Return the strips, with their edges good to so many bits."""
        known = self._arrangements.get(angle)
        if known is None or known.bits < self._working(bits):
            with precision(self._working(bits)):
                self._arrangements[angle] = Arrangement(self.classes, self.gains, angle)
        return self._arrangements[angle]

    @cached_property
    def _possible(self) -> set[int]:
        return {self.rule.own[i] for order in self.arrangement().orders for i in order}

    def vanishes(self, i: int, j: int) -> bool:
        return j not in self._possible

    def entry(self, i: int, j: int) -> Expr:
        if self.vanishes(i, j):
            return S.Zero
        if len(self._possible) == 1:
            return S.One
        key = fingerprint(self._fingerprint, i, j)
        return NumericConstant(self.atom, key, partial(self._enclose_entry, i, j), self.status)

    def _enclose_entry(self, i: int, j: int, bits: int) -> arb:
        """Read an entry from the table of them all, with no pass over a matrix of weights."""
        if bits <= FLOAT_BITS:
            with precision(bits + 2 * GUARD_BITS):
                entry = self._confusion(bits)[i, j]
                if has_bits(entry, bits):
                    return entry
        return self.enclose(self.rule.single(i, j), bits)

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        if all(self.vanishes(i, j) for i, j in np.argwhere(weights != 0)):
            return arb(0)
        self._check_work(bits)
        with precision(bits + 2 * GUARD_BITS):
            total = self._by_pairs(weights, bits)
            if total is None:
                total = self._weighted_sum(matrices.to_balls(weights), bits)
            if has_bits(total, bits):
                return total
            raise TooFewDigits(
                "the integral over the plane did not settle; error_estimate gives an estimate",
                settled_digits(total, MAX_DIGITS),
            )

    def _check_work(self, bits: int) -> None:
        if bits > MAX_BITS:
            raise TooFewDigits(
                f"three or more normal classes are integrated to {MAX_DIGITS} digits at most; "
                "ask for fewer",
                MAX_DIGITS,
            )
        most = (MAX_WORK / sum(map(len, self.arrangement().orders))) ** (1 / WORK_EXPONENT)
        if bits > most:
            digits = int(most * math.log10(2)) - 2
            raise TooFewDigits(
                f"more than {digits} digits for so many classes are past the work limit; "
                "ask for fewer",
                digits,
            )

    def _by_pairs(self, weights: np.ndarray, bits: int) -> arb | None:
        """Return the risk of classes so far apart that mistakes come a pair at a time, or None.

        By Bonferroni's inequalities it is the sum of the pairs' risks, less at most the least of
        each three. Cells would have to reach across the whole distance between the classes.
        """
        rule, laws, indices = self.rule, self.classes, range(len(self.classes))
        if not self._squared_distances.min() > WELL_SEPARATED**2 or len(self.gains) < len(laws):
            return None
        if weights[indices, rule.own].any() or not matrices.equal(weights, rule.risks):
            return None
        risks = {
            (i, j): NormalPair([laws[i], laws[j]], rule.among([i, j])).enclose(
                weights[[i, j]], bits + 4
            )
            for i, j in itertools.combinations(indices, 2)
        }
        triples = itertools.combinations(indices, 3)
        shared = sum(risks[i, j].min(risks[i, k]).min(risks[j, k]) for i, j, k in triples)
        total = sum(risks.values(), arb(0, shared))
        return total if has_bits(total, bits) else None

    def _confusion(self, bits: int) -> np.ndarray:
        """Return every entry in floats at once, as whoever asks for one soon asks for the rest."""
        if self._table_bits < bits:
            shape, one = self.rule.costs.shape, arb(1)

            def masses(plan: Arrangement) -> list[Mass]:
                cells = cells_of(plan, self.rule.own)
                return [
                    Mass(i, cell, one, i * shape[1] + cell.label)
                    for i in range(shape[0])
                    for cell in cells
                ]

            # SymPy asks for a few more bits from one entry to the next.
            self._table_bits = min(bits + 2, FLOAT_BITS)
            # The least entry is about the density of one class at the furthest mean.
            least = arb(-self._squared_distances.max() / 2).exp()
            reach = min(_reach_for(least, bits), MAX_TABLE_REACH)
            entries = self._in_floats(
                masses, math.prod(shape), self._table_bits, reach, MAX_TABLE_REACH
            )
            self._table = entries.reshape(shape)
        return self._table

    def _weighted_sum(self, weights: np.ndarray, bits: int) -> arb:
        scale = sum(max(row) for row in weights)  # so that the sum is a probability
        shares = weights[:, self.rule.own] / scale

        def masses(plan: Arrangement) -> list[Mass]:
            found = []
            for i, row in enumerate(shares):
                first: dict[arb, int] = {}  # winners of equal weight share their cells
                labels = [
                    None if share.is_zero() else first.setdefault(share.mid(), k)
                    for k, share in enumerate(row)
                ]
                if first:
                    found += [Mass(i, cell, row[cell.label], 0) for cell in cells_of(plan, labels)]
            return found

        if bits <= FLOAT_BITS:
            (total,) = self._in_floats(masses, 1, bits, _reach_for(arb(1), bits), MAX_REACH)
            if has_bits(total, bits):
                return total * scale
        return self._in_balls(masses, bits) * scale

    def _depth(self, bits: int) -> int:
        return bits + 12 + self._condition_bits

    def _in_floats(
        self, masses: MassTerms, count: int, bits: int, reach: float, max_reach: float
    ) -> np.ndarray:
        """Integrate in doubles, and the pieces that matter again in double-doubles if need be.

        The ``reach`` is the first that is tried.
        """
        goal, depth = min(bits + 2, DOUBLES_GOAL), self._depth(bits)
        plan, other_plan = (self.arrangement(bits, angle) for angle in ANGLES)
        terms = masses(plan)
        while True:
            integral = CellIntegral(plan, terms, count, reach)
            pieces = integral.pieces(DOUBLES, goal, depth)
            rough = integral.totals(DOUBLES, pieces)
            wanted = [rough[total] for total in {term.total for term in terms}]
            further = _further(reach, wanted, bits, max_reach)
            if further is None:
                break
            reach = further
        other = CellIntegral(other_plan, masses(other_plan), count, reach)
        check = other.totals(DOUBLES, other.pieces(DOUBLES, goal, depth))
        # The two may agree by luck, so a few roundings of the exponent are always counted.
        gaps = np.array([abs(a.mid() - b.mid()) for a, b in zip(rough, check)])
        gaps += np.abs(rough) * (EXPONENT_ROUNDING * (1 + np.abs(integral.log_scales)))
        errors = np.array([arb(0, gap) for gap in gaps])
        found = rough + errors + _beyond(reach)
        if all(has_bits(total, bits) or total.mid() == 0 for total in found):
            return found
        return _refined(integral, pieces, errors, bits, depth) + _beyond(reach)

    def _in_balls(self, masses: MassTerms, bits: int) -> arb:
        plan = self.arrangement(bits)
        terms, reach = masses(plan), _reach_for(arb(1), bits)
        for guard in precisions(24, 400, growth=4):
            balls = Balls(bits + guard + 2 * self._condition_bits)
            while True:
                with precision(balls.bits):
                    integral = CellIntegral(plan, terms, 1, reach)
                    pieces = integral.pieces(balls, bits + 2, self._depth(bits))
                    (total,) = integral.totals(balls, pieces)
                further = _further(reach, [total], bits, MAX_REACH)
                if further is None:
                    break
                reach = further
            if has_bits(total, bits):
                break
        return total + _beyond(reach)

    def arcs(self) -> list[Arc]:
        """Return the arcs between regions, with classes by position."""
        plan = self.arrangement()
        with precision(plan.bits):
            return trace(plan, self._triple_point)

    def _triple_point(self, tied: tuple[int, ...], x: arb, y: arb) -> TriplePoint:
        near = tuple(part.str(60, radius=False) for part in (x, y))  # as text, which pickles
        name = fingerprint(self._fingerprint, near)
        coordinates = (
            NumericConstant(f"Meeting{letter}", name, partial(self._tie, tied[:3], near, axis))
            for axis, letter in enumerate("XY")
        )
        return TriplePoint(tied, Points(*coordinates))

    def _tie(self, tied: tuple[int, ...], near: tuple[str, ...], axis: int, bits: int) -> arb:
        """Return one coordinate of the point near ``near`` where three classes tie."""
        with precision(self._working(bits + TIE_GUARD)):
            plan = Arrangement(self.classes, {i: self.gains[i] for i in tied}, ANGLES[0])
            x, y = map(arb, near)
            nearest = min(plan.ties(*tied), key=lambda at: abs(at[0] - x) + abs(at[1] - y))
            found = plan.in_original_axes(*nearest)[axis]
            rounding = abs(plan.axes[axis, 0]) * arb(2) ** -(bits + TIE_GUARD)
            return found if abs(found) > rounding else arb(0)


def exact_regions(classes: Sequence[Distribution], rule: Rule) -> Polygons | Conics | None:
    """Return the method that knows the regions of normal classes in the plane, if there is one."""
    return Polygons.attempt(classes, rule) or Conics.attempt(classes, rule)


def _beyond(reach: float) -> arb:
    """Bound the mass of a normal law beyond so many standard deviations."""
    return arb(0, (-(arb(reach) ** 2) / 2).exp())


def _reach_for(total: arb, bits: int) -> float:
    """Return a reach that leaves out too little to matter, for a sum of about ``total``."""
    return math.sqrt(2 * (LN2 * bits + SMALLER_BY - min(0.0, float(total.log()))))


def _further(reach: float, totals: Sequence[arb], bits: int, max_reach: float) -> float | None:
    """Return the next reach to try, or None if this one will do for every total, or is the last."""
    least = min((total.mid() for total in totals if total.is_finite()), default=arb(1))
    if reach >= max_reach or _beyond(reach).rad() < least * arb(2) ** -(bits + 2):
        return None
    return min(_reach_for(least, bits) if least > 0 else math.inf, 4 * reach, max_reach)


def _refined(
    integral: CellIntegral, rough: Sums, errors: np.ndarray, bits: int, depth: int
) -> np.ndarray:
    """Return the sums in double-doubles, given the ``errors`` of the sums in doubles.

    The rounding of an edge moves mass from a piece to its neighbour, so a piece may be far less
    accurate than its sum. Only those that hardly matter are kept from doubles.
    """
    count, groups, sizes = integral.count, integral.total, np.abs(rough.values)
    piece_errors = rough.errors + sizes * PIECE_ROUNDING
    # Several small pieces may add their errors, so each must be well below the last bit.
    is_kept = piece_errors <= sum_by(groups, sizes, count)[groups] * 2.0 ** -(bits + 6)
    is_kept &= ~integral.slivers()
    fine = integral.pieces(DOUBLE_DOUBLES, bits, depth, np.flatnonzero(~is_kept))
    merged = Sums(DOUBLE_DOUBLES.array(rough.values), piece_errors)
    merged.values[~is_kept], merged.errors[~is_kept] = fine
    rounding = errors * 2.0 ** (DOUBLES.bits - DOUBLE_DOUBLES.bits + 2)
    return integral.totals(DOUBLE_DOUBLES, merged) + rounding
