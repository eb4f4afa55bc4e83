"""Equally likely normal classes at the corners of a regular polygon: phase-shift keying.

With k corners, and neighbours a Mahalanobis distance 2h apart, each region is a wedge, and the
error is Phi(-h) + 2 T(h, cot(pi/k)) in Owen's T.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
import sympy
from sympy import Expr, S

from ....._exact import matrices
from ....._exact.owen import OwenT
from ....._exact.quantities import Value, accurate_ball, from_expr, symbols_in, to_double, to_expr
from ....._exact.special import Phi
from ....._numerics import arb
from ....._numerics.caching import cached_property
from .....distributions.distribution import Distribution
from .....distributions.multivariate.normal import MultivariateNormal
from ...patterns.constellation import Constellation
from ...patterns.plain_error import all_equal, as_multiple_of_error
from ...rule import Rule
from .polygons import Polygons
from .sides import are_plane_normals, tolerant_sign

MIN_CORNERS = 5  # with fewer, the sum over the sides is as short
LARGEST_DENOMINATOR = 10**6  # of a squared radius that is recognised from its digits


class RegularPolygon(Polygons):
    """It shortens the error and its multiples. Any other sum is one over the sides."""

    classes: Sequence[MultivariateNormal]

    @classmethod
    def attempt(cls, classes: Sequence[Distribution], rule: Rule) -> Self | None:
        if len(classes) < MIN_CORNERS or not are_plane_normals(classes, rule):
            return None
        if rule.gains is None or not all_equal(rule.gains):
            return None
        if _order_round_a_circle(classes) is None:
            return None
        method = cls(classes, rule)
        return None if method._error is None else method

    @cached_property
    def _error(self) -> Expr | None:
        """None if the polygon is regular only to rounding, or only for some values of symbols."""
        order, count = _order_round_a_circle(self.classes), len(self.classes)
        size, corners = _common_factor(self.means[order] - self.means[0])
        variance, shape = _common_factor(self.classes[0].values[1])
        if any(map(symbols_in, (*corners.flat, *shape.flat))):
            return None
        # Round the polygon, each corner and its two neighbours keep one linear relation.
        angle = sympy.pi / count
        centre = corners.sum(axis=0) / count
        radii = corners - centre
        turn = np.array(from_expr(2 * sympy.cos(2 * angle)), object)
        residuals = np.roll(radii, 1, axis=0) + np.roll(radii, -1, axis=0) - radii * turn
        squares = (radii * matrices.solve(shape, radii.T).T).sum(axis=1)
        if any(map(tolerant_sign, (*residuals.flat, *(squares[1:3] - squares[:1])))):
            return None
        radius = matrices.real_root(size**2 * _plainest(squares[0]) / variance)
        h = radius * _held(sympy.sin, angle)
        return Phi(-h) + 2 * OwenT(h, _held(sympy.cot, angle))

    def _as_multiple(self, weights: np.ndarray) -> Expr | None:
        multiple = as_multiple_of_error(weights, self.rule)
        return multiple and to_expr(multiple.constant) + to_expr(multiple.scale) * self._error

    def formula(self, weights: np.ndarray) -> Expr:
        short = self._as_multiple(weights)
        return super().formula(weights) if short is None else short

    def enclose(self, weights: np.ndarray, bits: int) -> arb:
        self._needs_numbers("the digits of this error depend on the symbols")
        short = self._as_multiple(weights)
        if short is None:
            return super().enclose(weights, bits)
        return accurate_ball(from_expr(short), bits)


def _order_round_a_circle(classes: Sequence[Distribution]) -> np.ndarray | None:
    """Return the classes in turn, if in doubles their whitened means are a regular polygon."""
    constellation = Constellation.of(classes)
    if constellation is None:
        return None
    x, y = (constellation.points - constellation.points.mean(axis=0)).T
    angles = np.arctan2(y, x)
    order = np.roll(np.argsort(angles), -int((angles < angles[0]).sum()))
    half_turns = np.pi * order.argsort() / len(order)
    chords = np.sin(half_turns - half_turns[:, None]) / np.sin(np.pi / len(order))
    return order if constellation.fits(constellation.least_square * chords**2) else None


def _held(function: type[sympy.Function], angle: Expr) -> Expr:
    """Leave a function of an angle as it is, unless its value is a fraction or the root of one."""
    value = function(angle)
    return value if (value**2).is_Rational else function(angle, evaluate=False)


def _plainest(number: Value) -> Expr:
    """Return a sum of cosines as a fraction, if it is one."""
    guess = sympy.Rational(to_double(number)).limit_denominator(LARGEST_DENOMINATOR)
    return matrices.short_expr(number) if tolerant_sign(number - from_expr(guess)) else guess


def _common_factor(values: np.ndarray) -> tuple[Expr, np.ndarray]:
    """Take the factor with symbols out of the first entry that has one, and out of the rest."""
    first = next((to_expr(value) for value in values.flat if symbols_in(value)), None)
    if first is None:
        return S.One, values
    _, factor = sympy.factor_terms(first).as_independent(*first.free_symbols, as_Add=False)
    rows = [[sympy.expand_mul(to_expr(value) / factor) for value in row] for row in values]
    return factor, matrices.from_exprs(rows)
