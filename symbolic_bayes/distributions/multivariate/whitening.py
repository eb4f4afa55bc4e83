"""The linear map that makes a normal law standard, in doubles."""

from typing import NamedTuple

import numpy as np

from ..._exact import matrices
from ..._exact.quantities import log, sqrt, to_double
from ..._numerics import precision


class Whitening(NamedTuple):
    """``matrix @ (x - mean)`` is standard normal."""

    matrix: np.ndarray
    log_determinant: float  # of the covariance
    inflation: (
        float  # the largest ratio of a variance to what is left of it given the other coordinates
    )


def by_cholesky(spread: np.ndarray) -> Whitening | None:
    """Whiten a covariance of doubles, if they leave no doubt that it is positive definite."""
    try:
        root = np.linalg.cholesky(spread)
    except np.linalg.LinAlgError:
        return None
    scale = np.sqrt(spread.diagonal())
    if not 1e-140 < scale.min() <= scale.max() < 1e140:
        return None
    inverse = np.linalg.inv(root / scale[:, None])
    inflation = float((inverse * inverse).sum(axis=0).max())
    found = Whitening(inverse / scale, 2 * float(np.log(root.diagonal()).sum()), inflation)
    return found if inflation * len(spread) < 1e13 else None


def by_exact_pivots(spread: np.ndarray) -> Whitening:
    """Whiten a covariance of exact values, and round only at the end."""
    squares = matrices.complete_squares(spread)
    rows = squares.basis / np.array([sqrt(pivot) for pivot in squares.pivots], object)[:, None]
    with precision(64):
        balls = matrices.to_balls(rows)
        inflation = max((balls * balls).sum(axis=0) * matrices.to_balls(spread.diagonal()))
    logs = sum(to_double(log(pivot)) for pivot in squares.pivots)
    return Whitening(matrices.to_doubles(rows), logs, float(inflation))
