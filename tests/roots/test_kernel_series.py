"""A kernel estimate that is often evaluated at one place keeps a Taylor series there."""

import numpy as np
import pytest
from sympy import Rational

from symbolic_bayes._numerics import arb, precision
from symbolic_bayes._roots.kde.sums import MANY_VISITS, GaussianKDE

CENTRES = np.sort(np.random.default_rng(0).normal(size=400))


@pytest.mark.slow
@pytest.mark.parametrize("x", [-5.3, -0.212, 0, 1.06, 3.9])
@pytest.mark.parametrize("bits", [64, 230])
def test_the_series_encloses_the_sums(x, bits):
    kernels = GaussianKDE("f", CENTRES, np.ones(len(CENTRES), int), Rational(3, 10))

    def sums():
        return kernels.height(arb(x)), kernels.mass(arb(x), arb.pos_inf())

    with precision(400):  # beyond every series, so the kernels are added one by one
        truth = sums()
    with precision(bits):
        *_, found = (sums() for _ in range(MANY_VISITS))
    assert all(ball.overlaps(true) for ball, true in zip(found, truth))
