"""The mean of many normal kernels of one width, in balls and on arrays.

Distances z are in the unit in which a kernel is exp(-z**2). Close kernels form a cell, whose sum is
a series in Hermite functions: the fast Gauss transform (Greengard and Strain, 1991), with Cramér's
bound on the rest.
"""

import hashlib
import math
from bisect import bisect
from collections import Counter
from functools import cache
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sympy import Rational

from ..._inputs.shortest import shortest_decimals
from ..._numerics import (
    LN2,
    NAN,
    arb,
    arb_mat,
    arb_poly,
    arb_series,
    current_bits,
    enclose,
    fmpq,
    precision,
)
from ..._numerics.caching import cached_property
from ..._numerics.doubles import Doubles
from ..._numerics.series import Ball, value_of
from ..._numerics.tails import normal_cdf

BLOCK = 1 << 16  # kernels times points, which keeps an array in the cache
CELL = 0.5  # the width of a cell
LEVELS = 128, 256  # the bits to which a series is taken; beyond them, kernels are added one by one
FEW_KERNELS = 4  # fewer in a cell are quicker one by one
FEW_IN_SERIES = 8  # the same, where the point is a Taylor series
# A Taylor series of the whole sum serves within REACH of each whole z, with a margin for rounding.
REACH, LOCAL_TERMS = 0.501, 100
MANY_VISITS = 12  # it costs about so many sums
TOLERATED_LOSS = 24  # bits; where it loses more, as far from every kernel, the cells are added
NEAR = 3  # further than this from every kernel, a series would not keep relative accuracy
MAX_POSITION = 1e12  # in kernel lengths; beyond it, doubles cannot tell which cells are near
LEAST_LOG = -700  # exponentials of less are subnormal, and slow
TAIL = -1  # as the order of a derivative: the integral of a kernel over one tail
Argument = TypeVar("Argument", Ball, arb_poly, Doubles)


class GaussianKDE:
    """Normal kernels at ascending ``centres``, each its shortest decimal, with their ``counts``."""

    def __init__(
        self, name: str, centres: np.ndarray, counts: np.ndarray, bandwidth: Rational
    ) -> None:
        self.name, self.centres, self.counts, self.bandwidth = name, centres, counts, bandwidth
        self.size, self.length = int(counts.sum()), float(bandwidth) * math.sqrt(2)
        self._cells: dict[int, _Cell] = {}
        self._visits: Counter[int] = Counter()
        self._expansions: dict[int, _LocalExpansion] = {}

    def __reduce__(self) -> tuple[type, tuple[str, np.ndarray, np.ndarray, Rational]]:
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

    def is_symmetric_about(self, point: fmpq) -> bool:
        """Whether the kernels are their own mirror image in a point."""
        numerators, denominator = self._decimals
        twice = 2 * point * denominator
        if twice != fmpq(numerators[0] + numerators[-1]):
            return False
        is_mirrored = (numerators + numerators[::-1] == int(twice)).all()
        return bool(is_mirrored and (self.counts == self.counts[::-1]).all())

    @cached_property
    def starts(self) -> list[int]:
        """The index of each cell's first centre, and then the number of centres."""
        cells = (self.centres - self.centres[0]) // (CELL * self.length)
        return [0, *(np.flatnonzero(np.diff(cells)) + 1).tolist(), len(cells)]

    def height(self, x: Ball, order: int = 0) -> Ball:
        """Enclose the mean of the kernels, or a derivative of it, on a ball or a series."""
        unit = _unit(self.bandwidth)
        return self._sum(x, order)[1] * ((-unit) ** order * unit / self.size / arb.pi().sqrt())

    def mass(self, low: arb, high: arb) -> arb:
        """Enclose the integral between two points, taking each kernel from its nearer tail."""
        (first, before), (last, after) = self._tails(low), self._tails(high)
        return (last - first + (after - before) / arb.pi().sqrt()) / self.size

    def _tails(self, x: arb) -> tuple[int, arb]:
        if x.is_finite():
            count, tails = self._sum(x, TAIL)
            return count, value_of(tails)
        return (self.size if x > 0 else 0), (arb(0) if x > 0 or x < 0 else NAN)

    def heights(self, x: ArrayLike, order: int = 0) -> Doubles:
        """Return ``height`` on an array."""
        logs, factors = self._scaled(x, order)
        return np.exp(logs) * factors

    def log_heights(self, x: ArrayLike) -> Doubles:
        """Return the log of the mean on an array, however far out."""
        logs, factors = self._scaled(x, 0)
        return logs + np.log(factors)

    def masses(self, low: ArrayLike, high: ArrayLike) -> Doubles:
        """Return ``mass`` on arrays."""
        from scipy.special import ndtr

        def between(low: float, high: float) -> float:
            start, stop = (np.array([[low], [high]]) - self.centres) / float(self.bandwidth)
            nearer = np.where(
                start + stop > 0, ndtr(-start) - ndtr(-stop), ndtr(stop) - ndtr(start)
            )
            return nearer @ self.counts / self.size

        with np.errstate(invalid="ignore"):  # the sum of two infinite ends
            return np.vectorize(between, otypes=[float])(low, high)[()]

    def _scaled(self, x: ArrayLike, order: int) -> tuple[Doubles, Doubles]:
        """Return the log of the nearest kernel at each point, and ``height`` over that kernel."""
        points, counts = np.ravel(x).astype(float), self.counts.astype(float)
        logs, sums = np.empty((2, len(points)))
        step = max(BLOCK // len(counts), 1)
        for start in range(0, len(points), step):
            block = slice(start, start + step)
            z = (points[block, None] - self.centres) / self.length
            squares = np.square(z)
            logs[block] = -squares.min(axis=1)
            bells = np.exp(np.fmax(-logs[block, None] - squares, LEAST_LOG))
            sums[block] = (bells * _hermite(order, z) if order else bells) @ counts
        sums /= self.size * self.length * (-self.length) ** order * math.sqrt(math.pi)
        return logs.reshape(np.shape(x))[()], sums.reshape(np.shape(x))[()]

    def _sum(self, x: Ball, order: int) -> tuple[int, Ball]:
        """Add up ``_bell`` over the kernels. For the tails, also count those taken as left of x."""
        if isinstance(x, arb) and order <= 0 and (expansion := self._expansion_near(x)):
            count, value = expansion.at(x, order)
            if value.rel_accuracy_bits() > current_bits() - TOLERATED_LOSS:
                return count, value
        return self._by_cells(x, order)

    def _expansion_near(self, x: arb) -> "_LocalExpansion | None":
        """Return the Taylor series about a place, once that has been asked for often."""
        place = float(x) / self.length
        if current_bits() > LEVELS[-1] or not abs(place) < MAX_POSITION:
            return None
        number = round(place)
        self._visits[number] += 1
        if self._visits[number] == MANY_VISITS:
            with precision(LEVELS[-1]):
                self._expansions[number] = self._expand(arb(number * self.length))
        return self._expansions.get(number)

    def _expand(self, centre: arb) -> "_LocalExpansion":
        """Sum the series of the cells. By Cramér's bound, its terms fall as 1/sqrt(k!)."""
        unit = _unit(self.bandwidth)
        cells, rest, _ = self._cells_near(centre + arb(0, REACH) / unit)
        x = arb_series([centre, 1 / unit], prec=LOCAL_TERMS)
        rest += arb(0, 4 * self.size * (2 * REACH) ** LOCAL_TERMS / arb.fac_ui(LOCAL_TERMS).sqrt())
        series = 0 * x
        for number in cells:
            series += self._cell(number).at(x, unit, 0, 1, LEVELS[-1])
        height = arb_poly(series.coeffs()) + rest
        count, tails = self._by_cells(centre, TAIL)
        return _LocalExpansion(centre, unit, height, count, height.integral() + value_of(tails))

    def _by_cells(self, x: Ball, order: int) -> tuple[int, Ball]:
        unit, starts = _unit(self.bandwidth), self.starts
        total: Ball
        if (
            isinstance(x, arb)
            and order <= 0
            and (x * unit).rad() < 1
            and abs(x * unit) < MAX_POSITION
        ):
            cells, total, level = self._cells_near(x)
        else:
            cells, total, level = range(len(starts) - 1), arb(0), None
        near = float(x) if isinstance(x, arb) else 0.0
        middle = bisect(starts, int(self.centres.searchsorted(near))) - 1
        for number in cells:
            total += self._cell(number).at(x, unit, order, 1 if number < middle else -1, level)
        return int(self.counts[: starts[middle]].sum()) if order == TAIL else 0, total

    def _cells_near(self, x: arb) -> tuple[range, arb, int | None]:
        """Return the cells that count at a point, a bound on the rest, and the bits of a series."""
        near, starts = float(x), self.starts
        index = int(self.centres.searchsorted(near))
        nearest = abs(self.centres[max(index - 1, 0) : index + 1] - near).min() / self.length
        # Beyond this, even a million kernels are below the precision, with a margin for rounding.
        reach = (math.hypot(nearest, math.sqrt(LN2 * current_bits() + 20)) + 1.5) * self.length
        low, high = self.centres.searchsorted([near - reach, near + reach]).tolist()
        first, stop = bisect(starts, low) - 1, bisect(starts, high - 1)
        numerators, denominator = self._decimals
        rest = arb(0)
        for beyond in (starts[first] - 1, starts[stop]):
            if 0 <= beyond < starts[-1]:  # this kernel bounds all those further off
                z = (x - fmpq(numerators[beyond], denominator)) * _unit(self.bandwidth)
                rest += arb(0, (self.size * (-z * z).exp()).upper())
        levels = (bits for bits in LEVELS if current_bits() <= bits and nearest < NEAR)
        return range(first, stop), rest, next(levels, None)

    def _cell(self, number: int) -> "_Cell":
        if number not in self._cells:
            rows, (whole, denominator) = slice(*self.starts[number : number + 2]), self._decimals
            self._cells[number] = _Cell(whole[rows], denominator, self.counts[rows], self.bandwidth)
        return self._cells[number]


class _LocalExpansion(NamedTuple):
    """The sums of all the kernels, and of their tails, in powers of the distance from a centre."""

    centre: arb
    unit: arb
    height: arb_poly
    passed: int  # the kernels taken as left of the centre
    tails: arb_poly

    def at(self, x: arb, order: int) -> tuple[int, arb]:
        with precision(LEVELS[-1]):
            z = (x - self.centre) * self.unit
            if not abs(z) < REACH:
                return 0, NAN
            return (self.passed, self.tails(z)) if order == TAIL else (0, self.height(z))


class _Cell:
    """Kernels at ``middle + offsets/denominator``."""

    def __init__(
        self, whole: np.ndarray, denominator: int, counts: np.ndarray, bandwidth: Rational
    ) -> None:
        middle = (whole[0] + whole[-1]) // 2
        self.middle, self.denominator = fmpq(middle, denominator), denominator
        self.offsets = whole - middle
        self.counts, self.size, self.bandwidth = counts.astype(object), int(counts.sum()), bandwidth
        self.series: dict[int, tuple[arb_poly, arb_poly, arb]] = {}

    def at(self, x: Ball, unit: arb, order: int, side: int, level: int | None) -> Ball:
        z = (x - arb(self.middle)) * unit
        few = FEW_IN_SERIES if isinstance(z, arb_series) else FEW_KERNELS
        if level is None or len(self.counts) < few:
            step = unit / self.denominator
            kernels = zip(self.offsets, self.counts)
            return sum((n * _bell(z - step * gap, order, side) for gap, n in kernels), arb(0))
        if level not in self.series:
            with precision(level):
                self.series[level] = self._expand(_unit(self.bandwidth) / self.denominator, level)
        tail, height, rest = self.series[level]
        bell = (-z * z).exp()
        if isinstance(z, arb_series):
            return rest + arb_series(height(arb_poly(z.coeffs())).coeffs(), prec=z.prec) * bell
        if order == TAIL:
            return rest + self.size * _bell(z, TAIL, side) - tail(z) * bell
        return rest + height(z) * bell

    def _expand(self, step: arb, level: int) -> tuple[arb_poly, arb_poly, arb]:
        """The cell is exp(-z**2) times the sum of m_k H_k(z)/k!, for the offsets' moments m_k."""
        table = _hermite_table(level)
        terms, side = table.nrows() + 1, math.isqrt(table.nrows()) + 1
        low = np.vander(self.offsets * step, side + 1, increasing=True)
        high = np.vander(low[:, side], -(-terms // side), increasing=True).T * self.counts
        moments = (arb_mat(high.tolist()) * arb_mat(low[:, :side].tolist())).entries()
        tail = arb_poly((arb_mat([moments[1:terms]]) * table).entries())
        reach = self.offsets[-1] * step * arb(2).sqrt()
        rest = 2 * self.size * reach**terms / arb.fac_ui(terms).sqrt()
        return tail, self.size + arb_poly([0, 2]) * tail - tail.derivative(), arb(0, rest.upper())


def _unit(bandwidth: Rational) -> arb:
    return 1 / (enclose(bandwidth) * arb(2).sqrt())


@cache
def _hermite_table(level: int) -> arb_mat:
    """Return the coefficients of each H_(k-1)/k!, until a cell's terms are below 2**-level."""
    size = next(
        k for k in count(1) if k * math.log(CELL / 2**0.5) - math.lgamma(k + 1) / 2 < -LN2 * level
    )
    with precision(level + 32):
        rows = [
            _hermite(k, arb_poly([0, 1])) * arb_poly([1 / arb.fac_ui(k + 1)])
            for k in range(size - 1)
        ]
        return arb_mat([[row[power] for power in range(size - 1)] for row in rows])


def _hermite(order: int, z: Argument) -> Argument | int:
    before: Argument | int = 0
    last: Argument | int = 1
    for k in range(order):
        before, last = last, 2 * z * last - 2 * k * before
    return last


def _bell(z: Ball, order: int, side: int) -> Ball:
    """Return H(z) exp(-z**2); for ``TAIL``, the integral of exp(-z**2) from side*oo to z."""
    if order != TAIL:
        return _hermite(order, z) * (-z * z).exp() if order else (-z * z).exp()
    return normal_cdf(-side * value_of(z) * arb(2).sqrt()) * arb.const_sqrt_pi() / -side
