"""Unequal covariances in the plane: exact masses along vertical lines, integrated across them."""

import bisect
import itertools
import math
from functools import partial
from typing import Any

import numpy as np

from ....._exact import matrices
from ....._exact.computed import DOUBLE_BITS, NumericConstant, fingerprint, has_bits
from ....._exact.containers import Points
from ....._numerics import NAN, arb, precision
from ....._numerics.arithmetic import DOUBLES, EXTENDED, Arithmetic, with_errors
from ....._numerics.array_quadrature import Quadrature
from ....._numerics.caching import cached_property
from .....errors import InvalidInput, Undecided
from ...rule import Rule
from ..method import Method
from ..pairs.pair import Pair
from .arcs import Arc, TriplePoint
from .arrangement import Arrangement, difficulty, rises
from .tracing import trace

ANGLES = (0.4, 1.7)
MAX_CLASSES = 100
MAX_BITS = 1100
MAX_WORK = 1.5e9  # cells of the strips, times the cost of their bits: about two minutes
FAR, MAX_REACH = 60, 3000  # standard deviations
SPACING = 8  # standard deviations between cuts, so that no peak can hide between the first nodes


class Conics(Method):
    """In floats the integral is done in two frames, and their difference is the error."""

    name = "exact sections"
    atom = "PlaneIntegral"

    def __init__(self, classes: list[Any], rule: Rule) -> None:
        super().__init__(classes, rule)
        assert rule.gains is not None
        self._needs_numbers("with unequal covariances the regions have no formula in symbols")
        self.gains = {i: rule.gains[i] for i in rule.contenders(classes)}
        if len(self.gains) > MAX_CLASSES:
            raise InvalidInput(
                f"{len(self.gains)} classes with unequal covariances are past the limit of {MAX_CLASSES} for "
                "exact regions; use error_estimate"
            )
        self.is_quick = len(self.gains) <= 40
        self._arrangements: dict[float, tuple[int, Arrangement]] = {}
        self._tables: dict[int, np.ndarray] = {}

    @cached_property
    def _difficulty(self) -> int:
        return difficulty(self.classes)

    def arrangement(self, bits: int = 53, angle: float = ANGLES[0]) -> Arrangement:
        """Return the strips, with their walls good to so many bits."""
        if self._arrangements.get(angle, (0,))[0] < bits:
            bits = max(bits, 80)
            with precision(self._working(bits)):
                self._arrangements[angle] = bits, Arrangement(self.classes, self.gains, angle)
        return self._arrangements[angle][1]

    def _working(self, bits: int) -> int:
        return 6 * (max(bits, 80) + self._difficulty)

    @cached_property
    def _possible(self) -> set[int]:
        return {self.rule.own[i] for order in self.arrangement().orders for i in order}

    def vanishes(self, i: int, j: int) -> bool:
        return j not in self._possible

    def ball(self, weights: np.ndarray, bits: int) -> arb:
        if bits > MAX_BITS:
            raise Undecided(
                "three or more normal classes are integrated to 300 digits at most; ask for fewer"
            )
        used = [(i, j) for i, j in np.argwhere(weights != 0) if not self.vanishes(i, j)]
        if not used:
            return arb(0)
        if sum(map(len, self.arrangement().orders)) * bits**2.3 > MAX_WORK:
            raise Undecided(
                "so many digits for so many classes are past the work limit; ask for fewer"
            )
        with precision(bits + 64):
            factors = matrices.to_balls(weights)
            if len(used) == 1:  # the other entries of the confusion matrix will be asked for next
                (i, j), count = used[0], weights.shape[1]
                if not any(known >= bits for known in self._tables):
                    self._tables = {bits + 3: self._masses(None, bits + 3, 12 + math.sqrt(bits))}
                if has_bits(ball := self._tables[max(self._tables)][i * count + j], bits):
                    return ball * factors[i, j]
            if (ball := self._by_pairs(weights, bits)) is not None:
                return ball
            reach, scale = math.sqrt(1.4 * bits + 30), max(factors.flat) * len(factors)
            while reach < MAX_REACH:
                (ball,) = self._masses(factors / scale, bits, reach)
                if has_bits(ball, bits):
                    return ball * scale
                depth = 0.7 * bits + 4 - float(ball.mid().log()) if ball.mid() > 0 else math.inf
                needed = math.sqrt(2 * depth)
                if needed <= reach:
                    break
                reach = min(needed + 1, 4 * reach)
        raise Undecided(
            "the integral over the plane did not settle; error_estimate gives an estimate"
        )

    def _by_pairs(self, weights: np.ndarray, bits: int) -> arb | None:
        """Return the error of classes so far apart that mistakes come a pair at a time; otherwise None.

        By Bonferroni's inequalities it is the sum of the pairs' errors, less at most the least of each three.
        """
        rule, laws, places = self.rule, self.classes, range(len(self.classes))
        gaps = (
            a.whitening.matrix @ (a.arrays[0] - b.arrays[0])
            for a, b in itertools.permutations(laws, 2)
        )
        if not all(gap @ gap > FAR**2 for gap in gaps) or len(self.gains) < len(laws):
            return None
        if weights[places, rule.own].any() or not matrices.equal(weights, rule.risks):
            return None
        errors = {
            (i, j): Pair([laws[i], laws[j]], rule.among([i, j])).ball(weights[[i, j]], bits + 4)
            for i, j in itertools.combinations(places, 2)
        }
        threes = itertools.combinations(places, 3)
        shared = sum(errors[i, j].min(errors[i, k]).min(errors[j, k]) for i, j, k in threes)
        return total if has_bits(total := sum(errors.values()) + arb(0, shared), bits) else None

    def _masses(self, weights: np.ndarray | None, bits: int, reach: float) -> np.ndarray:
        """Return one weighted sum, or every entry, from the part within ``reach`` deviations of the means."""
        outside = arb(0, (-(arb(reach) ** 2) / 2).exp())
        floats = DOUBLES if bits <= DOUBLE_BITS and reach < 35 else EXTENDED
        if bits <= floats.bits - 3 and reach**2 < 1.2 * np.finfo(floats.dtype).maxexp:
            first, second = (
                self._integrate(weights, bits + 2, reach, floats, angle) for angle in ANGLES
            )
            gaps = np.array([abs(a.mid() - b.mid()) for a, b in zip(first, second)])
            found = with_errors(first, gaps + first * 2.0 ** (3 - floats.bits))
            # A table is made with 3 bits to spare, and a few of its entries may be done again alone.
            needed, spare = (bits - 3, len(self.classes)) if weights is None else (bits, 0)
            if (
                sum(
                    not (has_bits(ball, needed) or ball < outside.rad() * 2**bits) for ball in found
                )
                <= spare
            ):
                return found + outside
        for guard in (24, 100, 400):
            with precision(working := bits + guard + 2 * self._difficulty):
                found = self._integrate(
                    weights, bits + 2, reach, Arithmetic(object, working), ANGLES[0]
                )
                if (
                    weights is None
                    or has_bits(found[0], bits)
                    or found[0] < outside.rad() * 2**bits
                ):
                    return found + outside
        return np.array([NAN])

    def _integrate(
        self,
        weights: np.ndarray | None,
        bits: int,
        reach: float,
        arithmetic: Arithmetic,
        angle: float,
    ) -> np.ndarray:
        plan, shape = self.arrangement(bits, angle), self.rule.costs.shape
        rows = [
            i
            for i in range(shape[0])
            if weights is None or any(not w.is_zero() for w in weights[i])
        ]
        cuts = _cuts(plan, rows, reach)
        strips = np.array([bisect.bisect_right(plan.walls, low) for low in cuts[:-1]])
        centre, width, height, tilt, depth = arithmetic.array([plan.slices[i] for i in rows]).T
        norm, bend = (
            1 / (width * arithmetic.array([(2 * arb.pi()).sqrt()])),
            -1 / (2 * width * width),
        )
        factors = None if weights is None else arithmetic.array(weights[rows])
        levels = None if factors is None else arithmetic.middle(factors)
        pairs, own = (
            {pair for order in plan.orders for pair in itertools.pairwise(order)},
            self.rule.own,
        )
        conics, everyone = (
            {pair: arithmetic.array(plan.conic(*pair)) for pair in pairs},
            np.arange(len(rows)),
        )

        def along(x: np.ndarray, steps: np.ndarray, order: tuple[int, ...]) -> np.ndarray:
            """Give each class's mass to the decision that holds its middle, then move the tails across."""
            found = arithmetic.zeros(len(x), *(shape if factors is None else (1,)))
            gaps = x[..., None] - centre
            masses = np.exp(gaps * gaps * bend) * steps[..., None]
            holders = np.full(gaps.shape, own[order[0]])
            for pair in itertools.pairwise(order):
                below, above = own[pair[0]], own[pair[1]]
                # Only classes whose weight changes count here; for the error, two.
                at = everyone if levels is None else everyone[levels[:, below] != levels[:, above]]
                if not len(at):
                    continue
                z = (
                    rises(conics[pair], x)[..., None] - (gaps[..., at] * tilt[at] + height[at])
                ) / depth[at]
                tails = arithmetic.normal_tail(np.abs(z)) * masses[..., at]
                moved = np.where(is_higher := z > 0, tails, -tails).sum(axis=1) * norm[at]
                holders[..., at] = np.where(is_higher, holders[..., at], above)
                if factors is None:
                    found[..., above] += moved
                    found[..., below] -= moved
                else:
                    found[:, 0] += moved @ (factors[at, above] - factors[at, below])
            if factors is None:
                for j in np.unique(holders):
                    found[..., j] += masses.sum(axis=1, where=holders == j, initial=0) * norm
            else:
                found[:, 0] += (masses * factors[everyone, holders]).sum(axis=1) @ norm
            return found.reshape(len(x), -1)

        def integrand(points: np.ndarray, pieces: np.ndarray, steps: np.ndarray) -> np.ndarray:
            found = arithmetic.zeros(len(points), math.prod(shape) if factors is None else 1)
            for strip in np.unique(strips[pieces]):
                at = strips[pieces] == strip
                found[at] = along(points[at], steps[at], plan.orders[strip])
            return found

        ends = arithmetic.array(cuts)
        with np.errstate(all="ignore"):
            rule = Quadrature(arithmetic, bits, bits + 12 + self._difficulty)
            values, errors = rule.integrate(integrand, ends[:-1], ends[1:])
        return with_errors(values.sum(axis=0), errors.sum(axis=0))

    def arcs(self) -> list[Arc]:
        """Return the arcs between regions, with classes by position."""
        plan = self.arrangement()
        with precision(self._working(80)):
            return trace(plan, self._triple_point)

    def _triple_point(self, labels: tuple[int, ...], x: arb, y: arb) -> TriplePoint:
        near = tuple(part.str(60, radius=False) for part in (x, y))
        name = fingerprint(self._fingerprint, near)
        parts = (
            NumericConstant(f"Meeting{'XY'[k]}", name, partial(self._meeting, labels[:3], near, k))
            for k in (0, 1)
        )
        return TriplePoint(labels, Points(*parts))

    def _meeting(self, tied: tuple[int, ...], near: tuple[str, ...], axis: int, bits: int) -> arb:
        """Return one coordinate of the point near ``near`` where three classes tie."""
        with precision(self._working(bits + 200)):
            plan = Arrangement(self.classes, {i: self.gains[i] for i in tied}, ANGLES[0])
            x, y = map(arb, near)
            nearest = min(plan.meetings(*tied), key=lambda at: abs(at[0] - x) + abs(at[1] - y))
            found = plan.place(*nearest)[axis]
            return (
                found if abs(found) > abs(plan.axes[axis, 0]) * arb(2) ** -(bits + 200) else arb(0)
            )


def _cuts(plan: Arrangement, rows: list[int], reach: float) -> list[arb]:
    """Return the walls within reach of the classes, and enough other cuts to resolve each class."""
    spans = [(plan.slices[i].centre, plan.slices[i].width) for i in rows]
    cuts = [
        wall
        for wall in plan.walls
        if any(abs(wall - centre) < reach * width for centre, width in spans)
    ]
    count = math.ceil(reach / SPACING)
    for centre, width in sorted(spans, key=lambda span: span[1]):
        step = width * reach / count
        for k in range(-count, count + 1):
            cut = (centre + k * step).mid()
            place = bisect.bisect(cuts, cut)
            crowded = any(
                abs(cut - other) < step / 2 for other in cuts[max(place - 1, 0) : place + 1]
            )
            if not crowded or place in (0, len(cuts)):
                cuts.insert(place, cut)
    return sorted(
        [*cuts, *(wall for wall in plan.walls if cuts[0] < wall < cuts[-1] and wall not in cuts)]
    )
