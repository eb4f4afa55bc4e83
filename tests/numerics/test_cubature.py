"""Adaptive cubature reaches its estimate on integrands that are not smooth."""

import numpy as np
import pytest

from symbolic_bayes._numerics.cubature import Cubature


@pytest.mark.parametrize(
    ("function", "dimension", "integral"),
    [
        (lambda x: np.abs(x[:, 0] - 0.3) ** 1.5, 1, (0.3**2.5 + 0.7**2.5) / 2.5),
        (lambda x: np.log(x[:, 0]), 1, -1),
        (lambda x: np.abs(x[:, 0] - x[:, 1]) ** 3, 2, 0.1),
        (lambda x: np.full(len(x), 3.0), 0, 3),
    ],
    ids=["kink", "pole", "crease", "point"],
)
def test_the_estimate_covers_the_error(function, dimension, integral):
    def integrand(cubes, points):
        return (1 + cubes) * function(points), np.full(len(cubes), 1e-14)

    cubature = Cubature(integrand, 2, dimension, 12)
    while cubature.error > 1e-7:
        cubature.refine()
    assert cubature.value == pytest.approx(3 * integral, abs=cubature.error)
