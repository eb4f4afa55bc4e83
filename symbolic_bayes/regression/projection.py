"""The residual sum of squares of a nonlinear model, for many candidates at once.

The linear parameters are solved out (Golub and Pereyra's variable projection), and the rest take
Levenberg-Marquardt steps on the symbolic Jacobian.
"""

from collections.abc import Callable

import numpy as np

from .._arrays.gradient import Differentiable
from .._numerics.doubles import Doubles
from .solution import ROUNDING_RSS, TINY_LENGTH

FIRST_DAMPING, MAX_DAMPING = 1e-2, 1e12  # at the last, a step no longer moves the point
EASING, STIFFENING = 0.2, 8  # of the damping, after a step that gains and one that fails
TINY_SQUARE = 1e-200  # keeps a parameter of 0 from dividing by 0
RIDGE = 1e-13  # on a unit diagonal: keeps singular normal equations solvable


class VariableProjection:
    """The residual sum of squares of rows of points. The linear parameters come last in a point.

    ``fold`` maps the nonlinear parameters to the one of their equivalents that is to be kept.
    """

    def __init__(
        self,
        model: Differentiable,
        nonlinear_count: int,
        values: Doubles,
        target: Doubles,
        fold: Callable[[Doubles], Doubles],
    ) -> None:
        self.model = model
        self.nonlinear_count = nonlinear_count
        self.columns = list(values.T)
        self.target = target
        self.fold = fold
        self.noise = ROUNDING_RSS * float(target @ target)  # what rounding alone can leave

    def linearise(self, points: Doubles, first: int = 0) -> tuple[Doubles, Doubles]:
        """Return the residuals, and the Jacobian's columns from ``first`` on, as rows."""
        value, slopes = self.model.gradient([*points.T[:, :, None], *self.columns])
        jacobian = np.empty((len(points), len(slopes) - first, len(self.target)))
        for index, slope in enumerate(slopes[first:]):
            jacobian[:, index] = slope
        return self.target - value + np.zeros((len(points), 1)), jacobian

    def linearise_at(self, point: Doubles) -> tuple[Doubles, Doubles]:
        """Linearise at one point. An undefined slope, as of (x/b)^c at x = 0, counts as 0."""
        residuals, jacobian = self.linearise(point[None])
        return residuals[0], np.where(np.isnan(jacobian[0]), 0, jacobian[0])

    def project(self, points: Doubles) -> tuple[Doubles, Doubles]:
        """Give the linear parameters their best values; return the points and their rss."""
        count = self.nonlinear_count
        full = np.zeros((len(points), self.model.varying))
        full[:, :count] = self.fold(points[:, :count])
        residuals, basis = self.linearise(full, count)
        for _ in range(2):  # the second pass mends what the normal equations lose
            weights = _step(basis, residuals, 0)
            full[:, count:] += weights
            residuals = residuals - (weights[:, None] @ basis)[:, 0]
        rss = np.einsum("ij,ij->i", residuals, residuals)
        return full, np.where(np.isfinite(rss), rss, np.inf)

    def descend(self, points: Doubles, max_steps: int, tolerance: float) -> tuple[Doubles, Doubles]:
        """Take damped steps from each point, until they gain less than a fraction of its rss."""
        points, rss = self.project(points)
        damping, active = np.full(len(points), FIRST_DAMPING), np.flatnonzero(np.isfinite(rss))
        for _ in range(max_steps):
            if not len(active):
                break
            residuals, jacobian = self.linearise(points[active])
            jacobian[~np.isfinite(jacobian)] = 0
            # Damping the relative change keeps a parameter that hardly matters from flying off.
            penalty = (damping * rss)[active, None] / (points[active] ** 2 + TINY_SQUARE)
            penalty[:, self.nonlinear_count :] = 0
            trials, trial_rss = self.project(points[active] + _step(jacobian, residuals, penalty))
            gain = rss[active] - trial_rss
            better = gain > 0
            points[active[better]], rss[active[better]] = trials[better], trial_rss[better]
            damping[active] *= np.where(better, EASING, STIFFENING)
            done = (
                (abs(gain) <= tolerance * rss[active])
                | (damping[active] > MAX_DAMPING)
                | (rss[active] <= self.noise)
            )
            active = active[~done]
        return points, rss


def _step(jacobian: Doubles, residuals: Doubles, penalty: Doubles | float) -> Doubles:
    """Solve (JJ' + diag(penalty)) step = J residuals for each point, scaled to a unit diagonal."""
    gram, axis = jacobian @ jacobian.transpose(0, 2, 1), np.arange(jacobian.shape[1])
    lengths = np.sqrt(gram[:, axis, axis] + penalty) + TINY_LENGTH
    gram = gram / lengths[:, None] / lengths[..., None]
    gram[~np.isfinite(gram).all(axis=(1, 2))] = 0
    gram[:, axis, axis] = 1 + RIDGE
    right = jacobian @ residuals[..., None] / lengths[..., None]
    return np.linalg.solve(gram, right)[..., 0] / lengths
