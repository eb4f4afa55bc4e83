"""The mean of a function over the laws of some symbols, by nested sums and integrals.

The function is dear and bounded, so it is left out wherever the laws have too little mass.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np
from sympy import Expr, Symbol

from ..._arrays.compiler import ArrayFunction
from ..._exact.prints_as import unguarded
from ..._numerics import arb, has_bits
from ..._numerics.arithmetic import Arithmetic, to_doubles, with_errors
from ..._numerics.array_quadrature import Quadrature
from ..._numerics.progress import Progress
from ..._roots.terms import X
from .draws import LawPiece

Columns = list[np.ndarray]  # the values of the symbols so far, a column each
Function = Callable[[Columns], np.ndarray]
SKIP_BITS = 12  # a node is left out if its mass is so much below the tolerance
FIRST_BLOCK, MAX_COUNTS = 8, 1 << 16  # of a count's values on one side of its peak
LEAST_MASS_BITS = 4000  # a tail with less mass ends the sum of a function that is 0 so far


class DrawnSymbol(NamedTuple):
    """One drawn symbol, and where the function may have corners, in the earlier symbols."""

    symbol: Symbol
    pieces: Sequence[LawPiece]
    discrete: bool
    corners: list[Expr]


@dataclass
class NestedMean:
    """Works in one arithmetic; for balls, the caller sets the working precision.

    Each private method returns two columns: a mean for each row of ``outer``, and its error.
    """

    levels: Sequence[DrawnSymbol]
    arithmetic: Arithmetic
    bits: int
    depth: int
    bar: Progress

    def ball(self, function: Function, rough_bits: int | None = None) -> arb:
        """Return the mean. Its radius comes from convergence, and from any mass that was missed.

        With ``rough_bits`` the nodes are fewer, but reach as far.
        """
        self._function = function
        self._quadrature = Quadrature(self.arithmetic, rough_bits or self.bits, self.depth, unit=1)
        with np.errstate(all="ignore"):
            mean = self._mean([], 1)
        return with_errors(mean[:, 0], mean[:, 1])[0]

    def finds_all_mass(self) -> bool:
        """Whether the nodes come near enough to the ends of the first law: a cheap trial."""
        first = replace(self, levels=self.levels[:1], bar=Progress("", shown=False))
        mass = first.ball(lambda columns: self.arithmetic.zeros(len(columns[0])) + 1)
        return has_bits(mass, self.bits)

    def evaluate(self, formula: Expr, columns: Columns, rows: int) -> np.ndarray:
        """Return a formula in the first symbols, at each row."""
        columns = columns or [self.arithmetic.zeros(rows)]  # a constant takes its shape from them
        symbols = tuple(level.symbol for level in self.levels[: len(columns)])
        return _compiled(formula, symbols).value(columns, self.arithmetic)

    def _mean(self, outer: Columns, rows: int) -> np.ndarray:
        if len(outer) == len(self.levels):
            self.bar.advance(rows)
            found, values = self.arithmetic.zeros(rows, 2), self._function(outer)
            is_known = np.isfinite(to_doubles(values))  # a formula may fail right beside an end
            found[is_known, 0], found[~is_known, 1] = values[is_known], 1
            return found
        level = self.levels[len(outer)]
        over = self._sum if level.discrete else self._integral
        value, mass, error = reduce(np.add, (over(p, outer, rows) for p in level.pieces)).T
        return np.stack([value, error + self.arithmetic.rough(abs((mass - 1) * value))], axis=1)

    def _weighted(
        self, piece: LawPiece, outer: Columns, nodes: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """Return for each row of nodes three sums: of the function, of mass, and of errors."""
        rough, symbol = self.arithmetic.rough, self.levels[len(outer)].symbol
        columns = [*(np.repeat(column, nodes.shape[1]) for column in outer), nodes.ravel()]
        density = self.evaluate(piece.density.xreplace({X: symbol}), columns, nodes.size)
        masses = density.reshape(nodes.shape) * weights
        masses = np.where(_is_positive(rough(masses)), masses, 0 * weights)
        found = self.arithmetic.zeros(*nodes.shape, 2)
        sizes, is_done = rough(masses), np.zeros(nodes.shape, bool)
        scale = sizes.max(axis=1)
        while (wanted := ~is_done & (sizes > rough(scale * self._negligible)[:, None])).any():
            chosen = [column[wanted.ravel()] for column in columns]
            found[wanted] = self._mean(chosen, int(wanted.sum()))
            is_done |= wanted
            values = rough(abs(found[..., 0]))
            scale = rough(rough(values * sizes).max(axis=1) / np.maximum(values.max(axis=1), 1))
        value, error = (found * masses[..., None]).sum(axis=1).T
        return np.stack([value, masses.sum(axis=1), error], axis=1)

    @property
    def _negligible(self) -> np.ndarray:
        return self.arithmetic.array([arb(2) ** -(self.bits + SKIP_BITS)])

    def _integral(self, piece: LawPiece, outer: Columns, rows: int) -> np.ndarray:
        """Integrate in units of about the law's width, between its peaks and the corners."""
        level, middle = self.levels[len(outer)], self.arithmetic.middle
        height = self.evaluate(piece.density.xreplace({X: piece.inner_point}), outer, rows)
        powers = np.nan_to_num(np.rint(-np.log2(to_doubles(height))), posinf=0, neginf=0)
        units = self.arithmetic.array(np.exp2(powers))
        points = [*piece.points, *([] if len(piece.points) > 2 else [piece.inner_point])]
        low, high = (middle(self.evaluate(piece.points[end], outer, rows)) for end in (0, -1))
        cuts = [middle(self.evaluate(cut, outer, rows)) for cut in (*points, *level.corners)]
        inside = [np.where((low < cut) & (cut <= high), cut, low) for cut in cuts]
        edges = np.sort(np.stack(inside, axis=1), axis=1)
        row_of, slots = np.nonzero(edges[:, :-1] < edges[:, 1:])
        lows, highs = (_scaled(edges[row_of, slots + k], units[row_of]) for k in (0, 1))

        def integrand(nodes: np.ndarray, intervals: np.ndarray, weights: np.ndarray) -> np.ndarray:
            unit, chosen = units[row_of[intervals], None], row_of[intervals]
            return self._weighted(piece, [c[chosen] for c in outer], nodes * unit, weights * unit)

        sums = self._quadrature.integrate(integrand, lows, highs, judged=2, groups=row_of)
        sums.values[:, 2] += sums.errors[:, 0]
        return self.arithmetic.sum_by(row_of, sums.values, rows)

    def _sum(self, piece: LawPiece, outer: Columns, rows: int) -> np.ndarray:
        """Add blocks of values outwards from the peak, until the mass beyond is negligible."""
        low, peak, high = (
            to_doubles(self.evaluate(point, outer, rows))[:, None]
            for point in (piece.points[0], piece.inner_point, piece.points[-1])
        )
        rough, total = self.arithmetic.rough, self.arithmetic.zeros(rows, 3)
        least = self.arithmetic.array([arb(2) ** -LEAST_MASS_BITS])
        for side in (-1, 1):
            for offsets in _blocks(first=max(side, 0)):
                counts = np.clip(np.floor(peak), low, high - 1) + side * offsets
                weights = self.arithmetic.array(1.0 * ((low <= counts) & (counts < high)))
                nodes = self.arithmetic.array(np.clip(counts, low, high - 1))
                block = self._weighted(piece, outer, nodes, weights)
                total += block
                size = rough(abs(total[:, 0]))
                allowed = rough(np.where(size > 0, size * self._negligible, least))
                if (rough(block[:, 1]) <= allowed).all():
                    break
            else:
                total[:, 2] += block[:, 1]
        return total


@lru_cache(maxsize=256)
def _compiled(formula: Expr, symbols: tuple[Symbol, ...]) -> ArrayFunction:
    return ArrayFunction(unguarded(formula), symbols)


def _is_positive(masses: np.ndarray) -> np.ndarray:
    """A node that rounds to an end may have no finite mass. What is lost shows in the total."""
    return (masses > 0) & (masses < math.inf)


def _scaled(ends: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Divide by powers of 2. Arb's division would turn an infinity into NaN."""
    return np.where(np.isinf(to_doubles(ends)), ends, ends / units)


def _blocks(first: int) -> Iterator[np.ndarray]:
    """Yield ranges of whole numbers that grow by a half each time."""
    while first < MAX_COUNTS:
        stop = first + max(FIRST_BLOCK, math.ceil(first / 2))
        yield np.arange(first, stop)
        first = stop
