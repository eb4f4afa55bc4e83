"""The mean of many normal kernels of one width, in balls and on arrays.

Distances z are in the unit in which a kernel is exp(-z**2). Close kernels form a cell, whose sum is a series
in Hermite functions: the fast Gauss transform (Greengard and Strain 1991), with Cramér's bound on the rest.
"""

import hashlib
import math
from bisect import bisect
from functools import cache
from itertools import count
from typing import Any

import numpy as np
from sympy import Rational

from ..._inputs.shortest import shortest_decimals
from ..._numerics import NAN, arb, arb_mat, arb_poly, current_bits, enclose, fmpq, precision
from ..._numerics.caching import cached_property

BLOCK = 1 << 16  # kernels times points, which keeps an array in the cache
CELL = 0.5  # the width of a cell
LEVELS = (
    128,
    256,
)  # the bits to which a series may be taken; beyond them, kernels are added one by one
TAIL = -1  # as the order of a derivative: the integral of a kernel over one tail


class GaussianKDE:
    """Normal kernels at ascending ``centres``, with their ``counts``. A double means its shortest decimal."""

    def __init__(
        self, name: str, centres: np.ndarray, counts: np.ndarray, bandwidth: Rational
    ) -> None:
        self.name, self.centres, self.counts, self.bandwidth = name, centres, counts, bandwidth
        self.size, self.length = int(counts.sum()), float(bandwidth) * math.sqrt(2)
        self._cells: dict[int, _Cell] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return GaussianKDE, (self.name, self.centres, self.counts, self.bandwidth)

    @cached_property
    def digest(self) -> str:
        """A name that equal kernels share."""
        parts = (
            repr((self.name, self.bandwidth)).encode(),
            self.centres.tobytes(),
            self.counts.tobytes(),
        )
        return hashlib.sha256(b"".join(parts)).hexdigest()[:32]

    @cached_property
    def _decimals(self) -> tuple[np.ndarray, int]:
        return shortest_decimals(self.centres)

    def exactly(self) -> list[tuple[fmpq, int]]:
        """Return each centre as a fraction, with its count."""
        whole, denominator = self._decimals
        return [(fmpq(n, denominator), times) for n, times in zip(whole, self.counts.tolist())]

    @cached_property
    def starts(self) -> list[int]:
        """The place of each cell's first centre, and then the number of centres."""
        cells = (self.centres - self.centres[0]) // (CELL * self.length)
        return [0, *(np.flatnonzero(np.diff(cells)) + 1).tolist(), len(cells)]

    def height(self, x: Any, order: int = 0) -> Any:
        """Enclose the mean of the kernels, or a derivative of it, on a ball or a series."""
        unit = _unit(self.bandwidth)
        return self._sum(x, order)[1] * ((-unit) ** order * unit / self.size / arb.pi().sqrt())

    def mass(self, low: arb, high: arb) -> arb:
        """Enclose the integral between two points, taking each kernel from its nearer tail."""
        (first, before), (last, after) = (
            self._sum(x, TAIL)
            if x.is_finite()
            else (self.size * (x > 0), arb(0) if x != 0 else NAN)
            for x in (low, high)
        )
        return (last - first + (after - before) / arb.pi().sqrt()) / self.size

    def heights(self, x: Any, order: int = 0) -> Any:
        """Return ``height`` on an array; in long doubles if doubles would underflow."""
        points, step, counts = (
            np.ravel(x),
            max(BLOCK // len(self.counts), 1),
            self.counts.astype(float),
        )
        logs, sums = np.empty((2, len(points)))
        for block in (slice(start, start + step) for start in range(0, len(points), step)):
            squares = np.square(z := (points[block, None] - self.centres) / self.length)
            logs[block] = -squares.min(axis=1)
            bells = np.exp(np.maximum(-logs[block, None] - squares, -700))
            sums[block] = (bells * _hermite(order, z) if order else bells) @ counts
        sums /= self.size * self.length * (-self.length) ** order * math.sqrt(math.pi)
        values = np.exp(logs if logs.min(initial=0) > -400 else logs.astype(np.longdouble)) * sums
        values[abs(values) < np.finfo(values.dtype).tiny] = 0
        return values.reshape(np.shape(x))[()]

    def _sum(self, x: Any, order: int) -> tuple[int, Any]:
        """Add up ``_bell`` over the kernels. For the tails, also count the kernels that are taken as left."""
        unit, starts, total, level = _unit(self.bandwidth), self.starts, arb(0), None
        first, stop = 0, len(starts) - 1
        near = float(x) if type(x) is arb else 0
        place = int(self.centres.searchsorted(near))
        if type(x) is arb and order <= 0 and (x * unit).rad() < 1 and abs(x * unit) < 1e12:
            nearest = abs(self.centres[max(place - 1, 0) : place + 1] - near).min() / self.length
            reach = (math.hypot(nearest, math.sqrt(0.7 * current_bits() + 20)) + 1.5) * self.length
            low, high = self.centres.searchsorted([near - reach, near + reach]).tolist()
            first, stop = bisect(starts, low) - 1, bisect(starts, high - 1)
            whole, denominator = self._decimals
            for beyond in {starts[first] - 1, starts[stop]} - {
                -1,
                starts[-1],
            }:  # it bounds all further off
                z = (x - fmpq(whole[beyond], denominator)) * unit
                total += arb(0, (self.size * (-z * z).exp()).upper())
            level = next((bits for bits in LEVELS if current_bits() <= bits and nearest < 3), None)
        middle = bisect(starts, place) - 1
        for number in range(first, stop):
            total += self._cell(number).at(x, unit, order, 1 if number < middle else -1, level)
        return int(self.counts[: starts[middle]].sum()) if order == TAIL else 0, total

    def _cell(self, number: int) -> "_Cell":
        if number not in self._cells:
            rows, (whole, denominator) = slice(*self.starts[number : number + 2]), self._decimals
            self._cells[number] = _Cell(whole[rows], denominator, self.counts[rows], self.bandwidth)
        return self._cells[number]


class _Cell:
    """Kernels at ``middle + offsets/denominator``."""

    def __init__(
        self, whole: np.ndarray, denominator: int, counts: np.ndarray, bandwidth: Rational
    ) -> None:
        middle = (whole[0] + whole[-1]) // 2
        self.middle, self.offsets, self.denominator = (
            fmpq(middle, denominator),
            whole - middle,
            denominator,
        )
        self.counts, self.size, self.bandwidth = counts.astype(object), int(counts.sum()), bandwidth
        self.series: dict[int, tuple[arb_poly, arb_poly, arb]] = {}

    def at(self, x: Any, unit: arb, order: int, side: int, level: int | None) -> Any:
        z = (x - arb(self.middle)) * unit
        if level is None or len(self.counts) < 4:
            step = unit / self.denominator
            return sum(
                n * _bell(z - step * gap, order, side) for gap, n in zip(self.offsets, self.counts)
            )
        if level not in self.series:
            with precision(level):
                self.series[level] = self._expand(_unit(self.bandwidth) / self.denominator, level)
        tail, height, rest = self.series[level]
        bell = (-z * z).exp()
        return rest + (
            self.size * _bell(z, TAIL, side) - tail(z) * bell if order else height(z) * bell
        )

    def _expand(self, step: arb, level: int) -> tuple[arb_poly, arb_poly, arb]:
        """With m_k the sum of the offsets' powers, the cell is exp(-z**2) times the sum of m_k H_k(z)/k!."""
        table = _hermite_table(level)
        terms, side = table.nrows() + 1, math.isqrt(table.nrows()) + 1
        low = np.vander(self.offsets * step, side + 1, increasing=True)
        high = np.vander(low[:, side], -(-terms // side), increasing=True).T * self.counts
        moments = (arb_mat(high.tolist()) * arb_mat(low[:, :side].tolist())).entries()
        tail = arb_poly((arb_mat([moments[1:terms]]) * table).entries())
        rest = (
            2
            * self.size
            * (self.offsets[-1] * step * arb(2).sqrt()) ** terms
            / arb.fac_ui(terms).sqrt()
        )
        return tail, self.size + arb_poly([0, 2]) * tail - tail.derivative(), arb(0, rest.upper())


def _unit(bandwidth: Rational) -> arb:
    return 1 / (enclose(bandwidth) * arb(2).sqrt())


@cache
def _hermite_table(level: int) -> arb_mat:
    """Return a row of coefficients for each H_(k-1)/k!, until the terms of a cell are below 2**-level."""
    size = next(
        k for k in count(1) if k * math.log(CELL / 2**0.5) - math.lgamma(k + 1) / 2 < -0.7 * level
    )
    with precision(level + 32):
        rows = [
            _hermite(k, arb_poly([0, 1])) * arb_poly([1 / arb.fac_ui(k + 1)])
            for k in range(size - 1)
        ]
        return arb_mat([[row[power] for power in range(size - 1)] for row in rows])


def _hermite(order: int, z: Any) -> Any:
    before, last = 0, 1
    for k in range(order):
        before, last = last, 2 * z * last - 2 * k * before
    return last


def _bell(z: Any, order: int, side: int) -> Any:
    """Return H(z) exp(-z**2); for ``TAIL``, the integral of exp(-z**2) from ``side`` * infinity to z."""
    if order != TAIL:
        return _hermite(order, z) * (-z * z).exp() if order else (-z * z).exp()
    if not (z := side * z) > 700:
        return z.erfc() * arb.const_sqrt_pi() / (-2 * side)
    term, total, odd, small = arb(1), arb(0), 1, arb(2) ** -current_bits()
    while (
        abs(term) > small
    ):  # the asymptotic series, whose error is less than the first term left out
        term, total, odd = term * odd / (-2 * z * z), total + term, odd + 2
    return (total + arb(0, abs(term).upper())) * (-z * z).exp() / (-2 * side * z)
