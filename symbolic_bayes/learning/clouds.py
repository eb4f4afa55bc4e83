"""Whether the classes of a fitted mixture are groups of their own, or parts of one cloud.

Several normals fit a skewed or heavy-tailed cloud far better than one does, so beating one normal
proves nothing. Two classes are judged along Fisher's direction.
"""

import math

import numpy as np

from .._numerics.doubles import Doubles
from .gaussian_mixtures import SEARCH_ROWS, GaussianMixture

GOOD_FIT = 0.9  # Kolmogorov's statistic times sqrt(n), which a true fitted law seldom exceeds
# Normals fitted to one skewed cloud have means up to about the sum of their deviations apart.
# If the smaller of two has m rows, chance adds up to about 2/sqrt(m) of that.
LEAST_SEPARATION, CHANCE_SEPARATION = 1.0, 2.0
# The grid of Johnson's laws. Centres beyond the rows give log-normals, and those among the rows
# give heavy tails. Distances and widths are in standard deviations of the rows.
OUTER_CENTRES = np.geomspace(0.01, 10, 10)
INNER_CENTRES = np.linspace(0.05, 0.95, 7)  # quantiles
WIDTHS = np.geomspace(0.01, 2, 6)
LEAD_OVER_CLOUD = 3.0  # in log likelihood: by simulation, about 2% of small clouds then pass
LEAD_OF_OUTLIER = 8.0  # for a class of one row, which its mean fits wherever it lies


def passes_kolmogorov(values: Doubles, pair: GaussianMixture) -> bool:
    """Whether a mixture on the line passes Kolmogorov's test."""
    from scipy.special import ndtr

    count, sds = len(values), np.sqrt(pair.covariances.ravel())
    fitted = ndtr((np.sort(values)[:, None] - pair.means.ravel()) / sds) @ pair.weights
    return bool(abs(fitted - (np.arange(count) + 0.5) / count).max() * count**0.5 < GOOD_FIT)


def _johnson_log_likelihoods(values: Doubles, centres: Doubles, width: float) -> Doubles:
    """Return one for each centre, with the normal part fitted, less n log(2 pi)/2."""
    gaps = (values - centres[:, None]) / width
    log_slopes = -np.log(np.hypot(1, gaps)).mean(axis=1) - math.log(width)
    return len(values) * (log_slopes - np.log(np.arcsinh(gaps).std(axis=1)) - 1 / 2)


def lead_over_one_cloud(values: Doubles, pair: GaussianMixture) -> float:
    """Return the log likelihood of two normals on the line, less that of the likeliest cloud.

    The clouds are Johnson's (1949) unbounded laws, in which asinh((x - centre)/width) is normal.
    """
    shown = np.quantile(values, np.linspace(0, 1, min(len(values), SEARCH_ROWS)))
    unit = values.std()
    inner, outer = np.quantile(shown, INNER_CENTRES), unit * OUTER_CENTRES
    centres = np.concatenate([shown[0] - outer, inner, shown[-1] + outer])
    grid = np.array([_johnson_log_likelihoods(shown, centres, unit * width) for width in WIDTHS])
    row, column = np.unravel_index(grid.argmax(), grid.shape)
    (in_one,) = _johnson_log_likelihoods(values, centres[[column]], unit * WIDTHS[row])
    return pair.log_likelihood(values[:, None]) - float(in_one)


def is_one_cloud(mixture: GaussianMixture, rows: Doubles) -> bool:
    """Whether every class is linked to every other by a chain of pairs that run together."""
    decisions = mixture.log_joint(rows).argmax(axis=0)
    linked, others = [0], set(range(1, len(mixture.weights)))
    for i in linked:  # the list grows as it is walked
        for j in sorted(others):
            own_rows = rows[(decisions == i) | (decisions == j)]
            smaller = len(rows) * min(mixture.weights[i], mixture.weights[j])
            if not _are_apart(mixture, [i, j], own_rows, smaller):
                linked.append(j)
                others.remove(j)
    return not others


def _along_fisher_direction(
    mixture: GaussianMixture, classes: list[int]
) -> tuple[Doubles, GaussianMixture]:
    """Return that direction for two classes, and their mixture along it."""
    means, covariances = mixture.means[classes], mixture.covariances[classes]
    direction = np.linalg.solve(covariances.sum(axis=0), means[1] - means[0])
    weights = mixture.weights[classes] / mixture.weights[classes].sum()
    pair = GaussianMixture.on_line(weights, means @ direction, covariances @ direction @ direction)
    return direction, pair


def _are_apart(mixture: GaussianMixture, classes: list[int], rows: Doubles, smaller: float) -> bool:
    """Whether two classes lie far apart, beat one cloud, and suit the rows or have a valley."""
    direction, pair = _along_fisher_direction(mixture, classes)
    (low, high), sds = pair.means.ravel(), np.sqrt(pair.covariances.ravel())
    if not high - low > sds.sum() * (LEAST_SEPARATION + CHANCE_SEPARATION / math.sqrt(smaller)):
        return False
    values = rows @ direction
    if len(values) < 2 or not np.ptp(values):  # one of the two wins no row
        return False
    is_outlier = round(len(values) * pair.weights.min()) <= 1
    needed = LEAD_OF_OUTLIER if is_outlier else LEAD_OVER_CLOUD
    needed += len(direction) - 1  # the parameters of a direction that was chosen to suit the pair
    if not lead_over_one_cloud(values, pair) > needed:
        return False
    if passes_kolmogorov(values, pair):
        return True

    def rows_near(centre: float, sd: float) -> int:
        return int(np.sum(abs(values - centre) <= sd / 2))

    valley = low + (high - low) * sds[0] / sds.sum()
    if rows_near(valley - sds[0] / 2, sds[0]) > rows_near(low, sds[0]):
        return False
    return rows_near(valley + sds[1] / 2, sds[1]) <= rows_near(high, sds[1])
