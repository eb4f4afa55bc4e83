"""The log density of a normal class to more digits than a double has, without exact algebra."""

from collections.abc import Sequence

import numpy as np

from ...._exact import matrices
from ...._exact.quantities import Value, to_ball
from ...._numerics import arb, arb_mat, precision
from ...._numerics.caching import cached_property
from ...._numerics.double_double import pairs
from ...._numerics.double_double.pairs import Pair
from ....distributions.multivariate.normal import MultivariateNormal

BITS = 384  # even after a very thin covariance is inverted, far more are left than a point has


class PreciseNormal:
    """log(prior * density) on the class's own support, less a constant that depends on its rank."""

    def __init__(self, law: MultivariateNormal, prior: Value) -> None:
        self.axes, self.means = list(law.independent_axes), law.reduced.mean_values
        with precision(BITS):
            shape = matrices.to_ball_matrix(law.reduced.values[1])
            identity = arb_mat(np.eye(len(self.axes), dtype=int).tolist())
            self.inverse = shape.solve(identity, algorithm="approx")  # only its middles are used
            self.log_height = to_ball(prior).log() - shape.det().log() / 2

    def in_balls(self, point: Sequence[Value]) -> arb:
        """Return it at one exact point."""
        with precision(BITS):
            gap = np.array(point, object)[self.axes] - self.means
            column = matrices.to_ball_matrix(gap[:, None])
            return self.log_height - (column.transpose() * (self.inverse * column))[0, 0] / 2

    @cached_property
    def _in_pairs(self) -> tuple[Pair, list[Pair], Pair]:
        with precision(BITS):
            rows = [pairs.of_balls(row) for row in self.inverse.tolist()]
            means = pairs.of_balls(matrices.to_balls(self.means))
        return means, rows, pairs.of_balls([self.log_height])

    def in_pairs(self, points: Pair) -> Pair:
        """Return it at each row of points, to about 30 digits of its largest term."""
        means, rows, found = self._in_pairs
        high, low = pairs.subtract((points[0][:, self.axes], points[1][:, self.axes]), means)
        slopes = pairs.of_doubles(0.0)
        for k, row in enumerate(rows):
            slopes = pairs.add(slopes, pairs.multiply(row, (high[:, [k]], low[:, [k]])))
        terms = pairs.multiply(slopes, (high / 2, low / 2))
        for term in zip(terms[0].T, terms[1].T):
            found = pairs.subtract(found, term)
        return found
