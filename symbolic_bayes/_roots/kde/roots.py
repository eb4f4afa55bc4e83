"""Isolate the crossings of kernel sums with NumPy, and leave their digits to balls.

Write the difference as P - Q, both positive. The logarithm of a sum of normal kernels has a second derivative
of at least -1/h**2, for the narrowest h. So its values and slopes at the two ends of a box bound it, and its
slope, on the whole box. Each double carries a bound on its rounding.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
import sympy

from ..._exact.nodes import Root
from ..._exact.quantities import (
    BASE_BITS,
    INFINITY,
    ZERO,
    Value,
    from_expr,
    log,
    sign,
    symbols_in,
    to_ball,
    to_double,
    to_expr,
    to_value,
    total,
)
from ..._numerics import arb, fmpq, precision
from ...errors import Undecided
from ..terms import Exponent, Kernel, Term, X, shown
from .nodes import KernelSlope, KernelSum

EPSILON = 2.0**-53
POSTS = 3000, 20  # the search may take so many, and so many more for each kernel
NORM = from_expr(1 / sympy.sqrt(2 * sympy.pi))


class KernelCrossings(NamedTuple):
    """Each of ``brackets`` holds one root of ``equation``, and there is no other."""

    equation: sympy.Expr
    brackets: Sequence[tuple[float, float]]
    points: Sequence[Value]
    signs: Sequence[int]


class _Unsettled(Exception):
    """Doubles cannot prove what is needed."""


class _Log(NamedTuple):
    """The logarithm of one side at a point, and its slope, each with a bound on its error."""

    value: float
    slack: float
    slope: float
    sway: float


class _Post(NamedTuple):
    x: float
    logs: tuple[_Log, _Log]
    sign: int  # 0 if it is not proved


class _Side:
    """The kernels of one sign."""

    def __init__(self, rows: np.ndarray) -> None:
        self.widths, self.centres, self.heights = rows.copy()  # the heights are logarithms
        self.narrowest = self.widths.min()
        self.bend = (1 + 32 * EPSILON) / self.narrowest**2
        self.furthest, self.tallest = np.abs(self.centres).max(), np.abs(self.heights).max()

    def exponents(self, x: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the logarithm of each kernel, and its slope."""
        z = (self.centres - x) / self.widths
        return self.heights - z * z / 2, z / self.widths

    def outermost(self, way: int) -> tuple[float, float, float]:
        """Return the width, the centre times ``way`` and the height of the kernel that lasts longest."""
        place = np.where(self.widths == self.widths.max(), way * self.centres, -np.inf).argmax()
        return self.widths[place], way * self.centres[place], self.heights[place]

    def at(self, x: float) -> _Log:
        exponents, slopes = self.exponents(x)
        top = exponents.max()
        sizes = np.exp(np.maximum(exponents - top, -200))
        whole = sizes.sum()
        z = math.sqrt(
            2 * (abs(top) + self.tallest + 60)
        )  # kernels further off are lost in the rounding
        shift = (
            EPSILON * (self.furthest + abs(x)) / self.narrowest
        )  # from a double to its shortest decimal
        slack = 8 * EPSILON * (z * z + len(sizes)) + 2 * shift * (z + shift)
        # The slope is a weighted mean, so wrong weights move it only within the range of its terms.
        spread = np.ptp(slopes[exponents > top - 60 - 2 * slack])
        sway = (
            min(4 * slack, 1) * spread + (2 * shift + 8 * EPSILON * len(sizes) * z) / self.narrowest
        )
        sway += 1e-25 * len(sizes) * np.abs(slopes).max()
        return _Log(top + math.log(whole), slack, sizes @ slopes / whole, sway)


class _Search:
    def __init__(self, positive: _Side, negative: _Side) -> None:
        self.sides = positive, negative
        self.posts = POSTS[0] + POSTS[1] * sum(len(side.centres) for side in self.sides)

    def at(self, x: float) -> _Post:
        self.posts -= 1
        if self.posts < 0:
            raise _Unsettled
        first, second = (side.at(x) for side in self.sides)
        gap = first.value - second.value
        return _Post(
            x, (first, second), int(np.sign(gap)) if abs(gap) > first.slack + second.slack else 0
        )

    def between(self, low: float, high: float) -> _Post:
        """Return a point near the middle whose sign is proved; off centre, since roots like round numbers."""
        for share in (0.4765625, 0.5546875, 0.3984375):
            if low < (x := low + (high - low) * share) < high and (post := self.at(x)).sign:
                return post
        raise _Unsettled

    def last_post(self, way: int) -> _Post:
        """Return a post beyond which the widest, outermost kernel outweighs all those of the other sign."""
        keys = [side.outermost(way) for side in self.sides]
        (width, centre, height), loser = max(keys), int(keys[0] > keys[1])
        rivals = self.sides[loser]
        edge = max((way * side.centres).max() for side in self.sides)
        for doubling in range(60):
            post = self.at(way * (edge + 1.37 * width * 2.0**doubling))
            z, rival = (way * post.x - centre) / width, post.logs[loser]
            blur = 8 * EPSILON * (z + (abs(post.x) + abs(centre) + rivals.furthest) / width)
            falling = (way * rivals.exponents(post.x)[1]).max() < -(z + blur) / width
            if (
                post.sign
                and falling
                and height - (z + blur) ** 2 / 2 - 1e-9 > rival.value + rival.slack
            ):
                return post
        raise _Unsettled

    def is_simple(self, left: _Post, right: _Post) -> bool:
        """Whether the box provably holds no root, or log(P/Q) is monotone on it."""
        width, bend = right.x - left.x, max(side.bend for side in self.sides)
        for a, b in ((0, 1), (1, 0)):
            ours, theirs = left.logs[a], right.logs[b]
            if ours.slope - ours.sway - theirs.slope - theirs.sway > bend * width:
                return True
        if left.sign != right.sign:
            return False
        a, b = (0, 1)[:: left.sign]
        sag = (bend + self.sides[b].bend) * width * width / 8
        ceiling = sum(post.logs[b].value + post.logs[b].slack for post in (left, right)) / 2
        # From each end to the middle, a concave floor under one side must clear a ceiling over the other.
        ends = ((left.logs[a], 1), (right.logs[a], -1))
        floors = (
            end.value - end.slack + (way * end.slope - end.sway) * width / 2 for end, way in ends
        )
        return min(floors) - ceiling > sag

    def narrowed(self, left: _Post, right: _Post) -> tuple[float, float]:
        """Shrink the box round a root for as long as doubles can prove signs."""
        try:
            for _ in range(45):
                middle = self.between(left.x, right.x)
                left, right = (middle, right) if middle.sign == left.sign else (left, middle)
        except _Unsettled:
            pass
        return left.x, right.x

    def run(self) -> tuple[list[tuple[float, float]], list[int]]:
        """Return a bracket for each change of sign, and the signs around them."""
        pending = [(self.last_post(-1), self.last_post(1))]
        brackets, signs = [], [pending[0][0].sign]
        while pending:
            left, right = pending.pop()
            if not self.is_simple(left, right):
                middle = self.between(left.x, right.x)
                pending += [(middle, right), (left, middle)]
            elif left.sign != right.sign:
                brackets.append(self.narrowed(left, right))
                signs.append(right.sign)
        return brackets, signs


def _bumps(terms: Sequence[Term], bandwidth: sympy.Expr) -> np.ndarray:
    """Return rows of widths, centres, log heights and signs. Kernels at one centre are added up exactly."""
    own = [
        (w, kernel.factor.kernels)
        for w, kernel in terms
        if kernel.factor.kernels.bandwidth == bandwidth
    ]
    centres = np.unique(np.concatenate([kernels.centres for _, kernels in own]))
    counts = np.zeros((len(own), len(centres)), int)
    for row, (_, kernels) in zip(counts, own):
        row[centres.searchsorted(kernels.centres)] = kernels.counts

    @cache
    def bump(*times: int) -> complex:
        weight = total([w * n / kernels.size for (w, kernels), n in zip(own, times)]) / from_expr(
            bandwidth
        )
        return complex(to_double(log(side * weight)), side) if (side := sign(weight)) else 0

    bumps = np.fromiter(map(bump, *counts.tolist()), complex)
    return np.array([np.full(len(centres), float(bandwidth)), centres, bumps.real, bumps.imag])


def _is_root(terms: Sequence[Term], x: fmpq) -> bool:
    """Exponentials of distinct fractions are independent (Lindemann), so each group must cancel alone."""
    with precision(BASE_BITS):
        if (
            sum(to_ball(weight) * kernel.factor.kernels.height(arb(x)) for weight, kernel in terms)
            != 0
        ):
            return False
    groups: dict[str, Value] = {}
    for weight, kernel in terms:
        kernels, width = kernel.factor.kernels, from_expr(kernel.factor.kernels.bandwidth)
        for centre, count in kernels.exactly():
            key = abs((x - centre) / width).str()
            groups[key] = groups.get(key, ZERO) + weight * count / (kernels.size * width)
    return not any(map(sign, groups.values()))


def _root(equation: sympy.Expr, terms: Sequence[Term], low: float, high: float) -> Value:
    guess = Fraction((low + high) / 2).limit_denominator(10**4)
    if low < guess < high and _is_root(terms, point := fmpq(guess.numerator, guess.denominator)):
        return point
    return from_expr(Root(equation, X, *(to_expr(to_value(end)) for end in (low, high))))


def kde_rule(terms: Sequence[Term]) -> KernelCrossings | None:
    """Return the signs of a sum of ``KernelSum`` terms on the line; None if doubles cannot prove them."""
    if not all(isinstance(kernel.factor, KernelSum) and not symbols_in(w) for w, kernel in terms):
        return None
    bumps = np.hstack(
        [_bumps(terms, h) for h in {kernel.factor.kernels.bandwidth for _, kernel in terms}]
    )
    above, below = (bumps[:3, bumps[3] == way] for way in (1, -1))
    if not (above.size and below.size):
        return KernelCrossings(shown(terms), (), (), (bool(above.size) - bool(below.size),))
    try:
        with np.errstate(all="ignore"):
            brackets, signs = _Search(_Side(above), _Side(below)).run()
    except _Unsettled:
        return None
    sides = ([Term(way * w, kernel) for w, kernel in terms if sign(w) == way] for way in (1, -1))
    equation = sympy.log(shown(next(sides))) - sympy.log(shown(next(sides)))
    return KernelCrossings(
        equation, brackets, [_root(equation, terms, *ends) for ends in brackets], signs
    )


def written_out(terms: Sequence[Term]) -> list[Term]:
    """Return the terms with each kernel of a ``KernelSum`` as a term of its own, for the other rules."""
    found = []
    for weight, kernel in terms:
        if any(node.order for node in kernel.factor.atoms(KernelSlope)):
            raise Undecided(
                "the turns of a ratio with a kernel density are not found; for an AUC, fit a family such as "
                "Normal"
            )
        if not isinstance(kernel.factor, KernelSum):
            found.append(Term(weight, kernel))
            continue
        kernels = kernel.factor.kernels
        h, unit = from_expr(kernels.bandwidth), weight / kernels.size
        for c, count in kernels.exactly():
            exponent = Exponent([-c * c / (2 * h * h), c / (h * h), -1 / (2 * h * h)], {})
            formula = lambda e=exponent, h=h: sympy.exp(e.expr()) * to_expr(NORM / h)  # noqa: E731
            found.append(
                Term(
                    unit * count,
                    Kernel(1 / h, NORM, exponent, sympy.S.One, -INFINITY, INFINITY, formula),
                )
            )
    return found
