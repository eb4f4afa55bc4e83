"""The ROC of two classes with independent coordinates, to the accuracy of a picture.

A curve is held as its steps: the two classes' masses on ranges of the likelihood ratio. Those of
two independent parts multiply. Joining neighbouring steps loses only the square of their width.
"""

from functools import reduce

import numpy as np
from scipy.special import ndtr

from .._numerics.doubles import Doubles
from .._numerics.summation import repeated_sum
from .._solvers.space.hellinger.coordinate import Coordinate
from .._solvers.space.hellinger.nodes import joined
from .._solvers.space.hellinger.product import ProductRatio
from .tracing import curve_through

# Steps end at these shares of the two classes' mass. Normal quantiles keep the tails fine.
STEP_ENDS = ndtr(np.linspace(-6, 6, 450))
PARTS = 8  # into which each panel of a coordinate's quadrature is cut


def roc_points(ratio: ProductRatio) -> tuple[Doubles, Doubles]:
    """Return points on the curve."""
    if ratio.are_apart:
        return curve_through([(0, 1)])
    ratio.moments(0), ratio.moments(1)  # which place the nodes where each class has its mass
    each = (repeated_sum(_steps(part), part.count, _together) for part in ratio.coordinates)
    steps = reduce(_together, each)
    null, other = (float(ratio.shared_mass(truth)) for truth in (0, 1))
    false_alarms, detections = np.pad(steps, ((0, 0), (1, 0))).cumsum(axis=1)
    return curve_through(zip(null * false_alarms, 1 - other + other * detections))


def _steps(part: Coordinate) -> Doubles:
    """Return a row of masses for each class, given that both are possible at the point."""
    with np.errstate(all="ignore"):
        nodes = joined([part.atoms, part.panels.divided(np.full(len(part.panels.lows), PARTS))])
    logs = np.array([nodes.null, nodes.other])
    return _coarsened(np.exp(logs - logs.max(axis=1, keepdims=True)))


def _together(first: Doubles, second: Doubles) -> Doubles:
    return _coarsened((first[:, :, None] * second[:, None, :]).reshape(2, -1))


def _coarsened(steps: Doubles) -> Doubles:
    """Order some steps from the highest ratio down, and join those that end in one range."""
    steps = steps / steps.sum(axis=1, keepdims=True)
    steps = steps[:, np.arctan2(*steps).argsort()]
    shares = steps.mean(axis=0)
    ranges = np.searchsorted(STEP_ENDS, shares.cumsum() - shares / 2)
    return np.add.reduceat(steps, np.unique(ranges, return_index=True)[1], axis=1)
