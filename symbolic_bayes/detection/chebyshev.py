"""Piecewise polynomial interpolation at Chebyshev points, in balls.

A panel is halved until its last coefficients are negligible (Trefethen, 2013). Tolerances are
absolute.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from .._numerics import arb, arb_mat, arb_poly, current_bits
from ..errors import Undecided

MAX_PANELS = 20_000
DOUBLE_NOISE = 1e-15  # relative to the largest coefficient; smaller ones only confuse a root finder


class ChebyshevSeries(NamedTuple):
    """A function on -1 <= z <= 1, by its Chebyshev coefficients."""

    coefficients: list[arb]

    @property
    def error(self) -> arb:
        """An estimate of what the series leaves out."""
        return max(map(abs, self.coefficients[-3:]))

    @property
    def integral(self) -> arb:
        """The integral from -1 to 1."""
        even = enumerate(self.coefficients[::2])
        return sum((c * 2 / (1 - 4 * k * k) for k, c in even), arb(0)).mid()

    def polynomial(self) -> arb_poly:
        """Return the function in powers of z."""
        *_, polynomials = _basis(len(self.coefficients), current_bits())
        return sum((p * c for p, c in zip(polynomials, self.coefficients)), arb_poly([]))

    def turns(self, noise: arb) -> list[arb]:
        """Return the ascending points where the slope is 0, to the precision of doubles."""
        varying = np.array([0.0, *map(float, self.coefficients[1:])])
        negligible = max(float(noise), DOUBLE_NOISE * np.abs(varying).max())
        roots = np.polynomial.Chebyshev(varying).trim(negligible).deriv().roots()
        return [arb(z.real) for z in np.sort(roots) if z.imag == 0 and abs(z) < 1]


Panel = list[ChebyshevSeries]  # several functions on one interval


@cache
def _basis(count: int, bits: int) -> tuple[list[arb], arb_mat, list[arb_poly]]:
    """Return the points, the matrix from values to coefficients, and the Chebyshev polynomials."""
    last = count - 1
    cosines = [(arb(k) / last).cos_pi().mid() for k in range(2 * last)]
    halves = [arb(0.5 if k in (0, last) else 1) for k in range(count)]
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
    """Yield series of ``functions(point, half width)`` from left to right.

    ``error`` is given the series of one panel, and must come to less than 2**-bits.
    """
    points, matrix, _ = _basis(bits // 2, current_bits())
    pending = [(low, high)]
    for _ in range(MAX_PANELS):
        if not pending:
            return
        low, high = pending.pop()
        middle, half = ((low + high) / 2).mid(), ((high - low) / 2).mid()
        values = arb_mat([functions((middle + half * z).mid(), half) for z in points])
        columns = (matrix * values).mid().transpose().tolist()
        panel = [ChebyshevSeries(column) for column in columns]
        if error(*panel) < arb(2) ** -(bits + 2):
            yield panel
        else:
            pending += [(middle, high), (low, middle)]
    raise Undecided(
        "the densities vary too much to follow their ratio; give the classes a shorter support"
    )
