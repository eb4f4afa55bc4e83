"""The cumulant function of threshold - W for Anderson's statistic, given or averaged over k."""

from typing import NamedTuple

import numpy as np

from .._numerics import arb
from .._numerics.contour import ChiSquaredForm

Real = float | arb


class Shortfall(NamedTuple):
    """A variable with the sign of threshold - W, for each of some weighted cosines.

    With R = 1 + trace s - determinant s**2, its cumulant function is
    (linear s + quadratic s**2/2)/R - dimension/2 log R - dof/2 log(1 - 2 chi_scale s)
    + offset s.
    """

    log_weights: np.ndarray
    dimension: int
    trace: np.ndarray
    determinant: Real
    linear: np.ndarray
    quadratic: Real
    dof: int
    chi_scale: np.ndarray
    offset: Real

    def negated(self) -> "Shortfall":
        return self._replace(
            trace=-self.trace, linear=-self.linear, chi_scale=-self.chi_scale, offset=-self.offset
        )

    def logs(self, s: np.ndarray) -> np.ndarray:
        """Return log(weight E exp(sX)): a row for each s, and a column for each cosine."""
        s = s[:, None]
        step = s * (self.trace - s * self.determinant)
        ratio = s / (1 + step)
        common = (
            ratio * s * (self.quadratic / 2) - _log1p(step) * (self.dimension / 2) + s * self.offset
        )
        logs = ratio * self.linear + self.log_weights + common
        return logs - _log1p(s * (-2 * self.chi_scale)) * (self.dof / 2) if self.dof else logs

    def derivatives(self, s: Real) -> tuple[np.ndarray, np.ndarray]:
        """Return the first two derivatives of each cumulant function at a real s."""
        inverse = 1 / (1 + (self.trace - s * self.determinant) * s)
        log_slope = (self.trace - 2 * s * self.determinant) * inverse
        value = (self.linear + s * self.quadratic / 2) * s * inverse
        slope = (self.linear + s * self.quadratic) * inverse - value * log_slope
        chi_slope = self.chi_scale / (1 - self.chi_scale * (2 * s))
        first = slope - log_slope * (self.dimension / 2) + chi_slope * self.dof + self.offset
        second = self.quadratic + self.determinant * (2 * value + self.dimension)
        second = second * inverse + log_slope * (log_slope * (self.dimension / 2) - 2 * slope)
        return first, second + chi_slope * chi_slope * (2 * self.dof)


class MixedShortfall:
    """The mixture over the cosines, as the contour integral takes it."""

    def __init__(self, members: Shortfall) -> None:
        self.members = members
        root = np.sqrt(members.trace * members.trace + 4 * members.determinant)
        weights = [(root - members.trace) / 4, -(root + members.trace) / 4, members.chi_scale]
        extremes = np.array([np.concatenate(weights).max(), np.concatenate(weights).min()])
        mean = members.derivatives(0)[0] @ np.exp(members.log_weights)
        size = members.dimension * abs(members.trace).max()
        size += members.dof * abs(members.chi_scale).max()
        ones = np.ones(2, extremes.dtype)
        variances, offset = ones * members.quadratic / 2, mean - extremes.sum()
        self.approximation = ChiSquaredForm(extremes, ones, variances, offset, float(size))

    def __neg__(self) -> "MixedShortfall":
        return MixedShortfall(self.members.negated())

    def cumulant(self, s: np.ndarray) -> np.ndarray:
        logs = self.members.logs(s)
        if logs.shape[1] == 1:
            return logs[:, 0]
        if not self.approximation.in_doubles:  # balls do not overflow
            return np.log(np.exp(logs).sum(axis=1))
        top = logs.real.max(axis=1)
        return top + np.log(np.exp(logs - top[:, None]).sum(axis=1))

    def derivatives(self, s: Real) -> tuple[Real, Real]:
        zero = 0 * self.approximation.weights[:1]  # of the kind of number in use
        logs = self.members.logs(zero + s)[0]
        weights = np.exp(logs - logs.max())
        first, second = self.members.derivatives(s)
        mean = first @ weights / weights.sum()
        return mean, (second + (first - mean) * (first - mean)) @ weights / weights.sum()


def _log1p(z: np.ndarray) -> np.ndarray:
    """NumPy's loses the digits of a small complex number, and SciPy is slow to load."""
    if z.dtype.kind != "c":
        return np.log1p(z)
    sizes = np.where(
        abs(z.real) < 0.5, np.log1p(z.real * (2 + z.real) + z.imag**2) / 2, np.log(abs(1 + z))
    )
    return sizes + 1j * np.arctan2(z.imag, 1 + z.real)
