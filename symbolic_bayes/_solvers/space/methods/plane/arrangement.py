"""Where each of several normal classes wins in the plane, told by vertical lines.

Along a line each log density is a quadratic. The order of the winners up the line changes only where the
line touches a boundary or passes a triple point, so the plane falls into strips of one order each.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from ....._exact import matrices
from ....._exact.quantities import Value, log, to_ball, to_double
from ....._numerics import arb, arb_mat, arb_poly, current_bits, fmpq_poly, to_fraction
from .....distributions.multivariate.normal import MultivariateNormal
from .screening import possible_triples


class Slice(NamedTuple):
    """A normal law as x ~ N(centre, width**2), and y given x ~ N(height + tilt * (x - centre), depth**2)."""

    centre: Any
    width: Any
    height: Any
    tilt: Any
    depth: Any


class Arrangement:
    """The strips of some weighted classes, at the working precision.

    The frame whitens the first class and then turns by ``angle``, so that no boundary is vertical. A conic is
    its coefficients of y**2, y, x y, 1, x, x**2. ``orders[s]`` is the winners upwards, before ``walls[s]``.
    """

    def __init__(
        self, classes: list[MultivariateNormal], gains: dict[int, Value], angle: float
    ) -> None:
        self.tiny = arb(2) ** -(current_bits() // 3)
        (a, b), (_, c) = matrices.to_balls(classes[0].values[1])
        sine, cosine = arb(angle).sin_cos()
        root = arb_mat([[a.sqrt(), 0], [b / a.sqrt(), (c - b * b / a).sqrt()]])
        self.axes, self.origin = (
            root * arb_mat([[cosine, -sine], [sine, cosine]]),
            classes[0].mean_values,
        )
        self.slices = [self._slice(law) for law in classes]
        self.scores = {i: _score(self.slices[i], to_ball(gain)) for i, gain in gains.items()}
        self._conics: dict[tuple[int, int], list[arb]] = {}
        self.walls: list[arb] = []
        for x in sorted(self._events()):
            if not self.walls or not self.same(x, self.walls[-1]):
                self.walls.append(x)
        known = self.walls or [arb(0)]
        ends = [known[0] - 1 - abs(known[0]), *self.walls, known[-1] + 1 + abs(known[-1])]
        self.orders = [
            self._order((a + (b - a) * 0.4142).mid()) for a, b in itertools.pairwise(ends)
        ]

    def same(self, a: arb, b: arb) -> bool:
        """Whether two coordinates differ only by rounding, which a multiple root magnifies."""
        return abs(a - b) < (1 + abs(a)) * self.tiny.sqrt()

    def _slice(self, law: MultivariateNormal) -> Slice:
        inverse = self.axes.inv()
        mean = inverse * arb_mat(matrices.to_balls(law.mean_values - self.origin)[:, None].tolist())
        spread = inverse * arb_mat(matrices.to_balls(law.values[1]).tolist()) * inverse.transpose()
        tilt = spread[0, 1] / spread[0, 0]
        depth = (spread[1, 1] - tilt * spread[0, 1]).sqrt()
        return Slice(mean[0, 0], spread[0, 0].sqrt(), mean[1, 0], tilt, depth)

    def place(self, x: Any, y: Any) -> list[arb]:
        """Return a point in the problem's own coordinates."""
        return [self.axes[k, 0] * x + self.axes[k, 1] * y + to_ball(self.origin[k]) for k in (0, 1)]

    def conic(self, below: int, above: int) -> list[arb]:
        """Return the score of ``above`` less that of ``below``; what cannot be told from 0 is 0."""
        if (below, above) not in self._conics:
            self._conics[below, above] = [
                _chop(a - b) for a, b in zip(self.scores[above], self.scores[below])
            ]
        return self._conics[below, above]

    def _leads(self, i: int, x: arb, y: arb) -> bool:
        own = _value(self.scores[i], x, y)
        limit = own + (1 + abs(own)) * self.tiny.sqrt()
        return not any(_value(score, x, y) > limit for score in self.scores.values())

    def _events(self) -> list[arb]:
        """Return each x at which the order may change."""
        found = []
        for i, j in itertools.combinations(self.scores, 2):
            a, b, c = _in_y(self.conic(i, j))
            # A complex pair of roots marks a narrow neck, where the integrand turns sharply.
            for x, _ in self._roots(b * b - c * (4 * a)) if not a.is_zero() else []:
                y = (-b(x) / (2 * a)).mid()
                if self._leads(i, x, y) or self._leads(j, x, y):
                    found.append(x)
        labels, rough = list(self.scores), np.array(list(self.scores.values())).astype(float)
        screened = len(labels) > 6 and np.abs(rough).max() < 1e6
        for triple in (
            possible_triples(rough) if screened else itertools.combinations(range(len(labels)), 3)
        ):
            i, j, k = (labels[place] for place in triple)
            found += [x for x, y in self.meetings(i, j, k) if self._leads(i, x, y)]
        return found

    def meetings(self, i: int, j: int, k: int) -> list[tuple[arb, arb]]:
        """Return the points where three classes tie, by eliminating y."""
        first, second = self.conic(i, j), self.conic(i, k)
        if first[0].is_zero():
            first, second = second, first
        if not first[0].is_zero():
            second = [
                arb(0),
                *(_chop(p * second[0] - q * first[0]) for p, q in zip(first[1:], second[1:])),
            ]
        (a, b, c), (_, slope, rest) = _in_y(first), _in_y(second)
        resultant = rest * rest * a - b * rest * slope + c * slope * slope
        if all(
            c.contains(0) for c in resultant.coeffs()
        ):  # the conics share a line; nudge one off it
            rest += self.tiny * self.tiny * max(map(abs, second))
            resultant = rest * rest * a - b * rest * slope + c * slope * slope
        points = [(x, -rest(x) / slope(x)) for x, is_real in self._roots(resultant) if is_real]
        points = [
            (x, y if y.is_finite() else -b(x) / (2 * a)) for x, y in points
        ]  # where line pairs cross
        return [(x, y.mid()) for x, y in points if y.is_finite() and abs(y) * self.tiny.sqrt() < 1]

    def _roots(self, polynomial: arb_poly) -> list[tuple[arb, bool]]:
        """Return the real parts of the roots, and whether each root is real to within rounding."""
        exact = fmpq_poly([to_fraction(_chop(entry)) for entry in polynomial.coeffs()])
        roots = [root for root, _ in exact.complex_roots() if abs(root) * self.tiny.sqrt() < 1]
        return [(root.real.mid(), self.same(root.real + root.imag, root.real)) for root in roots]

    def _order(self, x: arb) -> tuple[int, ...]:
        """Climb the line at x from crossing to crossing."""
        order: list[int] = []
        y, top = -(1 + abs(x)) / self.tiny.sqrt(), (1 + abs(x)) / self.tiny.sqrt()
        while y < top:
            best, *rivals = self.scores
            for j in rivals:
                best = j if _value(self.conic(best, j), x, y) > 0 else best
            order += [best] * (best not in order[-1:])
            rises = (rise(self.conic(best, j), x) for j in self.scores if j != best)
            y = min((height.mid() for height in rises if height > y), default=top)
            y = (y + (1 + abs(y)) * self.tiny).mid()
        return tuple(order)


def rise(conic: list[arb], x: arb) -> arb:
    """Return the y at which a conic's form turns from negative to positive; NaN if it never does."""
    a, b, c = conic[0], conic[1] + conic[2] * x, conic[3] + (conic[4] + conic[5] * x) * x
    root = (b * b - 4 * a * c).sqrt()
    return -2 * c / (b + root) if b > 0 else (root - b) / (2 * a)


def rises(conic: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The same for an array of x inside a strip, where a negative discriminant can only be rounding."""
    a, b, c = conic[0], x * conic[2] + conic[1], (x * conic[5] + conic[4]) * x + conic[3]
    square = b * b - c * (4 * a)
    root = np.sqrt(np.where(square > 0, square, a * 0))
    return np.where(b > 0, -2 * c, root - b) / np.where(b > 0, b + root, 2 * a)


def _chop(ball: arb) -> arb:
    return arb(0) if ball.contains(0) else ball


def _score(law: Slice, gain: arb) -> list[arb]:
    """Return the conic that is the log of the weighted density, less log(2 pi)."""
    p, q = -1 / (2 * law.depth * law.depth), -1 / (2 * law.width * law.width)
    base = law.height - law.tilt * law.centre
    constant = (
        p * base * base + q * law.centre * law.centre + (gain / (law.width * law.depth)).log()
    )
    linear = 2 * (p * base * law.tilt - q * law.centre)
    return [p, -2 * p * base, -2 * p * law.tilt, constant, linear, p * law.tilt * law.tilt + q]


def _in_y(conic: list[arb]) -> tuple[arb, arb_poly, arb_poly]:
    return conic[0], arb_poly(conic[1:3]), arb_poly(conic[3:])


def _value(conic: list[arb], x: arb, y: arb) -> arb:
    return (conic[0] * y + conic[1] + conic[2] * x) * y + conic[3] + (conic[4] + conic[5] * x) * x


def difficulty(classes: list[MultivariateNormal]) -> int:
    """Return the bits that scales and distances span, as seen from the first class."""
    first, spans = classes[0], [1.0]
    for law in classes:
        gap = law.mean_values - first.mean_values
        sizes = [gap @ first.precision_values @ gap + 1, law.determinant / first.determinant]
        sizes += [(a.precision_values * b.values[1]).sum() for a, b in ((first, law), (law, first))]
        spans += [abs(to_double(log(size))) for size in sizes]
        spans.append(math.log(law.whitening.inflation))
    return math.ceil(max(spans) / math.log(2))
