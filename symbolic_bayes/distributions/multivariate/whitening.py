"""The linear map that makes a normal law standard, in doubles."""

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
    return each_by_cholesky(shape[None])[0]


def each_by_cholesky(shapes: np.ndarray) -> list[Whitening | None]:
    """Do the same for a stack of covariances. Small ones take hardly longer than one does."""
    try:
        roots = np.linalg.cholesky(shapes)
        scales = np.sqrt(shapes.diagonal(axis1=1, axis2=2))
        has_scales = scales.min() > 1 / MAX_SCALE and scales.max() < MAX_SCALE
    except np.linalg.LinAlgError:
        has_scales = False
    if not has_scales:
        return [by_cholesky(shape) for shape in shapes] if len(shapes) > 1 else [None]
    inverses = np.linalg.inv(roots / scales[:, :, None])
    inflations = np.square(inverses).sum(axis=1).max(axis=1).tolist()
    log_determinants = (2 * np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)).tolist()
    found = map(Whitening, inverses / scales[:, None], log_determinants, inflations)
    return [own if own.inflation * len(own.matrix) < MAX_CONDITION else None for own in found]


def by_exact_pivots(shape: np.ndarray) -> Whitening:
    """Whiten a covariance of exact values, and round only at the end."""
    squares = matrices.complete_squares(shape)
    rows = squares.basis / np.array([sqrt(pivot) for pivot in squares.pivots], object)[:, None]
    with precision(64):
        balls = matrices.to_balls(rows)
        inflation = max((balls * balls).sum(axis=0) * matrices.to_balls(shape.diagonal()))
    logs = sum(to_double(log(pivot)) for pivot in squares.pivots)
    return Whitening(matrices.to_doubles(rows), logs, float(inflation))
