"""Points as chromosomes. A population is an array of integers: a row each, one gene a variable."""

import numpy as np

MAX_BITS = 52  # a double holds no more
SMALLEST, LARGEST = 1e-6, 1e12  # the magnitudes that the code of an unbounded range spans


class Code:
    """x = a + integer (b - a)/(2^m - 1), with m = ceil(log2((b - a) 10^k + 1)) bits for k decimals.

    An unbounded range is coded in asinh(x/SMALLEST), a signed logarithm, as are those marked
    ``logarithmic``. In Gray code, neighbouring integers differ by one bit.

    >>> code = Code(np.array([-1.0]), np.array([2.0]), decimals=6)
    >>> code.bits.tolist(), code.place(code.decode(np.array([[0], [2**22 - 1]]))).tolist()
    ([22], [[-1.0], [2.0]])
    """

    def __init__(
        self,
        low: np.ndarray,
        high: np.ndarray,
        decimals: int | None = None,
        logarithmic: bool | np.ndarray = False,
    ) -> None:
        """Without ``decimals``, each variable has 20 bits of Gray code."""
        self.low = np.where(np.isfinite(low), low, np.minimum(-LARGEST, 1e3 * high))
        self.high = np.where(np.isfinite(high), high, np.maximum(LARGEST, 1e3 * low))
        self.logarithmic = logarithmic | np.isinf(high - low)
        self.start, end = (
            np.where(self.logarithmic, _signed_log(x), x) for x in (self.low, self.high)
        )
        self.width, self.gray = end - self.start, decimals is None
        bits = (
            np.full(len(low), 20) if decimals is None else np.log2(self.width * 10.0**decimals + 1)
        )
        self.bits = np.ceil(bits).clip(1, MAX_BITS).astype(np.int64)
        self.top = 2.0**self.bits - 1
        self.ends = np.cumsum(self.bits)  # where each gene ends in the chromosome

    def place(self, shares: np.ndarray) -> np.ndarray:
        """Return the points that lie these shares of the way along each range."""
        points = self.start + shares * self.width
        if self.logarithmic.any():
            points = np.where(self.logarithmic, SMALLEST * np.sinh(points), points)
        return points.clip(self.low, self.high)

    def decode(self, genes: np.ndarray) -> np.ndarray:
        """Return the shares of each range that a population stands for."""
        for shift in (1, 2, 4, 8, 16) if self.gray else ():
            genes = genes ^ (genes >> shift)
        return genes / self.top

    def encode(self, shares: np.ndarray) -> np.ndarray:
        """Return the population nearest to these shares."""
        whole = np.rint(shares.clip(0, 1) * self.top).astype(np.int64)
        return whole ^ (whole >> 1) if self.gray else whole

    def random(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """Return a population whose bits are fair coins."""
        return rng.integers(1 << self.bits, size=(size, len(self.bits)))


def _signed_log(x: np.ndarray) -> np.ndarray:
    return np.arcsinh(x.clip(-1e300, 1e300) / SMALLEST)
