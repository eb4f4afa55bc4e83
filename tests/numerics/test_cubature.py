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
        return np.array([(1 + cubes) * function(points)]), np.full((1, len(cubes)), 1e-14)

    cubature = Cubature(integrand, 2, dimension, 12)
    while cubature.error[0] > 1e-7:
        cubature.refine()
    assert cubature.value[0] == pytest.approx(3 * integral, abs=cubature.error[0])


@pytest.mark.parametrize("power", [0.5, 1, 2.5])
def test_the_estimate_covers_a_kink_wherever_it_lies(power):
    """The last coefficients may be small by chance, and the kink may lie outside all the nodes."""
    places = np.r_[np.linspace(0.02, 0.98, 300), 1e-3, 0.5 + 1e-3, 0.25 - 1e-4][:, None]

    def integrand(cubes, points):
        values = np.maximum(points[:, 0] - places, 0) ** power
        return values, np.full(values.shape, 1e-15)

    cubature = Cubature(integrand, 1, 1, 20)
    for _ in range(6):
        errors = np.abs(cubature.value - (1 - places[:, 0]) ** (power + 1) / (power + 1))
        assert (errors <= cubature.error).all()
        cubature.refine()
