"""Quadratic polynomials in x and y, as the log densities of normals and their differences are."""

import itertools
from typing import NamedTuple

import numpy as np

from ....._numerics import acb, arb, arb_poly

# In doubles, roots that are this far apart are accurate to much less than this.
SCREEN_MARGIN = 1e-4
DEGENERATE = 1e-8  # a leading coefficient that is a smaller share of the others is left to balls
TRIPLES_AT_A_TIME = 4096


class PlaneQuadratic(NamedTuple):
    """The coefficients of y**2, y, x y, 1, x and x**2."""

    yy: arb
    y: arb
    xy: arb
    one: arb
    x: arb
    xx: arb

    def at(self, x: arb, y: arb) -> arb:
        """Return the value at a point."""
        return (self.yy * y + self.y + self.xy * x) * y + self.one + (self.x + self.xx * x) * x

    def less(self, other: "PlaneQuadratic") -> "PlaneQuadratic":
        """Return the difference. A coefficient that cannot be told from 0 is 0."""
        return PlaneQuadratic._make(chopped(a - b) for a, b in zip(self, other))

    def times(self, factor: arb) -> "PlaneQuadratic":
        """Return a multiple."""
        return PlaneQuadratic._make(factor * coefficient for coefficient in self)

    def in_y(self) -> tuple[arb, arb_poly, arb_poly]:
        """Return a, b(x) and c(x) of a y**2 + b y + c."""
        return self.yy, arb_poly([self.y, self.xy]), arb_poly([self.one, self.x, self.xx])

    def rising_root(self, x: arb) -> arb:
        """Return the y at which the value turns from negative to positive; NaN if it never does."""
        a, b, c = self.yy, self.y + self.xy * x, self.at(x, arb(0))
        root = (b * b - 4 * a * c).sqrt()
        return -2 * c / (b + root) if b > 0 else (root - b) / (2 * a)


def rising_roots(coefficients: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Return ``rising_root`` on arrays, where it exists, so a negative discriminant is rounding."""
    a, by_y, by_xy, one, by_x, by_xx = coefficients
    b, c = x * by_xy + by_y, (x * by_xx + by_x) * x + one
    discriminant = b * b - c * (4 * a)
    root = np.sqrt(np.where(discriminant > 0, discriminant, a * 0))
    return np.where(b > 0, -2 * c, root - b) / np.where(b > 0, b + root, 2 * a)


def roots_of_quadratic(polynomial: arb_poly) -> list[acb]:
    """Return the roots of a polynomial of degree two at most; of a conjugate pair, only one."""
    c, b, a = (chopped(polynomial[k]) for k in range(3))
    if a.is_zero():
        return [] if b.is_zero() else [acb(-c / b)]
    discriminant = b * b - 4 * a * c
    if not discriminant > 0:
        return [acb(-b, (-chopped(discriminant)).sqrt()) / (2 * a)]
    root = discriminant.sqrt()
    larger = -(b + root if b > 0 else b - root) / 2  # so that nothing cancels
    return [acb(larger / a), acb(c / larger)]


def chopped(ball: arb) -> arb:
    """Return 0 for a ball that holds 0, and otherwise the ball."""
    return arb(0) if ball.contains(0) else ball


def possible_triples(scores: np.ndarray) -> list[list[int]]:
    """From a row of doubles for each quadratic, return the triples that may tie for the largest.

    The others surely never do, which saves solving a quartic in balls for each of them.
    """
    triples = np.array(list(itertools.combinations(range(len(scores)), 3)))
    with np.errstate(all="ignore"):
        blocks = np.array_split(triples, 1 + len(triples) // TRIPLES_AT_A_TIME)
        return np.concatenate([block[_may_lead(scores, block)] for block in blocks]).tolist()


def _may_lead(scores: np.ndarray, triples: np.ndarray) -> np.ndarray:
    """Solve for each triple's ties by a resultant, and keep whatever is not clearly beaten."""
    first, second = ((scores[triples[:, k]] - scores[triples[:, 0]]).T for k in (1, 2))
    linear_in_y = first * second[0] - second * first[0]
    slope, rest = linear_in_y[1:3], linear_in_y[3:]
    resultant = first[0] * _product(rest, rest) + _product(first[3:], _product(slope, slope))
    resultant -= _product(first[1:3], _product(rest, slope))
    first_size, second_size = np.abs(first).max(axis=0), np.abs(second).max(axis=0)
    doubtful = ~(np.abs(resultant[4]) > DEGENERATE * np.abs(resultant).max(axis=0))
    doubtful |= ~(np.abs(slope[1]) > DEGENERATE * first_size * second_size)
    doubtful |= ~(np.abs(first[0]) > DEGENERATE * first_size)
    companions = np.tile(np.eye(4, k=-1), (len(triples), 1, 1))
    companions[:, :, 3] = np.where(doubtful, 0, -resultant[:4] / resultant[4]).T
    roots = np.linalg.eigvals(companions).T
    for one, other in itertools.combinations(roots, 2):
        doubtful |= np.abs(one - other) < SCREEN_MARGIN * (1 + np.abs(one))
    for root in roots:
        real = np.flatnonzero((root.imag == 0) & ~doubtful)
        x = root.real[real]
        y = -(rest[0, real] + (rest[1, real] + rest[2, real] * x) * x)
        y /= slope[0, real] + slope[1, real] * x
        values = scores @ np.stack([y * y, y, x * y, np.ones_like(x), x, x * x])
        tied = np.take_along_axis(values, triples[real].T, axis=0)
        # How far the three are from a tie shows the error of the point.
        error = SCREEN_MARGIN * (1 + np.abs(tied[0])) + 1000 * np.ptp(tied, axis=0)
        doubtful[real] = ~(values.max(axis=0) > tied[0] + error)
    return doubtful


def _product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Multiply polynomials, each a column of ascending coefficients."""
    product = np.zeros((len(a) + len(b) - 1, a.shape[1]))
    for k, row in enumerate(a):
        product[k : k + len(b)] += row * b
    return product
