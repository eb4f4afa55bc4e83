"""The linear map that makes a normal law standard, in doubles."""

import math
from typing import NamedTuple

import numpy as np

from ..._exact import matrices
from ..._exact.quantities import log, sqrt, to_double
from ..._numerics import precision

MAX_SCALE = 1e140  # of a standard deviation, whose square and its inverse must be doubles
MAX_DENSE = 50  # coordinates, beyond which it pays to skip the zeros of the triangular matrix
MAX_CONDITION = 1e13  # beyond it, rounding could pass a singular matrix as positive definite


class Whitening(NamedTuple):
    """``matrix @ (x - mean)`` is standard normal."""

    matrix: np.ndarray
    log_determinant: float  # of the covariance
    inflation: float  # the largest ratio of a variance to what the other coordinates leave of it

    def applied(self, gaps: np.ndarray) -> np.ndarray:
        """Return ``matrix @ gaps``, for which ``gaps`` may be overwritten."""
        if len(gaps) <= MAX_DENSE:
            return self.matrix @ gaps
        from scipy.linalg.blas import dtrmm

        return dtrmm(1.0, self.matrix.T, gaps, lower=False, trans_a=True, overwrite_b=True)


def by_cholesky(shape: np.ndarray) -> Whitening | None:
    """Whiten a covariance of doubles, if they leave no doubt that it is positive definite."""
    try:
        root = np.linalg.cholesky(shape)
    except np.linalg.LinAlgError:
        return None
    scale = np.sqrt(shape.diagonal())
    if not all(1 / MAX_SCALE < deviation < MAX_SCALE for deviation in scale.tolist()):
        return None
    inverse = np.linalg.inv(root / scale[:, None])
    inflation = max(np.square(inverse).sum(axis=0).tolist())
    if not inflation * len(shape) < MAX_CONDITION:
        return None
    return Whitening(inverse / scale, 2 * sum(map(math.log, root.diagonal().tolist())), inflation)


def by_exact_pivots(shape: np.ndarray) -> Whitening:
    """Whiten a covariance of exact values, and round only at the end."""
    squares = matrices.complete_squares(shape)
    rows = squares.basis / np.array([sqrt(pivot) for pivot in squares.pivots], object)[:, None]
    with precision(64):
        balls = matrices.to_balls(rows)
        inflation = max((balls * balls).sum(axis=0) * matrices.to_balls(shape.diagonal()))
    logs = sum(to_double(log(pivot)) for pivot in squares.pivots)
    return Whitening(matrices.to_doubles(rows), logs, float(inflation))
