"""Move classes, exactly, to coordinates in which doubles can hold them.

An affine map changes no probability. Doubles fail where a class is far from the origin for its
size, or is very thin in a slanted direction; centred and whitened, it is neither.
"""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from ..._exact import matrices
from ..._exact.quantities import Value, accurate_ball
from ..._numerics import EPSILON, fmpq
from ..._numerics.balls import magnitude
from ...distributions.multivariate.elliptical import Elliptical

Law = TypeVar("Law", bound=Elliptical)
MAX_INFLATION = 1e13  # up to here, a whitening matrix that is rounded to doubles still whitens
MAX_SCALE = 1e100  # the squares and products of such numbers neither overflow nor underflow


def location_error(law: Elliptical) -> float:
    """Return how far rounding moves a point near the location, in standard deviations."""
    with np.errstate(all="ignore"):
        moved = np.abs(law.whitening.matrix) @ np.abs(law.arrays[0])
        error = EPSILON * math.sqrt(moved @ moved)
    return math.inf if math.isnan(error) else error


def rounding_error(law: Elliptical) -> float:
    """Return about how far doubles misplace a class, in its own standard deviations."""
    if not _has_ordinary_scale(law):
        return np.inf
    return location_error(law) + EPSILON * law.whitening.inflation


def _has_ordinary_scale(law: Elliptical) -> bool:
    variances = law.arrays[1].diagonal()
    return bool(variances.min() > MAX_SCALE**-2 and variances.max() < MAX_SCALE**2)


def standardised(classes: Sequence[Law], reference: Elliptical) -> list[Law]:
    """Return the classes in coordinates where one has location 0, and a shape near the identity."""
    rows = _whitening_rows(reference)
    gaps = np.array([law.mean_values - reference.mean_values for law in classes])
    locations = matrices.times(gaps, rows.T)

    def shape_of(law: Elliptical) -> np.ndarray:
        return matrices.times(rows, matrices.times(law.values[1], rows.T))

    shared = shape_of(reference)
    return [
        law.with_parameters(location, shared if law.shares_shape(reference) else shape_of(law))
        for law, location in zip(classes, locations)
    ]


def _whitening_rows(law: Elliptical) -> np.ndarray:
    """Return an exact matrix that nearly whitens a class."""
    if _has_ordinary_scale(law) and law.whitening.inflation < MAX_INFLATION:
        return np.frompyfunc(lambda x: fmpq(*x.as_integer_ratio()), 1, 1)(law.whitening.matrix)
    pivots, basis = matrices.complete_squares(law.values[1])
    return basis / np.array(list(map(_rough_root, pivots)), object)[:, None]


def _rough_root(value: Value) -> fmpq:
    return fmpq(2) ** (magnitude(accurate_ball(value, 8)) // 2)
