"""A generalised symmetric eigenproblem at any precision (Golub and Van Loan, chapters 8 and 10).

Flint's own solver fails on repeated eigenvalues. Here its balls serve as floating-point numbers:
``mid`` drops each radius, which would otherwise grow with every rotation.
"""

import random

import numpy as np

from ....._numerics import arb, arb_mat, current_bits

NOISE_BITS = 8  # a vector that keeps no more than these after orthogonalising is all rounding


def tridiagonal(
    metric: arb_mat, difference: arb_mat, gap: arb_mat
) -> tuple[list[arb], list[arb], arb]:
    """Run Lanczos's method on inv(metric) difference, from the vector inv(metric) gap.

    Return the diagonal, the entries beside it, and that vector's squared length. When the vectors
    close up early, as they do for repeated eigenvalues, it goes on from a random one.
    """
    size, rng = metric.nrows(), random.Random(0)
    inverse = metric.solve(arb_mat(np.eye(size, dtype=int).tolist()), algorithm="approx")
    basis, duals = arb_mat(size, size), arb_mat(size, size)

    def orthogonal(vector: arb_mat) -> tuple[arb_mat, arb_mat, arb]:
        """Return what the basis leaves of a vector, the metric times that, and its square."""
        for _ in range(2):
            vector = (vector - basis * (duals * vector).mid()).mid()
        image = (metric * vector).mid()
        return vector, image, (vector.transpose() * image)[0, 0].mid()

    diagonal, beside, squared_norm = [], [], arb(0)
    product = gap
    for k in range(size):
        vector, image, square = orthogonal((inverse * product).mid())
        if square > squared_norm * arb(4) ** (NOISE_BITS - current_bits()):
            beside.append(square.sqrt().mid())
        else:
            beside.append(arb(0))
            guess = arb_mat([[rng.gauss(0, 1) / metric[j, j].sqrt()] for j in range(size)])
            vector, image, square = orthogonal(guess.mid())
        factor = square.rsqrt().mid()
        vector, image = (vector * factor).mid(), (image * factor).mid()
        for j in range(size):
            basis[j, k], duals[k, j] = vector[j, 0], image[j, 0]
        product = (difference * vector).mid()
        diagonal.append((vector.transpose() * product)[0, 0].mid())
        row = diagonal[-1] * diagonal[-1] + (beside[-1] * beside[-1] if k else 0)
        squared_norm = squared_norm.max(row).mid()
    return diagonal, [*beside[1:], arb(0)], beside[0] * beside[0]


def eigenvalues(diagonal: list[arb], beside: list[arb]) -> tuple[list[arb], list[arb]]:
    """Return a tridiagonal matrix's eigenvalues, and the first entry of each eigenvector."""
    size = len(diagonal)
    first = [arb(int(k == 0)) for k in range(size)]
    small = (max(map(abs, diagonal + beside)) * arb(2) ** (4 - current_bits())).mid()
    for low in range(size):
        while (high := next(k for k in range(low, size) if not abs(beside[k]) > small)) > low:
            _ql_step(diagonal, beside, first, low, high)
    return diagonal, first


def _ql_step(diagonal: list[arb], beside: list[arb], first: list[arb], low: int, high: int) -> None:
    """Apply one implicit QL step with Wilkinson's shift to a block, in place.

    The letters are those of the procedure imtql2 (Martin and Wilkinson 1968).
    """
    ratio = ((diagonal[low + 1] - diagonal[low]) / (2 * beside[low])).mid()
    root = (ratio * ratio + 1).sqrt()
    shift = beside[low] / (ratio + (root if ratio >= 0 else -root))
    g = (diagonal[high] - diagonal[low] + shift).mid()
    sine, cosine, p = arb(1), arb(1), arb(0)
    for k in range(high - 1, low - 1, -1):
        f, b = sine * beside[k], cosine * beside[k]
        beside[k + 1] = radius = (f * f + g * g).sqrt().mid()
        sine, cosine = ((f / radius).mid(), (g / radius).mid()) if radius > 0 else (arb(0), arb(1))
        g = diagonal[k + 1] - p
        r = (diagonal[k] - g) * sine + 2 * cosine * b
        p = (sine * r).mid()
        diagonal[k + 1], g = (g + p).mid(), (cosine * r - b).mid()
        left, right = first[k], first[k + 1]
        first[k] = (cosine * left - sine * right).mid()
        first[k + 1] = (sine * left + cosine * right).mid()
    diagonal[low], beside[low], beside[high] = (diagonal[low] - p).mid(), g, arb(0)
