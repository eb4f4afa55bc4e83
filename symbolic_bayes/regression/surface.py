"""The residual sum of squares of a nonlinear model, for many candidates at once.

The linear parameters are solved out (Golub and Pereyra's variable projection), and the rest take
Levenberg-Marquardt steps on the symbolic Jacobian.
"""

from collections.abc import Callable

import numpy as np

from .._arrays.gradient import Differentiable


class Surface:
    """The residual sum of squares, for rows of points. The linear parameters come last in a point."""

    def __init__(
        self,
        program: Differentiable,
        curved: int,
        values: np.ndarray,
        target: np.ndarray,
        fold: Callable[[np.ndarray], np.ndarray],
    ) -> None:
        self.fold = fold
        self.program, self.curved, self.columns, self.target = (
            program,
            curved,
            list(values.T),
            target,
        )
        self.noise = 1e-28 * (target @ target)  # a sum of squares that rounding alone can make

    def linearise(self, points: np.ndarray, first: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Return the residuals, and the Jacobian's columns from ``first`` on, as rows."""
        value, slopes = self.program.gradient([*points.T[:, :, None], *self.columns])
        jacobian = np.empty((len(points), len(slopes) - first, len(self.target)))
        for place, slope in enumerate(slopes[first:]):
            jacobian[:, place] = slope
        return self.target - value + np.zeros((len(points), 1)), jacobian

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give the linear parameters their best values; return the points and their sums of squares."""
        full = np.zeros((len(points), self.program.varying))
        full[:, : self.curved] = self.fold(points[:, : self.curved])
        residuals, basis = self.linearise(full, self.curved)
        for _ in range(2):  # the second pass mends what the normal equations lose
            weights = _step(basis, residuals, 0)
            full[:, self.curved :] += weights
            residuals = residuals - (weights[:, None] @ basis)[:, 0]
        rss = np.einsum("ij,ij->i", residuals, residuals)
        return full, np.where(np.isfinite(rss), rss, np.inf)

    def descend(
        self, points: np.ndarray, limit: int, tolerance: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Take up to ``limit`` damped steps from each point."""
        points, rss = self.project(points)
        damping, active = np.full(len(points), 1e-2), np.flatnonzero(np.isfinite(rss))
        for _ in range(limit):
            if not len(active):
                break
            residuals, jacobian = self.linearise(points[active])
            jacobian[~np.isfinite(jacobian)] = 0
            # Damping the relative change keeps a parameter that hardly matters yet from flying off.
            stiffness = (damping * rss)[active, None] / (points[active] ** 2 + 1e-200)
            stiffness[:, self.curved :] = 0
            trials, after = self.project(points[active] + _step(jacobian, residuals, stiffness))
            gain = rss[active] - after
            points[active[gain > 0]], rss[active[gain > 0]] = trials[gain > 0], after[gain > 0]
            damping[active] *= np.where(gain > 0, 0.2, 8)
            done = (
                (abs(gain) <= tolerance * rss[active])
                | (damping[active] > 1e12)
                | (rss[active] <= self.noise)
            )
            active = active[~done]
        return points, rss


def _step(jacobian: np.ndarray, residuals: np.ndarray, stiffness: np.ndarray | float) -> np.ndarray:
    """Solve (JJ' + diag(stiffness)) step = J residuals for each point, scaled to a unit diagonal."""
    gram, axis = jacobian @ jacobian.transpose(0, 2, 1), np.arange(jacobian.shape[1])
    lengths = np.sqrt(gram[:, axis, axis] + stiffness) + 1e-150
    gram = gram / lengths[:, None] / lengths[..., None]
    gram[~np.isfinite(gram).all(axis=(1, 2))] = 0
    gram[:, axis, axis] = 1 + 1e-13
    return (
        np.linalg.solve(gram, jacobian @ residuals[..., None] / lengths[..., None])[..., 0]
        / lengths
    )
