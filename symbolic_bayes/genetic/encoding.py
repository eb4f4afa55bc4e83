"""Points as chromosomes. A population is an array of integers: a row each, one gene a variable."""

import numpy as np
from numpy.typing import NDArray

from .._numerics.doubles import Doubles

Genes = NDArray[np.int64]

GRAY_BITS = 20  # a millionth of the range; the local finish supplies the other digits
MAX_BITS = 52  # a double holds no more
SMALLEST, LARGEST = 1e-6, 1e12  # the magnitudes that the code of an unbounded range spans
_REACH = 1e3  # a half-line is searched at least this many times as far out as its finite end
_NO_OVERFLOW = 1e300  # stays a double when divided by SMALLEST


class Encoding:
    """x = a + integer (b - a)/(2^m - 1), with m = ceil(log2((b - a) 10^k + 1)) bits for k decimals.

    Without ``decimals``, each variable has ``GRAY_BITS`` of Gray code, in which neighbouring
    integers differ by one bit. An unbounded range is coded in asinh(x/SMALLEST), a signed
    logarithm, as are those marked ``logarithmic``.

    >>> encoding = Encoding(np.array([-1.0]), np.array([2.0]), decimals=6)
    >>> ends = encoding.points_at(encoding.decode(np.array([[0], [2**22 - 1]])))
    >>> encoding.bits.tolist(), ends.tolist()
    ([22], [[-1.0], [2.0]])
    """

    def __init__(
        self,
        low: Doubles,
        high: Doubles,
        decimals: int | None = None,
        logarithmic: bool | NDArray[np.bool_] = False,
    ) -> None:
        self.low = np.where(np.isfinite(low), low, np.minimum(-LARGEST, _REACH * high))
        self.high = np.where(np.isfinite(high), high, np.maximum(LARGEST, _REACH * low))
        self.logarithmic = logarithmic | np.isinf(high - low)
        self.start = self._coordinate(self.low)
        self.width = self._coordinate(self.high) - self.start
        self.is_gray = decimals is None
        if decimals is None:
            self.bits = np.full(len(low), GRAY_BITS, np.int64)
        else:
            needed = np.ceil(np.log2(self.width * 10.0**decimals + 1))
            self.bits = needed.clip(1, MAX_BITS).astype(np.int64)
        self.largest_gene = 2.0**self.bits - 1
        self.gene_ends = np.cumsum(self.bits)  # where each gene ends in the chromosome

    def _coordinate(self, x: Doubles) -> Doubles:
        signed_log = np.arcsinh(x.clip(-_NO_OVERFLOW, _NO_OVERFLOW) / SMALLEST)
        return np.where(self.logarithmic, signed_log, x)

    def points_at(self, fractions: Doubles) -> Doubles:
        """Return the points that lie these fractions of the way along each range."""
        points = self.start + fractions * self.width
        if self.logarithmic.any():
            points = np.where(self.logarithmic, SMALLEST * np.sinh(points), points)
        return points.clip(self.low, self.high)

    def decode(self, genes: Genes) -> Doubles:
        """Return the fractions of each range that a population stands for."""
        if self.is_gray:
            for shift in (1, 2, 4, 8, 16):
                genes = genes ^ (genes >> shift)
        return genes / self.largest_gene

    def encode(self, fractions: Doubles) -> Genes:
        """Return the population nearest to these fractions of each range."""
        whole = np.rint(fractions.clip(0, 1) * self.largest_gene).astype(np.int64)
        return whole ^ (whole >> 1) if self.is_gray else whole

    def random(self, size: int, rng: np.random.Generator) -> Genes:
        """Return a population whose bits are fair coins."""
        return rng.integers(1 << self.bits, size=(size, len(self.bits)))
