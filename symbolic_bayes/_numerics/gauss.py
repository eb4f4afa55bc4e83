"""The nodes and weights of Gauss-Legendre quadrature, found once for every rule that uses them."""

from functools import lru_cache

from flint import arb

from .balls import precision

WORD = 64  # precisions are rounded up to whole words, which cost the same and share their nodes


def gauss_legendre(count: int, bits: int) -> tuple[tuple[arb, ...], tuple[arb, ...]]:
    """Return the nodes on [-1, 1], descending, and their weights, each to at least ``bits``.

    >>> nodes, weights = gauss_legendre(2, 53)
    >>> [round(float(node), 6) for node in nodes], [round(float(weight), 6) for weight in weights]
    ([0.57735, -0.57735], [1.0, 1.0])
    """
    return _rule(count, WORD * (bits // WORD + 2))


@lru_cache(maxsize=256)
def _rule(count: int, bits: int) -> tuple[tuple[arb, ...], tuple[arb, ...]]:
    with precision(bits):
        pairs = [arb.legendre_p_root(count, k, weight=True) for k in range(count)]
    nodes, weights = zip(*pairs)
    return nodes, weights
