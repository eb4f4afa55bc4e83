"""Two densities and their log ratio as piecewise polynomials, from which every level is cheap to cut.

Each polynomial interpolates at Chebyshev points, and its panel is halved until the last coefficients are
negligible. Tolerances are absolute.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._exact.quantities import Value, to_ball
from .._numerics import arb, arb_mat, arb_poly, ball_function, current_bits, precision
from .._roots.terms import Term, X, shown
from .._solvers.spec import ProblemSpec
from ..distributions.tails import landmarks_between
from ..errors import Undecided
from .levels import common_cells

MAX_PANELS = 20_000
MAX_REACH = 14  # doublings of the step into a tail


class Series(NamedTuple):
    """A function on -1 <= z <= 1, by its Chebyshev coefficients."""

    coefficients: list[arb]

    @property
    def error(self) -> arb:
        return max(map(abs, self.coefficients[-3:]))

    @property
    def integral(self) -> arb:
        return arb(sum(c * 2 / (1 - 4 * k * k) for k, c in enumerate(self.coefficients[::2]))).mid()

    def polynomial(self) -> arb_poly:
        *_, polynomials = _basis(len(self.coefficients), current_bits())
        return sum(polynomial * c for polynomial, c in zip(polynomials, self.coefficients))

    def turns(self, noise: arb) -> list[arb]:
        """Return the ascending points where the slope is 0, to the precision of doubles."""
        rest = np.array([0.0, *map(float, self.coefficients[1:])])
        kept = np.polynomial.Chebyshev(rest).trim(max(float(noise), 1e-15 * np.abs(rest).max()))
        return [arb(z.real) for z in np.sort(kept.deriv().roots()) if z.imag == 0 and abs(z) < 1]


Panel = list[Series]


@cache
def _basis(count: int, bits: int) -> tuple[list[arb], arb_mat, list[arb_poly]]:
    """Return the points, the matrix from values to coefficients, and the Chebyshev polynomials."""
    last = count - 1
    cosines = [(arb(k) / last).cos_pi().mid() for k in range(2 * last)]
    halves = [arb(0.5), *[arb(1)] * (last - 1), arb(0.5)]
    matrix = [
        [2 * a * b * cosines[j * k % (2 * last)] / last for k, b in enumerate(halves)]
        for j, a in enumerate(halves)
    ]
    polynomials = [arb_poly([1]), arb_poly([0, 1])]
    while len(polynomials) < count:
        polynomials.append(arb_poly([0, 2]) * polynomials[-1] - polynomials[-2])
    return cosines[:count], arb_mat(matrix), polynomials


def panels(
    functions: Callable[[arb, arb], Sequence[arb]],
    low: arb,
    high: arb,
    error: Callable[..., arb],
    bits: int,
) -> Iterator[Panel]:
    """Yield, from left to right, series of ``functions(point, half width)`` whose ``error`` is negligible."""
    points, matrix, _ = _basis(bits // 2, current_bits())
    pending = [(low, high)]
    for _ in range(MAX_PANELS):
        if not pending:
            return
        low, high = pending.pop()
        middle, half = ((low + high) / 2).mid(), ((high - low) / 2).mid()
        values = arb_mat([functions((middle + half * z).mid(), half) for z in points])
        found = [Series(column) for column in (matrix * values).mid().transpose().tolist()]
        if error(*found) < arb(2) ** -(bits + 2):
            yield found
        else:
            pending += [(middle, high), (low, middle)]
    raise Undecided(
        "the densities vary too much to follow their ratio; give the classes a shorter support"
    )


class Piece:
    """A part of a panel on which the log ratio is monotone, from level ``low`` to level ``high``."""

    def __init__(
        self, ratio: arb_poly, masses: list[arb_poly], start: arb, stop: arb, bits: int
    ) -> None:
        self.ratio, self.slope, self.masses = ratio, ratio.derivative(), masses
        self.small = arb(2) ** -(bits // 2 + 8)  # a step of Newton's whose square is negligible
        self.rising = ratio(start).mid() < ratio(stop).mid()
        self.bottom, self.top = (start, stop) if self.rising else (stop, start)
        self.low, self.high = ratio(self.bottom).mid(), ratio(self.top).mid()
        self.ends = [(mass(self.bottom).mid(), mass(self.top).mid()) for mass in masses]
        self.last = (start + stop) / 2

    def cut(self, level: arb) -> arb:
        """Return where the log ratio has a level, by Newton's method from the last such point."""
        below, above, z = self.bottom, self.top, self.last
        for _ in range(current_bits()):
            gap = (self.ratio(z) - level).mid()
            below, above = (below, z) if gap > 0 else (z, above)
            step = gap / self.slope(z)
            inside = (z - step - below) * (above - z + step) > 0
            if abs(step) < self.small * min(abs(z - self.bottom), abs(z - self.top)).sqrt():
                self.last = z
                return z - step
            z = (z - step if inside else (below + above) / 2).mid()
        return z

    def chances(self, level: arb) -> tuple[arb, arb]:
        """Return the null's mass above a level, and the other's below it."""
        (bottom, top), (first, last) = self.ends
        if not self.low < level < self.high:
            return (abs(top - bottom), arb(0)) if level < self.high else (arb(0), abs(last - first))
        z = self.cut(level)
        return abs(top - self.masses[0](z).mid()), abs(self.masses[1](z).mid() - first)


def pieces_of(spec: ProblemSpec, bits: int) -> Iterator[list[Piece]]:
    """Yield the pieces of each stretch of both supports, where both classes have mass that counts."""
    small = arb(2) ** -(bits + 2)
    for low, high, *terms in common_cells(spec):
        if not all(terms):
            continue
        pieces = []
        for *densities, ratio in _cover(spec, low, high, terms, bits):
            if (least := min(density.integral for density in densities)) > small:
                masses, curve = (
                    [density.polynomial().integral() for density in densities],
                    ratio.polynomial(),
                )
                turns = [_polished(curve.derivative(), z, bits) for z in ratio.turns(small / least)]
                pieces += [
                    Piece(curve, masses, *ends, bits)
                    for ends in pairwise([arb(-1), *turns, arb(1)])
                ]
        yield pieces


def _polished(slope: arb_poly, turn: arb, bits: int) -> arb:
    """Give a turning point half the bits, and so its level all of them."""
    for _ in range((bits // 80).bit_length()):
        step = slope(turn) / slope.derivative()(turn)
        turn = (turn - step).mid() if abs(step) < 1e-6 else turn
    return turn


def _cover(
    spec: ProblemSpec, low: Value, high: Value, terms: list[list[Term]], bits: int
) -> list[Panel]:
    """Cover a stretch with panels: between its peaks, then outwards until no mass is missing."""
    densities = [ball_function(shown(own), [X]) for own in terms]
    forth, back = _stretched(low, high)

    def functions(u: arb, half: arb) -> list[arb]:
        with precision(
            current_bits() + 64 * int(min(abs(float(u)), 10**4) / 40)
        ):  # to tell x from an end
            x, speed = forth(u)
            null, other = (abs(density(x) * speed * half).mid() for density in densities)
            null, other = (value if value.is_finite() else arb(0) for value in (null, other))
            return [null, other, (other / null).log().mid() if null > 0 and other > 0 else arb(0)]

    def error(null: Series, other: Series, ratio: Series) -> arb:
        return max(
            null.error,
            other.error,
            (min(ratio.error, 1) * min(null.integral, other.integral)).mid(),
        )

    marks = (
        mark for own in terms for _, k in own for mark in landmarks_between(k, low, high)[1:-1]
    )
    cuts = sorted({back(to_ball(mark)).mid() for mark in marks}) or [arb(0)]
    found = [panel for ends in pairwise(cuts) for panel in panels(functions, *ends, error, bits)]
    wanted, small = sum(to_ball(part.mass(low, high)) for part in spec.classes), arb(2) ** -bits
    left, right, sides = cuts[0], cuts[-1], (True, True)
    for step in (2**k for k in range(MAX_REACH)):
        before = list(panels(functions, left - step, left, error, bits)) if sides[0] else []
        after = list(panels(functions, right, right + step, error, bits)) if sides[1] else []
        found, left, right = (
            [*before, *found, *after],
            left - step * sides[0],
            right + step * sides[1],
        )
        if abs(wanted - _mass(found)) < small:
            return found
        heavy = _mass(before) > small, _mass(after) > small
        sides = heavy if any(heavy) else (True, True)
    raise Undecided(
        "some mass lies too far out, or in too thin a peak, to follow the ratio of these classes"
    )


def _mass(found: list[Panel]) -> arb:
    return sum((null.integral + other.integral for null, other, _ in found), arb(0))


def _stretched(
    low: Value, high: Value
) -> tuple[Callable[[arb], tuple[arb, arb]], Callable[[arb], arb]]:
    """Return a map from the whole line onto a stretch, with its speed, and its inverse.

    It makes a singular end or a heavy tail a smooth decay.
    """
    if type(low) is type(high) is float:
        return lambda u: u.sinh_cosh(), arb.asinh
    if float in (type(low), type(high)):
        end, side = (low, 1) if type(high) is float else (high, -1)
        return lambda u: (to_ball(end) + side * u.exp(), u.exp()), lambda x: abs(
            x - to_ball(end)
        ).log()

    def forth(u: arb) -> tuple[arb, arb]:
        part = (to_ball(high) - to_ball(low)) / (1 + (-u).exp())
        return to_ball(low) + part, part / (1 + u.exp())

    return forth, lambda x: ((x - to_ball(low)) / (to_ball(high) - x)).log()
