"""Where each of several normal classes wins in the plane, by a sweep of vertical lines.

Along a line each log density is a quadratic. The order of the winners up the line changes only at
the edge of a strip, where the line touches a boundary or passes a triple point.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from ....._exact import matrices
from ....._exact.quantities import Value, log, to_ball, to_double
from ....._numerics import LN2, acb, arb, arb_mat, arb_poly, current_bits, fmpq_poly, to_fraction
from .....distributions.multivariate.normal import MultivariateNormal
from .quadratic import PlaneQuadratic, chopped, possible_triples, roots_of_quadratic

Boundary = tuple[int, int]  # the classes below and above it
OFF_CENTRE = 0.4142  # where an interval is looked at: symmetry may make its middle special
FEWEST_SCREENED = 7  # fewer classes have too few triples for screening to pay
LARGEST_SCREENED = 1e6  # larger coefficients leave doubles too few digits


class Conditional(NamedTuple):
    """A normal law as the law of x, and that of y given x, whose mean moves by ``slope``."""

    x: arb
    x_scale: arb
    y: arb
    slope: arb
    y_scale: arb

    @classmethod
    def of(cls, mean: arb_mat, covariance: arb_mat) -> "Conditional":
        """Return the law with this mean, a column, and this covariance."""
        slope = covariance[0, 1] / covariance[0, 0]
        y_scale = (covariance[1, 1] - slope * covariance[0, 1]).sqrt()
        return cls(mean[0, 0], covariance[0, 0].sqrt(), mean[1, 0], slope, y_scale)

    def log_density(self, weight: arb) -> PlaneQuadratic:
        """Return the log of the weighted density, plus log(2 pi)."""
        p, q = -1 / (2 * self.y_scale * self.y_scale), -1 / (2 * self.x_scale * self.x_scale)
        intercept = self.y - self.slope * self.x
        log_factor = (weight / (self.x_scale * self.y_scale)).log()
        return PlaneQuadratic(
            yy=p,
            y=-2 * p * intercept,
            xy=-2 * p * self.slope,
            one=p * intercept * intercept + q * self.x * self.x + log_factor,
            x=2 * (p * intercept * self.slope - q * self.x),
            xx=p * self.slope * self.slope + q,
        )


class Arrangement:
    """The strips of some weighted classes, at the working precision.

    Its coordinates whiten the first class and then turn by ``angle``, so that no boundary is
    vertical. ``orders[s]`` is the winners from the bottom up, in the strip left of ``edges[s]``.
    """

    def __init__(
        self, classes: Sequence[MultivariateNormal], gains: dict[int, Value], angle: float
    ) -> None:
        self.bits = current_bits()
        # A root of multiplicity four, where two conics osculate, keeps only a quarter of the bits.
        self.tolerance = arb(2) ** -(self.bits // 6)
        (a, b), (_, c) = matrices.to_balls(classes[0].values[1])
        sine, cosine = arb(angle).sin_cos()
        cholesky = arb_mat([[a.sqrt(), 0], [b / a.sqrt(), (c - b * b / a).sqrt()]])
        self.axes = cholesky * arb_mat([[cosine, -sine], [sine, cosine]])
        self.origin = classes[0].mean_values
        self.laws = [self._conditional(law) for law in classes]
        self.scores = {i: self.laws[i].log_density(to_ball(gain)) for i, gain in gains.items()}
        self._conics: dict[Boundary, PlaneQuadratic] = {}
        self.turning_points = {
            frozenset(pair): self._turning_points(*pair)
            for pair in itertools.combinations(self.scores, 2)
        }
        self.edges: list[arb] = []
        tied = [set(self.scores)]  # for each strip, the classes that tie on its left edge
        for x, y in sorted([*self._visible_turns(), *self._triple_points()]):
            if not self.edges or not self.same(x, self.edges[-1]):
                self.edges.append(x)
                tied.append(set())
            tied[-1].update(self._best(x, y))
        known = self.edges or [arb(0)]
        ends = [known[0] - 1 - abs(known[0]), *self.edges, known[-1] + 1 + abs(known[-1])]
        self.orders: list[tuple[int, ...]] = []
        order: tuple[int, ...] = ()
        for left, right, new in zip(ends, ends[1:], tied):
            x = (left + (right - left) * OFF_CENTRE).mid()
            order = self._order(x, _possible_neighbours(order, new))
            self.orders.append(order)

    def same(self, a: arb, b: arb) -> bool:
        """Whether two coordinates differ only by rounding."""
        return abs(a - b) < (1 + abs(a)) * self.tolerance

    def _conditional(self, law: MultivariateNormal) -> Conditional:
        inverse = self.axes.inv()
        mean = inverse * matrices.to_ball_matrix((law.mean_values - self.origin)[:, None])
        covariance = inverse * matrices.to_ball_matrix(law.values[1]) * inverse.transpose()
        return Conditional.of(mean, covariance)

    def in_original_axes(self, x: arb, y: arb) -> list[arb]:
        """Return a point in the problem's own coordinates."""
        return [self.axes[k, 0] * x + self.axes[k, 1] * y + to_ball(self.origin[k]) for k in (0, 1)]

    def conic(self, below: int, above: int) -> PlaneQuadratic:
        """Return the score of ``above`` less that of ``below``."""
        if (below, above) not in self._conics:
            self._conics[below, above] = self.scores[above].less(self.scores[below])
        return self._conics[below, above]

    def _is_best(self, i: int, x: arb, y: arb) -> bool:
        own = self.scores[i].at(x, y)
        limit = own + (1 + abs(own)) * self.tolerance
        return not any(score.at(x, y) > limit for score in self.scores.values())

    def _best(self, x: arb, y: arb) -> list[int]:
        """Return the classes that tie for the largest score, with a wide margin for rounding."""
        scores = {i: score.at(x, y).mid() for i, score in self.scores.items()}
        top = max(scores.values())
        least = top - (1 + abs(top) + x * x + y * y) * self.tolerance.sqrt()
        return [i for i, score in scores.items() if not score < least]

    def _turning_points(self, i: int, j: int) -> list[arb]:
        """Return each x where a conic is vertical, or has a neck in which it turns sharply.

        These are the real parts of the roots of its discriminant in y.
        """
        a, b, c = self.conic(i, j).in_y()
        if a.is_zero():
            return []
        roots = roots_of_quadratic(b * b - c * (4 * a))
        return [root.real.mid() for root in roots if abs(root) * self.tolerance < 1]

    def _visible_turns(self) -> list[tuple[arb, arb]]:
        found = []
        for (i, j), turns in self.turning_points.items():
            a, b, _ = self.conic(i, j).in_y()
            for x in turns:
                y = (-b(x) / (2 * a)).mid()
                if self._is_best(i, x, y) or self._is_best(j, x, y):
                    found.append((x, y))
        return found

    def _triple_points(self) -> list[tuple[arb, arb]]:
        """Return each point where three classes tie for the largest score."""
        indices, rough = list(self.scores), np.array(list(self.scores.values())).astype(float)
        if len(indices) >= FEWEST_SCREENED and np.abs(rough).max() < LARGEST_SCREENED:
            triples = [[indices[row] for row in rows] for rows in possible_triples(rough)]
        else:
            triples = list(map(list, itertools.combinations(indices, 3)))
        return [at for i, j, k in triples for at in self.ties(i, j, k) if self._is_best(i, *at)]

    def ties(self, i: int, j: int, k: int) -> list[tuple[arb, arb]]:
        """Return the points where three classes tie, by eliminating y."""
        first, second = self.conic(i, j), self.conic(i, k)
        if first.yy.is_zero():
            first, second = second, first
        if not first.yy.is_zero():
            second = first.times(second.yy).less(second.times(first.yy))
        (a, b, c), (_, slope, rest) = first.in_y(), second.in_y()
        resultant = rest * rest * a - b * rest * slope + c * slope * slope
        if all(coefficient.contains(0) for coefficient in resultant.coeffs()):
            rest += self.tolerance**4 * max(map(abs, second))  # move one off their shared line
            resultant = rest * rest * a - b * rest * slope + c * slope * slope
        points = []
        for x, is_real in self._roots(resultant):
            y = -rest(x) / slope(x)
            if not y.is_finite():  # two pairs of lines cross here
                y = -b(x) / (2 * a)
            if is_real and y.is_finite() and abs(y) * self.tolerance < 1:
                points.append((x, y.mid()))
        return points

    def _roots(self, polynomial: arb_poly) -> list[tuple[arb, bool]]:
        """Return the real parts of the finite roots, and whether each is real, to rounding."""
        exact = fmpq_poly([to_fraction(chopped(entry)) for entry in polynomial.coeffs()])
        found = cast(list[tuple[acb, int]], exact.complex_roots())  # the stubs omit multiplicities
        roots = [root for root, _ in found if abs(root) * self.tolerance < 1]
        return [(root.real.mid(), self.same(root.real + root.imag, root.real)) for root in roots]

    def _order(self, x: arb, neighbours: dict[int, set[int]]) -> tuple[int, ...]:
        """Climb the line at x from crossing to crossing, given which classes may touch."""
        order: list[int] = []
        top, step = (1 + abs(x)) / self.tolerance, self.tolerance**2
        y, candidates = -top, set(neighbours)
        while y < top:
            scores = {i: self.scores[i].at(x, y) for i in sorted(candidates)}
            best = max(scores, key=scores.__getitem__)
            if not order or order[-1] != best:
                order.append(best)
            candidates = {best, *neighbours[best]}
            overtaken = (self.conic(best, j).rising_root(x) for j in candidates - {best})
            y = min((root.mid() for root in overtaken if root > y), default=top)
            y = (y + (1 + abs(y)) * step).mid()
        return tuple(order)


def _possible_neighbours(order: tuple[int, ...], tied: set[int]) -> dict[int, set[int]]:
    """Return who may touch whom in a strip: those that did in the last, or tie on the edge."""
    neighbours = {i: set(tied) if i in tied else set() for i in (*order, *tied)}
    for below, above in itertools.pairwise(order):
        neighbours[below].add(above)
        neighbours[above].add(below)
    return neighbours


def condition_bits(classes: Sequence[MultivariateNormal]) -> int:
    """Return the bits that scales and distances span, as seen from the first class."""
    first, logs = classes[0], [1.0]
    for law in classes:
        gap = law.mean_values - first.mean_values
        sizes = [gap @ first.precision_values @ gap + 1, law.determinant / first.determinant]
        sizes += [(a.precision_values * b.values[1]).sum() for a, b in ((first, law), (law, first))]
        logs += [abs(to_double(log(size))) for size in sizes]
        logs.append(math.log(law.whitening.inflation))
    return math.ceil(max(logs) / LN2)
