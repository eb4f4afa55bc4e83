"""The Hellinger transform of normal classes.

A product of powers of normal densities is a normal density times a constant. In its standard
coordinates z each log(g_i) is a quadratic, and so is their sum along a direction. That is
diagonalised once, after which a value of the transform costs O(d).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...._numerics import EPSILON
from ...._numerics.doubles import Complexes, Doubles, Indices
from ....distributions.multivariate.elliptical import Elliptical
from ..standardising import location_error, rounding_error, standardised

MAX_ROUNDING = 1e-13  # in standard deviations; a class that doubles move further is standardised
MARGIN = 1e4  # times the rounding, for a sign to be sure
CANCELLING_MARGIN = 4  # on the rounding; exponents of both signs were seen to double it
FACTORS_AT_ONCE = 8  # each rough angle is off by up to 0.34, and their sum must be within pi


class NormalTransform:
    """H(s) for normal classes that are not singular, with the logs of their weights."""

    def __init__(self, classes: Sequence[Elliptical], log_weights: Doubles) -> None:
        thinnest = min(classes, key=lambda law: law.whitening.log_determinant)
        if rounding_error(thinnest) > MAX_ROUNDING:
            classes = standardised(classes, thinnest)
        self.means = np.array([law.arrays[0] for law in classes])
        self.whitening = np.array([law.whitening.matrix for law in classes])
        self.precisions = self.whitening.mT @ self.whitening
        self.log_weights = log_weights
        self.log_volumes = np.array([law.whitening.log_determinant / 2 for law in classes])
        self.location_errors = np.array(list(map(location_error, classes)))
        self.shape_errors = EPSILON * np.array([law.whitening.inflation for law in classes])

    def tilt(self, exponents: Doubles) -> "NormalTilt | None":
        """Return the transform about real exponents that add to 1; None if it is infinite there."""
        try:
            factor = np.linalg.cholesky(np.tensordot(exponents, self.precisions, 1))
        except np.linalg.LinAlgError:
            return None
        root = np.linalg.inv(factor).T
        maps = self.whitening @ root  # from z to each class's own standard coordinates
        residuals = _applied(self.whitening, self.means[exponents.argmax()] - self.means)
        residuals -= maps @ (exponents @ _applied(maps.mT, residuals))
        squares = np.square(residuals).sum(axis=1)
        log_heights = self.log_weights - self.log_volumes - np.log(factor.diagonal()).sum()
        spreads = squares + np.square(maps).sum(axis=(1, 2))
        rounding = (
            EPSILON * (np.abs(self.log_weights) + np.abs(self.log_volumes))
            + self.shape_errors * (squares + (spreads - squares) / math.sqrt(len(root)))
            + self.location_errors * np.sqrt(squares + 1)
        )
        if exponents.min() < 0:
            rounding *= CANCELLING_MARGIN
        constants = log_heights - squares / 2
        slopes, curvatures = -_applied(maps.mT, residuals), maps.mT @ maps
        return NormalTilt(float(exponents @ constants), constants, slopes, curvatures, rounding)


def _applied(matrices: Doubles, vectors: Doubles) -> Doubles:
    """Multiply each matrix by its own vector."""
    return (matrices @ vectors[..., None])[..., 0]


@dataclass(frozen=True)
class NormalTilt:
    """The transform about real exponents c, whose log there is ``log_value``.

    Under the product of g_i**c_i, scaled to a density, z is standard normal. Up to a shared
    constant, log(g_i) = constants[i] + slopes[i] z - z curvatures[i] z/2, and doubles have moved
    it by about ``rounding[i]``.
    """

    log_value: float
    constants: Doubles
    slopes: Doubles
    curvatures: Doubles
    rounding: Doubles

    @property
    def gradient(self) -> Doubles:
        """The mean of each log(g_i)."""
        return self.constants - np.trace(self.curvatures, axis1=1, axis2=2) / 2

    @property
    def hessian(self) -> Doubles:
        """Their covariance."""
        flat = self.curvatures.reshape(len(self.curvatures), -1)
        return self.slopes @ self.slopes.T + flat @ flat.T / 2

    @property
    def cost(self) -> float:
        """About the operations that one value along a line takes."""
        dimension = self.slopes.shape[1]
        return 0.6 * dimension + dimension**2 / 45  # the second term is a share of the eigenvalues

    def along(self, directions: Doubles) -> "NormalLines":
        """Return the transform along each row of directions, whose entries add to 0."""
        eigenvalues, axes = np.linalg.eigh(np.tensordot(directions, self.curvatures, 1))
        slopes = _applied(axes.mT, directions @ self.slopes)
        return NormalLines(directions @ self.constants, np.square(slopes), eigenvalues)

    def is_negative(self, direction: Doubles) -> bool:
        """Whether the sum of direction[i] * log(g_i) is surely below 0 at every point."""
        lines, rounding = self.along(direction[None]), np.abs(direction) @ self.rounding
        eigenvalues, squared_slopes = lines.eigenvalues[0], lines.squared_slopes[0]
        present = np.maximum(np.abs(eigenvalues), np.sqrt(squared_slopes)) > rounding
        if not (eigenvalues[present] > MARGIN * rounding).all():
            return False
        peaks = np.sqrt(squared_slopes[present]) / eigenvalues[present]
        maximum = lines.constants[0] + eigenvalues[present] @ np.square(peaks) / 2
        return bool(maximum < -MARGIN * rounding * (1 + peaks @ peaks))


@dataclass(frozen=True)
class NormalLines:
    """Along each line, the sum of direction[i] * log(g_i) is c + sum(b z - a z**2/2).

    Its cumulant function is u c + sum(u**2 b**2/(1 + u a) - log(1 + u a))/2.
    """

    constants: Doubles
    squared_slopes: Doubles
    eigenvalues: Doubles

    def log_ratio(self, rows: Indices, u: Complexes) -> Complexes:
        """Return log(H(c + u * direction)/H(c)) on some lines, with a column of u for each.

        Every u is above the real axis.
        """
        logs, quotients = np.zeros((2, *u.shape), complex)
        for first in range(0, self.eigenvalues.shape[1], FACTORS_AT_ONCE):
            own = slice(first, first + FACTORS_AT_ONCE)
            eigenvalues = self.eigenvalues[rows, own].T.copy()
            factors = 1 + eigenvalues[:, None] * u
            quotients += (self.squared_slopes[rows, own].T.copy()[:, None] / factors).sum(axis=0)
            logs += _sum_of_logs(factors, np.sign(eigenvalues))
        return u * self.constants[rows] + (u * u * quotients - logs) / 2


def _sum_of_logs(factors: Complexes, sides: Doubles) -> Complexes:
    """Add principal logs along the first axis, given the signs of the imaginary parts.

    Arctangents are slow, so only that of the product is taken. Its branch is the one nearest to the
    sum of the rough angles (1 - cos) * pi/2.
    """
    product, cosines = factors.prod(axis=0), factors.real / np.abs(factors)
    rough = (sides.sum(axis=0) - np.einsum("kr,knr->nr", sides, cosines)) * (math.pi / 2)
    angles = np.angle(product)
    angles += math.tau * np.rint((rough - angles) / math.tau)
    return np.log(np.abs(product)) + 1j * angles
