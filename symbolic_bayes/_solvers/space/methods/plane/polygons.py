"""A shared covariance in the plane: each region is a polygon, and its mass a sum of Owen's T.

Seen from a mean, each side hides a wedge of the plane. The mass of a region is the share of the
directions that start inside it, less or plus the mass of each side's wedge.
"""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Expr, S

from ....._exact import forms, matrices
from ....._exact.cancellation_safe import CancellationSafe
from ....._exact.containers import Points
from ....._exact.owen import OwenT, wedge
from ....._exact.quantities import (
    ONE,
    ZERO,
    Value,
    from_expr,
    no_closed_form,
    sqrt,
    symbols_in,
    to_ball,
    to_expr,
)
from ....._exact.special import Phi
from ....._numerics import arb, converge, current_bits, precision
from ....._numerics.status import Status
from .....distributions.distribution import Distribution
from .....distributions.multivariate.normal import MultivariateNormal
from ...rule import Rule
from ..method import Method
from .arcs import Arc, TriplePoint
from .sides import (
    TIE_BITS,
    PowerDiagram,
    Side,
    Vector,
    are_plane_normals,
    as_number,
    cross,
    dot,
    tolerant_sign,
)

TIE_DIGITS = 100  # numbers that print alike to so many digits share a formula
MAX_RATIONALISED_LENGTH = 60  # operations; SymPy's radsimp is slow on more


class Wedge(NamedTuple):
    """The term ``factor * (T(h, high) - T(h, low))``.

    h is ``height/sqrt(gap_squared)``. A slope is None if infinite, and is given times the root of
    the covariance's determinant.
    """

    factor: Value
    height: Value
    gap_squared: Value
    low: Value | None
    high: Value | None


class Polygons(Method):
    """Normal classes in the plane with one covariance, when the largest weighted density wins."""

    name = "polygons"
    status = Status.PROVED
    has_formula = True

    def __init__(self, classes: Sequence[MultivariateNormal], rule: Rule) -> None:
        super().__init__(classes, rule)
        assert rule.gains is not None
        self.contenders = rule.contenders(classes)
        covariance, gains = classes[0].values[1], rule.gains[self.contenders]
        # With equal gains a common factor of the covariance moves no boundary.
        self.deviation: Expr = S.One
        if any(map(symbols_in, covariance.flat)) and all(gain == gains[0] for gain in gains):
            self.deviation = matrices.real_root(to_expr(covariance[0, 0]))
            covariance = matrices.all_simplified(covariance / covariance[:1, :1])
        self.means = np.array([law.mean_values for law in classes])
        self.diagram = PowerDiagram(self.means, covariance, rule.gains, self.contenders)
        self.determinant = matrices.determinant(covariance)
        self._wedge_masses: dict[Hashable, arb] = {}
        self._roots: dict[Hashable, Expr] = {}

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> "Polygons | None":
        if are_plane_normals(classes, rule) and all(map(classes[0].shares_shape, classes)):
            return cls(classes, rule)
        return None

    def _terms(self, weights: np.ndarray) -> tuple[Value, list[Wedge]]:
        """Return the sum as a constant plus wedges."""
        constant, wedges = ZERO, []
        for i, row in enumerate(weights):
            used = {j: row[self.rule.own[j]] for j in self.contenders}
            # The regions with a class's commonest weight are what the others leave of 1.
            usual = Counter(used.values()).most_common(1)[0][0] if len(used) != 2 else ZERO
            constant += usual
            for j, weight in used.items():
                if weight is not usual and weight != usual:
                    inside, hidden = self._seen_from(i, j)
                    constant += (weight - usual) * inside
                    wedges += [w._replace(factor=(usual - weight) * w.factor) for w in hidden]
        return constant, wedges

    def _height(self, i: int, j: int, side: Side) -> tuple[int, Value]:
        """Return the sign and the size of the lead of class j over its rival, at mean i."""
        if i in (j, side.beyond):  # a shorter formula, whose sign is known for equal gains
            own = 1 if i == j else -1
            half = ONE / 2 * dot(side.normal, self.means[j] - self.means[side.beyond])
            odds = self.diagram.log_odds(j, side.beyond)
            if odds == 0:
                return own, half
            height: Value = own * half + odds
        else:
            height = dot(side.normal, self.means[i]) + side.level
        facing = tolerant_sign(height)
        return facing, facing * height

    def _seen_from(self, i: int, j: int) -> tuple[Value, list[Wedge]]:
        """Return the share of the directions from mean i that start in region j, and the wedges."""
        wedges, touching, is_inside = [], [], bool(self.diagram.region(j))
        for side in self.diagram.region(j):
            facing, height = self._height(i, j, side)
            gap = self.means[j] - self.means[side.beyond]
            if not facing:
                touching.append((side.normal, gap))
                continue
            is_inside = is_inside and facing > 0
            low, high = (
                None if t is None else ONE * cross(side.at(t) - self.means[i], gap) / height
                for t in (side.low, side.high)
            )
            wedges.append(Wedge(ONE * facing, height, dot(side.normal, gap), low, high))
        if not is_inside:
            return ZERO, wedges
        if len(touching) < 2:
            return ONE / (1 + len(touching)), wedges
        (normal, gap), (other_normal, other_gap) = touching  # the mean is at a corner
        lengths = forms.power(to_expr(dot(normal, gap) * dot(other_normal, other_gap)), S.Half)
        angle = sympy.acos(-to_expr(dot(normal, other_gap)) / lengths)
        return from_expr(angle / (2 * sympy.pi)), wedges

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        self._needs_numbers("the digits of this error depend on the symbols")
        constant, wedges = self._terms(weights)

        def total() -> arb:
            root, found = to_ball(self.determinant).sqrt(), to_ball(constant)
            for factor, height, gap_squared, low, high in wedges:
                found += to_ball(factor) * self._wedge_mass(
                    to_ball(height) / to_ball(gap_squared).sqrt(),
                    arb(-math.inf) if low is None else to_ball(low) / root,
                    arb(math.inf) if high is None else to_ball(high) / root,
                )
            return found

        return converge(total, bits, "the mass of a polygon")

    def _wedge_mass(self, *arguments: arb) -> arb:
        key = current_bits(), *(part.str(current_bits()) for part in arguments)
        if key not in self._wedge_masses:
            self._wedge_masses[key] = wedge(*arguments)
        return self._wedge_masses[key]

    def formula(self, weights: np.ndarray) -> Expr:
        constant, wedges = self._terms(weights)
        parts = [to_expr(constant)]
        for factor, height, gap_squared, low, high in wedges:
            h = self._distance(height, gap_squared)
            a = -S.Infinity if low is None else self._slope(low)
            b = S.Infinity if high is None else self._slope(high)
            starts_below = low is None or symbols_in(low) or tolerant_sign(low) < 0
            ends_above = high is None or symbols_in(high) or tolerant_sign(high) > 0
            if starts_below and ends_above:  # two terms that may collect, and seldom cancel
                parts += [to_expr(factor) * OwenT(h, -a), to_expr(factor) * OwenT(h, b)]
            else:
                parts.append(to_expr(factor) * OwenT(h, a, b))
        return CancellationSafe(sympy.Add(*parts))

    def _slope(self, scaled: Value) -> Expr:
        if symbols_in(scaled) or symbols_in(self.determinant):
            root = matrices.real_root(matrices.short_expr(self.determinant))
            return sympy.signsimp(matrices.short_expr(scaled) / root)  # so that equal terms collect
        side = tolerant_sign(scaled)
        if not side:
            return S.Zero
        size = ONE * side * scaled / sqrt(self.determinant)
        return side * self._root(ONE * scaled * scaled / self.determinant, size)

    def _distance(self, height: Value, gap_squared: Value) -> Expr:
        """Return the Mahalanobis distance of a side from a mean."""
        square = ONE * height * height / gap_squared
        if not symbols_in(square):
            return self._root(square) / self.deviation
        gap = matrices.real_root(matrices.short_expr(gap_squared))
        distance = matrices.short_expr(ONE * height / gap_squared) * gap
        return sympy.signsimp(distance) / self.deviation

    def _root(self, square: Value, known: Value | None = None) -> Expr:
        """Return a square root. Numbers that tie share one formula, so that equal terms collect."""
        key = _printed(square)
        if key not in self._roots:
            short = matrices.short_expr(square)
            is_short = 0 < sympy.count_ops(short) < MAX_RATIONALISED_LENGTH
            if is_short and not short.has(sympy.Function):
                short = min(sympy.expand(sympy.radsimp(short)), short, key=sympy.count_ops)
            candidates = [forms.power(short, S.Half)]
            if known is not None:
                candidates.append(to_expr(known))
            self._roots[key] = min(candidates, key=sympy.count_ops)
        return self._roots[key]

    def entry(self, i: int, j: int) -> Expr:
        if len(self.contenders) == 1:
            return S(int(j == self.rule.own[self.contenders[0]]))
        if j not in self.rule.own or not self.diagram.region(self.rule.own.index(j)):
            return S.Zero
        product = self._rectangle(i, self.rule.own.index(j))
        return super().entry(i, j) if product is None else product

    def _rectangle(self, i: int, j: int) -> Expr | None:
        """Return the mass of a region with square corners as a product; None for any other."""
        sides = self.diagram.region(j)
        first_gap = self.means[j] - self.means[sides[0].beyond]
        parallel: list[Expr] = []  # how far mean i lies inside each side parallel to the first
        perpendicular: list[Expr] = []
        for side in sides:
            gap = self.means[j] - self.means[side.beyond]
            is_parallel = _always_ties(cross(gap, first_gap))
            if not is_parallel and not _always_ties(dot(side.normal, first_gap)):
                return None
            facing, height = self._height(i, j, side)
            depth = facing * self._distance(height, dot(side.normal, gap))
            (parallel if is_parallel else perpendicular).append(depth)
        return _between(parallel) * _between(perpendicular)

    def arcs(self) -> list[Arc]:
        """Return the segments, rays and lines between regions, with classes by position."""
        if self.diagram.has_symbols:
            raise no_closed_form(self._symbols, "which regions touch depends on the symbols")
        sides = [
            (j, side) for j in self.contenders for side in self.diagram.region(j) if j < side.beyond
        ]
        places: dict[Hashable, Vector] = {}
        tied: dict[Hashable, set[int]] = {}

        def corner(j: int, side: Side, t: Value | None) -> Hashable:
            if t is None:
                return None
            place = side.at(t)
            key = tuple(map(_printed, place))
            places.setdefault(key, place)
            tied.setdefault(key, set()).update((j, side.beyond))
            return key

        ends = [(corner(j, side, side.low), corner(j, side, side.high)) for j, side in sides]
        points = {
            key: TriplePoint(tuple(sorted(tied[key])), Points(*map(matrices.short_expr, place)))
            for key, place in places.items()
        }
        return [
            Arc(
                (j, side.beyond),
                tuple(map(points.get, keys)),
                partial(self.diagram.points_along, side),
            )
            for (j, side), keys in zip(sides, ends)
        ]


def _printed(number: Value) -> str:
    with precision(TIE_BITS):
        return to_ball(as_number(number)).str(TIE_DIGITS, radius=False)


def _always_ties(value: Value) -> bool:
    """Whether a value is 0, whatever its symbols are."""
    return matrices.vanishes(value) if symbols_in(value) else not tolerant_sign(value)


def _between(depths: list[Expr]) -> Expr:
    """Return the mass inside up to two parallel lines, given how far the mean is inside each."""
    if not depths:
        return S.One
    first, *others = sorted(depths, key=lambda depth: not depth.could_extract_minus_sign())
    return CancellationSafe(Phi(first) - sum(Phi(-depth) for depth in others))
